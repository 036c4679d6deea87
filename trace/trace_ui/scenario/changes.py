"""What the diff leaves out, and the changes that the author intends."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trace_ui.scenario.base import Distance, Model, Name, Offset

Label = Literal["moved", "resized", "darker", "lighter", "changed", "added", "removed", "timing"]

_LABELS_BY_AMOUNT = {"dx": ("moved",), "dy": ("moved",), "gain": ("darker", "lighter"), "lagMs": ("timing",)}


class Region(Model):
    x: Offset
    y: Offset
    width: Distance
    height: Distance


class Change(Model):
    """A difference from the baseline that is meant. It claims each finding that fits all of its fields."""

    target: Name | None = None
    """The finding is about this target or something in it."""
    region: Region | None = None
    """The finding lies inside this region."""
    label: Label | None = None
    dx: Offset | None = None
    """How far right it moved. If only dy is given, this is 0."""
    dy: Offset | None = None
    """How far down it moved. If only dx is given, this is 0."""
    gain: Annotated[float, Field(ge=0)] | None = None
    """Its brightness as a multiple of the baseline's."""
    lag_ms: Offset | None = None
    """How much later it is."""
    tolerance: Distance | None = None
    """How far the amount may be off, in its own unit. By default 1 px, a gain of 0.05, or 50 ms."""
    reason: Annotated[str, Field(max_length=1000)] = ""
    """Why, for the reader."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.target is None and self.region is None and self.label is None:
            raise ValueError('give at least one of "target", "region" and "label"')
        given = self.model_dump(exclude_none=True)
        for amount, labels in _LABELS_BY_AMOUNT.items():
            if amount in given and self.label not in labels:
                raise ValueError(f'"{amount}" goes with "label": ' + " or ".join(f'"{label}"' for label in labels))
        return self


class DiffSettings(Model):
    changes: Annotated[tuple[Change, ...], Field(max_length=1000)] | None = None
    """The changes that are intended. With this list, even an empty one, each finding is claimed or unclaimed."""
    fail_on_unclaimed: bool = False
    """Make the run fail if the diff finds anything that no declared change claims."""

    def targets(self) -> tuple[str, ...]:
        """The names that the replay must sample for the diff."""
        return tuple(change.target for change in self.changes or () if change.target)
