"""Finds the *filler* in a catalogue's titles: the terms that are no part of a product's name.

    Voltra   18-Volt   Drill   ZX-4410   for   Wood,   Free   Shipping
             size              code      small         sales talk

Small words and sales talk are listed in `text/small_words.py`. Units and model numbers are learnt from the titles.
"""

import re
from collections import Counter

import numpy as np

from foretype.index.products.units.counting import Counts, Flags, after, before
from foretype.text.inflection import other_units, stem
from foretype.text.misspelling import may_be_misspelt, misspellings
from foretype.text.small_words import DIMENSIONS, SALES_TALK, small_words_of
from foretype.text.unspaced import has_unspaced, words_of

COMMON = 3  # a code such as "S4", or a pair of terms, means something only if it occurs this many times
LEAST_TO_CHECK = 5000  # with fewer entries than this, every term is rare, and none is taken for a misspelling
GLUED_FROM = 8  # a term that starts with sales talk of this many letters is sales talk too, as "freeshipáo" is
UNIT_SHARE = 0.6  # a term is a unit if it follows a number this often
# A number is part of a name, as in "iPhone 13", if this share of the pair's occurrences end a clause. "Set 3" doesn't.
MODEL_ENDS_SHARE = 0.15
_NUMBER = re.compile(r"[#$€£+(]?\d").match
_PLAIN_NUMBER = re.compile(r"\d{1,4}[a-z]?").fullmatch
_HAS_UNIT = re.compile(r"[\d.,/-]+[^\W\d]+").fullmatch  # as "18-volt" and "60w" do
_DIGIT = re.compile(r"\d").search


class Filler:
    """Says which entries are filler, and of what kind."""

    def __init__(self, counts: Counts, language: str | None) -> None:
        texts, opens, having = counts.texts, counts.opens, counts.having
        small = small_words_of(
            {text: count for text, count in zip(texts, counts.of_each_term, strict=True) if count > 1}, language
        )
        is_number, is_small = having(map(_NUMBER, texts)), having(text in small.every for text in texts)
        is_by = having(text in ("x", "×") for text in texts) & after(is_number & ~opens)
        is_unit = _units(counts, is_number & ~having(map(_HAS_UNIT, texts)), is_number, is_small) | is_by
        is_small &= ~is_unit
        is_common = ~opens & (counts.together >= COMMON)

        ends = after(opens | is_small, True)
        is_plain = having(map(_PLAIN_NUMBER, texts)) & ~opens & ~after(is_unit | is_number)
        is_plain &= ~before(is_number | is_unit | is_small)
        is_model = is_plain & is_common & (counts.of_pairs(ends & ~opens) >= MODEL_ENDS_SHARE * counts.together)
        has_digit = having(map(_DIGIT, texts))
        is_sign = having(not (text[:1].isalnum() or text[-1:].isalnum() or text == "&") for text in texts)
        is_sign |= opens & after(opens, True) & having(len(text) == 1 and text.isascii() for text in texts)
        is_talk = _sales_talk(counts)
        is_code = has_digit & ((counts.alone < COMMON) | having(text[:1] == "#" for text in texts))
        every = (is_number | is_code) & ~is_model | is_unit | is_small | is_sign | is_talk
        self.misspelt: Flags = _misspelt(counts, language) & ~every
        every |= self.misspelt

        is_joining = having(text in small.joining for text in texts) & is_small
        glue = is_joining & is_common & after(is_common) & ~before(every) & ~after(every, True)
        glue &= (2 * counts.together >= before(counts.alone)) | after(2 * counts.together >= counts.alone)
        glue |= is_small & ~opens & ~after(opens | every, True) & (before(counts.terms) == after(counts.terms))

        self.every: Flags = every & ~glue
        self.glue: Flags = glue  # the small words inside a name, as in "Call of Duty". These are not filler.
        self.small: Flags = is_small
        self.parts: Flags = is_small & ~is_joining & ~glue  # the small words that part a clause, such as "for"
        self.talk: Flags = is_talk
        self.code: Flags = has_digit & every
        self.size: Flags = is_number & ~is_model | is_unit
        self.number: Flags = is_number & ~is_model & ~is_unit
        # A size may end with its unit, as in "24 sq ft", but not with the "W" of "24 in W".
        is_letter = having(len(text) == 1 or text in DIMENSIONS for text in texts)
        is_unit &= ~is_by & ~(is_letter & before(is_unit))
        self.ends_size: Flags = (is_unit | self.number & having(map(_HAS_UNIT, texts))) & ~after(is_unit)
        self.wording: Flags = ~(self.size | is_sign | is_talk) | is_plain  # all but sizes, signs and sales talk


def _units(counts: Counts, is_bare: Flags, is_number: Flags, is_small: Flags) -> Flags:
    """Return the entries that are units. `is_bare` has the numbers that don't include their units."""
    texts, follows_number = counts.texts, before(is_number) & ~counts.opens
    is_learnt = (counts.of_terms(follows_number) >= UNIT_SHARE * counts.alone) & (counts.alone >= COMMON) & ~is_small
    is_listed = counts.having(len(text) == 1 or other_units(text) for text in texts)
    is_unit = follows_number & (is_learnt | is_listed & before(is_bare))
    is_short = is_listed & counts.having(len(text) < 3 and text.isascii() for text in texts)
    for _ in range(2):  # as in "24 sq. ft. W"
        is_unit |= before(is_unit) & ~counts.opens & is_short
    return is_unit | before(is_unit | is_number) & ~counts.opens & counts.having(text in DIMENSIONS for text in texts)


def _misspelt(counts: Counts, language: str | None) -> Flags:
    """Return the entries that are mistakes in the titles, such as "guage"."""
    if len(counts.terms) < LEAST_TO_CHECK:
        return np.zeros(len(counts.terms), bool)
    demand, is_vouched = Counter[str](), Counter[str]()
    opening = np.bincount(counts.terms[counts.opens], minlength=len(counts.texts))  # a brand may be spelt any way
    for text, count, opens in zip(counts.texts, counts.of_each_term.tolist(), opening.tolist(), strict=True):
        if may_be_misspelt(text):
            demand[stem(text)] += int(count)
            is_vouched[stem(text)] += opens
    found = misspellings({word: (n, n >= COMMON or is_vouched[word] > 0) for word, n in demand.items()}, language)
    return counts.having(may_be_misspelt(text) and stem(text) in found for text in counts.texts)


def _sales_talk(counts: Counts) -> Flags:
    is_unspaced = any(map(has_unspaced, counts.texts))
    talk = [words_of(each) if is_unspaced and has_unspaced(each) else each.split() for each in SALES_TALK]
    words = {word for each in talk for word in each}
    numbers = {text: number for number, text in enumerate(counts.texts) if text in words}
    glued = tuple(each for each in SALES_TALK if len(each) >= GLUED_FROM)
    found = counts.having(text.rpartition("-")[2] in SALES_TALK or text.startswith(glued) for text in counts.texts)
    places = np.flatnonzero(counts.having(text in words for text in counts.texts) & ~counts.opens)
    for first, second in (each for each in talk if len(each) == 2):
        if first in numbers and second in numbers:
            at = places[(counts.terms[places] == numbers[second]) & (counts.terms[places - 1] == numbers[first])]
            found[at] = found[at - 1] = True
    return found
