"""Actions on the focus and on fields."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator

from trace_ui.scenario.actions.base import (
    Aimed,
    Effect,
    Unaimed,
    without_one,
)
from trace_ui.scenario.base import Duration, FromEnv, Name, Text
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.keys import parse_chord
from trace_ui.scenario.words import quoted

if TYPE_CHECKING:
    from trace_ui.scenario.actions import Action

FilePath = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
Option = Annotated[str, Field(max_length=10_000)]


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
        yield from (self.model_copy(update={"option": fewer}) for fewer in without_one(self.options))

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
        yield from (self.model_copy(update={"files": fewer}) for fewer in without_one(self.paths))

    def oddness(self, viewport: Viewport) -> int:
        return super().oddness(viewport) + len(self.paths)
