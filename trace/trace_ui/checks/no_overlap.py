"""no-overlap: at rest, the target does not overlap another."""

from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.checks.shapes import overlaps
from trace_ui.geometry import Rect
from trace_ui.recording.model import Recording, Sample
from trace_ui.recording.motion import rests
from trace_ui.scenario.requirements import NoOverlap, listed


def describe(spec: NoOverlap) -> str:
    return f"{spec.target} rests clear of {' and '.join(listed(spec.others)) or f'every other {spec.target}'}"


def check(spec: NoOverlap, recording: Recording) -> Outcome:
    names = listed(spec.others) or (spec.target,)
    violations: list[Violation] = []
    overlapping: set[frozenset[int]] = set()
    exercised = False
    for frame in rests(recording, spec.targets()):
        ones, others = _shown(recording.samples[frame], (spec.target,)), _shown(recording.samples[frame], names)
        before, overlapping = overlapping, set()
        if not ones or not others or len({element for _, element, _ in (*ones, *others)}) < 2:
            continue
        exercised = True
        found: list[Violation] = []
        for one, other, shared in overlaps([rect for *_, rect in ones], [rect for *_, rect in others]):
            (_, element, rect), (name, other_element, other_rect) = ones[one], others[other]
            depth, pair = min(shared.width, shared.height), frozenset({element, other_element})
            if len(pair) < 2 or depth <= spec.tolerance_px:
                continue
            overlapping.add(pair)
            if pair not in before and not found:
                whom = f"another {name}" if name == spec.target else name
                message = (
                    f"{spec.target} overlapped {whom} by {px(depth)} {at(frame)} (allowed {px(spec.tolerance_px)})"
                )
                found = [
                    violation(
                        recording,
                        frame,
                        "overlap",
                        message,
                        element=name,
                        offset_px=depth,
                        rect=rect,
                        anchor=other_rect,
                    )
                ]
        violations += found
    company = " or ".join(listed(spec.others)) or f"another {spec.target}"
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} never rested with {company} in view.")


def _shown(sample: Sample, names: tuple[str, ...]) -> list[tuple[str, int, Rect]]:
    return [(name, m.id, m.shown) for name in names for m in sample.targets.get(name, ()) if m.visible and m.shown]
