"""eventually: a JavaScript expression comes true in time."""

from bisect import bisect_left

from trace_ui.checks.expressions import code, miswritten, values
from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import FRAME_MS, Recording
from trace_ui.recording.motion import stretches
from trace_ui.scenario.requirements import Eventually


def describe(spec: Eventually) -> str:
    within = "" if spec.within_ms is None else f" within {spec.within_ms:g} ms"
    return f"{code(spec.expression)} comes true{within}{f' after {code(spec.after)}' if spec.after else ''}"


def check(spec: Eventually, recording: Recording) -> Outcome:
    results = values(recording, spec.expression)
    condition: list[bool | str] = values(recording, spec.after) if spec.after else [True]
    if fault := miswritten(spec.expression, results) or miswritten(spec.after or "", condition):
        return fault
    starts = [frames.start for frames in stretches([result is True for result in condition])]
    true_frames = [frame for frame, result in enumerate(results) if result is True]
    last = len(results) - 1
    violations: dict[int, Violation] = {}
    undecided = 0
    for start in starts:
        deadline = last if spec.within_ms is None else start + int(spec.within_ms / FRAME_MS + 0.001)
        position = bisect_left(true_frames, start)
        if position < len(true_frames) and true_frames[position] <= deadline:
            continue
        if deadline > last or (spec.within_ms is None and recording.undone):
            undecided += 1
            continue
        since = f"{code(spec.after)} came true {at(start)}" if spec.after else "the start"
        allowed = "the whole session" if spec.within_ms is None else f"{spec.within_ms:g} ms"
        message = f"{code(spec.expression)} had not come true {at(deadline)}, since {since} (allowed {allowed})"
        error = f": {results[deadline]}" if results[deadline] else ""
        violations.setdefault(position, violation(recording, deadline, "late", message + error))
    cut_short = f"The session ended before the time for {code(spec.expression)} was up."
    return outcome(
        violations.values(),
        exercised=undecided < len(starts),
        otherwise=cut_short if starts else f"{code(spec.after or '')} never came true.",
        note=cut_short if undecided else None,
    )
