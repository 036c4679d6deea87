"""Compares the frames that scenarios name."""

from collections import Counter

from msgspec.structs import replace

from trace_ui.diff.model import CheckpointDiff
from trace_ui.diff.pixels.arrays import Box, clusters, count, differing_box, distance
from trace_ui.diff.recordings.frames import Frames
from trace_ui.recording.model import Recording
from trace_ui.scenario.actions import Checkpoint

_GAP_PX = 24
_MAX_REGIONS = 50


def _named(recording: Recording | None) -> dict[tuple[str, int], tuple[str, int | str]]:
    """By folded name and repeat: the name as written, and its frame or the reason that it has none."""
    found: dict[tuple[str, int], tuple[str, int | str]] = {}
    repeats: Counter[str] = Counter()
    for index, action in enumerate(recording.scenario.actions if recording else ()):
        if not (recording and isinstance(action, Checkpoint)):
            continue
        folded = action.name.strip().casefold()
        repeats[folded] += 1
        if index >= len(recording.actions):
            last = recording.scenario.actions[len(recording.actions) - 1]
            why = f" ({recording.undone.problem})" if recording.undone else ""
            place: int | str = f"stopped before it, at {last.words()}{why}"
        else:
            place = recording.actions[index].frame if recording.pictures else "was run with --no-frames"
        found[folded, repeats[folded]] = (action.name, place)
    return found


def diff_checkpoints(
    baseline: Recording | None, candidate: Recording | None, failures: tuple[str | None, str | None] = (None, None)
) -> tuple[CheckpointDiff, ...]:
    """A side without a recording either lacks the scenario, or has a failure that says why it has none."""
    olds, news = _named(baseline), _named(candidate)
    frames = (
        Frames(baseline, candidate) if baseline and candidate and baseline.pictures and candidate.pictures else None
    )
    found = []
    for key in {**news, **olds}:
        name = (news.get(key) or olds[key])[0]
        old, new = (
            named[key][1] if key in named else failure and f"could not be replayed ({failure})"
            for named, failure in zip((olds, news), failures, strict=True)
        )
        where = {"baseline_frame": old if isinstance(old, int) else None}
        where["candidate_frame"] = new if isinstance(new, int) else None
        if old is None or new is None:
            found.append(CheckpointDiff(name=name, verdict="added" if old is None else "removed", **where))  # type: ignore[arg-type]
        elif frames and isinstance(old, int) and isinstance(new, int):
            found.append(_compared(name, frames, old, new))
        else:
            sides = (("baseline", old), ("candidate", new))
            reason = " ".join(f"The {side} {why}." for side, why in sides if isinstance(why, str))
            found.append(CheckpointDiff(name=name, verdict="missing", reason=reason, **where))  # type: ignore[arg-type]
    return tuple(found)


def _compared(name: str, frames: Frames, old: int, new: int) -> CheckpointDiff:
    same = CheckpointDiff(
        name=name, verdict="unchanged", mismatch_percentage=0, baseline_frame=old, candidate_frame=new
    )
    if len(set(frames.key((old, new)))) == 1:
        return same
    sizes = frames.size(0, old), frames.size(1, new)
    if sizes[0] != sizes[1]:
        reason = "It is {} x {} px in the baseline and {} x {} in the candidate.".format(*sizes[0], *sizes[1])
        return replace(same, verdict="different-size", mismatch_percentage=None, reason=reason)
    before, after = frames.pair(old, new)
    box = differing_box(before, after)
    if not box.area:
        return same
    differs, gap = distance(before[box.at], after[box.at]) > 0, _GAP_PX
    while len(patches := clusters(differs, gap)) > _MAX_REGIONS:
        gap *= 2
    percentage = 100 * count(differs) / Box(0, 0, *sizes[1]).area
    return replace(
        same,
        verdict="changed",
        mismatch_percentage=float(f"{percentage:.4g}"),
        regions=tuple(patch.shifted(box.left, box.top).rect(frames.scale) for patch, _ in patches),
    )
