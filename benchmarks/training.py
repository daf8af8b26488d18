"""Training time against CRFsuite's L-BFGS."""

from functools import partial
from itertools import pairwise
from pathlib import Path

import pycrfsuite
from margent.modules.entities.alignment import align, sentence_bounds
from margent.modules.entities.tags import encode
from margent.modules.formats import Options, read_documents
from margent.wrappers import Application

from .harness import CORPORA, SCRATCH, SHARED, cpu_seconds, report, trained


def _word_features(word: str) -> list[str]:
    lower = word.lower()
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    brief = "".join(c for at, c in enumerate(shape) if at == 0 or shape[at - 1] != c)
    affixes = [
        f"{side}={affix}" for n in (2, 3, 4) if n <= len(word) for side, affix in (("p", lower[:n]), ("s", lower[-n:]))
    ]
    return [f"w={word}", f"l={lower}", f"shape={shape[:8]}", f"brief={brief}", *affixes]


def _crfsuite(corpus: Path) -> pycrfsuite.Trainer:
    """Ready to train, with word, affix and shape features in a window of two."""
    trainer, options = pycrfsuite.Trainer("lbfgs", {"max_iterations": 100, "c2": 0.1}, verbose=False), Options()
    for doc in read_documents([corpus], None, options):
        tokens = doc.layer("Token")
        mentions = align(doc.entities_in("Key"), tokens, options.notes)
        own, tags = list(map(_word_features, tokens.texts())), encode(mentions, len(tokens), "BILOU")
        bounds = sentence_bounds(tokens, doc.layer("Sentence"), mentions, options.notes)
        for first, stop in pairwise(bounds):
            windows = [(t, range(max(t - 2, first), min(t + 3, stop))) for t in range(first, stop)]
            trainer.append([[f"{o - t}{f}" for o in window for f in own[o]] for t, window in windows], tags[first:stop])
    return trainer


def run() -> None:
    trained("crf")  # So that compiling is not timed.
    for language, names in CORPORA.items():
        train = SHARED / "data/ner" / names[0]
        theirs = cpu_seconds(partial(_crfsuite(train).train, str(SCRATCH / "crfsuite")))
        ours = cpu_seconds(partial(Application.load("crf", language=language).train, train, SCRATCH / language))
        report(f"Training `crf`, {language}", f"{ours:.1f} s", f"CRFsuite {theirs:.0f} s", theirs / ours)
