"""The one window: its input, its size and its pictures."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from trace_ui.driver.input import Chooser, Input, Insertion, KeyPress, Mouse, Touch, Wheel
from trace_ui.driver.protocol import Drawn, Json

if TYPE_CHECKING:
    from trace_ui.driver.webkit.driver import WebKitDriver


class WebKitWindow:
    def __init__(self, driver: WebKitDriver) -> None:
        self.top: str | None = None
        self._driver = driver
        self._chooser: Chooser | None = None
        self._resting: Mouse | None = None
        driver.hear("chooserOpened", self._chooser_opened)

    def load(self, url: str) -> None:
        self._driver.navigations.load(url)

    def go(self, where: str | int) -> str | None:
        return self._driver.navigations.go(where)

    def resize(self, width: int, height: int) -> None:
        self._driver.call("resize", width=width, height=height)

    def send(self, event: Input, real_frame: Callable[[], None]) -> None:
        driver = self._driver
        match event:
            case Mouse():
                self._resting = replace(event, kind="move", button=None if event.kind == "up" else event.button)
                driver.call("mouse", **vars(event))
            case Wheel():
                driver.call("wheel", **vars(event))
                # It reaches the page by way of another thread.
                real_frame()
                real_frame()
            case KeyPress():
                key = event.key
                driver.call("key", key=key.key, location=key.location, down=event.down, modifiers=event.modifiers)
                # GTK knows these only with Control.
                if event.editing and "Meta" in event.modifiers:
                    driver.call("edit", command=event.editing)
            case Insertion():
                driver.call("edit", command="InsertText", text=event.text)
            case Touch():
                raise AssertionError("a scenario with touch is refused before its replay")
            case _:
                assert_never(event)
        driver.catch_up()

    def point_again(self) -> None:
        if self._resting:
            self._driver.post("mouse", **vars(self._resting))

    def follow_drag(self) -> bool:
        self._driver.refuse("drag-and-drop")
        self._driver.catch_up()
        return False

    def take_chooser(self) -> Chooser | None:
        chooser, self._chooser = self._chooser, None
        return chooser

    def chooser_of(self, realm: str, input_expression: str) -> Chooser | None:
        opening = f"({input_expression})?.showPicker()"
        self._driver.call("Runtime.evaluate", expression=opening, contextId=int(realm), emulateUserGesture=True)
        return self.take_chooser()

    def run_frame(self, *, display: bool, picture: bool) -> Drawn:
        raise AssertionError("its frames run freely")

    def screenshot(self) -> bytes:
        return b64decode(self._driver.call("picture").get("png", ""))

    def close(self) -> None:
        self._driver.windows.clear()

    def _chooser_opened(self, params: Json) -> None:
        def choose(paths: Sequence[Path]) -> None:
            self._driver.call("choose", paths=list(map(str, paths)))
            self._driver.catch_up()

        self._chooser = Chooser(params["multiple"], choose)
