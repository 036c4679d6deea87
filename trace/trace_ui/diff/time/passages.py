"""How the timing of two sides differs on the way from one picture at rest to the next."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.diff.time.timeline import Path, Timeline

_MIN_RUN_STEPS = 4
_BRISK_SHARE = 0.2
_PAUSE_SHARE = 0.6


class Pace(NamedTuple):
    steps: Path
    ratio: float
    """How many times as long the candidate takes over these steps."""
    lost_ms: float


@dataclass(frozen=True)
class Passage:
    """A stretch of the path between two pairs of pictures at rest, both included."""

    before: Timeline
    after: Timeline
    steps: Path

    @property
    def mutual(self) -> bool:
        """Whether the picture changes on both sides."""
        return all(last > first for first, last in zip(self.steps[0], self.steps[-1], strict=True))

    def span_ms(self, side: int) -> tuple[float, float]:
        """When one side's picture first and last changes."""
        starts = (self.before, self.after)[side].starts_ms
        return float(starts[self.steps[0][side] + 1]), float(starts[self.steps[-1][side]])

    def length_ms(self, side: int) -> float:
        start, end = self.span_ms(side)
        return end - start

    @property
    def start_lag_ms(self) -> float:
        return self.span_ms(1)[0] - self.span_ms(0)[0]

    @property
    def end_lag_ms(self) -> float:
        return self.span_ms(1)[1] - self.span_ms(0)[1]

    @property
    def anchors(self) -> Path:
        """The steps at which both sides go on to a new picture."""
        return [step for last, step in pairwise(self.steps) if step[0] > last[0] and step[1] > last[1]]

    @property
    def lags_ms(self) -> list[float]:
        return [float(self.after.starts_ms[new] - self.before.starts_ms[old]) for old, new in self.anchors]

    @property
    def widest_lag_ms(self) -> float:
        return max(self.lags_ms, key=abs, default=0.0)

    def paces(self) -> list[Pace]:
        """The slope of the path in each unbroken run of brisk motion."""
        timelines, brisk = (self.before, self.after), (self._brisk(0), self._brisk(1))
        runs: list[Path] = [[]]
        for step in self.steps:
            if step[0] not in brisk[0] or step[1] not in brisk[1]:
                continue
            last = runs[-1][-1] if runs[-1] else step
            if any(
                timeline.starts_ms[step[side]] - timeline.starts_ms[last[side]] > _PAUSE_SHARE * timeline.hold_ms
                for side, timeline in enumerate(timelines)
            ):
                runs.append([])
            runs[-1].append(step)
        return [pace for run in runs if len(run) >= _MIN_RUN_STEPS and (pace := self._pace(run))]

    def _pace(self, run: Path) -> Pace | None:
        olds, news = (np.array(shots) for shots in zip(*run, strict=True))
        if min(np.ptp(olds), np.ptp(news)) < 2:
            return None
        old_ms, new_ms = self.before.starts_ms[olds], self.after.starts_ms[news]
        ratio = float(new_ms.std() / old_ms.std())
        # A stall or a late input loses all its time at one picture. A slower motion loses some at many.
        lags = new_ms - old_ms
        _, firsts = np.unique(olds if ratio > 1 else news, return_index=True)
        losses = np.diff(np.append(lags[firsts], lags[-1])) * np.sign(ratio - 1)
        if losses.max() > 0.67 * losses.sum():
            return None
        return Pace(run, ratio, float((ratio - 1) * np.ptp(old_ms)))

    def stretch(self, run: Path) -> float:
        """Like a pace's ratio, but from each side's own bursts of change, whatever their pictures.

        The path pairs like pictures, so it slopes too where a motion takes as long but goes further.
        """
        spreads = []
        for side, timeline in enumerate((self.before, self.after)):
            changes, first, last = self._brisk(side), run[0][side], run[-1][side]
            while first - 1 in changes and not timeline.holds[first - 1]:
                first -= 1
            while last + 1 in changes and not timeline.holds[last]:
                last += 1
            shots = [shot for shot in range(first, last + 1) if shot in changes]
            times_ms, weights = timeline.starts_ms[shots], [changes[shot] for shot in shots]
            middle_ms = np.average(times_ms, weights=weights)
            spreads.append(np.sqrt(np.average((times_ms - middle_ms) ** 2, weights=weights)))
        return float(spreads[1] / spreads[0])

    def _brisk(self, side: int) -> dict[int, float]:
        """The shots that came briskly, each with its change. The slow tail of an easing says little about time."""
        thumbs = (self.before, self.after)[side].thumbs
        shots = range(self.steps[0][side] + 1, self.steps[-1][side] + 1)
        changes = [cv2.norm(thumbs[shot], thumbs[shot - 1], cv2.NORM_L2) for shot in shots]
        floor = _BRISK_SHARE * np.quantile(changes, 0.8)
        return {shot: change for shot, change in zip(shots, changes, strict=True) if change >= floor}


def passages(before: Timeline, after: Timeline, path: Path, rests: Container[tuple[int, int]]) -> list[Passage]:
    stops = [index for index, step in enumerate(path) if step in rests or index in (0, len(path) - 1)]
    return [Passage(before, after, path[first : last + 1]) for first, last in pairwise(stops)]
