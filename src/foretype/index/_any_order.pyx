"""Phrases that have each typed word, in any order.

The inverted list of the rarest word is read in rank order, until the list of suggestions is full. Instead of being
intersected with the others, it is sifted by signature, sixteen postings at a time: beside each posting are 16 bits that
say roughly which other words its row has. The few rows that pass are checked word by word.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdlib cimport qsort

from foretype.index._cursor cimport Cursor, position_of
from foretype.index._growth cimport reserve
from foretype.index._patterns cimport Pattern, Words, fits
from foretype.index._tables cimport GAP, count_up_to, ends_row, get, in_scope, lowest_bit, phrase_at, prefetch, row_at
from foretype.index._walk cimport satisfies

cdef extern from "_sift.h":
    uint32_t sift16(const unsigned char* signatures, uint16_t all_bands, uint16_t some_band) noexcept
    int bit_count "__builtin_popcount"(unsigned int) noexcept

cdef enum:
    STRIDE = 1024  # postings sifted at a time: longer hides more cache misses, shorter stops sooner
    UNORDERED_PENALTY = 2  # several lists can't be left early
    SUFFIX_PENALTY = 24  # checking a row costs this many times as much as sifting a posting
    # Placings of typed words tried on one row. Only a phrase that repeats one word dozens of times needs more.
    MAX_ATTEMPTS = 2000


@cython.final
cdef class AnyOrder:
    def __cinit__(self, Patterns patterns, Hits hits):
        self.patterns, self.walker, self.tables, self.hits = patterns, patterns.walker, patterns.walker.tables, hits

    def __dealloc__(self):
        PyMem_Free(self.candidates.items)
        PyMem_Free(self.matches.items)
        PyMem_Free(self.loose.items)

    cdef uint32_t split(self) noexcept:
        """Cut the input into `words`, whose ranges the caller then finds, and return how many there are."""
        cdef uint32_t first = 0, at
        self.word_count = self.loose.count = 0
        for at in range(self.walker.length):
            if self.walker.symbols[at].code == GAP or at + 1 == self.walker.length:
                if self.word_count == MAX_WORDS:
                    return 0
                self.words[self.word_count] = TypedWord(first, at + 1, 0, 0)
                self.word_count += 1
                first = at + 1
        return self.word_count

    cdef int take(self, int tier, uint64_t scope) except -1:
        """Fill the list with the matches that have the typed accents, and set the others aside for `take_loose`."""
        cdef uint64_t cost, least = <uint64_t>-1, start, end, previous = <uint64_t>-1
        cdef uint32_t index, driver = 0, suffix
        cdef bint ordered, by_postings = True, in_order = False
        cdef Cursor cursor
        self.tier, self.scope = tier, scope
        self.candidates.count = self.matches.count = 0
        self.patterns.derive(self.words[0].first_range)
        for index in range(self.word_count):
            cost = self._postings(&self.words[index], &ordered)
            cost *= 1 if ordered else UNORDERED_PENALTY
            if cost < least:
                least, driver, by_postings, in_order = cost, index, True, ordered
            cost = self._suffixes(&self.words[index]) * SUFFIX_PENALTY
            if cost < least:
                least, driver, by_postings, in_order = cost, index, False, False
        self._choose_bands(driver)

        for index in range(self.words[driver].first_range, self.words[driver].end_range):
            if not by_postings:
                cursor = self.walker.ranges[index].path.cursor
                for suffix in range(cursor.low, cursor.high):
                    push(&self.candidates, position_of(self.tables, suffix))
                self._verify()
                continue
            self._rarest_token(index, &start, &end)
            if start == previous:  # the same letters before another kind of gap
                continue
            previous = start
            while start < end and self.hits.wanted > 0:
                self._sift(start, min(start + STRIDE, end))
                self._verify()
                if in_order:
                    self._offer(&self.matches, tier, True)
                start += STRIDE
        return self._offer(&self.matches, tier, True)

    cdef int take_loose(self, int tier) except -1:
        return self._offer(&self.loose, tier, False)

    cdef uint32_t _rarest_token(self, uint32_t pattern, uint64_t* start, uint64_t* end) noexcept:
        """The token of a pattern that has the fewest postings, and where they are."""
        cdef const Pattern* found = self.patterns.patterns + pattern
        cdef const Words* words
        cdef uint64_t low, high
        cdef uint32_t token, rarest = 0
        for token in range(found.tokens):
            words = self.patterns.words + found.start + token
            high = get(&self.tables.list_starts, get(&self.tables.word_list, words.last) + 1)
            high = min(high, self.tables.postings.length)
            low = min(get(&self.tables.list_starts, get(&self.tables.word_list, words.first)), high)
            if not token or high - low < end[0] - start[0]:
                rarest, start[0], end[0] = token, low, high
        return rarest

    cdef uint64_t _postings(self, const TypedWord* word, bint* ordered) noexcept:
        """How many postings a word needs read, and whether they are one list."""
        cdef uint64_t total = 0, start, end, previous = <uint64_t>-1
        cdef uint32_t index, token
        cdef Words words
        ordered[0] = True
        for index in range(word.first_range, word.end_range):
            token = self._rarest_token(index, &start, &end)
            if start == end or start == previous:
                continue
            words = self.patterns.words[self.patterns.patterns[index].start + token]
            ordered[0] = not total and get(&self.tables.word_list, words.first) == get(&self.tables.word_list, words.last)
            total, previous = total + end - start, start
        return total

    cdef uint64_t _suffixes(self, const TypedWord* word) noexcept:
        cdef uint64_t total = 0
        cdef uint32_t index
        for index in range(word.first_range, word.end_range):
            total += self.walker.ranges[index].path.cursor.high - self.walker.ranges[index].path.cursor.low
        return total

    cdef void _choose_bands(self, uint32_t driver) noexcept:
        """Each other word is in one band, which a signature must have, or in some, of which it must have one."""
        cdef uint32_t word, index, bands
        cdef Words head
        self.all_bands = self.some_band = 0
        for word in range(self.word_count):
            bands = 0
            for index in range(self.words[word].first_range, self.words[word].end_range):
                head = self.patterns.patterns[index].head
                bands |= (2 << band_of(self.tables, head.last)) - (1 << band_of(self.tables, head.first))
            if word == driver:
                continue
            if not bands & (bands - 1):
                self.all_bands |= bands
            elif not self.some_band or bit_count(bands) < bit_count(self.some_band):
                self.some_band = bands
        self.some_band = self.some_band or self.all_bands

    cdef int _sift(self, uint64_t start, uint64_t end) except -1:
        cdef const unsigned char* signatures = self.tables.signatures.data
        cdef uint64_t at = start
        cdef uint32_t passed, signature
        cdef size_t index, count = 0
        reserve(&self.candidates.items, &self.candidates.capacity, STRIDE, sizeof(uint32_t))
        while at + 16 <= end:
            passed = sift16(signatures + 2 * at, self.all_bands, self.some_band)
            while passed:
                self.candidates.items[count] = at + lowest_bit(passed)
                prefetch(&self.tables.postings, at + lowest_bit(passed))
                passed &= passed - 1
                count += 1
            at += 16
        while at < end:
            signature = get(&self.tables.signatures, at)
            self.candidates.items[count] = at
            count += signature & self.all_bands == self.all_bands and signature & self.some_band != 0
            at += 1
        for index in range(count):
            self.candidates.items[index] = get(&self.tables.postings, self.candidates.items[index])
            prefetch(&self.tables.tokens, self.candidates.items[index])
        self.candidates.count = count
        return 0

    cdef int _verify(self) except -1:
        """Move each candidate's row to `matches`, or to `loose`, or nowhere."""
        cdef size_t index
        cdef uint32_t phrase
        for index in range(self.candidates.count):
            if index + 8 < self.candidates.count:
                prefetch(&self.tables.tokens, self.candidates.items[index + 8])
            if not self._could_match(self.candidates.items[index]):
                continue
            phrase = phrase_at(self.tables, self.row)
            if self.hits.has_met(phrase) or not in_scope(self.tables, phrase, self.scope):
                continue
            if self._assign(0, True):
                push(&self.matches, self.row)
            elif self.walker.want_count and self._assign(0, False):
                push(&self.loose, self.row)
        self.candidates.count = 0
        return 0

    cdef int _offer(self, Positions* rows, int tier, bint with_accents) except -1:
        cdef size_t index
        if self.hits.wanted > 0 and rows.count > 1:
            qsort(rows.items, rows.count, sizeof(uint32_t), ascending)
        for index in range(rows.count):
            if self.hits.wanted <= 0:
                break
            if self._could_match(rows.items[index]) and self._assign(0, with_accents):
                self.hits.offer(tier, self.spans, self.word_count)
        rows.count = 0
        return 0

    cdef bint _could_match(self, uint32_t position) noexcept:
        """Turn to the row of `position`, and say whether each typed word, taken alone, is in it."""
        cdef uint32_t word
        self.row, self.row_end = row_at(self.tables, position), position + 1
        while not ends_row(self.tables, self.row_end - 1):
            self.row_end += 1
        if self.row_end - self.row < self.word_count:
            return False
        for word in range(self.word_count):
            if not occurs(self, &self.words[word]):
                return False
        return True

    cdef bint _assign(self, uint32_t word, bint with_accents) noexcept:
        """Give this typed word and those after it a place each in the row, none overlapping."""
        cdef uint32_t index, position, tokens, other
        if not word:
            self.attempts = MAX_ATTEMPTS
        if word == self.word_count:
            return True
        for position in range(self.row, self.row_end):
            for index in range(self.words[word].first_range, self.words[word].end_range):
                if not fits(self.patterns, self.patterns.patterns + index, position):
                    continue
                tokens = self.patterns.patterns[index].tokens
                for other in range(word):
                    if self.spans[other].position < position + tokens and (
                        position < self.spans[other].position + self.span_tokens[other]
                    ):
                        break
                else:
                    if satisfies(self.walker, self.walker.ranges + index, position, with_accents):
                        self.spans[word] = Span(position, 0, self.walker.ranges[index].path.letters)
                        self.span_tokens[word] = tokens
                        self.attempts -= 1
                        if self.attempts < 0:
                            return False
                        if self._assign(word + 1, with_accents):
                            return True
        return False


cdef inline bint occurs(AnyOrder search, const TypedWord* word) noexcept:
    cdef uint32_t index, position
    for index in range(word.first_range, word.end_range):
        for position in range(search.row, search.row_end):
            if fits(search.patterns, search.patterns.patterns + index, position):
                return True
    return False


cdef inline uint32_t band_of(Tables tables, uint32_t word) noexcept:
    return min(count_up_to(&tables.bands, get(&tables.word_list, word)), 15)


cdef inline int push(Positions* positions, uint32_t position) except -1:
    reserve(&positions.items, &positions.capacity, positions.count + 1, sizeof(uint32_t))
    positions.items[positions.count] = position
    positions.count += 1
    return 0


cdef int ascending(const void* left, const void* right) noexcept nogil:
    return ((<uint32_t*>left)[0] > (<uint32_t*>right)[0]) - ((<uint32_t*>left)[0] < (<uint32_t*>right)[0])
