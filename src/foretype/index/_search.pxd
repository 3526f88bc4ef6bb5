# Declarations for `_search.pyx`, which runs one search of one index.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from foretype.index._any_order cimport AnyOrder
from foretype.index._cursor cimport Cursor
from foretype.index._hits cimport Hits, Suggestion
from foretype.index._infix cimport Infix
from foretype.index._ranked cimport Ranked
from foretype.index._tables cimport Tables
from foretype.index._typos cimport Typos
from foretype.index._walk cimport Walker


@cython.final
cdef class Search:
    cdef Tables tables
    cdef Walker walker
    cdef Ranked ranked
    cdef Hits hits
    cdef AnyOrder any_order
    cdef Infix infix
    cdef Typos typos
    cdef uint64_t scope
    cdef Cursor root
    cdef str typed
    cdef bint displaced  # true if `walker` holds a text other than `typed`, and must read `typed` again
    cdef bint has_letters

    cdef list begin(self, str typed, Py_ssize_t limit, uint64_t scope, accept, Tables over, Suggestion last)
    cdef list starting_with(self, str typed, Py_ssize_t limit, uint64_t scope, accept, Tables over)
    cdef int add_infix(self) except -1
    cdef int add_respelt(self, str typed) except -1
    cdef int add_abbreviated(self) except -1
    cdef int add_typos(self, int least_edits, int most_edits, int budget, int budget_once_found) except -1
    cdef list same_key(self, str text)
    cdef bint may_match(self, str typed) except -1
    cdef bint knows(self, str typed) except -1
    cdef int _restore(self) except -1
    cdef int _exact(self, int tier) except -1
    cdef int _take(self, int tier, bint with_accents) except -1
    cdef int _take_any_order(self, int tier, int budget) except -1
    cdef bint _find_unfinished_words(self) except -1
    cdef bint _find_words(self, int edits, int budget) except -1
