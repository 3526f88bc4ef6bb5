"""The public port's routes, as an RSGI application. With a mapped index, a keystroke touches only memory."""

import logging
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter_ns

from granian.rsgi import HTTPProtocol, Scope
from msgspec.json import encode

from foretype.public import pages, shard_route
from foretype.public._query import parse_query
from foretype.public.cache import ReplyCache
from foretype.public.errors import RequestError
from foretype.public.events import Events
from foretype.public.options import Options
from foretype.publish.access import bearer, key_hash
from foretype.publish.counters import CounterFiles, Counters
from foretype.publish.repository import Repository
from foretype.suggest import replies
from foretype.suggest.listed import Listed
from foretype.suggest.shard_holder import ShardHolder
from foretype.suggest.sources import Asker, Local, MappedSource, Source

POLL_SECONDS = 0.25  # how late a worker can be to see a new manifest
DEFAULT_LIMIT = 10

Headers = list[tuple[str, str]]
Render = Callable[[str, Sequence[Listed]], bytes]

_EVENTS = "/api/v1/events"
_OTHER_PATHS = ("/healthz", "/readyz", "/opensearch.xml", "/metrics", "/shard", _EVENTS)
_JSON = "application/json"
_AGES = [("access-control-expose-headers", "age, date")]  # so that the widget can tell how old a reply is
_NO_STORE = ("cache-control", "no-store")
_PARTIAL = ("foretype-partial", "true")
_NO_SNIFFING = ("x-content-type-options", "nosniff")
_WHOLE_NUMBER = re.compile(r"\s*([-+]?)0*([0-9]+)\s*")

log = logging.getLogger("foretype")


@dataclass(frozen=True, slots=True)
class View:
    """All that replies are made from. A swap replaces it whole, so a reply can't be cached under the wrong snapshot."""

    suggesters: Mapping[str, Local | Asker]
    cache: ReplyCache | None


class PublicApp:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._default_limit = min(DEFAULT_LIMIT, options.max_limit)
        self._origins = None if "*" in options.cors_origins else {each.rstrip("/") for each in options.cors_origins}
        self._cors = [("access-control-allow-origin", "*") if self._origins is None else ("vary", "origin")]
        self._cacheable = ("cache-control", f"public, max-age={options.cache_seconds}")
        self._routes: dict[str, tuple[Render, Headers]] = {
            path: (
                render,
                [
                    ("content-type", media_type),
                    self._cacheable,
                    *self._cors,
                    *(_AGES if path == "/api/v1/suggest" else ()),
                ],
            )
            for path, render, media_type in (
                ("/api/v1/autocomplete", replies.texts_with_query, _JSON),
                ("/api/v1/suggest", replies.detailed, _JSON),
                ("/autocomplete", replies.bare_texts, _JSON),
                ("/opensearch", replies.opensearch, "application/x-suggestions+json"),
            )
        }
        repository = options.repository.for_readers().open()
        self._holder = None if options.shard is None else ShardHolder(repository, options.shard)
        self._source = _source(options, repository, self._holder)
        self._events = Events(options)
        self._counters, self._counter_files = Counters(), CounterFiles(options.data)
        self._view = View({}, None)
        self._stopping = threading.Event()

    def __rsgi_init__(self, loop: object) -> None:
        # Apart, since the readers' wait for every shard must not keep this one from opening its own.
        for step in (self._holder.poll, self._catch_up) if self._holder else (self._catch_up,):
            step()
            threading.Thread(target=self._follow, args=(step,), name="follower", daemon=True).start()

    def __rsgi_del__(self, loop: object) -> None:
        self._stopping.set()

    async def __rsgi__(self, scope: Scope, protocol: HTTPProtocol) -> None:
        path, counters = scope.path, self._counters
        route = self._routes.get(path)
        try:
            if route is None or scope.method not in ("GET", "HEAD"):
                status, headers, body = await self._other(scope, protocol)
            else:
                started = perf_counter_ns()
                view, request = self._view, (path, scope.query_string)
                status, headers = 200, route[1]
                if view.cache is not None and (cached := view.cache.get(request)):
                    body, match = cached
                    counters.cache_hits += 1
                else:
                    body, match, whole = await self._suggest(view, request[1], route[0])
                    if not whole:
                        headers = [*self._uncached(headers[0][1]), _PARTIAL]
                        counters.partial += 1
                    elif view.cache is not None:
                        view.cache.put(request, (body, match))
                elapsed = perf_counter_ns() - started
                counters.by_match[match] += 1
                counters.by_bit_length[elapsed.bit_length()] += 1
                counters.nanoseconds += elapsed
        except RequestError as error:
            status, headers, body = error.status, self._uncached(_JSON), encode({"error": error.cause})
            counters.errors += 1
            if status == 429:
                headers.append(("retry-after", "60"))
            if status == 405:
                headers.append(("allow", ", ".join(_methods(path))))
        if self._origins is not None and (origin := scope.headers.get("origin")) in self._origins:
            headers = [*headers, ("access-control-allow-origin", origin)]
        protocol.response_bytes(status, headers, body)

    async def _suggest(self, view: View, query: str, render: Render) -> tuple[bytes, str, bool]:
        """The body, the tier of its first suggestion, and whether the list is whole."""
        fields = _fields(query)
        typed = fields.get("q", "")
        suggester = view.suggesters.get(fields.get("collection") or self._options.collection)
        if suggester is None:
            suggester = view.suggesters[self._collection(view, fields)]
        given = fields.get("limit") or fields.get("k")
        limit = self._limit(given) if given else self._default_limit
        if isinstance(suggester, Local):
            found, whole = suggester.suggest(typed, limit, fields.get("category")), not suggester.was_cut_short
        else:
            found, whole = await suggester.ask(typed, limit, fields.get("category"), render is replies.detailed)
        return render(typed, found), found[0].match if found else "none", whole

    def _limit(self, given: str) -> int:
        number = _WHOLE_NUMBER.fullmatch(given[:64])
        if number is None:
            raise RequestError(400, f"The limit must be a whole number, not {given[:64]!r}.")
        return max(1, min(int(number[1] + number[2]), self._options.max_limit))

    def _collection(self, view: View, fields: dict[str, str]) -> str:
        name = (fields.get("collection") or self._options.collection).lower()
        if name in view.suggesters:
            return name
        if name == self._options.collection:
            raise RequestError(503, f"The collection {name!r} has no snapshot to serve yet.")
        raise RequestError(404, f"There is no collection named {name[:64]!r}.")

    async def _other(self, scope: Scope, protocol: HTTPProtocol) -> tuple[int, Headers, bytes]:
        path = scope.path
        if path not in self._routes and path not in pages.static_files() and path not in _OTHER_PATHS:
            raise RequestError(404, "There is no such route. Suggestions are at /api/v1/autocomplete?q=.")
        if scope.method == "OPTIONS":
            allowed = [("access-control-allow-methods", "GET, POST"), ("access-control-allow-headers", "content-type")]
            return 204, [*self._cors, *allowed, ("access-control-max-age", "86400")], b""
        if scope.method not in _methods(path):
            raise RequestError(405, f"{path} takes {_methods(path)[0]} requests.")
        if path == _EVENTS:
            collection = self._collection(self._view, _fields(scope.query_string))
            status, body = await self._events.receive(scope, protocol, collection, self._source.access)
            return status, self._uncached(_JSON), body
        if path == "/shard":
            return (
                200,
                self._uncached(shard_route.MEDIA_TYPE),
                shard_route.answer(self._holder, _fields(scope.query_string)),
            )
        if path == "/healthz":
            return 200, self._uncached(_JSON), b'{"status":"ok"}'
        if path == "/metrics":
            return self._metrics(scope.headers.get("authorization") or "")
        if static := pages.static_files().get(path):
            return 200, [*static[0], *self._cors], static[1]

        fields = _fields(scope.query_string)
        if path == "/readyz":
            if fields.get("collection") or not self._view.suggesters:
                self._collection(self._view, fields)
            if self._holder and not self._holder.is_ready:
                raise RequestError(503, "This reader has yet to open its shard.")
            return 200, self._uncached(_JSON), b'{"status":"ready"}'
        address = self._options.public_url or f"{scope.scheme}://{scope.headers.get('host') or scope.server}"
        description = pages.opensearch(address, self._collection(self._view, fields), self._options.search_url)
        return 200, self._uncached("application/opensearchdescription+xml"), description

    def _metrics(self, authorization: str) -> tuple[int, Headers, bytes]:
        """For a reader that has no admin port beside it."""
        if self._source.access.scopes.get(key_hash(bearer(authorization))) != "admin":
            raise RequestError(401, "The metrics need an admin key. Send it as: Authorization: Bearer KEY.")
        from foretype.public import metrics

        return (
            200,
            self._uncached(metrics.MEDIA_TYPE),
            metrics.exposition(metrics.of_workers(self._counter_files.total())),
        )

    def _uncached(self, media_type: str) -> Headers:
        return [("content-type", media_type), _NO_STORE, _NO_SNIFFING, *self._cors]

    def _follow(self, step: Callable[[], None]) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            try:
                step()
            except Exception:  # whatever it was, a worker that stops following would serve stale lists for ever
                log.exception("Could not read the repository.")

    def _catch_up(self) -> None:
        suggesters, cache_mb = self._source.poll(), self._options.reply_cache_mb
        if suggesters != self._view.suggesters:
            self._view = View(suggesters, ReplyCache(cache_mb << 20) if cache_mb else None)
        self._counter_files.save(self._counters)


def _source(options: Options, repository: Repository, holder: ShardHolder | None) -> Source:
    if options.index:
        from foretype.suggest.redis_source import RedisSource

        return RedisSource(options.index, options.min_chars)
    return MappedSource(repository, options.min_chars, options.shard_url, holder)


def _methods(path: str) -> tuple[str, ...]:
    return ("POST", "OPTIONS") if path == _EVENTS else ("GET", "HEAD", "OPTIONS")


def _fields(query: str) -> dict[str, str]:
    try:
        return parse_query(query)
    except UnicodeError:
        raise RequestError(400, "The query is not UTF-8. Encode the text as UTF-8, then percent-encode it.") from None
