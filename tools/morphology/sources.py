"""What the recipes of the morphology models read: treebanks, raw text and word lists."""

import gzip
import json
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from margent.modules.formats import Options
from margent.modules.formats.corpus import read_corpus
from margent.pipeline import Document

TEXTS = {
    "cs": ("eltec", "laws", "parliament"),
    "en": ("wikipedia",),
    "es": ("parlamint", "eltec", "europarl"),
    "nl": ("laws", "europarl", "ntrex_news"),
}
_INNER_WORD = re.compile(r"(?<=[\w,] )[^\W\d_]{2,30}(?![\w'’])")


def treebank(data: Path, *names: str) -> list[Document]:
    """Each name is such as `cs_cac/train`."""
    return list(read_corpus([data / f"ud/{name}.conllu.gz" for name in names], None, Options()))


def german_sentences(data: Path) -> list[list[list[str]]]:
    """GermEval's training sentences, as rows of a word and its entity tag."""
    text = gzip.decompress((data / "ner/germeval2014/train.txt.gz").read_bytes()).decode()
    return [[row for line in block.splitlines() if len(row := line.split()) == 2] for block in text.split("\n\n")]


def raw_texts(data: Path, language: str) -> Iterator[str]:
    if language == "de":
        yield "\n".join(" ".join(word for word, _ in sentence) for sentence in german_sentences(data))
    for name in TEXTS.get(language, ()):
        yield lzma.decompress((data / f"text/{language}/{name}.txt.xz").read_bytes()).decode()


@cache
def inner_words(data: Path, language: str) -> Counter[str]:
    """Those that do not open a sentence, so that a capital letter marks a name."""
    return Counter(word for text in raw_texts(data, language) for word in _INNER_WORD.findall(text))


def english_names(data: Path) -> Counter[str]:
    """English has no case endings, so these are base forms in any language."""
    words = inner_words(data, "en")
    return Counter(
        {word: count for word, count in words.items() if count >= 2 and word[0].isupper() and word[-1].islower()}
    )


def word_list(language: str) -> dict[str, str]:
    """From forms to lemmas. simplemma's English and Spanish lists draw on FreeLing, whose terms are stricter."""
    if language not in ("en", "es"):
        from simplemma.strategies.dictionaries import DefaultDictionaryFactory

        return dict(DefaultDictionaryFactory().get_dictionary(language))

    lemmas = {lemma: lemma for group in _table(language, "index").values() for lemma in group if lemma.isalpha()}
    return lemmas | _table(language, "lookup")


def irregular_english() -> list[tuple[str, str]]:
    """WordNet's exceptions, which may give a form several lemmas."""
    groups = _table("en", "exc").values()
    return [(form, lemma) for group in groups for form, lemmas in group.items() if form.isalpha() for lemma in lemmas]


def _table(language: str, name: str) -> dict:
    file = files("spacy_lookups_data") / f"data/{language}_lemma_{name}.json.gz"
    return json.loads(gzip.decompress(file.read_bytes()))
