import random

import pytest
from margent.pipeline import InputError
from margent.wrappers import Application
from margent.wrappers.application.bootstrapping import bootstrap
from support import labelled, margent

PEOPLE = ["Abbot", "Brandt", "Castell", "Dorn", "Eckert", "Falk", "Grell", "Hovic", "Ibsen", "Jansky", "Kolar", "Lindt"]
PLACES = ["Oslo", "Perth", "Quito", "Riga", "Split", "Turku", "Ulm", "Varna", "Wels", "Xanten", "York", "Zadar"]
FRAMES = ("Then {} spoke in {} now.", "The train took {} to {} on the Monday.", "Now we know {} lives near {} then.")


def text():
    rng = random.Random(0)
    return "\n".join(rng.choice(FRAMES).format(rng.choice(PEOPLE), rng.choice(PLACES)) for _ in range(200))


def test_seeds_grow_into_a_recogniser_of_other_names(write, tmp_path):
    seeds = write("seeds.csv", "Name;Type\r\nAbbot;Person\r\nBrandt;Person\r\nOslo;Place\r\nPerth;Place\r\nMonday;\r\n")
    result = margent("bootstrap", "crf", write("a.txt", text()), "--seeds", seeds, "-o", tmp_path / "grown")
    assert result.returncode == 0, result.stderr
    doc = Application.load(tmp_path / "grown").annotate("The train took Lindt to Zadar on the Monday.")
    assert labelled(doc.entities) == [("Lindt", "Person"), ("Zadar", "Place")]


def test_a_small_corpus_or_its_model_is_a_start_too(write, tmp_path):
    rows = "Then O\n{} B-PER\nspoke O\nin O\n{} B-LOC\nagain O\non O\nMonday O\n. O\n\n"
    corpus = write("small.conll", "".join(rows.format(*pair) for pair in zip(PEOPLE[:4], PLACES, strict=False)) * 3)
    crf = Application.load("crf")
    for grown in (
        bootstrap(crf, [text()], tmp_path / "a", corpus=corpus),
        bootstrap(crf.train(corpus, tmp_path / "small"), [text()], tmp_path / "b", corpus=corpus),
    ):
        doc = grown.annotate("Then Kolar spoke in Wels again.")
        assert labelled(doc.entities) == [("Kolar", "PER"), ("Wels", "LOC")]


def test_it_says_when_there_is_nothing_to_start_from(tmp_path):
    crf = Application.load("crf")
    with pytest.raises(InputError, match="nothing to start from"):
        bootstrap(crf, [text()], tmp_path / "out")
    with pytest.raises(InputError, match="none of the known names"):
        bootstrap(crf, [text()], tmp_path / "out", seeds={"Nobody": "Person"})
    assert not (tmp_path / "out").exists()
