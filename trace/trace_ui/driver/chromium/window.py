"""One window: the device that it stands for, its size, and its frames."""

from __future__ import annotations

import time
from base64 import b64decode
from typing import TYPE_CHECKING

from trace_ui.driver.chromium.input import InputSender
from trace_ui.driver.protocol import Drawn, Json
from trace_ui.driver.requests import Request

if TYPE_CHECKING:
    from trace_ui.driver.chromium.driver import ChromiumDriver

_SCREENSHOT = {"format": "png", "optimizeForSpeed": True}
_FIT_LIMIT_S = 2


class ChromiumWindow:
    def __init__(self, driver: ChromiumDriver, session: str, frame: str) -> None:
        """Called from an event, before the window's first document, so it waits for nothing."""
        self.session, self.frame = session, frame
        self.document_request: Request | None = None
        """The first one since `load`."""
        self._driver = driver
        context, opener = driver.setup.context, next(iter(driver.windows), None)
        self.size: tuple[int, int] = (
            opener.size if opener else (driver.setup.viewport.width, driver.setup.viewport.height)
        )
        # A controlled frame is captured as it is drawn, so it must be drawn at the device's scale.
        self._scale = context.device_scale_factor if driver.controls_frames else 1
        sender = InputSender(driver, session, self._scale)
        self.send, self.follow_drag = sender.send, sender.follow_drag
        self.take_chooser, self.chooser_of = sender.take_chooser, sender.chooser_of
        reduced = "reduce" if context.reduced_motion else "no-preference"
        features = {"prefers-color-scheme": context.color_scheme, "prefers-reduced-motion": reduced}
        self._post("Emulation.setEmulatedMedia", features=[{"name": key, "value": features[key]} for key in features])
        self._post("Emulation.setFocusEmulationEnabled", enabled=True)
        self._post("Emulation.setLocaleOverride", locale=context.locale)
        self._post("Emulation.setUserAgentOverride", userAgent="", acceptLanguage=context.locale)
        if opener:
            self._post("Emulation.setTimezoneOverride", timezoneId=context.timezone)
        if context.mobile:
            self._post("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=5)
        if not context.shows_scroll_bars:
            self._post("Emulation.setScrollbarsHidden", hidden=True)
        if driver.setup.frozen:
            self._post("Animation.setPlaybackRate", playbackRate=0)
        if not driver.browser.headed:
            sender.take_over()
            if not opener:
                sender.empty_clipboard()
            for method, params in self._sizing():
                self._post(method, **params)

    @property
    def top(self) -> str | None:
        return self._driver.realms.in_frame(self.frame)

    def load(self, url: str) -> None:
        self._driver.navigations.load(self, url)

    def go(self, where: str | int) -> str | None:
        return self._driver.navigations.go(self, where)

    def resize(self, width: int, height: int) -> None:
        self.size = width, height
        if self._driver.browser.headed:
            self._fit()
        else:
            for method, params in self._sizing():
                self._driver.call(method, self.session, **params)

    def run_frame(self, *, display: bool, picture: bool) -> Drawn:
        params: Json = {"screenshot": _SCREENSHOT} if picture else {} if display else {"noDisplayUpdates": True}
        result = self._driver.call("HeadlessExperimental.beginFrame", self.session, **params)
        data = result.get("screenshotData")
        return Drawn(result.get("hasDamage", False), b64decode(data) if data else None)

    def screenshot(self) -> bytes:
        return b64decode(self._driver.call("Page.captureScreenshot", self.session, **_SCREENSHOT).get("data", ""))

    def close(self) -> None:
        self._driver.connection.post("Target.closeTarget", {"targetId": self.frame})
        self._driver.until(lambda: self not in self._driver.windows, self._driver.patience_s)

    def _post(self, method: str, /, **params: object) -> None:
        self._driver.post(method, self.session, **params)

    def _sizing(self) -> list[tuple[str, Json]]:
        (width, height), context, scale = self.size, self._driver.setup.context, self._scale
        metrics: Json = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        metrics |= {"deviceScaleFactor": context.device_scale_factor, "mobile": context.mobile}
        metrics |= {"scale": scale, "dontSetVisibleSize": scale != 1}
        if context.mobile:
            turned = width > height
            kind = "landscapePrimary" if turned else "portraitPrimary"
            metrics["screenOrientation"] = {"type": kind, "angle": 90 * turned}
        visible = ("Emulation.setVisibleSize", {"width": round(width * scale), "height": round(height * scale)})
        return [("Emulation.setDeviceMetricsOverride", metrics), *[visible] * (scale != 1)]

    def _fit(self) -> None:
        """Size a real window so that the page in it has this size, as far as the screen allows."""
        driver, deadline = self._driver, time.monotonic() + _FIT_LIMIT_S
        while time.monotonic() < deadline:
            sides = driver.call(
                "Runtime.evaluate", self.session, expression="[innerWidth, innerHeight]", returnByValue=True
            )
            width, height = sides["result"]["value"]
            if (width, height) == self.size:
                return
            window = driver.browser.call("Browser.getWindowForTarget", targetId=self.frame)
            bounds = window["bounds"]
            wanted = {
                "width": bounds["width"] + self.size[0] - width,
                "height": bounds["height"] + self.size[1] - height,
            }
            driver.connection.post("Browser.setWindowBounds", {"windowId": window["windowId"], "bounds": wanted})
            driver.until(lambda: False, 0.3)
