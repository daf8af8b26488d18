"""To and from spaCy's `Doc`."""

from bisect import bisect_left, bisect_right
from collections import Counter
from typing import Any
from warnings import warn

from ...pipeline import ABSENT, Document, DocumentError, Layer
from ...pipeline.extras import import_extra
from ..segmentation.token_features import TOKEN_FEATURES
from .common.tokens import segment

_ATTRIBUTES = {"lemma": "lemma_", "upos": "pos_", "xpos": "tag_", "deprel": "dep_"}


def from_spacy(spacy_doc: Any, set: str = "") -> Document:
    """Takes tokens with their lemmas and tags, sentences, and into `set` the entities. `Key` makes them gold."""
    doc = Document(spacy_doc.text)
    tokens = [token for token in spacy_doc if not token.is_space]
    columns = {name: [getattr(token, source) or ABSENT for token in tokens] for name, source in _ATTRIBUTES.items()}
    columns["feats"] = [str(token.morph) or ABSENT for token in tokens]
    columns = {name: values for name, values in columns.items() if values.count(ABSENT) < len(values)}
    starts, ends = [token.idx for token in tokens], [token.idx + len(token) for token in tokens]
    doc.add_layer("Token", starts, ends, columns, derived=TOKEN_FEATURES)
    for sentence in spacy_doc.sents if spacy_doc.has_annotation("SENT_START") else ():
        if words := [token for token in sentence if not token.is_space]:
            doc.add("Sentence", words[0].idx, words[-1].idx + len(words[-1]))
    doc.add_set(set)
    for span in (
        *spacy_doc.ents,
        *(span for span in spacy_doc.spans.get("entities", ()) if span not in spacy_doc.ents),
    ):
        doc.add(span.label_, span.start_char, span.end_char, {"link": span.kb_id_} if span.kb_id_ else None, set)
        doc.entity_types.add(span.label_)
    return doc


def to_spacy(doc: Document, vocab: Any = None, set: str = "", language: str = "en") -> Any:
    """The text stays exact. `ents` gets the entities of `set` that do not overlap, and `spans["entities"]` all.

    A document without tokens is tokenised. A warning counts the entities that had to be moved or left out.
    """
    spacy = import_extra("spacy", "spacy", "Conversion to a Doc")
    if not (doc.has("Token") and doc.has("Sentence")):
        segment(doc := doc.copy(), language)
    tokens = doc.layer("Token")
    words, spaces, places = _words(doc.text, tokens)
    result = spacy.tokens.Doc(vocab or spacy.blank(language).vocab, words, spaces)
    starts, ends, _ = tokens.lists()
    openers = {
        places[at] for start in doc.layer("Sentence").lists()[0] if (at := bisect_left(starts, start)) < len(starts)
    }
    for token in result:
        token.is_sent_start = token.i == 0 or (token.i in openers and token.i != places[0])
    for name, target in (("lemma", "lemma_"), ("upos", "pos_"), ("xpos", "tag_")):
        for place, value in zip(places, tokens.column(name), strict=True):
            if isinstance(value, str) and (name != "upos" or value in spacy.parts_of_speech.IDS):
                setattr(result[place], target, value)
    spans, changes = [], Counter()
    for entity in doc.entities_in(set):
        first, stop = bisect_right(ends, entity.start), bisect_left(starts, entity.end)
        if first >= stop or entity.start == entity.end:
            changes["left out as they cover no token"] += 1
            continue
        changes["moved to the edges of tokens"] += (starts[first], ends[stop - 1]) != (entity.start, entity.end)
        link = str(entity.features.get("link", ""))
        spans.append(spacy.tokens.Span(result, places[first], places[stop - 1] + 1, entity.type, kb_id=link))
    result.ents, result.spans["entities"] = spacy.util.filter_spans(spans), spans
    if +changes:
        warn("; ".join(f"entities {what}: {count}" for what, count in (+changes).items()), stacklevel=2)
    return result


def _words(text: str, tokens: Layer) -> tuple[list[str], list[bool], list[int]]:
    """spaCy makes a token of whatever lies between tokens, unless it is one space. Also gives each token's place."""
    words, spaces, places, done = [], [], [], 0
    starts, ends, _ = tokens.lists()
    for start, end in zip([*starts, len(text)], [*ends, None], strict=True):
        if start < done or start == end:
            raise DocumentError(f"the token at {start} is empty or overlaps another, which spaCy cannot hold")
        gap = text[done:start]
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        for word in (gap, text[start:end] if end else ""):
            if word:
                words.append(word)
                spaces.append(False)
        if end:
            places.append(len(words) - 1)
            done = end
    return words, spaces, places
