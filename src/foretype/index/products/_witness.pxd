# Declarations for `_witness.pyx`, which finds the typed words in one product's title.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from foretype.index.products._query cimport Query
from foretype.index.products._terms cimport ASIDE, BEGINS, CLOSES, FILLER, MAX_WORDS, SIZE, TIED, Terms

cdef extern from *:
    int first_of "__builtin_ctzll"(unsigned long long) noexcept
    int zeros_above "__builtin_clzll"(unsigned long long) noexcept

cdef enum:
    MAX_TERMS = 48  # only this many of a product's terms are read
    # A term's *shape* is a set of these.
    KNOWN = 1
    COMPOUND = 2  # it has a digit or punctuation, so a typed word may match only a piece of it
    RARE = 4  # only a product or two have it
    UNUSUAL = 8  # few products have it, so it is more likely to be a range or a model than a common adjective
    TOO_LONG = 16

# Where a term has a word that matches it.
cdef enum Fit:
    WHOLE  # the term is the word, or starts with an unfinished word
    PIECE  # it starts with the word, as "4-pack" does with "4"
    ROUGH  # it goes on into a longer number, as "4.5" does
    INSIDE  # it has the word only further on, as "3/4" does

ctypedef uint64_t Places  # a set of the terms of one product, with a bit for each


@cython.final
cdef class Witness:
    cdef Query query
    cdef Terms terms
    cdef bint name_comes_last
    cdef uint8_t* shapes  # each term's shape, or 0 until it is first needed
    # These describe the input. A set of words is given as the bits of their broad clauses.
    cdef list typed  # each word, in UTF-8
    cdef uint32_t finished  # how many words are finished
    cdef uint32_t exacting  # the numbers and the very short words, which mean nothing inside a term
    cdef uint32_t units  # the words that are units, or the "x" of "2 x 4"
    cdef uint32_t crosses  # each such "x" that has a word after it
    cdef bint is_strict  # if true, a term has a word only if it has the typed accents
    # These describe the product that was read last.
    cdef uint32_t entries[MAX_TERMS + 2]  # they end with two that stand for a break
    cdef uint32_t length
    cdef uint32_t met  # the words that it has
    cdef Places having[MAX_WORDS]  # the terms that have each word
    cdef Places taken  # the terms that have a finished word
    cdef Places anchor  # the terms that have the last finished word, and follow on best from the words before it
    cdef Places partial, rough, inside  # the terms that fit a word as `PIECE`, as `ROUGH` and as `INSIDE`
    cdef Places shared  # the terms that have two words in a row, as "18-volt" does
    cdef Places name, opens, skippable
    cdef bint is_scattered  # whether some finished word doesn't follow the one before
    cdef bint is_garbled  # whether it has a typed size only roughly, or has its parts in different sizes
    cdef bint is_misspelt  # whether it has a typed word only because its title has a mistake

    cdef int expect(self) except -1
    cdef int read(self, uint32_t product) except -1
    cdef void _meet(self, uint32_t at, uint32_t words) noexcept
    cdef void _align(self) noexcept
    cdef Places following(self, Places places) noexcept
    cdef uint8_t shape(self, uint32_t at) noexcept
    cdef uint8_t _shape_of(self, uint32_t term) noexcept
    cdef Fit _fit(self, uint32_t at, uint32_t word, size_t* cursor) noexcept
    cdef uint64_t digest(self, uint64_t digest, Places places) noexcept


cdef inline Places place(uint32_t at) noexcept:
    return 1ULL << at


cdef inline Places span(uint32_t first, uint32_t last) noexcept:
    return (2ULL << last) - (1ULL << first)


cdef inline uint32_t last_of(Places places) noexcept:
    return 63 - zeros_above(places)


cdef inline bint is_unit(uint32_t entry) noexcept:
    return entry & (SIZE | BEGINS) == SIZE


cdef inline bint lacks_unit(uint32_t entry) noexcept:
    """Return whether an entry is in a size that can't end with it."""
    return entry & (SIZE | CLOSES) == SIZE


cdef inline bint is_small(uint32_t entry) noexcept:
    """Return whether an entry is filler other than a size, which is usually a word such as "in"."""
    return entry & (FILLER | SIZE) == FILLER


cdef inline bint starts_aside(uint32_t entry) noexcept:
    """Return whether an entry is a word such as "for" or "with"."""
    return entry & (FILLER | SIZE | ASIDE) == FILLER | ASIDE


cdef inline bint is_tied(uint32_t entry) noexcept:
    return entry & (FILLER | TIED) == TIED


cdef inline bint is_mistake(uint32_t entry) noexcept:
    return entry & (FILLER | TIED) == FILLER | TIED


cdef inline bint ends_well(uint32_t entry) noexcept:
    return entry & (FILLER | CLOSES) == CLOSES
