"""The lists, grammar and models that the modules' cases need. None is made from text that is timed."""

import csv
import random
import re
from functools import cache
from pathlib import Path

from lxml import etree
from margent.modules.formats import write_documents
from margent.pipelines_xml import FOLDER
from margent.wrappers import Application

from .harness import MARGENT, SCRATCH, command
from .samples import PIPELINES, articles, spare_articles

LISTED = 20_000
TOPICS = 50
_GRAMMAR = """Phase: P Input: Token Options: control = all
Rule: Share ({Token.kind == number} {Token.string == "%"}):m --> :m.Match = {}
Rule: Pair ({Token.orth == upperInitial} {Token.orth == upperInitial}):m --> :m.Match = {}
Rule: Aside ({Token.string == "("} {Token.kind == number} {Token.string == ")"}):m --> :m.Match = {}
"""


@cache
def names(language: str) -> list[str]:
    """Capitalised words and pairs from the far end of the corpus, filled up with made-up pairs."""
    text, chance = " ".join(articles(language)[-300:]), random.Random(0)
    found = sorted(set(re.findall(r"(?<=[a-z,] )[A-Z][^\W\d]{2,}(?: [A-Z][^\W\d]+)?", text)))
    words, listed = " ".join(found).split(), set(found[:LISTED:2])
    while len(listed) < LISTED:
        listed.add(" ".join(chance.choices(words, k=2)))
    return sorted(listed)


def _written(name: str, text: str) -> Path:
    (SCRATCH / name).write_text(text, encoding="utf-8")
    return SCRATCH / name


def _entities(language: str) -> Path:
    with (file := SCRATCH / f"entities-{language}.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("id", "name"), *enumerate(names(language))])
    return file


def _classifier(language: str) -> Path:
    corpus, folder = SCRATCH / f"labelled-{language}.margent", SCRATCH / f"maxent-{language}"
    write_documents(Application.load(PIPELINES[language]).annotate_all(spare_articles(language)), corpus)
    Application.load("maxent", language=language, iterations=15).train(corpus, folder)
    return next(folder.glob("*.safetensors"))


def _topics(language: str) -> Path:
    text = _written("topics.txt", "\n\n".join(spare_articles(language)))
    options = "--from", "paragraphs", "--language", language, "--topics", TOPICS, "--iterations", 20
    command(*MARGENT, "semantics", "lda", text, *options, "-o", file := SCRATCH / f"lda-{language}.safetensors")()
    return file


def _features(language: str) -> str:
    """Those of the bundled recogniser, as XML."""
    own = etree.parse(FOLDER / PIPELINES[language] / "pipeline.xml").find("include")
    shared = etree.parse(FOLDER / "common/names.xml")
    params = {param.get("name"): param.get("value") for param in shared.iter("param")} | dict(own.attrib)
    features = etree.tostring(shared.find(".//features"), encoding="unicode")
    return re.sub(r"\${(.*?)}", lambda match: params[match[1]], features)


RESOURCES = {
    "model": lambda language: FOLDER / PIPELINES[language] / "ner.safetensors",
    "features": _features,
    "names": cache(lambda language: _written(f"names-{language}.lst", "\n".join(names(language)))),
    "grammar": lambda language: _written("three.jape", _GRAMMAR),
    "entities": cache(_entities),
    "classifier": cache(_classifier),
    "topics": cache(_topics),
}
