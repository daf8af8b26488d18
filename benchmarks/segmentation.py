"""The accuracy of tokens and sentences, against spaCy's rule-based tokenizer and sentencizer."""

from functools import partial

import spacy
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, Pipeline

from .harness import SHARED, report
from .treebanks import Spans, scores


def our_pipeline(language: str) -> Pipeline:
    pipeline = Pipeline([Tokenizer(language=language), SentenceSplitter(language=language)])
    pipeline.process(Document("Warm"))
    return pipeline


def spacy_pipeline(language: str) -> spacy.Language:
    nlp = spacy.blank(language)
    nlp.add_pipe("sentencizer")
    nlp.max_length = 10**8
    return nlp


def our_spans(pipeline: Pipeline, text: str) -> tuple[Spans, ...]:
    doc = pipeline.process(Document(text))
    return tuple({(a.start, a.end) for a in doc.layer(type)} for type in ("Token", "Sentence"))


def spacy_spans(nlp: spacy.Language, text: str) -> tuple[Spans, Spans]:
    doc = nlp(text)
    return {(t.idx, t.idx + len(t)) for t in doc if not t.is_space}, {(s.start_char, s.end_char) for s in doc.sents}


def run(split: str = "test") -> None:
    for file in sorted(SHARED.glob(f"data/ud/*/{split}.conllu.gz")):
        language = file.parent.name[:2]
        systems = partial(our_spans, our_pipeline(language)), partial(spacy_spans, spacy_pipeline(language))
        ours, theirs = ("{:.2f} / {:.2f}".format(*scores(file, system)) for system in systems)
        report(f"Token / sentence F1, {file.parent.name}", ours, f"spaCy {theirs}")
