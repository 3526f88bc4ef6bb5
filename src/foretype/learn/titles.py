"""The lead of a product's title: its first words, up to the first break, without the shouting before them.

"[HOT] Áo Thun Nam Cổ Tròn - Hàng Chính Hãng"  ->  "áo thun nam cổ tròn"
"""

import re

LEAD_WORDS = 9  # more than a phrase can have, to see what follows one

_LABELS = re.compile(r"(?:[^\w\[(【{]*[\[(【{][^\])】}]*[\])】}])*[\W_]*")
_BREAK = re.compile(
    r"[,;|(\[{【!?，、。（_•]|[.:](?= |$)| [-–—+/~*] | [-–—]|[-–—] |[\U0001f000-\U0001faff\u2600-\u27bf]"
)
_QUOTES = str.maketrans("", "", "“”«»")


def lead(title: str) -> str:
    """Of a title in its display form. It ends with a space if the title went on past `LEAD_WORDS`."""
    labels = _LABELS.match(title)
    rest = (title[labels.end() :] if labels else "") or title
    first = next((part for part in _BREAK.split(rest[:300], 3) if part.strip()), "")
    words = first.lower().translate(_QUOTES).split()
    return " ".join(words[:LEAD_WORDS]) + " " * (len(words) > LEAD_WORDS)


def opening(lead: str) -> str:
    return " ".join(lead.split(" ", 2)[:2])


def segments(title: str) -> list[list[str]]:
    """The words between each two breaks."""
    return [
        words for part in _BREAK.split(title.lower().translate(_QUOTES)) if (words := part.strip(")]}】） ").split())
    ]
