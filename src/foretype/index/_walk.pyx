"""Walks the input down the trie, to find the ranges of sorted suffixes that begin with it.

The walk can branch, so one input can lead to several ranges. One cause is that punctuation in a phrase need not be
typed. The trie stores such punctuation as the symbol JOINT:

    typed "tsh"     t, JOINT, s, h   ->  the range that has "t-shirt"
                    t, s, h          ->  the range that has "tshwane"

A language's *spellings*, which are other ways to type some letters, add more branches. Typing "ka" also leads down the
branch for か. Typing 手 among Latin letters also leads down the branch for its reading, "shou".

Sizes and part numbers are written in many ways, so the walk also branches at numbers. No digit is ever changed.

    typed       finds        because
    5x7, ps 5   5 x 7, ps5   a space between a digit and a letter is optional
    1,5         1.5          a decimal mark may be either
    205 55      205/55       a space may stand for a slash or a hyphen
    60214       602.145      punctuation in a long number is optional, but 12 doesn't find 1/2

The trie has no accents, so "bán" leads to a range that has both bán and bàn. Each typed accent is recorded with the
range as a *want*: a condition that is checked later, on each suffix that is taken from the range. A want is also
recorded when a typed Han character is matched through its reading, so that 手 never finds another character that is
read "shou".
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.string cimport memcpy

from foretype.index._cursor cimport next_child, prefetch_bucket, step, step_over_joint
from foretype.index._growth cimport reserve
from foretype.index._tables cimport (
    FINAL,
    FIRST_HAN,
    GAP,
    JOINT,
    READS,
    STRICT,
    Column,
    accent_mask,
    count_up_to,
    standard,
)
from foretype.text._fold cimport Letter, in_nfc
from foretype.text._kinds cimport DIGIT, LETTER, PUNCTUATION, SPACE

cdef enum:
    # The most letters that may be tried, for one input, while following spellings such as "ka" for か. Real input needs
    # a few hundred. Without a limit, "aaaa…" would take exponential time, because each a can stand for several
    # different runs of kana.
    SPELLING_BUDGET = 8000
    SPELLING_HEADER = 4  # each entry of the column `spellings` starts with this many numbers; its typed letters follow
    # The walk gives up after this many branches, so that a damaged trie with a cycle can't make it run for ever. An
    # undamaged trie never branches so often.
    MAX_BRANCHES = 100_000
    LONG_NUMBER = 5  # the punctuation in a number of at least this many digits is optional
    LONGEST_SYLLABLE = 6  # in letters of pinyin


@cython.final
cdef class Walker:
    """Finds the suffixes that begin with the input.

    `symbols` holds the folded input, and `ranges` holds the ranges of suffixes found so far. Other kernels read both.
    """

    def __cinit__(self, Tables tables):
        self.tables = tables
        self.folded = Folded()

    def __dealloc__(self):
        PyMem_Free(self.ranges)
        PyMem_Free(self.wants)

    cdef bint read(self, str typed) except -1:
        """Fold `typed` into `symbols`, and empty `ranges`. Return False if the input can't match anything."""
        self.range_count = self.want_count = 0
        return self.read_another(in_nfc(typed))

    cdef bint read_another(self, str typed) except -1:
        """Do as `read` does, but keep the ranges that were found for earlier texts. `typed` must be in NFC."""
        cdef Letter letter
        cdef uint32_t length = 0, han = 0
        self.folded.read(typed)
        self.length = 0
        for letter in self.folded.letters[:self.folded.length]:
            if length + 3 > MAX_SYMBOLS:
                return False
            if letter.gap:
                self.symbols[length] = Symbol(GAP if letter.gap == SPACE else JOINT, 0, letter.gap)
                length += 1
            self.symbols[length] = Symbol(standard(self.tables, letter.code), letter.accents, letter.kind)
            han += letter.code >= FIRST_HAN or letter.code == ord("々")
            length += 1
        if self.folded.trailing:
            self.symbols[length] = Symbol(GAP if self.folded.trailing == SPACE else JOINT, 0, self.folded.trailing)
            length += 1
        self.length, self.mixed, self.spelling_budget = length, 0 < han < self.folded.length, SPELLING_BUDGET
        self.branches = self.abbreviates = 0
        return length > 0 or not typed.strip()

    cdef int find(self, Cursor start, uint32_t first, uint32_t stop) except -1:
        """Follow `symbols[first:stop]` down the trie from the cursor `start`, and append the results to `ranges`."""
        self.first, self.stop = first, stop
        if start.low < start.high:
            self.walk(path_from(start, 0), first)
        return 0

    cdef int walk(self, Path path, uint32_t at) except -1:
        """Follow the input down the trie from `symbols[at]` on, continuing `path`. Recurse for each alternative."""
        cdef Path other
        cdef const Symbol* symbol
        self.branches += self.branches <= MAX_BRANCHES
        if self.branches > MAX_BRANCHES:
            return 0
        while at < self.stop:
            symbol = &self.symbols[at]
            if symbol.code <= GAP:
                return self._cross_gap(path, at)
            prefetch_bucket(self.tables, &path.cursor)
            other = path
            if step_over_joint(self.tables, &path.cursor, &other.cursor):
                self.walk(other, at)
            if at > self.first and (is_numeral(symbol) or is_numeral(symbol - 1)):
                self._branch_at_number(path, at)
            if self.tables.spellings.length:
                self._try_spellings(path, at)
            if self.abbreviates and 0 < path.cursor.offset <= 2 and is_initial_before(symbol, path.cursor.offset):
                self._finish_syllable(path, at)
            if symbol.accents:
                add_want(self, &path, symbol.accents, 0, False)
            if not step(self.tables, &path.cursor, symbol.code, &path.cursor):
                return 0
            path.letters += 1
            at += 1
        return self.arrive(&path)

    cdef int _cross_gap(self, Path path, uint32_t at) except -1:
        """Match the typed space or punctuation at `symbols[at]`, and then continue the walk.

        A typed space must match a word boundary in the phrase. Typed punctuation may either match a boundary or be
        ignored, so that "wi-fi" finds wifi. Punctuation that is the last symbol to be walked is never ignored, so "wi-"
        is not a `prefix` match for wifi.
        """
        cdef Path other = path
        # Skip the typed gap if the path has just crossed a word boundary, as it has after a Han character's reading.
        if not path.cursor.offset:
            return self.walk(path, at + 1)
        if step(self.tables, &path.cursor, GAP, &other.cursor):
            self.walk(other, at + 1)
        if self.symbols[at].code == JOINT and at + 1 < self.stop:
            return self.walk(path, at + 1)
        if self.first < at < self.stop - 1:
            if meet(self.symbols + at - 1, self.symbols + at + 1):
                self._take_letter(path, at + 1)
            elif self.symbols[at - 1].kind == self.symbols[at + 1].kind == DIGIT:
                self._supply_marks(path, at + 1, b"/-.," if self._digits_around(at) >= LONG_NUMBER else b"/-")
        if step_over_joint(self.tables, &path.cursor, &other.cursor):
            self.walk(other, at + 1)
        if at + 1 == self.length and self.folded.trailing_mark:  # the input "1/" may be the start of "1/2"
            if step(self.tables, &path.cursor, self.folded.trailing_mark, &other.cursor):
                other.letters += 1
                self.arrive(&other)
        return 0

    cdef int _branch_at_number(self, Path path, uint32_t at) except -1:
        """Try the other ways to write the place just before `symbols[at]`, which is inside a number or at its edge."""
        cdef const Symbol* symbol = self.symbols + at
        cdef Path other = path
        cdef uint32_t digits
        if not path.cursor.offset:
            return 0
        if meet(symbol - 1, symbol):
            if step(self.tables, &path.cursor, GAP, &other.cursor):
                self._take_letter(other, at)
        elif symbol.kind == PUNCTUATION:
            if symbol.code in b".," and step(self.tables, &path.cursor, c"." + c"," - symbol.code, &other.cursor):
                other.letters += 1
                self.walk(other, at + 1)
            if at + 1 < self.stop and self._digits_around(at) >= LONG_NUMBER:
                self._take_letter(path, at + 1 + (self.symbols[at + 1].code == JOINT))
        elif symbol.kind == (symbol - 1).kind == DIGIT:
            digits = self._digits_around(at)
            if digits >= LONG_NUMBER:
                self._supply_marks(path, at, b"/-.,")
                if step(self.tables, &path.cursor, GAP, &other.cursor):
                    self._take_letter(other, at)
            elif digits == 4 and (at == self.first + 1 or not is_numeral(symbol - 2)):  # 1000 finds 1,000
                self._supply_marks(path, at, b",")
        return 0

    cdef uint32_t _digits_around(self, uint32_t at) noexcept:
        """Return how many digits are in the typed number that has `symbols[at]`, across any punctuation in it."""
        cdef uint32_t first = at, end = at + 1, count = 0
        while first > self.first and (is_numeral(self.symbols + first - 1) or self.symbols[first - 1].code == JOINT):
            first -= 1
        while end < self.stop and (is_numeral(self.symbols + end) or self.symbols[end].code == JOINT):
            end += 1
        for at in range(first, end):
            count += self.symbols[at].kind == DIGIT
        return count

    cdef int _supply_marks(self, Path path, uint32_t at, const char* marks) except -1:
        """Step over each of the `marks` that a phrase has here, although it was not typed, and go on with a digit."""
        cdef Path other = path
        other.letters += 1
        while marks[0]:
            if step(self.tables, &path.cursor, marks[0], &other.cursor):
                step_over_joint(self.tables, &other.cursor, &other.cursor)
                self._take_letter(other, at)
            marks += 1
        return 0

    cdef int _take_letter(self, Path path, uint32_t at) except -1:
        """Match `symbols[at]` just as it is, and then resume the normal walk."""
        if at >= self.stop:
            return 0
        if self.symbols[at].accents:
            add_want(self, &path, self.symbols[at].accents, 0, False)
        if not step(self.tables, &path.cursor, self.symbols[at].code, &path.cursor):
            return 0
        path.letters += 1
        return self.walk(path, at + 1)

    cdef int _finish_syllable(self, Path path, uint32_t at) except -1:
        """Skip the rest of each pinyin syllable that starts with the initial just typed, so that "sji" finds 手机."""
        cdef uint32_t done = 0, symbol
        cdef Path other = path
        other.letters += 1
        while self.spelling_budget > 0 and next_child(self.tables, &path.cursor, &done, &symbol, &other.cursor):
            self.spelling_budget -= 1
            if c"a" <= symbol <= c"z" and path.cursor.offset < LONGEST_SYLLABLE:
                self._finish_syllable(other, at)
            elif symbol == JOINT:
                other.letters -= 1
                self._take_letter(other, at)
                other.letters += 1
        return 0

    cdef int _try_spellings(self, Path path, uint32_t at) except -1:
        """Start a new branch for each spelling, such as "ka" for か, that the input has at `symbols[at]`."""
        cdef Tables tables = self.tables
        cdef uint32_t first = self.symbols[at].code, flags, typed, index
        cdef uint64_t number = count_up_to(&tables.spelling_first, first - 1), spelling
        while number < tables.spelling_first.length and get(&tables.spelling_first, number) == first:
            spelling = get(&tables.spelling_starts, number)
            number += 1
            flags, typed = get(&tables.spellings, spelling), get(&tables.spellings, spelling + 1)
            if typed > self.stop - at or (flags & FINAL and at + typed != self.stop):
                continue
            if (flags & READS and not self.mixed) or not 0 < get(&tables.spellings, spelling + 2) <= typed:
                continue
            for index in range(1, typed):
                if self.symbols[at + index].code != get(&tables.spellings, spelling + SPELLING_HEADER + index):
                    break
            else:
                self._spell(path, spelling, 0, at)
        return 0

    cdef int _spell(self, Path path, uint64_t spelling, uint32_t done, uint32_t at) except -1:
        """Step down the trie by the letters that a spelling stands for (きゃ for "kya"), then resume the normal walk.

        `done` is how many of those letters have been followed. `spelling` is an offset in the column `spellings`.
        """
        cdef const Column* spellings = &self.tables.spellings
        cdef uint32_t flags = get(spellings, spelling), character
        cdef uint64_t pair = spelling + SPELLING_HEADER + get(spellings, spelling + 1) + 2 * done
        cdef Path other = path
        if done == get(spellings, spelling + 3):
            if flags & READS and not step_over_joint(self.tables, &path.cursor, &path.cursor):
                return 0
            return self.walk(path, at + get(spellings, spelling + 2))
        self.spelling_budget -= 1
        if self.spelling_budget < 0 or (flags & READS and not done and path.cursor.offset):
            return 0
        if done and not flags & READS and step_over_joint(self.tables, &path.cursor, &other.cursor):
            self._spell(other, spelling, done, at)
        character = self.symbols[at].code if flags & READS and not done else 0
        if character or flags & STRICT:
            add_want(self, &path, get(spellings, pair + 1), character, flags & STRICT)
        if step(self.tables, &path.cursor, get(spellings, pair), &path.cursor):
            path.letters += 1
            self._spell(path, spelling, done + 1, at)
        return 0

    cdef int arrive(self, const Path* path) except -1:
        """Append to `ranges` the range of suffixes that `path` has reached after matching all of the input.

        Copy the path's conditions, such as typed accents, to `wants`.
        """
        reserve(&self.ranges, &self.range_capacity, self.range_count + 1, sizeof(Range))
        self.ranges[self.range_count].path = path[0]
        self.ranges[self.range_count].first_want = self.want_count
        self.range_count += 1
        if path.wants:
            reserve(&self.wants, &self.want_capacity, self.want_count + path.wants, sizeof(Want))
            memcpy(self.wants + self.want_count, self.path_wants, path.wants * sizeof(Want))
            self.want_count += path.wants
        return 0


cdef inline bint meet(const Symbol* one, const Symbol* other) noexcept:
    """Return whether one symbol is a digit and the other is a letter."""
    return (one.kind == DIGIT and other.kind == LETTER) or (one.kind == LETTER and other.kind == DIGIT)


cdef inline bint is_initial_before(const Symbol* symbol, uint32_t letters) noexcept:
    """Return whether the `letters` typed before `symbol` may be a pinyin initial, like the s of "sji"."""
    cdef uint32_t last = (symbol - 1).code
    return symbol.code not in b"iuv" and (letters == 1 or last == c"h")


cdef inline void add_want(Walker walker, Path* path, uint32_t accents, uint32_t character, bint strict) noexcept:
    """Record a condition (`Want`) that the path's next letter must meet, such as having a typed accent."""
    if path.wants < MAX_SYMBOLS:
        walker.path_wants[path.wants] = Want(path.cursor.token, path.cursor.offset, accents, character, strict)
        path.wants += 1
    path.mask |= accent_mask(accents, path.letters)
    if not path.letters:
        path.first_character = character
