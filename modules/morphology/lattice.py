"""The tags that each token may have, and the averaged perceptron (Collins 2002) that picks a path through them."""

from typing import NamedTuple

import numpy as np

from ..kernels.characters import Characters
from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.hashing import SEED, extend, finish
from ..kernels.lanes import prefetch_rows
from .analyser import MAX_TAGS, Analyser, read_letters, tags_of
from .word_types import MAX_WORD, WordTypes, key_of, make_room, number_of

WEIGHTS = 1 << 18
"""Features are hashed into so many places."""
OPENS_SENTENCE, FIRST_WORD = 1, 2
"""The bits of a token's position."""
_MASK = WEIGHTS - 1
_WORD, _LAST_2, _LAST_3, _FIRST_2, _KEYS = range(5)
_FEATURES = 9
_BEAM = 30.0
_COARSE = 1 << 12


class Lattice(NamedTuple):
    """By word type. Type 0 stands before and after a sentence."""

    counts: Array
    tags: Array
    shares: Array
    is_known: Array
    keys: Array
    letters: Array


class Paths(NamedTuple):
    """Scratch space for decoding."""

    scores: Array
    back: Array
    features: Array


def make_lattice(types: int) -> Lattice:
    return Lattice(
        np.zeros(types, np.int32),
        np.zeros((types, MAX_TAGS), np.int32),
        np.zeros((types, MAX_TAGS), np.float32),
        np.zeros(types, np.bool_),
        np.zeros((types, _KEYS), np.uint32),
        np.zeros(MAX_WORD, np.uint32),
    )


def make_paths(tokens: int) -> Paths:
    return Paths(np.zeros((2, MAX_TAGS)), np.zeros((tokens, MAX_TAGS), np.uint8), np.zeros(_FEATURES, np.int64))


@kernel
def fill_lattice(
    codes: Array,
    tokens: tuple[Array, Array, Array],
    analyser: Analyser,
    characters: Characters,
    types: WordTypes,
    lattice: Lattice,
    numbers: Array,
) -> None:
    """`tokens` are starts, ends and parts of speech. Writes their types to `numbers`, and analyses the new ones."""
    starts, ends, upos = tokens
    make_room(types, len(starts))
    type = types.size[0]
    for token in range(len(starts)):
        types.keys[token] = key_of(types, codes, starts[token], ends[token], upos[token])
    for token in range(len(starts)):
        numbers[token] = own = number_of(types, types.keys[token])[0]
        prefetch_rows(lattice.counts, own, 1)
        prefetch_rows(lattice.tags, own, 1)
        prefetch_rows(lattice.shares, own, 1)
        prefetch_rows(lattice.keys, own, 1)
    for token in range(len(starts)):
        if numbers[token] > type:
            type, letters = type + 1, lattice.letters
            length, shape = read_letters(characters, codes, starts[token], ends[token], letters)
            found = tags_of(analyser, letters, length, shape, upos[token], lattice.tags[type], lattice.shares[type])
            lattice.counts[type], lattice.is_known[type] = found
            lattice.keys[type, _WORD] = _key(letters, 0, length, 0)
            lattice.keys[type, _LAST_2] = _key(letters, max(length - 2, 0), length, 1 + shape)
            lattice.keys[type, _LAST_3] = _key(letters, max(length - 3, 0), length, 8)
            lattice.keys[type, _FIRST_2] = _key(letters, 0, min(length, 2), 9 + shape)


@inlined
def _key(letters: Array, start: int, end: int, salt: int) -> int:
    state = extend(SEED, salt)
    for at in range(start, end):
        state = extend(state, letters[at])
    return finish(state) >> np.uint64(32)


@inlined
def _describe(lattice: Lattice, numbers: Array, positions: Array, token: int, features: Array) -> None:
    keys, own = lattice.keys, numbers[token]
    before = 0 if token == 0 or positions[token] & OPENS_SENTENCE else numbers[token - 1]
    earlier = 0 if before == 0 or token == 1 or positions[token - 1] & OPENS_SENTENCE else numbers[token - 2]
    after = 0 if token + 1 == len(numbers) or positions[token + 1] & OPENS_SENTENCE else numbers[token + 1]
    features[0], features[1] = keys[own, _WORD], keys[own, _LAST_2]
    features[2], features[3] = keys[own, _LAST_3], keys[own, _FIRST_2]
    features[4], features[5] = keys[before, _WORD] * 3 + 20_011, keys[after, _WORD] * 5 + 40_009
    features[6], features[7] = keys[before, _LAST_2] * 7 + 60_013, keys[after, _LAST_2] * 9 + 80_021
    features[8] = keys[earlier, _WORD] * 11 + 100_003


@inlined
def _weight(weights: Array, place: int, change: float) -> float:
    """Training passes a matrix: the weights, their sums for averaging, and the time."""
    place = np.uint64(place & _MASK)  # pyright: ignore[reportAssignmentType]
    if change:
        weights[0, place] += change
        weights[1, place] += change * weights[2, 0]
    return weights[0, place]


@inlined
def _emission(weights: Array, classes: Array, lattice: Lattice, type: int, place: int, features: Array, change: float):
    tag = lattice.tags[type, place]
    share, coarse = lattice.shares[type, place], _COARSE + classes[np.uint64(tag), 1]
    grade = (
        (share > 0.01) + (share > 0.03) + (share > 0.1) + (share > 0.2) + (share > 0.4) + (share > 0.7) + (share > 0.9)
    )
    total = 2 * _weight(weights, 120_011 + 2 * grade + lattice.is_known[type], change)
    for feature in range(_FEATURES):
        total += _weight(weights, features[feature] + (tag if feature < 5 else coarse), change)
    return total + _weight(weights, features[4] + coarse, change)


@inlined
def _transition(weights: Array, classes: Array, before: int, tag: int, change: float) -> float:
    one, other = classes[np.uint64(before)], classes[np.uint64(tag)]
    agree = one[2] == other[2]
    return (
        _weight(weights, before * 40_503 + tag, change)
        + _weight(weights, 150_001 + one[1] * 131 + other[1], change)
        + _weight(weights, 200_003 + (one[0] * 2 + agree) * 37 + other[0], change)
    )


@compiled
def _best_path(
    weights: Array,
    classes: Array,
    lattice: Lattice,
    numbers: Array,
    positions: Array,
    paths: Paths,
    path: Array,
    beam: float,
):
    """Fills `path` with places in the lattice. Paths that fall more than `beam` behind the best are dropped."""
    scores, earlier, count, top = paths.scores, 0, 1, 0.0
    scores[1, 0] = 0
    for token in range(len(numbers)):
        type, old, new = numbers[token], scores[~token & 1], scores[token & 1]
        size, least, top = lattice.counts[type], top - beam, -np.inf
        tags, back = lattice.tags[type], paths.back[token]
        is_linked = token > 0 and not positions[token] & OPENS_SENTENCE and count + size > 2
        for place in range(size):
            new[place] = -np.inf
        for other in range(count):
            before, so_far = lattice.tags[earlier, other], old[other]
            for place in range(size if so_far >= least else 0):
                score = so_far + (_transition(weights, classes, before, tags[place], 0.0) if is_linked else 0)
                back[place] += (other - back[place]) * (score > new[place])  # A branch would be mispredicted.
                new[place] = max(score, new[place])
        if size > 1:
            _describe(lattice, numbers, positions, token, paths.features)
        for place in range(size):
            if size > 1:
                new[place] += _emission(weights, classes, lattice, type, place, paths.features, 0.0)
            top = max(top, new[place])
        earlier, count = type, size
    place, last = 0, ~len(numbers) & 1
    for other in range(count):
        place = other if scores[last, other] > scores[last, place] else place
    for token in range(len(numbers) - 1, -1, -1):
        path[token], place = place, paths.back[token, place]


@kernel
def perceptron_path(
    weights: Array, classes: Array, lattice: Lattice, numbers: Array, positions: Array, paths: Paths, tags: Array
) -> None:
    _best_path(weights, classes, lattice, numbers, positions, paths, tags, _BEAM)
    for token in range(len(tags)):
        tags[token] = lattice.tags[numbers[token], tags[token]]


@kernel
def perceptron_epoch(
    weights: Array,
    classes: Array,
    lattice: Lattice,
    corpus: tuple[Array, Array, Array],
    spans: Array,
    paths: Paths,
    path: Array,
) -> None:
    """`corpus` is each token's type, its position, and its gold tag's place."""
    for sentence in range(len(spans)):
        first, stop = spans[sentence, 0], spans[sentence, 1]
        numbers, positions, gold = corpus[0][first:stop], corpus[1][first:stop], corpus[2][first:stop]
        _best_path(weights, classes, lattice, numbers, positions, paths, path, np.inf)
        weights[2, 0] += 1
        for token in range(stop - first):
            is_wrong, type = path[token] != gold[token], numbers[token]
            if is_wrong or (token and path[token - 1] != gold[token - 1]):
                _describe(lattice, numbers, positions, token, paths.features)
                for side in range(2):
                    own, change = (path, -1.0) if side else (gold, 1.0)
                    if is_wrong:
                        _emission(weights, classes, lattice, type, own[token], paths.features, change)
                    if token:
                        before = lattice.tags[numbers[token - 1], own[token - 1]]
                        _transition(weights, classes, before, lattice.tags[type, own[token]], change)
