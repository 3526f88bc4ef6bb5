from array import array

from foretype.index._tables import Tables

def write_trie(tables: Tables, bounds: list[int]) -> tuple[array[int], array[int], bytearray, array[int]]: ...
