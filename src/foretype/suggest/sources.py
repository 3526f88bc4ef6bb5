"""Where a worker's suggesters come from."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from foretype.publish.access import Access
from foretype.publish.follower import Follower
from foretype.publish.repository import Repository
from foretype.suggest.listed import Listed
from foretype.suggest.suggester import Suggester

REMOTE_SECONDS = 0.03  # the longest that a keystroke waits for another machine
# That one keystroke may spend on checking phrases against blocks that are newer than the base. A new base, which needs
# no checking, follows a block within a minute or so.
SCREENING_SECONDS = 0.003


class Asker(Protocol):
    """A suggester that may have to wait for another machine."""

    async def ask(self, typed: str, limit: int, category: str | None, detailed: bool) -> tuple[Sequence[Listed], bool]:
        """The list, and whether it is whole. Unless `detailed`, only its texts and tiers need be right."""


class Source(Protocol):
    @property
    def access(self) -> Access: ...

    def poll(self) -> Mapping[str, Suggester | Asker]:
        """By collection. Each stays the same object for as long as its answers stay the same."""


class MappedSource:
    def __init__(self, repository: Repository, min_chars: int) -> None:
        self._follower, self._min_chars = Follower(repository), min_chars
        self._suggesters: dict[str, Suggester] = {}

    @property
    def access(self) -> Access:
        return self._follower.access

    def poll(self) -> Mapping[str, Suggester | Asker]:
        self._follower.poll()
        for name, served in self._follower.served.items():
            earlier = self._suggesters.get(name)
            if not (earlier and earlier.served is served and earlier.house.is_current()):
                self._suggesters[name] = Suggester(served, self._min_chars, SCREENING_SECONDS, earlier)
        return dict(self._suggesters)
