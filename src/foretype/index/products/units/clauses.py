"""Finds the stretches and the main clause of each title, and whether a catalogue's names come first or last."""

from typing import NamedTuple

import numpy as np

from foretype.index.products.units.counting import Counts, Flags, Shares, after, before
from foretype.index.products.units.filler import Filler
from foretype.index.write.packing import Numbers

# A *tie* is the normalised mutual information of two neighbouring terms. They may always be parted if it is below the
# first figure. If it is above the second, they are parted only where titles often end.
LOOSE_TIE, FIRM_TIE = 0.2, 0.55
# If names come last, the same few terms end most first clauses. So names are taken to come last if knowing a term
# explains at least this share of the variance in whether it ends a first clause.
LAST_FROM = 0.35
# In these languages a name comes first, even if a few colours or sizes happen to end most of a small shop's titles.
NAME_FIRST = ("ar", "es", "fr", "id", "it", "pt", "th", "vi")


class Cuts(NamedTuple):
    """Where the units and the names are. Each field has a flag for each entry."""

    begins: Flags
    closes: Flags
    may_close: Flags  # the term closes in other titles, although perhaps not after this one's previous term
    tied: Flags  # the term before needs this one
    names: Flags  # a short form of the product's own name
    heads: Flags  # the last term of that name. This field and the next two are all false if names come first.
    nouns: Flags  # the term is often a head, and means something by itself
    vague: Flags  # the term is often a head, but means little by itself, as "kit" does


class Clauses:
    """The clauses of some products. Product i has `entries[starts[i]:starts[i + 1]]` (see `_entries.pyx`)."""

    def __init__(self, entries: Numbers, starts: Numbers, texts: list[str], language: str | None) -> None:
        self.counts = counts = Counts(entries, texts)
        self.filler = filler = Filler(counts, language)
        self.starts, self.words = starts, ~filler.every
        self.firsts: Flags = self.words & (counts.opens | before(filler.every))  # these start a stretch
        self.lasts: Flags = self.words & after(counts.opens | filler.every, True)
        self.is_pair: Flags = self.words & ~self.firsts  # these follow a term of the same stretch
        # These end a stretch in a way that shows that they can end a name. A number after a term, as in "size 42",
        # doesn't.
        self.stops: Flags = self.lasts & after(counts.opens | filler.small | filler.talk, True)
        self.main, self.naming = self._main_clauses()
        self.openers, _ = self.bounds(self.main, self.words)
        self.naming_firsts, self.naming_lasts = self.bounds(self.naming, self.words)
        self.name_comes_last = language not in NAME_FIRST and self._explained(self.naming_lasts) >= LAST_FROM

    def ties(self) -> Shares:
        """Return the tie between each entry and the one before it."""
        counts, total = self.counts, np.float32(len(self.words) + 2)
        together = np.maximum(counts.together, 1)
        ties: Shares = np.log(together * total / (counts.alone * before(counts.alone, 1))) / np.log(total / together)
        ties[~self.is_pair | (together < 2)] = 0
        return ties

    def bounds(self, clauses: Flags, usable: Flags) -> tuple[Flags, Flags]:
        """Return the first and the last `usable` entry of each of some clauses, up to any word such as "for"."""
        parts = self.counts.opens | self.filler.parts
        pieces = np.cumsum(parts, dtype=np.int32) - 1
        inside = np.flatnonzero(self.counts.opens[parts][pieces] & clauses & usable)
        firsts, lasts = np.zeros((2, len(parts)), bool)
        firsts[inside[np.diff(pieces[inside], prepend=-1) != 0]] = True
        lasts[inside[np.diff(pieces[inside], append=-1) != 0]] = True
        return firsts, lasts

    def begin_and_close(self, begins: Flags, closes: Flags) -> tuple[Flags, Flags]:
        """Correct some cuts: none is beside a small word inside a name, or inside a brand or a category."""
        glue, in_title = self.filler.glue, self.counts.in_title
        usable = self.words & ~glue
        return usable & (begins | self.firsts) & ~before(glue), usable & np.where(
            in_title, closes, self.lasts
        ) & ~after(glue)

    def _main_clauses(self) -> tuple[Flags, Flags]:
        """Return the entries of each title's main clauses, and of the one among them that has the product's name.

        The main clause is the first. But that may be only a *label*, such as a brand, if it is one term, or is a few
        that other titles have too. The next clause then counts as well.
        """
        firsts = np.flatnonzero(self.counts.opens)
        lengths = np.diff(firsts, append=len(self.words))
        is_first = np.isin(firsts, self.starts)
        ends = np.zeros(len(self.words), bool)
        ends[(firsts + lengths - 1)[is_first]] = True
        is_label = (lengths == 1) | ((lengths <= 3) & (self.counts.of_pairs(ends)[firsts + lengths - 1] > 1))
        is_label &= is_first & after(self.counts.in_title[firsts] & ~is_first)
        is_usual = 2 * (is_label & after(lengths > 1)).sum() > is_first.sum()  # as in "Brand - Name - Colour"
        is_label &= after(lengths > 1) | is_usual
        is_only_label = is_label & ((lengths == 1) | is_usual)
        return (
            np.repeat(is_first | before(is_label), lengths),
            np.repeat(is_first & ~is_only_label | before(is_only_label), lengths),
        )

    def _explained(self, flags: Flags) -> float:
        """Return the share of the variance in `flags` that the other entries with the same term explain."""
        usable = self.words & self.counts.in_title
        if not flags.any() or flags[usable].all():
            return 0
        mean = flags[usable].mean()
        guesses = (self.counts.of_terms(flags) - flags + mean) / self.counts.alone
        return float(1 - np.square(flags - guesses)[usable].mean() / (mean * (1 - mean)))
