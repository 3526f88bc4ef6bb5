import random

import pytest

from foretype.common import counting
from foretype.ingest.files import searches


def log(rng, header):
    cells = {
        "query": lambda: rng.choice(["lamp", "lamp", "lamp", "Lamp", "oak desk", f"item {rng.randrange(30)}"]),
        "user": lambda: f"u{rng.randrange(900)}",
        "time": lambda: f"2024-03-0{rng.randint(1, 3)}T10:{rng.randrange(60):02}:00Z",
        "date": lambda: f"2024-03-0{rng.randint(1, 3)}",
        "count": lambda: str(rng.randrange(4)),
        "product": lambda: rng.choice(["", "7"]),
    }
    return "".join([header, *("\n" + ",".join(cells[name]() for name in header.split(",")) for _ in range(3000))])


@pytest.mark.parametrize("header", ["query,user,time,product", "query,time", "query,date", "query,count"])
@pytest.mark.parametrize("options", [[], ["--source", "site"]])
def test_logs_that_do_not_fit_in_memory_are_stored_as_if_they_did(foretype, each_store, monkeypatch, header, options):
    rng, stored = random.Random(1), []
    for name in ("a.csv", "b.csv"):
        with open(name, "w") as file:  # noqa: PTH123
            file.write(log(rng, header))
    for most in (10**6, 100):
        monkeypatch.setattr(searches, "MOST_ENTRIES", most)
        monkeypatch.setattr(counting, "IN_MEMORY", most // 10)
        foretype("import", "a.csv", "b.csv", "--replace", *options)
        newest = "import_id = (SELECT max(import_id) FROM searches)"
        stored.append(each_store(f"SELECT text, votes, sketch, clicks FROM searches WHERE {newest} ORDER BY key"))
    assert stored[0] == stored[1] and len(stored[0]) == 32


def test_searches_that_name_nobody_still_each_count(foretype, monkeypatch):
    monkeypatch.setattr(searches, "MOST_ENTRIES", 4)
    foretype.load("query\n" + "lamp\n" * 20 + "lid\n" * 3, "--kind", "searches")
    assert foretype.scores() == {"lamp": pytest.approx(20)}
