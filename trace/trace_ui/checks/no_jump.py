"""no-jump: while it is in sight, the target never moves far in one frame, unless the user moves the view."""

from bisect import bisect_left
from math import hypot

from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, Recording, Sample
from trace_ui.recording.motion import REACTION_FRAMES, inputs_between, resting, runs
from trace_ui.recording.requests import sure_requests
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import CLOSED, PARKING_PX, beyond_px, clipped, views
from trace_ui.scenario.requirements import NoJump

# The browser scrolls for these by itself.
SCROLLING_KEYS = ("Tab", "Space", " ", "Home", "End", "PageUp", "PageDown", "Up", "Down", "Left", "Right")
# Putting something further off screen than this is a way to hide it.
HIDING_PX = 5000


def describe(spec: NoJump) -> str:
    return f"{spec.target} never moves more than {spec.max_px:g} px in one frame"


def check(spec: NoJump, recording: Recording) -> Outcome:
    seen = _in_sight(recording, spec.target)
    asked = sure_requests(recording, spec.target, views(recording, spec.target))
    violations: list[Violation] = []
    exercised = catching_up = False
    jumped_at = None
    for frame in range(1, len(seen)):
        then, now = recording.samples[frame - 1], recording.samples[frame]
        # After a scroll or a resize, a popup may wait a moment before it snaps to its new place.
        if by_user := _user_moves_view(recording, frame, spec.target):
            catching_up = True
        elif catching_up and resting(recording, frame - 1, [spec.target]):
            catching_up = False
        if by_user or then.page.route != now.page.route or (exercised and then is now):
            continue
        pairs = _pairs(seen[frame - 1], seen[frame])
        if seen[frame - 1].keys() - seen[frame].keys():
            wanted = next((request.state for request in reversed(asked) if request.frame < frame), None)
            pairs += _thrown_out(seen[frame - 1], now, spec.target) if wanted != CLOSED else []
            exercised = True
        moves = [(moved_px(a.rect, b.rect), a, b) for a, b in pairs if _scrolled(a, b) or not catching_up]
        if not moves:
            continue
        exercised = True
        distance, before, after = max(moves, key=lambda move: move[0])
        if distance > spec.max_px:
            if jumped_at != frame - 1:
                message = f"{spec.target} jumped {px(distance)} in one frame {at(frame)} (allowed {px(spec.max_px)})"
                violations.append(
                    violation(
                        recording, frame, "jump", message, offset_px=distance, rect=after.rect, expected=before.rect
                    )
                )
            jumped_at = frame
    return outcome(
        violations, exercised=exercised, otherwise=f"{spec.target} was never in sight while the view stood still."
    )


def moved_px(before: Rect, after: Rect) -> float:
    """How far the whole box went. Growing or shrinking about a point inside it is no move."""

    def shared(one_side: float, other_side: float) -> float:
        return min(abs(one_side), abs(other_side)) if one_side * other_side > 0 else 0

    return hypot(
        shared(after.x - before.x, after.right - before.right), shared(after.y - before.y, after.bottom - before.bottom)
    )


def _in_sight(recording: Recording, name: str) -> list[dict[int, Match]]:
    """For each frame, by id. A carousel's track is seen through its slides long after its own box has left."""
    seen: list[dict[int, Match]] = []
    for frames, sample in runs(recording):
        seen += [{match.id: match for match in sample.targets.get(name, ()) if match.visible or match.spills}] * len(
            frames
        )
    return seen


def _pairs(before: dict[int, Match], after: dict[int, Match]) -> list[tuple[Match, Match]]:
    """The same elements in both frames. A lone one that was rendered anew is the same thing to the user."""
    if len(before) == len(after) == 1:
        return list(zip(before.values(), after.values(), strict=True))
    return [(before[element], match) for element, match in after.items() if element in before]


def _thrown_out(before: dict[int, Match], now: Sample, name: str) -> list[tuple[Match, Match]]:
    """What a move took out of sight. A drawer that closes stops just past the edge, out of reach."""

    def closes(match: Match) -> bool:
        parked = not PARKING_PX < beyond_px(match.rect, now) < HIDING_PX
        in_flow = match.in_scroll_reach and match.rect.x < now.width and match.rect.right > 0
        return match.inert or match.state == CLOSED or match.animating or (parked and not in_flow)

    gone = (match for match in now.targets.get(name, ()) if match.id in before and clipped(match) and not match.spills)
    pairs = ((before[match.id], match) for match in gone)
    return [(a, b) for a, b in pairs if _scrolled(a, b) or not (a.animating or closes(b))]


def _scrolled(before: Match, after: Match) -> bool:
    return before.id == after.id and (before.scroll_x, before.scroll_y) != (after.scroll_x, after.scroll_y)


def _user_moves_view(recording: Recording, frame: int, name: str) -> bool:
    """Whether the frame shows a drag, a resize, or a scroll that is smooth or is not the page's own doing."""
    now, before = recording.samples[frame], recording.samples[frame - 1]
    # Some engines show a scroll a frame before they send its event.
    pairs = zip(before.targets.get(name, ()), now.targets.get(name, ()), strict=False)
    scrolled = now.scrolls != before.scrolls or any(_scrolled(*pair) for pair in pairs)
    recent = inputs_between(recording, max(frame - REACTION_FRAMES, 0), frame)
    if any(recording.actions[index].effect == "moves-view" for index in recent):
        return True
    if scrolled and (_gliding(recording, frame, name) or _revealing(recording, frame)):
        return True
    index = last_input(recording, frame)
    if index == LOAD:
        return False
    action, record = recording.scenario.actions[index], recording.actions[index]
    if action.kind in ("drag", "swipe") and frame <= record.end_frame:
        return True
    keyed = action.key.endswith(SCROLLING_KEYS) if action.kind == "press" else action.device == "keyboard"
    then = recording.samples[record.frame]
    arrived = (then.page, then.fragment_visits) != (now.page, now.fragment_visits)
    return scrolled and (
        record.effect == "moves-view" or action.kind in ("swipe", "back", "forward") or keyed or arrived
    )


def _gliding(recording: Recording, frame: int, name: str) -> bool:
    """Whether a smooth scroll is under way, or one that carries the target along for several frames."""
    around = recording.samples[max(frame - REACTION_FRAMES, 0) : frame + REACTION_FRAMES]
    places = {tuple((m.scroll_x, m.scroll_y) for m in sample.targets.get(name, ())) for sample in around}
    smooth = (
        any(sample.fresh_animation for sample in around) and around[-1].scrolls - around[0].scrolls >= REACTION_FRAMES
    )
    return smooth or len(places) > REACTION_FRAMES


def _revealing(recording: Recording, frame: int) -> bool:
    """Whether Trace has just scrolled a target into view, or is doing so while it waits for one."""
    # Actions follow each other without a gap, so this is the one under way.
    index = bisect_left(recording.actions, frame, key=lambda action: action.end_frame)
    return any(
        action.scrolled is not False and frame <= action.frame + 1 for action in recording.actions[index : index + 1]
    )
