"""What the user does. Each action states here all that the checks, the fuzzer and the reducer need to know of it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self, get_args

from pydantic import Field, field_validator

from trace_ui.scenario.base import Duration, FromEnv, Model, Name, Offset, Side, Text
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.keys import parse_chord
from trace_ui.scenario.words import quoted

Effect = Literal["watches", "points", "commands", "moves-view"]
"""watches: it is no input. points: it only moves the pointer. commands: it may rightly open or close anything.
moves-view: it moves the page under the user's eyes."""

_ROUND_WAITS_MS = (17, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000, 30_000, 100_000)


class BaseAction(Model):
    """`effect` and `words` have no default here, so that an action which lacks one fails the type check."""

    device: ClassVar[Literal["mouse", "touch", "keyboard"] | None] = None
    """What it cannot be done without."""
    fuzz_weight: ClassVar[float] = 0
    """How often the fuzzer does it, relative to the others. With 0, never."""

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

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        """What a reduction tries in its place. Each has less `oddness`, or takes less time."""
        for field in self._options():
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
    nth: Annotated[int, Field(ge=0)] = 0
    """Which rendered match, counted from 0."""
    may_miss: bool = False
    """Go on if the target is missing, covered or disabled."""

    @property
    def aim(self) -> str:
        return _aim(self.target, self.nth)


class Point(Model):
    x: Offset
    y: Offset


class Pointed(Aimed):
    """An action of the pointer on a target."""

    at: Point | None = None
    """Where to aim, from the target's top left corner. By default, at its centre."""


class Gesture(Pointed):
    """An action for which a plain click may do as well."""

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        yield Click.model_validate(self.model_dump(include=set(Pointed.model_fields), exclude_unset=True))
        yield from super().simpler(viewport)

    def oddness(self, viewport: Viewport) -> int:
        return super().oddness(viewport) + 1


class Click(Pointed):
    """Press and release the left mouse button on a target."""

    kind: Literal["click"] = "click"

    effect: ClassVar[Effect] = "commands"
    fuzz_weight = 10

    def words(self) -> str:
        return f"click {self.aim}"


class DoubleClick(Gesture):
    """Click a target twice."""

    kind: Literal["dblclick"] = "dblclick"

    effect: ClassVar[Effect] = "commands"
    device = "mouse"
    fuzz_weight = 0.4

    def words(self) -> str:
        return f"double-click {self.aim}"


class Tap(Gesture):
    """Touch a target."""

    kind: Literal["tap"] = "tap"

    effect: ClassVar[Effect] = "commands"
    device = "touch"
    fuzz_weight = 5

    def words(self) -> str:
        return f"tap {self.aim}"


class Hover(Pointed):
    """Move the pointer onto a target."""

    kind: Literal["hover"] = "hover"
    ms: Duration = 0
    """Travel there in a straight line over this time, instead of jumping."""

    effect: ClassVar[Effect] = "points"
    device = "mouse"
    fuzz_weight = 3

    def words(self) -> str:
        return f"hover {self.aim}"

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


class Focus(Aimed):
    """Give a target the keyboard focus."""

    kind: Literal["focus"] = "focus"

    effect: ClassVar[Effect] = "commands"
    device = "keyboard"

    def words(self) -> str:
        return f"focus {self.aim}"


class Press(Unaimed):
    """Press and release a key, such as "Escape", "a" or "Shift+Tab"."""

    kind: Literal["press"] = "press"
    key: Name

    effect: ClassVar[Effect] = "commands"
    device = "keyboard"
    fuzz_weight = 4

    @field_validator("key")
    @classmethod
    def _known(cls, key: str) -> str:
        parse_chord(key)
        return key

    def words(self) -> str:
        return f"press {self.key if self.key.strip() else 'Space'}"


class Type(Aimed):
    """Focus a target and type at its caret."""

    kind: Literal["type"] = "type"
    text: Text
    delay_ms: Duration = 0
    """The time that each character takes. With 0, the whole text takes one frame."""

    effect: ClassVar[Effect] = "commands"
    device = "keyboard"
    fuzz_weight = 10

    def words(self) -> str:
        """A secret is named by its variable."""
        return f"type {f'${self.text.env}' if isinstance(self.text, FromEnv) else quoted(self.text)} into {self.aim}"

    @property
    def takes_ms(self) -> float:
        return len(self._literal) * self.delay_ms

    @property
    def typed(self) -> Text:
        return self.text

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        yield from super().simpler(viewport)
        text, length = self._literal, len(self._literal)
        while length := length // 2:
            for start in reversed(range(0, len(text), length)):
                yield self.model_copy(update={"text": text[:start] + text[start + length :]})

    def oddness(self, viewport: Viewport) -> int:
        return super().oddness(viewport) + len(self._literal)

    @property
    def _literal(self) -> str:
        return self.text if isinstance(self.text, str) else ""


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


class Drag(Measured, Gesture):
    """Press on a target, move by dx and dy, and release."""

    kind: Literal["drag"] = "drag"
    dx: Offset = 0
    dy: Offset = 0
    ms: Duration = 0

    effect: ClassVar[Effect] = "commands"
    fuzz_weight = 0.3

    def words(self) -> str:
        return f"drag {self.aim} by {self.dx:g}, {self.dy:g}"

    @property
    def takes_ms(self) -> float:
        return self.ms

    @property
    def travels(self) -> bool:
        return self.ms > 0


class Scroll(Measured):
    """Turn the mouse wheel over a target, or scroll the page."""

    kind: Literal["scroll"] = "scroll"
    dy: Offset = 0
    dx: Offset = 0
    target: Name | None = None
    nth: Annotated[int, Field(ge=0)] = 0
    may_miss: bool = False

    effect: ClassVar[Effect] = "moves-view"
    fuzz_weight = 0.4

    def words(self) -> str:
        what = _aim(self.target, self.nth) if self.target else "the page"
        return f"scroll {what} by {f'{self.dx:g}, ' if self.dx else ''}{self.dy:g}"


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


class Wait(Unaimed):
    """Let virtual time pass."""

    kind: Literal["wait"] = "wait"
    ms: Duration

    effect: ClassVar[Effect] = "watches"

    def words(self) -> str:
        return f"wait {self.ms:g} ms"

    @property
    def takes_ms(self) -> float:
        return self.ms

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        return (Wait(ms=ms) for ms in _ROUND_WAITS_MS if ms < self.ms)


class WaitFor(Aimed):
    """Wait until a target is visible."""

    kind: Literal["wait-for"] = "wait-for"

    effect: ClassVar[Effect] = "watches"

    def words(self) -> str:
        return f"wait for {self.aim}"


class Checkpoint(Unaimed):
    """Name the current frame, to compare it between builds and runs."""

    kind: Literal["checkpoint"] = "checkpoint"
    name: Name

    effect: ClassVar[Effect] = "watches"

    def words(self) -> str:
        return f"checkpoint {quoted(self.name)}"


Action = Annotated[
    Click
    | DoubleClick
    | Tap
    | Hover
    | Move
    | Focus
    | Press
    | Type
    | Drag
    | Scroll
    | Resize
    | Wait
    | WaitFor
    | Checkpoint,
    Field(discriminator="kind"),
]

MODELS: dict[str, type[Action]] = {model.model_fields["kind"].default: model for model in get_args(get_args(Action)[0])}
"""By kind."""

if TYPE_CHECKING:
    PatternKind = str
    FuzzedKind = str
else:
    PatternKind = Literal[(*(kind for kind, model in MODELS.items() if model.effect != "watches"), "leave")]
    FuzzedKind = Literal[tuple(kind for kind, model in MODELS.items() if model.fuzz_weight)]


def _aim(target: str, nth: int) -> str:
    return f"{target}[{nth}]" if nth else target
