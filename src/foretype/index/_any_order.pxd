cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from foretype.index._hits cimport Hits, Span
from foretype.index._patterns cimport Patterns
from foretype.index._tables cimport Tables
from foretype.index._walk cimport Walker

cdef enum:
    MAX_WORDS = 256

cdef struct TypedWord:
    uint32_t first_symbol
    uint32_t stop  # past its last symbol, which is the space after it unless it is the last word
    uint32_t first_range  # the ranges that it leads to
    uint32_t end_range

cdef struct Positions:
    uint32_t* items
    size_t count
    size_t capacity


@cython.final
cdef class AnyOrder:
    cdef Tables tables
    cdef Walker walker
    cdef Patterns patterns
    cdef Hits hits
    cdef TypedWord words[MAX_WORDS]
    cdef uint32_t word_count
    cdef uint64_t scope
    cdef int tier
    cdef uint16_t all_bands, some_band  # what a posting's signature must have
    cdef Positions candidates, matches, loose
    # The match being tried
    cdef Span spans[MAX_WORDS]
    cdef uint32_t span_tokens[MAX_WORDS]
    cdef uint32_t row, row_end
    cdef int attempts

    cdef uint32_t split(self) noexcept
    cdef int take(self, int tier, uint64_t scope) except -1
    cdef int take_loose(self, int tier) except -1
    cdef uint32_t _rarest_token(self, uint32_t pattern, uint64_t* start, uint64_t* end) noexcept
    cdef uint64_t _postings(self, const TypedWord* word, bint* ordered) noexcept
    cdef uint64_t _suffixes(self, const TypedWord* word) noexcept
    cdef void _choose_bands(self, uint32_t driver) noexcept
    cdef int _sift(self, uint64_t start, uint64_t end) except -1
    cdef int _verify(self) except -1
    cdef int _offer(self, Positions* rows, int tier, bint with_accents) except -1
    cdef bint _could_match(self, uint32_t position) noexcept
    cdef bint _assign(self, uint32_t word, bint with_accents) noexcept
