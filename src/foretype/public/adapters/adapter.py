"""What the adapters have in common."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import msgspec

from foretype.events.event import without_half_pairs
from foretype.public.errors import RequestError
from foretype.public.parsing import HttpRequest
from foretype.suggest.request import Request, Result

MAX_QUESTIONS = 20  # the most searches that one request may ask for

Body = TypeVar("Body")


class Question(msgspec.Struct, gc=False):
    """One search. `form` is whatever else the adapter needs in order to write its result."""

    collection: str
    request: Request
    form: Any


class Adapter(Protocol):
    """A module of this package."""

    METHODS: tuple[str, ...]

    def api_key(self, request: HttpRequest) -> str: ...

    def read(self, request: HttpRequest, max_limit: int) -> list[Question]:
        """Raise `RequestError` if the request is malformed, or asks for something that Foretype would not honour."""

    def write(self, questions: Sequence[Question], results: Sequence[Result]) -> object: ...

    def write_error(self, error: RequestError) -> object: ...


def decoded(request: HttpRequest, decoder: msgspec.json.Decoder[Body]) -> Body:
    if request.body is None:
        raise RequestError(413, "The body is too large.")
    if request.headers.get(b"content-encoding", b"identity") != b"identity":
        raise RequestError(415, "Foretype doesn't read compressed requests. Turn compression off in your client.")
    try:
        return decoder.decode(without_half_pairs(request.body))
    except (ValueError, RecursionError) as error:
        raise unsupported(error) from None


def unsupported(error: Exception) -> RequestError:
    cause = str(error)[:200].encode(errors="replace").decode()
    cause = cause.replace("Object contains unknown field", "Foretype doesn't support the option")
    return RequestError(400, f"The request can't be answered: {cause}.")


def check_count(questions: int) -> None:
    if questions > MAX_QUESTIONS:
        raise RequestError(400, f"A request may have at most {MAX_QUESTIONS} searches.")
