# A cursor is a place in the trie. It stands for the range of sorted suffixes that begin with the symbols walked so far.
# For example, stepping by s, h, o and e narrows the range to "shoe rack" and "shoes", and one more s leaves only
# "shoes".
#
# Only the top of the trie is stored, in the column `trie`. A range of only a few suffixes, called a *bucket*, has no
# stored node. Inside a bucket, the cursor moves by binary search on the suffixes' own words. Callers see no difference,
# so the trie behaves as if it went on to the end of every phrase, at a fraction of the size.
#
# A cursor's *link* either points to a stored node, or holds a bucket's *hint*: a bit set of the symbols that may come
# next. `format.py` gives the encodings.

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from foretype.index._tables cimport END, GAP, JOINT, Tables, ends_row, get, prefetch, word_at

cdef enum:
    LETTER_HINTS = 20  # a bucket's hint has this many bits for letters; each letter is hashed to one of them
    MOST_PREFETCHED = 32
    UNKNOWN_BUCKET = ((1 << 23) - 1) << 1  # the link of a bucket that has no hint, so any symbol may come next

cdef struct Cursor:
    uint32_t low  # the range of suffixes is from `low` up to, but not including, `high`
    uint32_t high
    uint32_t link  # if odd, points to a stored trie node; if even, is a bit set of the symbols that may come next
    uint16_t token  # how many complete words of each suffix the cursor has passed
    uint16_t offset  # how many letters of the current word the cursor has passed


cdef inline Cursor root(Tables tables, uint64_t scope) noexcept:
    cdef uint64_t high = min(get(&tables.scopes, 3 * scope + 1), tables.suffixes.length)
    return Cursor(min(get(&tables.scopes, 3 * scope), high), high, get(&tables.scopes, 3 * scope + 2), 0, 0)


cdef inline uint32_t position_of(Tables tables, uint32_t suffix) noexcept:
    return get(&tables.suffixes, suffix) & tables.position_mask


cdef inline uint32_t hint_for(uint32_t symbol) noexcept:
    """Return the bit for `symbol` in an even `Cursor.link`, which is a bit set of the symbols that may come next."""
    return 2 << (symbol if symbol <= GAP else 3 + symbol % LETTER_HINTS)


cdef inline void prefetch_bucket(Tables tables, const Cursor* cursor) noexcept:
    """If a cursor has just entered a bucket, prefetch its suffixes' words, so that their cache misses overlap."""
    cdef uint32_t suffix
    if not cursor.link & 1 and cursor.link != UNKNOWN_BUCKET:
        for suffix in range(cursor.low, min(cursor.high, cursor.low + MOST_PREFETCHED)):
            prefetch(&tables.tokens, position_of(tables, suffix) + cursor.token)


cdef inline uint32_t next_symbol(Tables tables, const Cursor* cursor, uint32_t suffix) noexcept:
    """Return the symbol that comes next in one of the cursor's suffixes, or END if its row has ended."""
    cdef uint64_t position = position_of(tables, suffix) + cursor.token
    if cursor.token and not cursor.offset and ends_row(tables, position - 1):
        return END
    return get(&tables.keys, get(&tables.word_key, word_at(tables, position)) + cursor.offset)


cdef inline uint32_t first_from(
    Tables tables, const Cursor* cursor, uint32_t symbol, uint32_t low, uint32_t high
) noexcept:
    """Return the first suffix from `low` up to `high` whose next symbol is at least `symbol`, or else `high`."""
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
    """Set `child` to `cursor` moved on by `symbol`, and narrowed to the suffixes from `low` up to `high`.

    Return False if that range is empty, or is not inside the range of `cursor`.
    """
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
    """Set `child` to the cursor after `symbol`. Return False if none of the cursor's suffixes has `symbol` next.

    `child` may point to the same struct as `cursor`.
    """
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
    """Step over a word boundary that need not be typed (the symbol JOINT). This is `step`, but fails faster.

    Speed matters because this is tried before every typed letter. Inside a word, JOINT is the lowest symbol that can
    come next, so only a node's first child needs to be checked.
    """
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
    """Set `symbol` and `child` to the cursor's next child, in symbol order. Return False when none is left.

    `done` holds the state of the iteration. Set it to 0 before the first call.
    """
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
    """Return the value of `done` that makes `next_child` skip the children whose symbols are below `symbol`.

    The cursor must be at a stored node that has several children.
    """
    cdef uint64_t place = cursor.link >> 1
    cdef uint32_t low = 0, high = get(&tables.trie, place) >> 1, middle
    while low < high:
        middle = low + ((high - low) >> 1)
        if get(&tables.trie, place + 1 + middle) < symbol:
            low = middle + 1
        else:
            high = middle
    return low
