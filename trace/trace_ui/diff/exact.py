"""Judges one clip of two of Trace's own recordings. They are exact, so whatever differs in it must be reported."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from trace_ui.diff import words
from trace_ui.diff.align import align
from trace_ui.diff.clips import Clip
from trace_ui.diff.corridor import outside
from trace_ui.diff.elements import Layouts
from trace_ui.diff.explain import explain
from trace_ui.diff.frames import Frames
from trace_ui.diff.pair import ROUNDING_LEVELS, Difference
from trace_ui.diff.pixels import Box, Mask, bounds, differing_box, distance, keeping_to, union
from trace_ui.diff.reel import Reel, partners, pixels_of
from trace_ui.diff.sightings import Judge, Sighting
from trace_ui.diff.timing import Passage
from trace_ui.recording.model import FRAME_MS
from trace_ui.recording.rest import LOAD, last_input

_BAND_MS = 6000
# Going further or looking different changes the frame in which an easing's last visible step falls.
_CLEAR_LAG_MS = 5.5 * FRAME_MS
_CLEAR_START_MS = 2.5 * FRAME_MS
_LEFT_BY_WARP = 0.25

Explained = dict[object, list[Difference]]


class ClipJudge:
    """Frames in the sightings that it returns are the recordings', and times are by `Frames.steps`."""

    def __init__(self, frames: Frames, clip: Clip, tile: int, explained: Explained) -> None:
        self.frames, self.clip, self.tile, self._explained = frames, clip, tile, explained
        self.path = align(clip.before, clip.after, clip.before.starts_ms, _BAND_MS)
        self.judge = Judge(clip.before, clip.after, self.path, self._look, tile, clip.box[:2])
        self.retimed = False

    def sightings(self) -> list[Sighting]:
        found = self.judge.at_rest()
        for passage in self.judge.passages:
            beside = self.judge.stands_beside(passage)
            timing = self._timing(passage, beside) if self.judge.is_same_motion(passage) else None
            strays = self.judge.in_motion(passage, retimed=bool(timing)) if timing or beside else self._strict(passage)
            # A flicker at the end of a motion also makes it end later. That is one fault.
            extra_ms = sum(each.to_ms - each.from_ms for each in strays)
            if timing and not (strays and abs(timing.lag_ms or 0) <= extra_ms + _CLEAR_START_MS):
                found.append(timing)
                self.retimed = True
            found += strays
        return [self._from_its_input(each, found) for each in found] or self._at_worst(self.clip.differing)

    def _from_its_input(self, sighting: Sighting, found: list[Sighting]) -> Sighting:
        """In a chain of retimed motions every frame differs. A difference at its end dates from the last input."""
        for timing in found:
            if sighting.standing and timing.lag_ms is not None and timing.from_ms <= sighting.from_ms < timing.to_ms:
                return replace(sighting, from_ms=max(sighting.from_ms, self._input_ms(timing.to_ms)))
        return sighting

    def _input_ms(self, before_ms: float) -> float:
        """The time of the first frame to show the last input before this time."""
        candidate, steps = self.frames.recordings[1], self.frames.steps
        action = last_input(candidate, steps[min(round(before_ms / FRAME_MS), len(steps) - 1)][1])
        frame = 0 if action == LOAD else candidate.actions[action].frame + 1
        return bisect_left(steps, frame, key=lambda step: step[1]) * FRAME_MS

    def _strict(self, passage: Passage) -> list[Sighting]:
        """Both sides move at the same times between the same pictures, so each frame is compared with its own."""
        reels = self.clip.before, self.clip.after
        moving = [side for side in (0, 1) if passage.steps[0][side] < passage.steps[-1][side]]
        first = min(reels[side].firsts[passage.steps[0][side] + 1] for side in moving)
        last = max(reels[side].firsts[passage.steps[-1][side]] for side in moving)
        if not self.judge.is_rest(passage.steps[0]):
            first = self.clip.differing.start
        last += not self.judge.is_rest(passage.steps[-1])
        steps = [index for index in range(first, last) if self.clip.differs_at(index)]
        runs = np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1) if steps else []
        return [each for run in runs for each in self._at_worst(range(run[0], run[-1] + 1))]

    def _at_worst(self, steps: range) -> list[Sighting]:
        def clarity(index: int) -> float:
            named = all(self.frames.has_layout(side, frame) for side, frame in enumerate(self.frames.steps[index]))
            return self._gap(index) * (2 if named else 1)

        worst = max(filter(self.clip.differs_at, steps), key=clarity)
        old, new, differences = self._look(range(worst, worst + 1), range(worst, worst + 1), None)
        span = steps.start * FRAME_MS, steps.stop * FRAME_MS
        # Where a half-transparent thing is tinted, what shows through it takes another gain.
        tints = [each.box for each in differences if each.gain is not None]
        kept = [d for d in differences if d.gain or d.facts or all(d.box.share_in(tint) < 0.9 for tint in tints)]
        return [Sighting(each, *span, old, new) for each in kept]

    def _gap(self, index: int) -> float:
        before, after = self.clip.before, self.clip.after
        return cv2.norm(before.thumbs[before.shot_at(index)], after.thumbs[after.shot_at(index)], cv2.NORM_L1)

    def _timing(self, passage: Passage, beside: bool) -> Sighting | None:
        start_lag, end_lag = passage.start_lag_ms, passage.end_lag_ms
        old_ms, new_ms = passage.length_ms(0), passage.length_ms(1)
        clear = abs(start_lag) > _CLEAR_LAG_MS or abs(end_lag) > max(_CLEAR_LAG_MS, 0.15 * min(old_ms, new_ms) * beside)
        clear |= beside and min(abs(start_lag), abs(end_lag)) > _CLEAR_START_MS
        if not clear and not (passage.widest_lag_ms or start_lag or end_lag):
            return None
        if not clear and (beside or not self._warp_explains(passage)):
            return None
        parts, lag_ms = [], end_lag
        if abs(end_lag - start_lag) <= 1.5 * FRAME_MS and start_lag:
            parts, lag_ms = [f"{'starts' if new_ms else 'changes'} {words.later(start_lag)}"], start_lag
        elif end_lag or start_lag:
            parts = [f"starts {words.later(start_lag)}"] if abs(start_lag) > _CLEAR_START_MS else []
            ends = [passage.span_ms(side)[1] for side in (0, 1)]
            input_ms = self._input_ms(max(ends))
            # An easing's first steps are too small to see, so a motion that follows its input is timed from that.
            if not parts and passage.span_ms(0)[0] - input_ms < _CLEAR_START_MS and input_ms <= min(ends):
                old_ms, new_ms = (end - input_ms for end in ends)
            parts.append(words.pace(old_ms, new_ms))
            lag_ms = end_lag or start_lag
        else:
            lag_ms = passage.widest_lag_ms
            parts = [f"moves at another pace, up to {words.duration(lag_ms)} {'behind' if lag_ms > 0 else 'ahead'}"]
        start_ms, end_ms = min(passage.span_ms(side)[0] for side in (0, 1)), max(passage.span_ms(s)[1] for s in (0, 1))
        steps = range(round(start_ms / FRAME_MS), max(round(end_ms / FRAME_MS), round(start_ms / FRAME_MS) + 1))
        old, new = self.frames.steps[max(steps, key=self._gap)]
        box = self.judge.swept(passage.steps).within(Box(0, 0, *self.frames.canvas))
        around = [
            self.frames.steps[index] for index in (max(steps.start - 1, 0), min(steps.stop, len(self.frames.steps) - 1))
        ]
        difference = self._by_samples(Difference("timing", box), [(old, new), *around])
        return Sighting(
            difference, start_ms, max(end_ms, start_ms + FRAME_MS), old, new, lag_ms=lag_ms, how=" and ".join(parts)
        )

    def _warp_explains(self, passage: Passage) -> bool:
        """Whether each side's pictures lie between the other's far more closely than beside those of the same time."""
        reels: Sequence[Reel] = (self.clip.before, self.clip.after)
        left = 0.0
        for side in (0, 1):
            pairs = partners(passage.steps, side)
            for shot, mine in enumerate(pairs, passage.steps[0][side]):
                around = reels[1 - side].thumbs[max(mine.start - 1, 0) : mine.stop + 1]
                left += float(outside(reels[side].thumbs[shot], around.min(axis=0), around.max(axis=0)).sum())
        spans = passage.span_ms(0) + passage.span_ms(1)
        steps = range(round(min(spans) / FRAME_MS), round(max(spans) / FRAME_MS))
        thumbs = ([reel.thumbs[reel.shot_at(index)] for reel in reels] for index in steps)
        return left <= 2 * _LEFT_BY_WARP * sum(float(distance(*pair).sum()) for pair in thumbs)

    def _look(self, olds: range, news: range, tiles: Mask | None) -> tuple[int, int, list[Difference]]:
        shared = range(max(olds.start, news.start), min(olds.stop, news.stop))
        old, new = (self._best_frame(side, shared or steps) for side, steps in enumerate((olds, news)))
        area = self.clip.area
        if tiles is not None:
            area = np.zeros_like(area)
            area[self.clip.box.at] = tiles & self.clip.area[self.clip.box.at]
        key = (self.frames.key((old, new)), self.frames.masks((old, new)), np.packbits(area).tobytes())
        if key not in self._explained:
            self._explained[key] = self._explain(old, new, area) if key[0][0] != key[0][1] else []
        return old, new, self._explained[key]

    def _best_frame(self, side: int, steps: range) -> int:
        frames = [self.frames.steps[index][side] for index in steps]
        return next((frame for frame in reversed(frames) if self.frames.has_layout(side, frame)), frames[-1])

    def _explain(self, old: int, new: int, area: Mask) -> list[Difference]:
        before, after = self.frames.pair(old, new)
        if differing_box(before, after).share_in(bounds(area).times(self.tile)) < 1 or not area[bounds(area).at].all():
            after = keeping_to(pixels_of(area, self.tile, *self.frames.canvas), before, after)
        box = differing_box(before, after)
        if not box.area:
            return []
        old_layout, new_layout = self.frames.layout(0, old), self.frames.layout(1, new)
        if old_layout is None or new_layout is None:
            found = [self._by_samples(each, [(old, new)]) for each in explain(before, after, rigid=True)]
        else:
            layouts = Layouts(old_layout, new_layout, box, self.frames.scale)
            found = layouts.name(explain(before, after, hints=layouts.hints(), rigid=not layouts.alike))
        faint = not differing_box(before, after, ROUNDING_LEVELS).area
        return [
            replace(each, box=each.box if each.was else each.box.within(Box.of(after)), faint=faint and not each.facts)
            for each in found
        ]

    def _by_samples(self, difference: Difference, steps: list[tuple[int, int]]) -> Difference:
        """Named after the target that it fits best. Targets are measured in every frame, unlike layouts."""
        boxes: dict[str, list[Box]] = {}
        for step in steps:
            for recording, frame in zip(self.frames.recordings, step, strict=True):
                for name, matches in recording.samples[frame].targets.items():
                    shown = (Box.covering(each.shown, self.frames.scale) for each in matches if each.shown)
                    boxes.setdefault(name, []).extend(box for box in shown if box.within(difference.box).area)
        places = {name: union(found) for name, found in boxes.items() if found}
        holding = [name for name, box in places.items() if difference.box.share_in(box.grown(2 * self.tile)) > 0.6]
        if not holding:
            return difference
        fits = {name: max(box.overlap(difference.box) for box in (places[name], *boxes[name])) for name in holding}
        holding.sort(key=lambda name: (-round(fits[name], 1), -len(boxes[name])))
        part = fits[holding[0]] < 0.25
        return replace(difference, subject=f"part of {holding[0]}" if part else holding[0], targets=tuple(holding))
