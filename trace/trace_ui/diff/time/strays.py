"""Whether a moment of one side's motion lies between the nearby moments of the other's.

Two captures of one motion seldom catch the same instants. A picture between two of the other side's is timing, and
only one that strays from them is new.
"""

from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import (
    Mask,
    Picture,
    Plane,
    bounds,
    clusters,
    count,
    distance,
    grey,
    grow,
    shrink,
    square,
    strongest,
)
from trace_ui.diff.time.timeline import Timeline

_STILL_LEVELS = 3
_REACH_TILES = 2
_NEARBY_SHOTS = 2
_PATCH_GAP_TILES = 4
_INK_SLACK = 1.3
_MIN_DIP_TILES = 24


class Stray(NamedTuple):
    tiles: Mask
    mass: float
    """By how many levels it strays, summed over its tiles."""
    still_mass: float
    """The part of that where the other side has no motion."""
    from_rest: bool
    """It has one picture to answer to, as the other side is at rest."""
    dips: bool = False
    """It is suspect only as a tint."""


def surroundings(
    own: Timeline, other: Timeline, shot: int, pairs: list[range], back: list[range], in_order: bool
) -> Picture:
    """The other side's thumbnails that this shot may lie between.

    Once this side has reached a picture, the one before it is no excuse any more: going back to it is a flicker.
    Unless frames are known to be `in_order`, that goes only for a picture at rest.
    """
    first, last = pairs[shot][0], pairs[shot][-1]

    def shows(shots: range, picture: int) -> bool:
        if not (in_order or other.holds[picture]):
            return False
        near = shots[-8:] if shots.stop <= shot else shots[:8]
        return any(cv2.norm(own.thumbs[each], other.thumbs[picture], cv2.NORM_INF) <= _STILL_LEVELS for each in near)

    if not shows(range(back[first].start, shot), first):
        for _ in range(_NEARBY_SHOTS):
            first = max(first - 1, 0)
            if other.holds[first]:
                break
    if not shows(range(shot + 1, back[last].stop), last):
        for _ in range(_NEARBY_SHOTS):
            last = min(last + 1, len(other) - 1)
            if other.holds[last]:
                break
    return other.thumbs[first : last + 1]


def outside(thumb: Picture, low: Picture, high: Picture) -> Plane:
    return strongest(cv2.max(cv2.subtract(low, thumb), cv2.subtract(thumb, high)))


def stray(thumb: Picture, around: Picture, level: float) -> Stray | None:
    low, high = around.min(axis=0), around.max(axis=0)
    excess = outside(thumb, low, high)
    if excess.max() <= level:
        return None
    moving = grow(distance(high, low) > _STILL_LEVELS, _REACH_TILES)
    if moving.any():
        reach = square(_REACH_TILES)
        excess = np.where(moving, outside(thumb, cv2.erode(low, reach), cv2.dilate(high, reach)), excess)
        swept = bounds(moving).at
        if excess[swept].max() > level and _in_transit(thumb[swept], around[:, *swept], excess[swept] > level):
            excess[swept] = 0
    # A codec's errors are scattered, and something real is in one place. So only the heaviest patch counts.
    patches = clusters(excess > level, _PATCH_GAP_TILES)
    if not patches:
        return None
    box, own = max(patches, key=lambda patch: int(excess[patch[0].at][patch[1]].sum()))
    tiles = np.zeros_like(moving)
    tiles[box.at] = own
    return Stray(tiles, float(excess[tiles].sum()), float(excess[tiles & ~moving].sum()), len(around) == 1)


def dip(own: Timeline, shot: int, around: Picture, level: float) -> Stray | None:
    """A moving thing tinted towards its ground, which `stray` takes for a fade. But a fade does not turn back."""
    if not _NEARBY_SHOTS <= shot < len(own) - _NEARBY_SHOTS:
        return None
    earlier, now, later = (grey(own.thumbs[shot + by]) for by in (-_NEARBY_SHOTS, 0, _NEARBY_SHOTS))
    for sign, beyond in (
        (-1, cv2.subtract(cv2.min(earlier, later), now)),
        (1, cv2.subtract(now, cv2.max(earlier, later))),
    ):
        tiles = beyond > level
        if count(tiles) < _MIN_DIP_TILES:
            continue
        tiles = grow(shrink(tiles & (outside(own.thumbs[shot], around.min(axis=0), around.max(axis=0)) > 0), 1), 1)
        mass = float(beyond[tiles].sum())
        # Something that only passes leaves the picture as bright as it was.
        turned = min(sign * (int(now.sum()) - int(each.sum())) for each in (earlier, later))
        if count(tiles) >= _MIN_DIP_TILES and turned > mass / 3:
            return Stray(tiles, mass, 0, from_rest=False, dips=True)
    return None


def _in_transit(thumb: Picture, around: Picture, strays: Mask) -> bool:
    """Whether it is the same amount of ink at another place along a fast motion's way."""
    greys = np.stack([grey(each) for each in (thumb, *around)]).astype(np.int16)
    ink = greys - int(np.median(greys[1:, ::2, ::2]))
    dark, light = (-ink).clip(0).sum(axis=(1, 2)), ink.clip(0).sum(axis=(1, 2))
    slack = _STILL_LEVELS * count(strays)
    # One axis at a time is many times quicker in NumPy than all three at once.
    lowest, highest = around.min(axis=0).min(axis=0).min(axis=0), around.max(axis=0).max(axis=0).max(axis=0)
    in_range = np.all(thumb[strays] >= lowest * 0.85 - 8) and np.all(thumb[strays] <= highest * 1.15 + 8)
    return bool(in_range) and all(
        mass[1:].min() / _INK_SLACK - slack <= mass[0] <= mass[1:].max() * _INK_SLACK + slack for mass in (dark, light)
    )
