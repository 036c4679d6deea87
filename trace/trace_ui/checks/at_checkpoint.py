"""at-checkpoint: a JavaScript expression is true in the frame that a checkpoint names."""

from trace_ui.checks.expressions import code, miswritten, values
from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.outcome import Outcome
from trace_ui.recording.model import Recording
from trace_ui.scenario.actions import Checkpoint
from trace_ui.scenario.requirements import AtCheckpoint
from trace_ui.scenario.words import quoted


def describe(spec: AtCheckpoint) -> str:
    return f"{code(spec.expression)} is true at the checkpoint {quoted(spec.checkpoint)}"


def check(spec: AtCheckpoint, recording: Recording) -> Outcome:
    place = f"the checkpoint {quoted(spec.checkpoint)}"
    done = zip(recording.scenario.actions, recording.actions, strict=False)
    frame = next((log.frame for one, log in done if isinstance(one, Checkpoint) and one.name == spec.checkpoint), None)
    if frame is None:
        return Outcome("not-exercised", note=f"The session ended before {place}.")
    results = values(recording, spec.expression)
    if (error := results[frame]) is True:
        return Outcome("held")
    message = f"{code(spec.expression)} {'threw' if error else 'was false'} at {place} ({at(frame)})"
    found = violation(recording, frame, "threw" if error else "false", f"{message}: {error}" if error else message)
    return miswritten(spec.expression, results) or outcome([found])
