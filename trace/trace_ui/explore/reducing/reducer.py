"""Shrinks a failing session while it keeps the same failure."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Literal

from trace_ui.explore.deadline import Deadline, OutOfTimeError
from trace_ui.explore.failures import Attempt, Failure, Standing, Trial
from trace_ui.explore.reducing.simpler import Simplifier, fingerprint
from trace_ui.scenario.model import Scenario

MAX_CANDIDATES = 1000

Stop = Literal["minimal", "scripted", "candidates", "time", "unsteady", "interrupted"]
STOP_WORDS: dict[Stop, str] = {
    "minimal": "no single step makes it simpler",
    "scripted": "the requirement is about the whole script, and no baseline holds it to show what may go",
    "candidates": "the budget of candidates ran out",
    "time": "the time ran out",
    "unsteady": "the simpler session did not fail again, so the page escapes the clock",
    "interrupted": "it was interrupted",
}


class _OutOfCandidatesError(Exception):
    pass


class Reducer:
    """`best` and its `trial` can be read at any time, such as after Ctrl-C."""

    def __init__(
        self, scenario: Scenario, trial: Trial, failure: Failure, simplifier: Simplifier, attempt: Attempt
    ) -> None:
        """`trial` is that of `scenario`, and shows the failure."""
        self.failure = failure
        self.stop: Stop = "interrupted"
        self.confirmed = False
        self._simplifier = simplifier
        self._attempt = attempt
        start = simplifier.with_actions(scenario, scenario.actions)
        self._history = [(start, trial)]
        self._started: dict[object, Future[Trial]] = {fingerprint(start): _finished(trial)}
        self._weighed: set[object] = set()

    @property
    def best(self) -> Scenario:
        return self._history[-1][0]

    @property
    def trial(self) -> Trial:
        return self._history[-1][1]

    @property
    def candidates(self) -> int:
        """How many were weighed. Those replayed ahead in vain don't count, so the number of workers changes nothing."""
        return len(self._weighed)

    def run(
        self,
        *,
        workers: int = 1,
        max_candidates: int = MAX_CANDIDATES,
        deadline: Deadline | None = None,
        improved: Callable[[Scenario], None] = lambda _: None,
        limit: Deadline | None = None,
    ) -> None:
        """Shrink until `deadline`, then confirm the result in fresh replays. Raises OutOfTimeError at `limit`."""
        self._workers, self._max_candidates, self._improved = workers, max_candidates, improved
        self._deadline = deadline or Deadline()
        # Correct code too would break such a requirement once the actions that it counts on are gone.
        tied = self.best.requirements[self.failure.index].tied_to_the_script
        stop: Stop = "scripted" if tied and self.trial.standing(self.failure) != Standing.HOLDS else "minimal"
        try:
            if stop == "minimal":
                self._take_first(self._cut_short())
                while self._round():
                    pass
        except _OutOfCandidatesError:
            stop = "candidates"
        except OutOfTimeError:
            stop = "time"
        finally:
            for future in self._started.values():
                future.cancel()
        simplest = self.best
        self._confirm(limit or Deadline())
        self.stop = stop if self.best is simplest else "unsteady"

    def _cut_short(self) -> Iterator[tuple[int, Scenario]]:
        sighting = self.trial.candidate.showing(self.failure)
        assert sighting
        for end in (sighting.action + 1, sighting.action + 2):
            yield 0, self._simplifier.with_actions(self.best, self.best.actions[:end])

    def _round(self) -> bool:
        before = self.best
        for step in self._simplifier.steps(before):
            place: int | None = 0
            while place is not None:
                place = self._take_first(step(self.best, place))
        return self.best is not before

    def _take_first(self, candidates: Iterator[tuple[int, Scenario]]) -> int | None:
        """Take the first candidate that will do, and return its place. The next few replay meanwhile."""
        size = self._simplifier.size(self.best)
        smaller = ((place, one) for place, one in candidates if self._simplifier.size(one) < size)
        ahead: deque[tuple[int, Scenario, tuple[object, ...]]] = deque()
        while True:
            while len(ahead) < self._workers and (following := next(smaller, None)):
                key = fingerprint(following[1])
                if key not in self._started:
                    self._started[key] = self._attempt(following[1], self.failure)
                ahead.append((*following, key))
            if not ahead:
                return None
            place, scenario, key = ahead.popleft()
            if key not in self._weighed and self.candidates >= self._max_candidates:
                raise _OutOfCandidatesError
            trial = self._deadline.trial(self._started[key])
            self._weighed.add(key)
            if self._will_do(trial):
                self._history.append((scenario, trial))
                self._improved(scenario)
                return place

    def _will_do(self, trial: Trial) -> bool:
        """The same failure, and a baseline that does no worse than on the best so far."""
        if not trial.shows(self.failure):
            return False
        before, now = self.trial.standing(self.failure), trial.standing(self.failure)
        if before is None or now is None or self.trial.baseline is None or trial.baseline is None:
            return before is None
        if before == Standing.BREAKS:
            return now == before
        if self.trial.baseline.performed and not trial.baseline.performed:
            return False
        return now > before or (now == before and trial.baseline.broken() <= self.trial.baseline.broken())

    def _confirm(self, limit: Deadline) -> None:
        """On a page that escapes the clock, a candidate can fail by luck. The start is the fallback."""
        if self.confirmed and len(self._history) == 1:
            return
        for scenario, trial in self._history[-1:] + self._history[:1] * (len(self._history) > 1):
            self._history = [(scenario, trial)]
            if self._will_do(fresh := limit.trial(self._attempt(scenario, self.failure))):
                self._history, self.confirmed = [(scenario, fresh)], True
                return


def _finished(trial: Trial) -> Future[Trial]:
    future: Future[Trial] = Future()
    future.set_result(trial)
    return future
