"""The things on the page that a generated action can name."""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from trace_ui.geometry import Rect
from trace_ui.recording.model import Sample
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.targets import Locator

if TYPE_CHECKING:
    from trace_ui.replay.session import Control

_SURFACES = (None, "dialog", "alertdialog", "menu", "listbox", "tooltip", "status", "heading", "tabpanel", "region")


class Spot(NamedTuple):
    """One element that the user can act on now."""

    names: tuple[tuple[str, int], ...]
    """Each target that matches it, with its `nth`."""
    rect: Rect
    locator: str | Locator = ""
    """For a discovered control, what its only name stands for."""
    editable: bool = False
    picker: bool = False
    surface: bool = False
    """It holds or shows things, rather than doing something when clicked."""


def spots_of(controls: Sequence["Control"], scenario: Scenario, sample: Sample) -> list[Spot]:
    allowed = [control for control in controls if not (control.leaves or control.shielded)]
    ruled = {rule.on.target for rule in scenario.requests}
    centres = [(name, one.rect.centre) for one in allowed for name, _ in one.targets if name in ruled]
    spots = []
    for control in allowed:
        # Rules go by name. Where a click on a ruled target lands on this control, it is made under that name.
        covered = any(name in control.within and contains(control.rect, centre) for name, centre in centres)
        if control.targets or control.editable or not covered:
            locator = Locator(role=control.role, name=control.name) if control.by_name else control.selector
            names = control.targets or ((_name(control, locator), 0 if control.by_name else control.nth),)
            surface = control.role in _SURFACES and (bool(control.targets) or control.role is not None)
            surface &= ruled.isdisjoint(name for name, _ in names)
            spots.append(Spot(names, control.rect, locator, control.editable, control.picker, surface))
    return spots + list(_in_iframes(scenario, sample))


def contains(rect: Rect, point: tuple[float, float], margin_px: float = 0) -> bool:
    x, y = point
    return rect.x - margin_px <= x <= rect.right + margin_px and rect.y - margin_px <= y <= rect.bottom + margin_px


def _name(control: "Control", locator: str | Locator) -> str:
    """Such as "save-draft-3fa2". The number keeps it apart from other controls and from the scenario's own names."""
    words = re.sub(r"\W+", "-", control.name.lower())[:24].strip("-") or control.role or "control"
    identity = locator if isinstance(locator, str) else f"{locator.role} {locator.name}"
    return f"{words[:24]}-{zlib.crc32(identity.encode(errors='replace')) & 0xFFFF:04x}"


def _in_iframes(scenario: Scenario, sample: Sample) -> Iterable[Spot]:
    """Controls are only discovered in the top document."""
    for name, locator in scenario.targets.items():
        if not isinstance(locator, str) and locator.frames and name not in scenario.fuzz.exclude:
            for nth, match in enumerate(match for match in sample.targets[name] if match.rendered):
                if match.visible and not (match.inert or match.disabled):
                    yield Spot(((name, nth),), match.rect, editable=locator.role in ("textbox", "searchbox"))
