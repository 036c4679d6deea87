"""focus-trapped: while the target is open, focus stays inside it."""

from trace_ui.checks.findings import at, lasting, outcome, violation
from trace_ui.checks.grace import overdue
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording, Sample
from trace_ui.recording.motion import moving, runs, stretches
from trace_ui.recording.states import CLOSED, holds_focus
from trace_ui.scenario.requirements import FocusTrapped


def describe(spec: FocusTrapped) -> str:
    return f"Focus stays inside {spec.target} while it is open"


def check(spec: FocusTrapped, recording: Recording) -> Outcome:
    escaped: list[bool] = []
    exercised = entered = False
    for frames, sample in runs(recording):
        is_open = _is_open(spec, sample)
        inside = any(holds_focus(match) for name in spec.targets() for match in sample.targets.get(name, ()))
        # A trap catches Tab with an empty element at each end. A control that only screen readers get has 1 px.
        inside |= (rect := sample.focus.rect) is not None and not rect.width * rect.height and not sample.focus.problem
        entered = is_open and (entered or inside)
        exercised |= entered
        # Tab past the last control goes to the browser's own toolbar, and a click on plain text focuses nothing.
        nowhere = entered and sample.focus.id is None and not sample.focus.dropped
        escaped += [is_open and not inside and not nowhere] * len(frames)
    violations: list[Violation] = []
    for frames in stretches(escaped):
        judged = _before_closing(spec, recording, frames)
        frame = overdue(recording, judged, spec.grace_ms, spec.target) if judged else None
        if frame is None:
            continue
        sample = recording.samples[frame]
        where = "body" if sample.focus.id is None or sample.focus.dropped else sample.focus.element
        message = (
            f"focus was on {where}, outside {spec.target}, {at(frames.start)}, {lasting(len(frames))} "
            f"(allowed {spec.grace_ms:g} ms)"
        )
        bounds = next(match.rect for match in sample.targets[spec.target] if match.visible)
        violations.append(
            violation(
                recording,
                frame,
                "escaped",
                message,
                from_frame=frames.start,
                element=where,
                rect=sample.focus.rect,
                expected=bounds,
            )
        )
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} was never open for long enough.")


def _is_open(spec: FocusTrapped, sample: Sample) -> bool:
    """One that is inert has a dialog of its own on top."""
    return any(m.visible and not m.inert and m.state != CLOSED for m in sample.targets.get(spec.target, ()))


def _before_closing(spec: FocusTrapped, recording: Recording, frames: range) -> range:
    """A dialog may hand the focus back as soon as it starts to close, however long that takes."""
    samples = recording.samples
    if frames.stop == len(samples) or _is_open(spec, samples[frames.stop]):
        return frames
    stop = frames.stop
    while stop > frames.start and moving(recording, stop - 1, spec.target):
        stop -= 1
    return range(frames.start, stop)
