"""What is tried when the exact tiers leave a list nearly empty, in what order, and how hard."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product
from unicodedata import normalize

from foretype.index._hits import Suggestion
from foretype.index._search import Search
from foretype.text import keyboards, telex

ENOUGH = 3  # exact suggestions; with this many, guesses would do more harm than good
FIRST_RESCUE_TIER = 6  # INFIX, in _hits.pxd
EDITS_FROM = (4, 8, 16)  # typed characters that earn one, two and three typos

# Nodes of the trie that one round of typos may visit. An empty list is worth a long search. One that has something in
# it is mostly right already, and gets some microseconds: enough for the input's last letters in a large index, and for
# all of a small one, whose nodes are in the processor's cache.
TYPO_BUDGET = 16_000
TYPO_BUDGET_ONCE_FOUND = 100
SMALL_INDEX_BYTES = 1 << 18
SMALL_INDEX_BUDGET_ONCE_FOUND = 2_000
MAX_RESPELLINGS = 8
MAX_RESPELT_WORDS = 12

Method = Callable[[str], Iterable[str]]  # from a typed word to those that it may have been meant for


class Rescue:
    def __init__(self, search: Search, language: str | None, size: int) -> None:
        self._budget_once_found = SMALL_INDEX_BUDGET_ONCE_FOUND if size < SMALL_INDEX_BYTES else TYPO_BUDGET_ONCE_FOUND
        self._layouts = keyboards.layouts_for(search.has_words_from)
        self._methods: Sequence[Method] = (telex.respellings,) if language == "vi" else ()

    def fill(self, search: Search, typed: str, found: list[Suggestion], *, briefly: bool) -> None:
        """Add `infix` and `corrected` to the list that `search` has begun; `briefly`, as if it were not empty."""
        search.add_infix()
        if self._methods:
            self._add_word_by_word(search, typed, ())
        for respelt in keyboards.retyped(typed, self._layouts):
            search.add_respelt(respelt)
        length = len(normalize("NFC", " ".join(typed.split())))
        if length >= EDITS_FROM[0]:
            edits = 1 + (length >= EDITS_FROM[1]) + (length >= EDITS_FROM[2])
            search.add_typos(edits, self._budget_once_found if briefly else TYPO_BUDGET, self._budget_once_found)
        if not (found or briefly) and " " in typed:
            self._add_word_by_word(search, typed, (lambda word: keyboards.retyped(word, self._layouts),))

    def _add_word_by_word(self, search: Search, typed: str, more_methods: Sequence[Method]) -> None:
        """Respellings made only of words that the index has. People switch keyboards, and mix in English, mid-input."""
        words = typed.split(" ")
        if len(words) > MAX_RESPELT_WORDS:
            return
        others = [[other for method in (*self._methods, *more_methods) for other in method(word)] for word in words]
        if not any(others):
            return
        choices = []
        for number, word in enumerate(words):
            ending = " " if number + 1 < len(words) else ""
            choices.append([each for each in (*others[number], word) if not each or search.knows(each + ending)])
        for choice in islice(product(*choices), MAX_RESPELLINGS):
            if (respelt := " ".join(choice)) != typed:
                search.add_respelt(respelt)
