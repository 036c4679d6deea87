"""`trace compare`: two images, two videos or two run folders, and the report on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec.structs import replace
from pydantic import ConfigDict, Field, RootModel

from trace_ui.diff import words
from trace_ui.diff.media.compare_images import diff_images
from trace_ui.diff.media.read_image import kind_of_image, read_images
from trace_ui.diff.model import Diff
from trace_ui.diff.pixels.arrays import Box
from trace_ui.diff.recordings.checkpoints import diff_checkpoints
from trace_ui.diff.recordings.compare import capture_notes, diff_recordings
from trace_ui.errors import TraceError
from trace_ui.geometry import Rect
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.report.html.comparison import Comparison, Footage, write_comparison
from trace_ui.result import RESULT_FILE, BuildResult, load_result
from trace_ui.runner.output_folder import output_folder
from trace_ui.scenario.actions import Checkpoint
from trace_ui.scenario.base import Model, Name
from trace_ui.scenario.changes import Change, Region
from trace_ui.scenario.jsonfile import read_json

Kind = Literal["an image", "a video", "a run folder"]


class Intent(Model):
    """What to leave out of a comparison, and which differences are meant."""

    mask: Annotated[tuple[Region, ...], Field(max_length=1000)] = ()
    changes: Annotated[tuple[Change, ...], Field(max_length=1000)] | None = None


class _Logged(Model):
    # Logs come from other tools, which add fields of their own.
    model_config = ConfigDict(extra="ignore")

    at_ms: Annotated[float, Field(ge=0)]
    kind: Name = "an input"
    target: Name | None = None


class _ActionLog(RootModel[Annotated[tuple[_Logged, ...], Field(min_length=1, max_length=10_000)]]):
    pass


@dataclass(frozen=True)
class Compare:
    before: Path
    after: Path
    out: Path
    command: str = "trace compare"
    intent: Path | None = None
    logs: tuple[Path | None, Path | None] = (None, None)
    same_as: tuple[Sequence[Path], Sequence[Path]] = ((), ())
    """Further videos of each build."""


class Compared(NamedTuple):
    diff: Diff
    failed: bool
    """They differ in a way that no declared change claims."""


def compare(job: Compare) -> Compared:
    kind, other_kind = _kind(job.before), _kind(job.after)
    if kind != other_kind:
        raise TraceError(f"{job.before} is {kind} and {job.after} is {other_kind}. Give two of one kind.")
    if kind != "a video" and any((*job.logs, *job.same_as)):
        raise TraceError(f"Action logs and same-build recordings go with videos, and {job.before} is {kind}.")
    if job.out.resolve() in (job.before.resolve(), job.after.resolve()):
        raise TraceError(f"The report would replace the run in {job.out}. Choose another --out.")
    intent = read_json(job.intent).parse(Intent) if job.intent else Intent()
    if kind != "a run folder" and any(change.target for change in intent.changes or ()):
        raise TraceError(f'{job.intent}: {kind} has no targets. Give each change a "region" instead.')
    with output_folder(job.out, expected=(RESULT_FILE, "report.html")) as draft:
        if kind == "a run folder":
            comparisons = _runs(job, intent, draft)
            diff = _joined(comparisons)
        else:
            comparisons = [(_images if kind == "an image" else _videos)(job, intent, draft)]
            diff = comparisons[0].diff
        report = {"formatVersion": 1, "before": str(job.before), "after": str(job.after), "diff": diff}
        (draft / RESULT_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(report), indent=2))
        write_comparison(comparisons, draft, before=str(job.before), after=str(job.after), command=job.command)
    return Compared(diff, any(each.differs for each in comparisons))


def _kind(path: Path) -> Kind:
    if path.is_dir():
        return "a run folder"
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise TraceError(f"{path} {problem}. Give two images, two videos or two run folders.")
    if kind_of_image(path) == "still":
        return "an image"
    from trace_ui.diff.media.read_video import video_frames

    next(video_frames(path))
    return "a video"


def _boxes(intent: Intent) -> list[Box]:
    return [Box.covering(Rect(each.x, each.y, each.width, each.height), 1) for each in intent.mask]


def _images(job: Compare, intent: Intent, draft: Path) -> Comparison:
    before, after = read_images(job.before, job.after)
    diff = diff_images(before, after, draft, _boxes(intent), intent.changes)
    old, new = (Footage([0], [still.picture], still.lossy) for still in (before, after))
    return Comparison(job.after.name, old, new, diff, bool(diff.unclaimed))


def _videos(job: Compare, intent: Intent, draft: Path) -> Comparison:
    from trace_ui.diff.media.compare_videos import Log, diff_videos, pooled_noise
    from trace_ui.diff.media.video import open_videos

    log = None
    if job.logs[0] and job.logs[1]:
        olds, news = (
            sorted(read_json(path).parse(_ActionLog).root, key=lambda each: each.at_ms) for path in job.logs if path
        )
        if len(olds) != len(news):
            raise TraceError(
                f"{job.logs[0]} has {len(olds)} actions and {job.logs[1]} has {len(news)}. Log the same session."
            )
        spoken = [f"{each.kind} {each.target}" if each.target else each.kind for each in news]
        log = Log(spoken, [each.at_ms for each in olds], [each.at_ms for each in news])
    elif any(job.logs):
        raise TraceError("Give both --before-log and --after-log. If the times are the same, name one file twice.")
    before, after, *more = open_videos([job.before, job.after, *job.same_as[0], *job.same_as[1]], _boxes(intent))
    builds = [[before, *more[: len(job.same_as[0])]], [after, *more[len(job.same_as[0]) :]]]
    diff = diff_videos(before, after, draft, noise=pooled_noise(builds), log=log, changes=intent.changes)
    old, new = (Footage(video.times_ms, video.pictures(), lossy=True) for video in (before, after))
    return Comparison(job.after.name, old, new, diff, bool(diff.unclaimed))


def _runs(job: Compare, intent: Intent, draft: Path) -> list[Comparison]:
    """The candidates of two runs, scenario by scenario."""
    olds, news = ({each.name: each.candidate for each in load_result(run).scenarios} for run in (job.before, job.after))
    unpaired = {name.casefold(): name for name in olds if name not in news}
    pairs = [
        (name, olds.pop(name if name in olds else unpaired.get(name.casefold(), name), None), new)
        for name, new in news.items()
    ]
    comparisons = []
    for name, old, new in [*pairs, *((name, old, None) for name, old in olds.items())]:
        baseline, candidate = _recording(job.before, old, intent), _recording(job.after, new, intent)
        diff, compared = _scenario_diff(baseline, candidate, (old, new), draft)
        if not compared and not diff.checkpoints and old and new:
            raise TraceError(
                f'Scenario "{name}" has nothing to compare. {" ".join(diff.notes)} Run it again, or add checkpoints.'
            )
        # A changed checkpoint is one of the frames, so if every finding is claimed then so is it.
        excused = ("unchanged", "changed") if compared and diff.findings else ("unchanged",)
        differs = (
            bool(diff.unclaimed) or not (old and new) or any(each.verdict not in excused for each in diff.checkpoints)
        )
        comparisons.append(Comparison(name, baseline, candidate, diff, differs))
    return comparisons


def _recording(run: Path, build: BuildResult | None, intent: Intent) -> Recording | None:
    if build is None or build.recording is None:
        return None
    recording = store.load(run, build.recording)
    scenario = recording.scenario
    settings = scenario.diff if intent.changes is None else scenario.diff.model_copy(update={"changes": intent.changes})
    recording.scenario = scenario.model_copy(update={"mask": (*scenario.mask, *intent.mask), "diff": settings})
    return recording


def _scenario_diff(
    baseline: Recording | None,
    candidate: Recording | None,
    builds: tuple[BuildResult | None, BuildResult | None],
    draft: Path,
) -> tuple[Diff, bool]:
    """The diff, and whether it covers every frame and not just the checkpoints."""
    if not (baseline and candidate):
        notes = [
            f"The {side} could not be replayed: {build.error}" if build else f"The {side} run lacks this scenario."
            for side, build in zip(("baseline", "candidate"), builds, strict=True)
            if not (build and build.recording)
        ]
    elif obstacle := _obstacle(baseline, candidate):
        notes = [*capture_notes(baseline, candidate), f"Only checkpoints were compared, as {obstacle}."]
    else:
        return diff_recordings(baseline, candidate, draft), True
    old_failure, new_failure = (build.error if build else None for build in builds)
    checkpoints = diff_checkpoints(baseline, candidate, (old_failure, new_failure))
    same = "Same picture at every checkpoint." if checkpoints else notes[-1]
    return Diff(summary=words.summary((), checkpoints, same), checkpoints=checkpoints, notes=tuple(notes)), False


def _obstacle(baseline: Recording, candidate: Recording) -> str | None:
    """Why two recordings can't be compared frame by frame."""
    old, new = baseline.scenario, candidate.scenario
    if not (baseline.pictures and candidate.pictures):
        return "a run was made with --no-frames"
    if (old.viewport, old.context.device_scale_factor) != (new.viewport, new.context.device_scale_factor):
        return "the pictures are of different sizes"
    old_actions, new_actions = (
        [None if isinstance(a, Checkpoint) else a.model_dump() for a in s.actions] for s in (old, new)
    )
    return None if old_actions == new_actions else "the actions differ"


def _joined(comparisons: list[Comparison]) -> Diff:
    findings = tuple(replace(found, scenario=each.name) for each in comparisons for found in each.diff.findings)
    checkpoints = tuple(replace(point, scenario=each.name) for each in comparisons for point in each.diff.checkpoints)
    notes = tuple(f"{each.name}: {note}" for each in comparisons for note in each.diff.notes)
    if len(comparisons) == 1:
        return replace(comparisons[0].diff, findings=findings, checkpoints=checkpoints)
    differing = sum(each.differs or each.diff.differs for each in comparisons)
    summary = (
        f"{differing} of {len(comparisons)} scenarios differ." if differing else "Same pictures in every scenario."
    )
    return Diff(summary=summary, findings=findings, checkpoints=checkpoints, notes=notes)
