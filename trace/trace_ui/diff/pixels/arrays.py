"""Boxes of whole pixels, and the few operations on pictures and masks that the rest of the diff is built from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from trace_ui.geometry import Rect

Picture = NDArray[Any]
"""Bytes, as rows of blue, green and red."""
Plane = NDArray[Any]
"""One number for each pixel."""
Mask = NDArray[np.bool_]


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, picture: Picture) -> "Box":
        return cls(0, 0, picture.shape[1], picture.shape[0])

    @classmethod
    def covering(cls, rect: Rect, scale: float) -> "Box":
        left, top = np.floor([rect.x * scale, rect.y * scale])
        right, bottom = np.ceil([rect.right * scale, rect.bottom * scale])
        return cls(int(left), int(top), int(right), int(bottom))

    @property
    def width(self) -> int:
        return max(self.right - self.left, 0)

    @property
    def height(self) -> int:
        return max(self.bottom - self.top, 0)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def at(self) -> tuple[slice, slice]:
        """The index of this box in an array. What lies outside the array is left out."""
        return slice(max(self.top, 0), max(self.bottom, 0)), slice(max(self.left, 0), max(self.right, 0))

    def grown(self, by: int) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def shifted(self, dx: int, dy: int) -> "Box":
        return Box(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def times(self, factor: int) -> "Box":
        return Box(*(side * factor for side in self))

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def share_in(self, other: "Box") -> float:
        """How much of this box lies in the other, from 0 to 1."""
        return self.within(other).area / max(self.area, 1)

    def overlap(self, other: "Box") -> float:
        """The area that two boxes share, as a part of the area that they cover."""
        shared = self.within(other).area
        return shared / max(self.area + other.area - shared, 1)

    def rect(self, scale: float) -> Rect:
        return Rect(*(round(value / scale, 2) for value in (self.left, self.top, self.width, self.height)))


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def bounds(mask: Mask) -> Box:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Box(left, top, left + width, top + height)


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def square(radius: int) -> Plane:
    return np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)


def grow(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), square(radius)).view(np.bool_)


def shrink(mask: Mask, radius: int) -> Mask:
    return cv2.erode(mask.view(np.uint8), square(radius)).view(np.bool_)


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of a mask that hold a seed."""
    total, labels = cv2.connectedComponents(mask.view(np.uint8))
    seeded = np.bincount(labels[seeds], minlength=total) > 0
    return np.asarray(seeded.take(np.asarray(labels, np.int32)) & mask)


def strongest(picture: Picture) -> Plane:
    """The largest of each pixel's three channels."""
    blue, green, red = cv2.split(picture)
    return cv2.max(cv2.max(blue, green), red)


def distance(one: Picture, other: Picture) -> Plane:
    return strongest(cv2.absdiff(one, other))


def contrast(picture: Picture, radius: int = 1) -> Plane:
    """The spread of levels around each pixel."""
    return strongest(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, square(radius)))


def grey(picture: Picture) -> Plane:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def differing_box(one: Picture, other: Picture, level: int = 0) -> Box:
    """The bounds of the pixels that differ by more than a level. This is several times quicker than `distance`."""
    first = 0
    if one.flags.c_contiguous and other.flags.c_contiguous and one.shape[1] % 8 == 0:
        # Eight bytes at a time finds the rows that differ for a fraction of the cost.
        words = [picture.reshape(len(picture), -1).view(np.uint64) for picture in (one, other)]
        rows = np.flatnonzero((words[0] != words[1]).any(axis=1))
        if not len(rows):
            return Box(0, 0, 0, 0)
        first, one, other = int(rows[0]), one[rows[0] : rows[-1] + 1], other[rows[0] : rows[-1] + 1]
    channels = cv2.absdiff(one, other).reshape(len(one), -1)
    if level:
        channels = cv2.threshold(channels, level, 1, cv2.THRESH_BINARY)[1]
    left, top, width, height = cv2.boundingRect(channels)
    return Box(left // 3, first + top, -(-(left + width) // 3), first + top + height)


def shifted(array: NDArray[Any], dx: int, dy: int) -> NDArray[Any]:
    """The array moved right and down, with zeros where nothing arrives."""
    moved = np.zeros_like(array)
    box = Box.of(array).shifted(dx, dy).within(Box.of(array))
    if box.area:
        moved[box.at] = array[box.shifted(-dx, -dy).at]
    return moved


def padded(picture: Picture, width: int, height: int) -> Picture:
    """The picture at the top left of a canvas, which continues its commonest border colour."""
    if picture.shape[:2] == (height, width):
        return picture
    colour = np.median(np.concatenate([picture[-1], picture[:, -1]]), axis=0).tolist()
    extra_height, extra_width = height - picture.shape[0], width - picture.shape[1]
    return cv2.copyMakeBorder(picture, 0, extra_height, 0, extra_width, cv2.BORDER_CONSTANT, value=colour)


def clusters(mask: Mask, gap: int) -> list[tuple[Box, Mask]]:
    """Groups of set pixels that are at most about `gap` apart, each as its bounds and its pixels within them."""
    area = bounds(mask)
    if not area.area:
        return []
    inside = mask[area.at]
    joined = grow(inside, gap // 2) if gap > 1 else inside
    total, labels, stats, _ = cv2.connectedComponentsWithStats(joined.view(np.uint8))
    found = []
    for label in range(1, total):
        left, top, width, height = stats[label, :4].tolist()
        loose = Box(left, top, left + width, top + height)
        own = (labels[loose.at] == label) & inside[loose.at]
        tight = bounds(own)
        found.append((tight.shifted(area.left + left, area.top + top), own[tight.at]))
    return found


def blanked(picture: Picture, boxes: Sequence[Box]) -> Picture:
    """The picture with these boxes painted grey."""
    if boxes:
        picture = picture.copy()
    for box in boxes:
        picture[box.at] = 128
    return picture


def keeping_to(mask: Mask, before: Picture, after: Picture) -> Picture:
    """The second picture, made equal to the first outside the mask."""
    return cv2.copyTo(after, mask.view(np.uint8), before.copy())
