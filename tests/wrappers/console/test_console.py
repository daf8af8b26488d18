import json
import os
import subprocess

import pytest
from margent.pipeline.version import VERSION
from support import MARGENT, ROOT, margent

TEXT = "Ada Lovelace visited Prague."


def test_piped_output_is_jsonl():
    for result in (margent("run", "english", "--text", TEXT), margent("run", "english", stdin=TEXT.encode())):
        record = json.loads(result.stdout)
        assert record["text"] == TEXT
        found = [(e["start"], e["end"], e["type"], e["text"]) for e in record["entities"]]
        assert found == [(0, 12, "Person", "Ada Lovelace"), (21, 27, "Location", "Prague")]


def test_a_terminal_shows_entities_in_colour_and_no_escape_from_the_text():
    screen, terminal = pytest.importorskip("pty").openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm-256color"}
    subprocess.run(
        [*MARGENT, "run", "english", "--text", f"{TEXT} \x1b[2J"], stdout=terminal, env=environment, check=True
    )
    shown = os.read(screen, 10_000).decode()
    assert "\x1b[1;35mAda Lovelace\x1b[0m" in shown and "[Person]" in shown and "\x1b[2J" not in shown


def test_workers_give_the_same_output(write):
    file = write("lines.txt", "".join(f"Mr. Novak{n} flew to Prague.\n" for n in range(9000)))
    one, two = (margent("run", "english", file, "--from", "lines", "--workers", n).stdout for n in (1, 2))
    assert one == two and one.count("\n") == 9000


def test_train_then_evaluate(corpus, tmp_path):
    trained = margent("train", "crf", corpus, "-o", tmp_path / "model", "--dev", corpus, "--set", "language=cs")
    assert "100 entities" in trained.stderr and "100.00" in trained.stdout
    strict = json.loads(margent("evaluate", tmp_path / "model", corpus, "--json").stdout)["strict"]
    assert (strict["precision"], strict["recall"], strict["f1"]) == (100, 100, 100)
    checked = margent("check", tmp_path / "model").stdout
    assert 'param language="cs"' in checked and 'tokenizer language="cs"' in checked and "'model' is valid" in checked


def test_types_choose_what_is_written():
    record = json.loads(margent("run", "english", "--text", TEXT, "--types", "Location,Sentence").stdout)
    assert [(entity["type"], entity["text"]) for entity in record["entities"]] == [
        ("Sentence", TEXT),
        ("Location", "Prague"),
    ]


def test_a_new_modules_author_learns_where_it_failed_and_why_it_seems_to_find_nothing(write, tmp_path):
    write("pipeline.xml", '<pipeline><module class="mine.py:Mine"/></pipeline>')
    lines = [
        "from margent.pipeline import Module",
        "class Mine(Module):",
        " def process(self, doc):",
        "  doc.add('Two', 0, 2)",
    ]
    write("mine.py", "\n".join(lines))
    failed, unseen, shown = (
        margent("run", ".", "--text", *w, cwd=tmp_path) for w in (["a"], ["ab"], ["ab", "--types", "Two"])
    )
    assert "<Mine> failed: Two spans 0..2" in failed.stderr and failed.stderr.endswith("(mine.py:4)\n")
    assert "Two annotations left out as they are not entities (--types shows them): 1" in unseen.stderr
    assert (json.loads(shown.stdout)["entities"][0]["text"], shown.stderr) == ("ab", "")


def test_the_version():
    assert margent("--version").stdout == f"margent {VERSION}\n"


def test_trace_explains_a_stretch_of_text():
    example = ROOT / "examples/products"
    shown = margent("trace", example, example / "order.txt", "--span", "20:40").stdout
    assert "fired OrderNumber (line 5) at 22:37 'order no. 48213'" in shown and "Quantity" not in shown


def test_explain_reads_a_table_as_run_does(write):
    shown = margent("explain", "english", write("a.csv", f"id,subject\n1,{TEXT}\n"), "--text-column", "subject").stdout
    assert "'Ada Lovelace' at 0:12 is Person" in shown


def test_modules_are_listed_and_described():
    assert "sequence-ner" in margent("modules").stdout
    assert "line-breaks" in margent("modules", "sentence-splitter").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "englsh", "--text", "x"], "did you mean 'english'?"),
        (["run", "english", "absent.txt"], "absent.txt: there is no such file"),
        (["run", "english", "--text", "x", "--to", "jsnl"], "did you mean 'jsonl'?"),
        (["run", "crf", "--text", "x"], "has no model yet"),
        (["run", "english", "Ada Lovelace is here."], "put --text before them"),
        (["run", "english", "--text", "x", "-o", "names.xlsx"], "a spreadsheet opens .csv"),
        (["run", "english", "--text", "x", "--types", "people"], "unknown annotation type 'people'"),
        (["check", "crf", "--set", "language"], "expected NAME=VALUE"),
    ],
)
def test_an_error_is_one_line_and_a_failing_status(arguments, message):
    result = margent(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
