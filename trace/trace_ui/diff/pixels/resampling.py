"""The classical window test: which pixels differ by more than resampling can account for."""

import cv2

from trace_ui.diff.pixels.arrays import Mask, Picture, Plane, contrast, distance, square, strongest

THRESHOLD = 6
_CONTRAST_SHARE = 0.08


def excess(one: Picture, other: Picture, contrast_share: float = _CONTRAST_SHARE) -> Plane:
    """By how many levels each pixel lies outside the range of its neighbours in the other picture.

    Resampling blurs a picture and nudges it by less than a pixel. So both are softened first, and where both have
    an edge, a share of its contrast is forgiven too.
    """
    one, other = (cv2.GaussianBlur(picture, (5, 5), 0.9) for picture in (one, other))
    low, high = cv2.erode(one, square(1)), cv2.dilate(one, square(1))
    other_low, other_high = cv2.erode(other, square(1)), cv2.dilate(other, square(1))
    outside = cv2.max(
        cv2.max(cv2.subtract(one, other_high), cv2.subtract(other_low, one)),
        cv2.max(cv2.subtract(other, high), cv2.subtract(low, other)),
    )
    shared = cv2.min(*(cv2.dilate(strongest(spread), square(1)) for spread in (high - low, other_high - other_low)))
    return cv2.addWeighted(strongest(outside), 1, shared, -contrast_share, 0)


def unlike(one: Picture, other: Picture, threshold: float = THRESHOLD) -> Mask:
    return excess(one, other) > threshold


def only_resampled(one: Picture, other: Picture, level: int) -> bool:
    """Whether they differ by more than the level only along edges, and there by no more than resampling makes."""
    on_plain = (distance(one, other) > level) & (contrast(one, 2) <= level) & (contrast(other, 2) <= level)
    return not on_plain.any() and not unlike(one, other).any()
