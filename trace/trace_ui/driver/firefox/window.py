"""One window: its input, its size and its frames."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from trace_ui.driver.input import Chooser, Input, Insertion, KeyPress, Mouse, Touch, Wheel
from trace_ui.driver.protocol import Drawn, Json

if TYPE_CHECKING:
    from trace_ui.driver.firefox.driver import FirefoxDriver


class FirefoxWindow:
    def __init__(self, driver: FirefoxDriver, number: int) -> None:
        self.number = number
        self.context = ""
        """What BiDi calls it. Only Firefox's main process knows that."""
        self.top: str | None = None
        self._driver = driver
        self._in_view_transition = False
        self._chooser: Chooser | None = None
        driver.hear("trace:chooserOpened", self._chooser_opened)

    def load(self, url: str) -> None:
        self._driver.navigations.load(self, url)

    def go(self, where: str | int) -> str | None:
        return self._driver.navigations.go(self, where)

    def resize(self, width: int, height: int) -> None:
        self._driver.call("trace:resize", window=self.number, width=width, height=height)

    def send(self, event: Input, real_frame: Callable[[], None]) -> None:
        if len(self._driver.windows) > 1:
            self._driver.call("trace:focus", window=self.number)
        match event:
            case Mouse():
                self._call("mouse", **vars(event))
            case Wheel():
                self._call("wheel", **vars(event))
                # The page hears of the scrolling in a frame.
                real_frame()
            case KeyPress():
                command = event.editing and f"cmd_{event.editing}"
                self._call("key", **vars(event.key), down=event.down, modifiers=event.modifiers, command=command)
            case Insertion():
                self._call("insert", text=event.text)
            case Touch():
                raise AssertionError("a scenario with touch is refused before its replay")
            case _:
                assert_never(event)

    def follow_drag(self) -> bool:
        return bool(self._call("followDrag").get("dragging"))

    def take_chooser(self) -> Chooser | None:
        chooser, self._chooser = self._chooser, None
        return chooser

    def chooser_of(self, realm: str, input_expression: str) -> Chooser | None:
        found = self._driver.realms.call(realm, "chooser", expression=input_expression)
        return self._chooser_for(found) if found else None

    def run_frame(self, *, display: bool, picture: bool) -> Drawn:
        self._in_view_transition = self._call("runFrame").get("inViewTransition", False)
        return Drawn(damaged=True, png=self.screenshot() if picture else None)

    def screenshot(self) -> bytes:
        top = self.top
        call = self._driver.connection.send(
            "trace:picture", {"window": self.number, "composited": self._in_view_transition}
        )
        return b64decode(self._driver.result(call, lambda: self.top != top).get("png", ""))

    def close(self) -> None:
        self._driver.call("browsingContext.close", context=self.context)

    def _call(self, method: str, /, **params: object) -> Json:
        return self._driver.realms.call(self.top, method, **params)

    def _chooser_for(self, found: Json) -> Chooser:
        def choose(paths: Sequence[Path]) -> None:
            self._driver.realms.call(found["realm"], "choose", input=found["input"], paths=list(map(str, paths)))

        return Chooser(found["multiple"], choose)

    def _chooser_opened(self, params: Json) -> None:
        if params["window"] == self.number:
            self._chooser = self._chooser_for(params)
