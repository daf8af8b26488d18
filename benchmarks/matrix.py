"""Times one job in every language and size, beside its peer, and prints it as one row."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from .harness import Job, count_tokens, print_row
from .samples import PIPELINES, Batch, samples, spare_articles

System = Callable[[Batch], Job]
"""Prepares, untimed, the work on one batch."""
SIZES = ("sentence", "article", "corpus")
_BATCHES_A_TURN = {"sentence": 30, "article": 5, "corpus": 1}
_tokens = cache(count_tokens)


class Cell(NamedTuple):
    seconds_a_batch: float
    tokens_a_second: float
    ratio: float | None


def _measure(systems: list[System], language: str, size: str, clock: Callable[[], float], patience: float) -> Cell:
    """The systems take turns on the parts of the sample."""
    seconds, spent, tokens = [[] for _ in systems], [0.0] * len(systems), []
    batches, turn = samples(language)[size], _BATCHES_A_TURN[size]
    for first in range(0, len(batches), turn):
        own = batches[first : first + turn]
        tokens.append(sum(map(_tokens, own)))
        for at, system in enumerate(systems):
            if spent[at] < patience:
                prepared = clock()
                jobs = [system(batch) for batch in own]
                started = clock()
                for job in jobs:
                    job()
                seconds[at].append(clock() - started)
                spent[at] += clock() - prepared
    ours, *theirs = (sum(tokens[: len(times)]) / sum(times) for times in seconds)
    return Cell(sum(tokens) / len(batches) / ours, ours, ours / theirs[0] if theirs else None)


def measure(
    language: str, systems: list[System], patience: float, clock: Callable[[], float] = time.process_time
) -> dict[str, Cell]:
    """Ours is the first system. Newly loaded, they meet the corpus first, so its time includes filling their caches.

    After `patience` seconds a slow system is spared the rest of the corpus, and sooner that of the other samples.
    """
    for system in systems:
        system((spare_articles(language)[0],))()
    gc.freeze()  # Otherwise a system pays for the collector's walk through the samples.
    cells = {
        size: _measure(systems, language, size, clock, patience if size == "corpus" else patience / 6)
        for size in reversed(SIZES)
    }
    gc.unfreeze()
    return cells


def short(number: float) -> str:
    return f"{number:,.0f}" if number >= 9.95 else f"{number:.1f}" if number >= 0.95 else f"{number:.2g}"


def _range(numbers: Iterable[float]) -> str:
    return "–".join(dict.fromkeys(map(short, (min(numbers := list(numbers)), max(numbers)))))


def report_matrix(kind: str, name: str, peer: str, results: dict[str, dict[str, Cell]]) -> None:
    """Figures are the range over the languages, and ratios the median."""
    cells = {size: [own[size] for own in results.values()] for size in SIZES}
    ratios = {(language, size): own[size].ratio for language, own in results.items() for size in SIZES}
    ratios = {place: ratio for place, ratio in ratios.items() if ratio}
    row = {
        kind: name,
        "Sentence, µs": _range(cell.seconds_a_batch * 1e6 for cell in cells["sentence"]),
        "Article, µs": _range(cell.seconds_a_batch * 1e6 for cell in cells["article"]),
        "Corpus, M tokens/s": _range(cell.tokens_a_second / 1e6 for cell in cells["corpus"]),
        "Peer": peer,
        "Ratios": "",
        "Worst": "",
    }
    if ratios:
        medians = (statistics.median(cell.ratio for cell in cells[size] if cell.ratio) for size in SIZES)
        worst = min(ratios, key=ratios.__getitem__)
        row |= {"Ratios": " / ".join(map(short, medians)), "Worst": f"{short(ratios[worst])}x, {' '.join(worst)}"}
    print_row(row)


def chosen(names: Iterable[str], only: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    """Each name with its languages. `only` may name some of either."""
    languages = [language for language in PIPELINES if language in only] or list(PIPELINES)
    wanted = set(only) - set(PIPELINES)
    return [(name, languages) for name in names if name in wanted or not wanted]
