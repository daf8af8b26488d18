"""Every learner and feature, trained for real, against enumeration of the saved model and against CRFsuite."""

import itertools
from typing import get_args

import numpy as np
import pycrfsuite
import pytest
from margent.modules.entities.tags import Encoding, decode
from margent.modules.labelling.fitting import Tokens
from margent.modules.labelling.model import WEIGHT_UNIT
from margent.modules.learning import crf
from margent.modules.learning.examples import Design, Examples
from margent.modules.learning.online import train_online
from margent.modules.ner.explanation import Explainer
from margent.modules.semantics.space import Space
from margent.pipeline import Document, PipelineError
from margent.wrappers import Application
from scipy.special import logsumexp
from support import labelled, margent

SEGMENTS = "<tokenizer/><sentence-splitter/>"
FEATURES = """<features window="1"><word/><shape window="0"/><bag/><pattern of="orth[0] shape[1]" window="1"/>
  <character-ngrams/><learned-list/>{}</features>"""
VECTORS = """<vectors space="space.safetensors"/>
  <subwords vectors="bundled:crf-semantic/subwords.safetensors" dimensions="16"/>"""
LEARNERS = [
    *(f'sequence-ner epochs="1" encoding="{encoding}"' for encoding in get_args(Encoding)),
    *(f'sequence-ner algorithm="{algorithm}"' for algorithm in ("memm", "hmm", "perceptron")),
    *(f'sequence-ner trainer="{trainer}" l1="0.01" iterations="20"' for trainer in ("lbfgs", "crfsuite")),
    'sequence-ner hidden="16" epochs="4"',
    *(f"classifier-ner {settings}" for settings in ("", 'trainer="gis"', 'algorithm="svm"')),
]


@pytest.fixture
def train(write, corpus, tmp_path):
    words = ["ada", "alan", "prague", "york", "visited"]
    vectors = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    Space(words, True, np.arange(5, 0, -1), None, vectors).save(tmp_path / "space.safetensors")

    def trained(modules):
        return Application.load(write("p.xml", f"<pipeline>{SEGMENTS}{modules}</pipeline>")).train(
            corpus, tmp_path / "m"
        )

    return trained


def path_weights(module, doc):
    """The probability of every set of entities, from the model file alone."""
    (model, labels, _), length = module.load_model(), len(doc.layer("Token"))
    tokens, features = Tokens.of([doc], [0, length], model.features), model.features
    first_rows, sums = (
        dict(zip(model.keys.tolist(), model.first_rows(), strict=True)),
        np.zeros((length, model.weights.shape[1])),
    )
    vectors, words = tokens.vectors(features, model.lexicon)
    by_position = np.split(model.vector_weights, 2 * features.dense_reach + 1)
    for (token, keys), seer in itertools.product(
        enumerate(tokens.keys(features, model.lexicon).tolist()), range(length)
    ):
        for key, reach in zip(keys, features.reach, strict=True):
            if key in first_rows and abs(seer - token) <= reach:
                sums[seer] += model.weights[first_rows[key] + seer - token + reach] * WEIGHT_UNIT
        if abs(seer - token) <= features.dense_reach:
            sums[seer] += vectors[words[token]] @ by_position[seer - token + features.dense_reach] * WEIGHT_UNIT
    emissions = np.pad(
        sums.clip(0) @ model.output[:-1] + model.output[-1] if len(model.output) else sums, [(0, 0), (0, 1)]
    )
    paths, steps = np.array(list(itertools.product(range(len(labels.tags)), repeat=length))), model.transitions
    previous = np.pad(paths[:, :-1], [(0, 0), (1, 0)], constant_values=-2)
    scores = (emissions[range(length), paths] + steps[previous, paths]).sum(1) + steps[-1, paths[:, -1]]
    if model.algorithm == "memm":
        scores -= logsumexp(emissions + steps[previous], axis=2).sum(1)
    valid = scores > -np.inf
    return [tuple(decode([labels.tags[n] for n in path])) for path in paths[valid]], np.exp(
        scores[valid] - logsumexp(scores)
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_entities_and_confidences_equal_those_from_enumerating_the_saved_model(train, learner):
    features = FEATURES.format("" if any(name in learner for name in ("hmm", "gis", "encoding")) else VECTORS)
    app = train(f"<{learner} calibrate='false'>{features}</{learner.split()[0]}>")
    expected = [("Alan Turing", "PER"), ("New York", "LOC"), ("Acme", "ORG")]
    assert labelled(app.annotate("Alan Turing left New York for Acme.").entities) == expected
    doc = app.annotate("Zork York visited Acme")
    (outcomes, weights), (starts, ends) = path_weights(app.pipeline.modules[2], doc), doc.layer("Token").spans
    best = outcomes[weights.argmax()]
    assert best and [(e.start, e.end, e.type) for e in doc.entities] == [
        (starts[f], ends[s - 1], t) for f, s, t in best
    ]
    for entity, mention in zip(doc.entities, best, strict=True):
        assert entity.features["confidence"] == pytest.approx(weights[[mention in o for o in outcomes]].sum(), abs=3e-3)


def random_examples(dimensions=16):
    random, reach = np.random.default_rng(0), np.array([1, 0, 2])
    values = random.integers(4, size=(600, 3))
    features = np.where(random.random(values.shape) < 0.9, values * (2 * reach + 1) + [0, 12, 16], -1).astype(np.int32)
    labels = np.where(random.random(600) < 0.7, (values[:, 0] + np.roll(values[:, 2], 1) // 2) % 3, 2).astype(np.int32)
    vectors = random.normal(size=(4, dimensions)).astype(np.float32)
    return Examples(features, reach, 36, vectors, values[:, 1].astype(np.int32), 1, labels, np.arange(0, 601, 6))


def test_the_compiled_products_equal_those_of_the_written_out_matrix():
    design, random = Design(random_examples()), np.random.default_rng(1)
    weights, errors = random.normal(size=(design.shape[1], 18)), random.normal(size=(600, 18))
    assert design @ weights == pytest.approx(design.written_out() @ weights, abs=1e-3)
    assert design.T @ errors == pytest.approx(design.written_out().T @ errors, abs=1e-3)


def test_lbfgs_finds_crfsuites_weights():
    examples, allowed = random_examples(0), np.ones((5, 3), bool)
    ours, theirs = (
        crf.train_by_lbfgs(examples, allowed, 0, 1, 200, lambda _: None),
        crf.train_by_crfsuite(examples, 3, 0, 1, 200),
    )
    assert np.abs(theirs.weights).max() > 0.5
    assert ours.weights == pytest.approx(theirs.weights, abs=0.15)  # Ours also weighs the first and last label.


def test_weights_from_crfsuite_give_its_labels(write, tmp_path, monkeypatch):
    random, words = np.random.default_rng(0), [f"{a}{b}" for a in "AbCd" for b in "xyz"]
    tags = ["O", "B-X", "I-X", "B-Y"]
    rows = (
        f"{words[n]} {tags[n % 4 if random.random() < 0.6 else 0]}\n" + "\n" * (at % 7 == 6)
        for at, n in enumerate(random.integers(12, size=700))
    )
    corpus, seen, train = write("noisy.conll", "".join(rows)), [], crf.train_by_crfsuite
    monkeypatch.setattr(crf, "train_by_crfsuite", lambda *given, **more: seen.append(given[0]) or train(*given, **more))
    app = Application.load("crf", trainer="crfsuite", calibrate=False).train(corpus, tmp_path / "m")
    sequences, trainer = (
        crf.crfsuite_sequences(seen[0]),
        pycrfsuite.Trainer("lbfgs", {"c2": 0.1, "max_iterations": 100}, False),
    )
    for items, labels in zip(sequences, seen[0].labels.reshape(-1, 7), strict=True):
        trainer.append(items, list(map(str, labels)))
    trainer.train(str(tmp_path / "theirs"))
    (tagger := pycrfsuite.Tagger()).open(str(tmp_path / "theirs"))
    doc = Document(" ".join(line.split()[0] for line in corpus.read_text().splitlines() if line))
    doc.add_layer("Token", np.arange(700) * 3, np.arange(700) * 3 + 2)
    doc.add_layer("Sentence", np.arange(100) * 21, np.arange(100) * 21 + 20)
    ours = app.pipeline.modules[2].labeller.labels(doc).tolist()
    assert ours == [int(label) for items in sequences for label in tagger.tag(items)] != seen[0].labels.tolist()


def test_a_hidden_layer_learns_what_no_linear_model_can():
    values = np.random.default_rng(0).integers(2, size=(2000, 2))
    labels, none = (values[:, 0] ^ values[:, 1]).astype(np.int32), np.zeros((1, 0), np.float32)
    examples = Examples(
        np.add(values, [0, 2]).astype(np.int32), np.zeros(2, int), 4, none, labels * 0, 0, labels, np.arange(2001)
    )
    settings = {
        "hidden": 16,
        "margin": 0,
        "word_dropout": 0,
        "is_perceptron": False,
        "epochs": 4,
        "rate": 0.05,
        "seed": 0,
        "on_step": lambda _: None,
    }
    weights, steps, output = train_online(examples, np.ones((4, 2), bool), np.zeros(2), 0, np.ones(2, bool), **settings)
    scores = (Design(examples) @ weights).clip(0) @ output[:-1] + output[-1] + steps[-2] + steps[-1]
    assert (scores.argmax(1) == labels).all()


def test_interpolation_weighs_the_recognisers_that_it_trains(train, tmp_path):
    members = '<sequence-ner><features><word window="0"/></features></sequence-ner><classifier-ner/>'
    train(f'<interpolate weights="1 0">{members}</interpolate>')
    xml, text = tmp_path / "m/pipeline.xml", "Grace Hopper visited Brno."
    mixed = labelled(Application.load(xml).annotate(text).entities)
    assert ("Brno", "LOC") not in mixed
    xml.write_text(xml.read_text().replace('"1 0"', '"1 9"'))
    assert labelled(Application.load(xml).annotate(text).entities) == [("Grace Hopper", "PER"), ("Brno", "LOC")]


def test_a_second_stage_trains_on_cross_validated_tags(write, tmp_path):
    """Each name occurs once, so only a first stage that had seen it could tell its type."""
    corpus = write("c.conll", "".join(f"N{n} B-{'XY'[n % 2]}\n\n" for n in range(60)))
    spy = "<python file='spy.py' function='spy' per='document'/>"
    write(
        "spy.py",
        "def spy(doc):\n    tags = doc.layer('Token').column('first')\n"
        "    open(__file__ + '.txt', 'w').write(' '.join(tags))\n    return tags\n",
    )
    stages = f"""<sequence-ner tags-to="first" {{}}><features><word dropout="0"/></features></sequence-ner>
      <sequence-ner><features><token-feature name="first"/>{spy}</features></sequence-ner>"""

    def right(folds):
        Application.load(write("p.xml", f"<pipeline>{SEGMENTS}{stages.format(folds)}</pipeline>")).train(
            corpus, tmp_path / "m"
        )
        return sum(tag == f"U-{'XY'[n % 2]}" for n, tag in enumerate((tmp_path / "spy.py.txt").read_text().split()))

    assert right('folds="1"') == 60 and right("") <= 30


def test_nested_entities_are_learned_level_by_level(write, tmp_path):
    corpus = write("nested.txt", "<P<pf Jan> <ps Hus>> navštívil <ic Banku <gu Praha>> .\n" * 30)
    app = Application.load("crf-nested", language="cs").train(corpus, tmp_path / "m")
    assert (score := app.evaluate(corpus).strict).f1 == 100 and score.gold == 150


def test_a_trainer_that_does_not_fit_the_algorithm_is_refused():
    with pytest.raises(PipelineError, match="hmm is trained by counting, not by gis"):
        Application.load("crf", algorithm="hmm", trainer="gis")


@pytest.mark.parametrize("hidden", [0, 16])
def test_the_reasons_for_an_entity_sum_to_its_score(train, tmp_path, hidden):
    app = train(f'<sequence-ner hidden="{hidden}">{FEATURES.format(VECTORS)}</sequence-ner>')
    module, doc = app.pipeline.modules[2], app.annotate("Alan Turing left")
    (explanation,), (model, labels, _) = Explainer(module).explain(doc), module.load_model()
    outcomes, weights = path_weights(module, doc)
    path = [-2, labels.numbers["B-PER"], labels.numbers["L-PER"], len(labels.tags) - 1]
    steps = model.transitions[path[:-1], path[1:]].sum() - model.transitions[[-2, path[-1], path[-1]], -1].sum()
    odds = weights[outcomes.index(((0, 2, "PER"),))] / weights[outcomes.index(())]
    assert sum(reason.over_none for reason in explanation.reasons) + steps == pytest.approx(np.log(odds), abs=1e-3)
    shown = margent("explain", tmp_path / "m", "--text", "Alan Turing left Prague", "--entity", "Turing").stdout
    assert "'Alan Turing' at 0:11 is PER" in shown and "Over none" in shown and "'Prague'" not in shown


def test_word_dropout_teaches_a_model_to_read_the_context_of_new_words(train):
    def sure_of_a_new_name(settings):
        features = '<features window="1"><word dropout="0"/><shape dropout="0"/></features>'
        app = train(f"<sequence-ner {settings} calibrate='false'>{features}</sequence-ner>")
        return app.pipeline.modules[2].labeller.marginals(app.annotate("Zork Zorkel visited Prague."))[0].max()

    assert sure_of_a_new_name('word-dropout="0.5"') > sure_of_a_new_name("")


def test_a_margin_makes_the_right_labels_win_by_more(train):
    def confidence(margin):
        app = train(f'<sequence-ner margin="{margin}" calibrate="false"/>')
        return app.annotate("Grace Hopper visited Brno.").entities[0].features["confidence"]

    assert confidence(2) > confidence(0)


def test_a_feature_that_training_mostly_hides_does_not_outweigh_the_others(write, tmp_path):
    """The word always tells the type, and its last letter nearly always. In the exception, the word must win."""
    usual = "".join(f"{a}{end} B-{type}\n\n" for a in "ABCDEFGHIJ" for end, type in (("x", "X"), ("y", "Y")))
    features = '<features window="0"><word dropout="0.5"/><affixes lengths="1" dropout="0.9"/></features>'
    xml = write(
        "p.xml", f'<pipeline>{SEGMENTS}<sequence-ner prune="0" calibrate="false">{features}</sequence-ner></pipeline>'
    )
    app = Application.load(xml).train(write("c.conll", usual * 5 + "Zx B-Y\n\n" * 2), tmp_path / "m")
    assert labelled(app.annotate("Zx").entities) == [("Zx", "Y")]
