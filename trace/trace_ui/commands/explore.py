"""Find an app's components and their bugs, with no scenario."""

import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from trace_ui.commands.init_files import blank_scenario
from trace_ui.commands.settings import PathLike, Settings
from trace_ui.errors import TraceError
from trace_ui.explore.crawling import EXPLORE_FILE
from trace_ui.explore.crawling.accepted import read_accepted, write_accepted
from trace_ui.explore.crawling.exploration import Budget, Exploration
from trace_ui.explore.crawling.results import ExploreResult, Snapshot, snapshot
from trace_ui.explore.crawling.site import Site
from trace_ui.explore.deadline import Deadline, OutOfTimeError
from trace_ui.explore.inference.components import Page
from trace_ui.explore.saving import save_scenario
from trace_ui.report.exploration import write_exploration
from trace_ui.report.failure_films import film_failures
from trace_ui.report.progress import Progress
from trace_ui.result import ScenarioResult
from trace_ui.runner.crawl import Crawl
from trace_ui.runner.output_folder import REPORT_FILES
from trace_ui.runner.shard import Shard
from trace_ui.scenario.browsers import DEFAULT_ENGINE, Engine, chosen_engine

DEFAULT_SECONDS = 60
_SAVE_EVERY_S = 10
# The part of the time that is kept for closing the browsers and writing the report, and the most that this takes.
_CLOSING_PART, _CLOSING_S = 0.05, 2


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

    @cached_property
    def engine(self) -> Engine | None:
        return chosen_engine(self.browser, "explore")

    def __post_init__(self) -> None:
        if (self.sessions is not None and self.sessions < 1) or not (self.seconds is None or self.seconds > 0):
            raise TraceError("The budgets of sessions and seconds must be above 0.")
        if self.accept and not self.accepted:
            raise TraceError("--accept needs a file to write. Name it with --accepted.")


def explore(job: Explore, progress: Progress) -> ExploreResult:
    """The output folder is kept up to date. After Ctrl-C, what was found so far is returned, as "interrupted"."""
    seconds = job.seconds or (None if job.sessions else DEFAULT_SECONDS)
    budget = Budget(seconds=seconds, sessions=job.sessions, shard=Shard.parse(job.shard) or (1, 1), seed=job.seed)
    state = Path(job.storage_state) if job.storage_state else None
    blank = blank_scenario(job.path, job.viewport, state, Path(), job.engine)
    accepted = _accepted(job)
    # Replays write into the folder, so they end before it goes.
    with tempfile.TemporaryDirectory(prefix="trace-") as films, job.batch(progress, processes=True) as batch:
        deadline = Deadline(seconds and seconds - min(_CLOSING_PART * seconds, _CLOSING_S))
        crawl = Crawl(batch, Path.cwd(), block_writes=not job.allow_writes, hasty=True)
        exploration = Exploration(
            Site(Page(batch.builds[-1].url, blank, Path.cwd()), dares=crawl.has_no_server), crawl, batch.count, budget
        )
        output = _Output(job, exploration, accepted)

        def advanced() -> None:
            output.save_if_due()
            progress.step(exploration.progress)

        try:
            progress.step("Looking at the page")
            exploration.run(deadline, advanced)
            progress.step("Reducing the failures")
            exploration.reduce(deadline)
            if job.accept:
                output.accept()
            failures = zip(exploration.findings, output.save().failures, strict=True)
            progress.step("Writing the report")
            scenarios = [found.bug.replayable(entry.name) for found, entry in failures if job.out]
            # When time is short, the report has rectangles in place of pixels. With none, it has only the steps.
            frames, out = job.frames and deadline.left_s > exploration.filming_s / 2, Path(job.out or "")
            with suppress(OutOfTimeError):
                for film in film_failures(crawl, scenarios, Path(films), out, frames=frames, deadline=deadline):
                    output.films.append((Path(films), film))
        except KeyboardInterrupt:
            if not exploration.site.pages:
                raise
            exploration.stop = "interrupted"
        return output.save()


class _Output:
    def __init__(self, job: Explore, exploration: Exploration, accepted: dict[str, str] | None) -> None:
        self.films: list[tuple[Path, ScenarioResult]] = []
        self._job, self._exploration, self._accepted = job, exploration, accepted
        self._began_s = time.monotonic()
        self._saved: tuple[float, str] = 0, ""

    def save_if_due(self) -> None:
        """What is new is saved at once. Until there is a page, an earlier report stays."""
        saved_s, progress = self._saved
        due = self._exploration.progress != progress or time.monotonic() - saved_s > _SAVE_EVERY_S
        if due and self._job.out and self._exploration.site.pages:
            self.save()

    def save(self) -> ExploreResult:
        with self._job.output((EXPLORE_FILE, *REPORT_FILES)) as (out, draft):
            result, scenarios = self._snapshot(out)
            for file, scenario in scenarios.items():
                save_scenario(scenario, Path.cwd(), out, draft, file)
            write_exploration(result, self.films, draft)
        self._saved = time.monotonic(), self._exploration.progress
        return result

    def accept(self) -> None:
        found = {one.id: f"{one.message} ({one.measured})" for one in self._snapshot(Path()).result.failures}
        self._accepted = found | (self._accepted or {})
        write_accepted(Path(self._job.accepted or ""), self._accepted)

    def _snapshot(self, out: Path) -> Snapshot:
        job, shard = self._job, Shard.parse(self._job.shard)
        heading = ExploreResult(
            folder=out.as_posix(),
            candidate=job.labels[0],
            baseline=job.labels[1],
            browser=job.engine or DEFAULT_ENGINE,
            seed=job.seed,
            shard=shard and (shard.number, shard.total),
            seconds=round(time.monotonic() - self._began_s, 2),
        )
        return snapshot(self._exploration, heading, self._accepted)


def _accepted(job: Explore) -> dict[str, str] | None:
    if not job.accepted:
        return None
    return {} if job.accept and not Path(job.accepted).exists() else read_accepted(Path(job.accepted))
