# Declarations for `_query.pyx`, which cuts the input into words and decides what each word may match.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from foretype.index.products._terms cimport MAX_CLAUSES, MAX_WORDS


@cython.final
cdef class Query:
    cdef list segments
    cdef object language, respellings
    cdef uint64_t products
    cdef list texts  # each word as it was typed, in lower case
    cdef uint32_t count
    cdef bint is_open  # true if the last word may be unfinished
    cdef bint prefers_whole  # whether an unfinished word prefers the products in which it is a whole word
    cdef bint guesses  # whether unknown words are corrected
    cdef uint64_t holders[MAX_WORDS]  # roughly how many products have each word
    cdef uint32_t weights[MAX_CLAUSES]  # how telling each clause is
    cdef uint32_t total  # the sum of `weights`
    # Each of these is a set of words, given as the bits of their broad clauses.
    cdef uint32_t known  # the words that some product has, perhaps after a correction
    cdef uint32_t unknown
    cdef uint32_t corrected
    cdef uint32_t accented  # the words that were typed with accents
    cdef uint32_t begun  # the last word, if it is unfinished and has only one or two letters
    cdef uint32_t repeated  # the finished words that start as the last does, as in "paint pa", unless `prefers_whole`
    cdef uint32_t small  # words such as "for" and "the"
    cdef uint32_t together[MAX_WORDS]  # for a piece of a word such as "hx933", all of that word's pieces

    cdef int read(self, str typed, bint guesses, bint prefers_whole) except -1
    cdef uint32_t weigh(self, uint32_t clauses) noexcept
    cdef long long _look_up(self, str text, int edits, uint32_t clauses, uint32_t accented) except -1
    cdef int _add_term(self, str term, bint is_open) except -1
    cdef int _add_word(self, str word, bint is_open, bint is_piece) except -1
    cdef int _add_as_typed(self, str text, bint is_open, uint32_t broad, bint is_close) except -1
    cdef list _parts(self, str word, bint is_open)
    cdef int _correct(self, uint32_t word, bint is_open) except -1
    cdef int _doubt(self, uint32_t word) except -1
    cdef int _join_neighbours(self) except -1
    cdef void _set_weights(self) noexcept
