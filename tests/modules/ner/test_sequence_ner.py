import itertools
from collections import Counter
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.entities.alignment import align, at_level
from margent.modules.entities.tags import Encoding, Labels, Mention, decode, encode
from margent.modules.labelling import type_cache
from margent.modules.learning import storage
from margent.pipeline import Document, ModelError
from margent.wrappers import Application
from seqeval.metrics.sequence_labeling import get_entities
from support import SHARED, labelled, needs_shared


@given(st.lists(st.sampled_from(["O", *(f"{p}-{t}" for p in "BIES" for t in "XY")]), max_size=12))
def test_tags_are_read_as_seqeval_reads_them_and_survive_encoding(tags):
    mentions = list(decode(tags))
    assert [(type, first, stop - 1) for first, stop, type in mentions] == get_entities(tags)
    for encoding in ("BIO-2", "BILOU"):
        assert list(decode(encode(mentions, len(tags), encoding))) == mentions


@pytest.mark.parametrize("encoding", get_args(Encoding))
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(1, 4), st.sampled_from("XY")), max_size=6))
def test_each_encoding_round_trips_and_gives_only_allowed_steps(encoding, layout):
    mentions, stop = [], 0
    for gap, length, type in layout:
        is_ambiguous = encoding in ("IO", "IOU") and mentions and mentions[-1].type == type
        mentions.append(Mention(first := stop + (gap or bool(is_ambiguous)), stop := first + length, type))
    tags, labels = encode(mentions, stop + 1, encoding), Labels("XY", encoding)
    assert list(decode(tags)) == mentions
    assert all(labels.allowed()[step] for step in itertools.pairwise([-2, *map(labels.numbers.get, tags)]))


@pytest.mark.parametrize(
    ("encoding", "expected"),
    list(
        zip(
            get_args(Encoding),
            ["IIIIOI", "IIIUOU", "IIIBOI", "BIIBOB", "BIIUOU", "IIEIOI", "IIEEOE", "IIEUOU", "BIEBOB", "BILUOU"],
            strict=True,
        )
    ),
)
def test_the_encodings_follow_their_definitions(encoding, expected):
    tags = encode([Mention(0, 3, "X"), Mention(3, 4, "X"), Mention(5, 6, "X")], 6, encoding)
    assert "".join(tag[0] for tag in tags) == expected


def test_nested_entities_are_sorted_into_levels_from_the_inside():
    doc = Document("Bank of New York Trust in Ohio")
    spans = [doc.add(*span) for span in [("C", 0, 22), ("B", 0, 16), ("A", 8, 16), ("Outer", 26, 30), ("In", 26, 30)]]
    assert [[e.type for e in at_level(spans, n)] for n in (1, 2, 3, 4)] == [["A", "In"], ["B", "Outer"], ["C"], []]


def test_gold_spans_are_aligned_to_tokens_and_every_change_is_counted():
    doc, counts = Document("New York  City"), Counter()
    doc.add_layer("Token", [0, 4, 10], [3, 8, 14])
    spans = [doc.add("Short", 4, 8), doc.add("Long", 1, 8), doc.add("Blank", 8, 9)]
    assert align(spans, doc.layer("Token"), counts) == [(0, 2, "Long")]
    assert list(counts.values()) == [1, 1, 1]


def test_the_same_seed_gives_the_same_model(corpus, tmp_path):
    def trained(seed, name):
        return Application.load("crf", seed=seed).train(corpus, tmp_path / name).pipeline.modules[2].model.read_bytes()

    assert trained(1, "a") == trained(1, "b") != trained(2, "c")


def test_results_do_not_change_when_the_type_cache_starts_again(english, monkeypatch):
    monkeypatch.setattr(type_cache, "CACHE_BYTES", 0)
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
