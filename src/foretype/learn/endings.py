"""Where a phrase cut from a title may end, as learnt from the catalogue itself.

"áo thun nam cổ" is a fragment and "áo thun nam cổ tròn" is not, and the titles say so: they often come to a break after
"cổ tròn", and hardly ever after "nam cổ". That needs no dictionary, so it works in any language that has spaces.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import msgspec

from foretype.learn.titles import segments

# An ending is bad if titles break after it less than this share as often as after the average word.
BAD_BELOW = 0.4
# What is believed of a word before it is seen, and of a pair before it is seen, weigh as much as this many sightings.
WORD_PRIOR = 6
PAIR_PRIOR = 12
BOUND_SHARE = 0.3  # two words are one name if the second follows the first this often, as in "điện thoại"
BOUND_AT_LEAST = 4

# For catalogues too small to teach anything.
_LINKING_WORDS = frozenset(
    "a an and by for from in of on or the to with & x và cho của với có dành bằng kèm loại màu size "  # noqa: SIM905
    "de du des la le les et pour avec en el y con para und mit für aus per di da e для и с из".split()
)


class Endings(msgspec.Struct, frozen=True):
    bad_words: frozenset[str] = frozenset()
    exceptions: dict[str, bool] = {}  # pairs of words that are a good or a bad ending although their last word is not
    bound: frozenset[str] = frozenset()  # pairs that must not be parted

    def is_good(self, words: list[str]) -> bool:
        last = words[-1]
        if last in _LINKING_WORDS and len(words) > 1 and " ".join(words[-2:]) not in self.exceptions:
            return False
        return self.exceptions.get(" ".join(words[-2:]), last not in self.bad_words)

    def may_part(self, word: str, following: str) -> bool:
        return f"{word} {following}" not in self.bound


def learn_endings(titles: Iterable[str]) -> Endings:
    words: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    last: Counter[str] = Counter()  # words, and pairs, before a break
    for title in titles:
        for segment in segments(title):
            neighbours = [f"{first} {second}" for first, second in pairwise(segment)]
            words.update(segment)
            pairs.update(neighbours)
            last.update((segment[-1], *neighbours[-1:]))
    average = sum(last[word] for word in words) / max(1, words.total())

    def rate(word: str) -> float:
        return (last[word] + WORD_PRIOR * average) / (words[word] + WORD_PRIOR)

    bad_words = frozenset(word for word in words if rate(word) < BAD_BELOW * average)
    exceptions, bound = {}, set()
    for pair, count in pairs.items():
        first, second = pair.split(" ")
        good = (last[pair] + PAIR_PRIOR * min(rate(second), average)) / (count + PAIR_PRIOR) >= BAD_BELOW * average
        if count > 2 and good != (second not in bad_words and second not in _LINKING_WORDS):
            exceptions[pair] = good and (second not in _LINKING_WORDS or last[pair] > 2)
        if count >= BOUND_AT_LEAST and count >= BOUND_SHARE * max(words[first], words[second] / 4):
            bound.add(pair)
    return Endings(bad_words, exceptions, frozenset(bound))
