import gzip
import json
import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
from margent.modules.formats import Options, read_documents, write_documents
from margent.pipeline import OutputError
from margent.wrappers import Application
from margent.wrappers.console.running import run
from margent.wrappers.console.shortcut import plain_arguments
from margent.wrappers.experiments import run_experiment
from support import MARGENT, labelled, margent

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX signals and limits")

TROUBLE = """import os, pathlib, signal
from margent.pipeline import Module

class Trouble(Module):
    def process(self, doc):
        word = doc.text.partition(" ")[0]
        if word == "raise":
            raise ValueError("no good")
        if word == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if word == "once" and os.path.exists(flag := doc.text.split()[1]):
            action = pathlib.Path(flag).read_text()
            os.remove(flag)
            if action == "interrupt":
                raise KeyboardInterrupt
            os.kill(os.getpid() if action == "worker" else os.getppid(), signal.SIGKILL)
"""


@pytest.fixture
def pipeline(write):
    write("trouble.py", TROUBLE)
    modules = '<module class="trouble.py:Trouble"/><regex type="Number" pattern="${pattern}"/>'
    return write("p.xml", f'<pipeline><param name="pattern" value="\\d+"/>{modules}</pipeline>')


def records(*special, size=1500):
    """Over a MiB, so that the file is cut. The special texts come near the end."""
    texts = [f"Číslo {number} {'x' * 800}" for number in range(size)]
    texts[size - 100 : size - 100] = special
    return "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)


def texts_in(file):
    return [json.loads(line)["text"] for line in file.read_bytes().splitlines()]


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()} if path.is_dir() else path.read_bytes()


@pytest.mark.parametrize(
    ("format", "end", "encoding"),
    [
        ("jsonl", "\n", "utf-8-sig"),
        ("lines", "\r\n", "cp1250"),
        ("paragraphs", "\n", "utf-8"),
        ("lines", "\n", "utf-16"),
    ],
)
def test_cut_files_give_what_plain_reading_gives(pipeline, write, tmp_path, format, end, encoding):
    lines = (line + end * (1 + (number % 3 == 0)) for number, line in enumerate(records().splitlines()))
    write("in/a/big.txt.gz", gzip.compress("".join(lines).encode(encoding), 1))
    write("in/a.txt", '{"text": "1"}'.encode(encoding))
    app, options = Application.load(pipeline), Options(encoding=encoding)
    write_documents(app.annotate_all(read_documents(tmp_path / "in", format, options)), tmp_path / "plain.jsonl")
    summary = app.run(tmp_path / "in", tmp_path / "cut.jsonl", input_format=format, options=options)
    assert (tmp_path / "cut.jsonl").read_bytes() == (tmp_path / "plain.jsonl").read_bytes()
    assert summary.documents > 500 and not summary.failures


def test_failures_are_named_and_the_rest_is_done(pipeline, write, tmp_path):
    broken = records("raise 1", "BAD", "UGLY").encode().replace(b'"BAD"', b"").replace(b"UGLY", b"\xff")
    inputs = write("a.jsonl", broken), write("b.txt", b"\x89PNG\r\n\x1a\n\0\0"), write("c.txt", "Last 1")
    result = margent("run", pipeline, *inputs, "-o", tmp_path / "out.jsonl", "--workers", 2, "--profile")
    assert result.returncode == 1 and len(texts_in(tmp_path / "out.jsonl")) == 1501
    for message in (
        "a.jsonl:1401: <Trouble> failed: ValueError: no good (",
        "a.jsonl:1402: not valid JSON",
        "a.jsonl:1403: this line is not utf-8",
        "b.txt: this is not text",
        "failed: 4. Documents done: 1,501.",
    ):
        assert message in result.stderr
    assert next(line for line in result.stderr.splitlines() if line.startswith("regex")).endswith(" 1,501")


def test_a_fault_in_a_reader_fails_only_its_file(pipeline, write, tmp_path, monkeypatch):
    monkeypatch.setattr("margent.modules.formats.texts.html.html_document", lambda *_: 1 / 0)
    inputs, failures = [write("a.html", "<p>1</p>"), write("b.txt", "2")], []
    assert Application.load(pipeline).run(inputs, tmp_path / "out.jsonl", on_failure=failures.append).documents == 1
    assert failures == [f"{inputs[0]}: reading failed: ZeroDivisionError: division by zero"]


def test_a_dead_worker_loses_only_a_document_that_kills_it(pipeline, write, tmp_path):
    once = f"once {write('flag', 'worker')}"
    file = write("in.jsonl", records(once, size=120)), write("poison.jsonl", '{"text": "crash"}\n{"text": "fine"}')
    result = margent("run", pipeline, *file, "-o", tmp_path / "out.jsonl", "--workers", 2)
    assert texts_in(tmp_path / "out.jsonl") == [*texts_in(file[0]), "fine"]
    assert "poison.jsonl:1: its worker died (Killed)" in result.stderr and not (tmp_path / "flag").exists()


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv.gz", "out.zip", "out/", "out.margent"])
def test_an_interrupted_run_resumes_to_the_same_bytes(pipeline, write, tmp_path, name):
    app, file = Application.load(pipeline), write("in.jsonl", records(f"once {tmp_path}/flag", "raise"))
    options = {"output_format": "gate-xml" if name == "out.zip" else None, "on_failure": print}
    app.run(file, f"{tmp_path}/unbroken/{name}", **options)
    write("flag", "interrupt")
    with pytest.raises(KeyboardInterrupt):
        app.run(file, f"{tmp_path}/resumed/{name}", **options)
    for part in (tmp_path / "resumed").glob("**/.*.resume/*"):  # As if the last writes had not been finished.
        os.truncate(part, part.stat().st_size - 7)
    summary = app.run(file, f"{tmp_path}/resumed/{name}", resume=True, **options)
    assert contents(tmp_path / "resumed" / name) == contents(tmp_path / "unbroken" / name)
    assert (summary.documents, summary.failures) == (1501, 1) and 500 < summary.resumed < 1400
    assert len(os.listdir(tmp_path / "resumed")) == 1


def test_resuming_notices_changes_and_keeps_what_was_done(pipeline, write, tmp_path):
    content, output = records(f"once {write('flag', 'interrupt')}"), write("out.jsonl", "earlier")
    app, file = Application.load(pipeline), write("in.jsonl", content)
    with pytest.raises(KeyboardInterrupt):
        app.run(file, output)
    with pytest.raises(OutputError, match="the pipeline, its files or the options differ"):
        Application.load(pipeline, pattern="x").run(file, output, resume=True)
    with pytest.raises(OutputError, match="the input has changed"):
        app.run(write("in.jsonl", content.replace(" 1300 ", " 1301 ")), output, resume=True)
    assert output.read_text() == "earlier"
    assert app.run(write("in.jsonl", content), output, resume=True).resumed > 1000


def test_kill_and_a_full_disk_are_resumed(pipeline, write, tmp_path):
    import resource

    file, output = write("in.jsonl", records(f"once {write('flag', 'parent')}")), tmp_path / "out/all.csv"
    command = [*MARGENT, "run", pipeline, file, "-o", output, "--workers", "2", "--resume"]
    # Reading the pipes to their end also shows that no worker outlives its parent.
    assert subprocess.run(command, capture_output=True, timeout=120).returncode == -signal.SIGKILL
    full = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99_000, 99_000))
    )
    assert b"cannot write: File too large; the same command with --resume" in full.stderr
    Application.load(pipeline).run(file, output, resume=True)
    Application.load(pipeline).run(file, tmp_path / "all.csv")
    assert contents(output.parent) == {"all.csv": contents(tmp_path / "all.csv")}


def test_workers_take_an_endless_input_only_a_little_ahead(pipeline):
    numbers, failed = count(), []
    texts = (f"{'raise' if number == 5 else 'is'} {number} {'x' * 20_000}" for number in numbers)
    docs = Application.load(pipeline).annotate_all(texts, workers=2, on_failure=lambda *both: failed.append(both))
    assert [int(doc.entities[0].text) for doc in islice(docs, 20)] == [*range(5), *range(6, 21)]
    docs.close()
    assert next(numbers) < 500 and [(doc.text[:7], str(error)) for doc, error in failed] == [("raise 5", "no good")]


def test_eight_threads_give_the_results_of_one(english):
    generator = random.Random(0)
    names = ["".join(generator.choices("aeiklmnorst", k=6)).title() for _ in range(3000)]
    texts = [" ".join(f"Mr. {name} paid ${n} in {name}ia." for name in generator.sample(names, 40)) for n in range(160)]

    def result(text):
        return [(a.type, a.start, a.end, a.features) for a in english.annotate(text).entities]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(result, texts)) == list(map(result, texts))


def test_the_shortcut_parses_as_typer_does():
    from margent.wrappers.console.commands import cli
    from typer.main import get_command

    words = "english a --set x=1 - -o - --workers 2 --resume --set y=2 --from lines --text-column body b".split()  # noqa: SIM905
    command = get_command(cli).commands["run"]
    theirs = command.make_context("run", list(words)).params
    for name, value in plain_arguments(run, words).items():
        assert list(map(str, value)) == list(map(str, theirs[name])) if type(value) is list else value == theirs[name]
    for wrong in ("--help", "english --workers 2000", "english --workers", "english --to=csv", "--resume"):
        assert plain_arguments(run, wrong.split()) is None


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback and without a dashboard."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path / "dask",
        silence_logs=50,
    ) as started:
        yield started.scheduler_address


def test_a_cluster_gives_the_same_without_our_files_and_survives_a_death(cluster, pipeline, write, corpus, tmp_path):
    write("names.lst", "Číslo\nPrague\n")
    own = write("own.xml", '<pipeline><include pipeline="p.xml"/><gazetteer lists="names.lst"/></pipeline>')
    app, file = Application.load(own), write("in.jsonl", records(f"once {tmp_path}/flag", "raise"))
    app.run(file, tmp_path / "one.jsonl")
    write("flag", "worker")
    summary = app.run(file, tmp_path / "many.jsonl", cluster=cluster)
    assert contents(tmp_path / "many.jsonl") == contents(tmp_path / "one.jsonl")
    assert summary.failures == 1 and not (tmp_path / "flag").exists()

    def texts():
        (tmp_path / "names.lst").unlink()  # The workers have loaded nothing yet.
        yield "Prague 6"

    assert labelled(next(app.annotate_all(texts(), cluster=cluster)).annotations())[0][0] == "Prague"
    body = '<corpus name="a" train="corpus.conll" folds="3"/><vary param="epochs" values="1 9"/>'
    experiment = write("e.xml", f'<experiment pipeline="crf">{body}</experiment>')
    results = run_experiment(experiment, tmp_path / "results", data=tmp_path, cluster=cluster)
    assert results.rows[1].score(("a", "folds")) == 100
