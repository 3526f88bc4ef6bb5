"""Sends events in batches, from a background thread."""

import atexit
import logging
import os
import threading
from collections import deque
from collections.abc import Callable

import httpx

from foretype.client.replies import RefusedError, refusal

MAX_WAITING = 50_000  # while the server is down, events beyond this many are dropped
PAUSE_SECONDS = 1  # the time between batches. A longer one saves requests, and delays trends.
MAX_PAUSE_SECONDS = 30  # the pause doubles after each failure, up to this
SEND_SECONDS = 3
# The server takes 1 MB with a key. Without one, it takes 64 kB, and only a few events a minute.
_BATCH_WITH_KEY, _BATCH_WITHOUT = 100, 5

log = logging.getLogger("foretype.client")


class Outbox:
    """A queue of events, each already in JSON. An event leaves it only when the server has answered for it."""

    def __init__(self, connect: Callable[[], httpx.Client], *, has_key: bool) -> None:
        self._connect, self._batch = connect, _BATCH_WITH_KEY if has_key else _BATCH_WITHOUT
        self._is_closed = self._has_dropped = False
        self._reset()

    def put(self, event: bytes) -> None:
        if self._is_closed:
            raise RuntimeError("The client is closed.")
        if self._pid != os.getpid():
            self._reset()
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append(event)
        elif not self._has_dropped:
            self._has_dropped = True
            log.warning("%s events are waiting to be sent, so new ones are dropped.", MAX_WAITING)
        if self._starting.acquire(blocking=False):
            atexit.register(self._at_exit)
            threading.Thread(target=self._keep_sending, name="foretype events", daemon=True).start()

    def flush(self) -> bool:
        """Send what is waiting, and return whether all of it was sent."""
        is_sent = self._send()
        self._raise_refusal()
        return is_sent

    def close(self) -> None:
        atexit.unregister(self._at_exit)
        self._at_exit()
        self._raise_refusal()

    def _reset(self) -> None:
        """Start afresh. A process that was forked has no thread, and its parent sends the events that it inherited."""
        self._pid, self._waiting = os.getpid(), deque[bytes]()
        self._starting, self._sending, self._closing = threading.Lock(), threading.Lock(), threading.Event()
        self._http: httpx.Client | None = None
        self._refused: RefusedError | None = None

    def _raise_refusal(self) -> None:
        refused, self._refused = self._refused, None
        if refused:
            raise refused

    def _at_exit(self) -> None:
        self._is_closed = True
        self._closing.set()
        if not (self._send() or self._send()):  # the first may have met a connection that the server had closed
            log.warning("The client is closing, and %s events could not be sent.", len(self._waiting))
            self._waiting.clear()
        if self._http and self._pid == os.getpid():
            self._http.close()

    def _keep_sending(self) -> None:
        pause = PAUSE_SECONDS
        while not self._closing.wait(pause):
            pause = PAUSE_SECONDS if self._send() else min(2 * pause, MAX_PAUSE_SECONDS)

    def _send(self) -> bool:
        if self._pid != os.getpid():
            return True
        with self._sending:
            while self._waiting:
                batch = [self._waiting.popleft() for _ in range(min(self._batch, len(self._waiting)))]
                if not self._post(batch):
                    self._waiting.extendleft(reversed(batch))
                    return False
            self._has_dropped = False
            return True

    def _post(self, batch: list[bytes]) -> bool:
        """Send one batch, and return False if it should be sent again."""
        self._http = self._http or self._connect()
        try:
            response = self._http.post("api/v1/events", content=b"[%s]" % b",".join(batch), timeout=SEND_SECONDS)
            refused = response.json()["refused"] if response.status_code == 202 else []
        except (httpx.HTTPError, ValueError, KeyError):
            return False
        if error := refusal(response):
            self._refused = error
            log.error("The server refused %s events. %s", len(batch), error)
        elif refused:
            log.error("The server refused %s events. %s", len(refused), refused[0]["error"])
        return bool(error) or response.status_code == 202
