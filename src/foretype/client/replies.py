"""What the server's replies become."""

from typing import Any

import httpx
import msgspec

from foretype.errors import ForetypeError


class RefusedError(ForetypeError):
    """The server refused a request, such as for its key or its collection. Sending it again would not help."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(status, cause)
        self.status, self.cause = status, cause

    def __str__(self) -> str:
        return self.cause


class Suggestion(msgspec.Struct, frozen=True):
    """A suggested phrase. Each of `highlights` is the start and end of a stretch of `text` that matches."""

    text: str
    match: str
    highlights: list[tuple[int, int]]
    source: str
    trending: bool
    data: dict[str, Any] | None


class Product(msgspec.Struct, frozen=True):
    """A suggested product. A price is a decimal number, such as "39.90"."""

    id: str
    title: str
    highlights: list[tuple[int, int]]
    brand: str | None
    url: str | None
    image: str | None
    price: str | None
    was: str | None
    currency: str | None


class Scoped(msgspec.Struct, frozen=True):
    """A suggestion to search for `text` in one category."""

    text: str
    category: str


class Reply(msgspec.Struct, frozen=True):
    """The suggestions for some typed text."""

    query: str
    suggestions: list[Suggestion]
    products: list[Product] = []
    scoped: list[Scoped] = []
    redirect: str | None = None
    failed: bool = False  # whether the lists are empty because the server could not be asked
    partial: bool = False  # whether a part of the server did not answer, so that the lists may lack something


class _Error(msgspec.Struct):
    error: str


def refusal(response: httpx.Response) -> RefusedError | None:
    """Return the error if a response blames the request. A failure that may pass, such as status 503, gives None."""
    status = response.status_code
    if not 300 <= status < 500 or status in (408, 429):
        return None
    try:
        return RefusedError(status, msgspec.json.decode(response.content, type=_Error).error)
    except ValueError:
        # The reply is a proxy's. Some proxies give 404 while they have no server to ask.
        cause = f"The reply had status {status}, and was not Foretype's. Check the address and the key."
        return None if status == 404 else RefusedError(status, cause)
