"""One replay from load to end: `replay` for a whole scenario, and `Session` for choosing actions as it goes."""

import contextlib
import json
import math
import platform
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from msgspec import Struct, convert, structs

from trace_ui.driver.chromium.browser import Browser
from trace_ui.driver.chromium.tab import Tab
from trace_ui.errors import ReplayError
from trace_ui.geometry import Rect
from trace_ui.page import scripts as script
from trace_ui.recording.model import ActionRecord, Capture, Ending, Recording, frame_ms, frames_in
from trace_ui.recording.motion import RUN_THROUGH_MS
from trace_ui.recording.requests import unanswered
from trace_ui.recording.rest import LOAD, STILL_FRAMES, at_rest, is_input
from trace_ui.replay.actions.performer import Performer
from trace_ui.replay.capture.pictures import Film
from trace_ui.replay.clock.navigation import basic_credentials, start_url
from trace_ui.replay.clock.realms import exception_text
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.network.answers import origin_of
from trace_ui.replay.network.har import HarLog
from trace_ui.replay.network.routing import Gate
from trace_ui.replay.network.traffic import Network, Request
from trace_ui.replay.options import Options
from trace_ui.replay.recorder import Recorder
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.secrets.redaction import Redactor, looks_like_password
from trace_ui.replay.storage_state import restore_storage
from trace_ui.replay.targets import Targets
from trace_ui.scenario.actions import Action, Type
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.targets import Locator
from trace_ui.version import VERSION

PATIENCE_FRAMES = frames_in(5000)


class Control(Struct, frozen=True):
    """Something that the pointer can reach now."""

    targets: tuple[tuple[str, int], ...]
    """The target names that match it, each with its `nth`."""
    within: tuple[str, ...]
    """The targets that a click at its centre would reach."""
    selector: str
    """With `nth`, what finds it if no target does."""
    nth: int
    role: str | None
    name: str
    rect: Rect
    editable: bool
    leaves: bool
    """It leads to another origin or window, a download or a file chooser."""
    picker: bool
    """A click would open one of the browser's own pop-ups."""
    shielded: bool
    """It is, or is in, one of `Session.shielded`."""
    by_name: bool = False
    """Its selector is only its place in the document, and its role and name find it alone."""


def replay(
    browser: Browser, scenario: Scenario, url: str, *, progress: Callable[[int], None] | None = None, **options: Any
) -> Recording:
    """Replay a scenario on the build at `url`. `progress` hears how many actions are done; `Options` has the rest."""
    with Session(browser, scenario, url, Options(**options)) as session:
        for count, action in enumerate(scenario.actions, 1):
            if session.perform(action).problem:
                break
            if progress:
                progress(count)
        return session.finish()


class Session:
    """Entering loads the page, does the set-up and records frame 0."""

    def __init__(
        self, browser: Browser, scenario: Scenario, url: str, options: Options, shielded: Sequence[str] = ()
    ) -> None:
        """After the set-up, no input reaches the `shielded` targets."""
        self.shielded = shielded
        self.shield_was_hit = False
        self._browser = browser
        self._scenario = scenario
        self._url = url
        self._options = options
        self._secrets = Secrets()
        self._exit = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with self._exit as stack:
            stack.enter_context(self._hiding_secrets())
            self._open()
            self._load()
            self._raise_shield()
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._exit.__exit__(*failure)

    @property
    def recording(self) -> Recording:
        """What has been recorded so far, with its secrets still in it."""
        return self._recorder.recording

    def perform(self, action: Action) -> ActionRecord:
        """Do the next action. One that is not the scenario's own next takes its place in the recording's scenario."""
        recording = self.recording
        index, planned = len(recording.actions), recording.scenario.actions
        if planned[index : index + 1] != (action,):
            recording.scenario = recording.scenario.model_copy(update={"actions": (*planned[:index], action)})
        recording.actions.append(self._performer.perform(action, index))
        return recording.actions[-1]

    def controls(self) -> list[Control]:
        """Without secrets: a control that only a secret finds is left out."""
        hide, found = self._secrets.hide, convert(self.ask("listControls") or [], list[Control])
        return [
            one if hide(one.name) == one.name else structs.replace(one, name=hide(one.name), by_name=False)
            for one in found
            if hide(one.selector) == one.selector
        ]

    def name_control(self, name: str, locator: str | Locator) -> None:
        """Let the next action aim at a control that the scenario does not name. It is not recorded."""
        self.ask("nameControl", name, {"css": locator} if isinstance(locator, str) else locator.as_written())

    def ask(self, command: str, *args: object) -> Any:
        """Run one of the page script's commands in the top document."""
        return self._stepper.realms.ask(self._stepper.realms.top, command, *args)

    def finish(self) -> Recording:
        """Run on to the end, and return the recording without its secrets."""
        self.recording.ending = self._run_out()
        recording = self._recorder.finish()
        redactor = self._redactor()
        if film := self._recorder.film:
            recording.pictures, recording.folder = film.pictures, self._options.frames_folder
        recording = redactor.recording(recording)
        if film:
            recording.layouts = film.store_layouts(redactor.layout)
        if self._options.record_har:
            self._har_log.write(self._options.record_har, self._scenario.context.date.isoformat(), VERSION)
        return recording

    def _open(self) -> None:
        scenario, options, secrets = self._scenario, self._options, self._secrets
        secrets.add_url(self._url)
        headers = basic_credentials(self._url) | {
            name: secrets.resolve(text) for name, text in scenario.headers.items()
        }
        for name, value in headers.items():
            secrets.add_header(name, value)
        for action in (*scenario.setup, *scenario.actions):
            if isinstance(action, Type):
                secrets.resolve(action.text)
        self._gate = Gate(scenario, origin_of(self._url), options, secrets)
        tab = self._tab = Tab(self._browser, scenario.viewport, options.patience_s)
        self._exit.callback(tab.close)
        self._network = Network(tab, self._gate, headers, secrets, hold=options.hold_time)
        config = {
            "epochMs": scenario.context.date.timestamp() * 1000,
            "holdTime": options.hold_time,
            "freeFrames": not self._browser.controls_frames,
            "workLimitMs": options.patience_s * 500,
            "targets": script.page_targets(scenario),
            "masked": [mask for mask in scenario.mask if isinstance(mask, str)],
            "shields": bool(self.shielded),
        }
        self._stepper = Stepper(tab, self._network, config, scenario.context.seed, options)
        self._targets = Targets(self._stepper.realms, script.locators(scenario))
        method: Any = "begin-frame" if self._browser.controls_frames else "portable"
        capture = Capture(tab.version, f"{platform.system()} {platform.machine()}", VERSION, method)
        recording = Recording(scenario=scenario, capture=capture, samples=[], actions=[])
        self._recorder = Recorder(tab, self._stepper, self._network, self._targets, recording)
        self._performer = Performer(tab, self._stepper, self._recorder, self._targets, secrets)
        self._har_log = HarLog(secrets)
        if options.record_har:
            self._network.on_finish.append(self._log_answer)
        if options.hold_time:
            tab.post("Animation.setPlaybackRate", playbackRate=0)
        if scenario.storage_state:
            restore_storage(tab, options.scenario_folder / scenario.storage_state, self._url, secrets)
        self._define_expressions()
        tab.resize(scenario.viewport.width, scenario.viewport.height, scenario.context)
        tab.emulate(scenario.context)

    def _define_expressions(self) -> None:
        for index, expression in enumerate(self._scenario.expressions()):
            source = script.expression_script(index, expression)
            compiled = self._tab.call("Runtime.compileScript", expression=source, sourceURL="", persistScript=False)
            if "exceptionDetails" in compiled:
                problem = exception_text(compiled["exceptionDetails"])
                raise ReplayError(
                    f"`{expression}` is not a JavaScript expression ({problem}). Correct the requirement."
                )
            self._tab.post("Page.addScriptToEvaluateOnNewDocument", source=source)

    def _load(self) -> None:
        self._stepper.navigation.open(start_url(self._url, self._scenario.path))
        self._stepper.settle()
        self._targets.check_selectors()
        self._come_to_rest()
        for index, action in enumerate(self._scenario.setup):
            if problem := self._performer.perform(action, LOAD).problem:
                raise ReplayError(f"setup[{index}] was not done: {problem}")
        if self._scenario.setup:
            self._come_to_rest()
        folder, on_picture = self._options.frames_folder, self._options.on_picture
        self._gate.recording = True
        self._recorder.start(
            Film(folder, self._scenario, lambda: self.ask("listLayout"), on_picture) if folder else None
        )

    def _raise_shield(self) -> None:
        def heard(message: dict[str, Any]) -> None:
            self.shield_was_hit |= "shielded" in message

        if self.shielded:
            realms, source = self._stepper.realms, f'__trace.handle("shield", [{json.dumps(self.shielded)}]);'
            realms.on_message.append(heard)
            self._tab.post("Page.addScriptToEvaluateOnNewDocument", source=source)
            for realm in realms.all:
                if realm.context:
                    realms.ask(realm, "shield", self.shielded)

    def _come_to_rest(self) -> None:
        quiet = 0
        for _ in range(PATIENCE_FRAMES):
            self._recorder.step()
            # The server's answers take a frame each, so a page that is still fetching its parts only looks at rest.
            fetching = any(not request.route.delay_ms for request in self._network.waiting)
            quiet = 0 if fetching or any(status.loading for status in self._stepper.statuses) else quiet + 1
            if quiet > STILL_FRAMES and at_rest(self.recording, self._recorder.frame):
                return

    def _run_out(self) -> Ending:
        recording, recorder = self.recording, self._recorder
        input_ms = next((frame_ms(action.end_frame) for action in reversed(recording.actions) if is_input(action)), 0)
        horizon_ms = max((requirement.horizon_ms() for requirement in self._scenario.requirements), default=0)
        last_frame = max(recorder.frame + PATIENCE_FRAMES, frames_in(input_ms + horizon_ms))
        waits, asked_at = False, None
        while True:
            now_ms, sample = frame_ms(recorder.frame), recording.samples[-1]
            resting = at_rest(recording, recorder.frame)
            done = resting and now_ms >= input_ms + horizon_ms and not self._busy(now_ms, input_ms + RUN_THROUGH_MS)
            if done or recorder.frame >= last_frame:
                # The answer can only change with the sample, and finding it reads the whole recording.
                if sample is not asked_at:
                    waits, asked_at = unanswered(recording), sample
                if not waits or recorder.frame >= last_frame:
                    return "unanswered" if waits else "rest" if resting else "restless"
            recorder.step()

    def _busy(self, now_ms: float, until_ms: float) -> bool:
        """Whether something that may yet change the page is due in time."""
        sample = self.recording.samples[-1]
        if any(wait.kind == "request" and wait.action > LOAD for wait in sample.pending):
            return True
        next_ms = min(self._stepper.next_task_ms, self._network.next_due_ms)
        if next_ms < math.inf and self._recorder.since_start_ms(next_ms) <= until_ms:
            return True
        running = any(status.wants_frame or status.inbox for status in self._stepper.statuses)
        return now_ms < until_ms and (running or sample.fresh_animation)

    def _log_answer(self, request: Request) -> None:
        if (
            request.url.startswith("http")
            and not request.route.answer
            and self._gate.belongs_in_har(request.url, request.kind)
        ):
            self._har_log.add(request.details, request.response or {}, self._network.body(request))

    def _redactor(self) -> Redactor:
        for cookie in self._browser.call("Storage.getCookies", browserContextId=self._tab.context_id)["cookies"]:
            self._secrets.add_cookie(cookie["name"], cookie["value"])
        scenario, passwords = self.recording.scenario, self._performer.passwords
        for action in scenario.actions[max(len(self.recording.actions) - 1, 0) :]:
            literal = action.text if isinstance(action, Type) and looks_like_password(scenario, action) else None
            if isinstance(literal, str) and literal not in passwords:
                passwords.append(literal)
                self._secrets.add(literal)
        return Redactor(self._secrets, passwords, self._performer.secret_actions - {LOAD})

    @contextlib.contextmanager
    def _hiding_secrets(self) -> Iterator[None]:
        try:
            yield
        except ReplayError as error:
            raise type(error)(self._secrets.hide(str(error))) from None
