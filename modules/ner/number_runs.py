"""Picks the few tokens where a rule of `numbers.jape` could match, so that the grammar need not read the rest."""

import numpy as np

from ..kernels.characters import DIGIT, LETTER, characters
from ..kernels.compiler import Array, kernel

_NUMERAL, _UNIT, _CUE = 1, 2, 4
ROLES = {
    "numeral": _NUMERAL,
    **dict.fromkeys(("currency", "percent"), _UNIT),
    **dict.fromkeys(("month", "yearCue", "halfDay", "oclock", "hours"), _CUE),
}
"""By a Lookup's kind. A numeral matches only with a unit, and plain digits with a unit, a cue or more digits."""


def number_runs(codes: Array, tokens: tuple[Array, Array], lookups: Array, roles: Array) -> tuple[Array, Array] | None:
    """The rows of tokens and of `lookups` that are left, if any. `roles` is by meaning."""
    kept_tokens, lookups = np.empty((2, len(tokens[0])), np.int32), lookups.copy()
    token_count, lookup_count = _keep(codes, characters().classes, *tokens, lookups, roles, kept_tokens)
    return (kept_tokens[:, :token_count], lookups[:, :lookup_count]) if token_count else None


@kernel
def _keep(
    codes: Array, classes: Array, starts: Array, ends: Array, lookups: Array, roles: Array, kept: Array
) -> tuple[int, int]:
    """A run is of tokens that rules can read, and the one that ends it. Kept lookups move to the front."""
    tokens = kept_tokens = read = written = kept_lookups = covered = seen = figures = 0
    for token in range(len(starts)):
        start, end = starts[token], ends[token]
        code = codes[start] if start < end else 0
        while read < lookups.shape[1] and lookups[0, read] < end:
            covered, seen = max(covered, lookups[1, read]), seen | roles[lookups[2, read]]
            for row in range(3):
                lookups[row, written] = lookups[row, read]
            read, written = read + 1, written + 1
        # Rules read words through Lookups. Cut to its first letter, a word is seldom new to JAPE's cache.
        kept[0, tokens], kept[1, tokens] = start, start + 1 if classes[code] & LETTER else end
        tokens += 1
        if classes[code] & DIGIT:
            figures += 1
            for at in range(start + 1, end):
                figures += not classes[codes[at]] & DIGIT
        is_readable = (
            classes[code] & DIGIT or start < covered or code == ord("-") or code == ord(",") or code == ord(":")
        )
        if not is_readable or token == len(starts) - 1:
            if figures > 1 or (figures and seen & (_UNIT | _CUE)) or (seen & _NUMERAL and seen & _UNIT):
                kept_tokens, kept_lookups = tokens, written
            tokens, written, seen, figures = kept_tokens, kept_lookups, 0, 0
    return kept_tokens, kept_lookups
