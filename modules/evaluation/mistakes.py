"""A recogniser's mistakes in their context, for the error report."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from ...pipeline import GOLD, Document
from ..entities.labels import canonical
from ..formats.viewer.page import viewer_json
from .comparison import Comparison, Entity, best_pairs, gold_names, same_type
from .evaluator import Counts

_CONTEXT = 70
_MAX_SHOWN = 300


class Mention(NamedTuple):
    start: int
    end: int
    type: str
    before: str
    text: str
    after: str


class Findings(NamedTuple):
    """Of one document."""

    counts: Counts
    mistakes: list[tuple[Mention | None, Mention | None]]
    """The gold entity and what was found in its place."""
    shown: bytes
    """Its text and entities, for the viewer."""


def find_mistakes(doc: Document) -> Findings:
    comparison = Comparison(doc)
    missed, spurious = comparison.missed(), comparison.spurious()
    pairs = best_pairs(missed, spurious, lambda gold, found: 1 + 2 * (gold[:2] == found[:2]) + same_type(gold, found))
    paired_gold, paired_found = ({pair[side] for pair in pairs} for side in (0, 1))
    alone: list[Any] = [(gold, None) for gold in missed if gold not in paired_gold]
    alone += [(None, found) for found in spurious if found not in paired_found]

    def mention(entity: Entity | None) -> Mention | None:
        if entity is None:
            return None
        start, end, text = entity[0], entity[1], doc.text
        shown = text[start : min(end, start + _MAX_SHOWN)]
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        if start > _CONTEXT:
            before = "… " + before.split(" ", 1)[-1]
        if end + _CONTEXT < len(text):
            after = after.rsplit(" ", 1)[0] + " …"
        return Mention(*entity, before, shown, after)

    mistakes = [(mention(gold), mention(found)) for gold, found in pairs + alone]
    return Findings(comparison.totals(), mistakes, viewer_json(_compared(doc, missed, spurious)) if mistakes else b"")


def _compared(doc: Document, missed: list[Entity], spurious: list[Entity]) -> Document:
    """The right entities once, in the default set, and the others in the sets `Gold` and `Found`."""
    shown = Document(doc.text, doc.name)
    shown.entity_types = doc.entity_types
    for set_name, wrong, target in (("", spurious, "Found"), (GOLD, missed, "Gold")):
        spans = {(start, end, canonical(type)): type for start, end, type in wrong}
        for entity in doc.entities_in(set_name):
            type = spans.get((entity.start, entity.end, canonical(entity.type)))
            if type or not set_name:
                shown.add(type or entity.type, entity.start, entity.end, entity.features, target if type else "")
    return shown


def summary(findings: Iterable[Findings], unscored: Collection[str]) -> dict[str, Any]:
    """As report.js takes it: the confusion matrix, and the mistakes in groups, the most frequent first.

    The matrix holds the pairs of equal spans. Its label for no entity is the empty string.
    """
    findings, counts = list(findings), Counter[Any]()
    for own in findings:
        counts.update(own.counts)
    names = gold_names(counts)

    def name(type: str) -> str:
        return names.setdefault(canonical(type), type)

    matrix: Counter[tuple[str, str]] = Counter()
    for key, count in counts.items():
        if key[0] == "correct":
            matrix[name(key[1]), name(key[1])] += count
    groups: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
    for number, own in enumerate(own for own in findings if own.mistakes):
        for gold, found in own.mistakes:
            found = None if found is None or found.type in unscored else found
            if not (mention := gold or found):
                continue
            types = tuple(name(side.type) if side else "" for side in (gold, found))
            is_one_span = not (gold and found) or gold[:2] == found[:2]
            matrix.update([(types[0], types[1])] if is_one_span else [(types[0], ""), ("", types[1])])
            kind = (
                "False alarm" if not gold else "Missed" if not found else "Wrong type" if is_one_span else "Wrong span"
            )
            groups[kind, *types, *(side.text if side else "" for side in (gold, found))].append([number, *mention])
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    return {
        "types": [
            [type, key] for key, type in sorted(names.items(), key=lambda named: (-counts["gold", named[1]], named))
        ],
        "matrix": [[*cell, count] for cell, count in matrix.items()],
        "groups": [[*group, cases] for group, cases in ranked],
    }
