"""The folder that readers follow.

published/COLLECTION/manifest.json      replaced whole, under a lock
published/COLLECTION/NAME.idx           written once, under a name that is never used again
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from foretype.errors import DamagedIndexError
from foretype.files import PARTIAL_SUFFIX, locked, replacing
from foretype.index import Index
from foretype.publish import manifest as manifests
from foretype.publish.manifest import DamagedManifestError, Manifest, Snapshot

MANIFEST = "manifest.json"
ORPHANED_AFTER_SECONDS = 3600  # a file that no manifest has named for this long was left by a killed command


class Repository:
    def __init__(self, data: Path) -> None:
        self.folder = data / "published"

    def collections(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob(f"*/{MANIFEST}"))

    def manifest(self, collection: str) -> Manifest:
        path = self.folder / collection / MANIFEST
        try:
            return manifests.decode(path.read_bytes(), path)
        except FileNotFoundError:
            return Manifest()

    def open(self, collection: str, snapshot: Snapshot) -> Index:
        path = self.folder / collection / snapshot.file
        try:
            index = Index.open(path)
        except FileNotFoundError:
            raise DamagedIndexError(f"Can't open {path}: it is missing.") from None
        if index.checksum != snapshot.checksum:
            raise DamagedIndexError(f"Can't open {path}: it is not the file that was published.")
        return index

    def add(self, collection: str, index: Index) -> str:
        """Store an index, and return the name by which a manifest can publish it."""
        path = self.folder / collection / f"{secrets.token_hex(8)}.idx"
        path.parent.mkdir(parents=True, exist_ok=True)
        index.save(path)
        path.chmod(path.stat().st_mode & 0o444)  # writing to a mapped file would reach its readers unchecked
        return path.name

    def discard(self, collection: str, file: str) -> None:
        (self.folder / collection / file).unlink(missing_ok=True)

    def update(self, collection: str, change: Callable[[Manifest], Manifest]) -> Manifest:
        """Replace the manifest by `change` of it, with no other change in between, and delete what it lets go."""
        folder = self.folder / collection
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / "lock"):
            try:
                before = self.manifest(collection)
            except DamagedManifestError:
                before = Manifest()
            after = change(before)
            if after != before:
                with replacing(folder / MANIFEST) as file:
                    file.write(manifests.encode(after))
                self._prune(folder, _files(before), _files(after))
        return after

    def _prune(self, folder: Path, named_before: set[str], named: set[str]) -> None:
        for path in folder.iterdir():
            with suppress(OSError):  # it is published already; the next change tries again
                unnamed = path.suffix in (".idx", PARTIAL_SUFFIX) and path.name not in named
                if unnamed and (
                    path.name in named_before or time.time() - path.stat().st_mtime > ORPHANED_AFTER_SECONDS
                ):
                    path.unlink()


def _files(manifest: Manifest) -> set[str]:
    return {snapshot.file for snapshot in manifest.snapshots}
