import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.learning import storage
from margent.modules.ner import fitting, tagging
from margent.modules.ner.alignment import align
from margent.modules.ner.model import WEIGHT_UNIT, SequenceModel, row_counts
from margent.modules.ner.tags import decode, encode
from margent.pipeline import Document, ModelError
from margent.wrappers import Application
from seqeval.metrics.sequence_labeling import get_entities
from support import SHARED, labelled, needs_shared


@given(st.lists(st.sampled_from(["O", *(f"{p}-{t}" for p in "BIES" for t in "XY")]), max_size=12))
def test_tags_are_read_as_seqeval_reads_them_and_survive_encoding(tags):
    mentions = list(decode(tags))
    assert [(type, first, stop - 1) for first, stop, type in mentions] == get_entities(tags)
    for encoding in ("BIO", "BILOU"):
        assert list(decode(encode(mentions, len(tags), encoding))) == mentions


def test_gold_spans_are_aligned_to_tokens_and_every_change_is_counted():
    doc, counts = Document("New York  City"), Counter()
    doc.add_layer("Token", [0, 4, 10], [3, 8, 14])
    spans = [doc.add("Short", 4, 8), doc.add("Long", 1, 8), doc.add("Blank", 8, 9)]
    assert align(spans, doc.layer("Token"), counts) == [(0, 2, "Long")]
    assert list(counts.values()) == [1, 1, 1]


@pytest.mark.parametrize("encoding", ["BILOU", "BIO"])
def test_entities_and_confidences_equal_those_from_enumerating_the_saved_model(corpus, tmp_path, encoding):
    app = Application.load("crf", encoding=encoding, epochs=1).train(corpus, tmp_path / "model")
    model = SequenceModel.load(app.pipeline.modules[2].model)
    doc = app.annotate("Zork York visited Acme")
    sizes, labels = row_counts(model.features, model.column_sizes), model.labels
    first_rows = dict(zip(model.keys.tolist(), np.cumsum(sizes) - sizes, strict=True))
    emissions = np.zeros((4, len(labels.tags)))
    for token, keys in enumerate(fitting._keys_of([doc], np.array([0, 4]), model.features).tolist()):
        for key, reach in zip(keys, model.features.reach, strict=True):
            for seer in range(max(token - reach, 0), min(token + reach + 1, 4)) if key in first_rows else ():
                emissions[seer, :-1] += model.weights[first_rows[key] + seer - token + reach] * WEIGHT_UNIT
    steps, weights = np.where(labels.allowed(), model.transitions, -np.inf), {}
    for path in itertools.product(range(len(labels.tags)), repeat=4):
        score = emissions[range(4), path].sum() + steps[(-2, *path[:-1]), path].sum() + steps[-1, path[-1]]
        if score > -np.inf:
            weights[tuple(decode([labels.tags[label] for label in path]))] = np.exp(score)
    best, (starts, ends) = max(weights, key=weights.get), doc.layer("Token").spans
    assert best and [(e.start, e.end, e.type) for e in doc.entities] == [
        (starts[f], ends[s - 1], t) for f, s, t in best
    ]
    for entity, mention in zip(doc.entities, best, strict=True):
        expected = sum(weight for mentions, weight in weights.items() if mention in mentions) / sum(weights.values())
        assert entity.features["confidence"] == pytest.approx(expected, abs=2e-4)


def test_the_same_seed_gives_the_same_model(corpus, tmp_path):
    def trained(seed, name):
        return Application.load("crf", seed=seed).train(corpus, tmp_path / name).pipeline.modules[2].model.read_bytes()

    assert trained(1, "a") == trained(1, "b") != trained(2, "c")


def test_results_do_not_change_when_the_type_cache_starts_again(english, monkeypatch):
    monkeypatch.setattr(tagging, "CACHE_BYTES", 0)
    text = " ".join(f"Mr. Novak{n} met Ada Lovelace in Prague{n}." for n in range(9000))

    def result(app):
        return [(e.start, e.end, e.type, e.features) for e in app.annotate(text).entities]

    assert result(Application.load("english")) == result(english)


def test_a_given_sentence_longer_than_the_trellis_is_tagged_to_its_end(english):
    doc = Document("and so on , " * 3000 + "said Angela Merkel .")
    doc.add("Sentence", 0, len(doc.text))
    assert labelled(english.annotate(doc).entities) == [("Angela Merkel", "Person")]


def test_damaged_newer_and_mismatched_models_are_refused(corpus, tmp_path, monkeypatch):
    Application.load("crf").train(corpus, tmp_path / "m")
    xml, model = tmp_path / "m/pipeline.xml", next(tmp_path.glob("m/*.safetensors"))
    xml.write_text(xml.read_text().replace("<shape/>", ""))
    with pytest.raises(ModelError, match="trained with other features"):
        Application.load(xml)
    monkeypatch.setattr(storage, "FORMAT_VERSION", 0)
    with pytest.raises(ModelError, match="has format 1"):
        Application.load(xml)
    model.write_bytes(model.read_bytes()[:-10])
    with pytest.raises(ModelError, match=r"safetensors: .* damaged"):
        Application.load(xml)


@needs_shared
def test_crf_learns_conll_2003(tmp_path):
    folder = SHARED / "data/ner/conll2003"
    assert (
        Application.load("crf").train(folder / "eng.train.gz", tmp_path).evaluate(folder / "eng.testa").strict.f1 > 90.5
    )
