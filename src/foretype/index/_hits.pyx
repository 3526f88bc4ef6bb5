"""Collects the matches that the kernels find into a list of suggestions.

The kernels *offer* matches to `Hits`, best first. `Hits` drops duplicates and filtered phrases, and counts down the
room that is left in the list. A kernel keeps searching until the list is full, so the next best match takes the place
of each dropped one. With a limit of 2:

    offered "shoe rack"    kept, 1 more wanted
    offered "shoe rack"    dropped: the phrase has been offered before
    offered "red shoes"    dropped: the fresh index masks it
    offered "shoe racks"   dropped: it is a variant of a phrase that is listed
    offered "gym shoes"    kept, and the search stops

This module also defines `Suggestion`, which is one item of the list, and `Screen`, a filter that caches its answers.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memmove, memset

from time import perf_counter

from msgspec.json import decode
from msgspec.msgpack import Decoder

from foretype.index._tables cimport (
    ALIAS,
    APPROVED_TRAIT,
    FIRST,
    MAX_TEXT_BYTES,
    MINOR_TRAIT,
    READING,
    SOURCE_MASK,
    SOURCE_SHIFT,
    TRENDING_TRAIT,
    UNNAMED_TRAIT,
    count_up_to,
    get,
    in_scope,
    key_length,
    letters_in,
    masks,
    phrase_at,
    piece,
    prefetch,
    row_at,
    word_at,
)

from foretype.index.phrases import SOURCES, Merged

cdef enum:
    FIRST_SLOTS = 64  # initial size of `Hits.slots`, the hash set that detects duplicate phrases
    A_FAMILY = 0x40000000  # this bit tells the number of a family from the id of a phrase
    ANY_TIER = 1000  # the default for `Hits.last_tier`, the worst tier to search; it lets every tier be searched

cdef tuple MATCH_NAMES = ("prefix", "word", "any-order", "accent", "accent", "accent", "infix")
MATCHES = ("prefix", "word", "any-order", "accent", "composed", "infix", "corrected")  # every tier's name, best first
# The clicks after a search that doesn't start with the input count for this much, since it is less likely to be meant.
cdef double LOOSE_CLICKS = 0.1
cdef object decode_merged = Decoder(Merged).decode
cdef uint32_t browsers = SOURCES.index("browsers")


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Suggestion:
    """A phrase that matched the input. Its attributes are read from the index file only when they are used."""

    def __init__(self):
        raise TypeError("Suggestions come from Index.suggest.")

    @property
    def text(self):
        if self._text is None:
            self._text = self.tables.text(self.phrase)
        return self._text

    @property
    def match(self):
        return match_of(self.tier)

    @property
    def score(self):
        return self.tables.score(self.phrase)

    @property
    def source(self):
        return SOURCES[traits(self.tables, self.phrase) >> SOURCE_SHIFT & SOURCE_MASK]

    @property
    def trending(self):
        return traits(self.tables, self.phrase) & TRENDING_TRAIT != 0

    @property
    def minor(self):
        """Return whether the phrase is from the catalogue, few products have it, and nobody searches for it."""
        return traits(self.tables, self.phrase) & MINOR_TRAIT != 0

    @property
    def unnamed(self):
        return traits(self.tables, self.phrase) & UNNAMED_TRAIT != 0

    @property
    def merged(self):
        """Return a `Merged` if the phrase is one of a family of variants, and otherwise None."""
        cdef uint64_t number = member_number(self.tables, self.phrase)
        return decode_merged(piece(&self.tables.merged, &self.tables.merged_starts, number - 1)) if number else None

    @property
    def family(self):
        """Return a number that the phrase shares with its variants, or 0 if it has none."""
        cdef uint64_t number = member_number(self.tables, self.phrase)
        return get(&self.tables.families, number - 1) >> 1 | A_FAMILY if number else 0

    @property
    def fits_empty_box(self):
        """Return whether the phrase may be suggested when nothing has been typed.

        This is false for a phrase that came only from browsers, until the owner approves it.
        """
        return fits_empty_box(self.tables, self.phrase)

    @property
    def data(self):
        encoded = self.tables.json(self.phrase)
        return decode(encoded) if encoded else None

    @property
    def categories(self):
        """Return the identities of the phrase's categories."""
        cdef uint32_t scope
        return tuple([
            self.tables.category(scope)
            for scope in range(1, self.tables.category_text.length)
            if in_scope(self.tables, self.phrase, scope)
        ])

    @property
    def category_names(self):
        """Return the phrase's categories as the owner spelt them."""
        cdef uint32_t scope
        return tuple([
            self.tables.category_name(scope)
            for scope in range(1, self.tables.category_text.length)
            if in_scope(self.tables, self.phrase, scope)
        ])

    @property
    def clicks(self):
        """Return the products that were clicked most after a search for the phrase, as `phrases.Clicks`."""
        weights, proven = clicks_after([self])
        return tuple([(product, weight, product in proven) for product, weight in weights.items()])

    @property
    def highlights(self):
        """Return the stretches of `text` that matched, as sorted, disjoint (start, end) offsets in code points."""
        cdef char[MAX_TEXT_BYTES] text
        cdef Mark[MAX_SPANS] found
        cdef size_t size = self.tables.write_text(self.phrase, text), at
        cdef size_t count = find_marks(self, text, size, Folded(), found)
        cdef list marks = [(found[at].start, found[at].end) for at in range(count)]
        if not self.stands_in:
            return marks
        # Mark those of the matched words that the family's text has too.
        own, shown, count = self.tables.text(self.phrase), self.text.lower(), 0
        for word in [word for start, end in marks for word in own[start:end].lower().split()][:MAX_SPANS]:
            if 0 <= shown.find(word) <= len(self.text) - len(word):
                count = add_mark(found, count, Mark(shown.find(word), shown.find(word) + len(word)))
        return [(found[at].start, found[at].end) for at in range(count)]

    def __eq__(self, other):
        return isinstance(other, Suggestion) and parts(self) == parts(other)

    def __hash__(self):
        return hash(self.text)

    def __repr__(self):
        return "Suggestion(text={!r}, score={!r}, match={!r}, highlights={!r}, data={!r})".format(*parts(self))


def clicks_after(list searches not None):
    """Add up the `clicks` of some suggestions. Return each product's weight by its `id_hash`, and the proven ones."""
    cdef dict totals = {}
    cdef set proven = set()
    cdef Suggestion search
    cdef Tables tables
    cdef uint64_t count, at, bits
    cdef double weight
    for search in searches:
        tables = search.tables
        count = count_up_to(&tables.click_phrases, search.phrase)
        if not count or get(&tables.click_phrases, count - 1) != search.phrase:
            continue
        for at in range(
            get(&tables.click_starts, count - 1), min(get(&tables.click_starts, count), tables.click_products.length)
        ):
            bits, product = get(&tables.click_weights, at), get(&tables.click_products, at)
            memcpy(&weight, &bits, 8)
            totals[product] = weight * (LOOSE_CLICKS if search.tier else 1) + <double>totals.get(product, 0.0)
            if get(&tables.click_proven, at):
                proven.add(product)
    return totals, proven


def all_phrases(Tables tables not None):
    """Yield every phrase of an index, best first."""
    cdef uint64_t position
    for position in range(tables.tokens.length):
        if get(&tables.tokens, position) & FIRST:
            yield unmatched(tables, position)


def masked_phrases(Tables base not None, Tables over not None):
    cdef uint64_t index
    return [unmatched(base, phrase_at(base, get(&over.masks, index))) for index in range(over.masks.length)]


cdef Suggestion unmatched(Tables tables, uint32_t phrase):
    cdef Suggestion suggestion = Suggestion.__new__(Suggestion)
    suggestion.tables, suggestion.phrase, suggestion.span = tables, phrase, Span(phrase, 0, 0)
    return suggestion


cdef inline uint64_t member_number(Tables tables, uint32_t phrase) noexcept:
    """Return 1 + the phrase's index in the column `merged_phrases`, or 0 if it has no variants."""
    cdef uint64_t count = count_up_to(&tables.merged_phrases, phrase)
    return count if count and get(&tables.merged_phrases, count - 1) == phrase else 0


cdef str match_of(int tier):
    return MATCH_NAMES[tier] if tier < RESPELT else "corrected"


cdef uint32_t traits(Tables tables, uint32_t phrase) noexcept:
    return get(&tables.traits, count_up_to(&tables.trait_starts, phrase) - 1)


cdef bint fits_empty_box(Tables tables, uint32_t phrase) noexcept:
    cdef uint32_t found = traits(tables, phrase)
    return found >> SOURCE_SHIFT & SOURCE_MASK != browsers or found & APPROVED_TRAIT


cdef tuple parts(suggestion):
    return suggestion.text, suggestion.score, suggestion.match, suggestion.highlights, suggestion.data


cdef Py_ssize_t find_marks(Suggestion suggestion, const char* text, size_t size, Folded folded, Mark* marks) except -1:
    """Fill `marks`, which has room for `MAX_SPANS`, with the highlights in the phrase's own `text`. Return how many."""
    cdef Letters[MAX_SPANS] stretches
    cdef size_t spans = 1, count = 0, at
    cdef uint32_t end
    cdef Span span
    stretches[0] = covered(suggestion.tables, suggestion.phrase, suggestion.span)
    end = stretches[0].end
    if suggestion.more_spans is not None:
        spans = min(1 + len(suggestion.more_spans) // sizeof(Span), <size_t>MAX_SPANS)
    for at in range(1, spans):
        memcpy(&span, PyBytes_AS_STRING(suggestion.more_spans) + (at - 1) * sizeof(Span), sizeof(Span))
        stretches[at] = covered(suggestion.tables, suggestion.phrase, span)
        end = max(end, stretches[at].end)
    folded.read_start(<const unsigned char*>text, size, end)
    for at in range(spans):
        end = min(stretches[at].end, <uint32_t>folded.length)
        if stretches[at].first < end:
            count = add_mark(marks, count, Mark(folded.letters[stretches[at].first].start, folded.letters[end - 1].end))
    return count


cdef inline size_t add_mark(Mark* marks, size_t count, Mark new) noexcept:
    """Insert a mark among `count` sorted, disjoint ones, joined with any that it touches. Return their new number."""
    cdef size_t first = 0, after
    while first < count and marks[first].end < new.start:
        first += 1
    after = first
    while after < count and marks[after].start <= new.end:
        new = Mark(min(new.start, marks[after].start), max(new.end, marks[after].end))
        after += 1
    if after < count:
        memmove(marks + first + 1, marks + after, (count - after) * sizeof(Mark))
    marks[first] = new
    return first + 1 + count - after


cdef Letters covered(Tables tables, uint32_t text, Span span) noexcept:
    """Return which letters a span covers, counted in the row that starts at the position `text`.

    If the span is in a pronunciation, each character is covered even if only part of its sound was typed: "sh"
    highlights 手 (shou). If the span is in an alias, the entire text is covered.
    """
    cdef uint32_t row = row_at(tables, span.position), position, word, length, first = 0, end
    cdef int remaining = span.skipped + span.letters
    if get(&tables.word_flags, word_at(tables, row)) & ALIAS:
        return Letters(0, letters_in(tables, text))
    for position in range(row, span.position):
        first += key_length(tables, word_at(tables, text + position - row))
    if tables.word_flags.mask < READING:  # the index has no pronunciations
        return Letters(first + span.skipped, first + remaining)
    end, position = first, span.position
    while remaining > 0 and position < tables.tokens.length:
        word = word_at(tables, position)
        length = key_length(tables, word)
        if get(&tables.word_flags, word) & READING:
            end += key_length(tables, word_at(tables, text + position - row))
        else:
            end += min(length, <uint32_t>remaining)
        remaining -= max(length, 1)
        position += 1
    return Letters(first + span.skipped, end)


@cython.final
cdef class Screen:
    """A filter that calls `allows` once for each phrase, and caches the answer. It serves one index only.

    Once a search has spent `seconds` in `allows`, the search returns what it has found so far, and `ran_out` is set.
    The next search gets further, because the answers so far are cached.
    """

    def __cinit__(self, Tables tables not None, allows, double seconds):
        self.allows, self.seconds, self.size = allows, seconds, (tables.tokens.length >> 2) + 1
        self.verdicts = <unsigned char*>PyMem_Calloc(self.size, 1)
        if self.verdicts == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.verdicts)

    def begin(self):
        """Reset the time limit. Call this before each search."""
        self.spent, self.ran_out = 0, False

    cdef int judge(self, Suggestion suggestion) except -1:
        """Return 1 if the phrase is allowed, and 0 if it is not or if there is no time left to check it."""
        cdef uint32_t phrase = suggestion.phrase
        cdef int shift = (phrase & 3) * 2
        cdef double start
        if phrase >> 2 >= self.size:
            return 0
        if not self.verdicts[phrase >> 2] >> shift & 1:
            self.ran_out = self.spent > self.seconds
            if self.ran_out:
                return 0
            start = perf_counter()
            verdict = 3 if self.allows(suggestion) else 1
            self.verdicts[phrase >> 2] |= verdict << shift
            self.spent += perf_counter() - start
        return self.verdicts[phrase >> 2] >> shift + 1 & 1


@cython.final
cdef class Hits:
    """The list of suggestions that a search is building.

    Matches must arrive best first. If a phrase matches more than once, only its first match is kept.
    """

    def __cinit__(self, Tables tables):
        self.tables = tables
        self._resize(FIRST_SLOTS)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef int start(self, Py_ssize_t limit, accept, Tables over) except -1:
        self.found, self.wanted, self.accept, self.over = [], limit, accept, over
        memset(self.slots, 0, self.slot_count * sizeof(uint32_t))
        self.met, self.last_tier, self.for_empty_box, self.merges = 0, ANY_TIER, False, True
        return self._resize(FIRST_SLOTS) if self.slot_count > FIRST_SLOTS else 0

    cdef bint wants(self, int tier) noexcept:
        return self.wanted > 0 and tier <= self.last_tier

    cdef bint has_met(self, uint32_t phrase) noexcept:
        return slot_for(self.slots, self.slot_count, phrase)[0] != 0

    cdef int offer(self, int tier, const Span* spans, size_t count) except -1:
        """Add a match to the list, unless it is a duplicate or is filtered out. `spans` says what matched.

        End the search, by setting `wanted` to 0, if the match ranks below `last_tier` and `last_score`, or if the
        `Screen` has run out of time.
        """
        cdef uint32_t phrase = phrase_at(self.tables, spans[0].position)
        if tier >= self.last_tier and (tier > self.last_tier or self.tables.score(phrase) < self.last_score):
            self.wanted = 0
            return 0
        if self.has_met(phrase):
            return 0
        self._meet(phrase)
        if self.over is not None and masks(self.over, phrase):
            return 0
        if self.for_empty_box and not fits_empty_box(self.tables, phrase):
            return 0
        cdef uint64_t number = member_number(self.tables, phrase) if self.merges else 0
        cdef uint32_t family = get(&self.tables.families, number - 1) >> 1 & (A_FAMILY - 1) | A_FAMILY
        if number and self.has_met(family):
            return 0
        cdef Suggestion suggestion = Suggestion.__new__(Suggestion)
        suggestion.tables, suggestion.phrase, suggestion.tier, suggestion.span = self.tables, phrase, tier, spans[0]
        prefetch(&self.tables.word_text, word_at(self.tables, phrase))
        if count > 1:
            suggestion.more_spans = PyBytes_FromStringAndSize(<const char*>(spans + 1), (count - 1) * sizeof(Span))
        if number and get(&self.tables.families, number - 1) & 1:
            suggestion.stands_in, suggestion._text = True, suggestion.merged.family
        if type(self.accept) is Screen:
            if not (<Screen>self.accept).judge(suggestion):
                self.wanted = 0 if (<Screen>self.accept).ran_out else self.wanted
                return 0
        elif self.accept is not None and not self.accept(suggestion):
            return 0
        self.found.append(suggestion)
        self.wanted -= 1
        return self._meet(family) if number else 0

    cdef int prefetch_texts(self) except -1:
        """Prefetch the texts of all the suggestions together, so that their cache misses overlap."""
        cdef Suggestion suggestion
        for suggestion in self.found:
            prefetch(&self.tables.texts, get(&self.tables.word_text, word_at(self.tables, suggestion.phrase)))
        return 0

    cdef int _meet(self, uint32_t phrase) except -1:
        slot_for(self.slots, self.slot_count, phrase)[0] = phrase + 1
        self.met += 1
        return self._resize(4 * self.slot_count) if 2 * self.met > self.slot_count else 0

    cdef int _resize(self, size_t slot_count) except -1:
        cdef uint32_t* slots = <uint32_t*>PyMem_Calloc(slot_count, sizeof(uint32_t))
        cdef size_t index
        if slots == NULL:
            raise MemoryError
        for index in range(self.slot_count):
            if self.slots[index]:
                slot_for(slots, slot_count, self.slots[index] - 1)[0] = self.slots[index]
        PyMem_Free(self.slots)
        self.slots, self.slot_count = slots, slot_count
        return 0


cdef inline uint32_t* slot_for(uint32_t* slots, size_t slot_count, uint32_t phrase) noexcept:
    cdef size_t place = (phrase * 0x9E3779B97F4A7C15ULL >> 32) & (slot_count - 1)
    while slots[place] and slots[place] != phrase + 1:
        place = (place + 1) & (slot_count - 1)
    return slots + place
