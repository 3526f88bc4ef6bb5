"""Vietnamese input methods left off, or left on.

Off, their keystrokes arrive raw: ddieenj in Telex and d9ie65n in VNI are both điện.
On, Telex mangles English: macbook becomes macbôk, and samsung becomes sámung.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from unicodedata import normalize

from foretype.text.vietnamese import TONES

MAX_WORD_LENGTH = 20
MAX_UNMANGLINGS = 24

_CIRCUMFLEX, _BREVE, _HORN, _STROKE = "\u0302", "\u0306", "\u031b", "\u0335"
_VOWELS = "aeiouy"
_TONE_KEYS = dict(zip("sfrxjz123450", [*TONES, "", *TONES, ""], strict=True))
_KEY_OF_TONE = dict(zip(TONES, "sfrxj", strict=True))
# For each key that changes a letter typed earlier: the letters that it changes, and the mark that each gets.
_SHAPE_KEYS = {
    **{vowel: {vowel: _CIRCUMFLEX} for vowel in "aeo"},
    "w": {"a": _BREVE, "o": _HORN, "u": _HORN},
    "d": {"d": _STROKE},
    "6": dict.fromkeys("aeo", _CIRCUMFLEX),
    "7": dict.fromkeys("ou", _HORN),
    "8": {"a": _BREVE},
    "9": {"d": _STROKE},
}
_SYLLABLE_SO_FAR = re.compile("(ngh?|[cgknpt]h|tr|[bcdghklmnpqrstvx])?([aeiouy]{1,4}(ch|n[gh]|[cmnpt])?)?")
_RUN = re.compile(r"[^\W\d_][^\W_]*")
_LETTER = re.compile("([^\u0300-\u036f])([\u0300-\u036f]*)")


@lru_cache(maxsize=4096)
def respellings(word: str) -> list[str]:
    """What else the keystrokes behind one word could have been meant to give."""
    if len(word) > MAX_WORD_LENGTH:
        return []
    word = normalize("NFC", word.lower())
    composed = _RUN.sub(lambda run: _compose(_letters(run[0])) or run[0].replace("dd", "đ"), word)
    found = [composed, *islice(_unmangled(_letters(word)), MAX_UNMANGLINGS)]
    return [each for each in dict.fromkeys(found) if each != word]


def _letters(word: str) -> list[tuple[str, str]]:
    """Each base letter, with its marks."""
    return _LETTER.findall(normalize("NFD", word).replace("đ", "d" + _STROKE))


def _compose(keys: list[tuple[str, str]]) -> str | None:
    """What an input method would have made of these keys, if that is Vietnamese."""
    bases: list[str] = []
    marks: list[str] = []
    tone = ""
    for key, mark in keys:
        if key in _TONE_KEYS and any(base in _VOWELS for base in bases):
            tone = _TONE_KEYS[key]
        elif mark or not _reshape(bases, marks, key):
            bases.append("u" if key == "w" else key)
            marks.append(_HORN if key == "w" else mark)
    if not _SYLLABLE_SO_FAR.fullmatch("".join(bases)):
        return None
    if tone:  # on any vowel: matching takes a tone to belong to its syllable
        marks[max(at for at, base in enumerate(bases) if base in _VOWELS)] += tone
    return normalize("NFC", "".join(map(str.__add__, bases, marks)).replace("d" + _STROKE, "đ"))


def _reshape(bases: list[str], marks: list[str], key: str) -> bool:
    changes = _SHAPE_KEYS.get(key, {})
    places = [at for at, base in enumerate(bases) if base in changes and bases[at - 1 : at + 1] != ["q", "u"]]
    letters = "".join(bases[at] for at in places)
    if key in "w7" and letters.startswith("uo"):  # one key gives ươ both of its horns
        places = places[:2]
    else:
        places = places[:1] if letters.startswith("u") else places[-1:]
    if key == "o" and "".join(bases).endswith(("oa", "oe")):  # ngoao, ngoeo
        return False
    for at in places:
        marks[at] = changes[bases[at]]
    return bool(places)


def _unmangled(letters: list[tuple[str, str]]) -> Iterator[str]:
    """Each way to put back the keys that became marks. A key was typed after its letter, soonest first."""
    keys = []
    for at, (base, marks) in enumerate(letters):
        for mark in marks:
            if mark in _KEY_OF_TONE:  # it moves as the word grows, so it may have been typed after any vowel
                first_vowel = next((place for place, (each, _) in enumerate(letters) if each in _VOWELS), at)
                keys.append((first_vowel, _KEY_OF_TONE[mark]))
            elif mark in (_CIRCUMFLEX, _STROKE, _BREVE, _HORN):
                keys.append((at, "w" if mark in (_BREVE, _HORN) else base))
    if not keys or len(keys) > 3:
        return
    bases = [base for base, _ in letters]
    lone_w = [at for at, (base, marks) in enumerate(letters) if base == "u" and _HORN in marks]
    if lone_w:  # w alone gives ư
        yield from _inserted(
            [*bases[: lone_w[0]], "w", *bases[lone_w[0] + 1 :]], [k for k in keys if k != (lone_w[0], "w")]
        )
    yield from _inserted(bases, keys)


def _inserted(slots: list[str], keys: list[tuple[int, str]]) -> Iterator[str]:
    if not keys:
        yield "".join(slots)
        return
    (after, key), *rest = sorted(keys, key=lambda each: each[1] in _KEY_OF_TONE.values())
    for at in range(after, len(slots)):
        yield from _inserted([*slots[:at], slots[at] + key, *slots[at + 1 :]], rest)
