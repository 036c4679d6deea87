"""Measures exactly how two recordings of one build differ, frame for frame. Nothing is aligned or forgiven."""

from functools import lru_cache, partial
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from trace_ui.diff.recordings.server_answers import first_differing_answer
from trace_ui.geometry import Rect
from trace_ui.recording import store
from trace_ui.recording.model import Record, Recording, Sample, frame_ms
from trace_ui.recording.pixels import decode


class FrameDifference(Record, frozen=True):
    frame: int
    changed_pixels: int
    total_pixels: int
    channel_sum: int
    """The absolute differences of every channel, summed."""
    max_channel: int
    region: Rect | None = None
    """Around the changed pixels, in CSS pixels."""
    targets: tuple[str, ...] = ()
    """Those whose place, visibility or state differs."""


class FirstDifference(Record, frozen=True):
    frame: int
    at_ms: float
    region: Rect | None
    cause: str


class Repeat(Record, frozen=True):
    """One replay against the first. The ratio and the mean are over every pixel of every frame that both have."""

    exact: bool
    changed_pixels: int
    changed_ratio: float
    mean_channel_difference: float
    max_channel_difference: int
    first_difference: FirstDifference | None
    frames: tuple[FrameDifference, ...]
    """Only those that differ."""


def compare_repeat(first: Recording, other: Recording) -> Repeat:
    assert first.pictures and other.pictures

    @lru_cache(maxsize=4)
    def pixels(side: int, name: str) -> NDArray[np.int16]:
        return decode(name, partial(store.read, (first, other)[side])).astype(np.int16)

    differences, total = [], 0
    for frame, (one, two) in enumerate(zip(first.samples, other.samples, strict=False)):
        scale = first.scenario.context.device_scale_factor
        area = round(one.width * scale) * round(one.height * scale)
        total += area
        targets = _differing_targets(one, two)
        if not store.same_picture(first, frame, other, frame):
            pair = pixels(0, first.pictures[frame]), pixels(1, other.pictures[frame])
            differences.append(_measure(frame, *pair, scale, targets))
        elif targets:
            differences.append(FrameDifference(frame, 0, area, 0, 0, None, targets))
    changed = sum(difference.changed_pixels for difference in differences)
    exact = not differences and store.geometry_hash(first) == store.geometry_hash(other)
    return Repeat(
        exact=exact,
        changed_pixels=changed,
        changed_ratio=changed / total,
        mean_channel_difference=sum(difference.channel_sum for difference in differences) / (3 * total),
        max_channel_difference=max((difference.max_channel for difference in differences), default=0),
        first_difference=None if exact else _first_difference(first, other, differences),
        frames=tuple(differences),
    )


def _differing_targets(one: Sample, two: Sample) -> tuple[str, ...]:
    first, second = store.poses(one), store.poses(two)
    names = [name for name in sorted(first.keys() | second.keys()) if first.get(name) != second.get(name)]
    return (*names, *["the focus"] * ((one.focus.rect, one.focus.problem) != (two.focus.rect, two.focus.problem)))


def _measure(
    frame: int, one: NDArray[np.int16], two: NDArray[np.int16], scale: float, targets: tuple[str, ...]
) -> FrameDifference:
    height, width = np.maximum(one.shape[:2], two.shape[:2]).tolist()
    one, two = (np.pad(side, ((0, height - len(side)), (0, width - side.shape[1]), (0, 0))) for side in (one, two))
    channels = np.abs(one - two)
    rows, columns = np.nonzero(channels.any(axis=2))
    region = None
    if len(rows):
        left, top, right, bottom = (
            int(edge) / scale for edge in (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        )
        region = Rect(left, top, right - left, bottom - top)
    return FrameDifference(frame, len(rows), width * height, int(channels.sum()), int(channels.max()), region, targets)


def _first_difference(first: Recording, other: Recording, differences: list[FrameDifference]) -> FirstDifference:
    if not differences:
        frame = min(len(first.samples), len(other.samples))
        cause = f"one replay ran for {len(first.samples)} frames and the other for {len(other.samples)}"
        return FirstDifference(frame, frame_ms(frame), None, cause)
    difference = differences[0]
    return FirstDifference(
        difference.frame, frame_ms(difference.frame), difference.region, _likely_cause(first, other, difference)
    )


def _likely_cause(first: Recording, other: Recording, difference: FrameDifference) -> str:
    if escaped := sorted({*first.unheld, *other.unheld}):
        return f"the clock does not control {'; '.join(escaped)}"
    what = ", ".join(difference.targets) or _element_at(first, difference) or "the picture"
    if answer := first_differing_answer(first, other, difference.frame):
        return (
            f"{what} differs after the server answered {answer.method} {answer.url} differently. "
            'Give the build a "reset", or fix that answer with "network" or "har"'
        )
    for one, two in zip_longest(first.exchanges, other.exchanges):
        if min(exchange.frame for exchange in (one, two) if exchange) > difference.frame:
            break
        if one is None or two is None or (one.url, one.status) != (two.url, two.status):
            return f"the replays' requests or their statuses differ, first at {(one or two).url}"
    if not difference.targets and difference.max_channel <= 2:
        return f"{what} was drawn slightly differently, as anti-aliasing or a layer's rounding may be"
    return f"{what} differs with no request to explain it, so it may follow a source that Trace does not detect"


def _element_at(recording: Recording, difference: FrameDifference) -> str | None:
    """The smallest element around the middle of the difference."""
    if difference.region is None:
        return None
    latest = max(frame for frame in recording.layouts if frame <= difference.frame)
    around = [
        element
        for element in store.read_layout(recording, recording.layouts[latest])
        if element.rect.contains(difference.region.centre)
    ]
    return min(around, key=lambda element: element.rect.width * element.rect.height).label if around else None
