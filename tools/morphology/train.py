"""Rebuilds modules/morphology/models.

pip install simplemma==2.0.0 spacy-lookups-data==1.0.5
python tools/morphology/train.py DATA [MODEL...]     # such as cs-names; by default all
"""

import sys
from collections import Counter
from pathlib import Path

from czech_examples import with_names
from czech_names import build_declension
from margent.modules.labelling.fitting import Learner
from margent.modules.morphology.archive import MODELS, save_archive
from margent.modules.morphology.fitting import Corpus, Token, fit_morphology, gold_sentences
from margent.modules.morphology.stemmer import Stemmer
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import GOLD, Document
from sources import (
    english_names,
    german_sentences,
    inner_words,
    irregular_english,
    raw_texts,
    treebank,
    word_list,
)
from treebank_mending import mended

TREEBANKS = {
    "cs": "cs_cac/train cs_cac/dev cs_cltt/train cs_cltt/dev",
    "en": "en_ewt/train en_ewt/dev",
    "es": "es_ancora/train",
    "nl": "nl_alpino/train nl_alpino/dev nl_lassysmall/train nl_lassysmall/dev",
}
GERMAN_SENTENCES = 8000
STEMMER_CHARACTERS = 12_000_000
"""Of each text."""


def no_progress(*_: object) -> None:
    pass


def stemmer(data: Path, language: str, file: Path) -> None:
    docs = [Tokenizer(language=language).run(Document(text[:STEMMER_CHARACTERS])) for text in raw_texts(data, language)]
    Stemmer(algorithm="hps", language="und").fit(docs, file, no_progress)


def names(data: Path, language: str, file: Path) -> None:
    content = czech_names(data) if language == "cs" else german_names(data)
    save_archive(file, "normalizer", content)


def czech_names(data: Path) -> dict[str, object]:
    sentences = treebank(data, "cs_cac/train", "cs_cac/dev")
    return {"declension": build_declension(word_list("cs"), inner_words(data, "cs"), english_names(data), sentences)}


def german_names(data: Path) -> dict[str, object]:
    """Names that take a genitive -s, names that end in s without it, and adjectives."""
    english, dictionary = english_names(data), word_list("de")
    german = Counter(
        word for sentence in german_sentences(data) for word, tag in sentence if tag[2:] in ("PER", "LOC", "ORG")
    )
    counts = english + german
    whole = {w for w in counts if w[-1] == "s" and max(english[w], german[w] / 5) > max(counts[w[:-1]] / 20, 0.9)}
    known = {word for word in counts if (german[word] or english[word] >= 4) and word[0].isupper() and word.isalpha()}
    adjectives = {form[:-2] for form in dictionary if form.endswith("em") and form[:-1] + "r" in dictionary}
    words = {word.lower() for word in inner_words(data, "de")}
    used = {stem for stem in adjectives if not words.isdisjoint(stem + end for end in ("e", "en", "er", "es", "em"))}
    return {name: " ".join(sorted(own)) for name, own in (("names", known), ("whole", whole), ("adjectives", used))}


def morphology(data: Path, language: str, file: Path) -> None:
    words = word_list(language)
    docs = [german_corpus(data, words)] if language == "de" else mended(data, TREEBANKS[language].split())
    if language == "cs":
        docs = with_czech_names(data, docs)
    pairs = [*words.items(), *(irregular_english() if language == "en" else ())]
    fit_morphology(docs, file, True, pairs, Learner(epochs=10, prune=0.3), no_progress)


def with_czech_names(data: Path, docs: list[Document]) -> list[Document]:
    english, words = english_names(data), inner_words(data, "cs")
    czech = [word for word in words if word.istitle() and words[word] > 5 and f"{word.removesuffix('a')}ovi" in words]
    foreign = [name for name, count in english.items() if count > 20 and name.istitle() and name[-1] != "a"]
    names = sorted(czech) * 3 + sorted(foreign)
    sentences = [sentence for doc in docs for sentence in gold_sentences(doc)]
    examples = [*with_names(sentences * 2, names)]
    # Spread out, so that each of training's folds has some.
    step = len(sentences) // 12 + 1
    return [document_of(sentences[at * step : (at + 1) * step] + examples[at::12]) for at in range(12)]


def document_of(sentences: list[list[Token]]) -> Document:
    corpus = Corpus(sentences)
    columns = zip(*((token.lemma, *token.tag) for token in corpus.tokens), strict=True)
    features = dict(zip(("lemma", "upos", "feats"), columns, strict=True))
    corpus.doc.add_layer("Token", corpus.starts, corpus.ends, features, GOLD)
    corpus.doc.add_layer("Sentence", corpus.starts[corpus.bounds[:-1]], corpus.ends[corpus.bounds[1:] - 1])
    return corpus.doc


def german_corpus(data: Path, words: dict[str, str]) -> Document:
    """There is no German treebank to learn from, so the dictionary lemmatises a text for the ranker to imitate."""

    def lemma(word: str, is_first: bool, is_name: bool) -> str:
        if is_name:
            return words[word] if word == f"{words.get(word)}s" else word
        for variant in (word.lower(), word) if is_first else (word, word.lower()):
            if variant in words:
                return words[variant]
        for at in range(3, len(word) - 3) if word[0].isupper() else ():
            if head := words.get(word[at:].capitalize()):
                return word[:at] + (head if word[at].isupper() else head.lower())
        return word

    sentences = [sentence for sentence in german_sentences(data)[:GERMAN_SENTENCES] if sentence]
    return document_of(
        [
            [
                Token(word, ("", ""), lemma(word, at == 0, tag[2:] in ("PER", "LOC")))
                for at, (word, tag) in enumerate(own)
            ]
            for own in sentences
        ]
    )


RECIPES = {
    **{f"{language}-morphology": morphology for language in (*TREEBANKS, "de")},
    **{f"{language}-stemmer": stemmer for language in ("cs", "de", "en", "es", "nl")},
    "cs-names": names,
    "de-names": names,
}

if __name__ == "__main__":
    for name in sys.argv[2:] or RECIPES:
        file = MODELS / f"{name}.safetensors"
        RECIPES[name](Path(sys.argv[1]), name[:2], file)
        print(f"{file.name}: {file.stat().st_size:,} bytes", flush=True)
