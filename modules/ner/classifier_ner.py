"""The `classifier-ner` module."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from .recogniser import Recogniser

if TYPE_CHECKING:
    from ..labelling.fitting import Learner


class ClassifierNer(Recogniser):
    """Finds entities with a classifier of single tokens, taking the best sequence of labels that is valid.

    It writes what `sequence-ner` does.
    """

    algorithm: Annotated[Literal["maxent", "svm"], "The kind of model. An SVM needs scikit-learn to train."] = "maxent"
    trainer: Annotated[Literal["lbfgs", "gis"], "How MaxEnt is trained."] = "lbfgs"

    source: ClassVar = "classifier-ner"

    def learner(self) -> "Learner":
        from ..labelling.fitting import Learner

        return Learner.of(self)
