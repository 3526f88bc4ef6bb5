"""The source of candidates for a reader that searches the Redis prefix index instead of index files."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, repeat
from operator import itemgetter
from typing import Any

import msgspec

from foretype.redis_index import layout
from foretype.redis_index.calls import Call, Calls
from foretype.redis_index.layout import BEST, LONGEST_PREFIX, PLAIN, Details, State
from foretype.redis_index.server import Server
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import RuleSet
from foretype.suggest.listed import Clicked, Copied
from foretype.suggest.request import Request, Result
from foretype.text import identity
from foretype.text._prefixes import Typed, phrase_forms, typed_form

WAIT_SECONDS = 0.03  # the longest that a keystroke waits for Redis
CACHED_SETS = 10_000  # the most sorted sets that a worker caches per collection; a full cache is tens of megabytes
CACHED_DETAILS = 10_000  # the most phrases whose `Details` a worker caches per collection
# A worker's cached copies expire after this long even if nothing has changed, because they may have come from a stale
# replica.
CACHED_SECONDS = 5
# An empty reply from Redis is taken to mean "no matches" only for this long after Redis last confirmed which namespace
# is in use. After that, the reply could be empty because the namespace was replaced and deleted.
TRUSTED_SECONDS = 4
LONG_MATCHES = 200  # the most matches that are read and ranked for input longer than `LONGEST_PREFIX`

_decode_details = msgspec.json.Decoder(Details).decode

# The contents of a sorted set, best first, as (UTF-8 text, score, UTF-8 text, score, ...). A flat tuple makes less work
# for the garbage collector than a list of pairs.
Scored = tuple[Any, ...]
# The cache maps (category, prefix) to (token, contents of the sorted set). The token identifies the `RedisSource` that
# read the set, so that a later `RedisSource` can tell that the cached copy is stale.
_Cache = OrderedDict[tuple[str | None, str], tuple[object, Scored]]


class RedisSource:
    """Finds one collection's candidates in Redis, and caches the sorted sets and details that it reads."""

    waits = True
    catalogue = None  # Redis holds no products

    def __init__(self, calls: Calls, state: State, blocklist: Blocklist) -> None:
        self.state, self.blocklist, self._calls = state, blocklist, calls
        # `confirmed` is the monotonic time at which Redis last said that `state.version` is the namespace in use.
        self.confirmed = self._made = time.monotonic()
        self._popular: Scored = ()
        self._popular_serial = -1
        self._cache, self._token = _Cache(), object()
        self._details: dict[str, Details] = {}  # by the phrase's text

    def is_current(self) -> bool:
        """Return False once the cached copies have expired. The caller should then switch to `renewed()`."""
        return time.monotonic() - self._made < CACHED_SECONDS

    def renewed(self, state: State, rules: RuleSet) -> "RedisSource":
        """Return a new `RedisSource`, which reads everything again. It uses an old sorted set only if Redis fails."""
        new = RedisSource(self._calls, state, self.blocklist.updated(rules))
        new._cache, new.confirmed = self._cache, self.confirmed
        new._popular, new._popular_serial = self._popular, self._popular_serial
        return new

    def read_popular(self, server: Server) -> None:
        """Copy the collection's best phrases from Redis, so that `find` can answer with them if Redis fails."""
        if self._popular_serial != self.state.serial:
            [members] = server.run([_best(layout.scope(self.state.version, None), "")])
            self._popular, self._popular_serial = _scored(members) or self._popular, self.state.serial

    def look_up(self, text: str) -> None:
        """Always return None, because a reader that uses Redis has no local index to look in."""

    def clicks(self, texts: Sequence[str]) -> Clicked:
        return {}, set()

    async def find(self, request: Request, guess: bool = True) -> Result:
        typed, category, detailed = request.typed, request.category, request.detailed
        if (form := typed_form(typed)) is None:
            return Result(())
        deadline = asyncio.get_running_loop().time() + WAIT_SECONDS
        scored, whole = await self._candidates(category or None, form, deadline)
        # If Redis failed and nothing is cached, use the best phrases that `read_popular` copied: those that match the
        # input, or all of them if none matches. A request for one category gets an empty list instead.
        if scored is None:
            popular = () if category else self._popular
            scored = _matching(popular, form)
            typed, scored = (typed, scored) if scored else ("", popular)
        matcher = Typed(typed)
        listed = self._ranked(matcher, scored, request.limit)
        details = [PLAIN] * len(listed)
        if detailed and whole:
            details, whole = await self._read_details([text for text, _, _ in listed], deadline)
        found = [
            Copied(
                text, match, matcher.highlights(text) if detailed else [], score, more.source, more.trending, more.data
            )
            for (text, score, match), more in zip(listed, details, strict=True)
        ]
        return Result(found, whole)

    def _ranked(self, matcher: Typed, scored: Scored, limit: int) -> list[tuple[str, float, str]]:
        """Return (text, score, tier) for the best unblocked phrases. The `accent` tier comes after `prefix`."""
        allowed = (each for each in _in_order(scored) if self.blocklist.allows(each[0]))
        if not matcher.has_accents:
            return [(text, score, "prefix") for text, score in islice(allowed, limit)]
        tiers: dict[str, list[tuple[str, float, str]]] = {"prefix": [], "accent": []}
        for text, score in allowed:
            match = "prefix" if matcher.accents_fit(text) else "accent"
            tiers[match].append((text, score, match))
            if len(tiers["prefix"]) == limit:
                break
        return (tiers["prefix"] + tiers["accent"])[:limit]

    async def _candidates(self, category: str | None, form: str, deadline: float) -> tuple[Scored | None, bool]:
        """Return the best phrases that start with `form` (the folded input), and whether they are up to date.

        The phrases are None if Redis gave no usable reply and nothing is cached.
        """
        scope, prefix = layout.scope(self.state.version, category), form[:LONGEST_PREFIX]
        best, whole = await self._read((category, prefix), _best(scope, prefix), deadline)
        if best is None or form == prefix:
            return best, whole
        if len(best) < 2 * BEST:  # it has a text and a score for each phrase
            return _matching(best, form), whole
        start = b"[" + form.encode()
        longer = ("ZRANGEBYLEX", f"{scope}l:{prefix}", start, start + b"\xff", "LIMIT", 0, LONG_MATCHES)
        more, also_whole = await self._read((category, form), longer, deadline)
        return _sorted(_matching(best, form) + (more or ())), whole and also_whole

    async def _read(self, cache_key: tuple[str | None, str], call: Call, deadline: float) -> tuple[Scored | None, bool]:
        """Return a sorted set's contents from the cache or from Redis, and whether they are up to date.

        If Redis fails, return the stale cached copy, or None if there is none.
        """
        token, cached = self._cache.get(cache_key, (None, None))
        if token is self._token:
            return cached, True
        [reply] = await self._calls.make(self.state, [call], deadline)
        if isinstance(reply, Exception) or not (reply or self._is_trusted()):
            return cached, False
        # Another keystroke that was waiting for the same reply may have cached it already.
        if (entry := self._cache.get(cache_key)) and entry[0] is self._token:
            return entry[1], True
        scored = _scored(reply) if call[0] == "ZREVRANGE" else _long(reply)
        if not self.state.lost:
            self._cache[cache_key] = self._token, scored
            self._cache.move_to_end(cache_key)
        if len(self._cache) > CACHED_SETS:
            self._cache.popitem(last=False)
        return scored, not self.state.lost

    async def _read_details(self, texts: list[str], deadline: float) -> tuple[list[Details], bool]:
        """Return the details of some phrases, from the cache or from Redis, and whether all of them could be read."""
        known = {text: self._details[text] for text in texts if text in self._details}
        if missing := [text for text in texts if text not in known]:
            calls = [("HGET", layout.details_key(self.state.version, text), text) for text in missing]
            for text, reply in zip(missing, await self._calls.make(self.state, calls, deadline), strict=True):
                if not isinstance(reply, Exception) and (reply or self._is_trusted()):
                    known[text] = _decode_details(reply) if reply else PLAIN
            if len(self._details) > CACHED_DETAILS:
                self._details.clear()
            self._details |= known
        return [known.get(text, PLAIN) for text in texts], all(text in known for text in texts)

    def _is_trusted(self) -> bool:
        """Return whether an empty reply means that there is nothing to find, and not that the namespace has gone."""
        return not self.state.lost and time.monotonic() - self.confirmed < TRUSTED_SECONDS


def _best(scope: str, prefix: str) -> Call:
    return "ZREVRANGE", f"{scope}p:{prefix}", 0, -1, "WITHSCORES"


def _scored(reply: list[Any]) -> Scored:
    """Return a WITHSCORES reply as a flat tuple. The RESP3 protocol sends pairs, and RESP2 sends a flat list."""
    return tuple(reply if not reply or isinstance(reply[0], bytes) else chain.from_iterable(reply))


def _long(members: list[bytes]) -> Scored:
    """Convert a ZRANGEBYLEX reply to a flat tuple of (text, score, text, score, ...), best first.

    Each member of the reply has three fields, separated by NUL bytes: the folded text, the text and the score.
    """
    return _sorted(value for each in members for value in each.split(b"\0")[1:])


def _sorted(values: Iterable[Any]) -> Scored:
    """Sort (text, score, text, score, ...) by score, best first. A repeated text keeps only its first score."""
    remaining, scores = iter(values), dict[bytes, float]()
    for text, score in zip(remaining, remaining, strict=True):
        scores.setdefault(text, float(score))
    return tuple(
        value for text in sorted(scores, key=scores.__getitem__, reverse=True) for value in (text, scores[text])
    )


def _in_order(scored: Scored) -> Iterator[tuple[str, float]]:
    """Yield (text, score) pairs, best first, with ties in order of identity. Texts are decoded only when needed."""
    for score, same in groupby(zip(scored[::2], scored[1::2], strict=True), itemgetter(1)):
        texts = [text.decode() for text, _ in same]
        yield from zip(sorted(texts, key=identity) if texts[1:] else texts, repeat(float(score)))


def _matching(scored: Scored, form: str) -> Scored:
    """Return the phrases whose folded text starts with `form` (the folded input)."""
    pairs = zip(scored[::2], scored[1::2], strict=True)
    return tuple(
        value for pair in pairs if any(its.startswith(form) for its in phrase_forms(pair[0].decode())) for value in pair
    )
