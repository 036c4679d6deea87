"""The map of an app, and which part of it to look at next."""

from dataclasses import dataclass

from trace_ui.errors import TraceError
from trace_ui.explore.failures import Blocked
from trace_ui.explore.inference.components import Component
from trace_ui.explore.policies.crawl import Visit, Visited
from trace_ui.explore.policies.probe import Page
from trace_ui.scenario.model import Scenario


@dataclass(frozen=True)
class Errand:
    page: Page
    visit: Visit

    @property
    def scenario(self) -> Scenario:
        return self.page.blank


@dataclass(frozen=True)
class Subject:
    """Something to test."""

    page: Page
    component: Component | None
    """None for the page as a whole."""
    blocked: tuple[Blocked, ...]
    """What trying it was kept from sending."""

    @property
    def build(self) -> str:
        """The same for components that come from the same code."""
        return f"{self.component.kind} {self.component.trigger.shape}" if self.component else "page"


class Site:
    def __init__(self, first: Page) -> None:
        self.pages: list[Page] = []
        self._errands = [Errand(first, Visit())]

    def next_errand(self) -> Errand | None:
        return self._errands.pop(0) if self._errands else None

    def learn(self, errand: Errand, visited: Visited) -> list[Subject]:
        visit, page = visited.visit, errand.page
        if visit.seen is None:
            raise TraceError(visited.error)
        if errand.visit.seen is None:
            self.pages.append(page)
            self._errands += [Errand(page, Visit(visit.seen, [one])) for one in visit.left]
            return [Subject(page, None, visited.blocked)]
        return [Subject(page, one, visited.blocked) for tried in visit.tried for one in tried.components]

    def skipped(self) -> list[tuple[str, Page, str]]:
        return [(one.words, e.page, "The budget ran out.") for e in self._errands for one in e.visit.left]

    @property
    def has_errands(self) -> bool:
        return bool(self._errands)
