"""The sessions that break each kind of component."""

from trace_ui.explore.inference.components import Component
from trace_ui.explore.inference.drafts import draft
from trace_ui.explore.policies.probe import Page
from trace_ui.scenario.model import Scenario


def sessions(component: Component | None, page: Page) -> list[Scenario]:
    """The most promising first. With no component, those for the page as a whole."""
    return [draft(component, page, ()).scenario]
