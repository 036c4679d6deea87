"""state-announced: a trigger says that it is expanded only while its target is there."""

from trace_ui.checks.anchors import anchor_names, anchors, openers, touched
from trace_ui.checks.findings import at, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import is_end, stretches
from trace_ui.recording.states import appearances, clipped, views
from trace_ui.scenario.requirements import StateAnnounced


def describe(spec: StateAnnounced) -> str:
    return f"The trigger of {spec.target} says that it is expanded only while it is"


def check(spec: StateAnnounced, recording: Recording) -> Outcome:
    seen = views(recording, spec.target)
    shown = appearances(seen)
    names = anchor_names(spec, recording, shown)
    inputs = (openers(recording, one.frames.start, spec.target) for one in shown)
    # The same trigger in another row may have a target of its own.
    owners = {element for some in inputs if len(some) == 1 for element in touched(recording, some[0], names)}
    # A trigger that a breakpoint has hidden tells a screen reader nothing.
    claims = [
        next((name for one, (name, m) in anchors(sample, names).items() if m.expanded and one in owners), None)
        for sample in recording.samples
    ]
    there = [
        view.visible or view.away or any(clipped(m) and m.in_scroll_reach for m in sample.targets.get(spec.target, ()))
        for view, sample in zip(seen, recording.samples, strict=True)
    ]
    waiting = [any(wait.kind == "request" for wait in sample.pending) for sample in recording.samples]
    violations: list[Violation] = []
    for frames in stretches([claim and not (a or b) for claim, a, b in zip(claims, there, waiting, strict=True)]):
        if longer_than(len(frames), spec.grace_ms) or is_end(recording, frames[-1]):
            message = (
                f"{claims[frames.start]} said that it was expanded {at(frames.start)}, but {spec.target} was closed"
            )
            violations.append(violation(recording, frames.start, "says-expanded", message))
    return outcome(
        violations, exercised=any(claims), otherwise=f'No trigger of {spec.target} had aria-expanded="true".'
    )
