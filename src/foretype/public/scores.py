"""The body of `/api/v1/suggest` as the owner sees it, on the admin port and from `foretype suggest --json`."""

from msgspec.json import decode, encode

from foretype.public._replies import Shape, render
from foretype.suggest.request import Request, Result


def detailed_with_scores(request: Request, result: Result) -> bytes:
    body = decode(render(Shape.DETAILED, request, result))
    for details, each in zip(body["suggestions"], result.suggestions, strict=True):
        details["score"] = each.score
    return encode(body)
