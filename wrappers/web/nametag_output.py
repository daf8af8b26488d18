"""NameTag's four outputs. They count in tokens, and their entities nest but never cross."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np

from ...modules.entities.alignment import sentence_bounds
from ...modules.entities.tags import Mention
from ...pipeline import Annotation, Document
from .exchange import Refusal

_QUOTE = {'"': "&quot;"}


class Word(NamedTuple):
    position: int
    start: int
    end: int
    inside: tuple[tuple[int, Mention], ...]
    """The entities that hold it, outermost first, each with its number."""


Sentences = list[list[Word]]


def sentences_of(doc: Document, entities: Sequence[Annotation]) -> Sentences:
    tokens = doc.layer("Token")
    if entities and not len(tokens):
        raise Refusal(400, "this model has no tokenizer; send input=vertical")
    starts, ends = tokens.spans
    firsts = np.searchsorted(np.maximum.accumulate(ends), [entity.start for entity in entities], "right").tolist()
    stops = np.searchsorted(starts, [entity.end for entity in entities]).tolist()
    found = (Mention(first, stop, entity.type) for entity, first, stop in zip(entities, firsts, stops, strict=True))
    mentions = _nested(mention for mention in found if mention.first < mention.stop)
    inside: list[tuple[tuple[int, Mention], ...]] = [()] * len(tokens)
    for number, mention in enumerate(mentions, 1):
        for position in range(mention.first, mention.stop):
            inside[position] += ((number, mention),)
    words = list(map(Word, range(len(tokens)), starts.tolist(), ends.tolist(), inside))
    bounds = sentence_bounds(tokens, doc.layer("Sentence"), mentions, Counter())
    return [words[first:stop] for first, stop in pairwise(bounds)]


def as_xml(text: str, sentences: Sentences) -> str:
    parts, done = [], 0
    for words in sentences:
        for word in words:
            parts += (escape(text[done : word.start], _QUOTE), "<sentence>" * (word is words[0]))
            parts += (f'<ne type="{escape(m.type, _QUOTE)}">' for _, m in word.inside if m.first == word.position)
            parts.append(f"<token>{escape(text[word.start : word.end], _QUOTE)}</token>")
            parts += ("</ne>" for _, mention in word.inside if mention.stop == word.position + 1)
            done = word.end
        parts.append("</sentence>")
    return "".join(parts) + escape(text[done:], _QUOTE)


def as_token_lines(text: str, sentences: Sentences) -> str:
    return "".join("".join(f"{_form(text, word)}\n" for word in words) + "\n" for words in sentences)


def as_entity_lines(text: str, sentences: Sentences) -> str:
    lines = []
    for breaks_before, words in enumerate(sentences):  # Each sentence break uses up an id.
        for index, word in enumerate(words):
            for first, stop, type in (mention for _, mention in word.inside if mention.first == word.position):
                ids = ",".join(str(position + breaks_before + 1) for position in range(first, stop))
                forms = " ".join(_form(text, own) for own in words[index : index + stop - first])
                lines.append(f"{ids}\t{type}\t{forms}\n")
    return "".join(lines)


def as_conll(text: str, sentences: Sentences) -> str:
    def line(word: Word) -> str:
        labels = "|".join(f"{'B' if m.first == word.position else 'I'}-{m.type}" for _, m in word.inside)
        return f"{_form(text, word)}\t{labels or 'O'}\n"

    return "".join("".join(map(line, words)) + "\n" for words in sentences)


def as_conllu(text: str, sentences: Sentences, given_lines: Iterable[str] | None = None) -> str:
    """Adds `NE=Type_number` to the MISC column of the caller's own lines, or of new ones."""
    words, lines = (word for words in sentences for word in words), []
    for line in _conllu_lines(text, sentences) if given_lines is None else given_lines:
        cells = line.split("\t")
        if cells[0].isdigit():
            entities = "-".join(f"{mention.type}_{number}" for number, mention in next(words).inside)
            misc = [item for item in cells[9].split("|") if item not in ("", "_") and not item.startswith("NE=")]
            cells[9] = "|".join([*misc, f"NE={entities}"] if entities else misc) or "_"
        lines.append("\t".join(cells))
    return "".join("\n".join(block) + "\n\n" for is_filled, block in groupby(lines, bool) if is_filled)


def _conllu_lines(text: str, sentences: Sentences) -> Iterator[str]:
    for number, words in enumerate(sentences, 1):
        yield f"# sent_id = {number}"
        yield f"# text = {' '.join(text[words[0].start : words[-1].end].split())}"
        for id, word in enumerate(words, 1):
            misc = "SpaceAfter=No" if text[word.end : word.end + 1].strip() else "_"
            yield "\t".join([str(id), _form(text, word), *"_" * 7, misc])
        yield ""


def _form(text: str, word: Word) -> str:
    return " ".join(text[word.start : word.end].split()) or "_"


def _nested(mentions: Iterable[Mention]) -> list[Mention]:
    """Outer ones first. Of two that cross, the earlier stays."""
    kept: list[Mention] = []
    open_stops: list[int] = []
    for mention in sorted(mentions, key=lambda mention: (mention.first, -mention.stop)):
        while open_stops and open_stops[-1] <= mention.first:
            open_stops.pop()
        if not open_stops or mention.stop <= open_stops[-1]:
            kept.append(mention)
            open_stops.append(mention.stop)
    return kept
