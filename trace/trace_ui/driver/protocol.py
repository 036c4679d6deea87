"""All that the replay asks of a browser. A new browser is one folder that implements these three protocols.

A realm is a document or a worker, known by an id of the driver's choosing. Ahead of the scripts that it is given, a
driver puts two functions into each: `__traceEmit(json)`, which raises `Emitted`, and, if a document can ask before its
first script, `__traceBirth()`, which returns the answer of `Scripts.birth`. A browser that reads the real clock
to interrupt a transition on the document's timeline also gets `__traceTimeline()`: a second frozen one to move it to.
Where the timeline can't be frozen, `__traceTimeline` is null, and the page script stops each animation instead.
A browser that looks under a resting pointer on a real timer gets `__tracePointAgain()`, which repeats the last move.
One that has `navigation` only for Trace gives it as `__traceNavigation`.

A service worker emits `{took: id, method, url}` for each request that it will answer, and `{answered: id}` when it can.
It keeps the answer until the driver dispatches `__traceRelease` in it, with `{id, urgent, streams}` as its detail:
`urgent` if the page can't be stepped until it has the answer, and `streams` if fetch asked for it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    from trace_ui.driver.events import Event
    from trace_ui.driver.input import Chooser, Input
    from trace_ui.driver.requests import Answer, Cookie, Request
    from trace_ui.errors import ReplayError
    from trace_ui.scenario.browsers import Engine
    from trace_ui.scenario.context import Context, Viewport

Json = dict[str, Any]
E = TypeVar("E", bound="Event")

TIMEOUT_SETTING = "TRACE_TIMEOUT"


@dataclass(frozen=True)
class Setup:
    viewport: Viewport
    context: Context
    patience_s: float
    """How much real time one task of the page, or one answer of its server, may take."""
    frozen: bool = True
    """The browser's own animation timeline stands still."""


@dataclass(frozen=True)
class Scripts:
    document: str
    worker: Callable[[], str] | None = None
    """Asked for as each worker starts."""
    birth: Callable[[], Json] = dict


@dataclass(frozen=True)
class Drawn:
    damaged: bool = False
    """Some pixel may have changed."""
    png: bytes | None = None


class Browser(Protocol):
    """Starts at once and connects on first use, by one thread at a time. `close` may come from any thread."""

    @property
    def engine(self) -> Engine: ...

    @property
    def path(self) -> Path:
        """Of the program."""

    @property
    def pid(self) -> int: ...

    @property
    def controls_frames(self) -> bool:
        """As its drivers do."""

    @property
    def version(self) -> str:
        """With the product's name, such as "Firefox/153.0"."""

    @property
    def sandboxed(self) -> bool: ...

    def open(self, setup: Setup) -> Driver:
        """A blank window that shares no storage with any other. In a browser for a person, no request waits."""

    def close(self) -> None: ...


class Driver(Protocol):
    """The windows, realms and requests of one replay. Events are raised while one of its calls waits."""

    patience_s: float
    controls_frames: bool
    """Real frames run only through `Window.run_frame`. Otherwise they run freely."""
    paints_input_first: bool
    """For its users, the engine draws what an input has changed before it runs any timer or message."""

    @property
    def windows(self) -> Sequence[Window]:
        """Those that are open, oldest first."""

    def on(self, kind: type[E], handler: Callable[[E], object]) -> None:
        """A handler may call `release` and `fail`, but nothing that waits."""

    def until(self, condition: Callable[[], object], limit_s: float) -> bool:
        """Raise events until the condition holds, or the time is up."""

    def fail(self, error: ReplayError) -> None:
        """End the replay at the next wait."""

    def install(self, scripts: Scripts) -> None:
        """Run these first in every realm from now on. Those of later calls run after those of earlier ones."""

    def syntax_error(self, source: str) -> str | None: ...

    def evaluate(self, realm: str, expression: str) -> str | None:
        """The text that the expression, or its promise, gives. None if the realm ends first."""

    def evaluate_at(self, origins: Sequence[str], expression: str) -> list[str]:
        """As `evaluate`, in a blank document of each origin. No server, window or handler learns of those."""

    def realm_inside(self, realm: str, iframe_expression: str) -> str | None:
        """The document in the iframe element that the expression gives."""

    def await_navigation(self) -> bool:
        """Wait until no navigation is half begun. True if there was one."""

    def await_fetch_events(self) -> bool:
        """Wait until each request has reached a service worker or passed it. True if any came to one."""

    def release(
        self, request: Request, answer: Answer | None, headers: dict[str, str], *, pause_at_response: bool = False
    ) -> None:
        """Let a paused request go on: with that answer, or else to its server with those headers added."""

    def keep_bodies(self) -> None:
        """From now on, `body` works even if the page has left since it got the answer."""

    def body(self, request: Request) -> bytes:
        """Of a request that has just finished."""

    def downloads(self) -> list[tuple[str, int | None]]:
        """Wait for them to end, and give each one's name and, if it is whole, its bytes. `close` removes the files.

        The browser may tell of one late, so a document emits `{downloads: 1}` for a link's, and -1 if it is called off.
        """

    def cookies(self) -> list[Cookie]: ...

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        """Raises ReplayError if the browser refuses one."""

    def close(self) -> None: ...


class Window(Protocol):
    @property
    def top(self) -> str | None:
        """The realm of its own document. None between two documents."""

    def load(self, url: str) -> None:
        """Returns once the answer has begun. Raises ReplayError, with the remedy, if it is no page."""

    def go(self, where: str | int) -> str | None:
        """To an address, or that many steps through the history, where 0 reloads. Returns why not, if it can't.

        It returns once `Driver.await_navigation` knows of it. The blank page that a window began with is no step.
        """

    def resize(self, width: int, height: int) -> None:
        """The page may learn of it some real time later."""

    def send(self, event: Input, real_frame: Callable[[], None]) -> None:
        """Returns once the page has had it. `real_frame` is for what the browser only delivers in a frame."""

    def follow_drag(self) -> bool:
        """The page has begun HTML drag and drop: carry it with the mouse. False if the browser did not begin one."""

    def take_chooser(self) -> Chooser | None:
        """The one that the page has opened since the last call."""

    def chooser_of(self, realm: str, input_expression: str) -> Chooser | None:
        """For the file input that the expression gives. The page hears no click."""

    def run_frame(self, *, display: bool, picture: bool) -> Drawn:
        """One real frame. Without `display`, nothing need be drawn. A picture may take several tries."""

    def screenshot(self) -> bytes:
        """A PNG, where frames run freely."""

    def close(self) -> None: ...
