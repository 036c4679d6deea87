"""How the checks word what they find."""

from collections.abc import Iterable

from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.geometry import Rect
from trace_ui.recording.model import FRAME_MS, Recording, frame_ms
from trace_ui.recording.rest import LOAD, last_input


def at(frame: int) -> str:
    return f"at {frame_ms(frame):.0f} ms"


def lasting(frames: int) -> str:
    return "for 1 frame" if frames == 1 else f"for {frames * FRAME_MS:.0f} ms"


def px(distance: float) -> str:
    return f"{round(distance, 1 if distance < 10 else 0):g} px"


def longer_than(frames: int, ms: float) -> bool:
    # Six frames are 100 ms exactly, though not in floating point.
    return frames * FRAME_MS > ms + 0.001


def violation(
    recording: Recording,
    frame: int,
    reason: str,
    message: str,
    *,
    from_frame: int | None = None,
    element: str | None = None,
    offset_px: float | None = None,
    rect: Rect | None = None,
    expected: Rect | None = None,
    anchor: Rect | None = None,
) -> Violation:
    index = last_input(recording, frame)
    after = None
    if index != LOAD:
        after = f"{recording.scenario.actions[index].words()} {at(recording.actions[index].frame)}"
    return Violation(
        at_ms=frame_ms(frame),
        frame=frame,
        from_frame=None if from_frame == frame else from_frame,
        message=message,
        reason=reason,
        element=element,
        action=None if index == LOAD else index,
        after=after,
        offset_px=None if offset_px is None else round(offset_px, 2),
        rect=rect,
        expected=expected,
        anchor=anchor,
    )


def outcome(
    violations: Iterable[Violation], *, exercised: bool = True, otherwise: str = "", note: str | None = None
) -> Outcome:
    """`otherwise` says what the session lacked, if it did not exercise the requirement."""
    if found := tuple(sorted(violations, key=lambda violation: violation.frame)):
        return Outcome("broken", found, note)
    return Outcome("held", note=note) if exercised else Outcome("not-exercised", note=otherwise)
