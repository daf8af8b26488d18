"""Each built-in module alone, on documents that the modules before it have prepared."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import NamedTuple

from margent.modules import BUILT_IN
from margent.modules.evaluation.evaluator import Evaluator
from margent.modules.morphology.model import forget_morphologies
from margent.pipeline import GOLD, Document
from margent.wrappers import Application

from . import module_peers as peers
from .harness import SCRATCH, Job
from .matrix import System, chosen, measure, report_matrix
from .module_resources import RESOURCES
from .samples import PIPELINES, Batch

_RECOGNISER = '<sequence-ner model="$model">$features</sequence-ner>'
TOKENS = '<tokenizer language="$language"/>'
SENTENCES = TOKENS + '<sentence-splitter language="$language"/>'
ENTITIES = SENTENCES + _RECOGNISER
OVERLAPPING = ENTITIES + '<rule-ner language="$language"/>'
NAMES = ENTITIES + '<normalizer language="$language"/>'
CHAINS = NAMES + "<coreference/>"
LINKS = CHAINS + '<disambiguator entities="$entities"/>'
WORDS = SENTENCES + '<tagger language="$tagged"/><lemmatizer language="$language"/>'


class Case(NamedTuple):
    before: str
    settings: str = ""
    peer: peers.Peer | None = None
    inside: str = ""
    languages: tuple[str, ...] = tuple(PIPELINES)


_WITH_CACHES = ("stemmer", "tagger", "lemmatizer", "normalizer", "jape", "rule-ner", "sequence-ner", "disambiguator")
"""These are given the time to get through the corpus."""
_LANGUAGE = 'language="$language"'
CASES = {
    "tokenizer": Case("", _LANGUAGE, peers.TOKENIZER),
    "sentence-splitter": Case(TOKENS, _LANGUAGE, peers.SENTENCIZER),
    "stemmer": Case(TOKENS, _LANGUAGE, peers.SNOWBALL),
    "tagger": Case(SENTENCES, _LANGUAGE, peers.TAGGER, languages=("en", "cs", "es", "nl")),
    "lemmatizer": Case(SENTENCES, _LANGUAGE, peers.LEMMAS),
    "normalizer": Case(ENTITIES, _LANGUAGE, peers.BASE_FORMS),
    "gazetteer": Case("", 'lists="$names"', peers.AHO_CORASICK),
    "jape": Case(TOKENS, 'grammar="$grammar"', peers.MATCHER),
    "regex": Case("", f'pattern="{peers.PATTERN}" type="Number"', peers.RE),
    "rule-ner": Case(TOKENS, _LANGUAGE),
    "sequence-ner": Case(SENTENCES, 'model="$model"', peers.NAMETAG, "$features"),
    "classifier-ner": Case(SENTENCES, 'model="$classifier"', peers.NAMETAG),
    "transformer-ner": Case(SENTENCES, f'name="{peers.TRANSFORMER}"', peers.TRANSFORMERS, languages=("en",)),
    "interpolate": Case(SENTENCES, inside=_RECOGNISER + '<classifier-ner model="$classifier"/>'),
    "vote": Case(SENTENCES, inside=_RECOGNISER + '<classifier-ner model="$classifier"/>'),
    "merge": Case(OVERLAPPING, "", peers.FILTER_SPANS),
    "topics": Case(TOKENS, 'model="$topics"', peers.TOMOTOPY),
    "coreference": Case(NAMES),
    "disambiguator": Case(CHAINS, 'entities="$entities"', peers.RAPIDFUZZ),
    "filter": Case(ENTITIES, 'feature="confidence" at-least="0.9"', peers.GATE_FILTER),
    "delete": Case(ENTITIES, 'max-length="5"', peers.GATE_DELETE),
    "copy": Case(ENTITIES, 'to-set="Copy"', peers.GATE_COPY),
    "rename": Case(ENTITIES, 'to-type="Name"', peers.GATE_RENAME),
    "if": Case("", 'feature="absent"', inside=TOKENS),
    "group": Case("", inside=TOKENS),
    "redact": Case(ENTITIES),
    "strict-score": Case(ENTITIES, "", peers.SEQEVAL),
    "lenient-score": Case(ENTITIES, "", peers.NERVALUATE),
    "muc-score": Case(ENTITIES, "", peers.NERVALUATE),
    "ace-score": Case(ENTITIES),
    "diff-score": Case(ENTITIES, "", peers.NERVALUATE),
    "agreement-score": Case(ENTITIES, "", peers.KAPPA),
    "word-score": Case(ENTITIES, "", peers.WORD_F1),
    "lemma-score": Case(WORDS),
    "tag-score": Case(WORDS),
    "normal-score": Case(NAMES),
    "link-score": Case(LINKS),
    "chain-score": Case(CHAINS),
    "cluster-score": Case(CHAINS),
}


def can_run(name: str) -> bool:
    return name != "transformer-ner" or find_spec("torch") is not None


def _file(name: str, steps: str, language: str) -> Path:
    template = Template(f'<pipeline name="{name}">{steps}</pipeline>')
    values = {key: RESOURCES[key](language) for key in template.get_identifiers() if key in RESOURCES}
    tagged = language if language in CASES["tagger"].languages else "nl"
    file = SCRATCH / f"{name}-{language}.xml"
    file.write_text(template.substitute(values, language=language, tagged=tagged))
    return file


def pipeline_file(name: str, language: str) -> Path:
    """The module after those that it needs."""
    case = CASES[name]
    return _file(name, f"{case.before}<{name} {case.settings}>{case.inside}</{name}>", language)


@cache
def _preparing(steps: str, language: str, with_gold: bool) -> Callable[[str], Document]:
    modules = Application.load(_file("before", steps, language)).pipeline.modules if steps else []

    def prepare(text: str) -> Document:
        doc = Document(text)
        for module in modules:
            module.process(doc)
        return _with_gold(doc) if with_gold else doc

    return prepare


def _with_gold(doc: Document) -> Document:
    """What was found, without every fifth entity."""
    for place, entity in enumerate(doc.entities):
        if place % 5:
            doc.add(entity.type, entity.start, entity.end, entity.features, GOLD)
    tokens = doc.layer("Token")
    if names := [name for name in ("lemma", "upos", "feats") if name in tokens.feature_names]:
        doc.add_layer("Token", *tokens.spans, {name: tokens.column(name) for name in names}, GOLD)
    return doc


def _score(evaluator: Evaluator, docs: list[Document]) -> object:
    """As `evaluate` does: counts for each document, and one set of figures."""
    counts = Counter()
    for doc in docs:
        counts.update(evaluator.count(doc))
    return evaluator.scores(counts)


def _systems(name: str, language: str) -> list[System]:
    case, prepare = CASES[name], _preparing(CASES[name].before, language, name.endswith("-score"))
    forget_morphologies()  # Modules share a model's caches.
    module = Application.load(pipeline_file(name, language)).pipeline.modules[-1]
    theirs = case.peer and case.peer.load(language)

    def ours(batch: Batch) -> Job:
        docs = list(map(prepare, batch))
        return partial(_score, module, docs) if isinstance(module, Evaluator) else lambda: list(map(module.run, docs))

    return [ours, lambda batch: theirs(list(map(prepare, batch)))] if theirs else [ours]


def run(*only: str) -> None:
    for name, languages in chosen(filter(can_run, BUILT_IN), only):
        case, patience = CASES[name], 1.0 if name in _WITH_CACHES else 0.15
        results = {own: measure(own, _systems(name, own), patience) for own in languages if own in case.languages}
        if results:
            report_matrix("Module", f"`{name}`", case.peer.name if case.peer else "", results)
