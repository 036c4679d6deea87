"""Serves one folder on loopback, and nothing outside it."""

import mimetypes
import os
import re
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import unquote, urlsplit

_HOST = "127.0.0.1"
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|([\w-]+\.)*localhost)(:\d+)?", re.I)
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
_SMALL_BYTES = 50_000
_SOURCE_SUFFIXES = (".ts", ".tsx", ".jsx", ".vue", ".svelte")
_WEB_TYPES = {
    "text/javascript": ".js .mjs .cjs",
    "application/gzip": ".gz",
    "application/json": ".map",
    "application/wasm": ".wasm",
    "application/xhtml+xml": ".xhtml",
    "audio/flac": ".flac",
    "audio/mp4": ".m4a",
    "audio/ogg": ".ogg .oga",
    "font/otf": ".otf",
    "font/ttf": ".ttf",
    "font/woff": ".woff",
    "font/woff2": ".woff2",
    "image/apng": ".apng",
    "image/avif": ".avif",
    "image/webp": ".webp",
    "text/vtt": ".vtt",
    "video/mp4": ".m4v",
    "video/ogg": ".ogv",
}


@contextmanager
def serve(folder: Path, page: str = "index.html", failed_scripts: set[str] | None = None) -> Iterator[str]:
    """Yield the folder's URL. `page` answers for the root and for navigations to paths that are not files.

    `failed_scripts` collects the paths of scripts that are missing, or are source that a browser cannot run.
    """
    server = _Server(folder.resolve(), page, set() if failed_scripts is None else failed_scripts)
    thread = threading.Thread(target=server.accept_until_stopped, name="trace-server", daemon=True)
    thread.start()
    try:
        yield f"http://{_HOST}:{server.server_address[1]}/"
    finally:
        server.stop()
        thread.join()
        server.server_close()


def small_script(root: Path, url: str) -> tuple[list[tuple[str, str]], bytes] | None:
    """The headers and the body that the folder's server would give, for one that is quicker to hand over directly."""
    path = unquote(urlsplit(url).path)
    with suppress(OSError):
        if path.endswith((".js", ".mjs")) and (file := _find(root, path)) and file.stat().st_size < _SMALL_BYTES:
            body = file.read_bytes()
            return [*_file_headers(path).items(), ("Content-Length", str(len(body)))], body
    return None


def _find(root: Path, relative: str) -> Path | None:
    """The file at this path, if it is really inside the folder."""
    # On Windows these would name a drive, a share or a stream.
    if os.name == "nt" and re.search(r"[\\:]", relative):
        return None
    with suppress(OSError, ValueError, RuntimeError):
        path = (root / relative.lstrip("/")).resolve()
        if path.is_relative_to(root) and path.is_file():
            return path
    return None


def _file_headers(name: str) -> dict[str, str]:
    kind = _types().get(Path(name).suffix.lower(), "application/octet-stream")
    return {"Content-Type": f"{kind}; charset=utf-8" if kind.startswith("text/") else kind, "Accept-Ranges": "bytes"}


@cache
def _types() -> dict[str, str]:
    # An instance starts from Python's own table. The module's functions use the machine's, which can be wrong.
    built_in = mimetypes.MimeTypes().types_map[True]
    return built_in | {suffix: kind for kind, suffixes in _WEB_TYPES.items() for suffix in suffixes.split()}


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, root: Path, page: str, failed_scripts: set[str]) -> None:
        super().__init__((_HOST, 0), _Handler)
        self.root = root
        self.page = page
        self.failed_scripts = failed_scripts
        self._stopped = False
        self._connections: set[socket.socket] = set()

    def accept_until_stopped(self) -> None:
        # serve_forever() only notices a shutdown when its poll times out.
        while not self._stopped:
            self.handle_request()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def stop(self) -> None:
        self._stopped = True
        with suppress(OSError):
            socket.create_connection((_HOST, self.server_address[1]), timeout=1).close()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A browser drops connections whenever it has seen enough.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        # Another site can point its own name at loopback, but it cannot choose this header.
        if not _LOOPBACK_HOST.fullmatch(self.headers.get("Host", _HOST)):
            return self._begin(HTTPStatus.FORBIDDEN)
        raw_path, mark, query = self.path.partition("?")
        path = unquote(raw_path)
        find = cache(partial(_find, self.server.root))
        if path.endswith("/"):
            name = self.server.page if path == "/" else f"{path}index.html"
        elif not find(path) and find(f"{path}/index.html"):
            return self._begin(HTTPStatus.FOUND, {"Location": f"./{raw_path.rpartition('/')[2]}/{mark}{query}"})
        else:
            name = path
        if not find(name) and self._is_navigation() and Path(path).suffix.lower() not in _types():
            own_page = f"{path.rstrip('/')}.html"
            name = own_page if find(own_page) else self.server.page
        file = find(name)
        if self.headers.get("Sec-Fetch-Dest") == "script" and (not file or path.endswith(_SOURCE_SUFFIXES)):
            self.server.failed_scripts.add(path)
        if file:
            return self._send(file, _file_headers(name))
        return self._begin(HTTPStatus.NOT_FOUND)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _is_navigation(self) -> bool:
        if mode := self.headers.get("Sec-Fetch-Mode"):
            return mode == "navigate"
        return "text/html" in self.headers.get("Accept", "")

    def _send(self, path: Path, headers: dict[str, str]) -> None:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            start, end, status = 0, size, HTTPStatus.OK
            if (wanted := _RANGE.fullmatch(self.headers.get("Range", ""))) and any(wanted.groups()):
                first, last = wanted.groups()
                start = int(first) if first else max(size - int(last), 0)
                end = min(int(last) + 1, size) if first and last else size
                if start >= end:
                    return self._begin(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, {"Content-Range": f"bytes */{size}"})
                status, headers["Content-Range"] = HTTPStatus.PARTIAL_CONTENT, f"bytes {start}-{end - 1}/{size}"
            self._begin(status, headers, end - start)
            if self.command == "GET" and end > start:
                self.connection.sendfile(file, start, end - start)
        return None

    def _begin(self, status: HTTPStatus, headers: dict[str, str] | None = None, length: int = 0) -> None:
        # No Date header: the page could read real time from it.
        self.send_response_only(status)
        for name, value in {**(headers or {}), "Content-Length": str(length)}.items():
            self.send_header(name, value)
        self.end_headers()
