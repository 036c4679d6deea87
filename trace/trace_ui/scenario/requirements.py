"""What must stay true."""

import math
import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trace_ui.scenario.base import Distance, Duration, Model, Name
from trace_ui.scenario.network import url_matches

# How long a running animation can excuse misplaced focus.
TRANSITION_MS = 500
# How long after the last input a time limit may start, and still be watched to its end.
LATE_START_MS = 2000

Edge = Literal["top", "right", "bottom", "left"]
Names = Name | Annotated[tuple[Name, ...], Field(max_length=100)]
Expression = Annotated[str, Field(min_length=1, max_length=10_000)]
Count = Annotated[int, Field(ge=0)]


def listed(names: str | tuple[str, ...]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


class Accepted(Model):
    """A known failure of one sort. It accepts the violations that fit all of its fields."""

    element: Name | None = None
    """As the violation names it. `*` matches anything."""
    reason: Name | None = None
    """The way in which it breaks, such as "hidden" or "overflow"."""
    text: Name | None = None
    """A part of the violation's message, such as of an error that the page throws. `*` matches anything."""
    why: Name
    """Why it is accepted."""

    @model_validator(mode="after")
    def _says_which(self) -> Self:
        if not (self.element or self.reason or self.text):
            raise ValueError('give "element", "reason" or "text". To accept every violation, write only why, in quotes')
        return self


class BaseRequirement(Model):
    optional: bool = False
    """Pass even if the session never reaches this requirement."""
    known_failure: Name | Accepted | Annotated[tuple[Accepted, ...], Field(max_length=100)] | None = None
    """Why it is accepted that this breaks, or which violations are accepted. The run says when they stop."""

    @property
    def tied_to_the_script(self) -> bool:
        """It says where the scenario's own actions lead, which no other session need do."""
        return False

    def targets(self) -> tuple[str, ...]:
        """The names that the replay must sample for this requirement."""
        return ()

    def expressions(self) -> tuple[str, ...]:
        """The JavaScript expressions that the replay must evaluate at every frame."""
        return ()

    def horizon_ms(self) -> float:
        """How long after the last input the recording must go on at least."""
        return 0


class OnTarget(BaseRequirement):
    target: Name

    def targets(self) -> tuple[str, ...]:
        return (self.target,)


class OnAnchoredTarget(OnTarget):
    anchor: Names = ()
    """One name or several. Of several elements, the one that opened the target counts. By default, its trigger."""

    def targets(self) -> tuple[str, ...]:
        return (self.target, *listed(self.anchor))


class LatestRequestWins(BaseRequirement):
    """The key ends in the state last requested, and never falls back to another."""

    kind: Literal["latest-request-wins"] = "latest-request-wins"
    key: Name
    terminal: tuple[str, ...] = ()
    """The states that the key can rest in. By default, those that its rules ask for."""
    ignores_mid_transition: bool = False
    """By design, the component may drop a request that arrives while it is moving."""
    may_close_after_ms: Duration | None = None
    """It may close by itself this long after the request, as a toast does."""

    def targets(self) -> tuple[str, ...]:
        return (self.key,)


class FocusValid(BaseRequirement):
    """Focus is never left on something that cannot take it."""

    kind: Literal["focus-valid"] = "focus-valid"
    grace_ms: Duration = 100
    keyboard_only: bool = False
    """The focus may fall to the body after a click or a tap."""

    def horizon_ms(self) -> float:
        return self.grace_ms + TRANSITION_MS


class FocusReturns(OnTarget):
    """After the target closes, focus is back where it belongs."""

    kind: Literal["focus-returns"] = "focus-returns"
    to: Name
    grace_ms: Duration = 100
    keyboard_only: bool = False
    """Judge only the closings that follow a key."""

    def targets(self) -> tuple[str, ...]:
        return (self.target, self.to)

    def horizon_ms(self) -> float:
        return self.grace_ms + TRANSITION_MS


class FocusTrapped(OnTarget):
    """While the target is open, focus stays inside it."""

    kind: Literal["focus-trapped"] = "focus-trapped"
    allow: Names = ()
    """Other targets that may hold the focus, such as a menu that the dialog renders elsewhere in the page."""
    grace_ms: Duration = 100

    def targets(self) -> tuple[str, ...]:
        return (self.target, *listed(self.allow))

    def horizon_ms(self) -> float:
        return self.grace_ms + TRANSITION_MS


class FocusStays(BaseRequirement):
    """The focus stays where the user put it."""

    kind: Literal["focus-stays"] = "focus-stays"
    grace_ms: Duration = 300

    def horizon_ms(self) -> float:
        return self.grace_ms + TRANSITION_MS


class PageRecovers(BaseRequirement):
    """Once everything has closed, the page scrolls again and every control that was reachable still is."""

    kind: Literal["page-recovers"] = "page-recovers"
    grace_ms: Duration = 500

    def horizon_ms(self) -> float:
        return self.grace_ms + TRANSITION_MS


class PageStaysPut(OnAnchoredTarget):
    """The page does not scroll or shift when the target opens or closes."""

    kind: Literal["page-stays-put"] = "page-stays-put"
    tolerance_px: Distance = 4


class StaysClosed(OnTarget):
    """Once the target has left, it does not come back by itself."""

    kind: Literal["stays-closed"] = "stays-closed"


class StateAnnounced(OnAnchoredTarget):
    """The target's trigger has aria-expanded="true" only while the target is there."""

    kind: Literal["state-announced"] = "state-announced"
    grace_ms: Duration = 1000

    def horizon_ms(self) -> float:
        return self.grace_ms


class NoStaleContent(OnTarget):
    """A late answer to an earlier input does not replace the target's answer to the latest."""

    kind: Literal["no-stale-content"] = "no-stale-content"


class GeometryOrigin(OnAnchoredTarget):
    """The target first appears at its anchor, at its resting place, or on the way between."""

    kind: Literal["geometry-origin"] = "geometry-origin"
    tolerance_px: Distance = 4
    slide_px: Distance = 0
    """The length of a deliberate slide into place."""
    from_edge: Edge | bool = False
    """It may also enter from this edge of the screen, or with true from any."""


class Insets(Model):
    top: Distance = 0
    right: Distance = 0
    bottom: Distance = 0
    left: Distance = 0


class GeometryFits(OnTarget):
    """At rest, the target is inside the viewport."""

    kind: Literal["geometry-fits"] = "geometry-fits"
    inset_px: Distance | Insets | tuple[Distance, Distance, Distance, Distance] = 0
    """The margin to keep: one number, or one for each of top, right, bottom and left."""
    tolerance_px: Distance = 2
    may_overflow: tuple[Edge, ...] = ()
    """The edges that it may run past, because the user can scroll there."""

    @property
    def insets(self) -> Insets:
        if isinstance(self.inset_px, Insets):
            return self.inset_px
        top, right, bottom, left = self.inset_px if isinstance(self.inset_px, tuple) else (self.inset_px,) * 4
        return Insets(top=top, right=right, bottom=bottom, left=left)


class GeometryAnchored(OnAnchoredTarget):
    """At rest, the target is beside its anchor."""

    kind: Literal["geometry-anchored"] = "geometry-anchored"
    max_gap_px: Distance = 24


class NoOverlap(OnTarget):
    """At rest, the target does not overlap another."""

    kind: Literal["no-overlap"] = "no-overlap"
    others: Names = Field(default=(), alias="with")
    """What it must keep clear of. By default, its own other matches."""
    tolerance_px: Distance = 1

    def targets(self) -> tuple[str, ...]:
        return (self.target, *listed(self.others))


class SingleInteractive(OnTarget):
    """At most one match of the target takes input."""

    kind: Literal["single-interactive"] = "single-interactive"
    grace_ms: Duration = 0

    def horizon_ms(self) -> float:
        return self.grace_ms


class Operable(OnTarget):
    """At the end, the pointer can reach the target."""

    kind: Literal["operable"] = "operable"

    def horizon_ms(self) -> float:
        # A backdrop that is no target may still be fading when the targets are at rest.
        return TRANSITION_MS


class NoFlicker(OnTarget):
    """The target never appears or disappears briefly unless an action caused it."""

    kind: Literal["no-flicker"] = "no-flicker"
    max_ms: Duration = 150
    """The longest appearance or disappearance that counts as brief."""


class NoJump(OnTarget):
    """While it stays visible, the target never moves far in one frame."""

    kind: Literal["no-jump"] = "no-jump"
    max_px: Distance = 40


class NoSnap(OnTarget):
    """While it moves, the target never steps back for a frame, nor skips ahead when an input cuts the motion short."""

    kind: Literal["no-snap"] = "no-snap"
    tolerance_px: Distance = 2
    ignores_mid_transition: bool = False
    """An input may make it start afresh."""


# A request that fails is a TypeError too, in each engine's words.
CODE_FAULT = re.compile(r"\b(Type|Reference)Error: (?!(?i:.*(to fetch|network ?error|load failed|module))).+")


class NoErrors(BaseRequirement):
    """The page has no uncaught exception and no unhandled rejection."""

    kind: Literal["no-errors"] = "no-errors"
    ignore: Names = ()
    """Leave out errors whose message contains one of these."""
    console: bool = False
    """Also count calls of console.error."""
    caught: bool = False
    """Also count a TypeError or a ReferenceError that is logged after an input, as frameworks do with a handler's."""


class ComesToRest(BaseRequirement):
    """Left alone, the target stops moving."""

    kind: Literal["comes-to-rest"] = "comes-to-rest"
    target: Name | None = None
    """By default, every target."""
    within_ms: Duration = 3000

    def targets(self) -> tuple[str, ...]:
        return (self.target,) if self.target else ()

    def horizon_ms(self) -> float:
        return self.within_ms + LATE_START_MS


class Always(BaseRequirement):
    """A JavaScript expression is true in every frame."""

    kind: Literal["always"] = "always"
    expression: Expression
    grace_ms: Duration = 0

    def expressions(self) -> tuple[str, ...]:
        return (self.expression,)

    def horizon_ms(self) -> float:
        return self.grace_ms


class Eventually(BaseRequirement):
    """A JavaScript expression comes true in time."""

    kind: Literal["eventually"] = "eventually"
    expression: Expression
    after: Expression | None = None
    """The time starts whenever this comes true. By default, it starts with the session."""
    within_ms: Duration | None = None
    """By default, it has until the end of the session."""

    @property
    def tied_to_the_script(self) -> bool:
        return self.after is None

    def expressions(self) -> tuple[str, ...]:
        return (self.expression, self.after) if self.after else (self.expression,)

    def horizon_ms(self) -> float:
        return (self.within_ms or 0) + LATE_START_MS


class AtCheckpoint(BaseRequirement):
    """A JavaScript expression is true in the frame that a checkpoint names."""

    kind: Literal["at-checkpoint"] = "at-checkpoint"
    checkpoint: Name
    expression: Expression

    @property
    def tied_to_the_script(self) -> bool:
        return True

    def expressions(self) -> tuple[str, ...]:
        return (self.expression,)


class RequestCount(BaseRequirement):
    """The page sends so many requests of one sort."""

    kind: Literal["request-count"] = "request-count"
    url: Annotated[str, Field(min_length=1, max_length=2000)]
    """As in a network rule, except that a pattern without `?` fits any query."""
    method: Name | None = None
    body_contains: Annotated[str, Field(min_length=1, max_length=2000)] | None = None
    exactly: Count | None = None
    at_least: Count | None = None
    at_most: Count | None = None

    @model_validator(mode="after")
    def _can_hold_and_break(self) -> Self:
        if (self.exactly is None) == (self.at_least is None and self.at_most is None):
            raise ValueError('give either "exactly", or one or both of "atLeast" and "atMost"')
        if self.least > self.most:
            raise ValueError('"atLeast" is more than "atMost". Swap them')
        if (self.least, self.most) == (0, math.inf):
            raise ValueError('"atLeast": 0 is true of any session. Raise it, or give "atMost"')
        return self

    @property
    def tied_to_the_script(self) -> bool:
        return True

    @property
    def least(self) -> int:
        return self.exactly or self.at_least or 0

    @property
    def most(self) -> float:
        return next((count for count in (self.exactly, self.at_most) if count is not None), math.inf)

    def fits_url(self, url: str) -> bool:
        return url_matches(self.url, url) or url_matches(self.url, url.partition("?")[0])


Requirement = Annotated[
    LatestRequestWins
    | FocusValid
    | FocusReturns
    | FocusTrapped
    | FocusStays
    | PageRecovers
    | PageStaysPut
    | StaysClosed
    | StateAnnounced
    | NoStaleContent
    | GeometryOrigin
    | GeometryFits
    | GeometryAnchored
    | NoOverlap
    | SingleInteractive
    | Operable
    | NoFlicker
    | NoJump
    | NoSnap
    | NoErrors
    | ComesToRest
    | Always
    | Eventually
    | AtCheckpoint
    | RequestCount,
    Field(discriminator="kind"),
]
