# Declarations for `_walk.pyx`, which follows the input down the trie to find the suffixes that begin with it.

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from foretype.index._cursor cimport Cursor
from foretype.index._tables cimport GAP, Tables, get, word_at
from foretype.text._fold cimport PUNCTUATED, Folded
from foretype.text._kinds cimport DIGIT, PUNCTUATION

cdef enum:
    # An input that folds to more symbols than this matches nothing. Real input stays below the limit: even 256 Hangul
    # syllables fold to at most 1,280 symbols.
    MAX_SYMBOLS = 1536

# One symbol of the input. `code` is a letter's code point, GAP for a space, or JOINT for punctuation.
cdef struct Symbol:
    uint32_t code
    uint32_t accents
    uint8_t kind

# A condition on one letter of a match, such as having an accent that was typed. The trie can't check it, so it is
# checked later on each suffix that is found.
cdef struct Want:
    uint16_t token  # which word of the match has the letter, counting from 0
    uint16_t offset  # the letter's index within its word
    uint32_t accents  # the accent bits that the letter must have
    uint32_t character  # if not 0, the word must be a reading of this Han character
    bint strict  # if true, the letter may have no other accents

cdef struct Path:  # the state of one branch of the walk down the trie
    Cursor cursor
    uint64_t mask  # the accents typed so far, encoded for comparison with the column `accent_masks`
    uint32_t first_character  # if not 0, a match's first word must be a reading of this Han character
    uint16_t letters  # how many letters of the suffixes have been matched
    uint16_t wants  # how many conditions (`Want`), such as typed accents, this branch has collected

# A range of sorted suffixes that begin with the input. Each is a match only if it also meets the range's `Want`
# conditions, such as typed accents.
cdef struct Range:
    Path path
    uint32_t first_want  # index in `Walker.wants` of the range's first condition


@cython.final
cdef class Walker:
    cdef Tables tables
    cdef Folded folded
    cdef Symbol symbols[MAX_SYMBOLS]
    cdef uint32_t length
    cdef uint32_t first, stop  # the walk follows symbols[first:stop]
    cdef bint abbreviates  # if true, a pinyin syllable may be typed as only its initial
    cdef bint mixed  # true if the input has both Han characters and other letters
    cdef int spelling_budget, branches
    cdef Want path_wants[MAX_SYMBOLS]  # the conditions collected by the branch that is being walked
    cdef Range* ranges
    cdef Want* wants
    cdef size_t range_count, range_capacity, want_count, want_capacity

    cdef bint read(self, str typed) except -1
    cdef bint read_another(self, str typed) except -1
    cdef int find(self, Cursor start, uint32_t first, uint32_t stop) except -1
    cdef int walk(self, Path path, uint32_t at) except -1
    cdef int _cross_gap(self, Path path, uint32_t at) except -1
    cdef int _branch_at_number(self, Path path, uint32_t at) except -1
    cdef uint32_t _digits_around(self, uint32_t at) noexcept
    cdef int _supply_marks(self, Path path, uint32_t at, const char* marks) except -1
    cdef int _take_letter(self, Path path, uint32_t at) except -1
    cdef int _finish_syllable(self, Path path, uint32_t at) except -1
    cdef int _try_spellings(self, Path path, uint32_t at) except -1
    cdef int _spell(self, Path path, uint64_t spelling, uint32_t done, uint32_t at) except -1
    cdef int arrive(self, const Path* path) except -1


cdef inline bint is_numeral(const Symbol* symbol) noexcept:
    """Return whether a symbol is a digit, or punctuation between digits such as the slash in 1/2."""
    return symbol.code > GAP and (symbol.kind == DIGIT or symbol.kind == PUNCTUATION)


cdef inline Path path_from(Cursor cursor, uint16_t letters) noexcept:
    cdef Path path
    path.cursor, path.letters = cursor, letters
    path.mask = path.first_character = path.wants = 0
    return path


cdef inline bint grants(Tables tables, uint32_t word, const Want* want, bint with_accents) noexcept:
    """Return whether a word meets the condition `want`. Accents are checked only if `with_accents` is true."""
    if want.character and get(&tables.word_reads, word) != want.character:
        return False
    if not with_accents:
        return True
    cdef uint64_t place = get(&tables.word_accents, word)
    cdef uint32_t accents = 0
    if want.offset < get(&tables.accents, place):
        accents = get(&tables.accents, place + 1 + want.offset)
    return accents & ~PUNCTUATED == want.accents if want.strict else not want.accents & ~accents


cdef inline bint satisfies(Walker walker, const Range* found, uint32_t position, bint with_accents) noexcept:
    """Return whether the match at `position` meets every condition (`Want`) of the range `found`.

    Conditions on accents are checked only if `with_accents` is true. Conditions on readings are always checked.
    """
    cdef const Want* want
    cdef uint32_t index
    for index in range(found.path.wants):
        want = walker.wants + found.first_want + index
        if not grants(walker.tables, word_at(walker.tables, position + want.token), want, with_accents):
            return False
    return True
