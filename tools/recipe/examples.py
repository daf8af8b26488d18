"""A labelled sentence, as the recipe passes it around."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from margent.pipeline import GOLD, Document

TYPES = ("Person", "Organization", "Location", "Misc")


class Name(NamedTuple):
    start: int
    end: int
    type: str
    confidence: float = 1.0


class Example(NamedTuple):
    text: str
    names: list[Name]


def examples_of(doc: Document, set: str = GOLD) -> list[Example]:
    sentences = doc.annotations("Sentence")
    starts = [sentence.start for sentence in sentences]
    examples = [Example(sentence.text, []) for sentence in sentences]
    for entity in doc.entities_in(set):
        at = bisect_right(starts, entity.start) - 1
        if at >= 0 and entity.end <= sentences[at].end:
            confidence = entity.features.get("confidence", 1.0)
            examples[at].names.append(Name(entity.start - starts[at], entity.end - starts[at], entity.type, confidence))
    return examples


def substituted(example: Example, edits: Iterable[tuple[int, int, str]]) -> Example:
    """Each edit is a span and its new text, in order. None may cross the edge of a name."""
    pieces, done, ends, shifts = [], 0, [], [0]
    for start, end, text in edits:
        pieces += example.text[done:start], text
        done = end
        ends.append(end)
        shifts.append(shifts[-1] + len(text) - (end - start))

    def moved(offset: int) -> int:
        return offset + shifts[bisect_right(ends, offset)]

    names = [name._replace(start=moved(name.start), end=moved(name.end)) for name in example.names]
    return Example("".join(pieces) + example.text[done:], names)


def document_of(examples: Iterable[Example]) -> Document:
    """With sentences and gold names but no tokens, so that a model learns from ours."""
    examples, offset = list(examples), 0
    doc = Document("\n".join(example.text for example in examples))
    doc.entity_types.update(TYPES)
    for text, names in examples:
        doc.add("Sentence", offset, offset + len(text))
        for name in names:
            doc.add(name.type, offset + name.start, offset + name.end, set=GOLD)
        offset += len(text) + 1
    return doc


def documents_of(examples: list[Example], size: int = 500) -> Iterator[Document]:
    for first in range(0, len(examples), size):
        yield document_of(examples[first : first + size])


def load_examples(file: Path) -> list[Example]:
    with file.open(encoding="utf-8") as lines:
        return [Example(text, [Name(*name) for name in names]) for text, names in map(json.loads, lines)]


def append_examples(file: Path, examples: Iterable[Example]) -> None:
    with file.open("a", encoding="utf-8") as stream:
        stream.write("".join(json.dumps(example, ensure_ascii=False) + "\n" for example in examples))
