"""What `explore` writes and prints."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from trace_ui.explore.crawling.results import ExploreResult, save_explore_result
from trace_ui.explore.crawling.site import Skip
from trace_ui.report.html.page import write_page
from trace_ui.report.run_folder import copy_scenarios, write_run
from trace_ui.report.search_summary import show_errors, show_steps
from trace_ui.report.shell import run_command
from trace_ui.report.terminal import Terminal
from trace_ui.result import ScenarioResult
from trace_ui.scenario.words import listed_briefly

_MAX_PAGES = 20
_MAX_REASONS = 8
_MAX_NAMED = 10


def write_exploration(
    result: ExploreResult, films: Sequence[tuple[Path, ScenarioResult]], draft: Path, *, video: bool = False
) -> None:
    """Each film comes with the folder that holds its recordings."""
    save_explore_result(result, draft)
    if films:
        write_run(copy_scenarios(films, draft), draft, video=video)
    else:
        write_page((), draft)


def skipped_lines(skipped: Sequence[Skip]) -> list[str]:
    whys = Counter(one.why for one in skipped).most_common(_MAX_REASONS)
    return [f"Skipped {listed_briefly(one.name for one in skipped if one.why == why)}. {why}" for why, _ in whys]


def show_exploration(result: ExploreResult, out: Path, terminal: Terminal) -> None:
    line = terminal.line
    for page in result.pages[:_MAX_PAGES]:
        there = [one for one in result.components if one.path == page.path]
        line(page.path, "bold")
        for kind in dict.fromkeys(one.kind for one in there):
            line(f"  {kind}: {listed_briefly((one.name for one in there if one.kind == kind), _MAX_NAMED)}")
    if len(result.pages) > _MAX_PAGES:
        line(f"and {len(result.pages) - _MAX_PAGES} more pages")
    for words in skipped_lines(result.skipped):
        line(words, "yellow")
    line("")
    for failure in result.failures:
        line(f"{failure.label.upper()} {failure.message}", "bold" if failure.accepted else "bold red")
        line(f"  {failure.kind} on {failure.path}: {failure.measured}")
        show_steps(failure.steps, terminal)
        if failure.also_in:
            line(f"  Also in {listed_briefly(failure.also_in)}.")
        line(f"  Reproduce: {run_command(out / failure.scenario, result.candidate, result.baseline)}", "dim")
        line("")
    show_errors(result.errors, out, terminal)
    line(result.tally, f"bold {('green', 'red', 'yellow')[result.exit_code]}")
    line(f"Report: {out / 'report.html'}")
