"""A web server on loopback that serves files which a test can change, break or delay."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Shop(ThreadingHTTPServer):
    """`files` maps a path to its content, to a status, or to a function that writes the whole reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests, self.has_etags = {}, [], True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, path, content=None, user=""):
        if content is not None:
            self.files[path.partition("?")[0]] = content
        return f"http://{user}127.0.0.1:{self.server_port}{path}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        found = self.server.files.get(self.path.partition("?")[0], 404)
        if callable(found):
            with suppress(OSError):
                found(self.wfile)
            return
        body = b"" if isinstance(found, int) else found.encode() if isinstance(found, str) else found
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        is_known = self.headers["If-None-Match"] == etag
        self.send_response(found if isinstance(found, int) else 304 if is_known else 200)
        if self.server.has_etags:
            self.send_header("ETag", etag)
        self.send_header("Content-Length", str(0 if is_known else len(body)))
        self.end_headers()
        self.wfile.write(b"" if is_known else body)

    def log_message(self, *_):
        pass


def merchant_feed(*titles):
    items = (f"<item><g:id>{title}</g:id><title>{title}</title><g:price>5 USD</g:price></item>" for title in titles)
    return (
        f'<?xml version="1.0"?><rss xmlns:g="http://base.google.com/ns/1.0"><channel>{"".join(items)}</channel></rss>'
    )
