"""What a recording in real time holds that is no fact about the build: load time, stalls, spinners and carets."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Box, Mask, Picture, clusters, differing_box, distance, grey, grow
from trace_ui.diff.pixels.pair import differing, soften
from trace_ui.diff.time.timeline import Timeline

_SAME_LEVELS = 4
SHARPENING_LEVELS = 12
_LETTERBOX_GREY = 128
_BRIEF_BLANK_MS = 300
_MAX_LEAD_IN_MS = 1500
_MAX_PAINTS = 3
_MAX_STALL_MS = 1000
_WINDOW_MS = 500
_MAX_BLINK_MS = 700
_MIN_WINDOWS = 5
_ENDLESS_SHARE = 0.8
_MAX_ENDLESS_AREA = 0.03


def same_shot(one: Picture, other: Picture) -> bool:
    """Whether two thumbnails differ only as a codec refines a picture. It is least sure of the colour of one tile."""
    levels = cv2.norm(one, other, cv2.NORM_INF)
    if not _SAME_LEVELS < levels <= SHARPENING_LEVELS:
        return levels <= _SAME_LEVELS
    views = (grey(one), grey(other)), (cv2.blur(one, (3, 3)), cv2.blur(other, (3, 3)))
    return all(cv2.norm(first, second, cv2.NORM_INF) <= _SAME_LEVELS for first, second in views)


def after_loading(before: Timeline, after: Timeline) -> tuple[Timeline, Timeline]:
    """Without the start at which the recorder has no page yet. A long blank start on both sides is a picture."""
    timelines = before, after
    boxed = [_leading(timeline, blank_too=False) for timeline in timelines]
    blank = [_leading(timeline, blank_too=True) for timeline in timelines]
    lengths_ms = [
        timeline.starts_ms[end] - timeline.starts_ms[start]
        for timeline, start, end in zip(timelines, boxed, blank, strict=True)
    ]
    firsts = boxed if min(lengths_ms) >= _BRIEF_BLANK_MS else blank
    old, new = (_from(timeline, _painted(timeline, shot)) for timeline, shot in zip(timelines, firsts, strict=True))
    return old, new


def _leading(timeline: Timeline, blank_too: bool) -> int:
    def is_padding(pixels: Picture) -> bool:
        return bool(np.abs(pixels.astype(int) - _LETTERBOX_GREY).max() <= _SAME_LEVELS)

    for shot, thumb in enumerate(timeline.thumbs[:-1]):
        letterboxed = (is_padding(thumb[-1]) or is_padding(thumb[:, -1])) and not is_padding(
            timeline.thumbs[-1, -1, -1]
        )
        blank = blank_too and np.ptp(thumb, axis=(0, 1)).max() <= _SAME_LEVELS
        if not (letterboxed or blank) or timeline.starts_ms[shot + 1] > _MAX_LEAD_IN_MS:
            return shot
    return len(timeline) - 1


def _painted(timeline: Timeline, first: int) -> int:
    """A page may be painted in a few pieces."""
    soon = np.flatnonzero(timeline.holds[first : first + _MAX_PAINTS])
    return first + int(soon[0]) if len(soon) else first


def _from(timeline: Timeline, shot: int) -> Timeline:
    return Timeline(timeline.firsts[shot:], timeline.starts_ms[shot:], timeline.thumbs[shot:], timeline.hold_ms)


def endless_tiles(before: Timeline, after: Timeline) -> Mask:
    """Small places that keep changing from start to end on both sides. Their phase is chance."""
    endless = _restless(before) & _restless(after)
    for box, own in clusters(endless, 4):
        endless[box.at] = own.any() and box.area <= _MAX_ENDLESS_AREA * endless.size
    return grow(endless, 2)


def _restless(timeline: Timeline) -> Mask:
    windows = ((timeline.starts_ms[:-1] - timeline.starts_ms[0]) // _WINDOW_MS).astype(int)
    total = int((timeline.starts_ms[-1] - timeline.starts_ms[0]) // _WINDOW_MS)
    busy = np.zeros(timeline.thumbs.shape[1:3], int)
    firsts = np.searchsorted(windows, np.arange(total + 1))
    # A caret is the slowest thing that never stops. Any longer calm means that all the motions end.
    calm = timeline.lengths_ms[1:-1].max(initial=0) > _MAX_BLINK_MS
    if not calm and total >= _MIN_WINDOWS and np.count_nonzero(np.diff(firsts)) >= _ENDLESS_SHARE * total:
        for first, end in pairwise(firsts):
            if len(thumbs := timeline.thumbs[max(first - 1, 0) : end]):
                busy += grow(distance(thumbs.max(axis=0), thumbs.min(axis=0)) > 2 * _SAME_LEVELS, 1)
    return np.asarray(busy >= max(_ENDLESS_SHARE * total, 1))


def without(timeline: Timeline, tiles: Mask) -> Timeline:
    """The timeline with these tiles blanked, and the shots that then show one picture joined."""
    if not tiles.any():
        return timeline
    thumbs = timeline.thumbs.copy()
    thumbs[:, tiles] = 128
    kept = [0]
    for shot in range(1, len(timeline)):
        if not same_shot(thumbs[shot], thumbs[kept[-1]]):
            kept.append(shot)
    bounds = np.array([*kept, len(timeline)])
    return Timeline(timeline.firsts[bounds], timeline.starts_ms[bounds], thumbs[bounds[1:] - 1], timeline.hold_ms)


def with_stalls(timeline: Timeline) -> Timeline:
    """Marks the long shots at which a motion froze in full flight and then went on."""
    stalls: list[int] = []
    for shot in np.flatnonzero(timeline.holds[1:-1] & (timeline.lengths_ms[1:-1] < _MAX_STALL_MS)) + 1:
        if timeline.holds[shot - 1] and shot - 1 not in stalls[-1:]:
            continue
        last, this, following = (cv2.blur(thumb, (5, 5)) for thumb in timeline.thumbs[shot - 1 : shot + 2])
        into, out, across = cv2.norm(last, this), cv2.norm(this, following), cv2.norm(last, following)
        if into > 0.25 * out and across**2 > 1.1 * (into**2 + out**2):
            stalls.append(int(shot))
    return replace(timeline, stalls=tuple(stalls))


def without_carets(before: Picture, after: Picture, noise: int, tile: int) -> Picture:
    """The second picture with the first one's pixels wherever only a thin upright stroke differs."""
    area = differing_box(before, after, noise).grown(4).within(Box.of(after))
    if area.area <= 64:
        return after
    differs = differing(soften(before[area.at], noise), soften(after[area.at], noise), noise)
    for box, _ in clusters(differs, tile):
        if box.width <= 0.65 * tile and max(3 * box.width, tile) <= box.height <= 6 * tile:
            caret, after = box.shifted(area.left, area.top).grown(2).at, after.copy()
            after[caret] = before[caret]
    return after
