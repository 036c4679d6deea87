"""Actions that only watch."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from trace_ui.scenario.actions.base import (
    BaseAction,
    Effect,
    Nth,
    Unaimed,
    aim_words,
)
from trace_ui.scenario.base import Duration, Name
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.words import quoted

if TYPE_CHECKING:
    from trace_ui.scenario.actions import Action

AWAIT_TARGET_MS = 5000
_ROUND_WAITS_MS = (17, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000, 30_000, 100_000)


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
        return (
            f"wait for {aim_words(self.target, self.nth)}{'' if self.state is None else f' to be {quoted(self.state)}'}"
        )


class Checkpoint(Unaimed):
    """Name the current frame, to compare it between builds and runs."""

    kind: Literal["checkpoint"] = "checkpoint"
    name: Name

    effect: ClassVar[Effect] = "watches"

    def words(self) -> str:
        return f"checkpoint {quoted(self.name)}"
