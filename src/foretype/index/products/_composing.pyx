"""Makes the `composed` tier: suggestions that keep the finished words, and continue them from products' titles.

    typed       a product                                 suggestion
    red circ    Orbix 18-Volt Circular Saw in Red         red circular saw
    orbix 18    Orbix 18-Volt Circular Saw in Red         orbix 18-volt circular saw

The work is bounded, because only a sample of the products that have the words is read. `_witness.pyx` finds the words
in each, `_endings.pyx` decides how it may go on, `_tally.pyx` adds those endings up, and `_wording.pyx` writes out the
best. A short right list beats a long wrong one, so an ending needs more products the less it has to recommend it.
"""

cimport cython
from libc.stdint cimport uint64_t

from foretype.index._tables cimport get, prefetch
from foretype.index.products._scan cimport Scan
from foretype.index.products._tally cimport MAX_ENDINGS
from foretype.index.products._terms cimport Terms
from foretype.index.products._witness cimport Witness
from foretype.index.products._wording cimport Wording

cdef enum:
    SAMPLED = 64  # how many products of each segment are read; more gives better counts, and is slower
    SAMPLED_WITH_SOME = 24  # the same, if no product has all the words
    # A product is not read if it misses this much more of the words' weight than the best does. That is about what a
    # typed accent weighs, and more than the difference between a singular and its plural.
    MOST_LOSS = 600
    MANY = 40  # in a sample of this size, a doubtful ending needs three products, and not two
    FEW = 3  # a list has at most this many suggestions if a typed word is dropped, and is lenient until it has them

# A product counts for this much if it has a word in another form than was typed, or has the typed words far apart.
cdef float LOOSE = 0.3
# An ending is left out if its score is below this share of the best one's weight, or, for a guess, of its score.
cdef float LEAST_SHARE = 0.01, LEAST_SHARE_OF_GUESS = 0.015
# An ending's score is its weight times this, if a heavier one starts with the same word. The second figure applies
# while under three letters of that word have been typed.
cdef float SECOND = 0.5, SECOND_IF_EARLY = 0.2


@cython.final
cdef class Composer:
    """Composes suggestions from the products of a `Ranking`. Only one thread may use the two at a time."""

    def __cinit__(self, Ranking ranking not None):
        self.ranking, self.query, self.tally = ranking, ranking.query, Tally()
        self.endings = Endings(self.query, self.tally)
        self.wordings = [Wording(Witness(each, self.query)) for each in ranking.segments]

    def compose(self, str typed not None, size_t limit, bint is_alone, category, accept):
        """Return (text, highlights) for the best `limit` suggestions for which `accept(text)` is true.

        Also return whether they are *sure*: they have all the words as typed, and none of those is a mistake in a
        title. `is_alone` says that the list has no other suggestion, so that even a poor one is better than none.
        """
        cdef list numbers = self.ranking.within(category)
        cdef Query query = self.query
        query.read(typed, True, False)
        if not query.known & ~query.small:
            return [], False
        self.endings.expect()
        cdef bint has_all = self._sample(numbers, True)
        if not has_all and query.known & (query.known - 1):
            self._sample(numbers, False)
        has_all &= not query.unknown & ~query.small
        if not has_all or self.are_garbled:
            limit = min(limit, <size_t>FEW)
        return self._best(limit, is_alone, accept), has_all and not (query.corrected or self.are_misspelt)

    cdef bint _sample(self, list numbers, bint with_all) except -1:
        """Tally the endings of products that have every known word or, if not `with_all`, the most telling words."""
        cdef Scan scan = self.ranking.scan
        cdef Witness witness
        cdef Terms terms
        self.tally.clear()
        self.fitness = 0
        for number in numbers:
            witness = (<Wording>self.wordings[number]).witness
            witness.expect()
            terms = witness.terms
            terms.at_start = witness.exacting << 1
            if with_all:
                # Where nothing is known of sales, the first products are only those with the shortest titles.
                spreads = get(&terms.weights, 0) == get(&terms.weights, terms.products // 2)
                scan.with_all(terms, self.query.known, SAMPLED, spreads)
            else:
                scan.with_some(terms, SAMPLED_WITH_SOME)
            scan.sort()
            self._read_picked(number, with_all)
        return self.tally.count > 0

    cdef int _read_picked(self, uint32_t number, bint with_all) except -1:
        """Tally the endings of the products that the scan has picked from a segment, if they fit as well as any."""
        cdef Scan scan = self.ranking.scan
        cdef Wording wording = self.wordings[number]
        cdef Witness witness = wording.witness
        cdef Terms terms = witness.terms
        cdef size_t index
        cdef uint32_t product, fitness
        cdef uint64_t loss
        cdef float factor
        wording.expect()
        witness.is_strict = scan.count and not scan.picked[0] >> 32
        for index in range(scan.count):
            prefetch(&terms.entries, get(&terms.entry_starts, <uint32_t>scan.picked[index]))
        for index in range(scan.count):
            product, loss = <uint32_t>scan.picked[index], (scan.picked[index] >> 32) - (scan.picked[0] >> 32)
            if loss > MOST_LOSS and self.tally.count:
                break
            witness.read(product)
            if not witness.met & ~self.query.small or (with_all and self.query.known & ~witness.met):
                continue
            fitness = 4 * self.query.weigh(witness.met) + 2 * (not witness.is_misspelt) + (not witness.is_garbled)
            if fitness < self.fitness or not self.ranking.is_allowed(terms, product):
                continue
            if fitness > self.fitness:
                self.tally.clear()
                self.fitness, self.sampled, self.together = fitness, 0, 0
                self.are_garbled, self.are_misspelt = witness.is_garbled, witness.is_misspelt
            self.sampled += 1
            self.together += not witness.is_scattered
            factor = (LOOSE if loss else 1) * (LOOSE if witness.is_scattered else 1)
            self.endings.offer_from(witness, number, product, (get(&terms.weights, product) + 1.0) * factor)
        return 0

    cdef list _best(self, size_t limit, bint is_alone, accept):
        cdef list found = []
        cdef uint64_t kins[MAX_ENDINGS]
        cdef size_t tried, earlier
        cdef const Ending* ending
        cdef Wording wording
        cdef float score, least = 0, least_of_guess = 0
        cdef bint has_kin, has_direct = False
        self.tally.rank(SECOND_IF_EARLY if self.endings.is_early else SECOND)
        for tried in range(min(self.tally.count, 4 * limit + 20)):
            ending = self.tally.take(&score)
            if ending == NULL or score < least or <size_t>len(found) == limit:
                break
            kins[tried], has_kin = ending.kin, False
            for earlier in range(tried):
                has_kin |= kins[earlier] == ending.kin
            # "kohler kitchen faucet" may follow "kohler faucet", but not the other way round.
            if has_kin and (ending.run or ending.support < FEW or not ending.name & (ending.name - 1)):
                continue
            if (ending.is_poor and (found or not is_alone)) or (ending.is_stray and has_direct):
                continue
            if (ending.is_guess and score < least_of_guess) or not self._is_worth_listing(ending, len(found)):
                continue
            wording = self.wordings[ending.segment]
            wording.witness.read(ending.product)
            worded = wording.worded(ending.run, ending.name)
            has_direct |= worded is not None and ending.is_direct and not ending.is_poor
            if worded is not None and accept(worded[0]):
                found.append(worded)
                least = max(least, LEAST_SHARE * ending.weight)
                least_of_guess = max(least_of_guess, LEAST_SHARE_OF_GUESS * score)
        return found

    cdef bint _is_worth_listing(self, const Ending* ending, size_t listed) noexcept:
        """Return whether an ending is good enough to follow the composed suggestions that are `listed` so far."""
        if not listed:
            return True
        cdef bint is_wild = ending.is_guess and self.endings.is_early
        is_wild |= ending.is_scattered and 3 * self.together > self.sampled  # "black jack" is then likely to be a name
        if is_wild or (ending.is_second and (ending.is_guess or listed >= FEW)):
            return ending.support >= (3 if self.sampled >= MANY else 2)
        return True
