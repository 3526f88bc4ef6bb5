"""The route `POST /api/v1/events`, which receives submitted searches, selections and purchases."""

import time

import msgspec

from foretype.events.event import BrowserEvent, Event, TrustedEvent, from_browser, from_trusted, without_half_pairs
from foretype.events.kafka import Sender
from foretype.events.numbers import KnownNumbers
from foretype.events.people import People, read_secret
from foretype.events.spool import Spool
from foretype.public.errors import RequestError
from foretype.public.options import Options
from foretype.public.parsing import HttpRequest
from foretype.public.senders import Senders
from foretype.public.sink import Sink, SinkError
from foretype.repository.access import Access, bearer

MAX_BODY_BYTES = 1 << 20
# The most events that one request may contain. While a worker parses this many, which takes a few milliseconds, it
# can't answer keystrokes.
MAX_EVENTS = 1000
MAX_BROWSER_BODY_BYTES = 1 << 16

_decode_browser = msgspec.json.Decoder(BrowserEvent, strict=False).decode
_decode_trusted = msgspec.json.Decoder(TrustedEvent, strict=False).decode


class Events:
    """Checks the events in a request, and writes them to the spool or to Kafka."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._senders = Senders(options.trusted_proxies, options.browser_events_a_minute)
        self._sink = Sink(Sender(options.kafka).write if options.kafka else Spool(options.data).write)
        self._own_secret = b""

    def body_limit(self, request: HttpRequest, access: Access) -> int:
        return MAX_BODY_BYTES if is_trusted(request, access) else MAX_BROWSER_BODY_BYTES

    async def receive(self, request: HttpRequest, collection: str, access: Access, numbers: bytes) -> bytes:
        """Write the request's events durably, and return the reply's body. Raise `RequestError` to refuse.

        `numbers` is the collection's `KnownNumbers.packed`. It lists the catalogue's long numbers, such as barcodes, so
        that a search for a barcode is not dropped as personal data.
        """
        if not self._options.takes_events:
            raise RequestError(503, "This reader has no way to pass events on. Give it the setting kafka.")
        authorization, trusted = request.header(b"authorization"), is_trusted(request, access)
        # On a password-protected site, browsers send Basic credentials with every request. We ignore those credentials,
        # instead of refusing them as a wrong API key.
        if authorization and not access.scope(bearer(authorization)) and not authorization.lower().startswith("basic "):
            raise RequestError(401, "The API key is unknown or revoked. Send it as: Authorization: Bearer KEY.")
        if not trusted and not self._is_from_our_site(request):
            raise RequestError(403, "This site may not send events. List it in the setting cors_origins.")
        if request.body is None:
            limit = self.body_limit(request, access)
            raise RequestError(413, f"The body is over {limit:,} bytes. Send fewer events at a time.")
        items, sender = _items(request.body), None
        if not trusted:
            sender = self._senders.identify(request.peer, request.header(b"x-forwarded-for"))
            if not self._senders.admit(sender, len(items)):
                raise RequestError(429, "Too many events from this address. A server should send them with an API key.")
        try:
            events, refused = _read(items, collection, sender, People(self._secret(access)), KnownNumbers(numbers))
            if events:
                await self._sink.put(events)
        except (SinkError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise RequestError(503, f"The events were not stored: {cause}. Send them again later.") from None
        if refused and len(refused) == len(items):
            raise RequestError(400, str(refused[0]["error"]))
        dropped = len(items) - len(events) - len(refused)
        return msgspec.json.encode({"accepted": len(events), "dropped": dropped, "refused": refused})

    def _is_from_our_site(self, request: HttpRequest) -> bool:
        """Return True if the request has no `Origin` header, or comes from a site that is allowed to send events.

        CORS alone would not keep out other sites' events: a browser sends a POST that needs no preflight to any site,
        and CORS only stops the page from reading the reply.
        """
        origin, options = request.header(b"origin"), self._options
        if not origin or "*" in options.cors_origins:
            return True
        ours = (
            *options.cors_origins,
            options.public_url,
            *(f"{s}://{request.header(b'host')}" for s in ("http", "https")),
        )
        return origin.lower() in {"/".join(each.lower().split("/")[:3]) for each in ours}

    def _secret(self, access: Access) -> bytes:
        if access.secret:
            return access.secret.encode()
        if self._options.repository.url or self._options.index:
            raise SinkError("no control node has published the secret for hashing user ids and addresses yet")
        self._own_secret = self._own_secret or read_secret(self._options.data)
        return self._own_secret


def is_trusted(request: HttpRequest, access: Access) -> bool:
    return access.scope(bearer(request.header(b"authorization"))) in ("events", "admin")


def _items(body: bytes) -> list[msgspec.Raw]:
    """Split a request's body, which is one event or an array of events, into the raw JSON of each event."""
    body = without_half_pairs(body)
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
    items: list[msgspec.Raw], collection: str, sender: str | None, people: People, known: KnownNumbers
) -> tuple[list[Event], list[dict[str, object]]]:
    """Return the events to store, and an error for each malformed event.

    `sender` is the browser's address, or None for a trusted request. An event with personal data or no usable text is
    dropped, and appears in neither list.
    """
    events: list[Event] = []
    refused: list[dict[str, object]] = []
    now = time.time()
    for index, item in enumerate(items):
        try:
            if sender:
                event = from_browser(_decode_browser(item), collection, people.hash(sender), now, known)
            else:
                event = from_trusted(_decode_trusted(item), collection, people, known, now, now)
        except (ValueError, RecursionError) as error:
            refused.append({"index": index, "error": f"The event can't be used: {error}."})
        else:
            events += [event] if event else []
    return events, refused
