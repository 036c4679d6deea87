"""Groups what sessions show by identity, and looks for an example of each that fails again as a plain scenario."""

from collections.abc import Iterator
from dataclasses import dataclass

from trace_ui.explore.blocked_writes import leaving_unanswered
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Attempt, Failure, Sighting, Standing, Trial, needs_answers
from trace_ui.explore.policies.fuzzer import Explored, Plan
from trace_ui.explore.reducing.simpler import Simplifier
from trace_ui.scenario.model import Scenario

# For one identity, how many sessions are replayed in search of one that fails again and that the baseline holds.
MAX_EXAMPLES = 10
# Uncaught errors can be worded in endless ways.
MAX_GROUPS = 100


@dataclass(frozen=True)
class Example:
    session: int
    base: Scenario
    """The user's scenario that it was generated from."""
    scenario: Scenario
    trial: Trial


@dataclass
class Group:
    first: Sighting
    sessions: int = 0
    clean_tries: int = 0
    blocked_tries: int = 0
    example: Example | None = None

    @property
    def settled(self) -> bool:
        """It has an example that no other could improve on."""
        return self.example is not None and self.example.trial.standing(self.first.failure) in (None, Standing.HOLDS)


class Triage:
    def __init__(self, attempt: Attempt) -> None:
        self.groups: dict[Failure, Group] = {}
        self._attempt = attempt

    def consider(self, base: Scenario, plan: Plan, explored: Explored) -> None:
        for sighting in explored.verdicts.sightings:
            failure = sighting.failure
            if not _counts(failure, plan) or (failure not in self.groups and len(self.groups) >= MAX_GROUPS):
                continue
            group = self.groups.setdefault(failure, Group(sighting))
            group.sessions += 1
            if group.settled or (group.blocked_tries if sighting.after_block else group.clean_tries) >= MAX_EXAMPLES:
                continue
            group.blocked_tries += sighting.after_block
            group.clean_tries += not sighting.after_block
            known = group.example
            for scenario in _forms(base, plan, explored, sighting):
                trial = Deadline().trial(self._attempt(scenario, failure))
                if trial.shows(failure):
                    if known is None or (trial.standing(failure) or 0) > (known.trial.standing(failure) or 0):
                        group.example = Example(plan.number, base, scenario, trial)
                    break


def scenario_of(plan: Plan, explored: Explored) -> Scenario:
    """The session as an ordinary scenario."""
    changes: dict[str, object] = {"actions": explored.path.actions}
    if explored.path.discovered:
        changes["targets"] = plan.scenario.targets | explored.path.discovered
    return plan.scenario.model_copy(update=changes)


def _counts(failure: Failure, plan: Plan) -> bool:
    requirement = plan.scenario.requirements[failure.index]
    known = failure.known or isinstance(requirement.known_failure, str)
    return not known and not (plan.inputs and requirement.tied_to_the_script)


def _forms(base: Scenario, plan: Plan, explored: Explored, sighting: Sighting) -> Iterator[Scenario]:
    """Scenarios that may show the failure with nothing blocked before it, shortest first."""
    whole, tidy = scenario_of(plan, explored), Simplifier(base).with_actions
    end, blocked = sighting.action + 1, explored.verdicts.blocked
    if whole.requirements[sighting.failure.index].tied_to_the_script:
        end = len(whole.actions)
    if not sighting.after_block:
        yield tidy(whole, whole.actions[:end])
        if end < len(whole.actions):
            yield tidy(whole, whole.actions)
        return
    if not blocked:
        return
    writers = {one.action for one in blocked}
    yield tidy(whole, [action for index, action in enumerate(whole.actions[:end]) if index not in writers])
    if not needs_answers(sighting.failure, whole):
        yield leaving_unanswered(tidy(whole, whole.actions[:end]), blocked)
