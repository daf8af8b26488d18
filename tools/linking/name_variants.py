"""Makes up mentions of a name, and names of other entities that resemble it, for `train.py`."""

import random
import string

from margent.modules.linking.lexicon import word_lists

_words = str.split
_WORDS = {kind: words.split() for kind, words in word_lists()["words"].items()}
_GENERIC = set(_WORDS["generic"])
_PARTICLES = set(_WORDS["particle"])
_MALE = {name.title() for name in _WORDS["male"] if name not in _WORDS["title"]}
_FEMALE = {name.title() for name in _WORDS["female"] if name not in _WORDS["title"]}
_PLACES = _words("city county province region river lake mount island město kraj řeka provincia río stadt")
_TRADES = _words("Holdings Group International Technologies Industries Motor Systems Partners Energy Bank")
_TITLES = _words("Dr. Prof. President Senator Judge Ing. Mgr. JUDr. prezident ministr")
_LEGAL = ["Ltd", "Ltd.", "Limited", "Inc.", "Corp.", "plc", "GmbH", "AG", "S.A.", "B.V.", "s.r.o.", "a. s.", "& Co."]
_QUALIFIERS = _words("North South East West New Upper Central Little Severní Jižní Dolní Nová Nueva Nieuw")
_SOUNDS = [("ch", "kh"), ("k", "c"), ("sh", "š"), ("ou", "u"), ("y", "i"), ("j", "y"), ("w", "v"), ("ph", "f")]
_SOUNDS += [("ss", "s"), ("ll", "l"), ("i", "ij"), ("u", "oo"), ("i", "ee"), ("e", "a"), ("g", "h"), ("z", "s")]
_DECLENSIONS = {
    "ová": "ové ovou",
    "ký": "kého kému kým kém ká ké",
    "ek": "ka kovi kem",
    "el": "la lovi lem ela",
    "ka": "ky ce ku kou",
    "ha": "hy ze hu hou",
    "á": "é ou",
    "í": "ího ím í",
    "a": "y ě u ou",
    "o": "a u em",
    "e": "i í em",
    "y": "yho ym ách",
    "i": "iho im",
    "": "a u ovi em e ě ů ův ova s",
}
_PEOPLES = {
    "sko": "ové é ský an",
    "ie": "ové ané ský",
    "ia": "ian ians",
    "a": "an ané ský ese",
    "": "an ané ský er ish",
}


def pick(rng: random.Random, weights: dict[str, float]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def _with_ending(rng: random.Random, word: str, endings: dict[str, str]) -> str:
    if len(word) < 3 or not word.isalpha() or word.isupper() or word.lower() in _PARTICLES:
        return word
    old = next(ending for ending in endings if word.endswith(ending))
    return word.removesuffix(old) + rng.choice(endings[old].split())


def _mistyped(rng: random.Random, word: str) -> str:
    at, letter = rng.randrange(len(word)), rng.choice(string.ascii_lowercase)
    before, after = word[:at], word[at + 1 :]
    options = before + after, before + letter + after, before + word[at] * 2 + after
    return rng.choice([*options, before + after[:1] + word[at] + after[1:]]) if len(word) > 4 and at else word


def _transcribed(rng: random.Random, word: str) -> str:
    sounds = [pair for old, new in _SOUNDS for pair in ((old, new), (new, old)) if pair[0] in word.lower()]
    for old, new in rng.sample(sounds, min(len(sounds), rng.choice((1, 1, 2)))):
        word = word.lower().replace(old, new, 1).capitalize()
    return word


def _blended(rng: random.Random, word: str, other: str) -> str:
    """Another word that starts or ends like this one."""
    cut, length = rng.randint(2, max(2, len(word) - 2)), rng.choice((2, 3, 4))
    options = (
        word[:cut] + other[-length:],
        other[:length] + word[cut:],
        word[: cut - 1] + other[1:length] + word[cut + 1 :],
    )
    return rng.choice([*options, word[:cut] + other[-1] + word[cut + 1 :], word + other[-length:]])


def acronym(words: list[str]) -> str:
    return "".join(word[0] for word in words if word.lower() not in _PARTICLES).upper()


def _person(rng: random.Random, words: list[str], other: list[str]) -> list[str]:
    first, *_, last = words if len(words) > 1 else [other[0], *words]
    forms = {
        "same": (30, words),
        "surname": (24, [last]),
        "initials": (5, [*(f"{word[0]}." for word in words[:-1]), last]),
        "titled": (4, [rng.choice(_TITLES), *rng.choice(([last], words))]),
        "mr": (6 * (first in _MALE), [rng.choice(("Mr", "pan", "Herr")), last]),
        "mrs": (12 * (first in _FEMALE), [rng.choice(("Mrs", "Ms", "paní")), last]),
        "reversed": (3, [f"{last},", *words[:-1]]),
        "no middle": (6, [first, last]),
        "middle": (3, [first, rng.choice((other[0], f"{other[0][0]}.")), last]),
        "first": (0.7, [first]),
        "nickname": (1.5, [first[: rng.choice((3, 4))], last]),
        "feminine": (
            8 * (first in _FEMALE or (first[-1] == "a" and first not in _MALE)),
            [*rng.choice(([], words[:-1])), feminine(f"Eva {last}")[4:]],
        ),
        "junior": (0.3, [*words, "Jr."]),
    }
    return forms[pick(rng, {name: weight for name, (weight, _) in forms.items()})][1]


def _other(rng: random.Random, words: list[str], is_place: bool) -> list[str]:
    several, generic = len(words) > 1, rng.choice(_PLACES if is_place else _WORDS["generic"])
    telling = [word for word in words if word.lower() not in (_PLACES if is_place else _GENERIC)] or words
    is_plain = _PARTICLES.isdisjoint(words)
    forms = {
        "same": (60 if is_place else 45, words),
        "acronym": ((3 if is_place else 14) * (2 <= len(acronym(words)) <= 6), [acronym(words)]),
        "part acronym": (1 * (len(words) > 2), [words[0], acronym(words[1:])]),
        "legal": (0 if is_place else 4, [*words, rng.choice(_LEGAL)]),
        "article": (2, ["The", *words]),
        "no generic": (10 * several * is_plain, telling),
        "generic": (5 if is_place else 3, rng.choice(([generic, *words], [*words, generic.title()]))),
        "start": ((1 if is_place else 6) * several, words[: rng.randrange(1, max(len(words), 2))]),
        "end": (1 * several, words[1:] or words),
        "people": ((5 if is_place else 1) * (not several), [_with_ending(rng, words[0], _PEOPLES)]),
        "joined": (1 * (len(words) == 2), ["".join(words)]),
        "reordered": (1 * several, [words[-1], *words[:-1]]),
        "number": (0.3, [*words, str(rng.randrange(2, 2030))]),
    }
    return forms[pick(rng, {name: weight for name, (weight, _) in forms.items()})][1]


def variant(rng: random.Random, name: str, type: str, other_person: str) -> str:
    """Another usual name of the same entity."""
    words = name.split()
    return " ".join(_person(rng, words, other_person.split()) if type == "PER" else _other(rng, words, type == "LOC"))


def members(rng: random.Random, name: str) -> str | None:
    """The people of a place or a party, if its name has one telling word."""
    telling = [word for word in name.split() if word.lower() not in _GENERIC]
    return _with_ending(rng, telling[0], _PEOPLES) if len(telling) == 1 else None


def registered(rng: random.Random, name: str) -> str:
    """A company's full name, as a list of customers has it."""
    return " ".join([name, *rng.sample(_TRADES, rng.choice((0, 0, 1))), *rng.sample(_LEGAL, rng.choice((0, 1, 1, 1)))])


def feminine(name: str) -> str:
    """Gives women a Czech surname."""
    first = name.split()[0]
    is_woman = first in _FEMALE or (first[-1] in "aey" and first not in _MALE)
    return name.removesuffix("a") + "ová" if is_woman and not name.endswith("ová") else name


def as_written(rng: random.Random, name: str, inflects: bool) -> str:
    """The name in running text: perhaps inflected, mistyped, or transcribed in another way."""
    words = name.split()
    at, chance = rng.randrange(len(words)), rng.random()
    if chance < 0.05:
        words[at] = _mistyped(rng, words[at]) if chance < 0.025 else _transcribed(rng, words[at])
    elif chance < 0.055:
        words = [_transcribed(rng, word) for word in words]
    is_man = words[0] in _MALE
    if rng.random() < (0.55 if inflects else 0.03):
        words = [_with_ending(rng, word, _DECLENSIONS) if is_man or rng.random() < 0.9 else word for word in words]
    return " ".join(words).upper() if rng.random() < 0.02 else " ".join(words)


def lookalike(rng: random.Random, name: str, type: str, other: str) -> str:
    """The name of another entity, such as a relative, a subsidiary or a neighbouring region."""
    words, others = name.split(), other.split()
    if type == "PER":
        forms = {
            "relative": (10, [others[0], words[-1]]),
            "wife": (6 * (words[0] in _MALE), [rng.choice(sorted(_FEMALE)), words[-1] + rng.choice(("", "ová"))]),
            "sister": (12 * (words[0] in _MALE), [words[0] + "a", words[-1] + rng.choice(("", "ová"))]),
            "similar": (1.5, [_blended(rng, words[0], others[0]), words[-1]]),
            "namesake": (5, [words[0], others[-1]]),
            "near": (8, [rng.choice((words[0], others[0])), _blended(rng, words[-1], others[-1])]),
            "son": (0.7, [*words, rng.choice(("Jr.", "II"))]),
        }
    else:
        at = rng.randrange(len(words))
        forms = {
            "replaced": (8 * (len(words) > 1), [*words[:at], rng.choice(others), *words[at + 1 :]]),
            "near": (10, [*words[:at], _blended(rng, words[at], others[-1]), *words[at + 1 :]]),
            "initials": (3, [acronym([*words, *others])[: rng.choice((2, 3, 3, 4))]]),
            "body": (
                5 * (len(words) == 1),
                [_with_ending(rng, words[0], _PEOPLES), *rng.sample(_WORDS["generic"], rng.choice((1, 2)))],
            ),
            "facility": (2 * (type == "LOC"), [*words, rng.choice(("Airport", "Station", "University", "Hotel"))]),
            "qualified": (4, [rng.choice(_QUALIFIERS), *words]),
            "extended": (3, [*words, others[-1]]),
            "named after": (2, [rng.choice(_WORDS["generic"]).title(), "of", *words]),
            "numbered": (1, [*(word for word in words if not word.isdigit()), str(rng.randrange(2, 2030))]),
        }
    return " ".join(forms[pick(rng, {name: weight for name, (weight, _) in forms.items()})][1])
