"""The manifest, which says what a collection serves and which snapshots it can be rolled back to."""

import msgspec

from foretype.errors import ForetypeError

FORMAT = 3  # the version of the manifest's format; earlier ones, which have no products or no shards, can still be read


class DamagedManifestError(ForetypeError):
    """A manifest could not be parsed."""


class Shard(msgspec.Struct, frozen=True):
    """The manifest's entry for one shard of a snapshot."""

    file: str
    size: int
    checksum: int
    phrases: int
    # `start` is the key at which the shard's range begins, with spaces removed (see `index.sharding.route_key`).
    start: str


class Snapshot(msgspec.Struct, frozen=True, omit_defaults=True):
    """The manifest's entry for one published base."""

    version: int
    file: str  # the name of the index file, or of the head's file if the base is sharded
    size: int  # the total size of the snapshot's files, in bytes
    checksum: int
    phrases: int
    revision: int  # the collection's revision at the moment when the build read the store
    created: float
    cause: str  # what started the build, such as "schedule" or "rules"
    rules: str  # a hash of the blocks and allows that were in force when the base was built
    shards: tuple[Shard, ...] = ()
    # For a sharded base, this is (-score, identity) of the lowest-ranked phrase in the head. Every phrase in the shards
    # ranks below that phrase.
    last_in_head: tuple[float, str] | None = None
    from_spark: bool = False
    blocked: int = 0  # the number of phrases that blocks kept out of the base
    safeguards: str = ""  # a hash of the floors and the classifier that were in force when the base was built
    # If the snapshot was rewritten to remove erased phrases, this is the revision of the latest such erasure.
    cleaned: int = 0

    @property
    def clean_at(self) -> int:
        """Return the revision up to which erasures have been applied to this snapshot."""
        return max(self.revision, self.cleaned)

    @property
    def files(self) -> list[str]:
        return [self.file, *(shard.file for shard in self.shards)]


class Fresh(msgspec.Struct, frozen=True):
    """The manifest's entry for the fresh index, which has the phrases that have changed since the base."""

    file: str
    checksum: int
    phrases: int
    revision: int
    created: float
    rules: str  # a hash of the blocks and allows that were in force when the index was built


class Rules(msgspec.Struct, frozen=True):
    """The manifest's entry for the rules file."""

    file: str
    checksum: int
    stamp: str  # a value that changes whenever the stored rules do (see `store.rules.stamp`)
    digest: str  # a hash of the blocks and allows in the file
    created: float = 0  # the Unix time of publishing; each rules file gets a later time than the one before


class SegmentFile(msgspec.Struct, frozen=True):
    """The manifest's entry for one segment of the product index."""

    file: str
    size: int
    checksum: int
    products: int
    # If this is false, the segment has the products that are sold out, hidden or deleted. They are never shown, and
    # only tell readers which searches would now find nothing.
    on_sale: bool


class Products(msgspec.Struct, frozen=True):
    """The manifest's entry for the product index. Like the phrases, it has a base and a fresh part."""

    base: tuple[SegmentFile, ...]
    revision: int  # the collection's revision at the moment when the base's build read the store
    language: str | None
    fresh: tuple[SegmentFile, ...] = ()  # the products that were sent since then, which mask their copies in the base
    fresh_revision: int = 0
    wording: int = 0  # `Revisions.wording` at `fresh_revision`

    @property
    def segments(self) -> tuple[SegmentFile, ...]:
        return self.base + self.fresh


IndexFile = Snapshot | Shard | Fresh | SegmentFile


class Manifest(msgspec.Struct, frozen=True):
    """The contents of a collection's `manifest.json`."""

    format: int = FORMAT
    base: int | None = None  # the version of the snapshot that is served
    fresh: Fresh | None = None  # the fresh index, which is valid only over the served snapshot
    rules: Rules | None = None  # the rules file; a rollback does not change it
    held: bool = False  # true if a rollback keeps the served snapshot in service until the next `foretype build`
    snapshots: tuple[Snapshot, ...] = ()  # oldest first
    term: int = 0  # the term of the latest publisher to have written this manifest
    shards: int = 0  # the number of shards that the owner last asked for, or 0 to let each build choose
    # This is the revision of the latest erasure. A snapshot whose `clean_at` is lower may contain erased phrases, so it
    # must be rewritten or deleted, and so must the readers' copies of it.
    erased: int = 0
    products: Products | None = None  # the product index; a rollback to a snapshot does not change it

    def snapshot(self, version: int | None) -> Snapshot | None:
        return next((snapshot for snapshot in self.snapshots if snapshot.version == version), None)

    @property
    def withheld(self) -> Snapshot | None:
        """Return the newest snapshot if it is not being served because it lost too many phrases, and otherwise None."""
        return (
            self.snapshots[-1] if self.snapshots and not self.held and self.snapshots[-1].version != self.base else None
        )

    @property
    def served(self) -> Snapshot | None:
        return self.snapshot(self.base)

    @property
    def files(self) -> set[str]:
        others = (self.fresh, self.rules, *(self.products.segments if self.products else ()))
        return {each.file for each in others if each}.union(*(snapshot.files for snapshot in self.snapshots))

    @property
    def is_from_spark(self) -> bool:
        return bool(self.snapshots) and self.snapshots[-1].from_spark


class _Format(msgspec.Struct):
    format: int


def encode(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(manifest, format=FORMAT))) + b"\n"


def decode(content: bytes, where: object) -> Manifest:
    """Parse a manifest. `where` is the file's path or URL, for error messages."""
    try:
        if msgspec.json.decode(content, type=_Format).format > FORMAT:
            raise ForetypeError(f"{where} was written by a newer Foretype, and is untouched. Upgrade Foretype.")
        return msgspec.json.decode(content, type=Manifest)
    except ValueError as error:
        raise DamagedManifestError(f"{where} is damaged ({error}). Run `foretype build` to write it again.") from None
