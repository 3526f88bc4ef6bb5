"""Lists the words that name no product: small words such as "for" and "and", and sales talk such as "freeship"."""

from collections.abc import Mapping
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation


class SmallWords(NamedTuple):
    """One language's small words."""

    aside: frozenset[str]  # what follows one of these in a title is not the product itself: "case for iPhone"
    joining: frozenset[str]  # one of these may be inside a name: "Black & Decker", "Call of Duty"
    every: frozenset[str]


def _listed(aside: str, joining: str, others: str) -> SmallWords:
    """Return a language's small words, plus a few English ones, which occur in shops of every language."""
    lists = f"{aside} for with without".split(), f"{joining} & and of the".split(), others.split()
    return SmallWords(frozenset(lists[0]), frozenset(lists[1]), frozenset(word for each in lists for word in each))


_BY_LANGUAGE = {
    "en": _listed(
        "fits compatible", "to", "a an at by from in on or w per your included includes most select not only"
    ),
    "vi": _listed("cho dành kèm", "và", "của với có bằng hoặc các"),
    "fr": _listed("pour avec sans", "et de du des", "la le les en à au aux"),
    "es": _listed("para con sin", "y de del", "el la los las en"),
    "pt": _listed("para com sem", "e de do da", "em o a"),
    "it": _listed("per con senza", "e di da", "il la le in a"),
    "de": _listed("für mit ohne", "und", "aus in der die das von"),
    "nl": _listed("voor met zonder", "en van", "de het een in"),
    "ru": _listed("для без", "и", "с из на в"),
}
# These serve a collection that doesn't say what its language is. They leave out the words that name things in one
# language and are small in another, such as "con" and "die".
_ANY = _listed(
    "fits compatible cho dành kèm pour avec sans para für mit ohne voor для",
    "và et und y и",
    "a an at by from in on or to của với de du des la le les en el aus di с из",
)
ASIDE_WORDS = _ANY.aside
# After a size, these say what it measures, as in "48 in. Length".
DIMENSIONS = frozenset(["depth", "dia", "diameter", "height", "length", "thick", "thickness", "wide", "width"])

# Each is one word or two. Sales talk that is not listed is mostly told apart by where it stands in titles.
SALES_TALK = frozenset(
    map(
        str.strip,
        """sale, hot sale, on sale, flash sale, best seller, bestseller, free shipping, free delivery, new arrival,
        high quality, clearance, discontinued, wholesale, freeship, free ship, chính hãng, cao cấp, giá rẻ, giá sỉ,
        giá tốt, giá xưởng, giá sốc, hot hit, siêu xịn, siêu chất, cực chất, siêu phẩm,
        siêu rẻ, siêu sale, khuyến mãi, giảm giá, xả kho, xả hàng, bán chạy, hot trend, mẫu mới, hàng mới,
        mới nhất, hàng đẹp, siêu đẹp, cực đẹp, siêu hot, chất lượng, loại tốt, tặng kèm, 包邮, 正品, 新款, 特价,
        送料無料, 正規品""".split(","),  # noqa: SIM905
    )
)


_find_sales_talk = AhoCorasick(
    [f" {each} " if each < "\u3000" else each for each in SALES_TALK], implementation=Implementation.DFA
).find_matches_as_indexes


def has_sales_talk(text: str) -> bool:
    return bool(_find_sales_talk(f" {text.replace('-', ' ')} "))


def small_words(language: str | None) -> frozenset[str]:
    """Return the words that a shopper may type although the phrase or title lacks them."""
    return _BY_LANGUAGE.get(language or "", _ANY).every


def small_words_of(counts: Mapping[str, float], language: str | None) -> SmallWords:
    """Return the small words of the language that a catalogue is written in.

    If `language` doesn't say, judge by `counts`, which has how often each word occurs. One list can't serve for all:
    "in" ends a name in English, but "máy in" is a printer in Vietnamese.
    """

    def evidence(words: SmallWords) -> float:
        own = (words.aside | words.joining) - (english.aside | english.joining) or {"for", "with"}
        return sum(counts.get(word, 0) for word in own) * bool(sum(counts.get(word, 0) for word in own & words.aside))

    english = _BY_LANGUAGE["en"]
    return _BY_LANGUAGE.get(language or "") or max(_BY_LANGUAGE.values(), key=evidence)
