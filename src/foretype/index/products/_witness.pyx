"""Finds the typed words in one product's title.

A product from which a suggestion is composed is its *witness*: it has every word, so the suggestion never leads to an
empty page of results. The product index matches a word anywhere in a term, which is too loose here. "4" is in "3/4 in.
Drill", but "4 drill" would not find that product for a shopper.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.string cimport strlen, strstr

from foretype.index._tables cimport MAX_TEXT_BYTES, get, lowest_bit
from foretype.index.products._terms cimport BROAD, ENTRY_FLAG_BITS, KEYWORD, NAMES, OPENS, clauses_of, entries_end

from foretype.text.inflection import other_units

cdef enum:
    RARE_UP_TO = 2  # a term is rare if at most this many products have it, and at most one in `RARE_ONE_IN`
    RARE_ONE_IN = 1000
    UNUSUAL_ONE_IN = 500
    LONGEST_TERM = 28  # in characters
    LONGEST_UNSPACED = 8  # a longer term in Han or kana is a whole clause


@cython.final
cdef class Witness:
    """Reads the products of one segment, one at a time. Call `expect` once for each input, before `read`."""

    def __cinit__(self, Terms terms not None, Query query not None):
        self.terms, self.query, self.name_comes_last = terms, query, terms.notes.name_comes_last
        self.shapes = <uint8_t*>PyMem_Calloc(terms.term_starts.length + 1, 1)
        if self.shapes == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.shapes)

    cdef int expect(self) except -1:
        cdef uint32_t word
        cdef str text
        cdef bint follows_number = False
        self.typed, self.finished = [], self.query.count - self.query.is_open
        self.exacting = self.units = self.crosses = 0
        for word in range(self.query.count):
            text = self.query.texts[word]
            self.typed.append(text.replace(",", ".").encode("utf-8", "replace"))
            if follows_number and other_units(text):
                self.units |= 1 << 2 * word
                if text == "x" and word + 1 < self.query.count:
                    self.crosses |= 1 << 2 * word
            follows_number = text[0].isdecimal()
            if follows_number or (len(text) < 3 and text.isascii()):
                self.exacting |= 1 << 2 * word
        return 0

    cdef int read(self, uint32_t product) except -1:
        cdef Terms terms = self.terms
        cdef uint64_t number, first = get(&terms.entry_starts, product)
        cdef uint32_t at = 0, word, entry, clauses, accented = self.query.accented if self.is_strict else 0
        cdef Places name = 0, opens = 0, skippable = 0
        self.met = self.rough = self.partial = self.inside = self.shared = self.is_misspelt = 0
        for word in range(self.query.count):
            self.having[word] = 0
        for number in range(first, min(entries_end(terms, product), first + MAX_TERMS)):
            entry = self.entries[at] = get(&terms.entries, number)
            if entry & KEYWORD == KEYWORD:
                break
            name |= <Places>(entry & NAMES != 0) << at
            opens |= <Places>(entry & OPENS != 0) << at
            skippable |= <Places>(entry & (FILLER | BEGINS) == FILLER) << at
            clauses = clauses_of(terms, entry)
            if clauses:
                self._meet(at, clauses & BROAD & (~accented | clauses >> 1))
            at += 1
        self.length, self.entries[at], self.entries[at + 1] = at, OPENS | FILLER, OPENS | FILLER
        self.name, self.opens, self.skippable = name, opens | place(at), skippable
        # A unit, or the "x" of "2 x 4", doesn't count without its numbers.
        clauses = self.met & (self.units & ~(self.met << 2) | self.crosses & ~(self.met >> 2))
        self.met &= ~clauses
        while clauses:
            self.having[lowest_bit(clauses) >> 1], clauses = 0, clauses & (clauses - 1)
        self._align()
        return 0

    cdef void _meet(self, uint32_t at, uint32_t words) noexcept:
        """Record that a term matches some words."""
        cdef uint32_t word
        cdef size_t cursor = 0
        cdef Fit fit = WHOLE
        while words:
            word, words = lowest_bit(words) >> 1, words & (words - 1)
            if self.shape(at) & COMPOUND:
                fit = self._fit(at, word, &cursor) if cursor and self.having[word - 1] & place(at) else INSIDE
                if fit == INSIDE:
                    cursor = 0
                    fit = self._fit(at, word, &cursor)
                else:
                    self.shared |= place(at)
            elif word and self.having[word - 1] & place(at) and not self.query.repeated:  # "bath tub" in "Bathtub"
                self.shared |= place(at)
            if fit == INSIDE and self.exacting >> 2 * word & 1 and (word < self.finished or self.entries[at] & FILLER):
                continue
            if word < self.finished:
                self.partial = self.partial & ~place(at) | <Places>(fit == PIECE) << at
                self.rough |= <Places>(fit == ROUGH) << at
            elif fit == INSIDE:
                self.inside |= place(at)
            self.is_misspelt |= is_mistake(self.entries[at])
            self.having[word] |= place(at)
            self.met |= 1 << 2 * word

    cdef void _align(self) noexcept:
        """Follow the finished words through the title, keeping to neighbouring terms wherever that is possible."""
        cdef uint32_t word, previous
        cdef Places near, places
        self.taken = self.anchor = self.is_scattered = self.is_garbled = 0
        for word in range(self.finished):
            places = self.having[word]
            if not places:
                continue
            near = places & (self.anchor & self.shared | self.following(self.anchor))
            if self.anchor and not near:
                previous = self.entries[first_of(self.anchor)]
                if not self.query.small >> 2 * word & 1:
                    self.is_scattered = True
                elif not starts_aside(self.entries[first_of(places)]):
                    self.is_garbled = True  # it has the "and" of "black and", but somewhere else
                self.is_garbled |= is_unit(previous) and lacks_unit(previous)
                self.is_garbled |= previous & SIZE and is_unit(self.entries[first_of(places)])
            self.is_garbled |= not places & ~self.rough
            if word + 1 < self.query.count and self.exacting >> 2 * word & 1:
                self.is_garbled |= not places & (~self.partial | self.shared)
            self.taken |= places
            self.anchor = near or places

    cdef inline Places following(self, Places places) noexcept:
        """Return the terms that follow these in their clauses, with at most two units or small words between."""
        cdef Places found = places << 1 & ~self.opens
        found |= (found & self.skippable) << 1 & ~self.opens
        return found | (found & self.skippable) << 1 & ~self.opens

    cdef inline uint8_t shape(self, uint32_t at) noexcept:
        cdef uint32_t term = min(self.entries[at] >> ENTRY_FLAG_BITS, self.terms.term_starts.length)
        if not self.shapes[term]:
            self.shapes[term] = self._shape_of(term)
        return self.shapes[term]

    cdef uint8_t _shape_of(self, uint32_t term) noexcept:
        cdef Terms terms = self.terms
        cdef char[MAX_TEXT_BYTES] text
        cdef size_t index, letters = 0, unspaced = 0
        cdef unsigned char byte
        cdef uint8_t shape = KNOWN
        for index in range(terms.tables.write_text(get(&terms.term_starts, term), text)):
            byte = text[index]
            letters += byte & 0xC0 != 0x80
            unspaced += 0xE3 <= byte <= 0xE9
            if byte < 0x80 and not c'a' <= byte | 32 <= c'z':
                shape |= COMPOUND
        if letters > LONGEST_TERM or unspaced > LONGEST_UNSPACED:
            shape |= TOO_LONG
        # A common term has a bitmap, and so has no holders listed.
        cdef uint64_t holders = get(&terms.holder_starts, term + 1) - get(&terms.holder_starts, term)
        if 0 < holders <= min(<uint64_t>RARE_UP_TO, terms.products // RARE_ONE_IN):
            shape |= RARE
        if 0 < holders <= terms.products // UNUSUAL_ONE_IN:
            shape |= UNUSUAL
        return shape

    cdef Fit _fit(self, uint32_t at, uint32_t word, size_t* cursor) noexcept:
        """Return where a term has a word that matches it. Look from `cursor` on, and move that past the word."""
        cdef char[MAX_TEXT_BYTES + 2] text
        cdef const char* typed = PyBytes_AS_STRING(self.typed[word])
        cdef uint32_t phrase = get(&self.terms.term_starts, self.entries[at] >> ENTRY_FLAG_BITS)
        cdef size_t index, length = self.terms.tables.write_text(phrase, text)
        cdef bint is_number = c'0' <= typed[0] <= c'9'
        text[length] = text[length + 1] = 0
        for index in range(length):
            text[index] = c'.' if text[index] == c',' else text[index] | 32 * (c'A' <= text[index] <= c'Z')
        cdef const char* found = strstr(text + cursor[0], typed)
        if found == NULL:  # the term may have other accents, another ending, or the word without its typo
            return INSIDE if is_number or c'0' <= text[0] <= c'9' or strstr(text, typed) != NULL else WHOLE
        if found > text + cursor[0] + (cursor[0] > 0 or text[0] == c'#'):
            return INSIDE
        cdef const char* rest = found + strlen(typed)
        cursor[0] = rest - text
        if word == self.finished or not rest[0]:
            return WHOLE
        if is_number and rest[0] in b"./-" and c'0' <= rest[1] <= c'9':
            if word + 1 == self.query.count or not c'0' <= PyBytes_AS_STRING(self.typed[word + 1])[0] <= c'9':
                return INSIDE if rest[0] == c'/' else ROUGH
        return PIECE

    cdef inline uint64_t digest(self, uint64_t digest, Places places) noexcept:
        """Add some terms to a hash."""
        while places:
            digest = (digest + (self.entries[first_of(places)] >> ENTRY_FLAG_BITS)) * 0x9E3779B97F4A7C15ULL
            places &= places - 1
        return digest
