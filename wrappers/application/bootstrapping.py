"""Grows a recogniser from seed names or a small model, over unlabelled text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from ...modules.formats.files.table_rows import find_header, table_rows
from ...modules.ner.self_training import (
    KnownNames,
    Name,
    Names,
    Text,
    classify_candidates,
    ordinary_words,
)
from ...modules.rules.resources import open_resource
from ...pipeline import GOLD, Document, InputError, Pipeline, Trainable
from ...pipeline.module import Progress
from .application import Application, Corpus, gold_documents


def bootstrap(
    app: Application,
    texts: Iterable[str | Document],
    output: str | Path,
    *,
    seeds: Mapping[str, str] | None = None,
    corpus: Corpus = (),
    progress: Progress | None = None,
    counts: Counter[str] | None = None,
) -> Application:
    """Saves the grown pipeline to `output` and returns it.

    It starts from `seeds` (a type for each name, or "" for what is no name), a small `corpus` with gold entities,
    or both. If `app` is trained, its opinion counts too; otherwise that of a model trained on the corpus does.
    """
    gold, progress = list(gold_documents(corpus)), progress or (lambda *_: None)
    if not (seeds or gold):  # A model that is taught only its own results gets no better.
        raise InputError("there is nothing to start from: give seed names or a small corpus")
    segmenter = Pipeline(takewhile(lambda module: not isinstance(module, Trainable), app.pipeline.modules))
    unlabelled = [Text(segmenter.process(_without_entities(text))) for text in texts]
    labelled = [Text(segmenter.process(_without_entities(doc))) for doc in gold]
    ordinary = ordinary_words([*unlabelled, *labelled])
    given = _gold_names(labelled, gold, ordinary)
    for name, type in (seeds or {}).items():
        given[tuple(Text(segmenter.process(Document(name))).words)] = type
    given.pop((), None)
    with TemporaryDirectory() as folder:
        model = None if app.pipeline.untrained else app
        if gold and model is None:
            model = app.train(gold, folder, progress=progress)
        progress("Labelling", 0, 0)
        opinions = _find_candidates(unlabelled, model, KnownNames(given), ordinary)
    is_tagged = any(type for votes in opinions.values() for type in votes)
    if not (is_tagged or any(given.get(text.name(span)) for text in unlabelled for span in text.candidates)):
        raise InputError("the text holds none of the known names; give more text, or more names")
    names = classify_candidates([*unlabelled, *labelled], given, opinions)
    sentences = [sentence for text in unlabelled for sentence in text.labelled_sentences(names)]
    return app.train([*gold, *sentences], output, retrain=True, progress=progress, counts=counts)


def read_seeds(file: Path) -> dict[str, str]:
    """The type of each name, from a table. An empty type says that the words are no name."""

    def name_cell(row: list[str]) -> str | None:
        cells = {cell.strip().lower(): cell for cell in row}
        return cells.get("name") if "type" in cells else None

    with open_resource(file, None) as source:
        if (header := find_header(source, name_cell)) is None:
            raise InputError("the seeds need a first row with the columns 'name' and 'type'", file)
        place = [name.lower() for name in header.names].index("type")
        return {
            row[header.key].strip(): "".join(row[place : place + 1]).strip() for _, row in table_rows(source, header)
        }


def _find_candidates(
    texts: Sequence[Text], model: Application | None, known: KnownNames, ordinary: set[str]
) -> dict[Name, Counter[str]]:
    """Returns the model's votes. A candidate that it passes over is a weak vote for no type."""
    opinions: dict[Name, Counter[str]] = defaultdict(Counter)
    for text in texts:
        found = text.located(model.annotate(text.doc.copy())) if model else {}
        text.find_candidates(known, ordinary, found)
        for span in text.candidates if model else ():
            type, confidence = found.get(span, ("", 0.1))
            opinions[text.name(span)][type] += confidence  # pyright: ignore[reportArgumentType]
    return opinions


def _gold_names(texts: Sequence[Text], gold: Sequence[Document], ordinary: set[str]) -> Names:
    """Each name's most frequent type in the corpus, and the candidates in it that are no names."""
    types: dict[Name, Counter[str]] = defaultdict(Counter)
    for text, doc in zip(texts, gold, strict=True):
        entities = text.located(doc, GOLD)
        covered = {at for span in entities for at in range(*span)}
        text.find_candidates(KnownNames({}), ordinary, entities)
        for span in text.candidates:
            if span in entities or covered.isdisjoint(range(*span)):
                types[text.name(span)][entities.get(span, ("",))[0]] += 1
    return {name: own.most_common(1)[0][0] for name, own in types.items()}


def _without_entities(text: str | Document) -> Document:
    if isinstance(text, str):
        return Document(text)
    doc = Document(text.text, text.name)
    for type in ("Token", "Sentence"):
        doc.add_layer(type, *text.layer(type).spans)
    return doc
