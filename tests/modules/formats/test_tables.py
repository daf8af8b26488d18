import csv

import pytest
from margent.modules.formats import entity_table, write_documents
from margent.pipeline import Document


@pytest.fixture(params=[1, 1000], ids=["rows wait on disk", "in memory"])
def docs(request, monkeypatch):
    monkeypatch.setattr("margent.modules.formats.own.tables._ROWS_PER_GROUP", request.param)
    first, second = Document("=SUM(A1) Žofie", "a", {"id": "@7"}), Document("-5 Ada", "b")
    first.add("Misc", 0, 8, {"confidence": 0.5, "+odd": -3})
    first.add("Person", 9, 14)
    second.add("Person", 3, 6, {"confidence": 1, "link": ["Q1"]})
    first.entity_types = second.entity_types = {"Misc", "Person"}
    return [first, second]


def test_a_formula_stays_text(docs, tmp_path):
    write_documents(docs, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream)) == [
            ["document", "start", "end", "type", "text", "confidence", "'+odd", "document_id", "link"],
            ["a", "0", "8", "Misc", "'=SUM(A1)", "0.5", "-3", "'@7", ""],
            ["a", "9", "14", "Person", "Žofie", "", "", "'@7", ""],
            ["b", "3", "6", "Person", "Ada", "1", "", "", '["Q1"]'],
        ]


def test_pandas_takes_the_table_and_the_parquet_file(docs, tmp_path):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    write_documents(docs, tmp_path / "a.parquet")
    for frame in (pandas.DataFrame(entity_table(docs)), pandas.read_parquet(tmp_path / "a.parquet")):
        assert list(frame.text) == ["=SUM(A1)", "Žofie", "Ada"] and list(frame.start) == [0, 9, 3]
        assert frame.confidence.sum() == 1.5


def test_columns_come_in_the_order_in_which_the_rows_show_them(tmp_path):
    doc = Document("3 May Ada", "a", {"id": 7})
    doc.add("Person", 6, 9, {"confidence": 0.5, "source": "model"})
    doc.add("Date", 0, 5, {"value": "--05-03", "source": "rule"})
    doc.entity_types.update(("Person", "Date"))
    write_documents([doc], tmp_path / "out.csv")
    header = (tmp_path / "out.csv").read_text().splitlines()[0]
    assert header == "document,start,end,type,text,value,source,document_id,confidence"
