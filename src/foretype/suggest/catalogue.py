"""Answers the parts of a keystroke that need the product index, such as products and composed suggestions."""

from collections import Counter
from collections.abc import Sequence, Set
from operator import itemgetter
from typing import Any

from foretype.common.long_texts import digest
from foretype.index import Suggestion
from foretype.index.products._composing import Composer
from foretype.index.products._ranking import Ranking
from foretype.index.products.segment import id_hash, levels
from foretype.repository.follower import Served
from foretype.rules.blocklist import Blocklist
from foretype.suggest.listed import Clicked, Copied, Listed, ListedProduct
from foretype.suggest.request import Request, Result
from foretype.text import identity
from foretype.text.likeness import likeness
from foretype.text.small_words import has_sales_talk

# A product's rank starts with 3 if it has every word as typed, and with less if a word was corrected or is missing.
_LIKELY = 2.5


class Catalogue:
    """A collection's products, without those that are blocked. Only one thread may use it at a time."""

    def __init__(self, served: Served, blocklist: Blocklist, seconds: float) -> None:
        """Open the served products. A search spends at most `seconds` on skipping blocked ones."""
        assert served.products
        self.entry, self.blocklist = served.products, blocklist
        base, fresh, gone = (
            [served.segments[each.file] for each in files if each.on_sale == on_sale]
            for files, on_sale in ((self.entry.base, True), (self.entry.fresh, True), (self.entry.segments, False))
        )
        on_sale = [*base, *fresh]
        self.name_comes_last = on_sale[0].notes.name_comes_last if on_sale else True
        allows = None if blocklist.is_empty else blocklist.allows
        self._on_sale = Ranking(base, fresh, allows, seconds) if on_sale else None
        self._composer = Composer(self._on_sale) if self._on_sale else None
        self._gone = Ranking(gone, [], None, seconds) if gone else None
        # `is_sold` gives the same answers for as long as this value stays the same. None means that it is always True.
        self.stock = (self.entry.base, self.entry.wording, blocklist.digest) if gone or allows or fresh else None

    def is_sold(self, phrase: Listed) -> bool:
        """Return False if a phrase led to products that have all gone, so that it would now lead to nothing.

        A searched phrase led to the products that have all of its words, and to those that its searchers clicked. A
        search that never matched a product, such as "opening hours", stays. So does every imported phrase.
        """
        if phrase.source == "phrases":
            return True
        if phrase.source != "catalogue" and not self._led_to_gone(phrase):
            return True
        return self._on_sale is not None and self._on_sale.has_all(phrase.text)

    def has(self, id: str) -> bool:
        return self._on_sale is not None and self._on_sale.has_id(id_hash(id))

    def products(
        self, request: Request, texts: Sequence[str], likely: Sequence[str], clicks: Clicked
    ) -> tuple[list[ListedProduct], bool]:
        """Return the best products for any of the texts, and whether the search was finished in the time allowed.

        A product that has every word of a `likely` text follows those that have every word of one of `texts`.
        """
        if self._on_sale is None:
            return [], True
        found: list[Any] = []
        whole = True
        for text in (*texts, *likely):
            some = self._on_sale.find(text, request.products, request.category, *clicks)
            found += (
                some if text in texts else [((_LIKELY, *rank[1:]), *rest) for rank, *rest in some if rank[0] > _LIKELY]
            )
            whole &= not self._on_sale.ran_out
        if texts[1:] or likely:
            found.sort(key=itemgetter(0), reverse=True)
        listed: dict[str, ListedProduct] = {}
        for _, each, highlights in found:
            if each.id not in listed and len(listed) < request.products:
                details = each.brand, each.url, each.image, each.price, each.was, each.currency
                listed[each.id] = ListedProduct(each.id, each.title, highlights, *details)
        return list(listed.values()), whole

    def compose(self, request: Request, listed: Sequence[Listed], withheld: Set[int]) -> tuple[Result, bool]:
        """Return `request.limit` composed suggestions or fewer, and whether they are sure (see `Composer.compose`).

        A suggestion is left out if it is a variant of an earlier one or of a phrase in `listed`, or if its digest is in
        `withheld`.
        """
        if self._composer is None or self._on_sale is None:
            return Result(()), False
        taken, blocklist = {likeness(each.text) for each in listed}, self.blocklist

        def accept(text: str) -> bool:
            if (alike := likeness(text)) in taken:
                return False
            taken.add(alike)
            if has_sales_talk(text):
                return False
            return (blocklist.is_empty or blocklist.allows(text)) and not (
                withheld and digest(identity(text)) in withheld
            )

        found, is_sure = self._composer.compose(request.typed, request.limit, not listed, request.category, accept)
        composed = [Copied(text, "composed", highlights, 0, "catalogue", False, None) for text, highlights in found]
        return Result(composed, not self._on_sale.ran_out), is_sure

    def categories(self, text: str, category: str | None) -> list[str]:
        """Return the categories of the products that have every word of a text, those with the most products first."""
        counts: Counter[str] = Counter()
        for path, count in (self._on_sale.categories(text, category) if self._on_sale else {}).items():
            for name in levels(path)[-1:]:
                counts[name] += count
        return [name for name, _ in counts.most_common()]

    def _led_to_gone(self, phrase: Listed) -> bool:
        if self._gone is None:
            return False
        clicks = phrase.clicks if isinstance(phrase, Suggestion) else ()
        lost = sum(
            weight
            for product, weight, _ in clicks
            if self._gone.has_id(product) and not (self._on_sale and self._on_sale.has_id(product))
        )
        return 2 * lost > sum(weight for _, weight, _ in clicks) or self._gone.has_all(phrase.text)
