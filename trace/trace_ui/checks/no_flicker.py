"""no-flicker: the target never appears or disappears briefly unless an action caused it."""

from itertools import pairwise

from trace_ui.checks.findings import at, lasting, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.checks.shapes import is_sliver
from trace_ui.recording.model import ActionRecord, Match, Recording, frames_in
from trace_ui.recording.motion import REACTION_FRAMES, RUN_THROUGH_MS, inputs_between, resting, stretches
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import View, views
from trace_ui.scenario.requirements import NoFlicker

# A spring that bounces at the end of an exit brings back a sliver or a trace that nobody sees.
FAINT_OPACITY = 0.05
GLITCH_FRAMES = 2


def describe(spec: NoFlicker) -> str:
    return f"{spec.target} never flickers"


def check(spec: NoFlicker, recording: Recording) -> Outcome:
    seen = views(recording, spec.target)
    shown = showings(seen)
    # The frames in which it comes or goes, in turn.
    edges = [frame for frames in shown for frame in (frames.start, frames.stop) if 0 < frame < len(seen)]
    asked_for = _asked_for(spec, recording, edges)
    # A spinner is gone when it is done. What comes back unasked was the real thing, shown too early.
    returns = {
        stop
        for stop, again in pairwise(edges)
        if (seen[again].visible or seen[again].away)
        and not (inputs_between(recording, stop, again) or again in asked_for)
        and not longer_than(again - stop, RUN_THROUGH_MS)
    }
    flickers = {
        start: stop
        for start, stop in pairwise(edges)
        if not (longer_than(stop - start, spec.max_ms) or stop in asked_for)
        and not (start in asked_for and stop not in returns and _is_feedback(recording, range(start, stop)))
        and not _echoes_typing(recording, range(start, stop))
        and not _awaits_next_answer(recording, seen, range(start, stop))
        and not _changes_page(recording, seen, range(start, stop))
    }
    violations: list[Violation] = []
    reported_until = None
    for start, stop in flickers.items():
        # It went as it was asked to, and the fault is the flash that follows.
        if start in asked_for and stop in flickers:
            continue
        if start != reported_until:
            appeared = bool(seen[start].visible or seen[start].away)
            what = "appeared" if appeared else "disappeared"
            match: Match | None = next(iter(seen[start if appeared else stop].visible.values()), None)
            how = "went, and came back unasked" if stop in returns and start in asked_for else "and no action caused it"
            message = f"{spec.target} {what} {lasting(stop - start)} {at(start)}, {how}"
            violations.append(violation(recording, start, "flicker", message, rect=match.rect if match else None))
        reported_until = stop
    return outcome(violations, exercised=bool(shown), otherwise=f"{spec.target} was never visible.")


def showings(seen: list[View]) -> list[range]:
    """Each time that the target is there, if anyone could notice."""
    there = stretches([view.visible or view.away for view in seen])
    return [frames for frames in there if any(_noticeable(seen[frame]) for frame in frames)]


def _noticeable(view: View) -> bool:
    return bool(view.away) or any(one.opacity > FAINT_OPACITY and not is_sliver(one) for one in view.visible.values())


def _asked_for(spec: NoFlicker, recording: Recording, edges: list[int]) -> set[int]:
    """Each input accounts for one coming or going, however late, until the target next rests with nothing pending.

    A target answers either to commands or to the pointer's place, so a hover and a click do not add up to two.
    """
    asked_for = set()
    commands = moves = since = 0
    for edge in edges:
        for index in inputs_between(recording, since, edge):
            record = recording.actions[index]
            waiting = any(wait.action != LOAD for wait in recording.samples[record.frame].pending)
            if not waiting and resting(recording, record.frame, [spec.target]):
                commands = moves = 0
            if record.effect == "points":
                # Moving on a trigger again may call back what Escape dismissed.
                moves += max(_crossings(recording, record), record.kind == "hover")
            else:
                commands += recording.scenario.actions[index].presses
        if commands or moves or _during_input(recording, edge):
            asked_for.add(edge)
        commands, moves, since = max(commands - 1, 0), max(moves - 1, 0), edge
    return asked_for


def _crossings(recording: Recording, record: ActionRecord) -> int:
    """One for leaving a target and one for entering another."""
    before, after = (
        {match.id for found in sample.targets.values() for match in found if match.hovered}
        for sample in (recording.samples[record.frame], recording.samples[record.end_frame])
    )
    return bool(before - after) + bool(after - before)


def _during_input(recording: Recording, frame: int) -> bool:
    action = last_input(recording, frame)
    return action != LOAD and recording.scenario.actions[action].travels and _follows_input(recording, frame)


def _follows_input(recording: Recording, frame: int) -> bool:
    action = last_input(recording, frame)
    return action != LOAD and frame - recording.actions[action].end_frame < REACTION_FRAMES


def _is_feedback(recording: Recording, frames: range) -> bool:
    """Whether it answers an input at once, as a spinner does. Nobody designs that to last only a frame or two."""
    loading = any(wait.kind == "request" for wait in recording.samples[frames.start].pending)
    return _follows_input(recording, frames.start) and (loading or len(frames) > GLITCH_FRAMES)


def _awaits_next_answer(recording: Recording, seen: list[View], frames: range) -> bool:
    """Whether it left with the answer to one key, and is brought back by that to a later key, already on its way."""
    pending = recording.samples[max(frames.start - REACTION_FRAMES, 0)].pending
    typed = (one for one in pending if one.action > 0 and recording.actions[one.action].keystrokes)
    dues = (
        frames_in(one.due_ms) for one in typed if any(other.keystrokes for other in recording.actions[: one.action])
    )
    left = frames.start
    while left > 1 and _opacity(seen[left - 2]) > _opacity(seen[left - 1]) > 0:
        left -= 1
    soonest = max(left + 1, frames.stop - REACTION_FRAMES)
    return not seen[frames.start].visible and any(soonest <= due <= frames.stop for due in dues)


def _opacity(view: View) -> float:
    return max((match.opacity for match in view.visible.values()), default=0)


def _changes_page(recording: Recording, seen: list[View], frames: range) -> bool:
    """Whether it is gone only between one page and the next."""
    routes = {recording.samples[frame].page.route for frame in (frames.start - 1, frames.stop)}
    return len(routes) > 1 and not seen[frames.start].visible


def _echoes_typing(recording: Recording, frames: range) -> bool:
    """Whether it lasts exactly as long as one character did, as a list of matches may."""
    action = last_input(recording, frames.stop)
    keys = () if action == LOAD else recording.actions[action].keystrokes
    return any(one.frame < frames.start and other.frame - one.frame == len(frames) for one, other in pairwise(keys))
