"""From recordings to results. Nothing here needs a browser."""

import re
from pathlib import Path
from typing import NamedTuple, Self

from msgspec.structs import replace

from trace_ui.builds.start import Started
from trace_ui.builds.urls import without_credentials
from trace_ui.checks.judge import describe, judge
from trace_ui.checks.outcome import Outcome
from trace_ui.commands.verdict import decide, notes, overall
from trace_ui.errors import ReplayError
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.recording.rest import is_input
from trace_ui.report.patch_store import PatchStore
from trace_ui.result import ActionResult, BuildResult, RequirementResult, Result, ScenarioResult, save_result
from trace_ui.runner.replay import Outcome as ReplayOutcome
from trace_ui.runner.shard import Shard
from trace_ui.scenario.requirements import Requirement


class Replayed(NamedTuple):
    """One build's recording of one scenario, or the reason that there is none."""

    build: str
    recording: Recording | None
    error: str | None = None
    note: str | None = None

    @classmethod
    def of(cls, started: Started, outcome: ReplayOutcome) -> Self:
        """With what looks wrong with the build, if the replay got nowhere."""
        label, recording = started.build.label, outcome.recording
        if recording is None:
            return cls(label, None, without_credentials(f"{outcome.error} {started.suspicion() or ''}".strip()))
        stopped_at_once = recording.undone and not any(map(is_input, recording.actions))
        return cls(label, recording, note=started.suspicion() if stopped_at_once else None)

    def required(self) -> Recording:
        """For a job that cannot go on without the recording."""
        if self.recording is None:
            raise ReplayError(self.error)
        return self.recording


def recording_file(number: int, name: str, side: str) -> str:
    """Where a run keeps a recording. The number keeps apart names that differ only in what a file name can't hold."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-") or "scenario"
    return f"recordings/{number}-{slug}.{side}.json"


def assess(
    run_folder: Path,
    baseline: Replayed | None,
    candidate: Replayed,
    *,
    number: int,
    name: str,
    command: str,
) -> ScenarioResult:
    """Save one scenario's recordings in the run folder, judge each, and compare their frames."""
    before = _saved(baseline, run_folder, recording_file(number, name, "baseline")) if baseline else None
    after = _saved(candidate, run_folder, recording_file(number, name, "candidate"))
    diff, same_last_frame, unwanted = None, False, None
    old, new = baseline.recording if baseline else None, candidate.recording
    if old and new and old.pictures and new.pictures:
        from trace_ui.diff.recordings.compare import diff_recordings

        diff = diff_recordings(old, new, run_folder)
        same_last_frame = store.same_picture(old, -1, new, -1)
        if new.scenario.diff.fail_on_unclaimed and diff.unclaimed:
            unwanted = diff.unclaimed[0].sentence
    cause = decide(before, after, unwanted)
    return ScenarioResult(
        name=name,
        verdict=cause.verdict,
        summary=cause.sentence,
        baseline=before,
        candidate=after,
        diff=diff,
        same_last_frame=same_last_frame,
        notes=(*notes(before, after), *(side.note for side in (baseline, candidate) if side and side.note)),
        command=command,
    )


def write_run(
    scenarios: list[ScenarioResult],
    run_folder: Path,
    *,
    shard: Shard | None = None,
    video: bool = False,
    patch_store: PatchStore | None = None,
) -> Result:
    """Write report.json and the reports made from it."""
    from trace_ui.report.outputs import write_reports

    result = Result(
        verdict=overall(scenario.verdict for scenario in scenarios),
        scenarios=tuple(scenarios),
        shard=None if shard is None else (shard.number, shard.total),
    )
    write_reports(result, run_folder, patch_store)
    # Only now, since the report has decoded every picture and hashing them costs nothing more.
    result = replace(result, scenarios=tuple(_with_pixel_hashes(scenario, run_folder) for scenario in scenarios))
    save_result(result, run_folder)
    if video:
        from trace_ui.report.video import write_video

        write_video(result, run_folder)
    return result


def _with_pixel_hashes(scenario: ScenarioResult, run_folder: Path) -> ScenarioResult:
    hashed = {
        side: replace(build, pixel_hash=store.pixel_hash(store.load(run_folder, build.recording)))
        for side, build in scenario.sides.items()
        if build.recording and not build.pixel_hash and (run_folder / store.FRAMES_FOLDER).is_dir()
    }
    return replace(scenario, **hashed)


def build_result(build: str, recording: Recording, file: str | None = None) -> BuildResult:
    """All but the pixel hash, which `write_run` adds."""
    scenario = recording.scenario
    return BuildResult(
        build=build,
        requirements=tuple(
            _requirement_result(index, requirement, judge(requirement, recording))
            for index, requirement in enumerate(scenario.requirements)
        ),
        actions=tuple(
            ActionResult(kind=log.kind, at_ms=log.at_ms, frame=log.frame, words=action.words(), problem=log.problem)
            for action, log in zip(scenario.actions, recording.actions, strict=False)
        ),
        geometry_hash=store.geometry_hash(recording),
        pixel_hash=None,
        unheld=tuple(recording.unheld),
        ending=recording.ending,
        recording=file,
    )


def _saved(replayed: Replayed, run_folder: Path, file: str) -> BuildResult:
    if replayed.recording is None:
        return BuildResult(
            build=replayed.build,
            requirements=(),
            actions=(),
            geometry_hash=None,
            pixel_hash=None,
            unheld=(),
            ending=None,
            recording=None,
            error=replayed.error,
        )
    store.save(replayed.recording, run_folder / file)
    return build_result(replayed.build, replayed.recording, file)


def _requirement_result(index: int, requirement: Requirement, outcome: Outcome) -> RequirementResult:
    return RequirementResult(
        index=index,
        kind=requirement.kind,
        target=getattr(requirement, "target", None),
        key=getattr(requirement, "key", None),
        status=outcome.status,
        violations=outcome.violations,
        words=describe(requirement),
        note=outcome.note,
        optional=requirement.optional,
        known_failure=requirement.known_failure,
    )
