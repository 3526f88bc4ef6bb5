import json


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def test_a_bulk_file_gives_what_its_index_would_have(foretype):
    content = lines(
        *({"index": {"_index": "shop", "_id": 1}}, {"name": "Oak lamp", "price": 5, "suggest": "oak"}),
        *({"create": {"_id": "2"}}, {"name": "Gone lamp", "price": 5}),
        *({"index": {"_id": 3}}, {"name": "Off lamp", "is_active": False}),
        {"delete": {"_id": "2"}},
        *({"update": {"_id": 1}}, {"doc": {"price": 4}}),
    )
    assert "Elasticsearch bulk file" in foretype.load(content, name="bulk.json")
    assert [(each["id"], each["price"]) for each in foretype.products("lamp")] == [("1", "4")]


def test_completion_fields_keep_every_entry_the_greatest_weight_and_all_contexts(foretype):
    documents = [
        {"complete": [{"input": "lamp", "weight": 3, "contexts": {"room": ["hall"]}}, {"input": "lid", "weight": "2"}]},
        {"complete": {"input": ["Lamp", "light"], "weight": 5, "contexts": {"room": "den", "at": {"lat": 1}}}},
    ]
    reply = {"hits": {"total": 2, "hits": [{"_id": str(n), "_source": each} for n, each in enumerate(documents)]}}
    foretype.load(json.dumps(reply), name="reply.json")
    assert foretype.scores() == {"lamp": 5, "lid": 2}
    assert foretype.texts("lig", "--category", "hall") == foretype.texts("l", "--category", "den") == ["lamp"]


def test_algolia_s_suggestions_keep_their_nested_facets(foretype):
    facets = {"exact_matches": {"categories.lvl1": [{"value": "Women > Coats", "count": 5}]}, "analytics": {}}
    record = {"query": "jackets", "popularity": 0, "nb_words": 1, "objectID": "jackets", "shop": {"facets": facets}}
    foretype.load(json.dumps([record, record | {"query": "jars", "shop": {}}]), name="suggestions.json")
    assert foretype.texts("ja", "--category", "Women > Coats") == ["jackets"]


def test_a_document_that_is_indexed_again_is_replaced(foretype):
    content = lines(
        *({"index": {"_id": 1}}, {"name": "Old lamp", "price": 5, "status": "draft", "stock": 1}),
        *({"index": {"_id": 2}}, {"name": "Gone lamp", "price": 5, "stock": 1}),
        *({"index": {"_id": 1}}, {"name": "New lamp", "price": 7, "stock": 1}),
        *({"index": {"_id": 2}}, {"name": "Gone lamp", "price": 5, "stock": 0}),
    )
    foretype.load(content, name="bulk.json")
    assert [(each["title"], each["price"]) for each in foretype.products("lamp")] == [("New lamp", "7")]
