"""Answers one keystroke from an index, or from a base and its fresh index together.

A `Finder` runs the `prefix`, `word`, `any-order` and `accent` tiers, then the fallback if they found fewer than three
phrases. With a fresh index it searches both files, and merges the two lists. Suppose that the score of "red shoes" has
risen from 5 to 9 since the base was built:

    base           red wine 7, red shoes 5 (masked, so skipped), red hat 2
    fresh index    red shoes 9
    result         red shoes 9, red wine 7, red hat 2
"""

cimport cython

from foretype.index._fallback cimport ENOUGH, edits_after, edits_for

from foretype.index.phrases import MAX_PHRASE_LENGTH, MAX_TYPED_LENGTH
from foretype.text import identity

cdef Py_ssize_t longest_typed = MAX_TYPED_LENGTH


@cython.final
cdef class Finder:
    """Searches one index. It keeps a pool of `Search` objects, so that concurrent threads never share one."""

    def __init__(self, Tables tables not None, Py_ssize_t phrases, language, size):
        self.tables, self.phrases, self.idle = tables, phrases, [Search(tables)]
        self.fallback = Fallback(self.idle[0], language, size)

    cpdef list suggest(self, str typed, limit, category, accept, would_be_blocked, int most_edits, bint briefly=False):
        """Return the best `limit` suggestions, as `Index.suggest` does.

        At most `most_edits` typos are corrected. If that is 0, the fallback doesn't run at all. If `briefly` is true,
        it spends no extra effort on an empty list.
        """
        cdef Search search = self.take()
        cdef list found = self.begin(search, typed, limit, category, accept, None, None)
        if most_edits and len(found) < ENOUGH and len(found) < limit and search.has_letters:
            self.fallback.fill(search, min(most_edits, edits_for(typed)), briefly, True, would_be_blocked)
        self.idle.append(search)
        return found

    cpdef list suggest_over(
        self, Finder base, str typed, limit, category, accept, accept_base, would_be_blocked, int most_edits,
        bint briefly=False,
    ):
        """Return the best `limit` suggestions from this fresh index and its `base` together.

        `accept` filters the fresh index, and `accept_base` filters the base.
        """
        cdef Search ours = self.take(), theirs = base.take()
        cdef list found = base.begin(theirs, typed, limit, category, accept_base, self.tables, None)
        last = found[len(found) - 1] if found and len(found) == limit else None
        cdef list fresh = self.begin(ours, typed, limit, category, accept, None, last)
        cdef Py_ssize_t count = len(found) + len(fresh)
        cdef bint rewords = not count
        cdef int edits
        if most_edits and count < ENOUGH and count < limit:
            edits = min(most_edits, edits_for(typed))
            if theirs.has_letters:
                rewords = base.fallback.fill(theirs, edits, briefly or len(fresh), rewords, would_be_blocked)
            if ours.has_letters:
                self.fallback.fill(ours, edits_after(found, edits), briefly or len(found), rewords, would_be_blocked)
        self.idle.append(ours)
        base.idle.append(theirs)
        return merged(found, fresh, min(limit, len(found) + len(fresh))) if fresh else found

    def may_match(self, str typed not None):
        """Return False if the exact tiers surely have no match for this input. This is quicker than searching them."""
        cdef Search search = self.take()
        cdef bint may = search.may_match(typed)
        self.idle.append(search)
        return may

    def starting_with(self, str typed not None, limit, category, accept, Tables over):
        search, scope = self.take(), self.scope(category)
        found = [] if scope is None else search.starting_with(typed, min(limit, self.phrases), scope, accept, over)
        self.idle.append(search)
        return found

    def same_key(self, str text not None):
        search = self.take()
        found = search.same_key(text)
        self.idle.append(search)
        return found

    cdef Search take(self):
        return self.idle.pop() if self.idle else Search(self.tables)

    cdef list begin(self, Search search, str typed, limit, category, accept, Tables over, Suggestion last):
        if typed is None:
            raise TypeError("The typed text must be a str, not None.")
        if limit < 0:
            raise ValueError(f"The limit must be 0 or more, not {limit}.")
        scope = self.scope(category)
        if scope is None or len(typed) > longest_typed:
            return search.begin("", 0, 0, None, None, None)
        return search.begin(typed, limit if limit < self.phrases else self.phrases, scope, accept, over, last)

    cdef scope(self, category):
        """Return a category's number in this index, or None if the index lacks it. Return 0 if no category is given."""
        if not category:
            return 0
        if len(category) > MAX_PHRASE_LENGTH:
            return None
        return self.tables.scope(identity(category).encode(errors="surrogatepass"))


cdef list merged(list first, list second, Py_ssize_t limit):
    cdef Py_ssize_t at = 0, other_at = 0
    cdef list both = []
    while at + other_at < limit:
        if other_at == len(second) or (at < len(first) and is_before(first[at], second[other_at])):
            both.append(first[at])
            at += 1
        else:
            both.append(second[other_at])
            other_at += 1
    return both


cdef bint is_before(Suggestion one, Suggestion other) except -1:
    """Return whether `one` ranks above `other`: by tier, then by score, then by identity."""
    if one.tier != other.tier:
        return one.tier < other.tier
    cdef double score = one.tables.score(one.phrase), other_score = other.tables.score(other.phrase)
    return score > other_score if score != other_score else identity(one.text) < identity(other.text)
