"""Trains the model of the bundled `english`: python tools/train_english.py FOLDER_OF_NER_CORPORA"""

import re
import shutil
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from margent.modules.evaluation.labels import relabel_gold
from margent.modules.formats import Options, read_documents
from margent.pipeline import GOLD, Document
from margent.wrappers import Application

TARGET = Path(__file__).parents[1] / "pipelines_xml/english/ner.safetensors"
RECIPE = Path(__file__).with_suffix(".xml")

LABELS = {
    label: type
    for type, labels in {
        "Person": "PER person politician writer musicalartist scientist researcher",
        "Organization": "ORG organisation organization politicalparty band university magazine academicjournal "
        "corporation group",
        "Location": "LOC location country place astronomicalobject",
        "Misc": "misc award election book event album song poem product conference programlang creative-work",
        "": "musicgenre literarygenre algorithm task field metrics chemicalcompound chemicalelement protein enzyme "
        "discipline musicalinstrument theory",
    }.items()
    for label in labels.split()
}
LINKS = {"of", "for", "and", "&", "-", "the", "de", "'s", "’s"}
TITLES = re.compile(
    r"(Mr|Mrs|Ms|Dr|Prof|Professor|President|Vice|Prime|Minister|Senator|Governor|General|Secretary|Chief|Justice|Judge"
    r"|King|Queen|Prince|Emperor|Pope|Sir|Lord|Lady|Captain|Mayor)\.?",
    re.IGNORECASE,
)


def column_corpus(files: list[Path]) -> Iterator[Document]:
    """Without the corpus's tokens, so that the model learns from ours."""
    for doc in read_documents(files, "conll", Options()):
        relabel_gold(doc, LABELS)
        for entity in doc.entities_in(GOLD):
            if entity.text.startswith(("@", "#")) or (entity.type == "Misc" and entity.text.islower()):
                doc.remove(entity)
        doc.clear("Token")
        yield doc


def gum_names(rows: list[list[str]]) -> Iterator[tuple[int, int, str]]:
    """GUM marks whole noun phrases. A name is the proper nouns around a phrase's head; proper adjectives are Misc."""
    opened: dict[str, list[tuple[int, str]]] = {}
    for last, row in enumerate(rows):
        if row[4] == "JJ" and row[1].istitle() and row[2].istitle():
            yield last, last + 1, "Misc"
        marks = next((field[7:] for field in row[9].split("|") if field.startswith("Entity=")), "")
        for opens, content, closes in re.findall(r"(\(?)([^()]+)(\)?)", marks):
            group, *fields = content.split("-")
            if opens:
                opened.setdefault(group, []).append((last, fields[0]))
            if closes and opened.get(group):
                first, kind = opened[group].pop()
                head = next(at for at in range(first, last + 1) if not first < int(rows[at][6]) <= last + 1)
                if rows[head][4].startswith("NNP") and kind != "time":
                    yield from _name_around(rows, first, head, last, LABELS.get(kind, "Misc"))


def _name_around(rows: list[list[str]], first: int, head: int, last: int, type: str) -> Iterator[tuple[int, int, str]]:
    def edge(step: int) -> int:
        found = at = head
        while first <= (at := at + step) <= last:
            if rows[at][4].startswith("NNP") and (type != "Person" or rows[at][7] not in ("compound", "nmod:desc")):
                found = at
            elif rows[at][1] not in (LINKS if type != "Person" else ("-", "de")) or (
                rows[at][1] == "and" and type == "Location"
            ):
                break
        return found

    start, stop = edge(-1), edge(1) + 1
    while type == "Person" and start < stop and TITLES.fullmatch(rows[start][1]):
        start += 1
    if start < stop:
        yield start, stop, type


def gum(archive: Path) -> Iterator[Document]:
    with tarfile.open(archive) as tar:
        contents = [tar.extractfile(m).read().decode() for m in tar if m.name.endswith(".conllu")]
    for block in "\n\n".join(content.strip() for content in contents).split("\n\n"):
        rows = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
        doc = Document(" ".join(row[1] for row in rows))
        doc.add("Sentence", 0, len(doc.text))
        starts = [match.start() for match in re.finditer(r"\S+", doc.text)] + [len(doc.text) + 1]
        if len(starts) == len(rows) + 1:
            for first, stop, type in set(gum_names(rows)):
                doc.add(type, starts[first], starts[stop] - 1, set=GOLD)
                doc.entity_types.add(type)
            yield doc


def main(data: Path) -> None:
    with_misc = [*column_corpus(sorted(data.glob("crossner/*.txt"))), *gum(data / "gum-open/gum-open.tar.gz")]
    web = [data / "uner-en-ewt/en_ewt-ud-dev.iob2", *sorted(data.glob("btc/*.conll")), *sorted(data.glob("wnut17/*.*"))]
    without_misc = list(column_corpus(web))
    with TemporaryDirectory() as folder:
        first_model = Application.load(RECIPE).train(with_misc, folder)
        for doc in without_misc:  # These corpora do not mark nationalities and the like, so a first model does.
            for found in first_model.annotate(doc.copy()).annotations("Misc"):
                if found.features["confidence"] > 0.8 and not doc.overlapping(found.start, found.end, set=GOLD):
                    doc.add("Misc", found.start, found.end, set=GOLD)
                    doc.entity_types.add("Misc")
        Application.load(RECIPE).train(with_misc + without_misc, folder)
        print((Path(folder) / "training.json").read_text())
        shutil.copyfile(next(Path(folder).glob("*.safetensors")), TARGET)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
