"""The public port's routes.

Unless Redis or another reader must be asked, a keystroke is answered from memory, with no I/O.
"""

import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from time import perf_counter_ns

from msgspec.json import encode

from foretype.common.coroutines import run_now
from foretype.common.logs import Attempts
from foretype.public import pages, shard_route
from foretype.public._keystrokes import Keystrokes
from foretype.public._query import parse_query
from foretype.public.adapters import algolia, opensearch
from foretype.public.adapters.adapter import Adapter
from foretype.public.errors import RequestError
from foretype.public.events import Events, is_trusted
from foretype.public.following import Following, RepositoryFollowing
from foretype.public.headers import JSON, HeaderSets, Reply, lines
from foretype.public.options import Options
from foretype.public.parsing import HttpRequest
from foretype.repository.access import bearer
from foretype.repository.repository import Repository
from foretype.shards.holder import ShardHolder
from foretype.suggest.counters import CounterFiles
from foretype.suggest.pipeline import Suggester
from foretype.suggest.request import Result

# The time between a worker's checks for newly published files.
POLL_SECONDS = 0.25

_EVENTS = b"/api/v1/events"
_ALGOLIA = (b"/1/indexes/*/queries", b"/1/indexes/%2A/queries")
_PREFLIGHT = lines({
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "content-type, authorization, x-algolia-api-key, x-algolia-application-id",
    "access-control-max-age": "86400",
})  # fmt: skip


class PublicApp:
    """The application that one worker runs. It routes requests, while background threads load the published files."""

    def __init__(self, options: Options) -> None:
        self._options, self.header_sets = options, HeaderSets(options)
        self.keystrokes, self._events = Keystrokes(options, self.header_sets), Events(options)
        repository = options.repository.for_readers().open()
        self._holder = None if options.shard is None else ShardHolder(repository, options.shard)
        self._following = _following(options, repository, self._holder)
        self._counter_files = CounterFiles(options.data)
        self._stopping = threading.Event()
        # This flag becomes true once every collection has been loaded, and then stays true. If it went back to false,
        # adding a collection would make all readers fail their readiness check at the same time.
        self._has_loaded = False
        self._adapted_headers = self.header_sets.uncached(JSON, is_private=True)
        self._pages: dict[bytes, Callable[[HttpRequest], tuple[str, bytes]]] = {
            b"/healthz": lambda _: (JSON, b'{"status":"ok"}'),
            b"/readyz": self._readiness,
            b"/opensearch.xml": self._opensearch,
            b"/shard": lambda request: shard_route.answer(self._holder, parse_query(request.query)),
        }
        if options.serves_metrics:
            self._pages[b"/metrics"] = self._metrics

    @contextmanager
    def following(self) -> Iterator[None]:
        """Load the published files, and keep up with them until the `with` block ends."""
        # Load this reader's own shard in a separate thread from `_catch_up`. Before `_catch_up` switches to a new
        # snapshot, every shard of it must be loaded, including this reader's, so that loading must not wait for
        # `_catch_up`.
        for step in (self._holder.poll, self._catch_up) if self._holder else (self._catch_up,):
            attempt = partial(Attempts().make, "Reading the repository", step)
            attempt()
            threading.Thread(target=self._repeat, args=(attempt,), name="follower", daemon=True).start()
        try:
            yield
        finally:
            self._stopping.set()

    def body_limit(self, request: HttpRequest) -> int:
        """Return the most bytes of a request's body that are read."""
        return self._events.body_limit(request, self._following.access)

    def answer(self, request: HttpRequest) -> Reply | Awaitable[Reply]:
        try:
            route = self.keystrokes.routes.get(request.path)
            if route is not None and request.method in ("GET", "HEAD"):
                return self.keystrokes.answer(route, request.query, self._open_to(request))
            return self._other(request)
        except RequestError as error:
            return self.refusal(error, request.path)

    def refusal(self, error: RequestError, path: bytes = b"") -> Reply:
        self.keystrokes.errors += 1
        more = {429: {"retry-after": "60"}, 405: {"allow": ", ".join(_methods(path))}}.get(error.status, {})
        body = adapter.write_error(error) if (adapter := _adapter(path)) else {"error": error.cause}
        return error.status, self.header_sets.uncached(JSON) + lines(more), encode(body)

    def _open_to(
        self, request: HttpRequest, key_of: Callable[[HttpRequest], str] = HttpRequest.api_key
    ) -> Mapping[str, Suggester]:
        """Return the suggesters that a request may use. To any other request, a private collection doesn't exist."""
        public, private = self.keystrokes.suggesters, self.keystrokes.private
        if not (private and (key := key_of(request))):
            return public
        access = self._following.access
        return {**public, **{name: each for name, each in private.items() if access.may_read(key, name)}}

    def _other(self, request: HttpRequest) -> Reply | Awaitable[Reply]:
        """Answer any request that is not a keystroke in one of Foretype's own shapes."""
        path, static, adapter = request.path, pages.static_files().get(request.path), _adapter(request.path)
        if adapter and request.method in adapter.METHODS[:-1]:
            return self._adapted(adapter, request)
        if not adapter and path.startswith(b"/1/indexes/"):
            cause = "Of Algolia's routes, Foretype has only /1/indexes/*/queries, which the method `search` calls."
            return self.refusal(RequestError(404, cause), _ALGOLIA[0])
        if not (adapter or static or path in self._pages or path in self.keystrokes.routes or path == _EVENTS):
            raise RequestError(404, "There is no such route. Suggestions are at /api/v1/autocomplete?q=.")
        if request.method == "OPTIONS":
            return 204, self.header_sets.cors + _PREFLIGHT, b""
        if request.method not in _methods(path):
            raise RequestError(405, f"{path.decode('latin-1')} takes {_methods(path)[0]} requests.")
        if static:
            return 200, static[0] + self.header_sets.cors, static[1]
        if path == _EVENTS:
            is_open = is_trusted(request, self._following.access)  # such a key is valid for every collection
            suggesters = (
                {**self.keystrokes.suggesters, **self.keystrokes.private} if is_open else self._open_to(request)
            )
            collection = self.keystrokes.collection(parse_query(request.query), suggesters)
            return self._receive(request, collection, suggesters[collection])
        media_type, body = self._pages[path](request)
        return 200, self.header_sets.uncached(media_type, is_private=b"authorization" in request.headers), body

    def _adapted(self, adapter: Adapter, request: HttpRequest) -> Reply | Awaitable[Reply]:
        started, questions = perf_counter_ns(), adapter.read(request, self._options.max_limit)
        suggesters = self._open_to(request, adapter.api_key)
        asked = [
            suggesters[self.keystrokes.collection({"collection": each.collection}, suggesters)] for each in questions
        ]

        async def answer() -> Reply:
            results = []
            for suggester, question in zip(asked, questions, strict=True):
                found = suggester.start(question.request)
                results.append(result := found if isinstance(found, Result) else await found)
                self.keystrokes.note(result, perf_counter_ns() - started)
            return 200, self._adapted_headers, encode(adapter.write(questions, results))

        return answer() if any(each.source.waits for each in asked) else run_now(answer())

    async def _receive(self, request: HttpRequest, collection: str, suggester: Suggester) -> Reply:
        try:
            body = await self._events.receive(request, collection, self._following.access, suggester.rules.numbers)
        except RequestError as error:
            return self.refusal(error)
        return 202, self.header_sets.uncached(JSON, is_private=suggester.rules.private), body

    def _collection(self, request: HttpRequest) -> str:
        return self.keystrokes.collection(parse_query(request.query), self._open_to(request))

    def _readiness(self, request: HttpRequest) -> tuple[str, bytes]:
        if parse_query(request.query).get("collection") or not (self.keystrokes.suggesters or self.keystrokes.private):
            self._collection(request)
        elif not self._has_loaded:
            raise RequestError(503, "This reader is still loading some of its collections.")
        if self._holder and not self._holder.is_ready:
            raise RequestError(503, "This reader has yet to open its shard.")
        return JSON, b'{"status":"ready"}'

    def _opensearch(self, request: HttpRequest) -> tuple[str, bytes]:
        address = self._options.public_url or f"http://{request.header(b'host') or 'localhost'}{request.root}"
        description = pages.opensearch(address, self._collection(request), self._options.search_url)
        return "application/opensearchdescription+xml", description

    def _metrics(self, request: HttpRequest) -> tuple[str, bytes]:
        if self._following.access.scope(bearer(request.header(b"authorization"))) != "admin":
            raise RequestError(401, "The metrics need an admin key. Send it as: Authorization: Bearer KEY.")
        from foretype.public import metrics

        return metrics.MEDIA_TYPE, metrics.exposition(metrics.of_workers(self._counter_files.total()))

    def _repeat(self, step: Callable[[], object]) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            step()

    def _catch_up(self) -> None:
        """Load any newly published files, note whether every collection has been loaded, and save the counters."""
        suggesters, listed = self._following.poll(), self._following.listed
        self.keystrokes.follow(suggesters, listed.keys() - self._following.access.private)
        self._has_loaded |= (
            bool(suggesters)
            and all(name in suggesters for name, is_awaited in listed.items() if is_awaited)
            and (self._holder is None or suggesters.keys() <= self._holder.collections)
        )
        self._counter_files.save(self.keystrokes.counters())


def _following(options: Options, repository: Repository, holder: ShardHolder | None) -> Following:
    if options.index:
        from foretype.redis_index.following import RedisFollowing

        return RedisFollowing(options.index, options.min_chars)
    return RepositoryFollowing(repository, options.min_chars, options.shard_url, holder)


def _adapter(path: bytes) -> Adapter | None:
    if path.endswith(b"/_search") and path.count(b"/") == 2:
        return opensearch
    return algolia if path in _ALGOLIA else None


def _methods(path: bytes) -> tuple[str, ...]:
    if adapter := _adapter(path):
        return adapter.METHODS
    return ("POST", "OPTIONS") if path == _EVENTS else ("GET", "HEAD", "OPTIONS")
