"""`POST /{collection}/_search` with a completion suggester, as OpenSearch's clients send it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec

from foretype.public._query import parse_query
from foretype.public.adapters.adapter import Question, check_count, decoded, unsupported
from foretype.public.errors import RequestError
from foretype.public.parsing import HttpRequest
from foretype.suggest.request import Request, Result

METHODS: tuple[str, ...] = ("POST", "GET", "OPTIONS")

# These parameters of the URL don't change which suggestions are right.
_IGNORED = frozenset({
    "pretty", "human", "error_trace", "filter_path", "timeout", "preference", "request_cache", "track_total_hits",
    "size", "_source", "_source_includes", "_source_excludes", "ignore_unavailable", "allow_partial_search_results",
})  # fmt: skip


class _Strict(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    pass


class _Context(_Strict):
    context: str
    boost: float = 1  # with only one context, a boost changes no order
    prefix: Literal[False] = False


class _Completion(_Strict):
    field: str = "suggest"
    size: Annotated[int, msgspec.Meta(ge=1)] = 5
    skip_duplicates: bool = True  # a list never has duplicates
    fuzzy: bool | dict[str, Any] = True  # typos are always corrected
    contexts: dict[str, str | _Context | list[str | _Context]] = {}


class _Suggester(_Strict):
    completion: _Completion
    prefix: str | None = None
    text: str | None = None


class _Body(_Strict):
    suggest: dict[str, _Suggester | str]  # a text that is named "text" is the input of each suggester that has none
    source: Any = msgspec.field(name="_source", default=True)
    size: int = 0
    timeout: str = ""
    track_total_hits: bool | int = False


_BODY = msgspec.json.Decoder(_Body, strict=False)
_SHARDS = msgspec.Raw(b'{"total":1,"successful":1,"skipped":0,"failed":0}')
_NO_HITS = msgspec.Raw(b'{"total":{"value":0,"relation":"eq"},"max_score":null,"hits":[]}')


def api_key(request: HttpRequest) -> str:
    return request.api_key()


def read(request: HttpRequest, max_limit: int) -> list[Question]:
    parameters = parse_query(request.query)
    if unknown := parameters.keys() - _IGNORED - {"typed_keys"}:
        raise unsupported(ValueError(f"Foretype doesn't support the parameter {min(unknown)}"))
    body, collection = decoded(request, _BODY), request.path.split(b"/")[1].decode("latin-1")
    shared = body.suggest.pop("text") if isinstance(body.suggest.get("text"), str) else None
    check_count(len(body.suggest))
    kind, questions = "completion#" if parameters.get("typed_keys", "false") != "false" else "", []
    for name, each in body.suggest.items():
        texts = () if isinstance(each, str) else (each.prefix, each.text, shared)
        if isinstance(each, str) or not isinstance(typed := next((one for one in texts if one is not None), None), str):
            raise RequestError(400, f"The suggester {name[:64]!r} needs a prefix and a completion.")
        asked = Request(typed, min(each.completion.size, max_limit), _category(each.completion))
        questions.append(Question(collection, asked, (kind + name, body.source is not False)))
    if not questions:
        raise RequestError(400, "The request has no suggester. Foretype answers only completion suggesters.")
    return questions


def write(questions: Sequence[Question], results: Sequence[Result]) -> object:
    return {
        "took": 0,
        "timed_out": not all(each.whole for each in results),
        "_shards": _SHARDS,
        "hits": _NO_HITS,
        "suggest": {each.form[0]: [_entry(each, result)] for each, result in zip(questions, results, strict=True)},
    }


def write_error(error: RequestError) -> object:
    kind = "index_not_found_exception" if error.status == 404 else "illegal_argument_exception"
    cause = {"type": "exception" if error.status >= 500 else kind, "reason": error.cause}
    return {"error": {"root_cause": [cause], **cause}, "status": error.status}


def _category(completion: _Completion) -> str | None:
    given = [one for each in completion.contexts.values() for one in (each if isinstance(each, list) else [each])]
    if len(given) > 1:
        raise RequestError(400, "Foretype takes one context, as the category. For several, send a suggester for each.")
    return next((each if isinstance(each, str) else each.context for each in given), None)


def _entry(question: Question, result: Result) -> dict[str, object]:
    """Return one suggester's options. Foretype's scores are not public, so `_score` only counts down the list."""
    options, typed, score = [], question.request.typed, float(len(result.suggestions))
    for each in result.suggestions:
        text = each.text
        option: dict[str, object] = {"text": text, "_index": question.collection, "_id": text, "_score": score}
        if question.form[1]:
            option["_source"] = {**(each.data or {}), "text": text}
        options.append(option)
        score -= 1
    return {"text": typed, "offset": 0, "length": len(typed), "options": options}
