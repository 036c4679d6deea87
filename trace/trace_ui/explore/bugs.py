"""A failure on its way from a confirmed example to a saved scenario. `reduce`, `fuzz` and `explore` all take it."""

import re
from collections.abc import Sequence

from trace_ui.explore.blocked_writes import refusing
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Attempt, Failure, Standing, Trial
from trace_ui.explore.reducing.reducer import MAX_CANDIDATES, Reducer
from trace_ui.explore.reducing.simpler import Simplifier
from trace_ui.explore.saving import Masks, excusing_the_unreached
from trace_ui.scenario.load import distinct_names
from trace_ui.scenario.model import Scenario

FAILURES_FOLDER = "failures"
REDUCED_MARK = "Reduced by Trace."
_LEAST_REPLAYS = 3


class Bug(Reducer):
    def __init__(
        self, scenario: Scenario, trial: Trial, failure: Failure, base: Scenario, masks: Masks, attempt: Attempt
    ) -> None:
        """`scenario` was generated from `base`, and its `trial` shows the failure."""
        super().__init__(scenario, trial, failure, Simplifier(base, masks.secret_texts), attempt)
        self._masks = masks
        self._needs_blocking = False

    @property
    def message(self) -> str:
        sighting = self.trial.candidate.showing(self.failure)
        assert sighting
        return sighting.message

    @property
    def standing(self) -> Standing | None:
        return self.trial.standing(self.failure)

    @property
    def new(self) -> bool | None:
        """Whether the baseline is free of it. None without a baseline."""
        return None if self.standing is None else self.standing != Standing.BREAKS

    def check_refusals(self, limit: Deadline | None = None) -> None:
        """A rule that refuses a write also answers the set-up, which may need the same address."""
        if (harmless := self._refusing()) is not self.best:
            trial = (limit or Deadline()).trial(self._attempt(harmless, self.failure))
            self._needs_blocking = not trial.shows(self.failure)

    def replayable(self, name: str) -> Scenario:
        """With rules so that `trace run` sends no request that was blocked. It still has its secrets."""
        return self.described(self.best if self._needs_blocking else self._refusing()).model_copy(update={"name": name})

    def described(self, scenario: Scenario) -> Scenario:
        description = f"{REDUCED_MARK} Breaks {self.failure.label}: {self.message}"
        return excusing_the_unreached(scenario, self.trial, self.failure.index).model_copy(
            update={"description": description}
        )

    def saved(self, name: str) -> Scenario:
        return self._masks.apply(self.replayable(name))

    def _refusing(self) -> Scenario:
        sides = filter(None, (self.trial.candidate, self.trial.baseline))
        return refusing(self.best, (one for side in sides for one in side.blocked))


def reduce_each(
    bugs: Sequence[Bug],
    workers: int,
    deadline: Deadline,
    max_candidates: int = MAX_CANDIDATES,
    limit: Deadline | None = None,
) -> None:
    """Each gets an equal share of the time that is left. Confirming may go on until `limit`: see `Reducer.run`."""
    for done, bug in enumerate(bugs):
        # A share that is too short for a few replays is of no use to anyone.
        least_s = min(_LEAST_REPLAYS * bug.trial.seconds, deadline.left_s)
        share = Deadline(max(deadline.left_s / (len(bugs) - done), least_s))
        bug.run(workers=workers, max_candidates=max_candidates, deadline=share, limit=limit)
        bug.check_refusals(limit)


def failure_names(failures: Sequence[Failure]) -> list[str]:
    """What their scenarios are called."""
    words = (" ".join(filter(None, (one.kind, one.target, one.reason))) for one in failures)
    slugs = distinct_names([re.sub(r"[^a-z0-9]+", "-", text.lower())[:80].strip("-") for text in words])
    return [re.sub(r" \((\d+)\)$", r".\1", slug) for slug in slugs]


def failure_file(name: str) -> str:
    """Its place in the output folder."""
    return f"{FAILURES_FOLDER}/{name}.scenario.json"
