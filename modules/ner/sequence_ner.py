"""The `sequence-ner` module."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from ...pipeline import PipelineError, Range
from .recogniser import Recogniser

if TYPE_CHECKING:
    from ..labelling.fitting import Learner

_TRAINERS = {"crf": ("adagrad", "lbfgs", "crfsuite"), "memm": ("lbfgs", "gis"), "hmm": (), "perceptron": ("adagrad",)}


class SequenceNer(Recogniser):
    """Finds entities with a model of whole label sequences.

    It writes an annotation per entity, whose type is the label and whose `confidence` is the probability that exactly
    this span and type are right.
    """

    algorithm: Annotated[Literal["crf", "memm", "hmm", "perceptron"], "The kind of model."] = "crf"
    trainer: Annotated[
        Literal["adagrad", "lbfgs", "crfsuite", "gis"] | None,
        "A CRF takes adagrad (its default), lbfgs or crfsuite; a MEMM, lbfgs (its default) or gis.",
    ] = None
    epochs: Annotated[int, "AdaGrad's passes over the training data.", Range(1, 10_000)] = 12
    learning_rate: Annotated[float, "AdaGrad's step size.", Range(0.0001, 1)] = 0.05
    hidden: Annotated[
        int, "Units of a hidden layer between features and labels, rounded up to 16s. It needs AdaGrad.", Range(0, 256)
    ] = 0
    margin: Annotated[float, "With AdaGrad, the right label must win by this much more in training.", Range(0, 10)] = 0
    word_dropout: Annotated[
        float, "How often AdaGrad sees only a word's shape and context, as it will for a new word.", Range(0, 0.95)
    ] = 0

    source: ClassVar = "sequence-ner"

    def load(self) -> None:
        trainers = _TRAINERS[self.algorithm]
        if self.trainer and self.trainer not in trainers:
            choice = " or ".join(trainers) or "counting"
            raise PipelineError(f"the algorithm {self.algorithm} is trained by {choice}, not by {self.trainer}")
        self._trainer = self.trainer or next(iter(trainers), "")
        if self.hidden and self._trainer != "adagrad":
            raise PipelineError("only adagrad trains a hidden layer; set hidden to 0")
        super().load()

    def learner(self) -> "Learner":
        from ..labelling.fitting import Learner

        return Learner.of(self, trainer=self._trainer)
