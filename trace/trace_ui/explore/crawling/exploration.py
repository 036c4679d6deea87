"""Shares a budget between finding components, testing them and reducing what fails."""

import math
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

from trace_ui.errors import BrowserGoneError, ReplayError
from trace_ui.explore.bugs import Bug, reduce_each
from trace_ui.explore.crawling.findings import Finding, Findings, Lead
from trace_ui.explore.crawling.hunt import Hunt
from trace_ui.explore.crawling.site import Errand, Site, Skip
from trace_ui.explore.deadline import Deadline, OutOfTimeError
from trace_ui.explore.failures import Failure, Trial, Verdicts
from trace_ui.explore.fuzzing.campaign import MAX_ERRORS, Mishap, Stop, lag
from trace_ui.explore.fuzzing.triage import scenario_of
from trace_ui.explore.inference.drafts import Draft
from trace_ui.explore.inference.verify import Verified
from trace_ui.explore.policies.crawl import Visit, Visited
from trace_ui.explore.policies.fuzzer import Explored, Path, Plan
from trace_ui.explore.reducing.simpler import count_inputs
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import counted

# The time that is kept back for a finding, in replays: to reduce each of its inputs, and to film it.
_REDUCING_REPLAYS = 4
_FILMING_REPLAYS = 3
_MOST_KEPT_BACK = 0.4
_MOST_LEAD = 4
UNTESTED = "It was found, but the budget ran out before it was tested."


class Replays(Protocol):
    """Each is on a fresh page that is under the guard, cannot leave its origin, and may be kept from writing."""

    def visit(self, scenario: Scenario, visit: Visit) -> Future[Visited]: ...

    def verify(self, draft: Draft) -> Future[tuple[Verified, Verdicts]]: ...

    def judge(self, scenario: Scenario) -> Future[Verdicts]: ...

    def explore(self, plan: Plan) -> Future[Explored]: ...

    def attempt(self, scenario: Scenario, failure: Failure) -> Future[Trial]: ...


@dataclass(frozen=True, kw_only=True)
class Budget:
    seconds: float | None = None
    sessions: int | None = None
    """With this, results are taken in the order of their replays, so that the same seed gives the same outcome."""
    shard: tuple[int, int] = (1, 1)
    seed: int = 1


class _Step(NamedTuple):
    future: Future[Any]
    take: Callable[[Any], None]
    began_s: float
    job: Literal["find", "test", "confirm"]


class Exploration:
    """Its figures can be read at any time, such as after Ctrl-C."""

    def __init__(self, site: Site, replays: Replays, workers: int, budget: Budget | None = None) -> None:
        """With no budget, it only finds the components and verifies their scenarios."""
        self.site = site
        self.hunts: list[Hunt] = []
        self.mishaps: list[Mishap] = []
        self.sessions = 0
        self.inputs = 0
        self.stop: Stop = "interrupted"
        self._replays, self._workers, self._budget = replays, workers, budget
        self._findings = Findings()
        self._deadline = Deadline()
        self._running: list[_Step] = []
        self._in_order = budget is None or budget.sessions is not None
        self._steps = self._turns = 0
        self._replay_s = 0.0
        self._finding_lead = 0.0
        """How much more of the budget has gone into finding than into testing."""

    @property
    def findings(self) -> list[Finding]:
        return self._findings.listed()

    @property
    def progress(self) -> str:
        components = sum(hunt.subject.component is not None for hunt in self.hunts)
        counts = (len(self.site.pages), "page"), (components, "component"), (len(self.findings), "failure")
        return ", ".join(counted(*one) for one in counts)

    @property
    def filming_s(self) -> float:
        """How long it is likely to take to record the findings with their pixels."""
        return math.ceil(len(self.findings) / self._workers) * self._replay_s * _FILMING_REPLAYS

    def skipped(self) -> list[Skip]:
        untested = (one.subject for one in self.hunts if self._budget and not (one.done or self._budget.shard[1] > 1))
        left = (Skip(one.component.trigger.title, one.page.path, UNTESTED) for one in untested if one.component)
        return [*self._findings.doubts(), *left, *self.site.skipped()]

    def run(self, deadline: Deadline, advanced: Callable[[], None]) -> None:
        """It ends soon enough to leave time for reducing and filming what it has found."""
        self._deadline, confirming = deadline, ThreadPoolExecutor(self._workers, "trace-confirm")
        try:
            while len(self.mishaps) < MAX_ERRORS:
                while lead := self._findings.next_lead():
                    future = confirming.submit(lead.confirmed, self._replays.attempt)
                    self._running.append(_Step(future, partial(self._confirmed, lead), time.monotonic(), "confirm"))
                # However short the time, the first page is looked at.
                in_time = not self._steps or self._time_to_start_s > 0
                while in_time and self._has_room() and self._start():
                    pass
                # A finding is worth more than a film of another.
                confirms = any(step.job == "confirm" for step in self._running)
                if self._steps and deadline.left_s <= (0 if confirms else min(self.filming_s, self._most_kept_back_s)):
                    self.stop = "time"
                    return
                if not self._running:
                    self.stop = "sessions" if in_time or self._spent else "time"
                    return
                awaited = self._running[:1] if self._in_order else self._running
                # In short steps, since on Windows Ctrl-C does not break a wait.
                wait([step.future for step in awaited], timeout=0.1, return_when=FIRST_COMPLETED)
                if step := next((step for step in awaited if step.future.done()), None):
                    self._take(step)
                    advanced()
            self.stop = "errors"
        finally:
            confirming.shutdown(wait=False)
            for step in self._running:
                step.future.cancel()

    def reduce(self, deadline: Deadline) -> None:
        """Short steps are worth as much as the pictures, so it has at least half of the time that is left."""
        bugs = [one.bug for one in self.findings]
        limit = Deadline(max(deadline.left_s - self.filming_s, deadline.left_s / 2))
        # A reduction ends with one more replay. With no time for that, each stays as it was confirmed.
        if (left_s := limit.left_s - self._replay_s) > 0:
            with suppress(OutOfTimeError):
                reduce_each(bugs, self._workers, Deadline(left_s), limit=limit)

    def _has_room(self) -> bool:
        return len(self._running) < (lag(self._steps) if self._in_order else self._workers)

    @property
    def _time_to_start_s(self) -> float:
        """A session is of use only if there is time to play it, and to confirm what it shows."""
        inputs = sum(count_inputs(one.bug.best.actions) for one in self.findings)
        reducing_s = (_REDUCING_REPLAYS * inputs / self._workers + len(self.findings)) * self._replay_s
        # The first test of a new sort of component matters more than shorter steps for what has been found.
        later_s = 0 if any(one.is_news for one in self.hunts) else reducing_s + self.filming_s
        return self._deadline.left_s - max(min(later_s, self._most_kept_back_s), 2 * self._replay_s)

    @property
    def _most_kept_back_s(self) -> float:
        return _MOST_KEPT_BACK * ((self._budget and self._budget.seconds) or math.inf)

    @property
    def _spent(self) -> bool:
        return self._turns >= ((self._budget and self._budget.sessions) or math.inf)

    def _start(self) -> bool:
        """Finding and testing take turns, so that the first results come early."""
        starts = self._start_visit, self._start_test
        # A component of a new sort is likelier to show a bug than another visit is to show one.
        finds = self._finding_lead <= 0 and (self.site.is_at_the_start or not any(one.is_news for one in self.hunts))
        return not self._spent and any(start() for start in (starts if finds else reversed(starts)))

    def _add(self, future: Future[Any], take: Callable[[Any], None], *, finds: bool = False) -> bool:
        self._finding_lead += 1 if finds else -1
        self._running.append(_Step(future, take, time.monotonic(), "find" if finds else "test"))
        return True

    def _take(self, step: _Step) -> None:
        self._running.remove(step)
        self._steps += 1
        took_s = (time.monotonic() - step.began_s) * min(self._workers / (len(self._running) + 1), 1)
        if step.job == "test":
            self._replay_s = (3 * self._replay_s + took_s) / 4 if self._replay_s else took_s
        elif step.job == "find" and self._replay_s and not (self._in_order or self.site.is_at_the_start):
            # A long visit counts as several sessions.
            self._finding_lead += max(took_s / self._replay_s - 1, 0)
        step.take(step.future)
        # Neither gets to save up turns for which it had no use.
        self._finding_lead = min(max(self._finding_lead, -1), _MOST_LEAD)

    def _start_visit(self) -> bool:
        if (following := self.site.next_errand()) is None:
            return False
        errand, scenario, visit = following
        visit.seconds = self._time_to_start_s - self._replay_s
        return self._add(self._replays.visit(scenario, visit), partial(self._visited, errand), finds=True)

    def _visited(self, errand: Errand, future: Future[Visited]) -> None:
        for subject in self.site.learn(errand, future.result()):
            self.hunts.append(Hunt(subject, (self._budget or Budget()).seed, [one.subject for one in self.hunts]))

    def _start_test(self) -> bool:
        while not self._spent and (hunt := min(self._open_hunts(), key=lambda one: one.wait, default=None)):
            self._turns += 1
            if not (self._budget and hunt.verifying):
                hunt.verifying = True
                return self._add(self._replays.verify(hunt.draft), partial(self._verified, hunt))
            script = hunt.scripts.popleft() if hunt.scripts else None
            hunt.started += 1
            number, (share, shares) = hunt.started, self._budget.shard
            # By its name, since another shard may have found the components in another order.
            if (number + sum(hunt.scenario.name.encode())) % shares != share - 1:
                continue
            plan = _scripted(script, number) if script else hunt.planner.plan(number)
            future = self._replays.judge(script) if script else self._replays.explore(plan)
            return self._add(future, partial(self._judged, hunt, plan))
        return False

    def _open_hunts(self) -> list[Hunt]:
        if self._budget is None:
            return [one for one in self._starters() if not one.verifying]
        # Until all has been found, the fuzzer would only take time from the finding.
        fuzzes = not self.site.has_errands
        return [one for one in self.hunts if not one.is_over and (fuzzes or one.scripts or not one.verifying)]

    def _starters(self) -> list[Hunt]:
        """Of an accordion's sections or a toolbar's tooltips, one. The page as a whole only if it has nothing else."""
        components = [one for one in self.hunts if one.subject.component]
        if not (components or self.site.has_errands):
            return self.hunts
        return [one for one in components if not one.repeats]

    def _verified(self, hunt: Hunt, future: Future[tuple[Verified, Verdicts]]) -> None:
        try:
            hunt.verified, verdicts = future.result()
        except ReplayError as error:
            verdicts = Verdicts(error=str(error))
        # Without the rules that refuse its writes, what only follows from a refusal is not confirmed.
        own = hunt.unruled.model_copy(update={"actions": hunt.scenario.actions})
        self._weigh(hunt, _scripted(own, 0), Explored(path=Path(own.actions), verdicts=verdicts))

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
        self._weigh(hunt, plan, outcome)

    def _weigh(self, hunt: Hunt, plan: Plan, outcome: Explored) -> None:
        self.sessions += 1
        hunt.done += 1
        self.inputs += count_inputs(outcome.path.actions)
        if (error := outcome.verdicts.error) and not hunt.hung:
            hunt.hung = True
            self.mishaps.append(Mishap(self.sessions, error, scenario_of(plan, outcome)))
        if self._budget:
            self._findings.note(hunt, plan, outcome)

    def _confirmed(self, lead: Lead, future: Future[Bug | None]) -> None:
        self._findings.settle(lead, future.result())


def _scripted(scenario: Scenario, number: int) -> Plan:
    return Plan(number=number, seed="", scenario=scenario, start=Path(scenario.actions), inputs=0)
