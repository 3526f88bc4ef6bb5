# A cursor stands for all the suffixes that begin with the symbols walked so far. Near the root it follows nodes that
# are stored in `trie`; once few suffixes are left, in a *bucket*, it reads the next symbol from their own words. The
# two look the same from outside, so the trie seems to go on to the end of every phrase at a fraction of the size.

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from foretype.index._tables cimport END, GAP, JOINT, Tables, ends_row, get, word_at

cdef enum:
    LETTER_HINTS = 20
    UNKNOWN_BUCKET = ((1 << 23) - 1) << 1  # a link whose hint rules nothing out

cdef struct Cursor:
    uint32_t low  # the suffixes, from low up to high
    uint32_t high
    uint32_t link
    uint16_t token  # how far they have been read: whole tokens, then letters of the next
    uint16_t offset


cdef inline Cursor root(Tables tables, uint64_t scope) noexcept:
    cdef uint64_t high = min(get(&tables.scopes, 3 * scope + 1), tables.suffixes.length)
    return Cursor(min(get(&tables.scopes, 3 * scope), high), high, get(&tables.scopes, 3 * scope + 2), 0, 0)


cdef inline uint32_t position_of(Tables tables, uint32_t suffix) noexcept:
    return get(&tables.suffixes, suffix) & tables.position_mask


cdef inline uint32_t hint_for(uint32_t symbol) noexcept:
    return 2 << (symbol if symbol <= GAP else 3 + symbol % LETTER_HINTS)


cdef inline uint32_t next_symbol(Tables tables, const Cursor* cursor, uint32_t suffix) noexcept:
    cdef uint64_t position = position_of(tables, suffix) + cursor.token
    if cursor.token and not cursor.offset and ends_row(tables, position - 1):
        return END
    return get(&tables.keys, get(&tables.word_key, word_at(tables, position)) + cursor.offset)


cdef inline uint32_t first_from(
    Tables tables, const Cursor* cursor, uint32_t symbol, uint32_t low, uint32_t high
) noexcept:
    """The first suffix between low and high whose next symbol is `symbol` or a later one."""
    cdef uint32_t middle
    while low < high:
        middle = low + ((high - low) >> 1)
        if next_symbol(tables, cursor, middle) < symbol:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline bint descend(
    const Cursor* cursor, uint32_t symbol, uint32_t low, uint32_t high, uint32_t link, Cursor* child
) noexcept:
    if not cursor.low <= low < high <= cursor.high:
        return False
    if symbol <= GAP:
        child[0] = Cursor(low, high, link, cursor.token + 1, 0)
    else:
        child[0] = Cursor(low, high, link, cursor.token, cursor.offset + 1)
    return True


cdef inline bint stored_child(
    Tables tables, const Cursor* cursor, uint64_t count, uint64_t index, uint32_t symbol, Cursor* child
) noexcept:
    cdef uint64_t place = (cursor.link >> 1) + 1 + count + index
    cdef uint32_t high = get(&tables.trie, place + 1) if index + 1 < count else cursor.high
    return descend(cursor, symbol, get(&tables.trie, place), high, get(&tables.trie, place + count), child)


cdef inline bint step(Tables tables, const Cursor* cursor, uint32_t symbol, Cursor* child) noexcept:
    """Go on by one symbol, if any suffix does. `child` may be `cursor`."""
    cdef uint64_t head, place, index, span, half
    cdef uint32_t low = cursor.low, high = cursor.high, first, last
    if cursor.link & 1:
        place = cursor.link >> 1
        head = get(&tables.trie, place)
        if head & 1:
            return head >> 1 == symbol and descend(cursor, symbol, low, high, cursor.link + 2, child)
        index, span = 0, head >> 1
        while span > 1:
            half = span >> 1
            index += half if get(&tables.trie, place + 1 + index + half) <= symbol else 0
            span -= half
        if get(&tables.trie, place + 1 + index) != symbol:
            return False
        return stored_child(tables, cursor, head >> 1, index, symbol, child)

    if not cursor.link & hint_for(symbol):
        return False
    first = next_symbol(tables, cursor, low)
    if first > symbol:
        return False
    last = next_symbol(tables, cursor, high - 1) if high - low > 1 else first
    if last < symbol:
        return False
    if first != symbol:
        low = first_from(tables, cursor, symbol, low + 1, high - 1)
        if next_symbol(tables, cursor, low) != symbol:
            return False
    if last != symbol:
        high = first_from(tables, cursor, symbol + 1, low + 1, high - 1)
    return descend(cursor, symbol, low, high, UNKNOWN_BUCKET, child)


cdef inline bint step_over_joint(Tables tables, const Cursor* cursor, Cursor* child) noexcept:
    """`step` by JOINT. It is tried at every letter, and is cheap to rule out because it would be the first child."""
    cdef uint64_t head
    if not cursor.offset:
        return False
    if cursor.link & 1:
        head = get(&tables.trie, cursor.link >> 1)
        if (head >> 1 if head & 1 else get(&tables.trie, (cursor.link >> 1) + 1)) != JOINT:
            return False
    return step(tables, cursor, JOINT, child)


cdef inline bint next_child(
    Tables tables, const Cursor* cursor, uint32_t* done, uint32_t* symbol, Cursor* child
) noexcept:
    """Each child in turn, in order of symbol. `done` starts at 0 and keeps the place."""
    cdef uint64_t head
    cdef uint32_t low, high = cursor.high
    if cursor.link & 1:
        head = get(&tables.trie, cursor.link >> 1)
        done[0] += 1
        if head & 1:
            symbol[0] = head >> 1
            return done[0] == 1 and descend(cursor, symbol[0], cursor.low, high, cursor.link + 2, child)
        symbol[0] = get(&tables.trie, (cursor.link >> 1) + done[0])
        return done[0] <= head >> 1 and stored_child(tables, cursor, head >> 1, done[0] - 1, symbol[0], child)

    low = cursor.low + done[0]
    if low >= high:
        return False
    symbol[0] = next_symbol(tables, cursor, low)
    if high - low > 1 and next_symbol(tables, cursor, high - 1) != symbol[0]:
        high = first_from(tables, cursor, symbol[0] + 1, low + 1, high - 1)
    done[0] = high - cursor.low
    return descend(cursor, symbol[0], low, high, UNKNOWN_BUCKET, child)


cdef inline uint32_t skip_to(Tables tables, const Cursor* cursor, uint32_t symbol) noexcept:
    """The `done` at which `next_child` gives `symbol` or a later one, for a stored node that has several children."""
    cdef uint64_t place = cursor.link >> 1
    cdef uint32_t low = 0, high = get(&tables.trie, place) >> 1, middle
    while low < high:
        middle = low + ((high - low) >> 1)
        if get(&tables.trie, place + 1 + middle) < symbol:
            low = middle + 1
        else:
            high = middle
    return low
