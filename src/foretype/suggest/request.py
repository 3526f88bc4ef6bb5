"""The pipeline's input and output: a request and its result."""

from collections.abc import Sequence

import msgspec

from foretype.index._fallback import MOST_EDITS
from foretype.suggest.listed import Listed, ListedProduct, Scoped


class Request(msgspec.Struct, frozen=True, gc=False):
    """A request for the suggestions for one keystroke."""

    typed: str
    limit: int = 10
    category: str | None = None
    # If `detailed` is false, the caller reads only each suggestion's `text` and `match`, so other fields can be empty.
    detailed: bool = True
    products: int = 0  # how many products are wanted
    scoped: int = 0  # how many rows such as "desk lamp in Lighting" are wanted
    most_edits: int = MOST_EDITS  # at most this many typos are corrected in the search for phrases


class Result(msgspec.Struct, frozen=True, gc=False):
    """What was found for a request.

    `whole` is false if a timeout or a failure may have left something out. Such a result must not be cached.
    """

    suggestions: Sequence[Listed]
    whole: bool = True
    products: Sequence[ListedProduct] = ()
    scoped: Sequence[Scoped] = ()
    redirect: str | None = None
