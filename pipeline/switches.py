"""The attribute `when`, which switches an element on or off."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path

from .errors import PipelineError, unknown
from .parameters import split_list, xml_name
from .safe_xml import Element

_OFF = ("", "false", "no", "0")
_WORD_IN_PARAM = re.compile(r"\s*([^\s$]+) in \$\{([^}]*)\}\s*")


def is_on(condition: str, fill: Callable[[str], str]) -> bool:
    """`${flag}` or `word in ${list}`"""
    if membership := re.fullmatch(r"\s*(\S+) in (.*)", condition):
        return fill(membership[1]).lower() in split_list(fill(membership[2]).lower())
    if "${" not in condition and condition.strip().lower() not in (*_OFF, "true", "yes", "1"):
        raise PipelineError(f"'when' is '{condition}'; expected ${{param}} or WORD in ${{param}}")
    return fill(condition).strip().lower() not in _OFF


class SwitchLists:
    """The params that serve only in `word in ${param}`, where a misspelt word would silently switch nothing on."""

    def __init__(self) -> None:
        self._tested: dict[str, set[str]] = defaultdict(set)
        self._used_otherwise: set[str] = set()
        self._given: dict[tuple[str, str], Path] = {}

    def add(self, file: Path, root: Element, params: Mapping[str, str]) -> None:
        for attribute, text in (item for element in root.iter() for item in element.items() if "${" in item[1]):
            if attribute == "when" and (test := _WORD_IN_PARAM.fullmatch(text)):
                self._tested[xml_name(test[2])].add(test[1].lower())
            else:
                self._used_otherwise.update(map(xml_name, re.findall(r"\$\{([^}]*)\}", text)))
        self._given |= {(name, word): file for name, text in params.items() for word in split_list(text.lower())}

    def check_spelling(self) -> None:
        for (name, word), file in self._given.items():
            known = () if name in self._used_otherwise else self._tested[name]
            if word not in known and get_close_matches(word, known, cutoff=0.8):
                raise PipelineError(unknown(f"word in the param '{name}':", word, known), file)
