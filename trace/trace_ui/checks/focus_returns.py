"""focus-returns: after the target closes, focus is back where it belongs."""

from trace_ui.checks.anchors import anchors, openers
from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.grace import overdue
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording, Sample
from trace_ui.recording.motion import by_keyboard, inputs_between, is_end, stretches, timer_imminent
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import holds_focus, views
from trace_ui.scenario.requirements import FocusReturns


def describe(spec: FocusReturns) -> str:
    return f"Focus returns to {spec.to} when {spec.target} closes"


def check(spec: FocusReturns, recording: Recording) -> Outcome:
    showing = [bool(view.visible or view.away) for view in views(recording, spec.target)]
    violations: list[Violation] = []
    exercised = False
    openings = list(stretches(showing))
    for position, opening in enumerate(openings, start=1):
        closed = range(opening.stop, openings[position].start if position < len(openings) else len(showing))
        frames = _until_next_command(recording, closed)
        if not frames or (spec.keyboard_only and not by_keyboard(recording, opening.stop)):
            continue
        homes = _homes(spec, recording, opening.start)
        if homes:
            # A click on the same trigger in another row may have taken the target there.
            during = (recording.actions[index] for index in inputs_between(recording, opening.start, opening[-1]))
            homes |= {one.element for one in during if one.effect == "commands" and one.element is not None}
        back = [_is_back(spec, recording.samples[frame], homes) for frame in frames]
        if back[-1] or _went_with_a_resize(spec, recording, frames):
            exercised = True
            continue
        # How long the focus may be stranded on its way back is for focus-valid to say.
        may_yet_return = timer_imminent(recording, frames[-1]) and not is_end(recording, frames[-1])
        late = overdue(recording, range(frames.stop - _trailing(back), frames.stop), spec.grace_ms)
        if late is None or may_yet_return or _excused(spec, recording, opening, frames[-1]):
            continue
        sample = recording.samples[late]
        where = "body" if sample.focus.id is None or sample.focus.dropped else sample.focus.element
        message = (
            f"focus was on {where} {at(late)}, and did not return to {spec.to} "
            f"({spec.target} closed {at(opening.stop)})"
        )
        home = next((match.rect for match in sample.targets.get(spec.to, ()) if match.rendered), None)
        violations.append(
            violation(recording, late, "not-returned", message, element=where, rect=sample.focus.rect, expected=home)
        )
    otherwise = f"{spec.target} never closed in a way that left the focus to the page."
    return outcome(violations, exercised=exercised, otherwise=otherwise)


def _went_with_a_resize(spec: FocusReturns, recording: Recording, frames: range) -> bool:
    """Another layout may have no place for the control that had the focus back."""
    inputs = (recording.actions[index] for index in inputs_between(recording, frames.start, frames[-1]))
    before = (recording.samples[one.frame] for one in inputs if one.kind == "resize")
    holders = {match.id for sample in before for match in sample.targets.get(spec.to, ()) if match.has_focus}
    return bool(holders - anchors(recording.samples[frames[-1]], (spec.to,)).keys())


def _trailing(back: list[bool]) -> int:
    return back[::-1].index(True) if True in back else len(back)


def _until_next_command(recording: Recording, frames: range) -> range:
    later = (recording.actions[index] for index in inputs_between(recording, frames.start, frames.stop))
    return range(frames.start, next((a.frame + 1 for a in later if a.effect == "commands"), frames.stop))


def _homes(spec: FocusReturns, recording: Recording, opened: int) -> set[int]:
    """Of several matches of `to`, those that opened the target."""
    homes = set()
    for record in (recording.actions[index] for index in openers(recording, opened, spec.target)):
        matches = recording.samples[record.frame].targets.get(spec.to, ())
        homes |= {m.id for m in matches if m.id == record.element or (record.kind == "press" and m.has_focus)}
    return homes


def _is_back(spec: FocusReturns, sample: Sample, homes: set[int]) -> bool:
    matches = sample.targets.get(spec.to, ())
    return any(match.has_focus for match in [m for m in matches if m.id in homes] or matches)


def _excused(spec: FocusReturns, recording: Recording, opening: range, frame: int) -> bool:
    """Whether the user put the focus where it is, or it went on to another page or into something that opened."""
    sample, at_opening = recording.samples[frame], recording.samples[opening.start]
    opener = last_input(recording, opening.start)
    before_opening = recording.samples[0 if opener == LOAD else recording.actions[opener].frame]
    if sample.page.route not in (before_opening.page.route, at_opening.page.route):
        return True
    if set(sample.focus.popups) & set(sample.open_popups) - set(at_opening.open_popups):
        return True
    for name, matches in sample.targets.items():
        was_visible = {match.id for match in at_opening.targets.get(name, ()) if match.visible}
        if name != spec.to and any(m.visible and holds_focus(m) and m.id not in was_visible for m in matches):
            return True
    # What the user did since the target last rested, back to the input that opened it.
    inputs = openers(recording, opening.stop, spec.target)
    commands = [i for i in inputs if recording.actions[i].effect == "commands"]
    if not commands:
        # It closed by itself, or because the pointer left. That concerns the focus only if it was inside.
        return not _held_focus(spec, recording.samples[opening.stop - 1]) and not sample.focus.dropped
    return any(_takes_focus(spec, recording, index, opening, sample) for index in commands)


def _held_focus(spec: FocusReturns, sample: Sample) -> bool:
    return any(holds_focus(match) for match in sample.targets.get(spec.target, ()))


def _takes_focus(spec: FocusReturns, recording: Recording, index: int, opening: range, end: Sample) -> bool:
    """Whether an input sends the focus elsewhere: Tab, or a click outside that the page could see."""
    action, record = recording.scenario.actions[index], recording.actions[index]
    if action.kind == "press":
        return action.key.endswith("Tab") and not end.focus.dropped
    before = recording.samples[record.frame]
    if any(match.id == record.element for match in before.targets.get(spec.to, ())) and record.outcome == "done":
        return False
    after = recording.samples[min(record.frame + 1, len(recording.samples) - 1)]
    if record.point is None or record.frame < opening.start:
        # The last input before an opening is its cause, unless `to` had already asked for it.
        cause = last_input(recording, opening.start)
        opened_it = cause == LOAD or (index == cause and not _homes(spec, recording, opening.start))
        return not (opened_it or _held_focus(spec, after))
    rects = [match.rect for match in before.targets.get(spec.target, ()) if match.visible and not match.covered_by]
    inside = any(rect.contains(record.point) for rect in rects)
    # A click on a modal's backdrop is only a way to close it, unless the focus is already back.
    homes = [match for match in before.targets.get(spec.to, ()) if match.visible]
    modal = homes and all(not m.has_focus and (m.inert or m.covered_by or not m.takes_pointer) for m in homes)
    return not (inside or end.focus.dropped or (modal and end.focus.id is None))
