"""Questions about time that the checks share: what changed when, and whether more is to come."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from trace_ui.recording.model import Match, Recording, Sample, frame_ms, frames_in
from trace_ui.recording.rest import IMMINENT_MS, LOAD, STILL_FRAMES, at_rest, is_input, last_input, same_pose
from trace_ui.scenario.requirements import TRANSITION_MS

# A page gets this long to show that it has noticed an input, a scroll or a resize.
REACTION_FRAMES = 3
# Timers due this soon after the last input still run. Any longer would take a toast's own dismissal for a bug.
RUN_THROUGH_MS = 2000
TRANSITION_FRAMES = frames_in(TRANSITION_MS)


def runs(recording: Recording) -> Iterator[tuple[range, Sample]]:
    """Each sample once, with the consecutive frames that share it."""
    samples, first = recording.samples, 0
    for frame in range(1, len(samples) + 1):
        if frame == len(samples) or samples[frame] is not samples[first]:
            yield range(first, frame), samples[first]
            first = frame


def stretches(flags: Sequence[object]) -> Iterator[range]:
    """Each longest run of frames whose flag is set."""
    first = None
    for frame, flag in enumerate([*flags, False]):
        if flag and first is None:
            first = frame
        elif not flag and first is not None:
            yield range(first, frame)
            first = None


def inputs_between(recording: Recording, earlier: int, later: int) -> list[int]:
    """The indexes of the inputs that the later frame can show and the earlier cannot."""
    indexes = range(last_input(recording, earlier) + 1, last_input(recording, later) + 1)
    return [index for index in indexes if is_input(recording.actions[index])]


def turns(recording: Recording) -> Iterator[tuple[int, range]]:
    """Each input's index, with the frames that show it and no later one."""
    indexes = [index for index, record in enumerate(recording.actions) if is_input(record)]
    starts = [recording.actions[index].frame + 1 for index in indexes]
    for index, (start, stop) in zip(indexes, pairwise([*starts, len(recording.samples)]), strict=True):
        if frames := range(start, min(stop, len(recording.samples))):
            yield index, frames


def commanded(recording: Recording, earlier: int, later: int) -> bool:
    """Whether a click, key or drag came between two frames."""
    return any(recording.actions[index].effect == "commands" for index in inputs_between(recording, earlier, later))


def by_keyboard(recording: Recording, frame: int) -> bool:
    """Whether the latest command that this frame can show was a key."""
    earlier = range(last_input(recording, frame), LOAD, -1)
    commands = (recording.scenario.actions[index] for index in earlier if recording.actions[index].effect == "commands")
    return next((action.device == "keyboard" for action in commands), False)


def resized(one: Sample, other: Sample) -> bool:
    return (one.width, one.height) != (other.width, other.height)


def view_moved(recording: Recording, frame: int) -> bool:
    """Whether a scroll or a resize is so recent that what follows an anchor may still be catching up."""
    now, before = recording.samples[frame], recording.samples[max(frame - REACTION_FRAMES, 0)]
    return now.scrolls != before.scrolls or resized(now, before)


def timer_imminent(recording: Recording, frame: int) -> bool:
    """Whether a timer that any input started is about to fire."""
    soon = frame_ms(frame) + IMMINENT_MS
    return any(
        wait.kind == "timer" and wait.action != LOAD and wait.due_ms <= soon
        for wait in recording.samples[frame].pending
    )


def transition_running(recording: Recording, frame: int, since_action: int = LOAD) -> bool:
    """Whether an animation that this input or a later one began may be running anywhere in the page.

    The next input stops an animation from counting as fresh, but not from running, so it is then given the usual time.
    """
    now = frame
    while (action := last_input(recording, frame)) >= since_action:
        if recording.samples[frame].fresh_animation:
            return True
        if action == LOAD or now - (frame := recording.actions[action].frame) > TRANSITION_FRAMES:
            break
    return False


def moving(recording: Recording, frame: int, name: str, frames: int = STILL_FRAMES) -> bool:
    """Whether the target is animating, or has changed in the last few frames."""
    sample = recording.samples[frame]
    return any(match.animating for match in sample.targets.get(name, ())) or not all(
        other is sample or same_pose(other, sample, [name])
        for other in recording.samples[max(frame - frames, 0) : frame]
    )


def is_end(recording: Recording, frame: int) -> bool:
    """Whether this is the last frame, which is judged whatever the page is doing."""
    return frame == len(recording.samples) - 1


def resting(recording: Recording, frame: int, names: Sequence[str]) -> bool:
    """Whether the named targets are at rest, and nothing else that they may be waiting for is under way.

    A hover in the middle of a debounce does not cancel it, so the timers of every input count. The keys and
    triggers count only for a while: one restless corner must not switch a check off.
    """
    if not at_rest(recording, frame, names):
        return False
    action = last_input(recording, frame)
    if action == LOAD or is_end(recording, frame):
        return True
    if timer_imminent(recording, frame):
        return False
    waited = frame - recording.actions[action].end_frame >= frames_in(IMMINENT_MS)
    return waited or at_rest(recording, frame, ruled_names(recording))


def ruled_names(recording: Recording) -> list[str]:
    """The keys and their triggers."""
    return list({name for rule in recording.scenario.requests for name in (rule.key, rule.on.target) if name})


def used_in_place(recording: Recording, frames: range, name: str) -> int | None:
    """The last of these frames at which the user acted while the target was in its place, if not yet at rest."""
    for index in reversed(inputs_between(recording, frames.start, frames.stop)):
        frame = recording.actions[index].frame
        sample = recording.samples[frame]
        matches = sample.targets.get(name, ())
        earlier = {match.id: match for match in recording.samples[max(frame - 1, 0)].targets.get(name, ())}
        under_way = (
            (sample.awaits_frame and not same_pose(recording.samples[max(frame - REACTION_FRAMES, 0)], sample, [name]))
            or any(wait.kind == "request" for wait in sample.pending)
            or timer_imminent(recording, frame)
            or resized(sample, recording.samples[max(frame - REACTION_FRAMES, 0)])
            or any(_shifts(match, earlier.get(match.id)) for match in matches)
        )
        if recording.actions[index].effect == "commands" and not under_way:
            return frame
    return None


def _shifts(match: Match, earlier: Match | None) -> bool:
    return (match.animating and not match.fading) or bool(earlier and earlier.visible and earlier.rect != match.rect)


def rests(recording: Recording, names: Sequence[str]) -> list[int]:
    """The frames in which to judge the first target's place, at most one for each sample.

    They are the first of each rest, later ones that differ, the end, and where it was used before it could rest.
    """
    found: set[int] = set()
    showing: list[bool] = []
    for frames, sample in runs(recording):
        at = (frame for frame in frames if resting(recording, frame, names) or is_end(recording, frame))
        found.update(islice(at, 1))
        showing += [any(match.visible for match in sample.targets.get(names[0], ()))] * len(frames)
    for frames in stretches(showing):
        if found.isdisjoint(frames) and (used := used_in_place(recording, frames, names[0])) is not None:
            found.add(used)
    return sorted(found)


def turns_to_twin(recording: Recording, index: int) -> bool:
    """Whether an input is on one of several matches, and the input before it was not on the same one.

    A popup that serves every row may then move, or close and open again, where it would otherwise just close.
    """
    action, record = recording.scenario.actions[index], recording.actions[index]
    matches = recording.samples[record.frame].targets.get(action.target or "", ())
    if sum(match.rendered for match in matches) < 2:
        return False
    # Pointing at a row on the way to clicking it does not bring the popup there.
    earlier = (one for one in reversed(recording.scenario.actions[:index]) if one.effect in ("commands", action.effect))
    before = next(earlier, None)
    return before is None or (before.target, before.nth) != (action.target, action.nth)
