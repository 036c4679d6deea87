"""What `explore` prints when it ends."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from trace_ui.explore.crawling.results import ExploreResult, FailureEntry
from trace_ui.explore.crawling.site import Skip
from trace_ui.report.search_summary import show_errors, show_steps
from trace_ui.report.shell import run_command
from trace_ui.report.terminal import Terminal
from trace_ui.scenario.words import counted, listed_briefly

_MAX_PAGES = 20
_MAX_REASONS = 8


def label_of(failure: FailureEntry) -> str:
    return "accepted" if failure.accepted else {None: "failure", True: "new", False: "shared"}[failure.new]


def tally(result: ExploreResult) -> str:
    labels = Counter(label for one in result.failures if (label := label_of(one)) != "failure")
    kinds = f" ({', '.join(f'{count} {label}' for label, count in labels.items())})" if labels else ""
    found = f"{counted(len(result.failures), 'failure')}{kinds} in {counted(len(result.components), 'component')}"
    effort = f"{counted(result.sessions, 'session')} and {result.seconds:.0f} s"
    words = f"{found} on {counted(len(result.pages), 'page')}, after {effort} with seed {result.seed}."
    if result.stopped == "interrupted":
        return f"{words} It did not run to its end."
    return words + " That is too little to say anything: give it more --seconds." * result.thin


def skipped_lines(skipped: Sequence[Skip]) -> list[str]:
    whys = Counter(one.why for one in skipped).most_common(_MAX_REASONS)
    return [f"Skipped {listed_briefly(one.name for one in skipped if one.why == why)}. {why}" for why, _ in whys]


def show_exploration(result: ExploreResult, out: Path, terminal: Terminal) -> None:
    line = terminal.line
    for page in result.pages[:_MAX_PAGES]:
        there = (f"{one.name} {one.kind}" for one in result.components if one.path == page.path)
        line(f"{page.path}: {listed_briefly(there, 12) or 'no component of its own'}")
    for words in skipped_lines(result.skipped):
        line(words, "yellow")
    line("")
    for failure in result.failures:
        line(f"{label_of(failure).upper()} {failure.message}", "bold" if failure.accepted else "bold red")
        line(f"  {failure.kind} on {failure.path}: {failure.measured}")
        show_steps(failure.steps, terminal)
        if failure.also_in:
            line(f"  Also in {listed_briefly(failure.also_in)}.")
        line(f"  Reproduce: {run_command(out / failure.scenario, result.candidate, result.baseline)}", "dim")
        line("")
    show_errors(result.errors, out, terminal)
    line(tally(result), f"bold {('green', 'red', 'yellow')[result.exit_code]}")
    line(f"Report: {out / 'report.html'}")
