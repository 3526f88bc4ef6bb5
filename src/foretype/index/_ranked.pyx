"""Yields the suffixes of some ranges in ascending order of value: prefix matches by rank, then word matches by rank.

A range is covered by a few blocks of the tree of minima. A heap holds the blocks by their least value; taking the top
either yields a suffix or opens the block below it. So each result costs a few dozen reads, however wide the range, and
the caller may reject as many as it likes.
"""

from cpython.mem cimport PyMem_Free
from libc.stdint cimport uint64_t

from foretype.index._growth cimport reserve
from foretype.index._tables cimport FAN, FAN_BITS, MAX_LEVELS, Column, Tables, get, lowest_bit, prefetch
from foretype.index._walk cimport has_accents

cdef enum:
    WHOLE_BLOCK = 0xFFFF
    # Accents are checked on a suffix when its turn comes, until this many have failed; from then on, on a whole block
    # when it is opened, which wastes checks where most pass and saves work on the heap where most fail.
    PATIENCE = 24


cdef class Ranked:
    def __cinit__(self, Walker walker):
        self.walker = walker

    def __dealloc__(self):
        PyMem_Free(self.heap)

    cdef int start(self, size_t first_range, bint with_accents) except -1:
        """Begin on the walker's ranges from `first_range` on; `with_accents`, on those suffixes that have them."""
        cdef uint32_t source, low, high
        cdef uint8_t level
        self.count = self.rejected = 0
        self.with_accents = with_accents
        for source in range(first_range, self.walker.range_count):
            low, high = self.walker.ranges[source].path.cursor.low, self.walker.ranges[source].path.cursor.high
            for level in range(MAX_LEVELS):
                if low >= high:
                    break
                if low >> FAN_BITS == (high - 1) >> FAN_BITS:
                    self._open(source, level, low >> FAN_BITS, ((1 << (high - low)) - 1) << low % FAN)
                    break
                if low % FAN:
                    self._open(source, level, low >> FAN_BITS, WHOLE_BLOCK << low % FAN & WHOLE_BLOCK)
                if high % FAN:
                    self._open(source, level, high >> FAN_BITS, (1 << high % FAN) - 1)
                low, high = (low >> FAN_BITS) + (low % FAN != 0), high >> FAN_BITS
        return 0

    cdef bint advance(self) except -1:
        cdef Tables tables = self.walker.tables
        cdef Block top
        while self.count:
            top = self.heap[0]
            self.heap[0].remaining ^= 1 << top.slot
            if self.heap[0].remaining:
                self._find_least(self.heap)
            else:
                self.count -= 1
                self.heap[0] = self.heap[self.count]
            self._settle_top()
            if top.level:
                self._open(top.source, top.level - 1, top.number << FAN_BITS | top.slot, WHOLE_BLOCK)
                continue
            self.position = top.least & tables.position_mask
            self.later = top.least >> tables.position_bits
            self.found = self.walker.ranges + top.source
            if not self.with_accents or has_accents(self.walker, self.found, self.position):
                return True
            self.rejected += 1
        return False

    cdef int _open(self, uint32_t source, uint8_t level, uint32_t number, uint32_t remaining) except -1:
        cdef Tables tables = self.walker.tables
        cdef const Range* found = self.walker.ranges + source
        cdef uint64_t first = <uint64_t>number << FAN_BITS, wanted = found.path.mask
        cdef uint32_t slot
        if self.with_accents and level and wanted:
            for slot in range(FAN):
                if wanted & ~get(&tables.accent_masks, tables.level_start[level] + first + slot):
                    remaining &= ~(1 << slot)
        elif self.with_accents and not level and self.rejected > PATIENCE:
            for slot in range(FAN):
                prefetch(&tables.tokens, get(&tables.suffixes, first + slot) & tables.position_mask)
            for slot in range(FAN):
                if not has_accents(self.walker, found, get(&tables.suffixes, first + slot) & tables.position_mask):
                    remaining &= ~(1 << slot)
        if not remaining:
            return 0

        cdef Block block = Block(0, number, source, remaining, level, 0)
        cdef size_t place = self.count
        self._find_least(&block)
        reserve(&self.heap, &self.capacity, self.count + 1, sizeof(Block))
        self.count += 1
        while place and self.heap[(place - 1) >> 1].least > block.least:
            self.heap[place] = self.heap[(place - 1) >> 1]
            place = (place - 1) >> 1
        self.heap[place] = block
        return 0

    cdef inline void _find_least(self, Block* block) noexcept:
        cdef const Column* column = &self.walker.tables.minima if block.level else &self.walker.tables.suffixes
        cdef uint64_t first = self.walker.tables.level_start[block.level] + (<uint64_t>block.number << FAN_BITS)
        cdef uint64_t least = <uint64_t>-1
        cdef uint32_t remaining = block.remaining, slot
        while remaining:
            slot = lowest_bit(remaining)
            remaining &= remaining - 1
            least = min(least, get(column, first + slot) << FAN_BITS | slot)
        block.least, block.slot = least >> FAN_BITS, least % FAN
        prefetch(&self.walker.tables.tokens, block.least & self.walker.tables.position_mask)

    cdef inline void _settle_top(self) noexcept:
        cdef Block block = self.heap[0]
        cdef size_t place = 0, child = 1
        while child < self.count:
            child += child + 1 < self.count and self.heap[child + 1].least < self.heap[child].least
            if self.heap[child].least >= block.least:
                break
            self.heap[place] = self.heap[child]
            place, child = child, 2 * child + 1
        self.heap[place] = block
