from libc.stdint cimport uint8_t, uint16_t, uint32_t

from foretype.index._walk cimport Range, Walker

cdef struct Block:  # up to 16 neighbours on one level of the tree, not yet taken
    uint32_t least
    uint32_t number
    uint32_t source  # the range that it is part of
    uint16_t remaining  # a bit for each
    uint8_t level
    uint8_t slot  # of the least


cdef class Ranked:
    cdef Walker walker
    cdef Block* heap
    cdef size_t count, capacity
    cdef bint with_accents
    cdef uint32_t rejected

    # What `advance` found
    cdef uint32_t position
    cdef bint later
    cdef const Range* found

    cdef int start(self, size_t first_range, bint with_accents) except -1
    cdef bint advance(self) except -1
    cdef int _open(self, uint32_t source, uint8_t level, uint32_t number, uint32_t remaining) except -1
    cdef void _find_least(self, Block* block) noexcept
    cdef void _settle_top(self) noexcept
