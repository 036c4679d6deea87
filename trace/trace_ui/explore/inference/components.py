"""What trying a control showed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec import Struct

from trace_ui.explore.controls import Use
from trace_ui.explore.inference.triggers import Trigger
from trace_ui.explore.naming import Named, Way
from trace_ui.geometry import Rect
from trace_ui.recording.model import Match
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.model import Scenario

Kind = Literal["dialog", "drawer", "menu", "popover", "tooltip", "suggestions", "toast", "section"]
Closer = Literal["escape", "trigger", "button", "leave"]

TYPED = "a"
# How long a finger stays on a button.
PRESS_MS = 80
_FLUSH_PX = 24


@dataclass(frozen=True)
class Page:
    """Where every try starts."""

    url: str
    blank: Scenario
    """It has the path, the viewport and the storage state, and does nothing."""
    folder: Path
    where: str = ""
    """In words, what else it takes to get there. What has to be opened first is the set-up of `blank`."""

    @property
    def path(self) -> str:
        return self.blank.path or "/"


class Surroundings(Struct, frozen=True, rename="camel"):
    """What a user may turn to while a panel is open, as page/discover/surroundings.js describes it."""

    item: str | None = None
    """A selector for what can be chosen in the panel."""
    choices: tuple[int, ...] = ()
    """The `nth` of those that may be pressed."""
    pinned: bool = False
    """No scrolling would bring more of the panel into view."""
    scroller: Named | None = None
    """The pane that carries the trigger."""
    page_scrolls: bool = False
    neighbours: tuple[Named, ...] = ()
    """The nearest buttons that may be pressed."""
    sibling: Named | None = None
    """The nearest one that is built like the trigger."""
    field: Named | None = None
    """A text field outside the panel that the pointer can reach."""
    in_field: bool = False
    """The trigger is, or holds, the text field that has the focus."""
    serves_field: bool = False
    """The trigger has given the focus to a text field beside it, as the arrow of a combobox does."""
    only_menu: bool = False
    """One element with the role of a menu shows, and no other."""
    says_expanded: bool = False
    """The trigger has aria-expanded="true"."""


class Panel(Named, frozen=True, kw_only=True):
    """What appeared, as page/discover/panels.js describes it."""

    floating: bool
    track: Named | None = None
    """If it is a slide that has come in from the side: what holds them all."""
    plays_alone: bool = False
    """Those slides also come with no input."""
    role: str
    modal: bool
    dims: bool = False
    """Something that came with it tints the whole window."""
    lists: bool = False
    """It holds nothing but things to choose from."""
    initials: str = ""
    """The first two letters of its text. A spinner has none."""
    backdrop: Named | None = None
    """What came with it and fills the window, if a click in the middle would reach that."""
    shape: str = ""
    """The same for panels that are built alike."""
    tab_stops: int
    closer: Named | None
    address: str
    around: Surroundings = Surroundings()


@dataclass(frozen=True)
class Motion:
    """One opening or closing."""

    start_ms: float
    end_ms: float
    first: Match | None = None
    """How it looked in the first frame that showed it."""
    reachable_ms: float = 0
    """From when on the pointer could reach the trigger."""
    step_px: float = 0
    """The furthest that it moved in one frame."""

    @property
    def middle_ms(self) -> float:
        """When to interrupt it. Most easings cover half the way in a third of the time."""
        return self.start_ms + (self.end_ms - self.start_ms) / 3


@dataclass(kw_only=True)
class Popup:
    """Anything that a trigger opens."""

    trigger: Trigger
    use: Use
    panel: Panel
    way: Way
    open: Match
    """The panel at rest."""
    anchor: Match | None
    """The trigger while the panel is open."""
    kind: Kind = "popover"
    opening: Motion = Motion(0, 0)
    closing: Motion = Motion(0, 0)
    closers: list[Closer] = field(default_factory=list)
    ignores_trigger: bool = False
    """Pressing that while it is open changes nothing, not even while the button is down."""
    twin: int | None = None
    """The `nth` of the same trigger in another row, if that opens the same panel."""
    twin_stays_free: bool = False
    """The pointer can reach it while the panel is open at the first row."""
    away: tuple[float, float] = (0, 0)
    """Where the pointer can wait."""
    lasts_ms: float | None = None
    """When a toast began to leave by itself."""
    typed: tuple[str, str] = (TYPED, "n")
    """The text that brings up its suggestions, and a letter to go on with."""
    opened_frames: range = range(0)
    """Of the session that tried it."""
    fetched: tuple[str, ...] = ()
    """What opening it asked the server for, as network rules would name it."""
    rival: Panel | None = None
    """The section of `panel.around.sibling`, if opening that one closes this one."""

    @property
    def blocks_trigger(self) -> bool:
        return not reachable(self.anchor)

    @property
    def is_unannounced_section(self) -> bool:
        return self.kind == "section" and not self.panel.around.says_expanded

    @property
    def is_nameless(self) -> bool:
        """It is known only by its place in the document."""
        return self.way == self.panel.ways[-1] and ":nth-of-type" in self.way.locator.get("css", "")

    @property
    def shuts_page_off(self) -> bool:
        """Some popovers only say that they are modal, and a trigger that has gone with its menu shows nothing."""
        signs = self.panel.modal, self.panel.dims
        return all(signs) or (self.blocks_trigger and (self.anchor is not None or any(signs)))

    def shares_trigger(self, other: "Popup") -> bool:
        """Whether the two triggers are one control, or one is a part of the other."""
        if self.trigger.way == other.trigger.way:
            return True
        return bool(self.anchor and other.anchor and _overlap(self.anchor.rect, other.anchor.rect))


class Marker(Named, frozen=True, kw_only=True):
    """The bar under the selected tab, as page/discover/surroundings.js describes it."""

    axis: Literal["x", "y"] | None = None
    """The way that the tabs run, if it is centred on its tab."""


@dataclass(kw_only=True)
class Tabs:
    trigger: Trigger
    """A tab that is not selected at first."""
    home: Trigger
    """The one that is."""
    panel: Way | None
    states: tuple[str, str] | None
    """The panel's state under `trigger` and under `home`, if they differ."""
    switching: Motion
    marker: Marker | None = None
    slide: Motion = Motion(0, 0)
    """How the marker gets to another tab."""
    fetched: tuple[str, ...] = ()
    """What going to it asked the server for."""
    kind: Literal["tabs"] = "tabs"


@dataclass(kw_only=True)
class Carousel:
    trigger: Trigger
    """A control that slides it."""
    slide: Panel
    track: Named
    kind: Literal["carousel"] = "carousel"


@dataclass(kw_only=True)
class Choices:
    """A row of controls that fetch what the page shows, such as filters, page numbers or thumbnails."""

    trigger: Trigger
    peer: Named
    fetched: tuple[str, ...]
    kind: Literal["choices"] = "choices"


Component = Popup | Tabs | Carousel | Choices


def repeats(one: Component, other: Component) -> bool:
    """Whether they are sections of one accordion, tooltips of one toolbar, or the like."""
    alike = one.kind == other.kind and one.trigger.shape == other.trigger.shape
    return alike and one.kind in ("section", "tooltip", "toast")


def same(one: Component, other: Component, *, on_one_page: bool) -> bool:
    """Whether two tries have found one component."""
    if isinstance(one, Carousel) and isinstance(other, Carousel):
        return one.track.way == other.track.way
    if not (isinstance(one, Popup) and isinstance(other, Popup)):
        rows = {(each.kind, each.trigger.tabs or each.trigger.shape) for each in (one, other)}
        one_list = len(rows) == 1
        return one_list and (on_one_page or one.trigger.way == other.trigger.way)
    if (one.way, one.panel.shape) != (other.way, other.panel.shape):
        return False
    # A select opens the same list from its field and from its arrow.
    in_one_place = (one.open.rect.x, one.open.rect.y) == (other.open.rect.x, other.open.rect.y)
    if on_one_page and in_one_place and {one.kind, other.kind} <= {"menu", "suggestions"}:
        return True
    return one.use == other.use and (one.shares_trigger(other) if on_one_page else one.trigger.way == other.trigger.way)


def _overlap(one: Rect, other: Rect) -> bool:
    return min(one.right, other.right) - max(one.x, other.x) > 2 < min(one.bottom, other.bottom) - max(one.y, other.y)


def reachable(match: Match | None) -> bool:
    return match is not None and match.takes_pointer and not (match.inert or match.disabled or match.covered_by)


def kind_of(popup: Popup, viewport: Viewport) -> Kind:
    panel, rect = popup.panel, popup.open.rect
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
    if popup.shuts_page_off and (panel.modal or panel.dims or "dialog" in panel.role):
        return "dialog"
    return "menu" if panel.lists and not panel.role else "popover"
