"""What a collection serves now, and which snapshots it could go back to."""

import msgspec

from foretype.errors import ForetypeError

FORMAT = 1


class DamagedManifestError(ForetypeError):
    pass


class Snapshot(msgspec.Struct, frozen=True):
    version: int
    file: str
    size: int
    checksum: int
    phrases: int
    revision: int  # of the store, when it was read
    created: float
    cause: str
    rules: str  # the digest of the blocks that it was built under


class Fresh(msgspec.Struct, frozen=True):
    """A small index over the base, of the phrases that have changed since."""

    file: str
    checksum: int
    phrases: int
    revision: int
    created: float
    rules: str


class Rules(msgspec.Struct, frozen=True):
    file: str
    checksum: int
    stamp: str  # of the stored rules that it was made from
    digest: str
    created: float = 0  # later than that of the rules before


class Manifest(msgspec.Struct, frozen=True):
    format: int = FORMAT
    base: int | None = None  # the version of the snapshot that is served
    fresh: Fresh | None = None  # built over that snapshot, and no other
    rules: Rules | None = None  # no part of any snapshot, so a rollback leaves them in force
    held: bool = False  # by a rollback to that version: only `build` moves it on
    snapshots: tuple[Snapshot, ...] = ()  # oldest first
    term: int = 0  # of the latest control node to have been the publisher

    def snapshot(self, version: int | None) -> Snapshot | None:
        return next((snapshot for snapshot in self.snapshots if snapshot.version == version), None)

    @property
    def withheld(self) -> Snapshot | None:
        """A scheduled build that lost too many phrases to be served unasked."""
        return (
            self.snapshots[-1] if self.snapshots and not self.held and self.snapshots[-1].version != self.base else None
        )

    @property
    def served(self) -> Snapshot | None:
        return self.snapshot(self.base)

    @property
    def files(self) -> set[str]:
        return {each.file for each in (*self.snapshots, self.fresh, self.rules) if each}


class _Format(msgspec.Struct):
    format: int


def encode(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"


def decode(content: bytes, where: object) -> Manifest:
    try:
        if msgspec.json.decode(content, type=_Format).format > FORMAT:
            raise ForetypeError(f"{where} was written by a newer Foretype, and is untouched. Upgrade Foretype.")
        return msgspec.json.decode(content, type=Manifest)
    except ValueError as error:
        raise DamagedManifestError(f"{where} is damaged ({error}). Run `foretype build` to write it again.") from None
