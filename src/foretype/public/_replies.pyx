"""Writes the JSON bodies of the suggestion routes, straight from the mapped index file.

Making a Python string of each text, and a list of its highlights, would take longer than finding the suggestions.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, strlen

from foretype.index._growth cimport reserve
from foretype.index._hits cimport MAX_SPANS, Mark, Suggestion, find_marks, match_of, traits
from foretype.index._tables cimport MAX_TEXT_BYTES, SOURCE_MASK, SOURCE_SHIFT, TRENDING_TRAIT
from foretype.text._fold cimport Folded

from msgspec.json import encode

from foretype.index.phrases import SOURCES

cdef enum:
    LONGEST_ESCAPE = 6
    LONGEST_NUMBER = 10

cdef const char* HEXADECIMAL = b"0123456789abcdef"
cdef tuple sources = tuple(SOURCES)
cdef list idle = []  # the `Writer` objects that no thread is using


cpdef bytes render(Shape shape, request, result):
    """Return the body of a reply. It has no scores, because they would tell a competitor what sells."""
    cdef Writer writer = idle.pop() if idle else Writer()
    writer.length = 0
    if shape != BARE_TEXTS:
        writer.put(b"[" if shape == OPENSEARCH else b'{"query":')
        writer.string(request.typed)
        writer.put(b"," if shape == OPENSEARCH else b',"suggestions":')
    writer.put(b"[")
    for each in result.suggestions:
        if type(each) is Suggestion and not (<Suggestion>each).stands_in:
            writer.mapped(<Suggestion>each, shape == DETAILED)
        else:
            writer.copied(each, shape == DETAILED)
        writer.put(b",")
    writer.close_list()
    if shape == DETAILED:
        writer.the_rest(request, result)
    if shape != BARE_TEXTS:
        writer.put(b"]" if shape == OPENSEARCH else b"}")
    body = PyBytes_FromStringAndSize(writer.buffer, writer.length)
    idle.append(writer)
    return body


@cython.final
cdef class Writer:
    """A reusable buffer for the body of one reply at a time."""

    cdef char* buffer
    cdef size_t length, capacity
    cdef Folded folded

    def __cinit__(self):
        self.folded = Folded()

    def __dealloc__(self):
        PyMem_Free(self.buffer)

    cdef int mapped(self, Suggestion each, bint is_detailed) except -1:
        """Write a suggestion that is read from an index file."""
        cdef char[MAX_TEXT_BYTES] text
        cdef Mark[MAX_SPANS] marks
        cdef size_t size = each.tables.write_text(each.phrase, text), at
        if not is_detailed:
            return self.quoted(text, size)
        cdef uint32_t flags = traits(each.tables, each.phrase)
        self.opening(text, size, match_of(each.tier))
        for at in range(find_marks(each, text, size, self.folded, marks)):
            self.mark(marks[at].start, marks[at].end)
        source = sources[flags >> SOURCE_SHIFT & SOURCE_MASK]
        return self.ending(<str>source, flags & TRENDING_TRAIT, each.tables.json(each.phrase))

    cdef int copied(self, each, bint is_detailed) except -1:
        """Write a suggestion from its attributes."""
        cdef Py_ssize_t size
        cdef str text = each.text
        cdef const char* utf8 = PyUnicode_AsUTF8AndSize(text, &size)
        if not is_detailed:
            return self.quoted(utf8, size)
        self.opening(utf8, size, each.match)
        for start, end in each.highlights:
            self.mark(start, end)
        data = each.data
        return self.ending(each.source, each.trending, None if data is None else encode(data))

    cdef inline int opening(self, const char* text, size_t size, str match) except -1:
        self.put(b'{"text":')
        self.quoted(text, size)
        self.put(b',"match":"')
        self.name(match)
        return self.put(b'","highlights":[')

    cdef inline int mark(self, uint32_t start, uint32_t end) except -1:
        self.put(b"[")
        self.number(start)
        self.put(b",")
        self.number(end)
        return self.put(b"],")

    cdef inline int ending(self, str source, bint is_trending, bytes data) except -1:
        self.close_list()
        self.put(b',"source":"')
        self.name(source)
        if is_trending:
            self.put(b'","trending":true,"data":')
        else:
            self.put(b'","trending":false,"data":')
        if data:
            self.encoded(data)
        else:
            self.put(b"null")
        return self.put(b"}")

    cdef int the_rest(self, request, result) except -1:
        if request.scoped:
            self.put(b',"scoped":')
            self.encoded(encode(result.scoped))
        if request.products:
            self.put(b',"products":')
            self.encoded(encode(result.products))
        if result.redirect:
            self.put(b',"redirect":')
            self.string(result.redirect)
        return 0

    cdef inline int close_list(self) except -1:
        """End a list, in place of the comma that follows its last item."""
        self.length -= self.buffer[self.length - 1] == c","
        return self.put(b"]")

    cdef inline int put(self, const char* literal) except -1:
        return self.append(literal, strlen(literal))

    cdef inline int encoded(self, bytes json) except -1:
        return self.append(PyBytes_AS_STRING(json), len(json))

    cdef inline int append(self, const char* piece, size_t size) except -1:
        reserve(&self.buffer, &self.capacity, self.length + size, 1)
        memcpy(self.buffer + self.length, piece, size)
        self.length += size
        return 0

    cdef inline int number(self, uint32_t value) except -1:
        cdef size_t digits = 1
        cdef uint32_t rest = value
        cdef char* out
        while rest >= 10:
            rest, digits = rest // 10, digits + 1
        reserve(&self.buffer, &self.capacity, self.length + LONGEST_NUMBER, 1)
        self.length += digits
        out = self.buffer + self.length
        for _ in range(digits):
            out -= 1
            out[0], value = c"0" + value % 10, value // 10
        return 0

    cdef inline int name(self, str name) except -1:
        """Write one of our own names, such as a tier's, which needs no escaping."""
        cdef Py_ssize_t size
        cdef const char* utf8 = PyUnicode_AsUTF8AndSize(name, &size)
        return self.append(utf8, size)

    cdef inline int string(self, str text) except -1:
        cdef Py_ssize_t size
        cdef const char* utf8 = PyUnicode_AsUTF8AndSize(text, &size)
        return self.quoted(utf8, size)

    cdef int quoted(self, const char* text, size_t size) except -1:
        reserve(&self.buffer, &self.capacity, self.length + LONGEST_ESCAPE * size + 2, 1)
        cdef char* out = self.buffer + self.length + 1
        cdef unsigned char byte
        cdef size_t at, plain = 0
        self.buffer[self.length] = c'"'
        while plain + 8 <= size and is_plain(text + plain):
            memcpy(out, text + plain, 8)
            out, plain = out + 8, plain + 8
        for at in range(plain, size):
            byte = text[at]
            if byte < 32:
                memcpy(out, b"\\u00", 4)
                out[4], out[5] = HEXADECIMAL[byte >> 4], HEXADECIMAL[byte & 15]
                out += LONGEST_ESCAPE
                continue
            if byte == c'"' or byte == c"\\":
                out[0] = c"\\"
                out += 1
            out[0] = byte
            out += 1
        out[0] = c'"'
        self.length = out + 1 - self.buffer
        return 0


cdef inline bint is_plain(const char* eight_bytes) noexcept:
    """Return whether none of some bytes is a control character, a quote or a backslash."""
    cdef uint64_t all, ones = 0x0101010101010101ULL
    memcpy(&all, eight_bytes, 8)
    cdef uint64_t borrows = (all - 32 * ones) | ((all ^ c'"' * ones) - ones) | ((all ^ c"\\" * ones) - ones)
    return not borrows & ~all & 128 * ones
