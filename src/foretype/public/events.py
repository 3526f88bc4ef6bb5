"""`POST /api/v1/events`: submitted searches, selections and purchases."""

import asyncio
import re
import secrets
import time
from datetime import datetime
from typing import Annotated

import msgspec
from granian.rsgi import HTTPProtocol, ProtocolClosed, ProtocolError, Scope

from foretype import times
from foretype.people import HASH_BITS, NOBODY, People
from foretype.public.errors import RequestError
from foretype.public.options import Options
from foretype.public.senders import Senders
from foretype.public.sink import Sink, SinkError
from foretype.publish.access import Access, bearer, key_hash
from foretype.publish.spool import Event, EventType, Spool
from foretype.rules.searches import MAX_SEARCH_LENGTH, fault_of
from foretype.text import display

MAX_BODY_BYTES = 1 << 20
MAX_EVENTS = 1000  # in one request: reading them keeps the worker from keystrokes for some milliseconds
MAX_BROWSER_BODY_BYTES = 1 << 16
BODY_SECONDS = 10

_TYPES: dict[str, EventType] = {"search": "search", "select": "select", "click": "select", "purchase": "purchase"}
# Keeps whole escapes, and drops half a surrogate pair, which JavaScript leaves when it cuts a string inside an emoji.
_ESCAPES = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


class BrowserEvent(msgspec.Struct):
    """All that is believed of an event with no key."""

    query: str
    type: str = "search"
    results: int | None = None
    position: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 0


class TrustedEvent(BrowserEvent):
    user: str | int | None = None
    id: str | int | None = None
    time: str | float | None = None


class Events:
    def __init__(self, options: Options) -> None:
        self._data = options.data
        self._senders = Senders(options.trusted_proxies, options.browser_events_a_minute)
        self._sink = Sink(Spool(options.data))
        self._people: People | None = None

    async def receive(self, scope: Scope, protocol: HTTPProtocol, collection: str, access: Access) -> tuple[int, bytes]:
        authorization = scope.headers.get("authorization") or ""
        trusted = key_hash(bearer(authorization)) in access.scopes
        # A site behind a password makes browsers send Basic credentials, which are not meant for us.
        if authorization and not trusted and not authorization.lower().startswith("basic "):
            raise RequestError(401, "The key is unknown or revoked. Send it as: Authorization: Bearer KEY.")
        items = _items(await _body(scope, protocol, MAX_BODY_BYTES if trusted else MAX_BROWSER_BODY_BYTES))
        sender = None
        if not trusted:
            forwarded = [value for name, value in scope.headers.items() if name == "x-forwarded-for"]
            sender = self._senders.identify(scope.client, forwarded)
            if not self._senders.admit(sender, len(items)):
                raise RequestError(429, "Too many events from this address. A server should send them with a key.")
        try:
            self._people = self._people or People(self._data)
            events, refused = _read(items, collection, sender, self._people)
            if events:
                await self._sink.put(events)
        except (SinkError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise RequestError(503, f"The events were not stored: {cause}. Send them again later.") from None
        if refused and len(refused) == len(items):
            raise RequestError(400, str(refused[0]["error"]))
        dropped = len(items) - len(events) - len(refused)
        return 202, msgspec.json.encode({"accepted": len(events), "dropped": dropped, "refused": refused})


async def _body(scope: Scope, protocol: HTTPProtocol, limit: int) -> bytes:
    too_large = RequestError(413, f"The body is over {limit:,} bytes. Send fewer events at a time.")
    declared = scope.headers.get("content-length") or "0"
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    body = b""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in protocol:
                body += chunk
                if len(body) > limit:
                    raise too_large
    except (TimeoutError, ProtocolClosed, ProtocolError):
        raise RequestError(408, "The body did not arrive.") from None
    return body


def _items(body: bytes) -> list[msgspec.Raw]:
    body = _ESCAPES.sub(lambda found: found[1] or b"", body)
    try:
        listed = body.lstrip().startswith(b"[")
        items = (
            msgspec.json.decode(body, type=list[msgspec.Raw])
            if listed
            else [msgspec.json.decode(body, type=msgspec.Raw)]
        )
    except (ValueError, RecursionError) as error:
        raise RequestError(400, f'The body must be JSON, such as {{"query": "lamp"}}: {error}.') from None
    if len(items) > MAX_EVENTS:
        raise RequestError(413, f"A request holds at most {MAX_EVENTS:,} events.")
    return items


def _read(
    items: list[msgspec.Raw], collection: str, sender: str | None, people: People
) -> tuple[list[Event], list[dict[str, object]]]:
    events: list[Event] = []
    refused: list[dict[str, object]] = []
    now = time.time()
    for index, item in enumerate(items):
        try:
            given = msgspec.json.decode(item, type=BrowserEvent if sender else TrustedEvent, strict=False)
            if given.type not in _TYPES:
                raise ValueError("its type must be search, select or purchase")
            name, named, when = sender, True, now
            if isinstance(given, TrustedEvent):
                named, when = str(given.user).strip().lower() not in NOBODY, _when(given.time, now)
                name = str(given.user) if named else None if given.id is None else str(given.id)
        except (ValueError, RecursionError) as error:
            refused.append({"index": index, "error": f"The event can't be used: {error}."})
            continue
        if len(given.query) <= 4 * MAX_SEARCH_LENGTH and not fault_of(text := display(given.query)):
            who = secrets.randbits(HASH_BITS) if name is None else people.hash(name)
            found = None if given.results is None else given.results > 0
            events.append(
                Event(collection, sender is None, text, _TYPES[given.type], when, who, named, found, given.position)
            )
    return events, refused


def _when(given: str | float | None, now: float) -> float:
    if given is None:
        return now
    try:
        number = not isinstance(given, str) or given.replace(".", "", 1).isdecimal()
        seconds = times.from_epoch(float(given)) if number else times.seconds_of(datetime.fromisoformat(str(given)))
    except (ValueError, OverflowError):
        seconds = 0
    if not seconds >= times.EARLIEST:
        raise ValueError("its time is neither ISO 8601 nor seconds or milliseconds since 1970")
    if seconds > now + times.CLOCK_SKEW_SECONDS:
        raise ValueError("its time is in the future. A time that names no zone is taken as UTC")
    return min(seconds, now)
