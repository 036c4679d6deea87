"""The things on the page that a generated action can aim at."""

from typing import Literal

from msgspec import Struct, convert
from msgspec.structs import replace

from trace_ui.explore.naming import Named
from trace_ui.explore.session import Session
from trace_ui.geometry import Rect

Use = Literal["click", "hover", "type"]


class Control(Struct, frozen=True, kw_only=True):
    id: int = 0
    place: str = ""
    """Where it is in the document, which is the same in another session."""
    targets: tuple[tuple[str, int], ...] = ()
    """The target names that match it, each with its `nth`."""
    within: tuple[str, ...] = ()
    """The targets that a click at its centre would reach."""
    role: str = ""
    rect: Rect
    editable: bool = False
    picker: bool = False
    """A click would open one of the browser's own pop-ups."""
    options: tuple[str, ...] = ()
    """Of a <select>, the labels of some that could be chosen instead."""
    navigates: bool = False
    """A click on it, or Enter in it, follows a link or sends a form."""
    refusal: Literal["excluded", "harmful", "leaves"] | None = None
    """Why the guard would stop a click on it."""
    harm: str = ""
    """What it is called, if it is itself what looks harmful."""


class Description(Named, frozen=True, kw_only=True):
    title: str = ""
    """Its accessible name, or else its text. Unlike `words`, it may be a sign or a value."""
    shape: str = ""
    """The same for controls that are built alike."""
    tabs: str | None = None
    """For a tab, the selector of its list."""
    expanded: bool = False
    suggests: bool = False
    """It says that it is a field with suggestions."""
    announces: bool = False
    """Its ARIA says that it opens something."""


def list_controls(session: Session) -> list[Control]:
    """Those of the top document and its shadow roots that the pointer can reach."""
    controls = convert(session.ask("listControls") or [], list[Control])
    return [
        replace(one, options=tuple(text for text in one.options if session.hide(text) == text)) if one.options else one
        for one in controls
    ]


def describe(session: Session, control_id: int, *, peer: bool = False) -> Description | None:
    """For a control that has been listed, without secrets. None if it is gone, or only a secret finds it.

    With `peer`, for the next one in its row that is built like it.
    """
    found = session.ask("describeControl", control_id, *[True] * peer) or {"ways": []}
    ways = [way for way in found["ways"] if all(session.hide(text) == text for text in way["locator"].values())]
    texts = {key: session.hide(found.get(key, "")) for key in ("words", "title")}
    return convert(found | texts | {"ways": ways}, Description) if ways else None


def harmful(session: Session, controls: list[Control]) -> list[str]:
    """What those are called that the guard takes for harmful."""
    return list(dict.fromkeys(session.hide(control.harm)[:60] for control in controls if control.harm))
