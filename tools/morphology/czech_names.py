"""Builds the Czech normalizer's model from the paradigms, a dictionary, raw text, foreign names and a treebank."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from math import exp, log
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from margent.modules.morphology import declension as d
from margent.modules.morphology.lexicon import Lexicon, build_lexicon
from margent.modules.morphology.word_types import fold
from margent.pipeline import GOLD, Document
from margent.pipeline.document import code_points

GRAMMAR = tomllib.loads(Path(__file__).with_name("czech_paradigms.toml").read_text(encoding="utf-8"))
PARADIGMS = dict(enumerate(GRAMMAR["paradigms"].values(), d.FOREIGN + 1))
CASE_SHARES = np.array([0.42, 0.27, 0.05, 0.09, 0.1, 0.07])
RARER_FORM, SURNAME_SHARE, POSSESSIVE_SHARE, VOCATIVE_SHARE = 0.25, 0.2, 0.01, 0.03
FROZEN_FOREIGN, NEVER_FOREIGN = 0.5, 0.0005
CZECH_MASS, FOREIGN_MASS, UNKNOWN_MASS = 0.77, 0.08, 0.15
NAME_BOOST, FLATTENING, TAIL_LETTERS = 6, 0.7, 4

Lexeme = tuple[str, int]
"""A lemma and its paradigm."""


class Reading(NamedTuple):
    paradigm: int
    lemma_end: str
    base_end: str
    row: int
    kind: int
    weight: float


def _readings(paradigm: int, facts: Mapping[str, Any]) -> Iterator[tuple[str, Reading, int]]:
    """Each ending, with its reading and case."""

    def spell(form: str, parts: list[str]) -> str:
        form = "".join(parts[int(letter)].strip("-") if letter.isdigit() else letter for letter in form)
        for wrong, right in GRAMMAR["spelling"].items():
            form = form.replace(wrong, right)
        return form

    kind = d.OWNERS if facts.get("possessive") else d.ADJECTIVE if facts.get("adjective") else d.NOUN
    rows = [(row, kind, 1.0, facts[name].split()) for row, name in enumerate(d.ROWS) if name in facts]
    if (family := facts.get("family")) is not None:
        rows.append((d.ROWS.index("Fs"), d.SURNAME, SURNAME_SHARE, [family + e for e in GRAMMAR["surname"].split()]))
    for parts in (stem.split("/") for stem in facts["stems"].split()):
        lemma = spell(rows[0][3][0], parts)
        for row, kind, weight, cases in rows:
            for case, forms in enumerate(cases):
                for rank, form in enumerate(forms.split("|")):
                    own = weight * (RARER_FORM if rank else 1)
                    yield spell(form, parts), Reading(paradigm, lemma, spell(cases[0], parts), row, kind, own), case
        for form in GRAMMAR["possessive"].split() if family is not None else ():
            for case in range(len(d.CASES)):
                yield (
                    spell(family + form, parts),
                    Reading(paradigm, lemma, lemma, 0, d.POSSESSIVE, POSSESSIVE_SHARE),
                    case,
                )


@cache
def endings() -> dict[str, dict[Reading, set[int]]]:
    table: dict[str, dict[Reading, set[int]]] = defaultdict(lambda: defaultdict(set))
    for paradigm, facts in PARADIGMS.items():
        for ending, reading, case in _readings(paradigm, facts):
            table[ending][reading].add(case)

    def is_implied(ending: str, r: Reading) -> bool:
        shorter = r._replace(lemma_end=r.lemma_end[1:], base_end=r.base_end[1:])
        return ending[0] == r.lemma_end[0] == r.base_end[0] and shorter in table.get(ending[1:], ())

    return {end: {r: cases for r, cases in own.items() if not is_implied(end, r)} for end, own in table.items()}


@cache
def _form_shares() -> dict[str, Counter[Lexeme]]:
    """For each ending: P(ending | lemma's end, paradigm)."""
    shares: dict[str, Counter[Lexeme]] = defaultdict(Counter)
    for ending, readings in endings().items():
        for reading, cases in readings.items():
            share = (
                reading.weight * CASE_SHARES[list(cases)].sum() / (8 if reading.kind in (d.ADJECTIVE, d.OWNERS) else 1)
            )
            shares[ending][reading.lemma_end, reading.paradigm] += share
    for paradigm, facts in PARADIGMS.items():
        for stem in facts["stems"].split() if "vocative" in facts else ():
            letters = stem.partition("/")[0]
            lemma = next(facts[row] for row in d.ROWS if row in facts).split()[0].replace("0", letters)
            shares[letters + facts["vocative"]][lemma, paradigm] += VOCATIVE_SHARE
    return dict(shares)


def lexemes_of(form: str) -> dict[Lexeme, float]:
    return {
        (form[:stem] + end, paradigm): share
        for stem in range(max(len(form) - d.MAX_ENDING, 1), len(form))
        for (end, paradigm), share in _form_shares().get(form[stem:], {}).items()
    }


def _forms_by_lexeme(forms: Iterable[str]) -> dict[Lexeme, dict[str, float]]:
    found: dict[Lexeme, dict[str, float]] = defaultdict(dict)
    for form in forms:
        for lexeme, share in lexemes_of(form).items():
            found[lexeme][form] = share
    return found


def _row_of(lexeme: Lexeme) -> str:
    facts = PARADIGMS[lexeme[1]]
    return "adjective" if facts.get("adjective") else next(row for row in d.ROWS if row in facts)


def _is_attested(lexeme: Lexeme, forms: Collection[str]) -> bool:
    """An adjective needs a form that no noun has."""
    if _row_of(lexeme) == "adjective" and not lexeme[0].endswith(("ův", "in")):
        return any(form.endswith(("ho", "mu")) for form in forms) or (len(forms) > 2 and lexeme[0][-1] != "í")
    return len(forms) > 1 if lexeme[0] in forms else len(forms) > 2 and _row_of(lexeme) != "adjective"


def dictionary_lexemes(dictionary: Mapping[str, str], in_text: set[str]) -> tuple[set[Lexeme], set[Lexeme]]:
    """For each of its lemmas, the nouns of the gender that best covers the forms, and any adjectives.

    Those of common words come first, and those of names second. The forms that a text has break ties.
    """
    groups, attested = defaultdict(set), _forms_by_lexeme(sorted(in_text))
    for form, lemma in dictionary.items():
        groups[lemma] |= {fold(form), fold(lemma)} | ({f"{fold(lemma)}ovi"} & in_text if form == lemma else set())
    found: tuple[set[Lexeme], set[Lexeme]] = set(), set()
    for lemma, forms in sorted(groups.items()):
        options = {o: own for o, own in _forms_by_lexeme(sorted(forms)).items() if o[0] in forms or o[0] in in_text}
        adjectives = [o for o, own in options.items() if _row_of(o) == "adjective" and _is_attested(o, own)]
        left = forms.difference(*map(options.__getitem__, adjectives))
        fits = {o: len(own) + 2 * min(sum((own | attested.get(o, {})).values()), 1) for o, own in options.items()}
        genders = []
        for gender in "IFNM":
            singulars = [o for o in options if _row_of(o) == f"{gender}s" and o[0] == fold(lemma)]
            singular = [max(singulars, key=fits.__getitem__)] if singulars else []
            taken = options[singular[0]].keys() if singular else set()
            plurals = [
                o
                for o, own in options.items()
                if _row_of(o) == f"{gender}p"
                and len(own) > 1
                and own.keys() - taken
                and (singular or o[0] == fold(lemma))
            ]
            if plurals:  # The best, and its variants: Češi and Čechové.
                top = max(plurals, key=fits.__getitem__)
                plurals = [o for o in plurals if fits[o] >= fits[top] - 1.5 and options[o].keys() & options[top].keys()]
            covered = left & set(taken).union(*map(options.__getitem__, plurals))
            main = (singular or plurals)[:1]
            if gender == "M" and any(form.endswith("ovi") for form in taken):
                found[lemma[0].isupper()].update(singular)
            elif gender == "M" and any(covers - covered for _, covers, _ in genders[:1]):  # As `státě` shows.
                continue
            if len(covered) > 1:
                genders.append((len(covered) + fits[main[0]] - len(options[main[0]]), covered, singular + plurals))
        best_fit, most, _ = max(genders, key=itemgetter(0), default=(0, set(), []))
        close = (nouns for fit, covered, nouns in genders if fit > best_fit - 1.2 and not covered < most)
        found[lemma[0].isupper()].update(adjectives, *close)
    return found


def tail_costs(types: Mapping[Lexeme, float]) -> dict[str, tuple[float, float]]:
    """A model of how the lemmas of each paradigm end, read backwards, with Witten-Bell escapes."""
    counts: Counter[str] = Counter()
    for (lemma, paradigm), weight in types.items():
        key = chr(paradigm) + lemma[::-1][:TAIL_LETTERS]
        for size in range(len(key) + 1):
            counts[key[:size]] += weight
    kept = sorted((key for key, count in counts.items() if key and (count >= 2 or len(key) == 1)), key=len)
    branches, passed = Counter(key[:-1] for key in kept), Counter[str]()
    for key in kept:
        passed[key[:-1]] += counts[key]
    costs, totals = {"": -log(UNKNOWN_MASS)}, {key: counts[key] + 0.3 * branches[key] + 0.1 for key in ("", *kept)}
    for key in kept:
        costs[key] = costs[key[:-1]] - log(counts[key] / totals[key[:-1]])
    return {key: (costs[key], -log(1 - passed[key] / totals[key])) for key in kept}


def induced_lexemes(counts: Mapping[str, int], tails: Mapping[str, tuple[float, float]]) -> set[Lexeme]:
    """Lexemes that explain several of the forms better than a lexeme for each would. A lone frequent form is frozen."""

    @cache
    def prior(lexeme: Lexeme) -> float:
        key = chr(lexeme[1]) + lexeme[0][::-1]
        size = max((size for size in range(1, TAIL_LETTERS + 2) if key[:size] in tails), default=0)
        return -sum(tails[key[:size]]) - d.LETTER_COST * (len(key) - size) if size else d.IMPOSSIBLE

    def fit(form: str, share: float) -> float:
        return log(min(share, 1)) * min(counts[form] ** 0.5, 3)

    options, alone = _forms_by_lexeme(counts), dict.fromkeys(counts, d.IMPOSSIBLE)
    for lexeme, forms in options.items():
        for form, share in forms.items():
            alone[form] = max(alone[form], prior(lexeme) + fit(form, share))
    gains = {
        lexeme: prior(lexeme) + sum(fit(form, share) - alone[form] for form, share in forms.items())
        for lexeme, forms in options.items()
        if _is_attested(lexeme, forms)
    }
    found, left = set(), set(counts)
    for lexeme in sorted(gains, key=lambda lexeme: (-gains[lexeme], lexeme)):
        if gains[lexeme] > 0 and len(left & options[lexeme].keys()) > 1:
            found.add(lexeme)
            left -= options[lexeme].keys()
    return found | {
        (form, d.FROZEN) for form in left if counts[form] >= 8 and not any(o in found for o in lexemes_of(form))
    }


def expected_counts(lexemes: Mapping[Lexeme, float], counts: Mapping[str, float]) -> dict[Lexeme, float]:
    """Shares each form's count among its lexemes, by EM. Each lexeme comes with a factor in its favour."""
    numbers = {lexeme: number for number, lexeme in enumerate(sorted(lexemes))}
    links = [
        (place, numbers[lexeme], share * lexemes[lexeme], count)
        for place, (form, count) in enumerate(counts.items())
        for lexeme, share in (lexemes_of(form) | {(form, d.FROZEN): 1}).items()
        if lexeme in numbers
    ]
    forms, owners, shares, sizes = map(np.array, zip(*links, strict=True))
    totals = np.ones(len(numbers))
    for _ in range(6):
        weights = totals[owners] * shares
        totals = np.bincount(owners, sizes * weights / np.bincount(forms, weights)[forms], len(numbers)) + 0.3
    return dict(zip(numbers, totals.tolist(), strict=True))


def context_costs(treebank: Iterable[Document]) -> Lexicon:
    """P(case of a noun or adjective | the word before it), smoothed towards shorter and shorter ends of that word."""
    counts: dict[str, Any] = defaultdict(lambda: np.zeros(len(d.CASES)))
    for doc in treebank:
        for token in doc.layer("Token", GOLD):
            features = token.features
            case = features.get("feats", "").partition("Case=")[2][:3]
            if features.get("upos") in ("NOUN", "PROPN", "ADJ") and case in d.CASES:
                word = fold(" " + " ".join(doc.text[max(token.start - 40, 0) : token.start].split()[-1:]))[::-1]
                for key in {word, word[:1], word[:2], word[:3], ""}:
                    counts[key][d.CASES.index(case)] += 1
    overall = counts[""] / counts[""].sum()
    shares, table = {"": overall}, {}
    for key in sorted(counts, key=len):
        if counts[key].sum() >= 3:
            shorter = shares[max((key[:size] for size in range(4) if key[:size] in shares), key=len)]
            shares[key] = (counts[key] + 4 * shorter) / (counts[key].sum() + 4)
            # Names are subjects more often than nouns are, and a nominative may follow anything.
            own = shares[key] * CASE_SHARES / overall
            table[key] = [tuple(_units(-log(share)) for share in 0.96 * own / own.sum() + 0.04 * CASE_SHARES)]
    return build_lexicon(table, len(d.CASES))


def _units(cost: float) -> int:
    return round(cost / d.UNIT)


def build_declension(
    dictionary: Mapping[str, str], words: Counter[str], foreign: Counter[str], treebank: Iterable[Document]
) -> d.Declension:
    """`words` counts Czech words that do not open a sentence, and `foreign` the names in a language without cases."""
    foreign = Counter({fold(name): count for name, count in foreign.items()})
    lower = Counter({word: count for word, count in words.items() if word.islower()})
    named = Counter({fold(w): n for w, n in words.items() if w.istitle() and n >= 0.2 * lower[fold(w)]})
    common, names = dictionary_lexemes(dictionary, {*lower, *named})
    shares = {d.FROZEN: FROZEN_FOREIGN} | {number: p.get("foreign", NEVER_FOREIGN) for number, p in PARADIGMS.items()}

    def tails() -> dict[str, tuple[float, float]]:
        types = Counter(dict.fromkeys(sorted(common), 0.15) | dict.fromkeys(sorted(names), 1.0))
        for name in foreign:
            for lexeme in [*lexemes_of(name), (name, d.FROZEN)]:
                if lexeme[0] == name and shares[lexeme[1]] > NEVER_FOREIGN:
                    types[lexeme] += 0.3 * shares[lexeme[1]]
        return tail_costs(types)

    first_tails = tails()
    listed = {form for form in map(fold, dictionary) if lower[form] >= 8 and common.isdisjoint(lexemes_of(form))}
    for lexemes, counts, least in ((common, lower, 2), (names, named, 1)):
        known = common | names if lexemes is names else common
        unexplained = {
            form: count
            for form, count in counts.items()
            if count >= least and form not in dictionary and known.isdisjoint(lexemes_of(form))
        }
        lexemes |= induced_lexemes(unexplained, first_tails)
    common |= {(form, d.FROZEN) for form in listed}
    capitalised = {fold(word): NAME_BOOST * count for word, count in words.items() if word.istitle()}
    expected = Counter(expected_counts(dict.fromkeys(common, 1), lower))
    expected.update(expected_counts(dict.fromkeys(common, 1) | dict.fromkeys(names, 2), capitalised))
    weights = Counter({o: (count + NAME_BOOST * (o in names)) ** FLATTENING for o, count in expected.items()})
    abroad = Counter({(name, d.FOREIGN): count**FLATTENING for name, count in foreign.items()})
    lemmas = defaultdict(list)
    for mass, own in ((CZECH_MASS, weights), (FOREIGN_MASS, abroad)):
        total = own.total()
        for (lemma, paradigm), weight in sorted(own.items()):
            lemmas[lemma].append((paradigm, _units(round(-log(mass * weight / total)))))
    texts = sorted({end for readings in endings().values() for r in readings for end in (r.lemma_end, r.base_end)})
    table = {
        ending[::-1]: [
            (
                r.paradigm,
                texts.index(r.lemma_end),
                texts.index(r.base_end),
                r.row,
                sum(1 << case for case in cases),
                r.kind,
                _units(-log(r.weight)),
                len(ending),
            )
            for r, cases in readings.items()
        ]
        for ending, readings in endings().items()
    }
    return d.Declension(
        build_lexicon(table, d.LENGTH + 1),
        build_lexicon(lemmas, 2),
        build_lexicon({key: [tuple(map(_units, costs))] for key, costs in tails().items()}, 2),
        context_costs(treebank),
        np.array([-log(shares.get(number, exp(-9))) for number in range(max(shares) + 1)], np.float32),
        code_points("".join(texts)),
        np.cumsum([0, *map(len, texts)], dtype=np.int32),
    )
