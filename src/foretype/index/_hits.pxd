# Declarations for `_hits.pyx`, which collects matches into a list of suggestions.

cimport cython
from libc.stdint cimport uint16_t, uint32_t

from foretype.index._tables cimport Tables
from foretype.text._fold cimport Folded

cdef enum:
    MAX_SPANS = 256  # a match has a `Span` for each typed word, and there are at most this many

# The values of `Suggestion.tier`, best first. Except for INFIX, they come in threes: prefix, word and any-order.
cpdef enum:
    PREFIX = 0
    WORD = 1
    ANY_ORDER = 2
    ACCENT = 3  # 3 to 5 are prefix, word and any-order matches that lack a typed accent
    INFIX = 6
    RESPELT = 7  # 7 to 12 repeat tiers 0 to 5, for input that the fallback has respelt or reworded
    ONE_EDIT = 13  # 13 to 15 are matches with one typo, 16 to 18 have two typos, and 19 to 21 have three
    TIERS_AN_EDIT = 3

# A stretch of a phrase that matched. It starts `skipped` letters into the word at `position`, and is `letters` letters
# long.
cdef struct Span:
    uint32_t position
    uint16_t skipped
    uint16_t letters

cdef struct Letters:  # a text's folded letters from number `first` up to, but not including, number `end`
    uint32_t first
    uint32_t end

cdef struct Mark:  # a highlight: the code points of a text from `start` up to, but not including, `end`
    uint32_t start
    uint32_t end


cdef Letters covered(Tables tables, uint32_t text, Span span) noexcept
cdef str match_of(int tier)
cdef uint32_t traits(Tables tables, uint32_t phrase) noexcept
cdef Py_ssize_t find_marks(Suggestion suggestion, const char* text, size_t size, Folded folded, Mark* marks) except -1


@cython.final
@cython.no_gc
cdef class Suggestion:
    cdef Tables tables
    cdef readonly uint32_t phrase  # the phrase's id, which is the position of its first word
    cdef readonly int tier
    cdef str _text
    cdef bint stands_in  # true if `_text` is not the phrase's own text, but that of its family of variants
    cdef Span span
    # An any-order match has a `Span` for each typed word. This holds all but the first, and is None for other matches.
    cdef bytes more_spans


@cython.final
cdef class Screen:
    cdef object allows
    # The cached answers of `allows`. Each phrase id has two bits: whether the phrase has been checked, and whether it
    # was allowed.
    cdef unsigned char* verdicts
    cdef size_t size
    cdef double seconds, spent
    cdef readonly bint ran_out

    cdef int judge(self, Suggestion suggestion) except -1


@cython.final
cdef class Hits:
    cdef Tables tables
    cdef list found
    cdef Py_ssize_t wanted  # how many more suggestions are needed to reach the limit
    cdef object accept
    # True if nothing was typed. Phrases that came only from browsers are then skipped, unless the owner approved them.
    cdef bint for_empty_box
    cdef bint merges  # if true, a family of variants takes one place; if false, each member is listed as itself
    # The search stops at the first match that is in a worse tier than `last_tier`, or is in that tier and scores less
    # than `last_score`.
    cdef int last_tier
    cdef double last_score
    cdef Tables over  # the fresh index that masks phrases of this index, or None
    # A hash set of the phrases seen in this search, for dropping duplicates. A slot holds a phrase's id plus 1, so that
    # 0 means an empty slot.
    cdef uint32_t* slots
    cdef size_t slot_count, met

    cdef int start(self, Py_ssize_t limit, accept, Tables over) except -1
    cdef bint wants(self, int tier) noexcept
    cdef bint has_met(self, uint32_t phrase) noexcept
    cdef int offer(self, int tier, const Span* spans, size_t count) except -1
    cdef int prefetch_texts(self) except -1
    cdef int _meet(self, uint32_t phrase) except -1
    cdef int _resize(self, size_t slot_count) except -1
