"""What a list holds."""

from collections.abc import Sequence
from typing import Any

import msgspec

from foretype.index import Suggestion


class Copied(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """Has the attributes of a `Suggestion`, for one that is not read from a mapped file."""

    text: str
    match: str
    highlights: list[tuple[int, int]]
    score: float
    source: str
    trending: bool
    data: dict[str, Any] | None
    tier: int = 0


Listed = Suggestion | Copied

decode_answer = msgspec.msgpack.Decoder(tuple[list[Copied], bool]).decode


def encode_answer(found: Sequence[Suggestion], whole: bool, detailed: bool) -> bytes:
    """A shard's. Unless `detailed`, it has only what merging and the plain routes need."""
    rows = [
        (each.text, each.match, each.highlights, each.score, each.source, each.trending, each.data, each.tier)
        if detailed
        else (each.text, each.match, (), each.score, "", False, None, each.tier)
        for each in found
    ]
    return msgspec.msgpack.encode((rows, whole))
