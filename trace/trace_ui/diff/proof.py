"""The pictures that let a reader check a finding at a glance."""

from pathlib import Path

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Box, Picture, Plane, contrast
from trace_ui.diff.time.align import apart, fingerprints
from trace_ui.diff.time.timeline import Timeline
from trace_ui.recording.store import put

FOLDER = "diff"
_MARGIN_PX = 24
_GUTTER_PX = 8
_MAX_PANEL_PX = 1200
_MAX_SIMILARITY_PX = 256


def overlaid_edges(before: Picture, after: Picture) -> Picture:
    """Magenta and green, white where they coincide."""
    old, new = (cv2.convertScaleAbs(contrast(picture), alpha=6) for picture in (before, after))
    return cv2.merge([old, new, old])


def save_proof(before: Picture, after: Picture, box: Box, out_folder: Path) -> str:
    """The baseline, the candidate, and their edges."""
    area = box.grown(_MARGIN_PX).within(Box.of(after))
    area = area if area.area else Box.of(after)
    panels = [before[area.at], after[area.at]]
    panels.append(overlaid_edges(*panels))
    if (scale := _MAX_PANEL_PX / max(area.width, area.height)) < 1:
        size = (max(round(area.width * scale), 1), max(round(area.height * scale), 1))
        panels = [cv2.resize(panel, size, interpolation=cv2.INTER_AREA) for panel in panels]
    axis = 0 if area.width > 3 * area.height else 1
    gutter = np.full_like(panels[0].take([0] * _GUTTER_PX, axis), 128)
    return _save(np.concatenate([panels[0], gutter, panels[1], gutter, panels[2]], axis), out_folder)


def save_similarity(before: Timeline, after: Timeline, out_folder: Path) -> str:
    """Baseline frames down and candidate frames across, white where alike."""

    def sampled(timeline: Timeline) -> tuple[Timeline, Plane]:
        frames = np.linspace(0, timeline.firsts[-1] - 1, min(int(timeline.firsts[-1]), _MAX_SIMILARITY_PX))
        shots, order = np.unique((np.searchsorted(timeline.firsts, frames, "right") - 1).clip(0), return_inverse=True)
        bounds = np.append(shots, len(timeline))
        return Timeline(
            timeline.firsts[bounds], timeline.starts_ms[bounds], timeline.thumbs[shots], timeline.hold_ms
        ), order

    (old, rows), (new, columns) = sampled(before), sampled(after)
    distances = apart(*fingerprints(old, new))[np.ix_(rows, columns)]
    return _save((255 * (1 - distances / (distances.max() + 1e-6)) ** 2).astype(np.uint8), out_folder)


def _save(picture: Picture, out_folder: Path) -> str:
    return f"{FOLDER}/{put(out_folder / FOLDER, cv2.imencode('.png', picture)[1].tobytes(), '.png')}"
