"""Everything that one replay measured.

Frame 0 is the loaded page at rest. An input happens just after the frame that it is logged at, at that frame's time,
so the next frame is the first that can show its effect.
"""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from trace_ui.geometry import Rect
from trace_ui.scenario.actions import MODELS, Effect
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import counted, quoted

FRAME_MS = 1000 / 60


def frame_ms(frame: int) -> float:
    return round(frame * FRAME_MS, 2)


def frames_in(ms: float) -> int:
    """The whole number of frames nearest to a duration. Any duration above 0 takes at least one."""
    return max(round(ms / FRAME_MS), 1) if ms > 0 else 0


class Record(Struct, frozen=True, rename="camel", omit_defaults=True):
    """Immutable, camelCase when stored, and stored without its defaults."""


class Match(Record, frozen=True):
    """One element that a target matches in one frame."""

    id: int
    """The same element has the same id throughout a recording, under any target name."""
    rect: Rect
    """Its box with transforms applied, before clipping."""
    rendered: bool = False
    """It has a box and is not hidden by `display`, `visibility` or `content-visibility`."""
    opacity: float = 1
    """Multiplied through its ancestors."""
    shown: Rect | None = None
    """What clipping by itself, its ancestors and the viewport leaves of `rect`, if it is rendered."""
    in_scroll_reach: bool = False
    """Nothing of it is shown, but the user could scroll it into view."""
    spills: bool = False
    """Nothing of its box is shown, but a child that overflows it is. Measured for matches of requirements."""
    in_control: bool = False
    """It is an unseen field in a visible control, which stands in for it in what input can reach."""
    state: str | None = None
    """Its `data-trace-state`, or what the target's locator reads instead."""
    inert: bool = False
    """By attribute or style, or behind a modal dialog."""
    disabled: bool = False
    expanded: bool = False
    """It has aria-expanded="true"."""
    takes_pointer: bool = False
    """It, or something rendered in it, has `pointer-events` on. Measured for visible matches of requirements."""
    takes_keys: bool = False
    """It holds the focus, or it or something in it can be reached with Tab. Measured like `takes_pointer`."""
    covered_by: str | None = None
    """What a click would land on instead, if the pointer can reach no part of it. Measured like `takes_pointer`."""
    behind: str | None = None
    """If the pointer can't reach it: a dialog or menu that it is not in, has the focus and can be reached."""
    hovered: bool = False
    has_focus: bool = False
    """The focused element is it or inside it."""
    inside_focus: bool = False
    """The focused element is a wrapper around it."""
    animating: bool = False
    """A smooth scroll, or a finite animation of more than colours, is running on it or an ancestor."""
    fading: bool = False
    """It is animating, but only in opacity."""
    looping: bool = False
    """An endless animation of more than colours is running on it or an ancestor."""
    own_pose: int = 0
    """While it is looping: a number that changes whenever anything else moves it."""
    scroll_x: float = 0
    scroll_y: float = 0
    """The summed offsets of the scroll containers that carry it: unscrolled, it would be at `rect` plus these."""

    @property
    def visible(self) -> bool:
        return self.shown is not None and self.opacity > 0.01


FocusProblem = Literal["hidden", "inert", "aria-hidden", "disabled", "detached"]


class FocusState(Record, frozen=True):
    element: str = "body"
    """A short description, such as `button#save`. After a drop, it is the element that lost the focus."""
    id: int | None = None
    """None when nothing has the focus."""
    rect: Rect | None = None
    problem: FocusProblem | None = None
    dropped: bool = False
    """The focus fell to `body` because of `problem`, and neither the page nor the user has put it anywhere since."""
    popups: tuple[int, ...] = ()
    """The ids of the popups that it is in."""
    takes_text: bool = False


class Blocked(Record, frozen=True):
    """A control in view that could be reached earlier, and now cannot."""

    control: str
    reason: Literal["covered", "inert", "no-pointer-events", "aria-hidden"]
    by: str | None = None
    """What covers it."""


class Obstacles(Record, frozen=True):
    """What keeps the user from the page. Measured for page-recovers."""

    blocked: Blocked | None = None
    scroll_locked: bool = False
    """The page is taller than the viewport, and does not scroll."""
    overlaid: bool = False
    """A popup is open, or something is on its way in or out, which may explain the rest."""


class Page(Record, frozen=True):
    """Which page is on show. The numbers only tell pages apart, since an address may hold a secret."""

    route: int = 0
    """Stands for the document, the path and the fragment."""
    query: int = 0
    forms_sent: int = 0


class Pending(Record, frozen=True):
    """The soonest timer, or a request, that an action started, directly or through other timers.

    Timers that keep re-arming without changing a target, and open streams, are left out.
    """

    action: int
    """The index of the action, or -1 for the page's load and set-up."""
    kind: Literal["timer", "request"]
    due_ms: float


class Sample(Record, frozen=True):
    """What one frame paints. Consecutive frames in which nothing changed share one object."""

    width: int
    height: int
    targets: dict[str, tuple[Match, ...]]
    """Every name that the scenario uses, and every `data-trace-id` now in the page. Matches are in document order."""
    focus: FocusState = field(default_factory=FocusState)
    pending: tuple[Pending, ...] = ()
    fresh_animation: bool = False
    """A finite animation that began since the last input is running somewhere in the page."""
    awaits_frame: bool = False
    """A script has asked to run again at once, and may be about to move something."""
    page: Page = field(default_factory=Page)
    content: Literal["some", "none", "script-only"] = "some"
    """Whether there is anything to see. script-only: there is not, and the document is nothing but inline script."""
    open_popups: tuple[int, ...] = ()
    """The ids of the dialogs and menus that are visible and that the pointer can reach."""
    moving_popups: tuple[int, ...] | None = None
    """The ids of the popups and backdrops with a finite animation on or in them. None if that is not known."""
    obstacles: Obstacles = field(default_factory=Obstacles)
    scrolls: int = 0
    """Goes up in each frame in which anything scrolled."""
    fragment_visits: int = 0
    """Goes up whenever the page goes to a fragment, which scrolls there even if the address stays the same."""
    pointer: tuple[float, float] | None = None
    values: tuple[bool | str, ...] = ()
    """For each of `Scenario.expressions()`: whether it is truthy, or the message of the error that it threw."""
    bars_px: tuple[int, int] = (0, 0)
    """How much of the width and of the height the window's scroll bars take."""

    @property
    def view(self) -> Rect:
        """The part of the window that shows the page."""
        return Rect(0, 0, self.width - self.bars_px[0], self.height - self.bars_px[1])


class Keystroke(Record, frozen=True):
    frame: int
    value: str
    """The field's text afterwards."""


class ActionRecord(Record, frozen=True):
    """How the scenario's action of the same index went. The log ends early at an action that was not done."""

    kind: str
    frame: int
    """When its input began, after any wait for its target. For a checkpoint or wait-for, the frame that it names."""
    end_frame: int
    """When the next action could begin."""
    outcome: Literal["done", "missing", "covered", "disabled"] = "done"
    """missing: no input was sent. covered: the input landed elsewhere. disabled: it landed on a disabled control."""
    problem: str | None = None
    """Why the action counts as not done. None if it was done, or was allowed to miss."""
    element: int | None = None
    """The id of the match that it aimed at."""
    point: tuple[float, float] | None = None
    scrolled: bool | None = None
    """Whether Trace had to scroll its target into view. None if that is not known."""
    keystrokes: tuple[Keystroke, ...] = ()
    """One for each character typed, and one for a key pressed in a text field."""

    @property
    def effect(self) -> Effect:
        return MODELS[self.kind].effect

    @property
    def at_ms(self) -> float:
        return frame_ms(self.frame)


class Exchange(Record, frozen=True):
    """A request that the page made during the recording."""

    method: str
    url: str
    frame: int
    kind: str = ""
    """The browser's resource type, such as Fetch, Script or Ping."""
    answered_frame: int | None = None
    status: int | None = None
    source: Literal["server", "script", "har", "blocked", "worker"] = "server"
    patterns: tuple[str, ...] = ()
    """The `url` of each request-count that fitted the whole address, secrets and all."""
    contained: tuple[str, ...] = ()
    """The `bodyContains` of each request-count that was in its body. The body itself is never kept."""
    unreachable: bool = False
    """It is a script from another origin, whose server gave no answer."""


class Download(Record, frozen=True):
    """A file that the page had the browser save, during the load and the set-up too."""

    name: str
    size_bytes: int | None = None
    """None if it failed or never ended."""

    def words(self) -> str:
        return f"{quoted(self.name)} ({'unfinished' if self.size_bytes is None else counted(self.size_bytes, 'byte')})"


class Served(Record, frozen=True):
    """What a real server answered. It may hold secrets, so it is never saved."""

    method: str
    url: str
    frame: int
    """In which it landed. Below 0 for the load and the set-up."""
    status: int
    digest: bytes
    text: str
    """Empty for a body that is not text, or is very long."""


class PageError(Record, frozen=True):
    """An uncaught exception or an unhandled rejection. One from before the first action is at frame 0."""

    frame: int
    message: str
    contained: tuple[str, ...] = ()
    """The texts to ignore that were in the message before a secret was taken out of it."""
    logged: bool = False
    """It is a call of console.error instead. Those are kept only if a requirement counts them."""

    def contains(self, text: str) -> bool:
        return text in self.contained or any(text in piece for piece in self.message.split("[hidden]"))


class Element(Record, frozen=True):
    """Something painted in the viewport, for the diff to name. A layout is a list of these in document order."""

    id: int
    parent: int | None
    """The id of its nearest ancestor in the layout."""
    label: str
    """A short description, such as `div.title`."""
    path: str
    """Its place in the document, such as `body>main>p:2`, to pair it with the other build's."""
    rect: Rect
    targets: tuple[str, ...] = ()
    text: str = ""
    """Its own text, without that of its children."""
    style: dict[str, str] = field(default_factory=dict)
    """Computed values by CSS property: font, colours, border, shadow, opacity and filter."""


class Capture(Record, frozen=True):
    """What made the recording."""

    browser: str
    platform: str
    trace_version: str
    method: Literal["begin-frame", "portable"]
    scroll_bars: bool = False


Ending = Literal["rest", "restless", "unanswered"]


class Recording(Struct, kw_only=True):
    scenario: Scenario
    """As replayed, without secrets."""
    capture: Capture
    samples: list[Sample]
    """One for each frame."""
    actions: list[ActionRecord]
    pictures: list[str] | None = None
    """For each frame, the name of its picture in `folder`. None without frames."""
    layouts: dict[int, str] = field(default_factory=dict)
    """By frame, the name of a layout in `folder`: where the picture starts or stops changing, and at times between."""
    folder: Path | None = None
    exchanges: list[Exchange] = field(default_factory=list)
    served: list[Served] = field(default_factory=list)
    """Only with `Options.keep_served`."""
    errors: list[PageError] = field(default_factory=list)
    downloads: list[Download] = field(default_factory=list)
    unheld: list[str] = field(default_factory=list)
    """Sources of time that escaped the clock."""
    ending: Ending = "rest"
    """restless: the page never came to rest. unanswered: a requested state never showed."""
    quiet_frame: int | None = None
    """From when, after the last action, the page had no timer, script or animation left that is worth waiting for."""

    @property
    def blank(self) -> bool:
        """Whether there was never anything to see. A bare script that is only watched is not meant to show anything."""
        if any(sample.content == "some" for sample in reversed(self.samples)):
            return False
        return self.samples[-1].content == "none" or any(action.effect != "watches" for action in self.actions)

    @property
    def undone(self) -> ActionRecord | None:
        """The action that could not be done, at which the session stopped."""
        return next((action for action in self.actions if action.problem), None)
