from typing import Any

from numpy.typing import NDArray

from foretype.index.format import Column

LAST: int
FIRST: int
TOKEN_FLAG_BITS: int
STARTS: int
FINAL: int
READS: int
STRICT: int
FAN: int
FIRST_HAN: int
BANDS: int
PADDING: int
TRENDING_TRAIT: int
SOURCE_SHIFT: int
APPROVED_TRAIT: int
MINOR_TRAIT: int
UNNAMED_TRAIT: int

class Tables:
    position_bits: int
    def __init__(self, columns: dict[str, Column]) -> None: ...
    def scope(self, category: bytes) -> int | None: ...
    def category(self, scope: int) -> str: ...
    def category_count(self) -> int: ...
    def read_variants(self) -> dict[int, int]: ...
    def read_notes(self) -> bytes: ...

def pack(values: NDArray[Any], width: int) -> bytes: ...
