"""Which action asks for which state."""

from trace_ui.scenario.actions import PatternKind
from trace_ui.scenario.base import Duration, Model, Name, Offset, Side, Text


class ActionPattern(Model):
    """Matches an action whose fields include these. The kind "leave" matches the pointer leaving the target."""

    kind: PatternKind | None = None
    target: Name | None = None
    nth: int | None = None
    key: Name | None = None
    text: Text | None = None
    x: Offset | None = None
    y: Offset | None = None
    ms: Duration | None = None
    delay_ms: Duration | None = None
    dx: Offset | None = None
    dy: Offset | None = None
    width: Side | None = None
    height: Side | None = None


class RequestRule(Model):
    key: Name
    """The target whose state is asked for."""
    on: ActionPattern
    state: str
    """A literal state, "toggle", "$value" for the field's text after each character, or "$any" to release the key."""
