import numpy as np
import pytest
from margent.modules.formats import read_documents
from margent.modules.learning.calibration import fit_slope_and_shift
from margent.modules.ner.confidence import STEPS, Calibration
from margent.wrappers import Application
from sklearn.linear_model import LogisticRegression
from support import SHARED, needs_shared


@pytest.mark.parametrize(("slope", "shift"), [(0.3, -1), (1, 0), (2, 1)])
def test_the_slope_and_shift_are_those_of_logistic_regression(slope, shift):
    random = np.random.default_rng(0)
    log_odds = random.normal(2, 3, (50_000, 1))
    is_right = random.logistic(size=log_odds.shape) < slope * log_odds + shift
    oracle = LogisticRegression(C=1e6).fit(log_odds, is_right.ravel())
    expected = oracle.coef_[0, 0], oracle.intercept_[0]
    assert fit_slope_and_shift(log_odds, is_right) == pytest.approx(expected, abs=0.02)


def test_without_evidence_confidences_stay_and_with_any_they_keep_their_order():
    assert Calibration.fit(np.zeros(0), np.zeros(0, bool)).table().tolist() == list(range(STEPS + 1))
    steps = np.arange(0, STEPS, 10)
    assert (np.diff(Calibration.fit(steps, steps < STEPS / 2).table()) >= 0).all()


def judged(app, file):
    for doc in read_documents(file):
        gold = {(e.start, e.end, e.type) for e in doc.entities_in("Key")}
        yield from ((e.features["confidence"], (e.start, e.end, e.type) in gold) for e in app.annotate(doc).entities)


@needs_shared
def test_of_the_entities_that_a_trained_model_gives_0_9_about_nine_in_ten_are_right(tmp_path):
    corpora = SHARED / "data/ner/conll2002"
    app = Application.load("crf", language="nl").train(corpora / "ned.train.gz", tmp_path / "m")
    confidences, is_right = np.array(list(judged(app, corpora / "ned.testa"))).T
    assert is_right[abs(confidences - 0.9) < 0.05].mean() == pytest.approx(0.9, abs=0.04)
