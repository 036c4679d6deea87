"""The learned window test: a small convolutional network that sees 9 x 9 pixels of both pictures, run with NumPy.

corpus/benchmarks/diff_train.py makes its weights.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trace_ui.diff.pixels import resampling
from trace_ui.diff.pixels.arrays import Box, Mask, Picture, Plane, clusters, contrast, count, distance, grow, touching
from trace_ui.diff.pixels.flow import WarpedPair

RADIUS = 4
MIN_LEVELS = 6
THRESHOLD = 10
MIN_PIXELS = 6
_GAP_PX = 24
_EXTENT = 2
_BOLD_LEVELS = 90
_MAX_GAIN = 3
_TILE = 8
_BATCH = 64
_NEVER = -99
_WORD_GAP_PX = 12
_WORD_PIXELS = 12
_WORD_HEIGHT_PX = 7
_SEARCH_PX = 8
_ALIKE = 0.83


def features(one: Picture, other: Picture) -> Plane:
    """The difference and the shared detail, compressed so that faint and bold content look much alike."""
    first, second = one.astype(np.float32), other.astype(np.float32)
    mean = (first + second) / 2
    both = np.dstack([first - second, mean - cv2.blur(mean, (3, 3))])
    return np.asarray(np.sign(both) * np.sqrt(np.abs(both)) / 4)


@cache
def _layers() -> list[tuple[int, Plane, Plane]]:
    with (files(__package__) / "neural_net.npz").open("rb") as file:
        arrays = [array.astype(np.float32) for array in np.load(file).values()]
    return [
        (weights.shape[2], weights.transpose(2, 3, 1, 0).reshape(-1, len(biases)), biases)
        for weights, biases in zip(arrays[::2], arrays[1::2], strict=True)
    ]


def _run(patches: Plane) -> Plane:
    for index, (side, weights, biases) in enumerate(_layers()):
        windows = sliding_window_view(patches.clip(0) if index else patches, (side, side), axis=(1, 2))
        rows = windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, len(weights))
        patches = (rows @ weights + biases).reshape(*windows.shape[:3], -1)
    return patches[..., 0]


def _gain(picture: Picture) -> float:
    """How much to stretch a pale picture's contrast: what is slight in a bold picture is plain in a pale one."""
    return float(np.clip(_BOLD_LEVELS / (np.quantile(contrast(picture)[::3, ::3], 0.99) + 1), 1, _MAX_GAIN))


def log_odds(one: Picture, other: Picture) -> Plane:
    """For each pixel, the log odds that it changed. Tiles that the classical test has no doubt of are skipped."""
    height, width = one.shape[:2]
    eligible = distance(one, other) > MIN_LEVELS
    doubted: Mask = np.pad(
        eligible & (resampling.excess(one, other, 0) > 0), [(0, -height % _TILE), (0, -width % _TILE)]
    )
    odds = np.full((len(doubted) // _TILE, _TILE, doubted.shape[1] // _TILE, _TILE), _NEVER, np.float32)
    rows, columns = np.nonzero(doubted.reshape(odds.shape).any(axis=(1, 3)))
    source = np.pad(features(one, other) * _gain(one) ** 0.5, [(RADIUS, RADIUS + _TILE)] * 2 + [(0, 0)], "edge")
    patches = sliding_window_view(source, (_TILE + 2 * RADIUS,) * 2, axis=(0, 1))[::_TILE, ::_TILE]
    for first in range(0, len(rows), _BATCH):
        down, across = rows[first : first + _BATCH], columns[first : first + _BATCH]
        odds[down, :, across] = _run(patches[down, across].transpose(0, 2, 3, 1))
    return np.where(eligible, odds.reshape(doubted.shape)[:height, :width], np.float32(_NEVER))


def changed(warped: WarpedPair) -> Mask:
    """Patches with enough sure pixels, each with all the likely pixels that it touches, and replaced words."""
    odds = np.where(warped.seen, log_odds(warped.before, warped.after), _NEVER)
    sure = odds > THRESHOLD
    for box, own in clusters(sure, _GAP_PX):
        if count(own) < MIN_PIXELS:
            sure[box.at] &= ~own
    # The flow stretches a word onto the one that replaced it, until no 9 x 9 pixels are sure. The whole still differs.
    for box, own in clusters(odds > _EXTENT, _WORD_GAP_PX):
        wordlike = count(own) >= _WORD_PIXELS and min(box.width, box.height) >= _WORD_HEIGHT_PX
        if wordlike and not sure[box.at].any() and _likeness(warped, box) < _ALIKE:
            sure[box.at] |= own
    likely = grow(odds > _EXTENT, 1)
    return touching(grow(likely, 3), sure) & likely


def _likeness(warped: WarpedPair, box: Box) -> float:
    """The best correlation of either picture's patch with the other picture nearby, where the flow may be off."""
    patch = box.grown(3).within(Box.of(warped.before))
    around = patch.grown(_SEARCH_PX).within(Box.of(warped.before))
    one, other = (cv2.GaussianBlur(picture[around.at], (0, 0), 0.8) for picture in (warped.before, warped.after))
    inner = patch.shifted(-around.left, -around.top).at
    return max(
        float(cv2.matchTemplate(a, b[inner], cv2.TM_CCOEFF_NORMED).max()) for a, b in ((one, other), (other, one))
    )
