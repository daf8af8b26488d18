import itertools

import pytest
from margent.pipeline import Module
from margent.pipeline.contract import check_module


class Undeclared(Module):
    """Writes a layer that it does not declare."""

    def process(self, doc):
        doc.add("Surprise", 0, 0)


class Counting(Module):
    """Keeps state between documents."""

    outputs = ("Count",)

    def load(self):
        self._numbers = itertools.count()

    def process(self, doc):
        doc.add("Count", 0, 0, {"n": next(self._numbers)})


class Cheating(Module):
    """Changes the gold annotations."""

    outputs = ("Gold",)

    def process(self, doc):
        doc.clear(set="Key")


class Unexplained(Undeclared):
    """Has a parameter without help."""

    size: int = 3


@pytest.mark.parametrize(
    ("module", "complaint"),
    [(Undeclared, "changed Surprise"), (Counting, "keeps state"), (Cheating, "set 'Key'"), (Unexplained, "no help")],
)
def test_a_broken_module_fails_the_contract(module, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_module(module())
