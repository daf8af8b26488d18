"""How time and memory grow with the size of one awkward document, in each bundled pipeline.

`python -m benchmarks.awkward PIPELINE SIZE [TEXT...]` prints the figures of one pipeline at any size.
"""

import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from margent.wrappers import Application
from margent.wrappers.application import REGISTRY

from .harness import documents, report

PATTERNS = {
    "one endless word": "abcde",
    "only full stops": ". .. ",
    "one run of full stops": ".",
    "only capitals": "NEW YORK ACME ",
    "only names": "Ada Lovelace Novak ",
    "only brackets": "([{ ",
    "only emoji": "😀👩‍👩‍👧 ",
    "only digits": "1 2,3.",
    "ever new first names": "Mr. @ Smith said so. Smith left. ",
    "ever new surnames": "President John @ visited @ Bank Ltd (JB). ",
    "no sentence end": "and Ada went to Prague with them ",
}
"""An @ becomes a random word."""
GROWTH = 4


def _peak() -> int:
    """In KiB since the last call. It needs Linux."""
    found = re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    Path("/proc/self/clear_refs").write_text("5")
    return int(found[1]) if found else 0


def measure(pipeline: str, size: int, kinds: list[str]) -> None:
    """Prints, for a text of `size` characters and a shorter one: CPU seconds, added MiB and tokens."""
    app, generator = Application.load(pipeline), random.Random(0)
    app.annotate("Dr. Ada Lovelace paid $5 to NATO in New York. Lovelace left.")
    for kind in kinds or PATTERNS:
        pattern, figures = PATTERNS.get(kind) or "\n\n".join(documents()), []
        for length in (size // GROWTH, size):
            text = (pattern * (length // len(pattern) + 1))[:length]
            text = re.sub("@", lambda _: "".join(generator.choices("aeiklmnorst", k=7)).title(), text)[:length]
            _peak()
            before, started = _peak(), time.process_time()
            tokens = len(app.annotate(text).layer("Token"))
            figures.append([round(time.process_time() - started, 4), (_peak() - before) >> 10, tokens])
        print(json.dumps([kind, *figures]), flush=True)


def _measured(pipeline: str, size: int, *kinds: str) -> list[list]:
    output = subprocess.check_output([sys.executable, "-m", __name__, pipeline, str(size), *kinds])
    return [json.loads(line) for line in output.splitlines()]


def run() -> None:
    names = [name for name in REGISTRY.pipeline_names() if not Application.load(name).pipeline.untrained]
    for name in names:
        rows = _measured(name, 400_000)
        kind, short, long = max(rows, key=lambda row: row[2][0] / max(row[1][0], 0.01))
        growth = f"at worst {long[0] / max(short[0], 0.01):.1f}x the time ({kind})"
        report(f"`{name}`: {GROWTH}x as much awkward text", f"{growth}; at most {max(row[2][1] for row in rows)} MiB")
    for _, short, long in _measured("english", 52_000_000, "news"):
        sizes = f"{short[2] / 1e6:.1f}M and {long[2] / 1e6:.1f}M tokens"
        report(
            f"`english`: one document of {sizes}", f"{short[0]:.1f} and {long[0]:.1f} s; {short[1]} and {long[1]} MiB"
        )


if __name__ == "__main__":
    measure(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
