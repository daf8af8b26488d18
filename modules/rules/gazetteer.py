"""The `gazetteer` module."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np

from ...pipeline import ABSENT, Coded, Document, Module, PipelineError
from ...pipeline.document import code_points
from ..kernels.compiler import Array
from .list_matching import find_entries, make_alphabet, make_matcher
from .lists import Lists
from .resources import EntityTypes, ResourceEncoding


class Gazetteer(Module):
    """Finds the entries of lists in the text, as GATE's gazetteer does.

    Each match gets the feature `majorType` (for a single list or CSV file, its name) and the entry's own features.
    """

    lists: Annotated[
        Path, "GATE's `lists.def`; a `.csv` or `.tsv` file with a header; or a list with an entry per line."
    ]
    type: Annotated[
        str | None, "The annotation type. By default `Lookup`, or for a single list the one in `entities`."
    ] = None
    entities: EntityTypes = ()
    case_sensitive: Annotated[bool, "Whether letter case must agree."] = True
    ignore_accents: Annotated[bool, "Whether `Dvorak` and `Dvořák` match each other."] = False
    whole_words_only: Annotated[bool, "No letter may adjoin a match; nor a digit, except with a `.def` file."] = True
    longest_match_only: Annotated[bool, "Keep only the longest match at each start."] = True
    feature_separator: Annotated[
        str, "Stands before each `name=value` of an entry; `\\t` is a tab. Without a `.def` file the default is none."
    ] = ":"
    column: Annotated[str | None, "The CSV column with the entries. By default `name`, or else the first."] = None
    match: Annotated[str | None, "Match on this feature of the tokens, such as `lemma`, instead of the text."] = None
    output_set: Annotated[str, "The annotation set to add to, if not the default one."] = ""
    encoding: ResourceEncoding = None

    def load(self) -> None:
        is_definition = self.lists.suffix.lower() == ".def"
        lists = self._read(is_definition)
        alphabet = make_alphabet(self.case_sensitive, self.ignore_accents, self.whole_words_only, is_definition)
        self._matcher = make_matcher(
            lists.entries, lists.meaning_of_entry, alphabet, self.longest_match_only and not self.match
        )
        self._files, self._columns, types = lists.files, lists.columns(), lists.types()
        self._types = list(dict.fromkeys(types))
        self._type_numbers = np.fromiter(map(self._types.index, types), np.int32, len(types))
        self.outputs = ("*",) if self.output_set else tuple(self._types)
        if self.match:
            self.optional_inputs = ("Token", f"Token.{self.match}")
        for type in self.entities if types else ():
            if type not in self._types:
                raise PipelineError(
                    f"entities names {type}, but the lists give only {', '.join(self._types)}; set type"
                )

    def resources(self) -> list[Path]:
        return self._files

    def process(self, doc: Document) -> None:
        self.annotate(doc, self.find(doc))

    def find(self, doc: Document) -> Array:
        """The rows are starts, ends and meanings."""
        return self._find_in_tokens(doc, self.match) if self.match else find_entries(doc.codes, self._matcher)

    def annotate(self, doc: Document, found: Array) -> None:
        doc.entity_types.update(self.entities)
        if not found.shape[1]:
            return
        if len(self._types) == 1:
            self._add(doc, self._types[0], found.copy())
        else:
            numbers = self._type_numbers[found[2]]
            for number in np.unique(numbers).tolist():
                self._add(doc, self._types[number], found.compress(numbers == number, axis=1))

    def values(self, feature: str) -> list[Any]:
        """For each meaning."""
        return self._columns[feature]

    def _add(self, doc: Document, type: str, found: Array) -> None:
        meanings = found[2]
        columns: dict[str, Any] = {name: Coded(meanings, values) for name, values in self._columns.items()}
        if type in self.entities:
            columns["source"] = ["gazetteer"] * len(meanings)
        if self.output_set:
            doc.add_layer(type, found[0], found[1], columns, self.output_set)
        else:
            doc.adopt_layer(type, found[0], found[1], columns)

    def _read(self, is_definition: bool) -> Lists:
        lists, separator = Lists(self.encoding), self.feature_separator.replace("\\t", "\t")
        if len(separator) > 1:
            raise PipelineError(f"'feature-separator' is {separator!r}, but it must be one character or empty")
        type = self.type or (self.entities[0] if len(self.entities) == 1 and not is_definition else "Lookup")
        if is_definition:
            lists.read_definition(self.lists, type, separator)
        elif self.lists.suffix.lower() in (".csv", ".tsv"):
            lists.read_table(self.lists, type, self.column)
        else:
            separator = separator if "feature-separator" in self.given else ""
            lists.read_list(self.lists, type, {"majorType": self.lists.stem}, separator, trim=True)
        if not is_definition:
            lists.add_equivalent_spellings()
        return lists

    def _find_in_tokens(self, doc: Document, feature: str) -> Array:
        """Matches in a text where each token is replaced by its feature, if it has one, and maps the matches back."""
        tokens = doc.layer("Token")
        starts, ends = tokens.spans
        if not len(starts):
            return np.empty((3, 0), np.int32)
        words = [
            text if value in (ABSENT, None) else str(value)
            for value, text in zip(tokens.column(feature), tokens.texts(), strict=True)
        ]
        lengths, gaps = np.array([len(word) for word in words]), np.append(starts[1:] > ends[:-1], False)
        own_starts = np.cumsum(lengths + gaps) - lengths - gaps
        text = "".join(word + " " * gap for word, gap in zip(words, gaps.tolist(), strict=True))
        match_starts, match_ends, meanings = find_entries(code_points(text), self._matcher)
        first = np.searchsorted(own_starts, match_starts).clip(max=len(words) - 1)
        last = np.searchsorted(own_starts + lengths, match_ends).clip(max=len(words) - 1)
        kept = (own_starts[first] == match_starts) & ((own_starts + lengths)[last] == match_ends)
        if self.longest_match_only:
            longest = np.zeros(len(words), np.int64)
            np.maximum.at(longest, first[kept], last[kept])
            kept &= last == longest[first]
        return np.array([starts[first[kept]], ends[last[kept]], meanings[kept]], np.int32)
