import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.evaluation.scoring import Scorer
from margent.modules.ner.tags import decode
from margent.pipeline import Document
from seqeval.metrics import classification_report

tags = st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"])


def scored(gold, predicted, mapping=None, learned=()):
    doc, scorer = Document("x" * len(gold)), Scorer(mapping)
    for set_name, sequence in (("Key", gold), ("", predicted)):
        for first, stop, type in decode(sequence):
            doc.add(type, first, stop, set=set_name)
            doc.entity_types.add(type)
    scorer.add(doc)
    return scorer.evaluation(learned)


@given(st.lists(st.tuples(tags, tags), max_size=30))
def test_scores_equal_seqeval(pairs):
    gold, predicted = map(list, zip(("B-X", "O"), *pairs, strict=True))
    evaluation = scored(gold, predicted, learned="XY")
    expected = classification_report([gold], [predicted], output_dict=True, zero_division=0)
    for name, score in [
        *evaluation.strict.types.items(),
        ("micro avg", evaluation.strict),
        ("macro avg", evaluation.strict.macro),
    ]:
        theirs = [100 * expected[name][key] for key in ("precision", "recall", "f1-score")]
        assert [score["precision"], score["recall"], score["f1"]] == pytest.approx(theirs)


def test_usual_spellings_match_and_others_can_be_mapped():
    gold, predicted = ["B-PER", "B-G", "B-T"], ["B-Person", "B-Location", "O"]
    assert scored(gold, predicted).strict.correct == 1
    assert scored(gold, predicted, {"G": "LOC", "T": ""}).strict.f1 == 100


def test_a_type_from_rules_that_the_corpus_lacks_is_reported_but_not_scored():
    evaluation = scored(["B-PER", "O"], ["B-PER", "B-Date"])
    assert (evaluation.strict.f1, evaluation.unscored) == (100, {"Date": 1})
