"""The findings of a saved run or comparison, and the masked frames behind them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from trace_ui.diff.media.read_image import kind_of_image, read_images
from trace_ui.diff.model import Finding
from trace_ui.diff.pixels.arrays import Box, Picture, blanked
from trace_ui.diff.recordings.frames import Frames
from trace_ui.errors import TraceError
from trace_ui.geometry import Rect
from trace_ui.recording import store
from trace_ui.recording.model import frame_ms
from trace_ui.result import RESULT_FILE, BuildResult, ComparisonResult, Result, input_digest, load_result


class Sides(NamedTuple):
    pair: Callable[[int, int], tuple[Picture, Picture]]
    """Two frames of one size, with the masks painted out."""
    times_ms: tuple[Sequence[float], Sequence[float]]
    scale: float = 1
    """Pixels to a CSS pixel."""
    path: Sequence[tuple[int, int]] = ()
    """For videos, whose clocks have nothing in common: the aligned pairs of frames."""

    def frame_at(self, side: int, ms: float) -> int:
        return max(bisect_right(self.times_ms[side], ms + 0.01) - 1, 0)


def load_saved(folder: Path) -> Result | ComparisonResult:
    try:
        return msgspec.json.decode((folder / RESULT_FILE).read_bytes(), type=ComparisonResult)
    except (OSError, msgspec.DecodeError, RecursionError):
        result = load_result(folder)
    if not any(scenario.diff for scenario in result.scenarios):
        raise TraceError(f"The run in {folder} compared no frames. Run it again with --baseline, and with frames.")
    return result


def findings_of(saved: Result | ComparisonResult, folder: Path) -> Iterator[tuple[Finding, Sides]]:
    if isinstance(saved, Result):
        for scenario in saved.scenarios:
            if scenario.baseline and scenario.diff and scenario.diff.findings:
                sides = _recorded((folder, folder), (scenario.baseline, scenario.candidate), ())
                yield from ((replace(finding, scenario=scenario.name), sides) for finding in scenario.diff.findings)
    elif saved.diff.findings:
        yield from _compared(saved, folder)


def _compared(saved: ComparisonResult, folder: Path) -> Iterator[tuple[Finding, Sides]]:
    """A comparison keeps no frames of its own, so its inputs are read again."""
    if saved.inputs is None:
        raise TraceError(f"The comparison in {folder} does not say what it masked. Run `trace compare` again.")
    paths = Path(saved.before), Path(saved.after)
    for path, digest in zip(paths, saved.inputs.digests, strict=True):
        if not path.exists():
            raise TraceError(f"{folder} compared {path}, which is not here. Review it where `trace compare` ran.")
        if input_digest(path) != digest:
            raise TraceError(f"{path} has changed since {folder} was written. Run `trace compare` again.")
    findings, mask = saved.diff.findings, saved.inputs.mask
    if not paths[0].is_dir():
        sides = _footage(paths, [Box.covering(rect, 1) for rect in mask])
        sides = sides._replace(path=saved.diff.alignment.path if saved.diff.alignment else ())
        yield from ((finding, sides) for finding in findings)
        return
    olds, news = ({each.name: each.candidate for each in load_result(run).scenarios} for run in paths)
    folded = {name.casefold(): build for name, build in olds.items() if name not in news}
    for name, new in news.items():
        if own := [finding for finding in findings if finding.scenario == name]:
            sides = _recorded(paths, (olds.get(name) or folded[name.casefold()], new), mask)
            yield from ((finding, sides) for finding in own)


def _recorded(folders: Sequence[Path], builds: Sequence[BuildResult], mask: Sequence[Rect]) -> Sides:
    frames = Frames(*(store.load(folder, build.recording or "") for folder, build in zip(folders, builds, strict=True)))
    boxes = [Box.covering(rect, frames.scale).grown(round(2 * frames.scale)) for rect in mask]

    def pair(old: int, new: int) -> tuple[Picture, Picture]:
        before, after = frames.pair(old, new)
        return blanked(before, boxes), blanked(after, boxes)

    olds, news = ([frame_ms(frame) for frame in range(len(names))] for names in frames.names)
    return Sides(pair, (olds, news), frames.scale)


def _footage(paths: Sequence[Path], masks: Sequence[Box]) -> Sides:
    if kind_of_image(paths[0]) == "still":
        pictures = [still.picture for still in read_images(*paths)]
        size = np.max([picture.shape for picture in pictures], axis=0)
        before, after = (
            blanked(np.pad(picture, [(0, more) for more in size - picture.shape], constant_values=128), masks)
            for picture in pictures
        )
        return Sides(lambda _old, _new: (before, after), ([0], [0]))
    from trace_ui.diff.media.video import open_videos

    olds, news = open_videos(paths, masks)
    return Sides(lambda old, new: (olds.picture(old), news.picture(new)), (olds.times_ms, news.times_ms))
