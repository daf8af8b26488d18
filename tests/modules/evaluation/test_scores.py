import json
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.evaluation.ace import AceScore
from margent.modules.evaluation.agreement import AgreementScore
from margent.modules.evaluation.comparison import overlapping_pairs
from margent.modules.evaluation.diff import DiffScore
from margent.modules.evaluation.muc import MucScore
from margent.modules.evaluation.scoring import Scorer
from margent.modules.evaluation.spans import LenientScore, StrictScore, WordScore
from margent.modules.formats import read_documents
from margent.pipeline import Document
from nervaluate import Evaluator
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support
from support import SHARED, needs_shared

tags = st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"])
sequences = st.lists(st.tuples(tags, tags), max_size=30).map(
    lambda pairs: [list(side) for side in zip(("B-X", "O"), *pairs, strict=True)]
)
spans = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4)).map(lambda s: (s[0], sum(s))), max_size=8).map(sorted)


def tagged(gold, predicted):
    doc = Document("x " * len(gold))
    for set_name, sequence in (("Key", gold), ("", predicted)):
        for type, first, last in get_entities(sequence):
            doc.add(type, 2 * first, 2 * last + 1, set=set_name)
            doc.entity_types.add(type)
    return doc


def marked(text, gold, predicted):
    """Entities are written as `TYPE:text`."""
    doc = Document(text)
    for set_name, entities in (("Key", gold), ("", predicted)):
        for type, _, words in (entity.partition(":") for entity in entities):
            doc.add(type, text.rindex(words), text.rindex(words) + len(words), set=set_name)
            doc.entity_types.add(type)
    return doc


def scored(doc, *evaluators, mapping=None, learned=()):
    scorer = Scorer(mapping, evaluators or None)
    scorer.add(doc)
    return scorer.evaluation(learned)


def rates(scores):
    return pytest.approx([scores[name] / 100 for name in ("precision", "recall", "f1")])


@given(sequences)
def test_strict_equals_seqeval(sides):
    strict = scored(tagged(*sides), learned="XY").strict
    expected = classification_report(*([side] for side in sides), output_dict=True, zero_division=0)
    for name, scores in [*strict.types.items(), ("micro avg", strict), ("macro avg", strict.macro)]:
        assert [expected[name][key] for key in ("precision", "recall", "f1-score")] == rates(scores)


@given(st.lists(st.tuples(*[st.sampled_from(["O O", "B-X I-X", "B-Y I-Y", "O B-X", "B-Y O"])] * 2), max_size=12))
def test_strict_and_the_slots_of_muc_equal_nervaluate(pairs):
    # Each entity overlaps at most one other: otherwise nervaluate's pairs depend on the order of its input.
    sides = [" O ".join(side).split() for side in zip(("B-X I-X", "B-Y I-Y"), *pairs, strict=True)]
    ours = scored(tagged(*sides), StrictScore(), MucScore(), learned="XY")
    theirs = Evaluator([sides[0]], [sides[1]], tags=["X", "Y"], loader="list").evaluate()["overall"]
    for name, scores in (("strict", ours.strict), ("ent_type", ours.muc.type), ("exact", ours.muc.text)):
        assert [theirs[name].precision, theirs[name].recall, theirs[name].f1] == rates(scores)
    assert ours.muc.correct == theirs["ent_type"].correct + theirs["exact"].correct


@given(sequences)
def test_words_and_agreement_equal_scikit_learn(sides):
    ours = scored(tagged(*sides), WordScore(), AgreementScore(), learned="XY")
    gold, predicted = ([tag[2:] for tag in side] for side in sides)
    theirs = precision_recall_fscore_support(gold, predicted, labels=["X", "Y"], average="micro", zero_division=0)
    assert list(theirs[:3]) == rates(ours.word)
    assert ours.agreement.kappa == pytest.approx(cohen_kappa_score(gold, predicted))


@given(spans, spans)
def test_overlapping_pairs_equal_a_search_of_all(left, right):
    pairs = product(enumerate(left), enumerate(right))
    expected = [(i, j) for (i, one), (j, other) in pairs if one == other or (one[0] < other[1] and other[0] < one[1])]
    assert sorted(overlapping_pairs(left, right)) == expected


def test_figure_2_4_of_the_thesis():
    doc = marked(
        "United States of America is a republic. The Bank of England is in the United Kingdom.",
        ["LOC:United States of America", "ORG:Bank of England", "LOC:United Kingdom"],
        ["LOC:United States", "LOC:America", "LOC:republic", "ORG:Bank of England"],
    )
    evaluation = scored(doc, StrictScore(), LenientScore())
    lenient = evaluation.lenient
    assert (lenient.correct, lenient.partly_correct, lenient.partly_marked) == (1, 2, 1)
    assert [1 / 4, 1 / 3, 2 / 7] == rates(evaluation.strict)  # noqa: SIM300
    assert [3 / 4, 2 / 3, 12 / 17] == rates(lenient)  # noqa: SIM300


def test_muc_trims_texts_and_takes_an_alternative():
    doc = marked("The Acme Corp. met Old Bo", ["ORG:The Acme Corp.", "PER:Old Bo"], ["ORG:Acme", "PER:Bo"])
    assert scored(doc, MucScore()).muc.correct == 3
    assert scored(doc, MucScore(ignore="")).muc.correct == 2
    doc.annotations("PER", "Key")[0].features["alt"] = "Bo"
    assert scored(doc, MucScore()).muc.f1 == 100


def test_ace_weighs_types_and_kinds_of_error():
    doc = marked(
        "Ada Lovelace, Acme, Rome, Tuesday, Bank of Upper Volta",
        ["PER:Ada Lovelace", "ORG:Acme", "LOC:Rome", "ORG:Bank of Upper Volta"],
        ["PER:Lovelace", "PER:Acme", "LOC:Tuesday", "ORG:Bank"],
    )
    assert scored(doc, AceScore()).ace.value == pytest.approx(100 * (1 + 0.5 - 0.75 - 0.75) / 4)
    weighted = scored(doc, AceScore(weights="ORG=0.5 Location=0.1")).ace
    assert weighted.value == pytest.approx(100 * (1 + 0.25 - 0.075 - 0.375) / 2.1)


def test_each_nested_entity_counts():
    gold = ["P:Jan Hus", "pf:Jan", "ps:Hus", "p:Hus", "if:Jan Hus Bank", "if:Bank"]
    for predicted in permutations(["P:Jan Hus", "ps:Hus", "P:Hus", "if:Bank"]):
        doc = marked("Jan Hus Bank", gold, predicted)
        evaluation = scored(doc, StrictScore(), LenientScore(), MucScore())
        assert (evaluation.strict.correct, evaluation.strict.predicted, evaluation.strict.gold) == (3, 4, 6)
        assert (evaluation.lenient.partly_correct, evaluation.lenient.partly_marked) == (1, 1)
        assert evaluation.muc.correct == 7


@needs_shared
def test_diff_gives_the_results_of_gate():
    cases = sorted((SHARED / "conformance/diff").iterdir())
    assert len(cases) >= 10
    for case in cases:
        options, expected = (json.loads((case / f"{name}.json").read_text()) for name in ("options", "expected"))
        features = "*" if options["features"] is None else options["features"]
        diff = DiffScore(response_set="Response", types=options["type"], features=features)
        scores = diff.run(next(read_documents(case / "input.bdocjs"))).features["scores"]["diff"]
        ours = {name: scores[name] / (100 if "_" in name else 1) for name in expected}
        assert ours == pytest.approx(expected), case.name


@needs_shared
def test_agreement_gives_the_results_of_gate():
    agreement = AgreementScore(key_set="ann1", response_set="ann2", types="sent", feature="Op")
    doc = agreement.run(next(read_documents(SHARED / "formats/annotation-diff/beijing-opera.xml")))
    expected = {"observed": 77.77778, "kappa": 0.6086957, "pi": 0.5955057, "items": 9}
    assert doc.features["scores"]["agreement"] == pytest.approx(expected)


def test_usual_spellings_match_and_others_can_be_mapped():
    sides = ["B-PER", "B-G", "B-T"], ["B-Person", "B-Location", "O"]
    assert scored(tagged(*sides)).strict.correct == 1
    assert scored(tagged(*sides), mapping={"G": "LOC", "T": ""}).strict.f1 == 100


def test_a_type_from_rules_that_the_corpus_lacks_is_reported_but_not_scored():
    evaluation = scored(tagged(["B-PER", "O"], ["B-PER", "B-Date"]), StrictScore(), AceScore())
    assert (evaluation.strict.f1, evaluation.ace.value, evaluation.unscored) == (100, 100, {"Date": 1})
