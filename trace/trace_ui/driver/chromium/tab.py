"""One page in a browser context of its own, and the events that come from it."""

import contextlib
from collections import defaultdict
from collections.abc import Callable

from trace_ui.driver.chromium.browser import Browser
from trace_ui.driver.chromium.connection import Json, ProtocolError
from trace_ui.errors import BrowserGoneError, ReplayError
from trace_ui.replay.options import TIMEOUT_SETTING
from trace_ui.scenario.context import Context, Viewport

Handler = Callable[[Json, str], None]


class Tab:
    def __init__(self, browser: Browser, viewport: Viewport, patience_s: float) -> None:
        self.browser = browser
        self.patience_s = patience_s
        self.version = browser.version
        self.connection = browser.connection
        self.failure: ReplayError | None = None
        """Set by an event to end the replay at the next wait."""
        self.scale = 1.0
        """The window's pixels for each CSS pixel."""
        self._handlers: defaultdict[str, list[Handler]] = defaultdict(list)
        self.context_id: str = browser.call("Target.createBrowserContext")["browserContextId"]
        self.frame_id: str = browser.call(
            "Target.createTarget",
            url="about:blank",
            browserContextId=self.context_id,
            # The headless screen's own pointer rests at its corner, and would hover whatever a window has there.
            left=100,
            top=100,
            width=viewport.width,
            height=viewport.height,
            **({"enableBeginFrameControl": True} if browser.controls_frames else {"newWindow": True}),
        )["targetId"]
        self.session: str = browser.call("Target.attachToTarget", targetId=self.frame_id, flatten=True)["sessionId"]
        self.sessions = {self.session}
        """The page's and its workers'."""
        self.connection.on_event = self._dispatch
        self.on("Inspector.targetCrashed", self._crashed)
        self.connection.post("Browser.setDownloadBehavior", {"behavior": "deny", "browserContextId": self.context_id})

    def close(self) -> None:
        self.connection.on_event = None
        with contextlib.suppress(BrowserGoneError):
            self.connection.post("Target.disposeBrowserContext", {"browserContextId": self.context_id})

    def on(self, method: str, handler: Handler) -> None:
        self._handlers[method].append(handler)

    def post(self, method: str, session: str | None = None, /, **params: object) -> None:
        self.connection.post(method, params, session or self.session)

    def send(self, method: str, session: str | None = None, /, **params: object) -> int:
        return self.connection.send(method, params, session or self.session)

    def call(self, method: str, session: str | None = None, /, **params: object) -> Json:
        return self.result(self.send(method, session, **params))

    def result(self, call: int, unless: Callable[[], object] = lambda: False) -> Json:
        """Wait for a call's result. It is empty if `unless` comes true first."""
        # The page itself may wait for real work for half the patience before it runs its next task.
        if not self.until(lambda: self.connection.answered(call) or unless(), self.patience_s * 1.5):
            raise ReplayError(
                f"The page did not respond for {self.patience_s * 1.5:g} s. It is probably stuck in a loop; "
                f"if it is only slow, set {TIMEOUT_SETTING} to more seconds."
            )
        return self.connection.take(call)

    def until(self, condition: Callable[[], object], limit_s: float) -> bool:
        reached = self.connection.until(lambda: self.failure or condition(), limit_s)
        if self.failure:
            raise self.failure
        return reached

    def emulate(self, context: Context) -> None:
        reduced = "reduce" if context.reduced_motion else "no-preference"
        features = {"prefers-color-scheme": context.color_scheme, "prefers-reduced-motion": reduced}
        self.post("Emulation.setEmulatedMedia", features=[{"name": key, "value": features[key]} for key in features])
        self.post("Emulation.setFocusEmulationEnabled", enabled=True)
        self.post("Emulation.setLocaleOverride", locale=context.locale)
        self.post("Emulation.setUserAgentOverride", userAgent="", acceptLanguage=context.locale)
        if context.mobile:
            self.post("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=5)
        try:
            self.call("Emulation.setTimezoneOverride", timezoneId=context.timezone)
        except ProtocolError as error:
            raise ReplayError(
                f'context.timezone: "{context.timezone}" is not a time zone. Use an IANA name such as "Europe/Paris".'
            ) from error

    def resize(self, width: int, height: int, context: Context) -> None:
        # A controlled frame is captured as it is drawn, so it must be drawn at the device's scale.
        self.scale = context.device_scale_factor if self.browser.controls_frames else 1
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            screenWidth=width,
            screenHeight=height,
            deviceScaleFactor=context.device_scale_factor,
            mobile=context.mobile,
            scale=self.scale,
            dontSetVisibleSize=self.scale != 1,
        )
        if self.scale != 1:
            self.call("Emulation.setVisibleSize", width=round(width * self.scale), height=round(height * self.scale))

    def _dispatch(self, method: str, params: Json, session: str | None) -> None:
        if session is not None and session in self.sessions:
            for handler in self._handlers.get(method, ()):
                handler(params, session)

    def _crashed(self, _params: Json, session: str) -> None:
        if session == self.session:
            self.failure = BrowserGoneError("The page's process crashed or was killed, perhaps for lack of memory.")
