import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.pipeline import ABSENT, Coded, Document, DocumentError

spans = st.tuples(st.integers(0, 30), st.integers(0, 30)).map(sorted)
QUERIES = {
    "within": lambda a, start, end: start <= a.start and a.end <= end,
    "covering": lambda a, start, end: a.start <= start and end <= a.end,
    "overlapping": lambda a, start, end: a.start < end and start < a.end,
}


def test_an_annotation_shows_its_span_text_and_features():
    doc = Document("Our Falcon 9 order")
    product = doc.add("Product", 4, 12, features={"sku": "A7"})
    assert (product.type, product.text, product.features) == ("Product", "Falcon 9", {"sku": "A7"})
    assert doc.annotations() == doc.annotations("Product") == [product]
    assert doc.entities == []
    doc.entity_types.add("Product")
    assert doc.entities == [product]


def test_sets_are_separate():
    doc = Document("abc")
    gold = doc.add("A", 0, 1, set="Key")
    assert (doc.annotations(), doc.annotations(set="Key"), doc.set_names) == ([], [gold], ["", "Key"])


def test_a_column_keeps_similar_values_apart():
    doc, values = Document("x"), [4, 4.0, "4", True, None, ABSENT, [1, {"a": 2}]]
    doc.add_layer("A", [0] * 7, [1] * 7, {"f": values})
    expected = '[{"f": 4}, {"f": 4.0}, {"f": "4"}, {"f": true}, {"f": null}, {}, {"f": [1, {"a": 2}]}]'
    assert json.dumps([a.features for a in doc.annotations()]) == expected


def test_changing_features_changes_the_annotation_and_no_other():
    doc = Document("ab")
    doc.add_layer("A", [0, 1], [1, 2], {"f": Coded(np.array([0, 0]), ["x"])}, derived={"string": str})
    first, second = doc.annotations()
    first.features["f"] = "y"
    first.features.update(g=1, h=2)
    first.features.pop("h")
    del first.features["string"]
    assert (first.features, second.features) == ({"f": "y", "g": 1}, {"string": "b", "f": "x"})


def test_a_stored_value_wins_over_a_derived_one():
    doc = Document("ab")
    doc.add_layer("A", [0, 1], [1, 2], {"string": ["stored", ABSENT]}, derived={"string": str})
    assert doc.layer("A").column("string") == ["stored", "b"]


@pytest.mark.parametrize("span", [(-1, 1), (2, 1), (0, 4), (0, 2**40)])
def test_a_span_outside_the_text_is_refused(span):
    doc = Document("abc")
    with pytest.raises(DocumentError, match="start <= end <= 3"):
        doc.add("A", *span)
    with pytest.raises(DocumentError, match="start <= end <= 3"):
        doc.add_layer("A", [span[0]], [span[1]])


def test_an_annotation_of_another_document_is_not_removed():
    other = Document("abc").add("A", 0, 1)
    with pytest.raises(DocumentError, match="not in this document"):
        Document("abc").remove(other)


@given(st.lists(st.tuples(st.sampled_from(["add", "layer", "remove", *QUERIES]), spans), max_size=80))
def test_any_mix_of_changes_and_queries_agrees_with_a_plain_list(steps):
    doc, expected = Document("x" * 30), []
    for step, (action, (start, end)) in enumerate(steps):
        if action == "add":
            expected.append((doc.add("AB"[start % 2], start, end, {"step": step}), step))
        elif action == "layer":
            first = doc.next_id
            doc.add_layer("A", [end, start], [end, end], {"step": [step, step]})
            expected += [(a, step) for a in doc.annotations() if a.id >= first]
        elif action == "remove" and expected:
            doc.remove(expected.pop(start % len(expected))[0])
        elif action in QUERIES:
            assert getattr(doc, action)(start, end) == sorted(a for a, _ in expected if QUERIES[action](a, start, end))
    rows = [(a.start, a.end, a.id, {"step": step}) for a, step in sorted(expected)]
    for version in (doc, pickle.loads(pickle.dumps(doc))):
        assert [(a.start, a.end, a.id, a.features) for a in version.annotations()] == rows


@pytest.mark.parametrize("query", QUERIES)
def test_queries_on_a_large_layer_agree_with_a_scan(query):
    random = np.random.default_rng(0)
    starts = random.integers(0, 9000, 5000)
    doc = Document("x" * 10_000)
    doc.add_layer("A", starts, starts + random.choice([0, 1, 5, 900], 5000))
    everything = doc.annotations()
    for start, length in zip(random.integers(0, 9000, 40).tolist(), [0, 3, 80, 1000] * 10, strict=True):
        expected = [a for a in everything if QUERIES[query](a, start, start + length)]
        assert getattr(doc, query)(start, start + length, "A") == expected


def test_importing_margent_imports_no_heavy_library():
    code = "import sys, margent.wrappers; print({'numba', 'scipy', 'rich', 'fastapi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
