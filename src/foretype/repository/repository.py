"""The repository: the published files that readers follow, in a folder or a bucket.

store.id                      identifies the store that publishes here; absent unless the setting `repository` is set
access.json                   an `Access`: the hashes of the API keys, the secret, and the deleted collections
ledger-*.json                 erasures, verdicts and safeguards, which a restore needs if the store has been lost
conditions.probe              in a bucket only: a file used to test that the bucket honours conditional writes
mirrored.json                 in a mirror only: the bucket's collections, including those not yet copied
COLLECTION/manifest.json      the manifest, which is only ever replaced by compare-and-swap
COLLECTION/NAME.*             an index of phrases or products, or rules, written once under a name that is never reused
"""

import hashlib
import logging
import random
import secrets
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path, PurePath
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from foretype.common.files import PARTIAL_SUFFIX
from foretype.errors import DamagedIndexError, ForetypeError, ReplacedFileError, UnreachableError
from foretype.index import Index
from foretype.index.sharded import ShardedIndex
from foretype.repository import manifest as manifests
from foretype.repository.access import Access
from foretype.repository.folder import Files, Folder
from foretype.repository.manifest import DamagedManifestError, IndexFile, Manifest, Rules, Snapshot
from foretype.rules.rule import RuleSet

BASE, FRESH, RULES, STAGED = ".idx", ".fresh", ".rules", ".staged"
OWNER = "store.id"
ACCESS = "access.json"
MANIFEST = "manifest.json"
MIRRORED = "mirrored.json"
# A killed build leaves behind bases and temporary files that the manifest doesn't name. These files are deleted once
# they are this old.
ORPHANED_AFTER_SECONDS = 24 * 3600
# A fresh index or rules file that the manifest doesn't name is kept until it is this old. These files can be replaced
# every second, and a slow reader must have time to copy one.
REPLACED_KEPT_SECONDS = 20
SWEEP_EVERY_SECONDS = 5  # the least time between two checks for a collection's old, unused files
# While the storage is refusing to delete a collection's files, each clean-up tries to delete at most this many of them.
# Otherwise retrying ever more undeleted files would slow publishing down.
RETRIED_DELETES = 20

_KEPT_FOR = dict.fromkeys((BASE, STAGED, PARTIAL_SUFFIX), ORPHANED_AFTER_SECONDS) | dict.fromkeys(
    (FRESH, RULES), REPLACED_KEPT_SECONDS
)

_Result = TypeVar("_Result")

log = logging.getLogger("foretype")


class DeposedError(ForetypeError):
    """A write was refused because a control node with a later term has become the publisher."""

    def __init__(self) -> None:
        super().__init__("Another control node has taken over publishing.")


@dataclass(frozen=True)
class Location:
    """Where a repository is, in a form that can be sent to another process."""

    data: Path
    url: str = ""
    options: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_bucket(self) -> bool:
        return self.url.startswith("s3://")

    def beside(self, purpose: str) -> Path:
        """Return a subfolder of the data folder for this bucket's local files. Each URL gets a different subfolder.

        `purpose` is "mirror" for a reader's mirror, or "copies" for the index files that `Bucket` keeps locally.
        """
        return self.data / purpose / f"{zlib.crc32(self.url.rstrip('/').encode()):08x}"

    def for_readers(self) -> "Location":
        """Return the location that workers read: the local mirror for a bucket, and otherwise this location."""
        return Location(self.data, str(self.beside("mirror"))) if self.is_bucket else self

    def open(self, term: int = 0, secret: bytes = b"") -> "Repository":
        if not self.is_bucket:
            return Repository(Folder(Path(self.url) if self.url else self.data / "published"), term, secret)
        # This is imported only when needed, so that a reader of a folder doesn't load the S3 client.
        from foretype.repository.bucket import Bucket

        return Repository(Bucket(self.url, self.options, self.beside("copies")), term, secret)


class Repository:
    """Reads and writes the published files.

    If `term` is given, the repository refuses to change a manifest that a publisher with a later term has written. If a
    store's `secret` is given, `claim` is called before the first write, to check that no other store publishes here.
    """

    def __init__(self, files: Files, term: int = 0, secret: bytes = b"") -> None:
        self.files, self.term, self._unclaimed = files, term, secret
        self._last_base: tuple[object, Index | ShardedIndex] | None = None
        self._swept: dict[str, float] = {}
        self._undeletable: set[str] = set()  # the collections in which the last attempt to delete files failed

    def collections(self) -> list[str]:
        return sorted(self.files.stamps(MANIFEST))

    def claim(self, secret: bytes, *, by_force: bool = False) -> None:
        """Record that the store with this secret publishes here, by writing a hash of the secret to `store.id`.

        Raise `ForetypeError` if another store has claimed the repository, unless `by_force` is true. If a second store
        could publish here, it would replace the first store's phrases and blocks with its own.
        """
        ours = hashlib.sha256(secret).hexdigest().encode()

        def change(theirs: bytes | None) -> bytes | None:
            if theirs not in (None, ours) and not by_force:
                raise ForetypeError(
                    f"The repository {self.files.place('')} is published from another store. Check the setting store; "
                    "on a reader, run `serve --only read`. `restore` and `move` take it over if given --replace."
                )
            return None if theirs == ours else ours

        self.files.swap(OWNER, change)
        self._unclaimed = b""

    def access(self) -> Access:
        try:
            return msgspec.json.decode(self.files.read(ACCESS) or b"{}", type=Access)
        except ValueError as error:
            raise ForetypeError(f"{self.files.place(ACCESS)} is damaged ({error}). Restart `foretype serve`.") from None

    def has_access(self) -> bool:
        return self.files.read(ACCESS) is not None

    def publish_access(self, current: Callable[[], Access], *, private: bool) -> None:
        """Write the result of `current()` to `access.json`.

        `current` is called inside the compare-and-swap, so it is called again if another writer gets there first. A
        slow command therefore can't write an outdated list that brings back a revoked API key.
        """

        def change(before: bytes | None) -> bytes | None:
            return None if (after := msgspec.json.encode(current())) == before else after

        self._claim_once()
        self.files.swap(ACCESS, change, private=private)

    def mirrored(self) -> dict[str, bool]:
        """Return a dict from the name of each collection in the mirrored bucket to whether readers must wait for it.

        True means that a starting reader must load that collection before it reports ready. False means that the
        collection has no snapshot or is damaged. The dict is empty if this repository is not a mirror.
        """
        return _decode_mirrored(self.files.read(MIRRORED))

    def list_mirrored(self, change: Callable[[dict[str, bool]], dict[str, bool]]) -> None:
        """Replace the dict that `mirrored` returns with the result of calling `change` on it."""

        def swap(before: bytes | None) -> bytes | None:
            return None if (after := msgspec.json.encode(change(_decode_mirrored(before)))) == before else after

        self.files.swap(MIRRORED, swap)

    def manifest(self, collection: str) -> Manifest:
        return self._decode(collection, self.files.read(f"{collection}/{MANIFEST}"))

    def with_manifest(self, collection: str, use: Callable[[Manifest], _Result]) -> _Result:
        """Return `use(manifest)`, for a function that opens files that the manifest names.

        Readers take no lock, so a publisher may replace and delete a file before `use` opens it. `use` is then called
        again with the new manifest.
        """
        while True:
            with suppress(ReplacedFileError):
                return use(self.manifest(collection))

    def error_for(self, collection: str, file: str) -> type[DamagedIndexError]:
        """Return the class of error to raise for an unusable file, which depends on whether the manifest names it."""
        with suppress(DamagedManifestError):
            if file not in self.manifest(collection).files:
                return ReplacedFileError
        return DamagedIndexError

    def open(self, collection: str, entry: IndexFile) -> Index:
        """Open an index file and verify its checksum. If a copy from a bucket is damaged, download it again."""
        try:
            return self._open(collection, entry)
        except DamagedIndexError:
            if not self.files.drop_copy(f"{collection}/{entry.file}"):
                raise
        return self._open(collection, entry)

    def open_base(self, collection: str, snapshot: Snapshot) -> Index | ShardedIndex:
        """Open a snapshot's base, and verify its checksum.

        Verifying reads the entire file, so the most recently opened base is reused for as long as its file is
        unchanged.
        """
        about: object = None
        with suppress(FileNotFoundError):
            stat = self.files.local(f"{collection}/{snapshot.file}").stat()
            about = collection, snapshot, stat.st_ino, stat.st_mtime_ns
        last = self._last_base
        if last is None or about is None or last[0] != about:
            last = self._last_base = about, self._open_base(collection, snapshot)
        return last[1]

    def _open_base(self, collection: str, snapshot: Snapshot) -> Index | ShardedIndex:
        index, shards = self.open(collection, snapshot), snapshot.shards
        if snapshot.last_in_head is None:
            return index
        starts = [shard.start for shard in shards]
        return ShardedIndex(
            index, snapshot.last_in_head, starts, lambda at: self.open(collection, shards[at]), snapshot.phrases
        )

    def check_base(self, collection: str, snapshot: Snapshot) -> None:
        """Raise `DamagedIndexError` if one of the snapshot's files is missing or damaged.

        For a shard in a bucket, check only that its file exists, to avoid downloading it.
        """
        self.open(collection, snapshot)
        present = self.files.written(collection) if snapshot.shards else {}
        for shard in snapshot.shards:
            if isinstance(self.files, Folder) or shard.file not in present:
                self.open(collection, shard)

    def add(self, collection: str, index: Index, suffix: str = BASE) -> str:
        """Write an index to a new file, and return the file's name. Readers ignore files that no manifest names."""
        self._claim_once()
        name = secrets.token_hex(8) + suffix
        self.files.add(f"{collection}/{name}", index.file)
        return name

    def open_rules(self, collection: str, entry: Rules | None) -> RuleSet:
        return msgspec.msgpack.decode(self.read_rules(collection, entry), type=RuleSet) if entry else RuleSet()

    def read_rules(self, collection: str, entry: Rules) -> bytes:
        name = f"{collection}/{entry.file}"
        content = self.files.read(name)
        if content is None or zlib.crc32(content) != entry.checksum:
            error = self.error_for(collection, entry.file)
            raise error(f"Can't open the rules, {self.files.place(name)}: the file is missing or damaged.")
        return content

    def add_rules(self, collection: str, rules: RuleSet) -> tuple[str, int]:
        """Write the rules under a new file name, and return the name and the file's checksum."""
        name, content = secrets.token_hex(8) + RULES, msgspec.msgpack.encode(rules)
        self.files.add(f"{collection}/{name}", content)
        return name, zlib.crc32(content)

    def newest_revision(self, collection: str) -> int:
        """Return the latest revision that any published index includes, or 0 if the manifest is missing or damaged."""
        with suppress(DamagedManifestError):
            manifest = self.manifest(collection)
            of_phrases = (each.revision for each in (*manifest.snapshots, manifest.fresh) if each)
            return max([*of_phrases, manifest.products.fresh_revision if manifest.products else 0])
        return 0

    def delete(self, collection: str, *files: str) -> None:
        """Delete as many of the files as possible. Raise `UnreachableError` if any is left."""
        cause = ""
        try:
            for file in files:
                try:
                    self.files.delete(f"{collection}/{file}")
                # A `PermissionError` may apply to this file alone, so go on to the next file. Any other error affects
                # every file, and ends the loop.
                except PermissionError as error:
                    cause = cause or str(error)
            left = sorted(self.files.written(collection).keys() & files) if files else []
        except OSError as error:
            raise UnreachableError(f"Files in {self.files.place(collection)} could not be deleted: {error}.") from error
        if left:
            raise UnreachableError(
                f"{self.files.place(f'{collection}/{left[0]}')} could not be deleted"
                f"{f', nor could {len(left) - 1:,} more' if left[1:] else ''}: {cause or 'it is still listed'}. "
                "Allow this user to delete files there, and lift any lock on them."
            )

    def discard(self, collection: str, *files: str) -> None:
        """Delete files as `delete` does, but log a failure once instead of raising. A later `update` tries again.

        If the last attempt failed too, try only `RETRIED_DELETES` of the files, chosen at random.
        """
        is_limited = collection in self._undeletable and len(files) > RETRIED_DELETES
        try:
            self.delete(collection, *(random.sample(files, RETRIED_DELETES) if is_limited else files))
        except UnreachableError as error:
            if collection not in self._undeletable:
                log.error("Old files are piling up. %s", error)
            self._undeletable.add(collection)
        else:
            if files and not is_limited:
                self._undeletable.discard(collection)

    def check_writing(self, collection: str) -> None:
        """Raise `ForetypeError` if the storage ignores conditional writes or fails to delete a file."""
        self._claim_once()
        # The test file is named like a rules file. If deleting it fails, `update` later removes it as unused rules.
        name = secrets.token_hex(8) + RULES
        self.files.swap(f"{collection}/{name}", lambda _: b"")
        self.delete(collection, name)

    def update(self, collection: str, change: Callable[[Manifest], Manifest], *, mend: bool = False) -> Manifest:
        """Replace the manifest with `change(manifest)` by compare-and-swap, and return the new manifest.

        If the manifest changed, delete the bases that it has dropped, and any other unused files that are old enough.
        If `mend` is true, a damaged manifest is treated as empty. Raise `DeposedError` if a later publisher has written
        the manifest.
        """
        before = after = Manifest()

        def swap(content: bytes | None) -> bytes | None:
            nonlocal before, after
            try:
                before = self._decode(collection, content)
            except DamagedManifestError:
                if not mend:
                    raise
                before = Manifest()
            if 0 < self.term < before.term:
                raise DeposedError
            after = replace(change(before), term=max(self.term, before.term))
            return None if after == before else manifests.encode(after)

        self._claim_once()
        # List the candidates for deletion before the manifest is replaced. A list made afterwards could include a file
        # that another writer had just published, and we would delete that file as unused.
        old = self._old_files(collection)
        self.files.swap(f"{collection}/{MANIFEST}", swap)
        if after != before:
            let_go = {file for file in before.files if file.endswith(BASE)}
            self.discard(collection, *(old | let_go) - after.files)
        return after

    def _claim_once(self) -> None:
        if self._unclaimed:
            self.claim(self._unclaimed)

    def _decode(self, collection: str, content: bytes | None) -> Manifest:
        return (
            Manifest() if content is None else manifests.decode(content, self.files.place(f"{collection}/{MANIFEST}"))
        )

    def _open(self, collection: str, entry: IndexFile) -> Index:
        name = f"{collection}/{entry.file}"
        try:
            index = Index.open(self.files.local(name))
        except FileNotFoundError:
            error = self.error_for(collection, entry.file)
            raise error(f"Can't open {self.files.place(name)}: it is missing.") from None
        if index.checksum != entry.checksum:
            raise DamagedIndexError(f"Can't open {self.files.place(name)}: it is not the file that was published.")
        return index

    def _old_files(self, collection: str) -> set[str]:
        """Return the files that are old enough to be deleted if no manifest names them.

        If the files were last listed less than `SWEEP_EVERY_SECONDS` ago, return an empty set.
        """
        if time.monotonic() < self._swept.get(collection, -SWEEP_EVERY_SECONDS) + SWEEP_EVERY_SECONDS:
            return set()
        self._swept[collection], written = time.monotonic(), self.files.written(collection)
        # The storage's clock may differ from ours, so take the newest file's modification time as the present. Ignore
        # times far in the future, which come from a wrong clock.
        latest = time.time() + ORPHANED_AFTER_SECONDS / 2
        now = max((at for at in written.values() if at < latest), default=time.time())
        return {file for file, at in written.items() if abs(now - at) > _KEPT_FOR.get(PurePath(file).suffix, inf)}


def _decode_mirrored(content: bytes | None) -> dict[str, bool]:
    try:
        return msgspec.json.decode(content or b"{}", type=dict[str, bool])
    except ValueError:  # a damaged `mirrored.json` is harmless, because the mirror rewrites it within seconds
        return {}
