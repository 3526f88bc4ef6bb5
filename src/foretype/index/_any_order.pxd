# Declarations for `_any_order.pyx`, which finds phrases that have the typed words in any order.

cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from foretype.index._hits cimport Hits, Span
from foretype.index._patterns cimport Patterns
from foretype.index._tables cimport Tables
from foretype.index._walk cimport Walker

cdef enum:
    MAX_WORDS = 256  # input with more words than this gets no any-order matches
    GLANCED_WORDS = 8  # `_glance`, a rough check of a row, looks for at most this many of the typed words

cdef struct TypedWord:
    uint32_t first_symbol
    uint32_t stop  # index in `walker.symbols` just past the word and any space that follows it
    uint32_t first_range  # the suffixes that match the word are in `walker.ranges[first_range:end_range]`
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
    cdef uint32_t driver  # index in `words` of the *driver*: the typed word whose occurrences are scanned
    # How many times the driver word was typed, such as 2 for "bora bora ". It is counted only if one posting list has
    # all of the word's occurrences, and is 0 otherwise.
    cdef uint32_t repeats
    cdef uint64_t cost  # estimated cost of scanning the driver word's occurrences; reading one posting costs 1
    # `by_postings` is true if the driver word's occurrences are read from posting lists, and false if they are read
    # from the sorted suffixes. `in_order` is true if the occurrences come best first, so that the scan can stop early.
    cdef bint by_postings, in_order
    # A posting's signature is a bit set that summarises the other words in its row. `_sift` keeps the posting only if
    # its signature has every bit of `all_bands` and at least one bit of `some_band`.
    cdef uint16_t all_bands, some_band
    # The index's words are numbered in key order. `_glance` treats typed word i as present in a row if the row has a
    # word whose number is from glance_first[i] to glance_first[i] + glance_span[i], inclusive.
    cdef uint32_t glance_first[GLANCED_WORDS]
    cdef uint32_t glance_span[GLANCED_WORDS]
    # `candidates` holds positions at which the driver word occurs. `rows` holds the rows that passed `_glance`, a rough
    # check for all the typed words. `loose` holds the rows that match only if the typed accents are ignored.
    cdef Positions candidates, rows, loose
    cdef bint overflowed  # true once `loose` has `MAX_SET_ASIDE` rows; further such rows are not saved
    cdef bint narrowed  # true during a rescan that skips the words which lack the typed accents (see `_narrow`)
    # In the row that is being checked, typed word i was found at spans[i], and covers span_tokens[i] of the row's
    # words. For example, a typed "tshirt" covers the two words of "t-shirt".
    cdef Span spans[MAX_WORDS]
    cdef uint32_t span_tokens[MAX_WORDS]
    cdef uint32_t row, row_end
    cdef int attempts
    cdef uint64_t work  # how much of `MAX_WORK` has been done since `Search.begin`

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
    cdef uint32_t _rows_left(self) noexcept
    cdef void _choose_driver(self) noexcept
    cdef int _scan(self, int tier, bint with_accents) except -1
    cdef void _keep_accented(self) noexcept
    cdef void _aim_glance(self) noexcept
    cdef int _glance(self) except -1
    cdef int _offer(self, Positions* rows) except -1
    cdef bint _matches(self, uint32_t row, bint with_accents) noexcept
    cdef bint _assign(self, uint32_t word, bint with_accents) noexcept
