"""The user's mouse, touch screen and keyboard, in the front window."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Literal

from trace_ui.driver.input import Input, Insertion, KeyPress, Mouse, Point, Touch, Wheel
from trace_ui.replay.clock.realms import Realm
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.scenario.actions import Button
from trace_ui.scenario.keys import KEYS, Key, parse_chord

# A finger that has rested this long before it lifts starts no fling, which the browser would run on real time.
_REST_MS = 500


class Devices:
    """After each event, the page does what it can with no time passing, as it would between a user's movements."""

    def __init__(self, stepper: Stepper) -> None:
        self.pointer: Point | None = None
        self.moved_last = False
        """The pointer has moved since the last key."""
        self._stepper = stepper
        self._window = stepper.realms.windows[-1]
        self._pressed: Button | None = None
        self._dragging = False
        self._modifiers: frozenset[str] = frozenset()
        self._rested_ms = 0

    def begin(self, action: int) -> None:
        """Call before each burst of input. All of it goes to one window, even if it opens or closes one."""
        self._window = self._stepper.realms.windows[-1]
        self._stepper.begin_input(action)

    def move(self, point: Point) -> None:
        self.pointer, self.moved_last = point, True
        self._send(Mouse("move", point, self._pressed, 0, self._modifiers))

    def down(self, button: Button = "left", clicks: int = 1) -> None:
        assert self.pointer, "the pointer moves before it presses"
        self._pressed = button
        self._send(Mouse("down", self.pointer, button, clicks, self._modifiers))

    def up(self, clicks: int = 1) -> None:
        assert self.pointer
        if self._dragging:
            self.move(self.pointer)
        button, self._pressed, self._dragging = self._pressed, None, False
        self._send(Mouse("up", self.pointer, button, clicks, self._modifiers))

    def follow_native_drag(self, source: Realm) -> None:
        """Once the page has begun HTML drag and drop, the browser sends drag events instead of mouse events."""
        if not self._dragging and self._stepper.realms.ask(source, "dragging") and self._window.follow_drag():
            assert self.pointer
            self._dragging = True
            self.move(self.pointer)

    def wheel(self, dx: float, dy: float) -> None:
        assert self.pointer
        self._send(Wheel(self.pointer, dx, dy, self._modifiers))

    def touch(self, kind: Literal["start", "move", "end"], point: Point, later_ms: float = 0) -> None:
        self._send(Touch(kind, point, self._stepper.now_ms + self._rested_ms + later_ms, self._modifiers))

    def lift_at_rest(self, point: Point) -> None:
        """Only the browser is told of the rest. For the page, no time passes."""
        self._rested_ms += _REST_MS
        self.touch("end", point)

    def tap(self, point: Point, realm: Realm) -> None:
        self.touch("start", point)
        self.touch("end", point, 1)
        self._stepper.realms.ask(realm, "tapDone")
        self._stepper.settle_input()

    def press(self, chord: str) -> None:
        self.moved_last = False
        with self._holding(parse_chord(chord)):
            pass

    def key_down(self, name: str) -> None:
        """With no release, for a key that the page does not hear."""
        self._send(KeyPress(KEYS[name], True, frozenset()))

    @contextmanager
    def holding(self, modifiers: Sequence[str], action: int) -> Iterator[None]:
        if modifiers:
            self.begin(action)
        with self._holding(list(dict.fromkeys(KEYS[name] for name in modifiers))):
            yield

    def insert(self, text: str) -> None:
        self._send(Insertion(text))

    @contextmanager
    def _holding(self, keys: Sequence[Key]) -> Iterator[None]:
        for count, key in enumerate(keys, 1):
            self._modifiers = frozenset(one.key for one in keys[:count])
            self._send(KeyPress(key, True, self._modifiers))
        yield
        for count, key in reversed(list(enumerate(keys))):
            self._modifiers = frozenset(one.key for one in keys[:count])
            self._send(KeyPress(key, False, self._modifiers))

    def _send(self, event: Input) -> None:
        # Tasks that wait for the frame go first if a hand would take longer than that to make this event.
        match event:
            case Mouse(kind="move") | KeyPress(down=False):
                pass
            case _:
                self._stepper.run_held_tasks()
        self._window.send(event, partial(self._stepper.frames.extra_frame, self._window))
        self._stepper.settle_input()
