"""What the targets' boxes say of a clip. Unlike layouts, they are measured in every frame."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from trace_ui.diff.pixels.arrays import Box, union
from trace_ui.diff.pixels.pair import Difference
from trace_ui.diff.recordings.frames import Frames, Step
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match

_SHADOW_PX = 32
_JUMP_PX = 8
_JUMP_FRAMES = 3


class Detour(NamedTuple):
    """The most that one target is out of place in a stretch of time."""

    difference: Difference
    step: Step
    covers: Box
    """All that it and its shadow are drawn over, on either side."""
    varies: bool


def travel(old: Rect, new: Rect) -> tuple[float, float]:
    """How far both of its sides went the same way. Growing about its middle or from one side is no travel."""
    dx, dy = (
        round(sorted([start, end, 0])[1], 2)
        for start, end in ((new.x - old.x, new.right - old.right), (new.y - old.y, new.bottom - old.bottom))
    )
    return dx, dy


class TargetBoxes:
    def __init__(self, frames: Frames, area: Box) -> None:
        self.frames, self.area = frames, area

    def _box(self, rect: Rect) -> Box:
        return Box.covering(rect, self.frames.scale)

    def _tracks(self, steps: range) -> dict[tuple[str, int], list[tuple[Step, Match, Match]]]:
        """For each match that shows in the area, its two poses wherever both sides have it."""
        tracks = defaultdict(list)
        for step in self.frames.steps[steps.start : steps.stop]:
            olds, news = self._targets(0, step), self._targets(1, step)
            for name, matches in news.items():
                if len(matches) == len(olds.get(name, ())):
                    for index, (old, new) in enumerate(zip(olds.get(name, ()), matches, strict=True)):
                        if old.rendered and new.rendered:
                            tracks[name, index].append((step, old, new))
        return {key: track for key, track in tracks.items() if any(self._here(*poses) for _, *poses in track)}

    def _targets(self, side: int, step: Step) -> dict[str, tuple[Match, ...]]:
        return self.frames.recordings[side].samples[step[side]].targets

    def _here(self, *matches: Match) -> bool:
        return any(each.visible and each.shown and self._box(each.shown).within(self.area).area for each in matches)

    def detours(self, steps: range) -> list[Detour]:
        """One for each target that is somewhere else or of another size, less those that another holds."""
        found = [each for (name, _), track in self._tracks(steps).items() if (each := self._detour(name, track))]
        outer: list[Detour] = []
        for each in sorted(found, key=lambda each: -each.covers.area):
            if all(each.covers.share_in(other.covers) < 0.95 for other in outer):
                outer.append(each)
        return outer

    def _detour(self, name: str, track: list[tuple[Step, Match, Match]]) -> Detour | None:
        seen = [(step, old, new) for step, old, new in track if old.visible or new.visible]
        moves = [float(np.hypot(*travel(old.rect, new.rect))) for _, old, new in seen]
        growths = [
            max(abs(new.rect.width - old.rect.width), abs(new.rect.height - old.rect.height)) for _, old, new in seen
        ]
        amounts = moves if max(moves) >= max(1, max(growths) / 4) else growths
        if max(amounts) < 1:
            return None
        step, old, new = seen[int(np.argmax(amounts))]
        scale = self.frames.scale
        difference = Difference("resized", self._box(new.rect), was=self._box(old.rect), subject=name, targets=(name,))
        if amounts is moves:
            dx, dy = travel(old.rect, new.rect)
            difference = replace(difference, label="moved", was=None, dx=dx * scale, dy=dy * scale)
        covers = union(self._box(each.shown) for _, *poses in seen for each in poses if each.shown)
        return Detour(difference, step, covers.grown(round(_SHADOW_PX * scale)), max(amounts) - min(amounts) >= 1)

    def glitches(self, steps: range) -> bool:
        """Whether, on one side only, a target blinks off or shows for a moment somewhere off the other's way."""
        shown = [[self._targets(side, step) for step in self.frames.steps[steps.start : steps.stop]] for side in (0, 1)]
        for own, other in (shown, shown[::-1]):
            for name in own[0].keys() | own[-1].keys():
                mine, theirs = ([targets.get(name, ()) for targets in side] for side in (own, other))
                here = [self._here(*matches) for matches in mine]
                if here[0] and here[-1] and not all(here) and all(self._here(*matches) for matches in theirs):
                    return True
                if self._jumps(mine, theirs):
                    return True
        return False

    def _jumps(self, mine: list[tuple[Match, ...]], theirs: list[tuple[Match, ...]]) -> bool:
        def edges(rect: Rect) -> tuple[float, float, float, float]:
            return rect.x, rect.y, rect.right, rect.bottom

        way = np.array([edges(each.rect) for matches in theirs for each in matches if each.rendered])
        if not len(way):
            return False
        low, high = way.min(axis=0), way.max(axis=0)
        off = [
            max(
                (np.maximum(low - edges(m.rect), edges(m.rect) - high).max() for m in matches if self._here(m)),
                default=0,
            )
            for matches in mine
        ]
        return max(off) > _JUMP_PX and sum(each > 0.5 for each in off) <= _JUMP_FRAMES

    def stays(self, name: str, steps: range) -> bool:
        """Whether a target keeps its boxes on both sides, so that whatever it does is no motion."""
        frames = self.frames.steps[steps.start : steps.stop]
        poses = {
            (side, m.id, m.rect)
            for side in (0, 1)
            for step in frames
            for m in self._targets(side, step).get(name, ())
            if m.visible
        }
        return len(poses) == len({pose[:2] for pose in poses})

    def glide_alike(self, step: Step) -> bool:
        """Whether targets are in motion here, posed alike on both sides. The browser may draw either as a layer."""
        olds, news = (
            [
                (m.rect, m.opacity)
                for matches in self._targets(side, step).values()
                for m in matches
                if m.animating and self._here(m)
            ]
            for side in (0, 1)
        )
        return bool(olds) and olds == news

    def fills(self, box: Box, step: Step) -> bool:
        """Whether the box is that of a target which is posed alike on both sides."""
        olds, news = (
            {(m.shown, m.opacity) for matches in self._targets(side, step).values() for m in matches if m.visible}
            for side in (0, 1)
        )
        return any(shown and self._box(shown).overlap(box) > 0.8 for shown, _ in olds & news)

    def named(self, difference: Difference, steps: list[Step], slack_px: int) -> Difference:
        """Named after the target that it fits best."""
        boxes: dict[str, list[Box]] = {}
        for step in steps:
            for side in (0, 1):
                for name, matches in self._targets(side, step).items():
                    shown = (self._box(each.shown) for each in matches if each.shown)
                    boxes.setdefault(name, []).extend(box for box in shown if box.within(difference.box).area)
        places = {name: union(found) for name, found in boxes.items() if found}
        holding = [name for name, box in places.items() if difference.box.share_in(box.grown(slack_px)) > 0.6]
        if not holding:
            return difference
        fits = {name: max(box.overlap(difference.box) for box in (places[name], *boxes[name])) for name in holding}
        holding.sort(key=lambda name: (-round(fits[name], 1), -len(boxes[name])))
        part = fits[holding[0]] < 0.25
        return replace(difference, subject=f"part of {holding[0]}" if part else holding[0], targets=tuple(holding))
