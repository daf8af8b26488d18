"""Rebuilds a text, its tokens and its entities from CoNLL-U sentences."""

import re
from collections import defaultdict
from itertools import zip_longest
from typing import Any

from ....pipeline import ABSENT, Document
from ...entities.tags import OUTSIDE, decode
from ...segmentation.token_features import TOKEN_FEATURES
from ..base import Format
from ..common.rows import Row, add_gold, add_rows
from .conll_layout import TAG

COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps")
ESCAPES = {"s": " ", "t": "\t", "n": "\n", "r": "\r", "p": "|", "\\": "\\"}
WORD_ID = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")

_ENTITY_KEYS = frozenset(("NER", "NE", "ner", "name", "Entity"))
_OWN_KEYS = _ENTITY_KEYS | {"SpaceAfter", "SpacesAfter", "SpacesBefore"}
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_NUMBERED = re.compile(r"(.+?)_(\d+)(?:-|$)")
"""NameTag's `NE=P_1-pf_2`."""
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")
"""CorefUD's `Entity=(1-person-new(2-place)` and `Entity=1)`."""


class Builder:
    """One document. A multiword token is split if its words spell it, and otherwise keeps them as `words`."""

    def __init__(self, name: str, reader: Format) -> None:
        self.tokens: list[Row] = []
        self._name, self._reader = name, reader
        self._pieces: list[str] = []
        self._length = 0
        self._gap: str | None = ""
        """Before the next token. None is the default, one space."""
        self._sentences: list[Row] = []
        self._entities: list[Row] = []
        self._has_entity_marks = False
        self._open: dict[str, list[Row]] = defaultdict(list)

    def add_sentence(self, comments: list[str], rows: list[list[str]]) -> None:
        if self._gap is None and any(comment.startswith("newpar") for comment in comments):
            self._gap = "\n\n"
        shown = next((c.partition("=")[2].strip() for c in comments if re.match(r"text\s*=", c)), "")
        says_spacing = any("Space" in row[9] for row in rows)
        empty_nodes = defaultdict(list)
        for row in rows:
            if "." in row[0]:
                empty_nodes[row[0].partition(".")[0]].append("\t".join(row))
        rows = [row for row in rows if "." not in row[0]]
        first, at, shown_at = len(self.tokens), 0, 0
        marks: list[tuple[Row, dict[str, str]]] = []
        while at < len(rows):
            surface = rows[at]
            low, _, high = surface[0].partition("-")
            words = rows[at + 1 : at + 2 + max(int(high) - int(low), 0)] if high else [surface]
            at += len(words) + bool(high)
            if (
                not says_spacing
                and shown
                and (found := shown.find(surface[1], shown_at, shown_at + len(surface[1]) + 20)) >= 0
            ):
                if shown_at and not shown[shown_at:found].strip():
                    self._gap = shown[shown_at:found]
                shown_at = found + len(surface[1])
            marks += self._add_token(surface, words or [surface])
        if len(self.tokens) > first:
            kept = [comment for comment in comments if not re.match(r"text\s*=|newdoc|global\.Entity", comment)]
            features = {"comments": kept, "empty_nodes": dict(empty_nodes)}
            span = self.tokens[first].start, self.tokens[-1].end
            self._sentences.append(Row("Sentence", *span, -1, {name: v for name, v in features.items() if v}))
        if any(not _ENTITY_KEYS.isdisjoint(misc) for _, misc in marks):
            self._add_entities(marks)

    def document(self) -> Document:
        doc = Document("".join(self._pieces) + (self._gap or ""), self._name)
        dicts = [token.features or {} for token in self.tokens]
        names = dict.fromkeys(name for features in dicts for name in features)
        columns = {name: [features.get(name, ABSENT) for features in dicts] for name in names}
        starts, ends = [token.start for token in self.tokens], [token.end for token in self.tokens]
        doc.add_layer("Token", starts, ends, columns, derived=TOKEN_FEATURES)
        add_rows(doc, self._sentences, "")
        if self._has_entity_marks:
            add_gold(doc, self._entities)
        self._reader.note("entities left out as they are never closed", sum(map(len, self._open.values())))
        return doc

    def _add_token(self, surface: list[str], words: list[list[str]]) -> list[tuple[Row, dict[str, str]]]:
        misc = _misc(surface[9])
        gap = (" " if self._gap is None else self._gap) + _unescape(misc.get("SpacesBefore", ""))
        start = self._length + len(gap)
        self._pieces += gap, surface[1]
        self._length = start + len(surface[1])
        self._gap = (
            _unescape(misc["SpacesAfter"]) if "SpacesAfter" in misc else "" if misc.get("SpaceAfter") == "No" else None
        )
        miscs = [misc if word is surface else _misc(word[9]) for word in words]
        features = list(map(_features, words, miscs))
        if "".join(word[1] for word in words) != surface[1]:
            parts = [{"form": word[1]} | own for word, own in zip(words, features, strict=True)]
            self.tokens.append(token := Row("Token", start, self._length, -1, {"words": parts}))
            return [(token, own) for own in miscs]
        if len(words) > 1:
            features[0]["multiword"] = len(words)
        for word, own in zip(words, features, strict=True):
            self.tokens.append(Row("Token", start, start := start + len(word[1]), -1, own))
        return list(zip(self.tokens[-len(words) :], miscs, strict=True))

    def _add_entities(self, marks: list[tuple[Row, dict[str, str]]]) -> None:
        self._has_entity_marks = True
        levels: list[list[str]] = []
        numbered: dict[str, Row] = {}
        for token, misc in marks:
            label = misc.get("NER") or misc.get("NE") or misc.get("ner") or misc.get("name") or misc.get("Entity", "")
            tags = label.split(",")
            if all(map(TAG.fullmatch, tags)) and not ("NE" in misc and _NUMBERED.match(label)):
                levels.append([f"{tag[0].upper()}-{tag[2:]}" if len(tag) > 1 else OUTSIDE for tag in tags])
                continue
            levels.append([OUTSIDE])
            if "(" in label or ")" in label:
                self._add_brackets(token, label)
            elif found := _NUMBERED.findall(label):
                for type, number in found:
                    numbered.setdefault(number, Row(type, token.start, token.end)).end = token.end
            elif label not in ("", "_"):
                levels[-1] = [f"I-{label}"]
        self._entities += numbered.values()
        for tags in zip_longest(*levels, fillvalue=OUTSIDE):
            self._entities += [
                Row(type, marks[first][0].start, marks[stop - 1][0].end) for first, stop, type in decode(tags)
            ]

    def _add_brackets(self, token: Row, label: str) -> None:
        for opened, closes_too, closed in _BRACKET.findall(label):
            chain, *fields = (opened or closed).split("-")
            if opened:
                self._open[chain].append(
                    Row(fields[0] if fields and fields[0] else "Entity", token.start, 0, -1, {"chain": chain})
                )
            if (closes_too or closed) and self._open[chain]:
                self._entities.append(entity := self._open[chain].pop())
                entity.end = token.end


def _misc(cell: str) -> dict[str, str]:
    return {} if cell == "_" else {key: value for key, _, value in (item.partition("=") for item in cell.split("|"))}


def _features(row: list[str], misc: dict[str, str]) -> dict[str, Any]:
    features: dict[str, Any] = {name: cell for name, cell in zip(COLUMNS, row[2:9], strict=True) if cell != "_"}
    if row[6].isdecimal() and len(row[6]) < 10:
        features["head"] = int(row[6])
    if rest := [f"{key}={value}" if value else key for key, value in misc.items() if key not in _OWN_KEYS]:
        features["misc"] = "|".join(rest)
    return features


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else ESCAPES.get(m[1], m[0]), text)
