"""How long focus may be in the wrong place.

Stock dialogs move the focus when their transition ends, so the grace pauses while a popup animates in or out.
"""

from trace_ui.checks.findings import longer_than
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import TRANSITION_FRAMES, commanded, is_end, transition_running


def overdue(recording: Recording, frames: range, grace_ms: float, popup: str | None = None) -> int | None:
    """The frame at which a fault that lasts for these frames has used up its grace, if it does.

    `popup` is a target that the requirement says is one, whatever it looks like.
    """
    samples = recording.samples
    before, after = samples[max(frames.start - 1, 0)], samples[min(frames.stop, len(samples) - 1)]
    # A popup that has the focus both before and after is neither coming nor going, whatever moves in it.
    staying = set(before.focus.popups) & set(after.focus.popups) if not after.focus.problem else set()
    counted = paused = 0
    for frame in frames:
        sample = samples[frame]
        if commanded(recording, frame - 1, frame) and sample.fresh_animation:
            paused = 0
        moving = sample.moving_popups
        in_transit = transition_running(recording, frame) if moving is None else not staying.issuperset(moving)
        named = any(match.animating and match.id not in staying for match in sample.targets.get(popup or "", ()))
        if paused < TRANSITION_FRAMES and (in_transit or named):
            paused += 1
            continue
        counted += 1
        if longer_than(counted, grace_ms):
            return frame
    # If the page has nothing left to do, the fault stays for good, however soon the recording ended.
    last = samples[frames[-1]]
    return frames[-1] if is_end(recording, frames[-1]) and not (last.pending or last.fresh_animation) else None
