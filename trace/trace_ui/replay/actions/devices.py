"""The user's mouse, touch screen and keyboard, in the front window."""

from functools import partial

from trace_ui.driver.input import Input, Insertion, KeyPress, Mouse, Point, Touch, Wheel
from trace_ui.replay.clock.realms import Realm
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.scenario.keys import parse_chord


class Devices:
    """After each event, the page does what it can with no time passing, as it would between a user's movements."""

    def __init__(self, stepper: Stepper) -> None:
        self.pointer: Point | None = None
        self.moved_last = False
        """The pointer has moved since the last key."""
        self._stepper = stepper
        self._window = stepper.realms.windows[-1]
        self._pressed = self._dragging = False

    def begin(self, action: int) -> None:
        """Call before each burst of input. All of it goes to one window, even if it opens or closes one."""
        self._window = self._stepper.realms.windows[-1]
        self._stepper.begin_input(action)

    def move(self, point: Point) -> None:
        self.pointer, self.moved_last = point, True
        self._send(Mouse("move", point, "left" if self._pressed else None))

    def down(self, clicks: int = 1) -> None:
        assert self.pointer, "the pointer moves before it presses"
        self._pressed = True
        self._send(Mouse("down", self.pointer, "left", clicks))

    def up(self, clicks: int = 1) -> None:
        assert self.pointer
        if self._dragging:
            self.move(self.pointer)
        self._pressed = self._dragging = False
        self._send(Mouse("up", self.pointer, "left", clicks))

    def follow_native_drag(self, source: Realm) -> None:
        """Once the page has begun HTML drag and drop, the browser sends drag events instead of mouse events."""
        if not self._dragging and self._stepper.realms.ask(source, "dragging") and self._window.follow_drag():
            assert self.pointer
            self._dragging = True
            self.move(self.pointer)

    def wheel(self, dx: float, dy: float) -> None:
        assert self.pointer
        self._send(Wheel(self.pointer, dx, dy))

    def tap(self, point: Point, realm: Realm) -> None:
        self._send(Touch("start", point, self._stepper.now_ms))
        self._send(Touch("end", point, self._stepper.now_ms + 1))
        self._stepper.realms.ask(realm, "tapDone")
        self._stepper.settle()

    def press(self, chord: str) -> None:
        keys, self.moved_last = parse_chord(chord), False
        for count, key in enumerate(keys, 1):
            self._send(KeyPress(key, True, frozenset(one.key for one in keys[:count])))
        for count, key in reversed(list(enumerate(keys))):
            self._send(KeyPress(key, False, frozenset(one.key for one in keys[:count])))

    def insert(self, text: str) -> None:
        self._send(Insertion(text))

    def _send(self, event: Input) -> None:
        self._window.send(event, partial(self._stepper.frames.extra_frame, self._window))
        self._stepper.settle()
