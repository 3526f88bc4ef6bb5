"""Inserts pinned phrases into a list of suggestions.

A pin is shown when the input matches its *trigger*, which by default is the pinned phrase itself.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from foretype.index import Index
from foretype.rules.rule import Pin
from foretype.suggest.listed import Copied, Listed
from foretype.suggest.request import Request, Result
from foretype.text import identity, key

# For one keystroke, the search for matching triggers stops once this many of them have a pin that suits the request's
# category and limit. A higher number misses fewer pins, but makes short inputs slower.
ENOUGH_TRIGGERS = 20


class Pins:
    """A collection's active pins, each ready to be shown as a suggestion.

    `triggers` is an index of the pins' triggers. `look_up` finds a pinned phrase in the served index, to get its score
    and its `data` (such as a URL or an image). If the phrase is not there, its `data` comes from `stored`, which maps
    identities to data.
    """

    def __init__(
        self,
        active: Sequence[Pin],
        triggers: Index,
        stored: Mapping[str, dict[str, Any]],
        look_up: Callable[[str], Listed | None],
    ) -> None:
        self._triggers, self.may_apply = triggers, triggers.finder.may_match
        self._by_trigger: dict[str, list[tuple[Pin, Copied]]] = {}
        for pin in active:
            known = look_up(pin.text)
            data = ((known.data if known else stored.get(identity(pin.text))) or {}) | (
                {"url": pin.url} if pin.url else {}
            )
            shown = Copied(
                pin.text, "prefix", [], known.score if known else 0, "pin", bool(known and known.trending), data or None
            )
            self._by_trigger.setdefault(identity(pin.trigger), []).append((pin, shown))
        # The index of triggers also covers pins that have ended, have not started or are blocked. This filter hides the
        # triggers that have only such pins.
        self._live = triggers.screen(lambda trigger: identity(trigger.text) in self._by_trigger, float("inf"))

    def place(self, request: Request, found: Result) -> Result:
        """Insert the pins that the input triggers into `found`, and cut the list to the request's limit."""
        if request.typed.strip():
            chosen = self._triggered(request)
        else:
            chosen = [(pin, shown) for pin, shown in self._by_trigger.get("", ()) if _fits(pin, request)]
        if not chosen:
            return found

        # If two pins want the same position, the newer pin gets it and the older one comes next.
        pinned: dict[str, tuple[Pin, Copied]] = {}
        for pin, shown in sorted(chosen, key=lambda each: (each[0].position, -each[0].id)):
            pinned.setdefault(identity(pin.text), (pin, shown))
        keys = {key(pin.text) for pin, _ in pinned.values()}  # a key is quicker to compute than an identity
        natural = {
            identity(each.text) if key(each.text) in keys else at: each for at, each in enumerate(found.suggestions)
        }
        listed, place = [each for ident, each in natural.items() if ident not in pinned], -1
        for ident, (pin, shown) in pinned.items():
            if ident in natural and natural[ident].text == shown.text:
                shown = replace(shown, match=natural[ident].match, highlights=natural[ident].highlights)
            place = max(place + 1, pin.position - 1)
            listed.insert(place, shown)
        return replace(found, suggestions=listed[: request.limit])

    def _triggered(self, request: Request) -> list[tuple[Pin, Copied]]:
        """Return the pins whose triggers match the input.

        A trigger that was set with `pin --for` must match in the `prefix` tier. Any other trigger is the pinned phrase
        itself, and may match in any of the exact tiers.

        A pin is left out if its category is not the request's, or if its position is beyond the request's limit. Such
        pins don't count towards `ENOUGH_TRIGGERS`, so they can't crowd out the pins that can be shown.
        """
        asked = ENOUGH_TRIGGERS
        while True:
            hits = self._triggers.finder.suggest(request.typed, asked, None, self._live, None, 0)
            if not hits:
                return []
            triggered = [
                (hit, pin, shown)
                for hit in hits
                for pin, shown in self._by_trigger[identity(hit.text)]
                if _fits(pin, request) and (pin.typed is None or hit.match == "prefix")
            ]
            if len(hits) < asked or len({hit.text for hit, _, _ in triggered}) >= ENOUGH_TRIGGERS:
                return [
                    (pin, replace(shown, match=hit.match, highlights=hit.highlights) if hit.text == pin.text else shown)
                    for hit, pin, shown in triggered
                ]
            asked *= 4


def _fits(pin: Pin, request: Request) -> bool:
    return pin.position <= request.limit and identity(pin.category or "") == identity(request.category or "")
