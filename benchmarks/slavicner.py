"""The Czech part of SlavicNER as linking data: python -m benchmarks.slavicner FOLDER writes corpora and lists."""

import csv
import random
import sys
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from .harness import SHARED

TOPICS = {"dev": ("asia_bibi", "brexit"), "test": ("russia_-_ukraine_war", "us_election_2020")}
Row = tuple[str, str, str]
"""An entity's id, name and type."""


def read_topics(topics: Iterable[str]) -> list[dict]:
    """Records in our jsonl format. An entity's `cluster` is its id, and `base` its base form."""
    records = []
    for topic in topics:
        with tarfile.open(SHARED / f"data/linking/slavicner-cs/{topic}.tar.gz") as tar:
            files = {member.name: tar.extractfile(member).read().decode() for member in tar if member.isfile()}
        texts = {Path(name).stem: text for name, text in files.items() if "raw/" in name}
        for name, table in sorted(item for item in files.items() if "ner/" in item[0]):
            rows = (line.split("\t") for line in table.splitlines() if line)
            entities = [
                {"start": int(start), "end": int(end), "type": type, "base": base.strip(), "cluster": id}
                for start, end, _, base, type, id in rows
            ]
            records.append({"name": Path(name).stem, "text": texts[Path(name).stem], "entities": entities})
    return records


def entity_rows(records: Sequence[dict], left_out: float = 0.0, seed: int = 0) -> list[Row]:
    """One name each: the most frequent base form, and for a person the most frequent one of several words."""
    forms, types = defaultdict(Counter), defaultdict(Counter)
    for entity in (entity for record in records for entity in record["entities"]):
        forms[entity["cluster"]][entity["base"]] += 1
        types[entity["cluster"]][entity["type"]] += 1
    rows = []
    for id, own in sorted(forms.items()):
        type = types[id].most_common(1)[0][0]
        rows.append((id, max(own, key=lambda form: (type == "PER" and " " in form, own[form])), type))
    return random.Random(seed).sample(rows, round(len(rows) * (1 - left_out)))


def write_list(rows: Iterable[Row], file: Path, with_types: bool = False) -> Path:
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(row[: 2 + with_types] for row in [("id", "name", "type"), *rows])
    return file


def write_corpus(records: Sequence[dict], rows: Iterable[Row], file: Path) -> Path:
    """A mention has a `link` if its entity is among the rows."""
    links = {id: {"link": id} for id, *_ in rows}
    linked = (r | {"entities": [e | links.get(e["cluster"], {}) for e in r["entities"]]} for r in records)
    file.write_bytes(msgspec.json.Encoder().encode_lines(list(linked)))
    return file


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    write_list(entity_rows(read_topics([*TOPICS["dev"], *TOPICS["test"]])), folder / "all.csv")
    for part, topics in TOPICS.items():
        records = read_topics(topics)
        people = [r | {"entities": [e for e in r["entities"] if e["cluster"].startswith("PER")]} for r in records]
        write_corpus(people, entity_rows(records), folder / f"{part}-persons.jsonl")
        for suffix, left_out in (("", 0.0), ("-partial", 0.2)):
            rows = entity_rows(records, left_out)
            write_list(rows, folder / f"{part}{suffix}.csv")
            write_corpus(records, rows, folder / f"{part}{suffix}.jsonl")
