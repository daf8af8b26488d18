"""Twenty runs are killed at random moments and resumed."""

import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

from .big_jobs import json_lines
from .harness import MARGENT, SCRATCH, report

OUTPUTS = ("out.jsonl", "out.csv", "out.jsonl.gz", "out/")


def _contents(folder: Path) -> dict[Path, bytes]:
    """Hidden files too, so that a leftover counts as a difference."""
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def run() -> None:
    input, generator = json_lines(15_000), random.Random(0)

    def start(folder: str, output: str, *options: str) -> subprocess.Popen[bytes]:
        arguments = [*MARGENT, "run", "english", input, "-o", f"{SCRATCH / folder}/{output}", *options]
        return subprocess.Popen(arguments, stderr=subprocess.PIPE, start_new_session=True)

    seconds = []
    for output in OUTPUTS:
        started = time.perf_counter()
        start(f"unbroken-{output}", output, "--workers", "2").communicate()
        seconds.append(time.perf_counter() - started)
    killed = same = midway = 0
    for attempt in range(100):
        output, folder = OUTPUTS[attempt % len(OUTPUTS)], f"killed-{attempt}"
        process = start(folder, output, "--workers", generator.choice("12"))
        time.sleep(generator.uniform(0.2, 1) * min(seconds))
        with contextlib.suppress(ProcessLookupError):
            generator.choice([os.kill, os.killpg])(
                process.pid, generator.choice([signal.SIGKILL] * 3 + [signal.SIGINT])
            )
        process.communicate()
        if process.returncode == 0:
            continue
        midway += b"done before" in start(folder, output, "--workers", "2", "--resume").communicate()[1]
        expected = _contents(SCRATCH / f"unbroken-{output}")
        same += bool(expected) and _contents(SCRATCH / folder) == expected
        if (killed := killed + 1) == 20:
            break
    report("Runs killed at random moments and resumed", f"{same} of {killed} identical; {midway} had work to keep")
