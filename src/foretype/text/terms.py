"""Cuts a product's title into *terms*, which are its words without the punctuation around them.

    "[SALE] Drill, 18-Volt (Red)"  ->  SALE | Drill | 18-Volt | Red

Each bar is a *break*, which ends a clause of the title. A hyphen or a slash stays inside its term, and so does any
punctuation between digits, as in 1,5.
"""

import re
from itertools import groupby

BREAK = ""  # stands for a break in a list of terms
LETTERS_MEET_DIGITS = re.compile(r"(?<=\d)(?=[^\W\d_])|(?<=[^\W\d_])(?=\d)")

_MARKS = r",;:|()\[\]{}【】（）「」『』、，。：；！？!?_•·*~“”«»<>=–—"
_CUTS = re.compile(
    f"(?<![\\d{_MARKS}])[{_MARKS}]+|[{_MARKS}]+(?![\\d{_MARKS}])|([\U0001f000-\U0001faff\u2600-\u27bf]+)"
)
_PLUS = re.compile(r"(?<=[^\W\d]{2})\+(?=[^\W\d]{2})")  # as in Black+Decker, but not in C++
_EDGES = "-‐‑/\\.'’‘`´\"″”™®©℠@^$€£…"
_BREAKING_EDGES = tuple("-‐‑/")
_LONGEST_ABBREVIATION = 4  # a full stop after a longer word ends a clause, and one after "ft" or "1-gal" does not


def terms_of(chunk: str) -> list[str]:
    """Return the terms of a text that has no spaces, with `BREAK` wherever a clause ends.

    >>> terms_of("(red,blue)"), terms_of("ft."), terms_of("-")
    (['', 'red', '', 'blue', ''], ['ft'], [''])
    """
    if chunk.isalnum():
        return [chunk]
    if "+" in chunk and len(sides := _PLUS.split(chunk)) > 1:
        return [term for side in sides for term in ("+", *terms_of(side))][1:]
    found: list[str] = []
    for at, piece in enumerate(_CUTS.split(chunk)):
        term = (piece or "").strip(_EDGES)
        if at % 2 or term == "+":  # a cut. An emoji or a lone plus sign is a break, but can be typed too.
            found += [BREAK, term, BREAK]
        elif piece:
            ends_sentence = piece[-1] == "." and len(term.rpartition("-")[2]) > _LONGEST_ABBREVIATION
            ends_clause = ends_sentence or piece.endswith(_BREAKING_EDGES)
            found += [*[BREAK] * piece.startswith(_BREAKING_EDGES), *[term] * bool(term), *[BREAK] * ends_clause]
    return [term for at, term in enumerate(found) if term or not at or found[at - 1]]


def clauses(text: str) -> list[list[str]]:
    """Return the terms of each clause of a text.

    >>> clauses("drill, 18-volt (dark red)")
    [['drill'], ['18-volt'], ['dark', 'red']]
    """
    terms = (term for chunk in text.split() for term in terms_of(chunk))
    return [list(clause) for is_clause, clause in groupby(terms, bool) if is_clause]
