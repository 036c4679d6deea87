"""latest-request-wins: the key ends in the state last requested, and never falls back to another."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from trace_ui.checks.findings import at, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Release, Violation
from trace_ui.recording.model import Recording, frame_ms
from trace_ui.recording.motion import is_end, resting, transition_running, view_moved
from trace_ui.recording.requests import ANY, OPPOSITES, TOGGLE, VALUE, Request, releases, requests, shows
from trace_ui.recording.rest import settled
from trace_ui.recording.states import CLOSED, View, clipped, ever_matched, views
from trace_ui.scenario.requirements import LatestRequestWins
from trace_ui.scenario.words import quoted

# An animation that goes on for longer than this is a progress bar, not a transition that the key waits for.
GATE_MS = 1000


class Window(NamedTuple):
    """The frames from one request to the next."""

    state: str
    request: Request
    frames: range
    first: Request
    """The first of a run of requests for this state. Its answer may be the one that the page is still waiting for."""
    shown_since: int
    """The frame from which the key has been asked for this state or has shown it, without a break."""


def describe(spec: LatestRequestWins) -> str:
    return f"{spec.key} ends in the state last requested"


def check(spec: LatestRequestWins, recording: Recording) -> Outcome:
    seen = views(recording, spec.key)
    asked = requests(recording, spec.key, seen, spec)
    terminal = _terminal(spec, recording, asked)
    violations: list[Violation] = []
    exercised = False
    for window in _windows(asked, seen):
        reached = _reached(spec, recording, seen, window, terminal)
        exercised |= reached is not None
        found = _fell_back(spec, recording, seen, window, terminal, reached) or _never_arrived(
            spec, recording, seen, window, terminal, reached
        )
        violations += [found] if found else []
    released = tuple(
        Release(
            at_ms=frame_ms(one.frame),
            frame=one.frame,
            until_frame=until,
            message=f"{spec.key} was released {at(one.frame)}, as {one.why}",
        )
        for one, until in releases(asked)
    )
    wanted = next((request.state for request in reversed(asked) if request.state is not None), None)
    # Only a release lets the key end in another state than the last one requested, so the reader should hear of it.
    excused = wanted is not None and asked[-1].state is None and not shows(seen[-1].state, wanted)
    judged = outcome(
        violations,
        exercised=exercised and ever_matched(recording, spec.key),
        otherwise=_lack(spec, recording, asked, released),
        note=f"Its last state was not judged: {released[-1].message}." if excused else None,
    )
    return replace(judged, releases=released)


def _windows(asked: list[Request], seen: list[View]) -> Iterator[Window]:
    first, since = None, 0
    for position, request in enumerate(asked, start=1):
        if first is None or first.state != request.state:
            released, first, since = first is not None and first.state is None, request, request.frame
            # A release does not make a toast any younger.
            while released and since and seen[since].state == request.state:
                since -= 1
        elif seen[request.frame].state != request.state:
            since = request.frame
        frames = range(request.frame + 1, asked[position].frame + 1 if position < len(asked) else len(seen))
        if request.state is not None and frames:
            yield Window(request.state, request, frames, first, since)


def _terminal(spec: LatestRequestWins, recording: Recording, asked: list[Request]) -> set[str]:
    if spec.terminal:
        return {state.strip() for state in spec.terminal}
    states = {rule.state for rule in recording.scenario.requests if rule.key == spec.key} - {TOGGLE, VALUE, ANY}
    states |= {request.state.strip() for request in asked if request.state is not None}
    return states | {state for pair in OPPOSITES if states.intersection(pair) for state in pair}


def _answers(state: str | None, window: Window, terminal: set[str]) -> bool:
    """An emptied field is answered by anything but the results of an earlier text."""
    emptied = window.request.typed and not window.state.strip()
    return shows(state, window.state) or (emptied and state is not None and state.strip() not in terminal)


def _reached(
    spec: LatestRequestWins, recording: Recording, seen: list[View], window: Window, terminal: set[str]
) -> int | None:
    """A state that was already showing may be on its way out, so it counts once it is re-entered or rested in."""
    for frame in window.frames:
        if _answers(seen[frame].state, window, terminal):
            before = seen[frame - 1].state
            entered = before is not None and not _answers(before, window, terminal)
            if entered or frame == len(seen) - 1 or _rests(spec, recording, window, frame):
                return frame
    return None


def _rests(spec: LatestRequestWins, recording: Recording, window: Window, frame: int) -> bool:
    # An answer still on its way may rightly pass through other states, as when results close while they reload.
    loading = any(
        wait.kind == "request" and wait.action >= window.first.action for wait in recording.samples[frame].pending
    )
    return not (loading or _may_be_gated(recording, window, frame)) and resting(recording, frame, [spec.key])


def _may_be_gated(recording: Recording, window: Window, frame: int) -> bool:
    """Whether the key may be waiting for something else's transition, as a modal waits for its backdrop."""
    soon = not longer_than(frame - window.request.frame, GATE_MS)
    return soon and transition_running(recording, frame, window.request.action)


def _awaits_earlier_answer(recording: Recording, window: Window, frame: int) -> bool:
    """Whether the same input was given before and is not yet answered. A page need not ask twice."""
    actions, own = recording.scenario.actions, window.request.action

    def is_same(index: int) -> bool:
        action, focus = actions[index], recording.samples[recording.actions[index].frame].focus
        by_key = action.kind == "press" and action.key in ("Enter", "Space") and focus.id is not None
        return action == actions[own] or (by_key and focus.id == recording.actions[own].element)

    asking = (wait.action for wait in recording.samples[frame].pending if wait.kind == "request")
    return any(0 <= index < own and is_same(index) for index in asking)


def _expired(spec: LatestRequestWins, window: Window, frame: int) -> bool:
    """Whether the key has had its time since it was asked for. Asking again does not shorten that."""
    if spec.may_close_after_ms is None:
        return False
    return longer_than(frame - window.shown_since + 1, spec.may_close_after_ms)


def _fell_back(
    spec: LatestRequestWins,
    recording: Recording,
    seen: list[View],
    window: Window,
    terminal: set[str],
    reached: int | None,
) -> Violation | None:
    if reached is None:
        return None
    leaving = False
    for frame in range(reached, window.frames.stop):
        state = seen[frame].state
        animating = any(match.animating for match in seen[frame].visible.values())
        leaving = animating and (leaving or _brought_into_view(spec, recording, seen, frame))
        if leaving or state is None or state.strip() not in terminal or _answers(state, window, terminal):
            continue
        if state == CLOSED and _expired(spec, window, frame):
            continue
        message = f"{spec.key} went back to {quoted(state)} {at(frame)} ({_wanted(window)})"
        return _violation(recording, seen, frame, "fell-back", message)
    return None


def _brought_into_view(spec: LatestRequestWins, recording: Recording, seen: list[View], frame: int) -> bool:
    """Whether a scroll or a resize shows the rest of an exit that had already left the screen."""
    before = recording.samples[frame - 1].targets.get(spec.key, ())
    off_screen = {match.id for match in before if clipped(match) and match.animating}
    return view_moved(recording, frame) and seen[frame].visible.keys() <= off_screen


def _never_arrived(
    spec: LatestRequestWins,
    recording: Recording,
    seen: list[View],
    window: Window,
    terminal: set[str],
    reached: int | None,
) -> Violation | None:
    """Judged with hindsight, at the window's last frame: a page may settle for a moment on its way."""
    last = window.frames[-1]
    state = seen[last].state
    if state is None or _answers(state, window, terminal) or (reached is not None and _expired(spec, window, last)):
        return None
    # A toast that was asked for again just before its time need not stay any longer.
    asked = seen[window.request.frame]
    stood = asked.state == window.state and not any(match.animating for match in asked.visible.values())
    # In a stack that never rests, it has had its time if that is counted from the request.
    timed = window if stood else window._replace(shown_since=window.request.frame)
    left = next(one for one in window.frames if seen[one].state != window.state)
    if asked.state == window.state and _expired(spec, timed, left):
        return None

    def is_settled(frame: int) -> bool:
        return (
            not (_may_be_gated(recording, window, frame) or _awaits_earlier_answer(recording, window, frame))
            and settled(recording, frame, window.first.action, [spec.key])
            and resting(recording, frame, [spec.key])
        )

    if not (is_end(recording, last) or is_settled(last)):
        return None
    frame = last
    while frame > window.frames.start and seen[frame - 1].state == state and is_settled(frame - 1):
        frame -= 1
    verb = "settled" if is_settled(frame) else "ended"
    message = f"{spec.key} {verb} in {quoted(state)} {at(frame)} ({_wanted(window)})"
    if not ever_matched(recording, spec.key):
        message += f"; nothing ever matched {spec.key}"
    return _violation(recording, seen, frame, "wrong-state", message)


def _wanted(window: Window) -> str:
    return f"{quoted(window.state)} was requested {at(window.request.frame)}"


def _violation(recording: Recording, seen: list[View], frame: int, reason: str, message: str) -> Violation:
    matches = [*seen[frame].visible.values(), *seen[frame - 1].visible.values()]
    return violation(recording, frame, reason, message, rect=matches[0].rect if matches else None)


def _lack(spec: LatestRequestWins, recording: Recording, asked: list[Request], released: tuple[Release, ...]) -> str:
    if not any(rule.key == spec.key for rule in recording.scenario.requests):
        return f'No rule in "requests" has the key {quoted(spec.key)}.'
    why = f": {released[-1].message}." if released else "."
    if all(request.state is None for request in asked):
        return f"No action requested a state of {spec.key}{why}"
    return f"Every request for {spec.key} was cut short, or out of sight, before it could be judged{why}"
