import json
import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from margent.modules.kernels.compiler import kernel
from margent.modules.morphology import hmm
from margent.modules.morphology.archive import MODELS
from margent.modules.morphology.lattice import make_lattice
from margent.modules.morphology.lemma_candidates import entries_of
from margent.modules.morphology.lexicon import build_lexicon
from margent.modules.morphology.scores import LemmaScore, TagScore
from margent.modules.morphology.tagger import Lemmatizer, Tagger
from margent.modules.morphology.word_types import CAPACITY, PIECE
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import GOLD, Document, ModelError, Pipeline, PipelineError
from margent.pipeline.document import code_points
from margent.wrappers import Application
from support import SHARED, margent, needs_shared

ALGORITHMS = ("pdt", "morphodita", "hmm", "majka")


def column(name, language, text, *modules):
    pipeline = Pipeline([Tokenizer(language=language), SentenceSplitter(language=language), *modules])
    return pipeline.process(Document(text)).layer("Token").column(name)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("cs", "Ženy nečekaly na největším náměstí v Praze.", "žena čekat na velký náměstí v Praha ."),
        ("en", "She saw the mice and didn't use the saw.", "she see the mouse and do not use the saw ."),
        ("es", "Los niños fueron del colegio a Madrid.", "el niño ser de el colegio a Madrid ."),
        ("nl", "De kinderen liepen naar de voetbalvelden.", "de kind lopen naar de voetbal_veld ."),
        ("de", "Die Kinder gingen in die Häuser.", "der Kind gehen in der Haus ."),
    ],
)
def test_bundled_lemmas(language, text, expected):
    found = " ".join(column("lemma", language, text, Lemmatizer(language=language)))
    assert found.replace(" ir ", " ser ") == expected


def test_bundled_tags():
    text, tagger = "Starý muž vidí velkou řeku.", Tagger(language="cs")
    assert column("upos", "cs", text, tagger) == ["ADJ", "NOUN", "VERB", "ADJ", "NOUN", "PUNCT"]
    assert column("feats", "cs", text, tagger)[4] == "Case=Acc|Gender=Fem|Number=Sing"


def test_a_tagger_before_the_lemmatizer_does_not_change_the_lemmas():
    text = "Stát se může stát. Ženu ženu holí. Je je třeba vidět."
    for algorithm in ("pdt", "majka"):
        lemmatizer = Lemmatizer(language="cs", algorithm=algorithm)
        alone = column("lemma", "cs", text, lemmatizer)
        assert column("lemma", "cs", text, Tagger(language="cs"), lemmatizer) == alone
        assert column("lemma", "cs", text, Tagger(language="en"), lemmatizer) == alone


def test_lemmas_stay_right_after_the_caches_have_filled():
    text = " ".join(f"The mice ate {number} x{number}." for number in range(CAPACITY // 2 + PIECE))
    lemmas = column("lemma", "en", text, Lemmatizer())
    assert set(lemmas[1::6]) == {"mouse"}
    assert lemmas[3::6] == [str(number) for number in range(CAPACITY // 2 + PIECE)]


def test_odd_tokens_keep_their_places():
    doc = Document("a\nb " + "ů" * 500 + " \ud800 dogs")
    doc.add_layer("Token", [0, 3, 4, 505, 507], [3, 3, 504, 506, 511])
    Lemmatizer().process(doc)
    assert doc.layer("Token").column("lemma") == ["a b", "", "ů" * 500, "\ud800", "dog"]


def invented_treebank(seed, sentences):
    """A word in -a is the noun X after `ta`, and the verb Xit after `on`."""
    generator, lines = random.Random(seed), []
    for _ in range(sentences):
        words = []
        for _ in range(3):
            root = "".join(generator.choices("bdklmp", k=3 + seed))
            words += generator.choice(
                [
                    [("ta", "ten", "DET", "_"), (f"{root}a", root, "NOUN", "Case=Gen")],
                    [("do", "do", "ADP", "_"), (f"{root}a", root, "NOUN", "Case=Acc")],
                    [("on", "on", "PRON", "_"), (f"{root}a", f"{root}it", "VERB", "_")],
                ]
            )
        lines += [
            f"{n}\t{w}\t{lemma}\t{upos}\t_\t{feats}\t_\t_\t_\t_" for n, (w, lemma, upos, feats) in enumerate(words, 1)
        ]
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebank")
    for name, seed, size in (("train", 0, 300), ("known", 0, 40), ("unknown", 1, 40)):
        (folder / f"{name}.conllu").write_text(invented_treebank(seed, size))
    (folder / "p.xml").write_text(
        '<pipeline><param name="a" value="pdt"/><tokenizer/><sentence-splitter/>'
        '<tagger algorithm="${a}"/><lemmatizer algorithm="${a}"/></pipeline>'
    )
    Application.load(folder / "p.xml").train(folder / "train.conllu", folder / "trained")
    return folder


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_uses_what_it_should(trained, algorithm):
    app = Application.load(trained / "trained", a=algorithm)
    known, unknown = (app.evaluate(trained / f"{name}.conllu") for name in ("known", "unknown"))
    uses_context, guesses = algorithm != "majka", algorithm in ("pdt", "hmm")
    assert known.lemma.accuracy > 75
    assert (min(known.lemma.accuracy, known.tag.upos, known.tag.feats, unknown.tag.feats) == 100) == uses_context
    assert unknown.lemma.accuracy == (100 if guesses else 50)


def test_the_console_scores_raw_text(trained):
    result = margent("evaluate", trained / "trained", trained / "known.conllu", "--json", "--given", "text")
    assert json.loads(result.stdout)["lemma"] == {"accuracy": 100, "gold": 240}, result.stderr


def test_mistakes_are_explained(trained, tmp_path):
    (tmp_path / "names.conll").write_text("Ada B-PER\nleft O\n")
    with pytest.raises(ModelError, match="no token in the set 'Key' has a upos"):
        Application.load(trained / "p.xml").train(tmp_path / "names.conll", tmp_path / "out")
    with pytest.raises(ModelError, match="knows no lemmas"):
        Lemmatizer(model=next((trained / "trained").glob("*tagger*")))
    with pytest.raises(ModelError, match="has no model yet"):
        column("upos", "de", "Hallo", Tagger(language="de"))
    with pytest.raises(ModelError, match="model for stemmer"):
        Tagger(model=MODELS / "cs-stemmer.safetensors")
    with pytest.raises(PipelineError, match="hunspell takes a 'dictionary'"):
        Lemmatizer(algorithm="hmm", dictionary="cs.dic")


def test_scores_of_fused_and_wrongly_split_tokens():
    doc = Document("del mar-azul")
    words = [{"lemma": "de", "upos": "ADP"}, {"lemma": "el", "upos": "DET"}]
    doc.add("Token", 0, 3, {"words": words}, GOLD)
    doc.add("Token", 4, 12, {"lemma": "mar", "upos": "NOUN"}, GOLD)
    doc.add_layer("Token", [0, 4], [3, 7], {"lemma": ["de el", "mar"], "upos": ["ADP", "NOUN"]})
    assert LemmaScore().scores(LemmaScore().count(doc)) == {"accuracy": 200 / 3, "gold": 3}
    assert TagScore().scores(TagScore().count(doc)) == {"upos": 50, "feats": 50, "gold": 2}


@needs_shared
def test_czech_accuracy_on_a_treebanks_test_file(tmp_path):
    modules = ("tokenizer", "sentence-splitter", "tagger", "lemmatizer")
    (tmp_path / "p.xml").write_text("<pipeline>" + "".join(f'<{m} language="cs"/>' for m in modules) + "</pipeline>")
    scores = Application.load(tmp_path / "p.xml").evaluate(SHARED / "data/ud/cs_cac/test.conllu.gz", given="text")
    assert scores.lemma.accuracy >= 95.5
    assert scores.tag.upos >= 96


@needs_shared
def test_morphoditas_own_files(tmp_path):
    pytest.importorskip("ufal.morphodita")
    folder = SHARED / "data/morphology/morphodita"
    for file in ("test.tagger", "test.dict"):
        assert column("lemma", "cs", "Kočky vidí", Lemmatizer(model=folder / file)) == ["kočka", "vidět"]
    assert column("xpos", "cs", "Kočky vidí", Tagger(model=folder / "test.tagger")) == ["NP1", "VP3"]
    (tmp_path / "bad.tagger").write_text("no")
    with pytest.raises(ModelError, match="not a MorphoDiTa tagger"):
        Tagger(model=tmp_path / "bad.tagger")


@kernel
def look_up(lexicon, codes):
    return entries_of(lexicon, codes, 0, len(codes))


WORDS = st.text("abž東😀\ud800\0", max_size=4)


@settings(deadline=None, derandomize=True)
@given(st.dictionaries(WORDS, st.lists(st.tuples(st.integers(0, 2)), max_size=2)), WORDS)
def test_a_lexicon_is_a_dict(words, other):
    lexicon = build_lexicon(words, 1)
    for word in (*words, other):
        first, stop = look_up(lexicon, code_points(word))
        assert [*map(tuple, lexicon.entries[first:stop].tolist())] == words.get(word, [])


def kneser_ney(trigrams, size):
    """From the definition, with the discount n1 / (n1 + 2 n2)."""

    def smoothed(counts, history, tag, shorter):
        values = list(counts.values())
        discount = min(max(values.count(1) / max(values.count(1) + 2 * values.count(2), 1), 0.1), 0.9)
        own = {key[-1]: count for key, count in counts.items() if key[:-1] == history}
        return (
            (max(own.get(tag, 0) - discount, 0) + discount * len(own) * shorter) / sum(own.values()) if own else shorter
        )

    bigrams = {(b, c): sum(key[1:] == (b, c) for key in trigrams) for _, b, c in trigrams}
    unigrams = [sum(key[1] == tag for key in bigrams) + 0.01 for tag in range(size)]
    return lambda a, b, c: smoothed(trigrams, (a, b), c, smoothed(bigrams, (b,), c, unigrams[c] / sum(unigrams)))


@pytest.mark.parametrize("seed", range(10))
def test_the_hmm_finds_the_likeliest_of_all_paths(seed):
    generator, edge, length = np.random.default_rng(seed), 4, 1 + seed % 5
    rows = hmm.count_trigrams(generator.integers(0, edge, 60), np.arange(60) % 6 == 0, edge)
    model, probability = hmm.make_hmm(rows, edge), kneser_ney({tuple(r[:3]): r[3] for r in rows.tolist()}, edge + 1)
    lattice, found = make_lattice(length + 1), np.zeros(length, np.int32)
    lattice.counts[:], lattice.tags[:, :edge] = edge, np.arange(edge)
    lattice.shares[:, :edge] = generator.uniform(0.2, 1, (length + 1, edge))

    def likelihood(path):
        tags = [edge, edge, *path, edge]
        emissions = [lattice.shares[at + 1, tag] / model.priors[tag] for at, tag in enumerate(path)]
        return np.prod([*map(probability, tags, tags[1:], tags[2:]), *emissions])

    numbers = np.arange(1, length + 1, dtype=np.int32)
    hmm.hmm_path(model, lattice, numbers, np.zeros(length, np.uint8), hmm.make_trellis(length), found)
    assert tuple(found) == max(product(range(edge), repeat=length), key=likelihood)


@pytest.mark.parametrize(("upos", "language"), [("NOUN", "cs"), ("_", "xx")])
def test_one_sentence_is_enough_to_train_on(tmp_path, upos, language):
    rows = [f"{n}\t{word}\t{word[:-2]}\t{upos}" + "\t_" * 6 for n, word in enumerate(["hradem", "lesem"], 1)]
    (tmp_path / "one.conllu").write_text("\n".join(rows) + "\n\n")
    (tmp_path / "p.xml").write_text(
        f'<pipeline><tokenizer/><sentence-splitter/><lemmatizer language="{language}"/></pipeline>'
    )
    app = Application.load(tmp_path / "p.xml").train(tmp_path / "one.conllu", tmp_path / "trained")
    assert app.annotate("hradem").layer("Token").column("lemma") == ["hrad"]
