"""Corrects text that was typed with the wrong keyboard layout active.

For example, "шзрщту" means iphone, "yjen,er" means ноутбук, and "rkqkd" means 가방.
"""

import re
from collections.abc import Callable, Sequence

from foretype.text._fold import key

Layout = dict[int, str]

_RUSSIAN = dict(
    zip("`qwertyuiop[]asdfghjkl;'zxcvbnm,.~{}:\"<>", "ёйцукенгшщзхъфывапролджэячсмитьбюЁХЪЖЭБЮ", strict=True)
)
_RUSSIAN |= {latin.upper(): letter.upper() for latin, letter in _RUSSIAN.items() if latin.isalpha()}
_KOREAN = dict(zip("qwertyuiopasdfghjklzxcvbnm", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ", strict=True))
_KOREAN_SHIFTED = dict(zip("QWERTOP", "ㅃㅉㄸㄲㅆㅒㅖ", strict=True))

_TO_RUSSIAN = {ord(latin): letter for latin, letter in _RUSSIAN.items()}
_TO_KOREAN = {ord(each): jamo for latin, jamo in _KOREAN.items() for each in (latin, latin.upper())} | {
    ord(latin): jamo for latin, jamo in _KOREAN_SHIFTED.items()
}
_TO_LATIN = {ord(other): latin for layout in (_RUSSIAN, _KOREAN, _KOREAN_SHIFTED) for latin, other in layout.items()}

_CYRILLIC_OR_HANGUL = re.compile("[А-яЁё\u1100-\u11ffㄱ-ㅣ가-힣]")
_HANGUL = re.compile("[\u1100-\u11ffㄱ-ㅣ가-힣]+")


def layouts_for(has_words_from: Callable[[int, int], bool]) -> list[Layout]:
    """Return the keyboard layouts to try on Latin input: Russian or Korean, if the index has words in that script."""
    scripts = ((_TO_RUSSIAN, "а", "я"), (_TO_KOREAN, "ㄱ", "ㅣ"))
    return [layout for layout, first, last in scripts if has_words_from(ord(first), ord(last))]


def retyped(typed: str, layouts: Sequence[Layout]) -> list[str]:
    """Return what the same keystrokes would have produced on other layouts.

    ASCII input is converted to each of `layouts`. Cyrillic or Hangul input is converted to the Latin layout.
    """
    if typed.isascii():
        return [typed.translate(layout) for layout in layouts]
    if _CYRILLIC_OR_HANGUL.search(typed):
        return [_HANGUL.sub(lambda run: key(run[0]), typed).translate(_TO_LATIN)]
    return []
