"""Owners' regular expressions, run by RE2, whose time is linear in the text whatever the pattern."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from unicodedata import normalize

import re2

from foretype.errors import ForetypeError
from foretype.text import identity

MAX_PROGRAM_SIZE = 4000  # instructions; matching costs at most this much for each character
_JOINED = 50  # patterns that are tried as one

# An escape, a class of characters, or (captured) a run of letters or one other character beyond ASCII.
_PIECES = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|([^\W\d_]+|[^\x00-\x7f])")

_OPTIONS = re2.Options()
_OPTIONS.case_sensitive = _OPTIONS.log_errors = False
_OPTIONS.never_capture = True
_OPTIONS.max_mem = 32 << 20


def check_pattern(pattern: str) -> None:
    try:
        compiled = _compile(pattern)
        _compile(f"(?:{pattern})")
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise ForetypeError(
            f"The regex can't be used: {cause}. The syntax is RE2's, which has no look-around or back-reference."
        ) from None
    if compiled.programsize > MAX_PROGRAM_SIZE:
        raise ForetypeError("The regex is too large once its repeats are counted out. Use smaller counts, or + and *.")
    if compiled.search(""):
        raise ForetypeError("The regex matches empty text, so it would block everything. Use + instead of *.")


class Patterns:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._joined = {
            first: _compile("|".join(f"(?:{pattern})" for pattern in patterns[first : first + _JOINED]))
            for first in range(0, len(patterns), _JOINED)
        }
        self._alone: dict[int, Any] = {}

    def matches(self, text: str) -> Iterator[tuple[int, int, int]]:
        """The number of the pattern, and the start and end, of each match."""
        encoded = text.encode()
        for first, joined in self._joined.items():
            if joined.search(encoded):
                for number in range(first, min(first + _JOINED, len(self._patterns))):
                    if number not in self._alone:
                        self._alone[number] = _compile(self._patterns[number])
                    yield from ((number, match.start(), match.end()) for match in self._alone[number].finditer(text))


def _compile(pattern: str) -> Any:
    """Patterns run on identities, so their own words are made identities too: khóa is khoá, and ß is ss."""

    def literal(piece: re.Match[str]) -> str:
        return piece[0] if not piece[1] or piece[1].isascii() else str(re2.escape(identity(piece[1])) or piece[0])

    return re2.compile(_PIECES.sub(literal, normalize("NFC", pattern)), _OPTIONS)
