"""Does a scenario's actions, and logs how each went."""

from functools import partial
from typing import assert_never

from trace_ui.driver.protocol import Driver
from trace_ui.recording.model import ActionRecord, frames_in
from trace_ui.replay.actions import pointer
from trace_ui.replay.actions.attempt import Attempt
from trace_ui.replay.actions.devices import Devices
from trace_ui.replay.actions.keyboard import Keyboard, focus, select
from trace_ui.replay.actions.uploads import check_files, upload
from trace_ui.replay.actions.waits import wait_for
from trace_ui.replay.actions.window import close, navigate, resize
from trace_ui.replay.address import start_url
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.options import Options
from trace_ui.replay.recorder import Recorder
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.targets import Targets
from trace_ui.scenario import actions as kinds
from trace_ui.scenario.actions import Action


class Performer:
    def __init__(
        self,
        driver: Driver,
        stepper: Stepper,
        recorder: Recorder,
        targets: Targets,
        secrets: Secrets,
        build_url: str,
        options: Options,
    ) -> None:
        scenario = recorder.recording.scenario
        check_files((*scenario.setup, *scenario.actions), options)
        self._keyboard = Keyboard(secrets)
        self.passwords, self.secret_actions = self._keyboard.passwords, self._keyboard.secret_actions
        self._recorder = recorder
        self._build_url = build_url
        self._options = options
        self._attempt = partial(Attempt, driver, stepper, recorder, targets, Devices(stepper))

    def perform(self, action: Action, index: int) -> ActionRecord:
        """`index` is the action that the page's timers and requests are put down to."""
        attempt = self._attempt(index, self._recorder.frame)
        self._do(attempt, action)
        # An action ends with a frame, unless it has just had one: by its own pace, or while it waited in vain.
        paced = isinstance(action, kinds.Type) and action.delay_ms and self._recorder.frame > attempt.frame
        waited = attempt.outcome == "missing" and self._recorder.frame > attempt.frame
        if not (paced or waited or isinstance(action, kinds.Wait)):
            self._recorder.step()
        return ActionRecord(
            kind=action.kind,
            frame=attempt.frame,
            end_frame=self._recorder.frame,
            outcome=attempt.outcome,
            problem=None if action.may_miss else attempt.problem,
            element=attempt.element,
            point=attempt.point,
            scrolled=attempt.scrolled,
            keystrokes=tuple(attempt.keystrokes),
        )

    def _do(self, attempt: Attempt, action: Action) -> None:
        match action:
            case kinds.Pointed():
                if aim := attempt.aim(action.target, action.nth, action.at, on_screen=True):
                    pointer.point_at(attempt, action, aim)
            case kinds.Move():
                pointer.move(attempt, [(point.x, point.y) for point in (*action.via, action)], action.ms)
            case kinds.Scroll():
                pointer.scroll(attempt, action)
            case kinds.Focus():
                if aim := attempt.aim(action.target, action.nth, on_screen=False):
                    focus(attempt, aim, to_type=False)
            case kinds.Press():
                self._keyboard.press(attempt, action.key)
            case kinds.Type():
                self._keyboard.type(attempt, action)
            case kinds.Fill():
                self._keyboard.fill(attempt, action)
            case kinds.Paste():
                self._keyboard.paste(attempt, action)
            case kinds.Select():
                select(attempt, action)
            case kinds.Upload():
                upload(attempt, action, self._options)
            case kinds.Resize():
                resize(attempt, action)
            case kinds.Back() | kinds.Reload() | kinds.Forward():
                navigate(attempt, {"back": -1, "reload": 0, "forward": 1}[action.kind])
            case kinds.Goto():
                navigate(attempt, start_url(self._build_url, action.path))
            case kinds.Close():
                close(attempt)
            case kinds.Wait():
                self._recorder.step(frames_in(action.ms))
            case kinds.WaitFor():
                wait_for(attempt, action)
            case kinds.Checkpoint():
                if self._recorder.film:
                    self._recorder.film.take_layout()
            case _:
                assert_never(action)
