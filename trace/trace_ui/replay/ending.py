"""How long a page is left to run: after it has loaded, and after the last action."""

import math

from trace_ui.recording.model import Ending, frame_ms, frames_in
from trace_ui.recording.motion import RUN_THROUGH_MS
from trace_ui.recording.requests import unanswered
from trace_ui.recording.rest import LOAD, STILL_FRAMES, at_rest, is_input
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.network.traffic import Traffic
from trace_ui.replay.recorder import Recorder

PATIENCE_FRAMES = frames_in(5000)


def come_to_rest(recorder: Recorder, stepper: Stepper, network: Traffic) -> None:
    quiet = 0
    for _ in range(PATIENCE_FRAMES):
        recorder.step()
        # The server's answers take a frame each, so a page that is still fetching its parts only looks at rest.
        fetching = any(not one.route.delay_ms for one in network.waiting)
        quiet = 0 if fetching or any(status.loading for status in stepper.statuses) else quiet + 1
        if quiet > STILL_FRAMES and at_rest(recorder.recording, recorder.frame):
            return


def run_out(recorder: Recorder, stepper: Stepper, network: Traffic) -> Ending:
    recording = recorder.recording
    input_ms = next((frame_ms(action.end_frame) for action in reversed(recording.actions) if is_input(action)), 0)
    horizon_ms = max((requirement.horizon_ms() for requirement in recording.scenario.requirements), default=0)
    last_frame = max(recorder.frame + PATIENCE_FRAMES, frames_in(input_ms + horizon_ms))
    waits, asked_at = False, None
    while True:
        now_ms, sample = frame_ms(recorder.frame), recording.samples[-1]
        resting = at_rest(recording, recorder.frame)
        done = (
            resting
            and now_ms >= input_ms + horizon_ms
            and not _busy(recorder, stepper, network, now_ms, input_ms + RUN_THROUGH_MS)
        )
        if done or recorder.frame >= last_frame:
            # The answer can only change with the sample, and finding it reads the whole recording.
            if sample is not asked_at:
                waits, asked_at = unanswered(recording), sample
            if not waits or recorder.frame >= last_frame:
                return "unanswered" if waits else "rest" if resting else "restless"
        recorder.step()


def _busy(recorder: Recorder, stepper: Stepper, network: Traffic, now_ms: float, until_ms: float) -> bool:
    """Whether something that may yet change the page is due in time."""
    sample = recorder.recording.samples[-1]
    if any(wait.kind == "request" and wait.action > LOAD for wait in sample.pending):
        return True
    next_ms = min(stepper.next_task_ms, network.next_due_ms)
    if next_ms < math.inf and recorder.since_start_ms(next_ms) <= until_ms:
        return True
    running = any(status.wants_frame or status.inbox for status in stepper.statuses)
    return now_ms < until_ms and (running or sample.fresh_animation)
