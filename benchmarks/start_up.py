"""How long a user waits for one sentence."""

import os
import statistics
import subprocess
import time

from .harness import MARGENT, SCRATCH, report


def run() -> None:
    environment = os.environ | {"NUMBA_CACHE_DIR": str(SCRATCH / "empty-cache")}
    times = []
    for _ in range(6):
        start = time.perf_counter()
        arguments = [*MARGENT, "run", "english", "--text", "Ada Lovelace visited Prague."]
        subprocess.run(arguments, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    report(
        "`margent run english --text ...`", f"{statistics.median(times[1:]):.2f} s; the very first run {times[0]:.0f} s"
    )
