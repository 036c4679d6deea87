"""The picture that a reviewer is shown. It has no score, no label and no word of the finding."""

from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.diff.model import Finding
from trace_ui.diff.pixels.arrays import Box, Picture, union
from trace_ui.diff.proof import overlaid_edges
from trace_ui.review.saved import Sides

_MARGIN_PX = 24
_LEAST_SIDE_PX = 96
_MAX_ZOOM = 4
_PANEL_PX = 760
_MOMENT_PANEL_PX = 520
_LABEL_PX = 30
_LEAST_PANEL_PX = 220
# Closer together at first, where a later start and a slower motion part ways.
_MOMENTS = (0.04, 0.12, 0.25, 0.45, 0.7, 1)


class Moment(NamedTuple):
    ms: float
    before: Picture
    after: Picture


class Card(NamedTuple):
    moments: list[Moment]
    scale: float

    def unchanged(self) -> "Card":
        return self._replace(moments=[moment._replace(after=moment.before) for moment in self.moments])

    def mirrored(self) -> "Card":
        return self._replace(moments=[Moment(ms, cv2.flip(old, 1), cv2.flip(new, 1)) for ms, old, new in self.moments])

    def with_box(self, colour: tuple[int, int, int]) -> "Card":
        """The same on both sides, but for a box in the middle of the second."""
        moments = []
        for moment in self.moments:
            after = moment.before.copy()
            height, width = after.shape[:2]
            box = Box(width // 3, height // 3, width - width // 3, height - height // 3)
            # The rim shows on a page of the same colour.
            after[box.grown(2).at], after[box.at] = 0, colour
            moments.append(moment._replace(after=after))
        return self._replace(moments=moments)

    def png(self) -> bytes:
        height, width = self.moments[0].before.shape[:2]
        lone = len(self.moments) == 1
        zoom = min((_PANEL_PX if lone else _MOMENT_PANEL_PX) / max(width, height), _MAX_ZOOM / self.scale)
        if lone:
            _, before, after = self.moments[0]
            grid = [[("BEFORE", before), ("AFTER", after), ("EDGES", overlaid_edges(before, after))]]
        else:
            grid = [[(f"BEFORE {ms:.0f} ms", old), (f"AFTER {ms:.0f} ms", new)] for ms, old, new in self.moments]
        # Whichever way makes the card squarer.
        if (width > height) == lone:
            grid = [list(column) for column in zip(*grid, strict=True)]
        panels = np.vstack([np.hstack([_panel(label, picture, zoom) for label, picture in row]) for row in grid])
        footer = _label(f"Shown at {zoom * self.scale:.2g} times the size", panels.shape[1])
        return cv2.imencode(".png", np.vstack([panels, footer]))[1].tobytes()


def card_of(finding: Finding, sides: Sides) -> Card:
    pairs = (
        _moments(finding, sides) if finding.label == "timing" else [(finding.baseline_frame, finding.candidate_frame)]
    )
    box = Box.covering(finding.region, sides.scale)
    box = union([box, box.shifted(-round((finding.dx or 0) * sides.scale), -round((finding.dy or 0) * sides.scale))])
    margin = max(_MARGIN_PX * sides.scale, (_LEAST_SIDE_PX * sides.scale - min(box.width, box.height)) / 2)
    moments = []
    for old, new in pairs:
        before, after = sides.pair(old, new)
        area = box.grown(round(margin)).within(Box.of(after))
        crop = (area if area.area else Box.of(after)).at
        moments.append(Moment(sides.times_ms[1][new], before[crop].copy(), after[crop].copy()))
    return Card(moments, sides.scale)


def _moments(finding: Finding, sides: Sides) -> list[tuple[int, int]]:
    """Frames that are equally long after the same input, though each side may have reached it at another time."""
    old, new, lag_ms = finding.baseline_frame, finding.candidate_frame, 0.0
    if sides.path:
        # Where the motion ends in both, the candidate is late by the finding's lag.
        ended = sides.frame_at(1, finding.to_ms)
        (old, new), lag_ms = next((pair for pair in sides.path if pair[1] >= ended), (old, new)), finding.lag_ms or 0
    ahead_ms = sides.times_ms[0][old] - sides.times_ms[1][new] + lag_ms
    length_ms = finding.to_ms - min(lag_ms, 0) - finding.from_ms
    times_ms = (finding.from_ms + share * length_ms for share in _MOMENTS)
    return sorted({(sides.frame_at(0, ms + ahead_ms), sides.frame_at(1, ms)) for ms in times_ms})


def _panel(label: str, picture: Picture, zoom: float) -> Picture:
    width, height = (max(round(side * zoom), 1) for side in picture.shape[1::-1])
    shown = cv2.resize(picture, (width, height), interpolation=cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA)
    framed = np.pad(shown, ((4, 4), (4, 4 + max(_LEAST_PANEL_PX - width, 0)), (0, 0)), constant_values=96)
    return np.vstack([_label(label, framed.shape[1]), framed])


def _label(words: str, width: int) -> Picture:
    strip = np.full((_LABEL_PX, width, 3), 255, np.uint8)
    cv2.putText(strip, words, (6, _LABEL_PX - 8), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (0, 0, 0), 1, cv2.LINE_AA)
    return strip
