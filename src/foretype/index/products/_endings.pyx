"""Decides how one product may go on from the typed words. Each way is an *ending*, and is offered to the tally.

    typed       a product                                 run             name
    red circ    Orbix 18-Volt Circular Saw in Red         circular saw
    orbix 18    Orbix 18-Volt Circular Saw in Red         18-volt         circular saw
    saw r       Orbix 18-Volt Circular Saw in Red         red

The *run* is the next word, extended to the end of its unit (see `units/`). A suggestion must say what the thing is, so
the product's name is added unless the input or the run has it. An ending's weight is the product's, multiplied by a
*factor* for how likely a shopper who wants that product is to type that ending.
"""

cimport cython
from libc.stdint cimport uint64_t

from foretype.index.products._tally cimport Ending
from foretype.index.products._terms cimport ASIDE, BEGINS, CLOSES, FILLER, NAMES, NOUN, OPENS, OUTSIDE, SIZE
from foretype.index.products._witness cimport (
    COMPOUND,
    RARE,
    TOO_LONG,
    UNUSUAL,
    ends_well,
    first_of,
    is_mistake,
    is_small,
    is_tied,
    is_unit,
    lacks_unit,
    last_of,
    place,
    span,
    starts_aside,
)

cdef enum:
    LONGEST_UNIT = 3  # in terms. A unit may have one more if names come first, because a term is then often a syllable.
    LONGEST_SIZE = 5

# The factors for a term that is in the unit where the input leaves off, for one in the product's name, for one that
# follows the input, and for any other.
cdef float BOUND = 6, NAMING = 2, NEXT = 2, OTHER = 0.6
# The factors for what tells against an ending, from a little to so much that it is listed only if nothing else is.
cdef float SELDOM = 0.35, UNLIKELY = 0.1, DESPERATE = 0.002
cdef float POOR_BELOW = 0.1
cdef float SHORTER = 1.01  # of two endings that the same products have, the shorter comes first
# "kohler faucet" comes before "kohler kitchen faucet", unless that is over this share of Kohler's faucets.
cdef float GENERAL = 0.6
# The factor for a product whose brand has offered the ending already. Without it, large ranges would fill the list.
cdef float SAME_BRAND = 0.4


@cython.final
cdef class Endings:
    """Call `expect` once for each input, and then `offer_from` for each product."""

    def __cinit__(self, Query query not None, Tally tally not None):
        self.query, self.tally = query, tally

    cdef int expect(self) except -1:
        self.is_alphabetic = self.query.texts[self.query.count - 1].isalpha()
        self.is_early = self.query.begun or not self.query.is_open
        return 0

    cdef void offer_from(self, Witness witness, uint32_t segment, uint32_t product, float weight) noexcept:
        """Offer the endings of the product that `witness` has just read."""
        cdef Places places = witness.having[self.query.count - 1] & (~witness.taken | witness.shared)
        cdef uint32_t after = witness.entries[last_of(witness.anchor | 1) + 1]
        if self.witness is not witness:
            self.witness = witness
        self.entries, self.segment, self.product, self.weight = witness.entries, segment, product, weight
        self.head = place(last_of(witness.name)) if witness.name and witness.name_comes_last else witness.name
        self.next = witness.anchor | witness.following(witness.anchor)
        self.last = self.entries[last_of(witness.anchor)] if witness.anchor else CLOSES
        self.is_unfinished = not self.last & CLOSES and (is_tied(after) or (is_unit(after) and not after & OPENS))
        self.is_named = witness.taken & self.head != 0
        if not (self.is_named or witness.name_comes_last):  # whatever is typed first is taken for the name
            self.is_named, self.weight = True, weight * (1 if places & self.head else 2 * UNLIKELY)

        cdef float factor = 1
        if self.query.is_open and places:
            factor = DESPERATE
            while places:
                self._start_at(first_of(places), 1)
                places &= places - 1
        elif witness.anchor:
            factor = DESPERATE if self.query.is_open else 1  # the last word has been dropped
            self._go_on(factor)
        if witness.taken & ~witness.skippable and not lacks_unit(self.last):  # the finished words may stand alone
            self._offer(0, 0, factor * DESPERATE, 0, True)

    cdef void _go_on(self, float factor) noexcept:
        """Offer the endings for an input of which nothing is left to complete."""
        cdef Witness witness = self.witness
        cdef uint32_t at, entry
        cdef Places direct = witness.anchor << 1 & ~witness.opens & ~witness.taken
        if witness.anchor & witness.having[self.query.count - 1] and not witness.anchor & ~witness.partial:
            self._start_at(first_of(witness.anchor), factor * SELDOM)  # "4 " may go on as "4-pack"
            return
        # Only what follows directly can make sense of "for", of "2 x", or of a number that is all of the input.
        cdef bint is_hanging = is_small(self.last) or (
            lacks_unit(self.last) and (is_unit(self.last) or self.query.count == 1)
        )
        for at in range(witness.length):
            entry = self.entries[at]
            if direct & place(at) and (entry & ASIDE or not is_small(entry)):
                self._start_at(at, factor)
            elif is_hanging or not witness.name_comes_last or not at or witness.taken & place(at):
                continue
            elif entry & (BEGINS | OUTSIDE | ASIDE | FILLER | NAMES) != BEGINS:
                continue
            elif entry & CLOSES or not self.is_named:
                self._start_at(at, factor * (1 if self.entries[at + 1] & NAMES else SELDOM))
        if not self.is_named and not witness.name & direct and self._fits_name(0):
            factor *= self._likelihood(first_of(witness.name & ~witness.taken)) * (DESPERATE if is_hanging else 1)
            self._offer_named(0, factor, False)

    cdef float _likelihood(self, uint32_t at) noexcept:
        """Return the factor for how likely a term is to be typed next."""
        cdef Witness witness = self.witness
        cdef uint32_t entry = self.entries[at]
        cdef float factor = NAMING if entry & NAMES else OTHER
        if witness.inside & place(at):
            return factor * (UNLIKELY if entry & SIZE else DESPERATE)
        if witness.anchor & place(at) or (self.is_unfinished and at == last_of(witness.anchor) + 1):
            return BOUND
        if self.next & place(at):
            # What follows a whole unit, but never begins one, is the name of a range.
            if entry & (NAMES | BEGINS | FILLER | NOUN) or not self.entries[at - 1] & CLOSES:
                factor = NEXT * (NAMING if entry & NAMES else 1)
        else:
            if not at:  # a search often starts with the brand, but seldom goes on to it
                factor = NEXT if not witness.anchor else factor if entry & NAMES else factor * UNLIKELY
            factor *= UNLIKELY if is_tied(entry) and not entry & NAMES else 1
            factor *= UNLIKELY if self.is_unfinished else UNLIKELY * UNLIKELY if is_small(self.last) else 1
            factor *= SELDOM if entry & FILLER and (self.is_alphabetic or not self.query.is_open) else 1
            # A letter or two is too little reason to offer filler, a brand, a category, or the middle of a unit.
            if self.is_early and self.is_alphabetic:
                if entry & (FILLER | OUTSIDE) or not (entry & BEGINS or entry & (NAMES | NOUN) == NAMES | NOUN):
                    factor *= DESPERATE
        if witness.shape(at) & RARE:
            factor *= UNLIKELY if self.is_early else SELDOM
        return factor * (SELDOM if entry & OUTSIDE else 1)

    cdef void _start_at(self, uint32_t at, float factor) noexcept:
        """Offer the endings whose next word is the term `at`."""
        cdef Witness witness = self.witness
        cdef uint32_t entry = self.entries[at]
        cdef bint is_next = self.next & place(at) != 0
        cdef bint is_guess = not (is_next or entry & NAMES or (entry & BEGINS and not witness.anchor))
        is_guess |= self.is_early and not is_next and lacks_unit(self.last)
        if is_unit(entry) and not is_next and (self.query.begun or not witness.anchor):
            return
        factor *= self._likelihood(at)
        cdef Places run = self._unit_from(at)
        if not run:
            if not (entry & FILLER and self.is_alphabetic):
                self._offer(place(at), 0, factor * DESPERATE * UNLIKELY, 1, True)
            return
        if not is_next:
            run |= self._unit_up_to(at)
        if witness.name_comes_last and run == self.head and not entry & NOUN and not is_next:
            self._offer(witness.name & ~witness.taken, 0, factor * UNLIKELY, 1, True)  # "kit" means little by itself
            return
        if witness.name_comes_last and entry & NAMES and entry & CLOSES and first_of(run) == at < last_of(run):
            self._offer(place(at), 0, factor * SHORTER, 0, is_guess)  # "shower" as well as "shower door"
        self._finish(run, factor, is_guess)
        if not self.is_early:
            self._go_further(run, factor * SELDOM)

    cdef void _finish(self, Places run, float factor, bint is_guess) noexcept:
        """Offer a run with the product's name if it needs that, and by itself if it reads well."""
        cdef Witness witness = self.witness
        cdef uint32_t last = self.entries[last_of(run)]
        cdef bint is_close = self.next & run & -run or not witness.anchor
        if last & OUTSIDE or (self.is_named and last & CLOSES) or (witness.name_comes_last and run & self.head):
            self._offer(run, 0, factor, 1, is_guess)
            return
        if self.is_named:
            factor *= DESPERATE if last & FILLER else UNLIKELY if self.is_early else SELDOM
            self._offer(run, 0, factor, 1, True)
            return
        cdef bint fits_name = self._fits_name(run)
        if fits_name:
            self._offer_named(run, factor, is_guess)
        if ends_well(last):
            factor *= SHORTER
        elif self.is_early or lacks_unit(last) or is_small(last):
            factor *= DESPERATE
        elif witness.anchor:  # "hampton bay hugger" reads well, but "toro riding" doesn't
            factor *= SELDOM if last & SIZE or witness.shape(last_of(run)) & UNUSUAL else DESPERATE
        else:
            factor *= DESPERATE if last & SIZE else SELDOM
        if self._starts_aside(run):
            factor *= DESPERATE
        elif not (last & NOUN or is_close):
            self._back(run, factor)
            factor *= UNLIKELY * (UNLIKELY if self.is_early else 2)
        if not fits_name or factor >= POOR_BELOW:
            self._offer(run, 0, factor, not fits_name, is_guess)

    cdef void _go_further(self, Places run, float factor) noexcept:
        """Offer a run together with the unit after it."""
        cdef Witness witness = self.witness
        cdef uint32_t at = last_of(run) + 1
        if self.entries[at] & (OPENS | FILLER) or witness.shape(at) & RARE:
            return
        cdef Places further = self._unit_from(at)
        if further and not further & (witness.taken | witness.name):
            if self.entries[last_of(further)] & (CLOSES if self.is_named or run & self.head else NOUN):
                self._offer(run | further, 0, factor, 0, True)

    cdef Places _unit_from(self, uint32_t first) noexcept:
        """Return the terms from `first` to the end of its unit, or 0 if it has no fit end."""
        cdef Witness witness = self.witness
        cdef const uint32_t* entries = self.entries
        cdef uint32_t last = first
        cdef Places rest
        if entries[first] & SIZE:
            while not entries[last] & CLOSES and entries[last + 1] & (SIZE | OPENS) == SIZE:
                last += 1
            return span(first, last) if last - first < LONGEST_SIZE and entries[last] & (BEGINS | CLOSES) else 0
        if first and starts_aside(entries[first]) and not entries[first - 1] & ASIDE:  # "for [most] iPhones"
            last += 1
            while is_small(entries[last]) and not entries[last] & OPENS:
                last += 1
            rest = 0 if entries[last] & (FILLER | OPENS) else self._unit_from(last)
            return place(first) | rest if rest and entries[last_of(rest)] & (CLOSES | BEGINS) else 0
        if entries[first] & FILLER:  # a code or a misspelling is completed, but a small word is not
            if self.query.begun or not (witness.shape(first) & COMPOUND or is_mistake(entries[first])):
                return 0
            return place(first)
        while is_tied(entries[last + 1]) and not (witness.name_comes_last and entries[last] & NAMES):
            last += 1
            if witness.taken & place(last):
                return 0
        if not witness.name_comes_last:
            return span(first, last) if entries[last] & CLOSES and last - first <= LONGEST_UNIT else 0
        if entries[last] & NAMES:
            return span(first, last_of(witness.name)) & ~witness.taken | place(first)
        return span(first, last) if last - first < LONGEST_UNIT else place(first)

    cdef Places _unit_up_to(self, uint32_t last) noexcept:
        """Return a term with those before it that it needs, as "duty" needs "heavy"."""
        cdef uint32_t first = last
        while first and is_tied(self.entries[first]) and not self.entries[first] & (BEGINS | NOUN):
            if last + 1 - first == LONGEST_UNIT or self.witness.taken & place(first - 1):
                break
            first -= 1
        return span(first, last)

    cdef bint _fits_name(self, Places run) noexcept:
        """Return whether the product's name reads well after the finished words and `run`."""
        cdef Witness witness = self.witness
        cdef Places name = witness.name & ~witness.taken
        if not name or witness.shape(last_of(name)) & RARE:
            return False
        if self._starts_aside(run):
            return True
        cdef uint32_t last = last_of(run or witness.anchor), first = first_of(name)
        if self.entries[last] & ASIDE:  # "Toilet Seat with Arms" is not a "toilet with arms seat"
            return not (self.query.small or self.entries[last] & NOUN)
        # A noun takes the name only if it describes it, unlike "nailer" in "Nailer and Compressor".
        if run and self.last & (NOUN | ASIDE) == NOUN:
            return run & self.next and first == last + 1
        if self.entries[last] & NOUN:
            return last < first < last + 3 and not self.entries[last + 1] & (FILLER | OPENS)
        return True

    cdef inline bint _starts_aside(self, Places run) noexcept:
        return starts_aside(self.entries[first_of(self.witness.taken or run)])

    cdef void _offer_named(self, Places run, float factor, bint is_guess) noexcept:
        """Offer a run followed by the product's name, and followed by only the head of the name."""
        cdef Places name = self.witness.name & ~(self.witness.taken | run)
        self._offer(run, name, factor, 1, is_guess)
        if name != self.head and self.entries[last_of(self.head)] & NOUN:
            self._offer(run, self.head, factor * GENERAL, 0 if run else GENERAL, is_guess)

    cdef void _back(self, Places run, float factor) noexcept:
        """Add to the `backing` of a run without offering the run, as a white table lamp does for "white table"."""
        cdef Ending* ending = self.tally.find(self.witness.digest(self.segment + 1, run))
        if ending != NULL:
            ending.backing += self.weight * factor

    cdef void _offer(self, Places run, Places name, float factor, float share, bint is_guess) noexcept:
        """Add to an ending. `share` says how much of the weight also counts towards the ending's first word."""
        cdef Witness witness = self.witness
        cdef uint64_t seed = self.segment + 1, brand = 1ULL << (witness.digest(1, 1) >> 58)
        cdef Ending* ending = self.tally.find(witness.digest(witness.digest(seed, run), name))
        cdef Places places = run | name
        if ending == NULL:
            return
        if not ending.support:
            while places:
                if witness.shape(first_of(places)) & TOO_LONG:
                    return
                places &= places - 1
            ending.segment, ending.product, ending.run, ending.name = self.segment, self.product, run, name
            places = name if not run or is_unit(self.entries[first_of(run)]) else run  # "in" would start too many
            ending.word = witness.digest(seed, places & -places)
            ending.kin = witness.digest(witness.digest(seed, run & ~witness.name), (run | name) & self.head)
        cdef float weight = self.weight * factor * (SAME_BRAND if ending.brands & brand else 1)
        ending.brands |= brand
        ending.weight += weight
        ending.share += weight * share
        ending.support += 1
        ending.is_scattered &= witness.is_scattered
        ending.is_poor &= factor < POOR_BELOW
        ending.is_guess &= is_guess or (witness.is_scattered and not (run | name) & self.head)
        ending.is_direct |= not witness.anchor or (run | name) & self.next != 0
        ending.is_stray &= self._strays(run)

    cdef inline bint _strays(self, Places run) noexcept:
        """Return whether a run would misread if it were put after the finished words, in a title whose name is first.

        It would if it comes before them in the title: "Chân váy bút chì" (pencil skirt) is no "bút chân váy". It also
        would if it skips the rest of their unit, which may be half a word: "giáo dục" (education) is no "giáo điện tử".
        """
        cdef Places anchor = self.witness.anchor
        if self.witness.name_comes_last or not (run and anchor):
            return False
        return last_of(run) < first_of(anchor) or (self.is_unfinished and not run & self.next)
