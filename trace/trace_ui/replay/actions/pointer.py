"""The actions of the mouse and the finger. The frame after the last event is the caller's to step."""

import math
from itertools import accumulate, pairwise

from trace_ui.driver.input import Point
from trace_ui.recording.model import frames_in
from trace_ui.replay.actions.attempt import Aim, Attempt
from trace_ui.replay.clock.realms import Realm
from trace_ui.scenario import actions as kinds

# Libraries take a press for a drag only after a few pixels.
_PICK_UP_PX = (6, 12)
# Until a finger has moved this far, the browser keeps its moves from the page, and times a long press on real time.
_TOUCH_SLOP_PX = 16


def point_at(attempt: Attempt, action: kinds.Pointed, aim: Aim) -> None:
    assert aim.point
    devices = attempt.devices
    with devices.holding(action.modifiers, attempt.index):
        match action:
            case kinds.Hover():
                _take_mouse(attempt)
                move(attempt, [aim.point], action.ms)
                _judge_landing(attempt, aim, pressed=False)
            case kinds.Tap():
                attempt.begin_input()
                devices.tap(aim.point, aim.realm)
                _judge_landing(attempt, aim, pressed=True)
            case kinds.Swipe():
                _swipe(attempt, action, aim)
            case kinds.Pressed():
                _travel(attempt, [aim.point], 0)
                devices.down(action.button)
                _judge_landing(attempt, aim, pressed=True)
                if isinstance(action, kinds.Drag):
                    _drag(attempt, action, aim)
                devices.up()
                if isinstance(action, kinds.DoubleClick):
                    devices.down(action.button, 2)
                    devices.up(2)
            case _:
                raise NotImplementedError(action)


def move(attempt: Attempt, stops: list[Point], ms: float) -> None:
    """A real pointer also moves on after it has left something. A tooltip with a safe area waits for that."""
    jumps = attempt.devices.pointer not in (None, stops[-1]) and len(stops) == 1 and frames_in(ms) <= 1
    _travel(attempt, stops, ms)
    if jumps:
        attempt.devices.move(stops[-1])


def scroll(attempt: Attempt, action: kinds.Scroll) -> None:
    devices, pointer = attempt.devices, attempt.devices.pointer
    if action.target is None:
        found = attempt.realms.ask(attempt.realms.top, "wheelPoint", pointer and {"x": pointer[0], "y": pointer[1]})
        point = (found["x"], found["y"]) if found else (0, 0)
    elif (aim := attempt.aim(action.target, action.nth, on_screen=True)) and aim.point:
        point = aim.point
    else:
        return
    with devices.holding(action.modifiers, attempt.index):
        if point == pointer:
            attempt.begin_input()
        else:
            _travel(attempt, [point], 0)
        devices.wheel(action.dx, action.dy)


def _judge_landing(attempt: Attempt, aim: Aim, *, pressed: bool) -> None:
    assert aim.point
    host = aim.host or {"x": 0, "y": 0, "scale": 1}
    local = {"x": (aim.point[0] - host["x"]) / host["scale"], "y": (aim.point[1] - host["y"]) / host["scale"]}
    # A document that is gone was left because of the input.
    if landing := attempt.ask(aim, "landing", aim.name, local, pressed):
        remedy = 'If that is only for a moment, put a "wait-for" with "state": "clickable" before it.'
        problem = f'"{aim.name}" was covered, so the input landed on {landing["on"]}. {remedy}'
        attempt.note_landing(aim, landing, problem)


def _take_mouse(attempt: Attempt) -> None:
    """A real pointer moves before it arrives anywhere. Pages that tell mouse from keyboard users rely on that."""
    if not attempt.devices.moved_last:
        attempt.begin_input()
        view = attempt.sample.view
        attempt.devices.move(attempt.devices.pointer or (view.width - 1, view.height - 1))


def _travel(attempt: Attempt, stops: list[Point], ms: float, drag_from: Realm | None = None) -> None:
    """Move through the stops at an even speed."""
    path = [attempt.devices.pointer or stops[0], *stops]
    count = frames_in(ms)
    points = [_along(path, step / count) for step in range(1, count + 1)] if count else stops
    for index, point in enumerate(points):
        if index and count:
            attempt.recorder.step()
        attempt.begin_input()
        attempt.devices.move(point)
        attempt.recorder.pointer = point
        if drag_from:
            attempt.devices.follow_native_drag(drag_from)


def _drag(attempt: Attempt, action: kinds.Drag, aim: Aim) -> None:
    assert aim.point
    x, y = aim.point
    if action.to is None:
        # Libraries begin a drag at the first move and follow it from the second.
        stops = [(x + action.dx * part, y + action.dy * part) for part in (0.5, 1)]
        _travel(attempt, stops, action.ms if frames_in(action.ms) > 1 else 0, aim.realm)
        return

    def carry(point: Point, ms: float = 0) -> None:
        _travel(attempt, [point], ms, aim.realm)
        attempt.recorder.step()

    inwards = 1 if x < attempt.sample.width / 2 else -1
    for px in _PICK_UP_PX:
        carry((x + px * inwards, y))
    # The place to drop on may only be there during the drag.
    if (zone := attempt.find(action.to, action.to_nth, on_screen=True)) and zone.point:
        if zone.realm.window is not aim.realm.window:
            attempt.fail("covered", f'"{action.to}" is in another window than "{aim.name}".')
            return
        x, y = zone.point[0] + action.dx, zone.point[1] + action.dy
        carry((x - inwards, y), action.ms)
        carry((x, y))
        attempt.recorder.step(frames_in(kinds.DROP_PAUSE_MS))
    else:
        # The page has had input, which "missing" would deny.
        attempt.outcome = "covered"
    attempt.begin_input()


def _swipe(attempt: Attempt, action: kinds.Swipe, aim: Aim) -> None:
    assert aim.point
    devices, path = attempt.devices, [aim.point, (aim.point[0] + action.dx, aim.point[1] + action.dy)]
    count, length = max(frames_in(action.ms), 2), max(math.dist(*path), 1)
    attempt.begin_input()
    devices.touch("start", aim.point)
    for step in range(1, count + 1):
        if step > 1:
            attempt.recorder.step()
            attempt.begin_input()
        devices.touch("move", _along(path, max(step / count, _TOUCH_SLOP_PX / length)), 1)
    _judge_landing(attempt, aim, pressed=True)
    devices.lift_at_rest(path[-1])


def _along(path: list[Point], part: float) -> Point:
    """The point at that part of the path's length."""
    ends = list(accumulate(math.dist(start, end) for start, end in pairwise(path)))
    wanted = part * ends[-1]
    for (start, end), reached in zip(pairwise(path), ends, strict=True):
        if reached > wanted:
            back = (reached - wanted) / math.dist(start, end)
            return round(end[0] + (start[0] - end[0]) * back, 2), round(end[1] + (start[1] - end[1]) * back, 2)
    return path[-1]
