# Declarations for `_finder.pyx`, which answers one keystroke from an index.

cimport cython

from foretype.index._fallback cimport Fallback
from foretype.index._hits cimport Suggestion
from foretype.index._search cimport Search
from foretype.index._tables cimport Tables


@cython.final
cdef class Finder:
    cdef Tables tables
    cdef Py_ssize_t phrases
    cdef list idle
    cdef readonly Fallback fallback

    cpdef list suggest(self, str typed, limit, category, accept, would_be_blocked, int most_edits, bint briefly=*)
    cpdef list suggest_over(
        self, Finder base, str typed, limit, category, accept, accept_base, would_be_blocked, int most_edits,
        bint briefly=*,
    )
    cdef Search take(self)
    cdef list begin(self, Search search, str typed, limit, category, accept, Tables over, Suggestion last)
    cdef scope(self, category)
