"""Does a scenario's actions, and logs how each went."""

import math
import time
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Literal

from trace_ui.driver.input import Point
from trace_ui.driver.protocol import Driver, Json
from trace_ui.errors import ReplayError, did_you_mean
from trace_ui.recording.model import ActionRecord, Keystroke, frames_in
from trace_ui.replay.actions.devices import Devices
from trace_ui.replay.clock.realms import Realm
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.recorder import Recorder
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.targets import Targets
from trace_ui.scenario import actions as kinds
from trace_ui.scenario.actions import Action
from trace_ui.scenario.keys import KEYS

AWAIT_TARGET_MS = 5000
# A page that has not drawn since it loaded takes a new size only after a frame.
_RESIZE_NUDGE_S = 0.5


@dataclass
class _Attempt:
    """An action under way."""

    index: int
    frame: int
    outcome: Literal["done", "missing", "covered", "disabled"] = "done"
    problem: str | None = None
    element: int | None = None
    point: Point | None = None
    scrolled: bool = False
    keystrokes: list[Keystroke] = field(default_factory=list)


@dataclass(frozen=True)
class _Aim:
    name: str
    realm: Realm
    host: Json | None
    point: Point | None


class Performer:
    def __init__(
        self, driver: Driver, stepper: Stepper, recorder: Recorder, targets: Targets, secrets: Secrets
    ) -> None:
        self.passwords: list[str] = []
        """Text of the scenario's own that went into a password field."""
        self.secret_actions: set[int] = set()
        """The actions whose keystrokes spell out a secret."""
        self._driver = driver
        self._stepper = stepper
        self._realms = stepper.realms
        self._recorder = recorder
        self._targets = targets
        self._secrets = secrets
        self._devices = Devices(stepper)
        self._attempt = _Attempt(0, 0)

    def perform(self, action: Action, index: int) -> ActionRecord:
        """`index` is the action that the page's timers and requests are put down to."""
        attempt = self._attempt = _Attempt(index, self._recorder.frame)
        match action:
            case kinds.Wait():
                self._recorder.step(frames_in(action.ms))
            case kinds.Checkpoint():
                if self._recorder.film:
                    self._recorder.film.take_layout()
                self._recorder.step()
            case kinds.WaitFor():
                self._wait_for(action)
            case kinds.Press():
                self._devices.begin(index)
                self._devices.press(action.key)
                self._note_keystroke()
                self._recorder.step()
            case kinds.Move():
                self._point([(point.x, point.y) for point in (*action.via, action)], action.ms)
                self._recorder.step()
            case kinds.Resize():
                self._resize(action)
            case kinds.Scroll():
                self._scroll(action)
            case _:
                at = action.at if isinstance(action, kinds.Pointed) else None
                if aim := self._aim(action.target, action.nth, at, on_screen=isinstance(action, kinds.Pointed)):
                    self._act_on(action, aim)
        return ActionRecord(
            kind=action.kind,
            frame=attempt.frame,
            end_frame=self._recorder.frame,
            outcome=attempt.outcome,
            problem=None if getattr(action, "may_miss", False) else attempt.problem,
            element=attempt.element,
            point=attempt.point,
            scrolled=attempt.scrolled,
            keystrokes=tuple(attempt.keystrokes),
        )

    def _act_on(self, action: kinds.Aimed, aim: _Aim) -> None:
        if isinstance(action, kinds.Type):
            self._type(action, aim)
            return
        if isinstance(action, kinds.Focus):
            self._focus(aim, to_type=False)
        elif isinstance(action, kinds.Tap):
            assert aim.point
            self._devices.begin(self._attempt.index)
            self._devices.tap(aim.point, aim.realm)
            self._judge_landing(aim, pressed=True)
        else:
            assert aim.point
            if isinstance(action, kinds.Hover):
                self._take_mouse()
                self._point([aim.point], action.ms)
            else:
                self._travel([aim.point], 0)
                self._devices.down()
            self._judge_landing(aim, pressed=not isinstance(action, kinds.Hover))
            if isinstance(action, kinds.Drag):
                self._drag(action, aim)
            elif not isinstance(action, kinds.Hover):
                self._devices.up()
            if isinstance(action, kinds.DoubleClick):
                self._devices.down(2)
                self._devices.up(2)
        self._recorder.step()

    def _aim(self, name: str, nth: int, at: kinds.Point | None = None, *, on_screen: bool) -> _Aim | None:
        """Wait for the target to be rendered and, if input must reach it by position, for part of it to show."""
        attempt, samples = self._attempt, self._recorder.recording.samples
        found = None
        for waited in range(frames_in(AWAIT_TARGET_MS) + 1):
            if waited:
                self._recorder.step()
            if (waited == 0 or samples[-1] is not samples[-2]) and (home := self._targets.home(name)):
                found = self._realms.ask(home[0], "aim", name, nth, home[1], at and at.as_written())
                attempt.scrolled |= bool(found and found["scrolled"])
                if found and (found["point"] or not on_screen):
                    assert home[0].window
                    self._realms.bring_to_front(home[0].window)
                    attempt.frame = self._recorder.frame
                    attempt.element = self._targets.element_id(home[0], found["id"])
                    attempt.point = found["point"] and (round(found["point"]["x"], 2), round(found["point"]["y"], 2))
                    return _Aim(name, *home, attempt.point)
        self._missing(name, nth, "stayed out of view" if found else "stayed hidden")
        return None

    def _wait_for(self, action: kinds.WaitFor) -> None:
        for _ in range(frames_in(AWAIT_TARGET_MS) + 1):
            matches = self._recorder.recording.samples[-1].targets[action.target]
            seen = sum(match.visible or (match.in_scroll_reach and match.opacity > 0.01) for match in matches)
            self._attempt.frame = self._recorder.frame
            self._recorder.step()
            if seen > action.nth:
                return
        self._missing(action.target, action.nth, "stayed hidden")

    def _missing(self, name: str, nth: int, how: str) -> None:
        targets = self._recorder.recording.samples[-1].targets
        count = len(targets.get(name, ()))
        within = f"for {AWAIT_TARGET_MS // 1000} s"
        if count == 0:
            hint = did_you_mean(name, (other for other, matches in targets.items() if matches))
            problem = f'"{name}" matched nothing {within}.{hint}'
        elif count <= nth:
            problem = f'"{name}" had no match number {nth} {within}: it has {count}, counted from 0.'
        else:
            problem = f'"{name}" {how} {within}.'
        self._attempt.outcome, self._attempt.problem = "missing", problem

    def _judge_landing(self, aim: _Aim, *, pressed: bool) -> None:
        assert aim.point
        host = aim.host or {"x": 0, "y": 0, "scale": 1}
        local = {"x": (aim.point[0] - host["x"]) / host["scale"], "y": (aim.point[1] - host["y"]) / host["scale"]}
        # A document that is gone was left because of the input.
        if landing := self._realms.ask(aim.realm, "landing", aim.name, local, pressed):
            self._note_landing(aim, landing, f'"{aim.name}" was covered, so the input landed on {landing["on"]}.')

    def _note_landing(self, aim: _Aim, landing: Json, problem: str) -> None:
        if not landing["landed"]:
            self._attempt.outcome, self._attempt.problem = "covered", problem
        elif landing["disabled"]:
            self._attempt.outcome = "disabled"
            self._attempt.problem = (
                f'"{aim.name}" was disabled. Wait until it is enabled, or allow for it with "mayMiss".'
            )

    def _focus(self, aim: _Aim, *, to_type: bool) -> bool:
        self._devices.begin(self._attempt.index)
        if landing := self._realms.ask(aim.realm, "focusAimed", to_type):
            self._note_landing(aim, landing, f'"{aim.name}" did not take the focus, which is on {landing["on"]}.')
        self._stepper.settle()
        return self._attempt.outcome == "done"

    def _type(self, action: kinds.Type, aim: _Aim) -> None:
        text = self._secrets.resolve(action.text).replace("\r\n", "\n")
        if not self._focus(aim, to_type=True):
            self._recorder.step()
            return
        password = (self._focused_field() or {}).get("secret")
        if password and isinstance(action.text, str) and text not in self.passwords:
            self.passwords.append(action.text)
        if password or not isinstance(action.text, str):
            self._secrets.add_typed(text)
            self.secret_actions.add(self._attempt.index)
        for character in text:
            self._devices.begin(self._attempt.index)
            if character in KEYS:
                self._devices.press(character)
            else:
                self._devices.insert(character)
            self._note_keystroke()
            self._recorder.step(frames_in(action.delay_ms))
        if not (text and action.delay_ms):
            self._recorder.step()

    def _focused_field(self) -> Json | None:
        documents = (realm for realm in self._realms.documents if realm.window is self._realms.windows[-1])
        return next(filter(None, (self._realms.ask(realm, "focusedField") for realm in documents)), None)

    def _note_keystroke(self) -> None:
        if focused := self._focused_field():
            self._attempt.keystrokes.append(Keystroke(self._recorder.frame, focused["text"]))
            if focused["secret"] or self._secrets.hide(focused["text"]) != focused["text"]:
                self.secret_actions.add(self._attempt.index)

    def _take_mouse(self) -> None:
        """A real pointer moves before it arrives anywhere. Pages that tell mouse from keyboard users rely on that."""
        if not self._devices.moved_last:
            screen = self._recorder.recording.samples[-1]
            self._devices.begin(self._attempt.index)
            self._devices.move(self._devices.pointer or (screen.width - 1, screen.height - 1))

    def _point(self, stops: list[Point], ms: float) -> None:
        """A real pointer also moves on after it has left something. A tooltip with a safe area waits for that."""
        jumps = self._devices.pointer not in (None, stops[-1]) and len(stops) == 1 and frames_in(ms) <= 1
        self._travel(stops, ms)
        if jumps:
            self._devices.move(stops[-1])

    def _travel(self, stops: list[Point], ms: float, drag_from: Realm | None = None) -> None:
        """Move through the stops at an even speed. The frame after the last move is the caller's to step."""
        path = [self._devices.pointer or stops[0], *stops]
        count = frames_in(ms)
        points = [_along(path, step / count) for step in range(1, count + 1)] if count else stops
        for index, point in enumerate(points):
            if index and count:
                self._recorder.step()
            self._devices.begin(self._attempt.index)
            self._devices.move(point)
            self._recorder.pointer = point
            if drag_from:
                self._devices.follow_native_drag(drag_from)

    def _drag(self, action: kinds.Drag, aim: _Aim) -> None:
        assert aim.point
        x, y = aim.point
        # Libraries begin a drag at the first move and follow it from the second.
        stops = [(x + action.dx * part, y + action.dy * part) for part in (0.5, 1)]
        self._travel(stops, action.ms if frames_in(action.ms) > 1 else 0, aim.realm)
        self._devices.up()

    def _scroll(self, action: kinds.Scroll) -> None:
        if action.target is None:
            pointer = self._devices.pointer
            found = self._realms.ask(self._realms.top, "wheelPoint", pointer and {"x": pointer[0], "y": pointer[1]})
            point = (found["x"], found["y"]) if found else (0, 0)
        elif (aim := self._aim(action.target, action.nth, on_screen=True)) and aim.point:
            point = aim.point
        else:
            return
        if point == self._devices.pointer:
            self._devices.begin(self._attempt.index)
        else:
            self._travel([point], 0)
        self._devices.wheel(action.dx, action.dy)
        self._recorder.step()

    def _resize(self, action: kinds.Resize) -> None:
        self._devices.begin(self._attempt.index)
        wanted = action.width, action.height
        for window in self._realms.windows:
            window.resize(*wanted)
            began_s = time.monotonic()
            while math.dist(self._realms.ask(self._realms.top_of(window), "size") or wanted, wanted) >= 1:
                waited_s = time.monotonic() - began_s
                if waited_s > self._driver.patience_s:
                    raise ReplayError(f"The browser did not take the size {action.width} x {action.height}.")
                if waited_s > _RESIZE_NUDGE_S:
                    self._stepper.frames.extra_frame(window)
                time.sleep(0.001)
        self._stepper.draw_next_frame()
        self._recorder.step()


def _along(path: list[Point], part: float) -> Point:
    """The point at that part of the path's length."""
    ends = list(accumulate(math.dist(start, end) for start, end in pairwise(path)))
    wanted = part * ends[-1]
    for (start, end), reached in zip(pairwise(path), ends, strict=True):
        if reached > wanted:
            back = (reached - wanted) / math.dist(start, end)
            return round(end[0] + (start[0] - end[0]) * back, 2), round(end[1] + (start[1] - end[1]) * back, 2)
    return path[-1]
