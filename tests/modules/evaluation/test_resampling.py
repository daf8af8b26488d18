from collections import Counter

import numpy as np
import pytest
from margent.modules.evaluation.excerpts import fold
from margent.modules.evaluation.significance import interval, paired_bootstrap, paired_t_test, resampled
from margent.pipeline import Document
from scipy import stats
from support import labelled


def test_folds_deal_out_sentences_with_their_annotations(english):
    docs = [english.annotate(" ".join(f"It is w{n}." for n in numbers)) for numbers in (range(4), range(4, 7))]
    for doc in docs:
        doc.entity_types.add("Word")
        for token in doc.annotations("Token")[2::4]:
            doc.add("Word", token.start, token.end, {"same": token.text}, set="Key")
    train, test = fold(docs, 1, 3, by_sentence=True)
    assert [labelled(doc.entities_in("Key")) for doc in test] == [[("w1", "Word")], [("w4", "Word")]]
    assert [e.text for doc in train for e in doc.entities_in("Key") if e.text == e.features["same"]] == [
        f"w{n}" for n in (0, 2, 3, 5, 6)
    ]
    assert train[1].layer("Token").column("string") == ["It", "is", "w5", ".", "It", "is", "w6", "."]
    assert [[doc.text for doc in side] for side in fold(docs, 0, 2, False)] == [[docs[1].text], [docs[0].text]]


def test_a_fold_never_cuts_a_gold_entity():
    doc = Document("St. Paul. Yes.")
    doc.add_layer("Sentence", [0, 4, 10], [3, 9, 14])
    doc.add("LOC", 0, 8, set="Key")
    doc.entity_types.add("LOC")
    assert [side[0].text for side in fold([doc], 0, 2, True)] == ["Yes.", "St. Paul. "]


def test_statistics_agree_with_scipy():
    one = np.random.default_rng(1).integers(0, 100, 200)
    other = one + np.random.default_rng(2).integers(-9, 11, 200)
    expected = stats.ttest_rel(one, other).pvalue
    assert paired_t_test(one, other) == pytest.approx(expected)
    means = [resampled([Counter(sum=n) for n in side], lambda total: total["sum"] / 200, 0) for side in (one, other)]
    assert interval(means[0]) == pytest.approx(stats.t.interval(0.95, 199, one.mean(), stats.sem(one)), abs=0.5)
    assert paired_bootstrap(*means) == pytest.approx(expected, abs=0.04)
    assert paired_bootstrap(means[0], means[0]) == paired_t_test(one, one) == 1
