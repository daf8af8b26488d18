"""Saving and loading tagged documents, against gatenlp and spaCy's DocBin; and reading CoNLL against training."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from margent.modules.formats import (
    Options,
    bdocjs,
    gate_shortcut,
    gate_xml,
    read_documents,
    to_spacy,
    write_documents,
)
from margent.pipeline import Document
from margent.wrappers import Application

from .harness import CORPORA, SCRATCH, SHARED, Job, documents, race, report, report_speed, trained

_DOCUMENTS = 500


def _cold(job: Job) -> Callable[[], Job]:
    """Every round starts with empty caches, as a new process does."""

    def set_up() -> Job:
        for words in (bdocjs._ENCODED, bdocjs._AS_DICTS, gate_xml._ENCODED):
            words.clear()
        gate_shortcut._features.cache_clear()
        gate_shortcut._feature.cache_clear()
        gate_xml._encoded_feature.cache_clear()
        return job

    return set_up


def _load(path: Path) -> list[Document]:
    return list(read_documents(path))


def _against_gatenlp(docs: list[Document], tokens: int) -> None:
    from gatenlp import Document as GateDocument

    ours, theirs, xml = SCRATCH / "bdocjs", SCRATCH / "gatenlp", SCRATCH / "gate-xml"
    theirs.mkdir()
    write_documents(docs, f"{ours}/", "bdocjs")
    write_documents(docs, f"{xml}/", "gate-xml")

    def gatenlp_load(folder: Path, format: str) -> list[GateDocument]:
        return [GateDocument.load(str(file), fmt=format) for file in sorted(folder.iterdir())]

    loaded = gatenlp_load(ours, "bdocjs")

    def gatenlp_save() -> None:
        for number, doc in enumerate(loaded):
            doc.save(str(theirs / f"{number}.bdocjs"), fmt="bdocjs")

    for job, own, peer, other in (
        ("Save bdocjs", partial(write_documents, docs, ours, "bdocjs"), "gatenlp", gatenlp_save),
        ("Load bdocjs", partial(_load, ours), "gatenlp", partial(gatenlp_load, ours, "bdocjs")),
        # gatenlp cannot save GATE XML.
        ("Save GATE XML", partial(write_documents, docs, xml, "gate-xml"), "gatenlp's bdocjs", gatenlp_save),
        ("Load GATE XML", partial(_load, xml), "gatenlp", partial(gatenlp_load, xml, "gatexml")),
    ):
        own_time, other_time = race(_cold(own), _cold(other), rounds=3)
        report_speed(job, tokens, own_time, peer, other_time)


def _against_spacy(docs: list[Document], tokens: int) -> None:
    import spacy
    from spacy.tokens import DocBin

    vocab, ours, theirs = spacy.blank("en").vocab, SCRATCH / "corpus.margent", SCRATCH / "corpus.spacy"
    spacy_docs = [to_spacy(doc, vocab) for doc in docs]
    for doc in spacy_docs:
        doc.spans.clear()

    def spacy_save() -> None:
        DocBin(["ORTH", "SENT_START", "ENT_IOB", "ENT_TYPE"], docs=spacy_docs).to_disk(theirs)

    for job, own, other in (
        ("Save the binary form", partial(write_documents, docs, ours), spacy_save),
        ("Load the binary form", partial(_load, ours), lambda: list(DocBin().from_disk(theirs).get_docs(vocab))),
    ):
        own_time, other_time = race(_cold(own), _cold(other))
        report_speed(job, tokens, own_time, "DocBin", other_time)
    sizes = [f"{file.stat().st_size / tokens:.1f}" for file in (ours, theirs)]
    report("Size of the binary form", f"{sizes[0]} bytes a token", f"DocBin {sizes[1]}")


def run() -> None:
    app = Application.load(trained())
    docs = list(app.annotate_all(documents()[:_DOCUMENTS]))
    tokens = sum(len(doc.layer("Token")) for doc in docs)
    _against_gatenlp(docs, tokens)
    _against_spacy(docs, tokens)

    file = SHARED / "data/ner" / CORPORA["en"][0]
    corpus = list(read_documents(file, None, Options()))
    train = partial(Application.load("crf").train, corpus, SCRATCH / "formats-crf")
    reading, training = race(_cold(partial(_load, file)), _cold(train), rounds=1)
    report("Read CoNLL-2003", f"{reading:.2f} s", f"training on it {training:.1f} s", training / reading)
