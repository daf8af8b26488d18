"""Linking against rapidfuzz's exhaustive search, and the index's recall."""

import os
import random
import re
import sys
from collections import defaultdict
from functools import cache

from margent.modules.linking.disambiguator import Disambiguator
from margent.modules.ner.entities import add_entities
from margent.pipeline import Document
from margent.wrappers import Application
from rapidfuzz import fuzz, process

from .harness import SCRATCH, cpu_seconds, documents, peak_mebibytes, race, report, report_speed
from .slavicner import TOPICS, entity_rows, read_topics, write_corpus, write_list

PIPELINE = """<pipeline><param name="entities"/><tokenizer language="cs"/><sentence-splitter language="cs"/>
<normalizer language="cs"/><coreference/><disambiguator entities="${entities}" %s/></pipeline>"""


@cache
def words() -> tuple[list[str], list[str]]:
    """The first and the second words of capitalised pairs in Czech and English text."""
    text = " ".join(documents("cs/wmt_news") + documents("cs/pirati_news") + documents("en/wikipedia")[:1500])
    pairs = set(re.findall(r"(?<=[a-z,] )([A-ZČŘŠŽ][^\W\dA-Z]{2,}) ([A-ZČŘŠŽ][^\W\dA-Z]{3,})\b", text))
    return sorted(first for first, _ in pairs), sorted({last for _, last in pairs})


def padded(rows: list, size: int) -> list:
    """With made-up people, whose first names are as skewed as real ones."""
    rng, (firsts, lasts) = random.Random(0), words()
    return rows + [(f"x{n}", f"{rng.choice(firsts)} {rng.choice(lasts)}", "PER") for n in range(size - len(rows))]


def mention_documents(mentions: list[tuple[str, str]], each: int = 20) -> list[Document]:
    """With layers as a recogniser leaves them."""
    docs = []
    for first in range(0, len(mentions), each):
        own, start, spans = mentions[first : first + each], 0, defaultdict(list)
        docs.append(doc := Document(", ".join(text for text, _ in own)))
        for text, type in own:
            spans[type].append((start, start + len(text)))
            start += len(text) + 2
        doc.entity_types.update(spans)
        for type, pairs in spans.items():
            add_entities(doc, type, *map(list, zip(*pairs, strict=True)), {})
    return docs


def evaluation(records: list[dict], rows: list, settings: str = "", metrics: tuple[str, ...] = ("link",)):
    (SCRATCH / "link.xml").write_text(PIPELINE % settings)
    app = Application.load(SCRATCH / "link.xml", entities=write_list(rows, SCRATCH / "list.csv"))
    return app.evaluate(write_corpus(records, rows, SCRATCH / "gold.jsonl"), given="entities", metrics=metrics)


def accuracy(records: list[dict], rows: list, settings: str = "") -> float:
    return evaluation(records, rows, settings).link.accuracy


def report_accuracy(records: list[dict], rows: list) -> None:
    gold = [(r["text"][e["start"] : e["end"]], e["cluster"]) for r in records for e in r["entities"]]
    names = [name.lower() for _, name, _ in rows]
    peer = max(
        100
        * sum(rows[process.extractOne(text.lower(), names, scorer=scorer)[2]][0] == id for text, id in gold)
        / len(gold)
        for scorer in (fuzz.ratio, fuzz.token_set_ratio)
    )
    top = accuracy(records, rows, 'threshold="0"')
    report("Linking, top 1", f"{top:.1f} %", f"rapidfuzz {peer:.1f} %")
    plain = accuracy(records, rows, 'threshold="0" known-aliases="false"')
    report("Linking, top 1, without known aliases", f"{plain:.1f} %")
    report("Linking, default threshold", f"{accuracy(records, rows):.1f} %")
    unlinked = evaluation(records, rows, 'threshold="1"', ("chain", "cluster"))
    for name in ("chain", "cluster"):
        report(f"B-cubed precision and recall of {name}s", "{precision:.1f} and {recall:.1f}".format(**unlinked[name]))
    partial = [accuracy(records, entity_rows(records, 0.2, seed)) for seed in range(10)]
    report(
        "Linking, a fifth left out, ten draws", f"{sum(partial) / 10:.1f} % ({min(partial):.1f} to {max(partial):.1f})"
    )


def report_recall(module: Disambiguator, mentions: list[tuple[str, str]], size: int) -> None:
    """Of the mentions that comparing all names would link, the share that get the same link."""
    exhaustive = module.replace(candidates=0, context=False)
    ours, theirs = (
        [entity.features.get("link") for doc in mention_documents(mentions) for entity in own.run(doc).entities]
        for own in (module.replace(context=False), exhaustive)
    )
    same = [a == b for a, b in zip(ours, theirs, strict=True) if b]
    report(f"Index recall, {size:,} names", f"{100 * sum(same) / len(same):.1f} % of {len(same)} links")


def report_large_list(rows: list, mentions: list[tuple[str, str]], size: int) -> Disambiguator:
    listed = padded(rows, size)
    file, names = write_list(listed, SCRATCH / f"{size}.csv"), [name.lower() for _, name, _ in listed]
    if size > 100_000:
        code = "import sys; from margent.modules.linking.disambiguator import *; Disambiguator(entities=sys.argv[1])"
        peaks: list[float] = []
        built = cpu_seconds(lambda: peaks.append(peak_mebibytes(sys.executable, "-c", code, file)))
        peak = peaks[0] / 1024
        reused = cpu_seconds(lambda: Disambiguator(entities=file))
        report(
            f"Index of {size:,} names", f"built in {built:.1f} s and at most {peak:.2f} GB, reused in {reused:.1f} s"
        )
    few = mentions[: 4_000_000 // size + 20]

    def ours():
        module, docs = Disambiguator(entities=file), mention_documents(mentions)  # Anew, so that it remembers nothing.
        return lambda: list(map(module.process, docs))

    def theirs():
        return lambda: [process.extractOne(text.lower(), names, scorer=fuzz.ratio) for text, _ in few]

    own, peer = race(ours, theirs, rounds=3)
    peer *= len(mentions) / len(few)
    report_speed(f"Linking to {size:,} names", len(mentions), own, "rapidfuzz ratio", peer, "distinct mentions")
    return Disambiguator(entities=file)


def run(part: str = "test") -> None:
    os.environ["XDG_CACHE_HOME"] = str(SCRATCH)
    records = read_topics(TOPICS[part])
    rows = entity_rows(records)
    report_accuracy(records, rows)
    mentions = sorted({(r["text"][e["start"] : e["end"]], e["type"]) for r in records for e in r["entities"]})
    random.Random(0).shuffle(mentions)
    report_recall(report_large_list(rows, mentions, 20_000), mentions[:400], 20_000)
    report_large_list(rows, mentions, 1_000_000)
