"""Shows a web address without the credentials that it may have."""

from urllib.parse import urlsplit


def is_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """Return an address without its user name, its password and its query, any of which may be a credential.

    >>> without_secrets("https://ann:pw@shop.example/feed.xml?token=abc")
    'https://shop.example/feed.xml?…'
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        return "the address"
    # A password with a "/", "?" or "#" that was not escaped puts the "@" into a later part.
    if "@" in parts.path + parts.query + parts.fragment and ":" in parts.netloc and "@" not in parts.netloc:
        return f"{parts.scheme}://…@{url.rpartition('@')[2].partition('?')[0]}"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}{'?…' * bool(parts.query)}"
