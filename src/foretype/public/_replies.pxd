# Declarations for `_replies.pyx`.

cpdef enum Shape:
    BARE_TEXTS  # ["lamp"]
    OPENSEARCH  # ["la", ["lamp"]]
    TEXTS_WITH_QUERY  # {"query": "la", "suggestions": ["lamp"]}
    DETAILED  # {"query": "la", "suggestions": [{"text": "lamp", ...}], ...}


cpdef bytes render(Shape shape, request, result)
