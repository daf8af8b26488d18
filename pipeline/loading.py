"""Reads a pipeline file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .errors import MargentError, PipelineError, described, unknown
from .module import Module, Trainable
from .parameters import Configurable, parameters_of, xml_name
from .pipeline import Pipeline, Step
from .registry import BUNDLED, Registry, module_class
from .safe_xml import Element, read_xml
from .switches import SwitchLists, is_on

Models = Literal["all", "existing", "none"]
"""Which of the models that a file names are loaded. Training leaves out the missing ones, retraining all."""

MAX_INCLUDES = 1000
MAX_DEPTH = 50
"""Of includes within includes, and of elements within elements."""
_COMMANDS_BY_ROOT = {"pipeline": "run {}", "experiment": "experiment {}", "gate": "convert {} -o pipeline.xml"}
_REFERENCE = re.compile(r"\$\$(?=\{)|\$\{([^}]*)(\}?)")


def load_pipeline(
    pipeline: str | Path, settings: Mapping[str, Any], registry: Registry, models: Models = "all", folder: Path = Path()
) -> Pipeline:
    """`settings` override the `<param>`s of the file and of the files it includes. Their paths start at `folder`."""
    file = registry.pipeline_file(pipeline, folder)
    given = {xml_name(name): _Value(_as_text(value), folder) for name, value in settings.items()}
    loader = _Loader(registry, models)
    root, steps, params = loader.read(file, given, ())
    for name in given.keys() - loader.declared:
        raise PipelineError(unknown("param", name, loader.declared), file)
    loader.switch_lists.check_spelling()
    name = root.get("name") or (file.resolve().parent.name if file.stem == "pipeline" else file.stem)
    return Pipeline(steps, name, {name: value.text for name, value in params.items()}, loader.expects)


def declared_params(pipeline: str, registry: Registry, folder: Path) -> set[str]:
    """Of a file and of those that it includes by a plain name, without loading any module."""
    names, files = set(), [registry.pipeline_file(pipeline, folder).resolve()]
    for file in files:
        root = read_xml(file, PipelineError)
        names.update(xml_name(element.get("name", "")) for element in root.iterchildren("param"))
        for element in root.iter("include"):
            with reported_at(file, element):
                if "${" not in (name := element.get("pipeline", "${")):
                    files += {registry.pipeline_file(name, file.parent).resolve()} - set(files)
    return names


def read_root(file: Path, tag: str) -> Element:
    if (root := read_xml(file, PipelineError)).tag == tag:
        return root
    command = _COMMANDS_BY_ROOT.get(root.tag.partition(".")[0])
    remedy = f"; this file is for: margent {command.format(file.name)}" if command else ""
    raise PipelineError(f"the root element is <{root.tag}>, not <{tag}>{remedy}", file, root.sourceline)


def escape(text: str) -> str:
    """Text that reads back as itself, whatever `${` it holds."""
    return text.replace("${", "$${")


@dataclass(frozen=True)
class _Value:
    text: str
    folder: Path
    """What the text is relative to if it is used as a path: where it was written."""


@dataclass(frozen=True)
class _Scope:
    file: Path
    params: dict[str, _Value]
    including: tuple[Path, ...]

    def fill(self, text: str) -> _Value:
        folder = self.file.parent

        def value_of(match: re.Match[str]) -> str:
            nonlocal folder
            if match[1] is None:
                return "$"
            if not match[2]:
                raise PipelineError(f"'{text}' lacks the closing }}; write $${{ for a literal ${{")
            if (value := self.params.get(xml_name(match[1]))) is None:
                raise PipelineError(unknown("param", match[1], self.params))
            if match.start() == 0:
                folder = value.folder
            return value.text

        return _Value(_REFERENCE.sub(value_of, text), folder)


class _Loader:
    def __init__(self, registry: Registry, models: Models) -> None:
        self.registry = registry
        self.models = models
        self.declared: set[str] = set()
        self.expects: list[str] = []
        self.includes = 0
        self.switch_lists = SwitchLists()

    def read(
        self, file: Path, inherited: dict[str, _Value], including: tuple[Path, ...]
    ) -> tuple[Element, list[Step], dict[str, _Value]]:
        root = read_root(file, "pipeline")
        scope = _Scope(file, {}, (*including, file.resolve()))
        with reported_at(file, root):
            check_attributes(root, optional=("name", "expects"))
        self.expects += root.get("expects", "").split()
        for element in root.iterchildren("param"):
            with reported_at(file, element):
                check_attributes(element, required=("name",), optional=("value",))
                name = xml_name(element.get("name"))
                if name in scope.params:
                    raise PipelineError(f"the param '{name}' is declared twice")
                if name not in inherited and element.get("value") is None:
                    raise PipelineError(f"the param '{name}' has no value; give one with --set {name}=VALUE")
                scope.params[name] = inherited.get(name) or scope.fill(element.get("value"))
                self.declared.add(name)
        self.switch_lists.add(file, root, {name: value.text for name, value in scope.params.items()})
        return root, self._modules(root, scope, inherited), scope.params

    def _modules(
        self, parent: Element, scope: _Scope, inherited: dict[str, _Value], groups_includes: bool = False
    ) -> list[Step]:
        steps: list[Step] = []
        for element in _children(scope, parent):
            with reported_at(scope.file, element):
                if element.tag == "include" and groups_includes:
                    parts = tuple(self._include(element, scope, inherited))
                    group = self.registry.module("group")(*(part.module for part in parts))
                    steps.append(Step("group", group, scope.file, element.sourceline, {}, parts))
                elif element.tag == "include":
                    steps += self._include(element, scope, inherited)
                elif element.tag != "param" or parent.tag != "pipeline":
                    steps.append(self._build(element, self._class_of(element, scope), scope, inherited))
        return steps

    def _class_of(self, element: Element, scope: _Scope) -> type[Module]:
        if element.tag != "module":
            return self.registry.module(element.tag)
        if element.get("class") is None:
            raise PipelineError('it needs the attribute class="file.py:Class"')
        reference = self._unbundled(scope.fill(element.get("class")))
        return module_class(reference.text, reference.folder)

    def _unbundled(self, value: _Value) -> _Value:
        if value.text.startswith(BUNDLED):
            return _Value(value.text.removeprefix(BUNDLED), self.registry.bundled)
        return value

    def _include(self, element: Element, scope: _Scope, inherited: dict[str, _Value]) -> list[Step]:
        given = {xml_name(name): scope.fill(text) for name, text in element.items()}
        if (source := given.pop("pipeline", None)) is None:
            raise PipelineError('it needs the attribute pipeline="NAME or FILE"')
        file = self.registry.pipeline_file(source.text, source.folder)
        if file.resolve() in scope.including:
            raise PipelineError(f"{file.name} includes itself")
        if len(scope.including) > MAX_DEPTH:
            raise PipelineError(f"includes are nested more than {MAX_DEPTH} deep")
        self.includes += 1
        if self.includes > MAX_INCLUDES:
            raise PipelineError(f"there are more than {MAX_INCLUDES} includes")
        _, steps, params = self.read(file, inherited | scope.params | given, scope.including)
        for name in given.keys() - params.keys():
            raise PipelineError(unknown("param", name, params))
        return steps

    def _build(self, element: Element, kind: type[Configurable], scope: _Scope, inherited: dict[str, _Value]) -> Step:
        if issubclass(kind, Module) and kind.takes_modules:
            parts = self._modules(element, scope, inherited, kind.groups_includes)
        else:
            parts = [self._part(child, kind, scope) for child in _children(scope, element)]
        filled = {name: scope.fill(text) for name, text in element.items()}
        written = dict(element.items()) if len(scope.including) == 1 else {n: escape(v.text) for n, v in filled.items()}
        if element.tag == "module":
            reference = self._unbundled(filled.pop("class"))
            source, _, name = reference.text.rpartition(":")
            written["class"] = f"{reference.folder / source}:{name}" if source.endswith(".py") else reference.text
        values: dict[str, Any] = {}
        for name, value in filled.items():
            parameter = parameters_of(kind).get(xml_name(name))
            values[name] = value.text
            if parameter and parameter.kind is Path and value.text:
                paths = [self._path(text, value) for text in (value.text.split() if parameter.many else [value.text])]
                is_model = issubclass(kind, Trainable) and name == "model"
                if is_model and (self.models == "none" or (self.models == "existing" and not paths[0].exists())):
                    del values[name]
                    continue
                for path in paths:
                    if not path.exists():
                        raise PipelineError(f"'{name}' names {path}, which does not exist")
                values[name] = paths if parameter.many else paths[0]
        module = kind(*(part.module for part in parts), **values)
        if not hasattr(module, "given"):
            raise PipelineError(f"{kind.__name__}.__init__ skips that of its base class; define load(self) instead")
        return Step(element.tag, module, scope.file, element.sourceline, written, tuple(parts))

    def _part(self, element: Element, owner: type[Configurable], scope: _Scope) -> Step:
        with reported_at(scope.file, element):
            if element.tag not in owner.part_types:
                raise PipelineError(unknown("child element", element.tag, owner.part_types))
            return self._build(element, owner.part_types[element.tag], scope, {})

    def _path(self, text: str, value: _Value) -> Path:
        if text.startswith(BUNDLED):
            return self.registry.bundled / text.removeprefix(BUNDLED)
        return (value.folder / Path(text).expanduser()).absolute()


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _children(scope: _Scope, parent: Element) -> list[Element]:
    """Those that `when` does not switch off."""
    if len(list(parent.iterancestors())) > MAX_DEPTH:
        raise PipelineError(f"elements are nested more than {MAX_DEPTH} deep", scope.file, parent.sourceline)
    for element, text in ((parent, parent.text), *((child, child.tail) for child in parent)):
        if text and text.strip():
            cause = f"stray text '{text.strip()[:40]}'; settings are written as attributes"
            raise PipelineError(cause, scope.file, element.sourceline)
    return [child for child in parent if child.tag == "param" or _is_on(scope, child)]


def _is_on(scope: _Scope, element: Element) -> bool:
    if (condition := element.attrib.pop("when", None)) is None:
        return True
    with reported_at(scope.file, element):
        return is_on(condition, lambda text: scope.fill(text).text)


def check_attributes(element: Element, required: Iterable[str] = (), optional: Iterable[str] = ()) -> None:
    known = (*required, *optional)
    for name in element.attrib:
        if name not in known and not name.startswith("{"):  # Such as xsi:noNamespaceSchemaLocation.
            raise PipelineError(unknown("attribute", name, known))
    for name in required:
        if not element.get(name):
            raise PipelineError(f"it needs the attribute '{name}'")


@contextmanager
def reported_at(file: Path, element: Element) -> Iterator[None]:
    """Gives this element's place to errors that have none of their own."""
    try:
        yield
    except MargentError as error:
        if error.file is not None:
            raise
        cause = error.cause if f"'{element.tag}'" in error.cause[:60] else f"<{element.tag}>: {error.cause}"
        raise type(error)(cause, file, element.sourceline) from error
    except Exception as error:
        raise PipelineError(f"<{element.tag}>: {described(error)}", file, element.sourceline) from error
