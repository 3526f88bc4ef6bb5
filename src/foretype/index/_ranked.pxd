cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from foretype.index._patterns cimport Patterns
from foretype.index._walk cimport Range, Want, Walker

cdef struct Block:  # up to 16 neighbours on one level of the tree, not yet taken
    uint32_t least
    uint32_t number
    uint32_t source  # the range that it is part of
    uint16_t remaining  # a bit for each
    uint8_t level
    uint8_t slot  # of the least


@cython.final
cdef class Ranked:
    cdef Walker walker
    cdef Patterns patterns
    cdef Block* heap
    cdef size_t count, capacity
    cdef bint with_accents
    cdef uint64_t scope
    cdef uint64_t rejected, tolerated
    cdef bint priced

    # What `advance` found
    cdef uint32_t position
    cdef bint later
    cdef const Range* found

    cdef int start(self, uint64_t scope, bint with_accents) except -1
    cdef int _cover(self, uint32_t source) except -1
    cdef bint advance(self) except -1
    cdef int _open(self, uint32_t source, uint8_t level, uint32_t number, uint32_t remaining) except -1
    cdef int _turn_to_lists(self) except -1
    cdef int64_t _read_lists(self, uint32_t source, const Want* want, bint push) except -1
    cdef int _push(self, Block block) except -1
    cdef void _find_least(self, Block* block) noexcept
    cdef void _settle_top(self) noexcept
