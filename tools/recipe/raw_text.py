"""Raw text that a shipped model may learn from, and the sentences in it that are worth labelling."""

import gzip
import heapq
import lzma
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import regex
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document

TEXTS = {
    "en": ("wikipedia",),
    "es": ("parlamint", "eltec", "europarl"),
    "nl": ("laws", "europarl", "ntrex_news"),
    "cs": ("eltec", "laws", "parliament"),
    "de": (),
}
TREEBANKS = {"en": ("en_ewt",), "es": ("es_gsd",), "nl": ("nl_alpino", "nl_lassysmall"), "cs": ("cs_cac",), "de": ()}
_TO_LABEL = {
    "en": {"wikipedia": 28_000},
    "nl": {"treebanks": 10_000, "ntrex_news": 1500, "europarl": 2000, "laws": 1000},
    "cs": {"parliament": 8000, "treebanks": 1500, "laws": 1000, "eltec": 1500},
}

_CAPITALISED = regex.compile(r"(?<=[\w,] |[(„\"])\p{Lu}[\w&.-]*\w(?: \p{Lu}[\w&-]+)*")
_NEWS = regex.compile(
    r"\b(said|told|announced|reported|spokes\w+|company|companies|firm|Inc|Corp|Ltd|Corporation|Group|Bank|acquired"
    r"|merger|shares|stock|billion|million|CEO|chairman|executive|agreement|contract|sued|minister|Minister|President"
    r"|government|talks|election|police|agency|rebels|club|team|season|coach|league|League|Cup|match|beat|defeated"
    r"|scored|signed|champion|final|20[01]\d|199\d)\b"
)


def documents(data: Path, language: str, name: str) -> list[str]:
    return lzma.decompress((data / f"text/{language}/{name}.txt.xz").read_bytes()).decode().split("\n\n")


def sentences(data: Path, language: str, name: str) -> Iterator[str]:
    tokenizer, splitter = Tokenizer(language=language), SentenceSplitter(language=language)
    for text in documents(data, language, name):
        yield from splitter.run(tokenizer.run(Document(text.replace("\n", "\n\n")))).layer("Sentence").texts()


def treebank_sentences(data: Path, language: str) -> Iterator[str]:
    """Of training and development files, as the test files score other modules."""
    for treebank in TREEBANKS[language]:
        for file in sorted((data / "ud" / treebank).glob("*.conllu.gz")):
            if not file.name.startswith("test"):
                with gzip.open(file, "rt", encoding="utf-8") as lines:
                    yield from (line[9:].strip() for line in lines if line.startswith("# text = "))


def richest(candidates: Iterator[str], count: int) -> list[str]:
    """Greedily, the sentences with most news words and most names that those chosen so far do not have."""
    texts = [text for text in dict.fromkeys(candidates) if 20 < len(text) < 260 and "\n" not in text]
    names = [set(_CAPITALISED.findall(text)) for text in texts]
    frequency = Counter(name for found in names for name in found)
    weights = [(1 + min(len(_NEWS.findall(text)), 3)) / (len(text) + 100) for text in texts]
    seen: Counter[str] = Counter()

    def gain(at: int) -> float:
        # Only the best four count, or lists of names would crowd out prose.
        gains = sorted(min(frequency[name], 16) ** 0.3 / (1 + seen[name]) ** 0.7 for name in names[at])
        return sum(gains[-4:]) * weights[at]

    waiting = sorted((-gain(at), at) for at in range(len(texts)) if names[at])
    chosen: list[str] = []
    while waiting and len(chosen) < count:
        _, at = heapq.heappop(waiting)
        if waiting and -gain(at) > 0.97 * waiting[0][0]:
            heapq.heappush(waiting, (-gain(at), at))
        else:
            chosen.append(texts[at])
            seen.update(names[at])
    return chosen


def worth_labelling(data: Path, language: str) -> list[str]:
    chosen = []
    for name, count in _TO_LABEL[language].items():
        found = treebank_sentences(data, language) if name == "treebanks" else sentences(data, language, name)
        chosen += richest(found, count)
    return chosen
