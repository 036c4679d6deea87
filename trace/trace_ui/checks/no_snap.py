"""no-snap: a target that is on its way keeps to it from frame to frame."""

from collections.abc import Sequence

from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Match, Recording
from trace_ui.recording.motion import REACTION_FRAMES, inputs_between, view_moved
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.scenario.requirements import NoSnap

# A motion that is sent further in mid-flight speeds up, but not by this factor for a single frame.
_LEAP = 3
_NOTICED_PX = 1


def describe(spec: NoSnap) -> str:
    return f"{spec.target} never snaps while it moves"


def check(spec: NoSnap, recording: Recording) -> Outcome:
    samples = recording.samples
    seen = [{one.id: one for one in sample.targets.get(spec.target, ()) if one.rendered} for sample in samples]
    violations: list[Violation] = []
    reported = None
    for frame in range(2, len(samples) - REACTION_FRAMES):
        if samples[frame] is samples[frame - 1] or _follows_the_user(recording, frame):
            continue
        interrupted = bool(inputs_between(recording, max(frame - REACTION_FRAMES, 0), frame + 1))
        if interrupted and spec.ignores_mid_transition:
            continue
        for element, now in seen[frame].items():
            path = [one[element] for one in seen[frame - 2 : frame + REACTION_FRAMES + 1] if element in one]
            if path[2:] == [now] and now.visible and not interrupted:
                # It is gone in the next frame, which counts as being back on its way.
                path += [path[1]] * REACTION_FRAMES
            if len(path) < REACTION_FRAMES + 3 or not path[1].visible or path[1] == now:
                continue
            distance = max(_snap_px(path, interrupted=interrupted))
            # Once for each input, as what shakes does so in every frame.
            if distance > spec.tolerance_px and reported != last_input(recording, frame):
                reported = last_input(recording, frame)
                message = (
                    f"{spec.target} snapped {px(distance)} out of its motion {at(frame)} "
                    f"(allowed {px(spec.tolerance_px)})"
                )
                violations.append(violation(recording, frame, "snap", message, offset_px=distance, rect=now.rect))
    # A build without the animation has nothing to snap in.
    exercised = any(one.visible for matches in seen for one in matches.values())
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} was never visible.")


def _follows_the_user(recording: Recording, frame: int) -> bool:
    index = last_input(recording, frame + 1)
    dragged = index != LOAD and recording.actions[index].kind in ("drag", "swipe")
    # A scroll bar that comes or goes resizes the page.
    rebarred = len({sample.bars_px for sample in recording.samples[frame - 1 : frame + 2]}) > 1
    return dragged or rebarred or view_moved(recording, frame) or view_moved(recording, frame + 1)


def _snap_px(path: Sequence[Match], *, interrupted: bool) -> list[float]:
    """For each edge, and for how much of it shows. The step in question is the second."""
    edges = [(one.rect.x, one.rect.y, one.rect.right, one.rect.bottom) for one in path]
    sizes = [(one.shown.width, one.shown.height) if one.shown else (0, 0) for one in path]
    leaps = [_leap_px(one) for one in zip(*edges, strict=True) if interrupted and path[2].visible]
    return [*leaps, *(_recoil_px(one) for values in (edges, sizes) for one in zip(*values, strict=True))]


def _recoil_px(places: Sequence[float]) -> float:
    """A step against the direction of those on both sides of it."""
    before, step, after = (places[index + 1] - places[index] for index in range(3))
    return abs(step) if before * step < 0 and after * step < 0 else 0


def _leap_px(places: Sequence[float]) -> float:
    """A step that dwarfs those around it, as when a motion that is cut short skips to its end."""
    before, step, *after = (abs(places[index + 1] - places[index]) for index in range(len(places) - 1))
    return step if before >= _NOTICED_PX and step > _LEAP * max(before, *after) else 0
