"""The Czech treebanks have few names. This copies some of their sentences with a declined name in place of a noun."""

import random
from collections.abc import Iterable, Iterator, Sequence

from czech_names import GRAMMAR, PARADIGMS, endings
from margent.modules.morphology import declension as d
from margent.modules.morphology.fitting import Token

PARADIGM_BY_LAST_LETTER = {"pán": "bdfghklmnprtv", "muž": "sxzšč", "Svoboda": "a"}
FEMININE_SHARE = 0.25


def _declined(name: str, case: int, kind: int) -> tuple[str, str] | None:
    """The commonest form, and its lemma."""
    paradigms = dict(zip(GRAMMAR["paradigms"], PARADIGMS, strict=True))
    wanted = [paradigms[own] for own, letters in PARADIGM_BY_LAST_LETTER.items() if name[-1] in letters]
    forms = [
        (r.weight, name.removesuffix(r.lemma_end) + ending, name.removesuffix(r.lemma_end) + r.base_end)
        for ending, readings in endings().items()
        for r, cases in readings.items()
        if r.paradigm in wanted and r.kind == kind and case in cases and name.endswith(r.lemma_end)
    ]
    return max(forms)[1:] if forms else None


def with_names(sentences: Iterable[list[Token]], names: Sequence[str]) -> Iterator[list[Token]]:
    """`names` are in the nominative. Each sentence with a singular noun for a man comes once."""
    generator = random.Random(0)
    for sentence in sentences:
        for at, (_, (upos, feats), _) in enumerate(sentence):
            case = feats.partition("Case=")[2][:3]
            if upos in ("NOUN", "PROPN") and "=Anim" in feats and "Number=Sing" in feats and case in d.CASES:
                is_woman = generator.random() < FEMININE_SHARE
                own = f"Case={case}|Gender=Fem" if is_woman else f"Animacy=Anim|Case={case}|Gender=Masc"
                chosen = generator.sample(names, 1 if is_woman else generator.randint(1, 2))
                words = [_declined(name, d.CASES.index(case), d.SURNAME if is_woman else d.NOUN) for name in chosen]
                tags = [("PROPN", f"{own}|NameType={part}|Number=Sing") for part in ("Giv", "Sur")[-len(words) :]]
                name = [Token(word[0], tag, word[1]) for word, tag in zip(words, tags, strict=True) if word]
                before = generator.choice([sentence[:at], sentence[:at], sentence[: at + 1], []])
                if name:
                    yield [*before, *name, *sentence[at + 1 :]][max(len(before) - 8, 0) : len(before) + 8]
                break
