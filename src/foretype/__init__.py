"""Foretype: self-hosted search autocomplete.

>>> index = Index.build([("Áo thun nam", 950), ("Áo khoác", 990)])
>>> [suggestion.text for suggestion in index.suggest("khoac")]
['Áo khoác']
"""

from typing import TYPE_CHECKING

from foretype.errors import DamagedIndexError, ForetypeError, NewerIndexError
from foretype.index import Index, Phrase, Suggestion

if TYPE_CHECKING:
    from foretype.client import AsyncClient, Client
else:

    def __getattr__(name: str) -> object:
        """Import the clients only when they are asked for, because their HTTP library is slow to load."""
        if name not in ("AsyncClient", "Client"):
            raise AttributeError(f"module 'foretype' has no attribute {name!r}")
        from foretype import client

        return getattr(client, name)


__all__ = [
    "AsyncClient",
    "Client",
    "DamagedIndexError",
    "ForetypeError",
    "Index",
    "NewerIndexError",
    "Phrase",
    "Suggestion",
]
