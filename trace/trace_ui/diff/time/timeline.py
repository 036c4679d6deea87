"""One side of a comparison in time: its distinct pictures, in order, as thumbnails."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from trace_ui.diff.pixels.arrays import Mask, Picture, Plane

Path = list[tuple[int, int]]
"""Pairs of a baseline shot and a candidate shot, in order, covering every shot of both."""


def tile_px(width: int, height: int) -> int:
    """The side of the square that one pixel of a thumbnail stands for: 8 for 960 x 600."""
    return 2 ** max(round(np.log2(np.sqrt(width * height) / 95)), 2)


def thumbnail(picture: Picture, tile: int) -> Picture:
    """Halving again and again is several times quicker than one big reduction."""
    height, width = picture.shape[:2]
    if height % tile or width % tile:
        picture = cv2.copyMakeBorder(picture, 0, -height % tile, 0, -width % tile, cv2.BORDER_REPLICATE)
    for _ in range(tile.bit_length() - 1):
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_LINEAR)
    return picture


def pixels_of(tiles: Mask, tile: int, width: int, height: int) -> Mask:
    large = cv2.resize(tiles.view(np.uint8), None, fx=tile, fy=tile, interpolation=cv2.INTER_NEAREST)
    return large[:height, :width].view(np.bool_)


@dataclass(frozen=True)
class Timeline:
    """A shot is a run of frames that show one picture."""

    firsts: NDArray[Any]
    """The first frame of each shot, and then the number after the last frame."""
    starts_ms: Plane
    """When each shot begins, and then when the last one ends."""
    thumbs: Picture
    hold_ms: float
    """A shot that lasts this long is a picture at rest, not a moment of some motion."""
    rests: tuple[int, ...] = ()
    """Shots that are at rest however short."""
    stalls: tuple[int, ...] = ()
    """Shots that are not at rest however long."""

    def __len__(self) -> int:
        return len(self.thumbs)

    def frames(self, shot: int) -> range:
        return range(int(self.firsts[shot]), int(self.firsts[shot + 1]))

    def shot_at(self, frame: int) -> int:
        return min(max(int(np.searchsorted(self.firsts, frame, "right")) - 1, 0), len(self) - 1)

    def part(self, first: int, last: int) -> "Timeline":
        """From one shot to another, both included."""
        shots, bounds = slice(first, last + 1), slice(first, last + 2)
        rests, stalls = (tuple(np.flatnonzero(mask).tolist()) for mask in (self.holds[shots], ~self.holds[shots]))
        return Timeline(self.firsts[bounds], self.starts_ms[bounds], self.thumbs[shots], self.hold_ms, rests, stalls)

    @cached_property
    def lengths_ms(self) -> Plane:
        return np.diff(self.starts_ms)

    @cached_property
    def holds(self) -> Mask:
        holds: Mask = self.lengths_ms >= self.hold_ms
        holds[list(self.rests)] = True
        holds[list(self.stalls)] = False
        return holds


def partners(path: Path, side: int) -> list[range]:
    """For each shot of one side (0 is the baseline), the shots of the other that it is paired with."""
    found: dict[int, range] = {}
    for step in path:
        shot, other = step[side], step[1 - side]
        found[shot] = range(found[shot].start if shot in found else other, other + 1)
    return list(found.values())


def frame_path(before: Timeline, after: Timeline, path: Path, start: tuple[int, int] = (0, 0)) -> list[tuple[int, int]]:
    """A path over shots as one over frames, from `start`, that never skips a frame or goes back."""
    frames = [start]

    def go(old: int, new: int) -> None:
        while (here := frames[-1])[0] < old or here[1] < new:
            frames.append((here[0] + (here[0] < old), here[1] + (here[1] < new)))

    for old, new in path:
        olds, news = before.frames(old), after.frames(new)
        go(olds[0], news[0])
        # A long shot keeps pace with each of its partners in turn.
        here = frames[-1]
        shared = min(olds[-1] - here[0], news[-1] - here[1])
        go(here[0] + shared, here[1] + shared)
        if old + 1 == len(before) and new + 1 == len(after):
            go(olds[-1], news[-1])
    return frames
