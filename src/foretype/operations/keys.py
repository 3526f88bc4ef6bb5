"""Managing the API keys of trusted senders, of private collections and of the admin port.

A key with the scope "read" is for one collection, and any other is valid for all. Only its hash is stored.
"""

import re
import secrets
import time
from dataclasses import dataclass

from sqlalchemy import delete, insert, select

from foretype.errors import ForetypeError
from foretype.repository.access import Access, Scope, key_hash
from foretype.store import privacy, revisions
from foretype.store.schema import keys
from foretype.store.workspace import Workspace

_NAME = re.compile(r"\w[\w .@-]{0,63}")


@dataclass(frozen=True)
class Key:
    """The description of an API key, without the API key itself."""

    name: str
    scope: Scope
    created: float
    collection: str | None


def create(workspace: Workspace, name: str, scope: Scope) -> str:
    """Create an API key and return it. Only its hash is stored, so it can't be shown again."""
    if not _NAME.fullmatch(name):
        raise ForetypeError("An API key's name must be 1 to 64 letters, digits, spaces and the signs . @ - _.")
    collection = workspace.collection if scope == "read" else None
    if collection and collection not in workspace.collections():
        raise ForetypeError(f"A read key is for one collection, and none is named {collection!r}. Give --collection.")
    key = f"ft_{secrets.token_urlsafe(32)}"
    with workspace.store.writing() as connection:
        if connection.scalar(select(keys.c.name).where(keys.c.name == name)):
            raise ForetypeError(f"There is an API key named {name!r} already. Revoke it, or choose another name.")
        connection.execute(
            insert(keys).values(name=name, hash=key_hash(key), scope=scope, created=time.time(), collection=collection)
        )
        workspace.audit(connection, "create key", f"{name} ({scope})", everywhere=not collection)
    publish(workspace)
    return key


def revoke(workspace: Workspace, name: str) -> None:
    with workspace.store.writing() as connection:
        found = connection.execute(delete(keys).where(keys.c.name == name)).rowcount
        if found:
            workspace.audit(connection, "revoke key", name, everywhere=True)
    publish(workspace)
    if not found:
        raise ForetypeError(f"There is no API key named {name!r}. `foretype keys` lists them.")


def listed(workspace: Workspace) -> list[Key]:
    with workspace.store.reading() as connection:
        return [
            Key(row.name, row.scope, row.created, row.collection)
            for row in connection.execute(select(keys).order_by(keys.c.name))
        ]


def find(workspace: Workspace, key: str) -> Key | None:
    with workspace.store.reading() as connection:
        row = connection.execute(select(keys).where(keys.c.hash == key_hash(key))).first()
    return Key(row.name, row.scope, row.created, row.collection) if row else None


def publish(workspace: Workspace) -> None:
    """Publish the API keys' hashes, and which collections are deleted or private, so that readers need no store.

    The secret is published too if readers may run on other machines, because those readers can't read the secret from
    this machine's data folder.
    """
    settings = workspace.settings
    secret = workspace.store.secret().decode() if settings.store or settings.repository or settings.index else ""

    def current() -> Access:
        with workspace.store.reading() as connection:
            rows = connection.execute(select(keys).order_by(keys.c.name)).all()
            return Access(
                {row.hash: row.scope for row in rows},
                secret,
                [name for name, each in revisions.every(connection).items() if each.is_deleted],
                {row.hash: row.collection for row in rows if row.collection},
                privacy.every_private(connection),
            )

    workspace.repository.publish_access(current, private=bool(secret))
