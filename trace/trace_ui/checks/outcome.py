"""What a check finds."""

from typing import Literal

from msgspec import Struct

from trace_ui.geometry import Rect

Status = Literal["held", "broken", "not-exercised"]


class Violation(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    at_ms: float
    frame: int
    from_frame: int | None = None
    """The frame whose time the message gives, if the fault began before it was found at `frame`."""
    message: str
    """Measured against allowed, with the time. Every output shows these same words."""
    reason: str
    """A short fixed name for the way it broke. With the kind and the target, it identifies a failure."""
    element: str | None = None
    """What it is about: a target's name, or a description such as `button#save`."""
    accepted: str | None = None
    """Why, if the requirement's `knownFailure` accepts it."""
    action: int | None = None
    """The index of the last input before it."""
    after: str | None = None
    """That input in words, such as "click trigger at 3983 ms"."""
    offset_px: float | None = None
    rect: Rect | None = None
    """Where the offending element was."""
    expected: Rect | None = None
    """Where it should have been, or the bounds that it should have kept to."""
    anchor: Rect | None = None


class Release(Struct, frozen=True, kw_only=True, rename="camel"):
    """A time during which a key may be in any state."""

    at_ms: float
    frame: int
    until_frame: int | None
    """That of the next request, if there is one."""
    message: str
    """When and why, in the words that every output shows."""


class Outcome(Struct, frozen=True):
    status: Status
    violations: tuple[Violation, ...] = ()
    note: str | None = None
    """Why it was not exercised, or what was skipped."""
    releases: tuple[Release, ...] = ()
