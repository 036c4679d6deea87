"""Follows navigations, which Firefox's main process carries out on real time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.events import PageReplaced
from trace_ui.driver.loading import START_LIMIT_S, await_answers, await_first_answer, check_load, no_such_step
from trace_ui.driver.protocol import Json
from trace_ui.driver.requests import Request
from trace_ui.errors import BrowserGoneError

if TYPE_CHECKING:
    from trace_ui.driver.firefox.driver import FirefoxDriver
    from trace_ui.driver.firefox.window import FirefoxWindow

_LOADABLE = ("http", "about:srcdoc", "data:", "blob:")

Frame = tuple[int, int]
"""A window's number, and an iframe's in it or 0."""


@dataclass
class Navigation:
    request: Request | None = None
    over: bool = False
    """Its document has begun, or never will."""
    error: str | None = None


class Navigations:
    def __init__(self, driver: FirefoxDriver) -> None:
        self._driver = driver
        self._open: dict[Frame, Navigation] = {}
        self._with_page: set[int] = set()
        """The windows that have shown a page."""
        driver.hear("trace:navigationBegan", self._began)
        driver.hear("trace:navigated", self._committed)
        driver.hear("trace:navigationStopped", self._stopped)

    def load(self, window: FirefoxWindow, url: str) -> None:
        navigation = self._open[window.number, 0] = Navigation()
        self._navigate(window, url)
        await_first_answer(self._driver, url, lambda: navigation.over)
        check_load(url, navigation.request, navigation.error)

    def go(self, window: FirefoxWindow, where: str | int) -> str | None:
        driver, frame = self._driver, (window.number, 0)
        navigation = self._open[frame] = Navigation()
        if isinstance(where, str):
            call = self._navigate(window, where)
        elif where:
            call = driver.connection.send(
                "browsingContext.traverseHistory", {"context": window.context, "delta": where}
            )
        else:
            call = driver.connection.send("browsingContext.reload", {"context": window.context, "wait": "none"})

        def begun() -> object:
            return navigation.over or navigation.request or len(self._open) > 1

        try:
            driver.result(call, begun)
        except ProtocolError:
            self._open.pop(frame, None)
            return "it is no address that can be loaded" if isinstance(where, str) else no_such_step(where)
        if not driver.until(begun, driver.patience_s):
            raise BrowserGoneError(f"The browser did not begin to navigate in {driver.patience_s:g} s.")
        if isinstance(where, str):
            await_answers(driver, lambda: navigation.over)
        return navigation.error

    def wait(self) -> bool:
        driver, under_way = self._driver, self._open
        if not any(not one.request or frame[1] == 0 for frame, one in under_way.items()):
            return False
        driver.until(lambda: all(one.request for one in under_way.values()), START_LIMIT_S)
        for frame in [frame for frame, one in under_way.items() if not one.request]:
            del under_way[frame]
        await_answers(driver, lambda: all(inner for _, inner in under_way))
        return True

    def requested(self, frame: Frame, request: Request) -> Navigation:
        """A navigation that takes the place of another has no start of its own."""
        if frame in self._open and self._open[frame].request:
            self._end(frame)
        navigation = self._open.setdefault(frame, Navigation())
        navigation.request = request
        return navigation

    def forget(self, window: FirefoxWindow) -> None:
        for frame in [frame for frame in self._open if frame[0] == window.number]:
            self._end(frame)

    def failed(self, request: Request, error: str | None) -> None:
        """No document will come of it."""
        for frame in [frame for frame, one in self._open.items() if one.request is request]:
            self._end(frame, error)

    def _navigate(self, window: FirefoxWindow, url: str) -> int:
        params = {"context": window.context, "url": url, "wait": "none"}
        return self._driver.connection.send("browsingContext.navigate", params)

    def _end(self, frame: Frame, error: str | None = None) -> None:
        if navigation := self._open.pop(frame, None):
            navigation.over, navigation.error = True, error
            if navigation.request:
                self._driver.network.taken(navigation.request)

    def _began(self, params: Json) -> None:
        if (params.get("url") or "").startswith(_LOADABLE) and self._driver.window_of(params["window"]):
            self._open.setdefault((params["window"], params["frame"]), Navigation())

    def _committed(self, params: Json) -> None:
        frame = params["window"], params["frame"]
        if params["url"] == "about:blank" or (params["within"] and frame in self._open and self._open[frame].request):
            return
        if not (frame[1] or params["within"]):
            self._with_page.add(frame[0])
            self._driver.tell(PageReplaced(params["url"]))
        self._end(frame, "it failed" if params["failed"] else None)

    def _stopped(self, params: Json) -> None:
        frame, driver = (params["window"], params["frame"]), self._driver
        if not (navigation := self._open.get(frame)):
            return
        request, error = navigation.request, params["error"]
        answered = request and request.response and params["url"] == request.url
        # The end of the load of the document before is not this navigation's.
        if not answered and error in (None, "NS_BINDING_ABORTED"):
            return
        if answered and request and request.response and request.response.status == 200 and not error:
            driver.saved.announced += 1
            driver.network.hand_over(request)
            window = driver.window_of(frame[0])
            if window and not frame[1] and frame[0] not in self._with_page and window is not driver.windows[0]:
                # It was opened for a download, and a browser closes such a window. It is under way until it has gone.
                driver.connection.post("browsingContext.close", {"context": window.context})
                return
        self._end(frame, error or "it is a download, or has no content")
