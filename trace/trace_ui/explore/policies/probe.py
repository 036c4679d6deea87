"""Tries one control, and tells what it brings up."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Self

from msgspec import Struct, convert, structs

from trace_ui.explore.inference.components import (
    PRESS_MS,
    TYPED,
    Carousel,
    Closer,
    Component,
    Marker,
    Panel,
    Popup,
    Tabs,
    kind_of,
    reachable,
)
from trace_ui.explore.inference.triggers import Sketch, Trigger, sketches_in
from trace_ui.explore.naming import Way, selector_among
from trace_ui.explore.policies.hand import REACTION_MS, TRIGGER, Hand, leaving, settle
from trace_ui.explore.session import Playing, Session
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match, frame_ms
from trace_ui.recording.states import CLOSED, OPEN
from trace_ui.scenario.actions import Action, Click, Drag, Hover, Press, Type, Wait

# What goes by itself within this time is a toast.
_TOAST_MS = 11_000
# Each with a letter to go on with. Some fields wait for three.
_TEXTS: tuple[tuple[str, str], ...] = (TYPED, "n"), ("s", "e"), ("ann", "a")

_CLOSER, _OTHER = "trace-probe-closer", "trace-probe-other"


class Link(Struct, frozen=True):
    url: str
    words: str
    shape: str

    def hidden(self, session: Session) -> Self:
        return structs.replace(self, url=session.hide(self.url), words=session.hide(self.words))


class Revealed(NamedTuple):
    """The controls and links that a use of the trigger brought up."""

    use: Literal["click", "hover"]
    sketches: list[Sketch]
    links: list[Link]


class Probe(Hand):
    """It leaves the page as it found it, as far as closing things can."""

    def __init__(self, session: Session, trigger: Trigger, ambient: Sequence[str]) -> None:
        super().__init__(session, trigger)
        self.revealed: list[Revealed] = []
        self._trigger, self._ambient = trigger, ambient
        self._address: str | None = None

    def run(self, home: Trigger | None) -> Playing[list[Component]]:
        """What it opens under the pointer, and when it is used. `home` is the tab on show. Raises CoveredError."""
        trigger = self._trigger
        found: list[Component | None] = []
        if home:
            found.append((yield from self._tabs(home)))
        elif trigger.use == "type":
            found.append((yield from self._field()))
        else:
            hovered = yield from self._open(self._aimed(Hover))
            self._note_revealed("hover")
            # An icon that shows under the pointer is a control of its own.
            worded = hovered and (hovered.panel.initials or hovered.panel.role)
            if hovered and worded and hovered.panel.floating and (yield from self._is_tooltip(hovered)):
                found.append(hovered)
                if trigger.use == "click":
                    # Whatever the pointer alone brings up is there before the next mark.
                    yield from self._rest_after(self._aimed(Hover))
            elif hovered and hovered.panel.role == "menu" and trigger.use == "click":
                # A submenu opens under the pointer, and stays.
                return list(filter(None, [(yield from self._examine(hovered, self._aimed(Click)))]))
            if trigger.use == "click":
                found.append((yield from self._clicked()))
        return [component for component in found if component]

    def _note_revealed(self, use: Literal["click", "hover"]) -> None:
        listed, links = self.session.ask("listRevealed") or ([], [])
        if listed or links:
            hidden = [one.hidden(self.session) for one in convert(links, list[Link])]
            self.revealed.append(Revealed(use, sketches_in(self.session, listed), hidden))

    def _is_tooltip(self, popup: Popup) -> Playing[bool]:
        leave = leaving(self.session)
        popup.away = leave.x, leave.y
        if not (yield from self._closes(popup, "leave", leave)):
            if popup.panel.role != "tooltip":
                return False
            # One that stays is a tooltip with a bug.
            popup.closers.append("leave")
        popup.use, popup.kind = "hover", "menu" if popup.panel.role == "menu" or popup.panel.lists else "tooltip"
        popup.opening = yield from self._watch(self._aimed(Hover), popup.way)
        yield from self._rest_after(leave)
        return True

    def _clicked(self) -> Playing[Popup | Carousel | None]:
        click = self._aimed(Click)
        if self._trigger.expanded:
            yield from self._rest_after(click)
        popup = yield from self._open(click)
        if popup and popup.panel.track:
            return Carousel(trigger=popup.trigger, slide=popup.panel, track=popup.panel.track)
        if not self._trigger.expanded:
            self._note_revealed("click")
        return (yield from self._examine(popup, click)) if popup else None

    def _field(self) -> Playing[Popup | None]:
        """A click may bring up a picker, and typing may bring up suggestions."""
        click = self._aimed(Click)
        clicked = yield from self._open(click)
        texts = _TEXTS if self._trigger.suggests else _TEXTS[:1]
        if clicked and clicked.panel.floating:
            clicked.use = "click"
            lists = clicked.panel.lists or clicked.panel.role == "listbox"
            if not (lists or (self._trigger.suggests and clicked.panel.role != "dialog")):
                return (yield from self._examine(clicked, click))
            if len(initials := clicked.panel.initials) == 2 and initials.isalpha():
                texts = ((initials[0], initials[1]), *texts)
        for text in texts:
            use, popup = Type(target=TRIGGER, nth=self._nth, text=text[0]), None
            # What the click brought up is still new, so suggestions count that were there before the first letter.
            typed = yield from self._open(use, marks=False)
            # A row that is drawn anew belongs to a list that the field only filters.
            is_row = typed and typed.panel.shape.startswith(("tr ", "li "))
            if typed and not is_row and (typed.panel.floating or typed.panel.lists or self._trigger.suggests):
                typed.typed = text
                popup = yield from self._examine(typed, use)
            yield from self._do(Press(key="ControlOrMeta+a"))
            yield from self._rest_after(Press(key="Backspace"))
            if popup or is_row:
                return popup
        shows = clicked and clicked.panel.floating and self.look(clicked.way)
        return (yield from self._examine(clicked, click)) if clicked and shows else None

    def _examine(self, popup: Popup, use: Action) -> Playing[Popup | None]:
        """What kind of thing has opened, and how it closes."""
        panel = popup.panel
        stays = panel.modal or panel.dims or panel.role in ("menu", "listbox") or panel.around.says_expanded
        for _ in range(_TOAST_MS // 1000 if panel.floating and not (stays or popup.use == "type") else 0):
            if self.look(popup.way):
                yield Wait(ms=1000)
        if not self.look(popup.way):
            if not (panel.floating and panel.initials):
                return None
            popup.kind = "toast"
            yield from self._time_toast(popup, use)
            yield from settle(self.session)
            return popup
        popup.kind = kind_of(popup, self.session.recording.scenario.viewport)
        if popup.anchor is None and popup.kind not in ("dialog", "drawer", "toast"):
            # The trigger has closed what it was in, and this lay behind.
            return None
        spot, close = leaving(self.session), None
        popup.away = spot.x, spot.y
        unsure = popup.is_unannounced_section
        for closer, action in self._ways_to_close(popup):
            if (yield from self._closes(popup, closer, action)):
                if not self._look_at_both(popup.way)[1]:
                    # The trigger has gone too, as an item does with its menu, so it cannot be opened again.
                    popup.closers.pop()
                    break
                if unsure and self._shows_another(popup):
                    return None
                close = close or action
                motion = yield from self._watch(use.model_copy(update={"may_miss": True}), popup.way)
                if len(popup.closers) == 1:
                    popup.opening = motion
                again = self.look(popup.way)
                # A button that goes on to a third thing turns pages or slides, and toggles nothing.
                if unsure and not (again and _extent(again) == _extent(popup.open)):
                    return None
                if not again:
                    break
        if popup.panel.role == "menu" and not (popup.blocks_trigger or "trigger" in popup.closers):
            popup.ignores_trigger = yield from self._ignores_a_slow_press(popup)
        twin = self._trigger.twin
        if twin and panel.floating and popup.closers[:1] == ["escape"] and popup.trigger.way == self._trigger.way:
            self._nth = twin
            popup.twin_stays_free = reachable(self._look_at_both(popup.way)[1])
            yield from self._rest_after(Press(key="Escape"))
            yield from self._rest_after(Click(target=TRIGGER, nth=twin, may_miss=True))
            popup.twin = twin if self.look(popup.way) else None
        if popup.kind == "section" and popup.closers and self.look(popup.way):
            yield from self._find_rival(popup)
        if close and bool(self.look(popup.way)) != self._trigger.expanded:
            yield from self._rest_after(close.model_copy(update={"may_miss": True}) if close.target else close)
        # What a button adds to the page for good is content, not a section.
        return popup if panel.floating or popup.closers or popup.kind == "suggestions" else None

    def _ignores_a_slow_press(self, popup: Popup) -> Playing[bool]:
        """One that closes on the way down and opens on the way up also seems to stay, under a click."""
        samples = self.session.recording.samples
        began, before = len(samples) - 1, self.look(popup.way)
        yield from self._rest_after(Drag(target=TRIGGER, nth=self._nth, ms=PRESS_MS, may_miss=True))
        stirred = any(one.moving_popups or one.open_popups != samples[began].open_popups for one in samples[began:])
        return before is not None and not stirred

    def _shows_another(self, popup: Popup) -> bool:
        """Whether something nameless has only made way for more, as one tip or page does for the next."""
        nameless = popup.way == popup.panel.ways[-1] or "text" in popup.way.locator
        return nameless and self.session.ask("findPanel", TRIGGER, self._nth, self._ambient) is not None

    def _tabs(self, home: Trigger) -> Playing[Tabs | None]:
        click = self._aimed(Click)
        opened = yield from self._open(click)
        self._note_revealed("click")
        shared = Way({"css": "[role=tabpanel][data-trace-state]"})
        way = shared if self.look(shared) else opened.way if opened else None
        first = way and self.look(way)
        self.session.ask("nameTarget", _OTHER, home.way.locator)
        back = Click(target=_OTHER, nth=home.way.nth, may_miss=True)
        began = len(self.session.recording.actions)
        switching = yield from self._watch(back, way or home.way)
        if self.session.recording.actions[began].outcome != "done":
            return None
        second = way and self.look(way)
        states = (first.state or OPEN, (second.state or OPEN) if second else CLOSED) if first else (OPEN, OPEN)
        tabs = Tabs(trigger=self._trigger, home=home, panel=None, states=None, switching=switching)
        if states[0] != states[1]:
            tabs.panel, tabs.states = way, states
        if marker := convert(self.session.ask("tabMarker", TRIGGER), Marker | None):
            tabs.slide = yield from self._watch(click, marker.way)
            there = convert(self.session.ask("tabMarker", TRIGGER), Marker | None)
            tabs.marker = marker if there and there.axis == marker.axis else structs.replace(marker, axis=None)
            yield from self._rest_after(back)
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
            self.session.ask("mark", _OTHER, sibling.way.nth)
            click = Click(target=_OTHER, nth=sibling.way.nth, may_miss=True)
            yield from self._rest_after(click)
            other = convert(self.session.ask("findPanel", _OTHER, sibling.way.nth, self._ambient), Panel | None)
            way = selector_among((popup.way, *popup.panel.ways))
            # Once it has closed, something else may have its place in the document.
            left = self.look(way)
            gone = not left or (left.id != mine.id and way != popup.panel.ways[-1])
            # The neighbour may also be a tab or a link, which takes the whole section away.
            if other and other.shape == popup.panel.shape and gone:
                popup.rival = other
            yield from self._rest_after(click)

    def _open(self, action: Action, *, marks: bool = True) -> Playing[Popup | None]:
        recording = self.session.recording
        if marks:
            self._address = self.session.ask("mark", TRIGGER, self._nth)
        began, brief = len(recording.samples) - 1, None
        yield from self._do(action)
        for wait in settle(self.session):
            yield wait
            # A toast may be gone by the time that the page is at rest.
            if isinstance(action, Click) and not brief:
                brief = self._popup(action)
        popup = self._popup(action)
        if not popup and isinstance(action, Click) and self._trigger.announces:
            # The delay may be one that no input is known to have started.
            yield Wait(ms=REACTION_MS)
            popup = self._popup(action)
        if popup := popup or brief:
            popup.opened_frames = range(began, len(recording.samples))
        return popup

    def _popup(self, action: Action) -> Popup | None:
        panel = convert(self.session.ask("findPanel", TRIGGER, self._nth, self._ambient), Panel | None)
        if panel is None or (panel.address != self._address and "dialog" not in panel.role):
            return None
        # A class that only one open section has now is shared by the next one that opens.
        ways = [way for way in panel.ways if way.alone]
        ways = [way for way in ways if panel.floating or "." not in way.locator.get("css", "")]
        # What a popup says may change.
        ways.sort(key=lambda way: 2 if way == panel.ways[-1] else panel.floating and "text" in way.locator)
        way = next(iter(ways), panel.ways[-1])
        trigger = self._with_lasting_name(self._trigger)
        shown, anchor = self._look_at_both(way)
        # What typing brings up in the field itself is a label or a value.
        if shown is None or (isinstance(action, Type) and (anchor is None or _level_with(shown.rect, anchor.rect))):
            return None
        return Popup(trigger=trigger, use=trigger.use, panel=panel, way=way, open=shown, anchor=anchor)

    def _ways_to_close(self, popup: Popup) -> Iterator[tuple[Closer, Action]]:
        if popup.kind != "section":
            yield "escape", Press(key="Escape")
        if popup.use == "click" and not popup.blocks_trigger:
            yield "trigger", self._aimed(Click)
        if not (popup.closers or popup.panel.closer):
            popup.panel = structs.replace(popup.panel, closer=popup.panel.backdrop)
        if closer := popup.panel.floating and popup.panel.closer:
            self.session.ask("nameTarget", _CLOSER, closer.way.locator)
            yield "button", Click(target=_CLOSER, nth=closer.way.nth, may_miss=True)

    def _closes(self, popup: Popup, closer: Closer, action: Action) -> Playing[bool]:
        motion = yield from self._watch(action, popup.way)
        if self.look(popup.way):
            return False
        if not popup.closers:
            popup.closing = motion
        popup.closers.append(closer)
        return True


def _extent(match: Match) -> tuple[int, int]:
    return round(match.rect.x + match.scroll_x), round(match.rect.width)


def _level_with(rect: Rect, field: Rect) -> bool:
    return field.y <= rect.centre[1] <= field.bottom
