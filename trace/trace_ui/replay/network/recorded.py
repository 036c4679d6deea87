"""A server's answers, kept to be given again: from a HAR file, or from an earlier replay."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urljoin

from trace_ui.driver.requests import Answer, Request, header
from trace_ui.replay.network.answers import READS, origin_of
from trace_ui.replay.network.matching import Question, likeness, question
from trace_ui.replay.network.scripts import LateAnswer, Logged, RecordedScript, without_made_up
from trace_ui.replay.secrets.finding import ENV, Secrets
from trace_ui.replay.secrets.hiding import STAND_IN

# The body is kept as the page got it, and the page has another origin now, so these no longer hold.
_STALE_HEADERS = {"content-encoding", "content-length", "transfer-encoding"}
_STALE_HEADERS |= {"access-control-allow-origin", "access-control-allow-credentials"}


@dataclass(eq=False, kw_only=True)
class Entry:
    """One request, and the answer to it. Each step of a redirect is one."""

    method: str
    url: str
    sent: str | None
    """The request's body, if that is known."""
    sent_s: float
    """On the page's calendar."""
    status: int = 0
    """0 for a request that failed."""
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""
    log: list[Logged] | None = None
    """What was said on a socket or a stream."""
    wait_ms: float = 0
    """How long a long poll was kept waiting."""

    @property
    def is_socket(self) -> bool:
        return self.url.startswith("ws")

    def content(self) -> bytes:
        return self.body

    def mentions(self, text: str) -> bool:
        return text.encode() in self.content()


def entries_of(request: Request, body: bytes, now_s: float) -> list[Entry]:
    """Of a request that has finished."""
    method, url, sent, entries = request.method, request.url.partition("#")[0], request.body, []
    for status, headers in request.from_server:
        if status in (301, 302, 303, 307, 308) and (location := header(headers, "location")):
            entries.append(
                Entry(method=method, url=url, sent=sent, sent_s=now_s, status=status, headers=lines(headers))
            )
            url = urljoin(url, location).partition("#")[0]
            if status == 303 or (status < 303 and method == "POST"):
                method, sent = "GET", None
    last = Entry(method=method, url=url, sent=sent, sent_s=now_s, body=body)
    if response := request.response:
        cookies = header(request.from_server[-1][1], "set-cookie") if request.from_server else None
        others = {name: value for name, value in response.headers.items() if name.lower() != "set-cookie"}
        last.status, last.headers = response.status, lines(others | ({"Set-Cookie": cookies} if cookies else {}))
    return [*entries, last]


def lines(headers: dict[str, str]) -> list[tuple[str, str]]:
    """Browsers join a repeated header with line breaks."""
    return [(name, line) for name, value in headers.items() for line in value.split("\n")]


class RecordedAnswers:
    def __init__(
        self, entries: Sequence[Entry], origin: str, now_s: float, secrets: Secrets, *, follow_writes: bool = False
    ) -> None:
        """With `follow_writes`, a read gets what the server said after the write that was last answered."""
        self._entries = entries
        self._origin = origin
        self._now_s = now_s
        self._secrets = secrets
        self._follow_writes = follow_writes
        self._served: set[int] = set()
        self._last_write = -1
        self.has_sockets = any(entry.is_socket for entry in entries)

    def take(self, method: str, url: str, body: str | None) -> Answer | None:
        """The next of the answers to this request. The last one repeats."""
        found = self._alike(method, url, body)
        if not found:
            return None
        if self._follow_writes and method in READS:
            later = range(self._last_write + 1, len(self._entries))
            end = next((index for index in later if self._entries[index].method not in READS), later.stop)
            earlier = [index for index in found if index < end]
            found = [index for index in earlier if index > self._last_write] or earlier[-1:] or found[:1]
        index = next((index for index in found if index not in self._served), found[-1])
        self._served.add(index)
        if method not in READS:
            self._last_write = max(self._last_write, index)
        answer = self._answer(self._entries[index], origin_of(url))
        if answer.body.startswith((b"{", b"[")):
            self._secrets.add_exchange(url, body, answer.body.decode(errors="replace"))
        return answer

    def take_socket(self, url: str) -> LateAnswer | None:
        """The next of the connections to this address. The last one repeats."""

        def address(url: str, sent_s: float) -> Question:
            return question(without_made_up(url[url.index("/", len("wss://")) :].encode()).decode(), "", sent_s)

        asked, origin = address(url, self._now_s), origin_of(url)
        found = [
            index
            for index, entry in enumerate(self._entries)
            if entry.is_socket
            and (origin_of(entry.url) == origin or "http" + origin[2:] == self._origin)
            and likeness(address(entry.url + "/" * (entry.url.count("/") < 3), entry.sent_s), asked, self._from_server)
        ]
        if not found:
            return None
        self._served.add(index := next((index for index in found if index not in self._served), found[-1]))
        entry = self._entries[index]
        script = RecordedScript(entry.log or [], self._secrets, (entry.url, url))
        return LateAnswer("har", entry.status, entry.headers, script=script)

    def _alike(self, method: str, url: str, body: str | None) -> list[int]:
        asked, origin = question(url, body, self._now_s), origin_of(url)
        scores: dict[int, tuple[bool, int]] = {}
        for index, recorded in (*self._by_path[method, asked.address["path",]], *self._by_path[method, None]):
            entry = self._entries[index]
            same_origin = origin_of(entry.url) == origin
            # The build's own origin has another port in every run.
            if (same_origin or origin == self._origin) and (
                score := likeness(recorded or self._revealed(entry), asked, self._from_server)
            ):
                scores[index] = same_origin, score
        best = max(scores.values(), default=None)
        return sorted(index for index, score in scores.items() if score == best)

    @cached_property
    def _by_path(self) -> defaultdict[tuple[str, str | None], list[tuple[int, Question | None]]]:
        """A request with something hidden in it is read anew each time, as more credentials come to be known."""
        groups: defaultdict[tuple[str, str | None], list[tuple[int, Question | None]]] = defaultdict(list)
        for index, entry in enumerate(self._entries):
            if entry.is_socket:
                continue
            if "hidden" in entry.url or "hidden" in (entry.sent or ""):
                groups[entry.method, None].append((index, None))
            else:
                recorded = question(entry.url, entry.sent, entry.sent_s)
                groups[entry.method, recorded.address["path",]].append((index, recorded))
        return groups

    def _revealed(self, entry: Entry) -> Question:
        """The right password and a wrong one are different questions. Any other credential may have been renewed."""

        def reveal(text: str) -> str:
            return STAND_IN.sub(lambda one: self._secrets.reveal(one[0]) if one[1].startswith(ENV) else one[0], text)

        return question(reveal(entry.url), entry.sent and reveal(entry.sent), entry.sent_s)

    def _from_server(self, text: str) -> bool:
        return any(entry.mentions(text) for entry in self._entries)

    def _answer(self, entry: Entry, origin: str) -> Answer:
        if entry.status < 200:
            return LateAnswer("har", wait_ms=entry.wait_ms)
        reveal, headers = self._secrets.reveal, []
        body = reveal(entry.content().decode(errors="surrogateescape")).encode(errors="surrogateescape")
        for name, value in entry.headers:
            if name.lower() == "location" and (value + "/").startswith(origin_of(entry.url) + "/"):
                value = origin + value.removeprefix(origin_of(entry.url))
            elif name.lower() == "content-type" and (charset := re.search(r"charset=\"?([\w-]+)", value, re.I)):
                # Browsers hand over a text already decoded.
                with contextlib.suppress(LookupError, UnicodeError):
                    body = body.decode().encode(charset[1])
            if name.lower() not in _STALE_HEADERS and not name.startswith(":"):
                headers.append((name, reveal(value)))
        script = None if entry.log is None else RecordedScript(entry.log, self._secrets)
        return LateAnswer("har", entry.status, headers, body, wait_ms=entry.wait_ms, script=script)
