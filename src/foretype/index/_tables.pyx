"""Gives the kernels access to the columns of an index file, and packs numbers into columns for the builder.

A column is an array of unsigned numbers that all take the same number of bits. For example, [5, 1, 6] needs 3 bits for
each number, and is packed, lowest bit first, as 0b110_001_101. `get` in `_tables.pxd` reads a number with one 8-byte
load, a shift and a mask, so the memory-mapped file is searched directly and is never unpacked.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint16_t
from libc.string cimport memset

from foretype.errors import DamagedIndexError


cdef class Tables:
    """The columns of one index file, with their sizes checked. A column that is not given is treated as empty."""

    def __init__(self, dict columns):
        self.buffers = []
        self.tokens = self._column(columns, "tokens")
        self.word_key = self._column(columns, "word_key")
        self.word_accents = self._column(columns, "word_accents")
        self.word_flags = self._column(columns, "word_flags")
        self.word_text = self._column(columns, "word_text")
        self.keys = self._column(columns, "keys")
        self.accents = self._column(columns, "accents")
        self.texts = self._column(columns, "texts")
        self.suffixes = self._column(columns, "suffixes")
        self.minima = self._column(columns, "minima")
        self.accent_masks = self._column(columns, "accent_masks")
        self.long_ranges = self._column(columns, "long_ranges")
        self.leaders = self._column(columns, "leaders")
        self.scopes = self._column(columns, "scopes")
        self.previews = self._column(columns, "previews")
        self.trie = self._column(columns, "trie")
        self.category_text = self._column(columns, "category_text")
        self.categories = self._column(columns, "categories")
        self.score_starts = self._column(columns, "score_starts")
        self.scores = self._column(columns, "scores")
        self.data_phrases = self._column(columns, "data_phrases")
        self.data_starts = self._column(columns, "data_starts")
        self.data = self._column(columns, "data")
        self.trait_starts = self._column(columns, "trait_starts")
        self.traits = self._column(columns, "traits")
        self.click_phrases = self._column(columns, "click_phrases")
        self.click_starts = self._column(columns, "click_starts")
        self.click_products = self._column(columns, "click_products")
        self.click_weights = self._column(columns, "click_weights")
        self.click_proven = self._column(columns, "click_proven")
        self.category_name_text = self._column(columns, "category_name_text")
        self.category_names = self._column(columns, "category_names")
        self.merged_phrases = self._column(columns, "merged_phrases")
        self.families = self._column(columns, "families")
        self.merged_starts = self._column(columns, "merged_starts")
        self.merged = self._column(columns, "merged")
        self.masks = self._column(columns, "masks")
        self.notes = self._column(columns, "notes")
        self.member_starts = self._column(columns, "member_starts")
        self.members = self._column(columns, "members")
        self.word_list = self._column(columns, "word_list")
        self.list_starts = self._column(columns, "list_starts")
        self.postings = self._column(columns, "postings")
        self.signatures = self._column(columns, "signatures")
        self.bands = self._column(columns, "bands")
        self.longest_row = self._column(columns, "longest_row")
        self.gram_starts = self._column(columns, "gram_starts")
        self.grams = self._column(columns, "grams")
        self.word_reads = self._column(columns, "word_reads")
        self.variants = self._column(columns, "variants")
        self.standards = self._column(columns, "standards")
        self.spelling_first = self._column(columns, "spelling_first")
        self.spelling_starts = self._column(columns, "spelling_starts")
        self.spellings = self._column(columns, "spellings")

        if self.postings.length and (self.signatures.width != BANDS or self.signatures.length != self.postings.length):
            raise DamagedIndexError("its signatures do not fit its postings")
        if self.trie.length and (self.previews.width != 8 or self.previews.length != self.suffixes.length):
            raise DamagedIndexError("its previews do not fit its suffixes")
        self.position_bits = int(self.tokens.length).bit_length()
        if self.position_bits > 30:
            raise DamagedIndexError("it has more tokens than one index can hold")
        self.position_mask = (1 << self.position_bits) - 1
        cdef uint64_t start = 0, size = self.suffixes.length
        for level in range(1, MAX_LEVELS):
            size = (size + FAN - 1) >> FAN_BITS
            self.level_start[level] = start
            start += size
        cdef uint64_t at, phrase
        for at in range(self.masks.length):
            phrase = get(&self.masks, at)
            self.mask_filter[(phrase >> 6) % MASK_FILTER_WORDS] |= 1ULL << (phrase & 63)

    cdef Column _column(self, dict columns, str name) except *:
        if name not in columns:
            return Column(NULL, 0, 0, 0)
        data, length, width = columns[name]
        if not (1 <= width <= 56 or width == 64) or not 0 <= length < 1 << 32:
            raise DamagedIndexError(f"its column {name} has an impossible shape")
        if (length * width + 7) // 8 + PADDING > len(data):
            raise DamagedIndexError(f"its column {name} runs past the end of the file")
        cdef const uint8_t[::1] view = data
        self.buffers.append(view)
        return Column(&view[0], length, (<uint64_t>-1) >> (64 - <int>width), width)

    cdef str text(self, uint32_t phrase):
        cdef char[MAX_TEXT_BYTES] joined
        return PyUnicode_DecodeUTF8(joined, self.write_text(phrase, joined), "replace")

    cdef size_t write_text(self, uint32_t phrase, char* joined) noexcept:
        """Copy a phrase's UTF-8 text into `joined`, a buffer of `MAX_TEXT_BYTES`, and return its length."""
        cdef uint64_t token, start, end, length = 0, available = self.texts.length * self.texts.width >> 3
        while phrase < self.tokens.length:
            token = get(&self.tokens, phrase)
            start = get(&self.word_text, token >> TOKEN_FLAG_BITS)
            end = get(&self.word_text, (token >> TOKEN_FLAG_BITS) + 1)
            if start < end <= available and length + end - start <= MAX_TEXT_BYTES:
                if end - start <= 16 and start + 16 <= available and length + 16 <= MAX_TEXT_BYTES:
                    memcpy(joined + length, self.texts.data + start, 16)  # a copy of a fixed size needs no call
                else:
                    memcpy(joined + length, self.texts.data + start, end - start)
                length += end - start
            if token & LAST:
                break
            phrase += 1
        return length - 1 if length else 0

    def scope(self, bytes category):
        """Return the number, counting from 1, of the category that has this identity, or None if there is none."""
        cdef Py_ssize_t low = 0, high = <Py_ssize_t>self.category_text.length - 1, middle
        while low < high:
            middle = (low + high) >> 1
            name = piece(&self.categories, &self.category_text, middle)
            if name == category:
                return middle + 1
            if name < category:
                low = middle + 1
            else:
                high = middle
        return None

    def category(self, uint64_t scope):
        return piece(&self.categories, &self.category_text, scope - 1).decode("utf-8", "replace")

    def category_name(self, uint64_t scope):
        return piece(&self.category_names, &self.category_name_text, scope - 1).decode("utf-8", "replace")

    def category_count(self):
        return max(self.category_text.length, 1) - 1

    cdef double score(self, uint32_t phrase) noexcept:
        cdef uint64_t bits = get(&self.scores, count_up_to(&self.score_starts, phrase) - 1)
        cdef double score
        memcpy(&score, &bits, 8)
        return score

    def read_variants(self):
        return {get(&self.variants, at): get(&self.standards, at) for at in range(self.variants.length)}

    def read_notes(self):
        return PyBytes_FromStringAndSize(<const char*>self.notes.data, self.notes.length * self.notes.width >> 3)

    cdef bytes json(self, uint32_t phrase):
        """Return the phrase's data as encoded JSON, or None if it has no data."""
        cdef uint64_t count = count_up_to(&self.data_phrases, phrase)
        if count and get(&self.data_phrases, count - 1) == phrase:
            return piece(&self.data, &self.data_starts, count - 1)
        return None


cdef bytes piece(const Column* blob, const Column* starts, uint64_t index):
    """Return string number `index` of `blob`, which holds strings end to end, or b"" if its offsets are invalid."""
    cdef uint64_t start = get(starts, index), end = get(starts, index + 1)
    if not start < end <= blob.length * blob.width >> 3:
        return b""
    return PyBytes_FromStringAndSize(<const char*>blob.data + start, end - start)


ctypedef fused number:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


def pack(const number[::1] values, uint64_t width):
    """Pack the values into `width` bits each, in the layout that `get` reads."""
    cdef uint64_t index, bit, bits, size = (values.shape[0] * width + 7) // 8 + PADDING
    packed = PyBytes_FromStringAndSize(NULL, size)
    cdef char* data = PyBytes_AS_STRING(packed)
    memset(data, 0, size)
    for index in range(<uint64_t>values.shape[0]):
        bit = index * width
        memcpy(&bits, data + (bit >> 3), 8)
        bits |= <uint64_t>values[index] << (bit & 7)
        memcpy(data + (bit >> 3), &bits, 8)
    return packed
