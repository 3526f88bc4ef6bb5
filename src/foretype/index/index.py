"""`Index`, the public class that builds, saves, opens and searches an index."""

import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

from foretype.common.files import replacing
from foretype.errors import DamagedIndexError, NewerIndexError
from foretype.index import format
from foretype.index._fallback import MOST_EDITS
from foretype.index._finder import Finder
from foretype.index._finishing import finished, has_spare
from foretype.index._hits import Screen, Suggestion, all_phrases, masked_phrases
from foretype.index._tables import Tables
from foretype.index.phrases import Phrase, PhraseSet
from foretype.index.upgrades import upgraded
from foretype.text import identity
from foretype.text.languages import language_code

WouldBeBlocked = Callable[[str], object] | None
Accept = Callable[[Suggestion], bool] | Screen


class Index:
    """An immutable set of phrases that answers a keystroke in microseconds.

    >>> index = Index.build([("áo thun nam", 900), ("thun lạnh", 5), ("áo khoác", 990)])
    >>> [(s.text, s.match) for s in index.suggest("thun")]
    [('thun lạnh', 'prefix'), ('áo thun nam', 'word')]

    Suggestions are ordered by tier, and within a tier by weight. To change an index, build a new one. Any number of
    threads may share an index, and processes that open the same file share its memory.
    """

    def __init__(self, file: bytes | bytearray | mmap.mmap) -> None:
        """Wrap the bytes of an index file, without copying them. Raise `DamagedIndexError` if they are damaged."""
        self.file = memoryview(file).toreadonly()
        version, contents, columns = format.read(self.file)
        self._length = contents.phrases
        self.columns = upgraded(version, columns)
        self._tables = Tables(self.columns)
        self.finder = Finder(self._tables, contents.phrases, contents.language, self.size)
        self.language = contents.language

    @classmethod
    def build(cls, phrases: Iterable[Phrase | tuple[str, float] | str], language: str | None = None) -> Self:
        """Build an index in memory.

        Phrases with the same identity are merged, and their weights are added. Raise `ValueError` for a phrase that
        can't be indexed, or for an unknown language code.
        """
        from foretype.index.write.builder import build  # imported late, because it loads NumPy

        language = language_code(language)
        merged = PhraseSet(
            given if isinstance(given, Phrase) else Phrase(given) if isinstance(given, str) else Phrase(*given)
            for given in phrases
        )
        return cls(build((phrase for _, phrase in merged.in_order()), language))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Check a saved index, and map it into memory. Files from all earlier releases can be opened.

        Raise `DamagedIndexError` if the file is damaged, and `NewerIndexError` if it is in the format of a later
        release.
        """
        with Path(path).open("rb") as file:
            empty = os.fstat(file.fileno()).st_size == 0
            try:
                return cls(b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            except (DamagedIndexError, NewerIndexError) as error:
                raise type(error)(f"Can't open {path}: {error}.") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to a file, atomically replacing any file that is there."""
        with replacing(Path(path)) as file:
            file.write(self.file)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Suggestion]:
        """Yield every phrase, best first."""
        return all_phrases(self._tables)

    @property
    def categories(self) -> list[str]:
        """Return the identities of all the categories in the index, sorted."""
        return [self._tables.category(scope + 1) for scope in range(self._tables.category_count())]

    @property
    def variants(self) -> dict[int, int]:
        """Return a `str.translate` table of the letters that the index replaces with others, such as 機 with 机."""
        return self._tables.read_variants()

    @property
    def has_clicks(self) -> bool:
        return "click_phrases" in self.columns and self.columns["click_phrases"].length > 0

    @property
    def size(self) -> int:
        """Return the size of the file in bytes."""
        return len(self.file)

    @property
    def checksum(self) -> int:
        return format.checksum(self.file)

    @property
    def notes(self) -> bytes:
        """Return the opaque bytes that the builder's caller stored in the file as `notes`. Searches ignore them."""
        return self._tables.read_notes()

    def suggest(
        self,
        typed: str,
        limit: int = 10,
        category: str | None = None,
        *,
        accept: Accept | None = None,
        would_be_blocked: WouldBeBlocked = None,
    ) -> list[Suggestion]:
        """Return the best `limit` suggestions for the typed text.

        A phrase is skipped if it is not in `category`, or if `accept` returns false for it. Skipped phrases don't count
        towards the limit. If nothing matches and `would_be_blocked(typed)` is true, only a short search for corrections
        is made: the input is probably not a typo, but a word whose phrases were blocked.
        """
        asked = limit + (limit > 0 and has_spare(typed))
        return list(
            finished(typed, self.finder.suggest(typed, asked, category, accept, would_be_blocked, MOST_EDITS), limit)
        )

    def starting_with(
        self, typed: str, limit: int, category: str | None, accept: Accept | None = None, under: "Index | None" = None
    ) -> list[Suggestion]:
        """Return matches of the `prefix` tier only. If `under` is a fresh index, skip the phrases that it masks."""
        return self.finder.starting_with(typed, limit, category, accept, None if under is None else under._tables)

    def masked(self, base: "Index") -> list[Suggestion]:
        """Return the phrases of `base` that this fresh index replaces or removes."""
        return masked_phrases(base._tables, self._tables)

    def screen(self, allows: Callable[[Suggestion], bool], seconds: float) -> Screen:
        """Return a filter that calls `allows` once for each phrase. Pass it as `accept`, to this index only.

        A search stops early once it has spent `seconds` in `allows`. See `Screen`.
        """
        return Screen(self._tables, allows, seconds)

    def same_key(self, text: str) -> list[Suggestion]:
        """Return the phrases that equal this text when accents and punctuation are ignored."""
        return self.finder.same_key(text)

    def get(self, text: str) -> Suggestion | None:
        """Return the phrase that has the same identity as this text, if there is one."""
        wanted = identity(text)
        return next((each for each in self.same_key(wanted) if identity(each.text) == wanted), None)
