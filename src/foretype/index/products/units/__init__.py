"""Learns from a catalogue's titles where names begin and end. Catalogue phrases are cut at these places, and so are
composed suggestions.

                Voltra   18-Volt   Heavy   Duty   Hammer   Drill   in   Red
    filler               x                                         x
    begins      x                  x              x        x            x
    tied                                   x
    closes      x                          x               x            x
    names                                         x        x

Filler (see `filler.py`) parts a clause into *stretches*, and a stretch is cut into *units*, such as "heavy duty". The
evidence is where titles themselves start and stop. "Duty" never starts a stretch, so no unit *begins* with it. "Heavy"
is nearly always followed by it, so the two are *tied*. "Hammer" seldom ends a clause, so it doesn't *close* a
suggestion.

English puts the product's own name at the end of the title's first clause, and Vietnamese at its start. `clauses.py`
tells which a catalogue does, and `name_last.py` or `name_first.py` then makes the cuts.
"""

import numpy as np

from foretype.index.products._terms import BEGINS, CLOSES, FILLER, NAMES, NOUN, SIZE, TIED
from foretype.index.products.units import name_first, name_last
from foretype.index.products.units.clauses import Clauses, Cuts
from foretype.index.products.units.counting import after
from foretype.index.write.packing import Numbers


def cuts_of(clauses: Clauses) -> Cuts:
    return name_last.cuts(clauses) if clauses.name_comes_last else name_first.cuts(clauses)


def flags_of(clauses: Clauses) -> Numbers:
    """Return each entry's flags for the composer, as `_terms.pxd` numbers them."""
    counts, filler, cuts = clauses.counts, clauses.filler, cuts_of(clauses)
    begins, closes = cuts.begins | filler.number, cuts.closes | filler.ends_size
    if clauses.name_comes_last:
        # A shopper may type a word that stands alone elsewhere, such as "steel", wherever this title has it.
        begins |= cuts.tied & (2 * counts.together < counts.alone)
        closes |= cuts.may_close & ~after(cuts.tied)
    flagged = {
        FILLER: filler.every,
        SIZE: filler.size,
        BEGINS: begins,
        CLOSES: closes,
        NAMES: cuts.names,
        NOUN: cuts.nouns,
        TIED: cuts.tied | filler.misspelt,
    }
    return np.asarray(sum(entries * np.uint16(flag) for flag, entries in flagged.items()))
