"""A phrase that only browsers have sent is shown by itself if it is a run of whole words from something trusted."""

from collections.abc import Collection, Iterable

from ahocorasick_rs import AhoCorasick

from foretype.text import identity as identity_of
from foretype.text.words import spaced


def vouched(identities: Collection[str], trusted_texts: Iterable[str]) -> set[str]:
    if not any(spaced(identity).strip() for identity in identities):
        return set()
    candidates = [identity for identity in identities if spaced(identity).strip()]
    finder, found = AhoCorasick([spaced(identity) for identity in candidates]), set()

    for text in map(identity_of, trusted_texts):
        for number, _, _ in finder.find_matches_as_indexes(spaced(text), overlapping=True):
            # Punctuation that the trusted text lacks could carry a message of its own.
            if candidates[number] in text or spaced(candidates[number]).strip() == candidates[number]:
                found.add(candidates[number])
        if len(found) == len(candidates):
            break
    return found
