"""Compares two screen recordings, which are lossy and were made in real time."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from trace_ui.diff import words
from trace_ui.diff.findings import finding
from trace_ui.diff.media import lost_frames, recorder_noise
from trace_ui.diff.media.video import Video
from trace_ui.diff.model import Alignment, Diff
from trace_ui.diff.pixels.arrays import Box, Mask, Picture, clusters, keeping_to
from trace_ui.diff.pixels.explain import differing_area, explain
from trace_ui.diff.pixels.faint_tones import faint_tones
from trace_ui.diff.pixels.pair import Difference
from trace_ui.diff.pixels.tints import tint
from trace_ui.diff.proof import save_similarity
from trace_ui.diff.time.align import align
from trace_ui.diff.time.merging import merged
from trace_ui.diff.time.passages import Passage
from trace_ui.diff.time.sightings import Judge, Sighting
from trace_ui.diff.time.timeline import Path as ShotPath
from trace_ui.diff.time.timeline import Timeline, frame_path, pixels_of
from trace_ui.scenario.changes import Change

_BAND_MS = 3000
_LOGGED_BAND_MS = 1500
_MAX_BAND_MS = 30_000
_MIN_LOST_MS = 70
_MIN_STRETCH = 1.25
# A recorder's clock starts a little after the log's.
_LOG_SLACK_MS = 200
_STRAY_LEVELS = 7
_MARGIN = 1.25
_MAX_POOLED_LEVELS = 40
_CONTROL_PX = (280, 64)
_PRESS_MS = 55
_PRESS_GAIN = 1.35


@dataclass(frozen=True)
class Noise:
    """How much two recordings of one build may differ. The defaults are the floor."""

    levels: int = 10
    """For a pixel of a picture at rest."""
    mass: float = 120
    """For what strays in motion: levels, summed over tiles."""
    lag_ms: float = 280
    """For the start of a motion, where no action log says when the input came."""
    logged_lag_ms: float = 180
    pace: float = 1.35
    """For the time that a motion takes, as a ratio."""


@dataclass(frozen=True)
class Log:
    """When each input was given, in ms from the start of each video."""

    words: Sequence[str]
    before_ms: Sequence[float]
    after_ms: Sequence[float]


class _Comparison:
    def __init__(self, before: Video, after: Video, noise: Noise, log: Log | None) -> None:
        self.videos, self.noise, self.log = (before, after), noise, log
        old, new = recorder_noise.after_loading(before.timeline(), after.timeline())
        self.endless = recorder_noise.endless_tiles(old, new)
        self.old, self.new = (
            recorder_noise.with_stalls(recorder_noise.without(timeline, self.endless)) for timeline in (old, new)
        )
        self.path = align(self.old, self.new, *self._band(self.old, self.new))
        if sides := lost_frames.rests_among_stalls(self.old, self.new, self.path):
            self.old, self.new = sides
            self.path = align(self.old, self.new, *self._band(self.old, self.new))
        self.stalls_ms = [
            float(timeline.lengths_ms[shot]) for timeline in (self.old, self.new) for shot in timeline.stalls
        ]
        self.presses: list[Sighting] = []
        self.stale_ms: set[float] = set()
        self.judge = Judge(
            self.old,
            self.new,
            self.path,
            self._look,
            before.tile,
            level=_STRAY_LEVELS,
            alike=_STRAY_LEVELS,
            min_mass=noise.mass,
            in_order=False,
        )

    def _band(self, old: Timeline, new: Timeline) -> tuple[np.ndarray, float]:
        if self.log:
            offsets = np.subtract(self.log.after_ms, self.log.before_ms)
            return old.starts_ms + np.interp(old.starts_ms, self.log.before_ms, offsets), _LOGGED_BAND_MS
        spans = [timeline.starts_ms[[0, -1]] for timeline in (old, new)]
        slack_ms = abs(float(np.ptp(spans[0]) - np.ptp(spans[1])))
        return np.interp(old.starts_ms, spans[0], spans[1]), min(_BAND_MS + slack_ms, _MAX_BAND_MS)

    def pictures(self, old: int, new: int) -> tuple[Picture, Picture]:
        return self.videos[0].picture(old), self.videos[1].picture(new)

    def _look(self, olds: range, news: range, tiles: Mask | None) -> tuple[int, int, list[Difference]]:
        before, after = self.pictures(olds[-1], news[-1])
        tile = self.videos[0].tile
        if tiles is not None:
            stray = pixels_of(tiles & ~self.endless, tile, *self.videos[0].size)
            if stray.any() and (flash := tint(before, after, stray, self.noise.levels)):
                return olds[-1], news[-1], [flash]
        found = self._differences(before, after, tiles)
        if found and tiles is None and (mended := self._caught_up(olds[-1], news[-1], found)):
            found = self._differences(*mended, None)
        return olds[-1], news[-1], found

    def _differences(self, before: Picture, after: Picture, tiles: Mask | None) -> list[Difference]:
        tile = self.videos[0].tile
        if tiles is not None or self.endless.any():
            judged = ~self.endless if tiles is None else tiles & ~self.endless
            after = keeping_to(pixels_of(judged, tile, *self.videos[0].size), before, after)
        after = recorder_noise.without_carets(before, after, self.noise.levels, tile)
        found = explain(before, after, self.noise.levels)
        if tiles is None:
            found += faint_tones(before, after, self.noise.levels, found)
        return found

    def _caught_up(self, old: int, new: int, found: list[Difference]) -> tuple[Picture, Picture] | None:
        """Two pictures at rest, with the end of a motion put back where a recorder lost it. None if it lost none."""
        sides = [(timeline, timeline.shot_at(frame)) for timeline, frame in ((self.old, old), (self.new, new))]
        if any(shot + 1 == len(timeline) for timeline, shot in sides):
            return None
        tiles = np.logical_and(*(lost_frames.just_moved(*side) for side in sides))
        moved = pixels_of(tiles, self.videos[0].tile, *self.videos[0].size)
        if not any(moved[each.box.at].any() for each in found):
            return None
        nexts = self.pictures(*(timeline.frames(shot + 1)[-1] for timeline, shot in sides))
        if mended := lost_frames.caught_up(self.pictures(old, new), nexts, moved, self.noise.levels):
            self.stale_ms.add(float(self.new.starts_ms[sides[1][1]]))
        return mended

    def sightings(self) -> list[Sighting]:
        found = self.judge.at_rest()
        # A machine that stalls the page also sends the input late.
        stalled_ms = 2 * max(self.stalls_ms, default=0)
        for passage, (lag_ms, logged) in zip(self.judge.passages, self.start_lags(), strict=True):
            same = self.judge.is_same_motion(passage) and not self._is_untimed(passage)
            paced = self._paced(passage) if same else []
            strays = self.judge.in_motion(passage, retimed=bool(paced))
            self.presses += filter(self._is_press, strays)
            strays = [each for each in strays if not self._is_press(each)]
            found += paced + strays
            if same and abs(lag_ms) > (self.noise.logged_lag_ms if logged else self.noise.lag_ms) + stalled_ms:
                late = self._timing(passage.steps, lag_ms, f"starts {words.later(lag_ms)}")
                found.append(replace(late, from_ms=max(late.from_ms - max(lag_ms, 0), 0)))
            if same and not paced and not strays:
                found += self._sudden(passage)
        return merged(found)

    def _is_press(self, sighting: Sighting) -> bool:
        """A script holds a button down for a few ms. Whether a frame shows it pressed is chance."""
        gain, box = sighting.difference.gain, sighting.difference.box
        scale = max(self.videos[0].size[0] / 1280, 1)
        small = box.width <= _CONTROL_PX[0] * scale and box.height <= _CONTROL_PX[1] * scale
        brief = sighting.to_ms - sighting.from_ms < _PRESS_MS
        return small and brief and gain is not None and 1 / _PRESS_GAIN < gain < _PRESS_GAIN

    def _is_untimed(self, passage: Passage) -> bool:
        """A caret blinks, and a codec sharpens a still picture, by clocks of their own."""
        if self.judge.strength(passage.steps) <= recorder_noise.SHARPENING_LEVELS:
            return True
        way, tile = self.judge.swept(passage.steps), self.videos[0].tile
        return way.width <= 2 * tile and way.height <= 6 * tile

    def start_lags(self) -> list[tuple[float, bool]]:
        """For each passage, how much later it starts, counted from its input or else from the motion before it."""
        # A recorder may run for longer before the first input. The recording is then longer by as much.
        lags, earlier = [], [0.0, *(self.new.starts_ms[[0, -1]] - self.old.starts_ms[[0, -1]]).tolist()]
        for passage in self.judge.passages:
            if not passage.mutual or self._is_untimed(passage):
                lags.append((0.0, False))
                continue
            action = bisect_right(self.log.before_ms, passage.span_ms(0)[0] + _LOG_SLACK_MS) - 1 if self.log else -1
            if self.log and action >= 0:
                earlier = [self.log.after_ms[action] - self.log.before_ms[action]]
            expected_ms = min(max(passage.start_lag_ms, min(earlier)), max(earlier))
            lags.append((passage.start_lag_ms - expected_ms, action >= 0))
            # A passage may hold several inputs, and a script may have waited for any of their motions.
            earlier = [passage.start_lag_ms, passage.end_lag_ms, *passage.lags_ms]
        return lags

    def _paced(self, passage: Passage) -> list[Sighting]:
        paces = passage.paces()
        found = []
        for steps, ratio, lost_ms in paces:
            if max(ratio, 1 / ratio) > self.noise.pace and abs(lost_ms) >= _MIN_LOST_MS:
                if self.judge.stands_beside(passage) and passage.stretch(steps) ** np.sign(lost_ms) < _MIN_STRETCH:
                    continue
                how = f"changes {'more slowly' if ratio > 1 else 'faster'}, taking {ratio:.1f} times as long"
                whole_ms = passage.length_ms(1) - passage.length_ms(0)
                alone = len(paces) == 1 and whole_ms / lost_ms > 1
                found.append(self._timing(passage.steps if alone else steps, whole_ms if alone else lost_ms, how))
        return found

    def _sudden(self, passage: Passage) -> list[Sighting]:
        """One side jumps where the other travels, so there is no slope to measure."""
        old_ms, new_ms = passage.length_ms(0), passage.length_ms(1)
        if max(old_ms, new_ms) <= 2 * min(old_ms, new_ms) + self.noise.logged_lag_ms:
            return []
        side = int(new_ms > old_ms)
        timeline = (self.old, self.new)[side]
        lengths_ms = timeline.lengths_ms[passage.steps[0][side] + 1 : passage.steps[-1][side]]
        if self.stalls_ms or lengths_ms.max() > timeline.hold_ms / 2:
            return []
        how = words.pace(old_ms, new_ms)
        return [self._timing(passage.steps, new_ms - old_ms, how)]

    def _timing(self, steps: ShotPath, lag_ms: float, how: str) -> Sighting:
        (old_first, new_first), (old_last, new_last) = steps[0], steps[-1]
        start_ms, end_ms = self.new.starts_ms[[min(new_first + 1, new_last), new_last]].tolist()
        # The proof is of one moment, at which one side is further on than the other.
        new = (new_first + new_last) // 2
        old = old_last if lag_ms > 0 else old_first
        box = self.judge.swept(steps).within(Box(0, 0, *self.videos[0].size))
        frames = self.old.frames(old)[-1], self.new.frames(new if lag_ms > 0 else new_last)[-1]
        return Sighting(Difference("timing", box), start_ms, end_ms, *frames, lag_ms=lag_ms, how=how)


def _alike(before: Picture, after: Picture, noise: int) -> bool:
    return not (differing_area(before, after, noise).area or faint_tones(before, after, noise))


def pooled_noise(same_build: Sequence[Sequence[Video]]) -> Noise:
    """Thresholds a little above the most that recordings of one build differ, and never below the floor."""
    floor = Noise()
    levels, mass, lag_ms, pace = floor.levels, 0.0, 0.0, 1.0
    for one, other in (pair for videos in same_build for pair in combinations(videos, 2)):
        comparison = _Comparison(one, other, floor, None)
        for old, new in comparison.judge.rests:
            pictures = comparison.pictures(comparison.old.frames(old)[-1], comparison.new.frames(new)[-1])
            quiet = (n for n in range(levels, _MAX_POOLED_LEVELS, 2) if _alike(*pictures, n))
            # More than a codec can account for is content that varies. Raising the level would not hide it.
            levels = next(quiet, levels)
        for passage, (start_lag_ms, _) in zip(comparison.judge.passages, comparison.start_lags(), strict=True):
            mass = max(mass, *(each.mass if each else 0 for each in map(comparison.judge.strays_at, passage.steps)))
            ratios = [each.ratio for each in passage.paces()] if passage.mutual else []
            lag_ms, pace = max(lag_ms, abs(start_lag_ms)), max([pace, *ratios, *(1 / ratio for ratio in ratios)])
    return Noise(
        levels=levels if levels == floor.levels else round(levels * _MARGIN),
        mass=max(floor.mass, mass * _MARGIN),
        lag_ms=max(floor.lag_ms, lag_ms * _MARGIN),
        pace=max(floor.pace, 1 + (pace - 1) * _MARGIN),
    )


def diff_videos(
    before: Video,
    after: Video,
    out_folder: Path,
    *,
    noise: Noise | None = None,
    log: Log | None = None,
    changes: Sequence[Change] | None = None,
) -> Diff:
    comparison = _Comparison(before, after, noise or Noise(), log)
    findings = []
    for sighting in comparison.sightings():
        period = words.period(sighting.from_ms, min(sighting.to_ms, after.times_ms[-1]))
        action = bisect_right(log.after_ms, sighting.from_ms + _LOG_SLACK_MS) - 1 if log else -1
        when = f"After {log.words[action]} ({period})" if log and action >= 0 else f"At {period}"
        findings.append(finding(sighting, when, comparison.pictures, out_folder, changes=changes))
    timed = any(each.label == "timing" for each in findings)
    notes = [
        f"The {words.size(box, 1)} px area at ({box.left}, {box.top}) never stops moving in either, and was left out."
        for box in (tiles.times(before.tile) for tiles, _ in clusters(comparison.endless, 1))
    ]
    notes += [
        f"The {words.size(each.difference.box, 1)} px area at ({each.difference.box.left}, {each.difference.box.top})"
        f" is slightly {each.difference.label} for a moment at {each.from_ms / 1000:.2f} s, as a pressed button is."
        " It was left out."
        for each in comparison.presses
    ]
    notes += [
        f"At {time_ms / 1000:.1f} s a motion stops short in one video, and is completed by the next paint, as when a"
        " recorder loses a frame. It was left out."
        for time_ms in sorted(comparison.stale_ms)
    ]
    if after.own_size != after.size:
        notes.append("The candidate was scaled from {} x {} px to {} x {}.".format(*after.own_size, *after.size))
    if comparison.stalls_ms:
        longest = words.duration(max(comparison.stalls_ms))
        notes.append(f"The picture freezes in mid-motion, for up to {longest}. A busy machine makes timing unreliable.")
    return Diff(
        summary=words.summary(findings, (), "Same pictures at the same pace, apart from the noise of recording."),
        findings=tuple(findings),
        alignment=Alignment(
            path=tuple(frame_path(comparison.old, comparison.new, comparison.path)),
            similarity=save_similarity(comparison.old, comparison.new, out_folder) if timed else None,
        ),
        notes=tuple(notes),
    )
