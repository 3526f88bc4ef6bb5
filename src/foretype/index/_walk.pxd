from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from foretype.index._cursor cimport Cursor
from foretype.index._tables cimport Tables, get, word_at
from foretype.text._fold cimport Folded

cdef enum:
    MAX_SYMBOLS = 1536  # 256 characters of Hangul make 1,280; only a paste of rare ligatures makes more

cdef struct Symbol:  # of the typed text: a letter, GAP for a space, or JOINT for punctuation
    uint32_t code
    uint32_t accents
    uint8_t kind

cdef struct Want:  # a typed accent, and where in a match it must be
    uint16_t token
    uint16_t offset
    uint32_t accents

cdef struct Path:
    Cursor cursor
    uint64_t mask  # what `accent_masks` must have above a suffix that has the typed accents
    uint16_t letters
    uint16_t wants

cdef struct Range:  # suffixes that match, if accents are ignored
    Path path
    uint32_t first_want


cdef class Walker:
    cdef Tables tables
    cdef Folded folded
    cdef Symbol symbols[MAX_SYMBOLS]
    cdef uint32_t length
    cdef uint32_t stop  # the walk ends at this symbol
    cdef Want path_wants[MAX_SYMBOLS]
    cdef Range* ranges
    cdef Want* wants
    cdef size_t range_count, range_capacity, want_count, want_capacity

    cdef bint read(self, str typed) except -1
    cdef int find(self, Cursor start, uint32_t first, uint32_t stop) except -1
    cdef int walk(self, Path path, uint32_t at) except -1
    cdef int _cross_gap(self, Path path, uint32_t at) except -1
    cdef int _arrive(self, const Path* path) except -1


cdef inline bint has_accents(Walker walker, const Range* found, uint32_t position) noexcept:
    """Whether the match at `position` has every accent that was typed."""
    cdef const Want* want
    cdef uint64_t place
    cdef uint32_t index
    for index in range(found.path.wants):
        want = walker.wants + found.first_want + index
        place = get(&walker.tables.word_accents, word_at(walker.tables, position + want.token))
        if want.offset >= get(&walker.tables.accents, place):
            return False
        if want.accents & ~get(&walker.tables.accents, place + 1 + want.offset):
            return False
    return True
