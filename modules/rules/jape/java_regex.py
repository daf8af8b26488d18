"""Runs Java's regular expressions on the `regex` library, translating where the two differ."""

import re
from functools import lru_cache

import regex

_POSIX = {
    "Lower": "a-z",
    "Upper": "A-Z",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "Punct": r"!-/:-@\[-`{-~",
    "Graph": "!-~",
    "Print": " -~",
    "Blank": r" \t",
    "Cntrl": r"\x00-\x1f\x7f",
    "XDigit": "0-9a-fA-F",
    "Space": r" \t-\r",
}
_JAVA_PROPERTIES = {
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaLetter": r"\p{L}",
    "javaDigit": r"\p{Nd}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaWhitespace": r"\s",
}
_ASCII_SHORTHANDS = {"d": _POSIX["Digit"], "w": "a-zA-Z0-9_", "s": _POSIX["Space"]}
_SHORTHANDS = {"h": r"\t\p{Zs}", "v": r"\n-\r\x85\u2028\u2029"}
_OTHER_ESCAPES = {r"\z": r"\Z", r"\Z": r"(?=(?:\r\n|[\n\r])?\Z)", r"\e": r"\x1b"}
_PIECE = re.compile(
    r"\\Q(?P<quoted>.*?)(?:\\E|\Z)|\\[pP]\{(?P<property>[^}]*)\}|\\x\{(?P<hex>\w+)\}|\\u(?P<unit>\w{4})"
    r"|\\k<(?P<name>\w+)>|\(\?(?P<flags>[a-zA-Z-]+)[:)]|\[\^?\]?|\\.|.",
    re.DOTALL,
)


@lru_cache(10_000)
def compile_java_regex(pattern: str) -> "regex.Pattern[str]":
    """Raises ValueError for a pattern that is not valid."""
    translated, depth, flags = [], 0, ""
    for match in _PIECE.finditer(pattern):
        piece = match[0]
        code = match["hex"] or match["unit"]
        if code:
            piece = regex.escape(chr(int(code, 16)))
        if match["quoted"] is not None:
            piece = regex.escape(match["quoted"])
        elif match["name"]:
            piece = rf"\g<{match['name']}>"
        elif match["flags"] and not depth:
            flags += match["flags"].partition("-")[0]
            kept = re.sub("[uUd]", "", match["flags"]).rstrip("-")
            piece = f"(?{kept}{piece[-1]}" if kept or piece[-1] == ":" else ""
        elif members := _class_members(piece, match["property"], "U" in flags):
            piece = f"[{'^' * piece[1].isupper()}{members}]"
        elif piece[0] == "[" or (piece == "]" and depth):
            depth += 1 if piece[0] == "[" else -1
        elif depth:
            is_operator = piece in "|~" or (piece == "-" == translated[-1])  # Doubled, these are set operators here.
            piece = f"\\{piece}" if is_operator else piece
        elif piece == "." and "s" not in flags:
            piece = r"[^\n\r\x85\u2028\u2029]" if "x" not in flags else piece
        elif not piece.isascii() and "i" in flags and "u" not in flags.lower():
            piece = f"(?-i:{piece})"
        translated.append(_OTHER_ESCAPES.get(piece, piece))
    try:
        return regex.compile("(?-f)" + "".join(translated), regex.VERSION1)
    except regex.error as error:
        raise ValueError(
            f"the regular expression {pattern!r} is not valid: {str(error).partition(' at position')[0]}"
        ) from None


def _class_members(piece: str, property: str | None, is_unicode: bool) -> str | None:
    if property:
        return _JAVA_PROPERTIES.get(property) or (None if is_unicode else _POSIX.get(property))
    letter = piece[1:].lower() if piece[0] == "\\" else ""
    return _SHORTHANDS.get(letter) or (None if is_unicode else _ASCII_SHORTHANDS.get(letter))
