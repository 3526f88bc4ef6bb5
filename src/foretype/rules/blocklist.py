"""Finding the rule, if any, that blocks a phrase.

A *term* is the text of a block or an allow. Terms and phrases are compared by identity, so accents matter: a block of
"súng" (gun) does not block "bổ sung" (supplement). Punctuation can stand for a space or for nothing, so a block of
"gun" blocks both "gun-case" and "g.u.n".

To match in that way, the phrase and the terms are reduced to their letters, and the *gap* between each pair of letters
is recorded. One Aho-Corasick automaton finds every term in the phrase's letters, and each match is then checked against
the gaps.

Most phrases are *plain*: they have no punctuation, and use only common alphabets. These take a *fast path*, which needs
no gaps. The phrase is *padded*, so "toy gun" becomes "<NUL> toy gun <NUL>", and a second automaton searches it for the
blocked terms, which are padded to suit their mode. A whole-word block of "gun" looks for " gun ". An exact block looks
for "<NUL> gun <NUL>", which can only be the entire phrase. If a block is found and there are allow rules, the phrase is
checked again in the slower way, to see whether an allow cancels the block.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick

from foretype.rules.rule import Allow, Block, RuleSet
from foretype.text import identity
from foretype.text.words import Role, role_of

_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}  # maps katakana to hiragana
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
# This matches a *plain* phrase, which can be checked by a fast substring search. Such a phrase has only digits, spaces,
# and Latin, Greek, Cyrillic or Hangul letters.
_PLAIN = re.compile("[ 0-9a-zß-öø-ɏά-ώа-џḀ-ỿ가-힣]*")
# If a term has at most this many letters, and starts or ends with punctuation, its punctuation must match too.
# Published blocklists have slang such as "b`" and "v~", which must not block the words "b" and "v".
_LITERAL_UP_TO = 2


class Gap(IntEnum):
    """What separates two neighbouring letters of a text."""

    NONE = 0
    # `OPTIONAL` matches both `NONE` and `SPACE`. It stands for punctuation, and for the boundary beside each character
    # of a script that is written without spaces, such as Chinese.
    OPTIONAL = 1
    SPACE = 2


@dataclass(frozen=True, slots=True)
class _Letters:
    """The letters and digits of an identity, with a record of the spaces and punctuation that separated them."""

    text: str
    gaps: list[Gap]  # the gap before each letter, and then the gap after the last letter
    places: list[int]  # the index of each letter in the identity


@dataclass(frozen=True, slots=True)
class _Term:
    """One spelling of a block's or an allow's text, prepared for matching."""

    rule: Block | Allow
    letters: _Letters
    # For a very short term such as "b`", this is the term with its punctuation, which the phrase must contain exactly.
    # It is empty for other terms: see `_LITERAL_UP_TO`.
    literal: str


class Blocklist:
    """The blocks and allows of a rule set, compiled so that a phrase is checked against all of them at once."""

    def __init__(self, rule_set: RuleSet) -> None:
        self.rules = rules = rule_set.screening
        self.digest, self.is_empty = rule_set.digest, not rules
        self._forms = {**_HIRAGANA, **rule_set.han_forms}
        self._terms: dict[str, list[_Term]] = {}  # maps a string of letters to the terms that have those letters
        self._regexes = [rule for rule in rules if rule.mode == "regex"]
        self._allows = any(isinstance(rule, Allow) for rule in rules)
        padded: dict[str, Block] = {}
        for rule in rules:
            for term, plain_forms in _terms_of(rule) if rule.mode != "regex" else ():
                letters = term.letters.text
                self._terms.setdefault(letters if letters.isascii() else letters.translate(self._forms), []).append(
                    term
                )
                if isinstance(rule, Block):
                    padded |= dict.fromkeys(plain_forms, rule)
        self._terms.pop("", None)
        self._by_letters, self._padded = list(self._terms.values()), list(padded.values())
        self._find_letters, self._find_padded = AhoCorasick(list(self._terms)), AhoCorasick(list(padded))
        self._patterns = None
        if self._regexes:
            from foretype.rules.patterns import Patterns  # imported here so that RE2 is loaded only if needed

            self._patterns = Patterns([rule.text for rule in self._regexes])

    def updated(self, rule_set: RuleSet) -> "Blocklist":
        """Return the blocklist for a newer rule set, reusing this blocklist if the blocks and allows are unchanged."""
        return self if rule_set.digest == self.digest else Blocklist(rule_set)

    def allows(self, text: str) -> bool:
        """Return True unless a rule blocks the text. The text need not be normalised."""
        return self.is_empty or self.blocking(identity(text)) is None

    def blocking(self, ident: str) -> Block | None:
        """Return a rule that blocks a phrase, or None if no rule does. `ident` is the phrase's identity."""
        if self.is_empty:
            return None
        regexes = list(self._patterns.matches(ident)) if self._patterns else ()
        if not regexes and _PLAIN.fullmatch(ident):
            found = self._find_padded.find_matches_as_indexes(f"\0 {ident} \0")
            if not found or not self._allows:
                return self._padded[found[0][0]] if found else None

        letters = _letters(ident)
        finds = list(self._finds(ident, letters))
        for number, start, end in regexes:
            finds.append((self._regexes[number], bisect_left(letters.places, start), bisect_left(letters.places, end)))
        shields = [(start, end) for rule, start, end in finds if isinstance(rule, Allow)]
        for rule, start, end in finds:
            # A block is cancelled if the letters that it matched are all inside an allowed term. A regex can match
            # punctuation alone, and then `start == end`. Such a match is cancelled only if the punctuation is between
            # two letters of the allowed term, and not just before or after the term.
            covered = (first <= start < end <= last or first < start == end < last for first, last in shields)
            if isinstance(rule, Block) and not any(covered):
                return rule
        return None

    def would_be_blocked(self, typed: str) -> bool:
        """Return whether the typed input is itself blocked.

        If it is, the lack of matches is due to the block and not to a typo, so the caller can skip the long search for
        corrections. The check is quick, but may wrongly return False if the block is a regex, or if the input is not
        plain (see `_PLAIN`).
        """
        ident = identity(typed)
        return bool(self._find_padded.find_matches_as_indexes(f"\0 {ident} \0")) and self.blocking(ident) is not None

    def _finds(self, ident: str, letters: _Letters) -> Iterator[tuple[Block | Allow, int, int]]:
        """Yield (rule, start, end) for each term found in a phrase. The indexes refer to `letters.text`."""
        gaps, text = letters.gaps, letters.text.translate(self._forms)
        for number, start, end in self._find_letters.find_matches_as_indexes(text, overlapping=True):
            for term in self._by_letters[number]:
                mode = term.rule.mode
                if mode == "exact" and end - start < len(letters.text):
                    continue
                if (mode == "word" and not (gaps[start] and gaps[end])) or term.literal not in ident:
                    continue
                inner = zip(term.letters.gaps[1:-1], gaps[start + 1 : end], strict=True)
                if all(ours == theirs or Gap.OPTIONAL in (ours, theirs) for ours, theirs in inner):
                    yield term.rule, start, end


# The cache lets a reader rebuild a large blocklist quickly when only a few of its rules have changed.
@lru_cache(maxsize=1 << 17)
def _terms_of(rule: Block | Allow) -> list[tuple[_Term, list[str]]]:
    """Prepare a rule for matching. Return a pair for each spelling of the rule's text.

    Each pair has the spelling's `_Term`, and the substrings that `_plain_forms` returns for it.
    """
    terms = []
    for spelling in _spellings(identity(rule.text)):
        letters = _letters(spelling)
        edged = letters.places and (letters.places[0] or letters.places[-1] + 1 < len(spelling))
        literal = spelling if edged and len(letters.text) <= _LITERAL_UP_TO else ""
        plain_forms = _plain_forms(rule, letters) if isinstance(rule, Block) and not literal else []
        terms.append((_Term(rule, letters, literal), plain_forms))
    return terms


def _letters(text: str) -> _Letters:
    gaps, places, gap, unspaced = [], [], Gap.SPACE, False
    for place, char in enumerate(text):
        role = role_of(char)
        if role is Role.SPACE:
            gap = Gap.SPACE
        elif role is Role.PUNCTUATION:
            gap = max(gap, Gap.OPTIONAL)
        else:
            gaps.append(Gap.OPTIONAL if unspaced or role is Role.UNSPACED else gap)
            places.append(place)
            gap, unspaced = Gap.NONE, role is Role.UNSPACED
    return _Letters("".join([text[place] for place in places]), [*gaps, Gap.SPACE], places)


def _spellings(term: str) -> set[str]:
    """Return the spellings that a term matches: the term itself and, if it has several words, its unaccented form.

    A term of several words is rarely ambiguous when its accents are removed, but a single word often is. For example,
    "buoi" may stand for an obscenity or for "bưởi", which is a fruit.
    """
    if " " not in term or term.isascii():
        return {term}
    return {term, normalize("NFC", _ACCENTS.sub("", normalize("NFD", term))).replace("đ", "d")}


def _plain_forms(rule: Block | Allow, letters: _Letters) -> list[str]:
    """Return the substrings that `Blocklist.blocking` searches for, to find a term in a plain phrase (see `_PLAIN`).

    A phrase can have a space or nothing where the term has punctuation, so a whole-word block of "e-cig" gives " ecig "
    and " e cig ". If the term has punctuation in more than four places, only some of the combinations are returned.
    """
    forms = [letters.text[:1]]
    for letter, gap in zip(letters.text[1:], letters.gaps[1:], strict=False):
        joined, parted = [form + letter for form in forms], [f"{form} {letter}" for form in forms]
        forms = (joined, joined + parted if len(forms) < 16 else [joined[0], parted[-1]], parted)[gap]
    padding = {"word": " {} ", "exact": "\0 {} \0"}.get(rule.mode, "{}")
    return [padding.format(form) for form in forms if form and _PLAIN.fullmatch(form)]
