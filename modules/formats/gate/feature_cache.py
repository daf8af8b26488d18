"""Encodes the features of a whole layer. What follows from a token's text is encoded once per word."""

from collections.abc import Callable
from typing import Any

from ....pipeline import ABSENT, Layer
from ...segmentation.token_features import TOKEN_FEATURES

_MAX_WORDS = 100_000
_MAX_WORD_LENGTH = 50


class EncodedWords(dict[str, Any]):
    """From a word to its encoded token features. Its size is bounded."""

    def __init__(self, encode: Callable[[dict[str, Any]], Any]) -> None:
        self._encode = encode

    def __missing__(self, word: str) -> Any:
        encoded = self._encode({n: v for n, derive in TOKEN_FEATURES.items() if (v := derive(word)) is not ABSENT})
        if len(self) >= _MAX_WORDS:
            self.clear()
        if len(word) <= _MAX_WORD_LENGTH:
            self[word] = encoded
        return encoded

    def split(self, layer: Layer) -> tuple[list[Any], list[dict[str, Any]] | None] | None:
        """Each token's encoded derived features and its stored ones, or None if the layer cannot be split so."""
        stored = {name: column for name in layer.feature_names if (column := layer.stored(name)) is not None}
        if layer.derived != TOKEN_FEATURES or not stored.keys().isdisjoint(TOKEN_FEATURES):
            return None
        return list(map(self.__getitem__, layer.texts())), layer.feature_dicts(stored) if stored else None
