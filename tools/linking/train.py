"""Trains the bundled model of `disambiguator`: python tools/linking/train.py FOLDER_OF_NER_CORPORA"""

import random
import re
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from margent.modules.formats import Options, read_documents
from margent.modules.linking.disambiguator import BUNDLED_MODEL
from margent.modules.linking.entity_list import Entity, make_list
from margent.modules.linking.fitting import Queries, calibrated, fit_weights, joined, make_pairs
from margent.modules.linking.model import single_measure, zero_weights
from margent.modules.linking.ranking import Ranker
from margent.modules.linking.similarities import SIMILARITIES
from margent.pipeline import GOLD
from name_variants import as_written, feminine, lookalike, members, registered, variant

Name = tuple[str, str]
"""A text and its type."""

CORPORA = ("crossner/*.txt", "ancora-es/*.conll.gz", "germeval2014/train.txt.gz", "poner/*.conll")
TYPES = {
    label: type
    for type, labels in {
        "PER": "PER person politician writer musicalartist scientist researcher p",
        "ORG": "ORG organisation organization politicalparty band university magazine academicjournal i",
        "LOC": "LOC location country place g",
        "MISC": "OTH misc award event product conference object abstract",
    }.items()
    for label in labels.split()
}
LIST_SIZES = [60] * 60 + [500] * 16 + [3000] * 3 + [16_000]
LEFT_OUT = 0.35
MOST_QUERIES = 5000


def distinct_names(data: Path) -> list[Name]:
    """No name is a part of another, or differs from it only in endings, as those are often of one entity."""
    names: dict[tuple[str, ...], Name] = {}
    for doc in read_documents([file for pattern in CORPORA for file in sorted(data.glob(pattern))], "conll", Options()):
        for entity in doc.entities_in(GOLD):
            type, words = TYPES.get(entity.type), entity.text.split()
            is_clean = re.fullmatch(r"\w[\w .'-]{1,50}", entity.text) and entity.text[0].isupper()
            if type and is_clean and (type != "PER" or (2 <= len(words) <= 3 and min(map(len, words)) > 2)):
                stems = tuple(word.lower()[:5] for word in words if word[0].isupper() or word.isdigit())
                names.setdefault(stems, (entity.text, type))
    parts = {
        stems[a:b]
        for stems in names
        for a in range(len(stems))
        for b in range(a + 2, len(stems) + 1)
        if b - a < len(stems)
    }
    return [name for stems, name in names.items() if stems not in parts]


def gum_links(archive: Path) -> Iterator[tuple[str, Name]]:
    """The Wikipedia title of each noun phrase that is just a name, with that name."""
    with tarfile.open(archive) as tar:
        content = "\n".join(tar.extractfile(m).read().decode() for m in tar if m.name.endswith(".conllu"))
    rows = [row for line in content.split("\n") if (row := line.split("\t"))[0].isdigit()]
    opened: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
    for last, row in enumerate(rows):
        marks = next((field[7:] for field in row[9].split("|") if field.startswith("Entity=")), "")
        for opens, content, closes in re.findall(r"(\(?)([^()]+)(\)?)", marks):
            group, *fields = content.split("-", 7)
            if opens:
                opened[group].append((last, fields))
            if closes and opened[group]:
                first, fields = opened[group].pop()
                words = [word for word in rows[first : last + 1] if word[3] not in ("DET", "PART")]
                is_name = words and all(
                    word[3] == "PROPN" or word[1] in ("of", "-") or word[1].istitle() for word in words
                )
                if len(fields) == 7 and is_name and words[-1][3] == "PROPN" and fields[0] in TYPES:
                    yield unquote(fields[6]).replace("_", " "), (" ".join(word[1] for word in words), TYPES[fields[0]])


def make_queries(rng: random.Random, listed: dict[str, Name], mentions: list[tuple[str, Name]]) -> Queries:
    """Leaves some entities out of the list. Half the lists have no types, and some mentions have a wrong one."""
    kept = {id: number for number, id in enumerate(rng.sample(list(listed), round(len(listed) * (1 - LEFT_OUT))))}
    has_types = rng.random() < 0.5
    entities = make_list(Entity(id, listed[id][0], listed[id][1] * has_types) for id in kept)
    typed = [
        (text, rng.choice(("PER", "ORG", "LOC", "MISC")) if rng.random() < 0.08 else type, "")
        for _, (text, type) in mentions
    ]
    return Queries(
        Ranker(entities, zero_weights(), candidates=36), typed, np.array([kept.get(id, -1) for id, _ in mentions])
    )


def generated(rng: random.Random, names: list[Name], size: int) -> Queries:
    by_type = defaultdict(list)
    for text, type in names:
        by_type[type].append(text)
    chosen = rng.sample(names, size)
    chosen += [(lookalike(rng, text, type, rng.choice(by_type[type])), type) for text, type in chosen[: size // 2]]
    listed, mentions, inflects = {}, [], rng.random() < 0.5 or size > 1000
    for text, type in dict(chosen).items():
        text = feminine(text) if type == "PER" and inflects and rng.random() < 0.7 else text
        other = variant(rng, text, type, rng.choice(by_type["PER"]))
        is_turned = rng.random() < (0.05 if type == "PER" else 0.3)  # The list has the variant, such as the acronym.
        name = other if is_turned else text
        listed[text] = (registered(rng, name) if type == "ORG" and rng.random() < 0.3 else name, type)
        mentions.append((text, (as_written(rng, text if is_turned else other, inflects), type)))
        if type in ("LOC", "ORG") and rng.random() < 0.15 and (people := members(rng, text)) and not is_turned:
            mentions.append((text, (as_written(rng, people, inflects), rng.choice(("PER", "MISC")))))
    for text, type in rng.sample(names, size // 12):  # A group's companies may differ only in their legal form.
        if type == "ORG" and text not in listed:
            for form in rng.sample(("Ltd", "GmbH", "S.A.", "B.V.", "Inc."), 2):
                name = f"{text} {form}"
                listed[name] = (name, type)
                mentions.append((name, (name, type)))
    return make_queries(rng, listed, rng.sample(mentions, min(len(mentions), MOST_QUERIES)))


def main(data: Path) -> None:
    rng, names = random.Random(0), distinct_names(data)
    links = list(dict.fromkeys(gum_links(data / "gum-open/gum-open.tar.gz")))
    titles = {title: (re.sub(r" \(.*|, .*", "", title), type) for title, (_, type) in links}
    query_sets = [make_queries(rng, titles, links) for _ in range(2)]
    query_sets += [generated(rng, names, size) for size in LIST_SIZES]
    weights = single_measure(SIMILARITIES.index("jaro-winkler"))
    for _ in range(2):  # The second time, the hard negatives include the first model's mistakes.
        pairs = joined(make_pairs(queries, [weights]) for queries in query_sets)
        weights = fit_weights(pairs, zero_weights(), l2=10.0)
    calibrated(weights, query_sets).save(BUNDLED_MODEL)
    mentions = sum(len(queries.mentions) for queries in query_sets)
    print(f"{len(names):,} names, {len(links):,} links from GUM, {mentions:,} mentions, {len(pairs.labels):,} pairs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
