"""Finds the words in scripts that are written without spaces, with the dictionaries of ICU."""

import re
from collections.abc import Iterable
from itertools import pairwise

SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
UNSPACED = SOUTHEAST_ASIAN + "\u3040-\u30ff\u3400-\u9fff"  # those, kana and Han, as the inside of a character class

has_unspaced = re.compile(f"[{UNSPACED}]").search
_ANY_RUNS = re.compile(f"[{UNSPACED}]+").finditer
_SOUTHEAST_ASIAN_RUNS = re.compile(f"[{SOUTHEAST_ASIAN}]+").finditer
_INSIDE_KATAKANA = re.compile("(?<=[\u30a1-\u30ff])(?=[\u30a1-\u30ff]{1,2}(?![\u30a1-\u30ff]))").match
_NEEDLESS_SPACE = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")


def southeast_asian_starts(text: str) -> list[int]:
    """Return the offsets at which words of Thai, Lao, Burmese and Khmer start."""
    return [run.start() + at for run in _SOUTHEAST_ASIAN_RUNS(text) for at in _starts(run[0])]


def words_of(term: str) -> list[str]:
    """Cut a text that has no spaces into its words.

    >>> words_of("5g蓝牙耳机")
    ['5g', '蓝牙', '耳机']
    """
    cuts = {0, len(term)}
    for run in _ANY_RUNS(term):
        # ICU cuts an unknown katakana word into fragments, so a short final fragment stays joined to the one before.
        cuts |= {run.end(), *(run.start() + at for at in _starts(run[0]) if not _INSIDE_KATAKANA(run[0], at))}
    ordered = sorted(cuts)
    return [term[start:end] for start, end in pairwise(ordered)]


def joined(words: Iterable[str]) -> str:
    """Join words with spaces, except between two words of scripts that are written without spaces."""
    text = " ".join(words)
    return text if not has_unspaced(text) else _NEEDLESS_SPACE.sub("", text)


def _starts(run: str) -> list[int]:
    from icu4py.breakers import WordBreaker  # imported here, so that workers never load its dictionaries

    return [start for start, _ in WordBreaker(run, "und").segments()]
