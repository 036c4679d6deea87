"""Compares two images."""

from collections.abc import Sequence
from pathlib import Path

from trace_ui.diff import words
from trace_ui.diff.findings import finding
from trace_ui.diff.media.read_image import Still
from trace_ui.diff.model import Diff
from trace_ui.diff.pixels.arrays import Box, blanked, distance, keeping_to, padded
from trace_ui.diff.pixels.explain import explain
from trace_ui.diff.pixels.faint_tones import faint_tones
from trace_ui.diff.pixels.pair import Difference
from trace_ui.diff.time.sightings import Sighting
from trace_ui.scenario.changes import Change

JPEG_NOISE = 10
_CONVERSION_LEVELS = 2


def diff_images(
    before: Still, after: Still, out_folder: Path, masks: Sequence[Box] = (), changes: Sequence[Change] | None = None
) -> Diff:
    noise = JPEG_NOISE if before.lossy or after.lossy else 0
    old_box, new_box = Box.of(before.picture), Box.of(after.picture)
    width, height = max(old_box.width, new_box.width), max(old_box.height, new_box.height)
    old, new = (blanked(padded(still.picture, width, height), masks) for still in (before, after))
    if not noise and (before.recoloured or after.recoloured):
        new = keeping_to(distance(old, new) > _CONVERSION_LEVELS, old, new)
    differences = explain(old, new, noise)
    if noise:
        differences += faint_tones(old, new, noise, differences)
    if old_box != new_box:
        differences.insert(0, Difference("resized", new_box, was=old_box, subject="The image"))
    findings = tuple(
        finding(Sighting(each, 0, 0, 0, 0), "", lambda *_: (old, new), out_folder, changes=changes)
        for each in differences
    )
    same = "Same picture, apart from compression noise." if noise else "Same picture."
    notes = ("The colour profiles differ, so the two were compared in the wider one.",) * (
        before.recoloured or after.recoloured
    )
    return Diff(summary=words.summary(findings, (), same), findings=findings, notes=notes)
