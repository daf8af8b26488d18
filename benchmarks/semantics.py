"""The bundled pipelines beside spaCy, their start, and building a semantic space."""

import os
import subprocess
import time
from functools import partial

from .harness import MARGENT, SCRATCH, SHARED, Job, count_tokens, documents, race, report, report_speed
from .samples import PIPELINES
from .tagging import ours


def _seconds_and_megabytes(*arguments: object) -> tuple[float, float]:
    """Of one `margent` command: the time that passes, and its peak memory."""
    start = time.perf_counter()
    process = subprocess.Popen([*MARGENT, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0.0
    # The operating system's own figure for a child starts from the size of this process.
    while process.poll() is None:
        with open(f"/proc/{process.pid}/status") as status:
            peak = max([peak, *(int(line.split()[1]) / 1024 for line in status if line.startswith("VmHWM"))])
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, peak


def _against_spacy() -> None:
    import spacy

    model = os.environ.get("SPACY_MODEL", "en_core_web_md")
    try:
        peer = spacy.load(model, enable=["ner"])
    except OSError:
        report("`english` against spaCy", "", f"{model} is not installed")
        return
    news, few = documents(), documents()[:40]

    def theirs() -> Job:
        return lambda: sum(len(doc.ents) for doc in peer.pipe(few))

    own, their_seconds = race(partial(ours, "english", news), theirs, rounds=1)
    tokens = count_tokens(news)
    report_speed("`english`, news", tokens, own, "spaCy", their_seconds * tokens / count_tokens(few))


def run() -> None:
    _against_spacy()
    for pipeline in PIPELINES.values():
        runs = [_seconds_and_megabytes("run", pipeline, "--text", "Ada Lovelace, Praha.") for _ in range(2)]
        report(f"Start of `{pipeline}`", "{:.2f} s, {:.0f} MB".format(*min(runs)))
    text, space = SHARED / "data/text/en/wikipedia.txt.xz", SCRATCH / "space.safetensors"
    seconds, megabytes = _seconds_and_megabytes("semantics", "hal", text, "--clusters", 1000, "-o", space)
    report("HAL with 1,000 clusters from 15M tokens", f"{seconds:.0f} s, {megabytes:,.0f} MB")
