"""What is tried when the exact tiers leave a list nearly empty, in what order, and how hard."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product
from unicodedata import normalize

from foretype.index._hits import Suggestion
from foretype.index._search import Search
from foretype.text import keyboards, telex

ENOUGH = 3  # exact suggestions; with this many, guesses would do more harm than good
EDITS_FROM = (4, 8, 16)  # typed characters that earn one, two and three typos

# Nodes of the trie that one round of typos may visit, at some 30 to 60 ns each. An empty list is worth a long search.
# One that has something in it is mostly right already, and gets what covers a small index, or the input's last letters.
TYPO_BUDGET = 12_000
TYPO_BUDGET_ONCE_FOUND = 100
MAX_RESPELLINGS = 8
MAX_RESPELT_WORDS = 12


class Rescue:
    def __init__(self, search: Search, language: str | None) -> None:
        self._layouts = keyboards.layouts_for(search.has_words_from)
        self._methods: Sequence[Callable[[str], Iterable[str]]] = (telex.respellings,) if language == "vi" else ()

    def fill(self, search: Search, typed: str, found: list[Suggestion]) -> None:
        """Add the `infix` and `corrected` tiers to the list that `search` has begun."""
        nothing_as_typed = not found
        search.add_infix()
        respellings = keyboards.retyped(typed, self._layouts)
        if self._methods or (nothing_as_typed and self._layouts and " " in typed):
            respellings = [*self._word_by_word(search, typed), *respellings]
        for respelt in dict.fromkeys(respellings):
            search.add_respelt(respelt)
        length = len(normalize("NFC", " ".join(typed.split())))
        if length >= EDITS_FROM[0]:
            edits = 1 + (length >= EDITS_FROM[1]) + (length >= EDITS_FROM[2])
            search.add_typos(edits, TYPO_BUDGET, TYPO_BUDGET_ONCE_FOUND)

    def _word_by_word(self, search: Search, typed: str) -> list[str]:
        """Respellings made only of words that the index has. People switch keyboards, and mix in English, mid-input."""
        words = typed.split(" ")
        if len(words) > MAX_RESPELT_WORDS:
            return []
        choices = []
        for number, word in enumerate(words, 1):
            ending = " " if number < len(words) else ""
            known = search.knows(word + ending)
            others = [other for method in self._methods for other in method(word)]
            if not known:
                others += keyboards.retyped(word, self._layouts)
            choices.append([other for other in others if search.knows(other + ending)] + [word] * known)
            if not choices[-1]:
                return []
        return [respelt for each in islice(product(*choices), MAX_RESPELLINGS) if (respelt := " ".join(each)) != typed]
