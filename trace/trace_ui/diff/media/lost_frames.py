"""Puts back the end of a motion that a recorder lost.

Chromium's screencast drops and swaps frames, and sends no new one until something is painted. If that befalls the last
frame of a motion, the video rests short of the goal, and jumps there at the next paint.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Mask, Picture, count, distance, grey, grow, keeping_to
from trace_ui.diff.pixels.pair import differing, soften
from trace_ui.diff.time.timeline import Path, Timeline, partners

Sides = tuple[Picture, Picture]

_SLACK_MS = 125
_LAST_SHOTS = 2
_MOVING_LEVELS = 4
_MARGIN_PX = 12
_MOST = 0.6


def rests_among_stalls(before: Timeline, after: Timeline, path: Path) -> tuple[Timeline, Timeline] | None:
    """Both timelines, less the stalls that last as long as the other side rests there. None if there are none such."""

    def is_rest(own: Timeline, other: Timeline, shot: int, paired: range) -> bool:
        near = slice(max(paired.start - _LAST_SHOTS, 0), paired.stop + _LAST_SHOTS)
        return bool((other.holds[near] & (np.abs(other.lengths_ms[near] - own.lengths_ms[shot]) <= _SLACK_MS)).any())

    old, new = (
        replace(own, stalls=tuple(shot for shot in own.stalls if not is_rest(own, other, shot, pairs[shot])))
        for own, other, pairs in ((before, after, partners(path, 0)), (after, before, partners(path, 1)))
    )
    return None if (old.stalls, new.stalls) == (before.stalls, after.stalls) else (old, new)


def just_moved(timeline: Timeline, shot: int) -> Mask:
    """The tiles in which a motion of several frames ended at this shot."""
    if shot < _LAST_SHOTS or timeline.holds[shot - 1]:
        return np.zeros(timeline.thumbs.shape[1:3], np.bool_)
    thumbs = timeline.thumbs[shot - _LAST_SHOTS : shot + 1]
    return grow(distance(thumbs.max(axis=0), thumbs.min(axis=0)) > _MOVING_LEVELS, 2)


def caught_up(rests: Sides, nexts: Sides, moved: Mask, noise: int) -> Sides | None:
    """Both pictures at rest as they should have been, or None if they are.

    That is so where they differ in what has just moved, and a mere shift at the next paint makes them agree.
    """
    differs = _unlike(*rests, noise)
    near, suspect = grow(differs, _MARGIN_PX), differs & moved
    if count(suspect & ~_unlike(*nexts, noise)) <= _MOST * count(suspect):
        return None
    olds, news = (list(_endings(rest, then, suspect, noise)) for rest, then in zip(rests, nexts, strict=True))
    choices = [
        (old, keeping_to(near & old_known & new_known, old, new))
        for (old, old_known), (new, new_known) in product(olds, news)
        if old is nexts[0] or new is nexts[1]
    ]
    return min(choices, key=lambda sides: count(_unlike(sides[0], sides[1], noise)), default=None)


def _endings(rest: Picture, then: Picture, suspect: Mask, noise: int) -> Iterator[tuple[Picture, Mask]]:
    """What one side's picture at rest may truly be, and where that is known."""
    jumped = _unlike(rest, then, noise)
    if count(suspect & ~jumped) > _MOST * count(suspect):
        yield rest, np.ones_like(suspect)
    near = grow(suspect, 4)
    (dx, dy), _ = cv2.phaseCorrelate(*(cv2.Laplacian(grey(soften(p, noise)), cv2.CV_32F) * near for p in (rest, then)))
    # What the shift does not account for has come into view, or is the start of the next motion.
    unknown = jumped & _unlike(cv2.warpAffine(rest, np.array([[1, 0, dx], [0, 1, dy]]), near.shape[::-1]), then, noise)
    if count(suspect & jumped & ~unknown) > _MOST * count(suspect & jumped):
        yield then, ~grow(unknown, _MARGIN_PX)


def _unlike(one: Picture, other: Picture, noise: int) -> Mask:
    return differing(soften(one, noise), soften(other, noise), noise)
