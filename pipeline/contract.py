"""The contract test. A module's author calls `check_module` from a test of their own."""

import pickle
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from msgspec import json

from .document import GOLD, Document
from .module import Module
from .parameters import parameters_of
from .pipeline import Pipeline

TEXTS = (
    "",
    " \r\n\t ",
    "x",
    "Dr. Ada Lovelace paid $4.50 to Acme Corp. in Prague on 3 May 2020. SHE DIDN'T STAY!",
    "Title\r\n\r\nPříliš žluťoučký kůň 👩‍👩‍👧 cafe\u0301 東京 𝔘𝔫𝔦 \x00 <b>&amp;</b> https://example.org/a?b=1",
    "word " * 3000,
    "a" * 3000,
)

_Layers = dict[tuple[str, str], list[tuple[int, int, dict[str, Any]]]]


def check_module(module: Module, before: Sequence[Module] = (), texts: Iterable[str] = ()) -> None:
    """Raises AssertionError, naming the broken rule, unless the module keeps the contract.

    `before` are the modules that supply its inputs. Give `texts` on which it has work to do.
    """
    name = type(module).__name__
    _require(bool(module.description()), f"{name} has no docstring")
    for parameter in parameters_of(type(module)).values():
        _require(bool(parameter.help), f"{name}'s parameter '{parameter.name}' has no help text")
    Pipeline([*before, module])
    samples = [*TEXTS, *texts]

    def prepared(text: str) -> Document:
        doc = Pipeline(before).process(Document(text))
        doc.add("Gold", 0, len(text), {"kept": True}, set=GOLD)
        return doc

    def result(text: str, processor: Module = module) -> _Layers:
        doc = processor.run(prepared(text))
        for annotation in (annotation for set_name in doc.set_names for annotation in doc.annotations(set=set_name)):
            _require(0 <= annotation.start <= annotation.end <= len(doc.text), f"{annotation} is outside the text")
        return _layers(doc)

    expected = [result(text) for text in samples]
    for text, layers in zip(samples, expected, strict=True):
        _check_changes(module, _layers(prepared(text)), layers)
    again = [result(text) for text in reversed(samples)][::-1]
    _require(again == expected, f"{name} gives other results the second time, so it keeps state or is random")
    with ThreadPoolExecutor(4) as pool:
        _require(list(pool.map(result, samples * 4)) == expected * 4, f"{name} gives other results in several threads")
    copy = pickle.loads(pickle.dumps(module))
    _require([result(text, copy) for text in samples] == expected, f"a pickled copy of {name} gives other results")


def _check_changes(module: Module, before: _Layers, after: _Layers) -> None:
    name, declared = type(module).__name__, set(module.outputs)
    for set_name, kind in before.keys() | after.keys():
        old, new = before.get((set_name, kind), []), after.get((set_name, kind), [])
        for _, _, features in new:
            try:
                json.encode(features)
            except TypeError:
                raise AssertionError(f"{name} gave a {kind} features that are not JSON: {features}") from None
        if old == new or "*" in declared or (kind in declared and set_name != GOLD):
            continue
        own = {output.partition(".")[2] for output in declared if output.startswith((f"{kind}.", "*."))}
        old, new = ([(s, e, {n: v for n, v in f.items() if n not in own}) for s, e, f in rows] for rows in (old, new))
        _require(old == new, f"{name} changed {kind} in the set '{set_name}', which its outputs do not declare")


def _layers(doc: Document) -> _Layers:
    return {
        (name, layer.type): [(a.start, a.end, dict(a.features)) for a in layer]
        for name in doc.set_names
        for layer in doc.layers(name)
    }


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise AssertionError(complaint)
