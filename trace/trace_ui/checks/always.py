"""always: a JavaScript expression is true in every frame."""

from trace_ui.checks.expressions import code, miswritten, values
from trace_ui.checks.findings import at, lasting, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import is_end, stretches
from trace_ui.scenario.requirements import Always


def describe(spec: Always) -> str:
    return f"{code(spec.expression)} is always true"


def check(spec: Always, recording: Recording) -> Outcome:
    results = values(recording, spec.expression)
    violations: list[Violation] = []
    for frames in stretches([result is not True for result in results]):
        for_good = is_end(recording, frames[-1]) and not recording.samples[-1].pending
        if for_good or longer_than(len(frames), spec.grace_ms):
            error = results[frames.start]
            message = (
                f"{code(spec.expression)} {'threw' if error else 'was false'} {at(frames.start)}, "
                f"{lasting(len(frames))} (allowed {spec.grace_ms:g} ms){f': {error}' if error else ''}"
            )
            violations.append(violation(recording, frames.start, "threw" if error else "false", message))
    return miswritten(spec.expression, results) or outcome(violations)
