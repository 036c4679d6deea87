"""One replay's container in Firefox: its windows, and the calls and events that come from them."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec

from trace_ui.driver.dispatch import CRASHED, Dispatcher, unknown_zone
from trace_ui.driver.downloads import MAX_BYTES, Downloads
from trace_ui.driver.events import Event
from trace_ui.driver.fetch_events import FetchEvents
from trace_ui.driver.firefox.navigation import Navigations
from trace_ui.driver.firefox.network import Network
from trace_ui.driver.firefox.realms import Realms
from trace_ui.driver.firefox.window import FirefoxWindow
from trace_ui.driver.protocol import Json, Setup
from trace_ui.driver.requests import Cookie
from trace_ui.errors import BrowserGoneError, ReplayError

if TYPE_CHECKING:
    from trace_ui.driver.firefox.browser import Browser


class FirefoxDriver(Dispatcher):
    controls_frames = True

    def __init__(self, browser: Browser, setup: Setup) -> None:
        super().__init__(browser.connection, setup.patience_s)
        self.browser, self.setup = browser, setup
        self.windows: list[FirefoxWindow] = []
        self._known: dict[int, FirefoxWindow] = {}
        self.aside = False
        """While `evaluate_at` runs. The replay hears nothing of that."""
        self._handlers: defaultdict[str, list[Callable[[Json], object]]] = defaultdict(list)
        self.realms, self.navigations = Realms(self), Navigations(self)
        self.fetch_events = FetchEvents(self, self.realms.run_in)
        self.network = Network(self)
        self.saved = Downloads(self, browser.folder / "downloads")
        self.install, self.evaluate, self.realm_inside = self.realms.install, self.realms.evaluate, self.realms.inside
        self.release, self.body, self.keep_bodies = self.network.release, self.network.body, self.network.keep_bodies
        self.await_navigation, self.await_fetch_events = self.navigations.wait, self.fetch_events.wait
        self.downloads = self.saved.wait
        self.hear("windowOpened", lambda params: self.window_of(params["window"]))
        self.hear("windowClosed", self._closed)
        self.hear("downloadBegan", lambda params: self.saved.began(params["id"], params["name"]))
        self.hear("downloadEnded", lambda params: self.saved.ended(params["id"], params["bytes"]))
        self.hear("crashed", lambda _: self.fail(BrowserGoneError(CRASHED)))
        self.hear("unfit", lambda params: self.fail(browser.unfit(params["missing"])))

    def begin(self, container: int) -> None:
        context, viewport = self.setup.context, self.setup.viewport
        self.saved.folder.mkdir(exist_ok=True)
        self.browser.call(
            "begin",
            id=container,
            width=viewport.width,
            height=viewport.height,
            frozen=self.setup.frozen,
            locale=context.locale,
            timezone=context.timezone,
            colorScheme=context.color_scheme,
            scrollBars=context.shows_scroll_bars,
            downloadFolder=str(self.saved.folder),
            maxDownloadBytes=MAX_BYTES,
            preferences={
                "intl.accept_languages": context.locale,
                "layout.css.devPixelsPerPx": str(context.device_scale_factor),
                "ui.prefersReducedMotion": int(context.reduced_motion),
            },
        )
        self.connection.on_event = self._dispatch
        window = self._open_window()
        try:
            self.evaluate(window.top or "", f"void Intl.DateTimeFormat('en', {{timeZone: {context.timezone!r}}})")
        except ReplayError as error:
            raise error if isinstance(error, BrowserGoneError) else unknown_zone(context.timezone) from None

    def close(self) -> None:
        self.connection.on_event = None
        with contextlib.suppress(BrowserGoneError):
            self.connection.post("end", {})
        self.saved.remove()

    def syntax_error(self, source: str) -> str | None:
        return self.call("syntaxError", source=source).get("text")

    def evaluate_at(self, origins: Sequence[str], expression: str) -> list[str]:
        self.aside = True
        window, results = self._open_window(), []
        for origin in origins:
            window.load(origin)
            results.append(self.evaluate(window.top or "", expression) or "")
        window.close()
        self.aside = False
        return results

    def cookies(self) -> list[Cookie]:
        return msgspec.convert(self.call("cookies")["cookies"], list[Cookie])

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        self.call("addCookies", cookies=msgspec.to_builtins(cookies))

    # The rest is for the other files of this folder.

    def tell(self, event: Event) -> None:
        for due in () if self.aside else self.fetch_events.in_order(event):
            super().tell(due)

    def hear(self, method: str, handler: Callable[[Json], object]) -> None:
        self._handlers[method].append(handler)

    def window_of(self, number: int) -> FirefoxWindow | None:
        """None once it has closed. The page's process may speak of a new one before the main process does."""
        if number not in self._known:
            self.windows.append(self._known.setdefault(number, FirefoxWindow(self, number)))
        return self._known[number] if self._known[number] in self.windows else None

    def call(self, method: str, /, **params: object) -> Json:
        """To Firefox's main process."""
        return self.result(self.connection.send(method, params), lambda: False)

    def _open_window(self) -> FirefoxWindow:
        window = self.window_of(self.call("openWindow")["window"])
        if not (window and self.until(lambda: window.top, self.patience_s)):
            raise BrowserGoneError("The browser did not open a window.")
        return window

    def _dispatch(self, method: str, params: Json, _session: str | None) -> None:
        for handler in self._handlers.get(method, ()):
            handler(params)

    def _closed(self, params: Json) -> None:
        if window := self.window_of(params["window"]):
            self.windows.remove(window)
            self.realms.forget(window)
            self.navigations.forget(window)
