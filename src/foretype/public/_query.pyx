"""Parses a URL's query string. This is compiled because parsing in Python takes as long as the index look-up."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_DecodeUTF8

from foretype.public.errors import RequestError


cpdef dict parse_query(bytes query):
    """Return the query's parameters, with percent escapes and `+` decoded. If a name is repeated, its first value wins.

    Any `%` that doesn't start a valid escape is kept as it is. Raise `RequestError` if the decoded bytes are not UTF-8.
    """
    cdef Py_ssize_t size = len(query), at = 0, length = 0
    cdef const char* source = query
    cdef char* decoded = <char*>PyMem_Malloc(size + 1)
    cdef dict fields = {}
    cdef str name = None, piece
    cdef char byte
    if decoded == NULL:
        raise MemoryError
    try:
        while at <= size:
            byte = source[at] if at < size else c"&"
            at += 1
            if byte == c"&" or (byte == c"=" and name is None):
                piece, length = PyUnicode_DecodeUTF8(decoded, length, NULL), 0
                if byte == c"=":
                    name = piece
                elif name is not None:
                    fields.setdefault(name, piece)
                    name = None
                continue
            if byte == c"+":
                byte = c" "
            elif byte == c"%" and at + 1 < size and digit(source[at]) >= 0 and digit(source[at + 1]) >= 0:
                byte = digit(source[at]) << 4 | digit(source[at + 1])
                at += 2
            decoded[length] = byte
            length += 1
    except UnicodeError:
        raise RequestError(400, "The query is not UTF-8. Encode the text as UTF-8, then percent-encode it.") from None
    finally:
        PyMem_Free(decoded)
    return fields


cdef inline int digit(char hexadecimal) noexcept:
    if c"0" <= hexadecimal <= c"9":
        return hexadecimal - c"0"
    return (hexadecimal | 32) - c"a" + 10 if c"a" <= hexadecimal | 32 <= c"f" else -1
