"""Against the results that GATE gave."""

import json

import pytest
from margent.modules.rules.gazetteer import Gazetteer
from margent.modules.rules.jape import Jape
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, Pipeline
from support import SHARED, needs_shared

pytestmark = needs_shared
CASES = SHARED / "conformance"
OPTIONS = {
    "caseSensitive": "case_sensitive",
    "wholeWordsOnly": "whole_words_only",
    "longestMatchOnly": "longest_match_only",
    "gazetteerFeatureSeparator": "feature_separator",
}


def cases(*patterns):
    folders = sorted(folder for pattern in patterns for folder in CASES.glob(pattern))
    return pytest.mark.parametrize("case", folders, ids=[folder.name for folder in folders])


def load(file):
    return json.loads(file.read_bytes())


def comparable(rows):
    return sorted(json.dumps(row, sort_keys=True) for row in rows)


def rows(annotations):
    return [[a.type, a.start, a.end, a.features] for a in annotations]


def given_input(case):
    record = load(case / "input.bdocjs")
    return record["text"], [
        [a["type"], a["start"], a["end"], a["features"]] for a in record["annotation_sets"][""]["annotations"]
    ]


@cases("jape/*", "benchmark")
def test_jape(case):
    text, given = given_input(case)
    doc = Document(text)
    for row in given:
        doc.add(*row)
    Jape(grammar=case / "grammar.jape").process(doc)
    added = rows(a for a in doc.annotations() if a.id >= len(given))
    assert comparable(added) == comparable(load(case / "expected.json"))


@cases("gazetteer/*")
def test_gazetteer(case):
    options = {OPTIONS[name]: "" if value is None else value for name, value in load(case / "options.json").items()}
    doc = Document((case / "input.txt").read_bytes().decode())
    Gazetteer(lists=case / "lists.def", **options).process(doc)
    assert comparable(rows(doc.annotations())) == comparable(load(case / "expected.json"))


@cases("jape/realistic-*")
@pytest.mark.parametrize("type", ["Token", "SpaceToken", "Split"])
def test_annie_style(case, type):
    text, given = given_input(case)
    doc = Pipeline([Tokenizer(style="annie"), SentenceSplitter()]).process(Document(text))
    # We end a sentence at a final "Ltd.", where ANNIE sees only an abbreviation.
    ours = [a for a in doc.annotations(type) if not (type == "Split" and text[: a.end].endswith("Ltd."))]
    assert comparable(rows(ours)) == comparable(row for row in given if row[0] == type)


def test_the_benchmark_from_raw_text():
    case = CASES / "benchmark"
    modules = [
        Tokenizer(style="annie"),
        Gazetteer(lists=case / "lists.def"),
        SentenceSplitter(),
        Jape(grammar=case / "grammar.jape"),
    ]
    doc = Pipeline(modules).process(Document(given_input(case)[0]))
    added = rows(a for a in doc.annotations() if a.type in modules[-1].outputs)
    assert comparable(added) == comparable(load(case / "expected.json"))
