# Declarations for `_tally.pyx`, which adds up the endings that products offer.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from foretype.index.products._witness cimport Places

cdef enum:
    MAX_ENDINGS = 255  # one input is given at most this many different endings to choose from
    SLOTS = 512

# One way to go on from the finished words. It is the same for every product that has the same terms in `run` and
# `name`.
cdef struct Ending:
    uint64_t digest  # a hash of those terms
    uint64_t kin  # a hash that leaves out all of the name but its head
    uint64_t word  # a hash of the first of the terms
    uint64_t brands  # a bit for the first term of each product that has the ending
    Places run  # the next word, and the rest of its unit
    Places name  # the product's name, if it is added
    uint32_t segment  # this and the next field give the witness, which is the first product that has the ending
    uint32_t product
    uint32_t support  # how many products have the ending
    float weight
    float backing  # this is added to `weight`, unless the ending is poor
    float share  # what it adds to the weight of its first word
    bint is_guess  # true unless it follows the typed words in some title, or is some product's name
    bint is_scattered  # true if none of its products has the finished words side by side
    bint is_poor  # true if no product makes it at all likely
    bint is_stray  # true if it strays from the typed words in all of its products (see `Endings._strays`)
    bint is_direct  # true if it follows the finished words in some title, or there are none
    bint is_second  # true if a heavier ending starts with the same word


@cython.final
cdef class Tally:
    cdef Ending endings[MAX_ENDINGS]
    cdef float scores[MAX_ENDINGS]  # -1 for an ending that has been taken
    cdef size_t count
    cdef uint8_t slots[SLOTS]  # a hash table of `endings`, in which each slot is 0, or 1 + an index

    cdef void clear(self) noexcept
    cdef Ending* find(self, uint64_t digest) noexcept
    cdef void rank(self, float second) noexcept
    cdef const Ending* take(self, float* score) noexcept
