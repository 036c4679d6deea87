"""Whether a replay is waiting for something that the page does not show yet. A live server then gets real time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from trace_ui.recording.model import Recording, frames_in
from trace_ui.replay.network.live import LiveServers
from trace_ui.replay.recorder import Recorder
from trace_ui.scenario.actions import Action, WaitFor
from trace_ui.scenario.requirements import Eventually

# An input takes a frame or two beyond its own duration.
_INPUT_FRAMES = 3
# A search misses targets all the time, and most pages in development have a socket that idles.
_SEARCH_WAIT_FRAMES = frames_in(250)


def has_no_target(recording: Recording) -> bool:
    """A page that has none of the scenario's targets has yet to get its content."""
    targets = recording.samples[-1].targets if recording.samples else {}
    return bool(targets) and not any(targets.values())


class Waiting:
    def __init__(self, recorder: Recorder, live: LiveServers, *, searching: bool) -> None:
        """A replay is `searching` if its actions are not the user's own session."""
        self._searching = searching
        self._recorder = recorder
        self._live = live
        self._overdue_frame = self._given_up_frame = math.inf
        self._seen = 0
        scenario = recorder.recording.scenario
        self._positions = {text: index for index, text in enumerate(scenario.expressions())}
        specs = (spec for spec in scenario.requirements if not (searching and spec.tied_to_the_script))
        self._owed = {spec: not spec.after for spec in specs if isinstance(spec, Eventually)}
        self._recording = False
        live.awaited = self._awaited

    @contextmanager
    def during(self, action: Action) -> Iterator[None]:
        """An action that takes longer than it says is waiting for its target."""
        own_frames = 0 if isinstance(action, WaitFor) else frames_in(action.takes_ms) + _INPUT_FRAMES
        self._overdue_frame = self._recorder.frame + own_frames
        brief = self._searching and self._recording and not isinstance(action, WaitFor)
        self._given_up_frame = self._overdue_frame + _SEARCH_WAIT_FRAMES if brief else math.inf
        self._live.setting_up = not self._recording
        yield
        self._overdue_frame, self._live.setting_up = math.inf, False

    def start_recording(self) -> None:
        self._recording = True

    def _awaited(self) -> bool:
        overdue = self._overdue_frame <= self._recorder.frame < self._given_up_frame
        if not self._recording:
            return overdue or has_no_target(self._recorder.recording)
        if overdue and self._given_up_frame == math.inf:
            return True
        wanted = overdue or self._unmet()
        self._live.hurried |= wanted and self._live.hasty
        return wanted and not self._live.hasty

    def _unmet(self) -> bool:
        """Whether the time of an `eventually` is running out."""
        recording, positions = self._recorder.recording, self._positions
        for frame in range(self._seen, len(recording.samples)):
            now, before = recording.samples[frame].values, recording.samples[frame - 1].values
            for spec, owed in self._owed.items():
                after = positions.get(spec.after or "")
                begins = after is not None and now[after] is True and (frame == 0 or before[after] is not True)
                self._owed[spec] = (owed or begins) and now[positions[spec.expression]] is not True
        self._seen = len(recording.samples)
        inputs_left = any(action.effect != "watches" for action in recording.scenario.actions[len(recording.actions) :])
        return any(owed and (spec.within_ms is not None or not inputs_left) for spec, owed in self._owed.items())
