import random
from collections import Counter
from math import log

import pytest
import Stemmer as snowball
from margent.modules.morphology.hps_training import count_contexts, information_loss
from margent.modules.morphology.stemmer import Stemmer
from margent.modules.morphology.word_types import CAPACITY
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, ModelError, PipelineError
from margent.wrappers import Application


def stems(stemmer, text):
    return stemmer.run(Tokenizer().run(Document(text))).layer("Token").column("stem")


def test_snowball_is_right_even_after_the_cache_has_filled():
    generator = random.Random(0)
    words = [
        "".join(generator.choices("aeklmnprst", k=7)) + generator.choice(["ing", "s"]) for _ in range(CAPACITY + 9000)
    ]
    words += words[:100]
    assert stems(Stemmer(), " ".join(words).title()) == snowball.Stemmer("english").stemWords(words)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("cs", "prezident prezidentovi Prezidentem"),
        ("de", "Regierung Regierungen"),
        ("en", "government governments"),
        ("es", "ministro ministros"),
        ("nl", "minister ministers"),
    ],
)
@pytest.mark.parametrize("algorithm", ["snowball", "hps"])
def test_forms_of_one_word_share_a_stem(algorithm, language, words):
    (stem,) = set(stems(Stemmer(algorithm=algorithm, language=language), words))
    assert len(stem) > 3


def test_hps_learns_the_suffixes_of_an_invented_language_from_raw_text(tmp_path):
    generator = random.Random(0)
    roots = ["".join(generator.choices("bdgklmnprt", k=7)) for _ in range(320)]
    text = " ".join(generator.choice(roots[:300]) + generator.choice(["", "a", "ou", "ech"]) for _ in range(6000))
    (tmp_path / "raw.txt").write_text(text)
    (tmp_path / "hps.xml").write_text('<pipeline><tokenizer/><stemmer algorithm="hps" language="xx"/></pipeline>')
    app = Application.load(tmp_path / "hps.xml").train(tmp_path / "raw.txt", tmp_path / "trained")
    unseen = app.annotate(" ".join(root + suffix for suffix in ("a", "ou", "ech") for root in roots[300:]))
    assert unseen.layer("Token").column("stem") == roots[300:] * 3


def test_the_loss_of_a_merge_is_the_drop_in_mutual_information():
    words = random.Random(1).choices("abcde", weights=[5, 4, 3, 2, 1], k=300)
    text = [
        word for other, own in zip(words, reversed(words), strict=True) for word in (other, "x" if own < "c" else "y")
    ]

    def information(words):
        pairs = Counter(zip(["", *words], [*words, ""], strict=True))
        left, right = Counter(["", *words]), Counter([*words, ""])
        return sum(n * log(n * pairs.total() / left[a] / right[b]) for (a, b), n in pairs.items())

    contexts = count_contexts([text], 1)
    merged = ["a" if word == "b" else word for word in text]
    assert information_loss(contexts["a"], contexts["b"]) == pytest.approx(information(text) - information(merged))


def test_mistakes_are_explained(tmp_path):
    with pytest.raises(PipelineError, match="no stemmer for 'xx'"):
        Stemmer(language="xx")
    with pytest.raises(ModelError, match="too short"):
        Stemmer(algorithm="hps", language="xx").fit([Tokenizer().run(Document("a b"))], tmp_path / "m", print)


def test_stems_stay_right_when_long_words_empty_the_cache(monkeypatch):
    monkeypatch.setattr("margent.modules.morphology.word_types._MAX_CHARACTERS", 20)
    stemmer = Stemmer()
    for text in ("cats " + "x" * 30, "running cats", "cats running dogs"):
        doc = stemmer.run(Tokenizer().run(Document(text)))
        stems = {"cats": "cat", "running": "run", "dogs": "dog"}
        assert doc.layer("Token").column("stem") == [stems.get(word, word) for word in text.split()]
