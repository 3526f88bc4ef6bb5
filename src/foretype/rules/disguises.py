"""Finding the searches that have a blocked term in another spelling, which we call a *disguise*.

Shoppers type "battle field" and "battlefeild" as well as "battlefield". While the right spelling is shown, these are
merged into it. Without this module, blocking it would fill the list with them instead.

A search is respelt towards the blocked terms, and the `Blocklist` then judges the result. Spelling alone proves little:
the brand "grohe" is one letter from "grope", which is in published blocklists. So, as with variants, the blocked
spelling must also be the one that most people search for. Only builds do this, so it costs a keystroke nothing.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import Allow, Block
from foretype.text import identity, misspelling
from foretype.text.inflection import stem

_MOST_PIECES = 6  # a term is found if it was typed as at most this many words
_REMEMBERED = 1 << 17  # how many results are cached, because the fresh index checks its phrases at every write
_WORDS = re.compile(r"\d+|[^\d\s!-/:-@\[-`{-~]+").findall  # numbers, and what is between them and ASCII punctuation


class Likeness(NamedTuple):
    """How a search resembles a blocked term."""

    rule: Block
    is_misspelt: bool  # false if only its spaces differ

    def is_disguise(self, score: float, blocked_scores: Mapping[str, float]) -> bool:
        """Return whether the term is popular enough for a search with this score to be taken for it."""
        rarer = misspelling.RARER_SPELLING if self.is_misspelt else 1
        return blocked_scores.get(self.rule.text, 0) > rarer * score


def scores_by_term(blocked: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Add up the scores of blocked phrases, for each rule's text."""
    scores: dict[str, float] = {}
    for term, score in blocked:
        scores[term] = scores.get(term, 0) + score
    return scores


class Disguises:
    """Finds the phrases that a `Blocklist` lets pass, but would block if they were spelt as its terms are."""

    def __init__(self, blocklist: Blocklist, language: str | None) -> None:
        self._blocklist, self._language = blocklist, language
        self._corrected = lru_cache(_REMEMBERED)(self._correction)
        self.likeness = lru_cache(_REMEMBERED)(self._likeness)

    def suspected(self, ident: str, phrase: object) -> Likeness | None:
        """Return a phrase's likeness to a blocked term. What the owner imported or sells is never a disguise."""
        is_searched = getattr(phrase, "source", "") in ("searches", "browsers")
        return self.likeness(ident) if is_searched and self._terms else None

    def _likeness(self, ident: str) -> Likeness | None:
        words = [self._corrected(word) for word in _WORDS(ident)]
        if not self._find_terms.find_matches_as_indexes("".join(words)):
            return None
        for is_misspelt, spelling in enumerate((_WORDS(ident), words)):
            respelt, at = [], 0
            while at < len(spelling):
                text, at = self._respelt_from(spelling, at)
                respelt.append(text)
            if rule := self._blocklist.blocking(" ".join(respelt)):
                return Likeness(rule, bool(is_misspelt))
        return None

    def _respelt_from(self, words: list[str], start: int) -> tuple[str, int]:
        """Return the longest allowed or blocked term that starts here, or else the word, and where that ends."""
        for end in range(min(start + _MOST_PIECES, len(words)), start, -1):
            if (spaced := " ".join(words[start:end])) in self._allowed:
                return spaced, end
            if term := self._terms.get("".join(words[start:end])):
                return term, end
        return words[start], start + 1

    def _correction(self, word: str) -> str:
        """Return the word of a blocked term that this word is a misspelling of, or else the word itself."""
        if not misspelling.may_be_misspelt(word) or word in self._known or not (near := self._near.to(word)):
            return word
        return word if misspelling.is_a_word(stem(word), self._language) else min(near)

    @cached_property
    def _terms(self) -> dict[str, str]:
        """The blocked terms that are long enough to be recognised in disguise, by their letters and digits."""
        blocks = (rule for rule in self._blocklist.rules if isinstance(rule, Block) and rule.mode != "regex")
        terms = {"".join(_WORDS(ident)): ident for rule in blocks if (ident := identity(rule.text))}
        return {letters: ident for letters, ident in terms.items() if len(letters) >= misspelling.SHORTEST_MISSPELT}

    @cached_property
    def _allowed(self) -> set[str]:
        return {" ".join(_WORDS(identity(rule.text))) for rule in self._blocklist.rules if isinstance(rule, Allow)}

    @cached_property
    def _known(self) -> set[str]:
        return {word for text in (*self._allowed, *self._terms.values()) for word in _WORDS(text)}

    @cached_property
    def _near(self) -> misspelling.NearWords:
        words = {word for term in self._terms.values() for word in _WORDS(term) if misspelling.may_be_misspelt(word)}
        return misspelling.NearWords(sorted(words) if misspelling.has_dictionary(self._language) else ())

    @cached_property
    def _find_terms(self) -> AhoCorasick:
        return AhoCorasick(list(self._terms))
