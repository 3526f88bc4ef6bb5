"""Tells the misspelt words of a collection from its rare ones."""

import re
from collections.abc import Mapping

from rapidfuzz.distance import OSA

from foretype.text import dictionary

RARER_SPELLING = 10  # a word is a misspelling only if the right word has this many times its demand
SHORTEST_MISSPELT = 5  # a shorter word is too likely to be a name or an abbreviation

may_be_misspelt = re.compile(f"[a-zа-я]{{{SHORTEST_MISSPELT},40}}").fullmatch


def misspellings(demand: Mapping[str, tuple[float, bool]], language: str | None) -> dict[str, str]:
    """Map each misspelt word to the right one. `demand` has each stem's demand, and whether it is vouched for.

    A misspelling is one typo away from a much commoner word with the same first letter. It is in no dictionary, and is
    not vouched for. Nothing is a misspelling in a language that has no dictionary.
    """
    doubtful = [word for word, (_, is_vouched) in demand.items() if not is_vouched]
    if not doubtful or not has_dictionary(language):
        return {}
    least = RARER_SPELLING * min(demand[word][0] for word in doubtful)
    commonest: dict[str, str] = {}  # maps a word with one letter left out to the commonest word that gives it
    for word in sorted((word for word in demand if demand[word][0] >= least), key=lambda word: (demand[word][0], word)):
        commonest |= dict.fromkeys(_shortened(word), word)
    found = {}
    for word in doubtful:
        near = {commonest.get(each, word) for each in _shortened(word)}
        right = max(
            (each for each in near if OSA.distance(each, word) == 1),
            key=lambda each: (demand[each], each),
            default=word,
        )
        if demand[right][0] >= RARER_SPELLING * demand[word][0] > 0 and not is_a_word(word, language):
            found[word] = right
    return {word: found.get(right, right) for word, right in found.items()}


def has_dictionary(language: str | None) -> bool:
    return (language or "en") in dictionary.LANGUAGES


def _shortened(word: str) -> list[str]:
    """Return a word, and each text that it gives when one letter after the first is left out."""
    return [word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))]


def is_a_word(stemmed: str, language: str | None) -> bool:
    forms = {stemmed, stemmed + "e", stemmed + "s", stemmed[:-1] + "ie"}
    return any(not forms.isdisjoint(dictionary.keys_of(each)) for each in {"en", language or "en"})
