cimport cython
from libc.stdint cimport uint32_t, uint64_t

from foretype.index._cursor cimport Cursor
from foretype.index._hits cimport Hits
from foretype.index._patterns cimport Patterns
from foretype.index._tables cimport Tables
from foretype.index._walk cimport Walker

cdef enum:
    MAX_LISTS = 64  # being merged at once

cdef struct OpenList:
    uint32_t position  # of its next posting
    uint32_t next
    uint32_t end
    uint32_t skipped  # letters of its key before the typed ones


@cython.final
cdef class Infix:
    cdef Tables tables
    cdef Walker walker
    cdef Patterns patterns
    cdef Hits hits
    cdef uint64_t scope
    cdef uint32_t letters  # typed before any gap
    cdef size_t first_range  # of what was typed after it
    cdef int budget
    cdef OpenList lists[MAX_LISTS]
    cdef int list_count

    cdef int take(self, Cursor root, uint64_t scope) except -1
    cdef int _take_backwards(self) except -1
    cdef int _place_in(self, uint32_t word) noexcept
    cdef int _drain(self, uint64_t before) except -1
    cdef int _offer(self, uint32_t position, uint32_t skipped) except -1
