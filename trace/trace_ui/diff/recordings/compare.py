"""Compares two of Trace's own recordings of one scenario."""

from bisect import bisect_left
from dataclasses import replace
from pathlib import Path

import numpy as np

from trace_ui.diff import words
from trace_ui.diff.findings import finding
from trace_ui.diff.model import Alignment, Diff
from trace_ui.diff.pixels.arrays import Box
from trace_ui.diff.proof import save_similarity
from trace_ui.diff.recordings.checkpoints import diff_checkpoints
from trace_ui.diff.recordings.clip_judge import ClipJudge, Explained
from trace_ui.diff.recordings.clips import HOLD_MS, ClipCutter
from trace_ui.diff.recordings.frames import Frames, Step
from trace_ui.diff.time.merging import merged, reflowed
from trace_ui.diff.time.sightings import Sighting
from trace_ui.diff.time.timeline import Timeline, frame_path
from trace_ui.recording.model import FRAME_MS, Recording, frame_ms
from trace_ui.recording.rest import LOAD, is_input, last_input

_ROUNDING_NOTE = "Some other pixels differ only by rounding, or by how a moving edge is smoothed."


def diff_recordings(baseline: Recording, candidate: Recording, out_folder: Path) -> Diff:
    """Both must have pictures. Proofs are written under `out_folder`."""
    frames = Frames(baseline, candidate)
    sightings: list[Sighting] = []
    retimed: list[ClipJudge] = []
    explained: Explained = {}
    if any(old != new for old, new in map(frames.key, frames.steps)):
        cutter = ClipCutter(frames)
        for clip in cutter.clips():
            judge = ClipJudge(frames, clip, cutter.tile, explained)
            sightings += judge.sightings()
            retimed += [judge] if judge.retimed else []
    sightings = _with_interruptions(sightings, frames)
    # One real change can make the browser composite a layer another way, which then rounds differently for a while.
    plain = [each for each in sightings if not each.difference.faint]
    rounding = [_ROUNDING_NOTE] if 0 < len(plain) < len(sightings) else []
    findings = tuple(
        finding(
            sighting,
            _when(sighting, candidate),
            frames.pair,
            out_folder,
            scale=frames.scale,
            changes=candidate.scenario.diff.changes,
        )
        for sighting in (_by_candidate_clock(each, frames.steps) for each in reflowed(merged(plain or sightings)))
    )
    checkpoints = diff_checkpoints(baseline, candidate)
    stops = [
        f"The {side} stopped at {each.scenario.actions[len(each.actions) - 1].words()}. Later frames were not compared."
        for side, each in (("baseline", baseline), ("candidate", candidate))
        if each.undone
    ]
    same = "Same picture in every frame" + (" that was compared" if stops else "")
    same += ", outside the masks." if candidate.scenario.mask else "."
    return Diff(
        summary=words.summary(findings, checkpoints, same),
        findings=findings,
        checkpoints=checkpoints,
        alignment=_alignment(frames, retimed, out_folder),
        notes=(*capture_notes(baseline, candidate), *stops, *rounding),
    )


def capture_notes(baseline: Recording, candidate: Recording) -> list[str]:
    """How the two were captured differently."""

    def settings(recording: Recording) -> dict[str, object]:
        viewport, capture = recording.scenario.viewport, recording.capture
        return {
            "browser": capture.browser,
            "platform": capture.platform,
            "Trace version": capture.trace_version,
            "viewport": f"{viewport.width} x {viewport.height}",
            **recording.scenario.context.model_dump(mode="json", exclude={"browser", "scroll_bars"}),
        }

    old, new = settings(baseline), settings(candidate)
    notes = [
        f"The {key} is {old[key]} in the baseline and {new[key]} in the candidate."
        for key in old
        if old[key] != new[key]
    ]
    if baseline.capture.scroll_bars != candidate.capture.scroll_bars:
        notes.append(
            f"Only the {'baseline' if baseline.capture.scroll_bars else 'candidate'} was recorded with scroll bars, "
            'so whatever scrolls is narrower there. Run the other again, or give both "scrollBars": false in "context".'
        )
    return notes


def _with_interruptions(sightings: list[Sighting], frames: Frames) -> list[Sighting]:
    """A retimed motion that an input turns back has got further on one side. That is the same difference in timing."""
    paced = [each for each in sightings if each.lag_ms is not None]
    inputs_ms = [(index + 1) * FRAME_MS for index in frames.inputs]
    found = []
    for each in sightings:
        box = each.difference.box.within(Box(0, 0, *frames.canvas))
        passing = not each.standing and not each.how and each.difference.is_phase()
        turned = passing and any(each.from_ms + 2 * FRAME_MS < ms < each.to_ms for ms in inputs_ms)
        timing = next((other for other in paced if turned and box.share_in(other.difference.box) > 0.9), None)
        how = "is at another point of its change when the next input comes"
        found.append(replace(each, difference=timing.difference, how=how) if timing else each)
    return found


def _by_candidate_clock(sighting: Sighting, steps: list[Step]) -> Sighting:
    first = min(round(sighting.from_ms / FRAME_MS), len(steps) - 1)
    last = min(max(round(sighting.to_ms / FRAME_MS) - 1, first), len(steps) - 1)
    return replace(sighting, from_ms=frame_ms(steps[first][1]), to_ms=frame_ms(steps[last][1] + 1))


def _when(sighting: Sighting, recording: Recording) -> str:
    first, last = round(sighting.from_ms / FRAME_MS), round(sighting.to_ms / FRAME_MS) - 1
    if first == 0 and last >= len(recording.samples) - 1:
        return "Throughout"
    period = words.period(sighting.from_ms, sighting.to_ms)
    index = last_input(recording, first)
    if index == LOAD:
        return f"From the start ({period})"
    action = recording.scenario.actions[index]
    later_inputs = [each.frame for each in recording.actions[index + 1 :] if is_input(each)]
    if action.kind == "hover" and sighting.standing and bisect_left(later_inputs, last) <= 1:
        return f"While hovered ({period})"
    return f"After {action.words()} ({period})"


def _alignment(frames: Frames, retimed: list[ClipJudge], out_folder: Path) -> Alignment:
    """Frames are paired by the actions, except where the timing differs. There the largest clip's path leads."""
    pairs = {index: [(index, index)] for index in range(len(frames.steps))}
    warped: set[int] = set()
    leading = sorted(retimed, key=lambda judge: -judge.clip.box.area * len(judge.clip.differing))
    for judge in leading:
        before, after = judge.clip.before, judge.clip.after
        span = range(int(before.firsts[0]), int(before.firsts[-1]))
        if warped.isdisjoint(span):
            warped.update(span)
            pairs |= {index: [] for index in span}
            pairs[span.start] = frame_path(before, after, judge.path, (span.start, span.start))
    path = list(
        dict.fromkeys((frames.steps[old][0], frames.steps[new][1]) for run in pairs.values() for old, new in run)
    )
    ends = [len(names) - 1 for names in frames.names]
    while (here := path[-1]) != tuple(ends):
        path.append((min(here[0] + 1, ends[0]), min(here[1] + 1, ends[1])))
    similarity = None
    if retimed:
        similarity = save_similarity(_whole(frames, leading, 0), _whole(frames, leading, 1), out_folder)
    return Alignment(path=tuple(path), similarity=similarity)


def _whole(frames: Frames, judges: list[ClipJudge], side: int) -> Timeline:
    """One side's whole length as the retimed clips saw it, so that no picture is decoded just to be plotted."""
    timelines = [(judge.clip.before, judge.clip.after)[side] for judge in judges]
    firsts = np.unique(np.concatenate([[0], *(timeline.firsts[:-1] for timeline in timelines)]))
    firsts = firsts[np.linspace(0, len(firsts) - 1, min(len(firsts), 256)).round().astype(int)]
    thumbs = np.zeros((len(firsts), *judges[0].clip.area.shape, 3), np.uint8)
    for order, (judge, timeline) in enumerate(
        sorted(zip(judges, timelines, strict=True), key=lambda item: item[1].firsts[0])
    ):
        for thumb, index in zip(thumbs, firsts, strict=True):
            if index >= timeline.firsts[0] or not order or not thumb[judge.clip.box.at].any():
                thumb[judge.clip.box.at] = timeline.thumbs[timeline.shot_at(index)]
    own = np.array([*(frames.steps[index][side] for index in firsts), len(frames.names[side])])
    return Timeline(own, own * FRAME_MS, thumbs, HOLD_MS)
