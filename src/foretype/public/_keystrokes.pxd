# Declarations for `_keystrokes.pyx`.

cimport cython
from libc.stdint cimport uint64_t

from foretype.public._replies cimport Shape


@cython.final
cdef class Route:
    cdef Shape shape
    cdef bytes headers
    # These headers forbid caching. They are sent with a list that a timeout or a failure has cut short.
    cdef bytes partial_headers
    cdef bytes private_headers  # these are sent for a private collection, and forbid shared caches


@cython.final
cdef class Keystrokes:
    cdef readonly dict routes  # maps each path, as bytes, to its `Route`
    cdef readonly object suggesters  # each public collection's suggester, by the collection's name
    cdef readonly dict private  # the same, for the private collections
    cdef object listed, cache
    cdef str default_collection
    cdef long max_limit
    cdef bint uses_redis
    # The generation goes up whenever the suggesters change, so that a reply from old suggesters is never cached.
    cdef uint64_t generation
    # These are the fields of `Counters`. `by_match` is in the order of `counters.MATCHES`.
    cdef uint64_t by_bit_length[65]
    cdef uint64_t by_match[16]
    cdef uint64_t nanoseconds, cache_hits, partial
    cdef public uint64_t errors

    cpdef answer(self, Route route, bytes query, suggesters=*)
    cdef tuple reply(self, Route route, bytes query, request, result, uint64_t generation, uint64_t started)
    cdef void count(self, int label, uint64_t started) noexcept
    cdef long number(self, str name, str given) except -1
