"""`trace init`: try a page's controls, and write a verified scenario for each component that they open."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from trace_ui.builds.resolve import Build
from trace_ui.builds.start import start_build
from trace_ui.errors import BrowserGoneError, ReplayError, TraceError
from trace_ui.jobs.init_files import save_manifest, save_scenario
from trace_ui.jobs.run import shell_line
from trace_ui.jobs.workers import Workers, result_of, results_of
from trace_ui.replay.browser import Browser
from trace_ui.report.progress import Progress
from trace_ui.scenario.fuzzing import FuzzSettings
from trace_ui.scenario.load import scenario_files
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import quoted
from trace_ui.starter.components import Component, Popup
from trace_ui.starter.drafts import Draft, draft
from trace_ui.starter.names import TargetNames
from trace_ui.starter.probe import CoveredError, Overview, Page, overview, try_trigger
from trace_ui.starter.triggers import MAX_TRIED, Trigger, distinct, looks_destructive
from trace_ui.starter.verify import Verified, verify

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
            count = f"{verified.held} requirements held" + (f", {len(verified.broken)} broken" * bool(verified.broken))
            yield f"Wrote {path}: {count}", "bold red" if verified.broken else "bold green"
            yield from ((f"  Broken: {words}", "red") for words in verified.broken)
            yield from ((f"  {note}", "") for note in verified.notes)
        yield from ((note, "") for note in self.notes)
        if any(verified.broken for verified in self.scenarios.values()):
            yield "What is broken stays in its scenario, so the run will fail and show it.", "yellow"
            yield 'Fix the page, or give the requirement a "knownFailure" with your reason.', "yellow"
        yield "", ""
        yield f"Next: {self.command}", "bold"


def init(build: Build, blank: Scenario, out: Path, workers: Workers, progress: Progress) -> Starter:
    if out.exists() and not out.is_dir():
        raise TraceError(f"{out} is a file. Give --out a folder for the scenarios.")
    notes: list[str] = []
    with start_build(build, progress.step) as started:
        page = Page(started.url, blank, out.resolve())
        progress.step("Looking at the page")
        try:
            seen = result_of(workers.submit(lambda browser: overview(browser, page)))
        except ReplayError as error:
            raise TraceError(" ".join(filter(None, (str(error), started.suspicion())))) from error
        if not seen.triggers and (suspicion := started.suspicion()):
            raise TraceError(suspicion)
        risky = [trigger for trigger in seen.triggers if looks_destructive(trigger)]
        if risky:
            notes.append(f"Not pressed, as it may do harm: {_listed(risky)}.")
        components = _discover(page, seen, workers, progress, notes)
        progress.step("Replaying the new scenarios")
        drafts = [draft(component, page) for component in components] or [draft(None, page)]
        drafts = [_sparing(one, risky) for one in drafts]
        verified = results_of([workers.submit(partial(verify, page=page, draft=one)) for one in drafts])
    scenarios = {save_scenario(one.scenario, out): one for one in verified}
    label, note = save_manifest(build)
    paths = [out] if set(scenario_files(out)) == scenarios.keys() else list(scenarios)
    command = shell_line(["trace", "run", *map(str, paths), "--candidate", label])
    return Starter(scenarios, [*notes, note] if note else notes, command)


def _discover(page: Page, seen: Overview, workers: Workers, progress: Progress, notes: list[str]) -> list[Component]:
    safe = distinct([trigger for trigger in seen.triggers if not looks_destructive(trigger)])
    triggers = safe[:MAX_TRIED]
    problems: dict[int, str] = {}

    def attempt(index: int, browser: Browser) -> list[Component]:
        progress.step(f"Trying {triggers[index].words}")
        try:
            return try_trigger(browser, page, triggers[index], seen)
        except BrowserGoneError:
            raise
        except (CoveredError, ReplayError) as error:
            problems[index] = str(error)
            return []
        finally:
            progress.advance()

    progress.expect(len(triggers))
    tried = results_of([workers.submit(partial(attempt, index)) for index in range(len(triggers))])
    components = _varied([component for found in tried for component in found])
    if problems:
        names = _listed([triggers[index] for index in sorted(problems)])
        notes.append(f"Could not try {names}. For the first: {problems[min(problems)]}")
    if len(safe) > MAX_TRIED:
        notes.append(f"Tried the {MAX_TRIED} most promising of {len(safe)} controls.")
    if left := components[MAX_SCENARIOS:]:
        notes.append(f"No scenario was written for {_listed([one.trigger for one in left])}: use trace record.")
    if not components:
        notes.append("Found nothing that opens. Try another page with --path, or show Trace a session: trace record")
    return components[:MAX_SCENARIOS]


def _varied(components: Sequence[Component]) -> list[Component]:
    """The first of each kind before the second of any. Of an accordion's sections or a toolbar's tooltips, one."""
    counts: Counter[str] = Counter()
    ranked: dict[object, tuple[int, Component]] = {}
    for index, component in enumerate(components):
        alike = isinstance(component, Popup) and component.kind in ("section", "tooltip", "toast")
        key = (component.kind, component.trigger.shape) if alike else index
        if key not in ranked:
            counts[component.kind] += 1
            ranked[key] = (counts[component.kind], component)
    return [component for _, component in sorted(ranked.values(), key=lambda pair: pair[0])]


def _sparing(one: Draft, risky: Sequence[Trigger]) -> Draft:
    """Keep `trace fuzz` off the controls that were not pressed here."""
    if not risky:
        return one
    names, scenario = TargetNames(), one.scenario
    excluded = dict.fromkeys(names.name(trigger.way, f"spare {trigger.words}") for trigger in risky)
    update: dict[str, object] = {"fuzz": FuzzSettings(exclude=tuple(excluded))}
    if names.declared:
        update["targets"] = scenario.targets | names.declared
    return Draft(scenario.model_copy(update=update), one.notes)


def _listed(triggers: Sequence[Trigger]) -> str:
    names = list(dict.fromkeys(quoted(trigger.words) for trigger in triggers))
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
