"""A client of the public port, for a Python application.

    with Client("http://127.0.0.1:8080", key=KEY) as client:
        reply = client.suggest("desk la", products=4)
        client.report("desk lamp", user="u17", results=12)

A site's search must go on working while Foretype is down. So `suggest` then returns an empty reply that is marked as
failed, and `report` only puts its event in a queue. A mistake of the caller's raises an error.
"""

from foretype.client.clients import AsyncClient, Client
from foretype.client.replies import Product, RefusedError, Reply, Scoped, Suggestion

__all__ = ["AsyncClient", "Client", "Product", "RefusedError", "Reply", "Scoped", "Suggestion"]
