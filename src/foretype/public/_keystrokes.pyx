"""The routes that answer a keystroke, from the query string to the reply's body."""

cimport cython
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from foretype.public._replies cimport BARE_TEXTS, DETAILED, OPENSEARCH, TEXTS_WITH_QUERY, render

import re

from foretype.public._cache import ReplyCache
from foretype.public._query import parse_query
from foretype.public.errors import RequestError
from foretype.public.headers import JSON, lines
from foretype.suggest.counters import MATCHES, Counters
from foretype.suggest.request import Request, Result

cdef extern from *:
    int leading_zeros "__builtin_clzll"(unsigned long long) noexcept

cdef enum:
    DEFAULT_LIMIT = 10

cdef dict labels = {match: number for number, match in enumerate(MATCHES)}
cdef dict plain_numbers = {str(number): number for number in range(101)}
cdef object whole_number = re.compile(r"\s*([-+]?)0*([0-9]+)\s*").fullmatch


@cython.final
cdef class Route:
    """A route that returns suggestions, with the shape of its reply and the headers that it sends."""

    def __init__(self, Shape shape, header_sets, str media_type):
        self.shape, self.headers = shape, header_sets.cacheable(media_type)
        self.partial_headers = header_sets.uncached(media_type) + lines({"foretype-partial": "true"})
        self.private_headers = header_sets.private(media_type)
        if shape == DETAILED:  # the widget works out from these two headers how old a cached reply is
            exposed = lines({"access-control-expose-headers": "age, date"})
            self.headers, self.private_headers = self.headers + exposed, self.private_headers + exposed


@cython.final
cdef class Keystrokes:
    """Answers the suggestion routes from the reply cache or a suggester, and counts the replies."""

    def __init__(self, options, header_sets):
        self.routes = {
            b"/api/v1/autocomplete": Route(TEXTS_WITH_QUERY, header_sets, JSON),
            b"/api/v1/suggest": Route(DETAILED, header_sets, JSON),
            b"/autocomplete": Route(BARE_TEXTS, header_sets, JSON),
            b"/opensearch": Route(OPENSEARCH, header_sets, "application/x-suggestions+json"),
        }
        self.suggesters, self.private, self.listed = {}, {}, ()
        self.cache = ReplyCache(options.reply_cache_mb << 20) if options.reply_cache_mb else None
        self.default_collection, self.max_limit = options.collection, options.max_limit
        self.uses_redis = bool(options.index)

    def follow(self, suggesters, listed):
        """Answer future keystrokes from these suggesters. The polling thread calls this method.

        `listed` names every public collection that exists, including those that can't be served yet.
        """
        private = {name: each for name, each in suggesters.items() if each.rules.private}
        public = {name: each for name, each in suggesters.items() if name not in private}
        self.listed = set(listed) - private.keys()
        if (public, private) != (self.suggesters, self.private):
            # Freeing these may let another thread run, so that must wait until the end.
            _retired = self.suggesters, self.private
            self.suggesters, self.private = public, private
            self.generation += 1
            if self.cache is not None:
                self.cache.empty()

    def counters(self):
        by_match = {match: self.by_match[<int>label] for match, label in labels.items()}
        return Counters(self.by_bit_length, self.nanoseconds, by_match, self.cache_hits, self.errors, self.partial)

    def note(self, result, uint64_t nanoseconds):
        """Count a keystroke that another route has answered."""
        self.partial += not result.whole
        self.count(labels[result.suggestions[0].match if result.suggestions else "none"], now() - nanoseconds)

    cpdef answer(self, Route route, bytes query, suggesters=None):
        """Return the `Reply`. If another machine must be asked, return a coroutine that produces the reply.

        `suggesters` are those that the request may use, which by default are the public ones. Raise `RequestError` if
        the query is invalid or its collection can't be served.
        """
        cdef uint64_t started = now(), generation = self.generation
        cdef long limit = min(<long>DEFAULT_LIMIT, self.max_limit), products = 0, scoped = 0
        if suggesters is None:
            suggesters = self.suggesters
        if self.cache is not None:
            body = self.cache.get(<int>route.shape, query)
            if body is not None:
                self.cache_hits += 1
                self.count(self.cache.label, started)
                return 200, route.headers, body
        cdef dict fields = parse_query(query)
        suggester = suggesters.get(fields.get("collection") or self.default_collection)
        if suggester is None:
            suggester = suggesters[self.collection(fields, suggesters)]
        given = fields.get("limit") or fields.get("k")
        if given:
            limit = max(1, self.number("The limit", given))
        if route.shape == DETAILED and ("products" in fields or "scoped" in fields):
            products = self.number("products", fields.get("products") or "0")
            scoped = self.number("scoped", fields.get("scoped") or "0")
            if (products or scoped) and self.uses_redis:
                raise RequestError(
                    400, "This reader uses the Redis prefix index, which has no products or scoped rows."
                )
        request = Request(fields.get("q", ""), limit, fields.get("category"), route.shape == DETAILED, products, scoped)
        if suggester.rules.private:
            query = None
        result = suggester.start(request)
        if type(result) is Result:
            return self.reply(route, query, request, result, generation, started)
        return self.reply_later(route, query, request, result, generation, started)

    def collection(self, dict fields, suggesters):
        """Return the name of the requested collection. Raise `RequestError` if it has no suggester."""
        name = (fields.get("collection") or self.default_collection).lower()
        if name in suggesters:
            return name
        # A reader that serves nothing yet can't be sure which collections exist, so it replies 503 and not 404.
        if name in self.listed or not (suggesters or self.private):
            raise RequestError(503, f"The collection {name[:64]!r} has no snapshot to serve yet.")
        advice = "" if fields.get("collection") else " Name one with the parameter collection."
        raise RequestError(404, f"There is no collection named {name[:64]!r}.{advice}")

    async def reply_later(self, Route route, bytes query, request, result, uint64_t generation, uint64_t started):
        return self.reply(route, query, request, await result, generation, started)

    cdef tuple reply(self, Route route, bytes query, request, result, uint64_t generation, uint64_t started):
        """`query` is None if the collection is private. Such a reply is kept out of the cache, which anyone reads."""
        found, body = result.suggestions, render(route.shape, request, result)
        cdef int label = labels[found[0].match if found else "none"]
        cdef bint is_whole = result.whole
        self.partial += not is_whole
        if is_whole and query is not None and self.cache is not None and generation == self.generation:
            self.cache.put(<int>route.shape, query, body, label)
        self.count(label, started)
        headers = route.private_headers if query is None else route.headers
        return 200, headers if is_whole else route.partial_headers, body

    cdef void count(self, int label, uint64_t started) noexcept:
        cdef uint64_t elapsed = now() - started
        self.by_match[label] += 1
        self.by_bit_length[64 - leading_zeros(elapsed | 1)] += 1
        self.nanoseconds += elapsed

    cdef long number(self, str name, str given) except -1:
        """Return a parameter as a whole number from 0 to `max_limit`."""
        if given in plain_numbers:
            return min(<long>plain_numbers[given], self.max_limit)
        found = whole_number(given[:64])
        if found is None:
            raise RequestError(400, f"{name} must be a whole number, not {given[:64]!r}.")
        return max(0, min(int(found[1] + found[2]), self.max_limit))


cdef inline uint64_t now() noexcept:
    cdef timespec moment
    clock_gettime(CLOCK_MONOTONIC, &moment)
    return <uint64_t>moment.tv_sec * 1_000_000_000ULL + moment.tv_nsec
