"""Hot replies, in bounded memory, at the price of one dictionary look-up for a hit."""

_ENTRY_OVERHEAD = 220  # bytes that Python spends on an entry beyond the query and the body

Key = tuple[str, str]  # path and query


class ReplyCache:
    """Two generations. When the young one is full it becomes the old one, and what was not used again is let go."""

    def __init__(self, size: int) -> None:
        self._generation_size = size // 2
        self._room = self._generation_size
        self._young: dict[Key, bytes] = {}
        self._old: dict[Key, bytes] = {}

    def get(self, key: Key) -> bytes | None:
        body = self._young.get(key)
        if body is None and (body := self._old.pop(key, None)) is not None:
            self.put(key, body)
        return body

    def put(self, key: Key, body: bytes) -> None:
        size = len(key[1]) + len(body) + _ENTRY_OVERHEAD
        if size > self._room:
            if size > self._generation_size:
                return
            self._old, self._young, self._room = self._young, {}, self._generation_size
        self._young[key] = body
        self._room -= size
