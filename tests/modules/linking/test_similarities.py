"""Against rapidfuzz, jellyfish, scipy, and the chapter's definitions written out plainly."""

from collections import Counter

import jellyfish
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.linking.entity_list import Entity, make_list
from margent.modules.linking.measures import Settings
from margent.modules.linking.model import zero_weights
from margent.modules.linking.ranking import Ranker
from margent.modules.linking.similarities import SIMILARITIES
from rapidfuzz.distance import OSA, LCSseq, Levenshtein, Prefix
from scipy.optimize import linear_sum_assignment


def measures(mention, name, hungarian=False):
    """Of the aligned words, and of the whole names."""
    ranker = Ranker(make_list([Entity("1", name)]), zero_weights(), Settings(hungarian, 0.5, 0.65), candidates=0)
    values = ranker.rank([(mention, "", "")], 1, explain=True).measures[0, 0].reshape(2, -1).tolist()
    return [dict(zip(SIMILARITIES, own, strict=True)) for own in values]


def expected(a, b):
    shorter, longer = sorted((len(a), len(b)))
    prefix, common = Prefix.similarity(a, b), LCSseq.similarity(a, b)
    values = {
        "levenshtein": Levenshtein.normalized_similarity(a, b),
        "damerau": OSA.normalized_similarity(a, b),
        "jaro-winkler": jellyfish.jaro_winkler_similarity(a, b),
        "prefix-max": prefix / longer,
        "prefix-min": prefix / shorter,
        "lcs-max": common / longer,
        "lcs-min": common / shorter,
    }
    for n in (1, 2, 3):
        x, y = (Counter(text[at : at + n] for at in range(len(text) - n + 1)) for text in (a, b))
        shared = (x & y).total()
        sizes = {"jaccard": (x | y).total(), "overlap": min(x.total(), y.total()), "dice": (x + y).total() / 2}
        values |= {f"{name}-{n}": shared / size if x and y else float(a == b) for name, size in sizes.items()}
    return values


@given(*[st.text("fgjq", min_size=1, max_size=60)] * 2)
def test_whole_names(a, b):
    assert measures(a, b)[1] == pytest.approx(expected(a, b), abs=1e-6)


@given(*[st.lists(st.text("fgjq", min_size=2, max_size=7), min_size=1, max_size=6)] * 2)
def test_hungarian_alignment_is_optimal_and_greedy_no_better(a, b):
    best, greedy = (measures(" ".join(a), " ".join(b), hungarian)[0] for hungarian in (True, False))
    pairs = [[expected(x, y) for y in b] for x in a]
    for name in SIMILARITIES:
        table = np.array([[pair[name] for pair in row] for row in pairs])
        total = table[linear_sum_assignment(table, maximize=True)].sum() + 0.5 * abs(len(a) - len(b))
        assert best[name] == pytest.approx(total / max(len(a), len(b)), abs=1e-5)
        assert greedy[name] <= best[name] + 1e-5


def test_greedy_takes_the_best_pair_first():
    names = "ffff fffggg", "fffg jjff"  # ffff goes with fffg, which leaves fffggg with jjff.
    assert measures(*names)[0]["levenshtein"] == pytest.approx((3 / 4 + 1 / 6) / 2)
    assert measures(*names, hungarian=True)[0]["levenshtein"] == pytest.approx((2 / 4 + 4 / 6) / 2)


@pytest.mark.parametrize(
    ("mention", "name", "value"),
    [
        ("Doe", "John Doe", (1 + 0.5) / 2),
        ("J. Doe", "John Doe", (1 + 0.65) / 2),
        ("Doe, John", "Dr. John Doe", 1),
        ("ECB", "European Central Bank", 0.65),
        ("STRASSE", "Straße", 1),
    ],
)
def test_missing_words_and_acronyms(mention, name, value):
    assert measures(mention, name)[0]["dice-2"] == pytest.approx(value)
