"""Answers the admin port's `/suggest` route. The console calls it on every keystroke, so the index is kept open."""

import threading

from foretype.errors import ForetypeError
from foretype.public.scores import detailed_with_scores
from foretype.repository.follower import open_served
from foretype.repository.manifest import Manifest
from foretype.shards.opening import suggester_for
from foretype.store.workspace import Workspace
from foretype.suggest.pipeline import Suggester
from foretype.suggest.request import Request


class Suggesters:
    """Keeps open the `Suggester`, which answers keystrokes, for the collection that was last requested.

    A new one is opened when the collection's manifest changes, or when a pin starts or ends.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[str, Manifest, Suggester] | None = None

    def answer(self, workspace: Workspace, request: Request) -> bytes:
        """Return the JSON body of the reply to a request, with each suggestion's score."""
        collection, manifest = workspace.collection, workspace.repository.manifest(workspace.collection)
        with self._lock:
            if not (self._last and self._last[:2] == (collection, manifest) and self._last[2].is_current()):
                if (served := open_served(workspace.repository, collection)) is None:
                    raise ForetypeError("Nothing is published for this collection yet.")
                earlier = self._last[2] if self._last else None
                self._last = collection, manifest, suggester_for(served, workspace.settings.min_chars, earlier=earlier)
            return detailed_with_scores(request, self._last[2].suggest(request))
