import re

import pytest
from margent.pipeline import InputError, PipelineError
from margent.wrappers import Application
from support import ROOT, TINY_CORPUS


def test_workers_give_the_same_scores_and_report(english, write, tmp_path):
    corpus = write("c.conll", f"-DOCSTART- O\n\n{TINY_CORPUS * 10}" * 300)
    one, two = (english.evaluate(corpus, metrics=["all"], workers=n, report=tmp_path / f"{n}.html") for n in (1, 2))
    assert one == two and {"strict", "lenient", "muc", "ace", "diff", "word"} <= one.keys()
    assert one.strict.gold == 15_000
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_given_decides_what_the_pipeline_sees(write):
    write("mine.py", re.search(r"```python\n(.*?)```", (ROOT / "docs/evaluation.md").read_text("utf-8"), re.S)[1])
    app = Application.load(
        write("p.xml", '<pipeline><tokenizer/><word-score/><module class="mine.py:Clean"/></pipeline>')
    )
    corpus = write("c.conll", "Rolls-Royce B-ORG\nwon O\n")
    assert [app.evaluate(corpus, given=given).word.gold for given in ("tokens", "text")] == [1, 3]
    assert [app.evaluate(corpus, given=given).clean.share for given in ("tokens", "entities")] == [0, 100]


def test_mistakes_are_named(english, corpus, write):
    with pytest.raises(PipelineError, match="did you mean 'lenient'"):
        english.evaluate(corpus, metrics=["lenent"])
    with pytest.raises(InputError, match="no gold entities"):
        english.evaluate(write("c.conll", "It O\nrains O\n"), metrics=["strict"])
