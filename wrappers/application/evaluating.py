"""Runs a pipeline on documents with gold, and scores what it writes."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from ...modules.evaluation.comparison import EntityEvaluator
from ...modules.evaluation.evaluator import SUFFIX, Evaluator
from ...modules.evaluation.scoring import Evaluation, Scorer
from ...modules.formats.corpus import recognised_types
from ...pipeline import GOLD, Document, InputError, Module, Pipeline, PipelineError, Trainable
from ...pipeline.errors import unknown
from ...pipeline.registry import Registry

if TYPE_CHECKING:
    from .application import Application

Given = Literal["text", "tokens", "entities"]
"""What the pipeline gets of a corpus: its text alone, its tokens and sentences too, or also its entities' spans."""


class Examiner:
    def __init__(
        self,
        app: "Application",
        registry: Registry,
        labels: Mapping[str, str] | None,
        metrics: Iterable[str | Evaluator] | None,
        given: Given,
    ) -> None:
        app.pipeline.require_trained()
        self.app, self.given = app, given
        self.scorer = Scorer(labels, _evaluators(app.pipeline, registry, metrics, given))
        self._is_asked = metrics is not None
        self._foreign = recognised_types(app.pipeline)
        modules = [step.module for step in app.pipeline.walk()]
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
        return self.app.annotate(doc)

    def evaluation(self) -> Evaluation:
        evaluation = self.scorer.evaluation(self.learned)
        if not evaluation:
            metrics = ", ".join(evaluator.metric for evaluator in self.scorer.evaluators)
            if all(isinstance(evaluator, EntityEvaluator) for evaluator in self.scorer.evaluators):
                raise InputError(f"the corpus has no gold entities: no tag column, or nothing in the set '{GOLD}'")
            raise InputError(f"the corpus has no gold entities, or no gold for any of these metrics: {metrics}")
        finds_entities = self._foreign or any(set_name != GOLD for set_name, _ in self.scorer.total[0])
        others = {e.metric for e in self.scorer.evaluators if not isinstance(e, EntityEvaluator)} & evaluation.keys()
        if others and not (self._is_asked or finds_entities):
            for metric in evaluation.keys() - others:
                del evaluation[metric]
        return evaluation


def _evaluators(
    pipeline: Pipeline, registry: Registry, metrics: Iterable[str | Evaluator] | None, given: Given
) -> list[Evaluator]:
    """One that the pipeline file holds is used with its settings."""
    modules = [step.module for step in pipeline.walk() if isinstance(step.module, Module)]
    own = {module.metric: module for module in modules if isinstance(module, Evaluator)}
    classes = {
        name.removesuffix(SUFFIX): registry.module(name) for name in registry.module_names() if name.endswith(SUFFIX)
    }
    kinds = {name: kind for name, kind in classes.items() if issubclass(kind, Evaluator)}
    wanted = list([metrics] if isinstance(metrics, str) else metrics or ())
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
