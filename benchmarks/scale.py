"""Builds at growing sizes: time, peak memory, bytes a phrase and latency.

The first phrases are the corpus's. Each further copy of it has a word in front of every phrase, drawn as often as the
corpus uses it, and its weights divided by the copy's number. So the phrases are new, and their words are not.
"""

import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from statistics import median

import harness

from foretype.publish.follower import open_served
from foretype.publish.repository import Location
from foretype.store import imports, open_store
from foretype.suggest.sharded import suggester_for

TYPED_PHRASES = 4000
ROUNDS = 5


def generated(corpus: Path) -> Iterator[tuple[str, float]]:
    texts, weights = zip(*harness.phrases(corpus), strict=True)
    rng, words = random.Random(1), [word for text in texts[:300_000] for word in text.split()]
    yield from zip(texts, weights, strict=True)
    for copy in count(2):
        for word, text, weight in zip(rng.choices(words, k=len(texts)), texts, weights, strict=True):
            yield f"{word} {text}", round(weight / copy, 3)


def write(corpus: Path, size: int, path: Path) -> list[str]:
    """Returns a tail trace: every prefix of phrases that are drawn evenly."""
    typed = []
    with path.open("w", encoding="utf-8") as file:
        file.write("text\tweight\n")
        for number, (text, weight) in enumerate(islice(generated(corpus), size)):
            file.write(f"{text}\t{weight:.4f}\n")
            if number % (size // TYPED_PHRASES) == 0:
                typed += [text[:length] for length in range(1, len(text) + 1)]
    random.Random(2).shuffle(typed)
    return typed


def peak_mb(*words: object) -> float:
    process = subprocess.Popen([*harness.FORETYPE, *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1e3


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[2, 20, 100])
    given, built = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        for millions in given.millions:
            data, file = Path(folder, str(millions)), Path(folder, "phrases.tsv")
            trace, start = write(given.corpus, int(millions * 1e6), file), time.time()
            memory = peak_mb("import", file, "--data", data)
            served = open_served(Location(data).open(), "default")
            assert served
            with open_store(data, "") as store, store.reading() as connection:
                stored = imports.history(connection, "default")[-1].touched
            built.append((served, trace, stored - start, served.snapshot.created - stored, memory))
            (data / "foretype.db").unlink()
            print(f"{millions:g} million: built in {built[-1][3]:.0f} s, with {memory:,.0f} MB.", flush=True)

        def microseconds(at: int) -> float:
            suggest, trace, start = suggesters[at].suggest, built[at][1], time.perf_counter()
            for typed in trace:
                suggest(typed, 10, None)
            return (time.perf_counter() - start) / len(trace) * 1e6

        suggesters = [suggester_for(each[0], 1) for each in built]
        rounds = [list(map(microseconds, range(len(built)))) for _ in range(ROUNDS)]

    rows = []
    for at, (served, _, storing, building, memory) in enumerate(built):
        snapshot, latency = served.snapshot, median(each[at] for each in rounds)
        sizes = (snapshot.phrases, len(snapshot.shards), storing, building, memory)
        slower = median(each[at] / each[0] for each in rounds)
        ratios = (snapshot.size / snapshot.phrases, latency, building / built[0][3], slower)
        rows.append(list(chain((f"{each:,.0f}" for each in sizes), (f"{each:.1f}" for each in ratios))))
    header = (
        "Phrases|Shards|Storing, s|Building, s|Peak memory, MB|Bytes a phrase|Top 10, µs|Build, times|Top 10, times"
    )
    harness.print_table(header.split("|"), rows)


if __name__ == "__main__":
    main()
