import json

from lxml import html
from margent.modules.formats.viewer.page import viewer_json
from margent.pipeline import Document
from support import margent


def embedded(page):
    return [json.loads(script.text) for script in html.fromstring(page).find_class("document")]


def test_features_are_coded_as_json_text():
    doc = Document("a b c d")
    for start, features in enumerate([{"n": 4}, {"n": "4"}, {}, {"n": 4}]):
        doc.add("PER", 2 * start, 2 * start + 1, features, set="Key")
    (layer,) = json.loads(viewer_json(doc))["layers"]
    assert (layer["set"], layer["kind"], layer["starts"]) == ("Key", "person", [0, 2, 4, 6])
    assert layer["features"] == [{"name": "n", "values": ["4", '"4"'], "codes": [0, 1, -1, 0]}]


def test_view_writes_one_page_that_loads_nothing(corpus):
    page = margent("view", corpus).stdout
    (doc,) = embedded(page)
    assert {layer["type"]: len(layer["starts"]) for layer in doc["layers"] if layer["set"] == "Key"} == {
        "PER": 40,
        "LOC": 40,
        "ORG": 20,
    }
    assert html.fromstring(page).xpath("//@src | //@href") == ["data:,"]


def test_view_can_annotate_first(write, tmp_path):
    text = "I visited Prague. </script><!-- \\u003c"
    assert margent("view", write("a.txt", text), "--pipeline", "english", "-o", tmp_path / "a.html").returncode == 0
    (doc,) = embedded((tmp_path / "a.html").read_bytes())
    assert doc["text"] == text
    assert next(layer["starts"] for layer in doc["layers"] if layer["type"] == "Location") == [10]


def test_view_does_not_overwrite_its_input(write):
    file = write("a.txt", "Hello")
    assert margent("view", file, "-o", file).returncode == 1
    assert file.read_text() == "Hello"
