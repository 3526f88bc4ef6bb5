import json
import random

import pytest
from support.random_text import random_phrases, random_typing

from foretype import Index, Phrase
from foretype.public._replies import Shape, render
from foretype.suggest.listed import Copied
from foretype.suggest.request import Request, Result


def test_texts_are_written_as_any_json_library_would():
    rng = random.Random(2)
    found = Index.build([*random_phrases(rng, 300), 'a "b" \\ c', 'long before a " or a \\', "x" * 1000]).suggest(
        "", 1000
    )
    typed, texts = "".join(map(chr, range(300))) + "\u2028🎁", [each.text for each in found]
    assert json.loads(render(Shape.TEXTS_WITH_QUERY, Request(typed), Result(found))) == {
        "query": typed,
        "suggestions": texts,
    }
    assert json.loads(render(Shape.OPENSEARCH, Request(""), Result([]))) == ["", []]
    assert json.loads(render(Shape.BARE_TEXTS, Request(""), Result(found))) == texts


@pytest.mark.parametrize("language", [None, "vi"])
def test_details_are_written_as_the_suggestions_give_them(language):
    rng, names = random.Random(3), ("text", "match", "highlights", "source", "trending", "data")
    phrases = random_phrases(rng, 300)
    index = Index.build(
        [*phrases, *(Phrase(f"{each.text} z", 9, data={"url": '/"'}) for each in phrases[:50])], language
    )
    for typed in (random_typing(rng, phrases) for _ in range(500)):
        found = [*index.suggest(typed), Copied("pin", "prefix", [(0, 1), (20, 1000)], 0, "pin", True, {"url": "/"})]
        expected = json.loads(json.dumps([{name: getattr(each, name) for name in names} for each in found]))
        reply = json.loads(render(Shape.DETAILED, Request(typed), Result(found, redirect="/a")))
        assert reply == {"query": typed, "suggestions": expected, "redirect": "/a"}
