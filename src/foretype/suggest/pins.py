"""Puts pinned phrases in their places."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from foretype.index import Index
from foretype.rules.rule import Rule
from foretype.suggest.listed import Copied, Listed
from foretype.text import identity

MAX_TRIGGERS = 20  # that one input brings up


class Pins:
    def __init__(
        self,
        active: Sequence[Rule],
        triggers: Index,
        stored: Mapping[str, dict[str, Any]],
        look_up: Callable[[str], Listed | None],
    ) -> None:
        self._triggers = triggers
        self._by_trigger: dict[str, list[tuple[Rule, Copied]]] = {}
        for pin in active:
            known = look_up(pin.text)
            data = ((known.data if known else stored.get(identity(pin.text))) or {}) | (
                {"url": pin.url} if pin.url else {}
            )
            shown = Copied(
                pin.text, "prefix", [], known.score if known else 0, "pin", bool(known and known.trending), data or None
            )
            self._by_trigger.setdefault(identity(pin.trigger), []).append((pin, shown))

    def place(self, typed: str, found: Sequence[Listed], limit: int, category: str | None) -> Sequence[Listed]:
        if typed.strip():
            hits = self._triggers.finder.suggest(typed, MAX_TRIGGERS, None, None, None, False)
            if not hits:
                return found
            brought = [(hit, *each) for hit in hits for each in self._by_trigger.get(identity(hit.text), ())]
            chosen = [
                (pin, replace(shown, match=hit.match, highlights=hit.highlights) if hit.text == pin.text else shown)
                for hit, pin, shown in brought
                if pin.typed is None or hit.match == "prefix"
            ]
        else:
            chosen = self._by_trigger.get("", [])
        if not chosen:
            return found

        # Of two pins for one place, the later made has it, and the other comes next.
        pinned: dict[str, tuple[Rule, Copied]] = {}
        for pin, shown in sorted(chosen, key=lambda each: (each[0].position, -each[0].id)):
            if identity(pin.category or "") == identity(category or "") and pin.position <= limit:
                pinned.setdefault(identity(pin.text), (pin, shown))
        natural = {identity(each.text): each for each in found}
        listed, place = [each for name, each in natural.items() if name not in pinned], -1
        for name, (pin, shown) in pinned.items():
            if name in natural and natural[name].text == shown.text:
                shown = replace(shown, match=natural[name].match, highlights=natural[name].highlights)
            place = max(place + 1, pin.position - 1)
            listed.insert(place, shown)
        return listed[:limit]
