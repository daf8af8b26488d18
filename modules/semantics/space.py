"""What is known about each word of a vocabulary, and the file that holds it."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...pipeline import InputError, ModelError
from ..kernels.compiler import Array
from ..learning.storage import load_model, save_model

_KIND = "semantic space"
_SHARE_STEPS, _UNKNOWN_SHARE = 100, 255
_SHARES = np.append(np.arange(_UNKNOWN_SHARE) / _SHARE_STEPS, np.nan).astype(np.float32)
_MAX_UNPACKED = 1 << 30


@dataclass(eq=False)
class Space:
    """Each array has a row per word."""

    words: list[str]
    """Most frequent first."""
    lowercase: bool
    """Whether a word is looked up in lower case."""
    counts: Array
    """Occurrences, as int64. Zero if they are not known."""
    capitalised: Array | None = None
    """The share of occurrences not at a sentence start that are capitalised, as float32. NaN if there were none."""
    vectors: Array | None = None
    """float32 `[word, dimension]`."""
    clusters: dict[str, Array] = field(default_factory=dict)
    """By the clustering's name, such as "1000": each word's cluster as int32, or -1 for none."""

    def row(self, word: str) -> int | None:
        """By a search of the whole list. For many words, make a dict."""
        try:
            return self.words.index(word.lower() if self.lowercase else word)
        except ValueError:
            return None

    def neighbours(self, row: int, count: int) -> list[tuple[int, float]]:
        """The rows most similar to one, with their cosines."""
        if self.vectors is None or not self.vectors[row].any():
            return []
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        cosines = self.vectors @ self.vectors[row] / np.maximum(lengths * lengths[row], 1e-30)
        nearest = np.argsort(-cosines, kind="stable")[: count + 1].tolist()
        return [(other, float(cosines[other])) for other in nearest if other != row][:count]

    def save(self, path: str | Path) -> None:
        """Shares are rounded to hundredths, and vectors to half precision."""
        arrays = {"words": _pack_words(self.words), "counts": _pack(np.diff(self.counts, prepend=0).astype("<i8"))}
        if self.capitalised is not None:
            steps = np.nan_to_num(np.rint(self.capitalised * _SHARE_STEPS), nan=_UNKNOWN_SHARE)
            arrays["capitalised"] = _pack(steps.astype(np.uint8))
        if self.vectors is not None:
            arrays["vectors"] = self.vectors.astype(np.float16)
        for name, numbers in self.clusters.items():
            arrays[f"clusters {name}"] = _pack(_byte_planes(numbers + 1))
        save_model(Path(path), _KIND, {"lowercase": self.lowercase, "clusters": list(self.clusters)}, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Space":
        """Reads a saved space, or a word2vec, fastText or GloVe text file, which may be compressed."""
        path = Path(path)
        try:
            with path.open("rb") as stream:
                head = stream.read(9)
        except OSError as error:
            raise InputError(error.strerror or str(error), path) from error
        if path.suffix != ".safetensors" and head[5:] != b"\0\0\0{":
            from .vector_text import read_vectors

            words, vectors = read_vectors(path)
            return cls(
                words, all(word == word.lower() for word in words), np.zeros(len(words), np.int64), None, vectors
            )
        description, arrays = load_model(path, _KIND)
        try:
            counts = np.cumsum(np.frombuffer(_unpack(arrays["counts"]), "<i8"))
            space = cls(_unpack_words(arrays["words"]), description["lowercase"], counts)
            if "capitalised" in arrays:
                steps = np.frombuffer(_unpack(arrays["capitalised"]), np.uint8)
                space.capitalised = _SHARES[steps]
            if "vectors" in arrays:
                space.vectors = arrays["vectors"].astype(np.float32)
            for name in description["clusters"]:
                planes = np.frombuffer(_unpack(arrays[f"clusters {name}"]), np.uint8).reshape(-1, len(space.words))
                space.clusters[name] = numbers = np.full(len(space.words), -1, np.int32)
                for rank, plane in enumerate(planes):
                    numbers += plane.astype(np.int32) << 8 * rank
            columns = (counts, space.capitalised, space.vectors, *space.clusters.values())
            if any(column is not None and len(column) != len(space.words) for column in columns):
                raise ValueError("its columns differ in length")
        except (KeyError, ValueError, zlib.error) as error:
            raise ModelError(f"this semantic space is damaged ({error})", path) from error
        return space


def _byte_planes(numbers: Array) -> Array:
    """The lowest byte of every number, then the next, as far as any has one. This packs better than the numbers do."""
    return np.array([numbers >> shift for shift in range(0, int(numbers.max()).bit_length(), 8)]).astype(np.uint8)


def _pack_words(words: list[str]) -> Array:
    joined = "".join(word + "\n" for word in words)
    if joined.count("\n") != len(words):
        raise ValueError("a word cannot hold a line feed")
    return _pack(np.frombuffer(joined.encode("utf-8", "surrogatepass"), np.uint8))


def _unpack_words(packed: Array) -> list[str]:
    return _unpack(packed).decode("utf-8", "surrogatepass").split("\n")[:-1]


def _pack(array: Array) -> Array:
    return np.frombuffer(zlib.compress(array.tobytes(), 9), np.uint8)


def _unpack(packed: Array) -> bytes:
    unpacker = zlib.decompressobj()
    content = unpacker.decompress(packed.tobytes(), _MAX_UNPACKED)
    if not unpacker.eof:
        raise ValueError("a column is cut short, or larger than 1 GiB")
    return content
