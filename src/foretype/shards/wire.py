"""The MessagePack encoding in which one reader asks another to search its shard, and gets the answers."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Raw, msgpack

from foretype.index._fallback import MOST_EDITS
from foretype.index.phrases import MAX_PHRASE_LENGTH
from foretype.suggest.listed import Copied
from foretype.suggest.request import Request, Result

MAX_LIMIT = 10_000

# A question is the typed text, the limit, the category, whether details are wanted, whether to guess, and the most
# typos to correct.
_Question = tuple[
    str, Annotated[int, Meta(ge=0, le=MAX_LIMIT)], str | None, bool, bool, Annotated[int, Meta(ge=0, le=MOST_EDITS)]
]
_decode_questions = msgpack.Decoder(list[_Question]).decode
_decode_answers = msgpack.Decoder(list[tuple[list[Copied], bool]]).decode


def question(request: Request, guess: bool) -> bytes:
    category = request.category and request.category[: MAX_PHRASE_LENGTH + 1]
    return msgpack.encode((request.typed, request.limit, category, request.detailed, guess, request.most_edits))


def encode_questions(questions: Iterable[bytes]) -> str:
    """Return the parameter `ask` for some results of `question`."""
    return urlsafe_b64encode(msgpack.encode(list(map(Raw, questions)))).decode()


def decode_questions(ask: str) -> list[tuple[Request, bool]]:
    """Return each request, and whether to guess. Raises `ValueError` if the parameter is malformed."""
    return [(Request(*each[:4], most_edits=each[5]), each[4]) for each in _decode_questions(urlsafe_b64decode(ask))]


def encode_answers(answers: Iterable[tuple[Request, Result]]) -> bytes:
    return msgpack.encode([(_rows(result, request.detailed), result.whole) for request, result in answers])


def decode_answers(body: bytes) -> list[Result]:
    return [Result(*each) for each in _decode_answers(body)]


def _rows(result: Result, detailed: bool) -> list[tuple[object, ...]]:
    """Return the fields of each suggestion. Unless `detailed`, only those for merging and filtering are filled."""
    return [
        (
            each.text,
            each.match,
            each.highlights,
            each.score,
            each.source,
            each.trending,
            each.data,
            each.tier,
            each.family,
        )
        if detailed
        else (each.text, each.match, (), each.score, each.source, False, None, each.tier, each.family)
        for each in result.suggestions
    ]
