"""A screen recording, decoded once into a timeline."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from trace_ui.diff.media.read_video import video_frames
from trace_ui.diff.media.recorder_noise import same_shot
from trace_ui.diff.pixels.arrays import Box, Picture, blanked
from trace_ui.diff.time.timeline import Timeline, thumbnail, tile_px
from trace_ui.errors import TraceError

HOLD_MS = 190
_KEPT_BYTES = 256 * 2**20
_MOVING_SHARE = 0.25


class Video:
    """Keeps a thumbnail of each shot, and whole frames up to a budget. Others are decoded again when asked for."""

    def __init__(self, path: Path, masks: Sequence[Box], size: tuple[int, int], stop: Event) -> None:
        """Frames are scaled to the size. Decoding gives up once `stop` is set."""
        self.size, self.tile = size, tile_px(*size)
        self.path, self.masks, self.own_size = path, masks, _size(path)
        self.times_ms: list[float] = []
        self._converter, self._thumb_converter = VideoReformatter(), VideoReformatter()
        self._kept: dict[int, VideoFrame] = {}
        self._cursor: Iterator[tuple[int, tuple[float, VideoFrame]]] = iter(())
        self._cursor_at = -1
        self._latest: tuple[Picture, Picture] | None = None
        self._firsts: list[int] = []
        self._thumbs: list[Picture] = []
        last, first_thumb = None, np.empty(0)
        for number, (time_ms, frame) in enumerate(video_frames(path)):
            if stop.is_set():
                return
            thumb = self._thumbnail(frame)
            if last is None or not same_shot(thumb, first_thumb):
                self._keep(number - 1, last, time_ms)
                self._firsts.append(number)
                self._thumbs.append(thumb)
                first_thumb = thumb
            # A shot is known by its last frame, which the codec has had the longest to sharpen.
            self._thumbs[-1], last = thumb, frame
            self.times_ms.append(time_ms)
        self._keep(len(self.times_ms) - 1, last, math.inf)

    def _keep(self, number: int, frame: VideoFrame | None, until_ms: float) -> None:
        """Every picture at rest will be asked for, and few of the others, so those get only part of the budget."""
        if frame is not None:
            share = 1 if until_ms - self.times_ms[self._firsts[-1]] >= HOLD_MS else _MOVING_SHARE
            if len(self._kept) * sum(plane.buffer_size for plane in frame.planes) < share * _KEPT_BYTES:
                self._kept[number] = frame

    def _thumbnail(self, frame: VideoFrame) -> Picture:
        width, height = (-(-side // self.tile) for side in self.size)
        plain = frame.format.name == "yuv420p" and (frame.width, frame.height) == self.size
        if not plain or self.masks:
            return thumbnail(self._converted(frame), self.tile)
        # Shrinking the planes before the change of colour space costs a fraction of doing it after.
        planes = np.empty((3, height, width), np.uint8)
        for index, plane in enumerate(frame.planes):
            rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[
                : plane.height, : plane.width
            ]
            planes[index] = thumbnail(rows, self.tile // 2 if index else self.tile)
        if self._latest and cv2.norm(planes.ravel(), self._latest[0].ravel(), cv2.NORM_INF) <= 1:
            return self._latest[1]
        small = VideoFrame.from_ndarray(planes, format="yuv444p")
        small.colorspace, small.color_range = frame.colorspace, frame.color_range
        self._latest = planes, self._thumb_converter.reformat(small, format="bgr24", threads=1).to_ndarray().copy()
        return self._latest[1]

    def _converted(self, frame: VideoFrame) -> Picture:
        converted = self._converter.reformat(frame, *self.size, format="bgr24", threads=1)
        return blanked(np.ascontiguousarray(converted.to_ndarray()), self.masks)

    def picture(self, number: int) -> Picture:
        """Quickest for the last frame of a shot, or for frames asked for in order."""
        if number in self._kept:
            return self._converted(self._kept[number])
        if not 0 <= self._cursor_at < number:
            self._cursor = enumerate(video_frames(self.path))
        self._cursor_at = number
        return self._converted(next(frame for at, (_, frame) in self._cursor if at == number))

    def pictures(self) -> Iterator[Picture]:
        return (self._converted(frame) for _, frame in video_frames(self.path))

    def timeline(self) -> Timeline:
        times = self.times_ms
        firsts = self._firsts
        # At a low frame rate, every moment of a motion lasts long.
        hold_ms = max(HOLD_MS, 2.5 * float(np.quantile(np.diff(times), 0.25))) if len(times) > 8 else HOLD_MS
        # The last picture stays on screen, so it counts as at rest if it lasted more than a moment.
        end_ms = times[-1] + (hold_ms if len(times) - firsts[-1] > 1 or self._ends_still(firsts, hold_ms) else 1)
        starts_ms = np.array([*(times[first] for first in firsts), end_ms])
        return Timeline(np.array([*firsts, len(times)]), starts_ms, np.stack(self._thumbs), hold_ms)

    def _ends_still(self, firsts: list[int], hold_ms: float) -> bool:
        """Whether the last frame follows a picture at rest, so that it is no moment of a motion that was cut off."""
        return len(firsts) == 1 or self.times_ms[firsts[-1]] - self.times_ms[firsts[-2]] >= hold_ms


def _size(path: Path) -> tuple[int, int]:
    _, frame = next(video_frames(path))
    return frame.width, frame.height


def open_videos(paths: Sequence[Path], masks: Sequence[Box] = ()) -> list[Video]:
    """Decoded side by side, all at the size of the first."""
    (width, height), *others = map(_size, paths)
    for path, (own_width, own_height) in zip(paths[1:], others, strict=True):
        if abs(own_width / own_height * height / width - 1) > 0.01:
            raise TraceError(
                f"{path} is {own_width} x {own_height} px and {paths[0]} is {width} x {height}, which is another shape."
                " Record both with the same viewport."
            )
    stop = Event()
    with ThreadPoolExecutor(2) as pool:
        try:
            return list(pool.map(lambda path: Video(path, masks, (width, height), stop), paths))
        finally:
            stop.set()
