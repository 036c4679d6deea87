"""HAR 1.2 files: answering from one, and writing one."""

import binascii
import json
from base64 import b64decode, b64encode
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct, field

from trace_ui.builds.urls import is_secret_name
from trace_ui.driver.protocol import Json
from trace_ui.driver.requests import Answer, Request, Response
from trace_ui.errors import ReplayError
from trace_ui.replay.json_files import read_json_file
from trace_ui.replay.secrets.finding import Secrets

# A HAR file holds the body as the page got it, so these no longer describe it.
_WIRE_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "access-control-allow-origin"}
_WIRE_HEADERS |= {"access-control-allow-credentials"}


class _Header(Struct):
    name: str
    value: str


class _Content(Struct):
    text: str | None = None
    encoding: str | None = None
    file: str | None = field(default=None, name="_file")
    """Playwright's way to keep a body in a file beside the HAR."""


class _Request(Struct, rename="camel"):
    method: str
    url: str
    post_data: _Content | None = None


class _Response(Struct):
    status: int
    headers: list[_Header] = []
    content: _Content = field(default_factory=_Content)


class _Entry(Struct):
    request: _Request
    response: _Response


class _Log(Struct):
    entries: list[_Entry]


class _File(Struct):
    log: _Log


class HarAnswers:
    def __init__(self, path: Path, secrets: Secrets) -> None:
        self._path = path
        self._secrets = secrets
        self._entries: defaultdict[tuple[str, str], list[_Entry]] = defaultdict(list)
        self._served: set[int] = set()
        for entry in read_json_file(path, _File, "HAR file", "Record it with trace run --record-har.").log.entries:
            self._entries[entry.request.method.upper(), _resource(entry.request.url)].append(entry)

    def take(self, method: str, url: str, body: str | None, *, any_origin: bool) -> Answer | None:
        """The next answer for this request. The last one repeats.

        The build's own origin has another port in every run, so its requests match entries of `any_origin`.
        """
        # A file that Trace recorded has the secrets of its URLs hidden.
        found = self._entries.get((method, _resource(url))) or self._entries.get(
            (method, _resource(self._hide(url))), []
        )
        same_host = [entry for entry in found if urlsplit(entry.request.url).netloc == urlsplit(url).netloc]
        found = same_host or (found if any_origin else [])
        bodies = (body, self._hide(body or ""))
        found = [
            entry for entry in found if entry.request.post_data and entry.request.post_data.text in bodies
        ] or found
        if not found:
            return None
        entry = next((entry for entry in found if id(entry) not in self._served), found[-1])
        self._served.add(id(entry))
        return self._answer(entry)

    def _hide(self, text: str) -> str:
        return self._secrets.hide(text)

    def _answer(self, entry: _Entry) -> Answer:
        response = entry.response
        if response.status < 200:
            return Answer("har")
        headers = [
            (item.name, line)
            for item in response.headers
            for line in item.value.split("\n")
            if item.name.lower() not in _WIRE_HEADERS and not item.name.startswith(":")
        ]
        content = response.content
        try:
            if content.file:
                body = (self._path.parent / Path(content.file).name).read_bytes()
            else:
                body = b64decode(content.text or "") if content.encoding == "base64" else (content.text or "").encode()
        except (OSError, binascii.Error) as error:
            message = f"{self._path}: the body for {entry.request.url} can't be read ({error}). Record it again."
            raise ReplayError(message) from error
        # A browser notes 304 for an answer that it completed from its cache.
        return Answer("har", 200 if response.status == 304 and body else response.status, headers, body)


class HarLog:
    """Collects the server's answers, and writes them without cookies, credentials or the scenario's secrets."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._exchanges: list[tuple[Request, bytes]] = []

    def add(self, request: Request, body: bytes) -> None:
        self._exchanges.append((request, body))
        for text in (request.body or "", body):
            self._secrets.add_fields_of(text)

    def write(self, path: Path, date: str, version: str) -> None:
        entries = [self._entry(*exchange, date) for exchange in self._exchanges]
        log = {"version": "1.2", "creator": {"name": "Trace", "version": version}, "entries": entries}
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        partial.write_bytes(msgspec.json.format(json.dumps({"log": log}).encode()))
        partial.replace(path)

    def _entry(self, request: Request, body: bytes, date: str) -> Json:
        hide, response = self._secrets.hide, request.response or Response(0, "", {}, "")
        content: Json = {"size": len(body), "mimeType": response.media_type}
        try:
            content["text"] = hide(body.decode())
        except UnicodeDecodeError:
            content |= {
                "text": b64encode(hide(body.decode("latin-1")).encode("latin-1")).decode(),
                "encoding": "base64",
            }
        common = {"httpVersion": "HTTP/1.1", "cookies": [], "headersSize": -1, "bodySize": -1}
        sent = {"postData": {"mimeType": "", "text": hide(request.body)}} if request.body is not None else {}
        return {
            "startedDateTime": date,
            "time": 0,
            "request": {
                **common,
                **sent,
                "method": request.method,
                "url": hide(request.url),
                "headers": self._headers(request.headers),
                "queryString": [],
            },
            "response": {
                **common,
                "status": response.status,
                "statusText": response.status_text,
                "headers": self._headers(response.headers),
                "content": content,
                "redirectURL": "",
            },
            "cache": {},
            "timings": {"send": 0, "wait": 0, "receive": 0},
        }

    def _headers(self, headers: dict[str, str]) -> list[Json]:
        return [
            {"name": name, "value": self._secrets.hide(value)}
            for name, value in headers.items()
            if not is_secret_name(name)
        ]


def _resource(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.path}?{parts.query}"
