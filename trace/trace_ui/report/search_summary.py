"""What `reduce` and `fuzz` print when they end."""

from collections.abc import Iterable
from pathlib import Path

from trace_ui.driver.engines import title
from trace_ui.explore.fuzzing.campaign import MAX_ERRORS, Stop
from trace_ui.explore.reducing.reducer import STOP_WORDS
from trace_ui.explore.results import FUZZ_FILE, LEAST_INPUTS, BaselineWord, Finding, FuzzResult, Reduction, SessionError
from trace_ui.report.shell import run_command
from trace_ui.report.terminal import Terminal
from trace_ui.scenario.browsers import DEFAULT_ENGINE
from trace_ui.scenario.words import counted, quoted

_MAX_STEPS = 20
_MAX_BLOCKED = 10

_ENDINGS: dict[Stop, str] = {
    "sessions": "the budget of sessions was spent",
    "time": "the time ran out",
    "failure": "a failure was found",
    "errors": f"{MAX_ERRORS} sessions could not be replayed",
    "interrupted": "it was interrupted",
}
_SET_ASIDE = {
    "blocked": "only broke after a request that was blocked, or that the scenario has no answer for",
    "unconfirmed": "did not break again when replayed",
}
_ON_BASELINE: dict[BaselineWord, str] = {
    "holds": "holds it",
    "not-reached": "does not reach it in this session",
    "breaks": "breaks it too",
}


def show_reduction(reduction: Reduction, out: Path, candidate: str, baseline: str | None, terminal: Terminal) -> None:
    line, actions = terminal.line, reduction.scenario.actions
    before = counted(reduction.actions_before, "action")
    line(f"Reduced {before} to {len(actions)}" if len(actions) < reduction.actions_before else f"Kept {before}", "bold")
    show_steps((action.words() for action in actions), terminal)
    engine = reduction.scenario.context.browser
    where = f" in {title(engine)}" * (engine != DEFAULT_ENGINE)
    line(f"  {candidate} breaks {reduction.failure.label}{where}: {reduction.message}")
    if reduction.baseline:
        line(f"  {baseline} {_ON_BASELINE[reduction.baseline]}.")
    fresh = "Confirmed" if reduction.confirmed else "Not confirmed"
    tried = counted(reduction.candidates, "candidate")
    line(f"Stopped after {tried}: {STOP_WORDS[reduction.stopped]}. {fresh} in a fresh run.")
    line(f"Reproduce: {run_command(out, candidate, baseline)}", "dim")


def show_campaign(result: FuzzResult, out: Path, terminal: Terminal) -> None:
    line = terminal.line
    for finding in result.failures:
        _finding(finding, result, out, terminal)
    show_errors(result.errors, out, terminal)
    width = max(len("requirement"), *(len(one.label) for one in result.requirements))
    line(f"{'requirement':{width}}  exercised  broken", "bold")
    for one in result.requirements:
        line(f"{one.label:{width}}  {one.exercised:9}  {one.broken:6}", "yellow" if one in result.unexercised else "")
    line("")
    for note in _notes(result):
        line(note, "yellow")
    shared = sum(finding.new is False for finding in result.failures)
    found = counted(len(result.failures), "failure") + (f" ({shared} shared with {result.baseline})" if shared else "")
    line(
        f"{found} in {counted(result.sessions, 'session')}, {result.actions} inputs and {result.seconds:.0f} s, "
        f"with seed {result.seed}. The search ended because {_ENDINGS[result.stopped]}.",
        f"bold {('green', 'red', 'yellow')[result.exit_code]}",
    )
    line(f"Report: {out / 'report.html'}" if (out / "report.html").exists() else f"Result: {out / FUZZ_FILE}")


def show_errors(errors: Iterable[SessionError], out: Path, terminal: Terminal) -> None:
    for error in errors:
        terminal.line(f"ERROR in session {error.session}", "bold yellow")
        terminal.line(f"  {error.message}")
        terminal.line(f"  Its actions, which may send requests that were blocked here: {out / error.scenario}", "dim")
        terminal.line("")


def _finding(finding: Finding, result: FuzzResult, out: Path, terminal: Terminal) -> None:
    line = terminal.line
    where = f" in {title(finding.browser)}" * (result.browsers != (DEFAULT_ENGINE,))
    line(f"{({None: 'FAILURE', True: 'NEW', False: 'SHARED'})[finding.new]} {finding.failure.label}{where}", "bold red")
    line(f"  {finding.message}")
    show_steps(finding.steps, terminal)
    if finding.baseline:
        line(f"  {result.baseline} {_ON_BASELINE[finding.baseline]}.")
    seen = counted(finding.sessions, "session")
    line(f"  Seen in {seen}. Reducing session {finding.session} stopped because {STOP_WORDS[finding.stopped]}.")
    if not finding.confirmed and finding.stopped != "interrupted":
        line("  It failed in two replays but not in a third, so the page escapes the clock.", "yellow")
    line(f"  Reproduce: {run_command(out / finding.scenario, result.candidate, result.baseline)}", "dim")
    line("")


def _notes(result: FuzzResult) -> Iterable[str]:
    for request in result.blocked[:_MAX_BLOCKED]:
        yield f"Blocked in {counted(request.sessions, 'session')}: {request.method} {request.url}"
    if len(result.blocked) > _MAX_BLOCKED:
        yield f"{len(result.blocked) - _MAX_BLOCKED} more blocked requests are in {FUZZ_FILE}."
    if any(request.method != "GET" for request in result.blocked):
        yield 'To go on past a write, answer it in the scenario\'s "network", or pass --allow-writes.'
    if result.spared:
        names = ", ".join(map(quoted, result.spared[:_MAX_BLOCKED])) + ", ..." * (len(result.spared) > _MAX_BLOCKED)
        yield f'Not pressed, as it may do harm: {names}. To have one pressed, name it in the scenario\'s "fuzz.allow".'
    if result.thin:
        yield (
            f"Only {counted(result.actions - result.scripted, 'input')} could be generated in the time, and fewer than "
            f"{LEAST_INPUTS} say nothing about the page. Give it more --seconds."
        )
    for one in result.set_aside:
        yield f"Not a finding: {one.failure.label} {_SET_ASIDE[one.why]} ({one.message})."
    for name in result.unmatched if result.sessions else ():
        yield f'The excluded target "{name}" was never in the page. Check its spelling.'
    for missed in result.unexercised if result.sessions else ():
        yield f'No session exercised {missed.label}. Add sessions or actions that lead there, or mark it "optional".'


def show_steps(steps: Iterable[str], terminal: Terminal) -> None:
    listed = list(steps)
    for number, words in enumerate(listed[:_MAX_STEPS], 1):
        terminal.line(f"  {number:3}. {words}")
    if len(listed) > _MAX_STEPS:
        terminal.line(f"       and {len(listed) - _MAX_STEPS} more")
