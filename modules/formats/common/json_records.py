"""JSON as files hold it: a value per line, one value over many lines, or an array of records."""

import json as lenient_json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, ClassVar, Literal

from msgspec import DecodeError, ValidationError, json

from ....pipeline import Document, DocumentError
from ..base import Format
from ..files.sources import Source

Record = dict[str, Any]
TEXT_NAMES = ("text", "content", "body", "full_text", "sentence", "message", "tweet", "review", "article", "abstract")
"""The names under which a text is found without being told, in order of preference."""

_BETWEEN_VALUES = re.compile(r"\s*")


def to_json(value: Any) -> bytes:
    try:
        return json.encode(value, enc_hook=_plain)
    except UnicodeEncodeError:  # A lone surrogate can only be written as an escape.
        return lenient_json.dumps(value, default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return list(value)
    if hasattr(value, "__struct_fields__"):
        return {name: getattr(value, name) for name in value.__struct_fields__}
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    raise DocumentError(f"a feature holds a {type(value).__name__}, but only JSON values can be saved")


def from_json(content: str | bytes) -> Any:
    try:
        return json.decode(content)
    except (DecodeError, UnicodeEncodeError):  # The standard library takes NaN and lone surrogates, and says where.
        return lenient_json.loads(content, strict=False)


def json_line(record: Any) -> bytes:
    return to_json(record) + b"\n"


def as_text(value: Any) -> str:
    """For formats whose values are all strings."""
    return value if isinstance(value, str) else to_json(value).decode()


def text_key(names: Any, wanted: str | None) -> str | None:
    """Letter case and surrounding spaces do not count."""
    if (wanted or "text") in names:
        return wanted or "text"
    by_plain_name = {name.strip().casefold(): name for name in reversed(list(names))}
    choices = [wanted.strip().casefold()] if wanted else TEXT_NAMES
    return next((by_plain_name[choice] for choice in choices if choice in by_plain_name), None)


def json_values(source: Source, lines: Iterator[str], first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each with its line's number. JSON Lines is streamed; from a value that spans lines on, the rest is read whole."""
    is_by_line = source.is_part
    for number, line in enumerate(lines, first_line):
        if not line.isspace():
            try:
                value = from_json(line)
            except (ValueError, RecursionError) as error:
                opens_value = line.strip() in ("{", "[") and not source.is_part
                if (
                    source.on_error
                    and (is_by_line or (source.suffix in (".jsonl", ".ndjson") and line[0] != "["))
                    and not opens_value
                ):
                    source.skip(
                        f"not valid JSON: {getattr(error, 'msg', 'it is nested too deeply or too long')}", number
                    )
                    continue
                yield from _spanning_values(source, chain([line], lines), number)
                return
            is_by_line = True
            yield number, value


def _spanning_values(source: Source, lines: Iterator[str], number: int) -> Iterator[tuple[int, Any]]:
    kept, size = [], 0
    for line in lines:
        kept.append(line.rstrip("\r\n"))
        source.check_size(size := size + len(line))
        if len(kept) == 2 and all(each.startswith("{") and len(each.strip()) > 2 for each in kept):
            kept.pop()  # A broken line of JSON Lines, whose fault is not to be sought in the next one.
            break
    text, decoder, first_line, start = "\n".join(kept).rstrip(), lenient_json.JSONDecoder(), number, 0
    while start < len(text):
        after_space = _BETWEEN_VALUES.match(text, start).end()  # pyright: ignore[reportOptionalMemberAccess]
        number += text.count("\n", start, after_space)
        try:
            value, start = decoder.raw_decode(text, after_space)
        except lenient_json.JSONDecodeError as error:
            cause = "it ends in the middle of a value" if error.pos >= len(text) else error.msg.removesuffix(" at")
            raise source.error(
                f"not valid JSON at column {error.colno}: {cause}", first_line + error.lineno - 1
            ) from None
        except ValueError as error:
            raise source.error(f"not valid JSON: {error}", number) from None
        yield number, value
        number += text.count("\n", after_space, start)
    if next(lines, None) is not None:
        raise source.error("not valid JSON Lines: a line holds more than one value", number)


class JsonFormat(Format):
    """A format in which a JSON object is a document."""

    media_type = "application/x-ndjson"
    title: ClassVar[str] = "record"

    def accepts(self, record: Record) -> bool:
        raise NotImplementedError

    def document(self, record: Record, name: str) -> Document | None:
        """None if the record has no text. Raises DocumentError or msgspec's ValidationError."""
        raise NotImplementedError

    def read(self, source: Source) -> Iterator[Document]:
        return self.documents(source, json_values(source, source.lines(), source.first_line))

    def record_end(self, source: Source) -> Literal["line"] | None:
        """If the first line is a record with a text, the file is taken for JSON Lines."""
        try:
            record = from_json(
                source.head[: source.head.index(b"\n")].decode(source.head_encoding(), "replace").removeprefix("\ufeff")
            )
            apart = type(self)(replace(self.options, notes=Counter()))
            return "line" if isinstance(record, dict) and apart.document(record, "") else None
        except (ValueError, ValidationError, RecursionError):
            return None

    def documents(self, source: Source, values: Iterator[tuple[int, Any]]) -> Iterator[Document]:
        without_text, first_without, has_text = 0, (0, {}), False
        for line, value in values:
            for place, record in enumerate(value, 1) if isinstance(value, list) else [(0, value)]:
                try:
                    if not isinstance(record, dict):
                        raise DocumentError(f"expected an object with a text, but found {as_text([record])[1:-1][:40]}")
                    doc = self.document(record, f"{source.name}:{place or line}")
                except (DocumentError, ValidationError, UnicodeEncodeError) as error:
                    cause = error.cause if isinstance(error, DocumentError) else f"not a valid {self.title}: {error}"
                    source.skip(f"record {place}: {cause}" if place else cause, line)
                    continue
                if doc is not None:
                    has_text = True
                    yield doc
                else:
                    first_without = first_without if without_text else (line, record)
                    without_text += 1
        line, record = first_without
        if without_text and not (has_text or source.is_part):
            keys = ", ".join(record)[:200] or "none"
            raise source.error(f"no record has a text; name its key with --text-column. The keys here: {keys}", line)
        first = "" if source.is_part else f", the first at line {line}"
        self.note(f"records of {source.name} left out as they have no text{first}", without_text)

    def take_text(self, record: Record) -> str | None:
        """Removes the text from the record."""
        key = text_key(record, self.options.text_column)
        text = None if key is None else record[key]
        if key is None or text is None:
            return None
        if isinstance(text, list | dict):
            raise DocumentError(f"'{key}' holds {'a list' if isinstance(text, list) else 'an object'}, not a text")
        return as_text(record.pop(key))
