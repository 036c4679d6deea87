"""Uses one control, and follows what that sets in motion."""

import math
from collections.abc import Iterator
from itertools import pairwise

from msgspec import convert, structs

from trace_ui.checks.no_jump import moved_px
from trace_ui.errors import ReplayError
from trace_ui.explore.inference.components import Motion, reachable
from trace_ui.explore.inference.triggers import Trigger
from trace_ui.explore.naming import Way
from trace_ui.explore.session import Playing, Session
from trace_ui.recording.model import FRAME_MS, Match, frame_ms, frames_in
from trace_ui.recording.rest import last_input
from trace_ui.scenario.actions import Action, Click, Hover, Move, Wait

# Longer than the hover delays and the transitions of common libraries.
REACTION_MS = 1200
# A page that has had nothing under way for this long has finished reacting.
_CALM_MS = 100
TRIGGER = "trace-probe-trigger"


class CoveredError(ReplayError):
    """The trigger could not be reached."""


def settle(session: Session, limit_ms: float = REACTION_MS, stride_ms: float = _CALM_MS) -> Iterator[Wait]:
    """Waits, until the page has done all that the last input started. A delay is passed in one."""
    recording = session.recording
    cause, calm_ms = last_input(recording, len(recording.samples) + 1), 0.0
    end_ms = frame_ms(len(recording.samples) - 1) + limit_ms
    while (now_ms := frame_ms(len(recording.samples) - 1)) < end_ms - 1:
        sample = recording.samples[-1]
        due_ms = min((one.due_ms for one in sample.pending if one.action >= cause), default=math.inf)
        moving = sample.fresh_animation or sample.awaits_frame
        if moving or due_ms <= end_ms:
            calm_ms = 0
        elif calm_ms >= _CALM_MS:
            return
        idle_ms = due_ms - now_ms - FRAME_MS if due_ms <= end_ms and not moving else 0
        wait_ms = frame_ms(frames_in(max(stride_ms, idle_ms)))
        calm_ms += 0 if moving or due_ms <= end_ms else wait_ms
        yield Wait(ms=wait_ms)


def leaving(session: Session) -> Move:
    """To a place where nothing reacts to the pointer."""
    x, y = session.recording.samples[-1].pointer or (0, 0)
    return Move(**(session.ask("quietPoint", {"x": x, "y": y}) or {"x": 0, "y": 0}), ms=100)


class Hand:
    """On one trigger, which the page knows as TRIGGER."""

    def __init__(self, session: Session, trigger: Trigger) -> None:
        self.session = session
        self._aim_at(trigger.way)

    def _aim_at(self, way: Way) -> None:
        self.session.ask("nameTarget", TRIGGER, way.locator)
        self._nth = way.nth

    def _aimed(self, kind: type[Click | Hover]) -> Action:
        return kind(target=TRIGGER, nth=self._nth)

    def _rest_after(self, action: Action) -> Playing[None]:
        yield from self._do(action)
        yield from settle(self.session)

    def _do(self, action: Action) -> Playing[None]:
        yield action
        if problem := self.session.recording.actions[-1].problem:
            raise CoveredError(problem.replace(f'"{TRIGGER}"', "It"))

    def look(self, way: Way) -> Match | None:
        return self._look_at_both(way)[0]

    def _look_at_both(self, way: Way) -> tuple[Match | None, Match | None]:
        """The panel if it is visible, and the trigger."""
        seen = self.session.ask("look", way.locator, TRIGGER, self._nth) or (None, None)
        return convert(seen, tuple[Match | None, Match | None])

    def _with_lasting_name(self, trigger: Trigger) -> Trigger:
        """A trigger whose label goes from "Show" to "Hide" needs a locator that finds it in both states."""
        lasting = [way for way in trigger.ways if self.session.ask("findsAimed", way.locator, way.nth)]
        if not lasting or lasting[0].nth != trigger.way.nth:
            return trigger
        self._aim_at(lasting[0])
        return structs.replace(trigger, ways=tuple(lasting))

    def _watch(self, action: Action, way: Way) -> Playing[Motion]:
        """Do it, and follow the panel frame by frame."""
        samples, looks, frames, blocked = self.session.recording.samples, [self.look(way)], [0], 0
        yield action
        began = len(samples) - 1
        for wait in settle(self.session, stride_ms=FRAME_MS):
            panel, trigger = self._look_at_both(way)
            looks.append(panel)
            frames.append(len(samples) - began)
            yield wait
            blocked = blocked if reachable(trigger) else len(samples) - began - 1
        poses = [look and (look.rect, look.shown, look.opacity, look.animating) for look in looks]
        changes = [frame for frame, (old, new) in zip(frames[1:], pairwise(poses), strict=True) if old != new] or [0]
        step_px = max((moved_px(one.rect, other.rect) for one, other in pairwise(looks) if one and other), default=0)
        first = next(filter(None, looks), None)
        return Motion(frame_ms(changes[0]), frame_ms(changes[-1]), first, frame_ms(blocked + 1), step_px)
