"""Waits for a target's state, or for an expression."""

import json

from trace_ui.errors import ReplayError
from trace_ui.recording.model import Match
from trace_ui.recording.motion import timer_imminent
from trace_ui.recording.rest import at_rest
from trace_ui.recording.states import CLOSED, OPEN, views
from trace_ui.replay.actions.attempt import Attempt
from trace_ui.scenario.actions import WaitFor
from trace_ui.scenario.words import quoted


def wait_for(attempt: Attempt, action: WaitFor) -> None:
    """The attempt's frame is the first in which the wait was over."""
    if action.expression and (problem := attempt.driver.syntax_error(_question(action.expression, 0))):
        raise ReplayError(f"`{action.expression}` is not a JavaScript expression ({problem}). Correct the wait-for.")
    instead = None
    for _ in attempt.patiently(action.timeout_ms):
        attempt.frame = attempt.recorder.frame
        if not (instead := _instead(attempt, action, action.target) if action.target else _untrue(attempt, action)):
            return
    seconds = f"{action.timeout_ms / 1000:g} s"
    if action.target is None:
        attempt.fail("missing", f"The expression was not true within {seconds}: {instead}.")
    elif action.state is None or len(attempt.sample.targets[action.target]) <= action.nth:
        attempt.missing(action.target, action.nth, "stayed hidden", action.timeout_ms)
    else:
        attempt.fail("missing", f'"{action.target}" was not {quoted(action.state)} within {seconds}: it was {instead}.')


def _question(expression: str, now_ms: float) -> str:
    return f'__trace.handle("holds", [{json.dumps(now_ms)}, (target, targets, visible) => (\n{expression}\n)])'


def _untrue(attempt: Attempt, action: WaitFor) -> str:
    """As in a requirement, it is about the window that the session began in."""
    question = _question(action.expression or "", attempt.stepper.now_ms)
    answer = attempt.driver.evaluate(attempt.realms.first.id, question)
    return "there was no page" if answer is None else answer


def _instead(attempt: Attempt, action: WaitFor, name: str) -> str | None:
    """What the target is, if it is not as wanted."""
    nth, wanted = action.nth, action.state
    matches = attempt.sample.targets[name]
    rendered = [match for match in matches if match.rendered]
    seen = [match for match in matches if _seen(match)]
    match = next(iter(seen[nth:] or rendered[nth:] or matches[nth:]), None)
    shows = len(seen) > nth
    own = match.state if match else None
    if wanted is not None and own == wanted and (shows or wanted != OPEN):
        return None
    looks = "visible" if shows else "transparent or out of view" if len(rendered) > nth else "hidden"
    described = looks if own is None else f"{quoted(own)}, and {looks}"
    match wanted:
        case None | "visible":
            met = shows
        case "open":
            met = shows and own is None
        case "closed":
            # What is at the start of a fade, or parked beside the screen, is told by how it got there.
            parked = shows and not any(one.visible for one in seen) and _state(attempt, name) == CLOSED
            met = (parked or not shows) and not any(one.animating for one in rendered[nth:])
        case "hidden":
            met = not any(min(one.rect.width, one.rect.height) > 0 for one in rendered[nth:])
        case "attached" | "detached":
            met = (len(matches) > nth) == (wanted == "attached")
        case "disabled":
            met, described = bool(match and match.disabled), "enabled"
        case "enabled" | "stable" | "clickable" if match and shows:
            return _hindrance(attempt, action, name, match)
        case _:
            met = False
    return None if met else described


def _hindrance(attempt: Attempt, action: WaitFor, name: str, match: Match) -> str | None:
    if action.state != "stable" and (match.disabled or match.inert):
        return "disabled" if match.disabled else "inert"
    if action.state == "enabled":
        return None
    before = attempt.recorder.recording.samples[-2:][0].targets.get(name, ())
    if match.animating or not any((one.id, one.rect) == (match.id, match.rect) for one in before):
        return "still moving"
    # As the checks mean it, so that they judge what was waited for.
    recording, frame = attempt.recorder.recording, attempt.recorder.frame
    if action.state == "stable" and (timer_imminent(recording, frame) or not at_rest(recording, frame, [name])):
        return "not at rest"
    home = attempt.targets.home(name) if action.state == "clickable" else None
    cover = home and attempt.realms.ask(home[0], "coverOf", name, action.nth)
    return f"covered by {cover}" if cover else None


def _seen(match: Match) -> bool:
    return match.visible or (match.in_scroll_reach and match.opacity > 0.01)


def _state(attempt: Attempt, name: str) -> str | None:
    return views(attempt.recorder.recording, name)[-1].state
