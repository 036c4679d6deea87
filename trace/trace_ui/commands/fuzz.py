"""Generate sessions, reduce what fails, and write each failure as a scenario with a report."""

import math
import time
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from trace_ui.commands.settings import ScenarioLike, Settings, load_one
from trace_ui.driver import engines
from trace_ui.errors import TraceError
from trace_ui.explore import results
from trace_ui.explore.bugs import Bug, failure_file, failure_names, reduce_each
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Failure
from trace_ui.explore.fuzzing.campaign import Campaign
from trace_ui.explore.fuzzing.planner import Planner, excluding
from trace_ui.explore.fuzzing.triage import Group
from trace_ui.explore.policies.inputs import vocabulary
from trace_ui.explore.reducing.reducer import MAX_CANDIDATES
from trace_ui.explore.results import BASELINE_WORDS, FUZZ_FILE, FuzzResult
from trace_ui.explore.saving import Masks, save_scenario
from trace_ui.report.failure_films import film_failures
from trace_ui.report.progress import Progress
from trace_ui.report.run_folder import write_run
from trace_ui.runner.output_folder import REPORT_FILES
from trace_ui.runner.runner import Batch
from trace_ui.runner.search import GUARD_HIT, Search
from trace_ui.runner.shard import Shard
from trace_ui.scenario.abilities import OF_KIND
from trace_ui.scenario.load import Loaded
from trace_ui.scenario.model import Scenario

DEFAULT_SESSIONS = 200
# Once a failure is found, the search leaves this share of the time for reducing.
_REDUCING_SHARE = 0.25
# What confirming a reduced failure and filming it take: in replays of the scenario, and in trials of the failure.
_FINISHING_REPLAYS, _FINISHING_TRIALS = 4, 2


@dataclass(frozen=True)
class Fuzz(Settings):
    """Generate sessions and reduce those that fail, as `trace fuzz` does."""

    scenario: ScenarioLike
    _: KW_ONLY
    sessions: int | None = None
    seconds: float | None = None
    seed: int = 1
    exclude: str | Iterable[str] = ()
    allow_writes: bool = False
    fail_fast: bool = False
    max_candidates: int = MAX_CANDIDATES
    frames: bool = True
    shard: str | None = None
    aimed: bool = True
    """False chooses actions and pauses uniformly, as a yardstick."""

    @cached_property
    def contexts(self) -> list[Loaded]:
        return load_one(self.scenario, "fuzz", self.browser)

    def __post_init__(self) -> None:
        if not self.contexts[0].scenario.requirements:
            raise TraceError(
                'The scenario has no requirements, so no session could fail. Add one, such as {"kind": "no-errors"}.'
            )
        if (self.sessions is not None and self.sessions < 1) or not (self.seconds is None or self.seconds > 0):
            raise TraceError("The budgets of sessions and seconds must be above 0.")


def fuzz(job: Fuzz, progress: Progress) -> FuzzResult:
    """After Ctrl-C, what was found so far is written and returned, as "interrupted"."""
    began_s, shard = time.monotonic(), Shard.parse(job.shard)
    exclude = (job.exclude,) if isinstance(job.exclude, str) else tuple(job.exclude)
    scenarios = [excluding(loaded.scenario, exclude) for loaded in job.contexts]
    for scenario in scenarios:
        asked = ((f'"{kind}" in fuzz.kinds', OF_KIND[kind]) for kind in scenario.fuzz.kinds or () if kind in OF_KIND)
        engines.require(scenario.context.browser, asked)
    with (
        job.output((FUZZ_FILE, *REPORT_FILES)) as (out, draft),
        job.batch(progress, job.contexts, processes=True) as batch,
    ):
        hunt = _Hunt(job, scenarios, batch, out, shard, progress)
        interrupted = False
        try:
            hunt.search()
            hunt.reduce()
            hunt.report(draft)
        except KeyboardInterrupt:
            if not hunt.confirmed():
                raise
            interrupted = True
        result = hunt.write(draft, time.monotonic() - began_s, interrupted)
        results.save_fuzz_result(result, draft)
    return result


class _Hunt:
    def __init__(
        self, job: Fuzz, scenarios: list[Scenario], batch: Batch, out: Path, shard: Shard | None, progress: Progress
    ) -> None:
        self._job, self._batch, self._out, self._shard, self._progress = job, batch, out, shard, progress
        self._scenario = scenarios[0]
        self._search_s, self._deadline, began_s = 0.0, Deadline(job.seconds), time.monotonic()
        self._bugs: dict[Failure, Bug] = {}
        progress.step("Loading the builds")
        search = Search(batch, job.contexts[0].folder, guarded=True, block_writes=not job.allow_writes)
        probes = search.probe(scenarios)
        self._replay_s = (time.monotonic() - began_s) / math.ceil(len(scenarios) / batch.count)
        own_gaps = frozenset(url for trial, _ in probes for url in trial.candidate.gaps)
        holds = all(one.after_block for trial, _ in probes for one in trial.candidate.sightings)
        self._search = replace(search, own_gaps=own_gaps, own_actions=self._scenario.actions, own_holds=holds)
        self._attempt = self._search.attempt
        self._masks: dict[str, Masks] = {}
        planners = []
        for scenario, (trial, masks) in zip(scenarios, probes, strict=True):
            self._masks[scenario.name] = masks
            public, done = masks.apply(scenario), trial.candidate.done
            planners.append(
                Planner(
                    scenario,
                    seed=job.seed,
                    script=scenario.actions if trial.candidate.problem == GUARD_HIT else (),
                    hints=scenario.actions[:done],
                    words=vocabulary(public, public.actions[:done]),
                    aimed=job.aimed,
                )
            )
        self._campaign = Campaign(planners, partial(self._search.explore, deadline=self._deadline), self._attempt)

    def search(self) -> None:
        job, progress, began_s = self._job, self._progress, time.monotonic()
        first, step = self._shard or (1, 1)
        last = job.sessions or (None if job.seconds else DEFAULT_SESSIONS)
        numbers = range(first, last + 1, step) if last else count(first, step)
        if isinstance(numbers, range):
            progress.expect(len(numbers))

        def advanced() -> None:
            progress.advance()
            progress.step(f"{self._campaign.sessions} sessions, {len(self.confirmed())} failures")

        try:
            self._campaign.run(
                numbers,
                workers=self._batch.count,
                deadline=Deadline(self._deadline.left_s, self._kept_back_s),
                fail_fast=job.fail_fast,
                advanced=advanced,
            )
        finally:
            self._search_s = time.monotonic() - began_s

    def confirmed(self) -> list[Group]:
        """New failures first, and then in the order of the requirements."""
        groups = [group for group in self._campaign.triage.groups.values() if group.example]
        return sorted(groups, key=lambda group: (not group.settled, group.first.failure.index))

    def reduce(self) -> None:
        job = self._job
        self._progress.step("Reducing the failures")
        deadline, bugs = Deadline(self._deadline.left_s, self._finishing_s), [bug for _, bug, _ in self._found()]
        if deadline.left_s > 0:
            reduce_each(bugs, self._batch.count, deadline, job.max_candidates)
            return
        for bug in bugs:
            # It has failed in its session, and again in a fresh replay.
            bug.stop, bug.confirmed = "time", True
            bug.check_refusals()

    def report(self, draft: Path) -> None:
        self._progress.step("Writing the report")
        scenarios = [bug.replayable(name) for _, bug, name in self._found()]
        frames = self._job.frames and self._job.out is not None and self._deadline.left_s > self._finishing_s() / 4
        if filmed := list(film_failures(self._search, scenarios, draft, self._out, frames=frames)):
            write_run(filmed, draft)

    def write(self, draft: Path, seconds: float, interrupted: bool) -> FuzzResult:
        job, campaign = self._job, self._campaign

        def save(scenario: Scenario, file: str) -> str:
            save_scenario(scenario, job.contexts[0].folder, self._out, draft, file)
            return file

        failures = []
        for group, bug, name in self._found():
            assert group.example
            kept = bug.saved(name)
            failures.append(
                results.Finding(
                    **_seen(group, bug.message),
                    scenario=save(kept, failure_file(name)),
                    name=name,
                    steps=tuple(action.words() for action in kept.actions),
                    session=group.example.session,
                    baseline=BASELINE_WORDS[bug.standing],
                    new=bug.new,
                    stopped=bug.stop,
                    confirmed=bug.confirmed,
                    browser=kept.context.browser,
                )
            )
        return FuzzResult(
            name=self._scenario.name,
            folder=self._out.as_posix(),
            candidate=job.labels[0],
            baseline=job.labels[1],
            browsers=tuple(dict.fromkeys(one.scenario.context.browser for one in job.contexts)),
            seed=job.seed,
            shard=None if self._shard is None else (self._shard.number, self._shard.total),
            sessions=campaign.sessions,
            actions=campaign.inputs,
            seconds=round(seconds, 2),
            search_seconds=round(self._search_s, 2),
            stopped="interrupted" if interrupted else campaign.stop,
            failures=tuple(failures),
            set_aside=tuple(
                results.SetAside(
                    **_seen(group, group.first.message), why="unconfirmed" if group.clean_tries else "blocked"
                )
                for group in campaign.triage.groups.values()
                if not group.example
            ),
            requirements=tuple(
                results.Coverage(
                    index=index,
                    kind=spec.kind,
                    target=getattr(spec, "target", None) or getattr(spec, "key", None),
                    required=not (spec.optional or spec.tied_to_the_script),
                    exercised=campaign.exercised[index],
                    broken=campaign.broken[index],
                )
                for index, spec in enumerate(self._scenario.requirements)
            ),
            blocked=tuple(
                results.BlockedRequest(method=method, url=url, sessions=sessions)
                for (method, url), sessions in campaign.blocked.most_common()
            ),
            errors=tuple(
                results.SessionError(
                    session=session,
                    message=message,
                    scenario=save(
                        self._masks[scenario.name].apply(scenario), f"errors/session-{session}.scenario.json"
                    ),
                )
                for session, message, scenario in campaign.mishaps
            ),
            unmatched=tuple(name for name in self._scenario.fuzz.exclude if name not in campaign.matched),
            spared=tuple(campaign.spared),
            scripted=campaign.scripted,
        )

    def _finishing_s(self) -> float:
        found = ((self._bugs.get(group.first.failure) or group.example) for group in self.confirmed())
        least_s = self._replay_s * _FINISHING_REPLAYS
        return sum(max(one.trial.seconds * _FINISHING_TRIALS, least_s) for one in found if one)

    def _kept_back_s(self) -> float:
        share_s = _REDUCING_SHARE * (self._job.seconds or 0)
        if self._job.max_candidates and self.confirmed():
            return self._finishing_s() + share_s
        # The last session may yet show something.
        return self._finishing_s() + min(self._replay_s * _FINISHING_REPLAYS, share_s)

    def _found(self) -> list[tuple[Group, Bug, str]]:
        groups = self.confirmed()
        names = failure_names([group.first.failure for group in groups])
        return [(group, self._bug(group), name) for group, name in zip(groups, names, strict=True)]

    def _bug(self, group: Group) -> Bug:
        example, failure = group.example, group.first.failure
        assert example
        if failure not in self._bugs:
            masks = self._masks[example.base.name]
            self._bugs[failure] = Bug(example.scenario, example.trial, failure, example.base, masks, self._attempt)
        return self._bugs[failure]


def _seen(group: Group, message: str) -> dict[str, Any]:
    identity = {name: value for name, value in asdict(group.first.failure).items() if name != "known"}
    return identity | {"message": message, "sessions": group.sessions}
