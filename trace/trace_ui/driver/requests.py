"""Requests, answers and cookies, as every driver states them."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct


@dataclass(frozen=True)
class Response:
    status: int
    status_text: str
    headers: dict[str, str]
    media_type: str


@dataclass(frozen=True)
class Pause:
    """Where a request waits. After a redirect, this is not what it first asked for."""

    method: str
    url: str
    headers: dict[str, str]
    at_response: bool = False
    at_worker: bool = False
    """A service worker has taken it, and keeps its answer back."""


@dataclass(eq=False, kw_only=True)
class Request:
    """The driver keeps the fields from `pause` on up to date."""

    method: str
    url: str
    headers: dict[str, str]
    body: str | None = None
    body_follows: bool = False
    """It has a body, such as a blob or a file, that the driver can only tell at its first pause."""
    kind: str = "Other"
    """Document, Stylesheet, Script, Image, Font, TextTrack, Media, Fetch, XHR, EventSource, Ping, Preflight, Other."""
    rank: int = 0
    """While a page loads, the browser starts its requests a few at a time, the lowest rank first."""
    maker: Literal["document", "worker", "browser"] = "document"
    """The browser's own, such as a preflight or a worker's script, may have no end that the driver hears of."""
    top_level: bool = False
    """It is for a window's next document."""
    urgent: bool = False
    """A service worker made it while a page waits for that worker, and can't be stepped."""
    passes_on: "Request | None" = None
    """The page's request that a service worker repeats with this one."""
    pause: Pause | None = None
    by_worker: bool = False
    """A service worker answers it."""
    worker_busy: bool = False
    """That worker has no answer yet."""
    response: Response | None = None
    from_server: list[tuple[int, dict[str, str]]] = field(default_factory=list)
    """The status and all the headers of each answer on the wire: the redirects, and then the response."""
    finished: bool = False

    @property
    def place(self) -> str:
        return self.url.partition("?")[0]


@dataclass(frozen=True)
class Answer:
    """Given in place of the server's."""

    source: Literal["script", "har", "blocked", "worker"]
    status: int | None = None
    """None for a request that fails."""
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""


BLANK = Answer("script", 200, [("Content-Type", "text/html")])
REDIRECTS = (301, 302, 303, 307, 308)


class Cookie(Struct, rename="camel"):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float | None = -1
    """In seconds since 1970 on the real calendar, or -1 for as long as the replay."""
    http_only: bool = False
    secure: bool = False
    same_site: str = "Lax"


def rank_of(kind: str) -> int:
    """For a browser that does not state its own priorities."""
    return {"Document": 0, "Stylesheet": 0, "Font": 0, "Script": 1}.get(kind, 3)


def header(headers: dict[str, str], name: str) -> str | None:
    return next((value for key, value in headers.items() if key.lower() == name), None)
