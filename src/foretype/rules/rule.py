"""The kinds of rule that an owner can make, and the `RuleSet` in which rules are published to readers.

A rule is stored as JSON, in which `action` names its kind: `{"action": "boost", "text": "lamp", "factor": 2.0}`.
"""

from typing import Any, ClassVar, Literal, get_args

import msgspec

from foretype.text import identity

Action = Literal["block", "allow", "pin", "boost", "spell", "synonym", "redirect", "apart"]
Mode = Literal["word", "exact", "contains", "regex"]

EVERY_COLLECTION = "*"


class BaseRule(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, tag_field="action", tag=str.lower):
    """The fields that every kind of rule has. `id` and `collection` are set when the rule is stored."""

    action: ClassVar[Action]
    text: str
    id: int = 0
    collection: str = ""

    @property
    def subject(self) -> tuple[object, ...]:
        """Return the values that identify this rule. A new rule replaces a stored rule that has the same subject."""
        return self.collection, self.action, identity(self.text)


class Block(BaseRule, frozen=True):
    """A rule that stops phrases from being suggested if they match `text`. `mode` says how they must match."""

    action: ClassVar[Action] = "block"
    mode: Mode = "word"

    @property
    def subject(self) -> tuple[object, ...]:
        return self.collection, self.action, self.mode, self.text if self.mode == "regex" else identity(self.text)


class Allow(BaseRule, frozen=True):
    """An exception to the blocks. A block is ignored where the text that it matches is inside the allowed words.

    For example, allowing "glue gun" lets that phrase be shown although "gun" is blocked.
    """

    action: ClassVar[Action] = "allow"
    mode: ClassVar[Mode] = "word"


class Boost(BaseRule, frozen=True):
    """A rule that multiplies a phrase's score by `factor`."""

    action: ClassVar[Action] = "boost"
    factor: float = 1


class Spell(BaseRule, frozen=True):
    """A rule that sets a phrase's spelling. If `text` is "iPhone", the phrase "iphone" is shown as "iPhone"."""

    action: ClassVar[Action] = "spell"


class Synonym(BaseRule, frozen=True):
    """A rule that makes typing `text`, or any of `others`, find the rest too. If `one_way`, only typing `text` does."""

    action: ClassVar[Action] = "synonym"
    others: tuple[str, ...] = ()
    one_way: bool = False

    @property
    def subject(self) -> tuple[object, ...]:
        texts = frozenset(map(identity, (self.text, *self.others)))
        return self.collection, self.action, texts, self.one_way and identity(self.text)


class Apart(BaseRule, frozen=True):
    """A rule that stops the phrase `text`, and those in `others`, from being merged with one another as variants."""

    action: ClassVar[Action] = "apart"
    others: tuple[str, ...] = ()

    @property
    def identities(self) -> frozenset[str]:
        return frozenset(map(identity, (self.text, *self.others)))

    @property
    def subject(self) -> tuple[object, ...]:
        return self.collection, self.action, self.identities


class TimedRule(BaseRule, frozen=True, kw_only=True):
    """A rule that may have a `start` and an `end`, as Unix times."""

    start: float | None = None
    end: float | None = None

    def is_active(self, now: float) -> bool:
        return (self.start is None or self.start <= now) and (self.end is None or now < self.end)


class Redirect(TimedRule, frozen=True):
    """A rule that sends a visitor who submits the search `text` to `url`."""

    action: ClassVar[Action] = "redirect"
    url: str = ""

    @property
    def subject(self) -> tuple[object, ...]:
        return self.collection, self.action, identity(self.text), self.start


class Pin(TimedRule, frozen=True):
    """A rule that puts a phrase at a fixed position in the list."""

    action: ClassVar[Action] = "pin"
    # `typed` is the input for which the pin is shown. "" means the empty search box, and None means any input that
    # matches the pin's own text.
    typed: str | None = None
    position: int = 1
    category: str | None = None
    url: str | None = None

    @property
    def subject(self) -> tuple[object, ...]:
        typed = self.typed and identity(self.typed)
        return self.collection, self.action, identity(self.text), typed, self.category, self.start

    @property
    def trigger(self) -> str:
        """Return the text that the input must match for the pin to be shown."""
        return self.text if self.typed is None else self.typed


Rule = Block | Allow | Boost | Spell | Pin | Synonym | Redirect | Apart
KINDS: dict[Action, type[Rule]] = {kind.action: kind for kind in get_args(Rule)}


class RuleSet(msgspec.Struct, frozen=True):
    """The rules that readers apply while they answer a keystroke.

    Boosts, spellings and `Apart` rules are left out, because they are applied when an index is built.
    """

    screening: list[Block | Allow] = []
    # A Han character can have variants, such as its simplified and traditional forms. For the characters in the blocks
    # and allows, this maps each variant's code point to one common code point, so that a rule matches every variant.
    # Readers then need not load the full table of variants.
    han_forms: dict[int, int] = {}
    # This is a hash of the blocks and allows. An index that was built under the same hash has no blocked phrase, so
    # readers need not check its suggestions.
    digest: str = ""
    pins: list[Pin] = []
    pin_index: bytes = b""  # an index of the pins' triggers, which is searched to find the pins for an input
    # This maps each pinned phrase's identity to the phrase's data, such as its URL. A reader uses this copy of the data
    # if it can't look the phrase up in a local index.
    pin_data: dict[str, dict[str, Any]] = {}
    # These are the catalogue's model numbers and barcodes that look like phone or card numbers, encoded as in
    # `KnownNumbers.packed`. Without this list, readers would drop searches for these numbers as personal data.
    numbers: bytes = b""
    synonyms: list[Synonym] = []
    redirects: list[Redirect] = []
    # The digests (see `long_texts.digest`) of the phrases that are erased, rejected or flagged, which must not be
    # composed.
    withheld: list[int] = []
    # Whether a request needs a key. This is published with the rules, so a reader can't have the phrases without it.
    private: bool = False
