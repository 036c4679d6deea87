"""What the `trace` fixture is: the Python API, with the settings of the pytest run filled in."""

import hashlib
import io
import re
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

from trace_ui.builds.urls import without_credentials
from trace_ui.commands.run import Run, run
from trace_ui.commands.settings import ScenarioLike, load, source_of
from trace_ui.errors import TraceError
from trace_ui.pytest_plugin import reports_folder, setting
from trace_ui.report.progress import Progress
from trace_ui.report.shell import shell_line
from trace_ui.report.terminal import Terminal
from trace_ui.result import Result
from trace_ui.runner.runner import Runner
from trace_ui.scenario.load import Loaded, load_scenario

if TYPE_CHECKING:
    from trace_ui.explore.crawling.results import ExploreResult
    from trace_ui.explore.results import FuzzResult

R = TypeVar("R", Result, "FuzzResult", "ExploreResult")

LIVE_SERVER = "live_server"


class Trace:
    """Each method takes what the function of its name in `trace_ui` takes, and `context`: a Playwright context whose
    sign-in to start from. By default that is the test's own, if it has one."""

    def __init__(self, request: pytest.FixtureRequest, runner: Runner) -> None:
        self._request, self._runner, self._calls = request, runner, 0

    def run(self, scenarios: ScenarioLike | Iterable[ScenarioLike], **given: Any) -> Result:
        __tracebackhide__ = True
        return demand_pass(*self.replay(scenarios, **given), show_run)

    def replay(self, scenarios: ScenarioLike | Iterable[ScenarioLike], **given: Any) -> tuple[Result, Path]:
        """As `run`, but a failure is only a result. It comes with the folder of its report."""
        state, settings = self._settings(given)
        loaded = [_signed_in(one, state) for one in load(scenarios, settings.pop("browser"))]
        if state or self._has_live_server or not all(one.path for one in loaded):
            # `trace run` would lack what only the test provides.
            test = self._request.config.cwd_relative_nodeid(self._request.node.nodeid)
            settings.setdefault("command", shell_line(["pytest", str(test), *self._build_options()]))
        return run(Run(loaded, **settings), Progress()), Path(settings["out"])

    def fuzz(self, scenario: ScenarioLike, **given: Any) -> "FuzzResult":
        __tracebackhide__ = True
        from trace_ui.api import fuzz
        from trace_ui.report.search_summary import show_campaign

        state, settings = self._settings(given)
        scenario = _signed_in(_whole(scenario), state)
        return demand_pass(fuzz(scenario, **settings), Path(settings["out"]), show_campaign)

    def explore(self, **given: Any) -> "ExploreResult":
        __tracebackhide__ = True
        from trace_ui.api import explore
        from trace_ui.report.exploration import show_exploration

        state, settings = self._settings(given)
        settings.setdefault("storage_state", state)
        return demand_pass(explore(**settings), Path(settings["out"]), show_exploration)

    def _settings(self, given: dict[str, Any]) -> tuple[Path | None, dict[str, Any]]:
        """The file with the sign-in, if there is one, and the keywords of the job."""
        config, test = self._request.config, self._request.node.nodeid
        self._calls += 1
        digest = hashlib.sha256(f"{test} {self._calls}".encode()).hexdigest()[:8]
        words = re.sub(r"\W+", "-", self._request.node.name, flags=re.A)[:60].strip("-")
        settings: dict[str, Any] = {"baseline": setting(config, "baseline") or None}
        settings["browser"] = setting(config, "browser") or None
        settings["frames"] = not setting(config, "no_frames")
        settings |= {} if given.keys() & {"jobs", "cluster"} else {"runner": self._runner}
        settings |= given | {"out": given.get("out") or reports_folder(config) / f"{words}-{digest}"}
        candidate = given.get("candidate") or self._candidate()
        settings["candidate"] = getattr(candidate, "url", candidate)
        context = settings.pop("context") if "context" in settings else self._own_context()
        if context is None:
            return None, settings
        # Not beside the report, which gets uploaded.
        state = self._request.getfixturevalue("tmp_path_factory").mktemp("trace") / "state.json"
        context.storage_state(path=state, indexed_db=True)
        return state, settings

    @property
    def _has_live_server(self) -> bool:
        return LIVE_SERVER in (*self._request.fixturenames, setting(self._request.config, "candidate"))

    def _candidate(self) -> Any:
        if self._has_live_server:
            return self._request.getfixturevalue(LIVE_SERVER)
        if named := setting(self._request.config, "candidate"):
            return named
        try:
            url = self._request.getfixturevalue("base_url")
        except pytest.FixtureLookupError:
            url = None
        if not url:
            raise TraceError("There is no build to judge. Give candidate=, --trace-candidate or --base-url.")
        return url

    def _own_context(self) -> Any:
        context = self._request.getfixturevalue("context") if "context" in self._request.fixturenames else None
        return context if hasattr(context, "storage_state") else None

    def _build_options(self) -> list[str]:
        options = ("--trace-candidate", "--trace-baseline", "--base-url")
        values = ((option, self._request.config.getoption(option, None)) for option in options)
        engines = [f"--trace-browser={name}" for name in self._request.config.getoption("trace_browser") or ()]
        return [f"{option}={without_credentials(value)}" for option, value in values if value] + engines


def demand_pass(result: R, out: Path, show: Callable[[R, Path, Terminal], None]) -> R:
    """Fails the test with what the command line would print."""
    __tracebackhide__ = True
    if not result.passed:
        with redirect_stdout(io.StringIO()) as printed:
            show(result, out, Terminal())
        pytest.fail(printed.getvalue(), pytrace=False)
    return result


def show_run(result: Result, out: Path, terminal: Terminal) -> None:
    terminal.conclude(result, out)
    for scenario in (one for one in result.scenarios if one.verdict == "error"):
        terminal.line(f"Reproduce: {scenario.command}")


def _whole(given: ScenarioLike) -> Loaded:
    """With all its contexts."""
    source = source_of(given)
    if isinstance(source, Path):
        return Loaded(load_scenario(source), source)
    return source if isinstance(source, Loaded) else Loaded(source)


def _signed_in(loaded: Loaded, state: Path | None) -> Loaded:
    if state is None or loaded.scenario.storage_state:
        return loaded
    return replace(loaded, scenario=loaded.scenario.model_copy(update={"storage_state": str(state)}))
