"""One search: the kernels, wired together, and the order of the exact tiers."""

cimport cython

from foretype.index._cursor cimport Cursor, root
from foretype.index._hits cimport ACCENT, PREFIX, Hits, Span
from foretype.index._ranked cimport Ranked
from foretype.index._tables cimport Tables
from foretype.index._walk cimport Walker


@cython.final
cdef class Search:
    """Holds the buffers of one search at a time, so that the next allocates nothing."""

    cdef Tables tables
    cdef Walker walker
    cdef Ranked ranked
    cdef Hits hits
    cdef Cursor root

    def __cinit__(self, Tables tables not None):
        self.tables = tables
        self.walker = Walker(tables)
        self.ranked = Ranked(self.walker)
        self.hits = Hits(tables)

    def begin(self, str typed not None, Py_ssize_t limit, size_t scope, accept):
        """Start a new list with the exact tiers, and return it."""
        self.root = root(self.tables, scope)
        self.hits.start(limit, accept)
        if self.walker.read(typed):
            self.walker.find(self.root, 0, self.walker.length)
            self._take(PREFIX, True)
            if self.walker.want_count:
                self._take(ACCENT, False)
        return self.hits.found

    cdef int _take(self, int tier, bint with_accents) except -1:
        """Fill the list from the walker's ranges: prefix matches as `tier`, then word matches as the next."""
        cdef Span span
        if self.hits.wanted > 0:
            self.ranked.start(0, with_accents)
        while self.hits.wanted > 0 and self.ranked.advance():
            if self.ranked.later and not self.walker.length:
                break
            span = Span(self.ranked.position, 0, self.ranked.found.path.letters)
            self.hits.offer(tier + self.ranked.later, &span, 1)
        return 0
