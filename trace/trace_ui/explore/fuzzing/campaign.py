"""Runs many sessions at once, with the same outcome as if they had run one by one."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Literal, NamedTuple

from trace_ui.errors import BrowserGoneError
from trace_ui.explore.deadline import Deadline, OutOfTimeError
from trace_ui.explore.failures import Attempt, Failure, Trial, Verdicts
from trace_ui.explore.fuzzing.planner import Planner
from trace_ui.explore.fuzzing.triage import Triage, scenario_of
from trace_ui.explore.policies.fuzzer import Explored, Plan
from trace_ui.explore.reducing.simpler import count_inputs, merged
from trace_ui.scenario.model import Scenario

# A page that hangs costs seconds each time, and a server that is down fails every session.
MAX_ERRORS = 5
MAX_BLOCKED = 200
MAX_SPARED = 200

Stop = Literal["sessions", "time", "failure", "errors", "interrupted"]
# By how much each says about what the whole search missed.
WORST_STOP_FIRST = ("interrupted", "errors", "failure", "time", "sessions")


class Mishap(NamedTuple):
    """A session in which the page hung, crashed or did not load."""

    session: int
    message: str
    scenario: Scenario


def lag(place: int) -> int:
    """A session is planned without the news of this many before it. That many can run at once, on any machine."""
    return min(max(place // 3, 8), 256)


class Campaign:
    """Its figures can be read at any time, such as after Ctrl-C."""

    def __init__(
        self, planners: Sequence[Planner], explore: Callable[[Plan], Future[Explored]], attempt: Attempt
    ) -> None:
        """There is a planner for each of the scenario's contexts."""
        self.triage = Triage(self._attempt_in_time)
        self.stop: Stop = "interrupted"
        self.sessions = 0
        self.inputs = 0
        self.scripted = 0
        """How many of the inputs were those of the scenario's own session."""
        self.spared: dict[str, None] = {}
        self.exercised: Counter[int] = Counter()
        self.broken: Counter[int] = Counter()
        self.blocked: Counter[tuple[str, str]] = Counter()
        self.matched: set[str] = set()
        self.mishaps: list[Mishap] = []
        self._planners = planners
        self._explore, self._attempt = explore, attempt
        self._deadline = Deadline()
        self._running: deque[tuple[Plan, Future[Explored]]] = deque()
        self._unlearned: deque[tuple[Plan, Explored]] = deque()
        self._learned = 0

    def run(
        self,
        numbers: Iterable[int],
        *,
        workers: int = 1,
        deadline: Deadline | None = None,
        fail_fast: bool = False,
        advanced: Callable[[], None] = lambda: None,
    ) -> None:
        """Sessions are numbered from 1."""
        self._deadline, ahead = deadline or Deadline(), iter(numbers)
        try:
            while True:
                if self._running and self._deadline.left_s <= 0:
                    raise OutOfTimeError
                while self._has_room(workers) and (number := next(ahead, None)):
                    self._start(number)
                if not self._running:
                    self.stop = "sessions"
                    return
                # However short the time, one session ends.
                self._take_next(self._deadline if self.sessions else Deadline())
                advanced()
                if fail_fast and any(group.settled for group in self.triage.groups.values()):
                    self.stop = "failure"
                    return
                if len(self.mishaps) >= MAX_ERRORS:
                    self.stop = "errors"
                    return
        except OutOfTimeError:
            self.stop = "time"
        finally:
            self._drop_waiting_sessions()

    def _attempt_in_time(self, scenario: Scenario, failure: Failure) -> Future[Trial]:
        """What was seen is always tried again, and ahead of the sessions that have not begun."""
        waiting = [place for place, (_, session) in enumerate(self._running) if session.cancel()]
        future = self._attempt(scenario, failure)
        for place in waiting if self._deadline.left_s > 0 else ():
            plan = self._running[place][0]
            self._running[place] = plan, self._explore(plan)
        try:
            self._deadline.trial(future)
        except OutOfTimeError:
            self._drop_waiting_sessions()
        return future

    def _drop_waiting_sessions(self) -> None:
        for _, future in self._running:
            future.cancel()

    def _has_room(self, workers: int) -> bool:
        running = len(self._running)
        return running < min(3 * workers, lag(self.sessions + running))

    def _planner(self, number: int) -> Planner:
        return self._planners[(number - 1) % len(self._planners)]

    def _start(self, number: int) -> None:
        place = self.sessions + len(self._running)
        while self._learned <= place - lag(place):
            plan, explored = self._unlearned.popleft()
            self._planner(plan.number).learn(explored)
            self._learned += 1
        plan = self._planner(number).plan(number, first=number <= len(self._planners))
        self._running.append((plan, self._explore(plan)))

    def _take_next(self, deadline: Deadline) -> None:
        plan, future = self._running[0]
        if future.cancelled():
            raise OutOfTimeError
        try:
            explored = deadline.result(future)
        except BrowserGoneError as error:
            explored = Explored(path=plan.start, verdicts=Verdicts(error=str(error)))
        self._running.popleft()
        self._unlearned.append((plan, explored))
        verdicts = explored.verdicts
        self.sessions += 1
        self.inputs += count_inputs(explored.path.actions)
        self.exercised.update(index for index, status in enumerate(verdicts.statuses) if status != "not-exercised")
        self.broken.update(verdicts.broken())
        self.scripted += 0 if plan.inputs else count_inputs(explored.path.actions)
        self.matched |= explored.matched
        self.spared |= dict.fromkeys(explored.spared[: MAX_SPARED - len(self.spared)])
        for request in dict.fromkeys((one.method, one.url) for one in verdicts.blocked):
            if request in self.blocked or len(self.blocked) < MAX_BLOCKED:
                self.blocked[request] += 1
        if verdicts.error:
            scenario = scenario_of(plan, explored)
            tidy = scenario.model_copy(update={"actions": merged(scenario.actions)})
            self.mishaps.append(Mishap(plan.number, verdicts.error, tidy))
        self.triage.consider(self._planner(plan.number).scenario, plan, explored, self._deadline)
