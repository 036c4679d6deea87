"""Distances and overlaps between rectangles. Shapely is slow to import, so only a check that measures pays for it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from trace_ui.geometry import Rect
from trace_ui.recording.model import Match

if TYPE_CHECKING:
    from shapely import Polygon

# A popup within this gap of its trigger is beside it.
BESIDE_PX = 24


def gap_px(one: Rect, other: Rect) -> float:
    """The shortest distance between them, which is 0 if they touch or overlap."""
    return float(_box(one).distance(_box(other)))


def overlaps(ones: Sequence[Rect], others: Sequence[Rect]) -> Iterator[tuple[int, int, Rect]]:
    """The positions of each pair that overlaps, and the area that they share."""
    from shapely import STRtree

    boxes = [_box(rect) for rect in others]
    tree = STRtree(boxes)
    for position, box in enumerate(map(_box, ones)):
        for other in sorted(tree.query(box).tolist()):
            shared = box.intersection(boxes[other])
            if shared.area > 0:
                left, top, right, bottom = shared.bounds
                yield position, other, Rect(left, top, right - left, bottom - top)


def _box(rect: Rect) -> "Polygon":
    from shapely import box

    return box(rect.x, rect.y, rect.right, rect.bottom)


def is_sliver(match: Match) -> bool:
    """Whether no more than a hairline of it shows."""
    return match.shown is None or min(match.shown.width, match.shown.height) <= 2
