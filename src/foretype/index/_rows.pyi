from array import array

import numpy as np
from numpy.typing import NDArray

from foretype.index._tables import Tables

class Rows:
    tokens: array[int]
    def add_phrase(self, text: str) -> int: ...
    def finish(self) -> tuple[dict[str, array[int]], bytearray]: ...

def write_accent_masks(tables: Tables, masks: NDArray[np.uint64]) -> None: ...
