"""Which action asks for which state."""

from trace_ui.scenario.actions import Action, Button, Entry, Modifier, Option, PatternKind
from trace_ui.scenario.base import Duration, Model, Name, Offset, Side, Text
from trace_ui.scenario.keys import KEYS


class ActionPattern(Model):
    """Matches an action whose fields include these. The kind "leave" matches the pointer leaving the target."""

    kind: PatternKind | None = None
    target: Name | None = None
    nth: int | None = None
    key: Name | None = None
    button: Button | None = None
    """By default, only the left one matches."""
    modifiers: tuple[Modifier, ...] | None = None
    """By default, only an action without any matches."""
    text: Text | None = None
    option: Option | None = None
    to: Name | None = None
    path: str | None = None
    x: Offset | None = None
    y: Offset | None = None
    ms: Duration | None = None
    delay_ms: Duration | None = None
    dx: Offset | None = None
    dy: Offset | None = None
    width: Side | None = None
    height: Side | None = None

    def matches(self, action: Action) -> bool:
        fields = vars(action)
        return (
            fields.get("button", "left") == (self.button or "left")
            and _keys(fields.get("modifiers", ())) == _keys(self.modifiers or ())
            and all(
                value is None or fields.get(name) == value for name, value in vars(self).items() if name != "modifiers"
            )
        )


class RequestRule(Model):
    key: Name
    """The target whose state is asked for."""
    on: ActionPattern
    state: str
    """A literal state, "toggle", "$value" for the field's text after each character, or "$any" to release the key."""

    def matches(self, action: Action) -> bool:
        """A field's text is its text, whether it was typed, filled in or pasted."""
        if self.state == "$value" and self.on.kind == "type" and isinstance(action, Entry):
            return self.on.model_copy(update={"kind": action.kind}).matches(action)
        return self.on.matches(action)


def _keys(modifiers: tuple[str, ...]) -> set[str]:
    return {KEYS[name].key for name in modifiers}
