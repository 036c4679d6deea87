"""One replay's browser context: its windows, and the calls and events that come from them."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec

from trace_ui.driver.chromium.context import BrowserContext
from trace_ui.driver.chromium.downloads import ChromiumDownloads
from trace_ui.driver.chromium.navigation import Navigations
from trace_ui.driver.chromium.network import Network
from trace_ui.driver.chromium.realms import Realms
from trace_ui.driver.chromium.window import ChromiumWindow
from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.dispatch import CRASHED, Dispatcher, unknown_zone
from trace_ui.driver.events import Emitted, Event, HeadersSeen
from trace_ui.driver.fetch_events import FetchEvents
from trace_ui.driver.protocol import Json, Setup
from trace_ui.driver.requests import Cookie
from trace_ui.errors import BrowserGoneError

if TYPE_CHECKING:
    from trace_ui.driver.chromium.browser import Browser

Handler = Callable[[Json, str], None]

_BLANK = {"responseCode": 200, "responseHeaders": [{"name": "Content-Type", "value": "text/html"}], "body": ""}


class ChromiumDriver(Dispatcher):
    paints_input_first = True

    def __init__(self, browser: Browser, context: BrowserContext, setup: Setup) -> None:
        super().__init__(browser.connection, setup.patience_s)
        self.browser, self.context, self.setup = browser, context, setup
        self.controls_frames = browser.controls_frames
        self.windows: list[ChromiumWindow] = []
        self.sessions: set[str] = set()
        """Of the windows and their workers."""
        self._aside: str | None = None
        """The session of the window of `evaluate_at`. Empty while that opens."""
        self._handlers: defaultdict[str, list[Handler]] = defaultdict(list)
        self._context = context.named
        self.realms, self.network = Realms(self), Network(self)
        self.navigations, self.fetch_events = Navigations(self), FetchEvents(self, self._run_in)
        self.install, self.syntax_error = self.realms.install, self.realms.syntax_error
        self.evaluate, self.realm_inside = self.realms.evaluate, self.realms.inside
        self.release, self.body, self.keep_bodies = self.network.release, self.network.body, self.network.keep_bodies
        self.await_navigation, self.await_fetch_events = self.navigations.wait, self.fetch_events.wait
        self.hear("Inspector.targetCrashed", self._crashed)
        self.hear("Runtime.executionContextCreated", lambda params, _: context.note_origin(params["context"]["origin"]))
        self.hear("Fetch.requestPaused", lambda params, _: context.note_headers(params["request"]["headers"]))
        self.on(Emitted, self._drop_redundant)
        self.on(HeadersSeen, lambda event: context.note_headers(event.headers))
        self.connection.on_event = self._dispatch
        self._downloads = ChromiumDownloads(self, self._context)
        self.downloads = self._downloads.wait

    def open_first_window(self) -> None:
        viewport, zone = self.setup.viewport, self.setup.context.timezone
        self.browser.call(
            "Target.createTarget",
            url="about:blank",
            # The headless screen's own pointer rests at its corner, and would hover whatever a window has there.
            left=100,
            top=100,
            width=viewport.width,
            height=viewport.height,
            **({"enableBeginFrameControl": True} if self.controls_frames else {"newWindow": True}),
            **self._context,
        )
        if not self.until(lambda: self.windows, self.patience_s):
            raise BrowserGoneError("The browser did not open a window.")
        try:
            self.call("Emulation.setTimezoneOverride", self.windows[0].session, timezoneId=zone)
        except ProtocolError as error:
            raise unknown_zone(zone) from error

    def close(self) -> None:
        self.connection.on_event = None
        # A request that is still open could outlive its window, and bring a cookie.
        self.context.reusable &= not (self._failure or self.network.busy or self._aside is not None)
        with contextlib.suppress(BrowserGoneError):
            self.network.close()
            self.context.vacate({window.session: window.frame for window in self.windows})
        self._downloads.remove()

    def evaluate_at(self, origins: Sequence[str], expression: str) -> list[str]:
        self._aside = ""
        target = self.browser.call("Target.createTarget", url="about:blank", background=True, **self._context)
        if not self.until(lambda: self._aside, self.patience_s):
            raise BrowserGoneError("The browser did not open a window.")
        session, results = self._aside, []
        self._result_aside("Fetch.enable", session)
        for origin in origins:
            self.context.note_origin(origin)
            self._result_aside("Page.navigate", session, url=origin)
            answer = self._result_aside("Runtime.evaluate", session, expression=expression, awaitPromise=True)
            results.append(answer["result"].get("value", answer["result"].get("description")))
        self.browser.call("Target.closeTarget", **target)
        self._aside = None
        return results

    def cookies(self) -> list[Cookie]:
        return msgspec.convert(self.browser.call("Storage.getCookies", **self._context)["cookies"], list[Cookie])

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        self.browser.call("Storage.setCookies", cookies=msgspec.to_builtins(cookies), **self._context)

    # The rest is for the other files of this folder.

    def tell(self, event: Event) -> None:
        for due in self.fetch_events.in_order(event):
            super().tell(due)

    def hear(self, method: str, handler: Handler) -> None:
        self._handlers[method].append(handler)

    def window_of(self, session: str) -> ChromiumWindow | None:
        return next((window for window in self.windows if window.session == session), None)

    def post(self, method: str, session: str, /, **params: object) -> None:
        self.connection.post(method, params, session)

    def call(self, method: str, session: str, /, **params: object) -> Json:
        return self.result(self.connection.send(method, params, session), lambda: session not in self.sessions)

    def _run_in(self, worker: str, expression: str) -> None:
        self.post("Runtime.evaluate", worker, expression=expression)

    def _drop_redundant(self, event: Emitted) -> None:
        """The browser stops no service worker that is being watched."""
        if "redundant" in event.message:
            self.connection.post("Target.detachFromTarget", {"sessionId": event.realm})

    def _result_aside(self, method: str, session: str, /, **params: object) -> Json:
        return self.result(self.connection.send(method, params, session), lambda: False)

    def _dispatch(self, method: str, params: Json, session: str | None) -> None:
        if session and session == self._aside and method == "Fetch.requestPaused":
            self.post("Fetch.fulfillRequest", session, requestId=params["requestId"], **_BLANK)
        if session is not None and session not in self.sessions:
            return
        if method == "Target.attachedToTarget" and session and params["targetInfo"]["type"] == "service_worker":
            # It is attached to the browser too. Only a window's claim on it keeps its script's request back till now.
            self.post("Runtime.runIfWaitingForDebugger", params["sessionId"])
            self.post("Target.detachFromTarget", session, sessionId=params["sessionId"])
        elif method == "Target.attachedToTarget":
            self._attached(params["targetInfo"], params["sessionId"])
        elif method == "Target.detachedFromTarget":
            self._detached(params["sessionId"])
        elif session or method.startswith(("Browser.", "Fetch.")):
            for handler in self._handlers.get(method, ()):
                handler(params, session or "")

    def _attached(self, target: Json, session: str) -> None:
        # Anything else does not end with its window, or is in a process that is not watched.
        self.context.reusable &= target["type"] in ("page", "worker", "worklet")
        if target["type"] in ("service_worker", "shared_worker"):
            # One of an earlier replay's may still be starting.
            if target.get("browserContextId") == self._context["browserContextId"]:
                self.realms.adopt(target["type"], session)
        elif target["type"] != "page":
            self.realms.adopt(target["type"], session)
        elif self._aside == "" and target.get("browserContextId") == self._context["browserContextId"]:
            self._aside = session
        elif target.get("browserContextId") == self._context["browserContextId"]:
            self.sessions.add(session)
            self.realms.watch(session)
            self.network.watch(session)
            self.windows.append(ChromiumWindow(self, session, target["targetId"]))
        self.post("Runtime.runIfWaitingForDebugger", session)

    def _detached(self, session: str) -> None:
        self.sessions.discard(session)
        self.fetch_events.workers.discard(session)
        if window := self.window_of(session):
            self.windows.remove(window)
        self.realms.forget(session)
        self.network.forget(session)
        self.navigations.forget(session)

    def _crashed(self, _params: Json, session: str) -> None:
        if self.window_of(session):
            self.fail(BrowserGoneError(CRASHED))
        else:
            # A worker has stopped for good, but stays attached.
            self.connection.post("Target.detachFromTarget", {"sessionId": session})
