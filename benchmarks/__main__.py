"""Times Margent beside its peers and prints ratios: python -m benchmarks [SUITE...]"""

import compileall
import os
import sys
from importlib import import_module
from pathlib import Path

from .harness import SHARED

SUITES = (
    "tagging",
    "start_up",
    "training",
    "learners",
    "scoring",
    "segmentation",
    "rules",
    "morphology",
    "semantics",
    "linking",
    "formats",
    "web",
    "big_jobs",
    "resuming",
    "awkward",
)

if __name__ == "__main__":
    chosen = sys.argv[1:] or SUITES
    if set(chosen) - set(SUITES):
        sys.exit(f"choose suites from: {' '.join(SUITES)}")
    if not SHARED.is_dir():
        sys.exit(f"the benchmarks need the corpora and peer models in {SHARED}; MARGENT_DATA names another folder")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for folder in ("pipeline", "modules", "wrappers"):  # As an install does, even under PYTHONDONTWRITEBYTECODE.
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    print("| Job | Margent | Peer | Ratio |\n| --- | --- | --- | --- |")
    for suite in chosen:
        import_module(f"benchmarks.{suite}").run()
