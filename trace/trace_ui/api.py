"""The Python API. `trace_ui` exports these functions, and imports them on first use."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from trace_ui.builds.resolve import Build, resolve_build
from trace_ui.errors import TraceError
from trace_ui.jobs import run as run_job
from trace_ui.jobs.workers import Workers
from trace_ui.result import Result
from trace_ui.scenario.jsonfile import parse_json
from trace_ui.scenario.load import Loaded, load_scenarios, parse_scenario
from trace_ui.scenario.model import Scenario

PathLike = str | os.PathLike[str]
ScenarioLike = PathLike | Scenario | Mapping[str, Any]


def run(
    scenarios: ScenarioLike | Iterable[ScenarioLike],
    *,
    candidate: PathLike,
    baseline: PathLike | None = None,
    out: PathLike | None = None,
    frames: bool = True,
    fail_on_unclaimed: bool = False,
    jobs: int | None = None,
) -> Result:
    """Replay scenarios (files, folders, dicts or models) and judge the candidate, as `trace run` does.

    A failing build is a result, not an exception. Bad input raises TraceError. Without `out`, no file is kept.
    The browsers run on threads of their own, so the caller may be inside an asyncio loop or Playwright.
    """
    with _folder(out) as folder:
        job = run_job.Run(
            scenarios=_load(scenarios),
            baseline=None if baseline is None else _build(baseline),
            candidate=_build(candidate),
            out=folder,
            frames=frames,
            fail_on_unclaimed=fail_on_unclaimed,
        )
        with Workers(jobs) as workers:
            return run_job.run(job, workers)


def _load(given: ScenarioLike | Iterable[ScenarioLike]) -> list[Loaded]:
    several = [given] if isinstance(given, str | os.PathLike | Scenario | Mapping) else list(given)
    if not several:
        raise TraceError("No scenario was given, so there is nothing to judge.")
    return load_scenarios(map(_source, several))


def _source(given: ScenarioLike) -> Path | Scenario:
    if isinstance(given, Mapping):
        return parse_scenario(parse_json(Path("scenario"), json.dumps(dict(given), indent=2)))
    return given if isinstance(given, Scenario) else Path(given)


def _build(given: PathLike) -> Build:
    return resolve_build(given if isinstance(given, str) else Path(given))


@contextmanager
def _folder(out: PathLike | None) -> Iterator[Path]:
    if out is not None:
        yield Path(out)
    else:
        with tempfile.TemporaryDirectory(prefix="trace-") as scratch:
            yield Path(scratch)
