"""What each bundled model is trained on."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from . import corpora, czech, name_lists
from .examples import Example, Name, load_examples
from .variation import Variation

_LEAST_CONFIDENCE = 0.5
_CORE = re.compile(r"\w.*[\w.!+]|\w")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")


def sample(examples: list[Example], count: int) -> list[Example]:
    return random.Random(0).sample(examples, min(count, len(examples)))


def tidied(example: Example) -> Example:
    """Joins the halves of a hyphenated name, and trims stray punctuation."""
    text, names = example.text, []
    for name in example.names:
        if core := _CORE.search(text, name.start, name.end):
            start, end = core.start(), name.end if "(" in core[0] else core.end()
            if names and names[-1].type == name.type == "Person" and text[names[-1].end : start] == "-":
                start = names.pop().start
            if name.type != "Misc" or not text[start:end].islower():
                names.append(Name(start, end, name.type, name.confidence))
    return Example(text, names)


@cache
def model_labelled(work: Path, language: str) -> list[Example]:
    """Without the sentences in which the teacher was unsure of a name."""
    examples = map(tidied, load_examples(work / f"{language}.jsonl"))
    examples = map(czech.conventional, examples) if language == "cs" else examples
    return [example for example in examples if all(name.confidence >= _LEAST_CONFIDENCE for name in example.names)]


def english_for_others(work: Path) -> list[Example]:
    """Without hyphens and apostrophes inside words, which other languages' tokenizers treat differently."""
    return [example for example in model_labelled(work, "en") if not re.search(r"\S[-'’]\w", example.text)]


def named(examples: list[Example]) -> list[Example]:
    return [example for example in examples if example.names]


def without_misc(examples: list[Example]) -> list[Example]:
    return [example for example in examples if all(name.type != "Misc" for name in example.names)]


def varied(language: str, examples: list[Example], swapped: int, templates: int) -> Iterator[Example]:
    variation = Variation(language, examples)
    made = variation.sentences(templates)
    yield from made
    yield from variation.swapped(examples, swapped)
    yield from variation.headlines(examples + made, templates // 4)
    yield from variation.datelined(examples + made, templates // 10)


def with_misc(examples: list[Example], labelled: list[Example]) -> list[Example]:
    """Adds as Misc the words, such as nationalities, that are nearly always Misc in the `labelled` sentences."""
    seen = Counter(word for example in labelled for word in _CAPITALISED.findall(example.text))
    marked = Counter(text[name.start : name.end] for text, names in labelled for name in names if name.type == "Misc")
    words = {word for word, count in marked.items() if count >= 5 and count > 0.5 * seen[word] > 0}
    completed = []
    for text, names in examples:
        spans = [found.span() for found in _CAPITALISED.finditer(text) if found[0] in words]
        added = [Name(*span, "Misc") for span in spans if not any(n.start < span[1] and span[0] < n.end for n in names)]
        completed.append(Example(text, sorted(names + added)))
    return completed


def countries_as_places(examples: list[Example], language: str) -> list[Example]:
    """AnCora makes a country an organisation when it acts. In our other languages it is always a place."""
    countries = {*name_lists.countries(language), "EEUU", "EE.UU.", "Gran Bretaña", "Europa", "Holanda", "Inglaterra"}
    return [
        Example(text, [n._replace(type="Location") if text[n.start : n.end] in countries else n for n in names])
        for text, names in examples
    ]


def training_set(data: Path, work: Path, language: str) -> list[Example]:
    """In random order. The amounts were chosen on development data."""
    others: list[Example] = []
    match language:
        case "en":
            labelled = model_labelled(work, "en")
            own = labelled + corpora.gum(data)
            others = sample(corpora.crossner(data), 3000) + with_misc(corpora.english_web(data), labelled)
            made = varied(language, own, 6000, 8000)
        case "es":
            own = countries_as_places(corpora.ancora(data), language)
            made = varied(language, own, 3000, 3000)
        case "nl":
            own = model_labelled(work, "nl")
            others = sample(english_for_others(work), 4000) + sample(named(corpora.germeval(data, True)), 3000)
            made = varied(language, own, 5000, 4000)
        case "cs":
            own = model_labelled(work, "cs")
            others = named(corpora.poner(data)) + sample(without_misc(english_for_others(work)), 3000)
            made = varied(language, own, 5000, 5000)
        case _:
            own = corpora.germeval(data)
            made = varied(language, own, 0, 600)
    examples = [*own, *others, *made]
    return sample(examples, len(examples))


def teacher_set(data: Path, work: Path) -> dict[str, list[Example]]:
    """Short sentences with names, on which the multilingual encoder is fine-tuned."""
    sources = {
        "en": (load_examples(work / "en.jsonl")[:6000], 3000),
        "de": (corpora.germeval(data, adjectives=True), 4500),
        "es": (corpora.ancora(data), 2000),
        "cs": (corpora.poner(data), 2500),
    }
    return {
        language: sample([example for example in named(examples) if len(example.text) < 220], count)
        for language, (examples, count) in sources.items()
    }
