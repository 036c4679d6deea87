"""Single events of the mouse, the touch screen and the keyboard. Places are in CSS pixels of the viewport."""

from dataclasses import dataclass
from typing import Literal

from trace_ui.scenario.keys import Key

Point = tuple[float, float]
Button = Literal["left", "middle", "right"]


@dataclass(frozen=True)
class Mouse:
    kind: Literal["move", "down", "up"]
    point: Point
    button: Button | None = None
    """For a move, the one that is held."""
    clicks: int = 0
    modifiers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Wheel:
    point: Point
    dx: float
    dy: float


@dataclass(frozen=True)
class Touch:
    kind: Literal["start", "move", "end"]
    point: Point
    at_ms: float
    """In virtual time, by which the browser tells a double tap or a fling."""


@dataclass(frozen=True)
class KeyPress:
    key: Key
    down: bool
    modifiers: frozenset[str]
    """The keys that are held after it, by name."""


@dataclass(frozen=True)
class Insertion:
    """Text that no key of a US keyboard types, as an input method would enter it."""

    text: str


Input = Mouse | Wheel | Touch | KeyPress | Insertion
