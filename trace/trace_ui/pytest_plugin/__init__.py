"""The pytest plugin. Every pytest run beside Trace loads this file, so the rest is only imported when it is used."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from trace_ui.pytest_plugin.fixture import Trace
    from trace_ui.runner.runner import Runner

ENGINE = pytest.StashKey[str]()
"""Of a test that is a scenario."""

_OPTIONS = {
    "candidate": ("BUILD", "The build to judge, or live_server. By default, the base URL."),
    "baseline": ("BUILD", "The build to compare it with."),
    "out": ("DIR", "Where the reports go. By default, trace-report/pytest."),
}
_BROWSER = "The engine to replay in, in place of the scenario's. Repeatable."
_NO_FRAMES = "Skip pixels. The verdicts are the same."


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("trace-ui", "Trace")
    for name, (metavar, words) in _OPTIONS.items():
        group.addoption(f"--trace-{name}", metavar=metavar, help=words)
        parser.addini(f"trace_{name}", words)
    group.addoption("--trace-browser", action="append", metavar="ENGINE", help=_BROWSER)
    parser.addini("trace_browser", _BROWSER, type="args")
    group.addoption("--trace-no-frames", action="store_true", help=_NO_FRAMES)
    parser.addini("trace_no_frames", _NO_FRAMES, type="bool")


def setting(config: pytest.Config, name: str) -> Any:
    """A path in the configuration file is relative to that file, wherever pytest was started."""
    if given := config.getoption(f"trace_{name}"):
        return given
    value = config.getini(f"trace_{name}")
    if value and isinstance(value, str) and config.inipath and config.inipath.parent != Path.cwd():
        beside = config.inipath.parent / value
        return str(beside) if name == "out" or beside.exists() else value
    return value


def reports_folder(config: pytest.Config) -> Path:
    return Path(setting(config, "out") or config.rootpath / "trace-report" / "pytest").absolute()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    if not file_path.name.endswith(".scenario.json") or not (setting(config, "candidate") or _base_url(config)):
        return None
    # Searches save their failures as scenarios, which are tests only for whoever names them.
    outputs = (reports_folder(config), config.rootpath / "trace-report")
    if any(map(file_path.is_relative_to, outputs)) and not parent.session.isinitpath(file_path):
        return None
    from trace_ui.pytest_plugin.scenario_files import ScenarioFile

    return ScenarioFile.from_parent(parent, path=file_path)


def _base_url(config: pytest.Config) -> bool:
    """pytest-base-url leaves its option empty in the workers of pytest-xdist."""
    return hasattr(config.option, "base_url") and bool(config.option.base_url or config.getini("base_url"))


@pytest.fixture(scope="session")
def trace_runner(request: pytest.FixtureRequest) -> Iterator["Runner"]:
    """Keeps Trace's builds and browsers running from one test to the next."""
    from trace_ui.runner.runner import Runner
    from trace_ui.scenario.browsers import first_engine

    config, items = request.config, request.session.items
    named = setting(config, "browser") or next((item.stash[ENGINE] for item in items if ENGINE in item.stash), None)
    # The workers of pytest-xdist already share out the cores.
    with Runner(1 if hasattr(config, "workerinput") else None) as runner:
        runner.warm_up(1, first_engine(named))
        yield runner


@pytest.fixture
def trace(request: pytest.FixtureRequest, trace_runner: "Runner") -> "Trace":
    """trace.run, trace.fuzz and trace.explore. They fail the test unless the result passes."""
    from trace_ui.pytest_plugin.fixture import Trace

    return Trace(request, trace_runner)
