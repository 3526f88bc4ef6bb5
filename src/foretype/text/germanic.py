"""German and Dutch support: "jacke" finds Winterjacke as a word, and "muesli" finds Müsli."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from foretype.text.dictionary import words_of
from foretype.text.languages import Language, Reading

_WORDS = re.compile(r"[^\W_]+").finditer
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_LINKS = ("", "s", "n", "en", "e", "es")  # what may stand between the parts, like the s in Arbeitshose
# A compound's last part has at least four letters, or is one of these. Many shorter entries are not real words.
_SHORT_PARTS = frozenset("öl tür hut tee uhr set rad bad eis box jas tas bed pan kom zak mes pak".split())  # noqa: SIM905
_SUFFIXES = re.compile(
    "(?:schaft|schap|lich|lijk|chen|heit|heid|keit|ling|los|loos|haft|baar|ende?|ieren|eren)(?:e[nrsm]?)?"
)


class German(Language):
    """Starts a word at each part of a compound, and adds a reading with the umlauts spelt out."""

    code = "de"

    def word_starts(self, text: str) -> Collection[int]:
        inside = (word.start() + at for word in _WORDS(text) for at in _cuts(word[0].lower(), self.code))
        return [*super().word_starts(text), *inside]

    def readings(self, text: str, given: Sequence[str]) -> Sequence[Reading]:
        spelt_out = {}
        for word in () if text.isascii() else _WORDS(text):
            lower = word[0].lower()
            for start, end in pairwise((0, *_cuts(lower, self.code), len(lower))):
                if (other := lower[start:end].translate(_SPELT_OUT)) != lower[start:end]:
                    spelt_out[word.start() + start] = other
        return [spelt_out, *given] if spelt_out else given


class Dutch(German):
    """Does as `German` does, with the Dutch dictionary."""

    code = "nl"


@lru_cache(maxsize=1 << 16)
def _cuts(word: str, language: str) -> tuple[int, ...]:
    """Return the offsets at which the later parts of a compound start. The last part is taken as long as it can be."""
    known = words_of(language)
    for at in range(3, len(word) - 1 if len(word) <= 60 else 0):
        head, tail = word[:at], word[at:]
        if tail not in _SHORT_PARTS and (len(tail) < 4 or tail not in known or _SUFFIXES.fullmatch(tail)):
            continue
        for stem in (head.removesuffix(link) for link in _LINKS):
            if stem in _SHORT_PARTS or (len(stem) > 3 and (stem in known or _cuts(stem, language))):
                return *_cuts(stem, language), at, *(at + each for each in _cuts(tail, language))
    return ()
