import gzip

import numpy as np
import pytest
from margent.modules.semantics.space import Space
from margent.pipeline import InputError, ModelError

VECTORS = "3 2\nthe 1.0 0.0 \nPlzeň 0.5 -0.25\nnew york 0.0 2e-1\n"


def test_a_space_survives_saving(tmp_path):
    space = Space(
        ["the", "kůň", "\ud800"],
        True,
        np.array([2**40, 7, 7]),
        np.array([0.0, 0.25, np.nan], np.float32),
        np.array([[1, 2], [0.5, -4], [0, 0]], np.float32),
        {"100": np.array([0, -1, 99], np.int32), "brown": np.array([70_000, 2**31 - 2, 0], np.int32)},
    )
    space.save(tmp_path / "any.name")
    np.testing.assert_equal(vars(Space.load(tmp_path / "any.name")), vars(space))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.vec", VECTORS.encode()),
        ("glove.txt", VECTORS.partition("\n")[2].encode()),
        ("windows.txt", VECTORS.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("wide.txt", VECTORS.replace(" 0", "\t0").encode("utf-16")),
        ("packed.vec.gz", gzip.compress(VECTORS.encode())),
    ],
)
def test_vectors_as_text(write, name, content):
    space = Space.load(write(name, content))
    assert (space.words, space.lowercase) == (["the", "Plzeň", "new york"], False)
    np.testing.assert_allclose(space.vectors, [[1, 0], [0.5, -0.25], [0, 0.2]])
    assert space.neighbours(0, 1) == [(1, pytest.approx(2 / 5**0.5))]
    space.vectors[0] = 0
    assert space.neighbours(0, 1) == []


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a 1.0 2.0\nb 1.0\n", ":2: expected a word and 2 numbers"),
        ("a 1.0 2.0\nb 1.0 2.0 3.0\n", ":2: expected a word and 2 numbers"),
        ("a 1.0 nan\n", ":1: expected"),
        ("just\nwords\n", ":1: expected"),
        ("5 2\na 1.0 2.0\n", "promises 5 words"),
        ("", "no word vectors"),
    ],
)
def test_bad_vectors_are_refused(write, content, complaint):
    with pytest.raises(InputError, match=complaint):
        Space.load(write("bad.vec", content))


def test_a_damaged_space_is_refused(tmp_path):
    Space(["a", "b"], True, np.array([1])).save(file := tmp_path / "space.safetensors")
    with pytest.raises(ModelError, match="damaged"):
        Space.load(file)
