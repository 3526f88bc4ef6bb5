"""Finds the `any-order` tier: phrases that contain every typed word, in any order. "shoes re" finds "red shoes".

The usual method would intersect the words' posting lists. This module reads the occurrences of just one typed word, the
*driver*, which is chosen as the cheapest to read. It filters those occurrences by their *signatures*. A signature is
stored beside each posting, and is like a 16-bit Bloom filter of the other words in that posting's row. The dictionary
is divided alphabetically into 16 *bands*, and each word sets the bit of its band. For "shoes re", if shoes is the
driver and the words that start with "re" are in band 11:

    postings of "shoes"    bands in the signature
    red shoes              {11}                      passes, and matches
    blue shoes             {1}                       is rejected without its row being read
    running shoes          {11}                      passes, but is rejected when its row is read

Candidates go through three filters, each slower and more exact than the last. `_sift` tests 16 signatures at a time
with vector instructions, `_glance` checks roughly that a row has every typed word, and `_matches` pairs each typed word
with a different word of the row. A posting list is in rank order, so the scan of a single list stops once there are
enough suggestions.

A *loose* match lacks a typed accent. It belongs to the lower `accent` tier, and is saved until that tier is searched.
"""

cimport cython
from cpython.mem cimport PyMem_Free

from foretype.index._cursor cimport Cursor, position_of
from foretype.index._growth cimport reserve
from foretype.index._patterns cimport Pattern, Words, fits
from foretype.index._tables cimport (
    BANDS,
    GAP,
    LAST,
    TOKEN_FLAG_BITS,
    count_up_to,
    ends_row,
    get,
    in_scope,
    lowest_bit,
    phrase_at,
    prefetch,
    row_at,
    word_at,
)
from foretype.index._walk cimport Range, grants, satisfies

cdef extern from "_vectors.h":
    uint32_t sift16(const unsigned char* signatures, uint16_t all_bands, uint16_t some_band) noexcept
    uint32_t among8(uint32_t number, const uint32_t* firsts, const uint32_t* spans) noexcept
    int bit_count "__builtin_popcount"(unsigned int) noexcept

cdef enum:
    # How many postings are filtered at a time. A larger number lets more cache misses overlap, and a smaller number
    # lets the scan stop sooner once there are enough suggestions.
    STRIDE = 1024
    # The estimated cost of scanning a typed word is multiplied by this if it matches several posting lists, as "re"
    # matches those of "red" and "rest". The postings are then not in rank order, so the scan can't stop early.
    UNORDERED_PENALTY = 2
    SUFFIX_PENALTY = 24  # checking one sorted suffix takes as long as testing this many postings' signatures
    # `_assign` gives up on a row after this many attempts to pair the typed words with the row's words. Only a phrase
    # that repeats one word dozens of times needs more.
    MAX_ATTEMPTS = 2000
    # How many matches that lack a typed accent are remembered for the `accent` tier. If that tier needs more, the
    # postings are scanned again.
    MAX_SET_ASIDE = 32
    # The searches for one input give up after this much work, which takes about 2 ms, and keep what they have found.
    # Testing a posting's signature counts 1, reading a candidate's row counts `ROW_WORK`, and so does checking each
    # typed word in a row that then fails. Only very common words, in millions of phrases, take so much.
    MAX_WORK = 5_000_000
    ROW_WORK = 100


@cython.final
cdef class AnyOrder:
    """Finds any-order matches, and passes them to `hits`.

    Call `split`, then look up each of `words` in the trie, then call `take`.
    """

    def __cinit__(self, Patterns patterns, Hits hits):
        self.patterns, self.walker, self.tables, self.hits = patterns, patterns.walker, patterns.walker.tables, hits

    def __dealloc__(self):
        PyMem_Free(self.candidates.items)
        PyMem_Free(self.rows.items)
        PyMem_Free(self.loose.items)

    cdef uint32_t split(self) noexcept:
        """Split the input into `words`, and return how many there are, or 0 if there are too many.

        The caller must then look up each word in the trie, and set the word's `first_range` and `end_range`.
        """
        cdef uint32_t first = 0, at
        self.word_count = self.loose.count = self.overflowed = self.narrowed = 0
        for at in range(self.walker.length):
            if self.walker.symbols[at].code == GAP or at + 1 == self.walker.length:
                if self.word_count == MAX_WORDS:
                    return 0
                self.words[self.word_count] = TypedWord(first, at + 1, 0, 0)
                self.word_count += 1
                first = at + 1
        return self.word_count

    cdef uint64_t price(self) except 0:
        """Estimate the worst-case cost of the any-order search, where filtering one posting costs 1."""
        self.patterns.derive(self.words[0].first_range)
        self._choose_driver()
        return 1 + self.cost * (1 + (self.walker.range_count - self.words[0].first_range) // 8)

    cdef int take(self, int tier, uint64_t scope) except -1:
        """Pass to `hits` the matches that have the typed accents. Save the other matches for `take_loose`."""
        self.scope = scope
        self.patterns.derive(self.words[0].first_range)
        self._scan(tier, True)
        if self.overflowed:  # too many matches lack the accents, so scan again for only the words that have them
            self.narrowed = True
            if self._narrow():
                self._scan(tier, True)
            self.narrowed = False
            self.patterns.derive(self.words[0].first_range)
        return 0

    cdef int take_loose(self, int tier) except -1:
        """Pass to `hits` the matches that lack a typed accent. Scan again if `take` found too many to save."""
        self.tier, self.with_accents = tier, False
        self._offer(&self.loose)
        return self._scan(tier, False) if self.overflowed and self.hits.wanted > 0 else 0

    cdef bint _narrow(self) noexcept:
        """Shrink the typed words' patterns (see `_patterns.pyx`) to exclude some words that lack the typed accents.

        A pattern accepts an interval of the dictionary as its first word. Words without the accents are trimmed from
        both ends of that interval. Return False if some typed word then has nothing left to match.
        """
        cdef uint32_t word, index
        cdef Pattern* pattern
        cdef bint possible
        for word in range(self.word_count):
            possible = False
            for index in range(self.words[word].first_range, self.words[word].end_range):
                pattern = self.patterns.patterns + index
                while pattern.head.first < pattern.head.last and not may_start(self.walker, index, pattern.head.first):
                    pattern.head.first += 1
                while pattern.head.first < pattern.head.last and not may_start(self.walker, index, pattern.head.last):
                    pattern.head.last -= 1
                self.patterns.words[pattern.start] = pattern.head
                possible |= may_start(self.walker, index, pattern.head.first)
            if not possible:
                return False
        return True

    cdef inline bint _goes_on(self) noexcept:
        """Return whether to keep scanning.

        The scan stops when the list of suggestions is full. The first scan in `take` also stops once `MAX_SET_ASIDE`
        matches have lacked a typed accent, so that `take` can scan again for only the accented words.
        """
        return self.hits.wanted > 0 and (self.narrowed or not (self.overflowed and self.with_accents))

    cdef inline uint32_t _rows_left(self) noexcept:
        return (MAX_WORK - min(self.work, <uint64_t>MAX_WORK)) // ROW_WORK

    cdef void _choose_driver(self) noexcept:
        """Set `driver` to the typed word whose occurrences are cheapest to read.

        Also set `by_postings`, which says whether to read them from posting lists or from the sorted suffixes.
        """
        cdef uint64_t cost, least = <uint64_t>-1
        cdef uint32_t index
        cdef bint ordered
        for index in range(self.word_count):
            cost = self._postings(&self.words[index], &ordered)
            cost *= 1 if ordered else UNORDERED_PENALTY
            if cost < least:
                least, self.driver, self.by_postings, self.in_order = cost, index, True, ordered
            cost = self._suffixes(&self.words[index]) * SUFFIX_PENALTY
            if cost < least:
                least, self.driver, self.by_postings, self.in_order = cost, index, False, False
        cdef uint32_t only = self._only_list(&self.words[self.driver])
        self.cost, self.repeats = least, 0
        for index in range(self.word_count if only else 0):
            self.repeats += self._only_list(&self.words[index]) == only

    cdef uint32_t _only_list(self, const TypedWord* word) noexcept:
        """Return n + 1 if posting list n has every occurrence of a typed word, or 0 if no single list has them all."""
        cdef uint32_t index, only = get(&self.tables.word_list, self.patterns.patterns[word.first_range].head.first)
        cdef const Pattern* pattern
        for index in range(word.first_range, word.end_range):
            pattern = self.patterns.patterns + index
            if pattern.tokens > 1 or get(&self.tables.word_list, pattern.head.first) != only:
                return 0
            if get(&self.tables.word_list, pattern.head.last) != only:
                return 0
        return only + 1

    cdef int _scan(self, int tier, bint with_accents) except -1:
        """Choose one typed word as `driver`, check the rows that contain it, and pass the matches to `hits`."""
        cdef uint64_t start, end, previous = <uint64_t>-1
        cdef uint32_t index, suffix
        cdef Cursor cursor
        self.tier, self.with_accents = tier, with_accents
        self.candidates.count = self.rows.count = 0
        self._choose_driver()
        self._choose_bands(self.driver)
        self._aim_glance()
        for index in range(self.words[self.driver].first_range, self.words[self.driver].end_range):
            if not self.by_postings:
                cursor = self.walker.ranges[index].path.cursor
                for suffix in range(cursor.low, min(cursor.high, cursor.low + self._rows_left())):
                    push(&self.candidates, position_of(self.tables, suffix))
                self._glance()
                continue
            self._rarest_token(index, &start, &end)
            # Skip a posting list that is empty or was just read. The same list can come up twice, because words such as
            # "red " and "red-" are separate in the trie but share a posting list.
            if start == previous or start == end:
                continue
            previous = start
            while start < end and self._goes_on() and self._rows_left():
                self.work += min(<uint64_t>STRIDE, end - start)
                self._sift(start, min(start + STRIDE, end))
                if self.narrowed:
                    self._keep_accented()
                self._glance()
                if self.in_order:
                    self._offer(&self.rows)
                start += STRIDE
        return self._offer(&self.rows)

    cdef uint32_t _rarest_token(self, uint32_t pattern, uint64_t* start, uint64_t* end) noexcept:
        """Return which word of a pattern, counting from 0, has the fewest postings.

        Set `start` and `end` so that `postings[start:end]` are that word's postings.
        """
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
        """Return how many postings a typed word has, and set `ordered` to whether they are all in one list."""
        cdef uint64_t total = 0, start, end, previous = <uint64_t>-1
        cdef uint32_t index, token
        cdef Words words
        cdef bint one_list
        ordered[0] = True
        for index in range(word.first_range, word.end_range):
            token = self._rarest_token(index, &start, &end)
            if start == end or start == previous:
                continue
            words = self.patterns.words[self.patterns.patterns[index].start + token]
            one_list = get(&self.tables.word_list, words.first) == get(&self.tables.word_list, words.last)
            ordered[0] = one_list and not total
            total, previous = total + end - start, start
        return total

    cdef uint64_t _suffixes(self, const TypedWord* word) noexcept:
        cdef uint64_t total = 0
        cdef uint32_t index
        for index in range(word.first_range, word.end_range):
            total += self.walker.ranges[index].path.cursor.high - self.walker.ranges[index].path.cursor.low
        return total

    cdef void _choose_bands(self, uint32_t driver) noexcept:
        """Set `all_bands` and `some_band` to the signature bits that the typed words other than `driver` require.

        A *band* is an alphabetical sixteenth of the posting lists, and has one bit in a posting's signature. If all the
        words that match a typed word are in one band, that band's bit goes into `all_bands`. Of the typed words that
        span several bands, only the one with the fewest bands is tested, and its bits become `some_band`.
        """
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
        """Set `candidates` to those of `postings[start:end]` whose signatures have the other typed words' bits."""
        cdef const unsigned char* signatures = self.tables.signatures.data
        cdef uint64_t at = start, position, longest_row = get(&self.tables.longest_row, 0)
        cdef uint32_t passed, signature
        cdef size_t index, count = 0
        reserve(&self.candidates.items, &self.candidates.capacity, STRIDE, sizeof(uint32_t))
        while at + 16 <= end:
            prefetch(&self.tables.signatures, at + 256)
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
        self.candidates.count = 0
        for index in range(count):
            at = self.candidates.items[index]
            position = get(&self.tables.postings, at)
            # If these postings' word was typed n times, a matching row must contain it n times. Skip this posting
            # unless the next n - 1 postings are near enough to be in the same row.
            if self.repeats < 2 or get(&self.tables.postings, at + self.repeats - 1) - position < longest_row:
                prefetch(&self.tables.tokens, position)
                self.candidates.items[self.candidates.count] = position
                self.candidates.count += 1
        return 0

    cdef void _keep_accented(self) noexcept:
        """Drop the `candidates` whose word lacks an accent that was typed in the driver word.

        No candidate is dropped if the driver can span several words of a row. `_matches` checks those fully later.
        """
        cdef const TypedWord* driver = &self.words[self.driver]
        cdef size_t index, kept = 0
        cdef uint32_t source, word
        for index in range(self.candidates.count):
            word = word_at(self.tables, self.candidates.items[index])
            for source in range(driver.first_range, driver.end_range):
                if self.patterns.patterns[source].tokens > 1 or may_start(self.walker, source, word):
                    self.candidates.items[kept] = self.candidates.items[index]
                    kept += 1
                    break
        self.work += ROW_WORK * (self.candidates.count - kept)
        self.candidates.count = kept

    cdef void _aim_glance(self) noexcept:
        """Set `glance_first` and `glance_span` to the interval of the dictionary that each typed word can match."""
        cdef uint32_t word, index, first, last
        cdef const TypedWord* typed
        for word in range(GLANCED_WORDS):
            first, last, typed = <uint32_t>-1, 0, &self.words[word % self.word_count]
            for index in range(typed.first_range, typed.end_range):
                first = min(first, self.patterns.patterns[index].head.first)
                last = max(last, self.patterns.patterns[index].head.last)
            self.glance_first[word], self.glance_span[word] = first, last - first

    cdef int _glance(self) except -1:
        """Add each candidate's row to `rows` if it seems to contain all the typed words.

        For speed the check is rough, and has few branches. `_matches` later rejects the false matches.
        """
        cdef size_t index
        cdef uint32_t row, position, found, seen, useful, least = min(self.word_count, <uint32_t>GLANCED_WORDS)
        cdef uint64_t token
        for index in range(self.candidates.count):
            if index + 8 < self.candidates.count:
                prefetch(&self.tables.tokens, self.candidates.items[index + 8])
            row = position = row_at(self.tables, self.candidates.items[index])
            token = useful = seen = 0
            while not token & LAST and position < self.tables.tokens.length:
                token = get(&self.tables.tokens, position)
                found = among8(token >> TOKEN_FLAG_BITS, self.glance_first, self.glance_span)
                position, seen, useful = position + 1, seen | found, useful + (found != 0)
            if (seen == 0xFF) & (position - row >= self.word_count) & (useful >= least):
                push(&self.rows, row)
        self.work += ROW_WORK * self.candidates.count
        self.candidates.count = 0
        return 0

    cdef int _offer(self, Positions* rows) except -1:
        """Check each of `rows` with `_matches`, best first, and pass the matches to `hits`. Leave `rows` empty.

        While accents are being checked, a row that fails only for lack of a typed accent is saved in `loose`.
        """
        cdef uint32_t row, phrase
        cdef size_t place
        for place in range(rows.count >> 1, 0, -1):
            settle(rows, place - 1)
        while rows.count and self._goes_on() and self.work < MAX_WORK + MAX_WORK // 4:
            row = rows.items[0]
            rows.count -= 1
            rows.items[0] = rows.items[rows.count]
            settle(rows, 0)
            phrase = phrase_at(self.tables, row)
            if self.hits.has_met(phrase) or not in_scope(self.tables, phrase, self.scope):
                continue
            if self._matches(row, self.with_accents):
                self.hits.offer(self.tier, self.spans, self.word_count)
                continue
            self.work += ROW_WORK * self.word_count
            if self.with_accents and self.walker.want_count and not self.overflowed and self._matches(row, False):
                push(&self.loose, row)
                self.overflowed = self.loose.count == MAX_SET_ASIDE
        rows.count = 0
        return 0

    cdef bint _matches(self, uint32_t row, bint with_accents) noexcept:
        """Return whether a row contains all the typed words without overlap. If so, `spans` says where they are."""
        self.row, self.row_end, self.attempts = row, row + 1, MAX_ATTEMPTS
        while not ends_row(self.tables, self.row_end - 1):
            self.row_end += 1
        cdef uint32_t word
        # Check that each word occurs at all. Otherwise the backtracking in `_assign` would search for a missing word
        # once for every placement of the words before it.
        for word in range(self.word_count):
            if not occurs(self, &self.words[word], with_accents):
                return False
        return self._assign(0, with_accents)

    cdef bint _assign(self, uint32_t word, bint with_accents) noexcept:
        """Return whether all the typed words in `words[word:]` occur in the current row without overlapping."""
        cdef uint32_t index, position, tokens, other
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


cdef inline bint occurs(AnyOrder search, const TypedWord* word, bint with_accents) noexcept:
    cdef uint32_t index, position
    for index in range(word.first_range, word.end_range):
        for position in range(search.row, search.row_end):
            if fits(search.patterns, search.patterns.patterns + index, position):
                if satisfies(search.walker, search.walker.ranges + index, position, with_accents):
                    return True
    return False


cdef inline bint may_start(Walker walker, uint32_t source, uint32_t word) noexcept:
    """Return whether dictionary word `word` may be the first word of a match in `walker.ranges[source]`.

    Only the range's `Want` conditions are checked: the typed accents, and which Han character a reading pronounces.
    """
    cdef const Range* found = walker.ranges + source
    cdef uint32_t index
    for index in range(found.first_want, found.first_want + found.path.wants):
        if not walker.wants[index].token and not grants(walker.tables, word, walker.wants + index, True):
            return False
    return True


cdef inline uint32_t band_of(Tables tables, uint32_t word) noexcept:
    return min(count_up_to(&tables.bands, get(&tables.word_list, word)), BANDS - 1)


cdef inline int push(Positions* positions, uint32_t position) except -1:
    reserve(&positions.items, &positions.capacity, positions.count + 1, sizeof(uint32_t))
    positions.items[positions.count] = position
    positions.count += 1
    return 0


cdef inline void settle(Positions* heap, size_t place) noexcept:
    """Sift the item at `place` down to its position in a min-heap."""
    cdef uint32_t moving = heap.items[place]
    cdef size_t child = 2 * place + 1
    while child < heap.count:
        child += child + 1 < heap.count and heap.items[child + 1] < heap.items[child]
        if heap.items[child] >= moving:
            break
        heap.items[place] = heap.items[child]
        place, child = child, 2 * child + 1
    heap.items[place] = moving
