"""Reads entities and their confidences off the best path, in compiled code."""

from typing import Any, NamedTuple

import numpy as np

from ...pipeline import Document
from ..entities.tags import Labels
from ..kernels.compiler import Array, compiled, kernel
from ..labelling.labeller import TaggingKernel
from ..labelling.scoring import Spans, Tagger, Workspace, score, sequence_stop
from ..learning.chain import Chain, Trellis, run_probability, sum_paths, viterbi
from .confidence import STEPS, Calibration
from .entities import add_entities


class Reading(NamedTuple):
    """How a path's labels become entities."""

    joins: Array
    corrected: Array
    """`Calibration.table`"""


def make_reading(labels: Labels, calibration: Calibration | None = None) -> Reading:
    return Reading(labels.joins(), (calibration or Calibration()).table())


def room_for_entities(tokens: int) -> Array:
    """Kernels write a row of (type, start, end, confidence in steps) for each."""
    return np.empty((tokens, 4), np.int32)


def add_found(doc: Document, found: Array, types: tuple[str, ...], source: str) -> None:
    doc.entity_types.update(types)
    by_type: dict[int, tuple[list[int], list[int], list[Any]]] = {}
    for number, start, end, confidence in found.tolist():
        starts, ends, confidences = by_type.get(number) or by_type.setdefault(number, ([], [], []))
        starts.append(start)
        ends.append(end)
        confidences.append(confidence / STEPS)
    for number, (starts, ends, confidences) in by_type.items():
        add_entities(doc, types[number], starts, ends, {"confidence": confidences, "source": [source] * len(starts)})


@compiled
def _read_entities(chain: Chain, trellis: Trellis, reading: Reading, starts: Array, ends: Array, found: Array) -> int:
    """Returns how many rows of `found` it wrote."""
    path, length, outside, first, stop = trellis.path, len(starts), chain.labels - 1, 0, len(starts)
    viterbi(chain, trellis, length)
    while first < length and path[first] == outside:
        first += 1
    if first == length:
        return 0
    while path[stop - 1] == outside:
        stop -= 1
    sum_paths(chain, trellis, length, first, min(stop + 1, length))
    count, joins, prefixes = 0, reading.joins, len(reading.joins)
    while first < stop:
        last = first
        if path[first] != outside:
            type = path[first] // prefixes
            low = type * prefixes
            while last + 1 < stop and 0 <= path[last + 1] - low < prefixes and path[last + 1] != outside:
                if not joins[path[last] - low, path[last + 1] - low]:
                    break
                last += 1
            confidence = run_probability(chain, trellis, length, first, last, low, joins)
            found[count, 0], found[count, 1], found[count, 2] = type, starts[first], ends[last]
            found[count, 3] = reading.corrected[np.int32(min(confidence, 1.0) * STEPS + 0.5) if confidence > 0 else 0]
            count += 1
        first = last + 1
    return count


@TaggingKernel
def find_entities(
    codes: Array, tokens: Spans, sentences: Spans, given: Array, tagger: Tagger, work: Workspace, out: tuple
) -> int:
    """`out` is a `Reading` and the room for entities. Returns how many it found."""
    (starts, ends), (reading, found) = tokens, out
    count = first = edge = 0
    while first < len(starts):
        stop, edge = sequence_stop(starts, first, sentences, edge)
        score(codes, tokens, given, first, stop, tagger, work)
        count += _read_entities(
            tagger.chain, work.trellis, reading, starts[first:stop], ends[first:stop], found[count:]
        )
        first = stop
    return count


@kernel
def entities_of_scores(
    scores: Array, tokens: Spans, sentences: Spans, chain: Chain, trellis: Trellis, out: tuple
) -> int:
    """As `find_entities`, from scores[token, label]."""
    (starts, ends), (reading, found) = tokens, out
    count = first = edge = 0
    while first < len(starts):
        stop, edge = sequence_stop(starts, first, sentences, edge)
        for token in range(first, stop):
            for label in range(chain.labels):
                trellis.emissions[token - first, label] = scores[token, label]
        count += _read_entities(chain, trellis, reading, starts[first:stop], ends[first:stop], found[count:])
        first = stop
    return count
