"""What the suites share: data, timing and reporting."""

import gc
import lzma
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

SHARED = Path(os.environ.get("MARGENT_DATA", Path(__file__).parents[2] / "shared"))
MARGENT = [sys.executable, "-m", "margent.wrappers.console"]
CORPORA = {
    "en": ("conll2003/eng.train.gz", "conll2003/eng.testb"),
    "es": ("conll2002/esp.train.gz", "conll2002/esp.testb"),
    "nl": ("conll2002/ned.train.gz", "conll2002/ned.testb"),
    "cs": ("cnec1.1-extended/train.conll.gz", "cnec1.1-extended/etest.conll"),
}
_scratch = TemporaryDirectory()
SCRATCH = Path(_scratch.name)
_headings: list[str] = []

Job = Callable[[], object]


@cache
def documents(name: str = "en/wmt_news") -> list[str]:
    return lzma.decompress((SHARED / f"data/text/{name}.txt.xz").read_bytes()).decode().split("\n\n")


def count_tokens(texts: Iterable[str]) -> int:
    """The same count for every system."""
    return sum(len(re.findall(r"\w+|[^\w\s]", text)) for text in texts)


@cache
def trained(pipeline: str = "crf", language: str = "en", **params: str) -> Path:
    from margent.wrappers import Application

    folder = SCRATCH / "-".join([pipeline, language, *params.values()])
    Application.load(pipeline, language=language, **params).train(SHARED / "data/ner" / CORPORA[language][0], folder)
    return folder


def cpu_seconds(job: Job) -> float:
    """Of this process and the children it waited for."""
    gc.collect()
    children, start = os.times(), time.process_time()
    job()
    own, now = time.process_time() - start, os.times()
    return own + now.children_user + now.children_system - children.children_user - children.children_system


def race(*set_ups: Callable[[], Job], rounds: int = 5) -> list[float]:
    """Each job's median CPU seconds. The jobs take turns, and each is set up anew, untimed, for every round."""
    times = [[cpu_seconds(set_up()) for set_up in set_ups] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def command(*arguments: object) -> Job:
    def run() -> None:
        ended = subprocess.run(list(map(str, arguments)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if ended.returncode:
            sys.exit(f"{' '.join(ended.args)} failed: {ended.stderr}")

    return run


def peak_mebibytes(*arguments: object) -> float:
    """Of the largest process of a command."""
    code = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True)\n"
    code += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    return int(subprocess.check_output([sys.executable, "-c", code, *map(str, arguments)])) / 1024


def print_row(cells: dict[str, str]) -> None:
    """By their headings. Other headings than the last row's start a new table."""
    if _headings != list(cells):
        _headings[:] = cells
        print(f"\n| {' | '.join(cells)} |\n|{' --- |' * len(cells)}")
    print(f"| {' | '.join(cells.values())} |", flush=True)


def report(job: str, ours: str, peer: str = "", ratio: float | None = None) -> None:
    print_row({"Job": job, "Margent": ours, "Peer": peer, "Ratio": "" if ratio is None else f"{ratio:.1f}x"})


def report_speed(job: str, amount: int, ours: float, peer: str, theirs: float, unit: str = "tokens") -> None:
    report(job, f"{amount / ours:,.0f} {unit}/s", f"{peer} {amount / theirs:,.0f}", theirs / ours)
