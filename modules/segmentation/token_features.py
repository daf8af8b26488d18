"""The features of a token that follow from its text, and so are not stored."""

from typing import Any
from unicodedata import category

from ...pipeline import ABSENT


def kind(text: str) -> str:
    """`word`, `number`, `punctuation` or `symbol`."""
    if text.isalpha() or any(map(str.isalpha, text)):
        return "word"
    if any(map(str.isdigit, text)):
        return "number"
    return "punctuation" if text and category(text[0]).startswith("P") else "symbol"


def orth(text: str) -> Any:
    """`lowercase`, `upperInitial`, `allCaps` or `mixedCaps`; absent without cased letters."""
    if text.islower():
        return "lowercase"
    if text[:1].isupper() and text[1:] == text[1:].lower():
        return "upperInitial"
    if text.isupper():
        return "allCaps"
    return ABSENT if text.lower() == text else "mixedCaps"


TOKEN_FEATURES = {"string": str, "length": len, "kind": kind, "orth": orth}
