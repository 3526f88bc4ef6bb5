# Declarations for `_wording.pyx`, which writes out a composed suggestion.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from foretype.index.products._witness cimport Places, Witness


@cython.final
cdef class Wording:
    cdef Witness witness
    cdef dict spellings  # maps a term's number to its text and its root
    # The finished words were last written from the terms that have this digest. These are the words, their roots and
    # their text.
    cdef uint64_t digest
    cdef list words, roots
    cdef str opening
    cdef str first_opening  # the finished words of the first suggestion for this input

    cdef void expect(self) noexcept
    cdef tuple worded(self, Places run, Places name)
    cdef int _write_finished(self, Places completed) except -1
    cdef bint _extend(self, list words, list roots, Places places) except -1
    cdef tuple _spelling(self, uint32_t at)
