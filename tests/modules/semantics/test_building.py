import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.modules.semantics import cooccurrence, occurrences, word_stream
from margent.modules.semantics.bisection import cluster, normalise
from margent.modules.semantics.building import METHODS, build_space, build_topics
from margent.modules.semantics.topics import Topics
from margent.modules.semantics.word_stream import WordStream
from margent.pipeline import Document, InputError, ModelError, Module, Pipeline
from margent.pipeline.contract import check_module
from scipy import sparse, stats
from support import margent

SEGMENTERS = Pipeline([Tokenizer(), SentenceSplitter()])
CITIES, FOODS = ["Prague", "Brno", "Madrid", "Gent"], ["bread", "soup", "rice", "cheese"]


def stream_of(*texts, **settings):
    return WordStream((SEGMENTERS.process(Document(text)) for text in texts), **{"min_count": 1} | settings)


@pytest.fixture(scope="module")
def texts():
    choose = random.Random(0).choice
    trips = [
        " ".join(f"Trains {choose(['reach', 'leave'])} {choose(CITIES)} daily." for _ in range(9)) for _ in range(30)
    ]
    meals = [
        " ".join(f"Cooks serve {choose(['hot', 'fresh'])} {choose(FOODS)} too." for _ in range(9)) for _ in range(30)
    ]
    return trips + meals


def test_counts_and_capitals():
    space = stream_of('The cat saw Bill. "The bill, the Bill!"', "Once.").space(None, {})
    facts = dict(zip(space.words, zip(space.counts.tolist(), space.capitalised.tolist(), strict=True), strict=True))
    assert space.words[:2] == ["the", "bill"]
    assert (facts["the"], facts["bill"]) == ((3, 0), (3, pytest.approx(2 / 3)))
    assert np.isnan(facts["once"][1])


def test_words_share_their_stems_rows():
    class Truncate(Module):
        def process(self, doc):
            doc.layer("Token").set_column("stem", [word[:3] for word in doc.layer("Token").texts()])

    stream = stream_of("cats cat dog dogs dog emu", stemmer=Truncate(), min_count=2)
    space = stream.space(None, {"own": np.arange(2)})
    assert stream.names == ["dog", "cat"]
    assert dict(zip(space.words, space.clusters["own"], strict=True)) == {"dog": 0, "dogs": 0, "cat": 1, "cats": 1}


def test_hal_gives_the_table_of_lund_and_burgess():
    stream = stream_of("The horse raced past the barn fell")
    order = [stream.names.index(word) for word in ("barn", "fell", "horse", "past", "raced", "the")]
    left = cooccurrence.hal(stream, window=5).toarray()[order][:, order]
    assert left[[0, 1, 5]].tolist() == [[0, 0, 2, 4, 3, 6], [5, 0, 1, 3, 2, 4], [0, 0, 3, 5, 4, 2]]


def test_counts_stay_in_sentences_and_ignore_chunks(texts, monkeypatch):
    monkeypatch.setattr(word_stream, "_CHUNK", 101)
    stream, expected = stream_of(*texts), Counter()
    for sentence in " ".join(texts).lower().split(".")[:-1]:
        for (first, earlier), (second, later) in combinations(enumerate([*sentence.split(), "."]), 2):
            expected[later, earlier] += max(4 - (second - first), 0)
    found = cooccurrence.preceding(stream, [3, 2, 1]).todok().items()
    assert {(stream.names[row], stream.names[column]): count for (row, column), count in found} == +expected
    assert len(list(stream.documents())) == len(texts)


def test_coals_holds_the_roots_of_pearsons_correlations():
    stream = stream_of("a b c a d b b a c c d a b")
    counts = cooccurrence.preceding(stream, [4, 3, 2, 1]).toarray().astype(int)
    pairs = np.repeat(np.argwhere(np.ones((4, 4))), (counts + counts.T).ravel(), 0)
    pearson = [[np.corrcoef(pairs[:, 0] == a, pairs[:, 1] == b)[0, 1] for b in range(4)] for a in range(4)]
    np.testing.assert_allclose(cooccurrence.coals(stream).toarray(), np.sqrt(np.maximum(pearson, 0)), atol=1e-5)


def test_significance_is_scipys_g_test():
    counts = np.random.default_rng(0).poisson(np.random.default_rng(1).gamma(2, 4, (7, 7))).astype(np.float32)
    found = cooccurrence.significant(sparse.csr_array(counts)).toarray()
    for (row, column), both in np.ndenumerate(counts):
        own, other = counts[row].sum(), counts[:, column].sum()
        table = [[both, own - both], [other - both, counts.sum() - own - other + both]]
        test = stats.chi2_contingency(np.array(table, int), correction=False, lambda_="log-likelihood")
        assert found[row, column] == (test.pvalue < 0.05 and both > max(test.expected_freq[0, 0], 1))
    assert 0 < found.sum() < found.size


@pytest.mark.parametrize("method", [occurrences.beagle, cooccurrence.random_indexing])
def test_word_order_counts(method):
    stream = stream_of("a x b", "a y b", "b z a")
    rows = method(stream)
    normalise(rows)
    x, y, z = (rows[stream.names.index(word)] for word in "xyz")
    assert x @ y > 0.99 and x @ z < 0.7


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_bisection_finds_planted_clusters_and_nests(convert):
    planted = np.arange(60) % 6
    rows = convert((np.eye(6)[planted] + np.random.default_rng(0).random((60, 6)) / 20).astype(np.float32))
    normalise(rows)
    found = dict(cluster(rows, np.arange(1, 60), [6, 3, 1000]))
    assert found[6][0] == -1
    assert len(set(zip(found[6][1:], planted[1:], strict=True))) == len(set(found[6][1:])) == 6
    assert len(set(zip(found[6][1:], found[3][1:], strict=True))) == 6
    assert 6 < len(set(found[1000])) <= 60


@pytest.mark.parametrize("method", METHODS)
def test_every_method_tells_cities_from_foods(texts, method):
    pytest.importorskip("sklearn")
    space = build_space(stream_of(*texts), method, [8], dimensions=12, svd=method == "coals")
    for group in (CITIES, FOODS):
        assert space.words[space.neighbours(space.row(group[0]), 1)[0][0]] in " ".join(group).lower().split()
    cities, foods = ({space.clusters["8"][space.row(word)] for word in group} for group in (CITIES, FOODS))
    assert not cities & foods


def test_topics(texts, tmp_path):
    pytest.importorskip("tomotopy")
    build_topics(stream_of(*texts), topics=2, iterations=50).save(model := tmp_path / "lda.safetensors")
    check_module(module := Topics(model=model), [Tokenizer()], texts[:1])
    trip, meal, mixed, neither = (
        module.run(Tokenizer().run(Document(text))).features["topics"]
        for text in ("PRAGUE or Brno", "soup", "Gent Gent Madrid rice", "nothing known")
    )
    assert sorted([trip, meal]) == [[0, 1], [1, 0]]
    assert mixed[trip.index(1)] == pytest.approx(0.75, abs=0.02)
    assert neither == [0, 0]
    build_space(stream_of(*texts), "hal", dimensions=4).save(model)
    with pytest.raises(ModelError, match="not a topic model"):
        Topics(model=model)


def test_too_little_text():
    for texts in ([], [""], ["one two"]):
        with pytest.raises(InputError, match="text"):
            stream_of(*texts, min_count=2)


def test_the_commands(texts, write, tmp_path):
    pytest.importorskip("sklearn")
    text, space = write("text.txt", "\n\n".join(texts)), tmp_path / "hal.safetensors"
    assert "Learned 18 words" in margent("semantics", "hal", text, "-o", space, "--clusters", "8").stderr
    heading, nearest, members = margent("neighbours", space, "Prague", "--count", "4").stdout.splitlines()
    assert "100% capitalised" in heading and nearest.split()[1].title() in CITIES
    assert members.startswith("  cluster ") and "gent" in members and not set(members.split()) & set(FOODS)
