"""Vietnamese syllables. A tone belongs to the syllable, not to one vowel: khóa and khoá are one word."""

import re
from unicodedata import normalize

TONES = "\u0301\u0300\u0309\u0303\u0323"  # sắc, huyền, hỏi, ngã, nặng

# On letters without accents. The u of qu and the i of gi belong to the consonant.
_SYLLABLE = re.compile(
    "(?P<onset>qu|gi|ngh?|[cgknpt]h|tr|[bcdghklmnprstvx])?"
    "(?P<vowels>[iy]eu|oa[ioy]|oeo|uay|uo[iu]|uy[aeu]|a[iouy]|e[ou]|i[aeu]|o[aeio]|u[aeiouy]|ye|[aeiouy])"
    "(?P<coda>ch|n[gh]|[cmnpt])?"
)
_TONE = re.compile(f"[{TONES}]")
_WORD = re.compile("[a-zđ\u0300-\u036f]+")
_LETTER = re.compile("[a-zđ][\u0300-\u036f]*")


def tone_span(letters: str) -> tuple[int, int]:
    """The letters of a folded syllable on which people put its tone; (0, 0) if it is not a syllable."""
    syllable = _SYLLABLE.fullmatch(letters)
    if syllable is None:
        return 0, 0
    start, end = syllable.span("vowels")
    return start - (syllable["onset"] in ("qu", "gi")), end


def settle_tones(text: str) -> str:
    """Move each syllable's tone to its standard place. The text is in lower case and NFC."""
    decomposed = normalize("NFD", text)
    if not _TONE.search(decomposed):
        return text
    return normalize("NFC", _WORD.sub(_settle, decomposed))


def _settle(word: re.Match[str]) -> str:
    tones = _TONE.findall(word[0])
    letters: list[str] = _LETTER.findall(_TONE.sub("", word[0]))
    bare = "".join(letter[0] for letter in letters).replace("đ", "d")
    syllable = _SYLLABLE.fullmatch(bare)
    if len(tones) != 1 or syllable is None or "".join(letters) != _TONE.sub("", word[0]):
        return word[0]
    # A mark on a consonant, as in Polish koń, is not a tone.
    if word[0][: word[0].index(tones[0])].rstrip("\u0302\u0306\u031b")[-1:] not in tuple("aeiouy"):
        return word[0]
    start, end = syllable.span("vowels")
    shaped = [at for at in range(start, end) if len(letters[at]) > 1]
    if shaped:
        place = shaped[-1]
    elif syllable["coda"] or syllable["vowels"] in ("oa", "oe", "uy"):
        place = end - 1
    else:
        place = max(start, end - 2)
    letters[place] += tones[0]
    return "".join(letters)
