"""Writes out a composed suggestion: the finished words, and then some terms of its witness (see `_witness.pyx`)."""

cimport cython
from cpython.unicode cimport PyUnicode_KIND

from foretype.index._tables cimport get
from foretype.index.products._query cimport Query
from foretype.index.products._terms cimport ENTRY_FLAG_BITS, MAX_WORDS
from foretype.index.products._witness cimport COMPOUND, first_of, last_of, place, starts_aside

from foretype.text import key
from foretype.text.inflection import stem
from foretype.text.unspaced import joined as joined_unspaced

cdef enum:
    CACHED_SPELLINGS = 20_000
    ROOT_LETTERS = 5  # a suggestion is dropped if two of its words agree in this many letters, as in "lighting light"


@cython.final
cdef class Wording:
    """Writes out suggestions from the product that a witness read last. Call `expect` once for each input."""

    def __cinit__(self, Witness witness not None):
        self.witness, self.spellings = witness, {}

    cdef void expect(self) noexcept:
        self.digest, self.first_opening = 0, None

    cdef tuple worded(self, Places run, Places name):
        """Return the text and the highlights of the suggestion that has an ending, or None if it would read badly."""
        cdef Witness witness = self.witness
        cdef Query query = witness.query
        cdef Places completed = run & witness.having[query.count - 1]
        completed &= -completed
        self._write_finished(completed)
        if self.first_opening is None:
            self.first_opening = self.opening
        elif self.opening != self.first_opening and key(self.opening) == key(self.first_opening):
            if not self.opening.isascii():
                return None  # the same letters with other accents are other words, or a mistake in a title
        cdef list words = list(self.words), roots = list(self.roots), named = []
        cdef list spans = [(0, len(self.opening))] if words else []
        cdef Py_ssize_t at, start, end
        cdef str text, typed = query.texts[query.count - 1]
        if completed:
            if not self._extend(words, roots, run & (completed | completed - 1)):
                return None
            text = words[len(words) - 1]
            at = max(0, text.find(typed))
            if at and text[0].isdecimal() and not completed & witness.taken:
                text, at = text[at:], 0  # "han" is completed as "handle", and not as "2-handle"
                words[len(words) - 1] = text
            start = len(joined(words)) - len(text) + at
            end = start + min(len(typed), len(text) - at)
            spans = [*spans, (start, end)] if run & (completed - 1) else [(0, end)]
            run &= ~(completed | completed - 1)
        if not (self._extend(words, roots, run) and self._extend(named, roots, name) and words):
            return None
        if name and starts_aside(witness.entries[first_of(witness.taken or completed or run)]):  # "case for iphone"
            at = len(joined([*named, words[0]])) - len(words[0])
            return joined(named + words), [(at + start, at + end) for start, end in spans]
        return joined(words + named), spans

    cdef int _write_finished(self, Places completed) except -1:
        """Write the finished words that the product has, but for the last few if the term `completed` has them.

        A word is written as the product has it, so it gets its accents and loses its typos. But it stays singular or
        plural, and a piece of a term stays a piece. Only a plural that describes the product is made singular, so that
        "cabinets p" gives "cabinet pull".
        """
        cdef Witness witness = self.witness
        cdef uint32_t word, at, end = witness.finished
        cdef Places chosen[MAX_WORDS]
        cdef Places previous = 0, places
        cdef uint64_t digest = 1
        cdef Places modifiers = place(last_of(witness.name)) - 1 if witness.name and witness.name_comes_last else 0
        cdef str text, typed
        completed &= witness.shared | witness.partial
        while end and (not witness.having[end - 1] or witness.having[end - 1] & completed):
            end -= 1
        if end and end < witness.query.count and not witness.having[end] and witness.query.small >> 2 * (end - 1) & 1:
            end -= 1  # "for" goes when what follows it does
        for word in range(end):
            places = witness.having[word]
            places = places & (previous & witness.shared | witness.following(previous)) or places & ~previous or places
            chosen[word] = places & -places
            digest = 4 * digest + 2 * (chosen[word] & modifiers != 0) + (chosen[word] == previous)
            digest = witness.digest(digest, chosen[word])
            previous = chosen[word] or previous
        if digest == self.digest:
            return 0
        self.words, self.roots, previous = [], [], 0
        for word in range(end):
            if not chosen[word]:
                continue
            at, typed = first_of(chosen[word]), witness.query.texts[word]
            text, root = self._spelling(at)
            if chosen[word] == previous:
                self.words.pop()
            elif witness.shape(at) & COMPOUND and typed in text and not witness.rough & place(at):
                text = typed
            elif text != typed and stem(text) == stem(typed) and not (modifiers & place(at) and len(text) < len(typed)):
                text = typed
            self.words.append(text)
            self.roots.append(root)
            previous = chosen[word]
        self.digest, self.opening = digest, joined(self.words)
        return 0

    cdef bint _extend(self, list words, list roots, Places places) except -1:
        """Append some terms to `words`. Return False if one of them repeats a word."""
        cdef tuple spelling
        while places:
            spelling, places = self._spelling(first_of(places)), places & (places - 1)
            if spelling[1] is not None and spelling[1] in roots:
                return False
            words.append(spelling[0])
            roots.append(spelling[1])
        return True

    cdef tuple _spelling(self, uint32_t at):
        """Return a term's text in lower case, and its root. A term that may be repeated, such as a number, has none."""
        term = self.witness.entries[at] >> ENTRY_FLAG_BITS
        found = self.spellings.get(term)
        if found is None:
            if len(self.spellings) == CACHED_SPELLINGS:
                self.spellings.clear()
            text = self.witness.terms.tables.text(get(&self.witness.terms.term_starts, term)).lower()
            found = self.spellings[term] = text, stem(text)[:ROOT_LETTERS] if text.isalpha() and len(text) > 1 else None
        return found


cdef inline str joined(list words):
    cdef str text = " ".join(words)
    return text if PyUnicode_KIND(text) == 1 else joined_unspaced(words)  # no unspaced script fits in one byte
