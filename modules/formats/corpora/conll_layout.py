"""Works out which columns of a CoNLL file hold the words and the entity tags."""

import re
from collections import Counter
from typing import NamedTuple

DOCUMENT_START = "-DOCSTART-"
MAX_TOKENS = 100_000
"""A document is cut at the first sentence end after this many, so that memory stays flat."""
TAG = re.compile(r"(?i)O|[BILUES][-_]\S.*")
_TAGGED_LINE = re.compile(r"[ \t]([Oo](\s|$)|[BILUES][-_][^\W\d])")
_CHUNK_TAG = re.compile(r"[BIES]-(NP|VP|PP)")
_BARE_TYPE = re.compile(r"[A-Z][A-Z_]*")


class Layout(NamedTuple):
    separator: str | None
    """A tab, or None for any white space."""
    width: int
    word: int
    tag: int | None
    bare_tags: bool = False
    """The tags are types without a prefix, as in Stanford NER's files."""
    features: tuple[tuple[str, int], ...] = ()


def split_row(line: str, separator: str | None) -> list[str]:
    return line.rstrip().split(separator)


def find_layout(head: str, columns: tuple[str, ...] = ()) -> Layout | None:
    """None if the text is not in columns. Of several tag columns the first that holds no chunk tags counts."""
    lines = [line for line in re.split(r"[\r\n]", head)[:3000] if line.strip() and not line.startswith(DOCUMENT_START)]
    lines = [line for line in lines if line[0] != "#"] or lines
    separator = "\t" if sum("\t" in line.rstrip() for line in lines) * 2 > len(lines) else None
    rows = [split_row(line, separator) for line in lines]
    if columns:
        features = tuple((name, at) for at, name in enumerate(columns) if name not in ("word", "ner", "_"))
        tag = columns.index("ner") if "ner" in columns else None
        is_bare = tag is not None and _is_bare([row[tag] for row in rows if len(row) > tag])
        return Layout(separator, len(columns), columns.index("word"), tag, is_bare, features)
    widths = Counter(map(len, rows)).most_common(1)
    if not widths or not _mostly(widths[0][1], len(rows)):
        return None
    width = widths[0][0]
    table = [[cell.strip() for cell in cells] for cells in zip(*(r for r in rows if len(r) == width), strict=True)]
    word = int(width > 2 and _mostly(sum(map(str.isdigit, table[0])), len(table[0])))
    for at in range(word + 1, width):
        tags = sum(TAG.fullmatch(cell) is not None for cell in table[at])
        if _mostly(tags, len(table[at])) and not _is_bare(table[at]) and not any(map(_CHUNK_TAG.fullmatch, table[at])):
            return Layout(separator, width, word, at)
    is_bare = width > 1 and _is_bare(table[-1])
    return Layout(separator, width, word, width - 1 if is_bare else None, is_bare)


def is_tagged(head: str) -> bool:
    """Whether a text that may be anything is in columns with entity tags. A list of `e-mail` and `i-pod` is not."""
    layout = find_layout(head) if _TAGGED_LINE.search(head) else None
    return layout is not None and layout.tag is not None and len(head.strip().splitlines()) > 1


def has_text_header(head: str) -> bool:
    """A table of texts and labels, as opposed to a corpus whose first word is `text`."""
    cells = head.lstrip().partition("\n")[0].split()
    return "text" in map(str.lower, cells) and not any(map(TAG.fullmatch, cells))


def _mostly(count: int, total: int) -> bool:
    return count >= 0.8 * total or (count > 1 and count == total - 1)


def _is_bare(cells: list[str]) -> bool:
    types = [cell for cell in cells if cell != "O"]
    return 1 < len(types) <= 0.7 * len(cells) and all(map(_BARE_TYPE.fullmatch, types))
