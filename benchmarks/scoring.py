"""Scoring CoNLL-2003's test set, against seqeval and nervaluate. Each gets the entities in its own form."""

from itertools import pairwise

from margent.modules.evaluation.excerpts import excerpt, sentence_cuts
from margent.modules.evaluation.muc import MucScore
from margent.modules.evaluation.scoring import Scorer
from margent.modules.evaluation.spans import LenientScore, StrictScore
from margent.modules.formats import Options
from margent.modules.formats.corpus import read_corpus
from margent.wrappers import Application
from nervaluate import Evaluator
from seqeval.metrics import classification_report

from .harness import CORPORA, SHARED, race, report, report_speed, trained


def _tags(sentence, set_name: str) -> list[str]:
    tokens = sentence.annotations("Token")
    tags = {}
    for entity in sentence.entities_in(set_name):
        inside = sentence.within(entity.start, entity.end, "Token")
        tags |= {token.id: f"{'I' if place else 'B'}-{entity.type}" for place, token in enumerate(inside)}
    return [tags.get(token.id, "O") for token in tokens]


def run() -> None:
    corpus = read_corpus([SHARED / "data/ner" / CORPORA["en"][1]], None, Options())
    docs = list(Application.load(trained()).annotate_all(corpus))
    sentences = [excerpt(doc, [span]) for doc in docs for span in pairwise(sentence_cuts(doc))]
    gold, found = ([_tags(sentence, name) for sentence in sentences] for name in ("Key", ""))

    def ours(*evaluators):
        scorer = Scorer(None, evaluators)
        for doc in docs:
            scorer.add(doc)
        return scorer.evaluation()

    def by_seqeval():
        return classification_report(gold, found, output_dict=True)

    def by_nervaluate():
        return Evaluator(gold, found, tags=["PER", "LOC", "ORG", "MISC"], loader="list").evaluate()["overall"]

    tokens, several = sum(map(len, gold)), (StrictScore(), LenientScore(), MucScore())
    for job, evaluators, name, peer in (
        ("strict", several[:1], "seqeval", by_seqeval),
        ("strict, lenient and MUC", several, "nervaluate", by_nervaluate),
    ):
        times = race(lambda evaluators=evaluators: lambda: ours(*evaluators), lambda peer=peer: peer, rounds=7)
        report_speed(f"Scoring by type: {job}", tokens, times[0], name, times[1])
    scores, theirs = ours(StrictScore(), MucScore(ignore="")), by_nervaluate()
    report("Strict F1", f"{scores.strict.f1:.4f}", f"seqeval {100 * by_seqeval()['micro avg']['f1-score']:.4f}")
    for name, own in (("strict", scores.strict), ("ent_type", scores.muc.type), ("exact", scores.muc.text)):
        report(f"F1, as nervaluate's `{name}`", f"{own.f1:.4f}", f"nervaluate {100 * theirs[name].f1:.4f}")
