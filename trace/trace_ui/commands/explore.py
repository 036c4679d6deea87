"""Find an app's components and their bugs, with no scenario."""

import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from trace_ui.commands.init_files import blank_scenario
from trace_ui.commands.settings import PathLike, Settings
from trace_ui.errors import TraceError
from trace_ui.explore.crawling.accepted import read_accepted, write_accepted
from trace_ui.explore.crawling.exploration import Budget, Exploration
from trace_ui.explore.crawling.results import EXPLORE_FILE, ExploreResult, snapshot
from trace_ui.explore.crawling.site import Site
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.policies.probe import Page
from trace_ui.explore.saving import save_scenario
from trace_ui.report.exploration import write_exploration
from trace_ui.report.failure_films import film_failures
from trace_ui.report.progress import Progress
from trace_ui.result import ScenarioResult
from trace_ui.runner.crawl import Crawl
from trace_ui.runner.output_folder import REPORT_FILES
from trace_ui.runner.shard import Shard

DEFAULT_SECONDS = 60
_SAVE_EVERY_S = 3


@dataclass(frozen=True, kw_only=True)
class Explore(Settings):
    """Find an app's components and their bugs, as `trace explore` does."""

    seconds: float | None = None
    """For the whole job. By default 60, unless `sessions` is given."""
    sessions: int | None = None
    seed: int = 1
    path: str = ""
    viewport: str | None = None
    storage_state: PathLike | None = None
    allow_writes: bool = False
    accepted: PathLike | None = None
    """The file of the findings that are known, and do not fail."""
    accept: bool = False
    """Add what is found to that file."""
    frames: bool = True
    shard: str | None = None

    def __post_init__(self) -> None:
        if (self.sessions is not None and self.sessions < 1) or not (self.seconds is None or self.seconds > 0):
            raise TraceError("The budgets of sessions and seconds must be above 0.")
        if self.accept and not self.accepted:
            raise TraceError("--accept needs a file to write. Name it with --accepted.")


def explore(job: Explore, progress: Progress) -> ExploreResult:
    """The output folder is kept up to date. After Ctrl-C, what was found so far is returned, as "interrupted"."""
    shard, seconds = Shard.parse(job.shard), job.seconds or (None if job.sessions else DEFAULT_SECONDS)
    blank = blank_scenario(job.path, job.viewport, Path(job.storage_state) if job.storage_state else None, Path())
    accepted = _accepted(job)
    with ExitStack() as stack:
        films = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trace-")))
        batch = stack.enter_context(job.batch(progress, processes=True))
        deadline, began_s, saved_s = Deadline(seconds), time.monotonic(), 0.0
        crawl = Crawl(batch, Path.cwd(), block_writes=not job.allow_writes)
        site = Site(Page(batch.builds[-1].url, blank, Path.cwd()))
        exploration = Exploration(site, crawl, batch.count, seed=job.seed)
        filmed: list[ScenarioResult] = []

        def save() -> ExploreResult:
            nonlocal saved_s
            with job.output((EXPLORE_FILE, *REPORT_FILES)) as (out, draft):
                heading = ExploreResult(
                    folder=out.as_posix(),
                    candidate=job.labels[0],
                    baseline=job.labels[1],
                    seed=job.seed,
                    shard=shard and (shard.number, shard.total),
                    seconds=round(time.monotonic() - began_s, 2),
                )
                result, scenarios = snapshot(exploration, heading, accepted)
                for file, scenario in scenarios.items():
                    save_scenario(scenario, Path.cwd(), out, draft, file)
                write_exploration(result, [(films, one) for one in filmed], draft)
            saved_s = time.monotonic()
            return result

        def advanced() -> None:
            progress.step(exploration.progress)
            if job.out and time.monotonic() - saved_s > _SAVE_EVERY_S:
                save()

        try:
            progress.step("Looking at the page")
            exploration.run(Budget(seconds=seconds, sessions=job.sessions, shard=shard or (1, 1)), deadline, advanced)
            progress.step("Reducing the failures")
            exploration.reduce(deadline)
            names = [one.name for one in save().failures]
            if job.accept:
                accepted = {one.id: f"{one.message} {one.measured}" for one in save().failures} | (accepted or {})
                write_accepted(Path(job.accepted or ""), accepted)
            progress.step("Writing the report")
            scenarios = [one.bug.replayable(name) for one, name in zip(exploration.findings, names, strict=True)]
            if job.out:
                filmed.extend(film_failures(crawl, scenarios, films, Path(job.out), frames=job.frames))
        except KeyboardInterrupt:
            if not site.pages:
                raise
            exploration.stop = "interrupted"
        return save()


def _accepted(job: Explore) -> dict[str, str] | None:
    if not job.accepted:
        return None
    return {} if job.accept and not Path(job.accepted).exists() else read_accepted(Path(job.accepted))
