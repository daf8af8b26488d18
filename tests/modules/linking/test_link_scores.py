import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.linking.scores import ChainScore, ClusterScore, LinkScore
from margent.pipeline import GOLD, Document


def scored(evaluator, feature, pairs):
    doc = Document("x" * len(pairs))
    doc.entity_types.add("Person")
    for at, values in enumerate(pairs):
        for set, value in zip((GOLD, ""), values, strict=True):
            doc.add("Person", at, at + 1, {feature: value} if value else {}, set)
    return evaluator.scores(evaluator.count(doc))


def test_links():
    scores = scored(LinkScore(), "link", [("a", "a"), ("a", "b"), ("b", None), ("b", None), (None, None), ("NIL", "a")])
    assert (scores["accuracy"], scores["precision"], scores["recall"]) == pytest.approx((100 / 3, 100 / 3, 25))
    assert (scores["nil"]["precision"], scores["nil"]["recall"]) == pytest.approx((100 / 3, 50))
    assert scored(LinkScore(), "link", [(None, "a")]) == {}


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4)), min_size=1))
def test_b_cubed_is_the_mean_over_mentions(pairs):
    def mean(side):
        return 100 * sum(pairs.count(pair) / sum(p[side] == pair[side] for p in pairs) for pair in pairs) / len(pairs)

    for scores in scored(ChainScore(), "chain", pairs), scored(ClusterScore(), "link", pairs):
        assert (scores["precision"], scores["recall"]) == pytest.approx((mean(1), mean(0)))
