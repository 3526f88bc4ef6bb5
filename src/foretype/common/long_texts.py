"""Shortens texts that are too long for an indexed column, and gives each phrase a digest.

PostgreSQL can't index a row of over about 2,700 bytes. A phrase's identity may be longer than that, because one
character, such as ㌘, can expand to several. So an indexed column holds only the start of a long text, followed by a
hash of the full text. The phrase's own text is stored in a column that is not indexed, so the full identity can be
computed again when the row is read.
"""

from hashlib import blake2b

# A text of more bytes than this is shortened. The `searches` table indexes a key and an identity together, so twice
# this size must fit within PostgreSQL's limit.
MAX_BYTES = 1000
# This character separates the start of a shortened text from its hash. No identity or key contains a control character,
# so any stored text that contains `CUT` must have been shortened.
CUT = "\x01"
_KEPT_CHARACTERS = 200


def short(text: str) -> str:
    """Return what to store for a text in an indexed column: the text itself, or a shortened form if it is too long."""
    if len(text) <= MAX_BYTES // 4 or len(encoded := text.encode(errors="replace")) <= MAX_BYTES:
        return text
    return text[:_KEPT_CHARACTERS] + CUT + blake2b(encoded, digest_size=16).hexdigest()


def digest(ident: str) -> int:
    """Return the 63-bit hash that stands for a phrase in an erasure record.

    An identity and its shortened form have the same digest. The hash doesn't use the secret, so it is the same in every
    installation.
    """
    return int.from_bytes(blake2b(short(ident).encode(errors="replace"), digest_size=8).digest()) >> 1
