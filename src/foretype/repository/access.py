"""The hashes of the valid API keys, which are published so that a reader can check an API key without the store."""

from hashlib import sha256
from typing import Literal

import msgspec

Scope = Literal["read", "events", "admin"]


class Access(msgspec.Struct, frozen=True, omit_defaults=True):
    """The contents of `access.json`, which gives readers the data that all collections share."""

    scopes: dict[str, Scope] = {}  # maps the hash of each API key to its scope, which says what it may be used for
    secret: str = ""  # the secret that hashes user ids and addresses, for readers that have no copy of their own
    # The names of the deleted collections. If a collection's files go missing but it is not listed here, readers keep
    # serving it.
    deleted: list[str] = []
    readable: dict[str, str] = {}  # maps the hash of each key whose scope is "read" to its collection
    # The names of the private collections. A reader doesn't reveal that these exist, even while it is loading them.
    private: list[str] = []

    def scope(self, key: str) -> Scope | None:
        return self.scopes.get(key_hash(key)) if key else None

    def may_read(self, key: str, collection: str) -> bool:
        """Return whether an API key opens a private collection."""
        return self.scope(key) == "admin" or self.readable.get(key_hash(key)) == collection


def key_hash(key: str) -> str:
    """Return the hash of an API key. API keys are long and random, so a fast hash is safe."""
    return sha256(key.encode(errors="replace")).hexdigest()


def bearer(authorization: str) -> str:
    """Return the API key in an Authorization header, or "" if the header's scheme is not Bearer."""
    scheme, _, key = authorization.strip().partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""
