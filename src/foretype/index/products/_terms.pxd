# Declarations for `_terms.pyx`, which finds the terms that match typed words, and the products that have those terms.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from foretype.index._patterns cimport Patterns
from foretype.index._tables cimport Column, Tables, get
from foretype.index._typos cimport Typos
from foretype.index._walk cimport Walker

cpdef enum:
    # The flags in the low bits of a number in the column `entries`.
    OPENS = 1  # the term is the first of a clause
    ASIDE = 2  # the term is a word such as "for" or "with", or follows one in its clause
    OUTSIDE = 4  # the term is not in the title, but in the brand, the category or a SKU
    KEYWORD = 6  # `ASIDE` and `OUTSIDE` together mark a SKU or a word of a variant. Such terms come last.
    # `units/` sets these, and describes them.
    FILLER = 8
    SIZE = 16
    BEGINS = 32  # with `SIZE`, it marks a number
    CLOSES = 64  # with `SIZE`, it marks a place where the size has its unit
    NAMES = 128
    NOUN = 256
    TIED = 512  # with `FILLER`, it marks a misspelling
    ENTRY_FLAG_BITS = 10

cdef enum:
    MAX_WORDS = 15  # the most typed words that a search tells apart; each takes two bits of a 32-bit set of clauses
    MAX_CLAUSES = 30
    BROAD = 0x15555555  # the bit of each word's broad clause; the bit of its close clause is the next one up
    CLAUSES = 0x3FFFFFFF
    TESTED = 0x40000000  # set in a term's mark once the term has been tested against the lazy words

# Says which clauses are met by the terms in one of `walker.ranges`.
cdef struct Tag:
    uint32_t clauses
    uint32_t accented  # these clauses are met too, by the terms that have the typed accents

cdef struct Numbers:
    uint32_t* items
    size_t count
    size_t capacity


@cython.final
cdef class Terms:
    cdef Tables tables
    cdef Column term_starts, suffix_terms, suffix_totals, holder_starts, holders, list_bitmaps, bitmaps
    cdef Column entry_starts, entries, weights, product_paths, product_records, record_starts, records
    cdef Column id_hashes, id_products
    cdef object notes
    cdef readonly uint32_t products
    cdef size_t width  # the number of 64-bit words in a bitmap of the products
    cdef Walker walker
    cdef Typos typos
    cdef Patterns patterns
    cdef bint has_patterns
    cdef Tag* tags
    cdef size_t tag_capacity
    cdef uint32_t* marks  # for each term, the set of clauses that it is known to meet
    cdef Numbers marked  # the terms whose marks are not 0
    cdef Numbers met
    cdef uint32_t at_start  # these close clauses are met only at the start of a term, so not by the "4" of "3/4"
    cdef uint32_t lazy  # the clauses whose terms are not marked in advance
    cdef const uint64_t* holding[MAX_CLAUSES]  # for each clause, a bitmap of the products that meet it, or NULL
    cdef uint64_t* buffers[MAX_CLAUSES + 1]
    cdef uint64_t* visible  # a bitmap of the products that are not masked, and are not known to be blocked
    cdef uint64_t* checked  # a bitmap of the products that are known not to be blocked
    cdef const uint64_t* in_category  # a bitmap of the requested category's products; `visible` if there is none

    cdef void clear(self) noexcept
    cdef long long look_up(self, str text, int edits, Tag tag) except -1
    cdef uint64_t products_in(self, size_t index) noexcept
    cdef uint64_t cost(self, uint32_t word) noexcept
    cdef int expand(self, uint32_t word, uint32_t unless=*) except -1
    cdef bint limit_to(self, str category) except -1
    cdef long long clauses_at(self, uint32_t position, uint32_t wanted, size_t index) except -1
    cdef long long test(self, uint32_t term) except -1
    cdef long long product_with(self, uint64_t id_hash) noexcept
    cdef uint32_t _too_far_in(self, uint32_t term, uint32_t position) noexcept
    cdef uint32_t end_of(self, uint32_t term) noexcept
    cdef const uint64_t* _bitmap(self, uint64_t number) noexcept
    cdef uint64_t* _buffer(self, uint32_t clause, const uint64_t* start) except NULL
    cdef const uint64_t* _union(self, uint32_t clause, const uint64_t* start, uint32_t closeness) except? NULL
    cdef void _add_list(self, uint64_t* bitmap, uint64_t number) noexcept


cdef inline int push(Numbers* numbers, uint32_t number) except -1:
    if numbers.count == numbers.capacity:
        grow(numbers)
    numbers.items[numbers.count] = number
    numbers.count += 1
    return 0


cdef int grow(Numbers* numbers) except -1


cdef inline long long clauses_of(Terms terms, uint64_t entry) except -1:
    """Return the set of clauses that the term in an entry meets."""
    cdef uint64_t term = entry >> ENTRY_FLAG_BITS
    if term >= terms.term_starts.length:
        return 0
    if terms.lazy and not terms.marks[term] & TESTED:
        return terms.test(term)
    return terms.marks[term] & CLAUSES


cdef inline uint64_t entries_end(Terms terms, uint32_t product) noexcept:
    return min(get(&terms.entry_starts, product + 1), terms.entries.length)


cdef inline bint has(const uint64_t* bitmap, uint32_t product) noexcept:
    return bitmap[product >> 6] >> (product & 63) & 1
