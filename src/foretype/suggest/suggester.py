"""One collection's answer to a keystroke: base and fresh, less what is blocked, with the pins in place."""

import time
from collections.abc import Sequence
from unicodedata import east_asian_width

from foretype.index import Index, Screen, Suggestion
from foretype.publish.follower import Served
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import Rule
from foretype.suggest.pins import Listed, Pins
from foretype.text import identity


class Suggester:
    def __init__(
        self,
        served: Served,
        min_chars: int,
        screening_seconds: float = float("inf"),
        earlier: "Suggester | None" = None,
    ) -> None:
        """A search may spend `screening_seconds` on phrases that it hasn't screened before; then its list is cut short.

        What the `earlier` suggester has worked out is kept, where it still holds.
        """
        self._served, self._min_chars = served, min_chars
        self._base, self._fresh = served.base, served.fresh
        rules = served.rules
        same_rules = earlier if earlier and earlier._served.rules.digest == rules.digest else None
        self.blocklist: Blocklist = same_rules.blocklist if same_rules else Blocklist(rules.screening, rules.han_forms)
        blocking = self.blocklist.blocking
        # Input that has a blocked word is not misspelt: its phrases are gone.
        self._is_futile = (lambda typed: blocking(identity(typed))) if rules.screening else None

        def screen(index: Index | None, built_under: str) -> Screen | None:
            if index is None or not rules.screening or built_under == rules.digest:
                return None
            return index.screen(lambda text: blocking(identity(text)) is None, screening_seconds)

        self._base_screen: Screen | None = (
            same_rules._base_screen
            if same_rules and same_rules._base is served.base
            else screen(served.base, served.snapshot.rules)
        )
        self._fresh_screen = screen(served.fresh, served.fresh_entry.rules if served.fresh_entry else "")
        self._screens = [each for each in (self._base_screen, self._fresh_screen) if each is not None]

        self._active_pins = self._pins_now()
        allowed = [pin for pin in self._active_pins if not self.blocklist.blocking(identity(pin.text))]
        self._pins = Pins(allowed, Index(rules.pin_index), self._look_up) if allowed else None

    def suggest(self, typed: str, limit: int, category: str | None) -> Sequence[Listed]:
        for screen in self._screens:
            screen.begin()
        if self._min_chars > 1 and self._too_short(typed.strip()):
            return []
        if self._fresh is None:
            found = self._base.suggest(typed, limit, category, accept=self._base_screen, is_futile=self._is_futile)
        else:
            found = self._fresh.suggest_over(
                self._base, typed, limit, category, self._fresh_screen, self._base_screen, self._is_futile
            )
        return self._pins.place(typed, found, limit, category) if self._pins else found

    @property
    def was_cut_short(self) -> bool:
        """Of the last list. It is right as far as it goes, and should not be cached."""
        return bool(self._screens) and any(screen.ran_out for screen in self._screens)

    def is_current(self, served: Served) -> bool:
        """False once anything else is published, or a pin has started or ended."""
        return served is self._served and self._pins_now() == self._active_pins

    def _pins_now(self) -> list[Rule]:
        now = time.time()
        return [pin for pin in self._served.rules.pins if pin.is_active(now)]

    def _look_up(self, text: str) -> Suggestion | None:
        same_key = (each for index in (self._fresh, self._base) if index for each in index.same_key(text))
        return next((each for each in same_key if identity(each.text) == identity(text)), None)

    def _too_short(self, typed: str) -> bool:
        """The empty box is never too short."""
        return 0 < sum(1 + (east_asian_width(char) in "WH") for char in typed[: self._min_chars]) < self._min_chars
