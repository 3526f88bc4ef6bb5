"""Writes the stored part of the trie, by reading the sorted suffixes as one great bucket."""

from cpython cimport array
from libc.stdint cimport uint32_t

import array

from foretype.index._cursor cimport UNKNOWN_BUCKET, Cursor, hint_for, next_child
from foretype.index._tables cimport END, Tables

cdef enum:
    # A bucket holds at most this many suffixes. Halving it doubles the trie, and saves a cache miss or two a walk.
    BUCKET_SIZE = 32


def write_trie(Tables tables, bounds):
    """The `scopes` and `trie` columns, for scopes whose suffixes lie between consecutive `bounds`."""
    cdef array.array scopes = array.array("I"), trie = array.array("I")
    cdef Cursor cursor
    for low, high in zip(bounds, bounds[1:]):
        cursor = Cursor(low, high, UNKNOWN_BUCKET, 0, 0)
        scopes.extend([low, high, write_node(tables, cursor, trie)])
    return scopes, trie


cdef long long write_node(Tables tables, Cursor cursor, array.array trie) except -1:
    """Write the node for `cursor` and all below it, and return the link to it."""
    cdef Cursor child
    cdef uint32_t done = 0, symbol, hint = 0, count = 0, index, link = len(trie) << 1 | 1
    cdef size_t place
    if cursor.high - cursor.low <= BUCKET_SIZE:
        while next_child(tables, &cursor, &done, &symbol, &child):
            hint |= hint_for(symbol)
        return hint

    while next_child(tables, &cursor, &done, &symbol, &child) and child.high == cursor.high:
        trie.append(symbol << 1 | 1)
        if symbol == END:
            return link
        cursor, done = child, 0
    done = 0
    while next_child(tables, &cursor, &done, &symbol, &child):
        count += 1

    place = len(trie)
    array.resize_smart(trie, place + 1 + 3 * count)
    trie.data.as_uints[place] = count << 1
    done = 0
    for index in range(count):
        next_child(tables, &cursor, &done, &symbol, &child)
        hint = write_node(tables, child, trie) if symbol != END else 0
        trie.data.as_uints[place + 1 + index] = symbol
        trie.data.as_uints[place + 1 + count + index] = child.low
        trie.data.as_uints[place + 1 + 2 * count + index] = hint
    return link
