import conllu
import pytest
from lxml import etree

TEXT = "Ada Lovelace left. <&> Bank of New York Times"


def nametag(http, route="/recognize", **fields):
    reply = http.post(route, data={"model": "marked", "data": TEXT} | fields).json()
    assert (reply["model"], reply["acknowledgements"]) == ("marked", [])
    return reply["result"]


VERTICAL = {"data": "Ada\nLovelace\n\nBank\r\nof\nNew\nYork\nTimes\n", "input": "vertical"}


def test_nametag_models(http):
    abilities = ["tokenize", "recognize"]
    assert http.get("/models").json() == {
        "models": {"english": abilities, "marked": abilities},
        "default_model": "english",
    }


def test_nametag_xml_nests_and_keeps_the_text(http):
    root = etree.fromstring(f"<root>{nametag(http)}</root>")
    assert "".join(root.itertext()) == TEXT
    assert root.xpath("sentence/ne/@type") == ["Person", "Bank"]
    assert root.xpath("sentence/ne/ne[@type='City']/token/text()") == ["New", "York"]


def test_nametag_by_query_and_by_file(http):
    by_query = http.get("/recognize", params={"model": "marked", "data": TEXT})
    by_file = http.post("/recognize", data={"model": "marked"}, files={"data": ("a.txt", TEXT)})
    assert by_query.json()["result"] == by_file.json()["result"] == nametag(http)


def test_nametag_vertical_ids_skip_one_at_a_sentence_break(http):
    expected = "1,2\tPerson\tAda Lovelace\n4,5,6,7\tBank\tBank of New York\n6,7\tCity\tNew York\n"
    assert nametag(http, **VERTICAL, output="vertical") == expected


def test_nametag_conll_joins_nested_labels(http):
    assert nametag(http, **VERTICAL, output="conll") == (
        "Ada\tB-Person\nLovelace\tI-Person\n\n"
        "Bank\tB-Bank\nof\tI-Bank\nNew\tI-Bank|B-City\nYork\tI-Bank|I-City\nTimes\tO\n\n"
    )


def test_nametag_conllu(http):
    sentences = conllu.parse(nametag(http, **VERTICAL, output="conllu-ne"))
    assert [word["misc"] for word in sentences[1]][1:] == [{"NE": "Bank_2"}, *[{"NE": "Bank_2-City_3"}] * 2, None]
    given = (
        "# text = New York\n1\tNew\tnew\tADJ\t_\t_\t2\tamod\t_\t{}\n2\tYork\tYork\tPROPN\t_\t_\t0\troot\t_\tA=b{}\n\n"
    )
    result = nametag(http, data=given.format("_", "|NE=old_7"), input="conllu", output="conllu-ne")
    assert result == given.format("NE=City_1", "|NE=City_1")


def test_nametag_tokenize(http):
    assert nametag(http, "/tokenize", data="It is. So.", output="vertical") == "It\nis\n.\n\nSo\n.\n\n"
    assert (
        nametag(http, "/tokenize", data=" New York") == " <sentence><token>New</token> <token>York</token></sentence>"
    )
    assert nametag(http, data="") == ""


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "'data' is required"),
        ({"data": "a", "model": "x"}, "unknown pipeline"),
        ({"data": "a", "output": "x"}, "unknown output"),
        ({"data": "# a\n1\tb", "input": "conllu"}, "line 2"),
    ],
)
def test_nametag_errors_are_plain_text(http, fields, cause):
    reply = http.post("/recognize", data=fields)
    assert (reply.status_code, reply.headers["content-type"]) == (400, "text/plain; charset=utf-8")
    assert cause in reply.text


def test_gatenlps_own_gate_cloud_client(guarded):
    from gatenlp import Document
    from gatenlp.processing.client.gatecloud import GateCloudAnnotator

    client = GateCloudAnnotator(url=f"{guarded.url}/process-document/marked", api_key="open", api_password="sesame")
    doc = client(Document("😀 Ada Lovelace"))
    assert [(doc[a], a.type, a.features["confidence"]) for a in doc.annset()] == [("Ada Lovelace", "Person", 0.75)]


def test_gate_cloud_selectors_and_reply_types(http):
    def post(accept, *selectors):
        headers = {"Content-Type": "text/html", "Accept": accept}
        body = "<p>Ada Lovelace, New York</p>"
        return http.post("/process-document/marked", content=body, headers=headers, params={"annotations": selectors})

    city = {"City": [{"indices": [14, 22], "confidence": 0.75}]}
    assert post("application/json; includeText=no", ":City", "Other:Person").json() == {"entities": city}
    assert {"Token", "Person"} < post("*/*", ":").json()["entities"].keys()
    root = etree.fromstring(post("application/gate+xml", ":Person").content)
    assert root.xpath("//Annotation/@Type") == ["Person"]
    assert "".join(root.find("TextWithNodes").itertext()).strip() == "Ada Lovelace, New York"
    assert b"Lovelace" not in post("application/gate+xml; includeText=no").content
    assert post("application/fastinfoset").status_code == 406


CITY = {"City": [{"start": 2, "end": 10, "features": {"confidence": 0.75}}]}


def test_elg_text(http):
    reply = http.post("/process/marked", json={"type": "text", "content": "😀 New York", "mimeType": "text/plain"})
    assert reply.json() == {"response": {"type": "annotations", "annotations": CITY}}


def test_elg_structured_text_keeps_its_shape(http):
    texts = [{"content": "a"}, {"texts": [{"content": "😀 New York"}]}]
    assert http.post("/process/marked", json={"type": "structuredText", "texts": texts}).json()["response"] == {
        "type": "texts",
        "texts": [{"content": "a", "annotations": {}}, {"texts": [{"content": "😀 New York", "annotations": CITY}]}],
    }


def test_elg_keeps_the_callers_tokens(http):
    tokens = {"Token": [{"start": 0, "end": 3, "features": {"n": 1}}]}
    request = {"type": "text", "content": "a b", "annotations": tokens, "params": {"types": "Token"}}
    assert http.post("/process", json=request).json()["response"]["annotations"] == tokens


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ({"type": "text"}, 400, "request.invalid"),
        ({"type": "text", "content": "a", "annotations": {"X": [{"start": 0, "end": 9}]}}, 400, "request.invalid"),
        ({"type": "audio"}, 400, "request.type.unsupported"),
        ({"type": "text", "content": "a", "mimeType": "text/html"}, 400, "request.text.mimeType.unsupported"),
        ({"type": "text", "content": "a" * 2_000_000}, 413, "request.too.large"),
        ({"type": "text", "content": "FAIL"}, 500, "service.internalError"),
    ],
)
def test_elg_failures(guarded, body, status, code):
    reply = guarded.http.post("/process", json=body)
    (error,) = reply.json()["failure"]["errors"]
    assert (reply.status_code, error["code"]) == (status, f"elg.{code}")
    assert "{0}" in error["text"] and len(error["params"]) == 1
