"""page-stays-put: the page does not scroll or shift when a popup opens or closes."""

from trace_ui.checks.anchors import anchor_names, anchors, is_plain_use
from trace_ui.checks.findings import at, outcome, px, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.checks.shapes import gap_px
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, Recording, Sample
from trace_ui.recording.motion import resting, turns
from trace_ui.recording.states import appearances, margin_px, views
from trace_ui.scenario.requirements import PageStaysPut

# A scrollbar that comes or goes is narrower. A page that moves further to the side is making room.
_ROOM_PX = 32


def describe(spec: PageStaysPut) -> str:
    return f"The page stays where it is when {spec.target} opens or closes"


def check(spec: PageStaysPut, recording: Recording) -> Outcome:
    seen = views(recording, spec.target)
    names = anchor_names(spec, recording, appearances(seen))
    violations: list[Violation] = []
    exercised = False
    homes: dict[int, Rect] = {}
    for index, frames in turns(recording):
        first, last = frames.start - 1, frames[-1]
        # The scroll may take the target itself out of sight.
        there, here = (seen[frame].visible | seen[frame].away for frame in (first, last))
        opens = bool(here)
        if opens == bool(there) or not is_plain_use(recording, index, spec.target, names):
            continue
        if recording.actions[index].scrolled or not all(resting(recording, f, [spec.target]) for f in (first, last)):
            continue
        before, after = recording.samples[first], recording.samples[last]
        popup = next(iter((here or there).values()))
        then, now = anchors(before, names), anchors(after, names)
        if not opens and any(_shows_focus(then[one][1], now[one][1], after) for one in then.keys() & now.keys()):
            continue
        for element, (name, was) in then.items():
            if element not in now or margin_px(was.rect, before) < 0 or before.page != after.page:
                continue
            exercised, moved = True, now[element][1]
            undoes = not opens and homes.get(element) == moved.rect
            homes[element] = was.rect
            distance = _shift_px(was.rect, moved.rect)
            excused = undoes or _reveals(popup, was, moved, after, opens=opens)
            excused |= not opens and _takes_its_room(popup, was, moved, before, after)
            if distance > spec.tolerance_px and not excused:
                verb = "shifted" if was.scroll_y == moved.scroll_y else "scrolled"
                message = (
                    f"the page {verb} {px(distance)} when {spec.target} {'opened' if opens else 'closed'} "
                    f"{at(first)}, and took {name} with it (allowed {px(spec.tolerance_px)})"
                )
                violations.append(
                    violation(
                        recording,
                        last,
                        verb,
                        message,
                        from_frame=first,
                        offset_px=distance,
                        rect=moved.rect,
                        expected=was.rect,
                    )
                )
                break
    return outcome(violations, exercised=exercised, otherwise=f"{spec.target} never opened or closed from rest.")


def _shift_px(before: Rect, after: Rect) -> float:
    """What changes its size has changed its words, or is being scaled on purpose."""
    if max(abs(before.width - after.width), abs(before.height - after.height)) > 1:
        return 0
    dx, dy = abs(after.x - before.x), abs(after.y - before.y)
    return 0 if dx > _ROOM_PX else max(dx, dy)


def _shows_focus(was: Match, anchor: Match, sample: Sample) -> bool:
    """The browser brings into view what gets the focus back: the anchor, or the cell that holds it."""
    if sample.focus.id is None or (rect := sample.focus.rect) is None or gap_px(rect, anchor.rect) > 0:
        return False
    top = rect.y + was.rect.y - anchor.rect.y
    return rect.height < sample.height / 2 and (was.shown != was.rect or not 0 <= top <= sample.height - rect.height)


def _reveals(popup: Match, was: Match, moved: Match, sample: Sample, *, opens: bool) -> bool:
    """Whether the popup scrolls with the page, and would be cut off without that scroll."""
    scrolled, unscrolled = (moved, was) if opens else (was, moved)
    dy = scrolled.scroll_y - unscrolled.scroll_y
    carried = popup.visible and dy != 0 and abs(popup.scroll_y - scrolled.scroll_y) < 1
    return carried and (popup.rect.bottom + dy > sample.height or popup.rect.y + dy < 0)


def _takes_its_room(popup: Match, was: Match, moved: Match, before: Sample, after: Sample) -> bool:
    """Whether the user had scrolled into room that only the popup, or the scroll bar that it caused, had made."""
    dx, dy = was.scroll_x - moved.scroll_x, was.scroll_y - moved.scroll_y
    if min(dx, dy) < 0 or max(abs(moved.rect.x - was.rect.x - dx), abs(moved.rect.y - was.rect.y - dy)) > 1:
        return False
    carried = max(abs(popup.scroll_x - was.scroll_x), abs(popup.scroll_y - was.scroll_y)) < 1
    sides = (
        (dx, popup.rect.right, before.view.width, after.view.width),
        (dy, popup.rect.bottom, before.view.height, after.view.height),
    )
    return all(back <= now - then + 1 or (carried and edge >= then - 1) for back, edge, then, now in sides)
