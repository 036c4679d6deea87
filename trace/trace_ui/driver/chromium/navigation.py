"""Follows navigations, which the browser process carries out on real time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from trace_ui.driver.events import PageReplaced
from trace_ui.driver.loading import START_LIMIT_S, await_answers, await_first_answer, check_load, no_such_step
from trace_ui.driver.protocol import Json
from trace_ui.errors import BrowserGoneError

if TYPE_CHECKING:
    from trace_ui.driver.chromium.driver import ChromiumDriver
    from trace_ui.driver.chromium.window import ChromiumWindow

_LOADABLE = ("http", "about:srcdoc", "data:", "blob:")


class Navigations:
    def __init__(self, driver: ChromiumDriver) -> None:
        self._driver = driver
        self._requested: set[str] = set()
        """Frames whose navigation has been asked for and has neither reached the network nor ended."""
        self._under_way: set[str] = set()
        """The sessions of windows whose next document is on the network."""
        self._with_page: set[str] = set()
        """The sessions of windows that have shown a page."""
        self._windows_coming = 0
        self._going: Literal["asked", "started"] | None = None
        """How far `go` is. None once the navigation has reached the network or ended."""
        driver.hear("Page.frameRequestedNavigation", self._asked)
        driver.hear("Page.frameStartedNavigating", self._started)
        driver.hear("Page.windowOpen", self._opening)
        driver.hear("Network.requestWillBeSent", self._sent)
        driver.hear("Page.frameNavigated", self._committed)
        for method in ("frameStoppedLoading", "navigatedWithinDocument", "frameDetached", "downloadWillBegin"):
            driver.hear(f"Page.{method}", self._over)

    def load(self, window: ChromiumWindow, url: str) -> None:
        driver = self._driver
        window.document_request = None
        call = driver.connection.send("Page.navigate", {"url": url}, window.session)
        await_first_answer(driver, url, lambda: driver.connection.answered(call))
        error = driver.connection.take(call).get("errorText")
        if request := window.document_request:
            driver.until(lambda: request.response or request.finished, driver.patience_s)
        if error and not (request and request.response):
            # A crash aborts the load a moment before it is announced, and then this wait raises it instead.
            driver.until(lambda: False, START_LIMIT_S)
        check_load(url, request, error)

    def _history(self, window: ChromiumWindow) -> tuple[list[Json], int]:
        """The entries and the index of the current one, without the blank page that the window began with."""
        answer = self._driver.call("Page.getNavigationHistory", window.session)
        entries, current = answer.get("entries", []), answer.get("currentIndex", 0)
        blank = current > 0 and entries[0]["url"] == "about:blank"
        return entries[blank:], current - blank

    def go(self, window: ChromiumWindow, where: str | int) -> str | None:
        driver, (entries, current) = self._driver, self._history(window)
        if isinstance(where, str):
            method, params = "Page.navigate", {"url": where}
        elif where == 0:
            method, params = "Page.reload", {}
        elif 0 <= current + where < len(entries):
            method, params = "Page.navigateToHistoryEntry", {"entryId": entries[current + where]["id"]}
        else:
            return no_such_step(where)
        self._going = "asked"
        error: str | None = driver.call(method, window.session, **params).get("errorText")
        if not (error or driver.until(lambda: not self._going or window not in driver.windows, driver.patience_s)):
            raise BrowserGoneError(f"The browser did not begin to navigate in {driver.patience_s:g} s.")
        self._going = None
        return error

    def wait(self) -> bool:
        if not (self._requested or self._under_way or self._windows_coming):
            return False
        driver = self._driver
        driver.until(lambda: not (self._requested or self._windows_coming), START_LIMIT_S)
        self._requested.clear()
        self._windows_coming = 0
        await_answers(driver, lambda: not self._under_way)
        return True

    def forget(self, session: str) -> None:
        self._under_way.discard(session)

    def _asked(self, params: Json, _session: str) -> None:
        if params["disposition"] in ("newTab", "newWindow") and params["url"].startswith("http"):
            self._windows_coming = self._windows_coming or 1
        if params["disposition"] == "currentTab" and params["url"].startswith(_LOADABLE):
            self._requested.add(params["frameId"])

    def _started(self, _params: Json, _session: str) -> None:
        self._going = self._going and "started"

    def _opening(self, params: Json, _session: str) -> None:
        self._windows_coming += params["url"].startswith("http")

    def _sent(self, params: Json, session: str) -> None:
        if params.get("type") == "Document" and params["request"]["url"].startswith("http"):
            self._got_going(params["frameId"])
            if (window := self._driver.window_of(session)) and params["frameId"] == window.frame:
                self._windows_coming = max(self._windows_coming - 1, 0)
                self._under_way.add(session)

    def _committed(self, params: Json, session: str) -> None:
        frame = params["frame"]
        if "parentId" not in frame:
            self._driver.network.forget(session, but_next_document=True)
            self._driver.tell(PageReplaced(frame["url"]))
        if frame["url"] != "about:blank":
            self._with_page.add(session)
            self._over({"frameId": frame["id"]}, session)

    def _got_going(self, frame: str) -> None:
        self._requested.discard(frame)
        if self._going == "started":
            self._going = None

    def _over(self, params: Json, session: str) -> None:
        self._got_going(params["frameId"])
        if (window := self._driver.window_of(session)) and params["frameId"] == window.frame:
            answered = window.document_request and window.document_request.response
            if answered and session not in self._with_page and window is not self._driver.windows[0]:
                # It was opened for a download, and a browser closes such a window. It is under way until it has gone.
                self._driver.connection.post("Target.closeTarget", {"targetId": window.frame})
            else:
                self._under_way.discard(session)
