"""Folds text into the plain lower-case letters that matching compares.

Each letter records its accents, the kind of *gap* (space or punctuation) before it, and where in the text it came from:

    "L’Été 1/2"  ->  l  (punctuation) e´  t  e´  (space) 1  /  (break) 2

Punctuation between digits is kept as a letter, so that 12 doesn't match 1/2. `characters.py` decides what each
character folds to, and this module caches and applies those decisions. Indexed phrases, typed input and highlights are
all folded by `Folded`, so the same rules always apply to all three.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Realloc
from cpython.unicode cimport PyUnicode_FromKindAndData

from unicodedata import normalize

from foretype.text._kinds cimport ACCENT, BREAK, DIGIT, IDEOGRAPH, LETTER, PUNCTUATION, SPACE

from foretype.text.characters import pieces

cdef enum:
    CODE_POINTS = 0x110000
    LONG_VOWEL_MARK = 0x30FC
    # The low bits of an entry in the table `known` (below) count the letters, accents and gaps that a character folds
    # to. Five bits are enough, because the largest count is 18, for U+FDFA.
    COUNT_BITS = 5

cdef struct Piece:
    uint32_t value
    uint32_t accents  # for a letter, those that the same character puts on it
    uint8_t kind

# This table caches `characters.pieces` by code point. The pieces (letters, accents and gaps) are stored in `pool`. An
# entry is 0 until its character is first seen. Then its low `COUNT_BITS` bits hold the number of pieces, and the rest
# hold 1 + the first piece's index in `pool`. Pages of the table that are never touched use no memory.
cdef uint32_t* known = <uint32_t*>PyMem_Calloc(CODE_POINTS, sizeof(uint32_t))
cdef Piece* pool = NULL
cdef size_t pool_length = 0, pool_capacity = 0

if known == NULL:
    raise MemoryError


cdef uint32_t learn(Py_UCS4 char) except 0:
    """Cache what a character folds to, and return the character's new entry in the table `known`."""
    global pool, pool_length, pool_capacity
    cdef list found = [(int(kind), value) for kind, value in pieces(char)]
    cdef size_t first = pool_length
    cdef Piece* grown
    if pool_length + len(found) > pool_capacity:
        grown = <Piece*>PyMem_Realloc(pool, (2 * pool_capacity + 1024) * sizeof(Piece))
        if grown == NULL:
            raise MemoryError
        pool, pool_capacity = grown, 2 * pool_capacity + 1024
    for kind, value in found:
        if kind == ACCENT and pool_length > first and pool[pool_length - 1].kind == LETTER:
            pool[pool_length - 1].accents |= value
        else:
            pool[pool_length] = Piece(value, 0, kind)
            pool_length += 1
    known[<uint32_t>char] = (first + 1) << COUNT_BITS | (pool_length - first)
    return known[<uint32_t>char]


cdef str in_nfc(str text):
    """Return `text` in NFC. For speed, `normalize` is skipped if no character could need it."""
    cdef Py_UCS4 char
    for char in text:
        if char >= 0x300 and not (0x1E00 <= char <= 0x1EFF or 0x4E00 <= char <= 0x9FFF or 0x400 <= char <= 0x482):
            return normalize("NFC", text)
    return text


@cython.final
cdef class Folded:
    """A reusable buffer that holds the folded letters of one text."""

    def __dealloc__(self):
        PyMem_Free(self.letters)

    cdef int read(self, str text) except -1:
        """Replace the buffer's contents with the letters of `text`, which must be in NFC."""
        cdef uint32_t at = 0
        cdef Py_UCS4 char
        self.length = self.trailing = self.trailing_mark = 0
        for char in text:
            self._take(char, at)
            at += 1
        if not NO_GAP < self.trailing < SPACE:
            self.trailing_mark = 0
        return 0

    cdef int read_start(self, const unsigned char* utf8, size_t size, Py_ssize_t letters) except -1:
        """Do as `read` does for a text in UTF-8, but stop once its first `letters` letters are complete."""
        cdef const unsigned char* end = utf8 + size
        cdef uint32_t at = 0, code
        self.length = self.trailing = self.trailing_mark = 0
        while utf8 < end and self.length <= letters:
            code = utf8[0]
            utf8 += 1
            if code >= 0x80:
                code &= 0x1F if code < 0xE0 else 0x0F if code < 0xF0 else 0x07
                while utf8 < end and utf8[0] & 0xC0 == 0x80:
                    code = code << 6 | utf8[0] & 0x3F
                    utf8 += 1
            self._take(min(code, <uint32_t>CODE_POINTS - 1), at)
            at += 1
        return 0

    cdef inline int _take(self, uint32_t code, uint32_t at) except -1:
        """Fold the character at index `at`. `trailing` and `trailing_mark` describe what follows the last letter."""
        cdef uint32_t entry = known[code] or learn(code), count = entry & ((1 << COUNT_BITS) - 1)
        cdef size_t first = (entry >> COUNT_BITS) - 1
        if count != 1 or pool[first].kind != LETTER:
            return self._take_pieces(first, count, at)
        self._append(pool[first].value, pool[first].accents, LETTER, self.trailing, at, at + 1)
        self.trailing = NO_GAP
        return 0

    cdef int _take_pieces(self, size_t first, uint32_t count, uint32_t at) except -1:
        cdef uint32_t value
        cdef size_t index
        cdef uint8_t kind
        cdef Letter* last
        for index in range(first, first + count):
            kind, value = pool[index].kind, pool[index].value
            last = &self.letters[self.length - 1] if self.length else NULL
            if value == LONG_VOWEL_MARK and kind == IDEOGRAPH and last and not self.trailing and last.code < 128:
                # After an ASCII character, ー is a hyphen from a Japanese keyboard, as in USBーC.
                kind, value = BREAK, c"-"
            if kind == ACCENT:
                if last and not self.trailing:
                    last.accents |= value
                    last.end = at + 1
            elif kind > ACCENT:
                if last:
                    if not self.trailing:
                        self.trailing_mark = value if last.kind == DIGIT else 0
                    self.trailing = max(self.trailing, kind)
                    if kind != SPACE and value != c"'":
                        last.accents |= PUNCTUATED
            else:
                if kind == DIGIT and self.trailing_mark and NO_GAP < self.trailing < SPACE:
                    self._append(self.trailing_mark, 0, PUNCTUATION, NO_GAP, last.end - 1, last.end)
                    if self.trailing == PUNCTUATION:
                        self.trailing = NO_GAP
                self._append(value, pool[index].accents, kind, self.trailing, at, at + 1)
                self.trailing = NO_GAP
        return 0

    cdef inline int _append(
        self, uint32_t code, uint32_t accents, uint8_t kind, uint8_t gap, uint32_t start, uint32_t end
    ) except -1:
        if self.length == self.capacity:
            self._grow()
        self.letters[self.length] = Letter(code, accents, start, end, kind, gap)
        self.length += 1
        return 0

    cdef int _grow(self) except -1:
        cdef Letter* grown = <Letter*>PyMem_Realloc(self.letters, (2 * self.capacity + 20) * sizeof(Letter))
        if grown == NULL:
            raise MemoryError
        self.letters, self.capacity = grown, 2 * self.capacity + 20
        return 0


def key(str text):
    """Return `text` in lower case, without accents, with most punctuation as spaces: "T-Shirt Đỏ" -> "t shirt do"."""
    cdef Folded folded = Folded()
    cdef Letter letter
    cdef Py_ssize_t length = 0
    folded.read(in_nfc(text))
    cdef uint32_t* codes = <uint32_t*>PyMem_Calloc(2 * folded.length + 1, sizeof(uint32_t))
    if codes == NULL:
        raise MemoryError
    for letter in folded.letters[:folded.length]:
        if letter.gap:
            codes[length] = c" "
            length += 1
        codes[length] = letter.code
        length += 1
    try:
        return PyUnicode_FromKindAndData(4, codes, length)
    finally:
        PyMem_Free(codes)


def letters(str text):
    """Return a (code point, accent bits) pair for each folded letter of `text`."""
    cdef Folded folded = Folded()
    folded.read(in_nfc(text))
    return [(folded.letters[at].code, folded.letters[at].accents) for at in range(folded.length)]
