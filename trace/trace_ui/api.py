"""The Python API. `trace_ui` exports these functions, and imports them on first use."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from trace_ui.builds.resolve import Build, resolve_build
from trace_ui.commands import fuzz as fuzz_job
from trace_ui.commands import reduce as reduce_job
from trace_ui.commands import run as run_job
from trace_ui.errors import TraceError
from trace_ui.explore.reducing.reducer import MAX_CANDIDATES
from trace_ui.explore.results import FuzzResult, Reduction
from trace_ui.result import Result
from trace_ui.runner.processes import Processes
from trace_ui.runner.shard import Shard
from trace_ui.runner.workers import Workers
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
    cluster: str | None = None,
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
            cluster=cluster,
        )
        with Workers(jobs, warm=0 if cluster else 1) as workers:
            return run_job.run(job, workers)


def reduce(
    scenario: ScenarioLike,
    *,
    candidate: PathLike,
    baseline: PathLike | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    requirement: str | int | None = None,
    max_candidates: int = MAX_CANDIDATES,
    seconds: float | None = None,
    jobs: int | None = None,
) -> Reduction:
    """Shrink a failing scenario, as `trace reduce` does. With nothing to reduce, it raises TraceError."""
    job = reduce_job.Reduce(
        contexts=_load([scenario]),
        baseline=None if baseline is None else _build(baseline),
        candidate=_build(candidate),
        out=None if out is None else Path(out),
        overwrite=overwrite,
        requirement=None if requirement is None else str(requirement),
        max_candidates=max_candidates,
        seconds=seconds,
    )
    with Processes(jobs) as processes:
        reduction = reduce_job.reduce(job, processes)
    if reduction.stopped == "interrupted":
        raise KeyboardInterrupt
    return reduction


def fuzz(
    scenario: ScenarioLike,
    *,
    candidate: PathLike,
    baseline: PathLike | None = None,
    out: PathLike | None = None,
    sessions: int | None = None,
    seconds: float | None = None,
    seed: int = 1,
    exclude: str | Iterable[str] = (),
    allow_writes: bool = False,
    fail_fast: bool = False,
    max_candidates: int = MAX_CANDIDATES,
    frames: bool = True,
    shard: str | None = None,
    cluster: str | None = None,
    jobs: int | None = None,
) -> FuzzResult:
    """Generate sessions and reduce those that fail, as `trace fuzz` does. Without `out`, no file is kept."""
    with _folder(out) as folder:
        job = fuzz_job.Fuzz(
            contexts=_load([scenario]),
            baseline=None if baseline is None else _build(baseline),
            candidate=_build(candidate),
            out=folder,
            sessions=sessions,
            seconds=seconds,
            seed=seed,
            exclude=(exclude,) if isinstance(exclude, str) else tuple(exclude),
            allow_writes=allow_writes,
            fail_fast=fail_fast,
            max_candidates=max_candidates,
            frames=frames and out is not None,
            shard=None if shard is None else Shard.parse(shard),
        )
        with Processes(jobs) if cluster is None else nullcontext(cluster) as where:
            result = fuzz_job.fuzz(job, where)
    if result.stopped == "interrupted":
        raise KeyboardInterrupt
    return result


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
