"""operable: at the end, the pointer can reach the target."""

from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.outcome import Outcome
from trace_ui.recording.model import Match, Recording
from trace_ui.recording.motion import stretches
from trace_ui.recording.requests import requests
from trace_ui.recording.states import CLOSED, appearances, holds_focus, views
from trace_ui.scenario.requirements import Operable


def describe(spec: Operable) -> str:
    return f"The pointer can reach {spec.target} at the end"


def check(spec: Operable, recording: Recording) -> Outcome:
    frame = len(recording.samples) - 1
    seen = views(recording, spec.target)
    visible = list(seen[frame].visible.values())
    if any(_obstacle(match) is None for match in visible):
        return Outcome("held")
    if not visible and (seen[frame].away or not seen[0].visible):
        return Outcome("not-exercised", note=f"{spec.target} was not in view at the end.")
    *_, last_shown = stretches([view.visible or view.away for view in seen])
    if popup := _popup_on_top(spec, recording, last_shown.start, visible):
        return Outcome("not-exercised", note=f"The session ended with {popup} open over {spec.target}.")
    reason, why = (_obstacle(visible[0]) if visible else None) or ("hidden", "it is not visible")
    message = f"the pointer could not reach {spec.target} {at(frame)}: {why}"
    return outcome([violation(recording, frame, reason, message, rect=visible[0].rect if visible else None)])


def _obstacle(match: Match) -> tuple[str, str] | None:
    if match.inert:
        return "inert", "it is inert"
    if match.disabled:
        return "disabled", "it is disabled"
    if not match.takes_pointer:
        return "no-pointer-events", "it has pointer-events: none"
    return ("covered", f"a click lands on {match.covered_by}") if match.covered_by else None


def _popup_on_top(spec: Operable, recording: Recording, shown_since: int, visible: list[Match]) -> str | None:
    """A dialog or menu that the user left open rightly blocks the page. It came later, and it took the focus."""
    end = recording.samples[-1]
    unnamed = next((match.behind for match in visible if match.behind), None)
    for name in [name for name, found in end.targets.items() if name != spec.target and any(m.visible for m in found)]:
        seen = views(recording, name)
        latest = requests(recording, name, seen)[-1:]
        if seen[-1].state == CLOSED or any(request.state == CLOSED for request in latest):
            unnamed = None
            continue
        for element, frames in appearances(seen):
            if frames.start > shown_since and frames.stop == len(seen):
                matches = (seen[frame].visible.get(element) for frame in frames)
                if any(match and holds_focus(match) for match in matches):
                    return name
    return unnamed
