"""Finds the phrases that are variants of one another, so that they take one place in a list.

    spaces and punctuation    t-shirt, t shirt, tshirt         but not   1/2 inch, 12 inch
    singular and plural       table lamp, table lamps
    a numeral spelt out       battlefield 3, battlefield iii
    accents left out          crème brûlée, creme brulee       but not   son, sơn, which is a single word
    a much rarer misspelling  vacuum cleaner, vaccum cleaner   but not   dress shirt, dress skirt
    a much rarer word order   leather sofa, sofa leather       but not   milk chocolate, chocolate milk

Variants make a *family*. Every member stays in the index, so that typing any of them finds the family, and each has the
family's total score. The search lists only the first member that matches (see `index/_hits.pyx`), with the text of the
best one. A singular or a plural keeps its own text, so "glasse" finds glasses and not glass.

The work grows in step with the phrases. First `misspellings` maps the rare words to the common ones. Then `bucket`
gives the same value to any two phrases that could be variants, and `merged` compares only the phrases within one
bucket.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from rapidfuzz.distance import OSA

from foretype.index import Phrase
from foretype.index.phrases import SOURCES, LearntPhrase, Merged
from foretype.learn.scoring import Decisions
from foretype.learn.searches.clicks import added_up
from foretype.text import identity, key
from foretype.text._fold import letters
from foretype.text.inflection import stem
from foretype.text.misspelling import may_be_misspelt, misspellings

RARER_ORDER = 5  # another order of the words is merged only if the phrase has over this many times its demand
FAMILIES_TRIED = 16  # a phrase is compared with at most this many of the best families in its bucket
MAX_MEMBERS = 100  # this bounds the size of a `Merged`, and the work when one member changes

# A phrase's *words* are its runs of letters, and its numbers with their punctuation.
_WORDS = re.compile(r"\d+(?:[^\w ] ?\d+)*|[^\d ]+").findall
# After a phrase's first word, these are the same as their digits. "One", "v" and "x" are too often something else.
_NUMERALS = {"two": "2", "ii": "2", "three": "3", "iii": "3", "four": "4", "iv": "4", "five": "5"}
_APOSTROPHES = re.compile("['’]")
_KANA = re.compile("[\u3041-\u30ff]").search
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def word_demand(phrase: Phrase) -> Iterator[tuple[str, tuple[float, bool]]]:
    """Yield each word that could be misspelt, with the phrase's score and whether the owner vouches for it."""
    is_vouched = _source(phrase) in ("phrases", "catalogue")
    return ((stem(word), (phrase.weight, is_vouched)) for word in _words(phrase.text) if may_be_misspelt(word))


def add_demand(one: tuple[float, bool], other: tuple[float, bool]) -> tuple[float, bool]:
    return one[0] + other[0], one[1] or other[1]


@dataclass(frozen=True)
class Merger:
    """Merges the variants in one collection."""

    corrections: Mapping[str, str] = field(default_factory=dict)  # from `misspellings`
    spelt: Collection[str] = frozenset()  # the identities of the phrases whose spelling the owner has set
    apart: Collection[frozenset[str]] = frozenset()  # the sets of identities that the owner keeps apart

    @classmethod
    def of(cls, phrases: Iterable[Phrase], language: str | None, decisions: Decisions) -> "Merger":
        demand: dict[str, tuple[float, bool]] = {}
        for phrase in phrases:
            for word, its in word_demand(phrase):
                demand[word] = add_demand(demand[word], its) if word in demand else its
        return cls(misspellings(demand, language), set(decisions.spellings), decisions.apart)

    def bucket(self, text: str) -> str:
        """Return the text's letters in sorted order, once its words are corrected and in the singular."""
        return "".join(sorted("".join(self._corrected(text)).replace("s", "")))

    def merged(self, bucket: Iterable[Phrase]) -> Iterator[Phrase]:
        """Yield the phrases of one bucket, with `merged` set on each one that is a member of a family."""
        families: list[list[Phrase]] = []
        for phrase in sorted(bucket, key=self._priority):
            is_free = may_merge(phrase) and identity(phrase.text) not in self.spelt
            family = next((each for each in families[:FAMILIES_TRIED] if is_free and self._admits(each, phrase)), None)
            if family:
                family.append(phrase)
            else:
                families.append([phrase])
        for family in families:
            yield from _as_members(family) if needs_merging(family) else family

    def all_merged(self, phrases: Iterable[Phrase]) -> list[Phrase]:
        """Merge some phrases that fit in memory, and return them in order of identity."""
        buckets = defaultdict(list)
        for phrase in phrases:
            buckets[self.bucket(phrase.text)].append(phrase)
        found = (
            each for bucket in buckets.values() for each in (self.merged(bucket) if needs_merging(bucket) else bucket)
        )
        return sorted(found, key=lambda each: identity(each.text))

    def says_the_same(self, one: str, other: str) -> bool:
        """Return whether two texts differ only in spaces, punctuation, number, accents left out and misspellings."""
        return _accents_agree(identity(one), identity(other)) and not {
            _run_together(each) for each in (self._corrected(one), _words(one))
        }.isdisjoint(_run_together(each) for each in (self._corrected(other), _words(other)))

    def _corrected(self, text: str) -> list[str]:
        first, *rest = [self.corrections.get(word, word) for word in map(stem, _words(text))] or [""]
        return [first, *(_NUMERALS.get(word, word) for word in rest)] if first else []

    def _priority(self, phrase: Phrase) -> tuple[object, ...]:
        """Rank a bucket's phrases by their claim to be the one that is shown."""
        ident, source = identity(phrase.text), SOURCES.index(_source(phrase))
        is_misspelt = any(stem(word) in self.corrections for word in _words(ident))
        return (
            source > 0,
            ident not in self.spelt,
            source,
            getattr(phrase, "unnamed", False),
            is_misspelt or "_" in ident,
            -phrase.weight,
            ident,
        )

    def _admits(self, family: Sequence[Phrase], phrase: Phrase) -> bool:
        best, ident = family[0], identity(phrase.text)
        if len(family) == MAX_MEMBERS or not all(_accents_agree(identity(each.text), ident) for each in family):
            return False
        if any(ident in kept and any(identity(each.text) in kept for each in family) for kept in self.apart):
            return False
        if self.says_the_same(best.text, ident):
            return True
        is_rare = RARER_ORDER * phrase.weight < sum(each.weight for each in family)
        ours, theirs = self._corrected(best.text), self._corrected(ident)
        return is_rare and sorted(ours) == sorted(theirs) and _numbers(ours) == _numbers(theirs)


def may_merge(phrase: Phrase) -> bool:
    """Return False for a phrase that the owner imported, which is never merged into another."""
    return _source(phrase) != "phrases"


def needs_merging(phrases: Sequence[Phrase]) -> bool:
    """Return whether there are several phrases, or there is one that is shown with another text."""
    return len(phrases) > 1 or _shown(phrases[0]) is not phrases[0].text


def may_be_variants(one: str, other: str) -> bool:
    """Return whether two texts are alike enough that demand could make them variants."""
    ours, theirs = ([stem(word) for word in _words(each)] for each in (one, other))
    return sorted(ours) == sorted(theirs) or OSA.distance("".join(ours), "".join(theirs), score_cutoff=2) <= 2


def unmerged(phrase: LearntPhrase) -> LearntPhrase:
    """Return a member of a family as it was before it was merged."""
    if not (own := phrase.merged):
        return phrase
    data = None if own.stands_in else phrase.data
    return replace(
        phrase, weight=own.weight, source=own.source, clicks=own.clicks, minor=own.minor, data=data, merged=None
    )


def _as_members(family: Sequence[Phrase]) -> Iterator[Phrase]:
    members = [
        each
        if isinstance(each, LearntPhrase)
        else LearntPhrase(each.text, each.weight, each.readings, each.categories, each.data)
        for each in family
    ]
    best, total = members[0], math.fsum(each.weight for each in members)
    shown = _shown(best)
    clicks = added_up(click for each in members for click in each.clicks)
    is_minor = all(each.minor for each in members)
    is_trending, others = any(each.trending for each in members), tuple(each.text for each in members[1:])
    for each in members:
        stands_in = each.text != shown and not _differs_in_number(each.text, shown)
        own = each.weight, each.source, each.clicks, each.minor
        merged = Merged(shown, stands_in, others if each is best else (), *own)
        # The others rank just below the best, so that the best is listed whenever it matches as well as they do.
        weight = total if each is best else math.nextafter(total, 0)
        listed_as = best if stands_in else each
        yield replace(
            each,
            weight=weight,
            data=listed_as.data,
            source=listed_as.source,
            approved=listed_as.approved,
            trending=is_trending,
            clicks=clicks,
            minor=is_minor,
            merged=merged,
        )


def _shown(phrase: Phrase) -> str:
    """Return a phrase's text, but with spaces if it is a search that came from a link, such as "red_wool_scarf"."""
    is_link = phrase.text.count("_") > 1 and " " not in phrase.text and may_merge(phrase)
    return " ".join(phrase.text.replace("_", " ").split()) if is_link else phrase.text


def _words(text: str) -> list[str]:
    found: list[str] = _WORDS(key(_APOSTROPHES.sub("", text)))
    return found


def _source(phrase: Phrase) -> str:
    return phrase.source if isinstance(phrase, LearntPhrase) else "phrases"


def _run_together(words: Sequence[str]) -> str:
    """Join words with no spaces, except between two numbers."""
    return "".join(
        " " * (at > 0 and word[0].isdecimal() and words[at - 1][-1].isdecimal()) + word for at, word in enumerate(words)
    )


def _numbers(words: Sequence[str]) -> list[str]:
    return [word for word in words if word[0].isdecimal()]


def _differs_in_number(one: str, other: str) -> bool:
    """Return whether two texts differ only in that the last word is singular in one and plural in the other."""
    (start, _, last), (other_start, _, other_last) = (identity(each).rpartition(" ") for each in (one, other))
    return start == other_start and stem(last) == stem(other_last)


def _accents_agree(one: str, other: str) -> bool:
    """Return whether two identities have the same accents, or have several words and one of them has none.

    The marks on kana are never left out, so they must be the same.
    """
    if one.isascii() and other.isascii():
        return True
    accented = [
        sorted(char for char in _NOT_LETTERS.sub("", each) if any(accents for _, accents in letters(char)[:1]))
        for each in (one, other)
    ]
    return accented[0] == accented[1] or (not all(accented) and " " in one and " " in other and not _KANA(one))
