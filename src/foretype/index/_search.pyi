from collections.abc import Callable

from foretype.index._hits import Suggestion
from foretype.index._tables import Tables

class Search:
    def __init__(self, tables: Tables) -> None: ...
    def begin(
        self, typed: str, limit: int, scope: int, accept: Callable[[Suggestion], bool] | None
    ) -> list[Suggestion]: ...
