"""Universal Dependencies' CoNLL-U, with entities in MISC."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ....pipeline import Document
from ...entities.alignment import align, sentence_bounds
from ...entities.tags import encode
from ..base import Format
from ..common.json_records import as_text
from ..common.tokens import segment
from ..files.sources import Source
from .conll_layout import MAX_TOKENS
from .conllu_reading import COLUMNS, ESCAPES, WORD_ID, Builder

_ROW = re.compile(r"(?m)^\d+(?:\t[^\t\r\n]*){9}\r?$")
_LINE_BREAKS = re.compile(r"[^\S ]")
_SPACE_ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in ESCAPES.items()})


class Conllu(Format):
    holds = ("tokens", "token features")

    def recognises(self, source: Source) -> bool:
        lines = [line for line in source.head_text().splitlines()[:200] if line.strip() and line[0] != "#"]
        needed = 0 if source.suffix == ".conllu" else len(lines) / 2
        return not self.options.columns and sum(_ROW.match(line) is not None for line in lines) > needed

    def read(self, source: Source) -> Iterator[Document]:
        builder, comments, rows = Builder(f"{source.name}:1", self), [], []
        for number, line in enumerate(source.lines(), 1):
            line = line.rstrip("\r\n")
            if line.startswith("#"):
                if rows:  # The blank line between two sentences is missing.
                    builder.add_sentence(comments, rows)
                    comments, rows = [], []
                comments.append(line[1:].strip())
                if comments[-1].startswith("newdoc"):
                    if builder.tokens:
                        yield builder.document()
                    builder = Builder(comments[-1].partition("=")[2].strip() or f"{source.name}:{number}", self)
            elif line.strip():
                cells = line.rstrip(" \t").split("\t")
                if len(cells) != 10 or not WORD_ID.fullmatch(cells[0]) or not cells[1]:
                    cause = (
                        f"expected a number and 9 more columns parted by tabs, but found {len(cells)}: {line[:60]!r}"
                    )
                    raise source.error(cause, number)
                rows.append(cells)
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
        tags = encode(mentions, len(tokens), "BIO-2") if doc.entity_types else [None] * len(tokens)
        gaps = [text[end:start] for end, start in zip(ends, [*starts[1:], len(text)], strict=True)]
        gaps[-1] = gaps[-1] if gaps[-1] not in ("", " ") else " " if not gaps[-1] else "\0"
        forms = [_cell(word) for word in tokens.texts()]
        features = tokens.feature_dicts(name for name in tokens.feature_names if name not in (tokens.derived or ()))
        for name in set(tokens.feature_names) - {*COLUMNS, *_ALSO_WRITTEN}:
            self.note(f"tokens' feature '{name}' left out, in documents")
        # Heads count within the sentence, so parsed sentences cannot be joined.
        is_parsed = "head" in tokens.feature_names
        bounds = sentence_bounds(tokens, doc.layer("Sentence"), [] if is_parsed else mentions, notes)
        sentences = {sentence.start: sentence.features for sentence in doc.layer("Sentence")}
        lines = [f"# newdoc id = {_cell(doc.name)}" if doc.name else "# newdoc"]
        for number, (first, stop) in enumerate(pairwise(bounds), 1):
            own = sentences.get(starts[first], {})
            comments = [_cell(comment) for comment in own.get("comments") or () if isinstance(comment, str)]
            if not any(comment.startswith("sent_id") for comment in comments):
                comments.append(f"sent_id = {'_'.join(doc.name.split()) or 's'}-{number}")
            shown = "".join(
                form + " " * bool(gap) for form, gap in zip(forms[first:stop], gaps[first:stop], strict=True)
            )
            lines += [f"# {comment}" for comment in (*comments, f"text = {shown.strip()}")]
            spacing = [_spacing(gap) for gap in gaps[first:stop]]
            if first == 0 and starts[0]:
                spacing[0] = [f"SpacesBefore={_escaped(text[: starts[0]])}", *spacing[0]]
            lines += _rows(forms[first:stop], features[first:stop], spacing, tags[first:stop], own.get("empty_nodes"))
            lines.append("")
        return "\n".join([*lines, ""]).encode(errors="replace")


_ALSO_WRITTEN = ("string", "length", "kind", "orth", "misc", "category", "root", "words", "multiword")


def _cell(value: Any) -> str:
    return _LINE_BREAKS.sub(" ", as_text(value)).strip() or "_" if value is not None else "_"


def _escaped(gap: str) -> str:
    return re.sub(
        r"[^!-~]",
        lambda match: f"\\u{ord(match[0]):04X}" if match[0].isspace() else match[0],
        gap.translate(_SPACE_ESCAPES),
    )


def _spacing(gap: str) -> list[str]:
    if gap == "\0":  # A lone space that ends the text, which would otherwise be taken for the default.
        return ["SpacesAfter=\\s"]
    return [] if gap == " " else [f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"]


def _rows(
    forms: list[str], features: list[dict[str, Any]], spacing: list[list[str]], tags: Any, empty_nodes: Any
) -> Iterator[str]:
    number, joined_until = 0, -1
    after_word = empty_nodes if isinstance(empty_nodes, dict) else {}
    yield from after_word.get("0", ())
    for at, (form, token, tag) in enumerate(zip(forms, features, tags, strict=True)):
        words = token["words"] if isinstance(token.get("words"), list) else [token | {"form": form}]
        size = min(token["multiword"], len(forms) - at) if isinstance(token.get("multiword"), int) else 1
        if len(words) > 1 or size > 1:
            joined_until = at + size - 1
            surface, misc = "".join(forms[at : at + size]), "|".join(spacing[joined_until]) or "_"
            yield "\t".join([f"{number + 1}-{number + max(size, len(words))}", surface, *"_" * 7, misc])
        for word in words:
            number += 1
            values = {"lemma": word.get("root"), "xpos": word.get("category")} | word
            misc = [_cell(word["misc"])] if word.get("misc") else []
            misc += ([f"NER={re.sub(r'[|= ]', '_', _cell(tag))}"] if tag else []) + (
                spacing[at] if at > joined_until else []
            )
            cells = [_cell(values.get(name)) for name in ("form", *COLUMNS)]
            yield "\t".join([str(number), *cells, "|".join(misc) or "_"])
            yield from after_word.get(str(number), ())
            tag = tag and tag.replace("B-", "I-", 1)
