"""Finding the searches that have a blocked term in another spelling, which we call a *disguise*.

Shoppers type "battle field" and "battlefeild" as well as "battlefield". While the right spelling is shown, these are
merged into it. Without this module, blocking it would fill the list with them instead.

A run of words that resembles a term is replaced by it, and the `Blocklist` judges the result. That alone proves little:
the brand "grohe" is one letter from "grope", which is in published blocklists. So, as with variants, the blocked
spelling must also be the one that most people search for. Only builds do this, so it costs a keystroke nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import Allow, Block
from foretype.text import identity
from foretype.text.inflection import stem
from foretype.text.misspelling import RARER_SPELLING, SHORTEST_MISSPELT, has_dictionary, is_a_word, may_be_misspelt

_MOST_PIECES = 6  # a term is found if it was typed as at most this many pieces
_REMEMBERED = 1 << 17  # how many results are cached, because the fresh index checks its phrases at every write
# A text's *pieces* are its numbers, and what is between its numbers, spaces and ASCII punctuation.
_PIECES = re.compile(r"\d+|[^\d\s!-/:-@\[-`{-~]+")
_DIGITS = re.compile(r"\d").findall


class Likeness(NamedTuple):
    """How a search resembles a blocked term."""

    rule: Block
    is_misspelt: bool  # false if only its spaces differ


def disguised(likenesses: Iterable[Likeness], score: float, blocked_scores: Mapping[str, float]) -> bool:
    """Return whether one of the terms is popular enough for a search with this score to be taken for it."""
    return any(
        blocked_scores.get(rule.text, 0) > score * (RARER_SPELLING if is_misspelt else 1)
        for rule, is_misspelt in likenesses
    )


def scores_by_term(blocked: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Add up the scores of blocked phrases, each of which is given with the text of the rule that blocks it."""
    scores: dict[str, float] = {}
    for term, score in blocked:
        scores[term] = scores.get(term, 0) + score
    return scores


class Disguises:
    """Finds the phrases that a `Blocklist` lets pass, but would block if they were spelt as its terms are."""

    def __init__(self, blocklist: Blocklist, language: str | None) -> None:
        self._blocklist, self._language = blocklist, language
        self._is_unknown = lru_cache(_REMEMBERED)(self._is_not_a_word)
        self.likenesses = lru_cache(_REMEMBERED)(lambda ident: tuple(self._likenesses(ident)))

    def suspected(self, ident: str, phrase: object) -> tuple[Likeness, ...]:
        """Return a phrase's likenesses to blocked terms. What the owner imported or sells is never a disguise."""
        is_searched = getattr(phrase, "source", "") in ("searches", "browsers")
        return self.likenesses(ident) if is_searched and self._terms else ()

    def _likenesses(self, ident: str) -> Iterator[Likeness]:
        pieces = _PIECES.findall(ident)
        unknown = {piece for piece in pieces if self._is_unknown(piece)}
        for start in range(len(pieces)):
            for end in range(start + 1, min(start + _MOST_PIECES, len(pieces)) + 1):
                run = pieces[start:end]
                for term, is_misspelt in self._terms_like("".join(run), unknown.intersection(run)):
                    if rule := self._blocking_instead(ident, start, end, term):
                        yield Likeness(rule, is_misspelt)

    def _terms_like(self, letters: str, unknown: set[str]) -> Iterator[tuple[str, bool]]:
        """Yield the terms that have these letters, and those that are one typo away in one of the `unknown` words."""
        for term in self._terms.get(letters, ()):
            yield term, False
        for length in range(len(letters) - 1, len(letters) + 2) if unknown else ():
            choices = self._by_shape.get((letters[0], length), ())
            for near, typos, _ in process.extract_iter(letters, choices, scorer=OSA.distance, score_cutoff=1):
                if typos and _DIGITS(near) == _DIGITS(letters):
                    yield from ((term, True) for term in self._terms[near] if unknown - set(_PIECES.findall(term)))

    def _blocking_instead(self, ident: str, start: int, end: int, term: str) -> Block | None:
        """Return the rule that would block a phrase if it had `term` instead of its pieces from `start` to `end`."""
        found = list(_PIECES.finditer(ident))
        first, last = found[start], found[end - 1]
        before, after = ident[: first.start()], ident[last.end() :]
        # "battlefield3" has the word "battlefield", but "galaxy s24" doesn't have "galaxy s".
        if any(
            side.isalnum() and len(piece[0]) < SHORTEST_MISSPELT
            for side, piece in ((before[-1:], first), (after[:1], last))
        ):
            return None
        around = (
            found[one:other] for one, other in combinations(range(len(found) + 1), 2) if one <= start < end <= other
        )
        if self._allowed and any(tuple(piece[0] for piece in each) in self._allowed for each in around):
            return None
        return self._blocklist.blocking(f"{before.rstrip()} {term} {after.lstrip()}".strip())

    def _is_not_a_word(self, piece: str) -> bool:
        language = self._language
        return bool(has_dictionary(language) and may_be_misspelt(piece)) and not is_a_word(stem(piece), language)

    @cached_property
    def _terms(self) -> Mapping[str, list[str]]:
        """The blocked terms that are long enough to be recognised in disguise, by their pieces run together."""
        terms = defaultdict(list)
        for rule in self._blocklist.rules:
            if isinstance(rule, Block) and rule.mode != "regex":
                ident = identity(rule.text)
                terms["".join(_PIECES.findall(ident))].append(ident)
        return {letters: idents for letters, idents in terms.items() if len(letters) >= SHORTEST_MISSPELT}

    @cached_property
    def _by_shape(self) -> Mapping[tuple[str, int], list[str]]:
        """The keys of `_terms`, by their first letter and length."""
        found = defaultdict(list)
        for letters in self._terms:
            found[letters[0], len(letters)].append(letters)
        return found

    @cached_property
    def _allowed(self) -> set[tuple[str, ...]]:
        allows = (rule for rule in self._blocklist.rules if isinstance(rule, Allow))
        return {tuple(_PIECES.findall(identity(rule.text))) for rule in allows}
