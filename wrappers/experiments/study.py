"""Turns an experiment's rows into runs, and has the workers do those that were not done before."""

import json
import pickle
import platform
from collections import Counter, defaultdict
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import accumulate, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ... import modules, pipeline
from ...modules.formats.files.output import replacing
from ...pipeline import MargentError, Module, Pipeline, PipelineError
from ...pipeline.errors import unknown
from ...pipeline.fingerprint import file_fingerprint, fingerprint, steps_fingerprint
from ...pipeline.loading import declared_params
from ...pipeline.module import Progress
from ...pipeline.version import VERSION
from ..application import REGISTRY, Application
from ..application.evaluating import evaluators_for
from ..application.executors import WorkerDied, Workers
from ..application.pools import open_workers
from .corpora import Data
from .outcomes import Outcome
from .plan import Corpus, Plan, Row, Selection, read_plan
from .results import Results
from .runs import Run, forget, perform


def run_experiment(
    file: str | Path,
    output: str | Path | None = None,
    *,
    data: str | Path | None = None,
    params: Mapping[str, str] | None = None,
    only: Mapping[str, str] | None = None,
    fresh: bool = False,
    workers: int = 0,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """As `margent experiment` does. Runs that `output` holds already are not repeated, unless `fresh`."""
    file = Path(file, "experiment.xml") if Path(file).is_dir() else Path(file)
    plan = read_plan(file, params or {}, only or {})
    folder = Path(output or f"{plan.file.stem}-results")
    data = Path(data or plan.file.parent)
    with TemporaryDirectory(prefix="margent-") as scratch, open_workers(workers, cluster) as pool:
        study = _Study(plan, data, folder / "runs", pool, None if pool.is_remote else scratch, progress, fresh)
        try:
            shown = study.select(plan.selection) if plan.selection else study.outcomes(plan.rows())
        finally:
            forget()
    record = {
        "versions": {"margent": VERSION, "code": _code_fingerprint(), "python": platform.python_version()}
        | {name: version(name) for name in ("numpy", "numba", "scipy")},
        "experiment": file_fingerprint(plan.file),
        "seeds": plan.seeds,
        "data": {name: own.hashes for name, own in study.data.items()},
    }
    results = Results(plan, shown, study.tried, record, study.notes, folder)
    results.save()
    return results


@dataclass
class _Variant:
    """A row on one corpus with one seed."""

    row: Row
    corpus: Corpus
    pipeline: str
    params: dict[str, str]
    digest: str
    starts: list[str]
    """The digests of its first step, its first two, and so on, as far as other variants might share them."""
    packed: bytes


class _Study:
    def __init__(
        self,
        plan: Plan,
        data: Path,
        folder: Path,
        pool: Workers,
        scratch: str | None,
        progress: Progress | None,
        fresh: bool,
    ) -> None:
        self._plan, self._data_folder, self._folder, self._pool, self._scratch = plan, data, folder, pool, scratch
        self._progress, self._fresh = progress or (lambda *_: None), fresh
        self._shared: dict[str, Any] = {}
        self._done: dict[str, Any] = {}
        self.data = {corpus.name: Data(corpus, data) for corpus in plan.corpora}
        self.tried: list[Outcome] = []
        self.notes: Counter[str] = Counter()

    def select(self, selection: Selection) -> list[Outcome]:
        """Adds the value that helps most, until none helps."""
        added: list[str] = []
        path = self.outcomes([selection.row(added)])
        while left := [value for value in selection.values if value not in added]:
            outcomes = self.outcomes([selection.row([*added, value]) for value in left])
            best = max(outcomes, key=Outcome.merit)
            if best.merit() <= path[-1].merit():
                break
            added.append(left[outcomes.index(best)])
            path.append(best)
        return path

    def outcomes(self, rows: list[Row]) -> list[Outcome]:
        plan = self._plan
        self._progress("Loading", 0, 0)
        variants = self._variants(rows)
        self._note_twins(variants)
        wanted = {self._key(v, fold): (v, fold) for v in variants for fold in range(v.corpus.folds or 1)}
        missing = {key: run for key, run in wanted.items() if not self._is_done(key)}
        self._perform(missing)
        outcomes = {id(row): Outcome(row, plan) for row in rows}
        for variant in variants:
            runs = [self._done[self._key(variant, fold)] for fold in range(variant.corpus.folds or 1)]
            outcomes[id(variant.row)].add(variant.corpus, variant.pipeline, variant.params, runs)
        self.tried += outcomes.values()
        return list(outcomes.values())

    def _variants(self, rows: list[Row]) -> list[_Variant]:
        """Every pipeline is loaded here first, so that a mistake is found before any time is spent."""
        plan, folder = self._plan, self._plan.file.parent
        grid = [(row, corpus, seed) for row in rows for corpus in plan.corpora for seed in plan.seeds or [None]]
        settings = [plan.settings_of(*cell, self._data_folder) for cell in grid]
        declared: dict[str, set[str]] = {}
        for own in settings:
            if not (name := own["pipeline"].text):
                raise PipelineError('<experiment> needs the attribute pipeline="NAME or FILE"', plan.file)
            if name not in declared:
                try:
                    declared[name] = declared_params(name, REGISTRY, folder)
                except MargentError as error:
                    raise error if error.file else PipelineError(error.cause, plan.file, own["pipeline"].line) from None
        known = {"pipeline", *plan.referred_to, *(name for names in declared.values() for name in names)}
        for own in settings if not plan.is_narrowed else ():
            for name in own.keys() - known:
                raise PipelineError(unknown("param", name, known), plan.file, own[name].line)
        variants = []
        for (row, corpus, _), own in zip(grid, settings, strict=True):
            name = own["pipeline"].text
            params = {param: setting.text for param, setting in own.items() if param in declared[name]}
            app = Application(name, params, "existing", folder)
            evaluators_for(app.pipeline, [metric.partition(".")[0] for metric in plan.metrics], corpus.given_)
            digests = [steps_fingerprint([step]) for step in app.pipeline.steps]
            starts = list(accumulate(digests[: _shareable(app.pipeline)], fingerprint))
            packed = pickle.dumps(self._pool.packed(app))
            variants.append(_Variant(row, corpus, name, params, fingerprint(digests), starts, packed))
        return variants

    def _note_twins(self, variants: list[_Variant]) -> None:
        """Such as a row whose only difference is a word that no `when` tests."""
        digests: dict[str, list[str]] = defaultdict(list)
        for variant in variants:
            digests[", ".join(variant.row.labels.values())].append(variant.digest)
        first: dict[tuple[str, ...], str] = {}
        for row, own in digests.items():
            if (twin := first.setdefault(tuple(own), row)) != row:
                self.notes[f"runs of '{row}' with the very same modules and settings as '{twin}'"] += len(own)

    def _key(self, variant: _Variant, fold: int) -> str:
        data = self.data[variant.corpus.name].fingerprint
        return fingerprint(_code_fingerprint(), variant.digest, data, fold, self._plan.metrics)

    def _is_done(self, key: str) -> bool:
        if key not in self._done and not self._fresh:
            try:
                self._done[key] = json.loads((self._folder / f"{key}.json").read_bytes())
                self.notes["runs taken from an earlier start (--fresh repeats them)"] += 1
            except (OSError, ValueError):
                pass
        return key in self._done

    def _perform(self, missing: dict[str, tuple[_Variant, int]]) -> None:
        users = Counter((v.corpus.name, fold, start) for v, fold in missing.values() for start in v.starts)
        waiting = []
        for key, (variant, fold) in missing.items():
            name = variant.corpus.name
            if name not in self._shared:
                self._progress(f"Reading {name}", 0, 0)
                self._shared[name] = self._pool.share(self.data[name].read(self.notes))
            starts = [start for start in variant.starts if users[name, fold, start] > 1]
            start = fingerprint(self._shared[name].key, fold, starts)
            run = Run(
                start,
                len(starts),
                variant.packed,
                variant.corpus,
                self._shared[name],
                fold,
                self._plan.metrics,
                self._scratch,
            )
            waiting.append((key, run))
        waiting.sort(key=lambda item: (item[1].corpus.name, item[1].start))
        running: dict[Future[Any], tuple[str, Run]] = {}
        deaths: Counter[str] = Counter()
        left = len(waiting)
        while waiting or running:
            self._progress("Runs", len(missing) - left, len(missing))
            while waiting and len(running) < self._pool.size:
                key, run = waiting.pop()
                running[self._pool.submit(perform, run)] = key, run
            for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                key, run = running.pop(future)
                variant = missing[key][0]
                if isinstance(error := future.exception(), WorkerDied) and not deaths[key]:
                    deaths[key] += 1
                    waiting.append((key, run))
                    continue
                if error:
                    row = " ".join(variant.row.labels.values()) or variant.pipeline
                    error.add_note(f"in the run of {row} on {variant.corpus.name}")
                    raise error
                self._done[key], left = future.result(), left - 1
                with replacing(self._folder / f"{key}.json") as stream:
                    stream.write(json.dumps(self._done[key]).encode())


def _shareable(pipeline: Pipeline) -> int:
    """How many first steps need no training or only add features to others' annotations, as a tagger does."""
    if not pipeline.untrained:
        return 0

    def is_preparation(module: Any) -> bool:
        return isinstance(module, Module) and bool(module.outputs) and all("." in own for own in module.outputs)

    recognisers = {id(step) for step in pipeline.untrained if not is_preparation(step.module)}
    last = id(pipeline.untrained[-1])
    steps = takewhile(lambda step: {last, *recognisers}.isdisjoint(map(id, step.walk())), pipeline.steps)
    return len(list(steps))


@cache
def _code_fingerprint() -> str:
    """So that a result is not taken from before a change to a working copy of Margent."""
    folders = (*modules.__path__, *pipeline.__path__, Path(__file__).parent, REGISTRY.bundled)
    files = (file for folder in folders for file in sorted(Path(folder).rglob("*.*")))
    kept = (file for file in files if file.suffix != ".xml" and "__pycache__" not in file.parts)
    return fingerprint(*(file_fingerprint(file) if file.suffix == ".py" else file.stat().st_size for file in kept))
