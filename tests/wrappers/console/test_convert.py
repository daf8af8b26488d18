"""`margent convert`, and how the other commands treat formats, batches and outputs."""

import gzip
import json
import zipfile

import pytest
from margent.modules.formats import FORMATS, Options, read_documents, write_documents
from margent.modules.formats.corpus import read_corpus
from margent.pipeline import GOLD, Document, InputError, OutputError
from margent.wrappers import Application
from support import labelled, margent

ANNOTATED = [name for name, entry in FORMATS.items() if entry.reads and entry.writes and not entry.writer]


def found(output):
    return [[(e["text"], e["type"]) for e in json.loads(line)["entities"]] for line in output.splitlines()]


@pytest.mark.parametrize("format", ANNOTATED)
def test_gold_goes_into_every_format_and_is_recognised_again(format, corpus, tmp_path):
    write_documents(read_documents(corpus), tmp_path / "out.zip", format)
    (back,), (original,) = read_corpus([tmp_path / "out.zip"], None, Options()), read_documents(corpus)
    assert labelled(back.entities_in(GOLD)) == labelled(original.entities_in(GOLD)) and not back.entities


def test_training_from_brat_counts_what_it_aligns(write, tmp_path):
    for number in range(10):
        write(f"brat/{number}.txt", "Ada Lovelace visited Prague.")
        write(f"brat/{number}.ann", "T1\tPER 0 10\tAda Lovela\nT2\tPER 0 3\tAda\nT3\tLOC 21 27\tPrague\n")
    write("brat/README", "Not a part of the corpus.")
    result = margent("train", "crf", tmp_path / "brat", "-o", tmp_path / "model")
    for note in ("they overlap: 10", "longer or earlier one: 10", "no annotations at all: 1", "10 documents"):
        assert note in result.stderr
    doc = Application.load(tmp_path / "model").annotate("Ada Lovelace visited Prague.")
    assert labelled(doc.entities) == [("Ada Lovelace", "PER"), ("Prague", "LOC")]


@pytest.mark.parametrize("set_name", ["", "Annotator"])
def test_gold_in_another_set_is_scored(set_name, english, tmp_path):
    doc = Document("Ada Lovelace visited Prague.")
    doc.add("Person", 0, 12, set=set_name)
    doc.add("Location", 13, 20, set=set_name)
    write_documents(doc, tmp_path / "a.xml")
    assert english.evaluate(tmp_path / "a.xml").strict.f1 == 50


def test_two_sets_of_gold_need_a_choice(tmp_path):
    doc = Document("Ada")
    doc.add("Person", 0, 3, set="one")
    doc.add("Name", 0, 3, set="two")
    write_documents(doc, file := tmp_path / "a.bdocjs")
    with pytest.raises(InputError, match="--entity-set"):
        list(read_corpus([file], None, Options()))
    assert labelled(next(read_corpus([file], None, Options(entity_set="two"))).entities_in(GOLD)) == [("Ada", "Name")]


def test_run_writes_what_it_found_and_convert_the_gold(write):
    file = write("a.conll", "nothing B-THING\nhere O\n")
    assert found(margent("run", "english", file).stdout) == [[]]
    assert found(margent("convert", file, "--to", "jsonl").stdout) == [[("nothing", "THING")]]


def test_a_bad_file_does_not_lose_the_batch(write, tmp_path):
    for name, content in (("a.txt", "Ada"), ("b.xml", "<cut"), ("c.txt", "Alan")):
        write(f"in/{name}", content)
    result = margent("convert", tmp_path / "in", "-o", tmp_path / "out.jsonl.gz")
    assert result.returncode == 1 and "b.xml:1: not well-formed" in result.stderr
    lines = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Ada", "Alan"]


def test_a_failure_leaves_the_earlier_output(write, tmp_path):
    output = write("out.jsonl", "earlier")
    result = margent("convert", write("a.jsonl", '{"text": "a"}\n{"text'), "-o", output)
    assert (result.returncode, result.stderr.count("\n"), output.read_text()) == (1, 1, "earlier")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.jsonl", "out.jsonl"]


def test_an_input_is_never_overwritten(write, tmp_path):
    file = write("a.txt", "Ada\r\n".encode("utf-16"))
    for output in (tmp_path, tmp_path / "a.ann"):
        assert "also an input" in margent("convert", file, "--to", "brat", "-o", output).stderr
    assert file.read_bytes() == "Ada\r\n".encode("utf-16")


def test_inputs_of_one_name_get_their_own_outputs(write, tmp_path):
    files = write("x/a.txt", "one"), write("y/a.txt", "two"), write("y/A.html", "three")
    margent("convert", *files, "--to", "jsonl", "-o", f"{tmp_path}/out/")
    texts = {file.name: json.loads(file.read_text())["text"] for file in (tmp_path / "out").iterdir()}
    assert texts == {"a.jsonl": "one", "a-2.jsonl": "two", "A-3.jsonl": "three"}


def test_a_name_cannot_lead_out_of_the_output(tmp_path):
    write_documents(
        [Document("a", "../../up"), Document("b", "/etc/.."), Document("c")], tmp_path / "a.zip", "gate-xml"
    )
    assert zipfile.ZipFile(tmp_path / "a.zip").namelist() == ["up.xml", "document.xml", "document-2.xml"]


def test_several_documents_do_not_go_into_one_gate_file(tmp_path):
    with pytest.raises(OutputError, match="folder"):
        write_documents([Document("a"), Document("b")], tmp_path / "a.xml")
    assert not list(tmp_path.iterdir())


def test_entities_of_another_tool_do_not_pass_for_found(english, tmp_path):
    doc = Document("nothing is here")
    doc.add("Person", 0, 7)
    write_documents(doc, tmp_path / "a.xml")
    assert found(margent("run", "english", tmp_path / "a.xml").stdout) == [[]]
    doc.add("Location", 11, 15, set=GOLD)
    assert english.evaluate([doc]).strict.predicted == 0


def test_a_list_entry_does_not_join_two_cells(write):
    write("towns.lst", "New York\n")
    write("lists.def", "towns.lst:town\n")
    app = Application.load(write("towns.xml", '<pipeline><gazetteer lists="lists.def" entities="Lookup"/></pipeline>'))
    doc = app.annotate(next(read_documents(write("a.html", "<p>New\n<b>York</b><table><tr><td>New<td>York</table>"))))
    assert [(entity.start, entity.text) for entity in doc.entities] == [(0, "New York")]
