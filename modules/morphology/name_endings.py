"""Base forms of names in the languages that mark little more than the possessive (`languages/*.toml`)."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from ...pipeline import Document
from .archive import Archive
from .word_types import MAX_WORD, fold

LANGUAGES = Path(__file__).parent / "languages"
_DECLINED = ("en", "em", "er", "e")
_ADJECTIVE_STEMS = ("isch", "lich", "ig", "al", "ell", "iv", "är")
_LONGEST_CACHED = 200


class NameEndings:
    def __init__(self, language: str, model: Path | None) -> None:
        facts = tomllib.loads((LANGUAGES / f"{language}.toml").read_text(encoding="utf-8"))

        def words(key: str) -> tuple[str, ...]:
            return tuple(facts.get(key, "").split())

        self._possessives, self._bare = words("possessives"), words("bare-genitives")
        self._keep, self._articles = frozenset(words("keep")), words("genitive-articles")
        self._dative_plurals = words("dative-plurals")
        self._persons_only = facts.get("bare-genitives-of-persons-only", False)
        self._heads = {head: end for end, heads in facts.get("adjective-endings", {}).items() for head in heads.split()}
        archive = model and Archive(model, "normalizer")
        self._names, self._whole, self._adjectives = (
            frozenset(archive[part].split() if archive else ()) for part in ("names", "whole", "adjectives")
        )
        self._has_apostrophe = re.compile("['‘’‚‛ʼ´`]").search
        self._agreeing = lru_cache(1 << 14)(self._with_agreement)

    def base_forms(self, doc: Document, starts: list[int], ends: list[int], is_person: list[bool]) -> list[str]:
        text = doc.text
        names = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        if (
            not (joined := "|".join(names)).isprintable()
            or "  " in joined
            or " |" in f"{joined}|"
            or "| " in f"|{joined}"
        ):
            names = [" ".join(name.split()) for name in names]
        bare = [row for row, name in enumerate(names) if name[-1:] == "s"] if self._bare else ()
        owners = {}
        if self._possessives and self._has_apostrophe(joined):
            marked = (row for row, name in enumerate(names) if self._has_apostrophe(name[-2:]))
            owners = {row: rest for row in marked if (rest := self._without_possessive(names[row])) != names[row]}
        for row, rest in owners.items():
            names[row] = rest
        if bare := bare and [row for row in bare if (is_person[row] or not self._persons_only) and row not in owners]:
            mentioned = {name.rpartition(" ")[2] for name in names}
            for row in bare:
                before = text[max(starts[row] - 10, 0) : starts[row]].lower().split()
                after_article = bool(before) and before[-1] in self._articles
                names[row] = self._without_genitive(names[row], mentioned, is_person[row], after_article)
        if self._heads:
            return [
                self._agreeing(name) if " " in name and not person and len(name) < _LONGEST_CACHED else name
                for name, person in zip(names, is_person, strict=True)
            ]
        return names

    def _without_possessive(self, name: str) -> str:
        last = fold(name.rpartition(" ")[2])
        for ending in () if last in self._keep else self._possessives:
            rest = name[: -len(ending)].rstrip()
            is_quote = len(ending) == 1 and (rest[-1:].lower() not in "sxzß" or fold(name[0]) == "'")
            if rest and last.endswith(ending) and not is_quote:
                return rest
        return name

    def _without_genitive(self, name: str, mentioned: set[str], is_person: bool, after_article: bool) -> str:
        *others, last = name.split(" ")
        is_foreign = False
        if others and not is_person:
            if any(word.islower() for word in others):  # The genitive is the name's own: Hochschule des Saarlandes.
                return name
            is_foreign = not all(word.endswith("en") and self._is_adjective(word[:-2]) for word in others)
            after_article = not is_foreign
        for ending in self._bare[: 1 if is_person else None] if len(last) <= MAX_WORD else ():
            rest = last.removesuffix(ending)
            if rest == last or len(rest) < 2 or (rest.endswith("s") and ending == "s"):
                continue
            if after_article and self._adjective_ending(rest) in ("er", "es"):
                return name.removesuffix(ending)
            is_name = rest in self._names and not is_foreign
            if (is_name or rest in mentioned) and (last not in self._whole or (after_article and is_name)):
                return name.removesuffix(ending)
        return name

    def _is_adjective(self, stem: str) -> bool:
        return stem.lower() in self._adjectives or (len(stem) > 6 and stem.endswith(_ADJECTIVE_STEMS))

    def _adjective_ending(self, noun: str) -> str | None:
        noun = noun.lower()
        return next((self._heads[noun[at:]] for at in range(len(noun)) if noun[at:] in self._heads), None)

    def _with_agreement(self, name: str) -> str:
        """Gives the leading adjectives the ending that they have before their noun when no article precedes."""
        words, stems = name.split(" "), []
        for word in words[:-1]:
            stem = next((word.removesuffix(end) for end in _DECLINED if word.endswith(end)), "")
            if not self._is_adjective(stem) or (self._adjective_ending(word) and stem.lower() not in self._adjectives):
                break
            stems.append(stem)
        if not stems:
            return name
        noun, *rest = words[len(stems) :]
        if noun.endswith("s") and words[0].endswith("en"):
            noun = self._without_genitive(noun, set(), is_person=False, after_article=True)
        ending = self._adjective_ending(noun)
        if noun.lower().endswith(self._dative_plurals):
            noun, ending = noun[:-1], "e"
        return " ".join([*(stem + ending for stem in stems), noun, *rest]) if ending else name
