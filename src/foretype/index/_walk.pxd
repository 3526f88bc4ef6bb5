from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from foretype.index._cursor cimport Cursor
from foretype.index._tables cimport Tables, get, word_at
from foretype.text._fold cimport PUNCTUATED, Folded

cdef enum:
    MAX_SYMBOLS = 1536  # 256 characters of Hangul make 1,280; only a paste of rare ligatures makes more

cdef struct Symbol:  # of the typed text: a letter, GAP for a space, or JOINT for punctuation
    uint32_t code
    uint32_t accents
    uint8_t kind

cdef struct Want:  # what was typed that the trie doesn't know of, and where in a match it must be
    uint16_t token
    uint16_t offset
    uint32_t accents
    uint32_t character  # a Han character of which the token must be a reading, or 0
    bint strict  # no other accent may be there

cdef struct Path:
    Cursor cursor
    uint64_t mask  # what `accent_masks` must have above a suffix that has the typed accents
    uint32_t first_character  # that the suffix must start with a reading of, or 0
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
    cdef uint32_t reach  # the furthest symbol that it came to
    cdef bint mixed  # Han characters were typed among other letters
    cdef int spelling_budget, branches
    cdef Want path_wants[MAX_SYMBOLS]
    cdef Range* ranges
    cdef Want* wants
    cdef size_t range_count, range_capacity, want_count, want_capacity

    cdef bint read(self, str typed) except -1
    cdef int find(self, Cursor start, uint32_t first, uint32_t stop) except -1
    cdef int walk(self, Path path, uint32_t at) except -1
    cdef int _cross_gap(self, Path path, uint32_t at) except -1
    cdef int _try_spellings(self, Path path, uint32_t at) except -1
    cdef int _spell(self, Path path, uint64_t spelling, uint32_t done, uint32_t at) except -1
    cdef int arrive(self, const Path* path) except -1


cdef inline Path path_from(Cursor cursor, uint16_t letters) noexcept:
    cdef Path path
    path.cursor, path.letters = cursor, letters
    path.mask = path.first_character = path.wants = 0
    return path


cdef inline bint grants(Tables tables, uint32_t word, const Want* want, bint with_accents) noexcept:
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
    """Whether the match at `position` reads the Han characters that were typed and, if asked, has the accents."""
    cdef const Want* want
    cdef uint32_t index
    for index in range(found.path.wants):
        want = walker.wants + found.first_want + index
        if not grants(walker.tables, word_at(walker.tables, position + want.token), want, with_accents):
            return False
    return True
