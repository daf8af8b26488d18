"""Cuts names out of the noun phrases of the GUM corpus."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from .examples import Example, Name

KINDS = {"person": "Person", "organization": "Organization", "place": "Location"}
LINKS = {"of", "for", "and", "&", "-", "the", "de", "'s", "’s"}
TITLES = re.compile(
    r"(Mr|Mrs|Ms|Dr|Prof|Professor|President|Vice|Prime|Minister|Senator|Governor|General|Secretary|Chief|Justice|Judge"
    r"|King|Queen|Prince|Emperor|Pope|Sir|Lord|Lady|Captain|Mayor)\.?",
    re.IGNORECASE,
)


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
                    yield from _name_around(rows, first, head, last, KINDS.get(kind, "Misc"))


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


def read_gum(archive: Path) -> Iterator[Example]:
    with tarfile.open(archive) as tar:
        contents = [tar.extractfile(m).read().decode() for m in tar if m.name.endswith(".conllu")]
    for block in "\n\n".join(content.strip() for content in contents).split("\n\n"):
        rows = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
        text = " ".join(row[1] for row in rows)
        starts = [match.start() for match in re.finditer(r"\S+", text)] + [len(text) + 1]
        if len(starts) == len(rows) + 1:
            names: list[Name] = []
            for first, stop, type in sorted(set(gum_names(rows)), key=lambda name: (name[0], -name[1], name[2])):
                if not names or names[-1].end <= starts[first]:
                    names.append(Name(starts[first], starts[stop] - 1, type))
            yield Example(text, names)
