"""Hot replies, in bounded memory, at the price of one dictionary look-up for a hit."""

_ENTRY_OVERHEAD = 280  # bytes that Python spends on an entry beyond the query and the body

Key = tuple[str, str]  # path and query
Reply = tuple[bytes, str]  # the body, and the tier of its first suggestion


class ReplyCache:
    """Two generations. When the young one is full it becomes the old one, and what was not used again is let go."""

    def __init__(self, size: int) -> None:
        self._generation_size = size // 2
        self._room = self._generation_size
        self._young: dict[Key, Reply] = {}
        self._old: dict[Key, Reply] = {}

    def get(self, key: Key) -> Reply | None:
        reply = self._young.get(key)
        if reply is None and (reply := self._old.pop(key, None)) is not None:
            self.put(key, reply)
        return reply

    def put(self, key: Key, reply: Reply) -> None:
        size = len(key[1]) + len(reply[0]) + _ENTRY_OVERHEAD
        if size > self._room:
            if size > self._generation_size:
                return
            self._old, self._young, self._room = self._young, {}, self._generation_size
        self._young[key] = reply
        self._room -= size
