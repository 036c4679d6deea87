"""single-interactive: at most one match of the target takes input."""

from trace_ui.checks.findings import at, lasting, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.checks.shapes import is_sliver
from trace_ui.recording.model import Match, Recording
from trace_ui.recording.motion import commanded, is_end, moving, runs, stretches
from trace_ui.scenario.requirements import SingleInteractive


def describe(spec: SingleInteractive) -> str:
    return f"At most one {spec.target} takes input"


def check(spec: SingleInteractive, recording: Recording) -> Outcome:
    live: list[list[Match]] = []
    exercised = False
    for frames, sample in runs(recording):
        visible = [match for match in sample.targets.get(spec.target, ()) if match.visible]
        exercised |= bool(visible)
        usable = [m for m in visible if not m.inert and (m.takes_keys or (m.takes_pointer and not is_sliver(m)))]
        live += [usable] * len(frames)
    violations: list[Violation] = []
    for frames in stretches([len(matches) > 1 for matches in live]):
        frame = _overdue(spec, recording, frames)
        if frame is not None:
            message = (
                f"{len(live[frame])} matches of {spec.target} took input together {at(frames.start)}, "
                f"{lasting(len(frames))} (allowed {spec.grace_ms:g} ms)"
            )
            extra, kept = live[frame][0], live[frame][-1]
            violations.append(
                violation(
                    recording,
                    frame,
                    "several-live",
                    message,
                    from_frame=frames.start,
                    rect=extra.rect,
                    anchor=kept.rect,
                )
            )
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} was never visible.")


def _overdue(spec: SingleInteractive, recording: Recording, frames: range) -> int | None:
    since = frames.start
    for frame in frames:
        # A click in the middle of one hand-over starts another, which has its own grace.
        if frame > since and commanded(recording, frame - 1, frame) and moving(recording, frame, spec.target):
            since = frame
        if longer_than(frame - since + 1, spec.grace_ms):
            return frame
    return frames[-1] if is_end(recording, frames[-1]) and not recording.samples[-1].pending else None
