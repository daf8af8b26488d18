"""Cuts the regular bulk out of a GATE XML file, which spares the parser a dozen elements per annotation.

Nodes become a mark in the text, and each run of annotations with only scalar features becomes one `Run` element.
Whatever is written in another way stays where it is, for the parser.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from ..common.rows import Row
from .gate_values import SCALARS

NODE_MARK = "\ufdd0"
RUN = "MargentRun"

_NODE = re.compile(rb'<Node id="(\d{1,12})" ?/>')
_OPENING = re.compile(
    rb'\s*<Annotation Id="(\d{1,12})" Type="([^"<&\x00-\x1f]+)" StartNode="(\d{1,12})" EndNode="(\d{1,12})">'
)
_PLAIN = r"([^<&\x00-\x08\x0b-\x1f]*)"
_FEATURE = re.compile(
    rf'\s*<Feature>\s*<Name className="java\.lang\.String">{_PLAIN}</Name>'
    rf'\s*<Value className="([\w.]+)">{_PLAIN}</Value>\s*'
)
_MAX_CACHED_LENGTH = 1500


class Shortened(NamedTuple):
    xml: bytes
    node_ids: list[int]
    """One for each mark in the text."""
    runs: list[list[Row]]
    """Their starts and ends are node ids, and they share their dicts of features."""


def shorten(content: bytes) -> Shortened:
    start, end = content.find(b"<TextWithNodes>"), content.find(b"</TextWithNodes>")
    if not 0 < start < end or b"<!DOCTYPE" in content[:start]:
        return Shortened(content, [], [])
    around_nodes = _NODE.split(content[start:end])
    kept = [content[:start], NODE_MARK.encode().join(around_nodes[::2])]
    if b"<!" in kept[1]:  # What looks like a node may be the text of a CDATA section or comment.
        kept[1], around_nodes = content[start:end], []
    runs: list[list[Row]] = []
    run = None
    *pieces, tail = content[end:].split(b"</Annotation>")
    match_opening = _OPENING.match
    for piece in pieces:
        if (opening := match_opening(piece)) is None and (at := piece.rfind(b"<Annotation ")) > 0:
            kept.append(piece[:at])
            piece, run = piece[at:], None
            opening = match_opening(piece)
        if opening and len(piece) < _MAX_CACHED_LENGTH and (features := _features(piece[opening.end() :])) is not None:
            if run is None:
                kept.append(b'<%b number="%d"/>' % (RUN.encode(), len(runs)))
                runs.append(run := [])
            id, type, first, last = opening.groups()
            run.append(Row(type.decode(), int(first), int(last), int(id), features))
        else:
            kept += piece, b"</Annotation>"
            run = None
    return Shortened(b"".join([*kept, tail]), list(map(int, around_nodes[1::2])), runs)


@lru_cache(1 << 15)
def _features(xml: bytes) -> dict[str, Any] | None:
    *pieces, rest = xml.split(b"</Feature>")
    pairs: Any = list(map(_feature, pieces))
    return None if rest.strip() or None in pairs else dict(pairs)


@lru_cache(1 << 15)
def _feature(xml: bytes) -> tuple[str, Any] | None:
    try:
        match = _FEATURE.fullmatch(xml.decode())
        return match and (match[1], SCALARS[match[2]](match[3]))
    except (ValueError, KeyError):
        return None
