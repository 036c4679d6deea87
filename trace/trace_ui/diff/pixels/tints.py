"""Finds a tint on something in motion, from two frames that caught it at different points of its way."""

from dataclasses import replace

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Box, Mask, Picture, Plane, bounds, count, grey, grow, shrink, touching
from trace_ui.diff.pixels.pair import Difference

_MIN_SIDE_PX = 16
_RIM_PX = 4
_TRAVEL_PX = 32
_FILLED = 0.6
_ALIKE = 0.5
_MIN_DETAIL_LEVELS = 8


def tint(before: Picture, after: Picture, stray: Mask, noise: int) -> Difference | None:
    """A solid patch of the stray pixels that is darker or lighter, yet has the same detail nearby on both sides.

    Without the detail it would be something that came or went.
    """
    area = bounds(stray).grown(_TRAVEL_PX).within(Box.of(after))
    old, new = (grey(picture[area.at]).astype(np.float32) for picture in (before, after))
    step = cv2.blur(new - old, (3, 3))
    sign = np.sign(step[stray[area.at]].sum())
    solid = grow(shrink(sign * step > noise, _RIM_PX), _RIM_PX)
    patch = touching(solid, solid & stray[area.at])
    box = bounds(patch)
    if min(box.width, box.height) < _MIN_SIDE_PX or count(patch) < _FILLED * box.area:
        return None
    inner = box.grown(-_RIM_PX)
    if not any(
        _recurs(own, other, inner) or _drowns(own, other, patch, inner) for own, other in ((new, old), (old, new))
    ):
        return None
    gain = round(float((np.median(new[patch]) + 0.5) / (np.median(old[patch]) + 0.5)), 3)
    return Difference("darker" if sign < 0 else "lighter", box.shifted(area.left, area.top), gain=gain)


def one_way(before: Picture, after: Picture, difference: Difference) -> Difference:
    """As darker or lighter, if nearly all that differs in it goes one way. For a thing known to be on both sides."""
    old, new = (picture[difference.box.at].astype(np.int16) for picture in (before, after))
    down, up = (new - old).min(axis=2) < 0, (new - old).max(axis=2) > 0
    differs = down | up
    if count(differs) < _FILLED * differs.size or min(count(down), count(up)) > 0.1 * count(differs):
        return difference
    gain = round(float((new[differs].mean() + 0.5) / (old[differs].mean() + 0.5)), 3)
    return replace(difference, label="darker" if gain < 1 else "lighter", gain=gain)


def _detail(plane: Plane) -> Plane:
    return cv2.GaussianBlur(plane, (0, 0), 1) - cv2.GaussianBlur(plane, (0, 0), 3)


def _drowns(own: Plane, other: Plane, patch: Mask, box: Box) -> bool:
    """Whether it is a plain shape just where the other side has detail: a tint so strong that text is lost in it."""
    around = grow(patch, 2 * _RIM_PX) & ~grow(patch, _RIM_PX)
    inside = np.median(own[patch])
    outlined = around.any() and abs(inside - np.median(own[around])) > abs(inside - np.median(other[patch])) / 2
    return bool(
        outlined and np.abs(_detail(other[box.at])).max() > 3 * np.abs(_detail(own[box.at])).max() + _MIN_DETAIL_LEVELS
    )


def _recurs(own: Plane, other: Plane, box: Box) -> bool:
    pattern = _detail(own[box.at])
    ink = bounds(np.abs(pattern) > max(np.abs(pattern).max() / 3, _MIN_DETAIL_LEVELS / 2))
    if not ink.area:
        return False
    ink = ink.grown(2).within(Box.of(pattern))
    around = _detail(other[ink.shifted(box.left, box.top).grown(_TRAVEL_PX).at])
    return bool(cv2.matchTemplate(around, pattern[ink.at], cv2.TM_CCOEFF_NORMED).max() > _ALIKE)
