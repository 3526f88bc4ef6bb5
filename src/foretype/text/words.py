"""Whole words of an identity, for rules and for vouching. Accents stay, unlike in keys."""

from foretype.text.characters import Kind, pieces

_UNSPACED_SCRIPTS = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF))  # Thai, Lao, Burmese, Khmer


class _Spacing(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        kinds = {kind for kind, _ in pieces(char)}
        if Kind.IDEOGRAPH in kinds or any(first <= code <= last for first, last in _UNSPACED_SCRIPTS):
            spacing = f" {char} "
        else:
            spacing = " " if kinds and min(kinds) > Kind.ACCENT else char
        self[code] = spacing
        return spacing


_SPACING = _Spacing()


def spaced(identity: str) -> str:
    """Each word between single spaces. In a script that has no spaces, each character is a word."""
    return f" {' '.join(identity.translate(_SPACING).split())} "
