"""Cuts two recordings into clips: the places and stretches of time in which they differ.

Each clip is aligned and judged alone, so that a late menu doesn't disturb the verdict on a recoloured header, and an
endless spinner doesn't keep the rest of the page from being at rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Box, Mask, Picture, bounds, clusters, differing_box, grow
from trace_ui.diff.recordings.frames import Frames
from trace_ui.diff.time.timeline import Timeline, thumbnail, tile_px
from trace_ui.recording.model import FRAME_MS

HOLD_MS = 3.5 * FRAME_MS
_GAP_TILES = 6
_GAP_STEPS = 3
_SAMPLED_STEPS = 8
_ENDLESS_STEPS = 54


class Tiles(NamedTuple):
    box: Box
    mask: Mask
    """Within the box."""

    def touches(self, area: Mask) -> bool:
        return bool((area[self.box.at] & self.mask).any())


@dataclass(frozen=True)
class Clip:
    before: Timeline
    after: Timeline
    """Their frames are indexes into `Frames.steps`."""
    area: Mask
    """Over all tiles."""
    box: Box
    differing: range
    """The steps from the first that differs to the last."""
    equal: frozenset[int]
    """The steps among those that don't."""

    def differs_at(self, index: int) -> bool:
        return index in self.differing and index not in self.equal


class ClipCutter:
    def __init__(self, frames: Frames) -> None:
        self.frames, self.steps = frames, frames.steps
        self.tile = tile_px(*frames.canvas)
        self._shape = tuple(-(-side // self.tile) for side in frames.canvas[::-1])
        self._moving_on: dict[int, Mask] = {}
        self._thumbs: dict[str, Picture] = {}
        self._between: dict[tuple[object, ...], Tiles] = {}

    def clips(self) -> Iterator[Clip]:
        unequal = [index for index, step in enumerate(self.steps) if len(set(self.frames.key(step))) > 1]
        for episode in _runs(unequal):
            differences = {
                index: self._scan(index) for index in self.frames.ahead(_with_ends(episode, len(self.steps)))
            }
            everywhere = np.zeros(self._shape, np.bool_)
            for tiles in differences.values():
                everywhere[tiles.box.at] |= tiles.mask
            # Places that differ for just as long are one clip: they may be where a thing was and where it went.
            areas: dict[range, Mask] = {}
            for box, own in clusters(everywhere, _GAP_TILES):
                place = np.zeros_like(everywhere)
                place[box.at] = own
                for run in _runs([index for index in episode if differences[index].touches(place)]):
                    area = areas.setdefault(run, np.zeros_like(everywhere))
                    for index in run:
                        tiles = differences[index]
                        area[tiles.box.at] |= tiles.mask & place[tiles.box.at]
            for run, area in areas.items():
                yield self._clip(run, area, frozenset(at for at in run if not differences[at].touches(area)))
            self._thumbs.clear()
            self._between.clear()

    def _scan(self, index: int) -> Tiles:
        """Note all that is needed of a step while its pictures are decoded. Returns where they differ."""
        step = self.steps[index]
        names = self.frames.key(step)
        for side, name in enumerate(names):
            earlier = self.frames.key(self.steps[index - 1])[side] if index else None
            changed = self._change(side, index).box if earlier in self._thumbs else None
            if name in self._thumbs:
                continue
            picture = self.frames.picture(side, name)
            if earlier and changed:
                self._thumbs[name] = self._thumbs[earlier].copy()
                if changed.area:
                    self._thumbs[name][changed.at] = thumbnail(picture[changed.times(self.tile).at], self.tile)
            else:
                self._thumbs[name] = thumbnail(picture, self.tile)
        key = (*names, *self.frames.masks(step))
        if key not in self._between:
            self._between[key] = self._differing(*self.frames.pair(*step))
        box, mask = self._between[key]
        for side in (0, 1):
            if index and step[side] == self.steps[index - 1][side] == len(self.frames.names[side]) - 1:
                mask = mask & ~self._endless(side)[box.at]
        return Tiles(box, mask)

    def _endless(self, side: int) -> Mask:
        """Where a recording that has ended was moving both then and well before. That would have moved on."""
        if side not in self._moving_on:
            names = self.frames.names[side]
            early = max(len(names) - _ENDLESS_STEPS, 0)
            self._moving_on[side] = np.ones(self._shape, np.bool_)
            for window in (names[-_SAMPLED_STEPS:], names[early : early + _SAMPLED_STEPS]):
                moving = np.zeros(self._shape, np.bool_)
                for one, other in pairwise(window if self._moving_on[side].any() else ()):
                    box, mask = self._tiles_between(side, one, other)
                    moving[box.at] |= mask
                self._moving_on[side] &= grow(moving, _GAP_TILES)
        return self._moving_on[side]

    def _change(self, side: int, index: int) -> Tiles:
        """Where one side's picture changes on the way to this step."""
        return self._tiles_between(side, *(self.frames.key(self.steps[at])[side] for at in (index - 1, index)))

    def _tiles_between(self, side: int, one: str, other: str) -> Tiles:
        if one == other:
            return Tiles(Box(0, 0, 0, 0), np.zeros((0, 0), np.bool_))
        if (one, other) not in self._between:
            self._between[one, other] = self._differing(
                self.frames.picture(side, one), self.frames.picture(side, other)
            )
        return self._between[one, other]

    def _differing(self, one: Picture, other: Picture) -> Tiles:
        pixels, tile = differing_box(one, other), self.tile
        if not pixels.area:
            return Tiles(pixels, np.zeros((0, 0), np.bool_))
        box = Box(pixels.left // tile, pixels.top // tile, -(-pixels.right // tile), -(-pixels.bottom // tile))
        apart = cv2.absdiff(one[box.times(tile).at], other[box.times(tile).at])
        if (below := -apart.shape[0] % tile) + (beside := -apart.shape[1] % tile):
            apart = cv2.copyMakeBorder(apart, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        rows = apart.reshape(box.height, tile, -1).max(axis=1)
        # Several channels at a time, as one wide number.
        return Tiles(box, rows.view(np.uint32).reshape(box.height, box.width, -1).any(axis=2))

    def _clip(self, differing: range, area: Mask, equal: frozenset[int]) -> Clip:
        span = _with_ends(differing, len(self.steps))
        box = bounds(area).grown(1).within(Box.of(area))
        return Clip(self._timeline(0, span, area, box), self._timeline(1, span, area, box), area, box, differing, equal)

    def _timeline(self, side: int, span: range, area: Mask, box: Box) -> Timeline:
        firsts = [span[0], *(index for index in span[1:] if self._change(side, index).touches(area))]
        thumbs = np.stack([self._thumbs[self.frames.key(self.steps[index])[side]][box.at] for index in firsts])
        outside = ~grow(area, 1)[box.at]
        thumbs[:, outside] = self._thumbs[self.frames.key(self.steps[span[0]])[0]][box.at][outside]
        starts_ms = np.array([*firsts, span.stop]) * FRAME_MS
        # A recording begins and ends at rest, however briefly it shows it.
        rests = [shot for shot, index in ((0, 0), (-1, len(self.steps) - 1)) if index in span]
        return Timeline(np.array([*firsts, span.stop]), starts_ms, thumbs, HOLD_MS, tuple(rests))


def _runs(indexes: list[int]) -> Iterator[range]:
    """Runs of nearly consecutive numbers. Two motions that cross are alike for a moment."""
    breaks = np.cumsum(np.diff(indexes, prepend=indexes[:1]) > _GAP_STEPS)
    for _, group in groupby(zip(breaks, indexes, strict=True), key=lambda item: item[0]):
        run = [index for _, index in group]
        yield range(run[0], run[-1] + 1)


def _with_ends(run: range, total: int) -> range:
    return range(max(run.start - 1, 0), min(run.stop + 1, total))
