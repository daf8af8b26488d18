"""Finds the end of a URL, a domain or file name, or an e-mail address."""

from ..kernels.characters import CLOSER, DIGIT, EMOJI, IDEOGRAPH, LOWER, QUOTE, SPACE, TERMINAL, UPPER, WORD
from ..kernels.compiler import Array, compiled
from .language import DOMAIN, Language, class_at, entry_of, folded_at, run_end

_MAX_NAME = 128
"""How far to look for an @ or a domain's ending. The bound keeps tokenising linear."""


@compiled
def address_end(text: Array, start: int, language: Language) -> int:
    """The end of the address that begins at `start`, or `start` if none does."""
    end, last_period = _name_end(text, start, language)
    after = folded_at(text, end, language)
    if after == ord(":"):
        if folded_at(text, end + 1, language) == folded_at(text, end + 2, language) == ord("/"):
            is_scheme = run_end(text, start, WORD, language) == end
            return _path_end(text, end + 2, language) if is_scheme else start
    elif after == ord("@") and class_at(text, end + 1, language) & WORD:
        return _name_end(text, end + 1, language)[0]
    if last_period < 0:
        return start
    is_www = last_period > start + 3 and text[start + 3] == ord(".")
    for at in range(start, start + 3):
        is_www = is_www and folded_at(text, at, language) == ord("w")
    # In "home.It was" the capital shows a missing space.
    is_capitalised = class_at(text, last_period + 1, language) & UPPER and class_at(text, end - 1, language) & LOWER
    if not is_www and (is_capitalised or not entry_of(text, last_period + 1, end, language) & DOMAIN):
        return start
    if after == ord("/") or (after == ord(":") and class_at(text, end + 1, language) & DIGIT):
        return _path_end(text, end, language)
    return end


@compiled
def _name_end(text: Array, start: int, language: Language) -> tuple[int, int]:
    """The end of words joined by single `.-_+%` characters, and the last period among them (or -1)."""
    end, last_period = run_end(text, start, WORD, language), -1
    while end - start < _MAX_NAME and class_at(text, end + 1, language) & WORD:
        link = text[end]
        if link == ord("."):
            last_period = end
        elif link != ord("-") and link != ord("_") and link != ord("+") and link != ord("%"):
            break
        end = run_end(text, end + 1, WORD, language)
    return end, last_period


@compiled
def _path_end(text: Array, start: int, language: Language) -> int:
    """Runs to the next space, less the punctuation of the sentence around it."""
    end, depth = start + 1, 0
    for at in range(start + 1, len(text)):
        code, kind = folded_at(text, at, language), class_at(text, at, language)
        if kind & (SPACE | EMOJI) or code == ord('"') or code == ord("<") or code == ord(">"):
            break
        if code > 127 and not kind & (WORD | IDEOGRAPH):
            break
        if code == ord("(") or code == ord("["):
            depth += 1
        elif kind & CLOSER:
            if depth == 0:
                break
            depth -= 1
            end = at + 1
        elif not kind & (TERMINAL | QUOTE) and code != ord(",") and code != ord(";") and code != ord(":"):
            end = at + 1
    return end
