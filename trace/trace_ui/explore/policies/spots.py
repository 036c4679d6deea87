"""Which of a page's controls the fuzzer may aim at."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from trace_ui.explore.controls import Control
from trace_ui.recording.model import Sample
from trace_ui.scenario.model import Scenario

_SURFACES = ("dialog", "alertdialog", "menu", "listbox", "tooltip", "status", "heading", "tabpanel", "region")


class Spot(NamedTuple):
    control: Control
    names: tuple[tuple[str, int], ...]
    """The scenario's own names for it, each with its `nth`. A discovered control has none."""
    surface: bool = False
    """It holds or shows things, rather than doing something when clicked."""

    @property
    def key(self) -> object:
        return self.names or self.control.place


def spots_of(controls: Sequence[Control], scenario: Scenario, sample: Sample, generated: Container[str]) -> list[Spot]:
    """`generated` are the names that the fuzzer has made up."""
    ruled = {rule.on.target for rule in scenario.requests}
    centres = [(name, one.rect.centre) for one in controls for name, _ in one.targets if name in ruled]
    spots = []
    for control in controls:
        names = tuple(name for name in control.targets if name[0] not in generated)
        # A Delete button's tooltip can still be tested.
        if control.refusal and not (names and control.refusal == "harmful"):
            continue
        # Rules go by name. Where a click on a ruled target lands on this control, it is made under that name.
        covered = any(name in control.within and control.rect.contains(centre) for name, centre in centres)
        if names or control.editable or not covered:
            surface = control.role in _SURFACES or (bool(names) and not control.role)
            spots.append(Spot(control, names, surface and ruled.isdisjoint(name for name, _ in names)))
    return spots + list(_in_iframes(scenario, sample))


def _in_iframes(scenario: Scenario, sample: Sample) -> Iterable[Spot]:
    """Controls are only discovered in the top document."""
    for name, locator in scenario.targets.items():
        if not isinstance(locator, str) and locator.frames and name not in scenario.fuzz.exclude:
            editable = locator.role in ("textbox", "searchbox")
            for nth, match in enumerate(match for match in sample.targets[name] if match.rendered):
                if match.visible and not (match.inert or match.disabled):
                    names = ((name, nth),)
                    yield Spot(Control(targets=names, rect=match.rect, editable=editable), names)
