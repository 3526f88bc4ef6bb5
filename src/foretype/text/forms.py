"""Display and identity: the forms of a phrase that keep its accents."""

import re
from functools import lru_cache
from unicodedata import normalize

from foretype.text.vietnamese import settle_tones

# Control characters that are not white space, and marks that only steer layout or an editor.
_UNPRINTABLE = "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\ufeff"

# ™ and ® are here because NFKC would glue "TM" to the word before it.
INVISIBLE = re.compile(
    f"[{_UNPRINTABLE}\xad\u034f\u061c\u0640\u115f\u1160\u180b-\u180f\u200c-\u200f\u2060-\u206f\u3164\uffa0"
    "\ufe00-\ufe0f\U000e0000-\U000e0fff™®℠]"
)
LOOK_ALIKES = str.maketrans(
    dict.fromkeys("’‘‛ʼʻ`´′", "'")
    | dict.fromkeys("“”„‟″", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("⁄∕", "/")
    | dict.fromkeys("ÐðƉɖ", "đ")
)

_unprintable = re.compile(f"\x1b\\[[0-9;]*m|[{_UNPRINTABLE}]")  # a terminal's colour codes go whole


def display(text: str) -> str:
    """The text as it is shown: NFC, with spaces collapsed and nothing that could steer a terminal."""
    if not text.isprintable() or "  " in text:
        text = " ".join(_unprintable.sub("", text).split())
    return normalize("NFC", text.strip())


def identity(text: str) -> str:
    """What two spellings of one phrase have in common. Accents stay: bàn and bán are two phrases."""
    if text.isascii() and text.isprintable():
        return " ".join(text.lower().replace("`", "'").split())
    return " ".join(filter(None, map(_word_identity, text.split())))


@lru_cache(maxsize=1 << 16)
def _word_identity(word: str) -> str:
    # Look-alikes go first too, because NFKC splits ´ into a space and an accent.
    word = normalize("NFKC", INVISIBLE.sub("", word).translate(LOOK_ALIKES))
    word = normalize("NFKC", word.casefold().replace("i\u0307", "i")).translate(LOOK_ALIKES)
    return settle_tones(" ".join(word.split()))
