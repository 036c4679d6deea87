"""What the user does."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from trace_ui.scenario.base import Duration, Model, Name, Offset, Side, Text
from trace_ui.scenario.keys import parse_chord


class Aimed(Model):
    """An action on a target."""

    target: Name
    nth: Annotated[int, Field(ge=0)] = 0
    """Which rendered match, counted from 0."""
    may_miss: bool = False
    """Go on if the target is missing or covered."""


class Point(Model):
    x: Offset
    y: Offset


class Pointed(Aimed):
    """An action of the pointer on a target."""

    at: Point | None = None
    """Where to aim, from the target's top left corner. By default, at its centre."""


class Click(Pointed):
    """Press and release the left mouse button on a target."""

    kind: Literal["click"] = "click"


class DoubleClick(Pointed):
    """Click a target twice."""

    kind: Literal["dblclick"] = "dblclick"


class Hover(Pointed):
    """Move the pointer onto a target."""

    kind: Literal["hover"] = "hover"
    ms: Duration = 0
    """Travel there in a straight line over this time, instead of jumping."""


class Focus(Aimed):
    """Give a target the keyboard focus."""

    kind: Literal["focus"] = "focus"


class Tap(Pointed):
    """Touch a target."""

    kind: Literal["tap"] = "tap"


class Type(Aimed):
    """Focus a target and type at its caret."""

    kind: Literal["type"] = "type"
    text: Text
    delay_ms: Duration = 0
    """The time that each character takes. With 0, the whole text takes one frame."""


class Drag(Pointed):
    """Press on a target, move by dx and dy, and release."""

    kind: Literal["drag"] = "drag"
    dx: Offset = 0
    dy: Offset = 0
    ms: Duration = 0


class WaitFor(Aimed):
    """Wait until a target is visible."""

    kind: Literal["wait-for"] = "wait-for"


class Press(Model):
    """Press and release a key, such as "Escape", "a" or "Shift+Tab"."""

    kind: Literal["press"] = "press"
    key: Name

    @field_validator("key")
    @classmethod
    def _known(cls, key: str) -> str:
        parse_chord(key)
        return key


class Move(Point):
    """Move the pointer to a place in the viewport."""

    kind: Literal["move"] = "move"
    ms: Duration = 0
    """Travel at an even speed over this time, instead of jumping."""
    via: Annotated[tuple[Point, ...], Field(max_length=1000)] = ()
    """Places to pass on the way."""


class Scroll(Model):
    """Turn the mouse wheel over a target, or scroll the page."""

    kind: Literal["scroll"] = "scroll"
    dy: Offset = 0
    dx: Offset = 0
    target: Name | None = None
    nth: Annotated[int, Field(ge=0)] = 0
    may_miss: bool = False


class Resize(Model):
    """Change the size of the viewport."""

    kind: Literal["resize"] = "resize"
    width: Side
    height: Side


class Wait(Model):
    """Let virtual time pass."""

    kind: Literal["wait"] = "wait"
    ms: Duration


class Checkpoint(Model):
    """Name the current frame, to compare it between builds and runs."""

    kind: Literal["checkpoint"] = "checkpoint"
    name: Name


Action = Annotated[
    Click
    | DoubleClick
    | Hover
    | Focus
    | Tap
    | Press
    | Type
    | Move
    | Drag
    | Scroll
    | Resize
    | Wait
    | WaitFor
    | Checkpoint,
    Field(discriminator="kind"),
]

# These only watch. Every other action is an input.
PASSIVE_KINDS = frozenset({"wait", "wait-for", "checkpoint"})
