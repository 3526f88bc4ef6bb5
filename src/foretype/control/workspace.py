"""One collection of one installation."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from foretype.errors import ForetypeError
from foretype.index import Index
from foretype.progress import SILENT, Progress
from foretype.publish.repository import Repository
from foretype.rules.rule import EVERY_COLLECTION
from foretype.settings import Settings
from foretype.store import Store, audit, revisions
from foretype.store.database import FILE_NAME


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    store: Store
    repository: Repository
    collection: str
    progress: Progress
    who: str = "the server"

    def audit(self, connection: Connection, action: str, detail: str, *, everywhere: bool = False) -> None:
        """Record a change, in the transaction that makes it."""
        audit.record(connection, self.who, EVERY_COLLECTION if everywhere else self.collection, action, detail)

    def base(self) -> Index:
        """The one that is served."""
        snapshot = self.repository.manifest(self.collection).served
        if snapshot is None:
            raise ForetypeError(f"Nothing is published for collection {self.collection!r}. Run `foretype build`.")
        return self.repository.open(self.collection, snapshot)


@contextmanager
def open_workspace(
    settings: Settings, progress: Progress = SILENT, *, create: bool = False, any_collection: bool = False
) -> Iterator[Workspace]:
    """Unless told to `create` it, a collection must exist: a mistyped name should not start an empty one."""
    if not create and not (settings.data / FILE_NAME).exists():
        raise ForetypeError(f"{settings.data} holds no Foretype store. Run `foretype import FILE`, or check --data.")
    with Store(settings.data) as store:
        with store.reading() as connection:
            names = revisions.collection_names(connection)
        repository = Repository(settings.data)
        names = sorted({*names, *repository.collections()})
        if not (create or any_collection) and settings.collection not in names:
            advice = f"Give --collection one of: {', '.join(names)}." if names else "Run `foretype import FILE`."
            raise ForetypeError(f"There is no collection named {settings.collection!r} in {settings.data}. {advice}")
        yield Workspace(settings, store, repository, settings.collection, progress)
