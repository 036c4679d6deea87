"""How much of a recording each requirement is judged on: as much as there would be if it were the only one."""

from msgspec.structs import replace

from trace_ui.recording.model import Recording, frame_ms, frames_in
from trace_ui.recording.motion import RUN_THROUGH_MS, ruled_names
from trace_ui.recording.requests import unanswered
from trace_ui.recording.rest import LOAD, at_rest, is_input
from trace_ui.scenario.requirements import LatestRequestWins, Requirement

# How long after the last action a session waits for the page to come to rest.
PATIENCE_FRAMES = frames_in(5000)


def last_input_ms(recording: Recording) -> float:
    return next((frame_ms(action.end_frame) for action in reversed(recording.actions) if is_input(action)), 0)


def own_span(recording: Recording, requirement: Requirement) -> Recording:
    """The recording up to the first rest after the requirement's horizon, with nothing on its way."""
    input_ms = last_input_ms(recording)
    done = recording.actions[-1].end_frame if recording.actions else 0
    quiet = frames_in(input_ms + RUN_THROUGH_MS) if recording.quiet_frame is None else recording.quiet_frame
    horizon = frames_in(input_ms + requirement.horizon_ms())
    limit = min(max(done + PATIENCE_FRAMES, horizon), len(recording.samples) - 1)
    names = _watched(recording, requirement)
    spec = requirement if isinstance(requirement, LatestRequestWins) else None
    asked_at = None
    for frame in range(max(done, quiet, horizon), limit):
        sample = recording.samples[frame]
        loading = any(wait.kind == "request" and wait.action > LOAD for wait in sample.pending)
        # The answer can only change with the sample, and finding it reads the whole recording.
        if sample is not asked_at and not loading and at_rest(recording, frame, names):
            asked_at, span = sample, _until(recording, frame)
            if not unanswered(span, spec):
                return span
    return _until(recording, limit)


def _watched(recording: Recording, requirement: Requirement) -> list[str]:
    """Its own targets and the session's. One that only another requirement names has no say."""
    scenario = recording.scenario
    quoted = (name for name in recording.samples[-1].targets for text in requirement.expressions() if name in text)
    used = (action.target for action in scenario.actions if action.target)
    return list({*requirement.targets(), *quoted, *used, *ruled_names(recording)})


def _until(recording: Recording, frame: int) -> Recording:
    if frame == len(recording.samples) - 1:
        return recording
    errors = [error for error in recording.errors if error.frame <= frame]
    return replace(recording, samples=recording.samples[: frame + 1], errors=errors)
