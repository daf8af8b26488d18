"""What a release wrote must open in every later one. Never rewrite a file in stored/; add one for each new version."""

import json

import pytest
from margent.modules.formats import read_documents
from margent.modules.formats.own import binary
from margent.modules.learning.storage import FORMAT_VERSION
from margent.wrappers import Application
from support import ROOT

STORED = ROOT / "tests/stored"


def rows(annotations):
    return [[a.type, a.start, a.end, a.id, dict(a.features)] for a in annotations]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_model_of_each_version_tags_as_it_did(version):
    folder = STORED / f"model-{version}"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    entities = Application.load(folder).annotate(expected["text"]).entities
    assert [[e.text, e.type] for e in entities] == expected["entities"]
    assert [e.features["confidence"] for e in entities] == pytest.approx(expected["confidences"], abs=0.002)


@pytest.mark.parametrize("version", range(1, binary.VERSION + 1))
def test_a_document_of_each_version_reads_as_it_did(version):
    (doc,) = read_documents(STORED / f"document-{version}.margent")
    assert (doc.name, doc.text, doc.features, doc.entity_types) == ("a", "😀 Ada žije.", {"id": 7}, {"Person"})
    assert [token.features["string"] for token in doc.annotations("Token")] == ["😀", "Ada", "žije", "."]
    assert rows(doc.entities) == [["Person", 2, 5, 4, {"confidence": 0.5, "tags": [1, None]}]]
    assert rows(doc.annotations(set="Key")) == [["Person", 2, 5, 5, {}], ["Person", 6, 6, 6, {"link": "Q1"}]]
