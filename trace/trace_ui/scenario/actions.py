"""What the user does. Each action states here all that the checks, the fuzzer and the reducer need to know of it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self, get_args

from pydantic import Field, ValidationError, field_validator, model_validator

from trace_ui.scenario.base import Duration, FromEnv, Model, Name, Offset, Side, Text
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.keys import parse_chord
from trace_ui.scenario.words import quoted

Effect = Literal["watches", "points", "commands", "moves-view"]
"""watches: it is no input. points: it only moves the pointer. commands: it may rightly open or close anything.
moves-view: it moves the page under the user's eyes."""

Button = Literal["left", "middle", "right"]
Modifier = Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"]
FilePath = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
Option = Annotated[str, Field(max_length=10_000)]
Nth = Annotated[int, Field(ge=0)]

AWAIT_TARGET_MS = 5000
# A drag onto a target pauses this long before it lets go, for libraries that look for the drop zone on a timer.
DROP_PAUSE_MS = 100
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
        return _aim(self.target, self.nth)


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
        for fewer in _without_one(self.modifiers):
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


class Entry(Aimed):
    """An action that enters text."""

    text: Text

    effect: ClassVar[Effect] = "commands"
    device = "keyboard"

    @property
    def typed(self) -> Text:
        return self.text

    @property
    def _shown(self) -> str:
        """A secret is named by its variable."""
        return f"${self.text.env}" if isinstance(self.text, FromEnv) else quoted(self.text)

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


class Type(Entry):
    """Focus a target and type at its caret."""

    kind: Literal["type"] = "type"
    delay_ms: Duration = 0
    """The time that each character takes. With 0, the whole text takes one frame."""

    fuzz_weight = 10

    def words(self) -> str:
        return f"type {self._shown} into {self.aim}"

    @property
    def takes_ms(self) -> float:
        return len(self._literal) * self.delay_ms


class Fill(Entry):
    """Replace all that a field holds."""

    kind: Literal["fill"] = "fill"

    def words(self) -> str:
        return f"fill {self.aim} with {self._shown}"


class Paste(Entry):
    """Focus a target and paste at its caret."""

    kind: Literal["paste"] = "paste"

    fuzz_weight = 0.5

    def words(self) -> str:
        return f"paste {self._shown} into {self.aim}"


class Select(Aimed):
    """Choose in a <select>."""

    kind: Literal["select"] = "select"
    option: Option | Annotated[tuple[Option, ...], Field(max_length=1000)]
    """A label or a value. For a multiple select, a list of all that are to be chosen."""

    effect: ClassVar[Effect] = "commands"
    device = "keyboard"
    fuzz_weight = 3

    def words(self) -> str:
        return f"select {', '.join(map(quoted, self.options)) or 'nothing'} in {self.aim}"

    @property
    def options(self) -> tuple[str, ...]:
        return (self.option,) if isinstance(self.option, str) else self.option

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        yield from super().simpler(viewport)
        yield from (self.model_copy(update={"option": fewer}) for fewer in _without_one(self.options))

    def oddness(self, viewport: Viewport) -> int:
        return super().oddness(viewport) + len(self.options)


class Upload(Aimed):
    """Choose files for a file input, or for a button that opens a chooser."""

    kind: Literal["upload"] = "upload"
    files: FilePath | Annotated[tuple[FilePath, ...], Field(min_length=1, max_length=1000)]
    """Relative to the scenario file."""

    effect: ClassVar[Effect] = "commands"

    def words(self) -> str:
        return f"upload {', '.join(quoted(PurePath(path).name) for path in self.paths)} to {self.aim}"

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.files,) if isinstance(self.files, str) else self.files

    def with_paths(self, renamed: dict[str, str]) -> Self:
        paths = tuple(renamed.get(path, path) for path in self.paths)
        return self.model_copy(update={"files": paths[0] if isinstance(self.files, str) else paths})

    def simpler(self, viewport: Viewport) -> Iterator["Action | Self"]:
        yield from super().simpler(viewport)
        yield from (self.model_copy(update={"files": fewer}) for fewer in _without_one(self.paths))

    def oddness(self, viewport: Viewport) -> int:
        return super().oddness(viewport) + len(self.paths)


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
        where = f"to {_aim(self.to, self.to_nth)}" if self.to else f"by {self.dx:g}, {self.dy:g}"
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


class WaitFor(BaseAction):
    """Wait until a target is visible or in a state, or until an expression is true."""

    kind: Literal["wait-for"] = "wait-for"
    target: Name | None = None
    nth: Nth = 0
    """Which match, counted from 0."""
    state: Annotated[str, Field(max_length=10_000)] | None = None
    """Any of the target's own, or: open, closed, visible, hidden, attached, detached, enabled, disabled, stable or
    clickable."""
    expression: Annotated[str, Field(min_length=1, max_length=10_000)] | None = None
    """JavaScript, as in `eventually`."""
    timeout_ms: Duration = AWAIT_TARGET_MS
    may_miss: bool = False
    """Go on if the time runs out."""

    effect: ClassVar[Effect] = "watches"

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if (self.target is None) == (self.expression is None):
            raise ValueError('give either a "target" or an "expression"')
        if self.expression and (self.state is not None or self.nth):
            raise ValueError('"state" and "nth" go with a "target", not with an "expression"')
        return self

    def words(self) -> str:
        if self.target is None:
            return f"wait for {quoted(self.expression or '')}"
        return f"wait for {_aim(self.target, self.nth)}{'' if self.state is None else f' to be {quoted(self.state)}'}"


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
    | Fill
    | Paste
    | Select
    | Upload
    | Drag
    | Swipe
    | Scroll
    | Resize
    | Back
    | Forward
    | Reload
    | Goto
    | Close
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


def _without_one(items: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Never none."""
    return (items[:place] + items[place + 1 :] for place in range(len(items)) if len(items) > 1)


def _aim(target: str, nth: int) -> str:
    return f"{target}[{nth}]" if nth else target
