"""Gives the words of a language, from the lists that the package pyspellchecker made from OpenSubtitles."""

from functools import cache

from foretype.text import key

LANGUAGES = frozenset(["ar", "de", "en", "es", "fr", "it", "nl", "pt", "ru"])


@cache
def words_of(language: str) -> frozenset[str]:
    """Return the lower-case words of one of `LANGUAGES`."""
    from spellchecker import SpellChecker  # imported here, so that workers never load it

    return frozenset(SpellChecker(language).word_frequency.dictionary)


@cache
def keys_of(language: str) -> frozenset[str]:
    """Return the same words without their accents."""
    return frozenset(word if word.isascii() else key(word) for word in words_of(language))
