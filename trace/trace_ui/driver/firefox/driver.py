"""One replay's user context in Firefox: its windows, and the calls and events that come from them."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.dispatch import CRASHED, Dispatcher, unknown_zone
from trace_ui.driver.downloads import MAX_BYTES, Downloads
from trace_ui.driver.events import Event
from trace_ui.driver.fetch_events import FetchEvents
from trace_ui.driver.firefox.cookies import from_bidi, to_bidi
from trace_ui.driver.firefox.navigation import Navigations
from trace_ui.driver.firefox.network import Network
from trace_ui.driver.firefox.realms import Realms
from trace_ui.driver.firefox.window import FirefoxWindow
from trace_ui.driver.protocol import Json, Setup
from trace_ui.driver.requests import Cookie
from trace_ui.errors import BrowserGoneError

if TYPE_CHECKING:
    from trace_ui.driver.firefox.browser import Browser


class FirefoxDriver(Dispatcher):
    controls_frames = True
    paints_input_first = False

    def __init__(self, browser: Browser, setup: Setup) -> None:
        super().__init__(browser.connection, setup.patience_s)
        self.browser, self.setup = browser, setup
        self.windows: list[FirefoxWindow] = []
        self._downloading: defaultdict[str, list[str]] = defaultdict(list)
        self._known: dict[int, FirefoxWindow] = {}
        self.aside = False
        """While `evaluate_at` runs. The replay hears nothing of that."""
        self._handlers: defaultdict[str, list[Callable[[Json], object]]] = defaultdict(list)
        self._user_context = browser.call("browser.createUserContext")["userContext"]
        self._partition = {"type": "storageKey", "userContext": self._user_context}
        self.realms, self.navigations = Realms(self), Navigations(self)
        self.fetch_events = FetchEvents(self, self.realms.run_in)
        self.network = Network(self)
        self.saved = Downloads(self, browser.folder / "downloads")
        self.install, self.evaluate, self.realm_inside = self.realms.install, self.realms.evaluate, self.realms.inside
        self.release, self.body, self.keep_bodies = self.network.release, self.network.body, self.network.keep_bodies
        self.await_navigation, self.await_fetch_events = self.navigations.wait, self.fetch_events.wait
        self.downloads = self.saved.wait
        self.hear("trace:windowOpened", self._opened)
        self.hear("trace:windowClosed", self._closed)
        self.hear("browsingContext.downloadWillBegin", self._download_began)
        self.hear("browsingContext.downloadEnd", self._download_ended)
        self.hear("trace:crashed", lambda _: self.fail(BrowserGoneError(CRASHED)))
        self.hear("trace:unfit", lambda params: self.fail(browser.unfit(params["missing"])))

    def begin(self) -> None:
        context, viewport, own = self.setup.context, self.setup.viewport, {"userContexts": [self._user_context]}
        try:
            self.call("emulation.setTimezoneOverride", timezone=context.timezone, **own)
        except ProtocolError as error:
            raise unknown_zone(context.timezone) from error
        self.call("emulation.setLocaleOverride", locale=context.locale, **own)
        self.saved.folder.mkdir(exist_ok=True)
        saving = {"type": "allowed", "destinationFolder": str(self.saved.folder)}
        self.call("browser.setDownloadBehavior", downloadBehavior=saving, **own)
        self.call(
            "trace:begin",
            userContext=self._user_context,
            width=viewport.width,
            height=viewport.height,
            frozen=self.setup.frozen,
            timezone=context.timezone,
            colorScheme=context.color_scheme,
            scrollBars=context.shows_scroll_bars,
            maxDownloadBytes=MAX_BYTES,
            preferences={
                "intl.accept_languages": context.locale,
                "layout.css.devPixelsPerPx": str(context.device_scale_factor),
                "ui.prefersReducedMotion": int(context.reduced_motion),
            },
        )
        self.connection.on_event = self._dispatch
        self._open_window()

    def close(self) -> None:
        self.connection.on_event = None
        with contextlib.suppress(BrowserGoneError):
            self.connection.post("trace:end", {})
            self.connection.post("browser.removeUserContext", {"userContext": self._user_context})
        self.saved.remove()

    def syntax_error(self, source: str) -> str | None:
        return self.call("trace:syntaxError", source=source).get("text")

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
        return list(map(from_bidi, self.call("storage.getCookies", partition=self._partition)["cookies"]))

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        for cookie in cookies:
            self.call("storage.setCookie", cookie=to_bidi(cookie), partition=self._partition)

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
        # A tab in front would be switched to, on real time.
        made = self.call("browsingContext.create", type="tab", background=True, userContext=self._user_context)
        window = next((one for one in self.windows if one.context == made["context"]), None)
        if not (window and self.until(lambda: window.top, self.patience_s)):
            raise BrowserGoneError("The browser did not open a window.")
        self.call("trace:focus", window=window.number)
        return window

    def _dispatch(self, method: str, params: Json, _session: str | None) -> None:
        for handler in self._handlers.get(method, ()):
            handler(params)

    def _download_began(self, params: Json) -> None:
        # BiDi gives a download no id.
        self._downloading[params["url"]].append(key := str(len(self.saved.names)))
        self.saved.began(key, params["suggestedFilename"])

    def _download_ended(self, params: Json) -> None:
        if keys := self._downloading[params["url"]]:
            file = Path(params.get("filepath") or "")
            self.saved.ended(keys.pop(0), file.stat().st_size if file.is_file() else None)

    def _opened(self, params: Json) -> None:
        if window := self.window_of(params["window"]):
            window.context = params["context"]

    def _closed(self, params: Json) -> None:
        if window := self.window_of(params["window"]):
            self.windows.remove(window)
            self.realms.forget(window)
            self.navigations.forget(window)
