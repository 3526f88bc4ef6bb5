"""The made-up shop of `foretype demo`: its collections, and a month of invented searches for the console to show.

The main collection mixes many languages. Beside it, each language has a collection of products, such as `demo-de`.
"""

import csv
import random
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from foretype.common.times import DAY_SECONDS
from foretype.errors import ForetypeError
from foretype.events.event import Event
from foretype.events.people import HASH_BITS
from foretype.ingest.files.options import ImportOptions
from foretype.ingest.streams.events import store_events
from foretype.operations import importing
from foretype.operations.sample_products import LANGUAGES, write_catalogue
from foretype.store.workspace import Workspace
from foretype.text.languages import language_for

PHRASES = Path(__file__).with_name("made-up-shop.csv")

_DAYS = 30
_SEARCHES_A_DAY = 260
# These invented searches have no results in the shop.
_WITHOUT_RESULTS = (
    "vegan leather boots",
    "máy pha cà phê",
    "gift wrapping",
    "電気毛布",
)
_SURGING = ("Áo khoác gió", "Wool scarf")  # phrases that get a burst of searches, so that they show as trending


def load(workspace: Workspace) -> None:
    """Import and build each of the shop's collections, except those that are published already."""
    with TemporaryDirectory(prefix="foretype-demo-") as folder:
        catalogue = Path(folder, "made-up-products.csv")
        if workspace.collection not in workspace.repository.collections():
            _store_searches(workspace)
            write_catalogue(catalogue, LANGUAGES, most_styles=1)
            importing.import_files(workspace, [PHRASES, catalogue], ImportOptions(language="vi"))
        for language in LANGUAGES:
            name = f"demo-{language}"  # the demo page looks for these names
            if name not in workspace.repository.collections() and _is_installed(language):
                write_catalogue(catalogue, [language])
                options = ImportOptions(language=language, new=True)
                importing.import_files(replace(workspace, collection=name), [catalogue], options)


def _is_installed(language: str) -> bool:
    try:
        language_for(language)
    except ForetypeError:
        return False
    return True


def _store_searches(workspace: Workspace) -> None:
    with PHRASES.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[2:]
    rng, now, events = random.Random(1), time.time(), []
    texts = [row[0] for row in rows] + list(_WITHOUT_RESULTS)
    weights = [int(row[1]) ** 3 for row in rows] + [(600 - 40 * at) ** 3 for at in range(len(_WITHOUT_RESULTS))]

    def search(text: str, when: float) -> Event:
        found, who = text not in _WITHOUT_RESULTS, rng.getrandbits(HASH_BITS)
        position = min(10, 1 + int(rng.expovariate(0.6))) if found and rng.random() < 0.6 else 0
        return Event(
            workspace.collection, True, text, "select" if position else "search", when, who, True, found, position
        )

    for ago in range(_DAYS):
        count = _SEARCHES_A_DAY * (1.3 - ago / 50) * (1.35 if ago % 7 in (2, 3) else 1) * rng.uniform(0.9, 1.1)
        events += [search(text, now - 3600 - ago * DAY_SECONDS) for text in rng.choices(texts, weights, k=int(count))]
    events += [search(text, now) for at, text in enumerate(_SURGING) for _ in range(60 - 25 * at)]
    events += [search(text, now) for text in rng.choices(texts, weights, k=30)]
    with workspace.store.writing() as connection:
        store_events(connection, events)
