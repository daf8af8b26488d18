import numpy as np
import pytest
from margent.modules.learning.maxent import probabilities, train_maxent
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    matrix = (random.random((400, 6)) < 0.5).astype(float)
    return matrix, (matrix @ random.normal(size=(6, 3)) + random.gumbel(size=(400, 3))).argmax(1)


def test_lbfgs_finds_scikit_learns_weights(data):
    expected = LogisticRegression(C=1 / (2 * 0.5), fit_intercept=False, tol=1e-9).fit(*data).coef_.T
    assert train_maxent(csr_array(data[0]), data[1], 3, l2=0.5) == pytest.approx(expected, abs=0.01)


def test_l1_meets_its_optimality_conditions_and_leaves_exact_zeros(data):
    matrix, labels = data
    weights = train_maxent(matrix, labels, 3, l1=5, l2=0, iterations=500)
    slopes = matrix.T @ (probabilities(matrix @ weights) - np.eye(3)[labels])
    assert 0 < (weights == 0).sum() < weights.size
    assert slopes[weights != 0] == pytest.approx(-5 * np.sign(weights[weights != 0]), abs=0.3)
    assert np.abs(slopes[weights == 0]).max() < 5.3


def test_gis_reaches_the_same_distribution(data):
    by_gis, by_lbfgs = (train_maxent(*data, 3, method=m, l2=0, iterations=2000) for m in ("gis", "lbfgs"))
    assert probabilities(data[0] @ by_gis) == pytest.approx(probabilities(data[0] @ by_lbfgs), abs=0.01)
