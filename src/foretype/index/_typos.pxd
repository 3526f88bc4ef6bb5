cimport cython
from libc.stdint cimport uint16_t, uint32_t

from foretype.index._cursor cimport Cursor
from foretype.index._tables cimport Tables
from foretype.index._walk cimport MAX_SYMBOLS, Walker

cdef enum:
    MAX_EDITS = 3

cdef struct State:  # sets of places in the input: bit i stands for "the symbols before base + i are accounted for"
    uint32_t base
    uint32_t within[MAX_EDITS + 1]  # with at most this many edits
    uint32_t swapping[MAX_EDITS + 1]  # likewise, counting a swap that the symbol at that place would complete

cdef struct Window:  # for 32 places from one on, what may be done there
    uint32_t editable  # the symbol may be dropped or replaced
    uint32_t insertable  # one may be put before it
    uint32_t swappable  # it may change places with the next
    uint32_t optional  # punctuation, which costs nothing to drop
    uint32_t gaps
    int preview  # of the next letters from the first of these places, or -1 if too few are left


@cython.final
cdef class Typos:
    cdef Tables tables
    cdef Walker walker
    cdef Window windows[MAX_SYMBOLS + 1]
    cdef uint32_t earliest[MAX_EDITS + 2]  # the first place from which so many more edits could be enough
    cdef uint32_t first, stop
    cdef int edits
    cdef int budget

    cdef void prepare(self, uint32_t first, uint32_t stop) noexcept
    cdef int survey(self, Cursor root) except -1
    cdef int find(self, Cursor root, int edits) except -1
    cdef bint _close(self, State* state) noexcept
    cdef bint _read(self, const State* state, uint32_t symbol, State* after) noexcept
    cdef bint _is_promising(self, const Cursor* bucket, const State* state) noexcept
    cdef int _visit(self, const Cursor* cursor, const State* state, uint16_t letters) except -1
    cdef int _visit_others(
        self, const Cursor* cursor, const State* state, uint16_t letters, const uint32_t* tried, uint32_t tried_count
    ) except -1
