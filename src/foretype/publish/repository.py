"""The folder that readers follow.

published/access.json                   the hashes of the keys
published/COLLECTION/manifest.json      replaced whole, under a lock
published/COLLECTION/NAME.*             a base, a fresh index or rules: written once, under a name never used again
"""

import secrets
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from foretype.errors import DamagedIndexError, ForetypeError
from foretype.files import PARTIAL_SUFFIX, locked, replacing
from foretype.index import Index
from foretype.publish import manifest as manifests
from foretype.publish.access import Access
from foretype.publish.manifest import DamagedManifestError, Fresh, Manifest, Rules, Snapshot
from foretype.rules.rule import RuleSet

BASE, FRESH, RULES = ".idx", ".fresh", ".rules"
ACCESS = "access.json"
MANIFEST = "manifest.json"
ORPHANED_AFTER_SECONDS = 3600  # a file that no manifest has named for this long was left by a killed command
REPLACED_KEPT_SECONDS = 20  # after it was written, for readers that have read the manifest and not yet the file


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

    def open_rules(self, collection: str, entry: Rules | None) -> RuleSet:
        if entry is None:
            return RuleSet()
        path = self.folder / collection / entry.file
        with suppress(FileNotFoundError):
            if zlib.crc32(content := path.read_bytes()) == entry.checksum:
                return msgspec.msgpack.decode(content, type=RuleSet)
        raise DamagedIndexError(f"Can't open the rules, {path}: the file is missing or damaged.")

    def add_rules(self, collection: str, rules: RuleSet) -> tuple[str, int]:
        """The file's name and checksum."""
        name, content = secrets.token_hex(8) + RULES, msgspec.msgpack.encode(rules)
        with replacing(self.folder / collection / name) as file:
            file.write(content)
        return name, zlib.crc32(content)

    def newest_revision(self, collection: str) -> int:
        """Of all that has been published."""
        with suppress(DamagedManifestError):
            manifest = self.manifest(collection)
            return max((each.revision for each in (*manifest.snapshots, manifest.fresh) if each), default=0)
        return 0

    def discard(self, collection: str, file: str) -> None:
        (self.folder / collection / file).unlink(missing_ok=True)

    def update(self, collection: str, change: Callable[[Manifest], Manifest], *, mend: bool = False) -> Manifest:
        """Replace the manifest by `change` of it, with no other change in between, and delete what it lets go."""
        folder = self.folder / collection
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / "lock"):
            try:
                before = self.manifest(collection)
            except DamagedManifestError:
                if not mend:  # only a build has all that a new manifest needs
                    raise
                before = Manifest()
            after = change(before)
            if after != before:
                with replacing(folder / MANIFEST) as file:
                    file.write(manifests.encode(after))
                self._prune(folder, _files(before), _files(after))
        return after

    def _prune(self, folder: Path, named_before: set[str], named: set[str]) -> None:
        kept_for = {
            BASE: ORPHANED_AFTER_SECONDS,
            PARTIAL_SUFFIX: ORPHANED_AFTER_SECONDS,
            FRESH: REPLACED_KEPT_SECONDS,
            RULES: REPLACED_KEPT_SECONDS,
        }
        for path in folder.iterdir():
            with suppress(OSError):  # it is published already; the next change tries again
                if path.suffix in kept_for and path.name not in named:
                    let_go = path.suffix == BASE and path.name in named_before
                    if let_go or time.time() - path.stat().st_mtime > kept_for[path.suffix]:
                        path.unlink()


def _files(manifest: Manifest) -> set[str]:
    return {each.file for each in (*manifest.snapshots, manifest.fresh, manifest.rules) if each}
