"""What a person would not call a bug, in a session that is meant to go at a hand's pace."""

import math
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

from trace_ui.recording.model import Recording, Sample, frames_in
from trace_ui.recording.motion import REACTION_FRAMES, by_keyboard, runs, turns, view_moved
from trace_ui.recording.requests import ANY
from trace_ui.recording.rest import LOAD, is_input, last_input
from trace_ui.recording.states import CLOSED, OPEN, holds_focus, views
from trace_ui.scenario.actions import Press
from trace_ui.scenario.requirements import (
    FocusReturns,
    FocusStays,
    FocusTrapped,
    FocusValid,
    LatestRequestWins,
    NoErrors,
    NoFlicker,
    Operable,
    PageRecovers,
    PageStaysPut,
    Requirement,
    StateAnnounced,
    StaysClosed,
)

# An opening, a key or two inside, and the closing.
_RECENT_COMMANDS = 4
# Longer than the delays of tooltips.
_SOON_FRAMES = frames_in(1200)
_SCROLLING_KEYS = ("Page", "Arrow", "Home", "End")
_OfFocus = FocusValid | FocusReturns | FocusTrapped


class Allowances:
    def __init__(self, recording: Recording, popups: Collection[str], triggers: Collection[str]) -> None:
        self._recording, self._popups = recording, popups
        closing = (rule.on for rule in recording.scenario.requests if rule.state == CLOSED and rule.on.kind != "leave")
        self._openers = {*triggers} - {on.target for on in closing}

    def excuse(self, requirement: Requirement, frame: int) -> bool:
        # A check may judge a frame by the next few.
        if frame > self._hurried_frame - REACTION_FRAMES:
            return True
        if isinstance(requirement, NoErrors):
            return frame > self._unserved_frame
        if isinstance(requirement, PageRecovers):
            return False
        if isinstance(requirement, FocusStays):
            # A picker may let go of its field as a click closes it.
            return self._recording.samples[frame].focus.id is None and not by_keyboard(self._recording, frame)
        return (
            frame >= self._relayout_frame
            or self._never_seen(requirement)
            or (isinstance(requirement, _OfFocus) and self._is_harmless(requirement, frame))
            # While the pointer is on one menu's control, the others may be shut off so that it can cross them.
            or (isinstance(requirement, Operable) and _points_at_another(self._recording.samples[frame], requirement))
            or (isinstance(requirement, FocusReturns) and self._is_handed_on(requirement, frame))
            or (isinstance(requirement, NoFlicker | StaysClosed) and self._is_called_two_ways(requirement, frame))
            # A popup may take a frame to catch up with the window.
            or (isinstance(requirement, NoFlicker) and view_moved(self._recording, frame))
            or (isinstance(requirement, NoFlicker) and self._is_replaced(requirement, frame))
            or (isinstance(requirement, LatestRequestWins) and self._left_focus_alone(frame))
            or (isinstance(requirement, LatestRequestWins) and self._slipped_away(frame))
            or (isinstance(requirement, PageStaysPut) and self._brought_scroll_bar(frame))
        )

    @cached_property
    def _hurried_frame(self) -> float:
        """That of the first command, scroll or resize which came sooner after another than the scenario allows."""
        least = frames_in(self._recording.scenario.fuzz.min_pause_ms)
        frames = (record.frame for record in self._recording.actions if record.effect != "points" and is_input(record))
        return next((later for earlier, later in pairwise(frames) if later - earlier < least), math.inf)

    @cached_property
    def _unserved_frame(self) -> float:
        """From when the page lacked something: data, as in a folder without its server, or a script from elsewhere."""
        asked = (one for one in self._recording.exchanges if one.source == "server")
        lacking = (one for one in asked if one.unreachable or (one.kind in ("Fetch", "XHR") and one.status == 404))
        return min((one.frame for one in lacking), default=math.inf)

    @cached_property
    def _relayout_frame(self) -> float:
        """That of a resize which took a trigger away. Its popup is no part of that layout."""
        samples = self._recording.samples
        for index, frames in turns(self._recording):
            before, after = (self._openers_in(samples[frame]) for frame in (frames.start - 1, frames[-1]))
            if self._recording.actions[index].kind == "resize" and before - after:
                return frames.start
        return math.inf

    def _openers_in(self, sample: Sample) -> set[int]:
        return {match.id for name in self._openers for match in sample.targets.get(name, ()) if match.rendered}

    def _never_seen(self, requirement: Requirement) -> bool:
        """Whether a popup never showed at all. It did when it was discovered, so it is being looked for in vain."""
        names = requirement.targets() if isinstance(requirement, LatestRequestWins | StateAnnounced) else ()
        return any(
            not any(match.visible for _, sample in runs(self._recording) for match in sample.targets.get(name, ()))
            for name in names
            if name in self._popups
        )

    def _is_handed_on(self, requirement: FocusReturns, frame: int) -> bool:
        """Whether the page has given the focus to a field to go on typing in, or to the cell that holds the trigger.

        It may also have been in another part of the trigger's control all along, and never in the popup.
        """
        recording = self._recording
        sample, closing = recording.samples[frame], recording.actions[last_input(recording, frame)]
        focus, homes = sample.focus, sample.targets.get(requirement.to, ())
        around = focus.rect is not None and any(focus.rect.contains(one.rect.centre) for one in homes if one.rendered)
        held = any(map(holds_focus, sample.targets.get(requirement.target, ())))
        stayed = focus.id == recording.samples[closing.frame].focus.id and not held
        return focus.id is not None and not focus.problem and (focus.takes_text or around or stayed)

    def _is_called_two_ways(self, requirement: NoFlicker | StaysClosed, frame: int) -> bool:
        """Whether a tooltip has just had a click or a key too. The focus may call it back as the pointer leaves."""
        scenario = self._recording.scenario
        return any(rule.key == requirement.target and rule.on.kind == "hover" for rule in scenario.requests) and any(
            record.effect == "commands" and action != Press(key="Escape") and abs(record.frame - frame) < _SOON_FRAMES
            for action, record in zip(scenario.actions, self._recording.actions, strict=False)
        )

    def _is_replaced(self, requirement: NoFlicker, frame: int) -> bool:
        """Whether a click that only ever opens it has made one go for the next, as with toasts."""
        recording, index = self._recording, last_input(self._recording, frame)
        states = {rule.state for rule in recording.scenario.requests if rule.key == requirement.target}
        clicked = index != LOAD and recording.actions[index].kind == "click"
        if not clicked or OPEN not in states or states - {OPEN, ANY}:
            return False
        return bool(views(recording, requirement.target)[recording.actions[index].frame].visible)

    def _left_focus_alone(self, frame: int) -> bool:
        """Whether a click on the page, which was to take the focus away, did not. A backdrop may swallow it."""
        recording, index = self._recording, last_input(self._recording, frame)
        if index == LOAD or (action := recording.scenario.actions[index]).kind != "click":
            return False
        before, now = recording.samples[recording.actions[index].frame].focus, recording.samples[frame].focus
        aimless = all(rule.on.target != action.target for rule in recording.scenario.requests)
        return aimless and now.id is not None and now.id == before.id

    def _is_harmless(self, requirement: Requirement, frame: int) -> bool:
        """Whether misplaced focus hurts nobody.

        Few pages keep it just after a transition was cut short, and the next Tab leaves a popup's unseen end marker.
        """
        recording = self._recording
        focus = recording.samples[frame].focus
        on_marker = focus.rect is not None and min(focus.rect.width, focus.rect.height) <= 1
        # Behind a modal, the next key goes astray however that was opened.
        clicked = not (by_keyboard(recording, frame) or isinstance(requirement, FocusTrapped))
        if focus.problem == "aria-hidden" and (on_marker or clicked):
            return True
        frames = [record.frame for record in recording.actions if record.effect == "commands" and record.frame < frame]
        interrupted = any(recording.samples[one].moving_popups for one in frames[-_RECENT_COMMANDS:])
        return interrupted or self._fell_with_a_scroll(frame)

    def _fell_with_a_scroll(self, frame: int) -> bool:
        """Whether the focus went with something that a scroll has closed, such as one that a page key made."""
        recording = self._recording
        held = next((one for one in reversed(range(frame + 1)) if not recording.samples[one].focus.dropped), frame)
        if held == frame or (index := last_input(recording, held + 1)) == LOAD:
            return False
        action = recording.scenario.actions[index]
        scrolls = action.kind == "scroll" or (action.kind == "press" and action.key.startswith(_SCROLLING_KEYS))
        return scrolls and view_moved(recording, held + 1)

    def _slipped_away(self, frame: int) -> bool:
        """Whether a press moved its target from under the pointer, as a field's complaint on being left does."""
        recording, index = self._recording, last_input(self._recording, frame)
        if index == LOAD or not (record := recording.actions[index]).point or record.effect != "commands":
            return False
        after = recording.samples[record.end_frame].targets.get(recording.scenario.actions[index].target or "", ())
        moved = any(one.id == record.element and not one.rect.contains(record.point) for one in after)
        return moved and recording.samples[record.frame].focus.takes_text

    def _brought_scroll_bar(self, frame: int) -> bool:
        """Whether the page has just grown past the window, which the browser answers by narrowing it."""
        recording = self._recording
        before = recording.samples[recording.actions[last_input(recording, frame)].frame]
        return recording.samples[frame].view.width < before.view.width


def _points_at_another(sample: Sample, requirement: Operable) -> bool:
    others = (one for name, found in sample.targets.items() if name != requirement.target for one in found)
    own = sample.targets.get(requirement.target, ())
    return not any(one.takes_pointer for one in own) and any(one.hovered for one in others)
