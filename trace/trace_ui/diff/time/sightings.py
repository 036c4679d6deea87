"""Judges two aligned timelines: pictures at rest pixel by pixel, and motion by whether it strays from the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Box, Mask, Plane, clusters, distance, grow, touching, union
from trace_ui.diff.pixels.pair import Difference
from trace_ui.diff.time.passages import Passage, passages
from trace_ui.diff.time.strays import Stray, dip, stray, surroundings
from trace_ui.diff.time.timeline import Path, Timeline, partners

# Motion next to a standing difference carries that difference along. It is news only if it strays much further.
_CARRIED = 2.0
_REARRANGED_MASS = 600
_REGION_TILES = 2
_SPIKE_STEPS = 3
_PLACE_GAP_TILES = 12
_MINOR = 0.4

Look = Callable[[range, range, Mask | None], tuple[int, int, list[Difference]]]
"""Given two runs of frames that each show one picture, and perhaps the tiles to keep to: the frames that were
compared, and their differences."""


@dataclass(frozen=True)
class Sighting:
    """A difference, with when it was seen. It becomes a finding once it is put into words."""

    difference: Difference
    from_ms: float
    to_ms: float
    baseline_frame: int
    candidate_frame: int
    standing: bool = False
    """It shows at rest."""
    instant: bool = False
    """Its amount was measured in one frame, and may be another in the rest."""
    lag_ms: float | None = None
    how: str = ""
    """For timing: what happens, such as "starts 200 ms later"."""


@dataclass
class Judge:
    before: Timeline
    after: Timeline
    path: Path
    look: Look
    tile: int
    origin: tuple[int, int] = (0, 0)
    """The tile at the top left of the thumbnails."""
    level: float = 6
    """By how much a tile of a moving picture may stray."""
    alike: float = -1
    """By how much the tiles of one picture may differ. Below 0, the timelines hold only frames that differ."""
    min_mass: float = 0
    """The least that counts as straying."""
    pins: Sequence[tuple[int, int]] = ()
    """Pairs of the path that are known to be at rest together."""
    in_order: bool = True
    """A recorder in real time may swap the frames of a motion."""

    def __post_init__(self) -> None:
        before, after, path = self.before, self.after, self.path
        self._partners = partners(path, 0), partners(path, 1)
        self.rests = self._rests()
        self.passages = passages(before, after, path, self.rests)
        self._standing: dict[tuple[int, int], list[Sighting]] = {}

    def at_rest(self) -> list[Sighting]:
        """Differences between pictures at rest. Each takes in the motion that leads to it and away from it."""
        arriving = {passage.steps[-1]: passage for passage in self.passages}
        leaving = {passage.steps[0]: passage for passage in self.passages}
        for step in self.rests:
            old, new, differences = self.look(self.before.frames(step[0]), self.after.frames(step[1]), None)
            start, end = self.shown_ms(step)
            if differences and step in arriving:
                start = self.shown_ms(self._last_apart(arriving[step].steps[:0:-1], differences))[0]
            if differences and step in leaving:
                end = self.shown_ms(self._last_apart(leaving[step].steps[:-1], differences))[1]
            if differences:
                self._standing[step] = [Sighting(each, start, end, old, new, standing=True) for each in differences]
        return [sighting for found in self._standing.values() for sighting in found]

    def _last_apart(self, steps: Path, differences: list[Difference]) -> tuple[int, int]:
        """Going on from a pair at rest, the last step before the sides look alike where they differed."""
        box = union(each.box for each in differences)
        tiles = Box(*(side // self.tile for side in box)).shifted(*(-side for side in self.origin)).grown(1).at
        for last, (old, new) in pairwise(steps):
            if (
                np.abs(self.before.thumbs[old][tiles].astype(int) - self.after.thumbs[new][tiles]).max(initial=0)
                <= self.alike
            ):
                return last
        return steps[-1]

    def is_rest(self, step: tuple[int, int]) -> bool:
        return step in self.rests

    def _rests(self) -> dict[tuple[int, int], None]:
        """The pairs at rest, in order. A pair that only links two better matches is left out: one side paused."""
        resting = [(old, new) for old, new in self.path if self.before.holds[old] and self.after.holds[new]]

        @cache
        def gap(step: tuple[int, int]) -> float:
            return cv2.norm(self.before.thumbs[step[0]], self.after.thumbs[step[1]], cv2.NORM_INF)

        def bettered(step: tuple[int, int], side: int) -> bool:
            for partner in self._partners[side][step[side]]:
                other = (partner, step[1]) if side else (step[0], partner)
                at_rest = (self.after, self.before)[side].holds[partner]
                if gap(other) < gap(step) if at_rest else gap(other) <= min(self.level, gap(step) / 2 - 1):
                    return True
            return False

        def is_link(step: tuple[int, int]) -> bool:
            if any(pin[0] == step[0] or pin[1] == step[1] for pin in self.pins):
                olds, news = self.before.frames(step[0]), self.after.frames(step[1])
                return bool(gap(step)) and max(olds.start, news.start) >= min(olds.stop, news.stop)
            return bool(gap(step)) and bettered(step, 0) and bettered(step, 1)

        return dict.fromkeys(step for step in resting if not is_link(step))

    def stands_beside(self, passage: Passage) -> bool:
        return passage.steps[0] in self._standing or passage.steps[-1] in self._standing

    def is_same_motion(self, passage: Passage) -> bool:
        """Whether both sides do the same thing in it. If only one shows or hides something, timing means nothing."""
        if not passage.mutual:
            return False
        way = self.swept(passage.steps)
        first, last = (
            {
                each.difference.label
                for each in self._standing.get(step, ())
                if each.difference.label in ("added", "removed")
                and each.difference.box.share_in(way.grown(16)) > 0.5
                and each.difference.box.area > 0.1 * way.area
            }
            for step in (passage.steps[0], passage.steps[-1])
        )
        return first == last

    def shown_ms(self, step: tuple[int, int]) -> tuple[float, float]:
        """When a pair is on screen, by the candidate's clock. A long shot is shared out among its partners."""
        old, new = step
        start, end = self.after.starts_ms[new : new + 2]
        mine = self._partners[1][new]
        offset = start - self.before.starts_ms[mine[0]]
        first, last = (self.before.starts_ms[old : old + 2] + offset).clip(start, end)
        return float(first), float(end if old == mine[-1] else last)

    def in_motion(self, passage: Passage, retimed: bool) -> list[Sighting]:
        """Pictures on the way that the other side has nothing like.

        When motions are `retimed`, one interrupts another at a different point. That gives new arrangements of the
        same things, so then only a flash, or something where the other side is still, counts.
        """
        strays = [
            each if each and each.mass > self.min_mass / 2 else None for each in map(self.strays_at, passage.steps)
        ]
        ends = [step for step in (passage.steps[0], passage.steps[-1]) if step in self._standing]
        gaps = [distance(self.before.thumbs[old], self.after.thumbs[new]) for old, new in ends]
        carried = max((float(gap[gap > self.level / 2].sum()) for gap in gaps), default=0.0)
        # What is carried along grows and fades with the motion. A flash comes and goes within a few steps.
        masses = np.pad([each.mass if each else 0 for each in strays], _SPIKE_STEPS, "edge")
        around = np.maximum(masses[: -2 * _SPIKE_STEPS], masses[2 * _SPIKE_STEPS :])
        found = []
        for _, group in groupby(zip(passage.steps, strays, around, strict=True), key=lambda item: item[1] is None):
            astray = [(step, each, beside) for step, each, beside in group if each]
            news = [(step, each) for step, each, _ in astray if each.mass > _CARRIED * carried]
            run = news or [(step, each) for step, each, beside in astray if each.mass > _REARRANGED_MASS + 3 * beside]
            if not run:
                continue
            start, end = self.shown_ms(run[0][0])[0], self.shown_ms(run[-1][0])[1]
            (old, new), worst = max(run, key=lambda item: item[1].mass)
            if worst.mass < self.min_mass:
                continue
            tiles = self._around(worst.tiles, old, new)
            old, new, differences = self.look(self.before.frames(old), self.after.frames(new), tiles)
            plain = worst.still_mass > self.min_mass or worst.mass > _REARRANGED_MASS + self.min_mass
            if retimed and not any(each.from_rest for _, each in run):
                plain = not (worst.tiles & self._shared_way(passage)).any()
            # The two frames are not of one instant, so what is left beside the main difference means nothing.
            main = max(differences, key=lambda each: each.box.area, default=None)
            # Stripes that scroll by make a place darker and lighter in turn.
            if main and worst.dips and main.label == "moved":
                continue
            if main and ((plain and news) or (main.gain and min(main.box.width, main.box.height) >= 3 * self.tile)):
                found.append(Sighting(main, start, end, old, new, instant=len(run) > 1))
        return found

    def _shared_way(self, passage: Passage) -> Mask:
        """The tiles of each motion that both sides have a part in."""
        old, new = (grow(spread > self.level / 2, _REGION_TILES) for spread in self._spreads(passage.steps))
        return touching(old | new, old & new)

    def _spreads(self, steps: Path) -> list[Plane]:
        runs = (
            timeline.thumbs[steps[0][side] : steps[-1][side] + 1]
            for side, timeline in enumerate((self.before, self.after))
        )
        return [distance(thumbs.max(axis=0), thumbs.min(axis=0)) for thumbs in runs]

    def _around(self, tiles: Mask, old: int, new: int) -> Mask:
        """All of each differing patch that has a stray tile in it."""
        differs = grow(
            (distance(self.before.thumbs[old], self.after.thumbs[new]) > self.level / 2) | tiles, _REGION_TILES
        )
        return touching(differs, tiles)

    def strays_at(self, step: tuple[int, int]) -> Stray | None:
        timelines = self.before, self.after
        found = []
        for side in (0, 1):
            own, other, shot = timelines[side], timelines[1 - side], step[side]
            mine = self._partners[side][shot]
            if own.holds[shot] and other.holds[mine.start : mine.stop].any():
                continue
            around = surroundings(own, other, shot, self._partners[side], self._partners[1 - side], self.in_order)
            found.append(stray(own.thumbs[shot], around, self.level) or dip(own, shot, around, self.level))
        return max(filter(None, found), key=lambda each: each.mass, default=None)

    def strength(self, steps: Path) -> int:
        """The most levels by which a tile changes on both sides."""
        return min(int(spread.max()) for spread in self._spreads(steps))

    def swept(self, steps: Path) -> Box:
        """The pixels in which either side's picture changes, less far and minor places such as a hovered button."""
        spread = np.maximum(*self._spreads(steps))
        places = clusters(spread > min(self.level, spread.max() // 2), _PLACE_GAP_TILES)
        weights = [int(spread[box.at][own].sum()) for box, own in places]
        major = [box for (box, _), weight in zip(places, weights, strict=True) if weight >= _MINOR * max(weights)]
        return (union(major) if major else Box.of(spread)).shifted(*self.origin).times(self.tile)
