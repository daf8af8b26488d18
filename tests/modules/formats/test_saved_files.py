"""Files as browsers, spreadsheets and Label Studio save them."""

import datetime
import json
import shutil
import sys
from email.message import EmailMessage

import openpyxl
import pytest
from margent.modules.formats import Options, read_documents, write_documents
from margent.modules.linking.entity_list import read_entities
from margent.pipeline import Document, MargentError
from support import labelled

ROWS = [["Customer No.", "Company Name", "Since"], [1001, "Société Générale", datetime.date(2019, 1, 2)]]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("List")
    for row in (["Customers 2019"], [], *ROWS, [7, 'Say "A, B"', None, "a remark"], [None, None, "2 in all"]):
        sheet.append(row)
    book.save(file := tmp_path / "Customers.xlsx")
    return file


def test_a_workbook_is_a_list_of_entities(workbook):
    assert [(entity.id, entity.name, entity.columns) for entity in read_entities(workbook)] == [
        ("Société Générale", "Société Générale", {"Customer No.": "1001", "Since": "2019-01-02"}),
        ('Say "A, B"', 'Say "A, B"', {"Customer No.": "7"}),
    ]


def test_a_workbook_is_a_table_of_texts(workbook):
    first = next(read_documents(workbook, options=Options(text_column="company name")))
    assert (first.name, first.text) == (f"{workbook}/List:4", "Société Générale")
    assert first.features == {"Customer No.": "1001", "Since": "2019-01-02"}


def test_a_far_off_cell_or_a_damaged_workbook_is_refused(workbook, write):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "x"
    book.save(far := workbook.with_name("far.xlsx"))
    for file, message in ((far, "more than 256 MiB"), (write("cut.xlsx", workbook.read_bytes()[:-99]), "damaged")):
        with pytest.raises(MargentError, match=message):
            list(read_documents(file))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name\r\nAcme\r\n", ("Acme", "Acme")),
        ("Name\nAcme, Inc.\n", ("Acme, Inc.", "Acme, Inc.")),
        ('Name\n"Acme, Inc."\n', ("Acme, Inc.", "Acme, Inc.")),
        ("Phone number;Company\n1;Acme\n", ("Acme", "Acme")),
        ("Company,Contact name,Company_Name\n1,Jo,Acme\n", ("Acme", "Acme")),
        ("Company\nID,Company,Name\n7,Other,Acme\n", ("7", "Acme")),
    ],
)
def test_a_lists_columns_need_not_be_id_and_name(write, content, expected):
    assert [(entity.id, entity.name) for entity in read_entities(write("a.csv", content))] == [expected]


@pytest.mark.parametrize("charset", ["utf-8", "windows-1250"])
def test_a_page_saved_as_a_single_file(write, charset):
    text, message = " ".join(["Antonín Dvořák wrote."] * 9), EmailMessage()
    message.set_content(f"<html><p>{text}</p></html>", "html", charset=charset, cte="quoted-printable")
    message.add_related("p { font: Arial }", "css")
    assert [doc.text.strip() for doc in read_documents(write("a.mhtml", message.as_bytes()))] == [text]


def test_the_folder_of_a_saved_page_and_offices_lock_files_are_passed_over(write, tmp_path):
    for name in ("a.html", "a_files/jquery.js", "case_files/b.txt", "~$letter.docx"):
        write(f"in/{name}", name)
    for input in (tmp_path / "in", shutil.make_archive(str(tmp_path / "in"), "zip", tmp_path / "in")):
        assert [doc.text.strip() for doc in read_documents(input)] == ["a.html", "case_files/b.txt"]


def test_a_missing_reader_stops_a_run_before_it_starts(english, write, tmp_path, monkeypatch):
    inputs, failures = [write("a.txt", "Ada"), write("b.PDF", ""), write("c.xlsx", "")], []
    for module in ("pypdfium2", "openpyxl"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MargentError, match=r"Reading \.pdf and \.xlsx needs .*: pip install pypdfium2 openpyxl$"):
        english.run(inputs, tmp_path / "out.csv", on_failure=failures.append)
    assert not (failures or (tmp_path / "out.csv").exists())


def test_so_does_a_missing_writer(english, write, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(MargentError, match="pip install pyarrow"):
        english.run(write("a.txt", "Ada"), tmp_path / "out.parquet")


def test_xmi_is_written_without_cassis(english, write, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cassis", None)
    english.run(write("a.txt", "Ada"), tmp_path / "out.xmi")
    assert [doc.text for doc in read_documents(tmp_path / "out.xmi")] == ["Ada"]


SPAN = {"start": 3, "end": 8, "text": " Ada ", "labels": ["Person"]}
RESULT = {"id": "a", "from_name": "label", "to_name": "text", "type": "labels", "origin": "manual", "value": SPAN}


def test_label_studios_export_holds_the_ids_of_predictions(write):
    passes = ([{"result": [RESULT]}], [{"result": [], "was_cancelled": True}], [])
    tasks = [{"id": 1, "annotations": own, "predictions": [286], "data": {"text": "Ask Ada now."}} for own in passes]
    docs = list(read_documents(write("project.json", json.dumps(tasks))))
    assert [labelled(doc.entities_in("Key")) for doc in docs] == [[("Ada", "Person")], [], []]
    assert ["Key" in doc.set_names for doc in docs] == [True, False, False]


def test_label_studios_minimal_export(write):
    task = {"text": "Ask Ada now.", "id": 1, "annotator": 1, "annotation_id": 5}
    marked, empty = read_documents(write("project.json", json.dumps([task | {"ner": [SPAN]}, task])))
    assert labelled(marked.entities_in("Key")) == [("Ada", "Person")] and "Key" in empty.set_names


@pytest.mark.parametrize("names", [("A.TXT", "A.ANN"), ("a.txt", "a.ANN"), ("a.TXT", "a.ann")])
def test_a_brat_pair_with_capitals_in_its_extensions_and_other_accents_in_its_quotes(names, write, tmp_path):
    write(f"in/{names[0]}", "Žofie left")
    write(f"in/{names[1]}", "T1\tPerson 0 5\tZ\u030cofie\n")
    for input in (tmp_path / "in", shutil.make_archive(str(tmp_path / "in"), "zip", tmp_path / "in")):
        [doc] = read_documents(input)
        assert doc.layer("Person", "Key").texts() == ["Žofie"]


def test_the_binary_form_is_not_taken_for_text(tmp_path):
    write_documents(Document("Ada left"), tmp_path / "a.txt", "binary")
    assert [doc.text for doc in read_documents(tmp_path / "a.txt")] == ["Ada left"]
