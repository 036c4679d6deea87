"""A real window on real time, which reports what a person does in it."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from trace_ui.builds.urls import without_credentials
from trace_ui.driver.chromium.browser import Browser
from trace_ui.driver.chromium.connection import Json, decode
from trace_ui.driver.chromium.tab import Tab
from trace_ui.errors import BrowserGoneError, ReplayError, TraceError
from trace_ui.page import scripts as script
from trace_ui.replay.clock.navigation import start_url
from trace_ui.replay.options import Options
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.storage_state import restore_storage
from trace_ui.scenario.model import Scenario

_CONFIG = {
    "live": True,
    "holdTime": False,
    "birth": {"now": 0, "seed": 1, "cause": -1},
    "targets": {},
    "masked": [],
}
_FIT_LIMIT_S = 2


@contextlib.contextmanager
def open_window(url: str, blank: Scenario, folder: Path, secrets: Secrets) -> Iterator["Window"]:
    """Show the page that `blank` starts on, in its viewport and context."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise TraceError("There is no display to open a window on. Record on a desktop, or use: trace init BUILD")
    with Browser(headed=True) as browser:
        try:
            tab = Tab(browser, blank.viewport, Options().patience_s * 3)
        except BrowserGoneError as error:
            if "display" not in browser.log().lower():
                raise
            raise TraceError("The browser could not open a window. Check that DISPLAY names your screen.") from error
        secrets.add_url(url)
        if blank.storage_state:
            restore_storage(tab, folder / blank.storage_state, url, secrets)
        window = Window(tab)
        window.load(url, blank)
        yield window


class Window:
    def __init__(self, tab: Tab) -> None:
        self.events: list[Json] = []
        """As page/watch.js tells them. What was typed into a password field is among them."""
        self.size = (0, 0)
        """Of the page when it had loaded. A small screen may not allow the size that was asked for."""
        self._tab = tab
        self._closed = False
        self._page_asked = False
        self._status = 0

    def load(self, url: str, blank: Scenario) -> None:
        tab = self._tab
        for domain in ("Page", "Runtime", "Inspector", "Network"):
            tab.post(f"{domain}.enable")
        tab.post("Runtime.addBinding", name=script.BINDING)
        tab.post("Page.addScriptToEvaluateOnNewDocument", source=script.program("record", _CONFIG))
        tab.emulate(blank.context)
        self._fit(blank.viewport.width, blank.viewport.height)
        tab.on("Runtime.bindingCalled", lambda params, _: self.events.append(decode(params["payload"])))
        tab.on("Inspector.detached", self._detached)
        tab.on("Network.responseReceived", self._answered)
        start = start_url(url, blank.path)
        if urlsplit(url).username:
            # The browser remembers them, and a page whose own address holds them could not fetch.
            tab.call("Page.navigate", url=url)
        self._status = 0
        error = tab.call("Page.navigate", url=start).get("errorText")
        if error or self._status >= 400:
            how = f"answered {self._status}" if self._status >= 400 else f"did not load ({error})"
            raise ReplayError(f"{without_credentials(start)} {how}. Check the address, and that its server is running.")
        tab.post("Network.disable")
        tab.on("Page.frameRequestedNavigation", self._asked)
        tab.on("Page.frameStartedNavigating", self._navigating)

    def watch(self) -> None:
        """Return when the window is closed, or on Ctrl-C."""
        connection = self._tab.connection
        with contextlib.suppress(BrowserGoneError):
            try:
                connection.until(lambda: self._closed or self._tab.failure, float("inf"))
            except KeyboardInterrupt:
                connection.until(lambda: False, 0.2)

    def _fit(self, width: int, height: int) -> None:
        """Size the window so that the page in it has this size."""
        tab, browser = self._tab, self._tab.browser
        deadline = time.monotonic() + _FIT_LIMIT_S
        while True:
            sides = tab.call("Runtime.evaluate", expression="[innerWidth, innerHeight]", returnByValue=True)
            self.size = tuple(sides["result"]["value"])
            if self.size == (width, height) or time.monotonic() > deadline:
                return
            window = browser.call("Browser.getWindowForTarget", targetId=tab.frame_id)
            bounds = window["bounds"]
            wanted = {
                "width": bounds["width"] + width - self.size[0],
                "height": bounds["height"] + height - self.size[1],
            }
            tab.connection.post("Browser.setWindowBounds", {"windowId": window["windowId"], "bounds": wanted})
            tab.until(lambda: False, 0.3)

    def _detached(self, _params: Json, _session: str) -> None:
        self._closed = True

    def _answered(self, params: Json, _session: str) -> None:
        if params["type"] == "Document" and params.get("frameId") == self._tab.frame_id:
            self._status = params["response"]["status"]

    def _asked(self, params: Json, _session: str) -> None:
        self._page_asked |= params["frameId"] == self._tab.frame_id

    def _navigating(self, params: Json, _session: str) -> None:
        if params["frameId"] == self._tab.frame_id:
            if not self._page_asked and params["navigationType"] != "sameDocument":
                what = "going back, forward or to an address with the browser's own controls"
                self.events.append({"kind": "unsupported", "ms": time.time() * 1000, "text": what})
            self._page_asked = False
