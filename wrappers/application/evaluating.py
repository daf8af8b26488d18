"""Runs a pipeline on documents with gold, and scores what it writes."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import Any, Literal, get_args

from ...modules.evaluation.comparison import EntityEvaluator
from ...modules.evaluation.evaluator import SUFFIX, Evaluator
from ...modules.evaluation.mistakes import find_mistakes
from ...modules.evaluation.scoring import Evaluation, Scorer, Tally
from ...modules.formats.corpus import recognised_types
from ...pipeline import GOLD, Document, InputError, Module, Pipeline, PipelineError, Trainable
from ...pipeline.errors import unknown
from .annotator import REGISTRY, Annotator, annotate_document
from .executors import Shared, Workers
from .parallel import in_batches

Given = Literal["text", "tokens", "entities"]
"""What the pipeline gets of a corpus: its text alone, its tokens and sentences too, or also its entities' spans."""

_BY_DEFAULT = {"strict", "lenient"}
"""Left out where the pipeline finds no entities but something else is scored."""


class Examiner:
    def __init__(
        self,
        pipeline: Pipeline,
        labels: Mapping[str, str] | None,
        metrics: Iterable[str | Evaluator] | None,
        given: Given,
    ) -> None:
        if given not in get_args(Given):
            raise PipelineError(unknown("value of 'given'", given, get_args(Given)))
        pipeline.require_trained()
        self.pipeline, self.given = pipeline, given
        asked: list[str | Evaluator] = [metrics] if isinstance(metrics, str) else list(metrics or ())
        self.scorer = Scorer(labels, evaluators_for(pipeline, asked, given))
        self._is_asked = bool(asked)
        self._metrics = [next((m for m in asked if m is own), own.metric) for own in self.scorer.evaluators]
        self._foreign = recognised_types(pipeline)
        modules = [step.module for step in pipeline.walk()]
        self.learned = {type for module in modules if isinstance(module, Trainable) for type in module.outputs}

    def annotate(self, doc: Document) -> Document:
        for type in self._foreign:  # Another tool's results must not count as ours.
            doc.clear(type)
        if self.given == "text":
            for type in ("Token", "SpaceToken", "Sentence", "Split"):
                doc.clear(type)
        elif self.given == "entities":
            for layer in doc.layers(GOLD):
                if layer.type in doc.entity_types:
                    doc.add_layer(layer.type, *layer.spans)
        return annotate_document(self.pipeline, doc)

    def score(self, app: Annotator, docs: Iterable[Document], workers: Workers, with_mistakes: bool) -> list[Any]:
        """Adds the documents to the scorer, and returns what the error report needs of each."""
        job = workers.share((workers.packed(app), self.scorer.mapping, self._metrics, self.given))
        findings = []
        for tally, own in workers.each(partial(_examine, job, with_mistakes), in_batches(docs)):
            self.scorer.merge(tally)
            findings += own
        return findings

    def evaluation(self) -> Evaluation:
        evaluation = self.scorer.evaluation(self.learned)
        if not evaluation:
            metrics = ", ".join(evaluator.metric for evaluator in self.scorer.evaluators)
            if all(isinstance(evaluator, EntityEvaluator) for evaluator in self.scorer.evaluators):
                raise InputError(f"the corpus has no gold entities: no tag column, or nothing in the set '{GOLD}'")
            raise InputError(f"the corpus has no gold entities, or no gold for any of these metrics: {metrics}")
        finds_entities = self._foreign or self.scorer.found()
        if evaluation.keys() - _BY_DEFAULT and not (self._is_asked or finds_entities):
            for metric in evaluation.keys() & _BY_DEFAULT:
                del evaluation[metric]
        return evaluation


def _examine(job: Shared[Any], with_mistakes: bool, docs: list[Document]) -> tuple[Tally, list[Any]]:
    app, *settings = job.value
    examiner, findings = Examiner(app.pipeline, *settings), []
    for doc in map(examiner.annotate, docs):
        examiner.scorer.add(doc)
        if with_mistakes:
            findings.append(find_mistakes(doc))
    return examiner.scorer.total, findings


def evaluators_for(pipeline: Pipeline, wanted: list[str | Evaluator], given: Given) -> list[Evaluator]:
    """One that the pipeline file holds is used with its settings."""
    modules = [step.module for step in pipeline.walk() if isinstance(step.module, Module)]
    own = {module.metric: module for module in modules if isinstance(module, Evaluator)}
    kinds = _evaluator_classes()
    if not wanted or "all" in wanted:
        outputs = {output for module in modules for output in module.outputs}

        def is_chosen(kind: type[Evaluator]) -> bool:
            if issubclass(kind, EntityEvaluator):
                return given != "entities" and ("all" in wanted or kind.applies(outputs))
            return kind.applies(outputs)

        wanted = [*(name for name, kind in kinds.items() if is_chosen(kind)), *own, *(w for w in wanted if w != "all")]
    chosen: dict[str, Evaluator] = {}
    for metric in wanted:
        if isinstance(metric, Evaluator):
            chosen[metric.metric] = metric
        elif metric in own or metric in kinds:
            chosen[metric] = own.get(metric) or kinds[metric]()
        else:
            raise PipelineError(unknown("metric", metric, [*kinds, *own, "all"]))
    if not chosen:
        raise PipelineError(f"the entities are given, and '{pipeline.name}' adds nothing to them that can be scored")
    return list(chosen.values())


@cache
def _evaluator_classes() -> dict[str, type[Evaluator]]:
    classes = (REGISTRY.module(name) for name in REGISTRY.module_names() if name.endswith(SUFFIX))
    return {kind.metric: kind for kind in classes if issubclass(kind, Evaluator)}
