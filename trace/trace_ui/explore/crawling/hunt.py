"""The testing of one component: its own scenario, the sessions that break its kind, and then the fuzzer."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from trace_ui.explore.crawling.site import Subject
from trace_ui.explore.fuzzing.planner import Planner
from trace_ui.explore.inference.components import Popup, repeats
from trace_ui.explore.inference.drafts import draft
from trace_ui.explore.inference.sessions import sessions
from trace_ui.explore.inference.verify import Verified
from trace_ui.explore.policies.inputs import vocabulary
from trace_ui.scenario.model import Scenario

# A generated session is less likely to break something than one that was written for the kind.
_FUZZING_DELAY = 20
_PAGE_DELAY = 2
# Inside a popup, generated inputs may close that popup at any moment, and the component with it. They may also
# change what a plain button does, where nothing says that it toggles a section, or put another element in the place
# by which a popup is known.
_OWED_WHATEVER_CLOSES = ("page-recovers", "focus-stays", "comes-to-rest", "no-errors")


class Hunt:
    def __init__(self, subject: Subject, seed: int, earlier: Sequence[Subject]) -> None:
        self.subject = subject
        written = draft(subject.component, subject.page, subject.blocked, subject.suspect)
        self.draft = replace(written, scenario=self._placed(written.scenario))
        self.verified: Verified | None = None
        self.verifying = False
        self.hung = False
        self.started = 0
        """How many of its sessions have had their turn."""
        self.done = 0
        self._seed = seed
        own = subject.component
        self.repeats = any(own and one.component and repeats(own, one.component) for one in earlier)
        # Components that are built alike mostly have the same bugs.
        self._weight = 1 + sum(one.build == subject.build for one in earlier) + _PAGE_DELAY * (subject.build == "page")

    @property
    def scenario(self) -> Scenario:
        """The one to keep."""
        return (self.verified or self.draft).scenario

    @cached_property
    def scripts(self) -> deque[Scenario]:
        return deque(map(self._placed, sessions(self.subject.component, self.subject.page)))

    @cached_property
    def unruled(self) -> Scenario:
        """The draft with no rule in place of the blocking, so that what follows a blocked request is known for that."""
        return self._placed(draft(self.subject.component, self.subject.page, (), self.subject.suspect).scenario)

    @cached_property
    def planner(self) -> Planner:
        base = self.unruled
        own = self.subject.component
        if self.subject.page.blank.setup or (
            isinstance(own, Popup) and (own.is_unannounced_section or own.is_nameless)
        ):
            kept = tuple(one for one in base.requirements if one.kind in _OWED_WHATEVER_CLOSES)
            base = base.model_copy(update={"requirements": kept})
        return Planner(base, seed=self._seed, hints=base.actions, words=vocabulary(base, base.actions))

    @property
    def is_news(self) -> bool:
        """It is untested, and so is anything that is built like it."""
        return self._weight == 1 and not self.verifying

    @property
    def is_over(self) -> bool:
        """A suspect control is left to the fuzzing of its page."""
        return self.hung or (self.verifying and self.subject.suspect is not None)

    @property
    def wait(self) -> int:
        """The hunt with the least goes next."""
        fuzzes = self.verifying and not self.scripts
        return self._weight * (self.started + self.verifying + 1) + _FUZZING_DELAY * fuzzes

    def _placed(self, scenario: Scenario) -> Scenario:
        """Inside a popup, a trigger may go with that popup, and then owes nothing."""
        blank = self.subject.page.blank
        if not blank.setup:
            return scenario
        kept = tuple(one for one in scenario.requirements if one.kind != "focus-returns")
        return scenario.model_copy(update={"targets": blank.targets | scenario.targets, "requirements": kept})
