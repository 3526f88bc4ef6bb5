"""A counter that moves to disk when it has many keys."""

import sqlite3
from collections.abc import Hashable

IN_MEMORY = 1_000_000  # this many keys take about 80 MB


class DiskCounter:
    """Counts how often each key has been seen. Only the keys' 64-bit hashes are kept, so no text reaches the disk."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._disk: sqlite3.Connection | None = None

    def add(self, key: Hashable) -> int:
        """Count a key once more, and return its count."""
        count = self._counts.get(hashed := hash(key), 0)
        if not count:
            if len(self._counts) >= IN_MEMORY:
                self._flush()
            if self._disk:
                [count] = self._disk.execute("SELECT count FROM counts WHERE key = ?", [hashed]).fetchone() or [0]
        self._counts[hashed] = count + 1
        return count + 1

    def _flush(self) -> None:
        if not self._disk:
            self._disk = sqlite3.connect("")  # a temporary file, which SQLite deletes
            self._disk.execute("CREATE TABLE counts (key INTEGER PRIMARY KEY, count INTEGER)")
        with self._disk:
            self._disk.executemany("REPLACE INTO counts VALUES (?, ?)", sorted(self._counts.items()))
        self._counts = {}
