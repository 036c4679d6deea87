"""A smooth, dense correspondence between two pictures, and both pictures warped to meet in the middle."""

from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Mask, Picture, Plane, clusters, contrast, count, grey, grow

MIN_SIDE_PX = 96
_STIFFNESS_PX = 24
# Shrinking factor, window in shrunk pixels, and steps. Wide windows keep the field from closing up over a removed line.
_COARSE_STAGES = ((8, 4.0, 8), (4, 6.0, 10))
_FINE_STAGES = ((4, 6.0, 5), (2, 9.0, 8), (1, 14.0, 2))
_HAIRLINE_LEVELS = 12
_HAIRLINE_PX = 9
_MIN_KEPT_SHARE = 0.25


class WarpedPair(NamedTuple):
    before: Picture
    after: Picture
    flow: Plane
    """For each pixel of the middle, how far right and down its content travels from before to after."""
    seen: Mask
    """Where both pictures have content to offer."""


def warp_together(before: Picture, after: Picture) -> WarpedPair:
    one, other = _levelled(before, after)
    # A regular pattern can lure one search into the wrong period. Two seldom go wrong in the same place.
    guesses = [_refined(one, other, _rough(one, other, factor), _COARSE_STAGES) for factor in (2, 4)]
    small, other_small = _shrunk(one, _COARSE_STAGES[-1][0]), _shrunk(other, _COARSE_STAGES[-1][0])
    first, second = (_blur(np.abs(_sample(small, b) - _sample(other_small, f)), 8) for b, f in map(_maps, guesses))
    flow = _refined(one, other, np.where((first <= second)[..., None], *guesses), _FINE_STAGES)
    return _met(before, after, flow)


def _met(before: Picture, after: Picture, flow: Plane) -> WarpedPair:
    back, forth = _maps(flow)
    old, new = _sample(before, back), _sample(after, forth)
    skipped = _skipped(before, back, new, flow) | _skipped(after, forth, old, -flow)
    return WarpedPair(old, new, flow, _inside(back, 2) & _inside(forth, 2) & ~skipped)


def _skipped(picture: Picture, places: Plane, other: Picture, flow: Plane) -> Mask:
    """The gaps that the other picture has in this one's hairlines, where the warp squeezes them.

    Scaling down by nearest neighbour leaves out rows and columns. A line that is gone altogether has no gap.
    """
    plane, plain = grey(picture), contrast(other, 2) <= _HAIRLINE_LEVELS
    gaps = np.zeros(plane.shape, np.bool_)
    for axis, across, along in ((0, (2, 1), (1, _HAIRLINE_PX)), (1, (1, 2), (_HAIRLINE_PX, 1))):
        thin = cv2.max(*(_ridges(each, np.ones(across, np.uint8)) for each in (plane, ~plane)))
        straight = cv2.morphologyEx(thin, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        squeezed = np.gradient(flow[..., 1 - axis], axis=axis) < 0
        for box, line in clusters(_sample(straight, places) > _HAIRLINE_LEVELS, 2):
            if count(line & ~plain[box.at]) >= _MIN_KEPT_SHARE * count(line):
                gaps[box.at] |= line & plain[box.at] & squeezed[box.at]
    return grow(gaps, 4)


def _ridges(plane: Plane, pair: Plane) -> Plane:
    """By how much each pixel is lighter than both of its neighbours in one direction."""
    return cv2.subtract(plane, cv2.dilate(cv2.erode(plane, pair, anchor=(0, 0)), pair))


def _refined(one: Plane, other: Plane, flow: Plane, stages: tuple[tuple[int, float, int], ...]) -> Plane:
    for factor, window, steps in stages:
        small, other_small = _shrunk(one, factor), _shrunk(other, factor)
        flow = _resized(flow, small)
        for _ in range(steps):
            flow = _stiffened(flow, factor) if factor > 1 else flow
            flow = flow + _step(small, other_small, flow, window)
    return flow


def _levelled(before: Picture, after: Picture) -> tuple[Plane, Plane]:
    """Grey pictures stretched alike, so that a pale map pulls as hard as a bold one."""
    one, other = grey(before), grey(after)
    mean, spread = (value.item() for value in cv2.meanStdDev(one))
    gain = 40 / max(spread, 4)
    return (one.astype(np.float32) - mean) * gain + 128, (other.astype(np.float32) - mean) * gain + 128


def _rough(one: Plane, other: Plane, factor: int) -> Plane:
    """Patch search finds long displacements. Only what both directions agree on is kept, and spread over the rest."""
    first, second = (np.clip(_shrunk(plane, factor), 0, 255).astype(np.uint8) for plane in (one, other))
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    search.setFinestScale(1 if factor == 2 else 0)
    search.setPatchSize(12 if factor == 2 else 16)
    search.setPatchStride(4)
    forth, back = search.calc(first, second, None), search.calc(second, first, None)  # type: ignore[call-overload]
    arrival = _grid(forth) + forth
    disagreement = np.linalg.norm(forth + _sample(back, arrival), axis=2)
    error = cv2.GaussianBlur(np.abs(_sample(second, arrival).astype(np.float32) - first), (0, 0), 10 / factor)
    trust = (1 / (1 + disagreement**2) / (1 + (error / (np.median(error) + 1)) ** 4)) ** 2 * _inside(arrival, 0) + 1e-6
    flow = _blur(forth * trust[..., None], 16 / factor) / _blur(trust, 16 / factor)[..., None]
    middle = flow
    for _ in range(3):
        middle = _sample(flow, _grid(flow) - middle / 2)
    return middle


def _step(one: Plane, other: Plane, flow: Plane, window: float) -> Plane:
    """One damped Lucas-Kanade update, in which pixels that don't match have little say."""
    back, forth = _maps(flow)
    first, second = _sample(one, back), _sample(other, forth)
    error, mean = first - second, (first + second) / 2
    gx, gy = cv2.Sobel(mean, -1, 1, 0, scale=1 / 8), cv2.Sobel(mean, -1, 0, 1, scale=1 / 8)
    weight = (_inside(back, 0) & _inside(forth, 0)) / (1 + cv2.blur(error * error, (7, 7)) / 300) ** 2
    wx, wy = weight * gx, weight * gy
    coarse = max(int(window // 2), 1)
    xx, xy, yy, xe, ye = (
        cv2.GaussianBlur(_reduced(product, coarse), (0, 0), window / coarse)
        for product in (wx * gx, wx * gy, wy * gy, wx * error, wy * error)
    )
    damping = 0.05 * (xx + yy) + 0.2
    xx, yy = xx + damping, yy + damping
    update = np.dstack([yy * xe - xy * ye, xx * ye - xy * xe]) / (xx * yy - xy * xy)[..., None]
    return cv2.resize(_blur(np.clip(update, -1.5, 1.5), 1), one.shape[::-1])


def _stiffened(flow: Plane, factor: int) -> Plane:
    """Kinks removed. Adding back the smoothed remainder keeps the broad curves that one blur would flatten."""
    coarse = _reduced(flow, 8 // factor)
    smooth = _blur(coarse, _STIFFNESS_PX / 8)
    for _ in range(2):
        smooth = smooth + _blur(coarse - smooth, _STIFFNESS_PX / 8)
    return cv2.resize(smooth, flow.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _blur(plane: Plane, sigma: float) -> Plane:
    return cv2.GaussianBlur(plane.astype(np.float32), (0, 0), sigma)


def _reduced(plane: Plane, factor: int) -> Plane:
    size = (max(plane.shape[1] // factor, 1), max(plane.shape[0] // factor, 1))
    return cv2.resize(plane, size, interpolation=cv2.INTER_AREA)


def _shrunk(plane: Plane, factor: int) -> Plane:
    return _blur(_reduced(plane, factor), 0.9)


def _resized(flow: Plane, like: Plane) -> Plane:
    stretch = np.array([like.shape[1] / flow.shape[1], like.shape[0] / flow.shape[0]], np.float32)
    return cv2.resize(flow * stretch, like.shape[::-1])


def _grid(flow: Plane) -> Plane:
    grid = np.empty_like(flow)
    grid[..., 0], grid[..., 1] = np.arange(flow.shape[1]), np.arange(flow.shape[0])[:, None]
    return grid


def _maps(flow: Plane) -> tuple[Plane, Plane]:
    grid, half = _grid(flow), flow / 2
    return grid - half, grid + half


def _sample(array: Plane, places: Plane) -> Plane:
    sampled: Plane = cv2.remap(array, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return sampled


def _inside(places: Plane, margin: int) -> Mask:
    height, width = places.shape[:2]
    low, high = np.array([margin, margin], float), np.array([width - 1 - margin, height - 1 - margin], float)
    return cv2.inRange(places, low, high) > 0
