"""Tells a line break that ends a headline or list item from one that only wraps a sentence."""

from ..kernels.characters import DIGIT, LETTER, LOWER, NEWLINE, OPENER, QUOTE, SPACE, UPPER, WORD
from ..kernels.compiler import Array, compiled
from .language import ALWAYS_CAPITALISED, JOINER, STARTER, TITLE, Language, class_at, entry_of, folded_at, run_end

_MIN_WRAP, _MAX_WRAP = 24, 132
"""The widths, in characters, at which text gets wrapped."""
_PARAGRAPH_SEPARATOR = 0x2029


@compiled
def count_line_breaks(text: Array, start: int, end: int, language: Language) -> int:
    """CR LF counts once; a page or paragraph separator counts as a blank line."""
    count = 0
    for at in range(start, end):
        if text[at] == ord("\f") or text[at] == _PARAGRAPH_SEPARATOR:
            count += 2
        elif class_at(text, at, language) & NEWLINE:
            count += not (text[at] == ord("\r") and folded_at(text, at + 1, language) == ord("\n"))
    return count


@compiled
def _line_length(text: Array, at: int, step: int, language: Language) -> int:
    """How far the line runs from `at` in one direction, up to just past the widest wrap."""
    length = 0
    while 0 <= at < len(text) and length <= _MAX_WRAP and not class_at(text, at, language) & NEWLINE:
        at, length = at + step, length + 1
    return length


@compiled
def _is_title(text: Array, start: int, end: int, language: Language) -> bool:
    """Whether every word but the small joining ones has a capital."""
    while start < end:
        word_end = run_end(text, start, WORD, language)
        is_word = class_at(text, start, language) & LOWER and class_at(text, start - 1, language) & SPACE
        if is_word and not entry_of(text, start, word_end, language) & JOINER:
            return False
        start = word_end + 1
    return True


@compiled
def _starts_list_item(text: Array, start: int, language: Language) -> bool:
    """A bullet, `2.`, `b)` or `(3)`, and then a space."""
    at = start + (class_at(text, start, language) & OPENER != 0)
    end = run_end(text, at, WORD, language)
    if not class_at(text, end + 1, language) & SPACE:
        return False
    mark = folded_at(text, end, language)
    if end == start:
        return not class_at(text, start, language) & QUOTE and mark != ord("&") and mark != ord(",")
    is_number = class_at(text, at, language) & DIGIT and end - at <= 2
    return (mark == ord(")") and (is_number or end - at == 1)) or (mark == ord(".") and is_number != 0)


@compiled
def line_ends_sentence(text: Array, sentence: int, word: int, end: int, following: int, language: Language) -> bool:
    """For the single line break between the token `text[word:end]` and the one at `following`."""
    length = _line_length(text, end - 1, -1, language)
    next_length = _line_length(text, following, 1, language)
    next_class, next_word_end = class_at(text, following, language), run_end(text, following, WORD, language)
    width = max(length, next_length)
    next_chunk = 0
    while next_chunk < next_length and not class_at(text, following + next_chunk, language) & SPACE:
        next_chunk += 1
    is_full = _MIN_WRAP <= width <= _MAX_WRAP and length + 1 + next_chunk >= 0.85 * width
    if sentence < end - length:  # The sentence has been wrapped once already.
        is_full = length + 1 + next_chunk >= 0.6 * width
    if folded_at(text, end - 1, language) == ord("."):
        abbreviation = end - 1
        while class_at(text, abbreviation - 1, language) & LETTER:
            abbreviation -= 1
        if entry_of(text, abbreviation, end - 1, language) & TITLE:
            return False
    if class_at(text, word, language) & LOWER and entry_of(text, word, end, language) & JOINER:
        return length > _MAX_WRAP and not next_class & LOWER
    if _starts_list_item(text, following, language):
        return True
    last = folded_at(text, end - 1, language)
    if next_class & LOWER or (last == ord("-") and class_at(text, end - 2, language) & LETTER):
        return False
    if last == ord(","):
        return not is_full
    entry = entry_of(text, following, next_word_end, language)
    if next_class & UPPER and entry & STARTER and not entry & ALWAYS_CAPITALISED:
        return True
    return not is_full or (sentence >= end - length and _is_title(text, end - length, end, language))
