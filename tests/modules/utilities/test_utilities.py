import pytest
from margent.pipeline import Document
from margent.wrappers import Application
from support import labelled, margent

ADA, PRAGUE, AGAIN = ("Ada Lovelace", "Person"), ("Prague", "Location"), ("Ada", "Person")


@pytest.fixture
def apply(write):
    def run(body):
        doc = Document("Ada Lovelace saw Prague, said Ada.", "memo", {"lang": "en", "author": "Ada"})
        doc.add("Person", 0, 12, {"confidence": 0.9, "normal": "Ada Lovelace"})
        doc.add("Location", 17, 23, {"confidence": 0.4})
        doc.add("Person", 30, 33)
        doc.add("Quote", 0, 23)
        doc.entity_types.update(["Person", "Location"])
        return Application.load(write("p.xml", f"<pipeline>{body}</pipeline>")).annotate(doc)

    return run


@pytest.mark.parametrize(
    ("body", "entities"),
    [
        ('<filter types="Location"/>', [PRAGUE]),
        ('<filter feature="confidence" at-least="0.5"/>', [ADA]),
        ('<filter types="Person" min-length="4"/>', [ADA, PRAGUE]),
        ('<filter within="Quote"/>', [ADA, PRAGUE]),
        ('<delete feature="confidence" equals="0.4"/>', [ADA, AGAIN]),
        ('<rename types="Location" to-type="Place"/>', [ADA, ("Prague", "Place"), AGAIN]),
        ('<rename to-set="Old"/><copy set="Old" types="Location" to-set=""/>', [PRAGUE]),
        ('<if feature="lang" equals="en"><delete types="Person"/></if>', [PRAGUE]),
        ('<if feature="lang" equals="cs"><delete types="*"/></if>', [ADA, PRAGUE, AGAIN]),
    ],
)
def test_what_remains(apply, body, entities):
    assert labelled(apply(body).entities) == entities


def test_redacting_moves_the_annotations_and_drops_what_could_leak(apply):
    doc = apply('<tokenizer/><redact types="Person" replacement="{type}-{number}" keep-features="lang"/>')
    assert (doc.text, doc.name, doc.features) == ("Person-1 saw Prague, said Person-2.", "memo", {"lang": "en"})
    assert [(e.text, e.features) for e in doc.entities] == [("Person-1", {}), ("Prague", {}), ("Person-2", {})]
    assert doc.layer("Token").texts() == ["Person-1", "saw", "Prague", ",", "said", "Person-2", "."]


@pytest.mark.parametrize("format", ["jsonl", "bdocjs", "conll"])
def test_no_output_holds_a_redacted_name(write, format):
    file = write("p.xml", '<pipeline><include pipeline="english"/><redact/></pipeline>')
    output = margent("run", file, "--text", "Ada Lovelace visited Prague.", "--to", format).stdout
    assert "[Person]" in output and "Lovelace" not in output
