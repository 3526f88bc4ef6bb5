"""Corrects typos, by running a Levenshtein automaton down the trie.

It finds the ranges of suffixes that would match if the input were changed by a few edits. An edit deletes, inserts or
replaces a character, or swaps two neighbours. A space counts as a character, so "bathtub", "bath ttub" and "bat htub"
are each one edit from "bath tub".

The automaton is nondeterministic, and is simulated with bit sets. There is one set for each number of edits. Each set
holds the *places* in the input that can be reached with at most that many edits. Place n means that n typed symbols
have been matched. With the input "shpe" and one edit allowed:

    path in the trie    no edits    at most one edit
    s, h                {2}         {1, 2, 3}
    s, h, o             {}          {2, 3}              o is either inserted, or replaces p
    s, h, o, e          {}          {4}                 all of the input is matched, so this node's range is a result

Three things keep the search cheap. At each node, the children for the typed letters are tried first, and the other
children only if an edit is left to spend. `survey` works out beforehand which stretches of the input must contain an
edit, so that enough edits are saved for those stretches. Finally, each visited node is charged to `budget`, and the
search stops when that runs out.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memchr

from foretype.index._cursor cimport (
    UNKNOWN_BUCKET,
    hint_for,
    next_child,
    prefetch_bucket,
    skip_to,
    step,
    step_over_joint,
)
from foretype.index._tables cimport FIRST_HAN, GAP, JOINT, PREVIEWED, get, lowest_bit, prefetch, preview
from foretype.index._walk cimport Path, Symbol, is_numeral, path_from
from foretype.text._kinds cimport IDEOGRAPH

cdef enum:
    OTHER = 0x110000  # not a real code point; it stands for any letter of a phrase that doesn't match the input
    # Entering a bucket (a part of the trie that has no stored nodes) costs as much of the budget as visiting this many
    # nodes, because reading the bucket's words misses the cache several times.
    BUCKET_COST = 6
    # A trie node with more children than this is assumed to mix scripts, such as Latin and Han. To save time, a
    # correction at such a node tries only the letters of the script that was typed.
    WIDE_NODE = 64
    UNQUESTIONED_BUDGET = 1000  # `would_be_blocked` is asked only once this much is spent, since it takes 2 µs
    SHORT = 5  # in a text of at most this many letters, the first is never edited, so "head" doesn't become "dead"


@cython.final
cdef class Typos:
    """Finds the suffixes that match the input once typos are corrected. Call `prepare` before `survey` or `find`."""

    def __cinit__(self, Walker walker):
        self.walker, self.tables = walker, walker.tables

    cdef void allow(self, int budget) noexcept:
        """Let the searches that follow visit `budget` trie nodes in all."""
        self.budget = min(budget, <int>UNQUESTIONED_BUDGET)
        self.reserve = budget - self.budget

    cdef inline bint _has_budget(self) except -1:
        if self.budget <= 0 and self.reserve:
            if self.would_be_blocked is None or not self.would_be_blocked(self.typed):
                self.budget, self.would_be_blocked = self.budget + self.reserve, None
            self.reserve = 0
        return self.budget > 0

    cdef void prepare(self, uint32_t first, uint32_t stop) noexcept:
        """Take `walker.symbols[first:stop]` as the text to correct, and work out which edits each symbol allows.

        Digits are never deleted, replaced or swapped, and nothing is inserted between two digits. A Han character may
        be swapped with its neighbour, but is never deleted or replaced.
        """
        cdef uint32_t letters[PREVIEWED]
        cdef const Symbol* symbols = self.walker.symbols
        cdef int at, length = stop, letter_count = 0
        cdef Window window = Window(0, 0, 0, 0, 0, -1)
        cdef bint gap, in_number, movable, next_movable = False
        self.first, self.stop, self.windows[length] = first, stop, window
        self.earliest[:] = [0, 0, 0, 0, 0]
        letters[:] = [0, 0, 0]
        for at in range(length - 1, <int>first - 1, -1):
            gap = symbols[at].code <= GAP
            in_number = at and is_numeral(symbols + at - 1) and is_numeral(symbols + at)
            if gap:  # a trailing space, or a space between two numbers, may not be edited
                movable = at + 1 < length and not (is_numeral(symbols + at - 1) and is_numeral(symbols + at + 1))
            else:
                movable = not is_numeral(symbols + at)
            window.editable = window.editable << 1 | (movable and not is_han(symbols + at))
            window.insertable = window.insertable << 1 | (not in_number)
            window.swappable = window.swappable << 1 | (movable and next_movable)
            window.optional = window.optional << 1 | (symbols[at].code == JOINT and at + 1 < length)
            window.gaps = window.gaps << 1 | gap
            if not gap:
                letters[0], letters[1], letters[2] = symbols[at].code, letters[0], letters[1]
                letter_count += 1
                window.preview = preview(letters) if letter_count >= PREVIEWED else -1
            self.windows[at], next_movable = window, movable
        if letter_count <= SHORT and first < stop:
            self.windows[first].editable &= ~1u
            self.windows[first].insertable &= ~1u
            self.windows[first].swappable &= ~1u

    cdef int survey(self, Cursor root) except -1:
        """Find the stretches of the input that must each contain an edit, and record their starts in `earliest`.

        The input is examined from its end, a word at a time. If a stretch of it occurs in no phrase, that stretch must
        contain a typo. For example, if no phrase has "shpes", then correcting "red shpes" must save one edit for
        "shpes", and can't spend that edit on "red".
        """
        cdef Walker walker = self.walker
        cdef size_t ranges = walker.range_count, wants = walker.want_count
        cdef uint32_t stop = walker.length
        cdef int needed = 0, at = walker.length - 2
        while at > 0 and needed <= MAX_EDITS:
            if walker.symbols[at].code == GAP and <uint32_t>at + 1 < stop:
                walker.find(root, at + 1, stop)
                if walker.range_count == ranges:
                    self.earliest[needed] = at + 1
                    needed += 1
                    # Leave a symbol between this stretch and the next one to be tested. If they touched, one swap could
                    # correct both.
                    stop = at - 1
                walker.range_count, walker.want_count = ranges, wants
            at -= 1
        return 0

    cdef int find(self, Cursor root, int edits) except -1:
        """Append to `walker.ranges` the suffixes that match the prepared text with at most `edits` corrections."""
        cdef State state
        cdef int count
        self.edits, state.base = edits, self.first
        for count in range(MAX_EDITS + 1):
            state.within[count], state.swapping[count] = 1, 0
        if root.low < root.high and self._close(&state):
            self._visit(&root, &state, 0)
        return 0

    cdef inline bint _close(self, State* state) noexcept:
        """Finish computing an automaton state, and return whether the state can still lead to a match.

        First add the places in the input that are reached by deleting typed symbols (the epsilon closure). Then remove
        the places from which, according to `earliest`, too few edits are left to finish. Finally, move `base` up to the
        first place that remains.
        """
        cdef const Window* window = self.windows + state.base
        cdef uint32_t places, fewer = 0, alive = 0, hopeful
        cdef uint32_t inside = up_to(self.stop + 1 - state.base)
        cdef int count, shift
        for count in range(self.edits + 1):
            places = state.within[count] | (fewer & window.editable) << 1
            fewer = places | (places & window.optional) << 1 | fewer
            hopeful = ~up_to(<int>self.earliest[self.edits - count] - <int>state.base)
            state.within[count] = fewer & inside & hopeful
            state.swapping[count] &= (inside & hopeful) >> 2
            alive |= state.within[count] | state.swapping[count]
        if not alive:
            return False
        shift = lowest_bit(alive)
        state.base += shift
        for count in range(self.edits + 1):
            state.within[count] >>= shift
            state.swapping[count] >>= shift
        return True

    cdef inline bint _read(self, const State* state, uint32_t symbol, State* after) noexcept:
        """Set `after` to the automaton's state once a phrase's next `symbol` is read. Return False at a dead end."""
        cdef const Window* window = self.windows + state.base
        cdef uint32_t equal = 0, places = 0, fewer = 0, place
        cdef int count
        if symbol <= GAP:
            equal = window.gaps
        elif symbol != OTHER:
            for count in range(self.edits + 1):
                places |= state.within[count] | state.within[count] << 1 | state.swapping[count]
            places &= up_to(self.stop - state.base)
            while places:
                place = lowest_bit(places)
                places &= places - 1
                equal |= (self.walker.symbols[state.base + place].code == symbol) << place
        after.base = state.base
        for count in range(self.edits + 1):
            after.within[count] = (state.within[count] & equal) << 1 | (state.swapping[count] & equal) << 2
            after.swapping[count] = fewer & equal >> 1 & window.swappable
            if symbol == JOINT:
                after.within[count] |= state.within[count]
                after.swapping[count] |= state.swapping[count]
            elif is_spelt(symbol):
                after.within[count] |= fewer & window.insertable | (fewer & window.editable) << 1
            fewer |= state.within[count]
        return self._close(after)

    cdef inline bint _is_promising(self, const Cursor* bucket, const State* state) noexcept:
        """Return whether any suffix in a bucket (a small range with no trie node) may match when no edits are left.

        With no edits left, a suffix must continue exactly as the input does, so its byte in `previews` must equal the
        hash of the next typed letters. Comparing those bytes avoids the cache misses of reading the suffixes' words.
        """
        cdef uint32_t places = state.within[self.edits], count
        cdef int wanted
        for count in range(self.edits + 1):
            if state.swapping[count]:
                return True
        while places:
            wanted = self.windows[state.base + lowest_bit(places)].preview
            if wanted < 0 or memchr(self.tables.previews.data + bucket.low, wanted, bucket.high - bucket.low):
                return True
            places &= places - 1
        return False

    cdef int _visit(self, const Cursor* cursor, const State* state, uint16_t letters) except -1:
        """Search the trie depth first from `cursor`, which is `letters` letters below the root."""
        cdef uint32_t tried[33]
        cdef uint32_t places = 0, spare = 0, symbol, index, tried_count = 0
        cdef Cursor child
        cdef State after
        cdef Path path
        cdef int count
        for count in range(self.edits + 1):
            spare = places
            places |= state.within[count]
        if self.stop - state.base < 32 and places >> (self.stop - state.base):
            path = path_from(cursor[0], letters)
            return self.walker.arrive(&path)
        # Entering a bucket (a range with no stored trie node) costs extra, because the suffixes' words must be read.
        if not cursor.link & 1 and cursor.link != UNKNOWN_BUCKET:
            if not spare and not self._is_promising(cursor, state):
                return 0
            self.budget -= BUCKET_COST + (cursor.high - cursor.low if spare else 0)
            prefetch_bucket(self.tables, cursor)
        if not self._has_budget():
            return 0
        self.budget -= 1

        if step_over_joint(self.tables, cursor, &child) and self._read(state, JOINT, &after):
            self._visit(&child, &after, letters)
        places |= spare << 1
        for count in range(self.edits + 1):
            places |= state.swapping[count]
        places &= up_to(self.stop - state.base)
        while places:
            # First try the typed symbol that continues the match without any edit. If the budget then runs out, the
            # search has at least followed the input, as typed, as far as it could.
            index = lowest_bit(places & state.within[0] or places)
            places ^= 1u << index
            symbol = max(self.walker.symbols[state.base + index].code, <uint32_t>GAP)
            if not is_among(symbol, tried, tried_count):
                tried[tried_count] = symbol
                tried_count += 1
                if step(self.tables, cursor, symbol, &child) and self._read(state, symbol, &after):
                    self._visit(&child, &after, letters + (symbol > GAP))
        return self._visit_others(cursor, state, letters, tried, tried_count) if spare else 0

    cdef int _visit_others(
        self, const Cursor* cursor, const State* state, uint16_t letters, const uint32_t* tried, uint32_t tried_count
    ) except -1:
        """Visit the trie node's children whose symbols are not in `tried`, and so don't match the input.

        Each of these children costs one edit, so the automaton's next state is computed once for all of them.
        """
        cdef State after
        cdef Cursor child
        cdef uint32_t done = 0, ahead, symbol, last = OTHER, useful = 0, places = 0
        cdef const Symbol* near
        cdef int count
        if not self._has_budget() or not self._read(state, OTHER, &after):
            return 0
        for count in range(self.edits):
            places |= after.within[count]
        if places or after.within[self.edits] & ~up_to(self.stop - after.base):
            useful = <uint32_t>-1
        else:  # no edits are left after this one, so a child is useful only if it continues as the input does
            useful, places = hint_for(JOINT), after.within[self.edits]
            while places:
                useful |= hint_for(max(self.walker.symbols[after.base + lowest_bit(places)].code, <uint32_t>GAP))
                places &= places - 1

        if not is_among(GAP, tried, tried_count) and step(self.tables, cursor, GAP, &child):
            self._visit(&child, &after, letters)
        if cursor.link & 1 and is_wide(get(&self.tables.trie, cursor.link >> 1)):
            near = self.walker.symbols + min(state.base + 1, self.stop - 1)
            near -= near.code <= GAP and near > self.walker.symbols
            if is_han(near) and not letters:
                return 0
            done = skip_to(self.tables, cursor, near.code & ~0xFF if not is_han(near) else FIRST_HAN)
            last = near.code | 0xFF if not is_han(near) else OTHER
        # Prefetch the children, so that their cache misses overlap.
        if cursor.link & 1 and self.budget + self.reserve > WIDE_NODE:
            ahead = done
            while next_child(self.tables, cursor, &ahead, &symbol, &child) and symbol <= last:
                if child.link & 1:
                    prefetch(&self.tables.trie, child.link >> 1)
                elif child.link & useful:
                    prefetch(&self.tables.previews, child.low)
        while self._has_budget() and next_child(self.tables, cursor, &done, &symbol, &child) and symbol <= last:
            self.budget -= 1
            if symbol > GAP and is_spelt(symbol) and not is_among(symbol, tried, tried_count):
                if child.link & 1 or child.link & useful:
                    self._visit(&child, &after, letters + 1)
        return 0


cdef inline uint32_t up_to(int count) noexcept:
    """Return a mask with the lowest `count` bits set."""
    return 0 if count <= 0 else <uint32_t>((1ULL << min(count, 32)) - 1)


cdef inline bint is_wide(uint64_t head) noexcept:
    return not head & 1 and head >> 1 > WIDE_NODE


cdef inline bint is_among(uint32_t symbol, const uint32_t* symbols, uint32_t count) noexcept:
    cdef uint32_t index
    for index in range(count):
        if symbols[index] == symbol:
            return True
    return False


cdef inline bint is_han(const Symbol* symbol) noexcept:
    return symbol.kind == IDEOGRAPH and symbol.code >= FIRST_HAN


cdef inline bint is_spelt(uint32_t symbol) noexcept:
    """Return whether a correction may insert this symbol, or substitute it for a typed one.

    Digits, most punctuation and pinyin initials are never supplied by a correction.
    """
    return symbol == GAP or symbol == c"+" or symbol == c"#" or symbol >= c"a"
