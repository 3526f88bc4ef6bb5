"""A shop's site for the search box to run on, and a proxy that stands between its pages and Foretype."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
from support.services import ROOT, need

PACKAGES = ROOT / ".services/node_modules"
FORM = '<form action="/results"><label>Search <input name="q"></label><button name="go" value="1">Go</button></form>'


def package(path):
    """Return the tag that loads a file of an npm package."""
    need((PACKAGES / path).exists(), "the packages of tests/package.json")
    return (
        f'<link rel="stylesheet" href="/npm/{path}">'
        if path.endswith(".css")
        else f'<script src="/npm/{path}"></script>'
    )


def bundled(entry, **files):
    """Bundle a module, the `files` that it imports and their npm packages, and return the tag that runs the result."""
    need((PACKAGES / "esbuild").exists(), "the packages of tests/package.json")
    for name, code in files.items():
        Path(name).write_text(code)
    command = [PACKAGES / ".bin/esbuild", "--bundle", "--format=esm", "--jsx=automatic", "--loader=jsx", "--minify"]
    return f'<script type="module">{node(entry, *command)}</script>'


def node(given, *command):
    environment = os.environ | {"NODE_PATH": str(PACKAGES)}
    return subprocess.run(command, input=given, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


class _Local(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url, self.closing = f"http://127.0.0.1:{self.server_port}", threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Quiet(BaseHTTPRequestHandler):
    def answer(self, status, headers, body):
        with suppress(OSError):
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Proxy(_Local):
    """Set `trouble` to "hangs", to "fails", or to the seconds by which each reply is delayed. `events` has their
    bodies.
    """

    def __init__(self, upstream):
        super().__init__(_Forwarding)
        self.upstream, self.trouble, self.events = httpx.Client(base_url=upstream, trust_env=False), 0, []
        self.replies_to_lose = 0  # this many requests reach Foretype, and get no reply


class _Forwarding(_Quiet):
    def do_GET(self, body=None):
        trouble = self.server.trouble
        self.server.closing.wait({"hangs": 60, "fails": 0}.get(trouble, trouble))
        if isinstance(trouble, str):
            self.answer(502, {}, b"")
        elif not self.server.closing.is_set():
            passed = {name: self.headers[name] for name in ("authorization",) if name in self.headers}
            reply = self.server.upstream.request(self.command, self.path, content=body, headers=passed)
            if self.server.replies_to_lose:
                self.server.replies_to_lose -= 1
                return
            self.answer(reply.status_code, {**reply.headers, "connection": "close"}, reply.content)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.events.append(httpx.Response(200, content=body).json())
        self.do_GET(body)


class Site(_Local):
    """Serves `page` at every path. `searches` has the parameters of each request for /results."""

    def __init__(self, foretype):
        super().__init__(_Pages)
        self.foretype, self.page, self.searches, self.results_seconds = foretype, "", [], 0

    def show(self, body=FORM, head="", attributes="", lang="en"):
        """Make the page, with the documented script tag, and return its address."""
        self.page = f"""<!doctype html><html lang="{lang}"><meta charset="utf-8"><title>Shop</title>
            <meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">{head}
            <script src="{self.foretype}/widget.js" {attributes} async></script><main><h1>Shop</h1>{body}</main>"""
        return self.url


class _Pages(_Quiet):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path.startswith("/npm/"):
            kind = "text/css" if self.path.endswith(".css") else "text/javascript"
            return self.answer(200, {"content-type": kind}, (PACKAGES / self.path.removeprefix("/npm/")).read_bytes())
        if address.path == "/slow.svg":
            time.sleep(0.5)
            drawing = b'<svg xmlns="http://www.w3.org/2000/svg" width="900" height="1500"/>'
            return self.answer(200, {"content-type": "image/svg+xml"}, drawing)
        if address.path == "/results":
            self.server.searches.append({name: value for name, [value] in parse_qs(address.query).items()})
            self.server.closing.wait(self.server.results_seconds)
        return self.answer(200, {"content-type": "text/html; charset=utf-8"}, self.server.page.encode())
