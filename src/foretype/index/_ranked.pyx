"""Yields the suffixes that `_walk.pyx` found, best first: `prefix` matches in rank order, then `word` matches.

A range of matching suffixes is sorted by text, and may hold millions of suffixes. The best suffix is the one with the
smallest value (see `suffixes` in `format.py`), so this is a top-k range-minimum query. It uses the *tree of minima*, in
which each entry is the minimum of a *block* of 16 entries on the level below. With blocks of 4:

    minima         2           1           5
    suffixes    9 2 7 4    8 3 1 6    5 11 10 12

A range is covered by a few blocks, which go into a heap ordered by their smallest value. Each step takes the smallest
entry of the top block. If the entry is a suffix, it is yielded. Otherwise, the block below the entry is added to the
heap. In the example, the minimum 1 leads to the middle block, whose suffix 1 is yielded. Next, the minimum 2 leads to
the left block. The right block is not read until 5 is the smallest value left. Each result therefore costs a few dozen
reads, however wide the range is, and the caller may reject as many results as it likes.

A long range also has its 16 best suffixes stored, as its *leaders*. The tree is searched only if more are needed, and
then yields the leaders again.

Typed accents can rule out nearly all of a range. The column `accent_masks` lets most blocks without those accents be
skipped, but it has false positives. When too many suffixes have failed the accent check, the search switches to the
posting lists of the words that do have the accent. Some suffixes are then yielded twice, and `Hits` drops repeats.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t

from foretype.index._growth cimport reserve
from foretype.index._patterns cimport Pattern, Words, fits
from foretype.index._tables cimport (
    FAN,
    FAN_BITS,
    MAX_LEVELS,
    SHORT_RANGE,
    Column,
    Tables,
    count_up_to,
    get,
    get_block,
    in_scope,
    phrase_at,
    prefetch,
    reading_mask,
    row_at,
)
from foretype.index._walk cimport Path, grants, satisfies

cdef extern from "_vectors.h":
    uint32_t least16(const uint32_t* numbers) noexcept
    void keep16(uint32_t* numbers, uint32_t kept) noexcept
    const uint32_t VISITED "UINT32_MAX"

cdef enum:
    WHOLE_BLOCK = 0xFFFF  # the value of `Block.remaining` while none of the block's 16 nodes has been visited
    # Once more than this many suffixes have been rejected for lacking a typed accent, each suffix is checked before it
    # enters the heap. That saves heap operations where most suffixes fail, but wastes work where most pass.
    PATIENCE = 24
    # Once this many suffixes have been rejected for lacking a typed accent, estimate whether reading the posting lists
    # would be cheaper than searching the tree. The estimate is too slow to be worth making sooner.
    PRICE_LISTS_AFTER = 1500
    LIKELY_TAKEN = 11  # the words of this many leaders are prefetched
    LEADERS = 0x7FFFFFFF  # the `Block.number` of a block that holds the leaders of its range
    # The search gives up after this many rejections, or the same time spent on postings, which is about 2 ms.
    MAX_REJECTED = 24_000
    POSTINGS_A_REJECTION = 4  # reading this many postings takes as long as rejecting one suffix for its accents


@cython.final
cdef class Ranked:
    """Iterates, best first, over the suffixes in `walker.ranges`. Call `start`, then `advance` for each match."""

    def __cinit__(self, Patterns patterns):
        self.patterns, self.walker = patterns, patterns.walker

    def __dealloc__(self):
        PyMem_Free(self.heap)
        PyMem_Free(self.values)

    cdef int start(self, uint64_t scope, bint with_accents) except -1:
        """Start iterating over `walker.ranges`. If `with_accents` is true, skip suffixes that lack a typed accent."""
        cdef uint32_t source
        self.count = self.value_count = self.rejected = 0
        self.scope, self.with_accents, self.tolerated, self.priced = scope, with_accents, PRICE_LISTS_AFTER, False
        for source in range(self.walker.range_count):
            if not self._open_leaders(source):
                self._cover(source)
        return 0

    cdef bint _open_leaders(self, uint32_t source) except -1:
        """Add a range's leaders to the heap. Return False instead if it has none, or they may fail its conditions."""
        cdef Tables tables = self.walker.tables
        cdef const Path* path = &self.walker.ranges[source].path
        if path.cursor.high - path.cursor.low <= SHORT_RANGE or path.first_character:
            return False
        if path.wants and self.with_accents:
            return False
        cdef uint64_t bounds = <uint64_t>path.cursor.low << 32 | path.cursor.high
        cdef uint64_t count = count_up_to(&tables.long_ranges, bounds), at
        if not count or get(&tables.long_ranges, count - 1) != bounds:
            return False
        self._add(Block(0, LEADERS, source, 0, WHOLE_BLOCK, 0, 0), &tables.leaders, (count - 1) << FAN_BITS)
        for at in range(self.value_count - FAN, self.value_count - FAN + LIKELY_TAKEN):
            prefetch(&tables.tokens, self.values[at] & tables.position_mask)
        return True

    cdef int _cover(self, uint32_t source) except -1:
        """Add to the heap the blocks of the tree of minima that together cover just `walker.ranges[source]`."""
        cdef uint32_t low = self.walker.ranges[source].path.cursor.low
        cdef uint32_t high = self.walker.ranges[source].path.cursor.high
        cdef uint8_t level
        prefetch_range(self.walker.tables, self.walker.ranges + source)
        for level in range(MAX_LEVELS):
            if low >= high:
                break
            if low >> FAN_BITS == (high - 1) >> FAN_BITS:
                return self._open(source, level, low >> FAN_BITS, ((1 << (high - low)) - 1) << low % FAN)
            if low % FAN:
                self._open(source, level, low >> FAN_BITS, WHOLE_BLOCK << low % FAN & WHOLE_BLOCK)
            if high % FAN:
                self._open(source, level, high >> FAN_BITS, (1 << high % FAN) - 1)
            low, high = (low >> FAN_BITS) + (low % FAN != 0), high >> FAN_BITS
        return 0

    cdef bint advance(self) except -1:
        """Find the next best match, and set `position`, `later` and `found`. Return False when none is left."""
        cdef Tables tables = self.walker.tables
        cdef Block top
        while self.count:
            if self.rejected > MAX_REJECTED:
                break
            if self.rejected > self.tolerated:
                self._turn_to_lists()
                continue
            top = self.heap[0]
            self.heap[0].remaining &= ~(1 << top.slot)
            # Only in a damaged file can a node have the value that marks it as visited.
            if self.heap[0].remaining and top.least != VISITED:
                self.values[top.first_value + top.slot] = VISITED
                self._find_least(self.heap)
            else:
                self.count -= 1
                self.heap[0] = self.heap[self.count]
            self._settle_top()
            if top.number == LEADERS and top.remaining == 1 << top.slot:
                self._cover(top.source)
            if top.level:
                self._open(top.source, top.level - 1, top.number << FAN_BITS | top.slot, WHOLE_BLOCK)
                continue
            self.position = top.least & tables.position_mask
            self.later = top.least >> tables.position_bits
            self.found = self.walker.ranges + top.source
            if satisfies(self.walker, self.found, self.position, self.with_accents):
                return True
            self.rejected += 1
        return False

    cdef int _open(self, uint32_t source, uint8_t level, uint32_t number, uint32_t remaining) except -1:
        """Add a block to the heap, leaving out any nodes that are known to lack the typed accents or readings."""
        cdef Tables tables = self.walker.tables
        cdef const Range* found = self.walker.ranges + source
        cdef uint64_t first = <uint64_t>number << FAN_BITS
        cdef uint64_t wanted = reading_mask(found.path.first_character) | (found.path.mask if self.with_accents else 0)
        cdef uint32_t position
        cdef int slot
        if level and wanted:
            for slot in range(FAN):
                if wanted & ~get(&tables.accent_masks, tables.level_start[level] + first + slot):
                    remaining &= ~(1 << slot)
        elif not level and self.rejected > PATIENCE:
            for slot in range(FAN):
                prefetch(&tables.tokens, get(&tables.suffixes, first + slot) & tables.position_mask)
            for slot in range(FAN):
                position = get(&tables.suffixes, first + slot) & tables.position_mask
                if not satisfies(self.walker, found, position, self.with_accents):
                    remaining &= ~(1 << slot)
                    self.rejected += 1
        if not remaining:
            return 0
        cdef const Column* column = &tables.minima if level else &tables.suffixes
        return self._add(Block(0, number, source, 0, remaining, level, 0), column, tables.level_start[level] + first)

    cdef inline int _add(self, Block block, const Column* column, uint64_t first) except -1:
        """Add a block to the heap. Its nodes' values are in `column`, from the index `first` on."""
        reserve(&self.values, &self.value_capacity, self.value_count + FAN, sizeof(uint32_t))
        block.first_value = self.value_count
        get_block(column, first, self.values + self.value_count)
        keep16(self.values + self.value_count, block.remaining)
        self.value_count += FAN
        self._find_least(&block)
        return self._push(block)

    cdef int _turn_to_lists(self) except -1:
        """Switch from the tree of minima to the posting lists of the accented words, in ranges where that is cheaper.

        The first call only estimates the cost of the lists, and sets `tolerated` so that the tree search goes on until
        it has cost about the same. The second call makes the switch.
        """
        cdef uint64_t postings = 0, cost, least
        cdef uint32_t source, index, rarest = 0
        cdef const Range* found
        self.patterns.derive(0)
        if self.priced:
            self.count, self.postings_left = 0, MAX_REJECTED // 2 * POSTINGS_A_REJECTION
        for source in range(self.walker.range_count):
            found, least = self.walker.ranges + source, <uint64_t>-1
            for index in range(found.first_want, found.first_want + found.path.wants):
                cost = self._read_lists(source, self.walker.wants + index, False)
                if cost < least:
                    least, rarest = cost, index
            if least // POSTINGS_A_REJECTION >= found.path.cursor.high - found.path.cursor.low:
                if self.priced:
                    self._cover(source)
            elif self.priced:
                self._read_lists(source, self.walker.wants + rarest, True)
            else:
                postings += least
        self.tolerated = <uint64_t>-1 if self.priced else postings // POSTINGS_A_REJECTION
        if not self.priced:
            self.tolerated = min(self.tolerated, <uint64_t>MAX_REJECTED // 2)
        self.priced = True
        return 0

    cdef int64_t _read_lists(self, uint32_t source, const Want* want, bint push) except -1:
        """Return how many postings must be read to find every word that meets `want`, such as a typed accent.

        If `push` is true, also add the postings that match `walker.ranges[source]` to the heap.
        """
        cdef Tables tables = self.walker.tables
        cdef const Pattern* pattern = self.patterns.patterns + source
        cdef Words words = self.patterns.words[pattern.start + min(want.token, pattern.tokens - 1)]
        cdef uint64_t word, number, previous = <uint64_t>-1, start, end, at, total = 0
        cdef uint32_t position, value
        for word in range(words.first, min(words.last + 1, tables.word_key.length)):
            if not grants(tables, word, want, self.with_accents) or get(&tables.word_list, word) == previous:
                continue
            number = previous = get(&tables.word_list, word)
            end = min(get(&tables.list_starts, number + 1), tables.postings.length)
            start = min(get(&tables.list_starts, number), end)
            total += end - start
            end = min(end, start + self.postings_left) if push else start
            self.postings_left -= end - start
            for at in range(start, end):
                prefetch(&tables.tokens, get(&tables.postings, at + 16))
                position = get(&tables.postings, at) - want.token
                if (
                    fits(self.patterns, pattern, position)
                    and satisfies(self.walker, self.walker.ranges + source, position, self.with_accents)
                    and in_scope(tables, phrase_at(tables, position), self.scope)
                ):
                    value = (row_at(tables, position) != position) << tables.position_bits | position
                    self._push(Block(value, 0, source, 0, 1, 0, 0))
        return total

    cdef inline int _push(self, Block block) except -1:
        cdef size_t place = self.count
        reserve(&self.heap, &self.capacity, self.count + 1, sizeof(Block))
        self.count += 1
        while place and self.heap[(place - 1) >> 1].least > block.least:
            self.heap[place] = self.heap[(place - 1) >> 1]
            place = (place - 1) >> 1
        self.heap[place] = block
        return 0

    cdef inline void _find_least(self, Block* block) noexcept:
        """Record the block's smallest unvisited node in `least` and `slot`, and prefetch the data below that node."""
        cdef const uint32_t* values = self.values + block.first_value
        block.slot = least16(values)
        block.least = values[block.slot]
        prefetch(&self.walker.tables.tokens, block.least & self.walker.tables.position_mask)
        if not block.level:
            return
        cdef const Column* column = &self.walker.tables.minima if block.level > 1 else &self.walker.tables.suffixes
        cdef uint64_t first = (<uint64_t>block.number << FAN_BITS | block.slot) << FAN_BITS
        first += self.walker.tables.level_start[block.level - 1]
        prefetch(column, first)
        prefetch(column, first + FAN - 1)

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


cdef inline void prefetch_range(Tables tables, const Range* found) noexcept:
    """Prefetch the blocks at both ends of a range, and as many blocks of its suffixes as there is time for."""
    cdef uint64_t low = found.path.cursor.low, high = found.path.cursor.high, at
    prefetch(&tables.suffixes, high)
    prefetch(&tables.minima, low >> FAN_BITS)
    prefetch(&tables.minima, high >> FAN_BITS)
    if found.path.mask:
        prefetch(&tables.accent_masks, low >> FAN_BITS)
        prefetch(&tables.accent_masks, high >> FAN_BITS)
    for at in range(low, high if high - low <= SHORT_RANGE else low + 1, FAN):
        prefetch(&tables.suffixes, at)
