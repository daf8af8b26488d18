"""Each learner's tagging speed against NameTag, and our L-BFGS CRF against CRFsuite on the same features."""

from functools import partial
from unittest.mock import patch

import pycrfsuite
from margent.wrappers import Application

from .harness import CORPORA, SCRATCH, SHARED, count_tokens, cpu_seconds, documents, race, report, report_speed, trained
from .tagging import nametag, ours

LEARNERS = {
    "perceptron": ("crf", {"algorithm": "perceptron"}),
    "MEMM": ("crf", {"algorithm": "memm"}),
    "HMM": ("crf", {"algorithm": "hmm"}),
    "MaxEnt": ("maxent", {}),
    "SVM": ("maxent", {"algorithm": "svm"}),
}


def run() -> None:
    train, test = (SHARED / "data/ner" / name for name in CORPORA["en"])
    own_seconds: list[float] = []

    class TimedTrainer(pycrfsuite.Trainer):
        def train(self, model: str) -> None:
            own_seconds.append(cpu_seconds(partial(super().train, model)))

    trained("maxent")  # So that most compiling is not timed.
    load = partial(Application.load, "crf", calibrate="false")  # CRFsuite trains one model, too.
    seconds = cpu_seconds(partial(load(trainer="lbfgs").train, train, SCRATCH / "lbfgs"))
    with patch("pycrfsuite.Trainer", TimedTrainer):
        load(trainer="crfsuite").train(train, SCRATCH / "by-crfsuite")
    folders = {"CRF by L-BFGS": SCRATCH / "lbfgs", "CRF by CRFsuite": SCRATCH / "by-crfsuite"}
    f1, their_f1 = (Application.load(folder).evaluate(test).strict.f1 for folder in folders.values())
    peer = f"CRFsuite's training alone {own_seconds[0]:.0f} s, F1 {their_f1:.2f}"
    report("Training the CRF by L-BFGS, en", f"{seconds:.0f} s, F1 {f1:.2f}", peer, own_seconds[0] / seconds)

    folders |= {name: trained(pipeline, calibrate="false", **params) for name, (pipeline, params) in LEARNERS.items()}
    news = documents()
    *times, theirs = race(
        *(partial(ours, folder, news) for folder in folders.values()), partial(nametag, "en", news), rounds=3
    )
    for name, seconds in zip(folders, times, strict=True):
        report_speed(f"Application: {name}, English news", count_tokens(news), seconds, "NameTag", theirs)
