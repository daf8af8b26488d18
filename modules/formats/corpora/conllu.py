"""Universal Dependencies' CoNLL-U, with entities in MISC."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any

from ....pipeline import ABSENT, Document
from ...entities.alignment import align, sentence_bounds
from ...entities.tags import encode
from ..base import Format
from ..common.json_records import as_text
from ..common.tokens import segment
from ..files.sources import Source
from .conll_layout import MAX_TOKENS
from .conllu_reading import COLUMNS, ESCAPES, WORD_ID, Builder

_ROW = re.compile(r"(?m)^\d+(?:\t[^\t\r\n]*){9}\r?$")
_USUAL_IDS = frozenset(map(str, range(200)))
_LINE_BREAKS = re.compile(r"[^\S ]")
_SPACE_ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in ESCAPES.items()})
_STAND_INS = (("lemma", "root"), ("xpos", "category"))
"""GATE's names for these features."""
_Columns = dict[str, list[Any]]
_Range = tuple[int, str]
"""A multiword token's number of words, and its row."""


class Conllu(Format):
    holds = ("tokens", "token features")

    def recognises(self, source: Source) -> bool:
        lines = [line for line in source.head_text().splitlines()[:200] if line.strip() and line[0] != "#"]
        needed = 0 if source.suffix == ".conllu" else len(lines) / 2
        return not self.options.columns and sum(_ROW.match(line) is not None for line in lines) > needed

    def read(self, source: Source) -> Iterator[Document]:
        builder, comments, rows = Builder(f"{source.name}:1", self), [], []
        for number, line in enumerate(source.lines(), 1):
            cells = line.rstrip(" \t\r\n").split("\t")
            if len(cells) == 10 and cells[1] and (cells[0] in _USUAL_IDS or WORD_ID.fullmatch(cells[0])):
                rows.append(cells)
            elif line.startswith("#"):
                if rows:  # The blank line between two sentences is missing.
                    builder.add_sentence(comments, rows)
                    comments, rows = [], []
                comments.append(line[1:].strip())
                if comments[-1].startswith("newdoc"):
                    if builder.tokens:
                        yield builder.document()
                    builder = Builder(comments[-1].partition("=")[2].strip() or f"{source.name}:{number}", self)
            elif line.strip():
                shown = line.rstrip("\r\n")[:60]
                cause = f"expected a number and 9 more columns parted by tabs, but found {len(cells)}: {shown!r}"
                raise source.error(cause, number)
            elif rows:
                builder.add_sentence(comments, rows)
                comments, rows = [], []
                if len(builder.tokens) >= MAX_TOKENS:
                    yield builder.document()
                    builder = Builder(f"{source.name}:{number + 1}", self)
        if rows:
            builder.add_sentence(comments, rows)
        if builder.tokens:
            yield builder.document()

    def encode(self, doc: Document) -> bytes:
        segment(doc, self.options.language)
        tokens, notes, text = doc.layer("Token"), self.options.notes, doc.text
        if not len(tokens):
            self.note("documents left out as they have no tokens")
            return b""
        starts, ends, _ = tokens.lists()
        mentions = align(doc.entities, tokens, notes)
        tags = encode(mentions, len(tokens), "BIO-2") if doc.entity_types else [""] * len(tokens)
        gaps = [text[end:start] for end, start in zip(ends, [*starts[1:], len(text)], strict=True)]
        gaps[-1] = gaps[-1] if gaps[-1] not in ("", " ") else " " if not gaps[-1] else "\0"
        spacing = ["" if gap == " " else _spacing(gap) if gap else "SpaceAfter=No" for gap in gaps]
        if starts[0]:
            spacing[0] = f"SpacesBefore={_escaped(text[: starts[0]])}|{spacing[0]}".rstrip("|")
        forms = _cells(tokens.texts())
        features = {name: tokens.column(name) for name in tokens.feature_names if name not in (tokens.derived or ())}
        for name in set(tokens.feature_names) - {*COLUMNS, *_ALSO_WRITTEN}:
            self.note(f"tokens' feature '{name}' left out, in documents")
        # Heads count within the sentence, so parsed sentences cannot be joined.
        is_parsed = "head" in tokens.feature_names
        bounds = sentence_bounds(tokens, doc.layer("Sentence"), [] if is_parsed else mentions, notes)
        rows, ranges = _token_rows(forms, features, spacing, tags, bounds)
        shown = [form + " " if gap else form for form, gap in zip(forms, gaps, strict=True)]
        sentences = {sentence.start: sentence.features for sentence in doc.layer("Sentence")}
        lines = [f"# newdoc id = {_cell(doc.name)}" if doc.name else "# newdoc"]
        for number, (first, stop) in enumerate(pairwise(bounds), 1):
            own = sentences.get(starts[first], {})
            comments = [_cell(comment) for comment in own.get("comments") or () if isinstance(comment, str)]
            if not any(comment.startswith("sent_id") for comment in comments):
                comments.append(f"sent_id = {'_'.join(doc.name.split()) or 's'}-{number}")
            lines += [f"# {comment}" for comment in (*comments, f"text = {''.join(shown[first:stop]).strip()}")]
            if isinstance(empty_nodes := own.get("empty_nodes"), dict) or ranges:
                lines += _numbered(
                    rows, ranges, range(first, stop), empty_nodes if isinstance(empty_nodes, dict) else {}
                )
            else:
                lines += [f"{place}\t{row}" for place, row in enumerate(rows[first:stop], 1)]
            lines.append("")
        return "\n".join([*lines, ""]).encode(errors="replace")


_ALSO_WRITTEN = ("string", "length", "kind", "orth", "misc", "category", "root", "words", "multiword")


def _cell(value: Any) -> str:
    return _LINE_BREAKS.sub(" ", as_text(value)).strip() or "_" if value is not None and value is not ABSENT else "_"


def _cells(values: list[Any]) -> list[str]:
    """Most columns are words, which need no change."""
    is_plain = set(map(type, values)) == {str} and all(values)
    return (
        values
        if is_plain and (joined := "".join(values)).isprintable() and " " not in joined
        else [*map(_cell, values)]
    )


def _escaped(gap: str) -> str:
    return re.sub(
        r"[^!-~]",
        lambda match: f"\\u{ord(match[0]):04X}" if match[0].isspace() else match[0],
        gap.translate(_SPACE_ESCAPES),
    )


def _spacing(gap: str) -> str:
    """A NUL stands for a lone space that ends the text, which would otherwise be taken for the default."""
    return "SpacesAfter=" + ("\\s" if gap == "\0" else _escaped(gap))


def _word_rows(forms: list[str], features: _Columns, spacing: list[str], tags: list[str]) -> list[str]:
    """Without their numbers."""
    features = {name: features[other] for name, other in _STAND_INS if other in features} | features
    columns = [_cells(features[name]) if name in features else repeat("_") for name in COLUMNS]
    marks = {tag: tag and f"NER={re.sub(r'[|= ]', '_', _cell(tag))}" for tag in set(tags)}
    misc = [
        f"{marks[tag]}|{gap}" if tag and gap else marks[tag] or gap or "_"
        for tag, gap in zip(tags, spacing, strict=True)
    ]
    for at, own in enumerate(features.get("misc", ())):
        if own and own is not ABSENT:
            misc[at] = _cell(own) if misc[at] == "_" else f"{_cell(own)}|{misc[at]}"
    return list(map("\t".join, zip(forms, *columns, misc, strict=False)))


def _token_rows(
    forms: list[str], features: _Columns, spacing: list[str], tags: list[str], bounds: list[int]
) -> tuple[list[str], dict[int, _Range]]:
    """Each token's row, or its words' rows as lines of one text; and the multiword tokens by their place."""
    fused = {at: words for at, words in enumerate(features.get("words", ())) if isinstance(words, list) and words}
    sizes = {at: size for at, size in enumerate(features.get("multiword", ())) if isinstance(size, int) and size > 1}
    ranges, inner = {}, spacing.copy()
    for at in {*fused, *sizes}:
        size = min(sizes.get(at, 1), bounds[bisect_right(bounds, at)] - at)
        if (words := max(size, len(fused.get(at, ())))) > 1:
            ranges[at] = words, "\t".join(["".join(forms[at : at + size]), *"_" * 7, spacing[at + size - 1] or "_"])
            inner[at : at + size] = [""] * size
    rows = _word_rows(forms, features, inner, tags)
    for at, words in fused.items():
        own = {name: [word.get(name) for word in words] for word in words for name in word}
        own_tags = [tags[at], *[tags[at].replace("B-", "I-", 1)] * (len(words) - 1)]
        rows[at] = "\n".join(_word_rows([_cell(w.get("form")) for w in words], own, [inner[at]] * len(words), own_tags))
    return rows, ranges


def _numbered(rows: list[str], ranges: dict[int, _Range], places: range, after_word: dict[str, Any]) -> Iterator[str]:
    number = 0
    yield from after_word.get("0", ())
    for at in places:
        if at in ranges:
            yield f"{number + 1}-{number + ranges[at][0]}\t{ranges[at][1]}"
        for row in rows[at].split("\n"):
            yield f"{(number := number + 1)}\t{row}"
            yield from after_word.get(str(number), ())
