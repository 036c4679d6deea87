"""Which of several possible anchors a popup belongs to."""

from trace_ui.recording.model import Match, Recording, Sample
from trace_ui.recording.motion import resting
from trace_ui.recording.requests import ANY
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import CLOSED, Appearance
from trace_ui.scenario.requirements import OnAnchoredTarget, listed

# An opening answers one of the latest inputs. The bound keeps a session without pauses linear.
MAX_OPENERS = 16


def anchor_names(spec: OnAnchoredTarget, recording: Recording, shown: list[Appearance]) -> tuple[str, ...]:
    """Those given, else the triggers in the target's rules, else whatever was acted on just before it opened."""
    scenario = recording.scenario
    by_rule = [rule.on.target for rule in scenario.requests if rule.key == spec.target and rule.state != CLOSED]
    openers = [last_input(recording, appearance.frames.start) for appearance in shown]
    by_use = [scenario.actions[index].target for index in openers if index != LOAD]
    names = listed(spec.anchor) or (by_rule if any(by_rule) else by_use)
    return tuple(dict.fromkeys(name for name in names if name and name != spec.target))


def anchors(sample: Sample, names: tuple[str, ...]) -> dict[int, tuple[str, Match]]:
    """The rendered ones by id, each with its name."""
    return {match.id: (name, match) for name in names for match in sample.targets.get(name, ()) if match.rendered}


def touched(recording: Recording, action: int, names: tuple[str, ...]) -> set[int]:
    """The anchors that an input reached, by pointer or by keyboard."""
    record = recording.actions[action]
    before, *during = recording.samples[record.frame : max(record.end_frame, record.frame + 1) + 1]
    if record.element in anchors(before, names) and record.outcome == "done" and len(during) <= 1:
        return {record.element} if record.element is not None else set()
    by_key = recording.scenario.actions[action].device == "keyboard"
    samples = [before, *during] if record.kind == "press" else during
    return {
        element
        for sample in samples
        for element, (_, match) in anchors(sample, names).items()
        if (match.has_focus if by_key else match.hovered)
    }


def openers(recording: Recording, frame: int, target: str) -> list[int]:
    """The inputs that an opening in this frame may answer, latest first: those since the target last rested."""
    found: list[int] = []
    action = last_input(recording, frame)
    while action != LOAD and len(found) < MAX_OPENERS:
        found.append(action)
        began = recording.actions[action].frame
        waiting = any(wait.kind == "request" for wait in recording.samples[began].pending)
        if not waiting and resting(recording, began, [target]):
            break
        action = last_input(recording, began)
    return found


def is_plain_use(recording: Recording, index: int, target: str, names: tuple[str, ...]) -> bool:
    """Whether an input does no more than open or close the target: Escape, or a press on a trigger or closer."""
    action, record = recording.scenario.actions[index], recording.actions[index]
    if action.kind == "press":
        before = recording.samples[record.frame]
        on_anchor = any(one.has_focus for _, one in anchors(before, names).values())
        return action.key == "Escape" or (action.key == "Enter" and on_anchor and not before.focus.takes_text)
    rules = (rule for rule in recording.scenario.requests if rule.key == target and rule.on.target == action.target)
    ruled = [rule.state for rule in rules if rule.on.nth in (None, action.nth)]
    named = action.target in names or (action.target is not None and ruled and ANY not in ruled)
    return bool(named) and record.effect == "commands" and record.outcome == "done" and action.typed is None


def cause(recording: Recording, inputs: list[int]) -> int:
    """The latest of these inputs that is no scroll or resize, or LOAD."""
    return next((action for action in inputs if recording.actions[action].effect != "moves-view"), LOAD)
