"""What `trace fuzz` may do on a page."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, field_validator

from trace_ui.scenario.actions import FuzzedKind
from trace_ui.scenario.base import Model, Name, Side
from trace_ui.scenario.keys import parse_chord


class FuzzSettings(Model):
    exclude: Annotated[tuple[Name, ...], Field(max_length=1000)] = ()
    """Target names or CSS selectors. No input reaches these or anything in them."""
    allow: Annotated[tuple[Name, ...], Field(max_length=1000)] = ()
    """Controls that may be pressed although they look destructive: each a target's name, or the control's own."""
    kinds: Annotated[tuple[FuzzedKind, ...], Field(min_length=1)] | None = None
    """The kinds of action to generate. By default, all that suit the device."""
    width: tuple[Side, Side] | None = None
    """The least and the greatest width to resize to. By default, 2/3 and 5/4 of the viewport's."""
    height: tuple[Side, Side] | None = None
    """The least and the greatest height to resize to. By default, 4/5 and 5/4 of the viewport's."""
    keys: Annotated[tuple[Name, ...], Field(max_length=100)] = ()
    """Keys to press, besides Escape, Tab, Enter, Space and the arrows."""
    texts: Annotated[tuple[Name, ...], Field(max_length=1000)] = ()
    """Texts to type."""
    max_inputs: Annotated[int, Field(ge=1, le=500)] = 40
    """The most inputs in one session."""
    min_pause_ms: Annotated[float, Field(ge=0, le=4000)] = 0
    """The least time between two generated inputs. A hand needs about 120 ms."""
    max_delay_ms: Annotated[float, Field(ge=0, le=4000)] = 800
    """The longest delay given to a network answer in order to reorder it. With 0, delays stay as scripted."""

    @field_validator("width", "height")
    @classmethod
    def _in_order(cls, sides: tuple[int, int] | None) -> tuple[int, int] | None:
        if sides and sides[0] > sides[1]:
            raise ValueError(f"give the least first: [{sides[1]}, {sides[0]}]")
        return sides

    @field_validator("keys")
    @classmethod
    def _known(cls, keys: tuple[str, ...]) -> tuple[str, ...]:
        for key in keys:
            parse_chord(key)
        return keys


@dataclass(frozen=True)
class Guard:
    """What input is kept from, once the set-up is over."""

    exclude: tuple[str, ...] = ()
    wary: bool = True
    """It is also kept from what looks harmful, or leads out of the app."""
    allow: tuple[str, ...] = ()
    openers: tuple[str, ...] = ()
    """The targets that the scenario takes for the triggers of its popups, and so is there to test."""
