"""CoNLL columns: a token per line, and a blank line after each sentence."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ....pipeline import GOLD, Document, InputError
from ...entities.alignment import align, sentence_bounds
from ...entities.tags import OUTSIDE, Mention, decode, encode
from ...segmentation.token_features import TOKEN_FEATURES
from ..base import Format
from ..common.tokens import segment
from ..files.sources import Source
from .conll_layout import (
    DOCUMENT_START,
    MAX_TOKENS,
    TAG,
    Layout,
    find_layout,
    has_text_header,
    is_tagged,
    split_row,
)

_MAX_TITLE_LINES = 3
_MAX_LONE_SENTENCE = 2000
"""A longer run of tokens that is a whole document is text without sentence breaks, and is left to the splitter."""


class Conll(Format):
    """Reading puts the entities in `Key`, and joins the tokens with spaces and the sentences with line breaks."""

    holds = ("tokens",)

    def recognises(self, source: Source) -> bool:
        if self.options.columns or self.options.text_column:
            return not self.options.text_column
        head = source.head_text()
        return is_tagged(head) and not (source.suffix == ".tsv" and has_text_header(head))

    def read(self, source: Source) -> Iterator[Document]:
        if self.options.columns and "word" not in self.options.columns:
            raise InputError("--columns must name a 'word' column, as in: word lemma _ ner")
        if not (head := source.head_text()).strip():
            raise source.error("the file is empty")
        layout = find_layout(head, self.options.columns)
        # Lines of prose can pass for untagged columns, and would lose all but their first word.
        if layout is None or not (
            layout.tag is not None or layout.separator or layout.width == 1 or self.options.columns
        ):
            cause = (
                "this is not in CoNLL columns, a token and its entity tag per line; if it is, name them with --columns"
            )
            raise source.error(cause, 1)
        for first_line, rows, bounds in self._blocks(source, layout):
            yield _document(f"{source.name}:{first_line}", rows, bounds, layout)

    def encode(self, doc: Document) -> bytes:
        segment(doc, self.options.language)
        tokens, notes = doc.layer("Token"), self.options.notes
        mentions = align(doc.entities, tokens, notes)
        self.note("tokens whose white space was written as '_'", sum(len(word.split()) != 1 for word in tokens.texts()))
        tags = encode([m._replace(type=" ".join(m.type.split()) or "_") for m in mentions], len(tokens), "BIO-2")
        rows = [f"{'_'.join(word.split()) or '_'}\t{tag}\n" for word, tag in zip(tokens.texts(), tags, strict=True)]
        bounds = sentence_bounds(tokens, doc.layer("Sentence"), mentions, notes)
        sentences = ("".join(rows[first:stop]) + "\n" for first, stop in pairwise(bounds))
        return f"{DOCUMENT_START}\t{OUTSIDE}\n\n{''.join(sentences)}".encode(errors="replace")

    def _blocks(self, source: Source, layout: Layout) -> Iterator[tuple[int, list[list[str]], list[int]]]:
        """Per document: its first line's number, its rows with their tags made regular, and its sentence bounds."""
        separator, width, word, tag_column = layout[:4]
        rows: list[list[str]] = []
        bounds, first_line, titles_left = [0], 1, _MAX_TITLE_LINES
        regular = {OUTSIDE: OUTSIDE}
        for number, line in enumerate(source.lines(), 1):
            row = split_row(line, separator)
            if not row or row == [""]:
                if bounds[-1] < len(rows):
                    bounds.append(len(rows))
                    if len(rows) >= MAX_TOKENS:
                        yield first_line, rows, bounds
                        rows, bounds, first_line = [], [0], number + 1
            elif line.startswith((DOCUMENT_START, "# newdoc")):
                if rows:
                    yield first_line, rows, bounds
                rows, bounds, first_line = [], [0], number
            elif len(row) == width and (
                tag_column is None or row[tag_column] in regular or _learn_tag(row[tag_column], layout, regular)
            ):
                if tag_column is not None:
                    row[tag_column] = regular[row[tag_column]]
                if not row[word].strip():
                    row[word] = "_"
                    self.note("blank words read as '_'")
                rows.append(row)
                titles_left = 0
            elif line[0] == "#":
                continue
            elif titles_left:
                titles_left -= 1
                self.options.notes["title lines skipped"] += 1
            elif len(row) != width or tag_column is None:
                raise source.error(f"expected {width} columns but found {len(row)}: {line.strip()[:60]!r}", number)
            else:
                raise source.error(f"'{row[tag_column]}' is not an entity tag such as O, B-PER or I-PER", number)
        if rows:
            yield first_line, rows, bounds


def _learn_tag(cell: str, layout: Layout, regular: dict[str, str]) -> bool:
    tag = cell.strip()
    if tag.upper() == OUTSIDE:
        regular[cell] = OUTSIDE
    elif layout.bare_tags:
        regular[cell] = f"I-{tag}"
    elif TAG.fullmatch(tag):
        regular[cell] = f"{tag[0].upper()}-{tag[2:]}"
    return cell in regular


def _document(name: str, rows: list[list[str]], bounds: list[int], layout: Layout) -> Document:
    bounds = bounds if bounds[-1] == len(rows) else [*bounds, len(rows)]
    words = [row[layout.word].strip() for row in rows]
    doc = Document("\n".join(" ".join(words[first:stop]) for first, stop in pairwise(bounds)), name)
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    ends = np.cumsum(lengths + 1) - 1
    starts = ends - lengths
    features = {feature: [row[at].strip() for row in rows] for feature, at in layout.features}
    doc.add_layer("Token", starts, ends, features, derived=TOKEN_FEATURES)
    if len(bounds) > 2 or len(rows) <= _MAX_LONE_SENTENCE:
        doc.add_layer("Sentence", starts[bounds[:-1]], ends[np.array(bounds[1:]) - 1])
    if layout.tag is not None:
        tags = [row[layout.tag] for row in rows]
        by_type: dict[str, list[Mention]] = defaultdict(list)
        for offset, stop in pairwise(bounds):
            for first, end, type in decode(tags[offset:stop]):
                by_type[type].append(Mention(offset + first, offset + end, type))
        for type, mentions in by_type.items():
            doc.add_layer(type, starts[[m.first for m in mentions]], ends[[m.stop - 1 for m in mentions]], set=GOLD)
        doc.entity_types.update(by_type)
        doc.add_set(GOLD)
    return doc
