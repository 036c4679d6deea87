"""Replays what a search has found, for the viewer."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from trace_ui.explore.bugs import failure_file
from trace_ui.explore.deadline import Deadline
from trace_ui.recording.store import FRAMES_FOLDER
from trace_ui.report.run_folder import Replayed, add_scenario
from trace_ui.report.shell import run_command
from trace_ui.result import ScenarioResult
from trace_ui.runner.search import Search
from trace_ui.scenario.model import Scenario


def film_failures(
    search: Search,
    scenarios: Sequence[Scenario],
    folder: Path,
    out: Path,
    *,
    frames: bool,
    deadline: Deadline | None = None,
) -> Iterator[ScenarioResult]:
    """The recordings go into `folder`. The commands that reproduce them name files in `out`.

    Raises OutOfTimeError at the deadline.
    """
    batch, frames_folder = search.batch, folder / FRAMES_FOLDER if frames else None
    sides = range(len(batch.builds))
    films = [[batch.submit(batch.play, search.replay(one, side, frames_folder)) for side in sides] for one in scenarios]
    for number, (scenario, futures) in enumerate(zip(scenarios, films, strict=True), 1):
        *before, after = map(Replayed.of, batch.builds, map((deadline or Deadline()).result, futures))
        baseline = before[0] if before else None
        command = run_command(out / failure_file(scenario.name), after.build, baseline and baseline.build)
        yield add_scenario(
            folder,
            baseline,
            after,
            number=number,
            name=scenario.name,
            command=command,
            browser=scenario.context.browser,
        )
