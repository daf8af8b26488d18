"""Two workers against one, and Dask against two local workers, by the clock: this needs two idle cores."""

import filecmp
import json
import time
from itertools import cycle, islice
from pathlib import Path

from .harness import MARGENT, SCRATCH, command, documents, peak_mebibytes, report


def short_texts(count: int) -> list[str]:
    sentences = [line for text in documents() for line in text.splitlines()]
    return list(islice(cycle(map(" ".join, zip(sentences[::2], sentences[1::2], strict=False))), count))


def json_lines(count: int) -> Path:
    with (file := SCRATCH / f"{count}.jsonl").open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(short_texts(count)))
    return file


def _seconds(input: Path, output: str, *options: object) -> float:
    (SCRATCH / output).unlink(missing_ok=True)
    started = time.perf_counter()
    command(*MARGENT, "run", "english", input, "-o", SCRATCH / output, *options)()
    return time.perf_counter() - started


def _same(one: str, other: str) -> str:
    return "same output" if filecmp.cmp(SCRATCH / one, SCRATCH / other, shallow=False) else "OTHER OUTPUT"


def run() -> None:
    from distributed import LocalCluster

    (folder := SCRATCH / "files").mkdir()
    for number, text in enumerate(short_texts(100_000)):
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")
    small, large = json_lines(20_000), json_lines(200_000)
    command(*MARGENT, "run", "english", "--text", "Ada paid $5.")()
    two = 0.0
    for job, input in (("100,000 short files", folder), ("a JSON Lines file of 200,000 texts", large)):
        one, two = _seconds(input, "1.jsonl"), _seconds(input, "2.jsonl", "--workers", 2)
        ours = f"{two:.1f} s, {_same('1.jsonl', '2.jsonl')}"
        report(f"`english` with two workers: {job}", ours, f"one worker {one:.1f} s", one / two)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, local_directory=SCRATCH, **loopback
    ) as cluster:
        on_dask = _seconds(large, "dask.jsonl", "--cluster", cluster.scheduler_address)
    ours = f"{on_dask:.1f} s ({on_dask / two - 1:+.0%}), {_same('1.jsonl', 'dask.jsonl')}"
    report("The same on a newly started Dask cluster", ours, f"two local workers {two:.1f} s")
    peaks = [
        peak_mebibytes(*MARGENT, "run", "english", file, "-o", SCRATCH / "2.jsonl", "--workers", 2)
        for file in (small, large)
    ]
    report("Peak memory of a process, for 20,000 and 200,000 texts", "{:.0f} and {:.0f} MiB".format(*peaks))
