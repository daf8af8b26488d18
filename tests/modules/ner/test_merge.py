from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.ner.merge import Merge
from margent.pipeline import Document

MODEL, LIST = "sequence-ner", "gazetteer"


def merged(spans, **settings):
    doc = Document("x" * 20)
    for start, end, source in spans:
        doc.add(source, start, end, {"source": source})
        doc.entity_types.add(source)
    return [(e.start, e.end, e.type) for e in Merge(**settings).run(doc).entities]


@pytest.mark.parametrize(
    ("spans", "settings", "kept"),
    [
        ([(0, 5, MODEL), (0, 5, LIST)], {}, [1]),
        ([(0, 14, MODEL), (8, 14, LIST)], {}, [0]),
        ([(0, 14, MODEL), (8, 14, LIST)], {"policy": "override"}, [1]),
        ([(0, 10, MODEL), (8, 14, LIST)], {}, [1]),
        ([(0, 10, MODEL), (8, 14, LIST)], {"policy": "longest"}, [0]),
        ([(0, 10, MODEL), (0, 3, LIST), (8, 14, LIST)], {}, [1, 2]),
        ([(0, 5, MODEL), (0, 5, LIST)], {"sources": f"{MODEL} {LIST}"}, [0]),
        ([(0, 5, LIST), (0, 5, "my-module")], {}, [1]),
    ],
)
def test_who_wins(spans, settings, kept):
    assert merged(spans, **settings) == [spans[at] for at in kept]


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(1, 5), st.sampled_from([MODEL, LIST]))))
def test_nothing_overlaps_and_nothing_is_removed_without_a_rival(rows):
    spans = [(start, start + length, source) for start, length, source in rows]
    kept = merged(spans)
    assert all(a[1] <= b[0] for a, b in pairwise(kept))
    assert all(any(start < other[1] and other[0] < end for other in kept) for start, end, _ in spans)
