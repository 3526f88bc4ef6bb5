"""Writes the top of the trie. The lower levels are not stored, because the sorted suffixes can stand in for them.

A range of suffixes that has no stored node is called a *bucket*, and a cursor moves through it by binary search (see
`_cursor.pxd`). This module starts by treating all the suffixes as one bucket. It walks them, and stores a node for each
prefix that more than `BUCKET_SIZE` suffixes share. For example, if 500 suffixes start with "sh" and 20 of those with
"shr", then "sh" gets a node, and "shr" remains a bucket.
"""

from cpython cimport array
from libc.stdint cimport uint8_t, uint32_t, uint64_t

import array

from foretype.index._cursor cimport UNKNOWN_BUCKET, Cursor, hint_for, next_child, position_of
from foretype.index._tables cimport END, GAP, PREVIEWED, SHORT_RANGE, Tables, ends_row, get, preview, word_at

cdef enum:
    # A prefix gets a stored trie node only if more than this many suffixes share it. Halving the number doubles the
    # size of the trie, and saves one or two processor cache misses in each look-up.
    BUCKET_SIZE = 32


def write_trie(Tables tables, bounds):
    """Return the columns `scopes`, `trie`, `previews` and `long_ranges`, the last in no order.

    One trie is written for the entire index, and then one for each category. Trie i covers the suffixes from bounds[i]
    up to bounds[i + 1].
    """
    cdef bytearray previews = bytearray(tables.suffixes.length)
    cdef array.array scopes = array.array("I"), trie = array.array("I"), long_ranges = array.array("Q")
    cdef Cursor cursor
    for low, high in zip(bounds, bounds[1:]):
        cursor = Cursor(low, high, UNKNOWN_BUCKET, 0, 0)
        scopes.extend([low, high, write_node(tables, cursor, trie, previews, long_ranges)])
    return scopes, trie, previews, long_ranges


cdef long long write_node(
    Tables tables, Cursor cursor, array.array trie, unsigned char* previews, array.array long_ranges
) except -1:
    """Write the trie node for `cursor` and all the nodes below it. Return the Link (see `format.py`) to that node.

    If the cursor covers at most `BUCKET_SIZE` suffixes, no node is written. Instead, the column `previews` is filled in
    for those suffixes, and the returned Link says which symbols can come next.
    """
    cdef Cursor child
    cdef uint32_t done = 0, symbol, hint = 0, count = 0, index, link = len(trie) << 1 | 1
    cdef size_t place
    if cursor.high - cursor.low <= BUCKET_SIZE:
        while next_child(tables, &cursor, &done, &symbol, &child):
            hint |= hint_for(symbol)
        for index in range(cursor.low, cursor.high):
            previews[index] = preview_of(tables, &cursor, index)
        return hint
    if cursor.high - cursor.low > SHORT_RANGE:
        long_ranges.append(<uint64_t>cursor.low << 32 | cursor.high)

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
        hint = write_node(tables, child, trie, previews, long_ranges) if symbol != END else 0
        trie.data.as_uints[place + 1 + index] = symbol
        trie.data.as_uints[place + 1 + count + index] = child.low
        trie.data.as_uints[place + 1 + 2 * count + index] = hint
    return link


cdef uint8_t preview_of(Tables tables, const Cursor* cursor, uint32_t suffix) noexcept:
    """Return a hash of the three letters that follow the cursor's prefix in a suffix, or 0 if fewer follow.

    Spaces and punctuation are skipped, so that the hash doesn't depend on whether or how a visitor types them.
    """
    cdef uint32_t letters[PREVIEWED]
    cdef uint32_t count = 0, position = position_of(tables, suffix) + cursor.token
    cdef uint64_t place = get(&tables.word_key, word_at(tables, position)) + cursor.offset
    if cursor.token and not cursor.offset and ends_row(tables, position - 1):
        return 0
    while count < PREVIEWED:
        letters[count] = get(&tables.keys, place)
        if letters[count] > GAP:
            count, place = count + 1, place + 1
        elif ends_row(tables, position):
            return 0
        else:
            position += 1
            place = get(&tables.word_key, word_at(tables, position))
    return preview(letters)
