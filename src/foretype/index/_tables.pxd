# The columns of an index file, as `format.py` describes them. Every read goes through `get`, which gives 0 past a
# column's end, so that no file, however damaged, can send a kernel outside the mapping.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    int lowest_bit "__builtin_ctz"(unsigned int) noexcept nogil
    void prefetch_address "__builtin_prefetch"(const void*) noexcept nogil

cdef enum:
    # symbols that sort before every letter
    END = 0
    JOINT = 1
    GAP = 2
    # the low bits of a token
    LAST = 1
    FIRST = 2
    TOKEN_FLAG_BITS = 2
    # word flags
    STARTS = 1
    # the tree of minima
    FAN_BITS = 4
    FAN = 16
    MAX_LEVELS = 10
    MASKED_LETTERS = 8

cdef struct Column:
    const uint8_t* data
    uint64_t length
    uint64_t mask
    uint64_t width


cdef class Tables:
    cdef Column tokens, word_key, word_accents, word_flags, word_text, keys, accents, texts
    cdef Column suffixes, minima, accent_masks, scopes, trie, category_text, categories
    cdef Column score_starts, scores, data_phrases, data_starts, data
    cdef readonly uint32_t position_bits
    cdef uint32_t position_mask
    cdef uint64_t level_start[MAX_LEVELS]  # where each level above the suffixes starts in `minima`
    cdef list buffers

    cdef Column _column(self, dict columns, str name) except *
    cdef str text(self, uint32_t phrase)


cdef inline uint64_t get(const Column* column, uint64_t index) noexcept nogil:
    cdef uint64_t bit = index * column.width, bits
    if index >= column.length:
        return 0
    memcpy(&bits, column.data + (bit >> 3), 8)
    return (bits >> (bit & 7)) & column.mask


cdef inline void prefetch(const Column* column, uint64_t index) noexcept nogil:
    prefetch_address(column.data + (index * column.width >> 3))


cdef inline uint64_t count_up_to(const Column* column, uint64_t value) noexcept nogil:
    """How many numbers of an ascending column are at most `value`."""
    cdef uint64_t low = 0, high = column.length, middle
    while low < high:
        middle = (low + high) >> 1
        if get(column, middle) <= value:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline uint32_t word_at(Tables tables, uint64_t position) noexcept:
    return get(&tables.tokens, position) >> TOKEN_FLAG_BITS


cdef inline bint ends_row(Tables tables, uint64_t position) noexcept:
    return position >= tables.tokens.length or get(&tables.tokens, position) & LAST


cdef inline uint32_t phrase_at(Tables tables, uint32_t position) noexcept:
    if position >= tables.tokens.length:
        return 0
    while position and not get(&tables.tokens, position) & FIRST:
        position -= 1
    return position


cdef inline uint32_t key_length(Tables tables, uint32_t word) noexcept:
    cdef uint64_t start = get(&tables.word_key, word)
    cdef uint32_t length = 0
    while get(&tables.keys, start + length) > GAP:
        length += 1
    return length


cdef inline uint64_t accent_mask(uint32_t accents, uint32_t letter) noexcept nogil:
    """The bits of `accent_masks` that stand for these accents on this letter of a suffix."""
    if letter >= MASKED_LETTERS:
        return 0
    accents |= accents >> 16
    return <uint64_t>((accents | accents >> 8) & 0xFF) << 8 * letter
