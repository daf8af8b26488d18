"""Tokens, spaces and splits in the conventions of ANNIE, which existing JAPE grammars expect."""

from itertools import chain
from typing import Any
from unicodedata import category

import numpy as np
import regex

from ...pipeline import ABSENT, Document

_UPPER, _LOWER, _DASH = r"(?:\p{Lu}\p{Mn}*+)", r"(?:\p{Ll}\p{Mn}*+)", r"[\p{Pd}\p{Cf}]"
_LOWER_TAIL, _ANY_TAIL = r"[\p{Ll}\p{Mn}\p{Pd}\p{Cf}]*+", r"[\p{Lu}\p{Ll}\p{Mn}\p{Pd}\p{Cf}]*+"
# A word keeps its hyphens while its pattern of case holds. Of two patterns that fit, the first is the longer.
_TOKEN = regex.compile(
    rf"{_LOWER}++(?:{_UPPER}{_ANY_TAIL}|{_LOWER_TAIL})"
    rf"|{_UPPER}{_LOWER}++(?:(?:{_UPPER}++{_LOWER}++)++|{_UPPER}++|{_LOWER_TAIL})"
    rf"|{_UPPER}\p{{Pd}}*+{_UPPER}(?:{_UPPER}|{_DASH})*+{_LOWER}{_ANY_TAIL}"
    rf"|{_UPPER}(?:{_UPPER}|{_DASH})*+"
    r"|[\p{Lo}\p{Mc}\p{Mn}]++|\p{Nd}++|\p{No}++|[^\p{Zs}\p{Cc}]"
)
_SPACE = regex.compile(r"\r\n|\n\r(?!\n)|[\p{Zs}\p{Cc}]")
_JOINED = r"'n'|'(?:[sSNTdm]|ll|re|ve|til|[eE]m|[cC]ause)|[cC]'mon|[oO]'clock|[mM]a'am"
_ORDINAL = r"(?<!\d)\d++(?:(?<=1)st|(?<=2)nd|(?<=3)rd|th)"
_NEGATION = "n't|N'T"
_ENGLISH = regex.compile(rf"(?P<negation>{_NEGATION})|(?P<cannot>(?i:cannot))|{_ORDINAL}|{_JOINED}")
_IS_JOINED, _IS_ORDINAL = regex.compile(_JOINED).fullmatch, regex.compile(_ORDINAL).fullmatch
_LINE_BREAKS = regex.compile(r"\r\n?|\n")
_TERMINAL = regex.compile(r"([.!?]++)[\s\p{Pe}\p{Pf}\"']*+\Z")


def _kind(text: str) -> str:
    first = category(text[:1] or "\0")
    if first in ("Lu", "Ll", "Lo", "Mc", "Mn") or (len(text) > 1 and not text.isnumeric()):
        return "word"
    if first in ("Nd", "No"):
        return "number"
    return "punctuation" if first[0] == "P" or first == "Cf" else "symbol"


def _orth(text: str) -> Any:
    if "'" in text:
        return "apostrophe" if _IS_JOINED(text) else {"n't": "lowercase", "N'T": "uppercase"}.get(text, ABSENT)
    if category(text[:1] or "\0") not in ("Lu", "Ll"):
        return ABSENT
    if text.islower():
        return "lowercase"
    if text.isupper():
        return "allCaps" if len(text.rstrip("\u0301\u030c\u0308")) > 1 else "upperInitial"
    return "upperInitial" if text[1:].islower() else "mixedCaps"


def _length(text: str) -> int | str:
    """In UTF-16 units, and a string of digits except for ordinals, as in GATE."""
    length = len(text.encode("utf-16-le", "surrogatepass")) // 2
    return length if text[:1].isdigit() and _IS_ORDINAL(text) else str(length)


class _ByCategory:
    """A feature that depends on the Unicode category of a token's first character."""

    def __init__(self, **values: str) -> None:
        self._values = values

    def __call__(self, text: str) -> Any:
        return self._values.get(category(text[:1] or "\0"), ABSENT)


TOKEN_FEATURES = {
    "string": str,
    "length": _length,
    "kind": _kind,
    "orth": _orth,
    "symbolkind": _ByCategory(Sc="currency"),
    "subkind": _ByCategory(Pd="dashpunct", Cf="dashpunct"),
    "position": _ByCategory(Ps="startpunct", Pi="startpunct", Pe="endpunct", Pf="endpunct"),
    "type": _ByCategory(Lo="other", Mc="other", Mn="other"),
}
SPACE_FEATURES = {"string": str, "length": _length, "kind": _ByCategory(Zs="space", Cc="control")}


def add_tokens(doc: Document, is_english: bool) -> None:
    starts, ends = _spans(_TOKEN, doc.text)
    if is_english:
        is_start, is_end = np.zeros((2, len(doc.text) + 1), bool)
        is_start[starts] = is_end[ends] = True
        for match in _ENGLISH.finditer(doc.text):
            start, end = match.span()
            if not is_end[end] or not (is_start[start] or match["negation"]):
                continue
            is_start[start + 1 : end] = is_end[start + 1 : end] = False
            if match["cannot"] or not is_start[start]:
                cut = start + 3 if match["cannot"] else start
                is_start[cut] = is_end[cut] = True
        starts, ends = np.flatnonzero(is_start).astype(np.int32), np.flatnonzero(is_end).astype(np.int32)
    doc.adopt_layer("Token", starts, ends, {}, TOKEN_FEATURES)
    doc.adopt_layer("SpaceToken", *_spans(_SPACE, doc.text), {}, SPACE_FEATURES)


def add_splits(doc: Document) -> None:
    """`internal` for a sentence's terminal marks, `external` for each line break after it."""
    text, splits = doc.text, []
    starts, ends = (offsets.tolist() for offsets in doc.layer("Sentence").spans)
    for start, end, following in zip(starts, ends, [*starts[1:], len(text)], strict=False):
        if terminal := _TERMINAL.search(text, max(start, end - 20), end):
            splits.append((*terminal.span(1), "internal"))
        splits += ((*found.span(), "external") for found in _LINE_BREAKS.finditer(text, end, max(following, end)))
    if splits:
        split_starts, split_ends, kinds = zip(*splits, strict=True)
        doc.add_layer("Split", split_starts, split_ends, {"kind": kinds})


def _spans(pattern: "regex.Pattern[str]", text: str) -> tuple[Any, Any]:
    offsets = np.fromiter(chain.from_iterable(map(regex.Match.span, pattern.finditer(text))), np.int32)
    return offsets[::2].copy(), offsets[1::2].copy()
