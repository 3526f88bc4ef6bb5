"""The index file, version 2: its layout, the function that writes it, and the checks that are made on opening it.

All numbers are little-endian.

    File     = Magic Version Checksum Size Contents Column*
    Magic    = "FORETYPE"
    Version  = u32
    Checksum = u32                 CRC-32 of every byte after this field, with Version - 1 as the initial value
    Size     = u64                 the length of the file in bytes
    Contents = u32 JSON            the length of the JSON, then the table of contents: see the class `Contents`
    Column   = `count` unsigned numbers of `width` bits each, packed low bit first, then 8 bytes of padding.
               A column starts at a multiple of 64 bytes. Its offset in Contents counts from the first column's start.

The fields up to Size are the same in every version, and the version number seeds the checksum. Any release can
therefore tell two cases apart: a file in a newer format has a valid checksum, and a file with a damaged version number
does not. `upgrades.py` says how earlier versions are read.

The rest of this docstring lists the columns. Many columns hold the offsets at which items start in another column.
Those marked (+1) have one extra offset, which says where the last item ends.

PHRASES. The column `tokens` holds the words of all the phrases end to end, best phrase first. An index into `tokens` is
a *position*. The position of a phrase's first token serves as both the phrase's id and its rank, so a lower position
means a better phrase.

    position    0     1        2        3        4      5
    token       red   shoes  | running  shoes  | shoe   rack        three phrases, with the ids 0, 2 and 4

A phrase is stored as one or more *rows* of tokens: first its text, then a row for each of its readings. There are two
kinds of reading. An *alias*, such as "tv" for television, is free text, and its words have the flag ALIAS. A
pronunciation has one token for each token of the text. That token either repeats the text's word, or has the flag
READING and says how the text's word sounds, such as "shou" for 手.

    tokens         word << 2 | FIRST << 1 | LAST. FIRST marks the first token of a phrase, and LAST the last of a row.

WORDS. Text is cut into *words* at every *gap*, which is a space or punctuation, and around every Han or kana character.
The *dictionary* has an entry for each written form of a word: "Shoes" and "shoes" are two words with the same key.
Words are numbered in the order of their keys. A word's key is a string of *symbols*: the word's letters, in lower case
and without accents, and then one symbol that ends the word. That last symbol is GAP for a space, or JOINT for a gap
that need not be typed, such as a hyphen.

    word_key       where the word's key starts in `keys`. Words with the same key share one copy.
    word_accents   where the word's accents start in `accents`
    word_flags     READING, ALIAS, and STARTS, which means that a match may begin at this word
    word_reads     for a word that is a reading, the Han character that it pronounces; otherwise 0
    word_text      where the word's text starts in `texts` (+1)
    keys           the symbols of the keys. A letter is stored as its code point.
    accents        a count n, then the accent bits of each of the word's first n letters
    texts          UTF-8. To get a phrase's text, join the texts of its words and drop the last byte.

SUFFIXES. A *suffix* is the rest of a row, from a word at which a match may begin. Suffixes are sorted by their keys, so
the suffixes that begin with the typed text lie together in one *range*. A trie finds that range. A *scope* is either
the entire index (scope 0) or one category. Each scope has its own stretch of `suffixes`, and its own trie.

    suffixes       later << position_bits | position. `later` is 0 for a suffix that starts its row and 1 for any other,
                   so sorting by value gives the `prefix` matches in rank order, then the `word` matches.
    minima         a tree for range-minimum queries, level by level: the minimum of each 16 suffixes, then the minimum
                   of each 16 of those minima, and so on until one is left
    accent_masks   for each entry of `minima`, a 64-bit summary of the suffixes below it. Bit 8 * i + b is set if, in
                   some suffix, letter i (0 to 7) has an accent whose bit number is b modulo 8. Bit (c modulo 61) is
                   set if some suffix starts with a reading of the Han character c.
    long_ranges    start << 32 | end, ascending, for ranges of the trie that have over 512 suffixes. Any may be left
                   out.
    leaders        the 16 smallest values in each of `long_ranges`, so that a short input need not search `minima`
    scopes         three numbers for each scope: the start and end of its suffixes, and the Link to its trie's root
    trie           Node = symbol << 1 | 1            a node with one child, which is stored straight after it
                        | n << 1, then the symbols, the first suffixes and the Links of the node's n children
                   Link = place in `trie` << 1 | 1   a stored node
                        | hint << 1                  a *bucket*: so few suffixes that no node is stored for them
                   A hint says which symbols can come next in a bucket. It has bit s set for a symbol s that is not a
                   letter, and bit 3 + (s modulo 20) for a letter.
    previews       a byte for each suffix: a hash of its next three letters after the last stored node of the trie
    category_text  where each category's identity starts in `categories` (+1). The categories are sorted.
    categories     UTF-8
    category_name_text, category_names     the same for each category's name as the owner spelt it
    member_starts  where each category's phrases start in `members` (+1)
    members        the positions of each category's phrases, ascending

POSTING LISTS. A *posting* is a position at which a word occurs. Words whose keys have the same letters, such as "Red"
and "red-", share one posting list. The lists are divided, in order, into 16 *bands* that have about the same number of
postings.

    word_list      the number of each word's posting list
    list_starts    where each list starts in `postings` (+1)
    postings       the positions at which each list's words occur, ascending
    signatures     16 bits for each posting. Bit b is set if another word of the same row has its list in band b.
    bands          the number of the first list in each of bands 1 to 15
    longest_row    a single number: the most tokens in any row
    gram_starts    where each slot of a hash table of trigrams starts in `grams` (+1). There are 2 ** k slots.
    grams          word << 15 | the low 5 bits of each of the three symbols after the trigram, the nearest one lowest.
                   Only the first word of each posting list has entries. Within a slot, the entries are in the order
                   of their lists' first postings, so the word with the best phrase comes first.

LANGUAGES. The builder copies what it needs from the Japanese or Chinese dictionary into these columns, so searching
needs no such dictionary. Here a *spelling* is another way to type some letters of a key, such as "ka" for か.

    variants       the letters that are replaced before indexing, ascending. These are traditional Han characters.
    standards      the letter that replaces each variant
    spelling_first the first typed letter of each spelling, ascending
    spelling_starts  where each spelling starts in `spellings`
    spellings      flags, n, used, m, then n typed letters, then m pairs of a key's letter and its accents. The first
                   `used` typed letters stand for the key's letters. The others must come next in the input, but are
                   then matched separately (see `languages.Spelling`). The flags are in `_tables.pxd`.

DETAILS OF PHRASES. These are looked up by the phrase's position. A phrase's *traits* are its source, and whether it is
unnamed, minor, approved and trending (see `phrases.LearntPhrase`). Scores and traits are run-length encoded.

    score_starts   the positions at which the score changes
    scores         the score that applies from each of `score_starts` on, as the bits of a float64
    data_phrases   the positions of the phrases that have data
    data_starts    where the JSON of each of `data_phrases` starts in `data` (+1)
    data           UTF-8
    trait_starts   the positions at which the traits change
    traits         the traits that apply from each of `trait_starts` on: unnamed << 5 | minor << 4
                   | approved << 3 | source << 1 | trending
    merged_phrases the positions of the phrases that are members of a family of variants
    families       for each of `merged_phrases`, a 30-bit hash of its family << 1 | whether it stands in for the family
    merged_starts  where each of `merged_phrases` starts in `merged` (+1)
    merged         a `phrases.Merged` for each, in MessagePack
    click_phrases  the positions of the phrases after which people clicked products
    click_starts   where the products of each of `click_phrases` start in the next three columns (+1)
    click_products the `id_hash` of each product (see `products/segment.py`)
    click_weights  how much each was clicked, as the bits of a float64
    click_proven   1 for each product that is proven (see `phrases.Clicks`), and otherwise 0

FRESH INDEXES AND NOTES. A fresh index is searched together with its base, and hides some of the base's phrases.

    masks          the positions in the base, ascending, of the phrases that this index replaces or removes
    notes          any bytes that the caller of the builder wants to read back later. The index ignores them.
"""

import struct
import zlib
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec

from foretype.errors import DamagedIndexError, NewerIndexError

MAGIC = b"FORETYPE"
VERSION = 2  # the format version that this release writes
OLDEST_VERSION = 1  # the oldest format version that this release can read

_HEADER = struct.Struct("<8sIIQI")
_CHECKED_FROM = 16  # the checksum covers the file from this byte on
_ALIGNMENT = 64  # bytes; each column starts on a cache line


class Column(NamedTuple):
    """A bit-packed array: `length` unsigned numbers of `width` bits each."""

    data: bytes | bytearray | memoryview
    length: int
    width: int


class Contents(msgspec.Struct):
    """A file's table of contents, which is stored as JSON after the header."""

    phrases: Annotated[int, msgspec.Meta(ge=0, lt=1 << 32)]
    language: str | None
    # Maps each column's name to (offset in bytes, count of numbers, width of a number in bits).
    columns: dict[str, tuple[int, int, int]]


def write(phrases: int, language: str | None, columns: Mapping[str, Column]) -> bytearray:
    """Return the bytes of an index file that has these columns. `phrases` is the number of phrases in it."""
    places, end = {}, 0
    for name, column in columns.items():
        places[name] = (end, column.length, column.width)
        end = _aligned(end + len(column.data))
    contents = msgspec.json.encode(Contents(phrases, language, places))
    start = _aligned(_HEADER.size + len(contents))

    file = bytearray(start + end)
    _HEADER.pack_into(file, 0, MAGIC, VERSION, 0, len(file), len(contents))
    file[_HEADER.size : _HEADER.size + len(contents)] = contents
    for name, column in columns.items():
        offset = start + places[name][0]
        file[offset : offset + len(column.data)] = column.data
    _HEADER.pack_into(file, 0, MAGIC, VERSION, _crc(memoryview(file), VERSION), len(file), len(contents))
    return file


def read(file: memoryview) -> tuple[int, Contents, dict[str, Column]]:
    """Check a file, and return its version, its table of contents, and its columns as views of `file`."""
    if len(file) < _HEADER.size or file[: len(MAGIC)] != MAGIC:
        raise DamagedIndexError("it is not a Foretype index")
    _, version, expected, size, contents_size = _HEADER.unpack_from(file)
    if size != len(file):
        raise DamagedIndexError(f"it has {len(file):,} bytes where it should have {size:,}")
    if version < OLDEST_VERSION or _crc(file, version) != expected:
        raise DamagedIndexError("its checksum is wrong")
    if version > VERSION:
        raise NewerIndexError(
            f"a newer Foretype wrote it in format {version}, and this one reads up to {VERSION}. Upgrade Foretype"
        )
    try:
        contents = msgspec.json.decode(file[_HEADER.size : _HEADER.size + contents_size], type=Contents)
    except ValueError as error:
        raise DamagedIndexError(f"its table of contents is unreadable ({error})") from None
    body = file[_aligned(_HEADER.size + contents_size) :]
    columns = {name: Column(body[at:], count, width) for name, (at, count, width) in contents.columns.items()}
    return version, contents, columns


def checksum(file: memoryview) -> int:
    """Return the checksum that is written in the file's header, without verifying it."""
    return int(_HEADER.unpack_from(file)[2])


def _crc(file: memoryview, version: int) -> int:
    return zlib.crc32(file[_CHECKED_FROM:], version - 1)


def _aligned(offset: int) -> int:
    return -(-offset // _ALIGNMENT) * _ALIGNMENT
