"""Hangul as it is typed: one jamo for each keystroke, so that 갑 is on the way to 가방."""

from unicodedata import lookup, name

_TWO_KEYSTROKES = {
    "ㅘ": "ㅗㅏ", "ㅙ": "ㅗㅐ", "ㅚ": "ㅗㅣ", "ㅝ": "ㅜㅓ", "ㅞ": "ㅜㅔ", "ㅟ": "ㅜㅣ", "ㅢ": "ㅡㅣ",
    "ㄳ": "ㄱㅅ", "ㄵ": "ㄴㅈ", "ㄶ": "ㄴㅎ", "ㄺ": "ㄹㄱ", "ㄻ": "ㄹㅁ", "ㄼ": "ㄹㅂ", "ㄽ": "ㄹㅅ",
    "ㄾ": "ㄹㅌ", "ㄿ": "ㄹㅍ", "ㅀ": "ㄹㅎ", "ㅄ": "ㅂㅅ",
}  # fmt: skip


def is_jamo(char: str) -> bool:
    return "\u1100" <= char <= "\u11ff"


def keystrokes(jamo: str) -> str:
    """The keys that type a conjoining jamo. A consonant is the same key at either end of a syllable."""
    try:
        letter = lookup("HANGUL LETTER " + name(jamo).split(maxsplit=2)[2])
    except KeyError:  # archaic, and on no keyboard
        return jamo
    return _TWO_KEYSTROKES.get(letter, letter)
