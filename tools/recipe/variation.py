"""Makes more training sentences from those there are: other names in them, capitals, and filled templates."""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import czech, name_lists
from .examples import Example, Name, substituted

_SLOT = re.compile(r"\{(\w+)(?::(\w+))?\}")
_PEOPLES = ("people", "of_people", "to_people", "for_people")
_TYPES = {
    **dict.fromkeys(("person", "surname"), "Person"),
    **dict.fromkeys(_PEOPLES, "Person"),
    **dict.fromkeys(("company", "brand", "team", "body", "agency", "paper", "acronym"), "Organization"),
    **dict.fromkeys(("city", "country"), "Location"),
    **dict.fromkeys(("adjective", "event"), "Misc"),
}


class Variation:
    """`templates/LANGUAGE.toml` has sentences with slots, and lists to fill them. A slot such as `{CITY}` is filled
    in capitals, `{city:gen}` in a Czech case, and one that is not in `_TYPES` with plain words."""

    def __init__(self, language: str, known: Iterable[Example]) -> None:
        self.language, self.random = language, random.Random(0)
        self.lists = tomllib.loads((Path(__file__).parent / f"templates/{language}.toml").read_text(encoding="utf-8"))
        self.lists = {name: re.split(r"\s*[|\n]\s*", text.strip()) for name, text in self.lists.items()}
        found = {(text[n.start : n.end], n.type) for text, names in known for n in names if n.confidence > 0.9}
        self.known = {type: sorted(text for text, own in found if own == type) for type in ("Person", "Organization")}

    def name(self, kind: str, case: str | None = None) -> str:
        text = self._plain(kind)
        if self.language != "cs" or kind not in _TYPES or kind in _PEOPLES:
            return text
        if _TYPES[kind] == "Person":
            if self.random.random() < 0.2 and text[-1] not in "áýíaeiouy":
                text = re.sub(r"^\S+ ", lambda _: self.random.choice(self.lists["woman"]) + " ", text) + "ová"
            return czech.declined_person(text, case or "nom")
        return text if kind in ("company", "brand", "agency") else czech.declined_thing(text, case or "nom")

    def _plain(self, kind: str) -> str:
        choose, chance = self.random.choice, self.random.random()
        locale = self.language if chance < 0.5 else None
        match kind:
            case "person" if chance > 0.8:
                return choose(self.known["Person"])
            case "person":
                return f"{choose(name_lists.first_names(locale))} {choose(name_lists.surnames(locale))}"
            case "surname":
                return self._plain("person").split()[-1]
            case "brand" if chance < 0.25:
                return choose(self.known["Organization"])
            case "brand":
                return choose(name_lists.companies(self.language))
            case "company" if chance < 0.6:
                first = self._plain(choose(("brand", "brand", "surname", "city", "acronym"))).split()[0].rstrip(",")
                trade = f" {choose(self.lists['trade'])}" if chance < 0.35 else ""
                return f"{first}{trade} {choose(self.lists['legal_form'])}"
            case "company":
                return self._plain("brand")
            case "acronym":
                return "".join(self.random.choices("AABBCCDDEEFGHIIKLMMNNOPPRSSTTUV", k=choose((3, 3, 4))))
            case "city":
                return choose(name_lists.cities(self.language, *((100_000, 1_000_000) if chance < 0.6 else ())))
            case "country" if chance < 0.7:
                return choose(name_lists.countries(self.language))
            case "number":
                return str(self.random.randint(0, choose((4, 9, 99))))
        return self._filled(choose(self.lists[kind])).text

    def _filled(self, template: str) -> Example:
        slots, edits, names = list(_SLOT.finditer(template)), [], []
        for slot in slots:
            text = self.name(slot[1].lower(), slot[2])
            edits.append((*slot.span(), text.upper() if slot[1].isupper() else text))
            if type := _TYPES.get(slot[1].lower()):
                names.append(Name(*slot.span(), type))
        return substituted(Example(template, names), edits)

    def sentences(self, count: int) -> list[Example]:
        return [self._filled(self.random.choice(self.lists["sentences"])) for _ in range(count)]

    def swapped(self, examples: list[Example], count: int) -> Iterator[Example]:
        """Sentences with other names of the same types."""
        for example in self.random.choices([example for example in examples if example.names], k=count):
            edits = []
            for name in example.names:
                case = czech.case_of(example, name) if self.language == "cs" else "nom"
                is_word = " " not in example.text[name.start : name.end]
                kinds = {
                    "Person": ("surname",) if is_word else ("person",),
                    "Organization": ("brand", "company", "body", "acronym"),
                    "Location": ("city", "city", "country"),
                }.get(name.type)
                if kinds and (case or name.type == "Organization") and self.random.random() < 0.8:
                    edits.append((name.start, name.end, self.name(self.random.choice(kinds), case)))
            if edits:
                yield substituted(example, edits)

    def headlines(self, examples: list[Example], count: int) -> Iterator[Example]:
        """Short sentences in capitals."""
        short = [example for example in examples if len(example.text.upper()) == len(example.text) < 90]
        for text, names in self.random.choices(short, k=count):
            yield Example(text.upper(), names)

    def datelined(self, examples: list[Example], count: int) -> Iterator[Example]:
        for text, names in self.random.choices(examples, k=count):
            dateline = self._filled(self.random.choice(self.lists["datelines"]) + " ")
            shift = len(dateline.text)
            moved = [name._replace(start=name.start + shift, end=name.end + shift) for name in names]
            yield Example(dateline.text + text, dateline.names + moved)
