"""When the page is at rest, and when it has settled."""

from bisect import bisect_left
from collections.abc import Sequence

from trace_ui.recording.model import ActionRecord, Match, Recording, Sample, frame_ms, frames_in

STILL_FRAMES = frames_in(100)
IMMINENT_MS = 500
LOAD = -1


def is_input(action: ActionRecord) -> bool:
    return action.effect != "watches" and action.outcome != "missing"


def last_input(recording: Recording, frame: int) -> int:
    """The index of the latest input that this frame can show, or LOAD."""
    index = bisect_left(recording.actions, frame, key=lambda action: action.frame) - 1
    while index > LOAD and not is_input(recording.actions[index]):
        index -= 1
    return index


def at_rest(recording: Recording, frame: int, names: Sequence[str] | None = None) -> bool:
    """Whether the named targets (by default, all) are at rest in this frame.

    They have been still for 100 ms with no input meanwhile, no finite animation runs on them or their ancestors, and
    no timer that the last input started is due within 500 ms.
    """
    sample = recording.samples[frame]
    action = last_input(recording, frame)
    if action != LOAD and frame - recording.actions[action].end_frame < STILL_FRAMES:
        return False
    soon = frame_ms(frame) + IMMINENT_MS
    if any(wait.kind == "timer" and wait.action == action and wait.due_ms <= soon for wait in sample.pending):
        return False
    watched = sample.targets if names is None else names
    if any(match.animating for name in watched for match in sample.targets.get(name, ())):
        return False
    earlier = recording.samples[max(frame - STILL_FRAMES, 0) : frame]
    return all(other is sample or same_pose(other, sample, names) for other in earlier)


def settled(recording: Recording, frame: int, since_action: int, names: Sequence[str] | None = None) -> bool:
    """At rest, with no timer or request pending that this action or a later one started."""
    waiting = any(wait.action >= since_action for wait in recording.samples[frame].pending)
    return not waiting and at_rest(recording, frame, names)


def same_pose(one: Sample, other: Sample, names: Sequence[str] | None = None) -> bool:
    """Whether the named targets (by default, all) look the same in both samples. Endless animations don't count."""
    return all(
        [pose(match) for match in one.targets.get(name, ())] == [pose(match) for match in other.targets.get(name, ())]
        for name in (one.targets.keys() | other.targets.keys() if names is None else names)
    )


def pose(match: Match) -> object:
    """How it looks, but for what an endless animation, such as a spinner's, does to it."""
    return (match.state, match.own_pose) if match.looping else (match.state, match.rect, match.shown, match.opacity)
