"""`trace init`: try a page's controls, and write a verified scenario for each component that they open."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from trace_ui.builds.resolve import Build
from trace_ui.commands.init_files import save_manifest, save_scenario
from trace_ui.errors import ReplayError, TraceError
from trace_ui.explore.inference.components import Component, Popup, varied
from trace_ui.explore.inference.drafts import Draft, draft
from trace_ui.explore.inference.triggers import MAX_TRIED, Trigger, distinct, looks_destructive
from trace_ui.explore.inference.verify import Verified, verify
from trace_ui.explore.naming import TargetNames
from trace_ui.explore.policies.probe import Overview, Page, overview, shows, try_trigger
from trace_ui.recording.model import Recording
from trace_ui.replay.options import Options
from trace_ui.replay.session import Session
from trace_ui.report.progress import Progress
from trace_ui.report.run_folder import Replayed
from trace_ui.report.shell import shell_line
from trace_ui.runner.replay import Outcome, Replay
from trace_ui.runner.runner import Batch, Runner, result_of, results_of
from trace_ui.scenario.fuzzing import FuzzSettings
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
    """Every replay starts on a fresh page that can neither write to its server nor leave its origin."""

    batch: Batch
    page: Page

    def probe(self, policy: Callable[[Session], T]) -> T:
        outcome = self._play(self.page.blank, policy)
        if outcome.error:
            raise ReplayError(outcome.error)
        found: T = outcome.found
        return found

    def replay(self, scenario: Scenario) -> Recording:
        return Replayed.of(self.batch.builds[0], self._play(scenario, None)).required()

    def _play(self, scenario: Scenario, policy: Callable[[Session], object] | None) -> Outcome:
        options = Options(scenario_folder=self.page.folder, stay_on_origin=True, block_writes=True)
        build = self.batch.builds[0]
        return self.batch.play(
            Replay(scenario=scenario, build=build, options=options, policy=policy, to_the_end=policy is None)
        )


def init(build: Build, blank: Scenario, out: Path, runner: Runner, progress: Progress) -> Starter:
    if out.exists() and not out.is_dir():
        raise TraceError(f"{out} is a file. Give --out a folder for the scenarios.")
    notes: list[str] = []
    with runner.batch([build], progress.step) as batch:
        started = batch.builds[0]
        page = Page(started.url, blank, out.resolve())
        site = _Site(batch, page)
        progress.step("Looking at the page")
        try:
            seen = result_of(batch.submit(site.probe, overview))
        except ReplayError as error:
            raise TraceError(" ".join(filter(None, (str(error), started.suspicion())))) from error
        if not seen.triggers and (suspicion := started.suspicion()):
            raise TraceError(suspicion)
        risky = [trigger for trigger in seen.triggers if looks_destructive(trigger)]
        if risky:
            notes.append(f"Not pressed, as it may do harm: {_listed(risky)}.")
        every = _discover(site, seen, progress, notes)
        components = varied(every)
        if left := components[MAX_SCENARIOS:]:
            notes.append(f"No scenario was written for {_listed([one.trigger for one in left])}: use trace record.")
        components = components[:MAX_SCENARIOS]
        progress.step("Replaying the new scenarios")
        rivals = _rivals(site, components, every)
        drafts = [_sparing(draft(one, page), risky, its) for one, its in zip(components, rivals, strict=True)]
        drafts = drafts or [_sparing(draft(None, page), risky, [])]
        verified = results_of([batch.submit(verify, site.replay, one) for one in drafts])
    scenarios = {save_scenario(one.scenario, out): one for one in verified}
    label, note = save_manifest(build)
    paths = [out] if set(scenario_files(out)) == scenarios.keys() else list(scenarios)
    command = shell_line(["trace", "run", *map(str, paths), "--candidate", label])
    return Starter(scenarios, [*notes, note] if note else notes, command)


def _discover(site: _Site, seen: Overview, progress: Progress, notes: list[str]) -> list[Component]:
    safe = distinct([trigger for trigger in seen.triggers if not looks_destructive(trigger)])
    triggers = safe[:MAX_TRIED]
    problems: dict[int, str] = {}

    def attempt(index: int) -> list[Component]:
        progress.step(f"Trying {triggers[index].words}")
        try:
            return site.probe(partial(try_trigger, triggers[index], seen))
        except ReplayError as error:
            problems[index] = str(error)
            return []
        finally:
            progress.advance()

    progress.expect(len(triggers))
    tried = results_of([site.batch.submit(attempt, index) for index in range(len(triggers))])
    components = [component for found in tried for component in found]
    if problems:
        names = _listed([triggers[index] for index in sorted(problems)])
        notes.append(f"Could not try {names}. For the first: {problems[min(problems)]}")
    if len(safe) > MAX_TRIED:
        notes.append(f"Tried the {MAX_TRIED} most promising of {len(safe)} controls.")
    if mute := [one for index, one in enumerate(triggers) if one.announces and not (tried[index] or index in problems)]:
        notes.append(f"Saw nothing open for {_listed(mute)}, despite aria-haspopup. Try trace record.")
    if not components:
        notes.append("Found nothing that opens. Try another page with --path, or show Trace a session: trace record")
    return components


def _rivals(site: _Site, chosen: Sequence[Component], every: Sequence[Component]) -> list[list[Trigger]]:
    """For each chosen component, the triggers of other popups that its locator finds too."""
    popups = {place: one for place, one in enumerate(chosen) if isinstance(one, Popup)}
    others = [one for one in every if isinstance(one, Popup) and one.kind != "section"]
    ways = [popup.way for popup in popups.values()]
    found = results_of([site.batch.submit(site.probe, partial(shows, other, ways)) for other in others])
    rivals: list[list[Trigger]] = [[] for _ in chosen]
    for other, row in zip(others, found, strict=True):
        for (place, popup), shown in zip(popups.items(), row, strict=True):
            if shown and popup.kind != "section" and not popup.shares_trigger(other):
                rivals[place].append(other.trigger)
    return rivals


def _sparing(one: Draft, risky: Sequence[Trigger], rivals: Sequence[Trigger]) -> Draft:
    """Keep `trace fuzz` off the controls that were not pressed here, and those whose popup it would take for this."""
    if not (risky or rivals):
        return one
    names, scenario = TargetNames(), one.scenario
    excluded = dict.fromkeys(names.name(trigger.way, f"spare {trigger.words}") for trigger in (*risky, *rivals))
    update: dict[str, object] = {"fuzz": FuzzSettings(exclude=tuple(excluded))}
    if names.declared:
        update["targets"] = scenario.targets | names.declared
    alike = f"Its target also matches what {_listed(rivals)} opens, so fuzzing leaves that alone."
    return Draft(scenario.model_copy(update=update), (*one.notes, alike) if rivals else one.notes)


def _listed(triggers: Sequence[Trigger]) -> str:
    names = list(dict.fromkeys(quoted(trigger.words) for trigger in triggers))
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
