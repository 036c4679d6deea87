"""What all actions have. Each states all that the checks, the fuzzer and the reducer need to know of it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationError

from trace_ui.scenario.base import Model, Name, Text
from trace_ui.scenario.context import Viewport

if TYPE_CHECKING:
    from trace_ui.scenario.actions import Action

Effect = Literal["watches", "points", "commands", "moves-view"]
"""watches: it is no input. points: it only moves the pointer. commands: it may rightly open or close anything.
moves-view: it moves the page under the user's eyes."""

Modifier = Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"]
Nth = Annotated[int, Field(ge=0)]


class BaseAction(Model):
    """`effect` and `words` have no default here, so that an action which lacks one fails the type check."""

    device: ClassVar[Literal["mouse", "touch", "keyboard"] | None] = None
    """What it cannot be done without."""
    fuzz_weight: ClassVar[float] = 0
    """How often the fuzzer does it, relative to the others. With 0, never."""
    presses: ClassVar[int] = 1
    """How many inputs a page may take it for."""

    @property
    def takes_ms(self) -> float:
        return 0

    @property
    def travels(self) -> bool:
        """The pointer takes time to get there, and may cross anything on its way."""
        return False

    @property
    def typed(self) -> Text | None:
        """The text that it enters, which may be a secret."""
        return None

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that it reads."""
        return ()

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        """What a reduction tries in its place. Each has less `oddness`, or takes less time."""
        for field in self._options():
            # Some actions need one of several fields.
            with suppress(ValidationError):
                yield self.model_validate(self.model_dump(exclude={field}, exclude_unset=True))

    def oddness(self, viewport: Viewport) -> int:
        """How far it is from the plainest action."""
        return len(self._options())

    def _options(self) -> list[str]:
        fields = type(self).model_fields
        return [name for name, value in self if not fields[name].is_required() and value != fields[name].default]


class Unaimed(BaseAction):
    """An action without a target."""

    target: ClassVar[None] = None
    nth: ClassVar[int] = 0
    may_miss: ClassVar[bool] = False


class Aimed(BaseAction):
    """An action on a target."""

    target: Name
    nth: Nth = 0
    """Which rendered match, counted from 0."""
    may_miss: bool = False
    """Go on if the target is missing, covered or disabled."""

    @property
    def aim(self) -> str:
        return aim_words(self.target, self.nth)


class Measured(BaseAction):
    """An action with lengths, which are simpler when they are round."""

    def plain_px(self, viewport: Viewport) -> dict[str, int]:
        """The plainest value of each length."""
        return {"dx": 0, "dy": 0}

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        yield from super().simpler(viewport)
        for field, plain in self.plain_px(viewport).items():
            px = dict(self)[field]
            # Only towards the plain value, so that a size stays within the range that it was drawn from.
            rounded = (int(px // unit if px > plain else -(-px // unit)) * unit for unit in (100, 10))
            for value in (plain, *(one for one in rounded if min(px, plain) < one < max(px, plain))):
                yield self.model_copy(update={field: value})

    def oddness(self, viewport: Viewport) -> int:
        odd = (dict(self)[field] for field, plain in self.plain_px(viewport).items() if dict(self)[field] != plain)
        return super().oddness(viewport) + sum(1 + bool(px % 100) + bool(px % 10) for px in odd)


def without_one(items: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Never none."""
    return (items[:place] + items[place + 1 :] for place in range(len(items)) if len(items) > 1)


def aim_words(target: str, nth: int) -> str:
    return f"{target}[{nth}]" if nth else target
