from collections.abc import Callable

from foretype.index.products._ranking import Ranking

class Composer:
    def __init__(self, ranking: Ranking) -> None: ...
    def compose(
        self, typed: str, limit: int, is_alone: bool, category: str | None, accept: Callable[[str], bool]
    ) -> tuple[list[tuple[str, list[tuple[int, int]]]], bool]: ...
