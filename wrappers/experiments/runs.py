"""One training and its scores: what a worker does."""

import pickle
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import thread_time
from typing import Any

from ...modules.entities.labels import relabel
from ...modules.evaluation.evaluator import Counts
from ...modules.evaluation.excerpts import excerpt, fold, passages
from ...modules.evaluation.scoring import Evaluation, scored_counts
from ...modules.evaluation.significance import resampled
from ...pipeline import Document, InputError, Module, Pipeline, PipelineError, Trainable
from ...pipeline.errors import unknown
from ...pipeline.pipeline import Step
from ...pipeline.training import train_pipeline
from ..application.annotator import REGISTRY, Annotator
from ..application.evaluating import Examiner
from ..application.executors import Shared
from .plan import Corpus


@dataclass(frozen=True)
class Run:
    """Runs are equal if their first steps and their data are, and then share what those steps give."""

    start: str
    """A digest of the first `shared_steps` steps, the corpus and the fold."""
    shared_steps: int = field(compare=False)
    packed: bytes = field(compare=False)
    """The pickled application."""
    corpus: Corpus = field(compare=False)
    data: Shared[dict[str, bytes]] = field(compare=False)
    fold: int = field(compare=False)
    metrics: Sequence[str] = field(compare=False)
    scratch: str | None = field(compare=False)


@dataclass
class _Start:
    steps: list[Step]
    parts: dict[str, bytes]
    """Pickled documents. Those of `train` have been through the steps."""
    seconds: float
    folders: ExitStack


def perform(run: Run) -> dict[str, Any]:
    start, whole = _start(run), _loaded(run.packed).pipeline
    supplied = [
        own
        for step in start.steps
        for inner in step.walk()
        if isinstance(m := inner.module, Module)
        for own in m.outputs
    ]
    rest = Pipeline(whole.steps[run.shared_steps :], whole.name, whole.params, [*whole.expects, *supplied])
    with ExitStack() as folders:
        can_train = any(isinstance(step.module, Trainable) and step.module.can_train for step in rest.walk())
        is_trained = rest.untrained or (can_train and run.corpus.train)
        steps, seconds = _trained(rest, start.parts["train"], run, folders) if is_trained else (rest.steps, 0.0)
        pipeline = Pipeline([*start.steps, *steps], whole.name, whole.params, whole.expects)
        parts = {part: _scored(pipeline, pickle.loads(start.parts[part]), run) for part in run.corpus.parts_scored}
    return {"seconds": seconds + start.seconds, "parts": parts}


def forget() -> None:
    _start.cache_clear()
    _loaded.cache_clear()


@lru_cache(1)
def _loaded(packed: bytes) -> Annotator:
    return pickle.loads(packed)


@lru_cache(2)
def _start(run: Run) -> _Start:
    app, parts, folders = _loaded(run.packed), dict(run.data.value), ExitStack()
    if folds := run.corpus.folds:
        sides = fold(pickle.loads(parts["folds"]), run.fold, folds, run.corpus.fold_by == "sentence")
        parts["train"], parts["folds"] = map(pickle.dumps, sides)
    whole = app.pipeline
    first = Pipeline(whole.steps[: run.shared_steps], whole.name, whole.params, whole.expects)
    steps, seconds = _trained(first, parts["train"], run, folders) if first.untrained else (first.steps, 0.0)
    if steps:
        docs, started = pickle.loads(parts["train"]), thread_time()
        docs = list(map(Pipeline(steps, expects=whole.expects).process, docs))
        seconds += thread_time() - started
        parts["train"] = pickle.dumps(docs, pickle.HIGHEST_PROTOCOL)
    return _Start(steps, parts, seconds, folders)


def _trained(pipeline: Pipeline, pickled: bytes, run: Run, folders: ExitStack) -> tuple[list[Step], float]:
    """Its steps with their models, and the CPU time that training took."""
    if not (docs := pickle.loads(pickled)):
        raise InputError(f"'{pipeline.name}' must be trained, but the corpus '{run.corpus.name}' has no 'train' files")
    folder = Path(folders.enter_context(TemporaryDirectory(dir=run.scratch, ignore_cleanup_errors=True)))
    started = thread_time()
    train_pipeline(pipeline, lambda: docs, folder, REGISTRY.bundled, lambda *_: None)
    seconds = thread_time() - started
    return Annotator(folder).pipeline.steps, seconds


def _scored(pipeline: Pipeline, docs: list[Document], run: Run) -> dict[str, Any]:
    names = list(dict.fromkeys(metric.partition(".")[0] for metric in run.metrics))
    examiner = Examiner(pipeline, None, names, run.corpus.given_)
    labels, first = run.corpus.labels, examiner.scorer.evaluators[0]
    # The gold is renamed already, and a model trained on it writes the new names.
    labels = {type: new for type, new in labels.items() if type not in labels.values()}
    examiner.learned = {labels.get(type, type) for type in examiner.learned}
    units: list[Counts] = []
    for doc, spans in zip(docs, list(passages(docs)), strict=True):
        doc = examiner.annotate(doc)
        relabel(doc, labels, "")
        examiner.scorer.add(doc)
        units += (first.count(doc if len(spans) == 1 else excerpt(doc, [span])) for span in spans)
    evaluation = examiner.evaluation()
    figures = {metric: _figure(evaluation, metric, run.corpus) for metric in run.metrics}
    path = _path(evaluation, run.metrics[0])[1:]

    def figure(counts: Counts) -> float:
        found: Any = first.scores(counts)
        for name in path:
            found = found.get(name) or {}
        return round(found or 0.0, 6)

    units = [scored_counts(first, unit, evaluation.unscored) for unit in units]
    return {"figures": figures, "scores": evaluation.as_dict(), "resamples": resampled(units, figure, run.fold)}


def _path(evaluation: Evaluation, metric: str) -> list[str]:
    return metric.split(".") if "." in metric else [metric, evaluation.headlines[metric]]


def _figure(evaluation: Evaluation, metric: str, corpus: Corpus) -> float:
    found: Any = evaluation
    for name in _path(evaluation, metric):
        if found is evaluation and name not in found:
            raise InputError(f"the corpus '{corpus.name}' has no gold for the metric '{name}'")
        if not isinstance(found, dict) or name not in found:
            raise PipelineError(unknown(f"part of '{metric}':", name, found if isinstance(found, dict) else ()))
        found = found[name]
    if isinstance(found, dict):
        raise PipelineError(f"'{metric}' is not one figure; add one of: {', '.join(f'.{name}' for name in found)}")
    return float(found)
