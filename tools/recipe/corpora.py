"""The corpora labelled by people that a shipped model may learn from, in our four types."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from margent.modules.formats import Options, read_documents

from .examples import Example, examples_of, substituted
from .gum import read_gum

LABELS = {
    label: type
    for type, labels in {
        "Person": "PER p person politician writer musicalartist scientist researcher",
        "Organization": "ORG i organisation organization politicalparty band university magazine academicjournal "
        "corporation group",
        "Location": "LOC g location country place astronomicalobject",
        "Misc": "MISC OTH o misc award election book event album song poem product conference programlang "
        "creative-work",
    }.items()
    for label in labels.split()
}
"""Any other label is dropped."""

_ADDED_SPACE = re.compile(r" (?=[.,;:!?)%](?: |$)|['’]s\b|n['’]t\b)|(?<=[(¿¡]) ")
_CZECH_TITLE = re.compile(r"(?:(?:\w*Dr|dr|[Ii]n[gž]|[Pp]rof|pí?|sv)\b\.? ?)+(?=\w)")


def columns(files: Iterable[Path], labels: Mapping[str, str] = LABELS) -> list[Example]:
    examples = []
    for doc in read_documents(sorted(files), "conll", Options()):
        for text, names in examples_of(doc):
            kept = [name._replace(type=labels[name.type]) for name in names if name.type in labels]
            kept = [n for n in kept if text[n.start] not in "@#" and not (n.type == "Misc" and text[n.start].islower())]
            examples.append(detokenised(Example(text, kept)))
    return examples


def detokenised(example: Example) -> Example:
    return substituted(example, [(*space.span(), "") for space in _ADDED_SPACE.finditer(example.text)])


def crossner(data: Path) -> list[Example]:
    return columns(data.glob("ner/crossner/*.txt"))


def gum(data: Path) -> list[Example]:
    return list(map(detokenised, read_gum(data / "ner/gum-open/gum-open.tar.gz")))


def english_web(data: Path) -> list[Example]:
    """These do not mark nationalities and the like."""
    patterns = ("uner-en-ewt/en_ewt-ud-dev.iob2", "btc/*.conll", "wnut17/*.*")
    return columns(file for pattern in patterns for file in data.glob(f"ner/{pattern}"))


def ancora(data: Path) -> list[Example]:
    return columns([data / "ner/ancora-es/ancora-es.derived.conll.gz"])


def germeval(data: Path, adjectives: bool = False) -> list[Example]:
    """With `adjectives`, words such as "deutsche" are Misc, as they are in English and Dutch."""
    # Named only afterwards, since `columns` drops a Misc in lower case.
    examples = columns([data / "ner/germeval2014/train.txt.gz"], LABELS | ({"LOCderiv": ""} if adjectives else {}))
    return [Example(text, [name._replace(type=name.type or "Misc") for name in names]) for text, names in examples]


def poner(data: Path) -> list[Example]:
    """Without units of measure, and with academic titles outside the names."""
    examples = []
    for text, names in columns(data.glob("ner/poner/*.conll")):
        kept = []
        for name in names:
            if name.type == "Person" and (title := _CZECH_TITLE.match(text, name.start, name.end)):
                name = name._replace(start=title.end())
            if name.type != "Misc" or (name.end - name.start > 4 and not text.startswith("Kč", name.start)):
                kept.append(name)
        examples.append(Example(text, kept))
    return examples
