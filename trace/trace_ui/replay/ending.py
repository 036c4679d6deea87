"""How long a page is left to run: after it has loaded, and after the last action."""

import math

from trace_ui.recording.model import Ending, frame_ms, frames_in
from trace_ui.recording.motion import RUN_THROUGH_MS
from trace_ui.recording.requests import awaited, unanswered
from trace_ui.recording.rest import LOAD, STILL_FRAMES, at_rest
from trace_ui.recording.span import PATIENCE_FRAMES, last_input_ms
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.network.traffic import Traffic
from trace_ui.replay.recorder import Recorder
from trace_ui.replay.waiting import has_no_target
from trace_ui.scenario.requirements import LatestRequestWins


def come_to_rest(recorder: Recorder, stepper: Stepper, network: Traffic) -> None:
    quiet = 0
    for _ in range(PATIENCE_FRAMES):
        recorder.step()
        # The server's answers take a frame each, so a page that is still fetching its parts only looks at rest.
        fetching = any(not one.route.delay_ms for one in network.waiting)
        fetching |= network.connections.under_way(stepper.now_ms, awaited=has_no_target(recorder.recording))
        quiet = 0 if fetching or any(status.loading for status in stepper.statuses) else quiet + 1
        if quiet > STILL_FRAMES and at_rest(recorder.recording, recorder.frame):
            return


def run_out(recorder: Recorder, stepper: Stepper, network: Traffic) -> Ending:
    """Go on until every requirement has seen enough. recording/span.py finds each one's own end."""
    recording = recorder.recording
    input_ms = last_input_ms(recording)
    horizon_ms = max((requirement.horizon_ms() for requirement in recording.scenario.requirements), default=0)
    last_frame = max(recorder.frame + PATIENCE_FRAMES, frames_in(input_ms + horizon_ms))
    waits, asked_at = False, None
    recording.quiet_frame = recorder.frame
    while True:
        frame, sample = recorder.frame, recording.samples[-1]
        # An app that has shown nothing so far may only be slow to start.
        wait_ms = frame_ms(PATIENCE_FRAMES) if recording.blank else RUN_THROUGH_MS
        if _busy(recorder, stepper, network, input_ms + wait_ms):
            recording.quiet_frame = frame + 1
        loading = any(wait.kind == "request" and wait.action > LOAD for wait in sample.pending)
        resting = at_rest(recording, frame)
        done = resting and not loading and frame >= recording.quiet_frame and frame_ms(frame) >= input_ms + horizon_ms
        if done or frame >= last_frame:
            # The answer can only change with the sample, and finding it reads the whole recording.
            if sample is not asked_at:
                waits, asked_at = awaited(recording), sample
            if not waits or frame >= last_frame:
                specs = (spec for spec in recording.scenario.requirements if isinstance(spec, LatestRequestWins))
                if waits and any(unanswered(recording, spec) for spec in specs):
                    return "unanswered"
                return "rest" if resting else "restless"
        recorder.step()


def _busy(recorder: Recorder, stepper: Stepper, network: Traffic, until_ms: float) -> bool:
    """Whether something that may yet change the page is due in time."""
    live, now_ms = network.live, stepper.now_ms
    if live.owes(now_ms) or live.is_awaited() or (live.in_use(now_ms) and frame_ms(recorder.frame) < until_ms):
        return True
    next_ms = min(stepper.next_task_ms, network.next_due_ms)
    if next_ms < math.inf and recorder.since_start_ms(next_ms) <= until_ms:
        return True
    running = any(status.wants_frame or status.inbox for status in stepper.statuses)
    return frame_ms(recorder.frame) < until_ms and (running or recorder.recording.samples[-1].fresh_animation)
