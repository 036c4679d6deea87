"""Actions on the browser's own controls."""

from typing import ClassVar, Literal

from trace_ui.scenario.actions.base import BaseAction, Effect, Measured, Unaimed
from trace_ui.scenario.base import Side
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.words import quoted


class Resize(Measured, Unaimed):
    """Change the size of the viewport."""

    kind: Literal["resize"] = "resize"
    width: Side
    height: Side

    effect: ClassVar[Effect] = "moves-view"
    fuzz_weight = 1.2

    def words(self) -> str:
        return f"resize to {self.width} x {self.height}"

    def plain_px(self, viewport: Viewport) -> dict[str, int]:
        return {"width": viewport.width, "height": viewport.height}


class Return(BaseAction):
    """A way back to a page that the user has been on."""

    may_miss: bool = False
    """Go on if there is none."""

    target: ClassVar[None] = None
    nth: ClassVar[int] = 0
    effect: ClassVar[Effect] = "commands"


class Back(Return):
    """The browser's Back button."""

    kind: Literal["back"] = "back"

    fuzz_weight = 2

    def words(self) -> str:
        return "go back"


class Forward(Return):
    """The browser's Forward button."""

    kind: Literal["forward"] = "forward"

    fuzz_weight = 2

    def words(self) -> str:
        return "go forward"


class Close(Return):
    """Close the front window, which the page has opened."""

    kind: Literal["close"] = "close"

    def words(self) -> str:
        return "close the window"


class Reload(Unaimed):
    """The browser's Reload button."""

    kind: Literal["reload"] = "reload"

    effect: ClassVar[Effect] = "commands"
    fuzz_weight = 0.3

    def words(self) -> str:
        return "reload"


class Goto(Unaimed):
    """Enter an address in the build."""

    kind: Literal["goto"] = "goto"
    path: str
    """As the scenario's own, such as "/settings"."""

    effect: ClassVar[Effect] = "commands"

    def words(self) -> str:
        return f"go to {quoted(self.path)}"
