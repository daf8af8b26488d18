"""Reads a user's list of entities, and keeps a long one ready in the cache folder."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ...pipeline import MargentError, PipelineError
from ..formats.files.sources import Source
from ..formats.files.table_rows import find_header, table_rows
from ..formats.texts.workbook import is_workbook, sheets_of
from ..kernels.compiler import Array
from ..learning.storage import load_model, save_model
from ..rules.resources import open_resource
from .index import Index, build_index
from .lexicon import word_lists
from .names import NAME, WORD, Names, read_names

CACHED_BYTES = 1 << 20
"""A shorter file is read anew each time, as that is as quick."""

_ALIAS_COLUMN = re.compile(r"(alias(es)?|synonyms?|other[ _]names?)[ _-]*\d*")
_BEARER = "account|business|client|company|customer|entity|organi[sz]ation|person|supplier|vendor"
_NAME_COLUMNS = ("name", f"({_BEARER}|full|legal)[ _-]?name", f"{_BEARER}|název|jméno|firma|nombre|naam")
"""The best first."""
_SEPARATORS = re.compile(r"[|;\r\n]")


class Entity(msgspec.Struct, array_like=True, gc=False):
    id: str
    name: str
    type: str = ""
    aliases: tuple[str, ...] = ()
    columns: dict[str, Any] | None = None


class EntityList(NamedTuple):
    names: Names
    """Of all entities, aliases included."""
    postings: Index
    owners: Array
    """By name: the entity's number."""
    type_numbers: Array
    """By entity: the place of its type in `types`."""
    types: list[str]
    columns: list[str]
    """The headings of the other columns."""
    rows: Array
    """The entities in JSON, as bytes, so that a long list is no million Python objects."""
    row_starts: Array

    @property
    def size(self) -> int:
        return len(self.type_numbers)

    def entity(self, number: int) -> Entity:
        return _decode(self.rows.data[self.row_starts[number] : self.row_starts[number + 1]])


_decode = msgspec.json.Decoder(Entity).decode


def make_list(entities: Iterable[Entity], known_aliases: bool = True) -> EntityList:
    texts, owners, type_numbers, rows, row_starts = [], [], [], bytearray(), [0]
    entities, types, encoder = list(entities), {"": 0}, msgspec.json.Encoder()
    columns: dict[str, Any] = {}
    known = _known_aliases(entities) if known_aliases else {}
    for number, entity in enumerate(entities):
        own = [entity.name, *entity.aliases, *known.get(number, ())]
        if entity.columns:
            columns |= entity.columns
        texts += own
        owners += [number] * len(own)
        type_numbers.append(types.setdefault(entity.type, len(types)))
        encoder.encode_into(entity, rows, -1)
        row_starts.append(len(rows))
    names = read_names(texts)
    numbers = np.array(owners, np.int32), np.array(type_numbers, np.int32)
    records = np.frombuffer(rows, np.uint8), np.array(row_starts)
    return EntityList(names, build_index(names), *numbers, list(types), list(columns), *records)


def _known_aliases(entities: Sequence[Entity]) -> dict[int, list[str]]:
    """By entity. A group's names that the list lacks go to whatever has the group's first name that it does have."""
    groups = [group.split("|") for group in word_lists()["aliases"]["groups"]]
    bearers: dict[str, list[int]] = {name.lower(): [] for group in groups for name in group}
    for number, entity in enumerate(entities):
        for name in (entity.name, *entity.aliases):
            if (own := bearers.get(name.lower())) is not None:
                own.append(number)
    known = defaultdict(list)
    for group in groups:
        for number in next(filter(None, (bearers[name.lower()] for name in group)), ()):
            known[number] += (name for name in group if not bearers[name.lower()])
    return known


def load_list(file: Path, encoding: str | None, known_aliases: bool, use_cache: bool) -> EntityList:
    if not (use_cache and file.is_file() and file.stat().st_size >= CACHED_BYTES):
        return make_list(read_entities(file, encoding), known_aliases)
    digest = hashlib.sha256(repr((encoding, known_aliases)).encode())
    for source in (file, *sorted(Path(__file__).parent.glob("*.*"))):  # Another version may read names otherwise.
        with source.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "margent")
    saved = folder / f"entities-{hashlib.sha256(bytes(file.resolve())).hexdigest()[:16]}.safetensors"
    with suppress(MargentError):
        description, arrays = load_model(saved, "entity list")
        if description["digest"] == digest.hexdigest():
            names = Names(arrays.pop("letters"), arrays.pop("words").view(WORD), arrays.pop("heads").view(NAME))
            index = Index(*(arrays.pop(field) for field in Index._fields))
            return EntityList(names, index, types=description["types"], columns=description["columns"], **arrays)
    made = make_list(read_entities(file, encoding), known_aliases)
    with suppress(OSError):  # Without a cache it is only slower to start.
        _save(made, saved, digest.hexdigest())
    return made


def _save(made: EntityList, file: Path, digest: str) -> None:
    arrays = {name: value for name, value in made._asdict().items() if isinstance(value, np.ndarray)}
    letters, words, heads = made.names
    arrays |= made.postings._asdict() | {"letters": letters, "words": words.view("u1"), "heads": heads.view("u1")}
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.urandom(6).hex()}.partial")
    try:
        draft.touch(0o600)
        save_model(draft, "entity list", {"digest": digest, "types": made.types, "columns": made.columns}, arrays)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def read_entities(file: Path, encoding: str | None = None) -> Iterable[Entity]:
    """Rows that share an id are one entity: the later names are its aliases."""
    entities: dict[str, Entity] = {}
    with open_resource(file, encoding) as source:
        for line, entity in _rows(source):
            if not (entity.id or entity.name or entity.aliases):  # Such as a row of totals.
                continue
            if not (entity.id and entity.name):
                raise PipelineError(f"this row has no {'name' if entity.id else 'id'}", file, line)
            if (first := entities.setdefault(entity.id, entity)) is not entity:
                first.aliases += (entity.name, *entity.aliases)
                first.type = first.type or entity.type
    if not entities:
        raise PipelineError("the list holds no entities", file)
    return entities.values()


class _Columns(NamedTuple):
    """The keys or places of a row's cells, by their use."""

    id: Any
    name: Any
    type: Any
    aliases: list[Any]
    others: dict[Any, str]

    @classmethod
    def of(cls, headings: Mapping[Any, str]) -> "_Columns":
        plain = {key: heading.strip().lower() for key, heading in headings.items()}
        id, type = (next((key for key in plain if plain[key] == use), None) for use in ("id", "type"))
        name = next((key for use in _NAME_COLUMNS for key in plain if re.fullmatch(use, plain[key])), None)
        aliases = [key for key in plain if _ALIAS_COLUMN.fullmatch(plain[key])]
        others = {key: headings[key] for key in plain if plain[key] and key not in (id, name, type, *aliases)}
        return cls(name if id is None else id, name, type, aliases, others)

    def entity(self, cells: Mapping[Any, Any]) -> Entity:
        id, name, type = _text(cells.get(self.id)), _text(cells.get(self.name)), _text(cells.get(self.type))
        entity = Entity(id, name, type)
        for key in self.aliases:
            listed = cells[key] if isinstance(cells.get(key), list) else _SEPARATORS.split(_text(cells.get(key)))
            entity.aliases += tuple(filter(None, map(_text, listed)))
        if self.others:
            values = ((heading, cells.get(key)) for key, heading in self.others.items())
            entity.columns = {h: v.strip() if isinstance(v, str) else v for h, v in values if _text(v)}
        return entity


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def _rows(source: Source) -> Iterator[tuple[int, Entity]]:
    if is_workbook(source):
        return _table_rows(list(sheets_of(source)) or [Source(source.name, b"")])
    if source.head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise PipelineError("this workbook is in another format; save the sheet as CSV or .xlsx", source.name)
    return _json_rows(source) if source.head_text().lstrip().startswith("{") else _table_rows([source])


def _table_rows(tables: Sequence[Source]) -> Iterator[tuple[int, Entity]]:
    """Of the first table with names. A title above the header may read like one, so a row with `id` is sought first."""

    def name_cell(needs_id: bool, row: list[str]) -> str | None:
        columns = _Columns.of(dict(enumerate(row)))
        return None if columns.name is None or (needs_id and columns.id == columns.name) else row[columns.name]

    for table, needs_id in product(tables, (True, False)):
        if header := find_header(table, partial(name_cell, needs_id)):
            if len(header.names) == 1:  # A comma in a name is then not quoted where the separator would be `;`.
                header = header._replace(delimiter="\t")
            columns = _Columns.of(dict(enumerate(header.names)))
            return ((line, columns.entity(dict(enumerate(row)))) for line, row in table_rows(table, header))
    first = tables[0].head_text().strip().splitlines()[:1] or [""]
    cause = f"the list needs a header that calls its column of names 'name', but starts {first[0][:200]!r}"
    raise PipelineError(cause, tables[0].name, 1)


def _json_rows(source: Source) -> Iterator[tuple[int, Entity]]:
    keys, columns = None, _Columns.of({})
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            try:
                record = msgspec.json.decode(line, type=dict)
            except (msgspec.MsgspecError, RecursionError) as error:
                raise PipelineError(f"each line must be one JSON object ({error})", source.name, number) from None
            if record.keys() != keys:
                keys, columns = record.keys(), _Columns.of({key: key for key in record})
            yield number, columns.entity(record)
