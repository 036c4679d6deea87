"""The pictures of two recordings, paired by what the user had done, and decoded only when asked for."""

import io
from bisect import bisect_left
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, lru_cache, partial

import cv2
from PIL import Image

from trace_ui.diff.pixels.arrays import Box, Picture, blanked
from trace_ui.diff.recordings import png
from trace_ui.errors import TraceError
from trace_ui.geometry import Rect
from trace_ui.recording import store
from trace_ui.recording.model import Element, Recording
from trace_ui.recording.rest import is_input

Step = tuple[int, int]
_STEPS_AHEAD = 3
_DECODED_KEPT = 4 * _STEPS_AHEAD + 2
_CANVAS_GREY = (128, 128, 128)


class Frames:
    def __init__(self, baseline: Recording, candidate: Recording) -> None:
        if baseline.pictures is None or candidate.pictures is None:
            raise TraceError("This run has no frames. Run it again without --no-frames.")
        self.recordings = baseline, candidate
        self.names = baseline.pictures, candidate.pictures
        self.picture = lru_cache(_DECODED_KEPT)(self._decode)
        self._layout = lru_cache(_DECODED_KEPT)(lambda side, name: store.read_layout(self.recordings[side], name))

    @cached_property
    def steps(self) -> list[Step]:
        """Frames that are equally long after the same action. A side that is ready first waits on its last frame."""
        baseline, candidate = self.recordings
        marks = [(0, 0)]
        for old, new in zip(baseline.actions, candidate.actions, strict=False):
            if old.problem or new.problem:
                # From here on the user did different things, so the pictures say nothing about the builds.
                marks.append((old.frame, new.frame))
                break
            marks += [(old.frame, new.frame), (old.end_frame, new.end_frame)]
        else:
            marks.append((len(self.names[0]), len(self.names[1])))
        steps = [(0, 0)]
        for mark in marks:
            old_end, new_end = (min(frame, len(names) - 1) for frame, names in zip(mark, self.names, strict=True))
            while (here := steps[-1])[0] < old_end or here[1] < new_end:
                steps.append((here[0] + (here[0] < old_end), here[1] + (here[1] < new_end)))
        return steps

    @cached_property
    def inputs(self) -> list[int]:
        """For each input, the index of the last step that cannot show it."""
        frames = [each.frame + 1 for each in self.recordings[1].actions if is_input(each)]
        return [bisect_left(self.steps, frame, key=lambda step: step[1]) - 1 for frame in frames]

    def ahead(self, indexes: range) -> Iterator[int]:
        """The same indexes into `steps`, while other threads decode the pictures of the next few."""
        wanted = [list(enumerate(self.key(self.steps[index]))) for index in indexes]
        decoding: dict[tuple[int, str], Future[Picture]] = {}
        _ = self.canvas
        with ThreadPoolExecutor(2) as pool:
            for at, index in enumerate(indexes):
                soon = [each for step in wanted[at : at + _STEPS_AHEAD] for each in step]
                decoding = {
                    each: decoding.get(each) or pool.submit(self.picture, *each) for each in dict.fromkeys(soon)
                }
                for each in wanted[at]:
                    decoding[each].result()
                yield index

    def key(self, step: Step) -> tuple[str, str]:
        return self.names[0][step[0]], self.names[1][step[1]]

    def ends_moving(self, side: int, last_frames: int) -> bool:
        recording = self.recordings[side]
        frames = range(len(self.names[side]))[-last_frames:]
        return not all(store.same_picture(recording, frame, recording, -1) for frame in frames)

    def size(self, side: int, frame: int) -> tuple[int, int]:
        """In device pixels."""
        try:
            with Image.open(io.BytesIO(store.read(self.recordings[side], self.names[side][frame]))) as image:
                return image.size
        except OSError as error:
            path = f"{self.names[side][frame]} in {self.recordings[side].folder}"
            raise TraceError(f"The picture {path} is damaged. Run the scenario again.") from error

    @cached_property
    def scale(self) -> float:
        """Device pixels to a CSS pixel, in the candidate."""
        return round(self.size(1, 0)[0] / self.recordings[1].samples[0].width, 2)

    @cached_property
    def canvas(self) -> tuple[int, int]:
        """A size that holds every picture, as the viewport may change."""
        sizes = [
            self.size(side, frame)
            for side, recording in enumerate(self.recordings)
            for frame in {(each.width, each.height): at for at, each in enumerate(recording.samples)}.values()
        ]
        return max(width for width, _ in sizes), max(height for _, height in sizes)

    def _decode(self, side: int, name: str) -> Picture:
        picture = png.decode(name, partial(store.read, self.recordings[side]))
        (width, height), (rows, columns) = self.canvas, picture.shape[:2]
        if (columns, rows) == (width, height):
            return picture
        below, beside = max(height - rows, 0), max(width - columns, 0)
        return cv2.copyMakeBorder(
            picture[:height, :width], 0, below, 0, beside, cv2.BORDER_CONSTANT, value=_CANVAS_GREY
        )

    def masks(self, step: Step) -> tuple[Box, ...]:
        """Where either side has something masked, so that a masked thing may also move or grow."""
        rects: list[Rect] = []
        for recording, frame in zip(self.recordings, step, strict=True):
            for mask in recording.scenario.mask:
                if isinstance(mask, str):
                    rects += [each.shown for each in recording.samples[frame].targets.get(mask, ()) if each.shown]
                else:
                    rects.append(Rect(mask.x, mask.y, mask.width, mask.height))
        # Glyphs and smoothed edges reach a little past their box.
        return tuple(Box.covering(rect, self.scale).grown(round(2 * self.scale)) for rect in dict.fromkeys(rects))

    def pair(self, old: int, new: int) -> tuple[Picture, Picture]:
        masks, names = self.masks((old, new)), self.key((old, new))
        return blanked(self.picture(0, names[0]), masks), blanked(self.picture(1, names[1]), masks)

    @cached_property
    def _layout_frames(self) -> list[dict[str, int]]:
        return [
            {names[frame]: frame for frame in recording.layouts}
            for recording, names in zip(self.recordings, self.names, strict=True)
        ]

    def has_layout(self, side: int, frame: int) -> bool:
        return self.names[side][frame] in self._layout_frames[side]

    def layout(self, side: int, frame: int) -> list[Element] | None:
        """The layout that was taken of this frame's picture, if any."""
        layouts = self.recordings[side].layouts
        at = frame if frame in layouts else self._layout_frames[side].get(self.names[side][frame])
        return None if at is None else self._layout(side, layouts[at])
