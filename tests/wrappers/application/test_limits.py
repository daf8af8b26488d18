"""Input that is past a limit or damaged gets one clear error, under a cap on memory and time."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from margent.pipeline import MargentError, ModelError
from margent.wrappers import Application
from support import labelled

CAPPED = """
import resource, sys
from margent.modules.formats import Options
from margent.pipeline import MargentError
from margent.wrappers import Application

resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
for pipeline, input in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        options = Options(max_unpacked=400 << 20)
        Application.load(pipeline).run(input, input + ".jsonl", options=options, on_failure=print)
    except MargentError as error:
        print(error)
"""


def zipped(name, content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_each_limit_refuses_under_a_cap(write):
    empty, text = write("empty.xml", "<pipeline/>"), write("a.txt", "a " * 600)
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    for number in range(120):
        write(f"deep{number}.xml", f'<pipeline><include pipeline="deep{number + 1}.xml"/></pipeline>')
    for number in range(30):
        write(f"wide{number}.xml", "<pipeline>%s</pipeline>" % (f'<include pipeline="wide{number + 1}.xml"/>' * 2))
    write("wide30.xml", "<pipeline/>")
    write("all.jape", "Phase: p Input: Token Options: control = all Rule: r ({Token})+:m --> :m.M = {}")
    rules = '<pipeline><tokenizer/><jape grammar="all.jape" max-matches="500"/></pipeline>'
    mebibyte = gzip.compress(b"a" * (1 << 20))
    cases = [
        (empty, write("huge.txt.gz", mebibyte * 300), "more than 256 MiB"),
        (empty, write("bomb.tar.gz", mebibyte * 5000), "more than 400 MiB"),
        (
            empty,
            write("deep.zip", zipped("a.zip", zipped("a.zip", zipped("a.zip", zipped("a.txt", "a"))))),
            "nested more",
        ),
        (empty, write("deep.xml", "<a>" * 100_000 + "</a>" * 100_000), "nested more than 2,048 deep"),
        (empty, write("laughs.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e11;</a>'), "entities expand"),
        (empty, write("deep.json", '{"text": "a", "b": ' + "[" * 100_000), "nested too deeply"),
        (write("loop.xml", '<pipeline><include pipeline="loop.xml"/></pipeline>'), text, "includes itself"),
        (text.with_name("deep0.xml"), text, "includes are nested more than 50 deep"),
        (text.with_name("wide0.xml"), text, "more than 1000 includes"),
        (
            write("ifs.xml", f"""<pipeline>{'<if feature="a">' * 900}{"</if>" * 900}</pipeline>"""),
            text,
            "nested more than 50",
        ),
        (write("rules.xml", rules), text, "max-matches"),
    ]
    command = [sys.executable, "-c", CAPPED, *(file for case in cases for file in case[:2])]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [(case[2], line) for case, line in zip(cases, lines, strict=True) if case[2] not in line] == []


def test_a_model_with_any_byte_changed_is_refused(corpus, tmp_path):
    Application.load("crf").train(corpus, tmp_path / "m")
    (model,) = (tmp_path / "m").glob("*.safetensors")
    content, generator = model.read_bytes(), random.Random(0)
    places = [at for at in generator.sample(range(len(content)), 40) if content[at] != ord(" ")]
    for damaged in (b"", content[:-1], *(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :] for at in places)):
        model.write_bytes(damaged)
        with pytest.raises(ModelError, match=model.name):
            Application.load(tmp_path / "m")
    model.write_bytes(content.replace(rb"\"format\": 1", rb"\"format\": 9"))
    with pytest.raises(ModelError, match=r"format 9.*upgrade"):
        Application.load(tmp_path / "m")


def test_training_that_is_cut_off_leaves_a_whole_pipeline(corpus, tmp_path, monkeypatch):
    folder, replace = tmp_path / "m", Path.replace
    for moves in range(5):
        Application.load("crf", encoding="BILOU").train(corpus, folder)
        left = iter(range(moves))
        with (
            monkeypatch.context() as patch,
            pytest.raises((StopIteration, MargentError)) if moves < 4 else nullcontext(),
        ):
            patch.setattr(Path, "replace", lambda *paths, left=left: (next(left), replace(*paths)))
            Application.load("crf", encoding="IO").train(corpus, folder)
        assert labelled(Application.load(folder).annotate("Ada Lovelace visited").entities) == [("Ada Lovelace", "PER")]
    assert json.loads((folder / "training.json").read_text())["entities"] == 100 and not list(folder.glob(".*"))
