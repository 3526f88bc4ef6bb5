cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from foretype.index._hits cimport Hits, Span
from foretype.index._patterns cimport Patterns
from foretype.index._tables cimport Tables
from foretype.index._walk cimport Walker

cdef enum:
    MAX_WORDS = 256
    GLANCED_WORDS = 8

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
    cdef bint with_accents
    cdef uint32_t driver  # the typed word whose occurrences are read
    cdef uint32_t repeats  # how many typed words need its list
    cdef uint64_t cost  # of reading it
    cdef bint by_postings, in_order
    cdef uint16_t all_bands, some_band  # what a posting's signature must have
    cdef uint32_t glance_first[GLANCED_WORDS]  # for each typed word, numbers among which a row must have a word
    cdef uint32_t glance_span[GLANCED_WORDS]
    cdef Positions candidates, rows, loose
    cdef bint overflowed  # there were too many loose matches to set them all aside
    cdef bint narrowed  # the patterns allow only words that may have the typed accents
    # The match being tried
    cdef Span spans[MAX_WORDS]
    cdef uint32_t span_tokens[MAX_WORDS]
    cdef uint32_t row, row_end
    cdef int attempts

    cdef uint32_t split(self) noexcept
    cdef uint64_t price(self) except 0
    cdef int take(self, int tier, uint64_t scope) except -1
    cdef int take_loose(self, int tier) except -1
    cdef uint32_t _rarest_token(self, uint32_t pattern, uint64_t* start, uint64_t* end) noexcept
    cdef uint64_t _postings(self, const TypedWord* word, bint* ordered) noexcept
    cdef uint64_t _suffixes(self, const TypedWord* word) noexcept
    cdef void _choose_bands(self, uint32_t driver) noexcept
    cdef int _sift(self, uint64_t start, uint64_t end) except -1
    cdef bint _narrow(self) noexcept
    cdef bint _goes_on(self) noexcept
    cdef uint32_t _only_list(self, const TypedWord* word) noexcept
    cdef void _choose_driver(self) noexcept
    cdef int _scan(self, int tier, bint with_accents) except -1
    cdef void _keep_accented(self) noexcept
    cdef void _aim_glance(self) noexcept
    cdef int _glance(self) except -1
    cdef int _offer(self, Positions* rows) except -1
    cdef bint _matches(self, uint32_t row, bint with_accents) noexcept
    cdef bint _assign(self, uint32_t word, bint with_accents) noexcept
