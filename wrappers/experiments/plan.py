"""Reads an experiment file."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Literal

from ...pipeline import Configurable, PipelineError, Range
from ...pipeline.errors import unknown
from ...pipeline.loading import check_attributes, read_root, reported_at
from ...pipeline.parameters import parameters_of, split_list, xml_name
from ...pipeline.safe_xml import Element

MAX_RUNS = 100_000
OVERALL = "overall"
_REFERENCE = re.compile(r"\$\{([^}]*)\}")
PARTS = ("train", "dev", "test")


@dataclass(frozen=True)
class Setting:
    text: str
    line: int | None


Settings = dict[str, Setting]
"""Params of the pipeline, and under `pipeline` which one it is."""


class Corpus(Configurable):
    name: str
    train: str = ""
    dev: str = ""
    test: str = ""
    folds: Annotated[int | None, Range(2, 1000)] = None
    fold_by: Literal["sentence", "document"] = "sentence"
    given_: Literal["text", "tokens", "entities"] = "tokens"
    map: tuple[str, ...] = ()
    from_: str | None = None
    columns: tuple[str, ...] = ()
    file_encoding: str | None = None
    text_column: str | None = None
    entity_set: str | None = None

    def load(self) -> None:
        if not (self.test or self.dev or (self.folds and self.train)):
            raise PipelineError("it needs files to score on: 'test' or 'dev', or 'train' with 'folds'")
        if not all("=" in pair for pair in self.map):
            raise PipelineError(f"'map' is '{' '.join(self.map)}'; expected: TYPE=NEW ...")
        self.labels = dict(pair.split("=", 1) for pair in self.map)
        self.parts_scored = ["folds"] if self.folds else [part for part in PARTS[1:] if getattr(self, part)]


@dataclass
class Row:
    """One variant: a line of the table."""

    labels: dict[str, str]
    """By the name of what is varied."""
    settings: Settings


@dataclass
class Published:
    source: str
    labels: dict[str, str]
    metric: str
    figures: dict[tuple[str, str], str]
    """By corpus and part, as printed."""


@dataclass
class Selection:
    param: str
    start: list[str]
    values: list[str]
    line: int | None

    def row(self, added: list[str]) -> Row:
        label = " + ".join([" ".join(self.start) or "(none)", *added])
        return Row({self.param: label}, {self.param: Setting(" ".join(self.start + added), self.line)})


@dataclass
class Plan:
    file: Path
    name: str
    metrics: list[str]
    seeds: list[str]
    settings: Settings
    overrides: Settings
    corpora: list[Corpus] = field(default_factory=list)
    corpus_settings: dict[str, Settings] = field(default_factory=dict)
    factors: dict[str, dict[str, Settings]] = field(default_factory=dict)
    selection: Selection | None = None
    published: list[Published] = field(default_factory=list)

    referred_to: set[str] = field(default_factory=set)
    """Names that the file uses in `${...}`, which need not be params of a pipeline."""
    is_narrowed: bool = False
    """Whether options were left out, whose pipelines may be the ones to declare a param."""

    def rows(self) -> list[Row]:
        return [
            Row(
                dict(zip(self.factors, labels, strict=True)),
                {k: v for own, label in zip(self.factors.values(), labels, strict=True) for k, v in own[label].items()},
            )
            for labels in product(*self.factors.values())
        ]

    def settings_of(self, row: Row, corpus: Corpus, seed: str | None, data: Path) -> Settings:
        """With their references filled in."""
        raw = self.settings | self.corpus_settings[corpus.name] | self.overrides | row.settings
        raw |= {} if seed is None else {"seed": Setting(seed, self.settings["pipeline"].line)}
        known = {"data": str(data.absolute()), "corpus": corpus.name}

        def filled(name: str, pending: tuple[str, ...]) -> str:
            def value(match: re.Match[str]) -> str:
                if (other := xml_name(match[1])) in known:
                    return known[other]
                if other not in raw or other in pending:
                    cause = f"'{other}' refers to itself" if other in raw else unknown("param", other, {*raw, *known})
                    raise PipelineError(cause, self.file, raw[name].line)
                return filled(other, (*pending, other))

            return _REFERENCE.sub(value, raw[name].text)

        return {name: Setting(filled(name, (name,)), setting.line) for name, setting in raw.items()}


def read_plan(file: Path, overrides: Mapping[str, str], only: Mapping[str, str]) -> Plan:
    """`only` keeps some corpora or options, as in `{"corpus": "en,cs"}`."""
    root = read_root(file, "experiment")
    settings = {"pipeline": Setting("", root.sourceline)} | _settings(root, ("name", "metrics", "seeds"))
    given = {xml_name(name): Setting(str(value), None) for name, value in overrides.items()}
    metrics = _words(root.get("metrics", ""))
    seeds = _words(given.pop("seeds").text if "seeds" in given else root.get("seeds", ""))
    plan = Plan(file, root.get("name") or file.stem, metrics or ["strict"], seeds, settings, given)
    texts = (text for element in root.iter() for text in element.values())
    plan.referred_to = {xml_name(name) for text in texts for name in _REFERENCE.findall(text)}
    readers = {"corpus": _corpus, "vary": _vary, "select": _select, "published": _published}
    for element in sorted(root, key=lambda element: element.tag == "published"):
        with reported_at(file, element):
            if element.tag not in readers:
                raise PipelineError(unknown("element", element.tag, readers))
            readers[element.tag](plan, element)
    _keep_only(plan, only)
    if not plan.corpora:
        raise PipelineError("the experiment has no <corpus>", file, root.sourceline)
    if plan.selection and plan.factors:
        raise PipelineError("an experiment takes either <vary> or <select>", file, plan.selection.line)
    for corpus in plan.corpora if plan.selection else ():
        if corpus.parts_scored == ["test"]:
            raise PipelineError(f"<select> never chooses on test data; give '{corpus.name}' 'dev' or 'folds'", file)
    runs = prod(map(len, plan.factors.values())) * max(len(seeds), 1) * sum(c.folds or 1 for c in plan.corpora)
    if runs > MAX_RUNS:
        raise PipelineError(f"the grid has {runs:,} runs; at most {MAX_RUNS:,} are allowed", file)
    return plan


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(split_list(text)))


def _settings(element: Element, own: tuple[str, ...]) -> Settings:
    pairs = ((name, text) for name, text in element.items() if name not in own and not name.startswith("{"))
    return {xml_name(name): Setting(text, element.sourceline) for name, text in pairs}


def _corpus(plan: Plan, element: Element) -> None:
    own = tuple(parameters_of(Corpus))
    corpus = Corpus(**{name: text for name, text in element.items() if name in own})
    if corpus.name in plan.corpus_settings or corpus.name == OVERALL:
        raise PipelineError(f"the name '{corpus.name}' is taken")
    plan.corpora.append(corpus)
    plan.corpus_settings[corpus.name] = _settings(element, own)


def _vary(plan: Plan, element: Element) -> None:
    if len(element):
        check_attributes(element, required=("name",))
        options = list(_options(plan, element))
    else:
        check_attributes(element, required=("param", "values"), optional=("name",))
        param = xml_name(element.get("param"))
        options = [(value, {param: Setting(value, element.sourceline)}) for value in _words(element.get("values"))]
    name = element.get("name") or element.get("param")
    for label, count in Counter(label for label, _ in options).items():
        if count > 1:
            raise PipelineError(f"two options are called '{label}'")
    if name in plan.factors or not options:
        raise PipelineError(f"'{name}' is varied twice" if options else "it has no values")
    plan.factors[name] = dict(options)


def _options(plan: Plan, parent: Element) -> Iterator[tuple[str, Settings]]:
    for element in parent:
        if element.tag != "option" or not element.get("name"):
            raise PipelineError('<vary> holds elements of the form <option name="...">', plan.file, element.sourceline)
        yield element.get("name"), _settings(element, ("name",))


def _select(plan: Plan, element: Element) -> None:
    check_attributes(element, required=("param", "values"), optional=("start",))
    if plan.selection:
        raise PipelineError("an experiment takes only one")
    start = _words(element.get("start", ""))
    values = [value for value in _words(element.get("values")) if value not in start]
    plan.selection = Selection(xml_name(element.get("param")), start, values, element.sourceline)


def _published(plan: Plan, element: Element) -> None:
    columns = {f"{c.name}.{part}": (c.name, part) for c in plan.corpora for part in c.parts_scored}
    columns |= {c.name: (c.name, c.parts_scored[-1]) for c in plan.corpora} | {OVERALL: (OVERALL, "")}
    factors = [*plan.factors, *([plan.selection.param] if plan.selection else ())]
    check_attributes(element, required=("source",), optional=(*columns, *factors, "metric"))
    figures = {columns[name]: text.strip() for name, text in element.items() if name in columns}
    for text in figures.values():
        if not re.fullmatch(r"-?\d+(\.\d+)?", text):
            raise PipelineError(f"'{text}' is not a figure such as 83.64")
    if (metric := element.get("metric", plan.metrics[0])) not in plan.metrics:
        raise PipelineError(unknown("metric", metric, plan.metrics))
    labels = {name: element.get(name) for name in factors if element.get(name) is not None}
    plan.published.append(Published(element.get("source"), labels, metric, figures))


def _keep_only(plan: Plan, only: Mapping[str, str]) -> None:
    for name, text in only.items():
        if name != "corpus" and name not in plan.factors:
            raise PipelineError(unknown("name in --only", name, ["corpus", *plan.factors]))
        options = plan.factors.get(name, plan.corpus_settings)
        kept = [text] if text in options else [value.strip() for value in text.split(",")]
        for value in kept:
            if value not in options:
                raise PipelineError(unknown(name, value, options))
        if name in plan.factors:
            plan.is_narrowed |= any("pipeline" in own for own in options.values())
            plan.factors[name] = {value: options[value] for value in kept}
            plan.published = [own for own in plan.published if own.labels.get(name) not in options.keys() - kept]
        else:
            plan.corpora = [corpus for corpus in plan.corpora if corpus.name in kept]
