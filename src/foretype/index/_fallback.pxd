# Declarations for `_fallback.pyx`.

cimport cython

from foretype.index._search cimport Search

cpdef enum:
    ENOUGH = 3  # the fallback is skipped if the other tiers found at least this many phrases
    MOST_EDITS = 3


cpdef int edits_for(str typed) except -1
cdef int edits_after(list found, int edits) except -1


@cython.final
cdef class Fallback:
    cdef int budget_once_found
    cdef list layouts
    cdef tuple methods
    cdef object language
    cdef bint is_chinese

    cdef bint fill(self, Search search, int edits, bint briefly, bint may_reword, would_be_blocked) except -1
    cdef int add_word_by_word(self, Search search, tuple methods) except -1
