"""Reads word vectors in the text format of word2vec, fastText and GloVe."""

import re
from pathlib import Path

import numpy as np

from ..formats.files.sources import Allowance, Source
from ..kernels.compiler import Array

MAX_WORDS = 500_000
"""Such files list the most frequent words first, and later ones are not read."""
_MAX_UNPACKED = 16 << 30
_HEADER = re.compile(r"(\d+)[ \t]+(\d+)")


def read_vectors(path: Path) -> tuple[list[str], Array]:
    """A line is a word and its numbers, after an optional `WORDS DIMENSIONS`. Of repeated words the first counts."""
    rows: dict[str, Array] = {}
    promised = width = seen = 0
    with path.open("rb") as stream:
        source = Source(str(path), stream, allowance=Allowance(str(path), _MAX_UNPACKED, ""))
        if path.suffix == ".bin":
            raise source.error("this is a binary model; give the text form of its vectors (.vec or .txt)")
        for number, line in enumerate(source.lines(), 1):
            line = line.rstrip(" \t\r\n")
            if not line:
                continue
            if not width and (header := _HEADER.fullmatch(line)):
                promised, width = map(int, header.groups())
                continue
            fields = line.replace("\t", " ").split(" ")
            width = width or len(fields) - 1
            word, vector = " ".join(fields[:-width]), _numbers(fields[-width:])
            if not word or vector is None or _ends_in_number(fields[1:-width]):
                raise source.error(f"expected a word and {width or 'its'} numbers, as word2vec writes them", number)
            rows.setdefault(word, vector)
            seen += 1
            if seen == MAX_WORDS:
                break
        if not rows:
            raise source.error("there are no word vectors in this file")
        if seen < min(promised, MAX_WORDS):
            raise source.error(f"the first line promises {promised:,} words, but there are {seen:,}; is it cut short?")
    return list(rows), np.stack(list(rows.values()))


def _numbers(fields: list[str]) -> Array | None:
    try:
        numbers = np.array(fields, np.float32)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _ends_in_number(fields: list[str]) -> bool:
    """GloVe has a few words with spaces in them, which must not be taken for a row that is too long."""
    return bool(fields) and re.fullmatch(r"-?\d+\.\d+(e[+-]?\d+)?", fields[-1]) is not None
