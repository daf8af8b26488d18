import gzip
import io
import json
import zipfile
from urllib.parse import parse_qsl

import pytest
from margent.modules.formats import FORMATS
from support import TINY_CORPUS, margent

TEXT = "😀 Ada Lovelace visited Prague.\r\n<b>&</b>"
ADA = {"start": 2, "end": 14, "type": "Person", "text": "Ada Lovelace", "confidence": 0.75}
MARKED = "/annotate?pipeline=marked"


def found(record):
    return [(entity["text"], entity["type"]) for entity in record["entities"]]


@pytest.mark.parametrize("format", ["json", "bdocjs", "conll", "html"])
def test_results_equal_the_consoles(http, format):
    printed = margent("run", "english", "--text", TEXT, "--to", format.replace("json", "jsonl")).stdout
    assert "Prague" in printed
    assert http.post("/annotate", json={"text": TEXT, "format": format}).content.decode() == printed


@pytest.mark.parametrize(
    "body",
    [
        {"json": {"text": TEXT}},
        {"data": {"text": TEXT}},
        {"files": {"text": (None, TEXT)}},
        {"content": TEXT.encode(), "headers": {"Content-Type": "text/plain"}},
        {"content": TEXT.encode("utf-16"), "headers": {"Content-Type": "text/plain; charset=UTF-16"}},
    ],
)
def test_one_text_in_any_body(http, body):
    assert http.post(MARKED, **body).json() == {"name": "", "text": TEXT, "entities": [ADA]}


def test_a_batch_keeps_its_order_and_names(http):
    reply = http.post("/annotate", json={"pipeline": "marked", "texts": ["New York", "", {"name": "a", "text": TEXT}]})
    documents = reply.json()["documents"]
    assert [found(doc) for doc in documents] == [[("New York", "City")], [], [("Ada Lovelace", "Person")]]
    assert documents[2]["name"] == "a"
    assert http.post("/annotate", json={"texts": []}).json() == {"documents": []}


def test_uploads_are_read_by_their_names(http):
    files = [
        ("file", ("../../výpis.txt.gz", gzip.compress(TEXT.encode()))),
        ("file", ("page.html", b"<p>In <b>New York</b></p>")),
        ("file", ("corpus.conll", TINY_CORPUS)),
    ]
    text, page, corpus = http.post(MARKED, files=files).json()["documents"]
    assert text == {"name": "výpis.txt.gz", "text": TEXT, "entities": [ADA]}
    assert page["text"].strip() == "In New York"
    assert found(corpus) == [("Ada Lovelace", "Person"), ("New York", "City")]


def test_brats_two_files_are_read_together(http):
    files = [("file", ("a.txt", b"Hi Bo")), ("file", ("a.ann", b"T1\tName 3 5\tBo\n"))]
    sets = http.post(f"{MARKED}&format=bdocjs", files=files).json()["annotation_sets"]
    assert [(a["type"], a["start"], a["end"]) for a in sets["Key"]["annotations"]] == [("Name", 3, 5)]


def test_a_file_as_the_body_with_reading_options(http):
    query = {"pipeline": "marked", "from": "lines", "encoding": "windows-1250", "name": "a"}
    documents = http.post("/annotate", params=query, content="Plzeň\nNew York\n".encode("cp1250")).json()["documents"]
    assert [(doc["name"], doc["text"]) for doc in documents] == [("a:1", "Plzeň"), ("a:2", "New York")]


@pytest.mark.parametrize("format", [name for name, e in FORMATS.items() if e.reads and e.writes and name != "html"])
def test_what_is_written_can_be_uploaded(http, format):
    written = http.post(MARKED, json={"text": "Ada Lovelace sang", "format": format})
    name = written.headers["content-disposition"].split('"')[1]
    reply = http.post(MARKED, files={"file": (name, written.content)}, data={"from": format})
    assert reply.status_code == 200, reply.text
    assert ("Ada Lovelace", "Person") in found(reply.json()["documents"][0])


def test_several_documents_in_a_format_of_single_files_make_a_zip(http):
    reply = http.post(MARKED, json={"texts": ["a", "b"], "format": "gate-xml"})
    assert reply.headers["content-disposition"] == 'attachment; filename="annotations.zip"'
    assert len(zipfile.ZipFile(io.BytesIO(reply.content)).namelist()) == 2


def test_types_choose_the_annotations(http):
    text = "Ada Lovelace, New York"
    assert found(http.post(f"{MARKED}&types=City", json={"text": text}).json()) == [("New York", "City")]
    assert found(http.post(MARKED, json={"text": "a b", "types": ["Token"]}).json()) == [("a", "Token"), ("b", "Token")]
    sets = http.post(f"{MARKED}&types=City,Bank&format=bdocjs", json={"text": text}).json()["annotation_sets"]
    assert [annotation["type"] for annotation in sets[""]["annotations"]] == ["City"]
    columns = http.post(f"{MARKED}&types=City&format=conll", json={"text": text}).text
    assert "Ada\tO\nLovelace\tO\n,\tO\nNew\tB-City\nYork\tI-City\n" in columns


def test_what_a_format_loses_is_told(http):
    reply = http.post(MARKED, json={"text": "Bank of New York", "format": "conll"})
    assert any("overlap" in note for note, _ in parse_qsl(reply.headers["margent-notes"]))


AS_JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({}, 400, "nothing to annotate"),
        ({"json": {"text": 3}}, 400, "`$.text`"),
        ({"json": {"txt": "a"}}, 400, "unknown field `txt`"),
        ({"json": {"text": "a", "texts": ["b"]}}, 400, "only one of"),
        ({"json": {"text": "a", "format": "conl"}}, 400, "did you mean 'conll'"),
        ({"json": {"text": "a", "pipeline": "marked", "types": ["Persn"]}}, 400, "did you mean 'Person'"),
        ({"json": {"text": "a", "pipeline": "english", "types": ["person"]}}, 400, "did you mean 'Person'"),
        ({"json": {"text": "a", "pipeline": "crf"}}, 404, "unknown pipeline 'crf'"),
        ({"json": {"text": "a", "pipeline": "../english/pipeline.xml"}}, 404, "unknown pipeline"),
        ({"json": {"text": "a"}, "params": {"model": "x"}}, 400, "unknown parameter 'model'"),
        ({"json": {"url": "notes.txt"}}, 400, "unknown field `url`"),
        ({"content": b'{"text": "\xff"}', "headers": AS_JSON}, 400, "not a valid request"),
        ({"content": b'{"text": ', "headers": AS_JSON}, 400, "truncated"),
        ({"data": {'{"text": "a"}': ""}}, 400, "Content-Type: application/json"),
        ({"content": b"\xff", "headers": {"Content-Type": "text/plain"}}, 400, "not in utf-8"),
        ({"content": b"a", "headers": {"Content-Type": "text/plain; charset=zlib"}}, 400, "unknown encoding"),
        ({"content": b"a", "headers": {"Content-Encoding": "br"}}, 415, "Content-Encoding"),
        ({"content": b"--b\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, 400, "cut short"),
        ({"files": {"file": ("a.txt.gz", b"plain")}}, 400, "a.txt.gz: "),
        ({"files": {"file": ("a.txt", b"a")}, "data": {"from": "lnes"}}, 400, "did you mean 'lines'"),
    ],
)
def test_bad_requests_get_the_cause(http, request_, status, cause):
    reply = http.post("/annotate", **request_)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_an_upload_cannot_reach_the_servers_files(server):
    (server.folder / "private.txt").write_text("Classified")
    reply = server.http.post("/annotate", files={"file": ("private.ann", b"T1\tX 0 10\tClassified\n")})
    assert reply.status_code == 400


def test_pipelines_are_listed_without_paths(http):
    listing = http.get("/pipelines").json()
    assert (listing["default"], [own["name"] for own in listing["pipelines"]]) == ("english", ["english", "marked"])
    assert listing["pipelines"][1] == http.get("/pipelines/marked").json()
    assert listing["pipelines"][1]["modules"][0] == {"name": "tokenizer", "inputs": [], "outputs": ["Token"]}
    assert "/" not in json.dumps(listing)
