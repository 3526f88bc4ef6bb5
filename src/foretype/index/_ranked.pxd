# Declarations for `_ranked.pyx`, which yields the matching suffixes best first.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from foretype.index._patterns cimport Patterns
from foretype.index._tables cimport Column
from foretype.index._walk cimport Range, Want, Walker

# A group of up to 16 sibling nodes that wait in the heap to be visited. They belong to the range-minimum tree over the
# sorted suffixes, which `_ranked.pyx` describes.
cdef struct Block:
    uint32_t least  # the smallest value among the unvisited nodes; the heap is ordered by this field
    uint32_t number  # the block's index among the blocks on its level of the tree
    uint32_t source  # index in `walker.ranges` of the range of suffixes that the block helps to cover
    uint32_t first_value  # index in `Ranked.values` of the value of the block's first node
    uint16_t remaining  # has one bit set for each of the block's nodes that has not been visited
    uint8_t level  # the block's height in the tree; at level 0, the nodes are the suffixes themselves
    uint8_t slot  # which of the block's 16 nodes holds `least`


@cython.final
cdef class Ranked:
    cdef Walker walker
    cdef Patterns patterns
    cdef Block* heap
    cdef size_t count, capacity
    cdef uint32_t* values  # the values of each block's nodes, unpacked. A node that has been visited has `VISITED`.
    cdef size_t value_count, value_capacity
    cdef bint with_accents
    cdef uint64_t scope
    # `rejected` counts the suffixes that lacked a typed accent, or were a reading of the wrong Han character. When it
    # exceeds `tolerated`, `_turn_to_lists` considers reading posting lists instead of the tree.
    cdef uint64_t rejected, tolerated
    cdef uint64_t postings_left  # how many more postings may then be read
    cdef bint priced  # true once `_turn_to_lists` has estimated the cost of reading the posting lists

    # These describe the match that `advance` found last. `position` is where it starts. `later` is false for a `prefix`
    # match and true for a `word` match. `found` is the range of suffixes from which it came.
    cdef uint32_t position
    cdef bint later
    cdef const Range* found

    cdef int start(self, uint64_t scope, bint with_accents) except -1
    cdef bint _open_leaders(self, uint32_t source) except -1
    cdef int _add(self, Block block, const Column* column, uint64_t first) except -1
    cdef int _cover(self, uint32_t source) except -1
    cdef bint advance(self) except -1
    cdef int _open(self, uint32_t source, uint8_t level, uint32_t number, uint32_t remaining) except -1
    cdef int _turn_to_lists(self) except -1
    cdef int64_t _read_lists(self, uint32_t source, const Want* want, bint push) except -1
    cdef int _push(self, Block block) except -1
    cdef void _find_least(self, Block* block) noexcept
    cdef void _settle_top(self) noexcept
