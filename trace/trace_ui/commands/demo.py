"""The bundled example."""

from pathlib import Path

from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.resolve import Build, from_manifest
from trace_ui.commands.explore import Explore
from trace_ui.commands.run import Run
from trace_ui.runner.runner import Runner
from trace_ui.scenario.browsers import Engine

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the example inside the package. In a checkout it is at the root, beside the other examples.
_ROOT = _PACKAGE / "example" if (_PACKAGE / "example").is_dir() else _PACKAGE.parents[1]
_SESSIONS = 4


def demo_exploration(out: Path, runner: Runner, engine: Engine | None) -> Explore:
    """It is told nothing about the build."""
    return Explore(candidate=_build("stale-timer"), sessions=_SESSIONS, out=out, runner=runner, browser=engine)


def demo_run(out: Path, runner: Runner, engine: Engine | None) -> Run:
    return Run(
        _ROOT / "scenarios" / "reopen-after-resize.scenario.json",
        baseline=_build("main"),
        candidate=_build("stale-origin"),
        out=out,
        runner=runner,
        browser=engine,
        command="trace demo" + f" --browser {engine}" * bool(engine),
    )


def _build(name: str) -> Build:
    path = _ROOT / "fixtures" / "inspector" / "manifest.json"
    return from_manifest(load_manifest(path), path, name)
