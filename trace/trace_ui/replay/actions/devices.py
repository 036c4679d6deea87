"""Real browser input: the mouse, the wheel, the touch screen and the keyboard."""

import time

from trace_ui.driver.chromium.connection import Json
from trace_ui.driver.chromium.tab import Tab
from trace_ui.replay.clock.realms import Realm
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.scenario.keys import Key, parse_chord

Point = tuple[float, float]

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
# On macOS the system, not the browser, turns keys into editing commands. Naming them gives one behaviour everywhere.
_EDITING = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo", "y": "redo"}
_UNBUFFERED_LIMIT_S = 3


class Devices:
    """After each event, the page does what it can with no time passing, as it would between a user's movements."""

    def __init__(self, tab: Tab, stepper: Stepper) -> None:
        self.pointer: Point | None = None
        self.moved_last = False
        """The pointer has moved since the last key."""
        self._tab = tab
        self._stepper = stepper
        self._pressed = False
        self._drag_data: Json | None = None
        self._dragging = False
        self._began_s = time.time()
        tab.on("Input.dragIntercepted", self._drag_began)
        tab.post("Input.setInterceptDrags", enabled=True)
        tab.post("Page.setInterceptFileChooserDialog", enabled=True)
        # With the overlay on, the browser delivers pointer moves at once, instead of with the next real frame.
        tab.post("DOM.enable")
        tab.post("Overlay.enable")

    def move(self, point: Point) -> None:
        self.pointer, self.moved_last = point, True
        if self._dragging:
            self._drag("dragOver")
        else:
            self._mouse("mouseMoved", button="left" if self._pressed else "none")

    def down(self, count: int = 1) -> None:
        self._pressed = True
        self._mouse("mousePressed", button="left", clickCount=count)

    def up(self, count: int = 1) -> None:
        self._pressed = False
        if self._dragging:
            self._drag("dragOver")
            self._drag("drop")
            self._dragging, self._drag_data = False, None
        else:
            self._mouse("mouseReleased", button="left", clickCount=count)

    def follow_native_drag(self, source: Realm) -> None:
        """Once the page has begun HTML drag and drop, the browser sends drag events instead of mouse events."""
        if not self._dragging and self._stepper.realms.ask(source, "dragging"):
            self._dragging = self._tab.until(lambda: self._drag_data, _UNBUFFERED_LIMIT_S)
            if self._dragging:
                self._drag("dragEnter")

    def wheel(self, dx: float, dy: float) -> None:
        self._mouse("mouseWheel", deltaX=dx, deltaY=dy)

    def tap(self, point: Point, realm: Realm) -> None:
        # The browser counts double taps by these times.
        seconds = self._began_s + self._stepper.now_ms / 1000
        touches = [dict(zip("xy", self._in_window(point), strict=True))]
        self._dispatch("Input.dispatchTouchEvent", type="touchStart", touchPoints=touches, timestamp=seconds)
        self._dispatch("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[], timestamp=seconds + 0.001)
        self._stepper.realms.ask(realm, "tapDone")
        self._stepper.settle()

    def press(self, chord: str) -> None:
        keys, self.moved_last = parse_chord(chord), False
        for count, key in enumerate(keys, 1):
            self._key(key, keys[:count], down=True)
        for count, key in reversed(list(enumerate(keys))):
            self._key(key, keys[:count], down=False)

    def _key(self, key: Key, held: list[Key], *, down: bool) -> None:
        modifiers = sum({_MODIFIER_BITS.get(one.key, 0) for one in held})
        shortcut = modifiers & ~_MODIFIER_BITS["Shift"]
        text = key.text if down and not shortcut else ""
        editing = down and shortcut in (_MODIFIER_BITS["Control"], _MODIFIER_BITS["Meta"]) and key.key in _EDITING
        self._dispatch(
            "Input.dispatchKeyEvent",
            type="keyUp" if not down else "keyDown" if text else "rawKeyDown",
            modifiers=modifiers,
            key=key.key,
            code=key.code,
            windowsVirtualKeyCode=key.key_code,
            text=text,
            unmodifiedText=text,
            commands=[_EDITING[key.key]] if editing else [],
        )

    def insert(self, text: str) -> None:
        """Text that no key of a US keyboard types, as an input method would enter it."""
        self._dispatch("Input.insertText", text=text)

    def _mouse(self, kind: str, **params: object) -> None:
        assert self.pointer, "the pointer moves before it presses"
        x, y = self._in_window(self.pointer)
        self._dispatch("Input.dispatchMouseEvent", type=kind, x=x, y=y, buttons=int(self._pressed), **params)

    def _drag(self, kind: str) -> None:
        assert self.pointer
        x, y = self._in_window(self.pointer)
        self._dispatch("Input.dispatchDragEvent", type=kind, x=x, y=y, data=self._drag_data)

    def _in_window(self, point: Point) -> Point:
        return point[0] * self._tab.scale, point[1] * self._tab.scale

    def _dispatch(self, method: str, **params: object) -> None:
        tab = self._tab
        call = tab.send(method, **params)
        # The compositor takes the wheel and touches, and only in frames.
        framed = params.get("type") in ("mouseWheel", "touchStart", "touchEnd")
        deadline = time.monotonic() + tab.patience_s
        limit_s = 0.002 if framed else _UNBUFFERED_LIMIT_S
        while not tab.until(lambda: tab.connection.answered(call), limit_s) and time.monotonic() < deadline:
            self._stepper.real_frame()
        tab.result(call)
        if framed:
            self._stepper.real_frame()
            self._stepper.real_frame()
        self._stepper.settle()

    def _drag_began(self, params: Json, _session: str) -> None:
        self._drag_data = params["data"]
