"""stays-closed: something that has left does not come back by itself."""

from itertools import pairwise

from trace_ui.checks.anchors import is_plain_use, openers
from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.no_flicker import showings
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import resting, turns_to_twin
from trace_ui.recording.states import views
from trace_ui.scenario.requirements import StaysClosed


def describe(spec: StaysClosed) -> str:
    return f"{spec.target} does not come back by itself"


def check(spec: StaysClosed, recording: Recording) -> Outcome:
    seen = views(recording, spec.target)
    shown = showings(seen)
    violations: list[Violation] = []
    for first, second in pairwise(shown):
        inputs = openers(recording, second.start, spec.target)
        began = recording.actions[inputs[0]].frame if inputs else -1
        if began >= first.start:
            # One input sent it away, and none asked for it again. A button inside may lead to its successor.
            presses = sum(recording.scenario.actions[index].presses for index in inputs)
            unasked = presses == 1 and began < first.stop and is_plain_use(recording, inputs[0], spec.target, ())
            point = recording.actions[inputs[0]].point
            inside = point and any(one.rect.contains(point) for one in seen[began].visible.values())
            unasked = unasked and bool(inside or not turns_to_twin(recording, inputs[0]))
        else:
            same = seen[first[-1]].visible.keys() & seen[second.start].visible.keys()
            unasked = bool(same) and any(resting(recording, frame, [spec.target]) for frame in first)
        if unasked:
            message = f"{spec.target} closed {at(first.stop)}, and came back by itself {at(second.start)}"
            rect = next((match.rect for match in seen[second.start].visible.values()), None)
            violations.append(violation(recording, second.start, "came-back", message, rect=rect))
    left = bool(shown) and shown[0].stop < len(seen)
    return outcome(violations, exercised=left, otherwise=f"{spec.target} never closed.")
