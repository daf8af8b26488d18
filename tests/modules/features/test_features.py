"""Two tokens must get the same key exactly when a plain statement of the feature gives them the same value."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.features import annotated, appearance, context, learned, semantic, spelling
from margent.modules.features.base import shares
from margent.modules.features.feature_set import Features
from margent.modules.features.lexicon import VECTOR_RMS, word_keys
from margent.modules.labelling.fitting import Tokens
from margent.modules.learning.storage import save_model
from margent.modules.segmentation.token_features import TOKEN_FEATURES
from margent.modules.semantics.space import Space
from margent.pipeline import Document, ModelError, PipelineError
from margent.wrappers import Application

WORDS = st.lists(st.text("AÁbč1.&-", min_size=1, max_size=6), min_size=1, max_size=12)


def document(words, **columns):
    doc, ends = Document(" ".join(words)), np.cumsum([len(word) + 1 for word in words]) - 1
    doc.add_layer("Token", ends - [*map(len, words)], ends, columns, derived=TOKEN_FEATURES)
    return doc


def keys(doc, *parts, window=2):
    features = Features(*parts, window=window)
    return Tokens.of([doc], [0, len(doc.layer("Token"))], features).keys(features, features.lexicon({}))


def alike(found, expected):
    return len(set(zip(found.tolist(), expected, strict=True))) == len(set(found.tolist())) == len(set(expected))


def full_shape(word):
    return "".join("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else "-" for c in word)


@pytest.mark.parametrize(
    ("feature", "value"),
    [
        (spelling.Word(lowercase=True), str.lower),
        (spelling.Affixes(lengths="2"), lambda word: word[:2].lower() if len(word) > 1 else None),
        (spelling.Shape(forms="full"), full_shape),
        (spelling.Capitalisation(), lambda word: word[0].isupper()),
        (spelling.Orthography(traits="has-ampersand"), lambda word: "&" in word),
        (spelling.Orthography(traits="capitals-with-period"), lambda word: word.isupper() and "." in word),
        (spelling.Orthography(traits="number"), lambda word: "1" in word and not re.search("[AÁbč]", word)),
        (annotated.Matches(pattern=r"\p{Lu}|1+"), lambda word: bool(re.fullmatch("[AÁ]|1+", word))),
        (annotated.TokenValue(name="string", match="^.(.)"), lambda word: word[1:2]),
    ],
)
@given(WORDS)
def test_features_of_one_word(feature, value, words):
    assert alike(keys(document(words), feature)[:, 0], [*map(value, words)])


@given(WORDS)
def test_bags_and_ngrams(words):
    doc, lower = document(words, lemma=words[::-1]), [None, *map(str.lower, words), None]
    runs = [word.lower()[at : at + 2] if at + 2 <= len(word) else None for word in words for at in range(16)]
    assert alike(keys(doc, spelling.CharacterNgrams(lengths="2")).ravel(), runs)
    assert alike(
        keys(doc, context.Bag(), window=1).ravel(), [w for at in range(len(words)) for w in lower[at : at + 3]]
    )
    pairs = [(side, *lower[at + side : at + side + 2]) for at in range(len(words)) for side in (0, 1)]
    assert alike(keys(doc, context.Ngrams(), window=1).ravel(), pairs)
    mixed = zip([None, *words[:0:-1]], words, strict=True)
    assert alike(keys(doc, context.Pattern(of="lemma[-1] word[0]"))[:, 0], [*mixed])


@given(
    st.lists(st.tuples(st.sampled_from("aAbc"), st.sampled_from(["O", "B-X", "I-X", "U-Y"])), min_size=1), st.booleans()
)
def test_previous_appearance_is_the_majority_within_the_distance(tagged, only_before):
    words, tags = zip(*tagged, strict=True)
    found = keys(
        document(words, first=tags), appearance.PreviousAppearance(name="first", distance=3, only_before=only_before)
    )
    for column, prefixes in enumerate(("BIUO", "BI")):
        expected = []
        for at, word in enumerate(words):
            near = (n for n in range(len(words)) if -3 <= n - at <= (0 if only_before else 3) and n != at)
            votes = Counter(
                tags[n][2:] or "~" for n in near if words[n].lower() == word.lower() and tags[n][0] in prefixes
            )
            expected.append(min(votes, key=lambda type: (-votes[type], type), default=None))
        assert alike(found[:, column], expected)


def test_annotations_agreement_and_document_features():
    doc = document(["New", "York", "Times", "in", "York"], tag=["NS1", "AS1", "AP1", "R--", "R--"])
    for start, end, category in ((0, 8, "city"), (0, 14, "paper"), (18, 22, "city")):
        doc.add("Lookup", start, end, {"category": category})
    found = keys(doc, annotated.Annotations(types="Lookup", feature="category"))
    assert alike(found.ravel(), ["B paper", "B city", "I paper", "L city", "L paper", "", "", "", "U city", ""])
    assert alike(keys(doc, annotated.Agreement(name="tag", match=r"(\w\d)"))[:, 0], [0, 1, 0, 0, 0])
    doc.features.update(genre="news", topics=[0.25, 0.0, 0.75])
    assert sorted(Counter(keys(doc, annotated.Topics())[0].tolist()).values()) == [4, 12]
    news = keys(doc, annotated.DocumentValue(feature="genre"))
    doc.features["genre"] = "law"
    assert len(set(news.ravel())) == 1 and (news != keys(doc, annotated.DocumentValue(feature="genre"))).all()


def test_learned_lists_hold_the_shares_of_types_and_triggers_those_of_neighbours():
    words, classes = (
        word_keys(["mr", "bath", "x", "bath", "bath", "in", "bath"], False),
        np.array([0, 1, 0, 2, 2, 0, 0]),
    )
    for feature, expected in (
        (learned.LearnedList(), {1: [0, 1, 2, 2]}),
        (learned.TriggerWords(), {0: [1] * 4, 2: [3] * 4, 5: [4] * 4}),
    ):
        table = feature.learn(words, feature.outcomes(classes))
        assert dict(zip(table.keys, table.values.tolist(), strict=True)) == {words[at]: v for at, v in expected.items()}
    assert shares(np.array([0.5, 0.05, 0.45]), 4).tolist() == [0, 0, 2, 2]


def test_clusters_casing_vectors_and_similarities_come_from_the_space(tmp_path, write):
    vectors = np.array([[1, 0], [1, 0.1], [0, 1]], np.float32)
    shares = np.array([1, 0.99, 0], np.float32)
    Space(["prague", "brno", "the"], True, np.full(3, 9), shares, vectors, {"2": np.array([0, 0, 1])}).save(
        space := tmp_path / "s.safetensors"
    )
    doc = document(["Prague", "BRNO", "the", "unseen", "other"])
    for feature in (semantic.Clusters(space=space), semantic.Casing(space=space)):
        assert alike(keys(doc, feature)[:, 0], "aabcc")
    cased = write("v.vec", "2 2\nPrague 1 0\nthe 0 1\n")
    features = Features(
        spelling.Word(),
        semantic.Similarity(space=space, groups=write("g.txt", "Prague, Brno\r\n\r\nthe")),
        semantic.Vectors(space=cased),
    )
    found, places = Tokens.of([doc], [0, 5], features).vectors(features, features.lexicon({}))
    assert np.sign(found[places][:, :4]).tolist() == [[1, -1, 1, -1], [1, -1, 0, 0], [-1, 1, -1, 1], [0] * 4, [0] * 4]
    with pytest.raises(PipelineError, match="no word of this group"):
        semantic.Similarity(space=space, groups=write("g.txt", "Paris")).table()


def test_subwords_are_wordpieces(tmp_path):
    pieces = ["Pra", "Prague", "##gue", "##r", "##rs", "-", "r"]
    save_model(
        file := tmp_path / "s",
        semantic.SUBWORDS,
        {},
        {"keys": word_keys(pieces, False), "vectors": 50 * np.eye(7, 16, dtype="i1")},
    )
    doc, features = (
        document(["Praguers", "PRAGUE", "Prar-r", "??"]),
        Features(spelling.Word(), semantic.Subwords(vectors=file)),
    )
    found, places = Tokens.of([doc], [0, 4], features).vectors(features, features.lexicon({}))
    used = [[pieces[at] for at in np.flatnonzero(vector)] for vector in found[places]]
    assert used == [["Prague", "##rs"], ["Prague"], ["Pra", "##r", "-", "r"], []]
    assert np.sqrt((found[places[:3]] ** 2).mean(1)) == pytest.approx(VECTOR_RMS)


def test_a_users_feature_moves_with_the_model_and_a_model_never_names_code(write, corpus, tmp_path):
    write("mine.py", "def is_known(word):\n    return word in ('Prague', 'Acme', 'Brno')\n")
    features = '<features><shape/><python file="mine.py" function="is_known"/></features>'
    xml = write(
        "p.xml", f"<pipeline><tokenizer/><sentence-splitter/><sequence-ner>{features}</sequence-ner></pipeline>"
    )
    Application.load(xml).train(corpus, tmp_path / "m")
    (tmp_path / "mine.py").unlink()
    moved = (tmp_path / "m").rename(tmp_path / "moved") / "pipeline.xml"
    assert [e.text for e in Application.load(moved).annotate("Ada Lovelace visited Brno.").entities][1:] == ["Brno"]
    moved.write_text(re.sub("(?s)<features>.*</features>", "", moved.read_text()))
    with pytest.raises(ModelError, match="<python> reads a file, so the pipeline must declare"):
        Application.load(moved)


def test_a_token_feature_that_nothing_writes_is_reported_on_loading(write):
    ner = '<sequence-ner><features><bag of="lema"/></features></sequence-ner>'
    with pytest.raises(PipelineError, match=r"needs Token\.lema"):
        Application.load(write("p.xml", f"<pipeline><tokenizer/><sentence-splitter/>{ner}</pipeline>"))
