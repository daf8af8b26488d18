"""The `stemmer` module."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from ...pipeline import Document, ModelError, PipelineError, Range, Trainable
from ...pipeline.module import Progress
from ..segmentation.language import primary_code
from .archive import bundled_model
from .hps import Hps
from .word_types import WordFunction


class Stemmer(Trainable):
    """Writes `Token.stem`: the word in lower case, without its ending."""

    algorithm: Annotated[
        Literal["snowball", "hps"],
        "`snowball` has written rules for over 30 languages. `hps` learns from raw text in any language, and is "
        "the default if there is a `model`.",
    ] = "snowball"
    language: Annotated[str, "An ISO 639 code. HPS has bundled models for `cs`, `de`, `en`, `es` and `nl`."] = "en"
    similarity: Annotated[
        float, "In training: the least share of two words that their common stem must cover.", Range(0.3, 0.95)
    ] = 0.7
    min_count: Annotated[int, "In training: rarer words are left out.", Range(1)] = 2

    inputs = ("Token",)
    outputs = ("Token.stem",)

    def load(self) -> None:
        self._stems = None
        if self.model and "algorithm" not in self.given:
            self.algorithm = "hps"
        if self.algorithm == "snowball":
            if self.model:
                raise PipelineError("snowball takes no model; remove 'model', or write algorithm=\"hps\"")
            self._stems = WordFunction(partial(_snowball, self.language))
            _snowball(self.language)  # An unknown language is reported now.
        elif file := self.model or bundled_model(self.language, "stemmer"):
            hps = Hps.load(file)
            self._stems = WordFunction(lambda: lambda words: hps.stems([word.lower() for word in words]))

    @property
    def needs_training(self) -> bool:
        return self._stems is None

    @property
    def can_train(self) -> bool:
        return self.algorithm == "hps" and self.model is None

    def process(self, doc: Document) -> None:
        if self._stems is None:
            raise ModelError(f"HPS has no bundled model for '{self.language}'; train one first")
        doc.layer("Token").set_column("stem", self._stems.column(doc))

    def fit(self, docs: Sequence[Document], model: Path, progress: Progress) -> Counter[str]:
        from .hps_training import train_hps

        texts = ([word.lower() for word in doc.layer("Token").texts()] for doc in docs)
        train_hps(texts, self.similarity, self.min_count, progress).save(model)
        return Counter(tokens=sum(len(doc.layer("Token")) for doc in docs))


def _snowball(language: str) -> Callable[[list[str]], list[str]]:
    import Stemmer as snowball

    try:
        stem_all = snowball.Stemmer(primary_code(language), 0).stemWords
    except KeyError:
        raise PipelineError(f"Snowball has no stemmer for '{language}'; algorithm=\"hps\" learns one") from None

    def stems(words: list[str]) -> list[str]:
        try:
            return stem_all(map(str.lower, words))
        except UnicodeEncodeError:  # A lone surrogate cannot be passed to C.
            return stem_all([word.lower().encode(errors="replace").decode() for word in words])

    return stems
