"""operable: at the end, the pointer can reach the target."""

from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.outcome import Outcome
from trace_ui.recording.model import Match, Recording
from trace_ui.recording.motion import stretches
from trace_ui.recording.requests import sure_requests
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import CLOSED, OPEN, appearances, holds_focus, views
from trace_ui.scenario.requirements import Operable


def describe(spec: Operable) -> str:
    return f"The pointer can reach {spec.target} at the end"


def check(spec: Operable, recording: Recording) -> Outcome:
    samples, frame = recording.samples, len(recording.samples) - 1
    seen = views(recording, spec.target)
    faces = [[m for m in sample.targets.get(spec.target, ()) if m.visible or m.in_control] for sample in samples]
    visible = faces[frame]
    usable = [any(_obstacle(match) is None for match in found) for found in faces]
    if usable[frame]:
        return Outcome("held")
    if not visible and (seen[frame].away or not faces[0] or _control_away(spec, recording)):
        return Outcome("not-exercised", note=f"{spec.target} was not in view at the end.")
    # Another page need not have the target, or may have its own. What still covers one there was left over.
    first = next(frame for frame, found in enumerate(faces) if found)
    known = {match.id for match in faces[first]}
    if samples[first].page != samples[frame].page and all(m.disabled and m.id not in known for m in visible):
        left = max(frame for frame, sample in enumerate(samples) if sample.page == samples[first].page)
        leaving = last_input(recording, left + 1)
        if usable[left if leaving == LOAD else recording.actions[leaving].frame]:
            return Outcome("held", note=f"Judged {at(left)}, when the session left its page.")
        return Outcome("not-exercised", note=f"The session ended on another page than the one with {spec.target}.")
    *_, last_shown = stretches([found or view.away for found, view in zip(faces, seen, strict=True)])
    *_, blocked = stretches([not can for can in usable])
    if popup := _popup_on_top(spec, recording, last_shown.start, blocked.start, visible):
        return Outcome("not-exercised", note=f"The session ended with {popup} open over {spec.target}.")
    reason, why = (_obstacle(visible[0]) if visible else None) or ("hidden", "it is not visible")
    message = f"the pointer could not reach {spec.target} {at(frame)}: {why}"
    return outcome([violation(recording, frame, reason, message, rect=visible[0].rect if visible else None)])


def _control_away(spec: Operable, recording: Recording) -> bool:
    """Whether it is a transparent field whose control was scrolled out of view."""
    return any(
        match.in_scroll_reach and match.opacity <= 0.01 for match in recording.samples[-1].targets.get(spec.target, ())
    )


def _obstacle(match: Match) -> tuple[str, str] | None:
    if match.inert:
        return "inert", "it is inert"
    if match.disabled:
        return "disabled", "it is disabled"
    if not match.takes_pointer:
        return "no-pointer-events", "it has pointer-events: none"
    return ("covered", f"a click lands on {match.covered_by}") if match.covered_by else None


def _popup_on_top(
    spec: Operable, recording: Recording, shown_since: int, blocked_since: int, visible: list[Match]
) -> str | None:
    """A dialog or menu that the user left open rightly blocks the page. It took the focus, or came with the block."""
    end, cause = recording.samples[-1], last_input(recording, blocked_since)
    # The last frame before the input that led to the block. A banner that was there by then explains nothing.
    earlier = -1 if blocked_since == 0 else 0 if cause == LOAD else recording.actions[cause].frame
    came = {
        popup
        for popup in end.open_popups
        if earlier < 0 or any(popup not in sample.open_popups for sample in recording.samples[earlier:])
    }
    unnamed = next((match.behind for match in visible if match.behind), None)
    if came and _covered(visible):
        unnamed = unnamed or "a dialog or menu"
    for name in [name for name, found in end.targets.items() if name != spec.target and any(m.visible for m in found)]:
        seen = views(recording, name)
        wanted = [request.state for request in sure_requests(recording, name, seen)]
        if CLOSED in (seen[-1].state, *wanted[-1:]):
            unnamed = None
            continue
        for element, frames in appearances(seen):
            if frames.start > shown_since and frames.stop == len(seen):
                matches = (seen[frame].visible.get(element) for frame in frames)
                asked_for = wanted[-1:] == [OPEN] and frames.start > earlier and _covered(visible)
                if asked_for or any(match and holds_focus(match) for match in matches):
                    return name
    return unnamed


def _covered(visible: list[Match]) -> bool:
    return bool(visible) and not any(match.disabled for match in visible)
