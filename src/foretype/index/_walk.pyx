"""Walks the typed text down the trie, to the ranges of suffixes that begin with it.

There can be several, because a JOINT need not be typed: "tsh" reaches both t-shirt and tshwane.
Accents play no part in the walk. Each range carries the typed ones, to be checked on the suffixes taken from it.
"""

from cpython.mem cimport PyMem_Free
from libc.string cimport memcpy

from unicodedata import normalize

from foretype.index._cursor cimport step, step_over_joint
from foretype.index._growth cimport reserve
from foretype.index._tables cimport GAP, JOINT, accent_mask
from foretype.text._fold cimport SPACE, Letter


cdef class Walker:
    def __cinit__(self, Tables tables):
        self.tables = tables
        self.folded = Folded()

    def __dealloc__(self):
        PyMem_Free(self.ranges)
        PyMem_Free(self.wants)

    cdef bint read(self, str typed) except -1:
        """Take new input, and forget all ranges. False if it can match nothing."""
        cdef Letter letter
        cdef uint32_t length = 0
        self.folded.read(normalize("NFC", typed))
        self.length = self.range_count = self.want_count = 0
        for letter in self.folded.letters[:self.folded.length]:
            if length + 3 > MAX_SYMBOLS:
                return False
            if letter.gap:
                self.symbols[length] = Symbol(GAP if letter.gap == SPACE else JOINT, 0, letter.gap)
                length += 1
            self.symbols[length] = Symbol(letter.code, letter.accents, letter.kind)
            length += 1
        if self.folded.trailing:
            self.symbols[length] = Symbol(GAP if self.folded.trailing == SPACE else JOINT, 0, self.folded.trailing)
            length += 1
        self.length = length
        return length > 0 or not typed.strip()

    cdef int find(self, Cursor start, uint32_t first, uint32_t stop) except -1:
        """Add the ranges that the symbols from `first` up to `stop` lead to."""
        self.stop = stop
        return self.walk(Path(start, 0, 0, 0), first) if start.low < start.high else 0

    cdef int walk(self, Path path, uint32_t at) except -1:
        cdef Path other
        cdef const Symbol* symbol
        while at < self.stop:
            symbol = &self.symbols[at]
            if symbol.code <= GAP:
                return self._cross_gap(path, at)
            other = path
            if step_over_joint(self.tables, &path.cursor, &other.cursor):
                self.walk(other, at)
            if symbol.accents:
                self.path_wants[path.wants] = Want(path.cursor.token, path.cursor.offset, symbol.accents)
                path.wants += 1
                path.mask |= accent_mask(symbol.accents, path.letters)
            if not step(self.tables, &path.cursor, symbol.code, &path.cursor):
                return 0
            path.letters += 1
            at += 1
        return self._arrive(&path)

    cdef int _cross_gap(self, Path path, uint32_t at) except -1:
        """A typed space needs a gap in the phrase. Typed punctuation needs one only when nothing follows it."""
        cdef Path other = path
        if step(self.tables, &path.cursor, GAP, &other.cursor):
            self.walk(other, at + 1)
        if self.symbols[at].code == JOINT and at + 1 < self.stop:
            return self.walk(path, at + 1)
        if step_over_joint(self.tables, &path.cursor, &other.cursor):
            self.walk(other, at + 1)
        if at + 1 == self.length and self.folded.trailing_mark:  # "1/" may be on its way to 1/2
            if step(self.tables, &path.cursor, self.folded.trailing_mark, &other.cursor):
                other.letters += 1
                self._arrive(&other)
        return 0

    cdef int _arrive(self, const Path* path) except -1:
        reserve(&self.ranges, &self.range_capacity, self.range_count + 1, sizeof(Range))
        self.ranges[self.range_count] = Range(path[0], self.want_count)
        self.range_count += 1
        if path.wants:
            reserve(&self.wants, &self.want_capacity, self.want_count + path.wants, sizeof(Want))
            memcpy(self.wants + self.want_count, self.path_wants, path.wants * sizeof(Want))
            self.want_count += path.wants
        return 0
