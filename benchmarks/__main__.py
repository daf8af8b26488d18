"""Times Margent beside its peers and prints ratios: python -m benchmarks [SUITE...] [-- ROW...]

`python -m benchmarks every_module -- tagger cs` runs only that module, in that language.
"""

import compileall
import os
import sys
import time
from importlib import import_module
from pathlib import Path

from .harness import SHARED

SUITES = (
    "tagging",
    "start_up",
    "training",
    "learners",
    "every_module",
    "every_format",
    "interfaces",
    "segmentation",
    "rules",
    "morphology",
    "semantics",
    "linking",
    "web",
    "big_jobs",
    "resuming",
    "awkward",
)

if __name__ == "__main__":
    suites, _, rows = " ".join(sys.argv[1:]).partition("--")
    chosen = suites.split() or SUITES
    if set(chosen) - set(SUITES):
        sys.exit(f"choose suites from: {' '.join(SUITES)}")
    if not SHARED.is_dir():
        sys.exit(f"the benchmarks need the corpora and peer models in {SHARED}; MARGENT_DATA names another folder")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for folder in ("pipeline", "modules", "wrappers"):  # As an install does, even under PYTHONDONTWRITEBYTECODE.
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    for suite in chosen:
        started = time.monotonic()
        import_module(f"benchmarks.{suite}").run(*rows.split())
        print(f"{suite} took {time.monotonic() - started:.0f} s", file=sys.stderr)
