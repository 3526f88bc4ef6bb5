"""One collection's answer to a keystroke."""

from unicodedata import east_asian_width

from foretype.index import Suggestion
from foretype.publish.follower import Served


class Suggester:
    def __init__(self, served: Served, min_chars: int) -> None:
        self._base, self._fresh = served.base, served.fresh
        self._min_chars = min_chars

    def suggest(self, typed: str, limit: int, category: str | None) -> list[Suggestion]:
        if self._min_chars > 1 and self._too_short(typed.strip()):
            return []
        if self._fresh is None:
            return self._base.suggest(typed, limit, category)
        return self._fresh.suggest_over(self._base, typed, limit, category, None)

    def _too_short(self, typed: str) -> bool:
        """The empty box is never too short."""
        return 0 < sum(1 + (east_asian_width(char) in "WH") for char in typed[: self._min_chars]) < self._min_chars
