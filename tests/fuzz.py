"""Fuzzes the compiled code with unusual input and requests, and with damaged index files that have a valid checksum.

    python tests/fuzz.py FIRST_SEED COUNT

Reporting the damage as an error is fine, but a crash or a hang is a bug. `.ci/fuzz` runs this script under
AddressSanitizer. Each seed is printed before it is tried, so after a crash the last seed printed is the one that
failed.
"""

import asyncio
import faulthandler
import random
import sys
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import msgspec
from support.catalogues import segment
from support.random_text import random_phrases, random_typing
from support.wire import get, post

from foretype import DamagedIndexError, Index, Phrase
from foretype.hosting import public_options
from foretype.index import format
from foretype.index.products._composing import Composer
from foretype.index.products._ranking import Ranking
from foretype.index.products.segment import Listing, Product, Segment, id_hash
from foretype.public._cache import ReplyCache
from foretype.public._connections import Connections
from foretype.public._query import parse_query
from foretype.public._replies import Shape, render
from foretype.public.app import PublicApp
from foretype.public.errors import RequestError
from foretype.rules.blocklist import Blocklist
from foretype.rules.rule import RuleSet
from foretype.settings import Settings
from foretype.suggest.mapped import MappedSource, Screened
from foretype.suggest.pipeline import Suggester
from foretype.suggest.request import Request, Result
from foretype.text import _prefixes, key

HANG_SECONDS = 60


@cache
def sound(number):
    """Return an undamaged random index and its phrases, using `number` as the seed."""
    rng = random.Random(number)
    phrases = random_phrases(rng, rng.choice([3, 60, 900]))
    phrases += [Phrase(f"{each.text} z", 1, [rng.choice(phrases).text], data={"url": "/"}) for each in phrases[:9]]
    return Index.build(phrases, [None, "vi", "ja", "zh"][number % 4]), phrases


def damaged(index, rng):
    """Return the index's file with some of its columns corrupted, and with a checksum that matches the damage."""
    _, contents, columns = format.read(index.file)
    columns = {
        name: each._replace(data=bytearray(each.data[: (each.length * each.width + 7) // 8 + 8]))
        for name, each in columns.items()
    }
    often = [*columns, *["trie", "tokens", "keys", "suffixes", "word_key", "spellings", "scopes", "leaders"] * 4]
    for name in dict.fromkeys(rng.choices(often, k=rng.choice([1, 1, 2, 5]))):
        data, length, width = columns[name]
        how = rng.randrange(8)
        if how < 4:  # replace some of the column's values with plausible or extreme ones
            bits, mask = int.from_bytes(data, "little"), (1 << width) - 1
            for _ in range(rng.choice([1, 8, min(length, 300)]) if length else 0):
                at, other = rng.randrange(length) * width, bits >> rng.randrange(length) * width
                new = rng.choice([0, 1, 2, 3, mask, other, (bits >> at) + rng.choice([-1, 1]), rng.getrandbits(width)])
                bits = bits & ~(mask << at) | (new & mask) << at
            data = bits.to_bytes(len(data), "little")
        elif how == 4:
            data = rng.choice([rng.randbytes(len(data)), bytes(len(data)), b"\xff" * len(data)])
        elif how == 5:
            length = rng.choice([0, 1, length // 2, length + 1, -1, 1 << 31])
        else:  # change the bit width so that values can be far out of range, and make them random or all equal
            width = rng.choice([width, 16, 32, 56, 64, 0, 57])
            value = rng.choice([rng.randrange(8), rng.getrandbits(64)]) & (1 << width) - 1
            alike = sum(value << at * width for at in range(max(0, min(length, 5000))))
            size = max(0, min(length, 5000)) * width // 8 + 9
            data = rng.choice([rng.randbytes(size), alike.to_bytes(size, "little")])
        columns[name] = format.Column(data, length, width)
    # Move a random column to the end of the file. The sanitiser detects a read past the end of a column only if the
    # read also passes the end of the file.
    last = rng.choice(list(columns))
    columns[last] = columns.pop(last)
    return bytes(format.write(rng.choice([contents.phrases] * 9 + [0, -1, 1 << 70]), contents.language, columns))


def odd(rng):
    """Return a random string of awkward characters, such as NUL, a lone surrogate and combining marks."""
    letters = 'a1/ -%+=&\0"\\é\u0301\ud800ﷺー耳かﾞ가🎁'
    return (
        "".join(rng.choices(letters, k=rng.choice([1, 4, 30, 256])))
        if rng.random() < 0.7
        else rng.choice(letters) * 256
    )


def exercise(index, other, phrases, rng):
    for _ in range(25):
        typed = random_typing(rng, phrases) + rng.choice(["", "", "q", "ka"]) if rng.random() < 0.8 else odd(rng)
        limit, category = rng.choice([1, 10, 300]), rng.choice([None, None, "common", "rare"])
        found = index.suggest(typed, limit, category, accept=rng.choice([None, index.screen(bool, 1)]))
        found += index.finder.suggest_over(other.finder, typed, limit, category, None, None, None, 3)
        found += other.finder.suggest_over(index.finder, typed, limit, category, None, None, None, 3)
        found += index.same_key(typed)[:5] + index.starting_with(typed, limit, category)
        render(rng.choice(list(Shape)), Request(""), Result(found))
        for each in found[:20]:
            _ = each.highlights, each.score, each.source, each.match, each.categories, each.category_names, each.clicks
            with suppress(msgspec.DecodeError, UnicodeError):
                _ = each.data
    _ = list(islice(index, 50)), index.masked(other), index.notes, index.categories, index.variants


@cache
def sound_products(number):
    rng = random.Random(number)
    listings = [
        Listing(
            Product(str(id), each.text), rng.choice([None, *each.categories]), each.weight, rng.choice([None, "kt-1"])
        )
        for id, each in enumerate(sound(number)[1])
    ]
    return segment(listings, [None, "vi", "ja", "zh"][number % 4], ["1", "2"])


def exercise_products(one, other, phrases, rng):
    index = Ranking(*rng.sample([[one], [other]], 2), rng.choice([None, lambda text: "a" not in text]), 1)
    composer = Composer(index)
    clicks = {id_hash(str(id)): id for id in range(rng.choice([0, 9]))}
    for _ in range(25):
        typed = " ".join(random_typing(rng, phrases) for _ in range(rng.choice([1, 1, 2, 9])))
        typed, category = typed if rng.random() < 0.8 else odd(rng), rng.choice([None, None, "common", "rare"])
        with suppress(msgspec.DecodeError, UnicodeError):
            index.find(typed, rng.choice([1, 10, 300]), category, clicks, set(clicks))
            _ = index.has_all(typed), index.categories(typed, category), index.has_id(id_hash("1"))
            composer.compose(typed, rng.choice([1, 10, 300]), rng.random() < 0.5, category, bool)


class Transport(asyncio.Transport):
    """Stands in for a socket, and fails if a request has made the server fail."""

    def write(self, data):
        assert data.startswith(b"HTTP/1.1 ") and not data.startswith(b"HTTP/1.1 500")

    def is_closing(self):
        return False

    close = write_eof = pause_reading = resume_reading = is_closing


async def exercise_connections(index, phrases, folder, rng):
    settings = Settings(data=folder, reply_cache_mb=rng.randrange(2), cors_origins=rng.choice(["*", "https://a"]))
    app = PublicApp(public_options(settings, has_control=False))
    source = MappedSource(Screened(index, "", Blocklist(RuleSet()), 1))
    failures = []
    asyncio.get_running_loop().set_exception_handler(lambda _, failure: failures.append(failure))
    app.keystrokes.follow({"default": Suggester(source, RuleSet(), 1)}, ())
    connections = Connections(app)
    for _ in range(20):
        connection = connections()
        connection.connection_made(Transport())
        for _ in range(rng.choice([1, 3])):
            typed = quote(rng.choice([random_typing(rng, phrases), odd(rng)]), errors="surrogatepass").encode()
            target = rng.choice(list(app.keystrokes.routes)) + b"?limit=%d&q=%s" % (rng.randint(-1, 200), typed)
            headers = rng.sample(
                [b"Origin: https://a", b"Connection: upgrade", b"Upgrade: a", b"Content-Length: 2"], rng.randrange(3)
            )
            sent = bytearray(rng.choice([get(target, *headers), get(target) * 20, post(b"{", *headers)]))
            for _ in range(rng.choice([0, 0, 1, 5])):
                at = rng.randrange(len(sent))
                sent[at : at + rng.randrange(3)] = rng.choice([rng.randbytes(1), b"\r\n", b"?", b"#", b"%"])
            cut = rng.choice([0, rng.randrange(len(sent))])
            for piece in filter(None, (sent[:cut], sent[cut:])):
                connection.data_received(bytes(piece))
                await asyncio.sleep(0)
        connections.tick()
        connection.connection_lost(None)
    assert not failures


def try_seed(seed, replies_kept=ReplyCache(4000)):  # noqa: B008
    rng = random.Random(seed)
    (index, phrases), (other, _) = sound(seed % 12), sound((seed + 1) % 12)
    with suppress(DamagedIndexError):
        exercise(Index(damaged(index, rng)) if seed % 10 else index, other, phrases, rng)
    products, others = sound_products(seed % 12), sound_products((seed + 1) % 12)
    with suppress(DamagedIndexError):
        exercise_products(Segment(Index(damaged(products.terms, rng))) if seed % 10 else products, others, phrases, rng)
    text, marks = odd(rng), _prefixes.Typed(odd(rng))
    _ = (
        key(text),
        _prefixes.typed_form(text),
        _prefixes.phrase_forms(text),
        marks.accents_fit(text),
        marks.highlights(text),
    )
    with suppress(UnicodeError, RequestError):
        parse_query(query := text.encode(errors="surrogatepass"))
        replies_kept.put(0, query, render(Shape.OPENSEARCH, Request(text), Result([])), 0)
        replies_kept.get(0, query[: rng.randrange(5)])
    with TemporaryDirectory() as folder:
        asyncio.run(exercise_connections(index, phrases, Path(folder), rng))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    faulthandler.enable()
    for seed in range(first, first + count):
        print(seed, flush=True)
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try_seed(seed)
