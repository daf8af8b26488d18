"""Modules in order, checked and ready to run."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

from .document import Document
from .errors import ModelError, PipelineError
from .module import Module, Trainable
from .parameters import Configurable


@dataclass(frozen=True)
class Step:
    """A module, or a part of one, with the XML element that described it."""

    name: str
    module: Configurable
    file: Path | None = None
    line: int | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    """As written, except that `${...}` is filled in where the element came from an included file."""
    parts: tuple["Step", ...] = ()

    @property
    def label(self) -> str:
        """Its name for people: that of the class, where the element is only `module`."""
        return type(self.module).__name__ if self.name == "module" else self.name

    @property
    def is_built_in(self) -> bool:
        """Whether it and its parts are Margent's own code."""
        return all(type(step.module).__module__.startswith("margent.") for step in self.walk())

    def walk(self) -> Iterator["Step"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Pipeline:
    """Runs modules in order. `expects` names annotations that the documents bring, such as `Token`."""

    def __init__(
        self,
        steps: Iterable[Step | Module],
        name: str = "",
        params: Mapping[str, str] | None = None,
        expects: Iterable[str] = (),
    ) -> None:
        self.steps = [step if isinstance(step, Step) else Step(type(step).__name__, step) for step in steps]
        self.modules = [step.module for step in self.steps if isinstance(step.module, Module)]
        self.name = name
        self.params = dict(params or {})
        self.expects = tuple(expects)
        self.untrained = [s for s in self.walk() if isinstance(s.module, Trainable) and s.module.needs_training]
        self._check_inputs()

    def walk(self) -> Iterator[Step]:
        """Every step, nested ones too."""
        for step in self.steps:
            yield from step.walk()

    @property
    def is_built_in(self) -> bool:
        return all(step.is_built_in for step in self.steps)

    def written_types(self) -> set[str]:
        """The annotation types that its modules declare as outputs; `*` stands for any."""
        modules = (step.module for step in self.walk() if isinstance(step.module, Module))
        return {output.partition(".")[0] for module in modules for output in module.outputs}

    def process(self, doc: Document, profile: "Profile | None" = None) -> Document:
        """An error gets a note with the module and the document, and the module's name as `margent_step`."""
        if self.untrained:
            self.require_trained()
        module, given = None, doc
        try:
            if profile is None:
                for module in self.modules:
                    doc = module.run(doc)
            else:
                for place, module in enumerate(self.modules):
                    doc = profile.run(place, module, doc)
        except Exception as error:
            step = next(step for step in self.steps if step.module is module)
            place = f" ({step.file}:{step.line})" if step.file else ""
            error.add_note(f"in <{step.label}>{place}, on the document {doc.name or doc.text[:40]!r}")
            vars(error)["margent_step"] = step.label
            raise
        given.drop_codes()
        return doc

    def require_trained(self) -> None:
        for step in self.untrained:
            cause = f"<{step.name}> has no model yet; train one with: margent train PIPELINE CORPUS -o FOLDER"
            raise ModelError(cause, step.file, step.line)

    def _check_inputs(self) -> None:
        supplied = set(self.expects)
        steps = [(step, step.module) for step in self.walk() if isinstance(step.module, Module)]
        for position, (step, module) in enumerate(steps):
            for side in ("inputs", "optional_inputs", "outputs"):
                if isinstance(text := getattr(module, side), str):
                    cause = f'{step.label}.{side} must be a tuple; write it with a comma: ("{text}",)'
                    raise PipelineError(cause, step.file, step.line)
            for needed in (*module.inputs, *module.optional_inputs):
                if needed in supplied:
                    continue
                if later := next((s for s, m in steps[position + 1 :] if needed in m.outputs), None):
                    remedy = f"move it after <{later.label}>"
                elif needed not in module.inputs:
                    continue
                else:
                    remedy = f'add one, or write <pipeline expects="{needed}"> if the documents bring it'
                cause = f"<{step.label}> needs {needed}, which no module before it supplies; {remedy}"
                raise PipelineError(cause, step.file, step.line)
            supplied.update(module.outputs)


class Profile:
    """Each module's time and the annotations that it added, summed over documents and workers."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.names = [step.label for step in pipeline.steps if isinstance(step.module, Module)]
        self.seconds, self.added = [0.0] * len(self.names), [0] * len(self.names)
        self.reading = self.writing = 0.0

    def run(self, place: int, module: Module, doc: Document) -> Document:
        first_id, started = doc.next_id, perf_counter()
        doc = module.run(doc)
        self.seconds[place] += perf_counter() - started
        self.added[place] += max(doc.next_id - first_id, 0)
        return doc

    def add(self, other: "Profile") -> None:
        self.reading += other.reading
        self.writing += other.writing
        for place in range(len(self.names)):
            self.seconds[place] += other.seconds[place]
            self.added[place] += other.added[place]
