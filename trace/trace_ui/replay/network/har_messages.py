"""The messages of a socket or a stream in a HAR file, in the form that Chrome's DevTools save a socket's in."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from msgspec import Struct

from trace_ui.replay.network.scripts import Logged, Signal, event_text
from trace_ui.replay.secrets.finding import Secrets

_TEXT, _BINARY = 1, 2


class SavedMessage(Struct):
    type: str
    """`send` or `receive`. Trace adds `request`, for a write beside the connection, and `close` and `fail`."""
    time: float
    opcode: int = _TEXT
    data: str = ""
    code: int = 1006


class SavedEvent(Struct, rename="camel"):
    time: float
    data: str = ""
    event_name: str | None = None
    event_id: str | None = None


def read_messages(saved: Sequence[SavedMessage], start_s: float) -> list[Logged]:
    """Raises ValueError for data that is not base64."""
    log = []
    for one in saved:
        if one.type in ("close", "fail"):
            signal = Signal("close", one.data, code=one.code, failed=one.type == "fail")
        elif one.opcode == _BINARY:
            signal = Signal("data", binary=b64decode(one.data))
        elif one.opcode == _TEXT:
            signal = Signal("request" if one.type == "request" else "data", one.data)
        else:
            continue
        log.append(Logged((one.time - start_s) * 1000, one.type in ("send", "request"), signal))
    return log


def read_events(saved: Sequence[SavedEvent], start_s: float) -> list[Logged]:
    return [
        Logged((one.time - start_s) * 1000, False, Signal("data", event_text(one.data, one.event_name, one.event_id)))
        for one in saved
    ]


def written_messages(log: Sequence[Logged], start_s: float, secrets: Secrets, *, socket: bool) -> list[dict[str, Any]]:
    written = []
    for at_ms, sent, signal in _hidden_messages(log, secrets) if socket else _hidden_chunks(log, secrets):
        one: dict[str, Any] = {"type": "send" if sent else "receive", "time": round(start_s + at_ms / 1000, 6)}
        if signal.binary is None:
            one |= {"opcode": _TEXT, "data": signal.text or ""}
        else:
            one |= {"opcode": _BINARY, "data": b64encode(signal.binary).decode()}
        if signal.kind == "close":
            one |= {"type": "fail" if signal.failed else "close", "code": signal.code}
        elif signal.kind == "request":
            one["type"] = "request"
        if signal.kind != "open":
            written.append(one)
    return written


def _hidden_messages(log: Sequence[Logged], secrets: Secrets) -> Iterator[Logged]:
    """A binary message may state the lengths of its parts, so what is hidden in it keeps its length."""
    for one in log:
        text, binary = one.signal.text or "", one.signal.binary
        content = secrets.disguise(text).encode(errors="replace") if binary is None else secrets.blot(binary)
        yield one._replace(signal=one.signal.with_content(content))


def _hidden_chunks(log: Sequence[Logged], secrets: Secrets) -> Iterator[Logged]:
    """A credential that is split between chunks goes into the last of them."""

    def disguised(content: bytes) -> bytes:
        return secrets.disguise(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    whole = disguised(b"".join(one.signal.content for one in log if one.signal.kind == "data"))
    start, done, kept = 0, 0, b""
    for one in log:
        if one.signal.kind != "data":
            yield from _hidden_messages([one], secrets)
            continue
        kept += one.signal.content
        hidden = disguised(kept)
        same = takewhile(lambda pair: pair[0] == pair[1], zip(hidden, whole[start : start + len(hidden)], strict=False))
        end = max(start + sum(1 for _ in same), done)
        if end == start + len(hidden):
            start, kept = end, b""
        chunk, done = whole[done:end], end
        readable = chunk.decode(errors="replace").encode() == chunk
        yield one._replace(signal=Signal("data", chunk.decode()) if readable else Signal("data", binary=chunk))
