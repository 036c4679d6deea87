"""Pairs the shots of two timelines by dynamic time warping. What it overlooks, such as a theme, is judged later."""

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Plane, grey
from trace_ui.diff.time.timeline import Path, Timeline

_MAX_CELLS = 96 * 60
_BLOCK = 6
_MOVING_LEVELS = 2
_MOTION_WEIGHT = 0.5
_HOLD_COST = 0.01
_REST_REWARD = 0.3
_MOTION_MS = 60
# Enough to keep a session that repeats itself from slipping to a repeat whose frames happen to fall better.
_DRIFT_COST_PER_S = 0.03
_REST_CHOICES = 6
_CHUNK = 64
_FROM_CORNER, _FROM_ABOVE, _FROM_LEFT = range(3)


def fingerprints(before: Timeline, after: Timeline) -> tuple[Plane, Plane]:
    """One vector for each shot. Alike shots have near vectors, whatever the page's colours."""
    greys = _greys(before), _greys(after)
    rests = _resting_pair(before, after, *greys)
    return _fingerprint(before, greys[0], rests[0]), _fingerprint(after, greys[1], rests[1])


def _greys(timeline: Timeline) -> Plane:
    height, width = timeline.thumbs.shape[1:3]
    scale = min(np.sqrt(_MAX_CELLS / (height * width)), 1)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    return np.stack([cv2.blur(cv2.resize(grey(thumb), size).astype(np.float32), (3, 3)) for thumb in timeline.thumbs])


def _resting_pair(before: Timeline, after: Timeline, old: Plane, new: Plane) -> tuple[int, int]:
    """The long shots, one from each side, that are most surely the same state of the page."""
    choices = [np.union1d(np.argsort(-timeline.lengths_ms)[:_REST_CHOICES], [0]) for timeline in (before, after)]
    units = []
    for greys, shots in zip((old, new), choices, strict=True):
        centred = greys[shots].reshape(len(shots), -1)
        centred = centred - centred.mean(axis=1, keepdims=True)
        units.append(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-3))
    likeness = np.abs(units[0] @ units[1].T).round(3)
    if np.array_equal(old[0], new[0]):
        return 0, 0
    row, column = divmod(int(likeness.argmax()), likeness.shape[1])
    return int(choices[0][row]), int(choices[1][column])


def _fingerprint(timeline: Timeline, greys: Plane, rest: int) -> Plane:
    height, width = greys.shape[1:]
    blocks = (-(-width // _BLOCK), -(-height // _BLOCK))
    motion = np.zeros((len(greys), blocks[1], blocks[0]), np.float32)
    # Motion is measured over a fixed time, as the two sides may have different frame rates.
    earlier = (np.searchsorted(timeline.starts_ms, timeline.starts_ms[:-1] - _MOTION_MS, "right") - 1).clip(0)
    for shot in np.flatnonzero(~timeline.holds):
        step = cv2.absdiff(greys[shot], greys[earlier[shot]])
        # Each block has its own say on whether anything moves in it, so that grain elsewhere adds nothing.
        motion[shot] = cv2.resize(step * (step > _MOVING_LEVELS / 3), blocks, interpolation=cv2.INTER_AREA)
    look = np.abs(greys - greys[rest]).reshape(len(greys), -1)
    if look.shape[1] > _BLOCK**2:
        look -= look.mean(axis=1, keepdims=True) / 2
    return np.hstack([_levelled(look), _MOTION_WEIGHT * _levelled(motion.reshape(len(greys), -1), share=0.5)])


def _levelled(vectors: Plane, share: float = 1) -> Plane:
    """Contrast removed against the timeline's own typical strength, so that the steps of a fade stay apart."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    typical = np.quantile(lengths[lengths > 0], 0.75) if lengths.any() else 1
    vectors *= (share / (lengths + typical)).astype(np.float32)
    return vectors


def apart(old: Plane, new: Plane) -> Plane:
    """The distance from each of some fingerprints to each of some others."""
    # The @ operator would wake a pool of threads, which costs more than it saves beside busy browsers.
    squares = np.einsum("ij,ij->i", old, old)[:, None] + np.einsum("ij,ij->i", new, new)
    return np.asarray(np.sqrt(np.maximum(squares - 2 * np.einsum("ik,jk->ij", old, new), 0)))


def align(before: Timeline, after: Timeline, expected_ms: Plane, band_ms: float) -> Path:
    """`expected_ms` is `before.starts_ms` on the candidate's clock. The path keeps within `band_ms` of that."""
    if len(before) == 1 or len(after) == 1:
        return [(old, new) for old in range(len(before)) for new in range(len(after))]
    old, new = fingerprints(before, after)
    lows = np.searchsorted(after.starts_ms[1:], expected_ms[:-1] - band_ms).clip(0, len(after) - 1)
    highs = np.searchsorted(after.starts_ms[:-1], expected_ms[1:] + band_ms, "right").clip(lows + 1, len(after))
    lows[0], highs[-1] = 0, len(after)
    lows[1:] = np.minimum(lows[1:], highs[:-1])
    total: Plane | None = None
    ways: list[Plane] = []
    for first in range(0, len(before), _CHUNK):
        rows = slice(first, min(first + _CHUNK, len(before)))
        columns = slice(lows[first], highs[rows].max())
        costs = apart(old[rows], new[columns]).astype(float)
        costs -= _REST_REWARD * (before.holds[rows, None] & after.holds[columns]) * (costs < 2 * _REST_REWARD)
        costs += _DRIFT_COST_PER_S / 1000 * np.abs(expected_ms[rows, None] - after.starts_ms[columns]).clip(0, band_ms)
        for row, cost in enumerate(costs, first):
            cost = cost[lows[row] - columns.start : highs[row] - columns.start]
            total, way = _next_row(cost, total, lows[row] - lows[row - 1])
            ways.append(way)
    path = [(len(before) - 1, len(after) - 1)]
    while path[-1] != (0, 0):
        row, column = path[-1]
        came = ways[row][column - lows[row]]
        path.append((row - int(came != _FROM_LEFT), column - int(came != _FROM_ABOVE)))
    return _without_corners(path[::-1], old, new)


def align_through(before: Timeline, after: Timeline, pins: Path, band_ms: float) -> Path:
    """For two timelines on one clock, the path that takes in these pairs."""
    path = [(0, 0)]
    for old, new in [*pins, (len(before) - 1, len(after) - 1)]:
        first_old, first_new = path[-1]
        olds, news = before.part(first_old, old), after.part(first_new, new)
        path += [
            (first_old + row, first_new + column) for row, column in align(olds, news, olds.starts_ms, band_ms)[1:]
        ]
    return path


def _without_corners(path: Path, old: Plane, new: Plane) -> Path:
    """Where both sides go on to unlike pictures, the cheapest way is one side first. That pair never was on screen."""
    costs = [cv2.norm(old[row], new[column]) for row, column in path]
    kept = [0]
    for at in range(1, len(path) - 1):
        last, following = path[kept[-1]], path[at + 1]
        is_corner = (following[0] - last[0], following[1] - last[1]) == (1, 1)
        if not is_corner or costs[at] < min(costs[kept[-1]], costs[at + 1]):
            kept.append(at)
    return [*(path[at] for at in kept), path[-1]]


def _next_row(cost: Plane, above: Plane | None, offset: int) -> tuple[Plane, Plane]:
    """The least total to each cell, and the way that it came.

    A diagonal step counts its cell twice, or the path would cut corners wherever the frame rates differ. A running
    minimum does the steps along the row without a Python loop.
    """
    way = np.full(len(cost), _FROM_ABOVE, np.uint8)
    if above is None:
        entry = np.where(np.arange(len(cost)), np.inf, cost)
    else:
        padded = np.concatenate([[np.inf], above, np.full(len(cost) + 1, np.inf)])[offset:]
        diagonal, down = padded[: len(cost)] + 2 * cost, padded[1 : len(cost) + 1] + cost + _HOLD_COST
        entry = np.minimum(diagonal, down)
        way[diagonal <= down] = _FROM_CORNER
    along = np.cumsum(cost + _HOLD_COST)
    best = np.minimum.accumulate(entry - along)
    way[best < entry - along] = _FROM_LEFT
    return best + along, way
