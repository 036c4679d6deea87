"""`trace init`: try a page's controls, and write a verified scenario for each component that they open."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from trace_ui.builds.resolve import Build
from trace_ui.commands.init_files import save_manifest, save_scenario
from trace_ui.errors import ReplayError, TraceError
from trace_ui.explore.failures import Blocked, blocked_in, portable_url
from trace_ui.explore.inference.arrival import went_astray
from trace_ui.explore.inference.components import Component, varied
from trace_ui.explore.inference.drafts import Draft, draft
from trace_ui.explore.inference.triggers import MAX_TRIED, Trigger, distinct
from trace_ui.explore.inference.verify import Verified, verify
from trace_ui.explore.policies.probe import Overview, Page, overview, try_trigger
from trace_ui.explore.session import Playing, Session
from trace_ui.recording.model import Recording
from trace_ui.replay.options import Options
from trace_ui.report.progress import Progress
from trace_ui.report.run_folder import Replayed
from trace_ui.report.shell import shell_line
from trace_ui.runner.replay import Outcome, Replay
from trace_ui.runner.runner import Batch, Runner, result_of, results_of
from trace_ui.scenario.fuzzing import Guard
from trace_ui.scenario.load import scenario_files
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import counted, quoted

T = TypeVar("T")

MAX_SCENARIOS = 10
_MAX_NAMED = 5


@dataclass(frozen=True)
class Starter:
    scenarios: dict[Path, Verified]
    notes: list[str]
    command: str
    """What runs them."""

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each with its style."""
        for path, verified in self.scenarios.items():
            count = f"{counted(verified.held, 'requirement')} held"
            count += f", {len(verified.broken)} broken" * bool(verified.broken)
            yield f"Wrote {path}: {count}", "bold red" if verified.broken else "bold green"
            yield from ((f"  Broken: {words}", "red") for words in verified.broken)
            yield from ((f"  {note}", "") for note in verified.notes)
        yield from ((note, "") for note in self.notes)
        if any(verified.broken for verified in self.scenarios.values()):
            yield "What is broken stays in its scenario, so the run will fail and show it.", "yellow"
            yield 'Fix the page, or give the requirement a "knownFailure" with your reason.', "yellow"
        yield "", ""
        yield f"Next: {self.command}", "bold"


@dataclass(frozen=True)
class _Site:
    """Every replay starts on a fresh page under the guard, and cannot leave its origin."""

    batch: Batch
    page: Page
    allow_writes: bool

    def probe(self, policy: Callable[[Session], Playing[T]]) -> tuple[T, tuple[Blocked, ...]]:
        """What the policy found, and what the page was kept from sending."""
        outcome = self._play(self.page.blank, policy)
        if not outcome.recording or outcome.guard_was_hit:
            raise ReplayError(outcome.error or "It leads on to something that may do harm.")
        return outcome.found, blocked_in(outcome.recording, outcome.url)

    def replay(self, scenario: Scenario) -> Recording:
        return Replayed.of(self.batch.builds[0], self._play(scenario, None)).required()

    def _play(self, scenario: Scenario, policy: Callable[[Session], Playing[object]] | None) -> Outcome:
        options = Options(scenario_folder=self.page.folder, stay_on_origin=True, block_writes=not self.allow_writes)
        return self.batch.play(
            Replay(scenario=scenario, build=self.batch.builds[0], options=options, policy=policy, guard=Guard())
        )


def init(
    build: Build, blank: Scenario, out: Path, runner: Runner, progress: Progress, *, allow_writes: bool = False
) -> Starter:
    if out.exists() and not out.is_dir():
        raise TraceError(f"{out} is a file. Give --out a folder for the scenarios.")
    notes: list[str] = []
    with runner.batch([build], progress.step) as batch:
        started = batch.builds[0]
        page = Page(started.url, blank, out.resolve())
        site = _Site(batch, page, allow_writes)
        progress.step("Looking at the page")
        try:
            seen, blocked = result_of(batch.submit(site.probe, overview))
        except ReplayError as error:
            raise TraceError(" ".join(filter(None, (str(error), started.suspicion())))) from error
        _refuse_another_page(page, seen, blocked)
        if not seen.triggers and (suspicion := started.suspicion()):
            raise TraceError(suspicion)
        if seen.harmful:
            notes.append(f"Not pressed, as it may do harm: {_listed(seen.harmful)}.")
        if _sent(blocked):
            notes.append(f"As it loaded, the page was kept from sending {_sent(blocked)}. --allow-writes lets it.")
        drafts = _discover(site, seen, progress, notes) or [draft(None, page, blocked)]
        progress.step("Replaying the new scenarios")
        verified = results_of([batch.submit(verify, site.replay, one) for one in drafts])
    scenarios = {save_scenario(one.scenario, out): one for one in verified}
    label, note = save_manifest(build)
    paths = [out] if set(scenario_files(out)) == scenarios.keys() else list(scenarios)
    command = shell_line(["trace", "run", *map(str, paths), "--candidate", label])
    return Starter(scenarios, [*notes, note] if note else notes, command)


def _discover(site: _Site, seen: Overview, progress: Progress, notes: list[str]) -> list[Draft]:
    safe = distinct(seen.triggers)
    triggers = safe[:MAX_TRIED]
    problems: dict[int, str] = {}
    blocked: dict[int, tuple[Blocked, ...]] = {}

    def attempt(index: int) -> list[Component]:
        progress.step(f"Trying {triggers[index].words}")
        try:
            found, writes = site.probe(partial(try_trigger, triggers[index], seen))
            blocked.update({id(component): writes for component in found})
            return found
        except ReplayError as error:
            problems[index] = str(error)
            return []
        finally:
            progress.advance()

    progress.expect(len(triggers))
    tried = results_of([site.batch.submit(attempt, index) for index in range(len(triggers))])
    components = varied([component for found in tried for component in found])
    if problems:
        names = _listed([triggers[index] for index in sorted(problems)])
        notes.append(f"Could not try {names}. For the first: {problems[min(problems)]}")
    if len(safe) > MAX_TRIED:
        notes.append(f"Tried the {MAX_TRIED} most promising of {len(safe)} controls.")
    if mute := [one for index, one in enumerate(triggers) if one.announces and not (tried[index] or index in problems)]:
        notes.append(f"Saw nothing open for {_listed(mute)}, despite aria-haspopup. Try trace record.")
    if not components:
        notes.append("Found nothing that opens. Try another page with --path, or show Trace a session: trace record")
    if left := components[MAX_SCENARIOS:]:
        notes.append(f"No scenario was written for {_listed(one.trigger for one in left)}: use trace record.")
    return [draft(one, site.page, blocked[id(one)]) for one in components[:MAX_SCENARIOS]]


def _refuse_another_page(page: Page, seen: Overview, blocked: Sequence[Blocked]) -> None:
    leaving = next((one.url for one in blocked if one.navigation and one.method == "GET"), None)
    landed = leaving or seen.url
    if went_astray(page.url, page.blank.path, landed, asks_password=seen.asks_password):
        place = portable_url(landed, page.url).partition("?")[0]
        raise TraceError(
            f"{page.blank.path or 'The app'} sent the browser to {place}, so nothing was tested. "
            "If it needs a sign-in, give --storage-state a current one. To test that other page, name it instead."
            + f" The page was kept from sending {_sent(blocked)}: --allow-writes lets it."
            * bool(_sent(blocked))
        )


def _sent(blocked: Sequence[Blocked]) -> str:
    return _listed(f"{one.method} {one.url}" for one in blocked if one.method != "GET")


def _listed(things: Iterable[str | Trigger]) -> str:
    names = list(dict.fromkeys(quoted(one if isinstance(one, str) else one.words) for one in things))
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
