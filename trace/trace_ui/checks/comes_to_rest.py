"""comes-to-rest: left alone, the target stops moving."""

from trace_ui.checks.findings import at, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording, Sample, frames_in
from trace_ui.recording.motion import runs
from trace_ui.recording.rest import IMMINENT_MS, LOAD, last_input, pose
from trace_ui.scenario.requirements import ComesToRest

# Something that twitches more often than this has not come to rest in between.
PAUSE_FRAMES = frames_in(IMMINENT_MS)


def describe(spec: ComesToRest) -> str:
    return f"{spec.target or 'Every target'} comes to rest within {spec.within_ms:g} ms"


def check(spec: ComesToRest, recording: Recording) -> Outcome:
    violations: list[Violation] = []
    exercised = spec.target is None
    # For each target: when its present motion began, when it last changed, and whether that was reported.
    motions: dict[str, tuple[int, int, bool]] = {}
    before = recording.samples[0]
    for frames, sample in runs(recording):
        frame = frames.start
        action = last_input(recording, frame)
        alone_since = 0 if action == LOAD else recording.actions[action].end_frame
        for name in spec.targets() or sorted(sample.targets.keys() | before.targets.keys()):
            visible = [match for match in sample.targets.get(name, ()) if match.visible]
            exercised |= bool(visible)
            if _look(sample, name) == _look(before, name):
                continue
            began, changed, reported = motions.get(name, (frame, frame, False))
            if frame - changed > PAUSE_FRAMES:
                began, reported = frame, False
            since = max(began, alone_since)
            if not reported and longer_than(frame - since + 1, spec.within_ms):
                reported = True
                message = (
                    f"{name} was still moving {at(frame)}, with no input since it began {at(since)} "
                    f"(allowed {spec.within_ms:g} ms)"
                )
                rect = visible[0].rect if visible else None
                violations.append(violation(recording, frame, "restless", message, element=name, rect=rect))
            motions[name] = began, frame, reported
        before = sample
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} was never visible.")


def _look(sample: Sample, name: str) -> list[object]:
    return [pose(match) for match in sample.targets.get(name, ()) if match.visible]
