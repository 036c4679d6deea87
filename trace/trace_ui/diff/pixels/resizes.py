"""Finds plain-filled boxes that changed size. Without this, a wider button would read as an edge that moved."""

from collections import defaultdict
from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Box, Mask, Picture, Plane, contrast, count, grow
from trace_ui.diff.pixels.pair import ROUNDING_LEVELS, Difference, Pair

_MIN_SIDE_PX = 4
_MIN_AREA_PX = 150
_BORDER_PX = 4
_SHADOW_PX = 32
_SHADOW_CONTRAST = 14
_MAX_FILLS = 300


class _Fill(NamedTuple):
    box: Box
    colour: Plane
    contour: Plane


def find_resizes(pair: Pair) -> list[Difference]:
    """Closes the outlines of the boxes that it returns."""
    near = grow(pair.differs, _BORDER_PX)
    olds, news = _without_twins(
        _fills(pair.before, pair.edges_before, near), _fills(pair.after, pair.edges_after, near), pair.noise
    )
    if max(len(olds), len(news)) > _MAX_FILLS:
        return []
    found = []
    for new in news:
        alike = [old for old in olds if _could_become(old, new, pair)]
        if not alike:
            continue
        old = max(alike, key=lambda old: old.box.overlap(new.box))
        if _absorbs(new, old, olds) or _absorbs(old, new, news) or _nudged(old.box, new.box, pair.differs):
            continue
        if not (_is_regular(old) and _is_regular(new)):
            continue
        _close(old, pair.before, pair.edges_before, pair.open_before, bool(pair.noise))
        _close(new, pair.after, pair.edges_after, pair.open_after, bool(pair.noise))
        # An edge is one pixel wide on each side, two when softened.
        edge = 2 if pair.noise else 1
        found.append(Difference("resized", new.box.grown(edge), was=old.box.grown(edge)))
    return found


def _fills(picture: Picture, edges: Mask, near: Mask) -> list[_Fill]:
    contours, family = cv2.findContours((~edges).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    fills = []
    for index, contour in enumerate(contours):
        left, top, width, height = cv2.boundingRect(contour)
        if min(width, height) < _MIN_SIDE_PX or width * height < _MIN_AREA_PX or family[0, index, 3] >= 0:
            continue
        box = Box(left, top, left + width, top + height)
        if near[box.at].any():
            stride = max(min(width, height) // 8, 1)
            sampled = picture[box.at][::stride, ::stride].reshape(-1, 3)
            fills.append(_Fill(box, np.median(sampled, axis=0).astype(int), contour))
    return fills


def _shape(fill: _Fill, area: Box) -> Mask:
    shape = np.zeros((area.height, area.width), np.uint8)
    cv2.drawContours(shape, [fill.contour], 0, [1], cv2.FILLED, offset=(-area.left, -area.top))
    return shape.view(np.bool_)


def _is_regular(fill: _Fill) -> bool:
    """Whether it is a rectangle, perhaps with round corners, or an ellipse."""
    shape = _shape(fill, fill.box)
    lopsided = max(count(shape & ~shape[::-1]), count(shape & ~shape[:, ::-1]))
    return count(shape) >= 0.74 * fill.box.area and lopsided <= 0.02 * fill.box.area


def _without_twins(olds: list[_Fill], news: list[_Fill], noise: int) -> tuple[list[_Fill], list[_Fill]]:
    """Leave out the fills that kept their size, wherever they went."""
    by_size = defaultdict(list)
    for index, old in enumerate(olds):
        by_size[old.box.width, old.box.height].append(index)
    places = {old.box for old in olds}
    corners = {old.box[:2] for old in olds} | {old.box[2:] for old in olds}
    taken, single = set(), []
    for new in sorted(news, key=lambda new: new.box not in places):
        # A box that moves by part of a pixel is rounded to another size. One with a corner in place did not move.
        slack = (0, -1, 1, -2, 2) if noise else (0,) if {new.box[:2], new.box[2:]} & corners else (0, -1, 1)
        sizes = ((new.box.width + wider, new.box.height + taller) for wider in slack for taller in slack)
        twins = next((by_size[size] for size in sizes if by_size.get(size)), None)
        if twins:
            twin = max(twins[:_MAX_FILLS], key=lambda index: olds[index].box.overlap(new.box))
            twins.remove(twin)
            taken.add(twin)
        else:
            single.append(new)
    return [old for index, old in enumerate(olds) if index not in taken], single


def _could_become(old: _Fill, new: _Fill, pair: Pair) -> bool:
    if max(old.box.share_in(new.box), new.box.share_in(old.box)) < 0.5:
        return False
    if np.abs(old.colour - new.colour).max() > max(2 * pair.noise, 3 * ROUNDING_LEVELS):
        return False
    # A box that the picture's edge cuts has no known size in that direction.
    whole = Box.of(pair.after).grown(-2 if pair.noise else 0)
    cut_across = min(old.box.left, new.box.left) <= whole.left or max(old.box.right, new.box.right) >= whole.right
    cut_down = min(old.box.top, new.box.top) <= whole.top or max(old.box.bottom, new.box.bottom) >= whole.bottom
    return not (cut_across and old.box.width != new.box.width) and not (cut_down and old.box.height != new.box.height)


def _nudged(old: Box, new: Box, differs: Mask) -> bool:
    """Whether it lost a pixel only because two opposite edges are now blurred by a move of less than one."""
    if max(abs(old.width - new.width), abs(old.height - new.height)) > 1:
        return False
    around = new.grown(3).within(Box.of(differs))
    line = (
        differs[around.at][:, around.width // 2] if old.width == new.width else differs[around.at][around.height // 2]
    )
    return bool(line[:5].any() and line[-5:].any())


def _absorbs(large: _Fill, small: _Fill, others: list[_Fill]) -> bool:
    """Whether it only grew because the line between two fills is gone."""
    return any(
        other is not small
        and other.box.share_in(large.box) > 0.8
        and other.box.share_in(small.box) < 0.8
        and np.abs(other.colour - large.colour).max() <= 3 * ROUNDING_LEVELS
        for other in others
    )


def _close(fill: _Fill, picture: Picture, edges: Mask, still_open: Mask, lossy: bool) -> None:
    area = fill.box.grown(_SHADOW_PX).within(Box.of(picture))
    inside = _shape(fill, area)
    rim = grow(inside, _BORDER_PX + 2 * lossy) | (contrast(picture[area.at]) <= _SHADOW_CONTRAST) & edges[area.at]
    plain = ~edges[area.at] & (np.abs(picture[area.at] - fill.colour).max(axis=2) <= 3 * ROUNDING_LEVELS)
    still_open[area.at] &= ~np.where(inside, plain, rim)
