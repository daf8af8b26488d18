"""Word lists that are learned from the training corpus and saved in the model."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from ..kernels.compiler import Array
from .base import ListedFeature, shares
from .lexicon import WordTable

_SHARES = 4


class LearnedList(ListedFeature):
    """How probable each entity type is for the word in the training corpus, in quarters.

    Training sees the lists that the other four fifths of the corpus give, so that it does not trust them too much.
    """

    lowercase: Annotated[bool, "Use the word in lower case."] = False

    def value_names(self) -> Sequence[str]:
        return [""] * _SHARES

    def is_bag(self) -> bool:
        return True

    def outcomes(self, classes: Array) -> Array:
        """What to count at each token, given its class, which is 0 outside entities."""
        return classes

    def learn(self, words: Array, outcomes: Array) -> WordTable:
        keys, places = np.unique(words, return_inverse=True)
        counts = np.zeros((len(keys), outcomes.max(initial=0) + 1), np.float32)
        np.add.at(counts, (places, outcomes), 1)
        values = shares(counts / counts.sum(1, keepdims=True), _SHARES).astype(np.int16)
        listed = values.any(axis=1)
        return WordTable(keys[listed], self.lowercase, values[listed])


class TriggerWords(LearnedList):
    """How probable it is in the training corpus that the word stands just before or after each type of entity."""

    lowercase: Annotated[bool, "Use the word in lower case."] = True

    def outcomes(self, classes: Array) -> Array:
        following, preceding = np.roll(classes, -1), np.roll(classes, 1)
        return np.where(classes > 0, 0, np.where(following > 0, 2 * following - 1, 2 * preceding))
