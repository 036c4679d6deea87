"""What must stay true."""

from typing import Annotated, Literal

from pydantic import Field

from trace_ui.scenario.base import Duration, Model, Name


class BaseRequirement(Model):
    optional: bool = False
    """Pass even if the session never reaches this requirement."""
    known_failure: Name | None = None
    """Why it is accepted that this breaks. The run says so when it stops breaking."""

    def targets(self) -> tuple[str, ...]:
        """The names that the replay must sample for this requirement."""
        return ()

    def expressions(self) -> tuple[str, ...]:
        """The JavaScript expressions that the replay must evaluate at every frame."""
        return ()

    def horizon_ms(self) -> float:
        """How long after the last input the recording must go on at least."""
        return 0


class FocusValid(BaseRequirement):
    """Focus is never left on something that cannot take it."""

    kind: Literal["focus-valid"] = "focus-valid"
    grace_ms: Duration = 100


class SingleInteractive(BaseRequirement):
    """At most one match of the target takes input."""

    kind: Literal["single-interactive"] = "single-interactive"
    target: Name
    grace_ms: Duration = 0

    def targets(self) -> tuple[str, ...]:
        return (self.target,)


Requirement = Annotated[FocusValid | SingleInteractive, Field(discriminator="kind")]
