"""The string similarities of Konkol (2015, chapter 9), all computed in one pass over a pair of strings.

The first string is given as masks: bit i of `masks[letter]` says that its letter i is that one. The edit distances
(Myers 1999, Hyyrö 2003) and the longest common subsequence (Hyyrö 2004) then take a few operations a letter.
"""

from typing import Literal, get_args

from ..kernels.compiler import Array, compiled, inlined

Similarity = Literal[
    "levenshtein",
    "damerau",
    "jaro-winkler",
    "jaccard-1",
    "jaccard-2",
    "jaccard-3",
    "overlap-1",
    "overlap-2",
    "overlap-3",
    "dice-1",
    "dice-2",
    "dice-3",
    "prefix-max",
    "prefix-min",
    "lcs-max",
    "lcs-min",
]
SIMILARITIES: tuple[str, ...] = get_args(Similarity)
SIMILARITY_COUNT = len(SIMILARITIES)
LEVENSHTEIN, DAMERAU, _JARO_WINKLER, _JACCARD, _OVERLAP, _DICE, _PREFIX, _LCS = 0, 1, 2, 3, 6, 9, 12, 14


@compiled
def compare(masks: Array, offset: int, size: int, other: Array, out: Array) -> int:
    """Writes the similarities of `other` to the `size` masked letters from `offset`, and returns Damerau's distance."""
    other_size, full, top = len(other), (1 << size) - 1, 1 << (size - 1)
    shorter, longer = min(size, other_size), max(size, other_size)
    rises = swapped_rises = uncommon = unused_1 = unused_2 = unused_3 = full
    falls = swapped_falls = diagonal = previous = ends_2 = 0
    distance = swapped_distance = size
    prefix = shared_1 = shared_2 = shared_3 = 0
    reach, matched, other_matched, matches = max(longer // 2 - 1, 0), 0, 0, 0
    for at in range(other_size):
        here = (masks[other[at]] >> offset) & full
        prefix += prefix == at and (here >> at) & 1

        same = (((here & rises) + rises) ^ rises) | here | falls
        rises, falls, change = _next_column(same, rises, falls, top, full)
        distance += change
        swaps = ((~diagonal & here) << 1) & previous
        diagonal = (((here & swapped_rises) + swapped_rises) ^ swapped_rises) | here | swapped_falls | swaps
        swapped_rises, swapped_falls, change = _next_column(diagonal, swapped_rises, swapped_falls, top, full)
        swapped_distance += change

        kept = uncommon & here
        uncommon = ((uncommon + kept) | (uncommon - kept)) & full

        # Each n-gram that ends here uses up one equal n-gram of the first string.
        ends_3 = here & (ends_2 << 1)
        ends_2, previous = here & (previous << 1), here
        unused_1, shared_1 = unused_1 ^ _lowest(here & unused_1), shared_1 + (here & unused_1 != 0)
        unused_2, shared_2 = unused_2 ^ _lowest(ends_2 & unused_2), shared_2 + (ends_2 & unused_2 != 0)
        unused_3, shared_3 = unused_3 ^ _lowest(ends_3 & unused_3), shared_3 + (ends_3 & unused_3 != 0)

        near = here & ~matched & ((1 << min(at + reach + 1, size)) - 1) & -(1 << max(at - reach, 0))
        matched |= _lowest(near)
        other_matched |= (near != 0) << at
        matches += near != 0
    misplaced = 0
    for at in range(other_size):
        if (other_matched >> at) & 1:
            misplaced += (masks[other[at]] >> offset) & _lowest(matched) == 0
            matched &= matched - 1
    jaro = (matches / size + matches / other_size + 1 - misplaced // 2 / matches) / 3 if matches else 0.0
    common = size
    while uncommon:
        uncommon, common = uncommon & (uncommon - 1), common - 1
    out[LEVENSHTEIN], out[DAMERAU] = 1 - distance / longer, 1 - swapped_distance / longer
    out[_JARO_WINKLER] = jaro + min(prefix, 4) * 0.1 * (1 - jaro) if jaro > 0.7 else jaro
    for n, shared in enumerate((shared_1, shared_2, shared_3)):
        if shorter > n:
            total = size + other_size - 2 * n
            out[_JACCARD + n], out[_OVERLAP + n] = shared / (total - shared), shared / (shorter - n)
            out[_DICE + n] = 2 * shared / total
        else:
            out[_JACCARD + n] = out[_OVERLAP + n] = out[_DICE + n] = distance == 0
    out[_PREFIX], out[_PREFIX + 1] = prefix / longer, prefix / shorter
    out[_LCS], out[_LCS + 1] = common / longer, common / shorter
    return swapped_distance


@inlined
def _lowest(bits: int) -> int:
    return bits & -bits


@inlined
def _next_column(same: int, rises: int, falls: int, top: int, full: int) -> tuple[int, int, int]:
    """Where the next column of the distance table rises and falls, and how its last cell differs from this one's."""
    grows, shrinks = falls | ~(same | rises), same & rises
    change = (grows & top != 0) - (shrinks & top != 0)
    grows = (grows << 1) | 1
    return ((shrinks << 1) | ~(same | grows)) & full, grows & same & full, change
