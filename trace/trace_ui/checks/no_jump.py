"""no-jump: while it stays visible, the target never moves far in one frame."""

from math import hypot

from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, Recording
from trace_ui.recording.motion import inputs_between, resting, runs, view_moved
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.scenario.requirements import NoJump


def describe(spec: NoJump) -> str:
    return f"{spec.target} never moves more than {spec.max_px:g} px in one frame"


def check(spec: NoJump, recording: Recording) -> Outcome:
    seen = _in_sight(recording, spec.target)
    violations: list[Violation] = []
    exercised = catching_up = False
    jumped_at = None
    for frame in range(1, len(seen)):
        # After a scroll or a resize, a popup may wait a moment before it snaps to its new place.
        effects = {recording.actions[index].effect for index in inputs_between(recording, frame - 1, frame)}
        if "moves-view" in effects or view_moved(recording, frame):
            catching_up = True
        elif catching_up and resting(recording, frame - 1, [spec.target]):
            catching_up = False
        if catching_up or _dragged(recording, frame) or (exercised and seen[frame] is seen[frame - 1]):
            continue
        moves = [(moved_px(a.rect, b.rect), a, b) for a, b in _pairs(seen[frame - 1], seen[frame])]
        if not moves:
            continue
        exercised = True
        distance, before, after = max(moves, key=lambda move: move[0])
        if distance > spec.max_px:
            if jumped_at != frame - 1:
                message = f"{spec.target} jumped {px(distance)} in one frame {at(frame)} (allowed {px(spec.max_px)})"
                violations.append(
                    violation(
                        recording, frame, "jump", message, offset_px=distance, rect=after.rect, expected=before.rect
                    )
                )
            jumped_at = frame
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} never stayed visible for two frames.")


def moved_px(before: Rect, after: Rect) -> float:
    """How far the whole box went. Growing or shrinking about a point inside it is no move."""

    def shared(one_side: float, other_side: float) -> float:
        return min(abs(one_side), abs(other_side)) if one_side * other_side > 0 else 0

    return hypot(
        shared(after.x - before.x, after.right - before.right), shared(after.y - before.y, after.bottom - before.bottom)
    )


def _in_sight(recording: Recording, name: str) -> list[dict[int, Match]]:
    """For each frame, by id. A carousel's track is seen through its slides long after its own box has left."""
    seen: list[dict[int, Match]] = []
    for frames, sample in runs(recording):
        seen += [{match.id: match for match in sample.targets.get(name, ()) if match.visible or match.spills}] * len(
            frames
        )
    return seen


def _pairs(before: dict[int, Match], after: dict[int, Match]) -> list[tuple[Match, Match]]:
    """The same elements in both frames. A lone one that was rendered anew is the same thing to the user."""
    if len(before) == len(after) == 1:
        return list(zip(before.values(), after.values(), strict=True))
    return [(before[element], match) for element, match in after.items() if element in before]


def _dragged(recording: Recording, frame: int) -> bool:
    action = last_input(recording, frame)
    return action != LOAD and recording.actions[action].kind == "drag" and frame <= recording.actions[action].end_frame
