"""Finds changes of tone in lossy pictures that are too faint in any one pixel, but go one way over a whole area.

A codec keeps the mean of a block and loses detail. So it makes ink paler only by spreading it, and adds ink only as
ringing that white or black cuts off. Ink that is paler, or bolder, both sharp and blurred is of another colour.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Box, Mask, Picture, Plane, clusters, count, grey, grow, shrink, strongest
from trace_ui.diff.pixels.pair import Difference

_CELL_PX = 8
_SMALL_CELL_PX = 2
_SMALL_BLUR_PX = 0.85
_GAP_CELLS = 4
_MIN_INK_CELLS = 24
_MIN_SPREAD_LEVELS = 4
_SAME_SHAPE = 0.97
# Of the noise that one pixel is forgiven. A codec is surest of the brightness of a plain block.
_FILL_SHARE = 0.6


def faint_tones(before: Picture, after: Picture, noise: int, known: Sequence[Difference] = ()) -> list[Difference]:
    """Of text, lines and plain fills, away from the differences that are already known."""
    if min(before.shape[:2]) < 3 * _CELL_PX:
        return []
    whole = Box(0, 0, *(side // _CELL_PX * _CELL_PX for side in before.shape[1::-1]))
    pictures = before[whole.at], after[whole.at]
    small = [_halved(_halved(each)) for each in pictures]
    old, new = (grey(each).astype(np.float32) for each in small)
    fill = _window_mean(new - old, _SMALL_CELL_PX)
    hue = strongest(cv2.absdiff(*(_window_mean(each, _SMALL_CELL_PX) for each in small)))
    old_blurred, new_blurred = (cv2.GaussianBlur(each, (0, 0), _SMALL_BLUR_PX) for each in (old, new))
    blurred, _ = _growth(old_blurred, new_blurred, _SMALL_CELL_PX)

    def patches(plain: Mask, growth_levels: Plane) -> list[Difference]:
        # The cells, how many of them make a patch, and whether it is a matter of brightness.
        tests = [
            *((_broad(plain & (sign * fill > _FILL_SHARE * noise)), 1, True) for sign in (1, -1)),
            (_broad(plain & (hue > noise)), 1, False),
            *((sign * growth_levels > noise, _MIN_INK_CELLS, True) for sign in (1, -1)),
        ]
        found: list[Difference] = []
        for cells, min_cells, in_brightness in tests:
            for box in (box for each in (*known, *found) for box in (each.box, each.source)):
                cells[Box(*(side // _CELL_PX for side in box)).grown(_GAP_CELLS).at] = False
            for patch in (patch for patch, own in clusters(cells, _GAP_CELLS) if count(own) >= min_cells):
                box, at = patch.times(_CELL_PX), patch.times(_SMALL_CELL_PX).at
                gain = round(float((new[at].mean() + 0.5) / (old[at].mean() + 0.5)), 3)
                toned = Difference("darker" if gain < 1 else "lighter", box, gain=gain)
                found.append(toned if in_brightness else Difference("changed", box))
        return found

    # The small pictures give an upper bound, which rules out most pairs at a fraction of the cost.
    if not patches(np.ones(fill.shape, np.bool_), blurred * 255):
        return []
    greys = [grey(each) for each in pictures]
    spread = np.maximum(*map(_window_range, greys))
    sharp, scatter = _growth(greys[0].astype(np.float32), greys[1].astype(np.float32), _CELL_PX)
    agreed = sharp.clip(np.minimum(blurred, 0), np.maximum(blurred, 0)) * spread
    # The harder a codec has been on a window, the more of a step it can fake.
    return patches(spread <= noise, np.sign(agreed) * (np.abs(agreed) - scatter).clip(0))


def _growth(old: Plane, new: Plane, cell_px: int) -> tuple[Plane, Plane]:
    """The share by which each window's contrast grew, and the levels by which its pixels differ besides."""
    old, new = old - 128, new - 128
    old_mean, new_mean = _window_mean(old, cell_px), _window_mean(new, cell_px)
    one = np.sqrt((_window_mean(old * old, cell_px) - old_mean**2).clip(1e-3))
    other = np.sqrt((_window_mean(new * new, cell_px) - new_mean**2).clip(1e-3))
    shared = _window_mean(old * new, cell_px) - old_mean * new_mean
    alike = (shared > _SAME_SHAPE * one * other) & (np.minimum(one, other) > _MIN_SPREAD_LEVELS)
    return (other - one) / np.maximum(one, other) * alike, np.sqrt(2 * (one * other - shared).clip(0))


def _halved(plane: Plane) -> Plane:
    return cv2.resize(plane, None, fx=0.5, fy=0.5)


def _window_mean(plane: Plane, cell_px: int) -> Plane:
    """A window is a cell and its eight neighbours."""
    return _window_mean(_halved(plane), cell_px // 2) if cell_px > 1 else cv2.blur(plane, (3, 3))


def _window_range(plane: Plane) -> Plane:
    ranges = cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, np.ones((3 * _CELL_PX,) * 2, np.uint8))
    return ranges[_CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX]


def _broad(cells: Mask) -> Mask:
    """Without what is no wider than a codec's block."""
    return grow(shrink(cells, 1), 1)
