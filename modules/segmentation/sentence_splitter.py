"""The `sentence-splitter` module."""

from typing import Annotated, Literal

import numpy as np

from ...pipeline import Document, Module, Range
from .language import Abbreviations, LanguageCode, load_language
from .sentence_rules import LINE_BREAKS, find_sentences


class SentenceSplitter(Module):
    """Groups tokens into sentences. A blank line always ends one, and a document that has sentences keeps them."""

    language: LanguageCode = "en"
    abbreviations: Abbreviations = ()
    line_breaks: Annotated[
        Literal["auto", "always", "never"],
        "Whether a single line break ends a sentence. `auto` tells headlines and list items from wrapped lines.",
    ] = "auto"
    max_tokens: Annotated[int, "A sentence is cut at this length.", Range(1, 1_000_000)] = 1000
    splits: Annotated[
        Literal["auto", "always", "never"],
        "Whether to add ANNIE's `Split` at each sentence's end, for grammars. `auto` does after ANNIE's tokens.",
    ] = "auto"

    inputs = ("Token",)
    outputs = ("Sentence", "Split")

    def load(self) -> None:
        self._language = load_language(self.language, self.abbreviations)
        self._line_breaks = LINE_BREAKS.index(self.line_breaks)
        if self.splits == "never":
            self.outputs = ("Sentence",)

    def process(self, doc: Document) -> None:
        if not doc.has("Sentence"):
            self._add_sentences(doc)
        if (self.splits == "always" or (self.splits == "auto" and doc.has("SpaceToken"))) and not doc.has("Split"):
            from .annie import add_splits  # Its patterns take time to compile.

            add_splits(doc)

    def _add_sentences(self, doc: Document) -> None:
        starts, ends = doc.layer("Token").spans
        found = np.empty((2, len(starts)), np.int32)
        count = find_sentences(doc.codes, starts, ends, self._language, self._line_breaks, self.max_tokens, found)
        doc.adopt_layer("Sentence", found[0, :count].copy(), found[1, :count].copy(), {})
