"""A repository's files in an S3-compatible bucket, which must have conditional writes."""

import os
import random
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import S3Store

from foretype.errors import ForetypeError, UnreachableError
from foretype.files import replacing
from foretype.publish.folder import Change, Folder

SWAP_SECONDS = 30  # for which a change that keeps being overtaken is tried again
COPY_KEPT_SECONDS = 60  # at least: a newer copy may be of a file that is still being sent

_ENDPOINT = re.compile(r"https?://[!-~]+")
_CLIENT: Any = {"allow_http": True, "connect_timeout": "3s", "read_timeout": "20s", "timeout": "2h"}
_RETRIES: Any = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}


class Bucket:
    def __init__(self, url: str, options: Mapping[str, str], copies: Path) -> None:
        self._url, self._copies, self._tidied = url.rstrip("/"), Folder(copies), dict[str, float]()
        config: Any = dict(options)
        with self._reaching():
            self._store = S3Store.from_url(self._url, config=config, client_options=_CLIENT, retry_config=_RETRIES)
        given = {**{name: value for name, value in os.environ.items() if name.startswith("AWS_")}, **options}
        for name in given:
            if name.lower().removeprefix("aws_") in ("endpoint", "endpoint_url") and not _ENDPOINT.fullmatch(
                given[name]
            ):
                raise ForetypeError(f"The bucket's {name} must be a URL that starts with https:// or http://.")

    def place(self, name: str) -> str:
        return f"{self._url}/{name}"

    def holding(self, name: str) -> list[str]:
        with self._reaching():
            folders = self._store.list_with_delimiter()["common_prefixes"]
        return sorted(each for each in folders if self.read(f"{each}/{name}") is not None)

    def read(self, name: str) -> bytes | None:
        return self._get(name)[0]

    def swap(self, name: str, change: Change, *, private: bool = False) -> None:
        deadline = time.monotonic() + SWAP_SECONDS
        while time.monotonic() < deadline:
            before, mode = self._get(name)
            content = change(before)
            with self._reaching(), suppress(PreconditionError, AlreadyExistsError):
                if content is not None:
                    self._store.put(name, content, mode=mode)
                return
            time.sleep(random.uniform(0, 0.1))
        raise UnreachableError(f"{self.place(name)} kept being changed by others. Try again.")

    def add(self, name: str, content: bytes | memoryview) -> None:
        self._copies.add(name, content)
        with self._reaching():
            self._store.put(name, self._copies.local(name))
        self._tidy(name)

    def local(self, name: str) -> Path:
        path = self._copies.local(name)
        if not path.exists():
            self.download(name, path)
            self._tidy(name)
        return path

    def download(self, name: str, path: Path) -> None:
        """Does nothing if there is no such file."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._reaching(), suppress(FileNotFoundError), replacing(path) as file:
            for piece in self._store.get(name).stream():
                file.write(piece)

    def files_under(self, prefix: str = "") -> dict[str, int]:
        """The size of each, by name."""
        with self._reaching():
            return {each["path"]: each["size"] for each in self._store.list(prefix or None).collect()}

    def drop_copy(self, name: str) -> bool:
        self._copies.delete(name)
        return True

    def written(self, collection: str) -> dict[str, float]:
        with self._reaching():
            found = self._store.list(collection).collect()
        return {each["path"].partition("/")[2]: each["last_modified"].timestamp() for each in found}

    def delete(self, name: str) -> None:
        self._copies.delete(name)
        with self._reaching(), suppress(FileNotFoundError):
            self._store.delete(name)

    def _get(self, name: str) -> tuple[bytes | None, Any]:
        """The contents, and the condition under which they may be replaced."""
        with self._reaching(), suppress(FileNotFoundError):
            found = self._store.get(name)
            mode = {"e_tag": found.meta["e_tag"]}
            return bytes(found.bytes()), mode
        return None, "create"

    def _tidy(self, name: str) -> None:
        """Delete this machine's copies of files that another has deleted."""
        collection, now = name.partition("/")[0], time.time()
        if now - self._tidied.get(collection, 0) > COPY_KEPT_SECONDS:
            self._tidied[collection], kept = now, self.written(collection)
            for file, written in self._copies.written(collection).items():
                if file not in kept and now - written > COPY_KEPT_SECONDS:
                    self._copies.delete(f"{collection}/{file}")

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, FileNotFoundError) as error:
            # Without its timings and the like, so that one outage is one line of the log.
            cause = re.sub(r" in [\d.]+\w?s\b.*? - ", ": ", str(error).partition("\n\n")[0].replace("\n", " "))
            raise UnreachableError(
                f"The repository {self._url} failed: {cause[:400].rstrip('.')}. "
                "Check that the bucket exists, and repository_options or the AWS_* variables."
            ) from error
