"""Decides how much of a list composed suggestions may fill, and puts them into it.

A match with a catalogue phrase is *weak* if the phrase is minor (see `Suggestion.minor`), or if it doesn't start with
the input. A weak match is ranked as if it had been composed, so "wood cl" gives "wood closet" before "everbilt wood
clothespins". But the best two phrases that have a single typed word further in are not weak, so "drill" gives "hammer
drill".
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from foretype.index import Suggestion
from foretype.suggest.listed import Copied, Listed
from foretype.text.inflection import stem
from foretype.text.likeness import likeness

FURTHER_IN = 2  # if one word is typed, this many phrases that have it further in are not weak
BEFORE_WEAK = 4  # this many composed suggestions come before the weak matches
WEAK_KEPT = 2  # this many weak matches come before the rest of the composed suggestions
# Further weak matches only fill a list up to the first length. Those that don't start with the input are kept only in a
# list that is shorter than the second. But if names come last, any room that is left goes to those that end as the best
# suggestion does, because they are kinds of that thing: "juno jacket" is a "jacket".
FILLED_TO, SHORT = 6, 3


def firm(typed: str, found: Sequence[Listed]) -> list[Listed]:
    """Return the matches that are not weak."""
    kept, further_in = list[Listed](), 0 if " " in typed else FURTHER_IN
    for each in found:
        if type(each) is Suggestion and each.source == "catalogue":
            further_in -= each.tier > 0
            if each.minor or (each.tier and further_in < 0):
                continue
        kept.append(each)
    return kept


def with_composed(
    typed: str, found: Sequence[Listed], composed: Sequence[Listed], limit: int, name_comes_last: bool
) -> Sequence[Listed]:
    kept = firm(typed, found)
    if len(kept) == len(found):
        return [*found, *composed][:limit]
    if len(composed) < BEFORE_WEAK:  # few products match, so their own titles are the best suggestions
        kept = [each for at, each in enumerate(found) if (not each.tier and at < FILLED_TO - 1) or each in kept]
        alike = {likeness(each.text) for each in kept}
        composed = [each for each in composed if likeness(each.text) not in alike]
    taken = {likeness(each.text) for each in (*kept, *composed)}
    others = [each for each in found if likeness(each.text) not in taken]
    chosen = [each for at, each in enumerate(others) if not each.tier or (at < WEAK_KEPT and len(taken) < SHORT)]
    chosen = chosen[: max(WEAK_KEPT, FILLED_TO - len(taken))]
    if name_comes_last and others and (room := limit - len(taken) - len(chosen)) > 0:
        chosen += islice(_kinds_of((kept or composed or others)[0], others, chosen), room)
    weak = [Copied(each.text, "composed", each.highlights, 0, each.source, False, None) for each in chosen]
    rest = [*composed[:BEFORE_WEAK], *weak[:WEAK_KEPT], *composed[BEFORE_WEAK:], *weak[WEAK_KEPT:]]
    starting = {each.text: each for each in found if not each.tier}
    while rest and rest[0].text in starting:  # it would come next anyway, so it keeps its own tier
        kept.insert(sum(not each.tier for each in kept), starting[rest.pop(0).text])
    return [*kept, *rest][:limit]


def _kinds_of(best: Listed, matches: Sequence[Listed], listed: Sequence[Listed]) -> Iterator[Listed]:
    """Yield the matches that have the input further in and end as `best` does, except variants of those `listed`."""
    thing, taken = _last_word(best.text), {likeness(each.text) for each in listed}
    for each in matches:
        if each.tier and _last_word(each.text) == thing and (alike := likeness(each.text)) not in taken:
            taken.add(alike)
            yield each


def _last_word(text: str) -> str:
    return stem(text.rpartition(" ")[2])
