"""What the user sees of a target in each frame, and the state that this amounts to."""

from collections.abc import Iterator
from typing import NamedTuple

from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, Recording, Sample
from trace_ui.recording.motion import runs, view_moved
from trace_ui.recording.rest import LOAD, is_input, last_input

OPEN = "open"
CLOSED = "closed"
# A closed drawer waits no further than this beyond the edge of the screen.
PARKING_PX = 32


class View(NamedTuple):
    """A target's matches in one frame, by id."""

    visible: dict[int, Match]
    away: dict[int, Match]
    """Out of sight because of where the user is looking, rather than because the page hid it."""
    state: str | None
    """None if it is away, and may or may not have closed meanwhile."""

    def has(self, element: int) -> bool:
        return element in self.visible or element in self.away


class Appearance(NamedTuple):
    """One element, from the frame in which it first shows for as long as it is visible or away."""

    element: int
    frames: range


def clipped(match: Match) -> bool:
    """Painted, but nothing of it is left after clipping."""
    return (
        match.rendered and match.shown is None and match.opacity > 0.01 and min(match.rect.width, match.rect.height) > 0
    )


def margin_px(rect: Rect, sample: Sample) -> float:
    """The room between it and the nearest edge. Below 0, it sticks out."""
    return min(rect.x, rect.y, sample.view.width - rect.right, sample.view.height - rect.bottom)


def beyond_px(rect: Rect, sample: Sample) -> float:
    """How far its nearest side is off screen. Below 0, some of it is on screen."""
    return max(-rect.right, -rect.bottom, rect.x - sample.view.width, rect.y - sample.view.height)


def holds_focus(match: Match) -> bool:
    """Many dialogs put the focus on a wrapper around their panel."""
    return match.has_focus or match.inside_focus


def ever_matched(recording: Recording, name: str) -> bool:
    return any(sample.targets.get(name) for _, sample in runs(recording))


def views(recording: Recording, name: str) -> list[View]:
    """One for each frame. Frames that share a sample share a view."""
    result: list[View] = []
    before: dict[int, Match] = {}
    # For each element that is away: how it looked when it was last known to be open, if it was.
    away: dict[int, Match | None] = {}
    tall = {one.id for _, sample in runs(recording) for one in sample.targets.get(name, ()) if one.rect.height > 8}

    def is_collapsed(match: Match) -> bool:
        """Down to its border, which stays."""
        return match.rect.height <= 1 and match.id in tall

    for frames, sample in runs(recording):
        now = {match.id: match for match in sample.targets.get(name, ())}
        standing = {element: match for element, match in now.items() if not is_collapsed(match)}
        away = dict(_away(recording, frames.start, standing, before, away))
        visible = {element: match for element, match in standing.items() if match.visible}
        view = View(visible, {element: now[element] for element in away}, _state(now, visible, away))
        result += [view] * len(frames)
        before = now
    return result


def appearances(seen: list[View]) -> list[Appearance]:
    """In the order in which they begin."""
    found: list[Appearance] = []
    since: dict[int, int] = {}
    for frame, view in enumerate(seen):
        if frame and view is seen[frame - 1]:
            continue
        found += [Appearance(gone, range(since.pop(gone), frame)) for gone in list(since) if not view.has(gone)]
        for element in (*view.visible, *view.away):
            since.setdefault(element, frame)
    found += [Appearance(element, range(first, len(seen))) for element, first in since.items()]
    return sorted(found, key=lambda appearance: appearance.frames.start)


def _away(
    recording: Recording, frame: int, now: dict[int, Match], before: dict[int, Match], away: dict[int, Match | None]
) -> Iterator[tuple[int, Match | None]]:
    """Tell what was scrolled away, or lies below the fold, from a drawer that closed by sliding out."""
    width = recording.samples[frame].view.width
    for element, match in now.items():
        if not clipped(match):
            continue
        earlier = before.get(element)
        in_flow = match.in_scroll_reach and match.rect.x < width and match.rect.right > 0
        if earlier and element in away:
            if match.in_scroll_reach or not earlier.in_scroll_reach:
                yield element, away[element]
        elif earlier and earlier.visible:
            own_motion = match.animating or earlier.animating
            if view_moved(recording, frame) or (not own_motion and (in_flow or _after_scroll(recording, frame))):
                yield element, earlier
        elif not (earlier and clipped(earlier)) or (in_flow and not earlier.in_scroll_reach):
            if in_flow:
                yield element, match if frame else None
            elif _scrolled_since_input(recording, frame):
                yield element, None


def _after_scroll(recording: Recording, frame: int) -> bool:
    action = last_input(recording, frame)
    return action != LOAD and recording.actions[action].kind in ("scroll", "swipe")


def _scrolled_since_input(recording: Recording, frame: int) -> bool:
    """Whether the page was scrolled after the last input that can open something, or before it if that was a key."""
    for index in range(last_input(recording, frame), LOAD, -1):
        action = recording.actions[index]
        if is_input(action) and action.effect != "moves-view":
            since = 0 if action.kind == "press" else min(action.frame + 1, frame)
            return recording.samples[frame].scrolls != recording.samples[since].scrolls
    return False


def _state(now: dict[int, Match], visible: dict[int, Match], away: dict[int, Match | None]) -> str | None:
    if visible:
        # During a hand-over between copies, the one that the user would point at speaks for the target.
        front = max(
            reversed(visible.values()), key=lambda match: (match.state != CLOSED, not match.inert, match.opacity)
        )
        return OPEN if front.state is None else front.state
    for element, known_open in away.items():
        match = now[element]
        if match.state is not None:
            return match.state
        return OPEN if known_open and match.in_scroll_reach and _same_place(match, known_open) else None
    stated = {match.state for match in now.values()}
    return CLOSED if len(stated) != 1 or (only := stated.pop()) is None else only


def _same_place(one: Match, other: Match) -> bool:
    """In the document, whatever has been scrolled."""
    dx = one.rect.x + one.scroll_x - other.rect.x - other.scroll_x
    dy = one.rect.y + one.scroll_y - other.rect.y - other.scroll_y
    return max(abs(dx), abs(dy)) < 1
