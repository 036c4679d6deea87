"""What trying a control showed."""

from dataclasses import dataclass, field
from typing import Literal

from trace_ui.recording.model import Exchange, Match
from trace_ui.starter.names import Named, Way
from trace_ui.starter.triggers import Trigger

Kind = Literal["dialog", "drawer", "menu", "popover", "tooltip", "suggestions", "toast", "section"]
Closer = Literal["escape", "trigger", "button", "leave"]

TYPED = "a"


class Panel(Named, frozen=True, kw_only=True):
    """What appeared, as page/discover.js describes it."""

    floating: bool
    role: str
    modal: bool
    tab_stops: int
    closer: Named | None
    address: str


@dataclass(frozen=True)
class Motion:
    """One opening or closing."""

    start_ms: float
    end_ms: float
    first: Match | None = None
    """How it looked in the first frame that showed it."""
    reachable_ms: float = 0
    """From when on the pointer could reach the trigger."""

    @property
    def middle_ms(self) -> float:
        """When to interrupt it. Most easings cover half the way in a third of the time."""
        return self.start_ms + (self.end_ms - self.start_ms) / 3


@dataclass(kw_only=True)
class Popup:
    """Anything that a trigger opens."""

    trigger: Trigger
    use: Literal["click", "hover", "type"]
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
    twin: int | None = None
    """The `nth` of the same trigger in another row, if that opens the same panel."""
    twin_stays_free: bool = False
    """The pointer can reach it while the panel is open at the first row."""
    away: tuple[float, float] = (0, 0)
    """Where the pointer can wait."""
    writes: list[Exchange] = field(default_factory=list)

    @property
    def blocks_trigger(self) -> bool:
        return not reachable(self.anchor)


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
    kind: Literal["tabs"] = "tabs"
    writes: list[Exchange] = field(default_factory=list)


Component = Popup | Tabs


def reachable(match: Match | None) -> bool:
    return match is not None and match.takes_pointer and not (match.inert or match.disabled or match.covered_by)
