# Declarations for `_composing.pyx`, which makes suggestions from the words that products have together.

cimport cython
from libc.stdint cimport uint32_t

from foretype.index.products._endings cimport Endings
from foretype.index.products._query cimport Query
from foretype.index.products._ranking cimport Ranking
from foretype.index.products._tally cimport Ending, Tally


@cython.final
cdef class Composer:
    cdef Ranking ranking
    cdef Query query
    cdef Tally tally
    cdef Endings endings
    cdef list wordings  # one for each segment
    # These describe the products whose endings are in the tally.
    cdef size_t sampled, together  # how many there are, and how many have the finished words side by side
    cdef uint32_t fitness  # how well they have the words
    cdef bint are_garbled, are_misspelt

    cdef bint _sample(self, list numbers, bint with_all) except -1
    cdef int _read_picked(self, uint32_t number, bint with_all) except -1
    cdef list _best(self, size_t limit, bint is_alone, accept)
    cdef bint _is_worth_listing(self, const Ending* ending, size_t listed) noexcept
