# Declarations for `_typos.pyx`, which corrects typos. A *place* is an index into the typed symbols.

cimport cython
from libc.stdint cimport uint16_t, uint32_t

from foretype.index._cursor cimport Cursor
from foretype.index._tables cimport Tables
from foretype.index._walk cimport MAX_SYMBOLS, Walker

cdef enum:
    MAX_EDITS = 3

# A state of the Levenshtein automaton, as bit sets that say how much of the input may have been matched. Bit i of a set
# stands for place `base + i`, and means that all the typed symbols before that place have been matched.
cdef struct State:
    uint32_t base
    uint32_t within[MAX_EDITS + 1]  # within[k] has a bit for each place in the input that at most k edits can reach
    # Bit i of swapping[k] marks a half-matched swap: "ab" was typed at place `base + i`, and the last letter read from
    # the phrase was "b". If the phrase's next letter is "a", the swap is complete, for a total of k edits.
    uint32_t swapping[MAX_EDITS + 1]

# Says which edits are allowed at 32 consecutive typed symbols. In `windows[p]`, bit i of each bit set describes the
# typed symbol at index p + i.
cdef struct Window:
    uint32_t editable  # the typed symbol may be deleted or replaced
    uint32_t insertable  # a symbol may be inserted before the typed symbol
    uint32_t swappable  # the typed symbol may be swapped with the next one
    uint32_t optional  # the typed symbol is punctuation, which may be deleted without costing an edit
    uint32_t gaps  # the typed symbol is a space or punctuation
    # In `windows[p]`, this is a hash of the three typed letters from index p on, or -1 if fewer are left. It is
    # compared with the hashes in the column `previews`.
    int preview


@cython.final
cdef class Typos:
    cdef Tables tables
    cdef Walker walker
    cdef Window windows[MAX_SYMBOLS + 1]
    # The input from index earliest[k] to its end contains more than k typos, as `survey` has found. So a partial match
    # that has only k edits left is dropped if it has not yet reached that index. 0 means that no such index is known.
    cdef uint32_t earliest[MAX_EDITS + 2]
    cdef uint32_t first, stop  # the typed symbols being matched are symbols[first:stop]
    cdef int edits
    cdef int budget  # how many more trie nodes may be visited
    # `reserve` is added to the budget when that runs out, unless `would_be_blocked(typed)` is true. Blocked input has
    # no matches because of the block, so a long search for typos in it would be wasted.
    cdef int reserve
    cdef object would_be_blocked
    cdef str typed

    cdef void allow(self, int budget) noexcept
    cdef bint _has_budget(self) except -1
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
