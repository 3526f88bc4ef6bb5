"""Each worker's cache of reply bodies.

The cache is a fixed block of memory with no Python objects in it, so emptying it takes constant time.

Each entry is a query string with its reply. Entries are appended to a ring buffer, overwriting the oldest. A
set-associative hash table records where each entry was written. When a look-up finds an entry in the oldest quarter of
the ring, that entry is appended again, so popular replies stay in the cache.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

cdef enum:
    WAYS = 4  # the slots in each set of the hash table; four slots fill one CPU cache line
    # The cache's size is divided by `BYTES_A_SLOT` to give the hash table's number of slots. A typical entry takes
    # about 320 bytes, so there are two slots for each entry, and slots seldom run out.
    BYTES_A_SLOT = 160

cdef struct Slot:
    uint64_t hash
    # `place` is one more than the value of `ReplyCache.written` when the entry was appended. That counter never wraps,
    # so `place` gives both the entry's offset in the ring and whether it has been overwritten. 0 marks an unused slot.
    uint64_t place

cdef struct Header:
    uint32_t query_size
    uint32_t body_size
    uint8_t label


@cython.final
cdef class ReplyCache:
    """Maps a route's number and a query string to a reply's body, using about `size` bytes in all.

    Each entry also has a one-byte label, which the caller uses to remember the tier of the first suggestion.
    """

    cdef char* ring
    cdef Slot* slots
    cdef uint64_t size, sets, written, emptied_at
    cdef readonly int label  # the label of the entry that `get` last returned

    def __cinit__(self, uint64_t size):
        self.sets = max(1, size // (BYTES_A_SLOT * WAYS))
        self.size = max(size, 2 * WAYS * sizeof(Slot)) - self.sets * WAYS * sizeof(Slot)
        self.ring = <char*>PyMem_RawCalloc(self.size, 1)
        self.slots = <Slot*>PyMem_RawCalloc(self.sets * WAYS, sizeof(Slot))
        if self.ring == NULL or self.slots == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_RawFree(self.ring)
        PyMem_RawFree(self.slots)

    def empty(self):
        """Drop every entry.

        Writing restarts at the beginning of the ring, so a cache that is often emptied keeps reusing the same few
        pages, and the system never has to allocate the rest.
        """
        self.emptied_at = self.written = self.next_lap()

    def get(self, uint8_t route, bytes query not None):
        cdef Py_ssize_t query_size = len(query)
        cdef const char* text = query
        cdef uint64_t wanted = <uint64_t>hash(query) + route
        cdef Slot* slot = self.slots + wanted % self.sets * WAYS
        cdef const char* entry
        cdef Header header
        for _ in range(WAYS):
            if slot.hash == wanted and slot.place > self.emptied_at and self.written < slot.place + self.size:
                entry = self.ring + (slot.place - 1) % self.size
                memcpy(&header, entry, sizeof(Header))
                if header.query_size != query_size or memcmp(entry + sizeof(Header), text, query_size):
                    return None
                body = PyBytes_FromStringAndSize(entry + sizeof(Header) + query_size, header.body_size)
                self.label = header.label
                if self.written - slot.place > self.size - self.size // 4:
                    self.put(route, query, body, header.label)
                return body
            slot += 1
        return None

    cpdef put(self, uint8_t route, bytes query, bytes body, uint8_t label):
        cdef Py_ssize_t query_size = len(query)
        cdef const char* text = query
        cdef uint64_t wanted = <uint64_t>hash(query) + route, needed = sizeof(Header) + query_size + len(body)
        cdef Slot* slots = self.slots + wanted % self.sets * WAYS
        cdef Slot* chosen = slots
        cdef Header header = Header(query_size, len(body), label)
        cdef int way
        if needed > min(self.size // 16, 1 << 30):
            return
        for way in range(WAYS):
            if slots[way].hash == wanted:
                chosen = slots + way
                break
            if slots[way].place < chosen.place:
                chosen = slots + way
        if self.written % self.size + needed > self.size:
            self.written = self.next_lap()
        cdef char* entry = self.ring + self.written % self.size
        memcpy(entry, &header, sizeof(Header))
        memcpy(entry + sizeof(Header), text, query_size)
        memcpy(entry + sizeof(Header) + query_size, PyBytes_AS_STRING(body), len(body))
        chosen[0] = Slot(wanted, self.written + 1)
        self.written += needed

    cdef inline uint64_t next_lap(self) noexcept:
        return (self.written + self.size - 1) // self.size * self.size
