"""How a name finds its elements."""

from typing import Literal, Self

from pydantic import model_validator

from trace_ui.scenario.base import Model, Name


class AttributeState(Model):
    attribute: Name


class Locator(Model):
    """Elements found by exactly one of css, role, text and testId."""

    css: str | None = None
    role: Name | None = None
    """An ARIA role, stated or implied by the tag."""
    name: str | None = None
    """With role: the whole accessible name."""
    text: str | None = None
    """The innermost element with this whole text."""
    test_id: Name | None = None
    """The value of data-testid."""
    frame: str | tuple[str, ...] = ()
    """A CSS selector for the iframe to look in, or one for each level of nested iframes."""
    state: Literal["text", "value"] | AttributeState | None = None
    """Where the target's state is read, instead of data-trace-state."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.css, self.role, self.text, self.test_id)) != 1:
            raise ValueError('give exactly one of "css", "role", "text" and "testId"')
        if self.name is not None and self.role is None:
            raise ValueError('"name" goes with "role"')
        return self

    @property
    def frames(self) -> tuple[str, ...]:
        return (self.frame,) if isinstance(self.frame, str) else self.frame
