"""`POST /1/indexes/*/queries`, as Algolia's search client and its Query Suggestions plugin send it."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Annotated, Any, Literal

import msgspec

from foretype.public._query import parse_query
from foretype.public.adapters.adapter import Question, check_count, decoded, unsupported
from foretype.public.errors import RequestError
from foretype.public.parsing import HttpRequest
from foretype.suggest.listed import Listed
from foretype.suggest.request import Request, Result

METHODS: tuple[str, ...] = ("POST", "OPTIONS")

# Algolia's Autocomplete and InstantSearch ask for these tags, and escape the text between them themselves. With any
# other tag, the highlighted value is HTML.
_PLAIN_TEXT_TAGS = ("__aa-highlight__", "__ais-highlight__")
# These options don't change which suggestions are right. They concern Algolia's analytics, or only trim its reply.
_IGNORED = frozenset({
    "analytics", "analyticsTags", "clickAnalytics", "userToken", "enableABTest", "percentileComputation",
    "attributesToRetrieve", "attributesToHighlight", "responseFields", "getRankingInfo", "maxValuesPerFacet",
})  # fmt: skip
_MOST_EXCLUDED = 20

_Tag = Annotated[str, msgspec.Meta(max_length=100)]


class _Body(msgspec.Struct):
    requests: list[dict[str, Any]]
    strategy: Literal["none"] = "none"


class _Search(msgspec.Struct, rename="camel", forbid_unknown_fields=True, gc=False):
    index_name: str
    query: str = ""
    hits_per_page: Annotated[int, msgspec.Meta(ge=0)] = 20
    highlight_pre_tag: _Tag = "<em>"
    highlight_post_tag: _Tag = "</em>"
    facet_filters: list[str | list[str]] | str = ""
    page: Literal[0] = 0
    type: Literal["default"] = "default"


_BODY = msgspec.json.Decoder(_Body)
_FILTERS = msgspec.json.Decoder(list[str | list[str]])


def api_key(request: HttpRequest) -> str:
    given = request.header(b"x-algolia-api-key") or parse_query(request.query).get("x-algolia-api-key")
    return given or request.api_key()


def read(request: HttpRequest, max_limit: int) -> list[Question]:
    searches = decoded(request, _BODY).requests
    check_count(len(searches))
    return [_question(each, max_limit) for each in searches]


def write(questions: Sequence[Question], results: Sequence[Result]) -> object:
    return {"results": [_page(*each) for each in zip(questions, results, strict=True)]}


def write_error(error: RequestError) -> object:
    return {"message": error.cause, "status": error.status}


def _question(given: dict[str, Any], max_limit: int) -> Question:
    # An option may stand beside the index's name, or in `params`, which is an object or a query string.
    more = given.pop("params", None) or {}
    if not isinstance(more, str | dict):
        raise RequestError(400, "params must be an object or a query string.")
    given |= parse_query(more.encode()) if isinstance(more, str) else more
    options = {name: each for name, each in given.items() if name not in _IGNORED and each not in (None, "", [], "[]")}
    try:
        search = msgspec.convert(options, _Search, strict=False)
        category, excluded = _filters(search.facet_filters) if search.facet_filters else (None, set())
    except ValueError as error:
        raise unsupported(error) from None
    search.hits_per_page = min(search.hits_per_page, max_limit)
    limit = max(1, search.hits_per_page + len(excluded))
    return Question(search.index_name, Request(search.query, limit, category), (search, excluded))


def _filters(given: list[str | list[str]] | str) -> tuple[str | None, set[str]]:
    """Return the category to search in, and the texts to leave out, which the recent-searches plugin asks for."""
    if isinstance(given, str):
        given = _FILTERS.decode(given) if given.startswith("[") else [given]
    category, excluded = None, set[str]()
    for each in filter(None, given):
        first, *alternatives = [each] if isinstance(each, str) else each
        name, _, value = first.partition(":")
        if name == "objectID" and value.startswith("-") and not alternatives and len(excluded) < _MOST_EXCLUDED:
            excluded.add(value[1:].lower())
        elif name == "category" and value and not (value.startswith("-") or alternatives or category):
            category = value
        else:
            raise ValueError(f"facetFilters may have one category:NAME and up to {_MOST_EXCLUDED} objectID:-TEXT")
    return category, excluded


def _page(question: Question, result: Result) -> dict[str, object]:
    search, excluded = question.form
    found = (
        [each for each in result.suggestions if each.text.lower() not in excluded] if excluded else result.suggestions
    )
    words = search.query.split()[:20]
    hits = [_hit(each, search, words) for each in found[: search.hits_per_page]]
    return {
        "hits": hits,
        "nbHits": len(hits),
        "page": 0,
        "nbPages": min(1, len(hits)),
        "hitsPerPage": search.hits_per_page,
        "exhaustiveNbHits": False,
        "processingTimeMS": 0,
        "query": search.query,
        "params": "",
        "index": search.index_name,
    }


def _hit(suggestion: Listed, search: _Search, words: list[str]) -> dict[str, object]:
    text, highlights, opening, closing = (
        suggestion.text,
        suggestion.highlights,
        search.highlight_pre_tag,
        search.highlight_post_tag,
    )
    if opening not in _PLAIN_TEXT_TAGS:
        literal: Callable[[str], str] = escape
    elif "highlight__" in text:  # the client would take this text for a tag
        literal, highlights = _defused, []
    else:
        literal = str
    value, at = "", 0
    for start, end in highlights:
        value += f"{literal(text[at:start])}{opening}{literal(text[start:end])}{closing}"
        at = end
    highlighted = {
        "value": value + literal(text[at:]),
        "matchLevel": "full" if at else "none",
        "matchedWords": words if at else (),
    }
    hit: dict[str, object] = {"objectID": text, "query": text, "_highlightResult": {"query": highlighted}}
    return data | hit if (data := suggestion.data) else hit


def _defused(text: str) -> str:
    return text.replace("highlight__", "highlight_\u200b_")
