"""The `<features>` element: what a model sees of each token."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar
from zlib import crc32

import numpy as np

from ...pipeline import Configurable, Document, PipelineError, Range
from ...pipeline.parameters import parameters_of
from ..kernels.compiler import Array
from . import annotated, appearance, context, learned, semantic, spelling
from . import keys as kinds
from .base import MAX_OFFSET, Column, DenseFeature, Feature, ListedFeature, Property, TokenFeature, TypeFeature
from .keys import Templates
from .lexicon import Lexicon, WordTable, make_lexicon

_BUILT_IN = {"word": kinds.WORD, "lower": kinds.LOWER_CASE, "shape": kinds.BRIEF_SHAPE, "full-shape": kinds.FULL_SHAPE}
_NOTHING_GIVEN = np.zeros((0, 0), np.uint64)


class Features(Configurable):
    """The features to train with. They are saved in the model. Without this element, those of `crf` are used."""

    window: Annotated[int, "How many tokens on each side a token sees.", Range(0, MAX_OFFSET)] = 2

    part_types: ClassVar = {
        "word": spelling.Word,
        "affixes": spelling.Affixes,
        "character-ngrams": spelling.CharacterNgrams,
        "shape": spelling.Shape,
        "orthography": spelling.Orthography,
        "capitalisation": spelling.Capitalisation,
        "pattern": context.Pattern,
        "bag": context.Bag,
        "ngrams": context.Ngrams,
        "token-feature": annotated.TokenValue,
        "agreement": annotated.Agreement,
        "matches": annotated.Matches,
        "annotations": annotated.Annotations,
        "previous-appearance": appearance.PreviousAppearance,
        "document": annotated.DocumentValue,
        "topics": annotated.Topics,
        "python": annotated.Python,
        "learned-list": learned.LearnedList,
        "trigger-words": learned.TriggerWords,
        "clusters": semantic.Clusters,
        "casing": semantic.Casing,
        "vectors": semantic.Vectors,
        "similarity": semantic.Similarity,
        "subwords": semantic.Subwords,
    }

    def load(self) -> None:
        self._implied: dict[str, Feature] = {}
        ordered = sorted(self.parts, key=lambda f: 0 if isinstance(f, TypeFeature) else 1 + bool(f.reach(self.window)))
        self.columns = [(part, column) for part in ordered for column in part.columns(self._named, self.window)]
        """First those of word types, then the patterns that only their own token sees, then the other patterns."""
        if not self.columns:
            raise PipelineError(f"it lists no feature but vectors; choose from: {', '.join(self.part_types)}")
        every = [*self.parts, *self._implied.values()]
        self.inputs = tuple(dict.fromkeys(needed for part in every for needed in part.inputs))
        self.listed = [part for part in every if isinstance(part, ListedFeature)]
        self.dense = [part for part in every if isinstance(part, DenseFeature)]
        if sum(isinstance(part, semantic.Subwords) for part in self.dense) > 1:
            raise PipelineError("it takes one <subwords> element")
        self._given = [part for part in every if isinstance(part, TokenFeature)]
        self.reach = np.array([part.reach(self.window) for part, _ in self.columns], np.int64)
        self.dense_reach = max((part.reach(self.window) for part in self.dense), default=0)
        self.groups = np.cumsum([not column.repeats for _, column in self.columns]) - 1
        """Per column. The columns of a group share their weights."""
        self.templates = self._templates()

    def lexicon(self, learned_tables: Mapping[int, WordTable]) -> Lexicon:
        """`learned_tables` are by position in `listed`."""
        listed = [learned_tables.get(at) or part.table() for at, part in enumerate(self.listed)]
        subwords = next((part for part in self.dense if isinstance(part, semantic.Subwords)), None)
        dense = [part.table() for part in self.dense if part is not subwords]
        return make_lexicon(listed, dense, subwords and subwords.table())

    def given_keys(self, doc: Document) -> Array:
        """[row, token]: the keys of what does not follow from the word alone."""
        if not self._given:
            return _NOTHING_GIVEN
        keys, first = np.zeros((sum(part.width() for part in self._given), len(doc.layer("Token"))), np.uint64), 0
        for part in self._given:
            part.fill(doc, keys[first : (first := first + part.width())])
        return keys

    def name_of(self, feature: Feature) -> str:
        return next(name for name, kind in self.part_types.items() if kind is type(feature))

    def describe(self) -> dict[str, Any]:
        """As JSON. A file is known by its checksum, so that a model never says what to load."""
        return {"window": self.window, "features": [[self.name_of(part), dict(_settings(part))] for part in self.parts]}

    def fits(self, description: dict[str, Any]) -> bool:
        """Whether a model with this description was trained with these features. It may lack newer parameters."""
        own, saved = self.describe(), description["features"]
        return (own["window"], len(own["features"])) == (description["window"], len(saved)) and all(
            name == saved_name and settings == settings | saved_settings
            for (name, settings), (saved_name, saved_settings) in zip(own["features"], saved, strict=True)
        )

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> "Features":
        for name, _ in description["features"]:
            if any(parameter.kind is Path for parameter in parameters_of(cls.part_types[name]).values()):
                raise PipelineError(f"its feature <{name}> reads a file, so the pipeline must declare its <features>")
        parts = (cls.part_types[name](**settings) for name, settings in description["features"])
        return cls(*parts, window=description["window"])

    def _named(self, name: str) -> Property:
        if name in _BUILT_IN:
            return Property(_BUILT_IN[name], name=name)
        owner = next((part for part in self.parts if part.id == name), None)
        owner = owner or self._implied.setdefault(name, annotated.TokenValue(name=name))
        if not isinstance(owner, TypeFeature | TokenFeature):
            raise PipelineError(f"'{name}' is a pattern or a vector, which cannot be part of a pattern")
        return owner.columns(self._named, self.window)[0].parts[0][0]._replace(name=name)

    def _templates(self) -> Templates:
        widths = [[len(part.value_names()) for part in self.listed], [part.width() for part in self._given]]
        firsts = {
            id(part): sum(sizes[:at])
            for parts, sizes in zip((self.listed, self._given), widths, strict=True)
            for at, part in enumerate(parts)
        }
        rows: list[tuple[int, int, int]] = []
        for _, column in self.columns:
            for one, _ in column.parts:
                salt = rows[-1][2] if column.repeats else (len(rows) + 1) << 32
                rows.append((one.kind, one.argument + firsts.get(id(one.owner), 0), salt))
        patterns: list[Column] = [column for part, column in self.columns if not isinstance(part, TypeFeature)]
        return Templates(
            np.array(rows, np.int64),
            len(self.columns) - len(patterns),
            np.array([offset for pattern in patterns for _, offset in pattern.parts], np.int64),
            np.cumsum([0, *(len(pattern.parts) for pattern in patterns)], dtype=np.int64),
            np.cumsum([not pattern.repeats for pattern in patterns], dtype=np.int64) - 1,
        )


def _settings(feature: Feature) -> Iterator[tuple[str, Any]]:
    for name, value in feature.settings().items():
        if isinstance(value, Path):
            is_code = isinstance(feature, annotated.Python)
            value = {} if is_code else {"crc32": _checksum(value, value.stat().st_ctime_ns)}
        yield name, list(value) if isinstance(value, tuple) else value


@lru_cache(64)
def _checksum(file: Path, version: int) -> int:
    return crc32(file.read_bytes())


def default_features() -> Features:
    trigrams = (context.Pattern(of=[f"shape[{first + step}]" for step in range(3)]) for first in (-2, -1, 0))
    words, affixes = (spelling.Word(), spelling.Word(lowercase=True)), spelling.Affixes(lengths="1 2 3 4 5", window=0)
    return Features(*words, affixes, spelling.Shape(), spelling.Orthography(), *trigrams)
