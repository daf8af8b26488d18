"""Rebuilds a text, its tokens and its entities from CoNLL-U sentences."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, chain, filterfalse, zip_longest
from typing import Any, NamedTuple

from ....pipeline import ABSENT, Document
from ...entities.tags import OUTSIDE, decode
from ...segmentation.token_features import TOKEN_FEATURES
from ..base import Format
from ..common.rows import Row, add_gold, add_rows
from .conll_layout import TAG

COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps")
ESCAPES = {"s": " ", "t": "\t", "n": "\n", "r": "\r", "p": "|", "\\": "\\"}
WORD_ID = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")

_ENTITY_KEYS = ("NER", "NE", "ner", "name", "Entity")
_OWN_KEYS = {*_ENTITY_KEYS, "SpaceAfter", "SpacesAfter", "SpacesBefore"}
_TEXT = re.compile(r"text\s*=")
_NOT_KEPT = re.compile(r"text\s*=|newdoc|global\.Entity")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_NUMBERED = re.compile(r"(.+?)_(\d+)(?:-|$)")
"""NameTag's `NE=P_1-pf_2`."""
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")
"""CorefUD's `Entity=(1-person-new(2-place)` and `Entity=1)`."""


class _Misc(NamedTuple):
    """What a cell of the last column says."""

    before: str
    after: str | None
    """None is the default, one space."""
    label: str | None
    """Its mark of entities."""
    tags: list[str] | None
    """The same as a tag for each level, if it is in that form."""
    rest: Any


class Builder:
    """One document. A multiword token is split if its words spell it, and otherwise keeps them as `words`."""

    def __init__(self, name: str, reader: Format) -> None:
        self.tokens: list[list[str]] = []
        """The cells of each."""
        self._name, self._reader = name, reader
        self._gaps: list[str] = []
        """Before each token."""
        self._gap: str | None = ""
        """Before the next token. None is the default, one space."""
        self._joined: dict[str, dict[int, Any]] = {"words": {}, "multiword": {}}
        """These features, by the token's place."""
        self._sentences: list[Row] = []
        self._entities: list[Row] = []
        """Both count tokens, until the document is made."""
        self._has_entity_marks = False
        self._open: dict[str, list[Row]] = defaultdict(list)
        self._misc = cache(_misc)

    def add_sentence(self, comments: list[str], rows: list[list[str]]) -> None:
        if self._gap is None and any(comment.startswith("newpar") for comment in comments):
            self._gap = "\n\n"
        first, empty_nodes, (ids, *_, cells) = len(self.tokens), defaultdict(list), zip(*rows, strict=True)
        shown = "" if "Space" in "".join(cells) else next(filter(_TEXT.match, comments), "").partition("=")[2].strip()
        if "".join(ids).isdecimal():
            marks = list(enumerate(miscs := list(map(self._misc, cells)), first))
            self._gaps += self._gaps_before(rows, miscs, shown)
            self.tokens += rows
        else:
            for row in rows:
                if "." in row[0]:
                    empty_nodes[row[0].partition(".")[0]].append("\t".join(row))
            marks = self._add_multiword_tokens([row for row in rows if "." not in row[0]], shown)
        if len(self.tokens) > first:
            features = {"comments": [*filterfalse(_NOT_KEPT.match, comments)], "empty_nodes": dict(empty_nodes)}
            self._sentences.append(
                Row("Sentence", first, len(self.tokens), -1, {k: v for k, v in features.items() if v})
            )
        if any(misc.label is not None for _, misc in marks):
            self._add_entities(marks)

    def document(self) -> Document:
        _, forms, *cells, miscs = zip(*self.tokens, strict=True)
        pieces = list(chain.from_iterable(zip(self._gaps, forms, strict=True)))
        doc, edges = Document("".join(pieces) + (self._gap or ""), self._name), list(accumulate(map(len, pieces)))
        columns = {name: _values(name, own) for name, own in zip(COLUMNS, cells, strict=True) if set(own) != {"_"}}
        if any(self._misc(cell).rest is not ABSENT for cell in set(miscs)):
            columns["misc"] = [self._misc(cell).rest for cell in miscs]
        columns |= {
            name: [own.get(at, ABSENT) for at in range(len(forms))] for name, own in self._joined.items() if own
        }
        doc.add_layer("Token", edges[::2], edges[1::2], columns, derived=TOKEN_FEATURES)
        for row in chain(self._sentences, self._entities):
            row.start, row.end = edges[2 * row.start], edges[2 * row.end - 1]
        add_rows(doc, self._sentences, "")
        if self._has_entity_marks:
            add_gold(doc, self._entities)
        self._reader.note("entities left out as they are never closed", sum(map(len, self._open.values())))
        return doc

    def _gaps_before(self, surfaces: list[list[str]], miscs: list[_Misc], shown: str) -> list[str]:
        """`shown` is the sentence's text, where MISC says nothing of spaces."""
        *gaps, self._gap = self._gap, *[misc.after for misc in miscs]
        done = 0
        for at, (_, form, *_) in enumerate(surfaces if shown else ()):
            if (found := shown.find(form, done, done + len(form) + 20)) >= 0:
                if done and not shown[done:found].strip():
                    gaps[at] = shown[done:found]
                done = found + len(form)
        return [(" " if gap is None else gap) + misc.before for gap, misc in zip(gaps, miscs, strict=True)]

    def _add_multiword_tokens(self, rows: list[list[str]], shown: str) -> list[tuple[int, _Misc]]:
        """And the tokens between them. Returns the token and the MISC of each word."""
        surfaces, parts, at, marks = [], [], 0, []
        while at < len(rows):
            surfaces.append(surface := rows[at])
            low, _, high = surface[0].partition("-")
            words = rows[at + 1 : at + 2 + max(int(high) - int(low), 0)] if high else []
            parts.append(words or [surface])
            at += len(words) + 1
        gaps = self._gaps_before(surfaces, [self._misc(surface[9]) for surface in surfaces], shown)
        for surface, words, gap in zip(surfaces, parts, gaps, strict=True):
            place, is_spelt = len(self.tokens), words[0] is surface or "".join(w[1] for w in words) == surface[1]
            marks += [(place + number * is_spelt, self._misc(word[9])) for number, word in enumerate(words)]
            if not is_spelt:
                self._joined["words"][place], words = list(map(_features, words)), [[*surface[:2], *"_" * 8]]
            elif len(words) > 1:
                self._joined["multiword"][place] = len(words)
            self.tokens += words
            self._gaps += [gap, *[""] * (len(words) - 1)]
        return marks

    def _add_entities(self, marks: list[tuple[int, _Misc]]) -> None:
        self._has_entity_marks = True
        numbered: dict[str, Row] = {}
        for token, misc in marks:
            if misc.tags is None and misc.label:
                if "(" in misc.label or ")" in misc.label:
                    self._add_brackets(token, misc.label)
                else:
                    for type, number in _NUMBERED.findall(misc.label):
                        numbered.setdefault(number, Row(type, token, 0)).end = token + 1
        self._entities += numbered.values()
        for tags in zip_longest(*[misc.tags or (OUTSIDE,) for _, misc in marks], fillvalue=OUTSIDE):
            self._entities += [Row(type, marks[first][0], marks[stop - 1][0] + 1) for first, stop, type in decode(tags)]

    def _add_brackets(self, token: int, label: str) -> None:
        for opened, closes_too, closed in _BRACKET.findall(label):
            name, *fields = (opened or closed).split("-")
            if opened:
                self._open[name].append(
                    Row(fields[0] if fields and fields[0] else "Entity", token, 0, -1, {"chain": name})
                )
            if (closes_too or closed) and self._open[name]:
                self._entities.append(entity := self._open[name].pop())
                entity.end = token + 1


def _misc(cell: str) -> _Misc:
    pairs = () if cell == "_" else (item.partition("=") for item in cell.split("|"))
    misc = {key: value for key, _, value in pairs}
    after = _unescape(misc["SpacesAfter"]) if "SpacesAfter" in misc else "" if misc.get("SpaceAfter") == "No" else None
    label = next(filter(None, map(misc.get, _ENTITY_KEYS)), "") if misc.keys() & _ENTITY_KEYS else None
    tags = None
    if label and all(map(TAG.fullmatch, label.split(","))) and not ("NE" in misc and _NUMBERED.match(label)):
        tags = [f"{tag[0].upper()}-{tag[2:]}" if len(tag) > 1 else OUTSIDE for tag in label.split(",")]
    elif label and label != "_" and not ("(" in label or ")" in label or _NUMBERED.search(label)):
        tags = [f"I-{label}"]
    rest = [f"{key}={value}" if value else key for key, value in misc.items() if key not in _OWN_KEYS]
    return _Misc(_unescape(misc.get("SpacesBefore", "")), after, label, tags, "|".join(rest) if rest else ABSENT)


def _values(name: str, cells: Iterable[str]) -> list[Any]:
    if name == "head":
        cells = [int(cell) if cell.isdecimal() and len(cell) < 10 else cell for cell in cells]  # pyright: ignore
    return [ABSENT if cell == "_" else cell for cell in cells]


def _features(row: list[str]) -> dict[str, Any]:
    """Of one word of a multiword token."""
    values = {name: _values(name, [cell])[0] for name, cell in zip(COLUMNS, row[2:9], strict=True)}
    return {k: v for k, v in ({"form": row[1]} | values | {"misc": _misc(row[9]).rest}).items() if v is not ABSENT}


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else ESCAPES.get(m[1], m[0]), text)
