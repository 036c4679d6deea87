"""What a driver tells the replay."""

from dataclasses import dataclass

from trace_ui.driver.protocol import Json, Window
from trace_ui.driver.requests import Request


class Event:
    pass


@dataclass(frozen=True)
class RealmBegan(Event):
    realm: str
    window: Window | None
    """None for a worker."""
    top: bool = False


@dataclass(frozen=True)
class RealmEnded(Event):
    realm: str


@dataclass(frozen=True)
class Emitted(Event):
    """What a page script says without being asked. The driver speaks for what it can't put a script into."""

    realm: str | None
    message: Json


@dataclass(frozen=True)
class Thrown(Event):
    """An uncaught exception or an unhandled rejection."""

    key: object
    text: str | None
    """None takes back the earlier one with this key: the page has handled it after all."""


@dataclass(frozen=True)
class Logged(Event):
    """A call of console.error, in any realm."""

    text: str


@dataclass(frozen=True)
class PageReplaced(Event):
    url: str


@dataclass(frozen=True)
class RequestMade(Event):
    request: Request


@dataclass(frozen=True)
class RequestPaused(Event):
    """It waits for `Driver.release`: before it is sent, again at each redirect, and at its response if so asked."""

    request: Request


@dataclass(frozen=True)
class RequestEnded(Event):
    request: Request


@dataclass(frozen=True)
class HeadersSeen(Event):
    """Of a request or a response, cookies included."""

    headers: dict[str, str]
