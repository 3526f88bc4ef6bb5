"""The index: a builder, one immutable file, and a reader that yields phrases best first."""

from foretype.index._hits import Screen, Suggestion
from foretype.index.index import Index
from foretype.index.phrases import Phrase, PhraseSet

__all__ = ["Index", "Phrase", "PhraseSet", "Screen", "Suggestion"]
