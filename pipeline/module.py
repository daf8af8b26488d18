"""The contract that every module follows."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, ClassVar

from .document import Document
from .parameters import Configurable

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much is done, and of how much."""


class Module(Configurable, ABC):
    """A step of a pipeline. It keeps no state about a document and may be called from several threads at once."""

    inputs: tuple[str, ...] = ()
    """What earlier modules must supply, as `Type` or `Type.feature`."""

    optional_inputs: tuple[str, ...] = ()
    """What it uses if the document has it. Supplying it only later in the pipeline is a mistake."""

    outputs: tuple[str, ...] = ()
    """What it adds, changes or removes, in the same form; `*` for any type. `load` may set all three."""

    takes_modules: ClassVar[bool] = False
    """Whether its child elements are modules, which it then finds in `parts`."""

    groups_includes: ClassVar[bool] = False
    """Whether an `<include>` among those children is one part, a `group`, rather than a part for each module."""

    @abstractmethod
    def process(self, doc: Document) -> None:
        """Reads and writes the annotations of one document."""

    def run(self, doc: Document) -> Document:
        """What a pipeline calls: `process`, and the document that the next module gets."""
        self.process(doc)
        return doc

    def resources(self) -> list[Path]:
        """The files it reads that no parameter names, such as those that a list of lists refers to."""
        return []


class Rewriting(Module):
    """A module that may hand on another document, which is the only way to change the text."""

    @abstractmethod
    def run(self, doc: Document) -> Document: ...

    def process(self, doc: Document) -> None:
        raise TypeError(f"{type(self).__name__} may make a new document, so call run and keep its result")


class Trainable(Module):
    """A module that learns its model from the gold annotations in the set `Key`."""

    model: Annotated[Path | None, "The trained model. Without one, `margent train` fits it."] = None

    model_suffix: ClassVar[str] = ".safetensors"

    @property
    def needs_training(self) -> bool:
        """Whether it cannot run yet. One that falls back on a bundled model, or needs none, overrides this."""
        return self.model is None

    @property
    def can_train(self) -> bool:
        """Whether `train` fits it in a pipeline where no module needs training."""
        return self.needs_training

    @abstractmethod
    def fit(self, docs: Sequence[Document], model: Path, progress: Progress) -> Counter[str]:
        """Saves a model trained on `docs` to the given path, and returns counts that the user should see."""

    def run_after_fitting(self, docs: Sequence[Document], progress: Progress) -> list[Document]:
        """Annotates the documents that it was fitted on, for later modules to learn from."""
        return list(map(self.run, docs))
