"""geometry-origin: the target first appears at its anchor, at its resting place, or on the way between."""

from itertools import combinations
from typing import NamedTuple, get_args

from trace_ui.checks.anchors import anchor_names, anchors, cause, openers, touched
from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, Recording, Sample
from trace_ui.recording.motion import (
    REACTION_FRAMES,
    TRANSITION_FRAMES,
    inputs_between,
    resized,
    resting,
    used_in_place,
)
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import Appearance, View, appearances, views
from trace_ui.scenario.requirements import Edge, GeometryOrigin, listed


class Origin(NamedTuple):
    """A place that the target may come from."""

    name: str
    rect: Rect


class Fit(NamedTuple):
    offset_px: float
    rect: Rect


def describe(spec: GeometryOrigin) -> str:
    places = [*(listed(spec.anchor) or ["its trigger"])]
    if spec.from_edge:
        places.append("an edge of the screen" if spec.from_edge is True else f"the {spec.from_edge} edge")
    return f"{spec.target} opens from {' or '.join(places)}"


def check(spec: GeometryOrigin, recording: Recording) -> Outcome:
    seen = views(recording, spec.target)
    openings = [a for a in appearances(seen) if a.frames.start and a.element in seen[a.frames.start].visible]
    names = anchor_names(spec, recording, openings)
    verdicts = [_judge(spec, recording, seen, names, opening) for opening in openings]
    skipped = verdicts.count(None)
    return outcome(
        [verdict for verdict in verdicts if isinstance(verdict, Violation)],
        exercised=skipped < len(verdicts),
        otherwise=(
            f"Every opening of {spec.target} was cut short before it came to rest, or had no anchor to come from."
            if openings
            else f"{spec.target} never opened."
        ),
        note=f"{skipped} of {len(verdicts)} openings were cut short and not judged." if skipped else None,
    )


def best_fit(rect: Rect, start: Rect, end: Rect) -> Fit:
    """Of the rectangles on the way from start to end, the one that `rect` sticks out of least, and by how much."""
    # How far each side sticks out is linear in the progress, so the worst is least at an end or where two cross.
    lines = list(zip(_sticking_out(rect, start), _sticking_out(rect, end), strict=True))
    crossings = (
        (a0 - b0) / (a0 - b0 - a1 + b1) for (a0, a1), (b0, b1) in combinations(lines, 2) if (a0 - b0) * (a1 - b1) < 0
    )
    between = [_between(start, end, progress) for progress in (0, 1, *crossings)]
    fits = [Fit(max(0, *_sticking_out(rect, place)), place) for place in between]
    return min(fits, key=lambda fit: round(fit.offset_px, 3))


def _sticking_out(rect: Rect, of: Rect) -> tuple[float, float, float, float]:
    return of.x - rect.x, of.y - rect.y, rect.right - of.right, rect.bottom - of.bottom


def _between(start: Rect, end: Rect, progress: float) -> Rect:
    pairs = ((start.x, end.x), (start.y, end.y), (start.width, end.width), (start.height, end.height))
    return Rect(*(a + (b - a) * progress for a, b in pairs))


def _judge(
    spec: GeometryOrigin, recording: Recording, seen: list[View], names: tuple[str, ...], opening: Appearance
) -> Violation | bool | None:
    """A violation, True if the opening was sound, or None if that cannot be known."""
    frame = opening.frames.start
    first = seen[frame].visible[opening.element]
    shown = first.shown or first.rect
    allowed = spec.tolerance_px + spec.slide_px
    inputs = openers(recording, frame, spec.target)
    owners = {element for action in inputs for element in touched(recording, action, names)}
    origins = _anchor_origins(recording, frame, names, owners)
    if any(best_fit(shown, origin.rect, origin.rect).offset_px <= allowed for origin in origins):
        return True
    # A pointer that is still on its way may be about to call it up somewhere else.
    if inputs and recording.scenario.actions[inputs[0]].travels and recording.actions[inputs[0]].end_frame > frame:
        return None
    rest = _resting_place(spec, recording, seen, opening)
    if rest is None or _view_changed(recording, names, cause(recording, inputs), frame, first, *rest):
        return None
    rest_frame, home = rest
    ways = [*origins, *_edge_origins(spec, home.rect, recording.samples[frame]), Origin("its place", home.rect)]
    # What clipping hides cannot look wrong, but the size of the mistake is that of the whole box.
    if any(best_fit(shown, way.rect, home.rect).offset_px <= allowed for way in ways):
        return True
    began = _began(spec, recording, opening)
    if (spec.anchor and not origins) or _redirected(spec, recording, names, owners, began, rest_frame):
        return None
    fit, way = min(((best_fit(first.rect, way.rect, home.rect), way) for way in ways), key=lambda f: f[0].offset_px)
    name = origins[0].name if origins and way not in origins else way.name
    return violation(
        recording,
        frame,
        "wrong-origin",
        f"{spec.target} appeared {px(fit.offset_px)} from {name} {at(frame)} (allowed {px(allowed)})",
        offset_px=fit.offset_px,
        rect=first.rect,
        expected=fit.rect,
        anchor=way.rect if way in origins else origins[0].rect if origins else None,
    )


def _anchor_origins(recording: Recording, frame: int, names: tuple[str, ...], owners: set[int]) -> list[Origin]:
    """Where the anchors are, and where they were a moment ago: one may turn into the target, or make way for it."""
    action = last_input(recording, frame)
    frames = [frame, frame - 1, *([recording.actions[action].frame] if action != LOAD else [])]
    now = recording.samples[frame]
    return [
        Origin(name, match.rect)
        for sample in (recording.samples[earlier] for earlier in frames)
        if not resized(sample, now)
        for element, (name, match) in anchors(sample, names).items()
        if element in owners or not owners
    ]


def _edge_origins(spec: GeometryOrigin, home: Rect, sample: Sample) -> list[Origin]:
    beyond: dict[Edge, tuple[float, float]] = {
        "top": (home.x, -home.height),
        "right": (sample.view.width, home.y),
        "bottom": (home.x, sample.view.height),
        "left": (-home.width, home.y),
    }
    edges = [edge for edge in get_args(Edge) if spec.from_edge in (True, edge)]
    return [Origin(f"the {edge} edge", Rect(*beyond[edge], home.width, home.height)) for edge in edges]


def _resting_place(
    spec: GeometryOrigin, recording: Recording, seen: list[View], opening: Appearance
) -> tuple[int, Match] | None:
    """When and where this opening comes to rest. Left alone, it may blink or be rendered anew on the way."""
    element, start = opening.element, opening.frames.start
    for frame in range(start, len(seen)):
        if element not in seen[frame].visible:
            if inputs_between(recording, start, frame) or resting(recording, frame, [spec.target]):
                used = used_in_place(recording, range(start, frame), spec.target)
                match = None if used is None else seen[used].visible.get(element)
                return None if used is None or match is None else (used, match)
            fresh = seen[frame].visible.keys() - seen[frame - 1].visible.keys()
            element = fresh.pop() if len(fresh) == 1 else element
        elif resting(recording, frame, [spec.target]):
            return frame, seen[frame].visible[element]
    return None


def _view_changed(
    recording: Recording, names: tuple[str, ...], opener: int, frame: int, first: Match, rest_frame: int, home: Match
) -> bool:
    """Whether a resize or a scroll moved the scene between the opening's cause and its rest."""
    since = frame if opener == LOAD else min(recording.actions[opener].frame + 1, frame)
    before, after = recording.samples[since], recording.samples[rest_frame]
    if resized(before, after) or resized(recording.samples[frame], after):
        return True
    if before.scrolls == after.scrolls:
        return False
    then, now = anchors(before, names), anchors(after, names)
    pairs = [(first, home), *((then[element][1], now[element][1]) for element in then.keys() & now.keys())]
    return not now or any((one.scroll_x, one.scroll_y) != (other.scroll_x, other.scroll_y) for one, other in pairs)


def _began(spec: GeometryOrigin, recording: Recording, opening: Appearance) -> int:
    """An opening may be under way for some frames, transparent or off screen, before it can be seen."""

    def rendered(frame: int) -> Match | None:
        matches = recording.samples[max(frame, 0)].targets.get(spec.target, ())
        return next((match for match in matches if match.id == opening.element and match.rendered), None)

    frame = opening.frames.start
    earliest = max(frame - TRANSITION_FRAMES, 0)
    while frame > earliest and (before := rendered(frame - 1)) and not before.visible:
        if not before.animating and rendered(frame - 1 - REACTION_FRAMES):
            break
        frame -= 1
    return frame


def _redirected(
    spec: GeometryOrigin, recording: Recording, names: tuple[str, ...], owners: set[int], frame: int, rest_frame: int
) -> bool:
    """Whether an input during the opening may have sent the target to rest somewhere else."""
    for index in inputs_between(recording, frame, rest_frame):
        record = recording.actions[index]
        on_target = getattr(recording.scenario.actions[index], "target", None) == spec.target
        stays = record.kind in ("move", "scroll") or (
            record.kind == "hover" and (on_target or record.element in owners)
        )
        if not stays or touched(recording, index, names) - owners:
            return True
    return False
