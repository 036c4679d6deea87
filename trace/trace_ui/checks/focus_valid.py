"""focus-valid: focus is never left on something that cannot take it."""

from collections.abc import Iterator

from trace_ui.checks.findings import at, lasting, outcome, violation
from trace_ui.checks.grace import overdue
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import by_keyboard, stretches
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.scenario.requirements import FocusValid


def describe(spec: FocusValid) -> str:
    return "Focus is never on a hidden, inert, disabled or removed element"


def check(spec: FocusValid, recording: Recording) -> Outcome:
    violations: list[Violation] = []
    for frames, frame in _faults(spec, recording):
        focus = recording.samples[frame].focus
        unnoticed = spec.keyboard_only and focus.dropped and not _was_wanted(recording, frames.start)
        if unnoticed or _left_with_the_page(recording, frames):
            continue
        became = "was removed" if focus.problem == "detached" else f"became {focus.problem}"
        where = (
            f"fell to body when {focus.element} {became}"
            if focus.dropped
            else f"was on {focus.problem} {focus.element}"
        )
        duration = "to the end" if frames.stop == len(recording.samples) else lasting(len(frames))
        message = f"focus {where} {at(frames.start)}, and stayed there {duration} (allowed {spec.grace_ms:g} ms)"
        violations.append(
            violation(
                recording,
                frame,
                str(focus.problem),
                message,
                from_frame=frames.start,
                element=focus.element,
                rect=focus.rect,
            )
        )
    return outcome(violations)


def _faults(spec: FocusValid, recording: Recording) -> Iterator[tuple[range, int]]:
    """Each with the frame in which it is overdue. Another element after that is another fault."""
    samples = recording.samples
    for frames in stretches([sample.focus.problem for sample in samples]):
        while frames and (frame := overdue(recording, frames, spec.grace_ms)) is not None:
            others = (i for i in range(frame, frames.stop) if samples[i].focus.element != samples[frame].focus.element)
            end = next(others, frames.stop)
            yield range(frames.start, end), frame
            frames = range(end, frames.stop)


def _was_wanted(recording: Recording, frame: int) -> bool:
    """By a key, unless the user had clicked the focus away before the popup took it. Then it goes back to nowhere."""
    # What a breakpoint hides is gone from that layout, with the focus in it.
    if not by_keyboard(recording, frame) or recording.actions[last_input(recording, frame)].kind == "resize":
        return False
    outside = next((one for one in reversed(range(frame)) if not recording.samples[one].focus.popups), 0)
    focus, index = recording.samples[outside].focus, last_input(recording, outside)
    if focus.id is not None or focus.problem or index == LOAD or by_keyboard(recording, outside):
        return True
    return recording.samples[recording.actions[index].frame].focus.id is None


def _left_with_the_page(recording: Recording, frames: range) -> bool:
    """A new page starts with the focus on body, whether the browser loads it or a router draws it."""
    samples, action = recording.samples, last_input(recording, frames.start)
    if action == LOAD or not samples[frames.start].focus.dropped:
        return False
    # A router may change the address before or after it takes the old page away.
    later = next((one.frame for one in recording.actions[action + 1 :] if one.effect != "watches"), len(samples) - 1)
    return samples[recording.actions[action].frame].page.route != samples[later].page.route
