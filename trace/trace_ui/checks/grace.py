"""How long focus may be in the wrong place.

Stock dialogs move the focus when their transition ends, so the grace pauses while one runs.
"""

from trace_ui.checks.findings import longer_than
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import TRANSITION_FRAMES, is_end, transition_running
from trace_ui.recording.rest import last_input


def overdue(recording: Recording, frames: range, grace_ms: float) -> int | None:
    """The frame at which a fault that lasts for these frames has used up its grace, if it does."""
    counted = paused = 0
    action = last_input(recording, frames.start)
    for frame in frames:
        latest = last_input(recording, frame)
        if latest != action and recording.samples[frame].fresh_animation:
            action, paused = latest, 0
        if paused < TRANSITION_FRAMES and transition_running(recording, frame):
            paused += 1
            continue
        counted += 1
        if longer_than(counted, grace_ms):
            return frame
    # If the page has nothing left to do, the fault stays for good, however soon the recording ended.
    last = recording.samples[frames[-1]]
    return frames[-1] if is_end(recording, frames[-1]) and not (last.pending or last.fresh_animation) else None
