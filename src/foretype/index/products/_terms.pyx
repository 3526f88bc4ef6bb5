"""Finds the terms of one segment that match each typed word, and the products that have those terms.

Each typed word makes two *clauses*. A product meets the word's *broad* clause if it has any term that the word may
stand for. It meets the *close* clause too if it has the word just as it was typed. For the unfinished word "lamp":

    broad    lamp   lamps   lampshade   desk-lamp
    close    lamp                       desk-lamp

`look_up` walks the trie of terms, and tags each range of suffixes that it finds with the clauses that the range meets.
`expand` then marks a word's terms with those clauses, and joins the terms' lists into a bitmap of products for each.

A word such as "s" matches thousands of terms, so expanding it is slow. But so many products have such a word that a
few are soon found by trying one product after another. The word is then left *lazy*: a term is tested against it only
when a product that has the term is tried.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.string cimport memcpy, memset

from foretype.index._cursor cimport Cursor, position_of, root
from foretype.index._growth cimport reserve
from foretype.index._patterns cimport fits
from foretype.index._tables cimport count_up_to
from foretype.index._walk cimport Range, satisfies
from foretype.text._fold cimport PUNCTUATED

from foretype.errors import DamagedIndexError

cdef enum:
    TYPO_BUDGET = 2000  # how many trie nodes may be visited to correct one word; more finds more, and is slower
    SUFFIX_COST = 25  # estimated nanoseconds to mark the term of one suffix and to find its list


@cython.final
cdef class Terms:
    """One segment, and the state of the search that is being made in it."""

    def __cinit__(self, segment):
        cdef dict columns = segment.terms.columns
        cdef Tables tables = Tables(columns)
        cdef uint32_t product
        self.tables, self.notes = tables, segment.notes
        self.term_starts = tables._column(columns, "term_starts")
        self.suffix_terms = tables._column(columns, "suffix_terms")
        self.suffix_totals = tables._column(columns, "suffix_totals")
        self.holder_starts = tables._column(columns, "holder_starts")
        self.holders = tables._column(columns, "holders")
        self.list_bitmaps = tables._column(columns, "list_bitmaps")
        self.bitmaps = tables._column(columns, "bitmaps")
        self.entry_starts = tables._column(columns, "entry_starts")
        self.entries = tables._column(columns, "entries")
        self.weights = tables._column(columns, "weights")
        self.product_paths = tables._column(columns, "product_paths")
        self.product_records = tables._column(columns, "product_records")
        self.record_starts = tables._column(columns, "record_starts")
        self.records = tables._column(columns, "records")
        self.id_hashes = tables._column(columns, "id_hashes")
        self.id_products = tables._column(columns, "id_products")
        if self.bitmaps.width != 64:
            raise DamagedIndexError("its bitmaps are not made of 64-bit words")
        self.products, self.width = self.weights.length, (self.weights.length + 63) >> 6
        self.walker = Walker(tables)
        self.typos, self.patterns = Typos(self.walker), Patterns(self.walker)
        self.marks = <uint32_t*>PyMem_Calloc(self.term_starts.length + 1, sizeof(uint32_t))
        self.visible = <uint64_t*>PyMem_Calloc(self.width + 1, sizeof(uint64_t))
        self.checked = <uint64_t*>PyMem_Calloc(self.width + 1, sizeof(uint64_t))
        if self.marks == NULL or self.visible == NULL or self.checked == NULL:
            raise MemoryError
        memset(self.visible, 0xFF, self.products >> 6 << 3)
        for product in range(self.products & ~63, self.products):
            self.visible[product >> 6] |= 1ULL << (product & 63)

    def __dealloc__(self):
        cdef int clause
        for clause in range(MAX_CLAUSES + 1):
            PyMem_Free(self.buffers[clause])
        PyMem_Free(self.tags)
        PyMem_Free(self.marks)
        PyMem_Free(self.marked.items)
        PyMem_Free(self.met.items)
        PyMem_Free(self.visible)
        PyMem_Free(self.checked)

    def mask(self, Terms fresh not None):
        """Hide the products that a fresh segment replaces or removes."""
        cdef uint64_t index
        cdef long long product
        for index in range(fresh.tables.masks.length):
            product = self.product_with(get(&fresh.tables.masks, index))
            if product >= 0:
                self.visible[product >> 6] &= ~(1ULL << (product & 63))

    cdef void clear(self) noexcept:
        """Forget the last search."""
        cdef size_t index
        for index in range(self.marked.count):
            self.marks[self.marked.items[index]] = 0
        self.marked.count = self.walker.range_count = self.walker.want_count = self.lazy = self.at_start = 0
        self.has_patterns = False
        memset(self.holding, 0, sizeof(self.holding))

    cdef long long look_up(self, str text, int edits, Tag tag) except -1:
        """Find the terms that match `text` with `edits` typos, and return roughly how many products have them.

        The ranges that are found get the `tag`. If it has no clauses, they are only counted.
        """
        cdef Walker walker = self.walker
        cdef size_t first = walker.range_count, wants = walker.want_count, index
        cdef long long total = 0
        if not walker.read_another(text) or not walker.length:
            return 0
        for index in range(walker.length):
            walker.symbols[index].accents &= ~PUNCTUATED
        if edits:
            self.typos.prepare(0, walker.length)
            self.typos.budget = TYPO_BUDGET
            self.typos.find(root(self.tables, 0), edits)
        else:
            walker.find(root(self.tables, 0), 0, walker.length)
        reserve(&self.tags, &self.tag_capacity, walker.range_count, sizeof(Tag))
        for index in range(first, walker.range_count):
            self.tags[index] = tag
            total += self.products_in(index)
        if not tag.clauses:
            walker.range_count, walker.want_count = first, wants
        return total

    cdef uint64_t products_in(self, size_t index) noexcept:
        """Return how many products have the terms of `walker.ranges[index]`. One with two such terms counts twice."""
        cdef const Cursor* cursor = &self.walker.ranges[index].path.cursor
        return <uint32_t>(get(&self.suffix_totals, cursor.high) - get(&self.suffix_totals, cursor.low))

    cdef uint64_t cost(self, uint32_t word) noexcept:
        """Estimate how many nanoseconds it takes to expand a word."""
        cdef uint64_t suffixes = 0, holders = 0
        cdef size_t index
        for index in range(self.walker.range_count):
            if self.tags[index].clauses >> 2 * word & 1:
                suffixes += self.walker.ranges[index].path.cursor.high - self.walker.ranges[index].path.cursor.low
                holders += self.products_in(index)
        return suffixes * SUFFIX_COST + min(holders, suffixes * self.width)

    cdef int expand(self, uint32_t word, uint32_t unless=0) except -1:
        """Mark the terms that meet a word's two clauses, and set `holding` for each clause.

        Terms that are known to meet one of the clauses `unless` are left out.
        """
        cdef uint32_t both = 3 << 2 * word, clauses, accented, suffix, position
        cdef uint64_t term
        cdef const Range* found
        cdef size_t index
        if self.lazy & both:  # some terms have been marked one by one
            for index in range(self.marked.count):
                self.marks[self.marked.items[index]] &= ~both
        self.met.count, self.lazy = 0, self.lazy & ~both
        for index in range(self.walker.range_count):
            found = self.walker.ranges + index
            clauses, accented = self.tags[index].clauses & both, self.tags[index].accented & both
            for suffix in range(found.path.cursor.low, found.path.cursor.high if clauses else 0):
                term = get(&self.suffix_terms, suffix)
                position = position_of(self.tables, suffix) if found.path.wants or self.at_start & both else 0
                if term >= self.term_starts.length or not satisfies(self.walker, found, position, False):
                    continue
                if self.marks[term] & unless:
                    continue
                if not self.marks[term]:
                    push(&self.marked, term)
                if not self.marks[term] & both:
                    push(&self.met, term)
                self.marks[term] |= clauses
                if satisfies(self.walker, found, position, True):
                    self.marks[term] |= accented & ~self._too_far_in(term, position)
        self.holding[2 * word + 1] = self._union(2 * word + 1, NULL, 1)
        self.holding[2 * word] = self._union(2 * word, self.holding[2 * word + 1], 0)
        return 0

    cdef const uint64_t* _union(self, uint32_t clause, const uint64_t* start, uint32_t closeness) except? NULL:
        """Return a bitmap of the products in `start`, and of those that have one of the terms in `met`.

        Only the terms whose mark has the value `closeness` in the bit of the word's close clause are used. The result
        is NULL if there are no products.
        """
        cdef uint64_t* buffer = NULL
        cdef size_t index
        for index in range(self.met.count):
            if self.marks[self.met.items[index]] >> (clause | 1) & 1 != closeness:
                continue
            if start == NULL and buffer == NULL:
                start = self._bitmap(self.met.items[index])
                if start != NULL:  # a stored bitmap need not be copied, unless another list is added to it
                    continue
            if buffer == NULL:
                buffer = self._buffer(clause, start)
            self._add_list(buffer, self.met.items[index])
        return start if buffer == NULL else buffer

    cdef bint limit_to(self, str category) except -1:
        """Limit the search to the category that has this identity, if any. Return False if it has no products."""
        self.in_category = self.visible
        if not category:
            return True
        number = self.notes.lists.get(category, -1)
        if not 0 <= number < self.list_bitmaps.length:
            return False
        self.in_category = self._bitmap(number)
        if self.in_category == NULL:
            self.in_category = self._buffer(MAX_CLAUSES, NULL)
            self._add_list(self.buffers[MAX_CLAUSES], number)
        return True

    cdef long long clauses_at(self, uint32_t position, uint32_t wanted, size_t index) except -1:
        """Return which of the `wanted` clauses are met by a match of `walker.ranges[index]` at a position."""
        cdef Tag tag = self.tags[index]
        if not tag.clauses & wanted:
            return 0
        if not self.has_patterns:
            self.patterns.derive(0)
            self.has_patterns = True
        if not fits(self.patterns, self.patterns.patterns + index, position):
            return 0
        if not satisfies(self.walker, self.walker.ranges + index, position, False):
            return 0
        if satisfies(self.walker, self.walker.ranges + index, position, True):
            return (tag.clauses | tag.accented) & wanted
        return tag.clauses & wanted

    cdef long long test(self, uint32_t term) except -1:
        """Test a term against the lazy words, remember the result in its mark, and return the clauses that it meets."""
        cdef uint32_t position
        cdef size_t index
        if not self.marks[term]:
            push(&self.marked, term)
        self.marks[term] |= TESTED
        for position in range(get(&self.term_starts, term), self.end_of(term)):
            for index in range(self.walker.range_count):
                if self.tags[index].clauses & self.lazy:
                    self.marks[term] |= self.clauses_at(position, self.lazy, index) & ~self._too_far_in(term, position)
        return self.marks[term] & CLAUSES

    cdef inline uint32_t _too_far_in(self, uint32_t term, uint32_t position) noexcept:
        """Return the clauses of `at_start` that a match at a position fails, unless the term has the previous word."""
        if not self.at_start or position == get(&self.term_starts, term):
            return 0
        return self.at_start & ~(self.marks[term] << 3)

    cdef uint32_t end_of(self, uint32_t term) noexcept:
        """Return the position in `tokens` just past a term and its readings."""
        if term + 1 < self.term_starts.length:
            return min(get(&self.term_starts, term + 1), self.tables.tokens.length)
        return self.tables.tokens.length

    cdef long long product_with(self, uint64_t id_hash) noexcept:
        """Return the number of the visible product that has this `id_hash`, or -1 if there is none."""
        cdef uint64_t count = count_up_to(&self.id_hashes, id_hash), product = get(&self.id_products, count - 1)
        if count and get(&self.id_hashes, count - 1) == id_hash and product < self.products:
            return product if has(self.visible, product) else -1
        return -1

    cdef const uint64_t* _bitmap(self, uint64_t number) noexcept:
        """Return the stored bitmap of a list, or NULL if it has none."""
        cdef uint64_t end = <uint32_t>get(&self.list_bitmaps, number) * <uint64_t>self.width
        return <const uint64_t*>self.bitmaps.data + end - self.width if 0 < end <= self.bitmaps.length else NULL

    cdef uint64_t* _buffer(self, uint32_t clause, const uint64_t* start) except NULL:
        """Return a clause's own bitmap, set to a copy of `start`, or emptied if `start` is NULL."""
        if self.buffers[clause] == NULL:
            self.buffers[clause] = <uint64_t*>PyMem_Calloc(self.width + 1, sizeof(uint64_t))
            if self.buffers[clause] == NULL:
                raise MemoryError
        if start == NULL:
            memset(self.buffers[clause], 0, self.width * sizeof(uint64_t))
        else:
            memcpy(self.buffers[clause], start, self.width * sizeof(uint64_t))
        return self.buffers[clause]

    cdef void _add_list(self, uint64_t* bitmap, uint64_t number) noexcept:
        cdef const uint64_t* stored = self._bitmap(number)
        cdef Column holders = self.holders
        cdef uint64_t at, product, width = self.width, products = self.products
        if stored != NULL:
            for at in range(width):
                bitmap[at] |= stored[at]
            return
        for at in range(get(&self.holder_starts, number), min(get(&self.holder_starts, number + 1), holders.length)):
            product = get(&holders, at)
            if product < products:
                bitmap[product >> 6] |= 1ULL << (product & 63)


cdef int grow(Numbers* numbers) except -1:
    return reserve(&numbers.items, &numbers.capacity, numbers.count + 1, sizeof(uint32_t))
