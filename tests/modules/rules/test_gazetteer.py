import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.rules.gazetteer import Gazetteer
from margent.modules.rules.patterns import Regex
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, PipelineError
from support import SHARED, labelled, needs_shared


def found(text, lists, **settings):
    return Gazetteer(lists=lists, **settings).run(Document(text)).annotations()


@given(
    st.lists(st.text("ab1- ", min_size=1, max_size=4).filter(str.strip), max_size=6),
    st.text("ab1- \n", max_size=14),
    st.booleans(),
    st.booleans(),
)
def test_matches_equal_brute_force(tmp_path_factory, entries, text, whole, longest):
    folder = tmp_path_factory.getbasetemp()
    (folder / "random.lst").write_text("\n".join(entries))
    (folder / "random.def").write_text("random.lst:x")
    known = {re.sub(" +", " ", entry) for entry in entries}
    expected = []
    for start in range(len(text)):
        ends = [end for end in range(start + 1, len(text) + 1) if re.sub(r"\s+", " ", text[start:end]) in known]
        if whole:
            ends = [
                end for end in ends if not (text[end : end + 1].isalpha() or text[max(start - 1, 0) : start].isalpha())
            ]
        expected += [(start, end) for end in (ends[-1:] if longest else ends)]
    matches = found(text, folder / "random.def", whole_words_only=whole, longest_match_only=longest)
    assert [(a.start, a.end) for a in matches] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plain_list_as_people_save_it(write, encoding):
    file = write("products.txt", "Falcon 9 \r\n\r\nHalo: Reach\r\n".encode(encoding))
    doc = Gazetteer(lists=file, entities="Product").run(Document("Falcon 9, Falcon 90 and Halo: Reach"))
    assert labelled(doc.entities) == [("Falcon 9", "Product"), ("Halo: Reach", "Product")]
    assert doc.entities[0].features == {"majorType": "products", "source": "gazetteer"}


@pytest.mark.parametrize(
    "content", ['sku,Name,note\nA7,"Falcon 9",\n', "Our products\r\nsku;Name;note\r\n;;\r\nA7;Falcon 9;\r\n"]
)
def test_a_csv_gives_its_other_columns_as_features(write, content):
    assert [a.features for a in found("a Falcon 9", write("p.csv", content))] == [{"majorType": "p", "sku": "A7"}]


def test_accents_and_case_can_be_ignored(write):
    matches = found(
        "DVORAK, Dvor\u030ca\u0301k, Łódź", write("l.lst", "Dvořák\nLodz"), ignore_accents=True, case_sensitive=False
    )
    assert [a.text for a in matches] == ["DVORAK", "Dvor\u030ca\u0301k", "Łódź"]


def test_composed_and_decomposed_accents_are_equal(write):
    matches = found("Cafe\u0301 and Zürich", write("l.lst", "Café\nZu\u0308rich"))
    assert [a.text for a in matches] == ["Cafe\u0301", "Zürich"]


def test_matching_on_lemmas(write):
    doc = Tokenizer(language="cs").run(Document("v Nových Hradech a Praze"))
    doc.layer("Token").set_column("lemma", ["v", "Nový", "Hrad", "a", "Praha"])
    Gazetteer(lists=write("l.lst", "Nový\nNový Hrad\nPraha"), match="lemma").process(doc)
    assert doc.layer("Lookup").texts() == ["Nových Hradech", "Praze"]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("\na.lst", r"l\.def:2: expected file:majorType"),
        ("b.lst:x", r"l\.def:1: .* does not exist"),
        ("a.lst:x", r"a\.lst:2: expected name=value"),
    ],
)
def test_a_mistake_gives_file_line_and_cause(write, definition, message):
    write("a.lst", "fine\nnot:fine")
    with pytest.raises(PipelineError, match=message):
        Gazetteer(lists=write("l.def", definition))


@needs_shared
@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 63),
        ({"whole_words_only": False}, 402),
        ({"longest_match_only": False}, 78),
        ({"case_sensitive": False}, 104),
    ],
)
def test_annies_lists_give_gates_own_test_figures(settings, count):
    text = re.sub("<[^>]*>", "", (SHARED / "formats/html/doc0.html").read_text(encoding="latin-1"))
    assert len(found(text, SHARED / "formats/gazetteer/annie/lists.def", **settings)) == count


def test_a_backward_regex_gives_its_matches_in_order():
    doc = Regex(pattern=r"(?r)(?P<number>\d+)", type="Number").run(Document("1 and 22"))
    assert [(a.start, a.features["number"]) for a in doc.layer("Number")] == [(0, "1"), (6, "22")]


def test_a_regex_gives_named_groups_as_features():
    doc = Regex(pattern=r"INV-(?P<number>\d+)(?P<part>/\w)?", type="Invoice").run(Document("INV-12 and INV-3/b"))
    assert [e.features for e in doc.entities] == [
        {"number": "12", "source": "regex"},
        {"number": "3", "part": "/b", "source": "regex"},
    ]
