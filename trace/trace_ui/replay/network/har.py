"""HAR 1.2 files: reading what browsers and Playwright save, and writing one without credentials."""

import contextlib
import json
import re
import zipfile
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import msgspec
from msgspec import Struct, field

from trace_ui.builds.urls import without_credentials
from trace_ui.driver.requests import header
from trace_ui.errors import ReplayError
from trace_ui.replay.json_files import read_bytes, read_json_file
from trace_ui.replay.network.har_messages import SavedEvent, SavedMessage, read_events, read_messages, written_messages
from trace_ui.replay.network.matching import seconds
from trace_ui.replay.network.recorded import Entry, lines
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.version import VERSION

_REMEDY = "Record it with trace run --record-har."
# Where Firefox cuts a body off, unless it is told not to.
_FIREFOX_LIMIT = 2**20


class _Pair(Struct):
    name: str
    value: str = ""


class _Content(Struct, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None
    size: int | None = None
    params: list[_Pair] = []
    file: str | None = field(default=None, name="_file")
    """Playwright's way to keep a body in a file of its own."""


class _Request(Struct, rename="camel"):
    method: str
    url: str
    post_data: _Content | None = None
    body_size: int | None = None


class _Response(Struct):
    status: int = 0
    headers: list[_Pair] = []
    content: _Content = field(default_factory=_Content)
    redirect_url: str | None = field(default=None, name="redirectURL")
    chrome_error: str | None = field(default=None, name="_error")
    playwright_error: str | None = field(default=None, name="_failureText")


class _Entry(Struct, rename="camel"):
    request: _Request
    response: _Response = field(default_factory=_Response)
    started_date_time: str = ""
    messages: list[SavedMessage] | None = field(default=None, name="_webSocketMessages")
    events: list[SavedEvent] | None = field(default=None, name="_eventSourceMessages")
    chunks: list[SavedMessage] | None = field(default=None, name="_chunks")
    wait_ms: float = field(default=0, name="_waitMs")


class _Log(Struct):
    entries: list[_Entry]


class _File(Struct):
    log: _Log


@dataclass(eq=False, kw_only=True)
class _SavedEntry(Entry):
    """Its body is read when it is asked for, so a fault in one that the page never needs does no harm."""

    read: Callable[[], bytes]

    def content(self) -> bytes:
        return self.read()

    def mentions(self, text: str) -> bool:
        with contextlib.suppress(ReplayError):
            return super().mentions(text)
        return False


def read_har(path: Path) -> list[Entry]:
    """A zip file is Playwright's, with the HAR file and the bodies in it."""
    file: Path | zipfile.Path = path
    if zipfile.is_zipfile(path):
        with contextlib.suppress(zipfile.BadZipFile):
            file = next((one for one in zipfile.Path(path).iterdir() if one.name.endswith(".har")), path)
    saved = sorted(read_json_file(file, _File, "HAR file", _REMEDY).log.entries, key=_sent_s)
    whole = {_asked(one): one for one in reversed(saved) if one.response.status == 200 and not _lack(one)}
    entries: list[Entry] = []
    for one in saved:
        response = one.response
        # What the page cancelled, or the browser took from its cache, is best told by another entry.
        cancelled = re.search("abort|cancel", response.chrome_error or response.playwright_error or "", re.I)
        if _asked(one) in whole and cancelled and (response.status < 200 or _lack(one)):
            continue
        answered = whole.get(_asked(one), one) if response.status == 304 and _lack(one) else one
        entries.append(_entry(one, answered, file))
    return entries


def write_har(path: Path, entries: Sequence[Entry], secrets: Secrets) -> None:
    written = [_written(entry, secrets.disguise) | _written_times(entry, secrets) for entry in entries]
    log = {"version": "1.2", "creator": {"name": "Trace", "version": VERSION}, "entries": written}
    text = msgspec.json.format(json.dumps({"log": log}).encode())
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    if path.suffix == ".zip":
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("har.har", text)
    else:
        partial.write_bytes(text)
    partial.replace(path)


def _asked(entry: _Entry) -> tuple[str, str, str | None]:
    sent = entry.request.post_data
    return entry.request.method, entry.request.url, (sent.text or sent.file) if sent else None


def _sent_s(entry: _Entry) -> float:
    with contextlib.suppress(ValueError):
        return seconds(entry.started_date_time)
    return 0


def _lack(entry: _Entry) -> str | None:
    """What is wrong with the body that was saved."""
    response, content = entry.response, entry.response.content
    if entry.events or entry.chunks is not None:
        return None
    if content.text:
        cut = _FIREFOX_LIMIT in (len(content.text), len(content.text.encode(errors="replace")))
        return (
            "only the beginning of"
            if cut and (content.size or 0) > len(content.text.encode(errors="replace"))
            else None
        )
    if content.file or entry.request.method.upper() == "HEAD" or response.status in (204, 205, 301, 302, 303, 307, 308):
        return None
    length = header({one.name: one.value for one in response.headers}, "content-length")
    unknown = content.text is None and content.size != 0 and length is None and (content.size or content.mime_type)
    return "none of" if response.status == 304 or (content.size or 0) > 0 or (length or "0") != "0" or unknown else None


def _entry(asked: _Entry, answered: _Entry, file: Path | zipfile.Path) -> Entry:
    request, response = asked.request, answered.response
    about = without_credentials(f"{request.method} {request.url}")[:200]

    def decoded(content: _Content) -> bytes:
        if content.file:
            if ".." in Path(content.file).parts or Path(content.file).anchor:
                raise ReplayError(f"{file}: the body for {about} is outside this file's folder. {_REMEDY}")
            beside = file.parent / content.file if isinstance(file, Path) else zipfile.Path(file.root, content.file)
            return read_bytes(beside, f"body for {about}", _REMEDY)
        try:
            text = content.text or ""
            return b64decode(text) if content.encoding == "base64" else text.encode(errors="replace")
        except ValueError as error:
            raise ReplayError(f"{file}: the body for {about} is not base64 ({error}). {_REMEDY}") from error

    def read() -> bytes:
        if lack := _lack(answered):
            raise ReplayError(
                f"{file}: this HAR file holds {lack} the body of the answer to {about}. Save it with its content and "
                "with the browser's cache off, or record it with trace run --record-har."
            )
        return decoded(response.content)

    sent = "" if request.body_size == 0 else None
    if data := request.post_data:
        form = (
            urlencode([(one.name, one.value) for one in data.params])
            if "multipart" not in (data.mime_type or "")
            else ""
        )
        sent = decoded(data).decode(errors="replace") or form or None
    headers = [line for one in response.headers for line in lines({one.name: one.value})]
    for name, value in (("content-type", response.content.mime_type), ("location", response.redirect_url)):
        if value and value != "x-unknown" and header(dict(headers), name) is None:
            headers.append((name, value))
    saved = asked.chunks if asked.messages is None else asked.messages
    try:
        log = None if saved is None else read_messages(saved, _sent_s(asked))
    except ValueError as error:
        raise ReplayError(f"{file}: a message of {about} is not base64 ({error}). {_REMEDY}") from error
    return _SavedEntry(
        log=read_events(asked.events, _sent_s(asked)) if asked.events else log,
        wait_ms=max(asked.wait_ms, 0),
        method=request.method.upper(),
        url=request.url,
        sent=sent,
        sent_s=_sent_s(asked),
        # A browser notes 304 for an answer that it completed from its cache.
        status=200 if response.status == 304 else response.status,
        headers=headers,
        read=read,
    )


def _written(entry: Entry, disguise: Callable[[str], str]) -> dict[str, Any]:
    body = disguise(entry.body.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    content = {"size": len(body), "mimeType": header(dict(entry.headers), "content-type") or ""}
    try:
        content["text"] = body.decode()
    except UnicodeDecodeError:
        content |= {"text": b64encode(body).decode(), "encoding": "base64"}
    # No page can read an HttpOnly cookie, and its stand-in would sign the page out of a real server.
    headers = [
        {"name": name, "value": disguise(value)}
        for name, value in entry.headers
        if name.lower() != "content-length" and not (name.lower() == "set-cookie" and "httponly" in value.lower())
    ]
    common = {"httpVersion": "HTTP/1.1", "cookies": [], "headers": [], "headersSize": -1, "bodySize": -1}
    sent = {"postData": {"mimeType": "", "text": disguise(entry.sent)}} if entry.sent else {}
    return {
        "startedDateTime": datetime.fromtimestamp(entry.sent_s, UTC).isoformat(),
        "time": 0,
        "request": {**common, **sent, "method": entry.method, "url": disguise(entry.url), "queryString": []},
        "response": {
            **common,
            "status": entry.status,
            "statusText": next((status.phrase for status in HTTPStatus if status == entry.status), ""),
            "headers": headers,
            "content": content,
            "redirectURL": disguise(header(dict(entry.headers), "location") or ""),
        },
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
    }


def _written_times(entry: Entry, secrets: Secrets) -> dict[str, Any]:
    if entry.log is None:
        return {"_waitMs": entry.wait_ms} if entry.wait_ms else {}
    messages = written_messages(entry.log, entry.sent_s, secrets, socket=entry.is_socket)
    return {"_resourceType": "websocket", "_webSocketMessages": messages} if entry.is_socket else {"_chunks": messages}
