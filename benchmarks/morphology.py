"""Tags, lemmas and base forms: speed against NameTag and simplemma, and accuracy against simplemma."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

import simplemma
from margent.modules.evaluation.evaluator import Evaluator
from margent.modules.formats import Options
from margent.modules.formats.corpus import read_corpus
from margent.modules.morphology.model import forget_morphologies
from margent.modules.morphology.normalizer import Normalizer
from margent.modules.morphology.scores import LemmaScore, NormalScore, TagScore
from margent.modules.morphology.tagger import Lemmatizer, Tagger
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import GOLD, Document, Pipeline

from .harness import SHARED, Job, count_tokens, documents, race, report, report_speed
from .nametag_peer import NameTag
from .slavicner import read_topics

TREEBANKS = ("cs_cac", "en_ewt", "es_ancora", "nl_lassysmall")
DEVELOPMENT_TOPICS, TEST_TOPICS = ("brexit", "us_election_2020"), ("asia_bibi", "russia_-_ukraine_war")


def analysis(language: str, **settings: object) -> Pipeline:
    kinds = Tokenizer, SentenceSplitter, Tagger, Lemmatizer
    return Pipeline([kind(language=language, **(settings if at > 1 else {})) for at, kind in enumerate(kinds)])


def total(score: Evaluator, docs: Iterable[Document]) -> dict[str, float]:
    return score.scores(sum(map(score.count, docs), Counter()))


def simplemma_accuracy(docs: list[Document], language: str) -> float:
    """It is given the gold words, even those of fused tokens."""
    tokens = [token for doc in docs for token in doc.layer("Token", GOLD)]
    words = [word for token in tokens for word in token.features.get("words", [token.features | {"form": token.text}])]
    right = [simplemma.lemmatize(word["form"], language) == word["lemma"] for word in words if "lemma" in word]
    return 100 * sum(right) / len(right)


def treebank_accuracy(name: str, algorithm: str = "pdt") -> None:
    language, file = name[:2], SHARED / f"data/ud/{name}/test.conllu.gz"
    docs, pipeline = list(read_corpus([file], None, Options())), analysis(language, algorithm=algorithm)
    given = total(TagScore(), map(pipeline.process, docs))
    for doc in docs:
        doc.clear(set="")
        pipeline.process(doc)
    lemmas, tags, theirs = total(LemmaScore(), docs), total(TagScore(), docs), simplemma_accuracy(docs, language)
    fewer = 100 * (lemmas["accuracy"] - theirs) / (100 - theirs)
    report(
        f"Lemmas from raw text, {name}",
        f"{lemmas['accuracy']:.2f} %",
        f"simplemma {theirs:.2f} ({fewer:.0f} % fewer errors)",
    )
    report(
        f"UPOS on given tokens / from raw text; features, {name}",
        f"{given['upos']:.2f} / {tags['upos']:.2f}; {tags['feats']:.2f} %",
    )


def with_gold_spans(topics: Iterable[str]) -> list[Document]:
    docs = []
    for record in read_topics(topics):
        docs.append(doc := Document(record["text"]))
        for entity in record["entities"]:
            doc.entity_types.add(doc.add(entity["type"], entity["start"], entity["end"]).type)
            doc.add(entity["type"], entity["start"], entity["end"], {"normal": entity["base"]}, GOLD)
    return docs


def word_by_word(doc: Document) -> Document:
    for entity in doc.entities:
        entity.features["normal"] = " ".join(simplemma.lemmatize(word, "cs") for word in entity.text.split())
    return doc


def name_accuracy() -> None:
    for which, topics in (("development", DEVELOPMENT_TOPICS), ("test", TEST_TOPICS)):
        docs, systems = with_gold_spans(topics), (Normalizer(language="cs").run, word_by_word)
        ours, theirs = (total(NormalScore(), map(system, docs))["accuracy"] for system in systems)
        report(f"Czech base forms, {which} topics", f"{ours:.2f} %", f"simplemma {theirs:.2f}")


def speed() -> None:
    news, nametag = documents("cs/wmt_news"), NameTag(str(SHARED / "peers/nametag/cs.ner"))

    def tagging() -> Job:
        forget_morphologies()  # Modules share a model's caches.
        pipeline = analysis("cs")
        pipeline.process(Document("Zahřátí"))
        return lambda: sum(len(pipeline.process(Document(text)).layer("Token")) for text in news)

    def simplemma_job() -> Job:
        lemmatize = partial(simplemma.Lemmatizer().lemmatize, lang="cs")
        lemmatize("zahřátí")
        return lambda: sum(len([*map(lemmatize, simplemma.simple_tokenizer(text))]) for text in news)

    ours, *theirs = race(tagging, lambda: lambda: sum(len(nametag.entities(t)) for t in news), simplemma_job, rounds=3)
    for peer, seconds in zip(("NameTag, entities,", "simplemma, lemmas only,"), theirs, strict=True):
        report_speed("Tags and lemmas from raw Czech news, cold caches", count_tokens(news), ours, peer, seconds)


def run() -> None:
    speed()
    for name in TREEBANKS:
        treebank_accuracy(name)
    name_accuracy()
