"""Downloads a file from an http or https address, within limits on its size and time.

An address may have credentials, so no message quotes it, and none quotes an error of the HTTP library.
"""

import asyncio
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx

from foretype.common.addresses import is_address, without_secrets
from foretype.errors import ForetypeError
from foretype.ingest.files.tables import FORMATS
from foretype.settings import Settings

_SUFFIXES = {
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/json": ".json",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.apache.parquet": ".parquet",
}
_ADVICE = {
    401: " Put the user name and password in the address, as in https://USER:PASSWORD@shop.example/feed.",
    403: " Check the address's credentials.",
}
_MOST_REDIRECTS = 5


class Version(NamedTuple):
    """What a server said of a file's version. It is sent back, so that an unchanged file need not be sent again."""

    etag: str | None = None
    modified: str | None = None


class Download(NamedTuple):
    """A file that was fetched."""

    path: Path
    version: Version


@contextmanager
def fetched(url: str, settings: Settings, known: Version | None = None) -> Iterator[Download | None]:
    """Download a file, and delete it afterwards. Yield None if it still has the `known` version.

    Any `ForetypeError` that is raised meanwhile names the file by its address, without credentials.
    """
    shown = without_secrets(url)
    with TemporaryDirectory(dir=settings.data, prefix="download-") as folder:
        try:
            download = asyncio.run(_download(url, Path(folder), settings, known or Version()))
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, ValueError) as error:
            raise ForetypeError(f"{shown}: {_cause(error, settings)}") from None
        except ForetypeError as error:
            raise ForetypeError(f"{shown}: {error}") from None
        try:
            yield download
        except ForetypeError as error:
            error.args = (str(error).replace(str(download.path), shown) if download else str(error),)
            raise


async def _download(url: str, folder: Path, settings: Settings, known: Version) -> Download | None:
    if not is_address(url):
        raise ForetypeError("only an address that starts with http:// or https:// can be fetched.")
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": None if known.etag else known.modified}
    headers = {
        "User-Agent": "Foretype",
        "Accept-Encoding": "gzip",
        **{name: each for name, each in conditions.items() if each},
    }
    client = httpx.AsyncClient(follow_redirects=True, max_redirects=_MOST_REDIRECTS, timeout=None, headers=headers)
    limit, path = settings.fetch_megabytes << 20, folder / "body"
    async with asyncio.timeout(settings.fetch_seconds), client, client.stream("GET", url) as reply:
        if reply.status_code == httpx.codes.NOT_MODIFIED and any(known):
            return None
        if reply.status_code != httpx.codes.OK:
            status = f"{reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}".strip()
            raise ForetypeError(f"the server answered {status}.{_ADVICE.get(reply.status_code, '')}")
        too_large = ForetypeError(
            f"it is over {settings.fetch_megabytes:,} MB. The setting fetch_megabytes is the limit."
        )
        if (length := reply.headers.get("content-length", "")).isdecimal() and int(length) > limit:
            raise too_large
        # A compressed body is kept as it is. Reading it as a .gz file checks that it is whole, and is not a bomb.
        with path.open("wb") as file:
            async for block in reply.aiter_raw():
                if file.tell() + len(block) > limit:
                    raise too_large
                file.write(block)
    version = Version(
        *(each if each and each.isascii() else None for each in map(reply.headers.get, ("etag", "last-modified")))
    )
    return Download(path.rename(folder / _name(reply, path)), version)


def _name(reply: httpx.Response, path: Path) -> str:
    """Return a name for a download, with the extension that its address or its content type gives it."""
    with path.open("rb") as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
    name = PurePosixPath(
        re.sub(r"[^\w.-]", "_", reply.url.path.rpartition("/")[2][-60:]).removesuffix(".gz").strip(".") or "download"
    )
    if name.suffix.lower().lstrip(".") not in FORMATS:
        name = name.with_name(name.name + _SUFFIXES.get(reply.headers.get("content-type", "").partition(";")[0], ""))
    return name.name + ".gz" * is_gzipped


def _cause(error: BaseException, settings: Settings) -> str:
    if isinstance(error, TimeoutError):
        return f"it did not arrive within {settings.fetch_seconds:,} seconds. The setting fetch_seconds is the limit."
    if isinstance(error, httpx.ConnectError):
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLError):
            cause = cause.__cause__ or cause.__context__
        if cause:
            return "its server's TLS certificate is not trusted. SSL_CERT_FILE can name the authority that signed it."
        return "its server can't be reached. Check the host's name and the port."
    if isinstance(error, httpx.TooManyRedirects | httpx.UnsupportedProtocol):
        return f"it redirects over {_MOST_REDIRECTS} times, or to an address that is not http or https."
    if isinstance(error, httpx.HTTPError):
        return "the reply was cut short."
    return "it is not a valid address. In a password, write / as %2F, ? as %3F and # as %23."
