"""One collection of one installation."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from foretype.errors import ForetypeError
from foretype.progress import SILENT, Progress
from foretype.publish.repository import Repository
from foretype.settings import Settings
from foretype.store import Store, imports
from foretype.store.database import FILE_NAME


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    store: Store
    repository: Repository
    collection: str
    progress: Progress


@contextmanager
def open_workspace(settings: Settings, progress: Progress = SILENT, *, create: bool = False) -> Iterator[Workspace]:
    """Unless told to `create` it, a collection must exist: a mistyped name should not start an empty one."""
    if not create and not (settings.data / FILE_NAME).exists():
        raise ForetypeError(f"{settings.data} holds no Foretype store. Run `foretype import FILE`, or check --data.")
    with Store(settings.data) as store:
        with store.reading() as connection:
            names = imports.collection_names(connection)
        repository = Repository(settings.data)
        names = sorted({*names, *repository.collections()})
        if not create and settings.collection not in names:
            advice = f"Give --collection one of: {', '.join(names)}." if names else "Run `foretype import FILE`."
            raise ForetypeError(f"There is no collection named {settings.collection!r} in {settings.data}. {advice}")
        yield Workspace(settings, store, repository, settings.collection, progress)
