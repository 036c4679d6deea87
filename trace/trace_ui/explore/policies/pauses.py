"""When to act next. Chance finds the inside of an animation best by itself, but never waits for a distant timer."""

import math
from random import Random

from trace_ui.recording.model import FRAME_MS, Recording, frame_ms, frames_in
from trace_ui.recording.rest import LOAD

_LONGEST_MS = 500
_FARTHEST_TIMER_MS = 6000
_TIMER_CHANCE = 0.2


def pause_frames(random: Random, recording: Recording, *, aimed: bool) -> int:
    least, now_ms = frames_in(recording.scenario.fuzz.min_pause_ms), frame_ms(len(recording.samples) - 1)
    left_ms = (wait.due_ms - now_ms for wait in recording.samples[-1].pending if wait.action != LOAD)
    distant_ms = sorted(ms for ms in left_ms if _LONGEST_MS < ms <= _FARTHEST_TIMER_MS)
    if aimed and distant_ms and random.random() < _TIMER_CHANCE:
        due = math.ceil(random.choice(distant_ms) / FRAME_MS - 0.01)
        return max(due + random.choice((-1, -1, 0, 0, 1, 2)), least)
    return random.randint(least, max(frames_in(_LONGEST_MS), least))
