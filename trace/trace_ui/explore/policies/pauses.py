"""When to act next. Races live inside animations and on either side of timers."""

import math
from collections.abc import Callable, Iterator
from random import Random

from trace_ui.recording.model import FRAME_MS, Recording, frame_ms, frames_in
from trace_ui.recording.rest import LOAD, STILL_FRAMES, at_rest, same_pose

_FARTHEST_TIMER_MS = 6000
_LONGEST_MOTION_FRAMES = frames_in(1500)
_QUIET_TIMER_MS = 2000

Pause = Callable[[Random, Recording], Iterator[int]]
"""Yields numbers of frames to wait. The recording has grown by that many when it is asked for the next."""


def aimed_pause(patience: float) -> Pause:
    """`patience` is the chance of letting the page finish."""

    def pause(random: Random, recording: Recording) -> Iterator[int]:
        yield frames_in(recording.scenario.fuzz.min_pause_ms)
        if random.random() < patience:
            yield from _until_rest(recording, through_timers=random.random() < 0.5)
            return
        if random.random() < 0.25:
            return
        # Many components only start to move in their second frame.
        yield 1
        aims = [_interrupt] * 3 + [_as_motion_ends] if _moving(recording) else []
        aims += [_around_timer] * 3 + [_before_timer] * 2 if _due_frames(recording) else []
        if aims:
            yield from random.choice(aims)(random, recording)

    return pause


def uniform_pause(random: Random, _recording: Recording) -> Iterator[int]:
    yield random.randint(0, frames_in(500))


def _interrupt(random: Random, _recording: Recording) -> Iterator[int]:
    yield random.choice((1, 2, 2, 5, 5, 8))


def _as_motion_ends(random: Random, recording: Recording) -> Iterator[int]:
    for _ in range(_LONGEST_MOTION_FRAMES):
        if not _moving(recording):
            break
        yield 1
    yield random.choice((0, 0, 1))


def _around_timer(random: Random, recording: Recording) -> Iterator[int]:
    while due := _due_frames(recording):
        offset = random.choice((-1, -1, 0, 0, 1, 2))
        yield max((due[0] if random.random() < 0.7 else random.choice(due)) + offset, 0)
        # One timer often starts the next.
        if offset < 0 or random.random() < 0.7:
            return


def _before_timer(random: Random, recording: Recording) -> Iterator[int]:
    yield random.randrange(random.choice(_due_frames(recording)))


def _until_rest(recording: Recording, *, through_timers: bool) -> Iterator[int]:
    last_frame = len(recording.samples) + frames_in(_QUIET_TIMER_MS) + _LONGEST_MOTION_FRAMES
    yield STILL_FRAMES
    while len(recording.samples) < last_frame:
        due = [frames for frames in _due_frames(recording) if frames <= frames_in(_QUIET_TIMER_MS)]
        if through_timers and due:
            yield due[0]
        elif recording.samples[-1].fresh_animation or not at_rest(recording, len(recording.samples) - 1):
            yield 3
        else:
            return


def _moving(recording: Recording) -> bool:
    before, now = recording.samples[-2:]
    animating = any(match.animating for matches in now.targets.values() for match in matches)
    return animating or now.fresh_animation or not same_pose(before, now)


def _due_frames(recording: Recording) -> list[int]:
    """For each timer and answer that an input is waiting for, how many frames until it has come. Soonest first."""
    now_ms = frame_ms(len(recording.samples) - 1)
    left_ms = (wait.due_ms - now_ms for wait in recording.samples[-1].pending if wait.action != LOAD)
    return sorted({max(math.ceil(ms / FRAME_MS - 0.01), 1) for ms in left_ms if ms <= _FARTHEST_TIMER_MS})
