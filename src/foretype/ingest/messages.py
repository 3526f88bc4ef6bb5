"""What Kafka's messages say. Each function raises `ValueError`, with the reason, for one that can't be used."""

import msgspec
from msgspec.structs import replace
from pydantic import ValidationError

from foretype.ingest.sent_products import Product
from foretype.people import People
from foretype.publish.events import Event, from_trusted, without_half_pairs
from foretype.publish.kafka import SearchMessage
from foretype.store.products import ProductRow

MAX_MESSAGE_BYTES = 1 << 16

_decode_search = msgspec.json.Decoder(SearchMessage, strict=False).decode


def search(value: bytes | None, collection: str, people: People, now: float, sent: float, place: str) -> Event | None:
    """A JSON object, or the query alone: bare, or as a JSON string. None if the search must be dropped."""
    body = _body(value)
    if body.startswith(b"{"):
        given = _decode_search(without_half_pairs(body))
    elif body.startswith((b"[{", b"\0")):
        raise ValueError("it is a list, or a binary format: send one JSON object, or the query alone, in each message")
    else:
        text = body.decode()
        given = SearchMessage(_unquoted(text) if text.startswith('"') else text)
    event = from_trusted(given, given.collection.lower() or collection, people, now, sent, place)
    if event and (received := given.foretype):
        return replace(event, who=received.who, named=received.named, trusted=received.trusted)
    return event


def product(key: bytes | None, value: bytes | None, collection: str) -> tuple[str, ProductRow]:
    """The collection, and the row. A tombstone deletes."""
    fields = {"deleted": True} if value is None else msgspec.json.decode(without_half_pairs(_body(value)), type=dict)
    if key is not None:  # it, and not the body, is all that a tombstone will have
        fields["id"] = _unquoted(key.decode())
    try:
        return str(fields.get("collection") or collection).lower(), Product.model_validate(fields).row()
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{fault['loc'][0]}: {fault['msg']}") from None


def _body(value: bytes | None) -> bytes:
    if value is None:
        raise ValueError("it has no value")
    if len(value) > MAX_MESSAGE_BYTES:
        raise ValueError(f"it is over {MAX_MESSAGE_BYTES:,} bytes")
    return value.removeprefix(b"\xef\xbb\xbf").strip()


def _unquoted(text: str) -> str:
    try:
        return msgspec.json.decode(text, type=str)
    except ValueError:
        return text
