# Declarations for `_endings.pyx`, which decides how one product may go on from the typed words.

cimport cython
from libc.stdint cimport uint32_t

from foretype.index.products._query cimport Query
from foretype.index.products._tally cimport Tally
from foretype.index.products._witness cimport Places, Witness


@cython.final
cdef class Endings:
    cdef Query query
    cdef Tally tally
    cdef bint is_alphabetic  # whether the last typed word has only letters
    cdef bint is_early  # whether under three letters of the next word have been typed
    # These describe the product whose endings are being offered.
    cdef Witness witness
    cdef const uint32_t* entries
    cdef uint32_t segment, product
    cdef float weight
    cdef Places head  # the terms that say what it is, if any one of them is in the suggestion
    cdef Places next  # the terms that follow the finished words, or have the last of them
    cdef uint32_t last  # the entry of the last finished word
    cdef bint is_named  # whether the finished words say what it is
    cdef bint is_unfinished  # whether they leave off inside a unit, such as "heavy duty" or "18 volt"

    cdef int expect(self) except -1
    cdef void offer_from(self, Witness witness, uint32_t segment, uint32_t product, float weight) noexcept
    cdef void _go_on(self, float factor) noexcept
    cdef float _likelihood(self, uint32_t at) noexcept
    cdef void _start_at(self, uint32_t at, float factor) noexcept
    cdef void _finish(self, Places run, float factor, bint is_guess) noexcept
    cdef void _go_further(self, Places run, float factor) noexcept
    cdef Places _unit_from(self, uint32_t first) noexcept
    cdef Places _unit_up_to(self, uint32_t last) noexcept
    cdef bint _fits_name(self, Places run) noexcept
    cdef bint _starts_aside(self, Places run) noexcept
    cdef void _offer_named(self, Places run, float factor, bint is_guess) noexcept
    cdef void _back(self, Places run, float factor) noexcept
    cdef void _offer(self, Places run, Places name, float factor, float share, bint is_guess) noexcept
    cdef inline bint _strays(self, Places run) noexcept
