"""What the XML formats share: parsing, escaping, and the characters that XML cannot hold."""

import codecs
import re

from ....pipeline import InputError
from ....pipeline.safe_xml import Element, parse_xml
from ..files.sources import Source, check_encoding

FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_DECLARED = re.compile(rb"<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)")
_PROLOGUE = re.compile(r"(?s)(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)")
_SURROGATE_REFERENCES = re.compile(rb"&#(5[56]\d{3}|x[dD][89abAB]\w\w);&#(5[67]\d{3}|x[dD][c-fC-F]\w\w);")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def attribute(value: str) -> str:
    if not value.isalnum():
        value = escape(FORBIDDEN.sub(" ", value)).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")
    return f'"{value}"'


def hide_forbidden(text: str) -> tuple[str, str]:
    """The text with a space for each character that XML forbids, and a record from which they can be restored."""
    record = " ".join(f"{match.start()}:{ord(match[0])}" for match in FORBIDDEN.finditer(text))
    return FORBIDDEN.sub(" ", text) if record else text, record


def restore_forbidden(text: str, record: object) -> str:
    if not record:
        return text
    characters = list(text)
    for offset, code in re.findall(r"\b(\d{1,10}):(\d{1,5})\b", str(record)):
        if int(offset) < len(text) and text[int(offset)] == " ":
            characters[int(offset)] = chr(int(code))
    return "".join(characters)


def root_name(source: Source) -> str | None:
    """Without a prefix. None if the file does not start like XML."""
    if b"<" not in source.head:
        return None
    head = source.head[:100_000].decode(_marked_encoding(source.head) or "utf-8", "replace")
    return match[1] if (match := _PROLOGUE.match(head.removeprefix("\ufeff"))) else None


def xml_in_utf8(source: Source) -> bytes:
    """By `--encoding`, a byte-order mark or the declaration, in that order."""
    content = source.bytes()
    declared = _DECLARED.match(content)
    try:
        encoding = check_encoding(
            source.encoding or _marked_encoding(content) or (declared and declared[1].decode()) or "utf-8"
        )
    except InputError as error:
        raise source.error(error.cause, 1) from None
    if encoding != "utf-8":
        with source.reading():
            content = content.decode(encoding).encode("utf-8", "replace")
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    return _SURROGATE_REFERENCES.sub(_one_reference, content) if b"&#" in content else content


def parse(content: bytes, source: Source) -> Element:
    return parse_xml(content, source.name, InputError, "utf-8")


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def _marked_encoding(content: bytes) -> str | None:
    if content.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(content[:2])


def _one_reference(match: re.Match[bytes]) -> bytes:
    """Some builds of GATE write an emoji as references to its two surrogates, which XML does not allow."""
    try:
        high, low = (int(code[1:], 16) if code.startswith(b"x") else int(code) for code in match.groups())
        return b"&#%d;" % ord((chr(high) + chr(low)).encode("utf-16", "surrogatepass").decode("utf-16"))
    except (ValueError, TypeError):
        return match[0]
