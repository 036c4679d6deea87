"""Single events of the mouse, the touch screen and the keyboard. Places are in CSS pixels of the viewport."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from trace_ui.scenario.actions import Button
from trace_ui.scenario.keys import Key

Point = tuple[float, float]

_EDITING = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo", "y": "redo"}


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
    modifiers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Touch:
    kind: Literal["start", "move", "end"]
    point: Point
    at_ms: float
    """In virtual time, by which the browser tells a double tap or a fling."""
    modifiers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class KeyPress:
    key: Key
    down: bool
    modifiers: frozenset[str]
    """The keys that are held after it, by name."""

    @property
    def editing(self) -> str | None:
        """On macOS the system turns keys into editing commands. Naming them gives one behaviour everywhere."""
        shortcut = self.modifiers & {"Alt", "Control", "Meta"}
        return _EDITING.get(self.key.key) if self.down and shortcut in ({"Control"}, {"Meta"}) else None


@dataclass(frozen=True)
class Insertion:
    """Text that no key of a US keyboard types, as an input method would enter it."""

    text: str


Input = Mouse | Wheel | Touch | KeyPress | Insertion


@dataclass(frozen=True)
class Chooser:
    """A file input that waits for its files."""

    multiple: bool
    choose: Callable[[Sequence[Path]], object]
