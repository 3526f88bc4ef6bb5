"""Telling which phrases came from one import, so that its summary counts only its own held-back phrases."""

from array import array
from bisect import bisect_left
from collections.abc import Callable
from itertools import chain

import numpy as np

from foretype.learn.view import StoreView
from foretype.store import phrases, searches


def brought_by(view: StoreView, batch: int | None) -> Callable[[str], bool]:
    """Return a test of whether an identity is in this import. With no import, every identity passes."""
    if batch is None or {*view.phrases, *view.searches, *view.products} <= {batch}:
        return bool
    idents = chain(
        (ident for ident, _ in phrases.read(view.connection, [batch])),
        (row.identity for row in searches.read(view.connection, [batch])),
    )
    hashes = array("q", map(hash, idents))  # a set of the identities would take ten times the memory
    np.frombuffer(hashes, np.int64).sort()

    def has(ident: str) -> bool:
        at = bisect_left(hashes, hash(ident))
        return at < len(hashes) and hashes[at] == hash(ident)

    return has
