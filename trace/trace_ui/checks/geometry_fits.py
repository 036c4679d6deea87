"""geometry-fits: at rest, the target is inside the viewport."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from trace_ui.checks.anchors import anchors, cause, openers, touched
from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.checks.shapes import BESIDE_PX, gap_px
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, Recording, Sample
from trace_ui.recording.motion import commanded, resized, rests, runs
from trace_ui.recording.requests import Request, sure_requests
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import CLOSED, OPEN, PARKING_PX, beyond_px, clipped, margin_px, views
from trace_ui.scenario.requirements import GeometryFits

HORIZONTAL = frozenset({"left", "right"})
VERTICAL = frozenset({"top", "bottom"})


@dataclass
class Track:
    """One element since it was last put on show."""

    since: int
    """The frame of its last rest, or else its first."""
    opener: int
    rested: Match | None = None
    home: Match | None = None
    """How it first rested."""
    scrolled: bool = False
    """The user has scrolled since `since`."""
    excused: set[str] = field(default_factory=set)
    """The sides that the user's own scrolling may have pushed it past."""
    slides: bool = False
    """It has been seen crossing an edge of the screen, or waiting beyond one, as a drawer does."""
    off_screen: bool = False
    """It was last judged to be pushed wholly off screen."""
    reported: bool = False


def describe(spec: GeometryFits) -> str:
    inset = spec.inset_px
    return f"{spec.target} rests {f'{inset:g} px ' if inset and isinstance(inset, float) else ''}inside the viewport"


def check(spec: GeometryFits, recording: Recording) -> Outcome:
    asked = sure_requests(recording, spec.target, views(recording, spec.target))
    parked: set[Rect] = set()
    violations: list[Violation] = []
    exercised = False
    for frame, match, track in _resting_matches(spec.target, recording):
        sample = recording.samples[frame]
        _excuse_scrolling(track, match)
        overflow = _overflow(spec, match, sample)
        excused = {*track.excused, *spec.may_overflow, *_sides_of_lost_trigger(recording, sample, match, track)}
        judged = {side: amount for side, amount in overflow.items() if side not in excused}
        if not match.visible:
            track.off_screen = beyond_px(match.rect, sample) >= 0 and _meant_to_show(
                recording, frame, match, track, _wanted(asked, frame), parked
            )
            if not track.off_screen:
                parked.add(match.rect)
                track.slides = True
                judged = {}
        exercised |= bool(judged) and (match.visible or not track.excused)
        side = max(judged, key=judged.__getitem__, default=None)
        broken = side is not None and judged[side] > spec.tolerance_px
        if side and broken and not track.reported:
            violations.append(_violation(spec, recording, frame, match, side, judged[side]))
        track.reported, track.since, track.rested, track.scrolled = broken, frame, match, False
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} was never at rest and in view.")


def _resting_matches(name: str, recording: Recording) -> Iterator[tuple[int, Match, Track]]:
    rest_frames = iter(rests(recording, [name]))
    rest = next(rest_frames, None)
    tracks: dict[int, Track] = {}
    before = recording.samples[0]
    for frames, sample in runs(recording):
        frame = frames.start
        painted = [match for match in sample.targets.get(name, ()) if match.visible or clipped(match)]
        action = last_input(recording, frame)
        # A browser also scrolls when a resize shortens the page, and when an opening moves the focus.
        if sample.scrolls != before.scrolls and action != LOAD and recording.actions[action].kind != "resize":
            for track in tracks.values():
                track.scrolled |= action != track.opener
        tracks = {match.id: tracks.get(match.id) or _new_track(recording, frame, name) for match in painted}
        for match in painted:
            tracks[match.id].slides |= match.visible and margin_px(match.rect, sample) < -1 and rest not in frames
        if rest is not None and rest in frames:
            yield from ((rest, match, tracks[match.id]) for match in painted)
            rest = next(rest_frames, None)
        before = sample


def _new_track(recording: Recording, frame: int, name: str) -> Track:
    inputs = openers(recording, frame, name)
    track = Track(since=frame, opener=cause(recording, inputs))
    now = recording.samples[frame]
    if track.opener == LOAD:
        track.scrolled = now.scrolls != recording.samples[0].scrolls
        return track
    for action in (recording.actions[index] for index in inputs):
        track.scrolled |= now.scrolls != recording.samples[min(action.frame + 1, frame)].scrolls
        # A pointer's target is scrolled into view first, but a key reaches a trigger that is out of sight.
        then = recording.samples[action.frame]
        if action.kind == "press" and then.scrolls != recording.samples[0].scrolls and (rect := then.focus.rect):
            track.scrolled |= margin_px(rect, then) < 0
    return track


def _excuse_scrolling(track: Track, match: Match) -> None:
    """What stays put while the user scrolls, as a fixed dialog does, is still judged."""
    before, home = track.rested, track.home
    if track.scrolled:
        if before is None or before.rect.y != match.rect.y:
            track.excused |= VERTICAL
        if before.rect.x != match.rect.x if before else match.scroll_x:
            track.excused |= HORIZONTAL
    if home is None and not (track.scrolled or track.excused):
        track.home = match
    elif home and (home.rect, home.scroll_x, home.scroll_y) == (match.rect, match.scroll_x, match.scroll_y):
        track.excused.clear()


def _sides_of_lost_trigger(recording: Recording, sample: Sample, match: Match, track: Track) -> Iterator[str]:
    """A resize can push a trigger out of the window as scrolling does, and its popup rightly stays with it."""
    if track.opener == LOAD or not resized(recording.samples[recording.actions[track.opener].frame], sample):
        return
    names = tuple(sample.targets)
    used = touched(recording, track.opener, names) - {match.id}
    for element, (_, trigger) in anchors(sample, names).items():
        if element in used and gap_px(rect := trigger.rect, match.rect) <= BESIDE_PX:
            yield from ["top"] * (rect.y < 0) + ["bottom"] * (rect.bottom > sample.view.height)


def _overflow(spec: GeometryFits, match: Match, sample: Sample) -> dict[str, float]:
    """How far each side is past its limit. Where an ancestor clips the target, the hidden part doesn't count."""
    rect, shown, insets = match.rect, match.shown or match.rect, spec.insets
    if abs(rect.width - sample.width) < 1 and abs(rect.height - sample.height) < 1 and shown == sample.view:
        # A layer of 100vw by 100vh is larger than the page only by the scroll bars.
        rect = shown

    def margin(whole: float, visible: float) -> float:
        return visible if visible > 0.5 else whole

    return {
        "left": insets.left - margin(rect.x, shown.x),
        "top": insets.top - margin(rect.y, shown.y),
        "right": insets.right - margin(sample.view.width - rect.right, sample.view.width - shown.right),
        "bottom": insets.bottom - margin(sample.view.height - rect.bottom, sample.view.height - shown.bottom),
    }


def _wanted(asked: list[Request], frame: int) -> str | None:
    position = bisect_left(asked, frame, key=lambda request: request.frame)
    return asked[position - 1].state if position else None


def _meant_to_show(
    recording: Recording, frame: int, match: Match, track: Track, wanted: str | None, parked: set[Rect]
) -> bool:
    """Tell a target that was pushed off screen from a closed drawer that waits there."""
    if match.inert or CLOSED in (match.state, wanted):
        return False
    if match.state == OPEN:
        return True
    left_alone = not commanded(recording, track.since, frame)
    if track.rested is None:
        return wanted == OPEN or (track.opener != LOAD and left_alone)
    if not track.rested.visible:
        return (track.off_screen and left_alone) or (wanted == OPEN and match.rect not in parked)
    sample = recording.samples[frame]
    # A drawer without a transition crosses no edge, but it stops just beyond one.
    at_edge = beyond_px(match.rect, sample) <= PARKING_PX
    if resized(recording.samples[track.since], sample) and (left_alone or wanted == OPEN):
        return not (track.slides and at_edge)
    return not (track.slides or at_edge)


def _violation(spec: GeometryFits, recording: Recording, frame: int, match: Match, side: str, over: float) -> Violation:
    sample, insets = recording.samples[frame], spec.insets
    inset = getattr(insets, side)
    limit = f"its {px(inset)} margin at the {side} edge" if inset else f"the {side} edge"
    how = "" if match.visible else "wholly off screen, "
    return violation(
        recording,
        frame,
        "overflow" if match.visible else "off-screen",
        f"{spec.target} rested {how}{px(over)} past {limit} {at(frame)} (allowed {px(spec.tolerance_px)})",
        offset_px=over,
        rect=match.rect,
        expected=Rect(
            insets.left,
            insets.top,
            sample.view.width - insets.left - insets.right,
            sample.view.height - insets.top - insets.bottom,
        ),
    )
