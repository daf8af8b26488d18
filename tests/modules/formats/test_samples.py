"""Real files of other tools, and the public corpora with their published sizes."""

import pytest
from margent.modules.formats import read_documents, write_documents
from margent.pipeline import GOLD
from support import SHARED, labelled, needs_shared

pytestmark = needs_shared
SAMPLES = SHARED / "formats"


def samples(*patterns):
    files = sorted(file for pattern in patterns for file in SAMPLES.glob(pattern))
    return pytest.mark.parametrize("file", files, ids=lambda file: f"{file.parent.name}/{file.name}")


def everything(doc):
    return (
        doc.text,
        doc.features,
        {n: [(a.start, a.end, a.id, a.type, a.features) for a in doc.annotations(set=n)] for n in doc.set_names},
    )


@samples(
    "gate-xml/*/*",
    "bdoc/*/*",
    "brat/*/*.ann",
    "conllu/*",
    "doccano/*/*",
    "html/*",
    "label-studio/*.json",
    "uima/xmi/*",
    "uima/json/*/data.json",
    "annotation-diff/*",
)
def test_a_sample_survives_the_lossless_formats(file, tmp_path):
    if ".bdocmp" in file.name or ".bdocym" in file.name:
        pytest.importorskip("msgpack" if ".bdocmp" in file.name else "yaml")
    doc = next(read_documents(file))
    for name in ("a.xml", "a.bdocjs", "a.margent"):
        write_documents(doc, tmp_path / name)
        assert everything(next(read_documents(tmp_path / name))) == everything(doc)


@samples("gate-xml/*/*", "bdoc/*/*.bdocjs")
def test_spans_agree_with_gatenlp(file):
    format = "gatexml" if file.suffix == ".xml" else "bdocjs"
    if b"<Annotation " in file.read_bytes() and b"<Annotation Id" not in file.read_bytes():
        pytest.skip("gatenlp cannot read annotations without ids")
    theirs, ours = pytest.importorskip("gatenlp").Document.load(str(file), fmt=format), next(read_documents(file))
    assert ours.text == theirs.text
    for name in theirs.annset_names():
        expected = sorted((a.start, a.end, a.id, a.type) for a in theirs.annset(name))
        assert [(a.start, a.end, a.id, a.type) for a in ours.annotations(set=name)] == expected


@samples("brat/*/*.ann")
def test_brat_spans_and_events_survive(file, tmp_path):
    def described(doc):
        labels = {entity.id: (entity.start, entity.features) for entity in doc.entities_in(GOLD)}
        relations = doc.features.get("relations", [])
        labels |= {relation["id"]: relation["type"] for relation in relations}
        return [(r["type"], r.get("features"), [labels[id] for id in r["members"]]) for r in relations]

    doc = next(read_documents(file))
    lines = [line.split("\t") for line in file.read_text("utf-8").splitlines() if line.startswith("T")]
    assert sorted(labelled(doc.entities_in(GOLD))) == sorted((line[2], line[1].split()[0]) for line in lines)
    write_documents(doc, tmp_path / "a.ann")
    assert described(next(read_documents(tmp_path / "a.txt"))) == described(doc)


@samples("conllu/*")
def test_conllu_rows_survive(file, tmp_path):
    write_documents(read_documents(file), tmp_path / "a.conllu")
    ours, theirs = (
        [line for line in f.read_text("utf-8").splitlines() if line[:1].isdigit()]
        for f in (tmp_path / "a.conllu", file)
    )
    assert [line.split("\t")[:9] for line in ours] == [line.split("\t")[:9] for line in theirs]


def test_xmi_agrees_with_cassis():
    cassis, file = pytest.importorskip("cassis"), SAMPLES / "uima/xmi/cas_with_smileys.xmi"
    cas = cassis.load_cas_from_xmi(file, cassis.load_dkpro_core_typesystem(), lenient=True)
    theirs = cas.select("de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity")
    expected = sorted((entity.begin, entity.end, entity.value or "NamedEntity") for entity in theirs)
    assert [(e.start, e.end, e.type) for e in next(read_documents(file)).entities_in(GOLD)] == expected


@pytest.mark.parametrize(
    ("pattern", "sizes"),
    [
        ("conll2003/eng.testb", (3453, 46_435, 5648)),
        ("conll2002/ned.testa", (2895, 37_687, 2616)),
        ("cnec1.1-extended/etest.conll", (577, 15_061, 1906)),
        ("cnec2.0/plain/named_ent_etest.txt", (899, 20_146, 3780)),
        ("cnec2.0/xml/named_ent_etest.xml", (899, 20_146, 3780)),
        ("btc/*.conll", (9340, 150_388, 14_885)),
        ("uner-en-ewt/*dev.iob2", (2001, 25_149, 966)),
        ("wikiann-nl/nl.*", (40_000, 338_717, 54_307)),
        ("gum-open/*.tar.gz", (4636, 98_363, 28_465)),
        ("wnut17/emerging.test.annotated", (1287, 23_394, 1079)),
    ],
)
def test_corpus_sizes(pattern, sizes):
    docs = list(read_documents((SHARED / "data/ner").glob(pattern)))
    counts = [(len(doc.layer("Sentence")), len(doc.layer("Token")), len(doc.entities_in(GOLD))) for doc in docs]
    assert tuple(map(sum, zip(*counts, strict=True))) == sizes
