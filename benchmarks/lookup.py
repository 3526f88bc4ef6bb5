"""`Index.suggest` beside Lucene's suggesters, in alternation on one core; the slowest inputs; size and opening."""

import os
import random
import subprocess
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from unicodedata import normalize

import harness

from foretype import Index, Phrase

ROUNDS = 3
TYPED_A_ROUND = 50_000
CONTESTS = [("tail", "analyzing"), ("tail", "infix"), ("typos", "fuzzy")]
CONTEST_HEADER = ["Trace", "Lucene's suggester", "`Index.suggest`, µs", "Lucene, µs", "Ratio", "Lists not empty"]


def mean_microseconds(index: Index, trace: Sequence[str]) -> float:
    suggest, start = index.suggest, time.perf_counter()
    for typed in trace:
        suggest(typed)
    return (time.perf_counter() - start) / len(trace) * 1e6


def contest(index: Index, corpus: Path, opensearch: Path, kind: str, peer: str) -> list[str]:
    trace = harness.trace(corpus, kind)[:TYPED_A_ROUND]
    source = Path(__file__).parent / "peers" / "LuceneSuggest.java"
    with (
        tempfile.TemporaryDirectory() as scratch,
        harness.running(
            ["java", "-cp", f"{opensearch}/lib/*", source, peer, corpus, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as lucene,
    ):
        assert lucene.stdin and lucene.stdout and lucene.stdout.readline() == "ready\n", "Lucene did not start"
        ours, theirs = [], []
        for _ in range(1 + ROUNDS):  # the first warms both up
            print(harness.trace_path(corpus, kind), len(trace), file=lucene.stdin, flush=True)
            mean, answered = map(float, lucene.stdout.readline().split())
            theirs.append(mean)
            ours.append(mean_microseconds(index, trace))
    mine, peers = median(ours[1:]), median(theirs[1:])
    found = sum(bool(index.suggest(typed)) for typed in trace) / len(trace)
    assert min(found, answered) > 0.5, f"{peer} on {kind}: too few lists, {found:.0%} and {answered:.0%}"
    return [kind, peer, f"{mine:.1f}", f"{peers:.1f}", f"{mine / peers:.2f}", f"{found:.1%} / {answered:.1%}"]


def slowest(index: Index, trace: Sequence[str], category: str | None = None) -> list[str]:
    """The slowest inputs are timed again, so that a pause of the machine is not blamed on one."""

    def seconds(typed: str) -> float:
        start = time.perf_counter()
        index.suggest(typed, category=category)
        return time.perf_counter() - start

    timed = sorted((seconds(typed), typed) for typed in trace)
    worst, typed = max((median(seconds(typed) for _ in range(5)), typed) for _, typed in timed[-200:])
    return [f"{sum(took for took, _ in timed) / len(timed) * 1e6:.1f}", f"{worst * 1e6:.0f}", f"`{typed[:30]}`"]


def with_accents(trace: Sequence[str], rng: random.Random) -> list[str]:
    """Each input with accents that few or no phrases have there."""
    marks = ["\u0301", "\u0303", "\u0323", "\u0306\u0303", "\u0302\u0309", "\u031b\u0303", "\u030b"]
    cuts = ((typed, rng.randint(1, len(typed))) for typed in trace)
    return [normalize("NFC", typed[:at] + rng.choice(marks) + typed[at:]) for typed, at in cuts]


def unlucky(trace: Sequence[str], rng: random.Random) -> list[str]:
    """Many common words, one repeated letter or word, and the longest input allowed."""
    words = [word for word, _ in Counter(word for typed in trace for word in typed.split()).most_common(60)]
    letters = [letter for letter, _ in Counter("".join(trace)).most_common(60)]
    lengths = (2, 3, 4, 6, 8, 16, 32, 256)
    inputs = [gap.join([part] * count) for part in words + letters for gap in ("", " ", "-") for count in lengths]
    inputs += [gap.join(rng.choices(words, k=count)) for count in lengths for gap in ("", " ") for _ in range(500)]
    inputs += [" ".join(rng.choices(trace, k=count)) for count in lengths for _ in range(200)]
    return [typed[:256] for typed in inputs]


def opening(path: Path) -> list[str]:
    content = path.read_bytes()
    opens, checksums = [], []
    for _ in range(9):
        start = time.perf_counter()
        index = Index.open(path)
        opens.append(time.perf_counter() - start)
        start = time.perf_counter()
        zlib.crc32(content)
        checksums.append(time.perf_counter() - start)
        count = len(index)
        del index
    return [f"{count:,}", f"{len(content) / count:.1f}", f"{min(opens) * 1e3:.2f}", f"{min(checksums) * 1e3:.2f}"]


def main() -> None:
    options = harness.arguments(__doc__, opensearch=True).parse_args()
    corpus, rng = options.corpus, random.Random(1)
    os.sched_setaffinity(0, {harness.CONTESTANT_CORE})
    with tempfile.TemporaryDirectory() as folder:
        small, whole = Path(folder, "small.idx"), Path(folder, "whole.idx")
        Index.build(phrase for phrase, _ in zip(harness.phrases(corpus), range(2000), strict=False)).save(small)
        Index.build(harness.phrases(corpus)).save(whole)
        harness.print_table(
            ["Phrases", "Bytes a phrase", "Open, ms", "Checksum alone, ms"], [*map(opening, (small, whole))]
        )
        index = Index.open(whole)

    harness.print_table(CONTEST_HEADER, [contest(index, corpus, options.opensearch, *each) for each in CONTESTS])

    tail = harness.trace(corpus, "tail")
    categorised = Index.build(
        Phrase(text, weight, categories=["rare"] if rng.random() < 0.0005 else ["half"] if rng.random() < 0.5 else [])
        for text, weight in harness.phrases(corpus)
    )
    harness.print_table(
        ["Input", "Mean, µs", "Worst, µs", "The worst input"],
        [
            ["tail", *slowest(index, tail)],
            ["typos", *slowest(index, harness.trace(corpus, "typos"))],
            ["tail, with unlikely accents", *slowest(index, with_accents(tail, rng))],
            ["tail, in a category of 1 phrase in 2,000", *slowest(categorised, tail, "rare")],
            ["tail, in a category of half the phrases", *slowest(categorised, tail, "half")],
            ["unlucky", *slowest(index, unlucky(tail, rng))],
            ["unlucky, in the rare category", *slowest(categorised, unlucky(tail, rng), "rare")],
        ],
    )


if __name__ == "__main__":
    main()
