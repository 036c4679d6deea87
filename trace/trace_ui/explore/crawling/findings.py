"""From what sessions show to findings: one for each cause, and each confirmed by a replay of its own."""

from collections import Counter
from dataclasses import dataclass, field

from msgspec.structs import replace

from trace_ui.explore.bugs import Bug
from trace_ui.explore.crawling.causes import causes_of, echoes_of, harm_rank, sentence
from trace_ui.explore.crawling.hunt import Hunt
from trace_ui.explore.crawling.site import Skip
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Attempt, Failure, Sighting
from trace_ui.explore.fuzzing.triage import MAX_EXAMPLES, Triage
from trace_ui.explore.policies.fuzzer import Explored, Plan
from trace_ui.explore.reducing.simpler import wait_of
from trace_ui.explore.saving import Masks
from trace_ui.recording.model import frames_in
from trace_ui.scenario.model import Scenario

UNCONFIRMED = "That was seen once, and there was no time to confirm it."
# With a baseline, how often a failure that it shares is looked at again, in case another session shows a new one.
_MAX_SECOND_LOOKS = 2
_SLIP_FRAMES = 2


@dataclass
class Finding:
    cause: str
    hunt: Hunt
    bug: Bug
    also_in: dict[Hunt, None] = field(default_factory=dict)
    second_looks: int = 0
    ids: set[str] = field(default_factory=set)
    """All that it was seen under. Another run may meet another of them first."""


@dataclass(frozen=True, eq=False)
class Lead:
    """A sighting that is yet to be confirmed."""

    hunt: Hunt
    plan: Plan
    explored: Explored
    sighting: Sighting
    echoes: tuple[Sighting, ...]

    @property
    def causes(self) -> list[str]:
        return causes_of(self.sighting, self.hunt.subject, scripted=not self.plan.inputs)

    def confirmed(self, attempt: Attempt) -> Bug | None:
        """Waits for its replays."""
        failure, triage = self.sighting.failure, Triage(attempt)
        base = self.hunt.planner.scenario if self.plan.inputs else self.plan.scenario
        alone = replace(self.explored.verdicts, sightings=(self.sighting,))
        triage.consider(base, self.plan, replace(self.explored, verdicts=alone))
        example = (group := triage.groups.get(failure)) and group.example
        if not example or (self.plan.inputs and not within_reach(example.scenario, failure, attempt)):
            return None
        bug = Bug(example.scenario, example.trial, failure, base, Masks(base, base), attempt)
        bug.confirmed = True
        return bug


def within_reach(scenario: Scenario, failure: Failure, attempt: Attempt) -> bool:
    """Whether it also fails at a slightly different pace. Random pauses hit coincidences that no hand could."""
    for frames in (_SLIP_FRAMES, -_SLIP_FRAMES):
        actions = tuple(
            wait_of(max(frames_in(one.ms) + frames, 1)) if one.kind == "wait" else one for one in scenario.actions
        )
        if Deadline().trial(attempt(scenario.model_copy(update={"actions": actions}), failure)).shows(failure):
            return True
    return False


class Findings:
    def __init__(self) -> None:
        self._found: dict[str, Finding] = {}
        self._echoes: set[tuple[str, str, str]] = set()
        self._waiting: list[Lead] = []
        self._followed: list[Lead] = []
        self._misses: Counter[tuple[Hunt, Failure, bool]] = Counter()

    def listed(self) -> list[Finding]:
        """New ones first, and then the most hurtful."""
        return sorted(self._found.values(), key=lambda one: (one.bug.new is False, harm_rank(one.bug.failure.kind)))

    def doubts(self) -> list[Skip]:
        leads = (one for one in (*self._followed, *self._waiting) if not (one.sighting.after_block or self._known(one)))
        told = ((sentence(one.sighting.failure.kind, one.hunt.subject), one.hunt.subject.page.path) for one in leads)
        return [Skip(words, path, UNCONFIRMED) for words, path in dict.fromkeys(told)]

    def note(self, hunt: Hunt, plan: Plan, explored: Explored) -> None:
        echoes = {one: echoes_of(one, explored.verdicts.sightings) for one in explored.verdicts.sightings}
        own = (one for one in echoes if not any(one in others for others in echoes.values()))
        self._waiting += (Lead(hunt, plan, explored, one, echoes[one]) for one in own)

    def next_lead(self) -> Lead | None:
        """The next to confirm. One that may have the cause of a lead under way waits for that."""
        busy = {cause for one in self._followed for cause in one.causes}
        for lead in [one for one in self._waiting if busy.isdisjoint(one.causes)]:
            self._waiting.remove(lead)
            if known := self._known(lead):
                known.ids.update(lead.causes)
                if not lead.sighting.after_block and lead.hunt is not known.hunt:
                    known.also_in[lead.hunt] = None
            wanted = known is None or (known.bug.new is False and known.second_looks < _MAX_SECOND_LOOKS)
            repeats = _symptom(lead.hunt, lead.sighting) in self._echoes
            if wanted and not repeats and self._misses[_identity(lead)] < MAX_EXAMPLES:
                self._followed.append(lead)
                return lead
        return None

    def settle(self, lead: Lead, bug: Bug | None) -> None:
        self._followed.remove(lead)
        if known := self._known(lead):
            known.second_looks += 1
        if bug is None:
            self._misses[_identity(lead)] += 1
        elif known is None or bug.new:
            cause = known.cause if known else lead.causes[0]
            self._found[cause] = Finding(cause, lead.hunt, bug, ids={*lead.causes, *(known.ids if known else ())})
            self._echoes.update(_symptom(lead.hunt, one) for one in lead.echoes if bug.new is not False)

    def _known(self, lead: Lead) -> Finding | None:
        return next((one for cause in lead.causes for one in self._found.values() if cause in one.ids), None)


def _identity(lead: Lead) -> tuple[Hunt, Failure, bool]:
    return lead.hunt, lead.sighting.failure, lead.sighting.after_block


def _symptom(hunt: Hunt, sighting: Sighting) -> tuple[str, str, str]:
    return hunt.subject.build, sighting.failure.kind, sighting.failure.reason
