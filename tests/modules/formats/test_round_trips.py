"""What a format can hold comes back unchanged, and other libraries read what we write."""

import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from margent.modules.formats import Options, from_spacy, make_format, to_spacy, write_documents
from margent.modules.formats.destination import convert
from margent.modules.formats.reading import read_upload
from margent.pipeline import ABSENT, GOLD, Document

HARD = "ab% Ž😀<>&\"'\r\n\t\x00\x1b\x85\u2028]\ufdd0"
texts = st.lists(st.sampled_from([*HARD, "\r\n", "]]>", '<Node id="1"/>']), max_size=20).map("".join)
words = st.text('aŽ😀 <&"\r\n;', max_size=5)
scalars = st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    scalars | words, lambda v: st.lists(v, max_size=2) | st.dictionaries(words, v, max_size=2), max_leaves=4
)
features = st.dictionaries(st.sampled_from(["a", "b c", "Ž&", "type", "string"]), values, max_size=2)


@st.composite
def documents(draw, sets=("",), features=features, texts=texts):
    doc = Document(draw(texts), "name", draw(features))
    for _ in range(draw(st.integers(0, 5))):
        start, end = sorted(draw(st.integers(0, len(doc.text))) for _ in range(2))
        type = draw(st.sampled_from(["Person", "ne", "P&<"]))
        doc.add(type, start, end, draw(features), draw(st.sampled_from(sets)))
        doc.entity_types.add(type)
    return doc


def written(doc, format, options=None):
    writer, stream = make_format(format, options or Options(), writing=True), io.BytesIO()
    writer.write([convert(doc.copy(), writer)], stream)
    return stream.getvalue()


def read_back(doc, format, options=None):
    content = io.BytesIO(written(doc, format, options))
    (back,) = read_upload("file", content, format, Options(encoding="utf-8"), 1 << 20)
    return back


def exactly(value):
    return json.dumps(value, sort_keys=True)  # Keeps 1, 1.0 and true apart.


def everything(doc):
    sets = {n: [(a.start, a.end, a.id, a.type, a.features) for a in doc.annotations(set=n)] for n in doc.set_names}
    return doc.text, exactly(doc.features), doc.entity_types, exactly(sets)


def spans(entities):
    return sorted((entity.start, entity.end, entity.type) for entity in entities)


@pytest.fixture(scope="module")
def tagged():
    doc = Document("😀 Ada Lovelace\r\nleft New York. She wrote.", "story", {"year": 1843, "tags": ["a", 1.5]})
    doc.add("Person", 2, 14, {"confidence": 0.75, "link": "Q7259"})
    doc.add("Location", 21, 29)
    doc.entity_types |= {"Person", "Location"}
    return doc


ENTITIES = [("Ada Lovelace", "Person"), ("New York", "Location")]


@pytest.mark.parametrize("format", ["binary", "bdocjs", "gate-xml"])
@settings(max_examples=60)
@given(documents(sets=("", "Key", 'a "set"')))
def test_everything_survives(format, doc):
    assert everything(read_back(doc, format)) == everything(doc)


@pytest.mark.parametrize("format", ["binary", "bdocjs", "gate-xml", "jsonl"])
def test_a_lone_surrogate_survives(format):
    assert read_back(Document("a\ud83db"), format).text == "a\ud83db"


@pytest.mark.parametrize("format", ["binary", "bdocjs", "gate-xml"])
def test_derived_and_stored_token_features_survive(format, english):
    doc = english.annotate("Ada & Žofie left 3 <towns> 😀.")
    assert everything(read_back(doc, format)) == everything(doc)
    doc.annotations("Token")[1].features["lemma"] = "and"
    doc.remove(doc.annotations("Token")[2])
    assert everything(read_back(doc, format)) == everything(doc)


@pytest.mark.parametrize("format", ["jsonl", "label-studio", "doccano"])
@settings(max_examples=40)
@given(documents())
def test_text_entities_and_document_features_survive(format, doc):
    back = read_back(doc, format)
    assert (back.text, spans(back.entities_in(GOLD))) == (doc.text, spans(doc.entities))
    assert exactly(back.features) == exactly(doc.features)


@settings(max_examples=60)
@given(documents(features=st.just({})))
def test_inline_xml_keeps_the_text_and_counts_what_crosses(doc):
    options = Options()
    back = read_back(doc, "inline-xml", options)
    assert back.text == doc.text and set(spans(back.entities_in(GOLD))) <= set(spans(doc.entities))
    assert len(back.entities_in(GOLD)) + options.notes.total() == len(doc.entities)


@settings(max_examples=60)
@given(documents(features=st.just({})))
def test_brat_keeps_the_text_and_counts_what_it_shortens(doc):
    options = Options()
    back = read_back(doc, "brat", options)
    assert back.text == doc.text and len(back.entities_in(GOLD)) == len(doc.entities)
    assert len(set(spans(doc.entities)) - set(spans(back.entities_in(GOLD)))) <= options.notes.total()


@given(st.text("ab.😀 \r\n\t\u00a0|\\", max_size=20).filter(str.strip))
def test_conllu_keeps_the_exact_text(text):
    assert read_back(Document(text), "conllu").text == text


@pytest.mark.parametrize("format", ["conll", "conllu", "cnec", "cnec-xml", "xmi", "brat", "inline-xml"])
def test_entities_of_an_untokenised_document_survive(format, tagged):
    assert [(e.text, e.type) for e in read_back(tagged, format).entities_in(GOLD)] == ENTITIES


@pytest.mark.parametrize("format", ["gate-xml", "bdocjs", "binary", "brat", "doccano", "label-studio"])
def test_a_relation_survives(format, tagged):
    doc = tagged.copy()
    doc.features["relations"] = [{"type": "left", "members": [0, 1], "id": 2, "set": ""}]
    back = read_back(doc, format)
    by_id = {entity.id: entity.text for entity in back.entities + back.entities_in(GOLD)}
    assert [(r["type"], [by_id[id] for id in r["members"]]) for r in back.features["relations"]] == [
        ("left", ["Ada Lovelace", "New York"])
    ]


def test_gate_nodes_count_utf16_units(tagged):
    assert b'Type="Person" StartNode="3" EndNode="15"' in written(tagged, "gate-xml")


@pytest.mark.parametrize(("format", "theirs"), [("bdocjs", "bdocjs"), ("gate-xml", "gatexml")])
def test_gatenlp_reads_what_we_write(format, theirs, tagged, tmp_path):
    write_documents(tagged, tmp_path / "doc.out", format)
    doc = pytest.importorskip("gatenlp").Document.load(str(tmp_path / "doc.out"), fmt=theirs)
    assert doc.text == tagged.text and [(doc[a], a.type) for a in doc.annset()] == ENTITIES
    assert doc.annset().first().features["confidence"] == 0.75 and doc.features["tags"] == ["a", 1.5]


def test_cassis_reads_what_we_write(tagged):
    cassis = pytest.importorskip("cassis")
    cas = cassis.load_cas_from_xmi(io.BytesIO(written(tagged, "xmi")), cassis.load_dkpro_core_typesystem())
    entities = cas.select("de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity")
    assert cas.sofa_string == tagged.text and [(e.get_covered_text(), e.value) for e in entities] == ENTITIES


def test_cassis_finds_the_lemmas_and_tags():
    cassis, doc = pytest.importorskip("cassis"), Document("😀 left")
    doc.add_layer("Token", [0, 2], [1, 6], {"lemma": [ABSENT, 'le"ave'], "upos": [ABSENT, "VERB"]})
    cas = cassis.load_cas_from_xmi(io.BytesIO(written(doc, "xmi")), cassis.load_dkpro_core_typesystem())
    smile, left = cas.select("de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token")
    assert smile.lemma is smile.pos is None
    assert (left.get_covered_text(), left.lemma.value, left.pos.coarseValue) == ("left", 'le"ave', "VERB")


def test_the_conllu_package_reads_what_we_write(tagged):
    sentences = pytest.importorskip("conllu").parse(written(tagged, "conllu").decode())
    tags = [(token["form"], token["misc"]["NER"]) for sentence in sentences for token in sentence]
    assert tags[1:4] == [("Ada", "B-Person"), ("Lovelace", "I-Person"), ("left", "O")]
    assert sentences[-1].metadata["text"] == "She wrote."


def test_brat_is_a_text_and_its_standoff(tagged):
    files = zipfile.ZipFile(io.BytesIO(written(tagged, "brat")))
    assert files.read("story.txt").decode() == tagged.text
    assert files.read("story.ann").decode().splitlines()[:2] == [
        "T1\tPerson 2 14\tAda Lovelace",
        "T2\tLocation 21 29\tNew York",
    ]


def test_to_spacy_and_back(tagged):
    pytest.importorskip("spacy")
    theirs = to_spacy(tagged)
    assert theirs.text == tagged.text and [(e.text, e.label_) for e in theirs.ents] == ENTITIES
    assert list(theirs.sents)[-1].text == "She wrote."
    back = from_spacy(theirs)
    assert spans(back.entities) == spans(tagged.entities) and back.entities[0].features == {"link": "Q7259"}
    assert back.layer("Token").texts()[:4] == ["😀", "Ada", "Lovelace", "left"]


def test_conll_says_what_it_leaves_out(tagged):
    doc, options = tagged.copy(), Options()
    doc.add("Location", 25, 29)
    doc.add("Lookup", 2, 5)
    written(doc, "conll", options)
    assert options.notes["entities left out as they overlap a longer or earlier one"] == 1
    assert options.notes["Lookup annotations left out"] == options.notes["entities' feature 'link' left out"] == 1
