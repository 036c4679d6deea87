"""Groups what sessions show by identity, and looks for an example of each that fails again as a plain scenario."""

from dataclasses import dataclass

from trace_ui.explore.blocked_writes import leaving_unanswered
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Attempt, Failure, Sighting, Standing, Trial, needs_answers
from trace_ui.explore.policies.fuzzer import Explored, Plan
from trace_ui.explore.reducing.simpler import Simplifier, fingerprint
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
        self._refuted: set[tuple[Failure, object]] = set()
        self._loads_unanswered = True
        """Until a replay proves otherwise, the page is taken to load although its own writes get no answer."""

    def consider(self, base: Scenario, plan: Plan, explored: Explored, deadline: Deadline | None = None) -> None:
        """After the `deadline`, only what has never been tried is."""
        for sighting in explored.verdicts.sightings:
            failure = sighting.failure
            if not _counts(failure, plan) or (failure not in self.groups and len(self.groups) >= MAX_GROUPS):
                continue
            group = self.groups.setdefault(failure, Group(sighting))
            group.sessions += 1
            tries = group.blocked_tries if sighting.after_block else group.clean_tries
            if group.settled or tries >= (1 if deadline and deadline.left_s <= 0 else MAX_EXAMPLES):
                continue
            group.blocked_tries += sighting.after_block
            group.clean_tries += not sighting.after_block
            if examples := [one for one in (group.example, self._example(base, plan, explored, sighting)) if one]:
                group.example = max(examples, key=lambda one: one.trial.standing(failure) or 0)

    def _example(self, base: Scenario, plan: Plan, explored: Explored, sighting: Sighting) -> Example | None:
        """Tries the scenarios that may show the failure with nothing blocked before it, shortest first."""
        failure, blocked = sighting.failure, explored.verdicts.blocked
        whole, tidy = scenario_of(plan, explored), Simplifier(base).with_actions
        tied = whole.requirements[failure.index].tied_to_the_script
        actions = whole.actions if tied else whole.actions[: sighting.action + 1]
        forms, unanswered = [], None
        if not sighting.after_block:
            forms = [tidy(whole, actions), tidy(whole, whole.actions)]
        elif blocked:
            writers = {one.action for one in blocked}
            # Correct code too breaks what is tied to the script, once a part of that is gone.
            forms = [tidy(whole, [one for index, one in enumerate(actions) if index not in writers])] * (not tied)
            if not needs_answers(failure, whole) and (self._loads_unanswered or min(writers) >= 0):
                forms.append(unanswered := leaving_unanswered(tidy(whole, actions), blocked))
        for scenario in forms:
            if (key := (failure, fingerprint(scenario))) in self._refuted:
                continue
            trial = Deadline().trial(self._attempt(scenario, failure))
            if trial.shows(failure):
                return Example(plan.number, base, scenario, trial)
            self._refuted.add(key)
            self._loads_unanswered &= not (scenario is unanswered and trial.candidate.error)
        return None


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
