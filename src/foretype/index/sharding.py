"""Decides how a collection that is too large for one index is divided into a head and shards.

The best phrases form the *head*. The rest are divided into *shards* by ranges of their *route key*, which is the
phrase's key without spaces. A phrase also goes into the shard of each reading that the owner gave it.

The route key of every `prefix` match starts with the input's route key. A search therefore needs only the shards whose
ranges can hold a route key that starts that way:

    shards 0, 1 and 2 start at "", "d" and "may"
    the phrase "Máy ảnh" has the route key "mayanh", so it is in shard 2
    the input "ma" is looked up in shards 1 and 2
"""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import ceil
from operator import itemgetter

from foretype.index.phrases import MAX_OWN_READINGS, LearntPhrase, Phrase
from foretype.text import key

# A collection with more phrases than this is sharded automatically. Sharding limits a build's memory, which grows with
# the largest index file that the build writes.
MAX_UNSHARDED = 20_000_000
# Automatic sharding aims for this many phrases in a shard, on average. Shards are balanced by traffic as well as by
# size, so a shard with little traffic can have up to twice this number.
PHRASES_A_SHARD = 10_000_000
HEAD_SHARE = 0.1  # at most this fraction of a collection's phrases goes into the head
SAMPLES = 100_000  # roughly how many phrases are sampled to choose the boundaries between shards
# When the boundaries between shards are chosen, no phrase counts for more than this fraction of the traffic. Most
# requests for a very popular phrase are answered from the reply caches, and never reach a shard.
HOTTEST_SHARE = 0.001

Rank = tuple[float, str]  # (-score, identity), so that the best phrase sorts first
Ranked = tuple[float, str, Phrase]  # (-score, identity, phrase), so that the best phrase sorts first
# A `Ranked` that was spilled to disk is decoded as this type. It names `LearntPhrase` because decoding as a plain
# `Phrase` would drop fields such as `source` and `trending`.
SpiltRanked: type[Ranked] = tuple[float, str, LearntPhrase]


def sort_ranked(some: list[Ranked]) -> None:
    """Sort in place, highest score first. Equal scores are sorted by identity."""
    some.sort(key=itemgetter(1))
    some.sort(key=itemgetter(0))


def shard_count(asked: int, phrases: int) -> int:
    """Return the number of shards to build: `asked`, or an automatic choice if `asked` is 0. 1 means no sharding."""
    return 1 if phrases < 2 else asked or (ceil(phrases / PHRASES_A_SHARD) if phrases > MAX_UNSHARDED else 1)


def head_size(most: int, phrases: int) -> int:
    """Return how many phrases go into the head: `HEAD_SHARE` of them, but at most `most` and at least 1."""
    return max(1, min(most, int(phrases * HEAD_SHARE)))


def route_key(text: str, variants: Mapping[int, int]) -> str:
    letters = key(text).replace(" ", "")
    return letters.translate(variants) if variants else letters


def keystrokes(phrase: Phrase) -> float:
    """Estimate the traffic that a phrase causes, as its score times the number of characters in it."""
    return phrase.weight * len(phrase.text)


def sample(
    ranked: Iterable[Ranked], phrases: int, all_keystrokes: float, variants: Mapping[int, int]
) -> Iterator[tuple[str, float]]:
    """Yield the `route_key` of each sampled phrase, with the fraction of the total *load* that it represents.

    Load is what the shards are balanced by. A phrase's load is the average of its share of the traffic (see
    `keystrokes`) and 1 / `phrases`. The second term is there because rare searches reach the shards too, and because
    each shard must fit in memory.

    A phrase with more load is likelier to be sampled. The choice uses a hash of its identity, so the sample doesn't
    depend on the phrases' order.
    """
    for _, ident, phrase in ranked:
        share = (1 / phrases + min(HOTTEST_SHARE, keystrokes(phrase) / (all_keystrokes or 1))) / 2
        if zlib.crc32(ident.encode()) < share * SAMPLES * 2**32:
            yield route_key(phrase.text, variants), max(share, 1 / SAMPLES)


def cut(samples: Iterable[tuple[str, float]], shards: int) -> list[str]:
    """Return the `route_key` at which each shard starts, so that the shards have about equal loads (see `sample`)."""
    ordered = sorted(samples)
    loads = list(accumulate(share for _, share in ordered))
    return ["", *(ordered[bisect_left(loads, loads[-1] * number / shards)][0] for number in range(1, shards))]


def shards_of(phrase: Phrase, starts: Sequence[str], variants: Mapping[int, int]) -> set[int]:
    """Return the shards that a phrase belongs in: that of its text, and those of the readings the owner gave it."""
    texts = (phrase.text, *phrase.readings[:MAX_OWN_READINGS])
    return {bisect_right(starts, route_key(text, variants)) - 1 for text in texts}


def covering(letters: str, starts: Sequence[str]) -> range:
    """Return the numbers of the shards that could hold a phrase whose `route_key` starts with `letters`."""
    return range(bisect_right(starts, letters) - 1, bisect_right(starts, letters + "\U0010ffff"))
