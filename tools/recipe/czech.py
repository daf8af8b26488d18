"""Declines Czech names by their endings, and brings the teacher's labels to Czech conventions."""

import re

from .examples import Example, Name

CASES = ("nom", "gen", "dat", "acc", "loc", "ins")
_AFTER_PREPOSITION = {
    preposition: case
    for case, prepositions in {
        "gen": "z ze do od u bez podle kolem",
        "dat": "k ke proti vůči kvůli díky",
        "acc": "pro přes",
        "loc": "v ve na o po při",
        "ins": "s se mezi před nad pod",
    }.items()
    for preposition in prepositions.split()
}
# An ending, and what it becomes in each case after the nominative. The first ending that fits is taken.
_ADJECTIVES = {"á": "é é ou é ou", "ý": "ého ému ý ém ým", "é": "ého ému é ém ým"}
_SOFT_ADJECTIVES = {"feminine": {"í": "í í í í í"}, "other": {"í": "ího ímu í ím ím"}}
_FEMININE = {
    "ia": "ie ii ii ii ií",
    "ka": "ky ce ku ce kou",
    "ha": "hy ze hu ze hou",
    "ra": "ry ře ru ře rou",
    **{f"{letter}a": f"{letter}y {letter}e {letter}u {letter}e {letter}ou" for letter in "lsz"},
    "a": "y ě u ě ou",
    "e": "e i i i í",
    "ost": "osti osti ost osti ostí",
}
_THINGS = _FEMININE | {"ko": "ka ku ko ku kem", "o": "a u o u em", "í": "í í í í ím"}
_MEN = {
    "ý": "ého ému ého ém ým",
    "í": "ího ímu ího ím ím",
    "y": "yho ymu yho ym ym",
    "i": "iho imu iho im im",
    "a": "y ovi u ovi ou",
    "o": "a ovi a ovi em",
    "ek": "ka kovi ka kovi kem",
    **{end: f"{end}e {end}ovi {end}e {end}ovi {end}em" for end in "šžčřjs"},
    "e": "ea eovi ea eovi em",
    "": "a ovi a ovi em",
}
_PEOPLES = re.compile(
    r"\b(?:(?:Američan|Evropan|Číňan|Ukrajin|Brit|Rus|Francouz|Ital|Španěl|Maďar|Rakušan|Švéd|Dán|Ir|Skot|Angličan"
    r"|Japon|Něm|Izrael|Palestin|Syřan|Ind|Rom|Žid|Arab|Nor|Švýcar|Belgičan|Srb|Chorvat|Kanaďan)c?(?:é|ové|i|ů|ům|y|ech)"
    r"|Češi|Čech(?:ů|ům)|(?:Slová|Polá)(?:ci|ků|kům|ky)|Tur(?:ci|ků|kům)|Ře(?:kové|ků|kům))\b"
)
_FIXED = {
    "Organization": re.compile(r"\b(?:EU|NATO|OSN|Evropsk\w+ (?:uni[eií]|komis[eií]|rad\w+|parlament\w*))\b"),
    "Location": re.compile(
        r"\b(?:ČR|USA|(?:Česk|Slovensk)\w+ republi\w+|Spojen\w+ (?:stát\w+(?: americk\w+)?|království\w?))\b"
    ),
    "Person": _PEOPLES,
}


def _changed(word: str, case: str, endings: dict[str, str]) -> str:
    for ending, forms in endings.items():
        if case != "nom" and word.endswith(ending) and not word.isupper() and word[-1].isalpha():
            return word[: len(word) - len(ending)] + forms.split(" ")[CASES.index(case) - 1]
    return word


def declined_person(name: str, case: str) -> str:
    woman = {"á": _ADJECTIVES["á"]} | _FEMININE
    return " ".join(_changed(word, case, woman if name.endswith("á") else _MEN) for word in name.split())


def declined_thing(name: str, case: str) -> str:
    """Leading adjectives and the first noun change. Plurals and names that look foreign stay as they are."""
    words = name.split()
    head = next((at for at, word in enumerate(words) if word[-1] not in "áýéí"), len(words) - 1)
    noun = words[head]
    if noun[-1] in "yiu" or (head == 0 and len(words) > 1 and not words[1].islower()):
        return name
    soft = _SOFT_ADJECTIVES["feminine" if noun.endswith(("a", "e", "ost")) else "other"]
    words[:head] = [_changed(word, case, _ADJECTIVES | soft) for word in words[:head]]
    words[head] = _changed(noun, case, _THINGS | ({"n": "na nu n ně nem"} if head == 0 else {}) | {"": "u u  u em"})
    return " ".join(words)


def case_of(example: Example, name: Name) -> str | None:
    """By the preposition before a name, or by a man's surname. None if neither tells."""
    before = example.text[: name.start].lower().split()[-1:]
    if before and before[0] in _AFTER_PREPOSITION:
        return _AFTER_PREPOSITION[before[0]]
    text = example.text[name.start : name.end]
    if name.type != "Person":
        return None
    for case, pattern in (
        ("dat", "ovi$"),
        ("ins", "(em|ým|ovou)$"),
        ("gen", "(ého|ové|a .*[ae])$"),
        ("nom", "[^aeiouy]$"),
    ):
        if re.search(pattern, text):
            return case
    return None


def conventional(example: Example) -> Example:
    """Peoples are Person, as in Czech corpora, and names that the teacher often splits get their known labels."""
    names = example.names
    for type, pattern in _FIXED.items():
        for found in pattern.finditer(example.text):
            start, end = found.span()
            if not any(name.start < start < name.end or name.start < end < name.end for name in names):
                names = [name for name in names if not start <= name.start < end] + [Name(start, end, type)]
    return Example(example.text, sorted(names))
