"""Adds up the endings that products offer (see `_endings.pyx`), and gives them back with the best first."""

cimport cython
from libc.string cimport memset

cdef Ending BLANK = Ending(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, True, True, True, True, False, True)


@cython.final
cdef class Tally:
    """The endings for one input. Call `clear`, then `find` for each ending, then `rank`, and then `take`."""

    cdef void clear(self) noexcept:
        self.count = 0
        memset(self.slots, 0, sizeof(self.slots))

    cdef Ending* find(self, uint64_t digest) noexcept:
        """Return the ending that has a digest. If it is new, it has no support. Return NULL if there is no room."""
        cdef size_t slot = digest >> 40 & (SLOTS - 1)
        while self.slots[slot] and self.endings[self.slots[slot] - 1].digest != digest:
            slot = (slot + 1) & (SLOTS - 1)
        if not self.slots[slot]:
            if self.count == MAX_ENDINGS:
                return NULL
            self.endings[self.count] = BLANK
            self.endings[self.count].digest = digest
            self.count += 1
            self.slots[slot] = self.count
        return self.endings + self.slots[slot] - 1

    cdef void rank(self, float second) noexcept:
        """Score each ending at `second` times its weight.

        The heaviest ending for each word gets the shares of them all too, so that a list starts with different words.
        """
        cdef uint8_t* heaviest[MAX_ENDINGS]
        cdef size_t index, slot
        memset(self.slots, 0, sizeof(self.slots))  # from now on, it finds the heaviest ending for a word
        for index in range(self.count):
            self.endings[index].weight += 0 if self.endings[index].is_poor else self.endings[index].backing
            slot = self.endings[index].word >> 40 & (SLOTS - 1)
            while self.slots[slot] and self.endings[self.slots[slot] - 1].word != self.endings[index].word:
                slot = (slot + 1) & (SLOTS - 1)
            if not self.slots[slot] or self.endings[index].weight > self.endings[self.slots[slot] - 1].weight:
                self.slots[slot] = index + 1
            heaviest[index], self.scores[index] = self.slots + slot, self.endings[index].weight * second
        for index in range(self.count):
            self.scores[heaviest[index][0] - 1] += self.endings[index].share
            self.endings[heaviest[index][0] - 1].is_second = False

    cdef const Ending* take(self, float* score) noexcept:
        """Return the best ending that has not been taken, and set its `score`. Return NULL if none is left."""
        cdef size_t index, best = 0
        cdef float most = 0
        for index in range(self.count):
            if self.scores[index] > most:
                most, best = self.scores[index], index
        score[0], self.scores[best] = most, -1
        return self.endings + best if most else NULL
