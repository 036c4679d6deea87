"""One replay from load to end: `replay` for a whole scenario, and `Session` for any policy."""

import contextlib
import platform
import time
from collections.abc import Callable, Collection, Generator, Iterator
from dataclasses import asdict
from typing import Any, Self, TypeVar, cast

from trace_ui.driver import engines
from trace_ui.driver.events import Emitted, HeadersSeen, RequestMade
from trace_ui.driver.protocol import Browser, Scripts, Setup
from trace_ui.errors import ReplayError
from trace_ui.page import scripts
from trace_ui.page.commands import Command
from trace_ui.recording.model import Capture, Recording
from trace_ui.recording.rest import LOAD
from trace_ui.replay.actions.performer import Performer
from trace_ui.replay.address import basic_credentials, start_url
from trace_ui.replay.capture.pictures import Film
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.ending import come_to_rest, run_out
from trace_ui.replay.network.answers import origin_of
from trace_ui.replay.network.har import write_har
from trace_ui.replay.network.recorded import Entry
from trace_ui.replay.network.routing import Gate
from trace_ui.replay.network.server_log import ServerLog
from trace_ui.replay.network.traffic import Traffic
from trace_ui.replay.options import Options
from trace_ui.replay.recorder import Recorder
from trace_ui.replay.secrets.redaction import Redactor
from trace_ui.replay.secrets.scenarios import revealed, secrets_of
from trace_ui.replay.storage_state import restore_storage
from trace_ui.replay.targets import Targets
from trace_ui.replay.waiting import Waiting
from trace_ui.scenario.abilities import Ability, needs_of, needs_of_action
from trace_ui.scenario.actions import Action
from trace_ui.scenario.fuzzing import Guard
from trace_ui.scenario.model import Scenario
from trace_ui.version import VERSION

T = TypeVar("T")


def script(session: "Session", on_action: Callable[[], None] | None = None) -> Generator[Action, None, None]:
    """The policy of an ordinary replay: the scenario's own actions, up to the first that is not done."""
    for action in session.recording.scenario.actions:
        yield action
        if session.recording.actions[-1].problem:
            return
        if on_action:
            on_action()


def replay(browser: Browser, scenario: Scenario, url: str, **options: Any) -> Recording:
    """Replay a scenario on the build at `url`, with these fields of `Options`."""
    with Session(browser, scenario, url, Options(**options)) as session:
        session.play(script)
        return session.finish()


class Session:
    """Entering loads the page, does the set-up and records frame 0."""

    def __init__(
        self, browser: Browser, scenario: Scenario, url: str, options: Options, guard: Guard | None = None
    ) -> None:
        self._began_s = time.monotonic()
        self._guard = guard
        self._may_rename = bool(guard and guard.wary)
        self.guard_was_hit = False
        self.hurried = False
        """Once it has ended: it was hasty, and did not wait where a patient one would have."""
        self.renamed: set[str] = set()
        """Under a wary guard: the targets that lost an element only because its words changed."""
        self.answers: tuple[Entry, ...] = ()
        """What the server said, once the session has finished with `Options.keep_answers`."""
        self._browser = browser
        self._scenario = scenario
        self._url = url
        self._options = options
        self._secrets = secrets_of(scenario, url)
        self._exit = contextlib.ExitStack()

    def __enter__(self) -> Self:
        engines.require(self._browser.engine, needs_of(self._scenario))
        with self._exit as stack:
            stack.enter_context(self._hiding_secrets())
            self._open()
            self._load()
            self._raise_guard()
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._exit.__exit__(*failure)

    @property
    def recording(self) -> Recording:
        """What has been recorded so far, with its secrets still in it."""
        return self._recorder.recording

    @property
    def lacks(self) -> Collection[Ability]:
        return engines.lacks(self._browser.engine).keys()

    @property
    def requests(self) -> int:
        return len(self._network.log)

    @property
    def cost_s(self) -> float:
        return time.monotonic() - self._began_s + self._network.live.spared_s

    @property
    def self_contained(self) -> bool:
        return self._network.self_contained

    def play(self, policy: Callable[[Self], Generator[Action, None, T]]) -> T | None:
        """Do each action that the policy yields, and return what it returns. An input that hits the guard ends it."""
        actions, recording = policy(self), self.recording
        while not self.guard_was_hit:
            try:
                action = next(actions)
            except StopIteration as end:
                return cast(T, end.value)
            # One that is not the scenario's own next takes its place in the recording's scenario.
            index, planned = len(recording.actions), recording.scenario.actions
            if planned[index : index + 1] != (action,):
                engines.require(self._browser.engine, needs_of_action(action, action.kind))
                recording.scenario = recording.scenario.model_copy(update={"actions": (*planned[:index], action)})
            if action.effect != "watches":
                self._note_renaming()
            with self._waiting.during(action):
                recording.actions.append(self._performer.perform(action, index))
        return None

    def hide(self, text: str) -> str:
        return self._secrets.hide(text)

    def ask(self, command: Command, *args: object) -> Any:
        """Run one of the page script's commands in the top document."""
        return self._stepper.realms.ask(self._stepper.realms.top, command, *args)

    def finish(self) -> Recording:
        """Run on to the end, and return the recording without its secrets."""
        self.recording.ending = run_out(self._recorder, self._stepper, self._network)
        self._note_renaming()
        recording = self._recorder.finish()
        for cookie in self._driver.cookies():
            self._secrets.add_cookie(cookie.name, cookie.value)
        for_har = self._log.for_har() if self._options.record_har else []
        if self._options.keep_answers:
            self.answers = self._log.for_replays()
        redactor = Redactor(
            recording, self._secrets, self._performer.passwords, self._performer.secret_actions - {LOAD}
        )
        if film := self._recorder.film:
            recording.pictures, recording.folder = film.pictures, self._options.frames_folder
        recording = redactor.recording()
        if film:
            recording.layouts = film.store_layouts(redactor.layout)
        if self._options.record_har:
            write_har(self._options.record_har, for_har, self._secrets)
        return recording

    def _open(self) -> None:
        scenario, options, secrets = self._scenario, self._options, self._secrets
        headers = basic_credentials(self._url) | {
            name: secrets.resolve(text) for name, text in scenario.headers.items()
        }
        for name, value in headers.items():
            secrets.add_header(name, value)
        driver = self._driver = self._browser.open(
            Setup(scenario.viewport, scenario.context, options.patience_s, options.virtual_time)
        )
        self._exit.callback(driver.close)
        if scenario.storage_state:
            restore_storage(driver, (options.scenario_folder / scenario.storage_state).resolve(), self._url, secrets)
        scenario = self._scenario = revealed(scenario, secrets)
        self._gate = Gate(scenario, origin_of(self._url), options, secrets)
        driver.on(HeadersSeen, self._note_headers)
        driver.on(RequestMade, self._note_request)
        self._network = Traffic(driver, self._gate, headers, timed=options.virtual_time, hasty=bool(options.hasty))
        self._exit.callback(lambda: setattr(self, "hurried", self._network.live.hurried))
        config = {
            "epochMs": self._gate.now_s * 1000,
            "identity": self._gate.identity,
            "virtualTime": options.virtual_time,
            "freeFrames": not driver.controls_frames,
            "workLimitMs": options.patience_s * 500,
            "targets": scripts.page_targets(scenario),
            "masked": [mask for mask in scenario.mask if isinstance(mask, str)],
            "scrollBars": scenario.context.shows_scroll_bars,
            "watchesObstacles": any(one.kind == "page-recovers" for one in scenario.requirements),
            "guarded": self._guard is not None,
        }
        self._stepper = Stepper(driver, self._network, config, scenario.context.seed, options)
        self._targets = Targets(self._stepper.realms, scripts.locators(scenario))
        method: Any = "begin-frame" if driver.controls_frames else "portable"
        system = f"{platform.system()} {platform.machine()}"
        capture = Capture(self._browser.version, system, VERSION, method, scenario.context.shows_scroll_bars)
        recording = Recording(scenario=scenario, capture=capture, samples=[], actions=[])
        self._recorder = Recorder(driver, self._stepper, self._network, self._targets, recording)
        self._waiting = Waiting(self._recorder, self._network.live, searching=bool(self._guard and self._guard.wary))
        self._network.connections.logged = [] if options.record_har else None
        if options.keep_served:
            self._recorder.keep_served()
        self._performer = Performer(driver, self._stepper, self._recorder, self._targets, secrets, self._url, options)
        if options.record_har or options.keep_answers:
            self._log = ServerLog(driver, self._network, self._gate, self._gate.now_s, secrets)
        self._define_expressions()

    def _define_expressions(self) -> None:
        for index, expression in enumerate(self._scenario.expressions()):
            source = scripts.expression_script(index, expression)
            if problem := self._driver.syntax_error(source):
                raise ReplayError(
                    f"`{expression}` is not a JavaScript expression ({problem}). Correct the requirement."
                )
            self._driver.install(Scripts(source))

    def _load(self) -> None:
        self._driver.windows[0].load(start_url(self._url, self._scenario.path))
        self._stepper.settle()
        self._targets.check_selectors()
        come_to_rest(self._recorder, self._stepper, self._network)
        for index, action in enumerate(self._scenario.setup):
            self._gate.stage = "setup"
            with self._waiting.during(action):
                if problem := self._performer.perform(action, LOAD).problem:
                    raise ReplayError(f"setup[{index}] was not done: {problem}")
        if self._scenario.setup:
            come_to_rest(self._recorder, self._stepper, self._network)
        folder, on_picture = self._options.frames_folder, self._options.on_picture
        self._gate.stage = "recording"
        self._waiting.start_recording()
        self._recorder.start(
            Film(folder, self._scenario, lambda: self.ask("listLayout"), on_picture) if folder else None
        )

    def _raise_guard(self) -> None:
        def heard(event: Emitted) -> None:
            self.guard_was_hit |= "guarded" in event.message

        if guard := self._guard:
            self._driver.on(Emitted, heard)
            self._stepper.realms.tell_documents("raiseGuard", asdict(guard))

    def _note_renaming(self) -> None:
        if self._may_rename:
            renamed = self.ask("renamedTargets")
            self._may_rename = renamed is not False
            self.renamed.update(renamed or ())

    def _note_request(self, event: RequestMade) -> None:
        if event.request.url.startswith("http"):
            self._secrets.add_request(event.request.url, event.request.body)

    def _note_headers(self, event: HeadersSeen) -> None:
        for name, value in event.headers.items():
            self._secrets.add_header(name, value)

    @contextlib.contextmanager
    def _hiding_secrets(self) -> Iterator[None]:
        try:
            yield
        except ReplayError as error:
            raise type(error)(self._secrets.hide(str(error))) from None
