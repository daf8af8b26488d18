"""The Czech Named Entity Corpus: a tokenised sentence per line, with nested entities in brackets or in XML."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import BinaryIO

import numpy as np
from lxml import etree

from ....pipeline import Document
from ...entities.alignment import sentence_bounds
from ...entities.tags import Mention
from ...segmentation.token_features import TOKEN_FEATURES
from ..base import Format
from ..common.blocks import MarkedText
from ..common.nesting import nested_marks
from ..common.rows import Row, add_gold
from ..common.tokens import segment
from ..common.xml_text import FORBIDDEN, attribute, escape, parse, root_name, xml_in_utf8
from ..files.sources import Source

_BRACKET = re.compile(r"<([^\s<>]+)(?: |(?=<))|>|<")
_TYPE = re.compile(r"[agimnopqtc][a-z_]|[PTACsf?]|segm|cap|lower|upper")
_ESCAPED = re.compile(r"&(lt|gt|amp);")
_TOKENISED_LINE = re.compile(r"(?m) [.?!](</ne>|>)*\r?$")


class _Cnec(Format):
    holds = ("tokens",)

    def encode(self, doc: Document) -> bytes:
        segment(doc, self.options.language)
        tokens = doc.layer("Token")
        starts, ends = tokens.spans
        mentions = []
        for entity in doc.entities:
            first, stop = int(np.searchsorted(ends, entity.start, "right")), int(np.searchsorted(starts, entity.end))
            if first >= stop or entity.start == entity.end:
                self.note("entities left out as they cover no token")
                continue
            if (entity.start, entity.end) != (starts[first], ends[stop - 1]):
                self.note("entities moved to the edges of the tokens they overlap")
            mentions.append(Mention(first, stop, entity.type))
        words = [self._escape("_".join(word.split()) or "_") for word in tokens.texts()]
        openings = [""] * len(words)
        for place, mark in nested_marks(mentions, self, self._marks):
            if mark in (">", "</ne>"):
                words[place - 1] += mark
            else:
                openings[place] = openings[place].rstrip(" ") + mark
        words = list(map(str.__add__, openings, words))
        bounds = sentence_bounds(tokens, doc.layer("Sentence"), mentions, self.options.notes)
        return "".join(" ".join(words[first:stop]) + "\n" for first, stop in pairwise(bounds)).encode(errors="replace")

    def _escape(self, word: str) -> str:
        raise NotImplementedError

    def _marks(self, type: str) -> tuple[str, str]:
        raise NotImplementedError


class CnecBrackets(_Cnec):
    """`<P<pf Jan> <ps Hus>>`"""

    def recognises(self, source: Source) -> bool:
        if b"<" not in source.head:
            return False
        head = source.head_text()
        head = head[: head.rfind("\n")] if len(source.head) > 100_000 else head
        types = [match[1] or "" for match in _BRACKET.finditer(head) if match[0] != ">"]
        is_balanced = len(types) == head.count(">") and not re.search(r"<\w+ \w+=", head)
        return is_balanced and any(len(type) == 2 for type in types) and all(map(_TYPE.fullmatch, types))

    def read(self, source: Source) -> Iterator[Document]:
        marked = MarkedText()
        for number, line in enumerate(source.lines(), 1):
            line, done, open_rows = line.rstrip("\r\n"), 0, []
            for match in _BRACKET.finditer(line):
                marked.add(_unescape(line[done : match.start()]))
                done = match.end()
                if match[1]:
                    open_rows.append(marked.open(match[1]))
                elif match[0] == ">" and open_rows:
                    marked.close(open_rows.pop())
                else:
                    raise source.error(f"the '{match[0]}' at column {done} belongs to no entity", number)
            if open_rows:
                raise source.error(f"the entity '<{open_rows[-1].type}' is not closed on its line", number)
            marked.add(_unescape(line[done:]) + "\n")
        yield _document(marked.text(), marked.rows, source.name)

    def _escape(self, word: str) -> str:
        return _ESCAPED.sub(r"&amp;\1;", word).replace("<", "&lt;").replace(">", "&gt;")

    def _marks(self, type: str) -> tuple[str, str]:
        name = re.sub(r"[\s<>]", "_", type)
        self.note(f"entities whose type '{type}' was written as '{name}'", name != type)
        return f"<{name} ", ">"


class CnecXml(_Cnec):
    """`<ne type="P"><ne type="pf">Jan</ne> <ne type="ps">Hus</ne></ne>`"""

    media_type = "application/xml"

    def recognises(self, source: Source) -> bool:
        if root_name(source) != "doc":
            return False
        head = source.head_text()
        return set(re.findall(r"<(\w+)", head)) == {"doc", "ne"} and _TOKENISED_LINE.search(head) is not None

    def read(self, source: Source) -> Iterator[Document]:
        root, marked, open_rows = parse(xml_in_utf8(source), source), MarkedText(), []
        marked.add((root.text or "").lstrip())
        for event, element in etree.iterwalk(root, ("start", "end")):
            if element is root:
                continue
            if element.tag != "ne" or not element.get("type"):
                raise source.error(f'expected <ne type="..."> but found <{element.tag}>', element.sourceline)
            if event == "start":
                open_rows.append(marked.open(element.get("type")))
            else:
                marked.close(open_rows.pop())
            marked.add((element.text if event == "start" else element.tail) or "")
        yield _document(marked.text(), marked.rows, source.name)

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        stream.write(b"<doc>\n")
        super().write(parts, stream)
        stream.write(b"</doc>\n")

    def _escape(self, word: str) -> str:
        word, count = FORBIDDEN.subn("\ufffd", word)
        self.note("control characters replaced", count)
        return escape(word)

    def _marks(self, type: str) -> tuple[str, str]:
        return f"<ne type={attribute(type)}>", "</ne>"


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: {"lt": "<", "gt": ">", "amp": "&"}[match[1]], text)


def _document(text: str, entities: list[Row], name: str) -> Document:
    doc = Document(text.rstrip(), name)
    for row in entities:
        covered = text[row.start : row.end]
        row.start = min(row.start + len(covered) - len(covered.lstrip()), len(doc.text))
        row.end = row.start + len(covered.strip())
    add_gold(doc, entities)
    words = np.array([match.span() for match in re.finditer(r"\S+", text)], np.int64).reshape(-1, 2)
    edges = {at for row in entities for at in (row.start, row.end) if 0 < at < len(text)}
    cuts = np.array([at for at in edges if not (text[at - 1].isspace() or text[at].isspace())], np.int64)
    doc.add_layer("Token", np.union1d(words[:, 0], cuts), np.union1d(words[:, 1], cuts), derived=TOKEN_FEATURES)
    lines = np.array([match.span() for match in re.finditer(r"\S(?:[^\n]*\S)?", text)], np.int64).reshape(-1, 2)
    doc.add_layer("Sentence", lines[:, 0], lines[:, 1])
    return doc
