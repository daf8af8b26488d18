import csv
import json
import random
import re
from statistics import harmonic_mean

import pytest
from lxml import etree
from margent.pipeline import MargentError
from margent.wrappers import Application
from margent.wrappers.experiments import run_experiment
from scipy.stats import ttest_rel
from support import margent

PIPELINE = """<pipeline>
  <param name="features" value="word"/><param name="seed" value="0"/><param name="epochs" value="8"/>
  <tokenizer/><sentence-splitter/><module class="counted.py:Counted"/>
  <sequence-ner seed="${seed}" epochs="${epochs}" learning-rate="0.2"><features window="0">
    <word when="word in ${features}"/><shape when="shape in ${features}"/>
    <affixes lengths="2" when="affixes in ${features}"/>
  </features></sequence-ner>
</pipeline>"""
COUNTED = """from margent.pipeline import Module
class Counted(Module):
    def process(self, doc):
        with open(__file__ + ".log", "a") as log:
            log.write(doc.name + "\\n")
"""


def sentences(seed, count):
    """Only its ending tells what a word is, except in one sentence of six."""
    generator = random.Random(seed)

    def word():
        ending, tag = generator.choice([("ka", "B-PER"), ("ov", "B-LOC"), ("ly", "O"), ("ly", "O")])
        return f"{''.join(generator.choices('bcdfg', k=5))}{ending} {tag}\n"

    return "".join(word() + word() + "xyzka O\n" * (number % 6 == 0) + ". O\n\n" for number in range(count))


@pytest.fixture
def experiment(write, tmp_path):
    write("p.xml", PIPELINE)
    write("counted.py", COUNTED)
    for seed, name in enumerate(("train", "dev", "test")):
        write(f"{name}.conll", sentences(seed, 120))

    def run(body, attributes="", **options):
        file = write("e.xml", f'<experiment pipeline="p.xml" {attributes}>\n{body}</experiment>')
        return run_experiment(file, tmp_path / "out", **{"workers": 1, "data": tmp_path} | options)

    return run


SPLIT = '<corpus name="a" train="train.conll" dev="dev.conll" test="test.conll"/>'
VARY = '<vary param="features" values="word affixes"/>'


def test_a_grid_gives_what_train_and_evaluate_give(experiment, tmp_path):
    other = '<corpus name="b" train="t*.conll" test="dev.conll" map="LOC=" epochs="3"/>'
    published = '<published source="=Old &amp; 50%" features="word" a="12.5"/><published source="Other" b="7"/>'
    results = experiment(SPLIT + other + VARY + published, 'seeds="1 2" metrics="strict lenient.recall"')

    def by_hand(seed, train, test, labels, **params):
        app = Application.load(tmp_path / "p.xml", features="affixes", seed=seed, **params)
        trained = app.train([tmp_path / f"{name}.conll" for name in train], tmp_path / "m", labels=labels)
        return trained.evaluate(tmp_path / f"{test}.conll", labels=labels).strict.f1

    a = sum(by_hand(seed, ["train"], "test", {}) for seed in (1, 2)) / 2
    b = sum(by_hand(seed, ["test", "train"], "dev", {"LOC": ""}, epochs=3) for seed in (1, 2)) / 2
    best = results.best
    assert [best.score(column) for column in results.columns[1:]] == pytest.approx([a, b, harmonic_mean([a, b])])
    low, high = best.interval(("a", "test"))
    assert low < a < high and best.p_value(results.rows[0], ("a", "test")) < 0.01
    assert "(12.5)" in str(results) and "(7)" in str(results)
    out = tmp_path / "out"
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    assert [row["published"] for row in rows if row["published"]] == ["12.5"] and len(rows) == 2 * 4 * 2
    assert r"Old \& 50\%" in (out / "results.tex").read_text() and "| affixes |" in (out / "results.md").read_text()
    assert len(etree.parse(out / "results.svg").findall("{*}circle")) == 2 * 3 + 1
    record = json.loads((out / "results.json").read_text())
    assert record["seeds"] == ["1", "2"] and len(record["data"]["b"]["train"]["test.conll"]) == 64


def test_folds_are_compared_by_a_t_test_and_workers_change_nothing(experiment, tmp_path):
    body = '<corpus name="a" train="train.conll" test="test.conll" folds="3"/>' + VARY
    one, other = experiment(body).rows
    runs = [[run["folds"]["strict"] for run in row.as_dict()["runs"]] for row in (one, other)]
    assert sum(run["gold"] for run in runs[0]) == (sentences(0, 120) + sentences(2, 120)).count("B-")
    expected = ttest_rel(*([run["f1"] for run in own] for own in runs)).pvalue
    assert one.p_value(other, ("a", "folds")) == pytest.approx(expected)
    assert re.search(rf"a +t +\+[\d.]+ +{expected:.4f} +yes", str(experiment(body)))
    again = experiment(body, workers=2, fresh=True).rows[1]
    assert [run["folds"]["strict"] for run in again.as_dict()["runs"]] == runs[1]


def test_shared_steps_run_once_and_only_missing_or_changed_runs_are_done_again(experiment, tmp_path, write):
    def reads_of_train():
        log = tmp_path / "counted.py.log"
        count = log.read_text().count("train.conll") if log.exists() else 0
        log.unlink(missing_ok=True)
        return count

    first = str(experiment(SPLIT + VARY))
    assert reads_of_train() == 1
    assert (str(experiment(SPLIT + VARY)), reads_of_train()) == (first, 0)
    next((tmp_path / "out/runs").iterdir()).write_text("{")
    assert (experiment(SPLIT + VARY).notes.total(), reads_of_train()) == (1, 1)
    write("train.conll", sentences(9, 120))
    assert (experiment(SPLIT + VARY).notes.total(), reads_of_train()) == (0, 1)


def test_selection_adds_what_helps_most_and_then_stops(experiment):
    results = experiment(SPLIT + '<select param="features" start="shape" values="word affixes unused"/>')
    labels = [row.labels["features"] for row in results.rows]
    assert labels[:2] == ["shape", "shape + affixes"] and "unused" not in labels[-1]
    assert len(results.tried) > 4


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (SPLIT + '\n<vary param="feature" values="a"/>', "e.xml:3: unknown param 'feature'; did you mean 'features'"),
        ('<corpus name="a" test="none.conll"/>', "none.conll: there is no such file; --data"),
        ('<corpus name="a" test="test.conll"/>', "has no 'train' files"),
        ('<corpus name="a" train="train.conll" folds="500"/>', "too few sentences"),
        (SPLIT + '<published source="x" b="1"/>', "unknown attribute 'b'"),
        (SPLIT.replace("dev=", "x=") + '<select param="features" values="word"/>', "never chooses on test data"),
        (SPLIT + '<vary name="x"><option name="y" epochs="${epochs}"/></vary>', "refers to itself"),
    ],
)
def test_mistakes_are_named(experiment, body, message):
    with pytest.raises(MargentError, match=message):
        experiment(body)


def test_the_command_scores_a_trained_pipeline(write, corpus, tmp_path):
    file = write("e.xml", '<experiment pipeline="english"><corpus name="tiny" test="corpus.conll"/></experiment>')
    result = margent("experiment", file, "--data", tmp_path, "--workers", 1, cwd=tmp_path)
    assert f"{Application.load('english').evaluate(corpus).strict.f1:.2f}" in result.stdout
    assert (tmp_path / "e-results/results.svg").is_file()


def test_a_row_that_changes_nothing_is_pointed_out(experiment):
    options = '<option name="x" features="word"/><option name="y" features="word unheard-of"/>'
    notes = experiment(f'{SPLIT}<vary name="set">{options}</vary>').notes
    assert notes["runs of 'y' with the very same modules and settings as 'x'"] == 1


def test_only_may_name_one_factor_several_times(experiment, write, tmp_path):
    file = write("e.xml", f'<experiment pipeline="p.xml">{SPLIT}<vary param="epochs" values="1 2 3"/></experiment>')
    margent("experiment", file, "--workers", 1, "--only", "epochs=1", "--only", "epochs=3", cwd=tmp_path)
    with (tmp_path / "e-results/results.csv").open(encoding="utf-8-sig") as table:
        assert {row["epochs"] for row in csv.DictReader(table)} == {"1", "3"}
