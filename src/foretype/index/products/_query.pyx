"""Cuts the input into words, and decides which terms each word may stand for.

    typed              also matches
    shelves            shelf             the singular or the plural
    24 inch            24 in.            another way to write the unit
    bath tub           bathtub           two words written as one
    bathtub, 4x8       bath tub, 4 x 8   one word written as several
    ddieenj            điện              another input method or keyboard layout, if no product has the word
    flor               floor             a typo, if no product has the word

The decisions are made for all the segments together, so a word that only the fresh segment has is not corrected in the
base. Each word also gets a weight, which is greater the fewer products have the word.
"""

cimport cython
from libc.math cimport log, sqrt

import re
from unicodedata import normalize

from foretype.index._tables cimport lowest_bit
from foretype.index.products._terms cimport Tag, Terms

from foretype.index._fallback import edits_for
from foretype.text import key
from foretype.text.inflection import other_numbers, other_units
from foretype.text.small_words import small_words
from foretype.text.terms import LETTERS_MEET_DIGITS, terms_of

cdef enum:
    MAX_PIECES = 5  # a word such as "2x4x8" is also tried as separate words, if it has at most this many pieces
    SHORTEST_PART = 3  # an unknown word is split only into words of at least this many letters, or into Han and kana
    LONGEST_SPLIT = 32  # a longer unknown word is not split
    # An unfinished word prefers the products in which it is a whole word, if those are at least one in this many of its
    # products. So "bat" prefers a bat to a bath, but "dri" doesn't prefer the rare word "dri" to a drill.
    WHOLE_FROM_ONE_IN = 20
    # A word that at most this many products have may be a mistake in their titles, such as "guage". Its corrections
    # match too if they are `RARE` times as common, and so does its split into two words.
    RARE = 10
    MAX_CORRECTED = 4  # at most this many words of one input are corrected, which bounds the time that it takes
    FIRST_UNSPACED = 0x3040  # from this code point on, a script may be written without spaces

# The shares of a word's weight that go to its close clause. Accents often tell words apart, so they count for more.
cdef double CLOSE_SHARE = 0.1, ACCENTED_SHARE = 0.6
# The weights of words such as "for", and of corrected words, are multiplied by these.
cdef double SMALL_WORD_FACTOR = 0.3, CORRECTED_FACTOR = 0.7

cdef object as_by = re.compile(r"(?<=\d)[*×](?=\d|$)|(?<=\d )[*×](?= |$)").sub  # as in "2*4"
cdef object split_pieces = re.compile(rf"(?<=[^\W\d])[-/]|[-/](?=[^\W\d])|{LETTERS_MEET_DIGITS.pattern}").split


@cython.final
cdef class Query:
    """The words of one input. Reading an input also looks its words up in each of the `segments`."""

    def __cinit__(self, list segments, language, respellings):
        self.segments, self.language, self.respellings = segments, language, respellings
        self.products = sum([(<Terms>each).products for each in segments])

    cdef int read(self, str typed, bint guesses, bint prefers_whole) except -1:
        cdef Terms segment
        cdef list terms = []
        cdef Py_ssize_t index
        for segment in self.segments:
            segment.clear()
        self.texts, self.guesses, self.prefers_whole = [], guesses, prefers_whole
        self.count = self.known = self.unknown = self.corrected = self.small = self.accented = 0
        typed = normalize("NFC", typed.lower())
        if "*" in typed or "×" in typed:
            typed = as_by("x", typed)
        for chunk in typed.split():
            terms += [chunk] if chunk.isalnum() else [term for term in terms_of(chunk) if key(term)]
        self.is_open = False
        if terms:
            index = typed.rfind(terms[len(terms) - 1]) + len(terms[len(terms) - 1])
            if typed[index:] in (".", ",", "/", "-") and typed[index - 1].isdecimal():  # "1/" may start "1/2"
                terms[len(terms) - 1] += typed[index:]
                index += 1
            self.is_open = index == len(typed)
        for index in range(len(terms)):
            self._add_term(terms[index], self.is_open and index + 1 == len(terms))
        self._join_neighbours()
        for index in range(self.count):
            if not self.holders[index] and guesses:
                self._correct(index, self.is_open and index + 1 == self.count)
            elif self.holders[index] <= RARE and guesses:
                self._doubt(index)
        self._set_weights()
        last = self.texts[self.count - 1] if self.is_open else "   "
        self.repeated = 0
        for index in range(self.count - 1 if self.is_open and not prefers_whole else 0):
            self.repeated |= (self.texts[index].startswith(last) and last.isalpha()) << 2 * index
        self.begun = 1 << 2 * (self.count - 1) if len(last) < 3 and ord(last[0]) < FIRST_UNSPACED else 0
        if self.unknown & ~self.small and not self.known & ~(self.corrected | self.small):
            self.known = 0  # no word is known as it was typed, so a correction of only some is a coincidence
        return 0

    cdef uint32_t weigh(self, uint32_t clauses) noexcept:
        cdef uint32_t total = 0
        while clauses:
            total += self.weights[lowest_bit(clauses)]
            clauses &= clauses - 1
        return total

    cdef long long _look_up(self, str text, int edits, uint32_t clauses, uint32_t accented) except -1:
        """Let `text` meet these clauses in every segment, and return roughly how many products have it."""
        cdef long long total = 0
        cdef uint32_t word
        cdef Terms segment
        for segment in self.segments:
            total += segment.look_up(text, edits, Tag(clauses, accented))
        for word in range(self.count):
            self.holders[word] += total * (clauses >> 2 * word & 1)
        return total

    cdef int _add_term(self, str term, bint is_open) except -1:
        """Add a typed term as one word or, if products may write it as several, as a word for each piece."""
        cdef uint32_t first = self.count, word, pieces_broad = 0
        cdef str ending = "" if is_open else " "
        cdef list pieces = [] if term.isalpha() else list(filter(None, split_pieces(term)))
        cdef long long holders = self._look_up(term + ending, 0, 0, 0)
        cdef bint is_known = holders > 0
        if len(pieces) > MAX_PIECES or (len(pieces) > 1 and term.isalnum() and not all([
            self._look_up(piece, 0, 0, 0) for piece in pieces
        ])):
            pieces = []
        if len(pieces) < 2 and (holders <= RARE or ord(term[len(term) - 1]) >= FIRST_UNSPACED):
            pieces = self._parts(term, is_open)
        if len(pieces) < 2 or first + len(pieces) > MAX_WORDS:
            return self._add_word(term, is_open, False)
        for word in range(len(pieces)):
            self._add_word(pieces[word], is_open and word + 1 == <uint32_t>len(pieces), is_known)
            pieces_broad |= 1 << 2 * (first + word)
        if is_known:
            self._add_as_typed(term, is_open, pieces_broad, True)
            for word in range(first, self.count if term.isascii() and term.isalnum() else 0):
                self.together[word] = pieces_broad
        return 0

    cdef int _add_word(self, str word, bint is_open, bint is_piece) except -1:
        if self.count == MAX_WORDS:
            self.is_open = False
            return 0
        cdef uint32_t broad = 1 << 2 * self.count
        cdef str previous = self.texts[self.count - 1] if self.count else " "
        cdef bint follows_number = previous[len(previous) - 1].isdecimal()
        self.holders[self.count], self.together[self.count] = 0, broad
        self.accented |= 0 if word.isascii() else broad
        self.count += 1
        self.texts.append(word)
        self._add_as_typed(word, is_open, broad, not is_piece)
        if word in small_words(self.language) and not is_open:
            self.small |= broad
        for other in (follows_number and other_units(word, is_open)) or other_numbers(word, self.language):
            self._look_up(other + " ", 0, broad, broad << 1)
        return 0

    cdef int _add_as_typed(self, str text, bint is_open, uint32_t broad, bint is_close) except -1:
        """Let a text meet the `broad` clauses and, if `is_close`, their close clauses too."""
        cdef uint32_t close = broad << 1 if is_close else 0
        cdef long long whole = self._look_up(text + " ", 0, 0, 0) if is_open and close and self.prefers_whole else 0
        if not is_open:
            self._look_up(text + " ", 0, broad, close)
        elif whole and (
            text[len(text) - 1].isdecimal()
            or (len(text) > 2 and whole * WHOLE_FROM_ONE_IN >= self._look_up(text, 0, 0, 0))
        ):
            self._look_up(text, 0, broad, 0)
            self._look_up(text + " ", 0, broad, close)
            for word in range(self.count):
                self.holders[word] -= whole * (broad >> 2 * word & 1)
        else:
            self._look_up(text, 0, broad, close)
        return 0

    cdef list _parts(self, str word, bint is_open):
        """Split a word into known words, as "bathtub" into "bath" and "tub". Return [] if that can't be done.

        Han and kana are split into the longest runs that are common, or else into single characters. Latin letters are
        split in two, or in Chinese and Japanese into any number of readings.
        """
        cdef Py_ssize_t at, length = len(word)
        cdef long long best = 0, rarer
        cdef list parts = []
        if not self.guesses and word.isascii() or length > LONGEST_SPLIT or not word.isalpha():
            return parts
        if ord(max(word)) >= FIRST_UNSPACED and not "가" <= max(word) <= "힣" or self.language in ("ja", "zh"):
            while word:
                at = len(word)
                while at > 1 and not self._look_up(word[:at] + ("" if at == len(word) else " "), 0, 0, 0):
                    at -= 1
                if at == 1 and word[0].isascii() and len(word) > 1:
                    return []
                parts.append(word[:at])
                word = word[at:]
            return parts
        for at in range(SHORTEST_PART, length - SHORTEST_PART + 1):
            rarer = self._look_up(word[:at] + " ", 0, 0, 0)
            if rarer > best:
                rarer = min(rarer, self._look_up(word[at:] + ("" if is_open else " "), 0, 0, 0))
            if rarer > best:
                best, parts = rarer, [word[:at], word[at:]]
        # A typo is the likelier cause, unless both parts are commoner than the word and its corrections.
        return parts if best and best > self._look_up(word + " ", 1, 0, 0) else []

    cdef int _join_neighbours(self) except -1:
        """Let each pair of neighbouring words be met by a term that writes them as one."""
        cdef uint32_t word
        cdef str one, other
        for word in range(1, self.count):
            one, other = self.texts[word - 1], self.texts[word]
            if one.isdecimal() and other[0].isdecimal() and "/" in other:  # 1 1/2 is also written 1-1/2
                ending = "" if self.is_open and word + 1 == self.count else " "
                self._look_up(f"{one}-{other}{ending}", 0, 5 << 2 * (word - 1), 10 << 2 * (word - 1))
            elif one.isalpha() and other.isalpha() and not self.small >> 2 * (word - 1) & 5:
                if self.is_open and word + 1 == self.count:
                    self._look_up(one + other, 0, 5 << 2 * (word - 1), 0)
                else:
                    self._look_up(one + other + " ", 0, 5 << 2 * (word - 1), 0)
        return 0

    cdef int _correct(self, uint32_t word, bint is_open) except -1:
        """Let an unknown word match its corrections. The correction that most products have meets the close clause."""
        cdef str text = self.texts[word], ending = "" if is_open else " "
        cdef uint32_t broad = 1 << 2 * word
        cdef int edits, most_edits = min(2, edits_for(text)), done = 0
        cdef size_t index, best
        cdef Terms segment
        for index in range(word):
            done += self.corrected >> 2 * index & 1
        if self.small & broad or done == MAX_CORRECTED:
            return 0
        self.corrected |= broad
        for other in self.respellings(text):
            self._look_up(normalize("NFC", other) + ending, 0, broad, broad << 1)
        if self.holders[word]:
            self.accented |= broad
            return 0
        if not is_open and len(text) > 2 and text.isalpha():
            self._look_up(text, 0, broad, 0)  # the visitor may have left the word unfinished
        for edits in range(1, most_edits + 1):
            self._look_up(text + ending, edits, broad, 0)
            if self.holders[word]:
                break
        self.accented &= ~broad
        for segment in self.segments:
            best = segment.walker.range_count
            for index in range(segment.walker.range_count):
                if segment.tags[index].clauses == broad and (
                    best == segment.walker.range_count or segment.products_in(index) > segment.products_in(best)
                ):
                    best = index
            if best < segment.walker.range_count:
                segment.tags[best].accented = broad << 1
        return 0

    cdef int _doubt(self, uint32_t word) except -1:
        """Let a rare word match its corrections too, if they are much commoner."""
        cdef str text = self.texts[word]
        if len(text) > 4 and text.isalpha() and self.count > 1:
            if self._look_up(text + " ", 1, 0, 0) > RARE * max(self.holders[word], 2):
                self._look_up(text + " ", 1, 1 << 2 * word, 0)
        return 0

    cdef void _set_weights(self) noexcept:
        cdef uint32_t word, broad
        cdef double weight, share
        self.total = 0
        for word in range(self.count):
            broad = 1 << 2 * word
            share = ACCENTED_SHARE if self.accented & broad else CLOSE_SHARE
            weight = 1000 * sqrt(log(2 + self.products / <double>max(self.holders[word], 1)))
            weight *= SMALL_WORD_FACTOR if self.small & broad else 1
            weight *= CORRECTED_FACTOR if self.corrected & broad else 1
            self.weights[2 * word], self.weights[2 * word + 1] = 0, 0
            if self.holders[word]:
                self.known |= broad
                self.weights[2 * word], self.weights[2 * word + 1] = <int>(weight * (1 - share)), <int>(weight * share)
                self.total += self.weights[2 * word] + self.weights[2 * word + 1]
            else:
                self.unknown |= broad
        self.corrected &= self.known
