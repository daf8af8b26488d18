"""What tests in several folders use."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("MARGENT_DATA", ROOT.parent / "shared"))
MARGENT = [sys.executable, "-m", "margent.wrappers.console"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the corpora and samples in ../shared are absent")

TINY_CORPUS = """\
Ada B-PER
Lovelace I-PER
visited O
Prague B-LOC
. O

Alan B-PER
Turing I-PER
left O
New B-LOC
York I-LOC
for O
Acme B-ORG
. O

"""


def margent(*arguments, stdin=b"", cwd=None):
    """Runs the real command; the result's stdout and stderr are text."""
    result = subprocess.run([*MARGENT, *map(str, arguments)], input=stdin, cwd=cwd, capture_output=True, check=False)
    return subprocess.CompletedProcess(result.args, result.returncode, result.stdout.decode(), result.stderr.decode())


def labelled(annotations):
    return [(annotation.text, annotation.type) for annotation in annotations]
