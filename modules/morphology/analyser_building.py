"""Builds the dictionary and the guesser from counts of analysed words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from ...pipeline.document import code_points
from . import analyser as a
from .lexicon import Lexicon, build_lexicon, common_prefix
from .word_types import MAX_WORD, fold

JOINER = "_"
"""Between the parts of a compound's lemma, in the Dutch treebanks."""
_TAG_ENDING, _EDIT_CONTEXT, _LONGEST_CUT = 5, 3, 8
_EDITS_PER_ENDING = 4
_MIN_TYPES = 3
_SMOOTHING = 3.0

Tag = tuple[str, str]
"""A part of speech and its features."""
WordList = Iterable[tuple[str, str]] | a.Analyser
"""Forms with their lemmas, or an analyser that has them."""


class Analysis(NamedTuple):
    word: str
    shape: int
    tag: int
    lemma: str


def casing_of(lemma: str) -> int:
    return (
        a.SMALL
        if lemma == fold(lemma)
        else a.TITLE
        if lemma[1:] == fold(lemma[1:]) and lemma[0].isupper()
        else a.AS_WRITTEN
    )


def tag_classes(tags: Sequence[Tag]) -> np.ndarray:
    def numbered(with_upos: bool, *names: str) -> list[int]:
        keys = [
            (upos * with_upos, *(f for f in feats.split("|") if f.partition("=")[0] in names)) for upos, feats in tags
        ]
        numbers = {key: number for number, key in enumerate(sorted(set(keys)), 1)}
        return [numbers[key] for key in keys]

    columns = numbered(True), numbered(True, "Case", "VerbForm"), numbered(False, "Case", "Gender", "Number")
    return np.array(columns, np.int32).T.copy()


class AnalyserBuilder:
    """The analysers that one builder makes number their tags and edits alike."""

    def __init__(self, tags: Sequence[Tag], word_list: WordList) -> None:
        self.tag_classes = tag_classes(tags)
        self._upos = self.tag_classes[:, 0].tolist()
        self._changes = {(0, ""): 0}
        if isinstance(word_list, a.Analyser):
            added = word_list.additions.tobytes().decode("utf-32-le", "surrogatepass")
            rows = enumerate(word_list.changes.tolist())
            self._changes = {(cut, added[start:stop]): number for number, (cut, start, stop) in rows}
            self._word_list = word_list.word_list
            return
        listed: dict[str, dict[tuple[int, ...], None]] = defaultdict(dict)
        for form, lemma in word_list:
            if len(form) <= MAX_WORD and 0 < len(lemma) <= MAX_WORD:
                casing = casing_of(lemma)
                listed[fold(form)][self._edit(fold(form), fold(lemma)), casing, int(form != fold(form))] = None
                listed[fold(lemma)][0, casing, int(casing != a.SMALL)] = None
        self._word_list = build_lexicon({form: sorted(entries) for form, entries in listed.items()}, 3)

    def _edit(self, form: str, lemma: str) -> int:
        front, kept = 0, common_prefix(form, lemma)
        for other in range(1, a.FRONTS if kept < 3 else 0):
            if (length := common_prefix(form[other:], lemma)) >= max(kept + 1, 3):
                front, kept = other, length
        change = self._changes.setdefault((len(form) - front - kept, lemma[kept:]), len(self._changes))
        return a.FRONTS * change + front

    def build(self, counts: Mapping[Analysis, int]) -> a.Analyser:
        forms: dict[str, Counter[tuple[int, ...]]] = defaultdict(Counter)
        lemmas: dict[str, set[tuple[int, int]]] = defaultdict(set)
        pairs: dict[tuple[str, str, int], int] = {}
        for (word, shape, tag, lemma), count in counts.items():
            form, edit = fold(word)[-MAX_WORD:], a.NO_EDIT
            if lemma:
                edit = pairs[form, fold(lemma), self._upos[tag]] = self._edit(form, fold(lemma))
                lemmas[fold(lemma)].add((self._upos[tag], casing_of(lemma)))
            forms[form][tag, edit, casing_of(lemma), shape] += count
        fronts = Counter(form[: edit % a.FRONTS] for (form, _, _), edit in pairs.items())
        parts, edit_endings = self._parts(pairs), self._edit_endings(pairs)
        bounds = np.cumsum([0, *(len(added) for _, added in self._changes)])
        return a.Analyser(
            build_lexicon({form: [(*entry, n) for entry, n in own.most_common()] for form, own in forms.items()}, 5),
            self._tag_endings(forms),
            edit_endings,
            build_lexicon({lemma: sorted(entries) for lemma, entries in lemmas.items()}, 2),
            build_lexicon({front: [(1,)] for front, count in fronts.items() if front and count >= 10}, 1),
            parts,
            self._word_list,
            np.array([[cut for cut, _ in self._changes], bounds[:-1], bounds[1:]], np.int32).T.copy(),
            code_points("".join(added for _, added in self._changes)).copy(),
            self.tag_classes,
        )

    def _tag_endings(self, forms: Mapping[str, Iterable[tuple[int, ...]]]) -> Lexicon:
        """Counts types, as unknown words are like rare ones. Each ending is smoothed towards the next shorter one."""
        level: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for form, entries in forms.items():
            for tag, shape in dict.fromkeys((entry[a.TAG], entry[a.SHAPE]) for entry in entries):
                for upos in (a.ANY, self._upos[tag]):
                    level[chr(upos)].append((chr(upos) + chr(shape) + form[: -_TAG_ENDING - 1 : -1], tag))
        shares: dict[str, list[tuple[int, float]]] = {}
        while level:
            longer = defaultdict(list)
            for key, words in level.items():
                if len(words) < _MIN_TYPES and len(key) > 1:
                    continue
                counts: Counter[int] = Counter(tag for _, tag in words)
                for tag, share in shares.get(key[:-1], ()):
                    counts[tag] += _SMOOTHING * share  # pyright: ignore[reportArgumentType]
                shares[key] = [(tag, n / (len(words) + _SMOOTHING)) for tag, n in counts.most_common(a.MAX_TAGS)]
                for word in words:
                    if len(word[0]) > len(key):
                        longer[word[0][: len(key) + 1]].append(word)
            level = longer
        return build_lexicon(
            {
                key: [(tag, 4 * round(-log(share) / a.COST_UNIT / 4)) for tag, share in own if share > 0.01 * own[0][1]]
                for key, own in shares.items()
            },
            2,
        )

    def _edit_endings(self, pairs: Mapping[tuple[str, str, int], int]) -> Lexicon:
        cuts = [cut for cut, _ in self._changes]
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for (form, _, upos), edit in pairs.items():
            change = edit // a.FRONTS
            for length in range(cuts[change], min(cuts[change] + _EDIT_CONTEXT, _LONGEST_CUT, len(form) - 1) + 1):
                counts[chr(upos) + form[: -length - 1 : -1]][change] += 1
        best = {
            key: [(a.FRONTS * change,) for change, count in own.most_common(_EDITS_PER_ENDING) if count > 1]
            for key, own in counts.items()
        }
        return build_lexicon({key: edits for key, edits in best.items() if edits}, 1)

    def _parts(self, pairs: Mapping[tuple[str, str, int], int]) -> Lexicon:
        compounds = [(form, lemma) for form, lemma, _ in pairs if JOINER in lemma[2:-2] and JOINER not in form]
        known = {(form, lemma) for form, lemma, _ in pairs}
        parts: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
        for form, lemma in compounds if len(compounds) > len(pairs) / 100 else ():
            modifier, _, head = lemma.rpartition(JOINER)
            if len(form) > 4 and form[:2] == modifier[:2]:
                fits = [
                    ((form[at:], head) in known, common_prefix(form[at:], head), -abs(at - len(modifier)), at)
                    for at in range(2, len(form) - 1)
                ]
                at = max(fits)[-1]
                parts[form[:at]][a.MODIFIER, self._edit(form[:at], modifier)] += 1
                parts[form[at:]][a.HEAD, self._edit(form[at:], head)] += 1
        return build_lexicon({part: [(*entry, n) for entry, n in own.most_common()] for part, own in parts.items()}, 3)
