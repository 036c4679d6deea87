"""Results and progress in the terminal. Text from users and pages is never read as markup or control codes."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from trace_ui.diff.model import Diff
from trace_ui.report.by_engine import engine_lines
from trace_ui.report.progress import Progress
from trace_ui.report.text import acceptance, caveats, printable
from trace_ui.result import BuildResult, RequirementResult, Result, ScenarioResult

if TYPE_CHECKING:
    import rich.progress

_MAX_VIOLATIONS = 3
_MAX_FINDINGS = 5
_MAX_LABEL_COLUMNS = 44
# Without a terminal there is no bar, so a long job says this often what it is doing.
_HEARTBEAT_S = 30
_COLOURS = {
    "pass": "green",
    "fixed": "green",
    "held": "green",
    "regression": "red",
    "broken": "red",
    "error": "yellow",
    "not-exercised": "yellow",
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # A reader that left, such as `head`, must not cost the run its report or change its exit code.
        self.quiet = True
        sys.stdout = None


class Terminal(Progress):
    """Prints each result as it comes. On a real terminal, a progress bar runs below them until the block ends."""

    def __init__(self) -> None:
        self._console = _Console(markup=False, highlight=False, emoji=False)
        self._printed = 0
        self._heard_s = time.monotonic()
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            from rich import progress

            self._bar = progress.Progress(
                progress.SpinnerColumn(),
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeElapsedColumn(),
                console=self._console,
                transient=True,
                refresh_per_second=6,
            )
            self._task = self._bar.add_task("Starting", total=None)
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def step(self, words: str) -> None:
        if self._bar:
            self._bar.update(self._task, description=printable(words)[:50])
        elif time.monotonic() - self._heard_s > _HEARTBEAT_S:
            self._heard_s = time.monotonic()
            self.line(f"{words}...", "dim")

    def expect(self, units: int) -> None:
        if self._bar:
            # One more than the replays, so that the spinner turns until the report is written.
            self._bar.update(self._task, total=units + 1, completed=0)

    def advance(self, units: int = 1) -> None:
        if self._bar:
            self._bar.advance(self._task, units)

    def line(self, text: str, style: str = "") -> None:
        """One line of plain text, left for the terminal to wrap, so that paths and commands can be copied."""
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def judged(self, scenarios: Sequence[ScenarioResult]) -> None:
        for scenario in scenarios[self._printed :]:
            for part in _scenario(scenario):
                self._console.print(part, soft_wrap=isinstance(part, Text))
            self._console.print()
        self._printed = len(scenarios)

    def conclude(self, result: Result, out: Path) -> None:
        """Print the scenarios not yet shown, the overall verdict, and where the report is."""
        self.judged(result.scenarios)
        for line in engine_lines(result.scenarios):
            self.line(line, "red")
        if len(result.scenarios) != 1:
            counts = Counter(scenario.verdict for scenario in result.scenarios)
            tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
            self.line(
                f"{len(result.scenarios)} scenarios: {tally or 'nothing to do'}", f"bold {_COLOURS[result.verdict]}"
            )
        self.line(f"Report: {out / 'report.html'}")


def _scenario(scenario: ScenarioResult) -> Iterator[RenderableType]:
    yield Text.assemble(
        (scenario.verdict.upper(), f"bold {_COLOURS[scenario.verdict]}"), " ", (printable(scenario.name), "bold")
    )
    yield _detail(scenario.summary)
    builds = [build for build in scenario.sides.values() if not build.error]
    if builds and builds[0].requirements:
        yield from (Text(), Padding(_table(builds), (0, 0, 0, 2), expand=False))
    if remarks := list(_remarks(scenario)):
        yield from (Text(), *remarks)


def _remarks(scenario: ScenarioResult) -> Iterator[Text]:
    for build in scenario.sides.values():
        yield from _details(build, scenario.summary, accepting=build is scenario.candidate)
    if scenario.same_last_frame and scenario.verdict in ("regression", "fixed"):
        yield _detail("Both builds end on the same frame, so a screenshot test would pass.")
    if scenario.diff:
        yield from _diff(scenario.diff)
    for note in caveats(scenario):
        yield _detail(note, "Note", "yellow")
    if scenario.verdict in ("regression", "broken"):
        yield _detail(scenario.command, "Reproduce", "dim")


def _table(builds: list[BuildResult]) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 2, 0, 0))
    # A long path or URL gives way before the requirements do.
    table.add_column("requirement", no_wrap=True, max_width=_MAX_LABEL_COLUMNS)
    for build in builds:
        table.add_column(Text(printable(build.build)), overflow="fold")
    for row in zip(*(build.requirements for build in builds), strict=True):
        table.add_row(Text(printable(row[0].label)), *map(_status, row))
    return table


def _status(requirement: RequirementResult) -> Text:
    if requirement.status == "broken" and requirement.known_failure:
        return Text("broken (known)", "yellow")
    if requirement.status == "not-exercised" and requirement.optional:
        return Text("not exercised (optional)", "dim")
    return Text(requirement.status.replace("-", " "), _COLOURS[requirement.status])


def _details(build: BuildResult, summary: str, *, accepting: bool) -> Iterator[Text]:
    """What happened on one build, without repeating the errors that the summary gave."""
    if build.error and printable(build.error) not in printable(summary):
        yield _detail(build.error, build.build, "yellow")
    for action in build.actions:
        if action.problem and action.problem not in summary:
            yield _detail(f"could not {action.words} at {action.at_ms:.0f} ms: {action.problem}", build.build, "yellow")
    for requirement in build.requirements:
        heading = f"{build.build}, {requirement.label}"
        for violation in requirement.violations[:_MAX_VIOLATIONS]:
            when = f"frame {violation.frame}" + (f", after {violation.after}" if violation.after else "")
            known = " (known)" if violation.accepted else ""
            yield _detail(f"{violation.message} [{when}]", heading + known, "yellow" if known else "red")
        if (more := len(requirement.violations) - _MAX_VIOLATIONS) > 0:
            yield _detail(f"and {more} more", heading, "red")
        if requirement.to_accept and accepting:
            yield _detail(acceptance(requirement))
        stopped_early = any(action.problem for action in build.actions)
        if requirement.note and requirement.note not in summary and not stopped_early:
            yield _detail(requirement.note, heading, "dim")


def _diff(diff: Diff) -> Iterator[Text]:
    for finding in diff.findings[:_MAX_FINDINGS]:
        yield _detail(finding.sentence, f"Diff, {finding.label}{' as declared' if finding.claimed else ''}")
    if (more := len(diff.findings) - _MAX_FINDINGS) > 0:
        yield _detail(f"and {more} more findings in the report", "Diff")
    yield _detail(diff.summary, "Diff")
    for note in diff.notes:
        yield _detail(note, "Note", "yellow")


def _detail(text: str, heading: str = "", style: str = "") -> Text:
    return Text.assemble("  ", (f"{printable(heading)}: " if heading else "", style), printable(text))
