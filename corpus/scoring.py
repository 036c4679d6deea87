"""Replays the cases of one folder, and lets three judges look at the same recordings."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from corpus.cases import Case, find_build
from trace_ui.builds.resolve import Build
from trace_ui.builds.start import Started
from trace_ui.checks.build_result import build_result
from trace_ui.recording.model import Recording
from trace_ui.replay.options import Options
from trace_ui.report.run_folder import Replayed
from trace_ui.runner.replay import Replay
from trace_ui.runner.runner import Batch, Runner, result_of
from trace_ui.scenario.load import Loaded


@dataclass(frozen=True)
class Side:
    """What the judges need of one build's recording."""

    broken: frozenset[str]
    complaints: tuple[str, ...]
    """Everything that would keep `trace run` from passing."""
    pictures: tuple[str, ...]


@dataclass(frozen=True)
class Score:
    case: Case
    baseline: Side | None
    candidate: Side

    @property
    def requirements(self) -> bool:
        """A bug counts as caught only by every kind that it is known to break. Anything flags a harmless change."""
        return self.candidate.broken >= set(self.case.breaks) if self.case.breaks else bool(self.candidate.complaints)

    @property
    def last_screenshot(self) -> bool | None:
        if not (self.baseline and self.baseline.pictures and self.candidate.pictures):
            return None
        return self.baseline.pictures[-1] != self.candidate.pictures[-1]

    @property
    def whole_recording(self) -> bool | None:
        if not (self.baseline and self.baseline.pictures and self.candidate.pictures):
            return None
        # How long a recording waits on its last picture is no difference.
        return _changes(self.baseline.pictures) != _changes(self.candidate.pictures)

    @property
    def mistakes(self) -> list[str]:
        """Where Trace's requirements disagree with the known answer."""
        found = []
        for name, side, buggy in (("baseline", self.baseline, self.case.shared), ("candidate", self.candidate, True)):
            expected = set(self.case.breaks) if buggy else set()
            if side and expected:
                found += [f"the {name} does not break {kind}" for kind in sorted(expected - side.broken)]
            elif side:
                found += [f"the {name} is flagged: {complaint}" for complaint in side.complaints]
        return found


def score(folder: Path, cases: Sequence[Case], runner: Runner, frames_folder: Path | None) -> list[Score]:
    """Without a folder for frames, only the requirements judge."""
    names = list(dict.fromkeys(name for case in cases for name in (case.baseline, case.candidate) if name))
    replays: dict[tuple[str, str], Future[Side]] = {}
    with runner.batch([find_build(folder, name) for name in names]) as batch:

        def submit(case: Case, build: str) -> Future[Side]:
            key = (f"{case.scenario} {case.options} {case.browser}", build)
            if key not in replays:
                started = batch.builds[names.index(build)]
                replays[key] = batch.submit(_replay, batch, case.load_scenario(folder), started, frames_folder)
            return replays[key]

        jobs = [(case, case.baseline and submit(case, case.baseline), submit(case, case.candidate)) for case in cases]
        return [Score(case, result_of(old) if old else None, result_of(new)) for case, old, new in jobs]


def _replay(batch: Batch, loaded: Loaded, started: Started, frames_folder: Path | None) -> Side:
    options = Options(frames_folder=frames_folder, scenario_folder=loaded.folder)
    replayed = Replayed.of(started, batch.play(Replay(scenario=loaded.scenario, build=started, options=options)))
    if replayed.recording is None:
        return Side(frozenset(), (str(replayed.error),), ())
    return _side(started.build, replayed.recording)


def _side(build: Build, recording: Recording) -> Side:
    result = build_result(build.label, recording)
    complaints = [f"{action.words}: {action.problem}" for action in result.actions if action.problem]
    for requirement in result.requirements:
        if requirement.violations:
            complaints.append(f"{requirement.kind}: {requirement.violations[0].message}")
        elif requirement.status == "not-exercised" and not requirement.optional:
            complaints.append(f"{requirement.kind} is not exercised: {requirement.note}")
    broken = frozenset(requirement.kind for requirement in result.requirements if requirement.violations)
    return Side(broken, tuple(complaints), tuple(recording.pictures or ()))


def _changes(pictures: Sequence[str]) -> list[tuple[int, str]]:
    return [next(run) for _, run in groupby(enumerate(pictures), key=lambda frame: frame[1])]
