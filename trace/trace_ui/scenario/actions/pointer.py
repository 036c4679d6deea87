"""Actions of the mouse, or of a finger."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import Field

from trace_ui.scenario.actions.base import (
    Aimed,
    Effect,
    Measured,
    Modifier,
    Nth,
    Unaimed,
    aim_words,
    without_one,
)
from trace_ui.scenario.base import Duration, Model, Name, Offset
from trace_ui.scenario.context import Viewport

if TYPE_CHECKING:
    from trace_ui.scenario.actions import Action

Button = Literal["left", "middle", "right"]

# A drag onto a target pauses this long before it lets go, for libraries that look for the drop zone on a timer.
DROP_PAUSE_MS = 100


class Point(Model):
    x: Offset
    y: Offset


class Pointed(Aimed):
    """An action of the pointer on a target."""

    at: Point | None = None
    """Where to aim, from the target's top left corner. By default, at its centre."""
    modifiers: Annotated[tuple[Modifier, ...], Field(max_length=4)] = ()
    """Keys to hold down meanwhile."""

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        yield from super().simpler(viewport)
        for fewer in without_one(self.modifiers):
            yield self.model_copy(update={"modifiers": fewer})

    def oddness(self, viewport: Viewport) -> int:
        return super().oddness(viewport) + len(self.modifiers)

    def _verb(self, plain: str) -> str:
        return "-".join((*self.modifiers, plain))


class Pressed(Pointed):
    """An action of a mouse button."""

    button: Button = "left"

    def _verb(self, plain: str) -> str:
        return super()._verb(plain if self.button == "left" else f"{self.button}-{plain}")


class Gesture(Pointed):
    """An action for which a plain click may do as well."""

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        yield Click.model_validate(self.model_dump(include=set(Pressed.model_fields), exclude_unset=True))
        yield from super().simpler(viewport)

    def oddness(self, viewport: Viewport) -> int:
        return super().oddness(viewport) + 1


class Click(Pressed):
    """Press and release a mouse button on a target."""

    kind: Literal["click"] = "click"

    effect: ClassVar[Effect] = "commands"
    fuzz_weight = 10

    def words(self) -> str:
        return f"{self._verb('click')} {self.aim}"


class DoubleClick(Gesture, Pressed):
    """Click a target twice."""

    kind: Literal["dblclick"] = "dblclick"

    effect: ClassVar[Effect] = "commands"
    device = "mouse"
    fuzz_weight = 0.4
    presses = 2

    def words(self) -> str:
        return f"{self._verb('double-click')} {self.aim}"


class Tap(Gesture):
    """Touch a target."""

    kind: Literal["tap"] = "tap"

    effect: ClassVar[Effect] = "commands"
    device = "touch"
    fuzz_weight = 5

    def words(self) -> str:
        return f"{self._verb('tap')} {self.aim}"


class Hover(Pointed):
    """Move the pointer onto a target."""

    kind: Literal["hover"] = "hover"
    ms: Duration = 0
    """Travel there in a straight line over this time, instead of jumping."""

    effect: ClassVar[Effect] = "points"
    device = "mouse"
    fuzz_weight = 3

    def words(self) -> str:
        return f"{self._verb('hover')} {self.aim}"

    @property
    def takes_ms(self) -> float:
        return self.ms

    @property
    def travels(self) -> bool:
        return self.ms > 0


class Move(Point, Unaimed):
    """Move the pointer to a place in the viewport."""

    kind: Literal["move"] = "move"
    ms: Duration = 0
    """Travel at an even speed over this time, instead of jumping."""
    via: Annotated[tuple[Point, ...], Field(max_length=1000)] = ()
    """Places to pass on the way."""

    effect: ClassVar[Effect] = "points"
    device = "mouse"
    fuzz_weight = 1.5

    def words(self) -> str:
        return f"move to {self.x:g}, {self.y:g}"

    @property
    def takes_ms(self) -> float:
        return self.ms

    @property
    def travels(self) -> bool:
        return self.ms > 0


class Drag(Measured, Gesture, Pressed):
    """Press on a target, move by dx and dy or onto another target, and release."""

    kind: Literal["drag"] = "drag"
    to: Name | None = None
    """The target to drop on. Then dx and dy count from its centre."""
    to_nth: Nth = 0
    dx: Offset = 0
    dy: Offset = 0
    ms: Duration = 0

    effect: ClassVar[Effect] = "commands"
    fuzz_weight = 0.3

    def words(self) -> str:
        where = f"to {aim_words(self.to, self.to_nth)}" if self.to else f"by {self.dx:g}, {self.dy:g}"
        return f"{self._verb('drag')} {self.aim} {where}"

    @property
    def takes_ms(self) -> float:
        return self.ms + (DROP_PAUSE_MS if self.to else 0)

    @property
    def travels(self) -> bool:
        return self.takes_ms > 0


class Swipe(Measured, Gesture):
    """Touch a target, move the finger by dx and dy, and lift it."""

    kind: Literal["swipe"] = "swipe"
    dx: Offset = 0
    dy: Offset = 0
    ms: Duration = 200

    effect: ClassVar[Effect] = "commands"
    device = "touch"

    def words(self) -> str:
        return f"{self._verb('swipe')} {self.aim} by {self.dx:g}, {self.dy:g}"

    @property
    def takes_ms(self) -> float:
        return self.ms

    @property
    def travels(self) -> bool:
        return True

    def _options(self) -> list[str]:
        # Its default time is not the least.
        return [name for name in super()._options() if name != "ms" or self.ms > 200]


class Scroll(Measured):
    """Turn the mouse wheel over a target, or scroll the page."""

    kind: Literal["scroll"] = "scroll"
    dy: Offset = 0
    dx: Offset = 0
    target: Name | None = None
    nth: Nth = 0
    may_miss: bool = False
    modifiers: Annotated[tuple[Modifier, ...], Field(max_length=4)] = ()
    """Keys to hold down meanwhile."""

    effect: ClassVar[Effect] = "moves-view"
    fuzz_weight = 0.4

    def words(self) -> str:
        what = aim_words(self.target, self.nth) if self.target else "the page"
        return f"scroll {what} by {f'{self.dx:g}, ' if self.dx else ''}{self.dy:g}"
