"""What the settings of the jobs have in common. The command line and the Python API fill in the same objects."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from trace_ui.builds.resolve import Build, resolve_build
from trace_ui.errors import TraceError
from trace_ui.report.progress import Progress
from trace_ui.runner.output_folder import REPORT_FILES, output_folder
from trace_ui.runner.runner import Batch, Runner
from trace_ui.scenario.browsers import Browsers
from trace_ui.scenario.files.jsonfile import parse_json
from trace_ui.scenario.load import Loaded, load_scenarios, parse_scenario
from trace_ui.scenario.model import Scenario

PathLike = str | os.PathLike[str]
ScenarioLike = PathLike | Scenario | Loaded | Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """For a job that judges a candidate."""

    candidate: PathLike | Build
    baseline: PathLike | Build | None = None
    out: PathLike | None = None
    """Without it, no file is kept."""
    runner: Runner | None = None
    """Without it, the job has one of its own, made with `jobs` and `cluster`."""
    jobs: int | None = None
    cluster: str | None = None
    browser: Browsers = None
    """The name of an engine, or several, in place of the scenario's `context.browser`."""

    @cached_property
    def builds(self) -> list[Build]:
        """The baseline, if there is one, and then the candidate."""
        return [_build(one) for one in (self.baseline, self.candidate) if one is not None]

    @property
    def labels(self) -> tuple[str, str | None]:
        """The candidate's and the baseline's."""
        return self.builds[-1].label, None if self.baseline is None else self.builds[0].label

    @contextmanager
    def batch(
        self, progress: Progress, scenarios: Iterable[Loaded] = (), *, processes: bool = False
    ) -> Iterator[Batch]:
        if self.runner and (self.jobs, self.cluster) != (None, None):
            raise TraceError("A runner has its own jobs and cluster. Give them to Runner(), not beside it.")
        engines = (one.scenario.context.browser for one in scenarios)
        with (
            nullcontext(self.runner) if self.runner else Runner(self.jobs, cluster=self.cluster) as runner,
            runner.batch(self.builds, progress.step, processes=processes, engines=engines) as batch,
        ):
            yield batch

    @contextmanager
    def output(self, expected: Iterable[str] = REPORT_FILES) -> Iterator[tuple[Path, Path]]:
        """The output folder, and the draft to write in."""
        with (
            tempfile.TemporaryDirectory(prefix="trace-") if self.out is None else nullcontext(self.out) as out,
            output_folder(Path(out), expected) as draft,
        ):
            yield Path(out), draft


def load(given: ScenarioLike | Iterable[ScenarioLike], browser: Browsers = None) -> list[Loaded]:
    """Files, folders, dicts or models. Each scenario comes once for each of its contexts."""
    several = [given] if isinstance(given, str | os.PathLike | Scenario | Loaded | Mapping) else list(given)
    if not several:
        raise TraceError("No scenario was given, so there is nothing to judge.")
    return load_scenarios(map(source_of, several), browser)


def load_one(given: ScenarioLike, command: str, browser: Browsers) -> list[Loaded]:
    contexts = load([given], browser)
    if len({loaded.path for loaded in contexts}) > 1:
        raise TraceError(f"`trace {command}` takes one scenario file, not a folder of them.")
    return contexts


def source_of(given: ScenarioLike) -> Path | Scenario | Loaded:
    if isinstance(given, Mapping):
        return parse_scenario(parse_json(Path("scenario"), json.dumps(dict(given), indent=2)))
    return given if isinstance(given, Scenario | Loaded) else Path(given)


def _build(given: PathLike | Build) -> Build:
    return given if isinstance(given, Build) else resolve_build(given if isinstance(given, str) else Path(given))
