"""geometry-anchored: at rest, the target is beside its anchor."""

from bisect import bisect_left
from collections.abc import Iterator

from trace_ui.checks.anchors import anchor_names, anchors, cause, openers, touched
from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.checks.shapes import gap_px
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import inputs_between, resting, rests
from trace_ui.recording.rest import LOAD
from trace_ui.recording.states import Appearance, View, appearances, margin_px, views
from trace_ui.scenario.requirements import GeometryAnchored, listed


def describe(spec: GeometryAnchored) -> str:
    return f"{spec.target} rests beside {' or '.join(listed(spec.anchor)) or 'the trigger that opened it'}"


def check(spec: GeometryAnchored, recording: Recording) -> Outcome:
    seen = views(recording, spec.target)
    shown = appearances(seen)
    names = anchor_names(spec, recording, shown)
    rest_frames = rests(recording, [spec.target, *names])
    violations: list[Violation] = []
    exercised = False
    for appearance in shown:
        during = slice(*(bisect_left(rest_frames, edge) for edge in (appearance.frames.start, appearance.frames.stop)))
        reported, home = False, None
        for frame, owners in _owners(spec, recording, seen, names, appearance, rest_frames[during]):
            match = seen[frame].visible.get(appearance.element)
            present = anchors(recording.samples[frame], names)
            # An anchor that was rendered anew has a new id, so then any may be the one.
            candidates = [present[element] for element in owners] if owners <= present.keys() else []
            candidates = candidates or list(present.values())
            if match is None or not candidates:
                continue
            gap, name, anchor = min(
                ((gap_px(match.rect, anchor.rect), name, anchor) for name, anchor in candidates), key=lambda c: c[0]
            )
            home = home or (match, anchor)
            # A popup may stop at the edge of the screen while its anchor is scrolled away, but not stay where it was.
            left_behind = match.rect == home[0].rect and anchor.id == home[1].id and anchor.rect != home[1].rect
            left_behind &= margin_px(match.rect, recording.samples[frame]) > spec.max_gap_px
            if gap > spec.max_gap_px and any(one.shown is None for _, one in candidates) and not left_behind:
                continue
            exercised = True
            if gap > spec.max_gap_px and not reported:
                message = f"{spec.target} rested {px(gap)} from {name} {at(frame)} (allowed {px(spec.max_gap_px)})"
                violations.append(
                    violation(recording, frame, "adrift", message, offset_px=gap, rect=match.rect, anchor=anchor.rect)
                )
            reported = gap > spec.max_gap_px
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} never rested with an anchor in view.")


def _owners(
    spec: GeometryAnchored,
    recording: Recording,
    seen: list[View],
    names: tuple[str, ...],
    appearance: Appearance,
    rest_frames: list[int],
) -> Iterator[tuple[int, set[int]]]:
    """At each rest, the anchors that the target may belong to. With none, it may belong to any."""
    since = appearance.frames.start
    inputs = openers(recording, since, spec.target)
    opener = cause(recording, inputs)
    opened_by = None if opener == LOAD else recording.actions[opener].kind
    every = {element for action in inputs for element in touched(recording, action, names)}
    latest = set(every)
    for frame in rest_frames:
        for action in inputs_between(recording, since, frame):
            record, reached = recording.actions[action], touched(recording, action, names)
            # Doing to another trigger what opened it hands it over. Anything else only might.
            repeats = record.kind == opened_by != "press" and len(inputs) == 1 and record.outcome == "done"
            hands_over = reached and repeats and resting(recording, record.frame, [spec.target])
            latest = reached if hands_over else (latest | reached if latest else latest)
            every = every | reached if every else every
        since = frame
        yield frame, latest if len(seen[frame].visible) == 1 else every
