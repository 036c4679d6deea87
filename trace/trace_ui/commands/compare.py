"""`trace compare`: two images, two videos or two run folders, and the report on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from trace_ui.diff.intent import ActionLog, Intent
from trace_ui.diff.media.compare_images import diff_images
from trace_ui.diff.media.read_image import kind_of_image, read_images
from trace_ui.diff.model import Diff
from trace_ui.diff.pixels.arrays import Box
from trace_ui.errors import TraceError
from trace_ui.geometry import Rect
from trace_ui.report.html.comparison import Comparison, Footage, write_comparison
from trace_ui.report.run_comparison import compare_runs, joined
from trace_ui.result import RESULT_FILE, ComparisonResult, Inputs, input_digest, save_result
from trace_ui.runner.output_folder import output_folder
from trace_ui.scenario.files.jsonfile import read_json

Kind = Literal["an image", "a video", "a run folder"]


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
            comparisons = compare_runs(job.before, job.after, intent, draft)
            diff = joined(comparisons)
        else:
            comparisons = [(_images if kind == "an image" else _videos)(job, intent, draft)]
            diff = comparisons[0].diff
        inputs = Inputs((input_digest(job.before), input_digest(job.after)), _mask(intent))
        save_result(ComparisonResult(before=str(job.before), after=str(job.after), diff=diff, inputs=inputs), draft)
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


def _mask(intent: Intent) -> tuple[Rect, ...]:
    return tuple(Rect(each.x, each.y, each.width, each.height) for each in intent.mask)


def _boxes(intent: Intent) -> list[Box]:
    return [Box.covering(rect, 1) for rect in _mask(intent)]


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
            sorted(read_json(path).parse(ActionLog).root, key=lambda each: each.at_ms) for path in job.logs if path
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
