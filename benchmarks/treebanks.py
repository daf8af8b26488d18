"""Token and sentence F1 on Universal Dependencies treebanks."""

import gzip
from collections.abc import Callable, Iterator
from pathlib import Path

Spans = set[tuple[int, int]]
Segmenter = Callable[[str], tuple[Spans, Spans]]


def gold_documents(file: Path) -> Iterator[tuple[str, Spans, Spans]]:
    """Each document's sentences joined by spaces alone, with the spans of its tokens and sentences.

    A multi-word token counts whole, except for English clitics, whose words spell it out.
    """
    text, tokens, sentences = "", set(), set()
    for block in gzip.decompress(file.read_bytes()).decode().strip().split("\n\n"):
        lines = block.split("\n")
        if text and any(line.startswith("# newdoc") for line in lines):
            yield text, tokens, sentences
            text, tokens, sentences = "", set(), set()
        at = start = len(text)
        text += next(line[9:] for line in lines if line.startswith("# text = ")).strip() + " "
        covered = 0
        for number, form, *_ in (line.split("\t") for line in lines if line[0] != "#"):
            if "." in number or ("-" in number and file.parent.name.startswith("en")):
                continue
            if "-" in number or int(number) > covered:
                covered = int(number.split("-")[-1])
                if (found := text.find(form, at)) >= 0:
                    at = found + len(form)
                    tokens.add((found, at))
        sentences.add((start, len(text) - 1))
    yield text, tokens, sentences


def scores(file: Path, segment: Segmenter) -> list[float]:
    totals = [[0, 0], [0, 0]]
    for text, *gold in gold_documents(file):
        for total, expected, found in zip(totals, gold, segment(text), strict=True):
            total[0] += 2 * len(expected & found)
            total[1] += len(expected) + len(found)
    return [100 * right / count for right, count in totals]
