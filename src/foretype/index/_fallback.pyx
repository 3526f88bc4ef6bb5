"""The fallback: what is tried when the other tiers find under three phrases, in what order, and with what budget.

The order is infix matches, then respellings, then typos. A *respelling* is what the same keystrokes would have produced
with another keyboard layout or input method: "шзрщту" is respelt as "iphone". If one typo gives no match, the input is
reworded before more are tried: "batteries for toys" becomes "battery toy".
"""

cimport cython

from foretype.index._hits cimport INFIX, ONE_EDIT, TIERS_AN_EDIT, Suggestion
from foretype.text._fold cimport in_nfc

from itertools import islice, product

from foretype.text import keyboards, telex
from foretype.text.rewording import rewordings

FIRST_FALLBACK_TIER = INFIX

# The budgets limit how many trie nodes the typo search may visit for each number of typos. A larger budget finds more
# corrections, but takes longer.
#
# While nothing has been found, a long search is worthwhile. Once there is a suggestion, it is usually the right one, so
# a smaller `ONCE_FOUND` budget applies. In a large index, the smaller budget is enough to correct only the input's last
# letters. A small index fits in the processor's cache, so it can afford to correct all of the input.
cdef enum:
    TYPO_BUDGET = 16_000
    TYPO_BUDGET_ONCE_FOUND = 100
    SMALL_INDEX_BYTES = 1 << 18  # an index file below this size uses `SMALL_INDEX_BUDGET_ONCE_FOUND`
    SMALL_INDEX_BUDGET_ONCE_FOUND = 2_000
    # When each word is converted separately from another keyboard layout or input method, at most this many
    # combinations of the converted words are searched.
    MAX_RESPELLINGS = 8
    MAX_RESPELT_WORDS = 12  # input with more words than this is not converted one word at a time


cpdef int edits_for(str typed) except -1:
    """Return how many typos are allowed in this input: one from 4 characters on, two from 8, and three from 16."""
    cdef Py_ssize_t length = 0
    cdef bint follows_space = False
    cdef Py_UCS4 char
    for char in in_nfc(typed):
        if not char.isspace():
            length += 1 + (follows_space and length > 0)
        follows_space = char.isspace()
    return (length >= 4) + (length >= 8) + (length >= 16)


cdef int edits_after(list found, int edits) except -1:
    """Return how many typos a fresh index may correct, at most `edits`, after its base has returned `found`.

    That is as many as the base's last suggestion needed, but at least one.
    """
    if not found:
        return edits
    return min(edits, max(0, (<Suggestion>found[len(found) - 1]).tier - ONE_EDIT) // TIERS_AN_EDIT + 1)


@cython.final
cdef class Fallback:
    """Runs the fallback for one index, with the keyboard layouts, input methods and budgets that suit it."""

    def __init__(self, Search search not None, language, size):
        self.budget_once_found = SMALL_INDEX_BUDGET_ONCE_FOUND if size < SMALL_INDEX_BYTES else TYPO_BUDGET_ONCE_FOUND
        self.layouts = keyboards.layouts_for(search.has_words_from)
        self.language, self.is_chinese = language, language == "zh"
        # A method undoes an input method or a layout: it maps a typed word to the intended words.
        self.methods = (telex.respellings,) if language == "vi" else ()

    cdef bint fill(self, Search search, int edits, bint briefly, bint may_reword, would_be_blocked) except -1:
        """Add `infix` and `corrected` matches to the list that `search.begin` returned. Return whether it reworded.

        At most `edits` typos are corrected. If `briefly` is true, the typo search gets the smaller budget even while
        the list is empty. It is also cut short if the function `would_be_blocked` returns True for the input.
        """
        cdef str typed = search.typed
        cdef list found = search.hits.found
        cdef int budget = self.budget_once_found if briefly else TYPO_BUDGET
        search.typos.typed, search.typos.would_be_blocked = typed, would_be_blocked
        search.add_infix()
        if self.methods:
            self.add_word_by_word(search, self.methods)
        retyped = keyboards.retyped(typed, self.layouts) if self.layouts or not typed.isascii() else ()
        for respelt in retyped:
            search.add_respelt(respelt)
        if not found and self.is_chinese and typed.isascii():
            search.add_abbreviated()
        if edits:
            search.add_typos(1, 1, budget, self.budget_once_found)
        may_reword = may_reword and not found
        for reworded in rewordings(typed, self.language) if may_reword else ():
            if not found:
                search.add_respelt(reworded)
        if edits > 1 and not found:
            search.add_typos(2, edits, budget, self.budget_once_found)
        if not (found or briefly) and " " in typed and (retyped or self.layouts or self.methods):
            self.add_word_by_word(search, (self.respellings,))
        search.typos.would_be_blocked = None
        return may_reword

    def respellings(self, word):
        """Return what the keystrokes of one word would have given with another input method or keyboard layout."""
        return [*(other for method in self.methods for other in method(word)), *keyboards.retyped(word, self.layouts)]

    cdef int add_word_by_word(self, Search search, tuple methods) except -1:
        """Convert each typed word separately to other layouts or input methods, and search for the combinations.

        This helps people who switch layout or language part way through. A word, whether converted or as typed, is used
        only if the index has a match for it.
        """
        cdef list words = search.typed.split(" "), choices = []
        if len(words) > MAX_RESPELT_WORDS:
            return 0
        cdef list others = [[other for method in methods for other in method(word)] for word in words]
        if not any(others):
            return 0
        for number, word in enumerate(words):
            ending = " " if number + 1 < len(words) else ""
            choices.append([each for each in (*others[number], word) if not each or search.knows(each + ending)])
        for choice in islice(product(*choices), MAX_RESPELLINGS):
            respelt = " ".join(choice)
            if respelt != search.typed:
                search.add_respelt(respelt)
        return 0
