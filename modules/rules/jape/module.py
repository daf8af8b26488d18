"""The `jape` module."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from ....pipeline import Document, Module, PipelineError, Range
from ....pipeline.errors import unknown
from ....pipeline.pool import Pool
from ....pipeline.registry import import_file
from ..resources import REGEX_SECONDS, EntityTypes, ResourceEncoding
from .actions import Addition, Effects, Function
from .automaton import FilterNumbers
from .comparisons import SlowPatternError
from .grammar import Comparison
from .parsing import GrammarReader
from .running import CompiledPhase, Runner, tests_by_type
from .trace import ACTIVE_TRACE, Found, TraceLine, explain

_BASIC_TYPES = ("Token", "SpaceToken", "Sentence", "Split", "Lookup")


class Jape(Module):
    """Runs a JAPE grammar as GATE does, with Python functions in place of Java."""

    grammar: Annotated[Path, "A `.jape` file, of one phase or several."]
    functions: Annotated[Path | None, "A Python file with the functions that rules `call`."] = None
    entities: EntityTypes = ()
    input_set: Annotated[str, "The annotation set that rules match, if not the default one."] = ""
    output_set: Annotated[str, "The annotation set that rules add to, if not the default one."] = ""
    max_matches: Annotated[int, "More matches than this from one offset are an error.", Range(1, 10**8)] = 100_000
    encoding: ResourceEncoding = None

    def load(self) -> None:
        reader = GrammarReader(self.grammar, self.encoding)
        self._files = reader.files
        self._numbers = FilterNumbers()
        self._phases = [CompiledPhase(phase, self._numbers, self.max_matches) for phase in reader.phases if phase.rules]
        self._tests = tests_by_type(self._numbers)
        self._functions = self._called_functions()
        self._runners = Pool(partial(Runner, self._numbers, self._tests, self._phases, self.input_set))
        added = sorted({type for phase in self._phases for type in phase.added})
        changes_more = self.output_set or any(phase.changes_input for phase in self._phases)
        self.outputs = (*added, "*") if changes_more else tuple(added)
        if not self.input_set:
            self.optional_inputs = tuple(type for type in _BASIC_TYPES if type in self._tests and type not in added)

    def resources(self) -> list[Path]:
        return self._files

    def process(self, doc: Document) -> None:
        self._run(doc).flush()
        doc.entity_types.update(self.entities)

    def additions(self, doc: Document) -> dict[str, list[Addition]]:
        """What the last phase would add, by type."""
        return self._run(doc).waiting

    def _run(self, doc: Document) -> Effects:
        runner = self._runners.take()
        effects, trace = Effects(doc, self.output_set, self.entities, self._functions), ACTIVE_TRACE.get()
        try:
            for number, phase in enumerate(self._phases):
                if number:
                    runner.finish(self._phases[number - 1], effects)
                if trace is None:
                    for rule, match, _, _ in runner.run(phase, doc, effects):
                        effects.apply(rule, match)
                else:
                    trace += self._traced(phase, runner, doc, effects)
        except SlowPatternError as error:
            raise self._slow_pattern(*error.args) from None
        runner.forget_document()
        if not runner.classifier.is_full:
            self._runners.give_back(runner)
        return effects

    def _traced(self, phase: CompiledPhase, runner: Runner, doc: Document, effects: Effects) -> list[TraceLine]:
        possible: list[Found] = []
        for rule in phase.phase.rules:
            alone = CompiledPhase(
                replace(phase.phase, control="appelt", match_group=False, rules=[rule]), self._numbers, 1
            )
            alone.control = alone.control._replace(fewest_steps=phase.control.fewest_steps, skips_match=False)
            possible += ((rule, start, end) for _, _, start, end in runner.run(alone, doc, effects))
        fired: list[Found] = []
        for rule, match, start, end in runner.run(phase, doc, effects):
            effects.apply(rule, match)
            fired.append((rule, start, end))
        return list(explain(phase.phase, possible, fired))

    def _slow_pattern(self, comparison: Comparison) -> PipelineError:
        rule = next(rule for phase in self._phases for rule in phase.rules if repr(comparison) in repr(rule.pattern))
        cause = f"rule {rule.name}: {comparison.value!r} ran for over {REGEX_SECONDS} s on one value; simplify it"
        return PipelineError(cause, rule.file, rule.line)

    def _called_functions(self) -> dict[str, Function]:
        names = vars(import_file(self.functions)) if self.functions else {}
        available: dict[str, Any] = {
            name: value for name, value in names.items() if callable(value) and not name.startswith("_")
        }
        for rule in (rule for phase in self._phases for rule in phase.rules):
            for name in (action.name or "" for action in rule.actions if action.verb == "call"):
                if name not in available:
                    remedy = f'it calls {name}; name the file that defines it with functions="actions.py"'
                    cause = unknown("function", name, available) if self.functions else remedy
                    raise PipelineError(f"rule {rule.name}: {cause}", rule.file, rule.line)
        return available
