"""What a scenario asks of a browser that not every engine may have."""

from collections.abc import Iterator
from typing import Literal

from trace_ui.scenario.actions import Action, Drag
from trace_ui.scenario.context import Context
from trace_ui.scenario.model import Scenario

Ability = Literal[
    # Of a context that is not the default one.
    "mobile",
    "color-scheme",
    "reduced-motion",
    "device-scale",
    "locale",
    "timezone",
    "hidden-scroll-bars",
    # Of a scenario.
    "headers",
    "scripted-redirects",
    # Of actions.
    "touch",
    "upload",
    "paste",
    "drag-and-drop",
    # Of the page, so known only when it uses them.
    "downloads",
    "popups",
    "service-workers",
    "shared-workers",
    "blocking-requests",
    # Of `trace record`.
    "window",
]
Need = tuple[str, Ability]
"""Who needs it, as the subject of a sentence."""

_OF_CONTEXT: dict[str, Ability] = {
    "mobile": "mobile",
    "color_scheme": "color-scheme",
    "reduced_motion": "reduced-motion",
    "device_scale_factor": "device-scale",
    "locale": "locale",
    "timezone": "timezone",
    "scroll_bars": "hidden-scroll-bars",
}
OF_KIND: dict[str, Ability] = {
    "tap": "touch",
    "swipe": "touch",
    "upload": "upload",
    "paste": "paste",
}
"""By the kind of an action."""


def needs_of(scenario: Scenario) -> Iterator[Need]:
    for name, ability in _OF_CONTEXT.items():
        field = Context.model_fields[name]
        if getattr(scenario.context, name) != field.default:
            yield f"context.{field.alias or name}", ability
    if any(name.lower() != "authorization" for name in scenario.headers):
        yield "The scenario", "headers"
    for place, actions in (("setup", scenario.setup), ("actions", scenario.actions)):
        for index, action in enumerate(actions):
            yield from needs_of_action(action, f"{place}[{index}] ({action.kind})")


def needs_of_action(action: Action, who: str) -> Iterator[Need]:
    if ability := OF_KIND.get(action.kind):
        yield who, ability
    if isinstance(action, Drag) and action.to:
        yield who, "drag-and-drop"
