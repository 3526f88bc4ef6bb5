"""Derives phrases from products. There are three kinds, and all are in lower case:

- A brand, a category, or the two together, such as "swift shoes".
- A *shared run*: words that several titles have, and that name a thing, such as "running shoes" (see `runs.py`).
- A *short title*, such as "running shoes alpha x1". These weigh less than any shared run.
"""

import heapq
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice, pairwise
from operator import attrgetter

import numpy as np

from foretype.index import Phrase
from foretype.index.products._entries import Entries
from foretype.index.products.segment import NO_NAME, Listing, levels
from foretype.index.products.units import cuts_of
from foretype.index.products.units.clauses import Clauses
from foretype.index.products.units.filler import LEAST_TO_CHECK
from foretype.index.write.packing import Numbers
from foretype.learn.catalogue.runs import Run, Weights, openings, shared_runs
from foretype.learn.scoring import MINOR_BELOW
from foretype.text import display, identity, key
from foretype.text.forms import INVISIBLE
from foretype.text.inflection import stem
from foretype.text.likeness import likeness
from foretype.text.unspaced import joined

# Runs and short titles come from at most this many titles, the best sellers first. More would take longer and need more
# memory. The words of the other titles are still found by the `composed` tier.
MAX_TITLES = 200_000
# No more titles are read once they have this many different terms, so that a term's number always fits in an entry.
MAX_TERMS = 2_000_000
MAX_SHORT_TERMS = 6  # a title, or its first clause, is short if it has at most this many terms
MAX_LENGTH = 45  # the most characters in a derived phrase
# A phrase is given at most this many of its products' categories. A path such as "Men > Shoes" counts as one, although
# the phrase is then also given "Men" and "Shoes".
MAX_CATEGORIES = 3
# A category such as "Fitted" may be only the name of a shelf. So a product adds only this share of its weight to a
# category whose last word is not in its title, and to the categories above its own.
SHELF_WEIGHT = 0.05
BRANDED_WEIGHT = 0.5  # each product adds this share of its weight to the phrase of its brand and its category
SHORT_TITLE_WEIGHT = 0.05  # a short title has this share of its product's weight
# Of the runs that start with the same term, the nth heaviest has its weight divided by n to this power, and likewise
# for the first two terms. Otherwise the list for "d" would have ten kinds of door, and no drill.
CROWDING = 0.7
MOST_LIFT = 5  # the heaviest run for a word gains the weight of the word, but not more than this many times its own
# A run of this weight is never minor (see `scoring.MINOR_BELOW`), however crowded it is. The second figure applies if
# names come last, where composed suggestions are better.
NOTABLE_FROM = (12, 30)
# In a catalogue of fewer titles than this, a run that three of them share is notable. Its weight is raised in
# proportion, but by no more than `MOST_EMPHASIS` times.
SMALL_CATALOGUE, MOST_EMPHASIS = 3000, 5

_LABELS = re.compile(r"(?:[^\w\[(【{]*[\[(【{][^\])】}]*[\])】}])*")  # as in "[HOT] (Sale) Áo thun"

_Title = tuple[float, int, str, str]  # a product's weight, a hash that breaks ties, its title and its category
# Maps a brand, a category, and whether a title has the category's last word, to the total weight of such products.
_Names = defaultdict[tuple[str | None, str | None, bool], float]


def derive(listings: Iterable[Listing], language: str | None) -> Iterator[tuple[str, Phrase]]:
    """Yield the identity and the phrase of everything that is derived from these products."""
    names = _Names(float)
    titles = heapq.nlargest(MAX_TITLES, _titles(listings, names))
    emphasis = min(MOST_EMPHASIS, max(1, SMALL_CATALOGUE / (len(titles) + 1)))
    found: dict[str, Phrase] = {}
    for phrase in chain(_from_names(names, emphasis), _from_titles(titles, emphasis, language)):
        if not 0 < len(phrase.text) <= MAX_LENGTH or not key(ident := identity(phrase.text)):
            continue
        earlier = found.setdefault(ident, phrase)
        if phrase.weight > earlier.weight:  # take the greater and not the sum, so that no product counts twice
            found[ident] = Phrase(earlier.text, phrase.weight, categories=earlier.categories)
    return iter(found.items())


def _titles(listings: Iterable[Listing], names: _Names) -> Iterator[_Title]:
    for each in listings:
        title = each.product.title.lower()
        names[each.product.brand, each.category, _kind(each.category) in title] += each.weight
        yield each.weight, zlib.crc32(title.encode()), title, each.category or ""


@lru_cache(maxsize=1 << 14)
def _kind(category: str | None) -> str:
    """Return the last word of a category, without any ending that its singular might lack."""
    word = "".join(levels(category)[-1:]).lower().rpartition(" ")[2]
    return stem(word).removesuffix("y")


def _from_names(names: _Names, emphasis: float) -> Iterator[Phrase]:
    """Yield phrases of brands and categories. "Swift" in "Men > Shoes" gives swift, men, shoes and "swift shoes"."""
    # `weights[text][category]` sums the weights of the products in `category` from which the phrase `text` is made.
    weights: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (brand, category, is_named_so), weight in names.items():
        texts = [_plain(name) for name in levels(category)]
        for text in texts:
            weights[text][category or ""] += weight * (1 if is_named_so and text == texts[-1] else SHELF_WEIGHT)
        if brand and (brand := _plain(brand)) not in NO_NAME:
            weights[brand][category or ""] += weight
            if texts and is_named_so and texts[-1].count(" ") < 2 and brand not in texts[-1]:
                weights[f"{brand} {texts[-1]}"][category or ""] += BRANDED_WEIGHT * weight
    for text, by_category in weights.items():
        yield Phrase(text, emphasis * sum(by_category.values()), categories=_categories(by_category))


def _plain(name: str) -> str:
    return display(INVISIBLE.sub("", name.lower()))


def _from_titles(titles: list[_Title], emphasis: float, language: str | None) -> Iterator[Phrase]:
    entries, seen, paths = Entries(True), set[str](), dict[str, int]()
    weights, product_paths = [], []
    for weight, _, title, category in titles:
        if not title[:1].isalnum() and (labels := _LABELS.match(title)):
            title = title[labels.end() :] or title
        if len(entries) >= MAX_TERMS:
            break
        if title not in seen:  # copies of one title don't make its words shared
            seen.add(title)
            entries.add(title, 0)
            entries.end()
            weights.append(weight)
            product_paths.append(paths.setdefault(category, len(paths)))
    starts, texts, path_names = np.asarray(entries.starts), entries.terms(), list(paths)
    clauses = Clauses(np.asarray(entries.entries), starts, texts, language)
    of_entries, entry_paths = (np.repeat(each, np.diff(starts)) for each in (weights, np.array(product_paths, int)))

    def phrase(terms: list[int], weight: float, places: Numbers) -> Phrase:
        by_path = Counter(entry_paths[places].tolist() if path_names[1:] else [0])
        categories = _categories({path_names[number]: count for number, count in by_path.items()})
        return Phrase(joined(texts[term] for term in terms), weight, categories=categories)

    for run in _spread_out(clauses, of_entries, emphasis):
        yield phrase(*run)
    for places in _short_titles(clauses):
        yield phrase(clauses.counts.terms[places].tolist(), SHORT_TITLE_WEIGHT * of_entries[places[0]], places[:1])


def _spread_out(clauses: Clauses, weights: Weights, emphasis: float) -> Iterator[Run]:
    """Yield the shared runs, with weights that give a list many different first words."""
    cuts, texts = cuts_of(clauses), clauses.counts.texts
    of_words, crowds, seen = openings(clauses, cuts, weights), Counter[tuple[int, ...]](), set[int]()
    for terms, weight, places in sorted(shared_runs(clauses, cuts, weights), key=attrgetter("weight"), reverse=True):
        is_trivial = len(terms) == 1 and (len(texts[terms[0]]) == 1 or texts[terms[0]].isdecimal())
        if is_trivial or any(one == other for one, other in pairwise(terms)):
            continue
        crowds.update((first := (terms[0],), first_two := (*terms[:2], -1)))
        if crowds[first] == 1:  # the best run for a word stands for all the searches that start with the word
            weight = max(weight, min(MOST_LIFT * weight, of_words[terms[0]]))
        # A lighter run that differs only in its accents or its order adds little, as "giầy lười" does to "giày lười".
        alike = likeness(" ".join(texts[term] for term in terms))
        is_notable = emphasis * weight >= NOTABLE_FROM[clauses.name_comes_last] and not (terms[1:] and alike in seen)
        seen.add(alike)
        weight *= emphasis / (crowds[first] * crowds[first_two]) ** CROWDING
        yield Run(terms, MINOR_BELOW + weight if is_notable else MINOR_BELOW * weight / (MINOR_BELOW + weight), places)


def _short_titles(clauses: Clauses) -> Iterator[Numbers]:
    """Yield the entries of each main clause that is short, without its sizes and sales talk."""
    filler, starts = clauses.filler, clauses.starts
    lengths = np.diff(np.concatenate(([0], np.cumsum(clauses.main)))[starts])
    # If names come first, a code at the end is the seller's own. Otherwise it is likely to be a model.
    is_code = filler.code & (not clauses.name_comes_last and len(filler.code) >= LEAST_TO_CHECK)
    may_end = ~(is_code | filler.small)
    for number in np.flatnonzero(lengths <= MAX_SHORT_TERMS):
        wording = filler.wording[starts[number] : starts[number] + lengths[number]]
        if not clauses.name_comes_last:  # what follows a size may depend on it, as "years" does in "2-5 years"
            wording = wording & (np.cumsum(filler.size[starts[number] :][: len(wording)] & ~wording) == 0)
        places = starts[number] + np.flatnonzero(wording)
        ends = np.flatnonzero(may_end[places])
        is_clean = not filler.misspelt[places].any() and np.diff(clauses.counts.terms[places]).all()
        if is_clean and (len(ends) > 1 or (len(ends) and lengths[number] == 1)):
            yield places[: ends[-1] + 1]


def _categories(weights: Mapping[str, float]) -> tuple[str, ...]:
    """Return the `MAX_CATEGORIES` categories of greatest weight, each followed by the names in its path."""
    heaviest = sorted(weights, key=lambda name: (-weights[name], name))
    return _with_levels(tuple(islice(filter(None, heaviest), MAX_CATEGORIES)))


@lru_cache(maxsize=1 << 14)
def _with_levels(categories: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for category in categories for name in (category, *levels(category))))
