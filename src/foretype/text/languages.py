"""Language codes."""

import re

_CODE = re.compile("([a-z]{2,3})([-_][a-z0-9]+)*")


def language_code(language: str | None) -> str | None:
    """The language of a tag such as "vi" or "zh-TW"."""
    if not language:
        return None
    tag = _CODE.fullmatch(language.lower())
    if tag is None:
        raise ValueError(f"{language!r} is not a language code. Use one such as vi, ja, zh or en.")
    return tag[1]
