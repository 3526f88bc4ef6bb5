"""Identifies and rate-limits the senders of events that come without an API key."""

import time
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from foretype.events.people import network_of

# The most senders that the rate limiter tracks in one minute, which bounds its memory. Further senders are refused
# until the next minute.
MAX_SENDERS = 100_000


class Senders:
    """One worker's rate limiter, which counts each sender's events in fixed windows of a minute."""

    def __init__(self, trusted_proxies: Iterable[str], events_a_minute: int) -> None:
        self._proxies = [ip_network(each, strict=False) for each in trusted_proxies]
        self._allowance = events_a_minute
        self._minute = 0
        self._sent: dict[str, int] = {}

    def identify(self, peer: str, forwarded_for: str) -> str:
        """Return the sender's IPv4 address, or the /56 network of its IPv6 address.

        `peer` is the address that connected to us. It is the sender's, unless it is a trusted proxy. In that case, read
        `X-Forwarded-For` from right to left, and take the first address that is not a trusted proxy. Addresses further
        left could have been forged by the sender.
        """
        address = _parse(peer)
        hops = forwarded_for.split(",")[-16:]
        while hops and address and any(address in network for network in self._proxies):
            if (earlier := _parse(hops.pop().strip()[:64])) is None:
                break
            address = earlier
        return network_of(str(address)) or "unknown"

    def admit(self, sender: str, events: int) -> bool:
        """Return whether the events fit in the sender's allowance for this minute, and count them if they do."""
        minute = int(time.monotonic() // 60)
        if minute != self._minute:
            self._minute, self._sent = minute, {}
        sent = self._sent.get(sender, 0 if len(self._sent) < MAX_SENDERS else self._allowance) + events
        if sent <= self._allowance:
            self._sent[sender] = sent
        return sent <= self._allowance


@lru_cache(maxsize=4096)
def _parse(text: str) -> IPv4Address | IPv6Address | None:
    """Parse an IP address that may have a port after it. Return None if the text is not an address."""
    host = (
        text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0] if text.count(":") == 1 else text
    )
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address
