"""The corpora that score the bundled pipelines. Nothing is trained on them, and only the `dev` ones guide choices."""

import tarfile
from collections.abc import Iterator
from pathlib import Path

from margent.modules.entities.labels import relabel_gold
from margent.modules.formats import Options
from margent.modules.formats.corpus import read_corpus
from margent.pipeline import GOLD, Document

from .corpora import LABELS

_FILES = {
    "en": {"dev": "conll2003/eng.testa", "test": "conll2003/eng.testb", "web": "uner-en-ewt/en_ewt-ud-test.iob2"},
    "es": {"dev": "conll2002/esp.testa", "test": "conll2002/esp.testb"},
    "nl": {"dev": "conll2002/ned.testa", "test": "conll2002/ned.testb"},
    "de": {"dev": "germeval2014/dev.txt", "test": "germeval2014/test.txt"},
    "cs": {"cnec-dev": "cnec2.0-extended/dtest.conll", "cnec": "cnec2.0-extended/etest.conll"},
}
_SLAVIC_TOPICS = {"dev": slice(2), "test": slice(2, None), "all": slice(None)}
_LABELS = LABELS | {"P": "Person", "I": "Organization", "G": "Location"}


def parts(language: str) -> list[str]:
    return [*(_SLAVIC_TOPICS if language == "cs" else ()), *_FILES[language]]


def held_out(data: Path, language: str, part: str) -> list[Document]:
    if part in _FILES[language]:
        docs = list(read_corpus([data / "ner" / _FILES[language][part]], None, Options()))
    else:
        archives = sorted(data.glob("linking/slavicner-cs/*.tar.gz"))[_SLAVIC_TOPICS[part]]
        docs = [doc for archive in archives for doc in _slavic(archive)]
    for doc in docs:
        relabel_gold(doc, {type: _LABELS.get(type, "") for type in doc.entity_types})
    return docs


def development(data: Path, language: str) -> list[Document]:
    return [doc for part in parts(language) if part.endswith("dev") for doc in held_out(data, language, part)]


def _slavic(archive: Path) -> Iterator[Document]:
    with tarfile.open(archive) as tar:
        files = {member.name: tar.extractfile(member).read().decode() for member in tar if member.isfile()}
    for name, text in sorted(files.items()):
        if name.startswith("raw/"):
            doc = Document(text, name)
            for line in files[f"ner/{name[4:-4]}.tsv"].splitlines():
                start, end, _, _, type, _ = line.split("\t")
                doc.add(type, int(start), int(end), set=GOLD)
                doc.entity_types.add(type)
            yield doc
