"""How a name finds its elements."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from trace_ui.errors import did_you_mean
from trace_ui.scenario.base import Model, Name


class AttributeState(Model):
    attribute: Name


class Locator(Model):
    """Elements found by exactly one of css, role, text, label, placeholder and testId."""

    css: str | None = None
    role: Name | None = None
    """An ARIA role, stated or implied by the tag."""
    name: str | None = None
    """With role: the whole accessible name."""
    text: str | None = None
    """The innermost element with this whole text."""
    label: Name | None = None
    """A part of its label, aria-label or aria-labelledby, in any case."""
    placeholder: Name | None = None
    """A part of its placeholder, in any case."""
    test_id: Name | None = None
    """The value of data-testid."""
    exact: bool | None = None
    """With false, a part of the name or the text will do, in any case."""
    has_text: str | None = None
    """Only matches that contain this text, in any case."""
    within: Name | None = None
    """Only matches inside the target of this name."""
    index: int | None = None
    """Only the match in this place, counted from 0, or back from -1. Hidden ones count, except with role."""
    frame: str | tuple[str, ...] = ()
    """A CSS selector for the iframe to look in, or one for each level of nested iframes."""
    state: Literal["text", "value"] | AttributeState | None = None
    """Where the target's state is read, instead of data-trace-state."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = (self.css, self.role, self.text, self.label, self.placeholder, self.test_id)
        if sum(way is not None for way in ways) != 1:
            raise ValueError('give exactly one of "css", "role", "text", "label", "placeholder" and "testId"')
        if self.name is not None and self.role is None:
            raise ValueError('"name" goes with "role"')
        if self.exact is not None and self.name is None and self.text is None:
            raise ValueError('"exact" goes with "name" or "text"')
        return self

    @property
    def frames(self) -> tuple[str, ...]:
        return (self.frame,) if isinstance(self.frame, str) else self.frame


def _outermost(name: str, targets: dict[str, str | Locator]) -> str | Locator:
    """Where a target's chain of `within` ends."""
    chain = [name]
    while isinstance(target := targets[chain[-1]], Locator) and (outer := target.within):
        if outer not in targets:
            hint = did_you_mean(outer, targets.keys() - chain) or ' Define it under "targets".'
            raise ValueError(f'"{chain[-1]}" is within "{outer}", but no target has that name.{hint}')
        if outer in chain:
            circle = " within ".join(f'"{one}"' for one in (*chain[chain.index(outer) :], outer))
            raise ValueError(f'a target cannot be inside itself: {circle}. Remove one "within".')
        chain.append(outer)
    return target


def _in_outer_frames(targets: dict[str, str | Locator]) -> dict[str, str | Locator]:
    """A target that is within another is looked for in that one's iframe."""
    placed = dict(targets)
    for name, target in targets.items():
        outer = _outermost(name, targets)
        frames = outer.frames if isinstance(outer, Locator) else ()
        if isinstance(target, Locator) and target.frames != frames:
            if target.frames:
                raise ValueError(f'"{name}" is within "{target.within}", so give its "frame" to that target instead')
            placed[name] = target.model_copy(update={"frame": frames})
    return placed


NamedTargets = Annotated[dict[Name, str | Locator], AfterValidator(_in_outer_frames)]
