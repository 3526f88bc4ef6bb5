"""The `Phrase` that callers give to the index, its limits, and the merging of phrases that have the same identity."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from operator import itemgetter
from typing import Any

import msgspec

from foretype.index._tables import APPROVED_TRAIT, MINOR_TRAIT, SOURCE_SHIFT, TRENDING_TRAIT, UNNAMED_TRAIT
from foretype.text import display, identity

MAX_PHRASE_LENGTH = 1000  # the most characters in a phrase, a reading or a category
MAX_TYPED_LENGTH = 256  # the most characters of input; longer input matches nothing
MAX_CATEGORIES = 32  # the most categories that one phrase may have; each of them makes the index larger
MAX_OWN_READINGS = 16  # the index ignores any owner-supplied readings of a phrase beyond this many
MAX_DATA_BYTES = 4096  # the most bytes of JSON data on a phrase; the data is sent in every reply that has the phrase
# The values of a phrase's `source`. If a phrase came from several of them, its `source` is the earliest in this list.
SOURCES = ("phrases", "catalogue", "searches", "browsers")

# For each product that was clicked after a search: its `id_hash`, the weight of its clicks, and whether it is *proven*.
# A product is proven if the trusted people who clicked it pass the floor. It is then listed for that search even if
# it has none of the search's words, as "Modern Warfare 3" has none of "mw3".
Clicks = tuple[tuple[int, float, bool], ...]


class Phrase(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """A text that can be suggested. Within a tier, phrases with a higher weight come first."""

    text: str
    weight: float = 1
    readings: Sequence[str] = ()
    categories: Sequence[str] = ()
    data: Mapping[str, Any] | None = None


class Merged(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """Says that a phrase is one of a *family* of variants, which take one place in a list (see `learn/variants.py`)."""

    family: str  # the text of the member that is shown
    stands_in: bool  # whether this member, when it matches, is listed with the family's text instead of its own
    others: tuple[str, ...]  # for the member that is shown, the texts of the rest
    # Every member is indexed with the score, source and clicks of the whole family. These are its own.
    weight: float
    source: str
    clicks: Clicks
    minor: bool


class LearntPhrase(Phrase, frozen=True, gc=False):
    """A phrase that has been scored for a build. The inherited field `weight` holds the score."""

    source: str = "phrases"
    trending: bool = False
    # True if the owner approved a phrase that only browsers have searched for. Such a phrase needs approval before it
    # is suggested for an empty search box.
    approved: bool = False
    clicks: Clicks = ()
    minor: bool = False  # true for a phrase from the catalogue that few products have, and that nobody searches for
    merged: Merged | None = None
    # True if the phrase passes the floor only on searches that name nobody, which one crawler could have made. Such a
    # phrase is never shown in place of a variant that people have searched for.
    unnamed: bool = False

    @property
    def traits(self) -> int:
        """Return `source` and the flags packed into one number, as the index file stores them."""
        source = SOURCES.index(self.source) << SOURCE_SHIFT
        doubts = UNNAMED_TRAIT * self.unnamed | MINOR_TRAIT * self.minor
        return doubts | APPROVED_TRAIT * self.approved | source | TRENDING_TRAIT * self.trending


class UnusablePhraseError(ValueError):
    """A phrase can't be indexed. `reason` says why, without quoting the phrase."""

    def __init__(self, text: object, reason: str) -> None:
        super().__init__(f"Can't index {text!r:.60}: {reason}.")
        self.reason = reason


class PhraseSet:
    """A set that merges phrases which have the same identity.

    The weights of merged phrases are added, and the spelling with the most weight is shown. For example, "iPhone" with
    weight 5 and "iphone" with weight 2 become "iPhone" with weight 7.
    """

    def __init__(self, phrases: Iterable[Phrase] = ()) -> None:
        self.by_identity: dict[str, Phrase] = {}
        # Maps an identity to {spelling: weight}, such as {"iPhone": 5, "iphone": 2}. Only the identities that have
        # several spellings are listed.
        self._spellings: dict[str, dict[str, float]] = {}
        for phrase in phrases:
            self.add(phrase)

    def __len__(self) -> int:
        return len(self.by_identity)

    def add(self, phrase: Phrase) -> None:
        """Add or merge a phrase. If it can't be indexed, raise `UnusablePhraseError` and leave the set unchanged."""
        phrase = _tidy(phrase)
        ident = identity(phrase.text)
        if not ident:
            raise UnusablePhraseError(phrase.text, "the text is blank")
        if ident == phrase.text:
            ident = phrase.text  # keep only one copy of the string in memory
        earlier = self.by_identity.get(ident)
        self.by_identity[ident] = phrase if earlier is None else self._merge(ident, earlier, phrase)

    def in_order(self) -> Iterable[tuple[str, Phrase]]:
        """Return the (identity, phrase) pairs, sorted by identity."""
        return sorted(self.by_identity.items(), key=itemgetter(0))

    def spellings(self) -> Iterator[tuple[str, Phrase]]:
        """Yield an (identity, phrase) pair for each spelling, with that spelling's own weight, sorted by identity.

        Adding the yielded phrases to an empty `PhraseSet` recreates this one. For each identity, the spelling that is
        shown comes first, and carries the readings, categories and data.
        """
        for ident, phrase in self.in_order():
            weights = self._spellings.get(ident)
            yield ident, msgspec.structs.replace(phrase, weight=weights[phrase.text]) if weights else phrase
            if weights:
                yield from ((ident, Phrase(*other)) for other in weights.items() if other[0] != phrase.text)

    def _merge(self, ident: str, earlier: Phrase, later: Phrase) -> Phrase:
        spellings = self._spellings.get(ident) or {earlier.text: earlier.weight}
        weight = spellings.get(later.text, 0) + later.weight
        heavier, lighter = (later, earlier) if weight > spellings[earlier.text] else (earlier, later)
        merged = Phrase(
            heavier.text,
            earlier.weight + later.weight,
            _distinct([*earlier.readings, *later.readings]),
            _distinct([*earlier.categories, *later.categories]),
            {**lighter.data, **heavier.data} if heavier.data and lighter.data else heavier.data or lighter.data,
        )
        _check_totals(merged)
        spellings[later.text] = weight
        if len(spellings) > 1:
            self._spellings[ident] = spellings
        return merged


def _tidy(phrase: Phrase) -> Phrase:
    """Validate a phrase, and return a copy with its text tidied and without repeated readings or categories."""
    text = phrase.text
    if not isinstance(text, str):
        raise UnusablePhraseError(text, "the text is not a string")
    if isinstance(phrase.readings, str) or isinstance(phrase.categories, str):
        raise UnusablePhraseError(text, "readings and categories must be lists, not strings")
    for string in (text, *phrase.readings, *phrase.categories):
        if len(string) > MAX_PHRASE_LENGTH:
            raise UnusablePhraseError(text, f"the text is over {MAX_PHRASE_LENGTH:,} characters")
        if not string.isprintable() and any("\ud800" <= char <= "\udfff" for char in string):
            raise UnusablePhraseError(text, "the text holds half of a surrogate pair")
    try:
        weight = float(phrase.weight)
    except (TypeError, ValueError, OverflowError):
        raise UnusablePhraseError(text, "the weight is not a number") from None
    if phrase.data and len(msgspec.json.encode(phrase.data)) > MAX_DATA_BYTES:
        raise UnusablePhraseError(text, f"the data is over {MAX_DATA_BYTES:,} bytes")
    tidy = Phrase(display(text), weight, _distinct(phrase.readings), _distinct(phrase.categories), phrase.data)
    _check_totals(tidy)
    return tidy


def _check_totals(phrase: Phrase) -> None:
    if not 0 <= phrase.weight < inf:
        raise UnusablePhraseError(phrase.text, "the weight is negative or not finite")
    if len(phrase.categories) > MAX_CATEGORIES:
        raise UnusablePhraseError(phrase.text, f"the phrase has over {MAX_CATEGORIES} categories")


def _distinct(texts: Sequence[str]) -> tuple[str, ...]:
    """Return the texts tidied by `display`, leaving out blanks, and keeping only the first with each identity."""
    if not texts:
        return ()
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(identity(text), display(text))
    first.pop("", None)
    return tuple(first.values())
