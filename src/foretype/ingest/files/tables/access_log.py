"""Taking the searches out of an nginx or Apache access log, in the common or the combined format.

    192.0.2.1 - - [01/Mar/2024:10:01:00 +0000] "GET /search?q=sun+hat HTTP/1.1" 200 512 "-" "Mozilla/5.0"

That line gives the search "sun hat", its time, and the visitor's address, which is hashed as any user id is. Nothing
else of the log is kept.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import unquote_plus

from foretype.events.people import network_of
from foretype.ingest.files.tables.table import ReadOptions, Row, Table, UnreadableError
from foretype.ingest.files.tables.text import lines

# Unless the owner names the parameter, a search is one of these on a page whose path looks like a search's. Elsewhere
# "q" may be a picture's quality, and "s" a size. WordPress searches with "s" on the home page.
PARAMETERS = ("q", "query", "search", "search_query", "s", "keyword", "keywords", "term", "searchterm", "text", "k")
_SEARCH_PAGE = re.compile(r"search|find|result|such|zoek|recherche|busc|cerca|szukaj|sok\b|tim-kiem|/s/?$", re.I).search
_HOME_PAGE, _ON_HOME_PAGE = (
    re.compile(r"(?:/[a-z]{2}|/shop)?/?(?:index\.php)?").fullmatch,
    ("s", "search", "search_query"),
)
# Requests for these paths fetch suggestions for half-typed text, or static files, so they are not searches.
_NO_PAGE = re.compile(
    r"suggest|autocomplete|typeahead|predictive|ajax|\.(?:js|css|png|jpe?g|gif|webp|avif|svg|ico|woff2?)$", re.I
).search
_QUOTED = r'"((?:[^"\\]|\\.)*+)"'
_LINE = re.compile(
    rf"([^\[]*+)\[([^\]]{{19,35}})\] {_QUOTED} (\d{{3}}) \S++(?: {_QUOTED} {_QUOTED}(?: {_QUOTED})?)?"
).match
_TIME = re.compile(r"(\d\d)/([A-Za-z]{3})/(\d{4}):(\d\d:\d\d:\d\d)(?:\.\d+)? ([-+]\d{4})").fullmatch
_MONTHS = {name: at for at, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)}  # noqa: SIM905
_ESCAPED_BYTE = re.compile(r"\\x([0-9A-Fa-f]{2})")
_PROXIES = [
    ip_network(each) for each in ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7")
]
_MOST_NAMES = 1000  # this many different parameters are counted, to advise the owner of a log that gives no search
_NOT_A_SEARCH = "the request is not a search"


def is_access_log(top: Sequence[str]) -> bool:
    filled = [line for line in top[:50] if line.strip()]
    return 2 * sum(bool(_LINE(line)) for line in filled) > len(filled) - 1 > -1


def open_access_log(path: Path, options: ReadOptions) -> Table:
    passed_over = Counter[str]()

    def rows() -> Iterator[Row]:
        reasons, names, has_search = Counter[str](), Counter[str](), False
        for number, line in enumerate(lines(path, options.encoding), 1):
            found = read_line(line, options.parameter, names) if line.strip() else None
            if isinstance(found, str):
                reasons[found] += 1
            elif found:
                has_search = True
                yield number, found
        if not has_search:
            raise UnreadableError(path, _advice(options.parameter, reasons, names))
        passed_over.clear()
        passed_over.update(reasons)

    return Table(path, ["query", "time", "ip"], rows, "line", "an access log", "searches", passed_over)


def read_line(line: str, parameter: str | None, names: Counter[str]) -> list[str] | str:
    """Return a line's search, time and visitor, or else why it has none. Count its parameters in `names`."""
    if not (found := _LINE(line)):
        return "the line is not in the log's format"
    who, moment, request, status, _, agent, forwarded = found.groups()
    method, _, target = request.partition(" ")
    page, _, query = target.rpartition(" HTTP/")[0].partition("?")
    if not query or method != "GET" or _NO_PAGE(page):
        return _NOT_A_SEARCH
    given = {
        unquote_plus(name): value for name, _, value in (each.partition("=") for each in query.split("&")) if value
    }
    if len(names) < _MOST_NAMES:
        names.update(name for name in given if name.isprintable() and len(name) < 30)
    if not (text := given.get(parameter) if parameter else _search(page, given)):
        return _NOT_A_SEARCH
    if status[0] not in "23":
        return "the request failed"
    if agent and _is_crawler(agent):
        return "the request came from a crawler"
    try:
        return [
            unquote_plus(_ESCAPED_BYTE.sub(r"%\1", text).replace('\\"', '"'), errors="strict"),
            _iso(moment),
            _visitor(who, forwarded),
        ]
    except UnicodeError:
        return "the search is not UTF-8"


def _search(page: str, given: dict[str, str]) -> str | None:
    given = {name.lower(): value for name, value in given.items()}
    is_search_page = _SEARCH_PAGE(page) or _SEARCH_PAGE(given.get("controller", "") + given.get("route", ""))
    names = PARAMETERS if is_search_page else _ON_HOME_PAGE if _HOME_PAGE(page) else ()
    return next((given[name] for name in names if name in given), None)


def _iso(moment: str) -> str:
    """Return a log's time in ISO 8601. A time in another form is left as it is, since it may be ISO 8601 already."""
    if not (parts := _TIME(moment)):
        return moment
    day, month, year, clock, offset = parts.groups()
    return f"{year}-{_MONTHS.get(month.lower(), 0):02}-{day}T{clock}{offset}"


@lru_cache(maxsize=1 << 16)
def _visitor(who: str, forwarded: str | None) -> str:
    """Return the visitor's network. Behind a proxy, that is the last address in X-Forwarded-For that is not private."""
    direct = next((each for each in who.split() if network_of(each)), None)
    if direct is None:  # the log has host names
        return "".join(who.split()[:1])
    hops = [direct, *(each.strip() for each in reversed((forwarded or "").split(",")) if network_of(each.strip()))]
    outside = (each for each in hops if not any(ip_address(each) in network for network in _PROXIES))
    return network_of(next(outside, hops[-1])) or ""


@lru_cache(maxsize=1 << 14)
def _is_crawler(agent: str) -> bool:
    # This is imported here, because it loads over a thousand patterns.
    from crawleruseragents import is_crawler  # type: ignore[import-untyped]

    return bool(is_crawler(agent[:500]))


def _advice(parameter: str | None, reasons: Counter[str], names: Counter[str]) -> str:
    if others := [f"{count:,} because {reason}" for reason, count in reasons.most_common() if reason != _NOT_A_SEARCH]:
        skipped = f" Skipped: {'; '.join(others)}."
    else:
        skipped = ""
    wanted = f"the parameter {parameter!r}" if parameter else "a usual search parameter, such as q, on a search page"
    likely = ", ".join(name for name, _ in names.most_common(8) if name != parameter)
    advice = f" If one of its parameters has the searches ({likely}), name it with --parameter." if likely else ""
    return f"it seems to be an access log with no searches: no usable request has {wanted}.{skipped}{advice}"
