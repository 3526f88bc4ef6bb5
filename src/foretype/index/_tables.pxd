# The columns of an index file, and inline functions that read them. `format.py` describes the columns.
#
# A damaged file must not make a kernel read outside the mapped memory. Numbers are therefore read through `get`, which
# returns 0 for an index past the end of the column.
#
# For speed, a few columns are read without `get`, and are protected in other ways. Offsets into `texts`, `categories`
# and `data` are checked at each use, and `notes` is only ever copied in full. Opening a file checks that `signatures`
# is as long as `postings`, and that `previews` is as long as `suffixes`. The kernels never read beyond those lengths.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    int lowest_bit "__builtin_ctz"(unsigned int) noexcept nogil
    void prefetch_address "__builtin_prefetch"(const void*) noexcept nogil

# This enum is `cpdef` so that the Python code in `write/` can import the constants too.
cpdef enum:
    # A key is stored as a string of *symbols*: its letters, and these three markers, which sort before every letter.
    END = 0  # follows the last word of a phrase or of a reading
    JOINT = 1  # ends a word at a boundary that need not be typed, such as the hyphen in t-shirt
    GAP = 2  # ends a word at a space, or at the end of the text
    # The flags in the low bits of a *token*, which is one word of one phrase in the column `tokens`.
    LAST = 1  # the token is the last of its row
    FIRST = 2  # the token is the first of its phrase
    TOKEN_FLAG_BITS = 2
    # The flags of a word.
    STARTS = 1  # a match may begin at this word; the flag is not set on the "s" of "men's", for example
    READING = 2  # the word is the pronunciation of a word in the phrase's text, such as "shou" for 手
    ALIAS = 4  # the word belongs to an alias: another text that finds the phrase, such as "tv" for television
    # The flags of a *spelling*, which is another way to type some letters of a key, such as "ka" for か.
    FINAL = 1  # the spelling is unfinished, like k for か, and so applies only at the end of the input
    READS = 2  # the typed letter is a Han character, and the matched word must be a reading of that character
    STRICT = 4  # the matched letters must have exactly the spelling's accents, so that ka doesn't match が
    # The shape of the two trees over the sorted suffixes: the columns `minima` and `accent_masks` (see `format.py`).
    FAN_BITS = 4
    FAN = 16  # children of each node
    MAX_LEVELS = 10
    SHORT_RANGE = 512  # a range with more suffixes than this has `leaders`. Half as many would double that column.
    MASKED_LETTERS = 8  # an entry of `accent_masks` records the accents on this many letters at the start of a suffix

    FIRST_HAN = 0x3400  # the lowest code point that counts as a Han character
    # Each entry of the trigram index (the column `grams`) also records what follows the trigram in its word: the next
    # FOLLOWERS symbols, each cut down to its lowest FOLLOWER_BITS bits.
    FOLLOWERS = 3
    FOLLOWER_BITS = 5
    # The posting lists are divided alphabetically into this many *bands*. Each band has a bit in a posting's signature.
    BANDS = 16
    # The layout of a number in the column `traits`, which packs a phrase's `trending`, `source` and so on.
    TRENDING_TRAIT = 1
    SOURCE_SHIFT = 1
    SOURCE_MASK = 3
    APPROVED_TRAIT = 8
    MINOR_TRAIT = 16
    UNNAMED_TRAIT = 32
    PREVIEWED = 3  # how many of a suffix's letters are hashed to make its byte in the column `previews`
    MASK_FILTER_WORDS = 1024
    PADDING = 8  # spare bytes after a column, so that `get` can load 8 bytes even at the last number
    MAX_TEXT_BYTES = 16384  # size of a buffer that can hold the longest phrase, in NFC and UTF-8

cdef struct Column:
    const uint8_t* data
    uint64_t length
    uint64_t mask  # has the lowest `width` bits set
    uint64_t width


cdef class Tables:
    cdef Column tokens, word_key, word_accents, word_flags, word_text, keys, accents, texts
    cdef Column suffixes, minima, accent_masks, scopes, trie, previews, category_text, categories
    cdef Column score_starts, scores, data_phrases, data_starts, data, trait_starts, traits, masks, notes
    cdef Column member_starts, members, word_list, list_starts, postings, signatures, bands, longest_row
    cdef Column gram_starts, grams, long_ranges, leaders
    cdef Column click_phrases, click_starts, click_products, click_weights, click_proven
    cdef Column category_name_text, category_names, merged_phrases, families, merged_starts, merged
    cdef Column word_reads, variants, standards, spelling_first, spelling_starts, spellings
    cdef readonly uint32_t position_bits
    cdef uint32_t position_mask
    # The offset in the column `minima` at which each level of the tree starts. Level 0, the leaves, is not in `minima`:
    # it is the column `suffixes`.
    cdef uint64_t level_start[MAX_LEVELS]
    # Bit (p modulo its size) is set for each position p in `masks`, so that most phrases are ruled out with one read.
    cdef uint64_t mask_filter[MASK_FILTER_WORDS]
    cdef list buffers  # references that keep the columns' memory alive

    cdef Column _column(self, dict columns, str name) except *
    cdef double score(self, uint32_t phrase) noexcept
    cdef bytes json(self, uint32_t phrase)
    cdef str text(self, uint32_t phrase)
    cdef size_t write_text(self, uint32_t phrase, char* joined) noexcept


cdef bytes piece(const Column* blob, const Column* starts, uint64_t index)


cdef inline uint64_t get(const Column* column, uint64_t index) noexcept nogil:
    """Return the number at `index` in a column, or 0 if the index is past the end."""
    cdef uint64_t bit = index * column.width, bits
    if index >= column.length:
        return 0
    memcpy(&bits, column.data + (bit >> 3), 8)
    return (bits >> (bit & 7)) & column.mask


cdef inline void get_block(const Column* column, uint64_t first, uint32_t* numbers) noexcept nogil:
    """Do as `get` does for `FAN` consecutive numbers, but check the bounds only once."""
    cdef const uint8_t* data = column.data
    cdef uint64_t width = column.width, mask = column.mask, bit = first * width, bits
    cdef int at
    if first + FAN > column.length:
        for at in range(FAN):
            numbers[at] = get(column, first + at)
        return
    for at in range(FAN):
        memcpy(&bits, data + (bit >> 3), 8)
        numbers[at] = (bits >> (bit & 7)) & mask
        bit += width


cdef inline void prefetch(const Column* column, uint64_t index) noexcept nogil:
    prefetch_address(column.data + (index * column.width >> 3))


cdef inline uint64_t count_up_to(const Column* column, uint64_t value) noexcept nogil:
    """Return how many numbers in an ascending column are at most `value`, by binary search."""
    cdef uint64_t low = 0, span = column.length, half
    while span > 1:  # this form compiles to a loop with no branch that depends on the numbers
        half = span >> 1
        low += half if get(column, low + half - 1) <= value else 0
        span -= half
    return low + ((span > 0) & (get(column, low) <= value))


cdef inline bint masks(Tables fresh, uint32_t phrase) noexcept:
    """Return whether a fresh index masks a phrase of its base."""
    if not fresh.mask_filter[(phrase >> 6) % MASK_FILTER_WORDS] >> (phrase & 63) & 1:
        return False
    cdef uint64_t count = count_up_to(&fresh.masks, phrase)
    return count and get(&fresh.masks, count - 1) == phrase


cdef inline uint32_t word_at(Tables tables, uint64_t position) noexcept:
    return get(&tables.tokens, position) >> TOKEN_FLAG_BITS


cdef inline bint ends_row(Tables tables, uint64_t position) noexcept:
    return position >= tables.tokens.length or get(&tables.tokens, position) & LAST


cdef inline uint32_t phrase_at(Tables tables, uint32_t position) noexcept:
    """Return the id of the phrase that contains `position`. The id is the position of the phrase's first word."""
    if position >= tables.tokens.length:
        return 0
    while position and not get(&tables.tokens, position) & FIRST:
        position -= 1
    return position


cdef inline uint32_t row_at(Tables tables, uint32_t position) noexcept:
    """Return the position at which the row that contains `position` starts."""
    while position and not ends_row(tables, position - 1):
        position -= 1
    return position


cdef inline bint in_scope(Tables tables, uint32_t phrase, uint64_t scope) noexcept:
    """Return whether a phrase is in the category that has this scope number. Scope 0 contains every phrase."""
    if not scope:
        return True
    cdef uint64_t low = get(&tables.member_starts, scope - 1), end = get(&tables.member_starts, scope), middle
    cdef uint64_t high = end
    while low < high:
        middle = (low + high) >> 1
        if get(&tables.members, middle) < phrase:
            low = middle + 1
        else:
            high = middle
    return low < end and get(&tables.members, low) == phrase


cdef inline uint32_t standard(Tables tables, uint32_t letter) noexcept:
    """Return the letter that the index stores in place of `letter`, such as 机 for 機. Most letters are unchanged."""
    cdef uint64_t count = count_up_to(&tables.variants, letter) if letter >= FIRST_HAN else 0
    return get(&tables.standards, count - 1) if count and get(&tables.variants, count - 1) == letter else letter


cdef inline bint is_initial(uint32_t symbol) noexcept:
    """Return whether a symbol is a pinyin initial, such as the S that stands for "shou".

    Initials are indexed as capitals, but typed text is folded to lower case. A typed s matches the initial S only
    because `chinese.py` lists s as another way to type S.
    """
    return c"A" <= symbol <= c"Z"


cdef inline uint64_t gram_slot(uint32_t first, uint32_t second, uint32_t third, uint64_t slots) noexcept:
    """Hash a trigram to a slot of a table whose size, `slots`, is a power of two."""
    return ((<uint64_t>first << 42 | <uint64_t>second << 21 | third) * 0x9E3779B97F4A7C15ULL >> 40) & (slots - 1)


cdef inline uint8_t preview(const uint32_t* letters) noexcept:
    return gram_slot(letters[0], letters[1], letters[2], 256)


cdef inline uint32_t key_length(Tables tables, uint32_t word) noexcept:
    """Return the number of letters in a word's key, not counting the end-of-word marker (GAP or JOINT)."""
    cdef uint64_t start = get(&tables.word_key, word)
    cdef uint32_t length = 0
    while get(&tables.keys, start + length) > GAP:
        length += 1
    return length


cdef inline uint32_t letters_in(Tables tables, uint32_t row) noexcept:
    """Return the number of letters in the row that starts at the position `row`."""
    cdef uint32_t letters = key_length(tables, word_at(tables, row))
    while not ends_row(tables, row):
        row += 1
        letters += key_length(tables, word_at(tables, row))
    return letters


cdef inline uint64_t accent_mask(uint32_t accents, uint32_t letter) noexcept nogil:
    """Return the bits that stand, in the column `accent_masks`, for these accents on one letter of a suffix.

    `letter` is that letter's index in the suffix, counting from 0.
    """
    if letter >= MASKED_LETTERS:
        return 0
    accents |= accents >> 16
    return <uint64_t>((accents | accents >> 8) & 0xFF) << 8 * letter


cdef inline uint64_t reading_mask(uint32_t character) noexcept nogil:
    """Return the `accent_masks` bit for a suffix that starts with a reading of the Han `character`.

    Return 0 if `character` is 0.
    """
    return <uint64_t>(character != 0) << character % 61
