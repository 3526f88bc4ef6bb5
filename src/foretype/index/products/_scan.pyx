"""Picks the products of one segment that have every typed word or, failing that, the most telling words.

Each clause (see `_terms.pyx`) has a bitmap of the products that meet it, so the scan looks at 64 products at a time. It
splits each 64 by the heaviest clause, then by the next, and adds up the weights that each group misses, its *loss*:

    oak (weight 5)    1 1 0 0
    desk (weight 3)   1 0 1 0
    loss              0 3 5 8

Only the `wanted` products with the least loss are kept. Once there are that many, a group is dropped as soon as its
loss reaches the worst of theirs. Products are numbered best seller first, so the best sellers win a tie, and the scan
ends early once it has enough products with no loss.
"""

cimport cython
from cpython.mem cimport PyMem_Free

from foretype.index._growth cimport reserve
from foretype.index._tables cimport get, lowest_bit
from foretype.index.products._terms cimport BROAD, clauses_of, entries_end

cdef extern from *:
    int lowest_of_64 "__builtin_ctzll"(unsigned long long) noexcept
    int count_of_64 "__builtin_popcountll"(unsigned long long) noexcept
    const uint64_t EVERY "UINT64_MAX"

cdef enum:
    WORDS_COUNTED = 128  # the products that have some words are estimated from this many 64-bit words of the bitmaps
    STRIDE = 32  # how many 64-bit words of the bitmaps are combined at a time, in loops that the compiler vectorises
    TRY_COST = 150  # estimated nanoseconds to try one product against the lazy words
    CHEAP = 5000  # a word that takes fewer nanoseconds than this to expand is never left lazy
    NO_LIMIT = 0x7FFFFFFF


@cython.final
cdef class Scan:
    """Leaves the products that it picks in `picked`, in no particular order."""

    def __cinit__(self, Query query):
        self.query = query

    def __dealloc__(self):
        PyMem_Free(self.picked)

    cdef int with_all(self, Terms terms, uint32_t required, size_t wanted, bint spreads=False) except -1:
        """Pick up to `wanted` products that meet all the `required` broad clauses, preferring close matches.

        The costliest word is left lazy if trying products one by one should be quicker than expanding it. If that
        turns out to take longer, the word is expanded after all. If `spreads`, and far more products than are wanted
        have the words, take them from all over the segment, instead of taking the first.
        """
        cdef uint32_t word, costliest = 0
        cdef uint64_t cost, most = 0
        cdef double others = terms.products
        for word in range(self.query.count):
            cost = terms.cost(word) if required >> 2 * word & 1 and terms.holding[2 * word] == NULL else 0
            if cost > most:
                most, costliest = cost, word
        for word in range(self.query.count):
            if required >> 2 * word & 1 and word != costliest:
                others = min(others, terms.products * (self.query.holders[word] / <double>self.query.products))
        others = min(others, wanted * self.query.products / (self.query.holders[costliest] + 1.0))
        cdef uint32_t lazy = 3 << 2 * costliest if most > CHEAP and others * TRY_COST < most else 0
        lazy *= not self.query.repeated
        for word in range(self.query.count):
            if (required & ~lazy) >> 2 * word & 1 and terms.holding[2 * word] == NULL:
                terms.expand(word, self.query.repeated if word + 1 == self.query.count else 0)
        if lazy and not terms.lazy & ~lazy:
            terms.lazy, self.tries = lazy, most // TRY_COST
            self._start(terms, required, required << 1, wanted)
            self._run()
            if self.tries >= 0 or self.count == wanted:
                return 0
        if lazy:
            terms.expand(costliest)
        self._start(terms, required, required << 1, wanted)
        if spreads:
            self.considered = self._spread()
        return self._run()

    cdef uint64_t _spread(self) noexcept:
        """Return a mask of every nth product of 64, with the greatest n that should leave enough to pick."""
        cdef size_t at, found = 0, step = 1
        cdef uint64_t bits
        cdef uint32_t clauses
        for at in range(0, self.terms.width, 1 + self.terms.width // WORDS_COUNTED):
            bits, clauses = self.terms.in_category[at], self.required
            while clauses:
                if self.terms.holding[lowest_bit(clauses)] == NULL:
                    return EVERY
                bits &= self.terms.holding[lowest_bit(clauses)][at]
                clauses &= clauses - 1
            found += count_of_64(bits)
        found *= 1 + self.terms.width // WORDS_COUNTED
        while step < 64 and 2 * found >= 3 * step * self.wanted:
            step *= 2
        return EVERY // ((1ULL << step) - 1) if step < 64 else 1

    cdef int with_some(self, Terms terms, size_t wanted) except -1:
        """Pick up to `wanted` products that have some of the words. A word that is still lazy is not considered."""
        cdef uint32_t word, clauses = (self.query.known | self.query.known << 1) & ~terms.lazy
        for word in range(self.query.count):
            if clauses >> 2 * word & 1 and terms.holding[2 * word] == NULL:
                terms.expand(word)
        self._start(terms, 0, clauses, wanted)
        for word in range(self.levels):
            self.worst = self.weights[word] + (self.worst if word else 0)  # a product must meet at least one clause
        return self._run() if self.levels else 0

    cdef void sort(self) noexcept:
        """Put `picked` in order, best first."""
        cdef size_t end
        cdef uint64_t item
        for end in range(self.count - 1 if self.count else 0, 0, -1):
            item, self.picked[end] = self.picked[end], self.picked[0]
            self._sink(item, end)

    cdef inline void _sink(self, uint64_t item, size_t count) noexcept:
        """Replace the top of the heap `picked[:count]` with `item`."""
        cdef size_t place = 0, child = 1
        while child < count:
            child += child + 1 < count and self.picked[child + 1] > self.picked[child]
            if self.picked[child] <= item:
                break
            self.picked[place], place, child = self.picked[child], child, 2 * child + 1
        self.picked[place] = item

    cdef int _start(self, Terms terms, uint32_t required, uint32_t optional, size_t wanted) except -1:
        cdef uint32_t clause, place, weight
        reserve(&self.picked, &self.capacity, wanted + 1, sizeof(uint64_t))
        self.terms, self.required, self.optional, self.wanted = terms, required, optional, wanted
        self.count, self.levels, self.worst, self.considered = 0, 0, NO_LIMIT, EVERY
        for clause in range(2 * self.query.count):
            if not optional >> clause & 1 or terms.holding[clause] == NULL:
                continue
            weight = self.query.weights[clause]
            if terms.holding[clause] == terms.holding[clause ^ 1]:  # the word's two clauses have the same products
                if clause & 1:
                    continue
                weight += self.query.weights[clause + 1]
            place = self.levels
            while place and self.weights[place - 1] < weight:
                self.weights[place], self.bitmaps[place] = self.weights[place - 1], self.bitmaps[place - 1]
                place -= 1
            self.weights[place], self.bitmaps[place] = weight, terms.holding[clause]
            self.levels += 1
        return 0

    cdef int _run(self) except -1:
        cdef Terms terms = self.terms
        cdef uint64_t kept[STRIDE]
        cdef uint64_t some[STRIDE]
        cdef const uint64_t* bitmap
        cdef size_t first = 0, size, at
        cdef uint32_t clauses, level, missed
        while first < terms.width and self.worst and (self.tries >= 0 or not self.required & terms.lazy):
            size = min(<size_t>STRIDE, terms.width - first)
            for at in range(size):
                kept[at], some[at] = terms.visible[first + at] & terms.in_category[first + at] & self.considered, 0
            clauses = self.required & ~terms.lazy
            while clauses:
                bitmap, clauses = terms.holding[lowest_bit(clauses)], clauses & (clauses - 1)
                if bitmap == NULL:
                    return 0
                for at in range(size):
                    kept[at] &= bitmap[first + at]
            # A product can't beat `worst` if it misses one clause that is heavy enough, or all of the heaviest few.
            missed = 0
            for level in range(self.levels):
                bitmap = self.bitmaps[level] + first
                if self.weights[level] >= self.worst:
                    for at in range(size):
                        kept[at] &= bitmap[at]
                    continue
                for at in range(size):
                    some[at] |= bitmap[at]
                missed += self.weights[level]
                if missed >= self.worst:
                    for at in range(size):
                        kept[at], some[at] = kept[at] & some[at], 0
                    missed = 0
            for at in range(size):
                if kept[at]:
                    self._split(0, first + at, kept[at], 0)
            first += size
        return 0

    cdef int _split(self, uint32_t level, size_t at, uint64_t bits, uint32_t loss) except -1:
        """Split the products in `bits`, which is word `at` of a bitmap, by the clauses from `level` on."""
        cdef uint64_t meeting
        while level < self.levels:
            meeting = bits & self.bitmaps[level][at]
            level += 1
            if meeting == bits:
                continue
            if meeting:
                self._split(level, at, meeting, loss)
            bits, loss = bits ^ meeting, loss + self.weights[level - 1]
            if loss >= self.worst:
                return 0
        return self._pick(at, bits, loss)

    cdef int _pick(self, size_t at, uint64_t bits, uint32_t loss) except -1:
        cdef uint32_t product, met, lazy = self.terms.lazy & (self.required | self.optional)
        cdef uint64_t entry, item
        cdef size_t place
        while bits and loss < self.worst:
            product, bits = at << 6 | lowest_of_64(bits), bits & (bits - 1)
            met = 0
            if lazy:
                self.tries -= 1
                for entry in range(get(&self.terms.entry_starts, product), entries_end(self.terms, product)):
                    met |= clauses_of(self.terms, get(&self.terms.entries, entry))
                if lazy & BROAD & ~met or loss + self.query.weigh(lazy & ~met) >= self.worst:
                    continue
            item = <uint64_t>(loss + self.query.weigh(lazy & ~met)) << 32 | product
            if self.count < self.wanted:
                place = self.count
                self.count += 1
                while place and self.picked[(place - 1) >> 1] < item:
                    self.picked[place], place = self.picked[(place - 1) >> 1], (place - 1) >> 1
                self.picked[place] = item
            else:
                self._sink(item, self.count)
            if self.count == self.wanted:
                self.worst = self.picked[0] >> 32
        return 0
