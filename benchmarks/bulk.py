"""Times the import of a large search log, catalogue and Merchant feed, at full size and at a tenth of that size.

The log's queries are drawn from a corpus in proportion to their weights. The catalogue is made of real titles, each
repeated with different model codes, brands and categories.
"""

import random
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from statistics import fmean
from xml.sax.saxutils import escape

import harness
import products
from importing import timed_import
from typos import rows

LOG_DAYS = 60


def log_lines(corpus: Path, count: int) -> Iterator[str]:
    rng = random.Random(1)
    texts, weights = zip(*harness.phrases(corpus), strict=True)
    cumulative, start = list(accumulate(weights)), time.time() - LOG_DAYS * 86_400
    yield "time\tuser\tquery\tresults\n"
    for first in range(0, count, 100_000):
        for number, text in enumerate(rng.choices(texts, cum_weights=cumulative, k=100_000), first):
            when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(start + number / count * LOG_DAYS * 86_400))
            yield f"{when}\tu{rng.randrange(count // 5)}\t{text}\t{number % 40}\n"


def product_lines(titles: Path, count: int) -> Iterator[str]:
    rng, names = random.Random(1), [name.split() for _, name in rows(titles)]
    yield "id\tname\tbrand\tcategory\tsold\n"
    for number in range(count):
        words, at = names[number % len(names)], rng.randint(3, 9)
        title = " ".join([*words[:at], f"{rng.choice('ABCDEFG')}{rng.randrange(9999)}", *words[at:]])
        brand, category = rng.randrange(5000), number % len(names) % 300
        named = f"Brand{brand}\tKind{(brand + category % 9) % 300}"
        yield f"{rng.getrandbits(48)}\t{title}\t{named}\t{int(rng.paretovariate(1))}\n"


def feed_lines(titles: Path, count: int) -> Iterator[str]:
    yield '<?xml version="1.0"?><rss xmlns:g="http://base.google.com/ns/1.0"><channel>\n'
    for line in islice(product_lines(titles, count), 1, None):
        id, title, brand, category, sold = map(escape, line.rstrip().split("\t"))
        link = f"https://shop.example/{id}"
        fields = {"id": id, "title": title, "description": title * 3, "brand": brand, "product_type": category}
        fields |= {"link": link, "image_link": f"{link}.jpg", "price": f"{sold}.90 EUR", "availability": "in_stock"}
        yield f"<item>{''.join(f'<g:{name}>{value}</g:{name}>' for name, value in fields.items())}</item>\n"
    yield "</channel></rss>"


def product_figures(data: Path, titles: Path, count: int) -> list[str]:
    """Return the product index's bytes for each product, and the mean time to find the top 4 for a keystroke."""
    suggester = products.opened(data)
    assert suggester.source.catalogue
    size = sum(each.size for each in suggester.source.catalogue.entry.segments)
    inputs = products.keystrokes(products.openings([name for _, name in rows(titles)]))
    [times] = products.microseconds([products.top_products(suggester)], inputs)
    return [f"{size / count:.0f}", f"{fmean(times):.0f} (worst {max(times):,.0f})"]


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("titles", type=Path, help="TSV: id, name")
    parser.add_argument("--searches", type=int, default=10_000_000)
    parser.add_argument("--products", type=int, default=5_000_000)
    parser.add_argument("--feed", type=int, default=1_000_000)
    options = parser.parse_args()
    table = []
    for kind, count, lines in (
        ("log rows", options.searches, lambda size: islice(log_lines(options.corpus, size), size + 1)),
        ("products", options.products, lambda size: product_lines(options.titles, size)),
        ("items of a feed", options.feed, lambda size: feed_lines(options.titles, size)),
    ):
        tenth = None
        for size in (count // 10, count) if count else ():
            with tempfile.TemporaryDirectory() as folder:
                with Path(folder, "in.tsv").open("w", encoding="utf-8") as file:
                    file.writelines(lines(size))
                seconds, memory = timed_import(Path(folder, "in.tsv"), folder)
                more = product_figures(Path(folder), options.titles, size) if kind == "products" else ["", ""]
            tenth = tenth or (seconds, memory)
            table.append([f"{size:,} {kind}", f"{seconds:.0f}", f"{memory:,.0f}", f"{seconds / tenth[0]:.1f}", *more])
    harness.print_table(
        ["Import", "Seconds", "Peak memory, MB", "Time, against a tenth", "Bytes a product", "Top 4, µs"], table
    )


if __name__ == "__main__":
    main()
