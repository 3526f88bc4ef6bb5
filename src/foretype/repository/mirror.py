"""The mirror: a reader's local copy of a bucket, which its workers follow as they would any folder.

With a mirror, a machine polls the bucket once for all its workers, and can start while the bucket is down. Rules,
phrases and products are copied by separate threads, and each thread changes only its own fields of the local manifest.
So neither a new block nor a change of stock waits for a large base of phrases to download.
"""

import threading
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from msgspec.structs import replace

from foretype.common.logs import Attempts
from foretype.errors import DamagedIndexError, ForetypeError, NewerIndexError, ReplacedFileError, UnreachableError
from foretype.repository.bucket import Bucket
from foretype.repository.manifest import IndexFile, Manifest
from foretype.repository.repository import MANIFEST, Location, Repository

POLL_SECONDS = 0.4
LIST_SECONDS = 5  # the time between checks for new collections
RETRY_SECONDS = 10  # the pause before downloading a file again, after the download proved damaged
# A starting reader waits at most this long for the bucket's latest rules, and then serves the files that it has.
FIRST_LOOK_SECONDS = 3


class Mirror:
    """Copies a bucket to a local folder, in background threads.

    For a sharded base, it copies the head and each shard whose number is in `shards`. If `shards` is None, it copies
    every shard.
    """

    def __init__(self, location: Location, shards: Container[object] | None) -> None:
        self._shards = shards
        self._bucket = Bucket(location.url, location.options, location.beside("copies"))
        self._remote, self._local = Repository(self._bucket), location.for_readers().open()
        self._latest: dict[str, Manifest] = {}
        self._first_looks: dict[str, threading.Event] = {}
        # `_awaited` maps each collection's name to whether a starting reader must load it before reporting ready.
        self._awaited: dict[str, bool] = {}
        self._attempts = Attempts()
        # This lock is held from before a rules file is written until the local manifest names the file. The thread that
        # copies indexes takes the same lock to delete unused files, so it can't delete the new rules file.
        self._adding_rules = threading.Lock()

    def start(self) -> None:
        """Start the threads that follow the bucket.

        Return once the threads have tried to copy every collection's rules, or after `FIRST_LOOK_SECONDS` if that is
        sooner.
        """
        listed, deadline = threading.Event(), time.monotonic() + FIRST_LOOK_SECONDS
        for target, arguments in ((self._follow_access, ()), (self._find_collections, (listed,))):
            threading.Thread(target=target, args=arguments, daemon=True).start()
        listed.wait(FIRST_LOOK_SECONDS)
        for look in list(self._first_looks.values()):
            look.wait(max(0.0, deadline - time.monotonic()))

    def _find_collections(self, listed: threading.Event) -> None:
        def find() -> None:
            names = self._remote.collections()
            # Record the names of all the collections before copying any. Otherwise a worker could load the first
            # collection, see no others, and report ready too soon.
            self._local.list_mirrored(lambda _: {name: self._awaited.get(name, True) for name in names})
            for name in set(names) - set(self._first_looks):
                self._first_looks[name] = threading.Event()
                threading.Thread(target=self._follow_rules, args=(name,), daemon=True).start()

        while True:
            self._attempts.make("Listing the repository", find)
            listed.set()
            time.sleep(LIST_SECONDS if self._first_looks else POLL_SECONDS)

    def _follow_access(self) -> None:
        def copy() -> None:
            access = self._remote.access()
            self._local.publish_access(lambda: access, private=True)
            for name in access.deleted:
                if self._local.files.local(name).exists() and not self._remote.manifest(name).files:
                    self._local.files.remove_folder(name)
                    self._local.list_mirrored(partial(_without, name))

        while True:
            self._attempts.make("Copying the API keys' hashes", copy)
            time.sleep(2 * POLL_SECONDS)

    def _follow_rules(self, collection: str) -> None:
        changed = {copy: threading.Event() for copy in (self._copy_indexes, self._copy_products)}
        for each in changed.items():
            threading.Thread(target=self._follow_indexes, args=(collection, *each), daemon=True).start()
        while True:
            if self._attempts.make(f"Copying the rules of {collection}", partial(self._copy_rules, collection)):
                for event in changed.values():
                    event.set()
            self._first_looks[collection].set()
            time.sleep(POLL_SECONDS)

    def _copy_rules(self, collection: str) -> None:
        earlier = self._latest.get(collection)

        def copy(manifest: Manifest) -> Manifest:
            if (rules := manifest.rules) and (earlier is None or earlier.rules != rules):
                content = self._remote.read_rules(collection, rules)
                with self._adding_rules:
                    self._local.files.add(f"{collection}/{rules.file}", content)
                    self._local.update(collection, lambda local: replace(local, rules=rules), mend=True)
            return manifest

        with self._unless_damaged(collection):
            manifest = self._remote.with_manifest(collection, copy)
        if manifest.files and (earlier is None or earlier.served != manifest.served):
            self._await(collection, manifest.served is not None)
        self._latest[collection] = manifest

    def _follow_indexes(
        self, collection: str, copy_files: Callable[[str, set[str]], None], changed: threading.Event
    ) -> None:
        checked: set[str] = set()

        def copy() -> None:
            try:
                # If a file has been replaced in the bucket, the next poll brings the manifest that names its successor.
                with self._unless_damaged(collection), suppress(ReplacedFileError):
                    copy_files(collection, checked)
            except NewerIndexError:
                time.sleep(RETRY_SECONDS)  # retry slowly, because each attempt reads the whole file
                raise

        while changed.wait():
            changed.clear()
            self._attempts.make(f"Copying {collection}" + " (products)" * (copy_files == self._copy_products), copy)

    @contextmanager
    def _unless_damaged(self, collection: str) -> Iterator[None]:
        """Let starting readers report ready without this collection, if the `with` block finds its files unusable.

        Any `ForetypeError` except `UnreachableError` counts as damage, and is raised again. Waiting would not repair a
        damaged collection, and would keep the reader from serving the other collections.
        """
        try:
            yield
        except ForetypeError as error:
            if not isinstance(error, UnreachableError):
                self._await(collection, False)
            raise

    def _await(self, collection: str, is_awaited: bool) -> None:
        """Record in the mirror whether a starting reader must load this collection before it is ready."""
        self._awaited[collection] = is_awaited
        self._local.list_mirrored(lambda listed: listed | {collection: is_awaited})

    def _copy_indexes(self, collection: str, checked: set[str]) -> None:
        """Download the served snapshot and fresh index, then point the local manifest at them.

        `checked` is the set of local files that have passed their checksum, and so need not be read again. This method
        updates the set.
        """
        snapshot = self._latest[collection].served
        if snapshot is None:
            return
        self._fetch(collection, snapshot, checked)
        for number, shard in enumerate(snapshot.shards):
            if self._shards is None or number in self._shards:
                self._fetch(collection, shard, checked)
        # Look at the latest manifest again. A large base takes so long to download that the fresh index may have been
        # replaced and deleted meanwhile.
        manifest = self._latest[collection]
        if manifest.served != snapshot:
            return
        if manifest.fresh:
            self._fetch(collection, manifest.fresh, checked)

        had_erased = False

        def install(local: Manifest) -> Manifest:
            nonlocal had_erased
            had_erased = any(each.clean_at < manifest.erased and each != snapshot for each in local.snapshots)
            clean = (each for each in local.snapshots if each.clean_at >= manifest.erased)
            snapshots = (*[each for each in clean if each.version != snapshot.version][-1:], snapshot)
            return replace(
                local, base=snapshot.version, fresh=manifest.fresh, snapshots=snapshots, erased=manifest.erased
            )

        with self._adding_rules:
            named = self._local.update(collection, install, mend=True).files
            # After an erasure, delete every unused file at once. Old fresh indexes and rules may contain the erased
            # text, and would otherwise stay until a later change.
            if had_erased:
                self._local.discard(
                    collection, *self._local.files.written(collection).keys() - named - {MANIFEST, "lock"}
                )
        checked &= named

    def _copy_products(self, collection: str, checked: set[str]) -> None:
        """Download the product index, then point the local manifest at it. `checked` is as in `_copy_indexes`."""
        wanted = self._latest[collection].products
        for each in wanted.base if wanted else ():
            self._fetch(collection, each, checked)
        # As with the phrases, the fresh segments may have been replaced while the base was downloading.
        latest = self._latest[collection].products
        if (latest and latest.base) != (wanted and wanted.base) or not self._latest[collection].files:
            return
        for each in latest.segments if latest else ():
            self._fetch(collection, each, checked)
        checked &= self._local.update(collection, lambda local: replace(local, products=latest), mend=True).files

    def _fetch(self, collection: str, entry: IndexFile, checked: set[str]) -> None:
        """Download an index file unless the local copy is good. Raise `DamagedIndexError` if the download is bad."""
        name = f"{collection}/{entry.file}"
        if entry.file in checked and self._local.files.local(name).exists():
            return
        with suppress(DamagedIndexError):
            self._local.open(collection, entry)
            checked.add(entry.file)
            return
        self._bucket.download(name, self._local.files.local(name))
        try:
            self._local.open(collection, entry)
        except DamagedIndexError:
            time.sleep(RETRY_SECONDS if self._local.files.local(name).exists() else 0)
            cause = f"{self._bucket.place(name)} is missing or damaged. Run `foretype build` to replace it."
            raise self._remote.error_for(collection, entry.file)(cause) from None
        checked.add(entry.file)


def _without(collection: str, listed: dict[str, bool]) -> dict[str, bool]:
    return {name: is_awaited for name, is_awaited in listed.items() if name != collection}
