# Declarations for `_fold.pyx`.

cimport cython
from libc.stdint cimport uint8_t, uint32_t

cdef enum:
    NO_GAP = 0
    TONE_BITS = 0b11111  # the bits of `Letter.accents` that stand for the five Vietnamese tones (see `characters.py`)
    # This bit of `Letter.accents` is set on a letter that is followed by punctuation. Like an accent, punctuation need
    # not be typed, but typing it puts the phrases that have it first: "x-b" lists x-box before xbox. An apostrophe
    # doesn't set the bit, because people write "men's" and "mens" interchangeably.
    PUNCTUATED = 1 << 29

cdef struct Letter:
    uint32_t code
    uint32_t accents
    uint32_t start  # the letter came from text[start:end]
    uint32_t end
    # The letter's `Kind`: LETTER, DIGIT, IDEOGRAPH or PUNCTUATION. Punctuation is stored as a letter only when it
    # stands between two digits, like the / of 1/2.
    uint8_t kind
    # What separates this letter from the one before: NO_GAP, or the `Kind` PUNCTUATION, BREAK or SPACE. If there are
    # several separators, SPACE wins over BREAK, and BREAK over PUNCTUATION.
    uint8_t gap


cdef str in_nfc(str text)


@cython.final
cdef class Folded:
    cdef Letter* letters
    cdef Py_ssize_t length
    cdef Py_ssize_t capacity
    cdef uint8_t trailing  # the `Kind` of the space or punctuation that ends the text, or NO_GAP if there is none
    cdef uint32_t trailing_mark  # the punctuation that follows a final digit, such as the / of "1/"; otherwise 0

    cdef int read(self, str text) except -1
    cdef int read_start(self, const unsigned char* utf8, size_t size, Py_ssize_t letters) except -1
    cdef int _take(self, uint32_t code, uint32_t at) except -1
    cdef int _take_pieces(self, size_t first, uint32_t count, uint32_t at) except -1
    cdef int _append(
        self, uint32_t code, uint32_t accents, uint8_t kind, uint8_t gap, uint32_t start, uint32_t end
    ) except -1
    cdef int _grow(self) except -1
