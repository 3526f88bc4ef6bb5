# Declarations for `_scan.pyx`, which picks the products of one segment that have the most of the typed words.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from foretype.index.products._query cimport Query
from foretype.index.products._terms cimport MAX_CLAUSES, Terms


@cython.final
cdef class Scan:
    cdef uint64_t considered  # of each 64 products, only those with these bits may be picked
    cdef Query query
    cdef Terms terms
    # The best products so far, as a max-heap of loss << 32 | product. A *loss* is the weight of the clauses not met.
    cdef uint64_t* picked
    cdef size_t count, capacity, wanted
    cdef uint64_t worst  # a product is picked only if its loss is below this
    cdef uint32_t required  # the clauses that a product must meet
    cdef uint32_t optional  # the other clauses that add to a loss
    cdef long long tries  # how many more products may be tried against the lazy words
    # The optional clauses that have bitmaps, heaviest first.
    cdef const uint64_t* bitmaps[MAX_CLAUSES]
    cdef uint32_t weights[MAX_CLAUSES]
    cdef uint32_t levels

    cdef int with_all(self, Terms terms, uint32_t required, size_t wanted, bint spreads=*) except -1
    cdef uint64_t _spread(self) noexcept
    cdef int with_some(self, Terms terms, size_t wanted) except -1
    cdef void sort(self) noexcept
    cdef void _sink(self, uint64_t item, size_t count) noexcept
    cdef int _start(self, Terms terms, uint32_t required, uint32_t optional, size_t wanted) except -1
    cdef int _run(self) except -1
    cdef int _split(self, uint32_t level, size_t at, uint64_t bits, uint32_t loss) except -1
    cdef int _pick(self, size_t at, uint64_t bits, uint32_t loss) except -1
