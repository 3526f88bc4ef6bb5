"""Rewords the input as a phrase might have it: in the singular, without small words, or with another unit name."""

import re
from functools import lru_cache

from foretype.text.inflection import other_units, singulars
from foretype.text.small_words import small_words

MAX_WORDS = 8  # longer input is not reworded
_ARTICLE = re.compile("^ال(?=..)")  # the Arabic al-


def rewordings(typed: str, language: str | None) -> list[str]:
    """Return other ways to say the input, the closest first.

    >>> rewordings("beds for dogs", None)
    ['bed for dogs', 'beds for dog ', 'beds dogs', 'bed dog ']
    """
    words = typed.lower().split()
    forms = [_other_forms(word, language) for word in words] if len(words) <= MAX_WORDS else []
    if not any(forms):
        return []
    words[-1] += " " * typed[-1].isspace()
    found, plainest = [], words.copy()
    for at, others in enumerate(forms):
        is_unit = at and words[at - 1][-1].isdecimal()
        for other in reversed(
            [*other_units(words[at].strip())] if is_unit and other_units(words[at].strip()) else others
        ):
            if other == words[at].strip() or not (other or words[1:]):
                continue
            plainest[at] = other + " " * (at + 1 == len(words) and not _ARTICLE.match(words[at]))
            if other:
                found.append(" ".join([*words[:at], plainest[at], *words[at + 1 :]]))
    shorter = [word for word, plain in zip(words, plainest, strict=True) if plain.strip()]
    found += [" ".join(shorter), " ".join(filter(None, plainest))] if shorter else []
    return [each for each in dict.fromkeys(found) if each.strip() != typed.lower().strip()]


@lru_cache(maxsize=1 << 14)
def _other_forms(word: str, language: str | None) -> tuple[str, ...]:
    """Return the forms that may stand for a word. A small word gives "", and a unit gives itself."""
    if word in small_words(language):
        return ("",)
    if _ARTICLE.match(word):
        return (word[2:],)
    return singulars(word, language) or (word,) * bool(other_units(word))
