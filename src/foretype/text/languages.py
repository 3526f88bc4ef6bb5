"""Defines what a language adds to an index (`Reading` and `Spelling`), and checks language codes.

The rules for ignoring case, accents and punctuation are the same for every language, and are in `characters.py`.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, islice, product
from pkgutil import resolve_name
from typing import NamedTuple

from foretype.common import extras
from foretype.text.unspaced import SOUTHEAST_ASIAN, southeast_asian_starts

_CODE = re.compile("([a-z]{2,3})([-_][a-z0-9]+)*")
# People mistake these abbreviations of countries for language codes. Each is mapped to its country's code, so that the
# error message can suggest a language. A bare "kr" or "tw" is rejected too, although those are real language codes
# (Kanuri and Twi). With a region added, as in "kr-NG", they are accepted.
_COUNTRIES = {"kr": "KR", "tw": "TW", "vnm": "VN", "chn": "CN", "twn": "TW", "jap": "JP"}
_PRIVATE_USE = re.compile("q[m-z]|x[a-z]|zz")  # region codes that are reserved for private use, and name no country
# These map a language code to the module or class that supports it. Those in `_EXTRAS` need the extra of that name.
_EXTRAS = {"ja": "japanese", "zh": "chinese"}
_BUILT_IN = {"de": "germanic.German", "nl": "germanic.Dutch", "ko": "initials.Korean"}
# This finds the articles that are written onto the next word: elisions in French and Italian, and the Arabic al-.
_ARTICLES = re.compile(
    r"(?i)\b(?:(?:[cdjlmnst]|qu|un|(?:de|a|da|ne|su|que)ll)['’](?=[aeiouhyàâéèêëîïôœù])|[وب]?ال(?=\w{3}))"
).finditer
_MAY_JOIN_WORDS = re.compile(f"['’ل{SOUTHEAST_ASIAN}]").search  # a quick test that most texts fail

# An `Aligned` reading maps the offset of each character to its pronunciation, such as {0: "shou", 1: "ji"} for 手机.
# Pinyin initials are in capitals: {0: "S", 1: "J"}.
Aligned = dict[int, str]
Reading = Aligned | str  # a plain string is an *alias*: another text that finds the phrase, such as "tv"


class Spelling(NamedTuple):
    """Another way to type some letters of a key, such as "kya" for きゃ."""

    typed: str
    key: str
    # How many letters at the end of `typed` are only context. They must be in the input, but are then matched again as
    # the start of what follows. For example, "kk" spells っ with a lookahead of 1, so in "kka" the second k also begins
    # "ka".
    lookahead: int = 0
    final: bool = False  # if true, the spelling applies only at the end of the input
    # If true, `typed` is a Han character and `key` is one of its readings, so typing 冷 can match the indexed れい.
    reads: bool = False
    strict: bool = False  # if true, the matched letters must have exactly the accents that `key` has


class Language:
    """Supplies the readings of phrases. Most languages use this base class, which returns only the owner's readings."""

    variants: Mapping[int, int] = {}  # maps a code point to the one that is indexed in its place, such as 機 to 机

    def readings(self, text: str, given: Sequence[str]) -> Sequence[Reading]:
        return given

    def word_starts(self, text: str) -> Collection[int]:
        """Return the offsets in a text at which a word starts although no space or hyphen comes before it."""
        if not _MAY_JOIN_WORDS(text):
            return ()
        return [*(each.end() for each in _ARTICLES(text)), *southeast_asian_starts(text)]

    def spellings(self) -> Iterable[Spelling]:
        """Return the language's `Spelling` rules. Some rules are learnt by `readings`, so call that method first."""
        return ()


def language_code(language: str | None) -> str | None:
    """Return the language code in a BCP 47 tag, such as "zh" for "zh-TW". Raise `ValueError` if the tag is invalid.

    Use this to check what an owner enters. A code that is already stored is never checked again.
    """
    if not language:
        return None
    from langcodes import Language as Tag  # imported here, so that workers never load this package

    advice = "Use one such as vi, ja, zh or en."
    if tag := _CODE.fullmatch(language.lower()):
        named = Tag.get(tag[1])
        if named.language and named.is_valid() and tag[0] not in _COUNTRIES:
            return named.language
        country = Tag.make(territory=_COUNTRIES.get(tag[1], tag[1].upper()))
        if country.is_valid() and not _PRIVATE_USE.fullmatch(tag[1]):
            advice = f"It names a country, whose language is probably {country.maximize().language}."
    raise ValueError(f"{language!r} is not a language code. {advice}")


def language_for(language: str | None) -> Language:
    support = Language()
    if language in _BUILT_IN:
        support = resolve_name(f"foretype.text.{_BUILT_IN[language]}")()
    elif language in _EXTRAS:
        module = extras.require(f"foretype.text.{_EXTRAS[language]}", language, f"Building for the language {language}")
        support = module.DictionaryLanguage()
    return support


def vary(likeliest: Aligned, doubts: Sequence[Sequence[Aligned]], most: int) -> Iterator[Aligned]:
    """Yield up to `most` readings of a phrase, starting with the likeliest.

    Each item of `doubts` lists the alternatives for one ambiguous character or word. After `likeliest` come the
    readings that differ from it in one such place, then those that differ in two, and so on.
    """
    chosen = chain.from_iterable(combinations(doubts, count) for count in range(len(doubts) + 1))
    for changes in islice((each for some in chosen for each in product(*some)), most):
        yield likeliest | {place: reading for change in changes for place, reading in change.items()}
