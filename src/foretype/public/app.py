"""The public port's routes.

Unless Redis or another reader must be asked, a keystroke is answered from memory, with no I/O.
"""

import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from msgspec.json import encode

from foretype.common.logs import Attempts
from foretype.public import pages, shard_route
from foretype.public._keystrokes import Keystrokes
from foretype.public._query import parse_query
from foretype.public.errors import RequestError
from foretype.public.events import Events
from foretype.public.following import Following, RepositoryFollowing
from foretype.public.headers import JSON, HeaderSets, Reply, lines
from foretype.public.options import Options
from foretype.public.parsing import HttpRequest
from foretype.repository.access import bearer, key_hash
from foretype.repository.repository import Repository
from foretype.shards.holder import ShardHolder
from foretype.suggest.counters import CounterFiles

# The time between a worker's checks for newly published files.
POLL_SECONDS = 0.25

_EVENTS = b"/api/v1/events"
_PREFLIGHT = lines({
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "content-type",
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
                return self.keystrokes.answer(route, request.query)
            return self._other(request)
        except RequestError as error:
            return self.refusal(error, request.path)

    def refusal(self, error: RequestError, path: bytes = b"") -> Reply:
        self.keystrokes.errors += 1
        more = {429: {"retry-after": "60"}, 405: {"allow": ", ".join(_methods(path))}}.get(error.status, {})
        return error.status, self.header_sets.uncached(JSON) + lines(more), encode({"error": error.cause})

    def _other(self, request: HttpRequest) -> Reply | Awaitable[Reply]:
        """Answer any request that is not a keystroke."""
        path, static = request.path, pages.static_files().get(request.path)
        if not (static or path in self._pages or path in self.keystrokes.routes or path == _EVENTS):
            raise RequestError(404, "There is no such route. Suggestions are at /api/v1/autocomplete?q=.")
        if request.method == "OPTIONS":
            return 204, self.header_sets.cors + _PREFLIGHT, b""
        if request.method not in _methods(path):
            raise RequestError(405, f"{path.decode()} takes {_methods(path)[0]} requests.")
        if static:
            return 200, static[0] + self.header_sets.cors, static[1]
        if path == _EVENTS:
            return self._receive(request, self._collection(request))
        media_type, body = self._pages[path](request)
        return 200, self.header_sets.uncached(media_type), body

    async def _receive(self, request: HttpRequest, collection: str) -> Reply:
        suggester = self.keystrokes.suggesters.get(collection)
        numbers = suggester.rules.numbers if suggester else b""
        try:
            body = await self._events.receive(request, collection, self._following.access, numbers)
        except RequestError as error:
            return self.refusal(error)
        return 202, self.header_sets.uncached(JSON), body

    def _collection(self, request: HttpRequest) -> str:
        return self.keystrokes.collection(parse_query(request.query), self.keystrokes.suggesters)

    def _readiness(self, request: HttpRequest) -> tuple[str, bytes]:
        if parse_query(request.query).get("collection") or not self.keystrokes.suggesters:
            self._collection(request)
        elif not self._has_loaded:
            raise RequestError(503, "This reader is still loading some of its collections.")
        if self._holder and not self._holder.is_ready:
            raise RequestError(503, "This reader has yet to open its shard.")
        return JSON, b'{"status":"ready"}'

    def _opensearch(self, request: HttpRequest) -> tuple[str, bytes]:
        address = self._options.public_url or f"http://{request.header(b'host') or 'localhost'}"
        description = pages.opensearch(address, self._collection(request), self._options.search_url)
        return "application/opensearchdescription+xml", description

    def _metrics(self, request: HttpRequest) -> tuple[str, bytes]:
        if self._following.access.scopes.get(key_hash(bearer(request.header(b"authorization")))) != "admin":
            raise RequestError(401, "The metrics need an admin key. Send it as: Authorization: Bearer KEY.")
        from foretype.public import metrics

        return metrics.MEDIA_TYPE, metrics.exposition(metrics.of_workers(self._counter_files.total()))

    def _repeat(self, step: Callable[[], object]) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            step()

    def _catch_up(self) -> None:
        """Load any newly published files, note whether every collection has been loaded, and save the counters."""
        suggesters, listed = self._following.poll(), self._following.listed
        self.keystrokes.follow(suggesters, listed)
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


def _methods(path: bytes) -> tuple[str, ...]:
    return ("POST", "OPTIONS") if path == _EVENTS else ("GET", "HEAD", "OPTIONS")
