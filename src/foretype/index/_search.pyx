"""Runs one search of one index, by calling the other kernels in the order of the tiers.

For the input "shoes re":

    _walk        folds the input, and finds the ranges of suffixes that begin with "shoes re"
    _ranked      yields those suffixes best first, which gives the `prefix` and `word` tiers
    _any_order   finds the phrases that have both "shoes" and a word that starts with "re"
    _infix       finds phrases such as "snowshoes rental"
    _typos       finds the suffixes that begin with a near miss, such as "shoe ra"; `_ranked` then orders them
    _hits        receives every match, drops duplicates, and says when the list is full

`Search.begin` runs the tiers before the fallback, and returns a list. The `add_` methods append the fallback tiers to
that same list, and `_fallback.pyx` decides which of them to call.
"""

cimport cython

from foretype.index._any_order cimport TypedWord
from foretype.index._cursor cimport next_child, position_of, root, skip_to, step
from foretype.index._hits cimport ACCENT, ANY_ORDER, ONE_EDIT, PREFIX, RESPELT, TIERS_AN_EDIT, Span
from foretype.index._patterns cimport Patterns
from foretype.index._tables cimport END, FIRST, GAP, get
from foretype.index._typos cimport MAX_EDITS
from foretype.index._walk cimport is_numeral


@cython.final
cdef class Search:
    """Holds the kernels and buffers for one search at a time. It is reused, so searches rarely allocate buffers."""

    def __cinit__(self, Tables tables not None):
        self.tables = tables
        self.walker, self.hits = Walker(tables), Hits(tables)
        patterns = Patterns(self.walker)
        self.ranked, self.typos = Ranked(patterns), Typos(self.walker)
        self.any_order, self.infix = AnyOrder(patterns, self.hits), Infix(patterns, self.hits)

    cdef list begin(self, str typed, Py_ssize_t limit, uint64_t scope, accept, Tables over, Suggestion last):
        """Return a new list of suggestions from the `prefix`, `word`, `any-order` and `accent` tiers.

        `over` is the fresh index that masks phrases of this index, if any. If `last` is given, the search stops at the
        first match that ranks below `last`, by tier and then by score.
        """
        self.scope, self.root, self.typed, self.displaced = scope, root(self.tables, scope), typed, False
        self.hits.start(limit, accept, over)
        self.any_order.work = 0
        if last is not None:
            self.hits.last_tier, self.hits.last_score = last.tier, last.tables.score(last.phrase)
        if self.walker.read(typed):
            self.hits.for_empty_box = not self.walker.length
            self._exact(PREFIX)
        self.has_letters = self.walker.length > 0
        self.hits.prefetch_texts()
        return self.hits.found

    cdef list starting_with(self, str typed, Py_ssize_t limit, uint64_t scope, accept, Tables over):
        cdef Span span
        self.hits.start(limit, accept, over)
        self.hits.merges = False
        if limit and self.walker.read(typed):
            self.hits.for_empty_box = not self.walker.length
            self.walker.find(root(self.tables, scope), 0, self.walker.length)
            self.ranked.start(scope, True)
            while self.hits.wanted > 0 and self.ranked.advance() and not self.ranked.later:
                span = Span(self.ranked.position, 0, self.ranked.found.path.letters)
                self.hits.offer(PREFIX, &span, 1)
        return self.hits.found

    cdef int add_infix(self) except -1:
        self._restore()
        return self.infix.take(self.root, self.scope)

    cdef int add_respelt(self, str typed) except -1:
        """Search for `typed`, allowing no typos, and add its matches to the list as `corrected` suggestions.

        Here `typed` is the input after rewording, or after conversion from another keyboard layout or input method.
        """
        self.displaced = True
        if self.hits.wanted > 0 and self.walker.read(typed) and self.walker.length:
            self._exact(RESPELT)
        return 0

    cdef int add_abbreviated(self) except -1:
        """Add the matches in which some pinyin syllables were typed in full, and others as only their initials."""
        self._restore()
        self.walker.range_count, self.walker.want_count, self.walker.abbreviates = 0, 0, True
        self.walker.find(self.root, 0, self.walker.length)
        self.walker.abbreviates = False
        return self._take(RESPELT, True)

    cdef int add_typos(self, int least_edits, int most_edits, int budget, int budget_once_found) except -1:
        """Add the matches with `least_edits` typos, then those with one more, and so on up to `most_edits`.

        The search for each number of typos may visit `budget` trie nodes, or only `budget_once_found` if the list
        already has a suggestion. If the list is still empty after such a search, the corrected words are also tried in
        any order, and so are the words taken as unfinished. More than one typo is tried only while the list is empty.
        """
        cdef int edits, tier
        self._restore()
        for edits in range(least_edits, min(most_edits, MAX_EDITS) + 1):
            if self.hits.wanted <= 0 or (edits > 1 and self.hits.found):
                break
            self.typos.prepare(0, self.walker.length)
            self.typos.survey(self.root)
            tier = ONE_EDIT + TIERS_AN_EDIT * (edits - 1)
            self.walker.range_count = self.walker.want_count = 0
            self.typos.allow(budget_once_found if self.hits.found else budget)
            self.typos.find(self.root, edits)
            self._take(tier, False)
            if not self.hits.found and self._find_words(edits, budget):
                self._take_any_order(tier, budget)
            if not self.hits.found and edits == 1 and self._find_unfinished_words():
                self._take_any_order(tier, budget)
        return self.hits.prefetch_texts()

    cdef list same_key(self, str text):
        """Return the phrases that equal `text` when accents and punctuation are ignored."""
        cdef Cursor cursor
        cdef Span span
        cdef size_t index
        cdef uint32_t suffix
        self.hits.start(1, None, None)
        self.hits.merges = False
        if self.walker.read(text + " "):
            self.walker.find(root(self.tables, 0), 0, self.walker.length)
        for index in range(self.walker.range_count):
            if step(self.tables, &self.walker.ranges[index].path.cursor, END, &cursor):
                for suffix in range(cursor.low, cursor.high):
                    span = Span(position_of(self.tables, suffix), 0, 0)
                    if get(&self.tables.tokens, span.position) & FIRST:
                        self.hits.offer(PREFIX, &span, 1)
        return self.hits.found

    cdef bint may_match(self, str typed) except -1:
        """Return False if `begin` would find nothing for this input in any category. Blank input may match."""
        self.root = root(self.tables, 0)
        return self.knows(typed) or not self.walker.length or self._find_words(0, 0)

    cdef bint knows(self, str typed) except -1:
        """Return whether `typed`, ignoring accents, has a `prefix` or `word` match in the category being searched."""
        self.displaced = True
        if self.walker.read(typed):
            self.walker.find(self.root, 0, self.walker.length)
        return self.walker.range_count > 0

    def has_words_from(self, uint32_t first, uint32_t last):
        """Return whether any word of the index starts with a code point from `first` to `last`, inclusive."""
        cdef Cursor whole = root(self.tables, 0), child
        cdef uint32_t done = 0, symbol
        if whole.link & 1 and not get(&self.tables.trie, whole.link >> 1) & 1:
            done = skip_to(self.tables, &whole, first)
        while next_child(self.tables, &whole, &done, &symbol, &child):
            if symbol >= first:
                return symbol <= last
        return False

    cdef int _restore(self) except -1:
        if self.displaced:
            self.walker.read(self.typed)
            self.displaced = False
        return 0

    cdef int _exact(self, int tier) except -1:
        """Add the prefix, word, any-order and accent matches of the text that `walker` holds.

        `tier` is the tier number for the prefix matches. The other kinds of match get the numbers after it.
        """
        self.walker.find(self.root, 0, self.walker.length)
        cdef size_t ranges = self.walker.range_count
        cdef bint accented = self.walker.want_count > 0
        self._take(tier, True)
        if not self.hits.wants(tier + ANY_ORDER):
            return 0
        cdef bint several_words = self._find_words(0, 0)
        if several_words:
            self.any_order.take(tier + ANY_ORDER, self.scope)
        if accented:
            self.walker.range_count = ranges
            self._take(tier + ACCENT, False)
        if several_words:
            self.any_order.take_loose(tier + ACCENT + ANY_ORDER)
        return 0

    cdef int _take(self, int tier, bint with_accents) except -1:
        """Add the phrases in `walker.ranges` to the list: prefix matches as `tier`, and word matches as `tier + 1`."""
        cdef Span span
        if self.hits.wanted > 0:
            self.ranked.start(self.scope, with_accents)
        while self.hits.wanted > 0 and self.ranked.advance():
            if self.ranked.later and not self.walker.length:
                break
            span = Span(self.ranked.position, 0, self.ranked.found.path.letters)
            self.hits.offer(tier + self.ranked.later, &span, 1)
        return 0

    cdef int _take_any_order(self, int tier, int budget) except -1:
        if self.any_order.price() < 4 * budget:
            self.any_order.take(tier + ANY_ORDER, self.scope)
            self.any_order.take_loose(tier + ANY_ORDER)
        return 0

    cdef bint _find_unfinished_words(self) except -1:
        """Do as `_find_words` does, but let any word be the start of a longer one: "chi noo" finds "chicken noodles".

        A word that ends in a digit stays finished.
        """
        cdef uint32_t index, count = self.any_order.split()
        cdef TypedWord* word
        for index in range(count if count > 1 else 0):
            word = &self.any_order.words[index]
            word.first_range = self.walker.range_count
            if self.walker.symbols[word.stop - 1].code == GAP and not is_numeral(self.walker.symbols + word.stop - 2):
                word.stop -= 1
            self.walker.find(self.root, word.first_symbol, word.stop)
            word.end_range = self.walker.range_count
            if word.first_range == word.end_range:
                return False
        return count > 1

    cdef bint _find_words(self, int edits, int budget) except -1:
        """Look up each typed word separately in the trie, to prepare for an any-order search.

        A word that matches nothing is corrected with as few edits as possible. Return True only if there are at least
        two words, all of them match, and the corrections add up to exactly `edits`.
        """
        cdef uint32_t index, count = self.any_order.split()
        cdef TypedWord* word
        cdef int spent, remaining = edits
        if count < 2:
            return False
        self.typos.allow(budget)
        for index in range(count):
            word = &self.any_order.words[index]
            word.first_range = self.walker.range_count
            self.walker.find(self.root, word.first_symbol, word.stop)
            spent = 0
            while self.walker.range_count == word.first_range:
                spent += 1
                if spent > remaining or 3 * spent >= <int>(word.stop - word.first_symbol):
                    return False
                self.typos.prepare(word.first_symbol, word.stop)
                self.typos.find(self.root, spent)
            remaining -= spent
            word.end_range = self.walker.range_count
        return not remaining
