"""The headers of the public port's replies."""

from foretype.public.options import Options

JSON = "application/json"

# A reply's status, its headers as lines of HTTP, and its body. The connection adds the headers that concern only it.
Reply = tuple[int, bytes, bytes]


def lines(headers: dict[str, str]) -> bytes:
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode()


class HeaderSets:
    """Builds the caching and CORS headers that the settings call for."""

    def __init__(self, options: Options) -> None:
        self.is_open = "*" in options.cors_origins
        self.cors = lines({"access-control-allow-origin": "*"} if self.is_open else {"vary": "origin"})
        # Browsers send the `Origin` header in lower case, so the allowed origins are compared in lower case.
        origins = [] if self.is_open else [each.rstrip("/").lower() for each in options.cors_origins]
        # This maps each origin that is listed in `cors_origins` to the header that lets its pages read a reply.
        self.for_origin = {each.encode(): lines({"access-control-allow-origin": each}) for each in origins}
        self._lifetime = f"max-age={options.cache_seconds}"

    def cacheable(self, media_type: str) -> bytes:
        return lines({"content-type": media_type, "cache-control": f"public, {self._lifetime}"}) + self.cors

    def private(self, media_type: str) -> bytes:
        headers = {"content-type": media_type, "cache-control": f"private, {self._lifetime}", "vary": "authorization"}
        return lines(headers) + self.cors

    def uncached(self, media_type: str, *, is_private: bool = False) -> bytes:
        control = "private, no-store" if is_private else "no-store"
        headers = {"content-type": media_type, "cache-control": control, "x-content-type-options": "nosniff"}
        return lines(headers) + self.cors
