"""How a collection that is too large for one index is cut up.

The best phrases are the *head*. Each of the rest is in the *shard* whose range holds its route key, and in that of any
reading that its owner gave it. A route key is the folded letters alone, so however a prefix is spaced and accented, its
own route key starts those of all the phrases that it matches.

    starts ["", "d", "may"]        "Máy ảnh" -> "mayanh" -> shard 2        typed "ma" -> shards 1 and 2
"""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import ceil
from operator import itemgetter

from foretype.index.phrases import MAX_OWN_READINGS, LearntPhrase, Phrase
from foretype.text import key

MAX_SHARDS = 1000
MAX_UNSHARDED = 20_000_000  # phrases. The memory that a build needs is that of its largest file.
PHRASES_A_SHARD = 10_000_000  # on average, beyond that; one may have twice as many
HEAD_SHARE = 0.1  # at most, of a small collection
SAMPLES = 100_000  # keys, from which the ranges are cut
HOTTEST_SHARE = 0.001  # of the traffic, at most, is put down to one phrase: the reply caches take the rest

Rank = tuple[float, str]  # the negative of the score, and the identity: lower is better
Ranked = tuple[float, str, Phrase]
SpiltRanked: type[Ranked] = tuple[float, str, LearntPhrase]  # the wider kind, so that it loses nothing on disk


def sort_ranked(some: list[Ranked]) -> None:
    some.sort(key=itemgetter(1))
    some.sort(key=itemgetter(0))


def shard_count(asked: int, phrases: int) -> int:
    """1 is no shards. If 0 is `asked` for, as few as will do."""
    return 1 if phrases < 2 else asked or (ceil(phrases / PHRASES_A_SHARD) if phrases > MAX_UNSHARDED else 1)


def head_size(most: int, phrases: int) -> int:
    return max(1, min(most, int(phrases * HEAD_SHARE)))


def route_key(text: str, variants: Mapping[int, int]) -> str:
    letters = key(text).replace(" ", "")
    return letters.translate(variants) if variants else letters


def keystrokes(phrase: Phrase) -> float:
    return phrase.weight * len(phrase.text)


def sample(
    ranked: Iterable[Ranked], phrases: int, all_keystrokes: float, variants: Mapping[int, int]
) -> Iterator[tuple[str, float]]:
    """Route keys, each with the share of the load that it stands for. The choice doesn't depend on their order.

    Half of the load is taken to follow the scores, which are the measured traffic. The other half is spread evenly:
    searches that were too rare to count still reach the shards, and each shard must fit in memory.
    """
    for _, name, phrase in ranked:
        share = (1 / phrases + min(HOTTEST_SHARE, keystrokes(phrase) / (all_keystrokes or 1))) / 2
        if zlib.crc32(name.encode()) < share * SAMPLES * 2**32:
            yield route_key(phrase.text, variants), max(share, 1 / SAMPLES)


def cut(samples: Iterable[tuple[str, float]], shards: int) -> list[str]:
    """Where each shard starts."""
    ordered = sorted(samples)
    loads = list(accumulate(share for _, share in ordered))
    return ["", *(ordered[bisect_left(loads, loads[-1] * number / shards)][0] for number in range(1, shards))]


def shards_of(phrase: Phrase, starts: Sequence[str], variants: Mapping[int, int]) -> set[int]:
    texts = (phrase.text, *phrase.readings[:MAX_OWN_READINGS])
    return {bisect_right(starts, route_key(text, variants)) - 1 for text in texts}


def covering(letters: str, starts: Sequence[str]) -> range:
    """The shards that may hold a route key which starts so."""
    return range(bisect_right(starts, letters) - 1, bisect_right(starts, letters + "\U0010ffff"))
