"""Matches that look good to the classifier, but that are mostly wrong in running text with a user's list.

Its training lists hold most of what their texts mention. A user's list holds little of it.
"""

from ..kernels.compiler import compiled, inlined
from .kinds import LOCATION, ORGANIZATION
from .lexicon import FEMALE, GENERIC, MALE
from .names import INFLECTED, LIGHT, Names, Record, is_acronym, relation, shared_start

_LONG_WORD = 9
"""Places with shorter names are often a letter or two apart: Iran and Iraq, Niger and Nigeria."""


@inlined
def _first_weighty(names: Names, head: Record) -> Record:
    at = head.first
    while at < head.first + head.count - 1 and names.words[at].flags & LIGHT:
        at += 1
    return names.words[at]


@compiled
def is_doubtful(mentions: Names, head: Record, kind: int, is_misc: bool, names: Names, other: Record) -> bool:
    if head.weighty != 1:
        is_part = head.weighty < other.weighty and head.size + 1 < other.size  # Not merely without a space.
        # New York is not the New York Times, nor Apple Music Apple.
        return (is_part and (is_misc or kind == LOCATION)) or (is_misc and other.weighty == 1)
    word, own = _first_weighty(mentions, head), _first_weighty(names, other)
    is_first = relation(word, own, shared_start(mentions.letters, word, names.letters, own)) >= INFLECTED
    if is_acronym(word) or is_acronym(own):
        return False
    if other.weighty <= 1:
        return not is_first and (is_misc or (kind == LOCATION and min(word.size, own.size) < _LONG_WORD))
    if is_misc or kind == LOCATION:  # Neither American nor America is the Bank of America.
        return True
    is_bare_first_name = word.flags & (MALE | FEMALE) != 0 and head.count == 1 and kind != ORGANIZATION
    return is_bare_first_name or word.flags & GENERIC != 0 or (kind == ORGANIZATION and not is_first)
