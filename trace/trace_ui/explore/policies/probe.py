"""Tries a page's controls, each on a fresh page that can neither write to its server nor leave its origin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import convert, structs

from trace_ui.checks.no_jump import moved_px
from trace_ui.errors import ReplayError
from trace_ui.explore.controls import harmful, list_controls
from trace_ui.explore.inference.components import TYPED, Closer, Component, Kind, Motion, Panel, Popup, Tabs, reachable
from trace_ui.explore.inference.triggers import Trigger, last_twin, triggers_among
from trace_ui.explore.naming import Named, Way
from trace_ui.explore.session import Playing, Session
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, frame_ms, frames_in
from trace_ui.recording.states import CLOSED, OPEN
from trace_ui.scenario.actions import Action, Click, Hover, Move, Press, Type, Wait
from trace_ui.scenario.model import Scenario

# Longer than the hover delays and the transitions of common libraries.
_REACTION_MS = 1200
# What goes by itself within this time is a toast.
_TOAST_MS = 11_000
_FLUSH_PX = 24

_TRIGGER, _OTHER = "trace-init-trigger", "trace-init-other"


@dataclass(frozen=True)
class Page:
    """Where every try starts."""

    url: str
    blank: Scenario
    """It has the path, the viewport and the storage state, and does nothing."""
    folder: Path


@dataclass(frozen=True)
class Overview:
    triggers: list[Trigger]
    ambient: list[str]
    """Selectors for what appears with no input."""
    harmful: list[str]
    """The controls that must not be pressed."""
    url: str
    """Where the page has ended up."""
    asks_password: bool


class CoveredError(ReplayError):
    """The trigger could not be reached."""


def overview(session: Session) -> Playing[Overview]:
    # An app may show a splash screen first.
    if not any(control.use for control in list_controls(session, reachable_only=False)):
        yield Wait(ms=3 * _REACTION_MS)
    controls = list_controls(session, reachable_only=False)
    triggers = triggers_among(session, controls)
    ambient: list[str] = []
    session.ask("mark")
    for _ in range(3):
        yield Wait(ms=_REACTION_MS)
        ambient += session.ask("listFresh") or []
    url, asks_password = session.ask("whereabouts") or ("", False)
    return Overview(triggers, ambient, harmful(session, controls), session.hide(url), asks_password)


def try_trigger(trigger: Trigger, seen: Overview, session: Session) -> Playing[list[Component]]:
    """What it opens under the pointer, and what it opens when it is used. Raises CoveredError."""
    probe = _Probe(session, seen.ambient)
    probe.aim_at(trigger.way)
    found: list[Component | None] = []
    if trigger.tabs:
        if home := next((other for other in seen.triggers if other.tabs == trigger.tabs and other.expanded), None):
            found.append((yield from probe.tabs(trigger, home)))
    else:
        if trigger.use != "type":
            found.append((yield from probe.tooltip(trigger)))
        if trigger.use != "hover":
            found.append((yield from probe.popup(trigger, last_twin(trigger, seen.triggers))))
    return [component for component in found if component]


def _use(use: str, nth: int) -> Action:
    if use == "type":
        return Type(target=_TRIGGER, nth=nth, text=TYPED)
    return Hover(target=_TRIGGER, nth=nth) if use == "hover" else Click(target=_TRIGGER, nth=nth)


class _Probe:
    def __init__(self, session: Session, ambient: Sequence[str]) -> None:
        self.session = session
        self._ambient = ambient
        self._nth = 0

    def aim_at(self, way: Way) -> None:
        self.session.ask("nameTarget", _TRIGGER, way.locator)
        self._nth = way.nth

    def tooltip(self, trigger: Trigger) -> Playing[Popup | None]:
        hover = Hover(target=_TRIGGER, nth=trigger.way.nth)
        popup = yield from self._open(trigger, hover)
        point = self.session.recording.actions[-2].point or (0, 0)
        away = self.session.ask("quietPoint", {"x": point[0], "y": point[1]})
        if not popup or not away:
            return None
        popup.use, popup.away = "hover", (away["x"], away["y"])
        leave = Move(x=away["x"], y=away["y"], ms=100)
        if not (popup.panel.floating and (yield from self._closes(popup, "leave", leave))):
            return None
        popup.kind = "menu" if popup.panel.role == "menu" else "tooltip"
        popup.opening = yield from self._watch(hover, popup.way)
        yield from self._watch(leave, popup.way)
        return popup

    def popup(self, trigger: Trigger, twin: int | None) -> Playing[Popup | None]:
        aim = Click(target=_TRIGGER, nth=trigger.way.nth)
        use = _use(trigger.use, trigger.way.nth)
        if trigger.use == "click":
            # Whatever the pointer alone brings up is there before the mark.
            yield from self._do(Hover(target=_TRIGGER, nth=trigger.way.nth))
            yield Wait(ms=_REACTION_MS)
        if trigger.expanded:
            yield from self._do(aim)
            yield Wait(ms=_REACTION_MS)
        popup = yield from self._open(trigger, use)
        if popup is None:
            return None
        yield Wait(ms=_TOAST_MS)
        if not self.look(popup.way):
            popup.kind = "toast"
            if not popup.panel.floating:
                return None
            yield from self._time_toast(popup, use)
            return popup
        popup.kind = _kind(popup, self.session.recording.scenario)
        for closer, action in self._ways_to_close(popup, aim):
            if (yield from self._closes(popup, closer, action)):
                motion = yield from self._watch(use, popup.way)
                if len(popup.closers) == 1:
                    popup.opening = motion
                if not self.look(popup.way):
                    break
        if twin and popup.panel.floating and popup.closers[:1] == ["escape"] and popup.trigger.way == trigger.way:
            self._nth = twin
            popup.twin_stays_free = reachable(self._look_at_both(popup.way)[1])
            yield from self._watch(Press(key="Escape"), popup.way)
            yield from self._watch(Click(target=_TRIGGER, nth=twin, may_miss=True), popup.way)
            popup.twin = twin if self.look(popup.way) else None
        if popup.kind == "section" and self.look(popup.way):
            yield from self._find_rival(popup)
        # What a button adds to the page for good is content, not a section.
        return popup if popup.panel.floating or popup.closers or popup.kind == "suggestions" else None

    def tabs(self, trigger: Trigger, home: Trigger) -> Playing[Tabs | None]:
        click = Click(target=_TRIGGER, nth=trigger.way.nth)
        opened = yield from self._open(trigger, click)
        shared = Way({"css": "[role=tabpanel][data-trace-state]"})
        way = shared if self.look(shared) else opened.way if opened else None
        first = way and self.look(way)
        self.session.ask("nameTarget", _OTHER, home.way.locator)
        back = Click(target=_OTHER, nth=home.way.nth)
        switching = yield from self._watch(back, way or home.way)
        if self.session.recording.undone:
            return None
        second = way and self.look(way)
        states = (first.state or OPEN, (second.state or OPEN) if second else CLOSED) if first else (OPEN, OPEN)
        tabs = Tabs(trigger=trigger, home=home, panel=None, states=None, switching=switching)
        if states[0] != states[1]:
            tabs.panel, tabs.states = way, states
        if marker := convert(self.session.ask("tabMarker", _TRIGGER), Named | None):
            tabs.marker = marker.way, (yield from self._watch(click, marker.way))
        return tabs

    def _time_toast(self, popup: Popup, use: Action) -> Playing[None]:
        began = len(self.session.recording.samples)
        popup.opening = yield from self._watch(use, popup.way)
        rested, since = self.look(popup.way), len(self.session.recording.samples)
        while frame_ms(since - began) < _TOAST_MS and (now := self.look(popup.way)) and rested:
            if (now.rect, now.opacity) != (rested.rect, rested.opacity):
                break
            since = len(self.session.recording.samples)
            yield Wait(ms=100)
        popup.lasts_ms = frame_ms(since - began) if rested else 0

    def _find_rival(self, popup: Popup) -> Playing[None]:
        """Some accordions keep one section open, and some any number."""
        if (sibling := popup.panel.around.sibling) and (mine := self.look(popup.way)):
            self.session.ask("nameTarget", _OTHER, sibling.way.locator)
            self.session.ask("mark")
            yield Click(target=_OTHER, nth=sibling.way.nth, may_miss=True)
            yield Wait(ms=_REACTION_MS)
            other = convert(self.session.ask("findPanel", _OTHER, sibling.way.nth, self._ambient), Panel | None)
            left = self.look(popup.way)
            if other and not other.floating and (not left or left.id != mine.id):
                popup.rival = other

    def _do(self, action: Action) -> Playing[None]:
        yield action
        if problem := self.session.recording.actions[-1].problem:
            raise CoveredError(problem.replace(f'"{_TRIGGER}"', "it"))

    def look(self, way: Way) -> Match | None:
        return self._look_at_both(way)[0]

    def _look_at_both(self, way: Way) -> tuple[Match | None, Match | None]:
        """The panel if it is visible, and the trigger."""
        seen = self.session.ask("look", way.locator, _TRIGGER, self._nth) or (None, None)
        return convert(seen, tuple[Match | None, Match | None])

    def _open(self, trigger: Trigger, action: Action) -> Playing[Popup | None]:
        address, known = self.session.ask("mark"), len(self.session.recording.exchanges)
        yield from self._do(action)
        yield Wait(ms=_REACTION_MS)
        panel = convert(self.session.ask("findPanel", _TRIGGER, trigger.way.nth, self._ambient), Panel | None)
        if panel is None or (panel.address != address and "dialog" not in panel.role):
            return None
        # A class that only one open section has now is shared by the next one that opens.
        ways = [way for way in panel.ways if way.alone]
        ways = [way for way in ways if panel.floating or not way.locator.get("css", "").startswith(".")]
        way = next(iter(ways), panel.ways[-1])
        trigger = self._with_lasting_name(trigger)
        shown, anchor = self._look_at_both(way)
        # What typing brings up in the field itself is a label or a value.
        if shown is None or (isinstance(action, Type) and (anchor is None or _level_with(shown.rect, anchor.rect))):
            return None
        asked = (one for one in self.session.recording.exchanges[known:] if one.kind in ("Fetch", "XHR"))
        urls = (urlsplit(one.url) for one in asked if one.method == "GET" and "[hidden" not in one.url)
        fetched = tuple(f"**{url.path}{'?' * bool(url.query)}{url.query}" for url in urls)
        return Popup(trigger=trigger, use=trigger.use, panel=panel, way=way, open=shown, anchor=anchor, fetched=fetched)

    def _ways_to_close(self, popup: Popup, aim: Click) -> Iterator[tuple[Closer, Action]]:
        if popup.kind != "section":
            yield "escape", Press(key="Escape")
        if popup.use == "click" and not popup.blocks_trigger:
            yield "trigger", aim
        if closer := popup.panel.floating and popup.panel.closer:
            self.session.ask("nameTarget", _OTHER, closer.way.locator)
            yield "button", Click(target=_OTHER, nth=closer.way.nth, may_miss=True)

    def _closes(self, popup: Popup, closer: Closer, action: Action) -> Playing[bool]:
        motion = yield from self._watch(action, popup.way)
        if self.look(popup.way):
            return False
        if not popup.closers:
            popup.closing = motion
        popup.closers.append(closer)
        return True

    def _with_lasting_name(self, trigger: Trigger) -> Trigger:
        """A trigger whose label goes from "Show" to "Hide" needs a locator that finds it in both states."""
        lasting = [way for way in trigger.ways if self.session.ask("findsAimed", way.locator, way.nth)]
        if not lasting or lasting[0].nth != trigger.way.nth:
            return trigger
        self.aim_at(lasting[0])
        return structs.replace(trigger, ways=tuple(lasting))

    def _watch(self, action: Action, way: Way) -> Playing[Motion]:
        """Do it, and follow the panel frame by frame."""
        looks, blocked = [self.look(way)], 0
        yield action
        for frame in range(1, frames_in(_REACTION_MS)):
            panel, trigger = self._look_at_both(way)
            looks.append(panel)
            blocked = blocked if reachable(trigger) else frame
            yield Wait(ms=frame_ms(1))
        poses = [look and (look.rect, look.shown, look.opacity, look.animating) for look in looks]
        changes = [frame for frame in range(1, len(poses)) if poses[frame] != poses[frame - 1]] or [0]
        step_px = max((moved_px(one.rect, other.rect) for one, other in pairwise(looks) if one and other), default=0)
        first = next(filter(None, looks), None)
        return Motion(frame_ms(changes[0]), frame_ms(changes[-1]), first, frame_ms(blocked + 1), step_px)


def _level_with(rect: Rect, field: Rect) -> bool:
    return field.y <= rect.centre[1] <= field.bottom


def _kind(popup: Popup, scenario: Scenario) -> Kind:
    panel, rect, viewport = popup.panel, popup.open.rect, scenario.viewport
    if popup.use == "type":
        return "suggestions"
    if not panel.floating:
        return "section"
    if panel.role in ("menu", "listbox"):
        return "menu"
    if panel.role in ("status", "alert"):
        return "toast"
    left, top = rect.x <= _FLUSH_PX, rect.y <= _FLUSH_PX
    right, bottom = rect.right >= viewport.width - _FLUSH_PX, rect.bottom >= viewport.height - _FLUSH_PX
    if left + top + right + bottom == 3:
        return "drawer"
    return "dialog" if panel.modal or ("dialog" in panel.role and popup.blocks_trigger) else "popover"
