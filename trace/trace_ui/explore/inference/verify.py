"""Replays a draft, so that what is written is known to run."""

from collections.abc import Callable
from dataclasses import dataclass

from trace_ui.checks.judge import describe, judge
from trace_ui.explore.inference.drafts import Draft
from trace_ui.recording.model import Recording
from trace_ui.scenario.actions import Wait
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.requirements import LatestRequestWins

_MAX_NUDGES = 3
_NUDGE_MS = 30
_MID_TRANSITION = (
    'That request came in mid-transition. If it is dropped by design and the next works, add "ignoresMidTransition".'
)


@dataclass(frozen=True)
class Verified:
    scenario: Scenario
    held: int
    broken: tuple[str, ...]
    """For each requirement that the page breaks, what it says and how it broke. They stay in the scenario."""
    notes: tuple[str, ...]


def verify(replay: Callable[[Scenario], Recording], draft: Draft) -> Verified:
    scenario, notes = draft.scenario, list(draft.notes)
    nudges = 0
    while True:
        recording = replay(scenario)
        if nudges < _MAX_NUDGES and (later := _with_later_click(scenario, recording)):
            scenario, nudges = later, nudges + 1
            continue
        if not recording.undone:
            break
        done = len(recording.actions) - 1
        notes.append(f"It ends before {scenario.actions[done].words()}, because {recording.undone.problem}")
        scenario = scenario.model_copy(update={"actions": scenario.actions[:done]})
    kept, broken = [], []
    for requirement in scenario.requirements:
        outcome = judge(requirement, recording)
        if outcome.status == "not-exercised":
            notes.append(f"{requirement.kind} is left out: {outcome.note}")
        else:
            kept.append(requirement)
        for violation in outcome.violations[:1]:
            after = f", after {violation.after}" if violation.after else ""
            broken.append(f"{requirement.kind} ({describe(requirement)}): {violation.message}{after}")
            if isinstance(requirement, LatestRequestWins):
                lenient = requirement.model_copy(update={"ignores_mid_transition": True})
                if judge(lenient, recording).status == "held":
                    notes.append(_MID_TRANSITION)
    scenario = scenario.model_copy(update={"requirements": tuple(kept)})
    return Verified(scenario, len(kept) - len(broken), tuple(broken), tuple(notes))


def _with_later_click(scenario: Scenario, recording: Recording) -> Scenario | None:
    """A click that was meant to come as soon as its target is free may have come a frame too soon."""
    actions = list(scenario.actions)
    for index, record in enumerate(recording.actions):
        if (
            index
            and record.outcome == "covered"
            and not record.problem
            and isinstance(wait := actions[index - 1], Wait)
        ):
            actions[index - 1] = Wait(ms=wait.ms + _NUDGE_MS)
            return scenario.model_copy(update={"actions": tuple(actions)})
    return None
