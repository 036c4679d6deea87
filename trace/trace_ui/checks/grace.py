"""How long focus may be in the wrong place.

Stock dialogs move the focus when their transition ends, so the grace pauses while one runs.
"""

from trace_ui.checks.findings import longer_than
from trace_ui.recording.model import Recording, frames_in
from trace_ui.recording.motion import is_end
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.scenario.requirements import TRANSITION_MS

PAUSE_FRAMES = frames_in(TRANSITION_MS)


def overdue(recording: Recording, frames: range, grace_ms: float) -> int | None:
    """The frame at which a fault that lasts for these frames has used up its grace, if it does."""
    counted = paused = 0
    action = last_input(recording, frames.start)
    for frame in frames:
        latest = last_input(recording, frame)
        animating = recording.samples[frame].fresh_animation
        if latest != action and animating:
            action, paused = latest, 0
        if paused < PAUSE_FRAMES and (animating or _interrupted(recording, frame, latest)):
            paused += 1
            continue
        counted += 1
        if longer_than(counted, grace_ms):
            return frame
    # If the page has nothing left to do, the fault stays for good, however soon the recording ended.
    last = recording.samples[frames[-1]]
    return frames[-1] if is_end(recording, frames[-1]) and not (last.pending or last.fresh_animation) else None


def _interrupted(recording: Recording, frame: int, action: int) -> bool:
    """Whether a recent input came in the middle of a transition. That no longer counts as fresh, but it runs on."""
    while action != LOAD and frame - recording.actions[action].frame <= PAUSE_FRAMES:
        began = recording.actions[action].frame
        if recording.samples[began].fresh_animation:
            return True
        action = last_input(recording, began)
    return False
