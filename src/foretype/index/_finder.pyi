from collections.abc import Callable

from foretype.index._hits import Screen, Suggestion
from foretype.index._tables import Tables

_Accept = Callable[[Suggestion], bool] | Screen | None
_WouldBeBlocked = Callable[[str], object] | None

class Finder:
    def __init__(self, tables: Tables, phrases: int, language: str | None, size: int) -> None: ...
    def suggest(
        self,
        typed: str,
        limit: int,
        category: str | None,
        accept: _Accept,
        would_be_blocked: _WouldBeBlocked,
        most_edits: int,
    ) -> list[Suggestion]: ...
    def suggest_over(
        self,
        base: Finder,
        typed: str,
        limit: int,
        category: str | None,
        accept: _Accept,
        accept_base: _Accept,
        would_be_blocked: _WouldBeBlocked,
        most_edits: int,
    ) -> list[Suggestion]: ...
    def starting_with(
        self, typed: str, limit: int, category: str | None, accept: _Accept, over: Tables | None
    ) -> list[Suggestion]: ...
    def may_match(self, typed: str) -> bool: ...
    def same_key(self, text: str) -> list[Suggestion]: ...
