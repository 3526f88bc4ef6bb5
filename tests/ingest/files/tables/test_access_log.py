import random
from collections import Counter
from pathlib import Path

from foretype.ingest.files.tables.access_log import read_line

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"


def log(target, visitors=3, agent=BROWSER, status=200, form='192.0.2.{} - - [{}] "GET {} HTTP/1.1" {} 9 "-" "{}"\n'):
    return "".join(form.format(n + 1, "01/Mar/2024:10:01:00 +0100", target, status, agent) for n in range(visitors))


def test_only_people_s_searches_are_taken_and_no_address_is_stored(foretype):
    proxied = '10.0.0.1 - - [{1}] "GET {2} HTTP/2.0" {3} 9 "-" "{4}" "203.0.113.9, 198.51.100.{0}"\n'
    content = [
        log("/catalogsearch/result/?p=2&q=sun+hat"),
        log("/?s=cr%C3%A8me&post_type=product", form='shop.example:443 192.0.2.{} - - [{}] "GET {} HTTP/1.1" {} 9\n'),
        log(r"/search?q=caf\xC3\xA9", form=proxied),
        log("/search?q=only+one", 1) * 20,
        log("/search?q=crawled", agent="Mozilla/5.0 (compatible; Googlebot/2.1)"),
        log("/search?q=refused", status=403),
        *map(log, ["/search/suggest.json?q=su", "/search/logo.png?q=high", "/shirts?s=large", "/search?q=%FF"]),
    ]
    said = foretype.load("".join(content), name="access.log.1")
    assert sorted(foretype.texts("")) == ["café", "crème", "sun hat"]
    assert "an access log" in said and "3 because the request came from a crawler" in said
    assert not [each for each in Path("foretype-data").rglob("*") if each.is_file() and b"192.0.2" in each.read_bytes()]


def test_the_advice_names_the_parameter_that_works(foretype):
    assert "(wort), name it with --parameter" in foretype.refuse(log("/katalog?wort=sonnenhut"), name="a.log")
    foretype("import", "a.log", "--parameter", "wort")
    assert foretype.texts("") == ["sonnenhut"]


def test_any_line_gives_a_search_or_a_reason():
    rng, line = random.Random(1), log("/search?q=sun+hat", 1)
    pieces = ['"', "\\", "[", "]", "%", "?", "&", "=", " ", "\\x", "%00", "::", "é", "HTTP/", '" "', ",", "%ED%A0%80"]
    outcomes = Counter()
    for _ in range(20_000):
        changed = line
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(changed))
            changed = (
                changed[:at] + rng.choice(pieces) * rng.choice([1, 1, 1, 2, 500]) + changed[at + rng.randrange(3) :]
            )
        found = read_line(changed, None, Counter())
        outcomes[found if isinstance(found, str) else len(found)] += 1
    assert outcomes[3] > 1000 and len(outcomes) >= 4
