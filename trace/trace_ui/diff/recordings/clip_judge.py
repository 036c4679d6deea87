"""Judges one clip of two of Trace's own recordings. They are exact, so whatever differs in it must be reported."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from trace_ui.diff import words
from trace_ui.diff.pixels import resampling
from trace_ui.diff.pixels.arrays import Box, Mask, bounds, differing_box, distance, keeping_to
from trace_ui.diff.pixels.explain import explain
from trace_ui.diff.pixels.pair import ROUNDING_LEVELS, Difference
from trace_ui.diff.pixels.tints import one_way, tint
from trace_ui.diff.recordings.clips import HOLD_MS, Clip
from trace_ui.diff.recordings.elements import Layouts
from trace_ui.diff.recordings.frames import Frames, Step
from trace_ui.diff.recordings.target_boxes import TargetBoxes
from trace_ui.diff.time.align import align_through
from trace_ui.diff.time.passages import Passage
from trace_ui.diff.time.sightings import Judge, Sighting
from trace_ui.diff.time.strays import outside
from trace_ui.diff.time.timeline import Path, Timeline, partners, pixels_of
from trace_ui.recording.model import FRAME_MS

_BAND_MS = 6000
# Going further or looking different changes the frame in which an easing's last visible step falls.
_CLEAR_LAG_MS = 5.5 * FRAME_MS
_CLEAR_START_MS = 2.5 * FRAME_MS
_LEFT_BY_WARP = 0.25
_PROMPT_STEPS = 3
_FILL = re.compile("background-color|filter")
_RESTLESS_MS = 1500

Explained = dict[object, list[Difference]]


class ClipJudge:
    """Frames in the sightings that it returns are the recordings', and times are by `Frames.steps`."""

    def __init__(self, frames: Frames, clip: Clip, tile: int, explained: Explained) -> None:
        self.frames, self.clip, self.tile, self._explained = frames, clip, tile, explained
        self.targets = TargetBoxes(frames, clip.box.times(tile))
        pins = self._waiting_pairs()
        self.path = align_through(clip.before, clip.after, pins, _BAND_MS)
        self.judge = Judge(clip.before, clip.after, self.path, self._look, tile, clip.box[:2], pins=pins)
        self.retimed = False

    def _waiting_pairs(self) -> Path:
        """The pairs at which both sides wait on different pictures until the next input. Neither is merely late."""
        timelines = self.clip.before, self.clip.after
        pins = []
        for index in filter(self.clip.differs_at, self.frames.inputs):
            old, new = (timeline.shot_at(index) for timeline in timelines)
            shown = timelines[0].frames(old), timelines[1].frames(new)
            samples = (
                each.samples[at] for each, at in zip(self.frames.recordings, self.frames.steps[index], strict=True)
            )
            waited = all(index - each.start >= _PROMPT_STEPS for each in shown)
            prompted = any(each.stop <= index + _PROMPT_STEPS for each in shown)
            if waited and prompted and not any(each.fresh_animation for each in samples):
                pins.append((old, new))
        return list(dict.fromkeys(pins))

    def sightings(self) -> list[Sighting]:
        found = self.judge.at_rest()
        for passage in self.judge.passages:
            beside = self.judge.stands_beside(passage)
            if restless := self._restless(passage, found):
                found = restless
                continue
            same = self.judge.is_same_motion(passage) and (beside or not self.targets.glitches(self._steps(passage)))
            timing = self._timing(passage, beside) if same else None
            strays = self.judge.in_motion(passage, retimed=bool(timing)) if timing or beside else self._strict(passage)
            if beside and not timing:
                strays = [each for stray in strays for each in self._at_one_time(stray)]
            # A flicker at the end of a motion also makes it end later. That is one fault.
            extra_ms = sum(each.to_ms - each.from_ms for each in strays)
            if timing and not (strays and abs(timing.lag_ms or 0) <= extra_ms + _CLEAR_START_MS):
                found.append(timing)
                self.retimed = True
            found += strays
        return [self._from_its_input(each, found) for each in found] or self._at_worst(self.clip.differing)

    def _at_one_time(self, stray: Sighting) -> list[Sighting]:
        """Where neither side is late, a stray counts only if frames of the same time show it too."""
        steps = range(round(stray.from_ms / FRAME_MS), round(stray.to_ms / FRAME_MS))
        if (stray.baseline_frame, stray.candidate_frame) in self.frames.steps[steps.start : steps.stop]:
            return [stray]
        found = self._at_worst(steps) if any(map(self.clip.differs_at, steps)) else []
        return [each for each in found if each.difference.label == stray.difference.label]

    def _steps(self, passage: Passage) -> range:
        """From the last step before either side changes to the first at which both are done."""
        ends = [round(ms / FRAME_MS) for side in (0, 1) for ms in passage.span_ms(side)]
        return range(max(min(ends) - 1, 0), max(ends) + 1)

    def _restless(self, passage: Passage, found: list[Sighting]) -> list[Sighting] | None:
        """`found`, for a recording that ends in a motion that the other side has long finished.

        Its last frame is one phase of that motion by chance, so where things are in it means nothing.
        """
        timelines = self.clip.before, self.clip.after
        if passage.steps[-1] != self.path[-1] or timelines[0].firsts[-1] < len(self.frames.steps):
            return None
        lasts = [each for each in found if each.to_ms + 1 >= timelines[1].starts_ms[-1]]
        # A side that ended first waits on its last frame, so each is read by its own frames.
        moving = [self.frames.ends_moving(side, _PROMPT_STEPS + 1) for side in (0, 1)]
        side = int(moving[1])
        still_ms = float(timelines[side].starts_ms[-2] - timelines[1 - side].starts_ms[-2])
        if moving[0] == moving[1] or still_ms < _RESTLESS_MS or timelines[side].lengths_ms[-1] >= HOLD_MS:
            return None
        if any(each.difference.label in ("added", "removed") and each.difference.facts for each in lasts):
            return None
        steps = range(int(timelines[1 - side].firsts[-2]), len(self.frames.steps))
        old, new = self.frames.steps[max(steps, key=self._gap)]
        box = self.judge.swept(passage.steps).within(Box(0, 0, *self.frames.canvas))
        difference = self.targets.named(Difference("changed", box), [(old, new), self.frames.steps[-1]], 2 * self.tile)
        how = ("comes to rest instead of changing on and on", "keeps changing instead of coming to rest")[side]
        kept = [each for each in found if each not in lasts or not each.difference.is_phase()]
        start_ms = max(steps.start * FRAME_MS, self._input_ms(steps.stop * FRAME_MS))
        return [*kept, Sighting(difference, start_ms, steps.stop * FRAME_MS, old, new, how=how)]

    def _from_its_input(self, sighting: Sighting, found: list[Sighting]) -> Sighting:
        """In a chain of retimed motions every frame differs. A difference at its end dates from the last input."""
        for timing in found:
            if sighting.standing and timing.lag_ms is not None and timing.from_ms <= sighting.from_ms < timing.to_ms:
                return replace(sighting, from_ms=max(sighting.from_ms, self._input_ms(timing.to_ms)))
        return sighting

    def _input_ms(self, before_ms: float) -> float:
        """The time of the first frame to show the last input before this time."""
        earlier = bisect_left(self.frames.inputs, round(before_ms / FRAME_MS))
        return (self.frames.inputs[earlier - 1] + 1) * FRAME_MS if earlier else 0

    def _strict(self, passage: Passage) -> list[Sighting]:
        """Both sides move at the same times between the same pictures, so each frame is compared with its own."""
        timelines = self.clip.before, self.clip.after
        moving = [side for side in (0, 1) if passage.steps[0][side] < passage.steps[-1][side]]
        first = min(timelines[side].firsts[passage.steps[0][side] + 1] for side in moving)
        last = max(timelines[side].firsts[passage.steps[-1][side]] for side in moving)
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
        found = []
        for detour, (at_old, at_new), covers, varies in self.targets.detours(steps):
            # One frame of a motion that goes another way is no summary of it, and differs in all that it passes over.
            told = [each for each in kept if each.is_phase(detour.targets) and each.box.share_in(covers) > 0.5]
            if told:
                kept = [each for each in kept if each not in told]
                owners = (each.targets for each in told if detour.targets[0] in each.targets[:1])
                named = replace(detour, targets=next(owners, detour.targets), peak=varies)
                found.append(Sighting(named, *span, at_old, at_new))
        varying = len(steps) > 1 and self.clip.before.shot_at(steps[0]) + self.clip.after.shot_at(steps[0]) != (
            self.clip.before.shot_at(steps[-1]) + self.clip.after.shot_at(steps[-1])
        )
        return found + [Sighting(each, *span, old, new, instant=varying) for each in kept]

    def _gap(self, index: int) -> float:
        before, after = self.clip.before, self.clip.after
        return cv2.norm(before.thumbs[before.shot_at(index)], after.thumbs[after.shot_at(index)], cv2.NORM_L1)

    def _timing(self, passage: Passage, beside: bool) -> Sighting | None:
        start_lag, end_lag = passage.start_lag_ms, passage.end_lag_ms
        old_ms, new_ms = passage.length_ms(0), passage.length_ms(1)
        done_ms = min(passage.span_ms(side)[1] for side in (0, 1))
        last_ms = min(old_ms, new_ms, done_ms - self._input_ms(done_ms))
        clear = abs(start_lag) > _CLEAR_LAG_MS or abs(end_lag) > max(_CLEAR_LAG_MS, 0.15 * last_ms * beside)
        clear |= beside and min(abs(start_lag), abs(end_lag)) > _CLEAR_START_MS
        if not clear and not (passage.widest_lag_ms or start_lag or end_lag):
            return None
        if not clear and (beside or not self._warp_explains(passage)):
            return None
        parts, lag_ms = [], end_lag
        start_ms, end_ms = min(passage.span_ms(side)[0] for side in (0, 1)), max(passage.span_ms(s)[1] for s in (0, 1))
        steps = range(round(start_ms / FRAME_MS), max(round(end_ms / FRAME_MS), round(start_ms / FRAME_MS) + 1))
        old, new = self.frames.steps[max(steps, key=self._gap)]
        box = self.judge.swept(passage.steps).within(Box(0, 0, *self.frames.canvas))
        around = [
            self.frames.steps[at] for at in (max(steps.start - 1, 0), min(steps.stop, len(self.frames.steps) - 1))
        ]
        difference = self.targets.named(Difference("timing", box), [(old, new), *around], 2 * self.tile)
        moves = difference.targets and not self.targets.stays(difference.targets[0], self._steps(passage))
        verb = "moves" if moves else "changes"
        if abs(end_lag - start_lag) <= 1.5 * FRAME_MS and start_lag:
            parts, lag_ms = [f"{'starts' if new_ms else 'changes'} {words.later(start_lag)}"], start_lag
        elif end_lag or start_lag:
            parts = [f"starts {words.later(start_lag)}"] if abs(start_lag) > _CLEAR_START_MS else []
            ends = [passage.span_ms(side)[1] for side in (0, 1)]
            input_ms = self._input_ms(max(ends))
            # An easing's first steps are too small to see, so a motion that follows its input is timed from that.
            if not parts and passage.span_ms(0)[0] - input_ms < _CLEAR_START_MS and input_ms <= min(ends):
                old_ms, new_ms = (end - input_ms for end in ends)
            parts.append(words.pace(old_ms, new_ms, verb))
            lag_ms = end_lag or start_lag
        else:
            lag_ms = passage.widest_lag_ms
            parts = [f"{verb} at another pace, up to {words.duration(lag_ms)} {'behind' if lag_ms > 0 else 'ahead'}"]
        return Sighting(
            difference, start_ms, max(end_ms, start_ms + FRAME_MS), old, new, lag_ms=lag_ms, how=" and ".join(parts)
        )

    def _warp_explains(self, passage: Passage) -> bool:
        """Whether each side's pictures lie between the other's far more closely than beside those of the same time."""
        timelines: Sequence[Timeline] = (self.clip.before, self.clip.after)
        left = 0.0
        for side in (0, 1):
            pairs = partners(passage.steps, side)
            for shot, mine in enumerate(pairs, passage.steps[0][side]):
                around = timelines[1 - side].thumbs[max(mine.start - 1, 0) : mine.stop + 1]
                left += float(outside(timelines[side].thumbs[shot], around.min(axis=0), around.max(axis=0)).sum())
        spans = passage.span_ms(0) + passage.span_ms(1)
        steps = range(round(min(spans) / FRAME_MS), round(max(spans) / FRAME_MS))
        thumbs = ([timeline.thumbs[timeline.shot_at(index)] for timeline in timelines] for index in steps)
        return left <= 2 * _LEFT_BY_WARP * sum(float(distance(*pair).sum()) for pair in thumbs)

    def _look(self, olds: range, news: range, tiles: Mask | None) -> tuple[int, int, list[Difference]]:
        shared = range(max(olds.start, news.start), min(olds.stop, news.stop))
        old, new = (self._best_frame(side, shared or steps) for side, steps in enumerate((olds, news)))
        area = self.clip.area
        if tiles is not None:
            area = np.zeros_like(area)
            area[self.clip.box.at] = tiles & self.clip.area[self.clip.box.at]
            if not shared and area.any():
                stray = pixels_of(area, self.tile, *self.frames.canvas)
                if flash := tint(*self.frames.pair(old, new), stray, ROUNDING_LEVELS):
                    return old, new, [self.targets.named(flash, [(old, new)], 2 * self.tile)]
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
            found = [
                self.targets.named(each, [(old, new)], 2 * self.tile) for each in explain(before, after, rigid=True)
            ]
        else:
            layouts = Layouts(old_layout, new_layout, box, self.frames.scale, Box(0, 0, *self.frames.size(1, new)))
            found = explain(before, after, hints=layouts.hints(), rigid=not layouts.alike, in_place=layouts.restyled)
            found = layouts.name(found)
        found = [one_way(before, after, each) if self._is_refilled(each, (old, new)) else each for each in found]
        faint = not differing_box(before, after, ROUNDING_LEVELS).area
        if not faint and self.targets.glide_alike((old, new)):
            around = box.grown(4).at
            faint = resampling.only_resampled(before[around], after[around], ROUNDING_LEVELS)
        return [
            replace(each, box=each.box if each.was else each.box.within(Box.of(after)), faint=faint and not each.facts)
            for each in found
        ]

    def _is_refilled(self, difference: Difference, step: Step) -> bool:
        """Whether it is one thing in one place with another fill. A strong fill passes for something else in pixels."""
        if difference.facts:
            return difference.label == "changed" and all(map(_FILL.match, difference.facts))
        return difference.label in ("changed", "added", "removed") and self.targets.fills(difference.box, step)
