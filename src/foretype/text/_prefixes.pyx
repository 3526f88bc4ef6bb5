"""Folds text into plain strings for the Redis prefix index, which can only look up a prefix.

Each such string is called a *form*. A phrase has one or two, and matches if either starts with the folded input:

    phrase "T-Shirt Đỏ"  ->  "t shirt do ", "tshirt do "          typed "t-sh"  ->  "t sh"

Punctuation becomes a space in the first form, and is left out of the second. Both keep punctuation between digits, as
in "1/2". No space is written beside a Han or kana character. Forms have no accents, so `Typed` checks the accents
afterwards, on the phrases that were found.
"""

from libc.stdint cimport uint32_t

from foretype.text._fold cimport PUNCTUATED, TONE_BITS, Folded, Letter, in_nfc
from foretype.text._kinds cimport IDEOGRAPH, PUNCTUATION, SPACE


def typed_form(str typed not None):
    """Return the prefix to look up for this input, or None if the input can't match anything."""
    cdef Folded folded = fold(typed)
    if not folded.length:
        return None if typed.strip() else ""
    if folded.trailing_mark:
        return spelt(folded, PUNCTUATION) + chr(folded.trailing_mark)
    return spelt(folded, PUNCTUATION) + (ending(folded) if folded.trailing else "")


def phrase_forms(str text not None):
    """Return the strings under which a phrase is indexed: ("t shirt ", "tshirt ") for "T-Shirt".

    The first string has spaces in place of punctuation. The second omits the punctuation, and is returned only if it
    differs from the first.
    """
    cdef Folded folded = fold(text)
    spaced, joined = spelt(folded, PUNCTUATION) + ending(folded), spelt(folded, SPACE) + ending(folded)
    return (spaced,) if spaced == joined else (spaced, joined)


cdef class Typed:
    """Holds the input, to check accents and find highlights in the phrases that the Redis prefix index returned."""

    cdef Folded typed, phrase
    cdef readonly bint has_accents

    def __init__(self, str typed not None):
        cdef Py_ssize_t at
        self.typed, self.phrase = fold(typed), Folded()
        for at in range(self.typed.length):
            self.has_accents |= self.typed.letters[at].accents != 0

    def accents_fit(self, str text not None):
        """Return whether the phrase has every accent that was typed, and any punctuation too (see `PUNCTUATED`).

        A Vietnamese tone also matches if the phrase has it on a neighbouring letter of the word, so khóa matches khoá.
        """
        cdef Py_ssize_t at, near, start = 0
        cdef uint32_t found
        self.phrase.read(text)
        for at in range(min(self.typed.length, self.phrase.length)):
            found = self.phrase.letters[at].accents
            if self.phrase.letters[at].gap:
                start = at
            if self.phrase.letters[at].code in (c"a", c"e", c"o", c"u", c"y"):
                for near in range(max(start, at - 1), min(at + 2, self.phrase.length)):
                    if near <= at or not self.phrase.letters[near].gap:
                        found |= self.phrase.letters[near].accents & TONE_BITS
            if self.typed.letters[at].accents & ~found & (~PUNCTUATED if at + 1 == self.phrase.length else ~0):
                return False
        return True

    def highlights(self, str text not None):
        self.phrase.read(text)
        cdef Py_ssize_t count = min(self.typed.length, self.phrase.length)
        return [(self.phrase.letters[0].start, self.phrase.letters[count - 1].end)] if count else []


cdef Folded fold(str text):
    cdef Folded folded = Folded()
    folded.read(in_nfc(text))
    return folded


cdef str spelt(Folded folded, int least_gap):
    """Join the letters into a string to index or look up.

    If `least_gap` is PUNCTUATION, both spaces and punctuation are written as spaces. If it is SPACE, only real spaces
    are. No space is written beside a Han or kana character, or after the punctuation in a number such as 1/2.
    """
    cdef Letter* letters = folded.letters
    cdef Py_ssize_t at
    cdef list parts = []
    for at in range(folded.length):
        if at and letters[at].gap >= least_gap and letters[at].kind != IDEOGRAPH:
            if letters[at - 1].kind not in (IDEOGRAPH, PUNCTUATION):
                parts.append(" ")
        parts.append(chr(letters[at].code))
    return "".join(parts)


cdef str ending(Folded folded):
    return " " if folded.length and folded.letters[folded.length - 1].kind != IDEOGRAPH else ""
