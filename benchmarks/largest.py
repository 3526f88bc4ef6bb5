"""Times the slowest inputs on the largest index that is not sharded: ten copies of a corpus, each phrase with one of
the corpus's words in front.

The index takes minutes to build, so it is kept at INDEX and used again.
"""

import random
from pathlib import Path

import harness
import lookup

from foretype import Index

COPIES = 10
INPUTS = 50_000


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("index", type=Path)
    given, rng = parser.parse_args(), random.Random(1)
    if not given.index.exists():
        phrases = list(harness.phrases(given.corpus))
        words = [text.split()[0] for text, _ in phrases]
        Index.build((f"{rng.choice(words)} {text}", weight) for _ in range(COPIES) for text, weight in phrases).save(
            given.index
        )
    index, rng, tail = Index.open(given.index), random.Random(1), harness.trace(given.corpus, "tail")[:INPUTS]
    traces = {
        "tail": tail,
        "typos": harness.trace(given.corpus, "typos")[:INPUTS],
        "tail, with unlikely accents": lookup.with_accents(tail, rng),
        "unlucky": lookup.unlucky(tail, rng),
    }
    header = [f"Input, for {len(index):,} phrases", "Mean, µs", "Worst, µs", "The worst input"]
    harness.print_table(header, [[name, *lookup.slowest(index, trace)] for name, trace in traces.items()])


if __name__ == "__main__":
    main()
