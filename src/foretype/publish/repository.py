"""The folder that readers follow.

published/access.json                   the hashes of the keys
published/COLLECTION/manifest.json      replaced whole, under a lock
published/COLLECTION/NAME.idx, .fresh   written once, under a name that is never used again
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from foretype.errors import DamagedIndexError, ForetypeError
from foretype.files import PARTIAL_SUFFIX, locked, replacing
from foretype.index import Index
from foretype.publish import manifest as manifests
from foretype.publish.access import Access
from foretype.publish.manifest import DamagedManifestError, Fresh, Manifest, Snapshot

BASE, FRESH = ".idx", ".fresh"
ACCESS = "access.json"
MANIFEST = "manifest.json"
ORPHANED_AFTER_SECONDS = 3600  # a file that no manifest has named for this long was left by a killed command
FRESH_KEPT_SECONDS = 20  # after it was written, for readers that have read the manifest and not yet the file


class Repository:
    def __init__(self, data: Path) -> None:
        self.folder = data / "published"

    def collections(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob(f"*/{MANIFEST}"))

    def access(self) -> Access:
        try:
            return msgspec.json.decode((self.folder / ACCESS).read_bytes(), type=Access)
        except FileNotFoundError:
            return Access()
        except ValueError as error:
            raise ForetypeError(f"{self.folder / ACCESS} is damaged ({error}). Restart `foretype serve`.") from None

    def publish_access(self, current: Callable[[], Access]) -> None:
        """`current` is read under the lock, so that a slow command can't bring back a revoked key."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder / "lock"), replacing(self.folder / ACCESS) as file:
            file.write(msgspec.json.encode(current()))

    def manifest(self, collection: str) -> Manifest:
        path = self.folder / collection / MANIFEST
        try:
            return manifests.decode(path.read_bytes(), path)
        except FileNotFoundError:
            return Manifest()

    def open(self, collection: str, snapshot: Snapshot | Fresh) -> Index:
        path = self.folder / collection / snapshot.file
        try:
            index = Index.open(path)
        except FileNotFoundError:
            raise DamagedIndexError(f"Can't open {path}: it is missing.") from None
        if index.checksum != snapshot.checksum:
            raise DamagedIndexError(f"Can't open {path}: it is not the file that was published.")
        return index

    def add(self, collection: str, index: Index, suffix: str = BASE) -> str:
        """Store an index, and return the name by which a manifest can publish it."""
        path = self.folder / collection / f"{secrets.token_hex(8)}{suffix}"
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
        kept_for = {BASE: ORPHANED_AFTER_SECONDS, PARTIAL_SUFFIX: ORPHANED_AFTER_SECONDS, FRESH: FRESH_KEPT_SECONDS}
        for path in folder.iterdir():
            with suppress(OSError):  # it is published already; the next change tries again
                if path.suffix in kept_for and path.name not in named:
                    let_go = path.suffix == BASE and path.name in named_before
                    if let_go or time.time() - path.stat().st_mtime > kept_for[path.suffix]:
                        path.unlink()


def _files(manifest: Manifest) -> set[str]:
    return {each.file for each in (*manifest.snapshots, manifest.fresh) if each}
