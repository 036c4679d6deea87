"""A scenario speaks of its own page and popups. This finds the frames in which a generated session was elsewhere."""

import math
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from trace_ui.checks.anchors import openers
from trace_ui.checks.shapes import BESIDE_PX, gap_px
from trace_ui.explore.allowances import Allowances
from trace_ui.recording.model import Match, Recording, Sample
from trace_ui.recording.motion import runs, stretches, turns
from trace_ui.recording.requests import TOGGLE
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.recording.states import CLOSED, views
from trace_ui.scenario.requirements import (
    FocusReturns,
    FocusStays,
    FocusTrapped,
    FocusValid,
    NoErrors,
    OnAnchoredTarget,
    Operable,
    PageRecovers,
    Requirement,
    listed,
)

# What the pointer brings up is no further from it than this.
_BESIDE_POINTER_PX = 48
# A popup that several triggers share has gone to another if it moves further than this.
_RELOCATION_PX = 16


class Scope:
    def __init__(self, recording: Recording, renamed: Collection[str], *, random: bool = False) -> None:
        """`renamed` are the targets that lost an element only because its words changed.

        If the session is `random`, nobody has thought about what its inputs should do.
        """
        self._recording, self._renamed = recording, renamed
        scenario = recording.scenario
        owned = [(rule.key, rule.on.target) for rule in scenario.requests]
        for spec in scenario.requirements:
            owners = spec.anchor if isinstance(spec, OnAnchoredTarget) else ()
            owners = spec.to if isinstance(spec, FocusReturns) else owners
            owned += [(spec.targets()[0], owner) for owner in listed(owners)]
        self._triggers = {trigger for _, trigger in owned if trigger}
        popups = dict.fromkeys(popup for popup, trigger in owned if trigger and popup not in self._triggers)
        self._allowances = Allowances(recording, popups, self._triggers) if scenario.fuzz.min_pause_ms else None
        finders = [self._foreign_popups, self._unheard_keys]
        if self._allowances:
            finders += [self._spent_escapes, *[self._detours] * random]
        self._foreign = {one: [frames for find in finders for frames in find(one)] for one in popups}

    def covers(self, requirement: Requirement, frame: int) -> bool:
        """Whether what the requirement says must be true in this frame."""
        if self._allowances and self._allowances.excuse(requirement, frame):
            return False
        if isinstance(requirement, NoErrors | PageRecovers | FocusStays):
            return True
        if frame >= self._leaving_frame(requirement):
            return False
        return isinstance(requirement, FocusValid) or not (
            frame >= self._renaming_frame() or any(frame in frames for frames in self._elsewhere(requirement))
        )

    def beginning(self, requirement: Requirement) -> Recording:
        """The recording, up to the first frame of which the requirement does not speak."""
        recording = self._recording
        ends = (
            self._leaving_frame(requirement),
            self._renaming_frame(),
            *(frames.start for frames in self._elsewhere(requirement)),
        )
        end = int(max(min(len(recording.samples), *ends), 1))
        actions = [record for record in recording.actions if record.end_frame < end]
        return replace(recording, samples=recording.samples[:end], actions=actions, quiet_frame=None)

    def _elsewhere(self, requirement: Requirement) -> Iterator[range]:
        """Any popup may cover a control, and an expression may be about any."""
        names = () if isinstance(requirement, Operable) else requirement.targets()
        for popup, foreign in self._foreign.items():
            if popup in names or not names:
                yield from foreign
                # The focus may be in any of a stack.
                yield from () if isinstance(requirement, FocusTrapped) else self._stacks(popup)
                yield from self._successors(popup)

    def _stacks(self, popup: str) -> Iterator[range]:
        """From when something in the popup opened another by the same name, as a submenu or a second dialog is."""
        recording = self._recording
        for frames in stretches([len(_visible(sample, popup)) > 1 for sample in recording.samples]):
            index = last_input(recording, frames.start)
            if index == LOAD:
                continue
            before, action = recording.samples[recording.actions[index].frame], recording.scenario.actions[index]
            by_trigger = action.target in self._triggers or (not action.target and _has_focus(before, self._triggers))
            if not by_trigger and recording.actions[index].element not in _ids(before, self._triggers):
                yield range(frames.start, self._back_frame(frames.start, popup))

    def _successors(self, popup: str) -> Iterator[range]:
        """From a press in the popup that puts another by the same name in its place, as a wizard's Next does."""
        recording, known = self._recording, set[int]()
        for frames, sample in runs(recording):
            now, index = set(_visible(sample, popup)), last_input(recording, frames.start)
            if known and now and now.isdisjoint(known) and index != LOAD:
                action, record = recording.scenario.actions[index], recording.actions[index]
                before = recording.samples[record.frame]
                pressed = record.point and any(
                    one.rect.contains(record.point) for one in _visible(before, popup).values()
                )
                keyed = action.kind == "press" and action.key in ("Enter", "Space") and _has_focus(before, {popup})
                if action.effect == "commands" and action.target not in self._triggers and (pressed or keyed):
                    yield range(record.frame + 1, self._back_frame(frames.start, popup))
            known = now or known

    def _leaving_frame(self, requirement: Requirement) -> float:
        """A route that keeps the targets, as a tab's or a dialog's own address does, is still their page."""
        names = {*requirement.targets()}
        names |= {rule.on.target for rule in self._recording.scenario.requests if rule.key in names and rule.on.target}
        home: Sample | None = None
        for frames, sample in runs(self._recording):
            if home is None:
                home = sample if not names or _ids(sample, names) else None
            elif sample.page != home.page:
                lasting = (names & self._triggers) or names or self._triggers
                if not _ids(home, lasting) & _ids(sample, lasting):
                    return frames.start
        return math.inf

    def _renaming_frame(self) -> float:
        before = self._recording.samples[0]
        for frames, sample in runs(self._recording) if self._renamed else ():
            if any(_ids(before, [name]) - _ids(sample, [name]) for name in self._renamed):
                return frames.start
            before = sample
        return math.inf

    def _foreign_popups(self, popup: str) -> Iterator[range]:
        """From when the target matches what another control may have opened, until a trigger is used without that."""
        recording, seen = self._recording, views(self._recording, popup)
        before = seen[0].visible | seen[0].away
        for frames, _ in runs(recording):
            now, action = seen[frames.start].visible | seen[frames.start].away, last_input(recording, frames.start)
            if action != LOAD and now != before:
                was = seen[recording.actions[action].frame].visible
                arrived = [match for element, match in now.items() if element not in before]
                if not (arrived or recording.actions[action].effect == "moves-view"):
                    moved = ((one, was[one.id].rect.centre) for one in now.values() if one.id in was)
                    arrived = [one for one, centre in moved if math.dist(one.rect.centre, centre) > _RELOCATION_PX]
                causes = openers(recording, frames.start, popup) if arrived else []
                for match in arrived:
                    if self._at_pointer(match, frames.start, popup) or any(self._strays(one, popup) for one in causes):
                        # Its own may have left a moment before the other came.
                        yield range(recording.actions[action].frame + 1, self._back_frame(frames.start, popup))
            before = now

    def _unheard_keys(self, popup: str) -> Iterator[range]:
        """From a key that a rule names, if the user had taken the focus away. Many popups hear only their own keys."""
        recording, known = self._recording, {*self._triggers, popup}
        keys = {rule.on.key for rule in recording.scenario.requests if rule.key == popup}
        had_focus = False
        for action, record in zip(recording.scenario.actions, recording.actions, strict=False):
            sample = recording.samples[record.frame]
            has_focus = _has_focus(sample, known)
            had_focus = bool(_visible(sample, popup)) and (had_focus or has_focus)
            if had_focus and not has_focus and action.kind == "press" and action.key in keys:
                yield range(record.frame + 1, self._back_frame(record.frame, popup))

    def _spent_escapes(self, popup: str) -> Iterator[range]:
        """From an Escape that the popup let pass, if it was not there yet or the user had done something in it.

        One Escape undoes one thing, and that may have been a list, a tooltip or the text in a field. A press on the
        trigger may have taken the focus out of the popup's hearing.
        """
        recording, busy = self._recording, False
        for index, frames in turns(recording):
            action, shows = recording.scenario.actions[index], _visible(recording.samples[frames.start - 1], popup)
            if action.kind == "press" and action.key == "Escape":
                stays = [bool(_visible(recording.samples[frame], popup)) for frame in frames]
                if (busy and all(stays)) or (not shows and any(stays)):
                    yield range(frames.start, self._back_frame(frames.start, popup))
            elif action.effect != "moves-view":
                pulls_focus = _has_focus(recording.samples[frames.start - 1], {popup}) and action.effect == "commands"
                busy = bool(shows) and (busy or pulls_focus or action.target not in self._triggers)

    def _detours(self, popup: str) -> Iterator[range]:
        """From an input on another control. What that should do to the popup is for the page's design to say."""
        for index, frames in turns(self._recording):
            if self._strays(index, popup):
                yield range(frames.start, self._back_frame(frames.start, popup))

    def _back_frame(self, since: int, popup: str) -> int:
        recording = self._recording
        uses = {"commands", *(["points"] * self._opens_on_hover(popup))}
        for action, record in zip(recording.scenario.actions, recording.actions, strict=False):
            used = record.frame > since and action.target in self._triggers and action.effect in uses
            if used and not _visible(recording.samples[record.frame], popup):
                return record.frame + 1
        return len(recording.samples)

    def _strays(self, index: int, popup: str) -> bool:
        """Whether this input reached a control that is neither a trigger nor in the popup."""
        action, record = self._recording.scenario.actions[index], self._recording.actions[index]
        before, after = (self._recording.samples[frame] for frame in (record.frame, record.end_frame))
        if action.target:
            inside = record.point and any(one.rect.contains(record.point) for one in _visible(before, popup).values())
            own = action.target in self._triggers or record.element in _ids(before, self._triggers)
            return record.outcome == "done" and action.effect != "moves-view" and not (own or inside)
        if action.device != "keyboard":
            return False
        known = {*self._triggers, popup}
        holders = [one for one in (after, before) if one.focus.id is not None][:1]
        if _has_focus(after, {popup}) and before.focus.id is not None:
            # The key has moved the focus into the popup, so what counts is where it was pressed.
            holders = [before]
        return any(not _has_focus(sample, known) for sample in holders)

    def _opens_on_hover(self, popup: str) -> bool:
        return any(rule.key == popup and rule.on.kind == "hover" for rule in self._recording.scenario.requests)

    def _at_pointer(self, match: Match, frame: int, popup: str) -> bool:
        """Whether it is the tooltip of something other than a trigger, which the pointer is on or has just passed."""
        recording, sample = self._recording, self._recording.samples[frame]
        triggers = [one for name in self._triggers for one in sample.targets.get(name, ())]
        apart = all(gap_px(match.rect, one.rect) > BESIDE_PX for one in triggers)
        since = recording.actions[last_input(recording, frame)].frame + 1 if apart else frame
        # What nothing closes may come in stacks, as toasts do.
        closes = any(rule.key == popup and rule.state in (CLOSED, TOGGLE) for rule in recording.scenario.requests)
        path = (one.pointer for one in recording.samples[since : frame + 1] if one.pointer)
        return (
            (self._opens_on_hover(popup) or (closes and len(_visible(sample, popup)) > 1))
            and any(match.rect.contains(point, _BESIDE_POINTER_PX) for point in path)
            and not any(one.hovered for one in triggers)
        )


def _ids(sample: Sample, names: Collection[str]) -> set[int]:
    return {match.id for name in names for match in sample.targets.get(name, ()) if match.rendered}


def _visible(sample: Sample, name: str) -> dict[int, Match]:
    return {match.id: match for match in sample.targets.get(name, ()) if match.visible}


def _has_focus(sample: Sample, names: Collection[str]) -> bool:
    return any(one.has_focus or one.inside_focus for name in names for one in sample.targets.get(name, ()))
