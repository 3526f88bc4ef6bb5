"""`Index`: the friendly face of the builder, the file and the kernels."""

import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

from foretype.errors import DamagedIndexError
from foretype.files import replacing
from foretype.index import format
from foretype.index._hits import Screen, Suggestion, all_phrases, masked_phrases
from foretype.index._search import Search
from foretype.index._tables import Tables
from foretype.index.phrases import MAX_PHRASE_LENGTH, Phrase, PhraseSet
from foretype.index.rescue import ENOUGH, Rescue
from foretype.text import identity
from foretype.text.languages import language_code

MAX_TYPED_LENGTH = 256

Futile = Callable[[str], object] | None
Accept = Callable[[Suggestion], bool] | Screen


class Index:
    """An immutable set of phrases that answers a keystroke in microseconds.

    >>> index = Index.build([("áo thun nam", 900), ("thun lạnh", 5), ("áo khoác", 990)])
    >>> [(s.text, s.match) for s in index.suggest("thun")]
    [('thun lạnh', 'prefix'), ('áo thun nam', 'word')]

    Suggestions come in tiers, and within a tier by weight. An index can't be changed: build another. Any number of
    threads may share one, and processes that open the same file share its memory.
    """

    def __init__(self, file: bytes | bytearray | mmap.mmap) -> None:
        """Use the bytes of an index file. Raises `DamagedIndexError` unless they are whole."""
        self.file = memoryview(file).toreadonly()
        contents, columns = format.read(self.file)
        self._length = contents.phrases
        self._tables = Tables(columns)
        self._idle = [Search(self._tables)]
        self._rescue = Rescue(self._idle[0], contents.language, self.size)
        self.language = contents.language

    @classmethod
    def build(cls, phrases: Iterable[Phrase | tuple[str, float] | str], language: str | None = None) -> Self:
        """Index phrases. Spellings with one identity add up. Raises `ValueError` for one that can't be used."""
        from foretype.index.builder import build  # brings NumPy, which a reader never needs

        language = language_code(language)
        merged = PhraseSet(
            given if isinstance(given, Phrase) else Phrase(given) if isinstance(given, str) else Phrase(*given)
            for given in phrases
        )
        return cls(build((phrase for _, phrase in merged.in_order()), language))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Map a saved index, after checking it. Raises `DamagedIndexError` unless it is whole."""
        with Path(path).open("rb") as file:
            empty = os.fstat(file.fileno()).st_size == 0
            try:
                return cls(b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            except DamagedIndexError as error:
                raise DamagedIndexError(f"Can't open {path}: {error}.") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(Path(path)) as file:
            file.write(self.file)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Suggestion]:
        """Every phrase, best first."""
        return all_phrases(self._tables)

    @property
    def categories(self) -> list[str]:
        """Their identities."""
        return [self._tables.category(scope + 1) for scope in range(self._tables.category_count())]

    @property
    def variants(self) -> dict[int, int]:
        """Letters that are indexed as another."""
        return self._tables.read_variants()

    @property
    def size(self) -> int:
        """Bytes in the file."""
        return len(self.file)

    @property
    def checksum(self) -> int:
        return format.checksum(self.file)

    @property
    def notes(self) -> bytes:
        """What its builder wrote in it for later."""
        return self._tables.read_notes()

    def suggest(
        self,
        typed: str,
        limit: int = 10,
        category: str | None = None,
        *,
        accept: Accept | None = None,
        is_futile: Futile = None,
    ) -> list[Suggestion]:
        """The best `limit` phrases for what was typed, of those in `category` that `accept` returns true for.

        If nothing matches, `is_futile` is asked whether a long search for corrections would be wasted on this input.
        """
        search = self._take_search()
        found = self._begin(search, typed, limit, category, accept, None)
        if len(found) < ENOUGH and len(found) < limit and search.has_letters:
            self._rescue.fill(search, typed, found, briefly=bool(not found and is_futile and is_futile(typed)))
        self._idle.append(search)
        return found

    def suggest_over(
        self,
        base: "Index",
        typed: str,
        limit: int,
        category: str | None,
        accept: Accept | None,
        accept_base: Accept | None,
        is_futile: Futile = None,
        guess: bool = True,
    ) -> list[Suggestion]:
        """`suggest` from this index and the `base` that it was built over, as if they were one."""
        ours, theirs = self._take_search(), base._take_search()
        fresh = self._begin(ours, typed, limit, category, accept, None)
        found = base._begin(theirs, typed, limit, category, accept_base, self._tables)
        if guess and len(found) + len(fresh) < min(ENOUGH, limit):
            futile = bool(not found and not fresh and is_futile and is_futile(typed))
            if theirs.has_letters:
                base._rescue.fill(theirs, typed, found, briefly=bool(fresh) or futile)
            if ours.has_letters:
                self._rescue.fill(ours, typed, fresh, briefly=bool(found) or futile)
        self._idle.append(ours)
        base._idle.append(theirs)
        return _merged(found, fresh, limit) if fresh else found

    def suggest_exactly(
        self, typed: str, limit: int, category: str | None = None, accept: Accept | None = None
    ) -> list[Suggestion]:
        """`suggest` without the `infix` and `corrected` tiers."""
        search = self._take_search()
        found = self._begin(search, typed, limit, category, accept, None)
        self._idle.append(search)
        return found

    def starting_with(
        self, typed: str, limit: int, category: str | None, accept: Accept | None = None, under: "Index | None" = None
    ) -> list[Suggestion]:
        """The `prefix` tier alone, less what the index that this one lies `under` masks."""
        search, scope = self._take_search(), self._scope(category) if category else 0
        over = None if under is None else under._tables
        found = [] if scope is None else search.starting_with(typed, limit, scope, accept, over)
        self._idle.append(search)
        return found

    def masked(self, base: "Index") -> list[Suggestion]:
        """The phrases of its base that this index replaces or removes."""
        return masked_phrases(base._tables, self._tables)

    def screen(self, allows: Callable[[str], bool], seconds: float) -> Screen:
        """An `accept` for this index that remembers its answers."""
        return Screen(self._tables, allows, seconds)

    def same_key(self, text: str) -> list[Suggestion]:
        """The phrases that are this text, if accents and punctuation are ignored."""
        search = self._take_search()
        found = search.same_key(text)
        self._idle.append(search)
        return found

    def _take_search(self) -> Search:
        try:
            return self._idle.pop()
        except IndexError:
            return Search(self._tables)

    def _begin(
        self, search: Search, typed: str, limit: int, category: str | None, accept: Accept | None, over: Tables | None
    ) -> list[Suggestion]:
        if limit < 0:
            raise ValueError(f"The limit must be 0 or more, not {limit}.")
        scope = self._scope(category) if category else 0
        if scope is None or len(typed) > MAX_TYPED_LENGTH:
            return search.begin("", 0, 0, None, None)
        return search.begin(typed, min(limit, self._length), scope, accept, over)

    def _scope(self, category: str) -> int | None:
        if len(category) > MAX_PHRASE_LENGTH:
            return None
        return self._tables.scope(identity(category).encode(errors="surrogatepass"))


def _merged(first: list[Suggestion], second: list[Suggestion], limit: int) -> list[Suggestion]:
    """Identities are slow to find, so they are compared only where tier and score are equal."""
    merged: list[Suggestion] = []
    first, second = first[::-1], second[::-1]
    while first and second and len(merged) < limit:
        one, other = first[-1], second[-1]
        lead = other.tier - one.tier or one.score - other.score
        merged.append((first if lead > 0 or (not lead and identity(one.text) < identity(other.text)) else second).pop())
    return (merged + (first or second)[::-1])[:limit]
