"""The replays that exploring asks for, besides those of any search."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

from trace_ui.errors import ReplayError
from trace_ui.explore.failures import Verdicts, verdicts_of
from trace_ui.explore.inference.drafts import Draft
from trace_ui.explore.inference.verify import Verified, verify
from trace_ui.explore.policies.crawl import Visit, Visited
from trace_ui.explore.policies.fuzzer import Explorer
from trace_ui.explore.scope import Scope
from trace_ui.recording.model import Recording
from trace_ui.runner.replay import Outcome, Replay
from trace_ui.runner.search import Search
from trace_ui.scenario.model import Scenario


@dataclass(frozen=True)
class Crawl(Search):
    guarded: bool = True
    trust_setup: bool = False
    hasty: bool = False
    """Sessions wait less for a live server. What they show is then to be confirmed."""

    @property
    def has_no_server(self) -> bool:
        """Whether every build is only files, which keep nobody's data."""
        return all(one.served for one in self.batch.builds)

    def replay(
        self, scenario: Scenario, side: int = -1, frames_folder: Path | None = None, explorer: Explorer | None = None
    ) -> Replay:
        """No user wrote these scenarios, so one that allows a harmful control is played offline."""
        replay = super().replay(scenario, side, frames_folder, explorer)
        return replace(replay, options=replace(replay.options, offline=bool(scenario.fuzz.allow)))

    def visit(self, scenario: Scenario, visit: Visit) -> Future[Visited]:
        return self.batch.submit(self._visit, scenario, visit)

    def verify(self, draft: Draft) -> Future[tuple[Verified, Verdicts]]:
        return self.batch.submit(self._verify, draft)

    def judge(self, scenario: Scenario) -> Future[Verdicts]:
        return self.batch.submit(lambda: self._judged(scenario, -1, in_haste=self.hasty)[0])

    def _is_generated(self, scenario: Scenario) -> bool:
        return True

    def _visit(self, scenario: Scenario, visit: Visit) -> Visited:
        visited = self.batch.conclude(replace(self.replay(scenario), policy=visit), _visited)
        seen = visited.visit.seen
        if visit.looks_over and not (seen and seen.sketches):
            return replace(visited, suspicion=self.batch.builds[-1].suspicion())
        return visited

    def _verify(self, draft: Draft) -> tuple[Verified, Verdicts]:
        recordings: list[Recording] = []

        def replay(scenario: Scenario) -> Recording:
            patient = self.replay(scenario)
            outcome = self.batch.play(replace(patient, options=replace(patient.options, hasty=self.hasty)))
            if outcome.hurried and outcome.recording and outcome.recording.undone:
                outcome = self.batch.play(patient)
            if outcome.recording is None:
                raise ReplayError(outcome.error)
            recordings.append(outcome.recording)
            return outcome.recording

        verified = verify(replay, draft)
        return verified, verdicts_of(recordings[-1], self.batch.builds[-1].url, scope=Scope(recordings[-1], ()))


def _visited(outcome: Outcome) -> Visited:
    if not (recording := outcome.recording):
        return Visited(outcome.policy, error=outcome.error)
    error = "It leads on to something that may do harm." if outcome.guard_was_hit else None
    return Visited.of(outcome.policy, recording, outcome.url, error)
