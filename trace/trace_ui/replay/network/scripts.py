"""What stands in for the server of a socket or a stream: the messages of a rule, or those of a HAR file."""

import json
import re
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any, Literal, NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from trace_ui.driver.requests import Answer
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.secrets.hiding import ANYTHING_HIDDEN, BLOT
from trace_ui.scenario.network import Message

# What a page makes up anew in every session: ids, the time, and the port of its own address.
_MADE_UP = re.compile(
    rb"[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}|\d{4}-\d\d-\d\dT[\d:.]{8,}|(?<!\d)1\d{9}(?:\d{3})?(?:\.\d+)?(?!\d)"
    rb"|(?:localhost|127\.0\.0\.1):\d+",
    re.I,
)
_VARYING = re.compile(b"(%s|%s|%s)" % (ANYTHING_HIDDEN.pattern.encode(), BLOT.encode(), _MADE_UP.pattern), re.I)
_ID_LENGTH = 32


class Signal(Struct, omit_defaults=True, frozen=True):
    """One thing that happens on a connection."""

    kind: Literal["dial", "open", "data", "close", "request"]
    """`dial` tells the page to connect to the real server. A `request` is a write that the page made beside it."""
    text: str | None = None
    """A message, the subprotocol on opening, the reason on closing, or a request's method and path."""
    binary: bytes | None = None
    code: int = 1006
    failed: bool = False

    @property
    def content(self) -> bytes:
        return (self.text or "").encode(errors="replace") if self.binary is None else self.binary

    def with_content(self, content: bytes) -> "Signal":
        if self.binary is None:
            return replace(self, text=content.decode(errors="replace"))
        return replace(self, binary=content)


class Cue(NamedTuple):
    delay_ms: float
    signal: Signal


class Logged(NamedTuple):
    at_ms: float
    """Since the page asked for a socket, or got the head of a stream."""
    sent: bool
    """By the page."""
    signal: Signal


class Script(Protocol):
    in_order: bool
    """No reply overtakes an earlier one."""

    def opening(self) -> list[Cue]: ...

    def replies(self, sent: Signal) -> list[Cue] | None:
        """None if it should have known this message."""


@dataclass(frozen=True, kw_only=True)
class LateAnswer(Answer):
    """Not all of it comes at once."""

    wait_ms: float = 0
    script: Script | None = None


class RuleScript:
    in_order = False

    def __init__(self, messages: Sequence[Message], *, as_events: bool = False, ends: bool = False) -> None:
        self._messages, self._as_events, self._ends = messages, as_events, ends

    def opening(self) -> list[Cue]:
        cues = self._cues(None)
        return [*cues, Cue(cues[-1].delay_ms if cues else 0, Signal("close"))] if self._ends else cues

    def replies(self, sent: Signal) -> list[Cue]:
        text = sent.content.decode(errors="replace")
        on = next((one.on for one in self._messages if one.on is not None and _matches(one.on, text)), None)
        return self._cues(on) if on is not None and sent.kind == "data" else []

    def _cues(self, on: object) -> list[Cue]:
        cues, delay_ms = [], 0.0
        for message in self._messages:
            if message.on == on:
                delay_ms += message.delay_ms
                cues.append(Cue(delay_ms, self._signal(message)))
        return cues

    def _signal(self, message: Message) -> Signal:
        if message.fail or message.close:
            return Signal("close", message.body, code=message.close or 1006, failed=message.fail)
        if message.base64 is not None:
            return Signal("data", binary=b64decode(message.base64))
        text = json.dumps(message.json_body) if message.body is None else message.body
        return Signal("data", event_text(text, message.event) if self._as_events else text)


class RecordedScript:
    """What the server said follows the message or write that the page last sent before it, by the recorded time."""

    in_order = True

    def __init__(self, log: Sequence[Logged], secrets: Secrets, urls: tuple[str, str] = ("", "")) -> None:
        """`urls` are the address that was recorded, and the one that the page asks for now."""
        self._secrets = secrets
        self._opening: list[Cue] = []
        self._turns: list[tuple[Signal, list[Cue]]] = []
        self._taken: set[int] = set()
        self._ids = _renamings(*(url.split("/", 3)[-1].encode() for url in urls)) or {}
        cues, since_ms = self._opening, 0.0
        for at_ms, sent, signal in log:
            if sent:
                cues, since_ms = [], at_ms
                self._turns.append((signal, cues))
            else:
                cues.append(Cue(max(at_ms - since_ms, 0), signal))

    def opening(self) -> list[Cue]:
        return self._renewed(self._opening)

    def replies(self, sent: Signal) -> list[Cue] | None:
        """Those of the next recorded message that says the same. The last one repeats."""
        fresh = (index for index in range(len(self._turns)) if index not in self._taken)
        for index in chain(fresh, sorted(self._taken, reverse=True)):
            recorded, cues = self._turns[index]
            if recorded.kind == sent.kind and (ids := _renamings(recorded.content, sent.content)) is not None:
                self._taken.add(index)
                self._ids |= ids
                return self._renewed(cues)
        return None if sent.kind == "data" else []

    def _renewed(self, cues: list[Cue]) -> list[Cue]:
        """With the ids and the credentials of this replay: a reply names the message that it answers."""

        def renewed(signal: Signal) -> Signal:
            content = (
                signal.content if signal.text is None else self._secrets.reveal(signal.text).encode(errors="replace")
            )
            return signal.with_content(_VARYING.sub(lambda found: self._ids.get(found[0], found[0]), content))

        return [Cue(delay_ms, renewed(signal)) for delay_ms, signal in cues]


def without_made_up(content: bytes) -> bytes:
    return _MADE_UP.sub(b"-", content)


def _renamings(recorded: bytes, sent: bytes) -> dict[bytes, bytes] | None:
    """What stands in `sent` for each id and hidden credential. None if it says something else."""
    first, *rest = _VARYING.split(recorded)
    if not sent.startswith(first):
        return None
    at, ids = len(first), {}
    for old, following in zip(rest[::2], rest[1::2], strict=True):
        if _MADE_UP.fullmatch(old):
            end = found.end() if (found := _MADE_UP.match(sent, at)) else -1
        elif re.fullmatch(BLOT.encode(), old):
            end = at + len(old)
        else:
            end = sent.find(following, at) if following else len(sent)
        if end < 0 or not sent.startswith(following, end):
            return None
        if not _MADE_UP.fullmatch(old) or end - at == len(old) >= _ID_LENGTH:
            ids[old] = sent[at:end]
        at = end + len(following)
    return ids if at == len(sent) else None


def event_text(data: str, name: str | None = None, event_id: str | None = None) -> str:
    fields = [("event", name), ("id", event_id)]
    lines = [f"{field}: {value}" for field, value in fields if value] + [f"data: {line}" for line in data.split("\n")]
    return "\n".join(lines) + "\n\n"


def _matches(on: str | dict[str, Any], text: str) -> bool:
    if isinstance(on, str):
        return fnmatchcase(text, re.sub(r"[?[]", r"[\g<0>]", on))
    try:
        return _holds(json.loads(text), on)
    except (ValueError, RecursionError):
        return False


def _holds(value: Any, fields: Any) -> bool:
    if isinstance(fields, dict) and isinstance(value, dict):
        return all(name in value and _holds(value[name], field) for name, field in fields.items())
    return bool(value == fields)
