"""focus-stays: the focus stays where the user put it."""

from trace_ui.checks.findings import at, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import FocusState, Recording
from trace_ui.recording.motion import REACTION_FRAMES, is_end, stretches, transition_running, turns
from trace_ui.scenario.requirements import FocusStays


def describe(spec: FocusStays) -> str:
    return "Focus stays where the user put it"


def check(spec: FocusStays, recording: Recording) -> Outcome:
    violations: list[Violation] = []
    exercised = False
    for index, turn in turns(recording):
        violations += _taken_from_typing(recording, index, turn)
        # A page may pass the focus on at once, as a trap or a wrapper does.
        frames = turn[REACTION_FRAMES:]
        if not frames or not _places_focus(recording, index, placed := recording.samples[frames.start].focus):
            continue
        exercised, start, end = True, recording.samples[frames.start], recording.samples[frames[-1]]
        # A popup that opens may take it, and one that closes must hand it on. A lost element is for focus-valid.
        if end.page != start.page or end.focus.problem or end.focus.popups != placed.popups:
            continue
        if end.focus.id != placed.id and end.focus.element != placed.element:
            *_, away = stretches([recording.samples[frame].focus.id != placed.id for frame in frames])
            if longer_than(len(away), spec.grace_ms) or is_end(recording, frames[-1]):
                frame = frames[away.start]
                message = (
                    f"focus jumped from {placed.element}, where the user put it, to {end.focus.element} {at(frame)}"
                )
                violations.append(
                    violation(recording, frame, "taken", message, rect=end.focus.rect, expected=placed.rect)
                )
    return outcome(violations, exercised=exercised, otherwise="The user never put the focus anywhere and left it.")


def _taken_from_typing(recording: Recording, index: int, turn: range) -> list[Violation]:
    """Typing may lead on to another field, or into a popup, but not to some other part of the page."""
    record = recording.actions[index]
    before, end = recording.samples[record.frame], recording.samples[turn[-1]]
    typed_in = before.focus.takes_text and record.kind == "type" and record.element == before.focus.id
    elsewhere = end.focus.id not in (None, before.focus.id) and not (end.focus.takes_text or end.focus.problem)
    if not (typed_in and elsewhere) or (end.page, end.focus.popups) != (before.page, before.focus.popups):
        return []
    frame = next(one for one in turn if recording.samples[one].focus.id == end.focus.id)
    message = f"focus jumped from {before.focus.element}, where the user was typing, to {end.focus.element} {at(frame)}"
    return [violation(recording, frame, "taken", message, rect=end.focus.rect, expected=before.focus.rect)]


def _places_focus(recording: Recording, index: int, placed: FocusState) -> bool:
    """A button may well send the focus elsewhere when it has done its work."""
    action, record = recording.scenario.actions[index], recording.actions[index]
    if placed.id is None or placed.rect is None or placed.problem:
        return False
    if action.kind in ("click", "tap") and record.point:
        return placed.takes_text and placed.rect.contains(record.point)
    tabs = action.kind == "press" and action.key.endswith("Tab")
    return (tabs or action.kind == "focus") and not transition_running(recording, record.frame)
