"""Nothing is timed here: the benchmarks must have a case for everything."""

from importlib import import_module

import pytest
from margent.modules import BUILT_IN
from margent.modules.formats import FORMATS, read_documents
from margent.pipeline import Document
from support import ROOT


@pytest.fixture
def suite(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda name: import_module(f"benchmarks.{name}")


def test_every_module_has_a_case(suite):
    assert suite("every_module").CASES.keys() == BUILT_IN.keys()


@pytest.mark.parametrize("name", [name for name, entry in FORMATS.items() if entry.reads])
def test_every_reader_gets_files_that_it_can_read(name, suite, tmp_path):
    doc = Document("Ada Lovelace wrote to Babbage", "letter")
    doc.entity_types.add(doc.add("Person", 0, 12).type)
    files = suite("every_format").make_input(name, [doc], tmp_path)
    [read] = read_documents(files, name)
    assert doc.text in read.text
