"""Lemmas from a Hunspell (OpenOffice) dictionary, by running its affix rules backwards.

It follows prefixes, two suffixes, all flag types, flag aliases, NEEDAFFIX, FORBIDDENWORD, ONLYINCOMPOUND and `st:`.
It does not split compounds.
"""

import codecs
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from ...pipeline import PipelineError
from ..rules.resources import read_resource
from ..segmentation.language import primary_code
from .word_types import MAX_WORD

_FOLDERS = ("/usr/share/hunspell", "/usr/share/myspell", "/usr/share/myspell/dicts", "/Library/Spelling")
_SPECIAL_FLAGS = ("NEEDAFFIX", "PSEUDOROOT", "FORBIDDENWORD", "ONLYINCOMPOUND")
_ENTRY = re.compile(r"(?m)^([^/\t\r\n#](?:[^/\t\r\n\\ ]|\\.| (?!\w\w:))*)(?:/(\S*))?([^\r\n]*)")
_LINE_END = re.compile(r"\r\n?")
_CONDITION = re.compile(r"\[(\^?)([^\]]+)\]|(.)")

Flags = Collection[str]


class Affix(NamedTuple):
    flag: str
    combines: bool
    continuation: Flags
    fits: Callable[[str], object]


Affixes = dict[str, dict[str, list[Affix]]]
"""By the letters that they add, and then by those that they strip."""


def system_dictionary(language: str) -> Path:
    code, wanted = primary_code(language), language.strip().replace("-", "_").lower()
    folders = [*filter(None, os.environ.get("DICPATH", "").split(os.pathsep)), *_FOLDERS]
    files = [file for folder in folders for file in sorted(Path(folder).glob(f"{code}[._]*")) if file.suffix == ".dic"]
    if not files:
        raise PipelineError(f"no Hunspell dictionary for '{language}' is installed; name one with 'dictionary'")
    return max(files, key=lambda file: (file.stem.lower() == wanted, file.stem.lower() in (f"{code}_{code}", "en_us")))


class Hunspell:
    def __init__(self, file: Path) -> None:
        stem = file.name.rpartition(".")[0]
        by_suffix = {other.suffix.lower(): other for other in file.parent.iterdir() if other.stem == stem}
        if not {".aff", ".dic"} <= by_suffix.keys():
            raise PipelineError(f"a Hunspell dictionary is two files, {stem}.dic and {stem}.aff", file)
        self.affix_file = by_suffix[".aff"]
        self._flag_type, self._aliases, self._special = "", list[Flags](), dict[str, str]()
        self._prefixes: Affixes = defaultdict(lambda: defaultdict(list))
        self._suffixes: Affixes = defaultdict(lambda: defaultdict(list))
        self._read_affixes(self._read(self.affix_file))
        rules = [rule for own in self._suffixes.values() for rules in own.values() for rule in rules]
        self._second_flags = {flag for rule in rules for flag in rule.continuation}
        self._longest = max(map(len, (*self._prefixes, *self._suffixes)), default=0)
        self._entries: dict[str, list[tuple[str, str]]] = {}
        count, _, rest = (text := self._read(by_suffix[".dic"]).lstrip()).partition("\n")
        for word, flags, fields in _ENTRY.findall(rest if count.strip().isdecimal() else text):
            word = word.strip().replace("\\/", "/")
            lemma = fields.partition("st:")[2].split()[:1] if fields else ()
            self._entries.setdefault(word, []).append((flags, lemma[0] if lemma else word))
        if not self._entries:
            raise PipelineError("this Hunspell dictionary has no words", by_suffix[".dic"])

    def lemma(self, word: str) -> str:
        """The first of `lemmas`, for the word as written or with fewer capitals; else the word."""
        if len(word) <= MAX_WORD:
            for variant in dict.fromkeys((word, word.capitalize(), word.lower()) if not word.islower() else (word,)):
                for lemma in self.lemmas(variant):
                    return lemma
        return word

    def lemmas(self, word: str) -> Iterator[str]:
        """The word itself comes first, then what suffixes give, and then prefixes."""
        special = self._special
        own = [(self._flags(flags), lemma) for flags, lemma in self._entries.get(word, ())]
        if any(special.get("FORBIDDENWORD", "\0") in flags for flags, _ in own):
            return
        yield from (lemma for flags, lemma in own if not any(flag in flags for flag in special.values()))
        yield from self._without_suffixes(word, None)
        for size in range(min(self._longest, len(word) - 1) + 1):
            for strip, prefixes in self._prefixes.get(word[:size], {}).items():
                for prefix in prefixes:
                    if prefix.fits(rest := strip + word[size:]):
                        if not self._needs_more(prefix):
                            yield from self._having(rest, prefix.flag)
                        if prefix.combines:
                            yield from self._without_suffixes(rest, prefix)

    def _without_suffixes(self, word: str, prefix: Affix | None, outer: Affix | None = None) -> Iterator[str]:
        for size in range(min(self._longest, len(word) - 1), -1, -1):
            for strip, suffixes in self._suffixes.get(word[len(word) - size :], {}).items():
                stem = word[: len(word) - size] + strip
                is_entry = stem in self._entries
                for suffix in suffixes:
                    may_be_second = not outer and suffix.flag in self._second_flags
                    if not (is_entry or may_be_second) or not suffix.fits(stem):
                        continue
                    if (outer and outer.flag not in suffix.continuation) or (prefix and not suffix.combines):
                        continue
                    if is_entry and (outer or prefix or not self._needs_more(suffix)):
                        flags = [] if prefix and suffix.flag in prefix.continuation else [suffix.flag]
                        granted = (*suffix.continuation, *(outer.continuation if outer else ()))
                        yield from self._having(
                            stem, *flags, *([prefix.flag] if prefix and prefix.flag not in granted else [])
                        )
                    if may_be_second:
                        yield from self._without_suffixes(stem, prefix, suffix)

    def _having(self, stem: str, *wanted: str) -> Iterator[str]:
        barred = [flag for name, flag in self._special.items() if name in ("FORBIDDENWORD", "ONLYINCOMPOUND")]
        for text, lemma in self._entries.get(stem, ()):
            flags = self._flags(text)
            if all(flag in flags for flag in wanted) and not any(flag in flags for flag in barred):
                yield lemma

    def _needs_more(self, affix: Affix) -> bool:
        return any(flag in affix.continuation for flag in self._special.values())

    def _flags(self, text: str) -> Flags:
        if self._aliases and text.isdecimal():
            return self._aliases[int(text)] if len(text) < 9 and int(text) < len(self._aliases) else ()
        return self._split_flags(text)

    def _split_flags(self, text: str) -> Flags:
        return (
            re.findall("..", text)
            if self._flag_type == "long"
            else text.split(",")
            if self._flag_type == "num"
            else text
        )

    def _read(self, file: Path) -> str:
        """In the encoding that SET names, unless the file has since been saved in another."""
        declared = re.search(rb"(?m)^\W*SET[ \t]+(?:microsoft-)?([\w-]+)", self.affix_file.read_bytes())
        content = file.read_bytes()
        for encoding in ("utf-8-sig", declared[1].decode() if declared else "latin-1"):
            try:
                if not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    return _LINE_END.sub("\n", content.decode(encoding))
            except (UnicodeError, LookupError):
                continue
        return _LINE_END.sub("\n", read_resource(file, None))

    def _read_affixes(self, text: str) -> None:
        combines: dict[tuple[str, str], bool] = {}
        for number, line in enumerate(text.split("\n"), 1):
            match line.split():
                case ["FLAG", kind, *_]:
                    self._flag_type = kind.lower()
                case ["AF", flags, *_]:  # The first is their count, so the others are numbered from 1.
                    self._aliases.append(self._split_flags(flags))
                case [name, flag, *_] if name in _SPECIAL_FLAGS:
                    self._special[name] = flag
                case ["PFX" | "SFX" as side, flag, "Y" | "N" as cross, count, *_] if count.isdecimal():
                    combines[side, flag] = cross == "Y"
                case ["PFX" | "SFX" as side, flag, strip, added, *rest] if (side, flag) in combines:
                    added, _, continuation = added.partition("/")
                    fits = _condition(rest[0] if rest else ".", side == "SFX")
                    affix = Affix(flag, combines[side, flag], self._flags(continuation), fits)
                    table = self._suffixes if side == "SFX" else self._prefixes
                    table["" if added == "0" else added]["" if strip == "0" else strip].append(affix)
                case ["PFX" | "SFX" as side, *_]:
                    cause = f"expected '{side} FLAG Y|N COUNT', and after it '{side} FLAG STRIP ADD CONDITION'"
                    raise PipelineError(cause, self.affix_file, number)


def _condition(text: str, at_end: bool) -> Callable[[str], object]:
    """It is compiled when first used, as most never are."""
    pattern = "".join(
        f"[{negation}{re.escape(letters)}]" if letters else "." if letter == "." else re.escape(letter)
        for negation, letters, letter in _CONDITION.findall(text)
    )
    compiled = []

    def fits(stem: str) -> object:
        if not compiled:
            compiled.append(re.compile(f".*{pattern}\\Z" if at_end else pattern, re.DOTALL).match)
        return compiled[0](stem)

    return fits
