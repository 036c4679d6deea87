"""One replay's page in WebKit, with storage and processes of its own."""

from __future__ import annotations

import contextlib
import zoneinfo
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec

from trace_ui.driver import engines
from trace_ui.driver.dispatch import CRASHED, Dispatcher, unknown_zone
from trace_ui.driver.downloads import MAX_BYTES, Downloads
from trace_ui.driver.events import Event
from trace_ui.driver.protocol import Json, Setup
from trace_ui.driver.requests import Cookie
from trace_ui.driver.webkit.navigation import Navigations
from trace_ui.driver.webkit.network import Network
from trace_ui.driver.webkit.realms import Realms
from trace_ui.driver.webkit.window import WebKitWindow
from trace_ui.errors import BrowserGoneError

if TYPE_CHECKING:
    from trace_ui.driver.webkit.browser import Browser
    from trace_ui.scenario.abilities import Ability


class WebKitDriver(Dispatcher):
    controls_frames = False
    paints_input_first = False

    def __init__(self, browser: Browser, setup: Setup) -> None:
        super().__init__(browser.connection, setup.patience_s)
        self.browser, self.setup = browser, setup
        self.aside = False
        """While `evaluate_at` runs. The replay hears nothing of that."""
        self.main_frame = ""
        self.speaker: str | None = None
        """The worker whose event is being handled."""
        self._handlers: defaultdict[str, list[Callable[[Json], object]]] = defaultdict(list)
        self.window = WebKitWindow(self)
        self.windows = [self.window]
        self.realms, self.navigations, self.network = Realms(self), Navigations(self), Network(self)
        self._saved = saved = Downloads(self, browser.folder / "downloads")
        self.install, self.evaluate, self.realm_inside = self.realms.install, self.realms.evaluate, self.realms.inside
        self.release, self.body, self.downloads = self.network.release, self.network.body, saved.wait
        self.await_navigation = self.navigations.wait
        self.hear("crashed", lambda _: self.fail(BrowserGoneError(CRASHED)))
        self.hear("lacking", lambda params: self.refuse(params["ability"]))
        self.hear("downloadAnnounced", lambda _: setattr(saved, "announced", saved.announced + 1))
        self.hear("downloadBegan", lambda params: saved.began(**params))
        self.hear("downloadEnded", lambda params: saved.ended(**params))

    def begin(self) -> None:
        context, viewport = self.setup.context, self.setup.viewport
        try:
            if context.timezone != "UTC":
                zoneinfo.ZoneInfo(context.timezone)
        except (KeyError, ValueError, OSError) as error:
            raise unknown_zone(context.timezone) from error
        self.browser.call(
            "open",
            width=viewport.width,
            height=viewport.height,
            locale=context.locale,
            timezone=context.timezone,
            scroll_bars=context.shows_scroll_bars,
            downloads=str(self._saved.folder),
            max_download_bytes=MAX_BYTES,
        )
        self.connection.on_event = self._dispatch
        self.post("Page.enable")
        self.main_frame = self.call("Page.getResourceTree")["frameTree"]["frame"]["id"]
        for domain in ("Runtime", "Console", "Network", "Worker"):
            self.post(f"{domain}.enable")
        self.post("Page.overrideUserPreference", name="PrefersColorScheme", value=context.color_scheme.title())
        motion = "Reduce" if context.reduced_motion else "NoPreference"
        self.post("Page.overrideUserPreference", name="PrefersReducedMotion", value=motion)
        self.call("Network.setInterceptionEnabled", enabled=True)
        self.call("Network.addInterception", url=".*", stage="request", isRegex=True)

    def close(self) -> None:
        self.connection.on_event = None
        with contextlib.suppress(BrowserGoneError):
            self.post("close")
        self._saved.remove()

    def syntax_error(self, source: str) -> str | None:
        parsed = self.call("Runtime.parse", source=source)
        return None if parsed["result"] == "none" else f"SyntaxError: {parsed.get('message')}"

    def evaluate_at(self, origins: Sequence[str], expression: str) -> list[str]:
        self.aside, results = True, []
        for origin in origins:
            self.window.load(origin)
            results.append(self.evaluate(self.window.top or "", expression) or "")
        self.call("forget_history")
        self.aside = False
        return results

    def await_fetch_events(self) -> bool:
        return False

    def keep_bodies(self) -> None:
        """The inspector always does, up to its own limit."""

    def cookies(self) -> list[Cookie]:
        return msgspec.convert(self.call("cookies")["cookies"], list[Cookie])

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        for cookie in cookies:
            self.call("add_cookie", **msgspec.to_builtins(cookie))

    # The rest is for the other files of this folder.

    def tell(self, event: Event) -> None:
        if not self.aside:
            super().tell(event)

    def hear(self, method: str, handler: Callable[[Json], object]) -> None:
        self._handlers[method].append(handler)

    def refuse(self, ability: Ability, who: str = "The page") -> None:
        self.fail(engines.refusal("webkit", who, ability))

    def call(self, method: str, /, **params: object) -> Json:
        """To the page if the method has a domain, and otherwise to the host."""
        return self.result(self.connection.send(method, params), lambda: False)

    def post(self, method: str, /, **params: object) -> None:
        self.connection.post(method, params)

    def catch_up(self) -> None:
        """Returns once the page has had all that the host has sent it, which takes the same way."""
        self.call("Runtime.releaseObjectGroup", objectGroup="console")

    def _dispatch(self, method: str, params: Json, worker: str | None) -> None:
        self.speaker = worker
        for handler in self._handlers.get(method, ()):
            handler(params)
