"""The modules' peers. Each gets what the earlier modules found in its own form, made before the clock starts."""

import re
import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module as library
from itertools import chain
from typing import Any, NamedTuple

from margent.modules.formats import Options, make_format, to_spacy
from margent.modules.formats.common.json_records import from_json
from margent.pipeline import GOLD, Document

from .harness import SHARED, Job
from .module_resources import TOPICS, names
from .samples import spare_articles

PATTERN = r"\d+(?:[.,]\d+)*"
TRANSFORMER = "dslim/bert-base-NER"

Work = Callable[[list[Document]], Job]


class Peer(NamedTuple):
    name: str
    load: Callable[[str], Work | None]
    """For a language."""


def _each(function: Callable[[Any], object], convert: Callable[[Document], Any]) -> Work:
    def work(docs: list[Document]) -> Job:
        items = list(map(convert, docs))
        return lambda: list(map(function, items))

    return work


def _text(doc: Document) -> str:
    return doc.text


def _words(doc: Document) -> list[str]:
    return doc.layer("Token").texts()


def _lower_words(doc: Document) -> list[str]:
    return [word.lower() for word in _words(doc)]


def _mentions(doc: Document) -> list[str]:
    return [entity.text for entity in doc.entities]


def _spacy_tokens(vocab: Any) -> Callable[[Document], Any]:
    return lambda doc: library("spacy.tokens").Doc(vocab, _words(doc))


@cache
def _blank(language: str) -> Any:
    return library("spacy").blank(language)


def _tokenizer(language: str) -> Work:
    from ufal import morphodita

    kind = {"cs": "Czech", "en": "English"}.get(language, "Generic")
    tokenizer, ranges = getattr(morphodita.Tokenizer, f"new{kind}Tokenizer")(), morphodita.TokenRanges()

    def tokenize(text: str) -> None:
        tokenizer.setText(text)
        while tokenizer.nextSentence(None, ranges):
            pass

    return _each(tokenize, _text)


def _tagger(language: str) -> Work | None:
    if language != "en":
        return None
    nlp = library("spacy").load("en_core_web_sm", enable=["tok2vec", "tagger"])
    return _each(nlp, _spacy_tokens(nlp.vocab))


def _lemmas(language: str, of_names: bool = False) -> Work:
    lemma = partial(library("simplemma").Lemmatizer().lemmatize, lang=language)
    if of_names:
        return _each(lambda texts: [" ".join(map(lemma, text.split())) for text in texts], _mentions)
    return _each(lambda words: list(map(lemma, words)), _words)


def _aho_corasick(language: str) -> Work:
    from ahocorasick_rs import AhoCorasick, MatchKind

    find = AhoCorasick(names(language), matchkind=MatchKind.LeftmostLongest).find_matches_as_indexes

    def whole_words(text: str) -> list[tuple[int, int, int]]:
        return [m for m in find(text) if not (text[m[1] - 1 : m[1]].isalpha() or text[m[2] : m[2] + 1].isalpha())]

    return _each(whole_words, _text)


def _matcher(language: str) -> Work:
    digits, title, vocab = {"IS_DIGIT": True}, {"IS_TITLE": True}, _blank(language).vocab
    matcher = library("spacy.matcher").Matcher(vocab)
    matcher.add("Match", [[digits, {"ORTH": "%"}], [title, title], [{"ORTH": "("}, digits, {"ORTH": ")"}]])
    return _each(matcher, _spacy_tokens(vocab))


def nametag_model(language: str) -> str:
    """There is none for German, which is timed with the Dutch one."""
    return str(SHARED / f"peers/nametag/{language.replace('de', 'nl')}.ner")


def _nametag(language: str) -> Work:
    from ufal import nametag

    ner, found = nametag.Ner.load(nametag_model(language)), nametag.NamedEntities()

    def sentences(doc: Document) -> list[Any]:
        words = ([token.text for token in doc.within(s.start, s.end, "Token")] for s in doc.layer("Sentence"))
        return list(map(nametag.Forms, words))

    return _each(lambda own: [ner.recognize(forms, found) for forms in own], sentences)


def _transformers(language: str) -> Work:
    recognise = library("transformers").pipeline("ner", TRANSFORMER, aggregation_strategy="simple", batch_size=16)
    return _each(recognise, lambda doc: doc.layer("Sentence").texts())


def _filter_spans(language: str) -> Work:
    vocab, filter_spans = _blank(language).vocab, library("spacy.util").filter_spans
    return _each(lambda doc: filter_spans(doc.spans["entities"]), partial(spacy_document, vocab=vocab))


def spacy_document(doc: Document, vocab: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return to_spacy(doc, vocab)


def _tomotopy(language: str) -> Work:
    model = library("tomotopy").LDAModel(k=TOPICS, min_cf=5, seed=0)
    for text in spare_articles(language):
        model.add_doc(re.findall(r"\w+", text.lower()))
    model.train(20, workers=1)
    return _each(lambda words: model.infer(model.make_doc(words), 20, workers=1), _lower_words)


def _rapidfuzz(language: str) -> Work:
    from rapidfuzz import fuzz, process

    best = cache(partial(process.extractOne, choices=[name.lower() for name in names(language)], scorer=fuzz.ratio))
    return _each(lambda texts: [best(text.lower()) for text in texts], _mentions)


def _gatenlp(edit: Callable[[Any, Any], object]) -> Peer:
    """`edit` gets the document and its default set, which holds only the entities."""

    def convert(doc: Document) -> Any:
        for type in ("Token", "Sentence"):
            doc.clear(type)
        return library("gatenlp").Document.from_dict(from_json(make_format("bdocjs", Options(), True).encode(doc)))

    return Peer("gatenlp", lambda language: _each(lambda doc: edit(doc, doc.annset()), convert))


def _gate_rename(doc: Any, found: Any) -> None:
    for annotation in list(found):
        found.add(annotation.start, annotation.end, "Name", annotation.features)
        found.remove(annotation)


def tags(doc: Document, set: str) -> list[str]:
    """A tag per token, in IOB2."""
    tagged = {
        token.id: f"{'I' if place else 'B'}-{entity.type}"
        for entity in doc.entities_in(set)
        for place, token in enumerate(doc.within(entity.start, entity.end, "Token"))
    }
    return [tagged.get(id, "O") for id in doc.layer("Token").id_list()]


def _scorer(name: str, score: Callable[[Any, Any], object], flat: bool = False) -> Peer:
    """It scores a whole batch in one call."""

    def work(docs: list[Document]) -> Job:
        sides = [[tags(doc, set) for doc in docs] for set in (GOLD, "")]
        return partial(score, *([list(chain(*side)) for side in sides] if flat else sides))

    return Peer(name, lambda language: work)


def _seqeval(gold: Any, found: Any) -> object:
    return library("seqeval.metrics.sequence_labeling").precision_recall_fscore_support(gold, found, zero_division=0)


def _nervaluate(gold: Any, found: Any) -> object:
    types = ["Person", "Organization", "Location", "Misc"]
    return library("nervaluate").Evaluator(gold, found, tags=types, loader="list").evaluate()


def _scikit(metric: str, **settings: Any) -> Peer:
    warnings.filterwarnings("ignore", module="sklearn")  # Of sentences without any entity.
    return _scorer("scikit-learn", lambda *sides: getattr(library("sklearn.metrics"), metric)(*sides, **settings), True)


TOKENIZER = Peer("MorphoDiTa's, with sentences", _tokenizer)
SENTENCIZER = Peer(
    "spaCy", lambda own: _each(library("spacy.pipeline").Sentencizer(), _spacy_tokens(_blank(own).vocab))
)
SNOWBALL = Peer("PyStemmer", lambda language: _each(library("Stemmer").Stemmer(language).stemWords, _lower_words))
TAGGER = Peer("spaCy, English", _tagger)
LEMMAS = Peer("simplemma", _lemmas)
BASE_FORMS = Peer("simplemma", partial(_lemmas, of_names=True))
AHO_CORASICK = Peer("ahocorasick-rs", _aho_corasick)
MATCHER = Peer("spaCy Matcher", _matcher)
RE = Peer("floor: re", lambda _: _each(lambda text: [match.span() for match in re.finditer(PATTERN, text)], _text))
NAMETAG = Peer("NameTag", _nametag)
TRANSFORMERS = Peer("transformers", _transformers)
FILTER_SPANS = Peer("spaCy filter_spans", _filter_spans)
TOMOTOPY = Peer("tomotopy", _tomotopy)
RAPIDFUZZ = Peer("rapidfuzz, cached", _rapidfuzz)
GATE_FILTER = _gatenlp(lambda doc, found: found.remove([a for a in found if a.features["confidence"] < 0.9]))
GATE_DELETE = _gatenlp(lambda doc, found: found.remove([a for a in found if a.length <= 5]))
GATE_COPY = _gatenlp(lambda doc, found: doc.annset("Copy").add_anns(found))
GATE_RENAME = _gatenlp(_gate_rename)
SEQEVAL = _scorer("seqeval", _seqeval)
NERVALUATE = _scorer("nervaluate", _nervaluate)
KAPPA = _scikit("cohen_kappa_score")
WORD_F1 = _scikit("precision_recall_fscore_support", zero_division=0)
