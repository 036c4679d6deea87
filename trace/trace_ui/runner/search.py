"""The replays that fuzzing and reducing ask for. Each is judged beside its browser, and only verdicts come back."""

import dataclasses
import time
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from trace_ui.errors import TraceError
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Failure, Trial, Verdicts, portable_url, verdicts_of
from trace_ui.explore.policies.fuzzer import Explored, Explorer, Plan
from trace_ui.explore.reducing.simpler import merged
from trace_ui.explore.saving import Masks
from trace_ui.explore.scope import Scope
from trace_ui.recording.motion import runs
from trace_ui.replay.network.recorded import Entry
from trace_ui.replay.options import Options
from trace_ui.runner.replay import Outcome, Replay
from trace_ui.runner.runner import Batch, results_of
from trace_ui.scenario.actions import Action
from trace_ui.scenario.model import Scenario

_MAX_FETCHED = 50
_REPLAYS_OF_A_FINDING = 4
GUARD_HIT = "It reached a control that is excluded, or that may do harm."


@dataclass(frozen=True)
class Search:
    """What all the replays of one scenario have in common."""

    batch: Batch
    folder: Path
    guarded: bool = False
    """Stay on the origin, and keep input from what is excluded or looks harmful."""
    block_writes: bool = False
    trust_setup: bool = True
    own_gaps: frozenset[str] | None = None
    """`Verdicts.gaps` of the user's own session, once that is known."""
    own_actions: tuple[Action, ...] = ()
    """The user's own session. Whole and unchanged, it may press what looks harmful."""
    own_holds: bool = False
    """That session has shown no failure at full patience, so it can be done again in haste."""
    answers: dict[tuple[str, int], tuple[Entry, ...]] | None = None
    """Given an empty one, only a scenario's first replay on each build may write, and its answers serve the rest."""

    def replay(
        self, scenario: Scenario, side: int = -1, frames_folder: Path | None = None, explorer: Explorer | None = None
    ) -> Replay:
        earlier = (self.answers or {}).get((scenario.name, side % len(self.batch.builds)))
        own = not explorer.plan.inputs if explorer else merged(scenario.actions) == merged(self.own_actions) != ()
        options = Options(
            frames_folder=frames_folder,
            scenario_folder=self.folder,
            uploads={path: path for action in self.own_actions for path in action.paths},
            stay_on_origin=self.guarded,
            block_writes=self.block_writes,
            trust_setup=self.trust_setup,
            keep_answers=self.answers is not None and earlier is None,
            earlier_answers=earlier,
            hasty=True if explorer and self.own_holds else None,
        )
        return Replay(
            scenario=scenario,
            build=self.batch.builds[side],
            options=options,
            policy=explorer,
            guard=scenario.guard(wary=not own) if self.guarded else None,
        )

    def probe(self, scenarios: list[Scenario]) -> list[tuple[Trial, Masks]]:
        """Replay on every build, and learn which texts are secret. Raises TraceError if a build cannot be replayed."""
        return results_of([self.batch.submit(self._probe, one) for one in scenarios])

    def attempt(self, scenario: Scenario, failure: Failure) -> Future[Trial]:
        return self.batch.submit(self._attempt, scenario, failure)

    def explore(self, plan: Plan, deadline: Deadline | None = None) -> Future[Explored]:
        """The session ends early enough for what it shows to be confirmed and filmed by the `deadline`."""
        return self.batch.submit(self._explore, plan, deadline or Deadline())

    def _explore(self, plan: Plan, deadline: Deadline) -> Explored:
        explorer = Explorer(plan, deadline.left_s / _REPLAYS_OF_A_FINDING)
        return self.batch.conclude(self.replay(plan.scenario, explorer=explorer), partial(_explored, self.own_gaps))

    def _probe(self, scenario: Scenario) -> tuple[Trial, Masks]:
        sides = []
        for side in reversed(range(len(self.batch.builds))):
            sides.append(self._judged(scenario, side))
            if error := sides[-1][0].error:
                started = self.batch.builds[side]
                raise TraceError(
                    f"{started.build.label} could not be replayed. {error} {started.suspicion() or ''}".strip()
                )
        (candidate, saved), *baseline = sides
        return Trial(candidate, baseline[0][0] if baseline else None), Masks(scenario, saved or scenario)

    def _attempt(self, scenario: Scenario, failure: Failure) -> Trial:
        began_s, baseline = time.monotonic(), None
        candidate = self._judged(scenario, -1, failure)[0]
        if self.batch.builds[1:] and Trial(candidate).shows(failure):
            baseline = self._judged(scenario, 0)[0]
        return Trial(candidate, baseline, time.monotonic() - began_s)

    def _is_generated(self, scenario: Scenario) -> bool:
        """A part of the user's own session goes only where the user meant it to."""
        return self.guarded and any(one.effect != "watches" and one not in self.own_actions for one in scenario.actions)

    def _judged(
        self, scenario: Scenario, side: int, sought: Failure | None = None, *, in_haste: bool = False
    ) -> tuple[Verdicts, Scenario | None]:
        """Most generated sessions don't show the `sought` failure, so they get full patience only once they have."""
        generated = self._is_generated(scenario)
        replay, conclude = self.replay(scenario, side), partial(_judged, self.own_gaps, generated)
        for hasty in (True, False) if sought and generated else (in_haste,):
            timed = dataclasses.replace(replay, options=dataclasses.replace(replay.options, hasty=hasty))
            verdicts, saved, answers, hurried = self.batch.conclude(timed, conclude)
            if not (hurried and sought and Trial(verdicts).shows(sought)):
                break
        if self.answers is not None:
            self.answers.setdefault((scenario.name, side % len(self.batch.builds)), answers)
        return verdicts, saved


def _judged(
    own_gaps: frozenset[str] | None, generated: bool, outcome: Outcome
) -> tuple[Verdicts, Scenario | None, tuple[Entry, ...], bool]:
    """With the scenario as the recording has it, what the server said, and whether it was hurried."""
    if not (recording := outcome.recording):
        return Verdicts(error=outcome.error), None, (), False
    verdicts = verdicts_of(recording, outcome.url, own_gaps, Scope(recording, outcome.renamed) if generated else None)
    if outcome.guard_was_hit:
        verdicts = replace(verdicts, done=max(len(recording.actions) - 1, 0), problem=GUARD_HIT)
    return verdicts, recording.scenario, outcome.answers, outcome.hurried


def _explored(own_gaps: frozenset[str] | None, outcome: Outcome) -> Explored:
    explorer: Explorer = outcome.policy
    if not (recording := outcome.recording):
        return Explored(path=explorer.path, verdicts=Verdicts(error=outcome.error))
    scope = Scope(recording, outcome.renamed, random=True) if explorer.plan.inputs else None
    verdicts = verdicts_of(recording, outcome.url, own_gaps, scope)
    if outcome.guard_was_hit:
        # No user could have had this session, so what went wrong from that input on is no finding.
        hit = max((index for index, action in enumerate(recording.actions) if action.effect != "watches"), default=0)
        verdicts = replace(verdicts, sightings=tuple(one for one in verdicts.sightings if one.action < hit))
    asked = (one for one in recording.exchanges if one.method == "GET" and one.kind in ("Fetch", "XHR"))
    fetched = dict.fromkeys(portable_url(one.url, outcome.url) for one in asked)
    excluded = recording.scenario.fuzz.exclude
    return Explored(
        path=explorer.path,
        spared=tuple(explorer.spared),
        verdicts=verdicts,
        states={} if outcome.guard_was_hit else explorer.states,
        fetched=tuple(one for one in fetched if "*" not in one and "[hidden" not in one)[:_MAX_FETCHED],
        matched=frozenset(name for name in excluded if any(one.targets.get(name) for _, one in runs(recording))),
    )
