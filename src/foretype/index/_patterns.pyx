"""Turns ranges of suffixes into patterns of word numbers, so that a match can be recognised anywhere by comparing a
few integers. Words are numbered in key order, so the first and last suffix of a range bound all that lie between.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t, uint64_t

from foretype.index._cursor cimport Cursor, position_of
from foretype.index._growth cimport reserve


@cython.final
cdef class Patterns:
    def __cinit__(self, Walker walker):
        self.walker = walker

    def __dealloc__(self):
        PyMem_Free(self.patterns)
        PyMem_Free(self.words)

    cdef int derive(self, size_t first_range) except -1:
        """Forget all patterns, and make those of the walker's ranges from `first_range` on."""
        cdef Tables tables = self.walker.tables
        cdef Cursor cursor
        cdef size_t index
        cdef uint32_t tokens, token, first, last
        reserve(&self.patterns, &self.pattern_capacity, self.walker.range_count, sizeof(Pattern))
        self.word_count = 0
        for index in range(first_range, self.walker.range_count):
            cursor = self.walker.ranges[index].path.cursor
            tokens = max(1, cursor.token + (cursor.offset > 0))
            first, last = position_of(tables, cursor.low), position_of(tables, cursor.high - 1)
            reserve(&self.words, &self.word_capacity, self.word_count + tokens, sizeof(Words))
            for token in range(tokens):
                self.words[self.word_count + token] = Words(
                    furthest_spelling(tables, word_at(tables, first + token), -1),
                    furthest_spelling(tables, word_at(tables, last + token), 1),
                )
            self.patterns[index].head = self.words[self.word_count]
            self.patterns[index].start, self.patterns[index].tokens = self.word_count, tokens
            self.word_count += tokens
        return 0


cdef inline uint32_t furthest_spelling(Tables tables, int64_t word, int64_t direction) noexcept:
    """The last word, going up or down from this one, that has the same key."""
    cdef uint64_t key = get(&tables.word_key, word)
    cdef int64_t stride = 1
    cdef bint growing = True
    while stride:
        if <uint64_t>(word + direction * stride) < tables.word_key.length and (
            get(&tables.word_key, word + direction * stride) == key
        ):
            word += direction * stride
        else:
            growing = False
        stride = stride * 2 if growing else stride >> 1
    return word
