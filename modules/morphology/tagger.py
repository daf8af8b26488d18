"""The `tagger` and `lemmatizer` modules."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from ...pipeline import Document, ModelError, PipelineError, Range, Trainable
from ...pipeline.module import Progress
from .archive import bundled_model
from .model import Algorithm, Morphology, shared_morphology
from .morphodita import SUFFIXES, MorphoDiTa
from .word_types import WordFunction

_ALGORITHMS = (
    "`pdt`: a dictionary, a guesser and a CRF. `morphodita`: an averaged perceptron over the dictionary's analyses. "
    "`hmm`: a trigram HMM over them. `majka`: the most frequent one."
)
_MODEL = "A trained model, or MorphoDiTa's own `.tagger` or `.dict` file. By default the bundled one for `language`."


class _Analysing(Trainable):
    model: Annotated[Path | None, _MODEL] = None
    language: Annotated[
        str, "Chooses the bundled model. If it is given, training also draws on that model's list of words."
    ] = "en"
    epochs: Annotated[int, "The CRF's passes over the training data.", Range(1, 10_000)] = 10
    prune: Annotated[float, "The CRF's features with no weight above this are left out.", Range(0)] = 0.1
    seed: Annotated[int, "The same seed, data and settings give the same model.", Range(0)] = 0

    inputs = ("Token", "Sentence")
    _writes_lemmas: ClassVar[bool]
    _write: Callable[[Document], None] | None = None

    def _load_model(self, algorithm: Algorithm) -> Morphology | None:
        """Returns it, unless it is missing or MorphoDiTa's own."""
        if self.model and self.model.suffix.lower() in SUFFIXES:
            own = MorphoDiTa(self.model)
            self._write = own.write_lemmas if self._writes_lemmas else own.write_tags
            self.outputs = self.outputs if self._writes_lemmas else ("Token.xpos",)
        elif file := self.model or bundled_model(self.language, "morphology"):
            return shared_morphology(file, algorithm)
        return None

    @property
    def needs_training(self) -> bool:
        return self._write is None

    @property
    def can_train(self) -> bool:
        return self.model is None

    def process(self, doc: Document) -> None:
        if self._write is None:
            raise ModelError(f"there is no bundled model for '{self.language}'; train one first")
        if doc.has("Token"):
            self._write(doc)

    def fit(self, docs: Sequence[Document], model: Path, progress: Progress) -> Counter[str]:
        from ..labelling.fitting import Learner  # Tagging need not wait for the training code to load.
        from .fitting import fit_morphology

        bundled = (
            bundled_model(self.language, "morphology") if "language" in self.given and self._writes_lemmas else None
        )
        word_list = shared_morphology(bundled, "majka").analyser if bundled else ()
        return fit_morphology(docs, model, self._writes_lemmas, word_list, Learner.of(self, algorithm="crf"), progress)


class Tagger(_Analysing):
    """Writes each token's part of speech to `upos` and its morphological features to `feats`, as in Universal
    Dependencies. With one of MorphoDiTa's own files, it writes that model's tag to `xpos` instead.

    Models are bundled for `cs`, `en`, `es` and `nl`. `margent train` fits one to CoNLL-U.
    """

    algorithm: Annotated[Algorithm, _ALGORITHMS] = "pdt"

    outputs = ("Token.upos", "Token.feats")
    _writes_lemmas = False

    def load(self) -> None:
        if (morphology := self._load_model(self.algorithm)) and morphology.has_tags:
            self._write = morphology.write_tags
        elif morphology and self.model:
            raise ModelError("this model has no tags, as its corpus had none", self.model)


class Lemmatizer(_Analysing):
    """Writes `Token.lemma`. It tags the tokens for itself, unless a tagger with the same tags and algorithm has.

    Models are bundled for `cs`, `de`, `en`, `es` and `nl`. `margent train` fits one to CoNLL-U.
    """

    algorithm: Annotated[
        Literal["pdt", "morphodita", "hmm", "majka", "hunspell"],
        f"{_ALGORITHMS} `hunspell`: the first entry of `dictionary` that gives the word.",
    ] = "pdt"
    dictionary: Annotated[
        Path | None, "A Hunspell `.dic` file, with its `.aff` beside it. By default the system's one for `language`."
    ] = None

    outputs = ("Token.lemma",)
    _writes_lemmas = True

    def load(self) -> None:
        self._affix_files: list[Path] = []
        if self.dictionary and "algorithm" not in self.given:
            self.algorithm = "hunspell"
        if (self.algorithm == "hunspell" and self.model) or (self.algorithm != "hunspell" and self.dictionary):
            raise PipelineError("hunspell takes a 'dictionary', and the other algorithms take a 'model'")
        if self.algorithm == "hunspell":
            from .hunspell import Hunspell, system_dictionary

            hunspell = Hunspell(self.dictionary or system_dictionary(self.language))
            lemmas = WordFunction(lambda: lambda words: [*map(hunspell.lemma, words)])
            self._write = lambda doc: doc.layer("Token").set_column("lemma", lemmas.column(doc))
            self._affix_files = [hunspell.affix_file] if self.dictionary else []
        elif morphology := self._load_model(self.algorithm):
            _ = morphology.chooser
            self._write = morphology.write_lemmas

    @property
    def can_train(self) -> bool:
        return self.model is None and self.algorithm != "hunspell"

    def resources(self) -> list[Path]:
        return self._affix_files
