"""The sentence splitter's kernel."""

import numpy as np

from ..kernels.characters import CLOSER, DIGIT, EMOJI, LOWER, MARK, NEWLINE, OPENER, QUOTE, SPACE, TERMINAL, UPPER, WORD
from ..kernels.compiler import Array, compiled, inlined, kernel
from .language import (
    ABBREVIATION,
    ALWAYS_CAPITALISED,
    EMOTICON,
    FINAL_ABBREVIATION,
    JOINER,
    NUMBER_ABBREVIATION,
    STARTER,
    TITLE,
    Language,
    class_at,
    entry_of,
    folded_at,
    run_end,
)
from .line_rules import count_line_breaks, line_ends_sentence

LINE_BREAKS = ("auto", "always", "never")
_AUTO, _ALWAYS = 0, 1
_QUOTE_LOOK_BACK = 200
_FIRST_WIDE_TERMINAL = 0x3000
"""From here on, terminal marks belong to scripts that put no space after them."""


@compiled
def _closes_quote(text: Array, starts: Array, ends: Array, first: int, quote: int, language: Language) -> bool:
    """For a quotation mark with space on both sides, as in text that was tokenised before."""
    code = text[starts[quote]]
    if code == ord("”") or (code == ord("'") and ends[quote] - starts[quote] == 2):
        return True
    if quote + 1 == len(starts) or text[min(starts[quote + 1], len(text) - 1)] == code:
        return True
    is_open = False
    for token in range(max(first, quote - _QUOTE_LOOK_BACK), quote):
        is_open ^= folded_at(text, starts[token], language) == folded_at(text, starts[quote], language)
    return is_open


@compiled
def _last_trailer(text: Array, starts: Array, ends: Array, first: int, token: int, language: Language) -> int:
    """The last of the closing quotes, brackets, emoji and `[3]` references that follow a terminal mark."""
    has_quote = False
    while token + 1 < len(starts) and not count_line_breaks(text, ends[token], starts[token + 1], language):
        start, end = starts[token + 1], ends[token + 1]
        kind, is_attached = class_at(text, start, language), start == ends[token]
        if kind & (CLOSER | TERMINAL | EMOJI) or entry_of(text, start, end, language) & EMOTICON:
            token += 1
        elif kind & QUOTE and not class_at(text, end, language) & WORD:
            if not is_attached and (has_quote or not class_at(text, end, language) & SPACE):
                break
            if not is_attached and not _closes_quote(text, starts, ends, first, token + 1, language):
                break
            token, has_quote = token + 1, True
        elif (
            folded_at(text, start, language) == ord("[")
            and token + 3 < len(starts)
            and class_at(text, end, language) & DIGIT
            and folded_at(text, starts[token + 3], language) == ord("]")
        ):
            token += 3
        else:
            break
    return token


@compiled
def _is_roman(text: Array, start: int, end: int) -> bool:
    while start < end and (text[start] == ord("I") or text[start] == ord("V") or text[start] == ord("X")):
        start += 1
    return start == end


@compiled
def _period_ends(text: Array, word: int, period: int, is_first: bool, following: int, language: Language) -> bool:
    """For the period after `text[word:period]`, when the next word starts at `following`."""
    next_class, next_end = class_at(text, following, language), run_end(text, following, WORD, language)
    next_entry = entry_of(text, following, next_end, language)
    is_initial_next = next_end == following + 1 and folded_at(text, next_end, language) == ord(".")
    before_starter = next_class & UPPER != 0 and next_entry & STARTER != 0 and not is_initial_next
    entry, kind = entry_of(text, word, period, language), class_at(text, word, language)
    if entry & TITLE or (entry & NUMBER_ABBREVIATION and next_class & DIGIT):
        return False
    if entry & FINAL_ABBREVIATION:
        return next_class & UPPER != 0
    is_number = kind & DIGIT and class_at(text, period - 1, language) & DIGIT
    if is_first and ((is_number and period - word <= 3) or _is_roman(text, word, period)):
        return False
    if is_number and language.ordinal_periods:
        if class_at(text, following - 1, language) & OPENER and folded_at(text, next_end, language) == ord(")"):
            return True  # The next list item.
        is_ambiguous = language.capitalised_nouns and run_end(text, word, DIGIT, language) - word <= 3
        return before_starter if is_ambiguous else next_class & UPPER != 0
    is_initial = kind & UPPER and run_end(text, word + 1, MARK, language) == period
    is_dotted = not is_number and period - word > 2 and (text[period - 2] == ord(".") or text[period - 3] == ord("."))
    if entry & ABBREVIATION or (is_initial and not entry & ALWAYS_CAPITALISED) or is_dotted:
        return before_starter
    if is_initial and (
        class_at(text, word - 2, language) & TERMINAL or class_at(text, following - 1, language) & SPACE
    ):
        return before_starter or class_at(text, period + 1, language) & NEWLINE != 0
    if next_class & LOWER:
        return language.lowercase_starts and (period - word > 4 or next_entry & STARTER != 0)
    return True


@compiled
def _terminal_ends(
    text: Array, starts: Array, ends: Array, first: int, token: int, last: int, language: Language
) -> bool:
    """For the terminal mark that ends `token` and is followed by trailers up to `last`."""
    mark, following = ends[token] - 1, starts[last + 1]
    if text[mark] >= _FIRST_WIDE_TERMINAL:
        return True
    is_spaced = following > ends[last]
    code = folded_at(text, following, language)
    is_low_quote = ends[last + 1] - following == 2  # Dutch writes ,, for „
    if (code == ord(",") and not is_low_quote) or code == ord(";") or code == ord(":"):
        return False
    if not is_spaced and not (
        class_at(text, following, language) & UPPER and class_at(text, mark - 1, language) & LOWER
    ):
        return False
    for _ in range(4):  # Over opening quotes, brackets and dashes to the next word.
        code = folded_at(text, following, language)
        is_dash = code == ord("-") or ord("–") <= code <= ord("―")
        following += is_dash or code == ord(",") or class_at(text, following, language) & (SPACE | OPENER | QUOTE) != 0
    next_class = class_at(text, following, language)
    is_ellipsis = text[mark] == ord("…") or folded_at(text, mark - 1, language) == ord(".")
    is_enclosed = last > token and class_at(text, ends[last] - 1, language) & (QUOTE | CLOSER)
    if next_class & LOWER and (is_ellipsis or is_enclosed):
        return False
    if text[mark] != ord(".") or is_ellipsis:
        if class_at(text, mark - 1, language) & OPENER or token == first:  # "(?)", or a leading "..."
            return False
        return not next_class & LOWER or (
            language.lowercase_starts and not class_at(text, starts[token - 1], language) & UPPER
        )
    word = token
    if starts[token] == mark and token > first:
        word = token - 1
    # Where periods are tokens of their own, "e.g" is three.
    while (
        word - 2 >= first
        and starts[word] - starts[word - 2] == 2
        and folded_at(text, starts[word] - 1, language) == ord(".")
    ):
        word -= 2
    if ends[max(word, token - 1)] < mark:  # Text that was tokenised before: "in 1990 . The"
        return not next_class & LOWER or language.lowercase_starts
    return _period_ends(text, starts[word], mark, word == first, following, language)


@compiled
def _starts_unmarked(text: Array, starts: Array, ends: Array, token: int, language: Language) -> bool:
    """Whether the capitalised word after `token` starts a sentence though no mark came before: "Thanks We will"."""
    entry = entry_of(text, starts[token + 1], ends[token + 1], language)
    if not entry & STARTER or entry & ALWAYS_CAPITALISED or token + 2 >= len(starts):
        return False
    if ends[token] == starts[token + 1] or ends[token + 1] - starts[token + 1] == 1:
        return False
    before = entry_of(text, starts[token], ends[token], language)
    if before & EMOTICON:
        return True
    if not class_at(text, ends[token] - 1, language) & (WORD | CLOSER | EMOJI) or before & JOINER:
        return False
    if not class_at(text, starts[token + 1] + 1, language) & class_at(text, starts[token + 2], language) & LOWER:
        return False
    return not entry_of(text, starts[token + 2], ends[token + 2], language) & JOINER or not entry & JOINER


@inlined
def _may_end(text: Array, end: int, following: int, language: Language) -> bool:
    classes, before, gap = language.classes, np.uint64(end - 1), np.uint64(end)
    signs = (
        classes[text[before]] & TERMINAL | classes[text[gap]] & NEWLINE | classes[text[np.uint64(following)]] & UPPER
    )
    return signs != 0 or following - end > 1


@kernel
def find_sentences(
    text: Array, starts: Array, ends: Array, language: Language, line_breaks: int, max_tokens: int, found: Array
) -> int:
    """Fills the two rows of `found` with the starts and ends of sentences, and returns how many there are."""
    count = first = token = 0
    while token < len(starts):
        last, ends_here = token, token + 1 == len(starts) or token + 1 - first >= max_tokens
        # Tokens that the document brought may be empty or overlap; no sentence ends at those.
        is_regular = not ends_here and starts[token] < ends[token] <= starts[token + 1] < len(text)
        if is_regular and _may_end(text, ends[token], starts[token + 1], language):
            is_terminal = class_at(text, ends[token] - 1, language) & TERMINAL != 0
            if is_terminal:
                last = _last_trailer(text, starts[: first + max_tokens], ends, first, token, language)
            breaks = 2 if last + 1 == len(starts) else count_line_breaks(text, ends[last], starts[last + 1], language)
            if (
                breaks > 1
                or (breaks == 1 and line_breaks == _ALWAYS)
                or last + 1 - first >= max_tokens
                or (is_terminal and _terminal_ends(text, starts, ends, first, token, last, language))
            ):
                ends_here = True
            elif breaks and line_breaks == _AUTO:
                ends_here = line_ends_sentence(
                    text, starts[first], starts[last], ends[last], starts[last + 1], language
                )
            elif language.unmarked_starts and not is_terminal and class_at(text, starts[token + 1], language) & UPPER:
                ends_here = _starts_unmarked(text, starts, ends, token, language)
        token = last + 1
        if ends_here:
            found[0, count], found[1, count] = starts[first], ends[last]
            count, first = count + 1, token
    return count
