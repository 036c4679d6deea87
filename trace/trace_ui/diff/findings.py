"""Turns sightings into findings, and marks those that a declared change claims."""

from collections.abc import Callable, Sequence
from pathlib import Path

from trace_ui.diff import words
from trace_ui.diff.model import Finding
from trace_ui.diff.pixels.arrays import Box, Picture, union
from trace_ui.diff.proof import save_proof
from trace_ui.diff.time.sightings import Sighting
from trace_ui.geometry import Rect
from trace_ui.scenario.changes import Change

_TOLERANCE_PX = 1
_TOLERANCE_GAIN = 0.05
_TOLERANCE_MS = 50


def finding(
    sighting: Sighting,
    when: str,
    pictures: Callable[[int, int], tuple[Picture, Picture]],
    out_folder: Path,
    *,
    scale: float = 1,
    changes: Sequence[Change] | None = None,
) -> Finding:
    """`scale` is the number of the pictures' pixels to a CSS pixel."""
    difference = sighting.difference
    shown = union([difference.box, difference.source])
    moved = difference.label == "moved"
    if sighting.instant and difference.label in ("moved", "resized"):
        when += ", for a moment"
    return Finding(
        label=difference.label,
        sentence=words.sentence(when, difference, scale, sighting.how),
        from_ms=round(sighting.from_ms, 2),
        to_ms=round(sighting.to_ms, 2),
        region=difference.box.rect(scale),
        baseline_frame=sighting.baseline_frame,
        candidate_frame=sighting.candidate_frame,
        dx=round((difference.dx or 0) / scale, 2) + 0.0 if moved else None,
        dy=round((difference.dy or 0) / scale, 2) + 0.0 if moved else None,
        gain=difference.gain,
        lag_ms=None if sighting.lag_ms is None else round(sighting.lag_ms, 2),
        target=next(iter(difference.targets), None),
        claimed=None if changes is None else any(claims(change, sighting, scale) for change in changes),
        proof=save_proof(*pictures(sighting.baseline_frame, sighting.candidate_frame), shown, out_folder),
    )


def claims(change: Change, sighting: Sighting, scale: float) -> bool:
    difference = sighting.difference
    if change.label not in (None, difference.label) or change.target not in (None, *difference.targets):
        return False
    if change.region:
        region = Rect(change.region.x, change.region.y, change.region.width, change.region.height)
        if difference.box.share_in(Box.covering(region, scale).grown(round(2 * scale))) < 0.9:
            return False

    def near(declared: float | None, measured: float | None, tolerance: float) -> bool:
        allowed = tolerance if change.tolerance is None else change.tolerance
        return declared is None or (measured is not None and abs(declared - measured) <= allowed + 1e-6)

    vector = [(change.dx or 0, (difference.dx or 0) / scale), (change.dy or 0, (difference.dy or 0) / scale)]
    return (
        ((change.dx is None and change.dy is None) or all(near(*axis, _TOLERANCE_PX) for axis in vector))
        and near(change.gain, difference.gain, _TOLERANCE_GAIN)
        and near(change.lag_ms, sighting.lag_ms, _TOLERANCE_MS)
    )
