"""Sends input events to one window, as its user's devices would."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, assert_never

from trace_ui.driver.input import Chooser, Input, Insertion, KeyPress, Mouse, Point, Touch, Wheel
from trace_ui.driver.protocol import Json
from trace_ui.scenario.keys import NUMPAD

if TYPE_CHECKING:
    from trace_ui.driver.chromium.driver import ChromiumDriver

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTON_BITS = {None: 0, "left": 1, "right": 2, "middle": 4}
_MOUSE_TYPES = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}
_UNBUFFERED_LIMIT_S = 3
_COPY_NOTHING = """
document.oncopy = (event) => (event.clipboardData.setData("text/plain", ""), false);
document.execCommand("copy");
"""


class InputSender:
    def __init__(self, driver: ChromiumDriver, session: str, scale: float) -> None:
        """`scale` is the window's pixels for each CSS pixel."""
        self._driver, self._session, self._scale = driver, session, scale
        self._began_s = time.time()
        self._drag_data: Json | None = None
        self._dragging = self._entered = False
        self._chooser: Chooser | None = None
        driver.hear("Page.fileChooserOpened", self._chooser_opened)
        driver.hear("Input.dragIntercepted", self._drag_began)

    def take_over(self) -> None:
        """Keep the system's own drags and dialogs out of it."""
        self._driver.post("Input.setInterceptDrags", self._session, enabled=True)
        self._driver.post("Page.setInterceptFileChooserDialog", self._session, enabled=True)
        # With the overlay on, the browser delivers pointer moves at once, instead of with the next real frame.
        self._driver.post("DOM.enable", self._session)
        self._driver.post("Overlay.enable", self._session)

    def empty_clipboard(self) -> None:
        """All of a browser's replays share one. Call it while the window is blank."""
        self._driver.post("Runtime.evaluate", self._session, expression=_COPY_NOTHING, userGesture=True)

    def take_chooser(self) -> Chooser | None:
        chooser, self._chooser = self._chooser, None
        return chooser

    def chooser_of(self, realm: str, input_expression: str) -> Chooser | None:
        found = self._driver.call("Runtime.evaluate", self._session, expression=input_expression, uniqueContextId=realm)
        handle = found.get("result", {}).get("objectId")
        node = handle and self._driver.call("DOM.describeNode", self._session, objectId=handle).get("node")
        return self._chooser_for(node["backendNodeId"], "multiple" in node["attributes"][::2]) if node else None

    def follow_drag(self) -> bool:
        self._dragging = self._driver.until(lambda: self._drag_data, _UNBUFFERED_LIMIT_S)
        self._entered = False
        return self._dragging

    def send(self, event: Input, real_frame: Callable[[], None]) -> None:
        driver = self._driver
        method, params = self._message(event)
        call = driver.connection.send(method, params, self._session)

        def closed() -> bool:
            return self._session not in driver.sessions

        # The compositor takes the wheel and touches, and only in frames.
        framed = isinstance(event, Wheel | Touch)
        deadline = time.monotonic() + driver.patience_s
        limit_s = 0.002 if framed else _UNBUFFERED_LIMIT_S
        while not driver.until(lambda: driver.connection.answered(call) or closed(), limit_s):
            if time.monotonic() > deadline:
                break
            real_frame()
        driver.result(call, closed)
        if framed:
            real_frame()
            real_frame()

    def _message(self, event: Input) -> tuple[str, Json]:
        match event:
            case Mouse() if self._dragging:
                kind = "drop" if event.kind == "up" else "dragOver" if self._entered else "dragEnter"
                params = {"type": kind, **self._place(event.point), "data": self._drag_data}
                params["modifiers"] = _bits(event.modifiers)
                self._entered = True
                if event.kind == "up":
                    self._dragging, self._drag_data = False, None
                return "Input.dispatchDragEvent", params
            case Mouse():
                return "Input.dispatchMouseEvent", {
                    "type": _MOUSE_TYPES[event.kind],
                    **self._place(event.point),
                    "button": event.button or "none",
                    "buttons": 0 if event.kind == "up" else _BUTTON_BITS[event.button],
                    "clickCount": event.clicks,
                    "modifiers": _bits(event.modifiers),
                }
            case Wheel():
                turn = {"deltaX": event.dx, "deltaY": event.dy, "modifiers": _bits(event.modifiers)}
                return "Input.dispatchMouseEvent", {"type": "mouseWheel", **self._place(event.point), **turn}
            case Touch():
                return "Input.dispatchTouchEvent", {
                    "type": f"touch{event.kind.title()}",
                    "touchPoints": [] if event.kind == "end" else [self._place(event.point)],
                    "timestamp": self._began_s + event.at_ms / 1000,
                    "modifiers": _bits(event.modifiers),
                }
            case KeyPress():
                return "Input.dispatchKeyEvent", _key_params(event)
            case Insertion():
                return "Input.insertText", {"text": event.text}
            case _:
                assert_never(event)

    def _place(self, point: Point) -> Json:
        return {"x": point[0] * self._scale, "y": point[1] * self._scale}

    def _chooser_for(self, node: int, multiple: bool) -> Chooser:
        call = partial(self._driver.call, "DOM.setFileInputFiles", self._session, backendNodeId=node)
        return Chooser(multiple, lambda paths: call(files=list(map(str, paths))))

    def _chooser_opened(self, params: Json, session: str) -> None:
        # That of showOpenFilePicker() has no input, and can't be answered.
        if session == self._session and "backendNodeId" in params:
            self._chooser = self._chooser_for(params["backendNodeId"], params["mode"] == "selectMultiple")

    def _drag_began(self, params: Json, session: str) -> None:
        if session == self._session:
            self._drag_data = params["data"]


def _bits(modifiers: frozenset[str]) -> int:
    return sum(_MODIFIER_BITS.get(name, 0) for name in modifiers)


def _key_params(event: KeyPress) -> Json:
    key, shortcut = event.key, (event.modifiers & _MODIFIER_BITS.keys()) - {"Shift"}
    text = key.text if event.down and not shortcut else ""
    return {
        "type": "keyUp" if not event.down else "keyDown" if text else "rawKeyDown",
        "modifiers": _bits(event.modifiers),
        "key": key.key,
        "code": key.code,
        "location": key.location,
        "isKeypad": key.location == NUMPAD,
        "windowsVirtualKeyCode": key.key_code,
        "text": text,
        "unmodifiedText": text,
        "commands": [event.editing] if event.editing else [],
    }
