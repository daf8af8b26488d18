"""The tokenizer's kernel: token boundaries in the manner of Universal Dependencies."""

import numpy as np

from ..kernels.characters import DIGIT, EMOJI, LETTER, LOWER, MARK, NEWLINE, SPACE, TERMINAL, UPPER, WORD
from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.hashing import SEED, extend, finish, look_up
from .addresses import address_end
from .language import (
    ABBREVIATION,
    AFTER_DIGITS,
    AFTER_LETTERS,
    ALWAYS_CAPITALISED,
    BETWEEN_CAPITALS,
    BETWEEN_DIGITS,
    BETWEEN_LETTERS,
    CLITIC,
    FINAL_ABBREVIATION,
    LETTER_TO_DIGIT,
    NUMBER_ABBREVIATION,
    PREFIX,
    REPEATED,
    STARTER,
    TITLE,
    UNIT,
    WHOLE,
    Language,
    class_at,
    entry_of,
    folded_at,
    run_end,
)

_MAX_WHOLE = 5
_ZERO_WIDTH_JOINER = 0x200D
_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER = 0x1F1E6, 0x1F1FF


@inlined
def _links_at(text: Array, at: int, language: Language) -> int:
    code = folded_at(text, at, language)
    return language.links[code] if code < 128 else 0


@compiled
def _listed_end(text: Array, start: int, language: Language) -> int:
    """The end of the longest listed token here (`:-)`, `C++`, `'s`), or `start`."""
    state, end = SEED, start
    for at in range(start, start + _MAX_WHOLE):
        if class_at(text, at, language) & SPACE:
            break
        state = extend(state, folded_at(text, at, language))
        if not class_at(text, at + 1, language) & WORD and look_up(language.lexicon, finish(state)) & (WHOLE | CLITIC):
            end = at + 1
    return end


@compiled
def _list_label_end(text: Array, start: int, language: Language) -> int:
    """The end of a free-standing `(2)` or `b)`, or `start`."""
    if not class_at(text, start - 1, language) & SPACE:
        return start
    end = start + 1
    if text[start] == ord("("):
        end = run_end(text[: start + 3], end, DIGIT, language)
    is_label = end > start + 1 or class_at(text, start, language) & LOWER != 0
    return end + 1 if is_label and folded_at(text, end, language) == ord(")") else start


@compiled
def _optional_part_end(text: Array, at: int, language: Language) -> int:
    """The end of a `(her)` or `(ex-)` here, or `at`."""
    if not language.optional_parts or folded_at(text, at, language) != ord("("):
        return at
    end = run_end(text, at + 1, LOWER | MARK, language)
    closer = end + (folded_at(text, end, language) == ord("-"))
    return closer + 1 if end > at + 1 and folded_at(text, closer, language) == ord(")") else at


@compiled
def _glued_word(text: Array, at: int, language: Language) -> int:
    """Where the next part starts if an underscore glues one on, even across a mark (`§_2_odst._3`); else `at`."""
    underscore = at + (folded_at(text, at, language) == ord(".") or folded_at(text, at, language) == ord(")"))
    if folded_at(text, underscore, language) != ord("_"):
        return at
    part = underscore + 1
    if folded_at(text, part, language) == ord("§") and folded_at(text, part + 1, language) == ord("_"):
        part += 2
    return part if class_at(text, part, language) & WORD else at


@compiled
def _symbol_end(text: Array, start: int, language: Language) -> int:
    code, end = text[start], start + 1
    after_word = class_at(text, start - 1, language) & WORD
    if _FIRST_FLAG_LETTER <= code <= _LAST_FLAG_LETTER:
        if _FIRST_FLAG_LETTER <= folded_at(text, end, language) <= _LAST_FLAG_LETTER:
            end += 1
    elif (code == ord("@") or code == ord("#")) and class_at(text, end, language) & LETTER and not after_word:
        end = run_end(text, end, WORD, language)
        while folded_at(text, end, language) == ord("_"):
            end = run_end(text, end + 1, WORD, language)
    elif _links_at(text, start, language) & REPEATED:
        is_mixed = code == ord("!") or code == ord("?")
        while end < len(text) and (
            text[end] == code or (is_mixed and (text[end] == ord("!") or text[end] == ord("?")))
        ):
            end += 1
    while class_at(text, end, language) & MARK or (
        class_at(text, end, language) & EMOJI and text[end - 1] == _ZERO_WIDTH_JOINER
    ):
        end += 1
    return end


@compiled
def _joins(text: Array, part: int, link: int, next_end: int, language: Language) -> bool:
    """Whether `text[part:link]` and `text[link + 1 : next_end]` are one token with the character between them."""
    before, after = class_at(text, link - 1, language), class_at(text, link + 1, language)
    links = _links_at(text, link, language)
    if before & after & DIGIT:
        return links & BETWEEN_DIGITS != 0
    if text[link] == ord("."):
        if not language.attach_periods or after & DIGIT or before & DIGIT:
            return False
        left, right = link - part, next_end - link - 1
        if left <= 2 and right <= 2:  # U.S, Ph.D and EE.UU., but not "it.So"
            return left == 1 or right == 1 or folded_at(text, next_end, language) == ord(".")
        if entry_of(text, part, next_end, language) & ABBREVIATION:  # v.Chr.
            return True
        return before & after & LOWER != 0 and not entry_of(text, link + 1, next_end, language) & STARTER
    if links & BETWEEN_LETTERS or (links & LETTER_TO_DIGIT and before & UPPER and after & DIGIT):
        return True
    if links & BETWEEN_CAPITALS and class_at(text, part, language) & after & UPPER:
        return True
    return folded_at(text, link, language) == ord("-") and entry_of(text, part, link, language) & PREFIX != 0


@inlined
def _is_hyphenated(text: Array, at: int, language: Language) -> bool:
    """Whether a hyphen here joins a following word on."""
    is_link = folded_at(text, at, language) == ord("-") and _links_at(text, at, language) & BETWEEN_LETTERS != 0
    return is_link and class_at(text, at + 1, language) & LETTER != 0


@compiled
def _takes_period(text: Array, start: int, part: int, end: int, language: Language) -> bool:
    """Whether the period at `end` belongs to the word; `part` starts its last run of letters or digits."""
    if folded_at(text, end + 1, language) == folded_at(text, end + 2, language) == ord("."):
        return False
    following = run_end(text, end + 1, SPACE, language)
    entry = entry_of(text, start, end, language)
    if entry & (TITLE | ABBREVIATION | FINAL_ABBREVIATION):
        return True
    if entry & NUMBER_ABBREVIATION and class_at(text, following, language) & DIGIT:
        return True
    if class_at(text, part, language) & DIGIT:
        if not language.ordinal_periods or end - part > 3:
            return False
    elif part > start and text[part - 1] == ord("."):
        return end - part <= 2
    elif run_end(text, part + 1, MARK, language) != end or not class_at(text, part, language) & UPPER:
        return False
    elif not entry & ALWAYS_CAPITALISED:
        return not (part > start and text[part - 1] == ord("&"))
    # An ordinal, or a letter that is also a word ("so did I."), unless a new sentence seems to follow.
    next_class = class_at(text, following, language)
    if not next_class & WORD or class_at(text, end + 1, language) & NEWLINE:
        return False
    next_entry = entry_of(text, following, run_end(text, following, WORD, language), language)
    return not (next_class & UPPER and next_entry & STARTER)


@compiled
def _word_end(text: Array, start: int, end: int, language: Language) -> int:
    """Carries the word `text[start:end]` on over hyphens, apostrophes, decimal points and a final period."""
    part = start
    while True:
        if class_at(text, part, language) & DIGIT:
            letters = run_end(text, part, DIGIT, language)
            if letters < end and entry_of(text, letters, end, language) & UNIT:
                return letters
        glued = max(_glued_word(text, end, language), _optional_part_end(text, end, language))
        if (
            _is_hyphenated(text, end + 1, language)
            and text[end] == ord(".")
            and class_at(text, part, language) & LETTER
        ):
            glued = end + 2 if _takes_period(text, start, part, end, language) else glued  # St.-Jan
        if glued > end:
            part, end = glued, run_end(text, glued, WORD, language)
            continue
        if class_at(text, end, language) & SPACE or not class_at(text, end + 1, language) & WORD:
            break
        next_end = run_end(text, end + 1, WORD, language)
        if folded_at(text, end, language) == ord("'"):
            if entry_of(text, end, next_end, language) & CLITIC:
                return end
            if end - 1 > start and entry_of(text, end - 1, next_end, language) & CLITIC:
                return end - 1
        if not _joins(text, part, end, next_end, language):
            break
        part, end = end + 1, next_end
    if folded_at(text, end, language) == ord("."):
        return end + 1 if language.attach_periods and _takes_period(text, start, part, end, language) else end
    links, before = _links_at(text, end, language), class_at(text, end - 1, language)
    if links & AFTER_DIGITS and before & DIGIT:
        return end + 1
    if links & AFTER_LETTERS and before & LETTER:  # "in- und Ausland"
        return end + (class_at(text, end + 1, language) & SPACE != 0 or folded_at(text, end + 1, language) == ord(","))
    return end


@compiled
def _token_end(text: Array, start: int, word_end: int, language: Language) -> int:
    """The general case. `text[start:word_end]` is the run of letters and digits here, which may be empty."""
    if word_end - start <= 2:
        listed = _listed_end(text, start, language)
        if language.list_labels:
            listed = max(listed, _list_label_end(text, start, language))
        if listed > word_end:
            is_word = class_at(text, listed - 1, language) & LETTER and _is_hyphenated(text, listed, language)
            return _word_end(text, start, listed, language) if is_word else listed  # 's-Hertogenbosch
    if word_end == start:
        optional = _optional_part_end(text, start, language)
        if optional > start and class_at(text, optional, language) & LETTER:
            return _word_end(text, start, run_end(text, optional, WORD, language), language)
        if text[start] == ord("§") and _glued_word(text, start + 1, language) > start + 1:
            return _word_end(text, start, start + 1, language)
        return _symbol_end(text, start, language)
    if not class_at(text, word_end + 1, language) & (SPACE | TERMINAL):
        address = address_end(text, start, language)
        if address > start:
            return address
    return _word_end(text, start, word_end, language)


@kernel
def find_tokens(codes: Array, cuts: Array, language: Language, starts: Array, ends: Array) -> int:
    """Fills `starts` and `ends` and returns how many tokens there are. None crosses one of the sorted `cuts`."""
    classes, folds = language.classes, language.folds
    count = start = 0
    for piece in range(len(cuts) + 1):
        text = codes[: cuts[piece] if piece < len(cuts) else len(codes)]
        while start < len(text):
            first = classes[text[np.uint64(start)]]
            if first & SPACE:
                start += 1
                continue
            end, state, after = start, SEED, SPACE
            while end < len(text):
                code = text[np.uint64(end)]
                if not classes[code] & WORD:
                    after = classes[code]
                    break
                state = extend(state, code ^ folds[code])
                end += 1
            word_end = end
            if end == start and class_at(text, start + 1, language) & SPACE:
                end += 1
            elif not after & SPACE or first & DIGIT:
                end = _token_end(text, start, end, language)
            cut = look_up(language.fused, finish(state))
            if cut and end == word_end:
                starts[count], ends[count] = start, start + cut
                count, start = count + 1, start + cut
            starts[count], ends[count] = start, end
            count, start = count + 1, end + (end == word_end and after & SPACE != 0 and end < len(text))
    return count
