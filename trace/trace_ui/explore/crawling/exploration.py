"""Shares a budget between finding components, testing them and reducing what fails."""

import math
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from trace_ui.errors import BrowserGoneError, ReplayError
from trace_ui.explore.bugs import Bug, reduce_each
from trace_ui.explore.crawling.causes import cause_of, harm_rank, without_echoes
from trace_ui.explore.crawling.hunt import Hunt
from trace_ui.explore.crawling.site import Errand, Site
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Failure, Trial, Verdicts
from trace_ui.explore.fuzzing.campaign import MAX_ERRORS, Mishap, Stop, lag
from trace_ui.explore.fuzzing.triage import Triage, scenario_of
from trace_ui.explore.inference.drafts import Draft
from trace_ui.explore.inference.verify import Verified
from trace_ui.explore.policies.crawl import Visit, Visited
from trace_ui.explore.policies.fuzzer import Explored, Path, Plan
from trace_ui.explore.reducing.simpler import count_inputs
from trace_ui.explore.saving import Masks
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import counted

# The time that is kept back for each finding, in replays: to reduce it, and to film it.
_REDUCING_REPLAYS = 8
_FILMING_REPLAYS = 3
_MOST_KEPT_BACK = 0.4
# With a baseline, how often a failure that it shares is looked at again, in case another session shows a new one.
_MAX_SECOND_LOOKS = 2


class Replays(Protocol):
    """Each is on a fresh page that is under the guard, cannot leave its origin, and may be kept from writing."""

    def visit(self, scenario: Scenario, visit: Visit) -> Future[Visited]: ...

    def verify(self, draft: Draft) -> Future[Verified]: ...

    def judge(self, scenario: Scenario) -> Future[Verdicts]: ...

    def explore(self, plan: Plan) -> Future[Explored]: ...

    def attempt(self, scenario: Scenario, failure: Failure) -> Future[Trial]: ...


@dataclass(frozen=True, kw_only=True)
class Budget:
    seconds: float | None = None
    sessions: int | None = None
    """With this, results are taken in the order of their replays, so that the same seed gives the same outcome."""
    shard: tuple[int, int] = (1, 1)


@dataclass
class Finding:
    cause: str
    hunt: Hunt
    bug: Bug
    also_in: dict[Hunt, None] = field(default_factory=dict)
    second_looks: int = 0


class _Step(NamedTuple):
    future: Future[Any]
    take: Callable[[Any], None]
    began_s: float
    finds: bool = False


class Exploration:
    """Its figures can be read at any time, such as after Ctrl-C."""

    def __init__(self, site: Site, replays: Replays, workers: int, *, seed: int = 1) -> None:
        self.site = site
        self.hunts: list[Hunt] = []
        self.mishaps: list[Mishap] = []
        self.sessions = 0
        self.inputs = 0
        self.stop: Stop = "interrupted"
        self._replays, self._workers, self._seed = replays, workers, seed
        self._findings: dict[str, Finding] = {}
        self._triages: dict[Hunt, Triage] = {}
        self._running: list[_Step] = []
        self._steps = self._turns = 0
        self._replay_s = 0.0
        self._finds_next = True

    @property
    def findings(self) -> list[Finding]:
        """New ones first, and then the most hurtful."""
        return sorted(self._findings.values(), key=lambda one: (one.bug.new is False, harm_rank(one.bug.failure.kind)))

    @property
    def progress(self) -> str:
        components = sum(hunt.subject.component is not None for hunt in self.hunts)
        counts = (len(self.site.pages), "page"), (components, "component"), (len(self._findings), "failure")
        return ", ".join(counted(*one) for one in counts)

    def run(self, budget: Budget | None, deadline: Deadline, advanced: Callable[[], None]) -> None:
        """With no budget, it only finds the components and verifies their scenarios."""
        in_order = budget is None or budget.sessions is not None
        try:
            while len(self.mishaps) < MAX_ERRORS:
                while len(self._running) < (lag(self._steps) if in_order else self._workers) and self._start(budget):
                    pass
                if not self._running:
                    self.stop = "sessions"
                    return
                # However short the time, the first page is looked at.
                if self._steps and deadline.left_s <= self._kept_back_s(budget):
                    self.stop = "time"
                    return
                awaited = self._running[:1] if in_order else self._running
                # In short steps, since on Windows Ctrl-C does not break a wait.
                wait([step.future for step in awaited], timeout=0.1, return_when=FIRST_COMPLETED)
                if step := next((step for step in awaited if step.future.done()), None):
                    self._take(step)
                    advanced()
            self.stop = "errors"
        finally:
            for step in self._running:
                step.future.cancel()

    def reduce(self, deadline: Deadline) -> None:
        bugs = [one.bug for one in self.findings]
        filming_s = len(bugs) * self._replay_s * _FILMING_REPLAYS / self._workers
        reduce_each(bugs, self._workers, Deadline(deadline.left_s - filming_s))

    def _kept_back_s(self, budget: Budget | None) -> float:
        needed_s = len(self._findings) * self._replay_s * (_REDUCING_REPLAYS + _FILMING_REPLAYS / self._workers)
        return min(needed_s, _MOST_KEPT_BACK * ((budget and budget.seconds) or math.inf))

    def _start(self, budget: Budget | None) -> bool:
        """Finding and testing take turns, so that the first results come early."""
        starts: list[Callable[[], bool]] = [self._start_visit, partial(self._start_test, budget)]
        if budget and budget.sessions is not None and self._turns >= budget.sessions:
            return False
        if not any(start() for start in (starts if self._finds_next else reversed(starts))):
            return False
        self._finds_next = not self._running[-1].finds
        return True

    def _add(self, future: Future[Any], take: Callable[[Any], None], *, finds: bool = False) -> bool:
        self._running.append(_Step(future, take, time.monotonic(), finds))
        return True

    def _take(self, step: _Step) -> None:
        self._running.remove(step)
        self._steps += 1
        if not step.finds:
            took_s = (time.monotonic() - step.began_s) * min(self._workers / (len(self._running) + 1), 1)
            self._replay_s = (3 * self._replay_s + took_s) / 4 if self._replay_s else took_s
        step.take(step.future)

    def _start_visit(self) -> bool:
        if (following := self.site.next_errand()) is None:
            return False
        errand, scenario, visit = following
        return self._add(self._replays.visit(scenario, visit), partial(self._visited, errand), finds=True)

    def _visited(self, errand: Errand, future: Future[Visited]) -> None:
        for subject in self.site.learn(errand, future.result()):
            self.hunts.append(Hunt(subject, self._seed, [one.subject for one in self.hunts]))

    def _start_test(self, budget: Budget | None) -> bool:
        hunts = self.hunts if budget else [one for one in self._starters() if not one.verifying]
        # Until all has been found, the fuzzer would only take time from the finding.
        if self.site.has_errands:
            hunts = [one for one in hunts if one.scripts or not one.verifying]
        while hunt := min(hunts, key=lambda one: one.wait, default=None):
            if not (budget and hunt.verifying):
                hunt.verifying = True
                return self._add(self._replays.verify(hunt.draft), partial(self._verified, hunt))
            script = hunt.scripts.popleft() if hunt.scripts else None
            hunt.started += 1
            self._turns += 1
            number, (share, shares) = hunt.started, budget.shard
            if (number + sum(hunt.draft.scenario.name.encode())) % shares == share - 1:
                if script:
                    plan = Plan(number=number, seed="", scenario=script, start=Path(script.actions), inputs=0)
                    return self._add(self._replays.judge(script), partial(self._judged, hunt, plan))
                plan = hunt.planner.plan(number)
                return self._add(self._replays.explore(plan), partial(self._judged, hunt, plan))
            if budget.sessions is not None and self._turns >= budget.sessions:
                break
        return False

    def _starters(self) -> list[Hunt]:
        """Of an accordion's sections or a toolbar's tooltips, one. The page as a whole only if it has nothing else."""
        components = [one for one in self.hunts if one.subject.component]
        if not (components or self.site.has_errands):
            return self.hunts
        return [one for one in components if not one.repeats]

    def _verified(self, hunt: Hunt, future: Future[Verified]) -> None:
        try:
            hunt.verified = future.result()
        except ReplayError as error:
            self.mishaps.append(Mishap(self.sessions, str(error), hunt.draft.scenario))
            return
        if hunt.verified.broken and (own := hunt.planner.scenario) not in hunt.scripts:
            hunt.scripts.appendleft(own)

    def _judged(self, hunt: Hunt, plan: Plan, future: Future[Explored] | Future[Verdicts]) -> None:
        try:
            outcome = future.result()
        except BrowserGoneError as error:
            outcome = Verdicts(error=str(error))
        if isinstance(outcome, Verdicts):
            done = plan.start.actions if outcome.error else plan.start.actions[: outcome.done]
            outcome = Explored(path=Path(done), verdicts=outcome)
        else:
            hunt.planner.learn(outcome)
        self.sessions += 1
        hunt.done += 1
        self.inputs += count_inputs(outcome.path.actions)
        if error_words := outcome.verdicts.error:
            self.mishaps.append(Mishap(self.sessions, error_words, scenario_of(plan, outcome)))
        for sighting in without_echoes(outcome.verdicts.sightings):
            cause = cause_of(sighting, hunt.subject)
            if (known := self._findings.get(cause)) and not sighting.after_block and hunt is not known.hunt:
                known.also_in[hunt] = None
            if known is None or (known.bug.new is False and known.second_looks < _MAX_SECOND_LOOKS):
                alone = replace(outcome, verdicts=replace(outcome.verdicts, sightings=(sighting,)))
                self._confirm(cause, hunt, plan, alone)

    def _confirm(self, cause: str, hunt: Hunt, plan: Plan, explored: Explored) -> None:
        triage = self._triages.setdefault(hunt, Triage(self._replays.attempt))
        failure, base = explored.verdicts.sightings[0].failure, hunt.planner.scenario if plan.inputs else plan.scenario
        # What an earlier example of the same identity showed had another cause.
        if (group := triage.groups.get(failure)) and group.example:
            del triage.groups[failure]
        triage.consider(base, plan, explored)
        known = self._findings.get(cause)
        if known:
            known.second_looks += 1
        if (group := triage.groups.get(failure)) and (example := group.example):
            bug = Bug(example.scenario, example.trial, failure, base, Masks(base, base), self._replays.attempt)
            if known is None or bug.new:
                self._findings[cause] = Finding(cause, hunt, bug)
