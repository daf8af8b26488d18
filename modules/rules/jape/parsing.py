"""Reads JAPE files into phases."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError

from ....pipeline import PipelineError
from ....pipeline.errors import unknown
from ...kernels.compiler import CACHE_FOLDER
from ..resources import read_resource
from .grammar import (
    CONTEXT_OPERATORS,
    CONTROLS,
    META_PROPERTIES,
    Action,
    Comparison,
    Context,
    Element,
    Filter,
    Group,
    Phase,
    Reference,
    Rule,
    Value,
    conjunctions,
)
from .java_regex import compile_java_regex

MAX_FILES = 10_000
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\"}
_REPEATS = {None: (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
_TERMINALS = {
    "NAME": "a name",
    "PATH": "a phase file",
    "STRING": "a quoted string",
    "NUMBER": "a number",
    "OPERATOR": "an operator such as ==",
    "REPEAT": "?, * or +",
    "JAVA": "{}",
    "JAVA_KEYWORD": "Imports:",
    "$END": "the end of the file",
    **{f"_{verb.upper()}": verb for verb in ("update", "remove", "call")},
}
_PORTING = """Margent cannot run Java. Port each block to actions, separated by commas:
  :label.Type = {kind = :label.Lookup.minorType}   adds an annotation and copies features
  update :label.Type = {checked = true}            changes matched annotations
  remove :label.Type                               removes matched annotations
  call my_function                                 runs my_function(doc, match) from <jape functions="actions.py">"""


@cache
def _parser() -> Lark:
    syntax = Path(__file__).with_name("syntax.lark").read_text(encoding="utf-8")
    tables = Path(CACHE_FOLDER, "jape.tables")  # Where that is read-only, lark does without.
    return Lark(syntax, start="file", parser="lalr", regex=True, cache=str(tables))


class GrammarReader:
    """Macros and templates stay visible in later files."""

    def __init__(self, file: Path, encoding: str | None) -> None:
        self.encoding = encoding
        self.phases: list[Phase] = []
        self.files: list[Path] = []
        self.macros: dict[str, Any] = {}
        self.templates: dict[str, Value] = {}
        self.java: list[str] = []
        self.read(file, ())
        if self.java:
            raise PipelineError("\n  ".join(["the grammar has Java in:", *self.java]) + f"\n{_PORTING}", file)

    def read(self, file: Path, reading: tuple[Path, ...]) -> None:
        self.files.append(file)
        try:
            tree = _parser().parse(re.sub(r"\r\n?", "\n", read_resource(file, self.encoding)))
            included = _Builder(self, file).transform(tree)
        except UnexpectedInput as error:
            raise PipelineError(_syntax_error(error), file, error.line if error.line > 0 else None) from None
        except RecursionError:
            raise PipelineError("its patterns are nested too deeply", file) from None
        except VisitError as error:
            raise error.orig_exc from None
        for name in included:
            inner = file.parent / name.replace("\\", "/")
            inner = inner if inner.suffix == ".jape" else Path(f"{inner}.jape")
            if not os.path.isfile(inner):
                raise PipelineError(f"the phase file {inner} does not exist", file, name.line)
            if inner.resolve() in (*reading, file.resolve()) or len(self.files) > MAX_FILES:
                raise PipelineError(f"{inner.name} includes itself, or over {MAX_FILES:,} files", file, name.line)
            self.read(inner, (*reading, file.resolve()))


def _syntax_error(error: Any) -> str:
    if isinstance(error, UnexpectedToken):
        found = "the end of the file" if error.token.type == "$END" else repr(error.token[:30])
        names = error.accepts or error.expected
    else:
        found, names = repr(error.char), error.allowed
    expected = {
        _TERMINALS.get(name) or (f"{name[1:].title()}:" if name[0] == "_" != name[1] else _spelling(name))
        for name in names
    }
    return f"expected {' or '.join(sorted(expected))}, but found {found} at column {error.column}"


def _spelling(terminal: str) -> str:
    return f"'{_parser().get_terminal(terminal).pattern.value}'"


@v_args(inline=True)
class _Builder(Transformer[Token, list[Token]]):
    """A method per rule of `syntax.lark`, called in the order of the file. The result is the files to include."""

    def __init__(self, reader: GrammarReader, path: Path) -> None:
        super().__init__()
        self._reader, self._path = reader, path

    def _error(self, cause: str, token: Token) -> PipelineError:
        return PipelineError(cause, self._path, token.line)

    def _known(self, what: str, name: Token, choices: Any) -> str:
        if name not in choices:
            raise self._error(unknown(what, name, choices), name)
        return str(name)

    def _text(self, token: Token) -> str:
        if token.type != "STRING":
            return str(token)

        def unescape(escape: re.Match[str]) -> str:
            if escape[1] or escape[2]:
                return chr(int(escape[1], 16) if escape[1] else int(escape[2], 8))
            if escape[3] not in _ESCAPES:
                raise self._error(
                    f"\\{escape[3]} is not an escape; in a regular expression write \\\\{escape[3]}", token
                )
            return _ESCAPES[escape[3]]

        text = re.sub(r"\\(?:u([0-9a-fA-F]{4})|([0-3]?[0-7]{1,2})|(.))", unescape, token[1:-1])
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # Joins surrogate pairs.

    def _whole(self, token: Token) -> int:
        if not re.fullmatch(r"[-+]?\d+", token):
            raise self._error(f"expected a whole number, but found {token}", token)
        return int(token)

    def file(self, *parts: list[Token] | None) -> list[Token]:
        return parts[0] or []

    def multiphase(self, _: Token, *parts: Token | None) -> list[Token]:
        return [part for part in parts if part]

    def java_header(self, keyword: Token, block: Token) -> None:
        if keyword.lower() != "imports:" and self.java(None, block):  # Imports do nothing by themselves.
            self._reader.java.append(f"{self._path}:{keyword.line}: the {keyword} block")

    def phase(self, name: Token, *parts: Any) -> None:
        phase = Phase(str(name), rules=[part for part in parts if isinstance(part, Rule)])
        phase.inputs = list(dict.fromkeys(type for part in parts if isinstance(part, list) for type in part))
        options = {key: value.lower() for part in parts if isinstance(part, dict) for key, value in part.items()}
        phase.control = options["control"] if options.get("control") in CONTROLS else "brill"  # As GATE does.
        phase.match_group = options.get("matchgroup") in ("true", "yes", "y")
        phase.negation_grouping = options.get("negationgrouping") not in ("false", "no", "n")
        self._reader.phases.append(phase)

    def input(self, *types: Token) -> list[str]:
        return list(map(self._text, types))

    def options(self, *words: Token) -> dict[str, str]:
        return {name.lower(): value for name, value in zip(words[::2], words[1::2], strict=True)}

    def macro(self, name: Token, body: Any) -> None:
        is_alias = isinstance(body, Group) and len(body.branches) == len(body.branches[0]) == 1
        self._reader.macros[str(name)] = body.branches[0][0] if is_alias else body

    def template(self, name: Token, value: Value) -> None:
        self._reader.templates[str(name)] = value

    def rule(self, name: Token, priority: Token | None, pattern: Group, actions: tuple[Action, ...]) -> Rule:
        if not isinstance(actions, tuple):
            raise self._error(f"rule {name} has a pattern macro as its action", name)
        if any(action.verb == "java" for action in actions):
            self._reader.java.append(f"{self._path}:{name.line}: rule {name}")
        return Rule(str(name), self._whole(priority) if priority else 0, pattern, actions, self._path, name.line or 0)

    def choice(self, *branches: Any) -> Group:
        return Group(branches)

    def sequence(self, *parts: Any) -> Any:
        return parts

    def macro_use(self, name: Token) -> Any:
        return self._reader.macros[self._known("macro", name, self._reader.macros)]

    def group(self, inner: Group, repeat: Any, label: Token | None) -> Group:
        least, most = repeat if isinstance(repeat, tuple) else _REPEATS[repeat and str(repeat)]
        return Group(inner.branches, least, most, label and str(label))

    def range(self, low: Token, high: Token | None) -> tuple[int, int]:
        least, most = self._whole(low), self._whole(high or low)
        if not 0 <= least <= most:
            raise self._error(f"the range [{least},{most}] must rise from 0 or more", low)
        return least, most

    def element(self, *constraints: tuple[bool, Filter]) -> Element:
        return Element(*(tuple(f for is_negated, f in constraints if is_negated is side) for side in (False, True)))

    def constraint(self, negation: Token | None, type: Token, test: Comparison | Context | None) -> tuple[bool, Filter]:
        comparisons = (test,) if isinstance(test, Comparison) else ()
        return negation is not None, Filter(self._text(type), comparisons, (test,) if isinstance(test, Context) else ())

    def comparison(self, accessor: str, operator: Token, value: Value) -> Comparison:
        if "~" in operator:
            try:
                compile_java_regex(value := str(value))
            except ValueError as error:
                raise self._error(str(error), operator) from None
        elif isinstance(value, bool) and operator not in ("==", "!="):
            raise self._error(f"true and false have no order, so {operator} cannot compare them", operator)
        return Comparison(accessor, str(operator), value, type(value))

    def context(self, operator: Token, other: Token | Element) -> Context:
        name = self._known("operator", operator, CONTEXT_OPERATORS)
        if not isinstance(other, Element):
            return Context(name, Filter(self._text(other)))
        if other.forbidden or len(conjunctions(other.required)) > 1:
            raise self._error(f"{operator} takes tests on one type, without !; use notContains or notWithin", operator)
        return Context(name, *conjunctions(other.required))

    def feature(self, name: Token) -> str:
        return self._text(name)

    def meta(self, name: Token) -> str:
        return "@" + self._known("meta-property", name, [known[1:] for known in META_PROPERTIES])

    def value(self, token: Token | Value) -> Value:
        if not isinstance(token, Token):
            return token
        if token.type == "NUMBER":
            return int(token) if token.lstrip("+-").isdigit() else float(token)
        return {"true": True, "false": False}.get(token, self._text(token))

    def template_use(self, name: Token, *arguments: Any) -> Value:
        value = self._reader.templates[self._known("template", name, self._reader.templates)]
        for parameter in arguments[::2]:
            self._known(f"parameter of {name}", parameter, re.findall(r"\$\{([^}]+)\}", str(value)))
        if not arguments:
            return value
        given = {
            str(key): str(v).lower() if isinstance(v, bool) else str(v)
            for key, v in zip(arguments[::2], arguments[1::2], strict=True)
        }
        return re.sub(r"\$\{([^}]+)\}", lambda found: given.get(found[1], found[0]), str(value))

    def actions(self, *parts: Any) -> Any:
        if any(not isinstance(part, tuple) for part in parts):
            return None
        return tuple(action for part in parts for action in part)

    lone_macro = actions

    def add(self, label: Token, type: Token, assignments: Any) -> tuple[Action, ...]:
        return (Action("add", str(label), self._text(type), assignments),)

    def update(self, label: Token, type: str | None, assignments: Any) -> tuple[Action, ...]:
        return (Action("update", str(label), type, assignments),)

    def remove(self, label: Token, type: str | None) -> tuple[Action, ...]:
        return (Action("remove", str(label), type),)

    def call(self, function: Token) -> tuple[Action, ...]:
        return (Action("call", None, str(function)),)

    def java(self, _: Token | None, block: Token) -> tuple[Action, ...]:
        return (Action("java"),) if re.sub(r"//.*|/\*[\s\S]*?\*/", "", block[1:-1]).strip() else ()

    def assignments(self, *entries: Any) -> Any:
        return entries

    def assignment(self, name: Token, value: Value | Reference) -> tuple[str, Value | Reference]:
        return self._text(name), value

    def copy(self, label: Token, type: str | None) -> tuple[None, Reference]:
        return None, Reference(str(label), type, None)

    def reference(self, label: Token, *parts: str) -> Reference:
        path = list(parts)
        if len(path) > 2 or (len(path) == 1 and path[0] not in META_PROPERTIES):
            raise self._error("expected :label.Type.feature, :label.Type@string or :label@string", label)
        *type, accessor = path
        return Reference(str(label), type[0] if type else None, accessor)
