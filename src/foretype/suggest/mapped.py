"""Finds candidates in the index files that are memory-mapped into this process: a base and its fresh index."""

from collections.abc import Sequence

from foretype.index import Index, Suggestion
from foretype.index._hits import clicks_after
from foretype.repository.follower import Served
from foretype.rules.blocklist import Blocklist
from foretype.suggest._finding import Finding
from foretype.suggest.catalogue import Catalogue
from foretype.suggest.listed import Clicked
from foretype.suggest.request import Request

# An index can contain phrases that were blocked after it was built, so its matches are checked against the blocks. One
# keystroke spends at most this long on those checks in each index. More time would cut fewer lists short, but make
# replies slower.
SCREENING_SECONDS = 0.003
# Products are ranked by the clicks that followed this many of the searches that match the input. More is slower.
SEARCHES_ASKED = 16


class Screened:
    """An index, together with a filter that hides the phrases that are blocked, or whose products have gone.

    `built_under` is a hash of the block and allow rules at the time of the build. If those rules have not changed, and
    no product has gone, no filter is needed, and `screen` is None. The filter caches its answer for each phrase. A
    keystroke's list is cut short once `seconds` have been spent checking uncached phrases.
    """

    def __init__(
        self, index: Index, built_under: str, blocklist: Blocklist, seconds: float, catalogue: Catalogue | None = None
    ) -> None:
        self.index, self.blocklist, self.stock = index, blocklist, catalogue and catalogue.stock
        is_clean = blocklist.is_empty or built_under == blocklist.digest
        is_sold = catalogue.is_sold if catalogue and self.stock else None

        def allows(phrase: Suggestion) -> bool:
            return (is_clean or blocklist.allows(phrase.text)) and (is_sold is None or is_sold(phrase))

        self.screen = None if is_clean and is_sold is None else index.screen(allows, seconds)


class MappedSource:
    """Finds candidates in one index file (a base, a head or a shard), and in the fresh index if there is one."""

    waits = False

    def __init__(self, base: Screened, fresh: Screened | None = None, catalogue: Catalogue | None = None) -> None:
        self.base, self._fresh, self.blocklist, self.catalogue = base, fresh, base.blocklist, catalogue
        self.find = Finding(base, fresh).find
        self._has_clicks = any(each and each.index.has_clicks for each in (base, fresh))

    @classmethod
    def of(cls, served: Served, seconds: float, earlier: "MappedSource | None") -> "MappedSource":
        """Return the source of candidates for the served base, or for its head if it is sharded.

        `earlier` is the source that this one replaces. Its compiled blocklist, its products, and its record of which
        phrases are hidden, are reused if they are still valid.
        """
        index = served.base if isinstance(served.base, Index) else served.base.head
        blocklist = earlier.blocklist.updated(served.rules) if earlier else Blocklist(served.rules)
        catalogue = earlier.catalogue if earlier else None
        if not (catalogue and catalogue.entry == served.products and catalogue.blocklist is blocklist):
            catalogue = Catalogue(served, blocklist, seconds) if served.products else None
        base = earlier.base if earlier else None
        if not (
            base and base.index is index and (base.blocklist, base.stock) == (blocklist, catalogue and catalogue.stock)
        ):
            base = Screened(index, served.snapshot.rules, blocklist, seconds, catalogue)
        built_under = served.fresh_entry.rules if served.fresh_entry else ""
        fresh = None if served.fresh is None else Screened(served.fresh, built_under, blocklist, seconds, catalogue)
        return cls(base, fresh, catalogue)

    def look_up(self, text: str) -> Suggestion | None:
        return (self._fresh.index.get(text) if self._fresh else None) or self.base.index.get(text)

    def clicks(self, texts: Sequence[str]) -> Clicked:
        """Return how much each product was clicked after the searches that these inputs suggest."""
        if not self._has_clicks:
            return {}, set()
        searches: dict[str, Suggestion] = {}
        for text in texts:
            found = self.find(Request(text, SEARCHES_ASKED)).suggestions
            for each in (*found, self.look_up(text) if text[-1:].isspace() else None):
                if isinstance(each, Suggestion):
                    searches[each.text] = each
        return clicks_after(list(searches.values()))
