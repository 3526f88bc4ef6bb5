from enum import IntEnum

from foretype.suggest.request import Request, Result

class Shape(IntEnum):
    BARE_TEXTS = 0
    OPENSEARCH = 1
    TEXTS_WITH_QUERY = 2
    DETAILED = 3

def render(shape: Shape, request: Request, result: Result) -> bytes: ...
