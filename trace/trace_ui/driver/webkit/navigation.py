"""Follows navigations. The host must allow each one, so they begin on real time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from trace_ui.driver.events import PageReplaced
from trace_ui.driver.loading import START_LIMIT_S, await_answers, await_first_answer, check_load, no_such_step
from trace_ui.driver.protocol import Json
from trace_ui.driver.requests import Request

if TYPE_CHECKING:
    from trace_ui.driver.webkit.driver import WebKitDriver


@dataclass
class _Navigation:
    request: Request | None = None
    over: bool = False
    """Its document has begun, or never will."""
    error: str | None = None


class Navigations:
    def __init__(self, driver: WebKitDriver) -> None:
        self._driver = driver
        self._latest = _Navigation(over=True)
        """Of the window's own document."""
        self._scheduled: set[str] = set()
        self._allowed = False
        """The host has allowed one that the page may not have begun yet."""
        self._after_start: list[Callable[[], None]] | None = None
        driver.hear("navigationAllowed", self._allow)
        driver.hear("Page.frameScheduledNavigation", self._schedule)
        for method in ("frameClearedScheduledNavigation", "frameDetached", "frameStartedLoading"):
            driver.hear(f"Page.{method}", lambda params: self._scheduled.discard(params["frameId"]))
        driver.hear("Page.frameNavigated", self._committed)

    def load(self, url: str) -> None:
        navigation = self._latest = _Navigation()
        self._driver.call("go", where=url)
        await_first_answer(self._driver, url, lambda: navigation.over)
        # The realm is told of after the document.
        self._driver.catch_up()
        check_load(url, navigation.request, navigation.error)

    def go(self, where: str | int) -> str | None:
        driver, before = self._driver, self._latest
        self.wait()
        if driver.call("go", where=where).get("missing"):
            return no_such_step(int(where))
        driver.catch_up()
        driver.until(lambda: self._allowed, START_LIMIT_S)
        if isinstance(where, str):
            self.wait()
        return None if self._latest is before else self._latest.error

    def wait(self) -> bool:
        driver = self._driver
        if not (self._scheduled or self._allowed) and self._latest.over:
            return False
        if not driver.until(lambda: self._allowed or not self._scheduled, START_LIMIT_S):
            self._scheduled.clear()
        while self._allowed:
            self._allowed = False
            driver.catch_up()
            driver.catch_up()
        due, self._after_start = self._after_start or [], None
        for act in due:
            act()
        await_answers(driver, lambda: self._latest.over)
        return True

    def once_started(self, act: Callable[[], None]) -> None:
        """At once, unless a navigation is about to start and so to cancel the page's requests."""
        if self._after_start is None:
            act()
        else:
            self._after_start.append(act)

    def requested(self, request: Request) -> None:
        if self._latest.over or self._latest.request:
            self._latest.over, self._latest = True, _Navigation()
        self._latest.request = request

    def failed(self, request: Request, error: str) -> None:
        if self._latest.request is request and not self._latest.over:
            self._latest.over, self._latest.error = True, error

    def _allow(self, _params: Json) -> None:
        self._allowed, self._after_start = True, self._after_start or []

    def _schedule(self, params: Json) -> None:
        if not params["delay"]:
            self._scheduled.add(params["frameId"])

    def _committed(self, params: Json) -> None:
        frame = params["frame"]
        self._scheduled.discard(frame["id"])
        if frame["id"] == self._driver.main_frame:
            self._latest.over = True
            self._driver.tell(PageReplaced(frame["url"]))
