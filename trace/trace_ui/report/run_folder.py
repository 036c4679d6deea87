"""Fills a run folder: recordings, their verdicts, and the reports. Nothing here needs a browser."""

import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from msgspec.structs import replace

from trace_ui.builds.start import Started
from trace_ui.builds.urls import without_credentials
from trace_ui.checks.build_result import build_result
from trace_ui.checks.verdict import decide, notes, overall
from trace_ui.driver.engines import title
from trace_ui.errors import ReplayError
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.recording.rest import is_input
from trace_ui.report.html.patch_store import PatchStore
from trace_ui.result import BuildResult, Result, ScenarioResult, save_result
from trace_ui.runner.replay import Outcome
from trace_ui.scenario.browsers import DEFAULT_ENGINE, Engine
from trace_ui.scenario.load import distinct_names

_DIFF_FOLDER = "diff"


class Replayed(NamedTuple):
    """One build's recording of one scenario, or the reason that there is none."""

    build: str
    recording: Recording | None
    error: str | None = None
    note: str | None = None

    @classmethod
    def of(cls, started: Started, outcome: Outcome) -> Self:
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


def add_scenario(
    run_folder: Path,
    baseline: Replayed | None,
    candidate: Replayed,
    *,
    number: int,
    name: str,
    command: str,
    browser: Engine = DEFAULT_ENGINE,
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
        browser=browser,
        verdict=cause.verdict,
        summary=cause.sentence if browser == DEFAULT_ENGINE else f"In {title(browser)}: {cause.sentence}",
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
    shard: tuple[int, int] | None = None,
    video: bool = False,
    patch_store: PatchStore | None = None,
    pictures_url: str | None = None,
) -> Result:
    """Write report.json and the reports made from it."""
    from trace_ui.report.outputs import write_reports

    result = Result(
        verdict=overall(scenario.verdict for scenario in scenarios),
        scenarios=tuple(scenarios),
        shard=None if shard is None else (shard[0], shard[1]),
    )
    write_reports(result, run_folder, patch_store, pictures_url)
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


def copy_frames(recording: Recording, run_folder: Path) -> None:
    """Put a saved recording's pictures and layouts into another run folder."""
    for name in store.frame_files(recording):
        path = run_folder / store.FRAMES_FOLDER / Path(name).name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(store.read(recording, name))


def copy_proofs(folder: Path, draft: Path) -> None:
    for proof in (folder / _DIFF_FOLDER).glob("*.png"):
        if proof.resolve().is_relative_to(folder.resolve()):
            (draft / _DIFF_FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(proof, draft / _DIFF_FOLDER / proof.name)


def copy_scenarios(scenarios: Sequence[tuple[Path, ScenarioResult]], draft: Path) -> list[ScenarioResult]:
    """Put saved results, with the files that they refer to, into a new run folder."""
    engines = defaultdict[str, set[Engine]](set)
    for _, scenario in scenarios:
        engines[scenario.name].add(scenario.browser)
    names = distinct_names([one.name + f" [{one.browser}]" * (len(engines[one.name]) > 1) for _, one in scenarios])
    for folder in {folder for folder, _ in scenarios}:
        copy_proofs(folder, draft)
    return [
        _copy(folder, replace(scenario, name=name), number, draft)
        for number, ((folder, scenario), name) in enumerate(zip(scenarios, names, strict=True), start=1)
    ]


def _copy(folder: Path, scenario: ScenarioResult, number: int, draft: Path) -> ScenarioResult:
    sides = scenario.sides
    for side, build in sides.items():
        if build.recording:
            recording = store.load(folder, build.recording)
            file = recording_file(number, scenario.name, side)
            store.save(recording, draft / file)
            copy_frames(recording, draft)
            sides[side] = replace(build, recording=file)
    return replace(scenario, **sides)
