"""Reads gazetteer lists: GATE's `lists.def`, one plain list, or a CSV file."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ...pipeline import ABSENT, PipelineError
from ...pipeline.errors import unknown
from ..formats.files.table_rows import find_header, table_rows
from .resources import open_resource, read_resource

_NAME_COLUMNS = ("name", "entry", "term", "text", "phrase")
_DEFINITION_FIELDS = ("majorType", "minorType", "language")


class Lists:
    """Entries and their meanings. A meaning is an annotation type with features; equal ones share a number."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self.files: list[Path] = []
        self.entries: list[str] = []
        self.meaning_of_entry: list[int] = []
        self._meanings: dict[tuple[Any, ...], int] = {}
        """Keyed by the type, the features' names, and then their values."""
        self._name_tuples: dict[tuple[str, ...], tuple[str, ...]] = {}

    def types(self) -> list[str]:
        """By meaning."""
        return [meaning[0] for meaning in self._meanings]

    def columns(self) -> dict[str, list[Any]]:
        """Each feature's value by meaning."""
        columns = {name: [ABSENT] * len(self._meanings) for names in self._name_tuples for name in names}
        for number, (_, names, *values) in enumerate(self._meanings):
            for name, value in zip(names, values, strict=True):
                columns[name][number] = value
        return columns

    def read_definition(self, file: Path, type: str, separator: str) -> None:
        self.files.append(file)
        for number, line in self._lines(file):
            name, *fields = line.split(":")
            if not fields:
                raise PipelineError(
                    f"expected file:majorType[:minorType[:language[:type]]], but found {line!r}", file, number
                )
            listed = file.parent / name.strip().replace("\\", "/")
            if not os.path.isfile(listed):
                raise PipelineError(f"the list {listed} does not exist", file, number)
            own_type = fields[3].strip() if len(fields) > 3 else ""
            self.read_list(listed, own_type or type, dict(zip(_DEFINITION_FIELDS, fields, strict=False)), separator)

    def read_list(self, file: Path, type: str, features: dict[str, str], separator: str, trim: bool = False) -> None:
        self.files.append(file)
        plain = self._meaning(type, features)
        for number, line in self._lines(file):
            meaning = plain
            if separator and separator in line:
                line, *pairs = line.split(separator)
                meaning = self._meaning(type, features, _entry_features(pairs, file, number, separator))
            self.entries.append(line.strip() if trim else line)
            self.meaning_of_entry.append(meaning)

    def read_table(self, file: Path, type: str, column: str | None) -> None:
        self.files.append(file)
        wanted = [column.lower()] if column else _NAME_COLUMNS

        def named(row: list[str]) -> str | None:
            return next((cell for name in wanted for cell in row if cell.strip().lower() == name), None)

        with open_resource(file, self._encoding) as source:
            any_header = find_header(source, lambda row: row[0])
            if any_header is None:
                raise PipelineError("the file is empty", file)
            header = find_header(source, named)
            if header is None and column:
                raise PipelineError(unknown("column", column, any_header.names), file)
            header = header or any_header
            others = [at for at, name in enumerate(header.names) if name and at != header.key]
            names, meanings = self._names(["majorType", *(header.names[at] for at in others)]), self._meanings
            for _, row in table_rows(source, header):
                if entry := row[header.key].strip():
                    values = [(row[at].strip() or ABSENT) if at < len(row) else ABSENT for at in others]
                    self.entries.append(entry)
                    self.meaning_of_entry.append(meanings.setdefault((type, names, file.stem, *values), len(meanings)))

    def add_equivalent_spellings(self) -> None:
        """An accent may be part of its letter or follow it, in the list and in the text."""
        for entry, meaning in list(zip(self.entries, self.meaning_of_entry, strict=True)):
            for spelling in () if entry.isascii() else {normalize("NFC", entry), normalize("NFD", entry)} - {entry}:
                self.entries.append(spelling)
                self.meaning_of_entry.append(meaning)

    def _names(self, names: Iterable[str]) -> tuple[str, ...]:
        names = tuple(names)
        return self._name_tuples.setdefault(names, names)

    def _meaning(self, type: str, of_list: dict[str, str], of_entry: dict[str, str] | None = None) -> int:
        pairs = [*of_list.items(), *sorted((of_entry or {}).items())]  # Later ones override.
        meaning = (type, self._names(name for name, _ in pairs), *(value for _, value in pairs))
        return self._meanings.setdefault(meaning, len(self._meanings))

    def _lines(self, file: Path) -> list[tuple[int, str]]:
        lines = re.split(r"\r\n|\r|\n", read_resource(file, self._encoding))
        return [(number, line) for number, line in enumerate(lines, 1) if line and not line.isspace()]


def _entry_features(pairs: list[str], file: Path, line: int, separator: str) -> dict[str, str]:
    features = {}
    for pair in pairs if pairs[-1].strip() else pairs[:-1]:
        name, equals, value = pair.partition("=")
        if not equals:
            remedy = 'if it is part of the entry, set feature-separator to another character or to ""'
            raise PipelineError(f"expected name=value after {separator!r}, but found {pair!r}; {remedy}", file, line)
        if name.strip() and value.strip():
            features[name.strip()] = value.strip()
    return features
