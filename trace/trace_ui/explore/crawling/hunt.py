"""The testing of one component: its own scenario, the sessions that break its kind, and then the fuzzer."""

from collections import deque
from functools import cached_property

from trace_ui.explore.crawling.site import Subject
from trace_ui.explore.fuzzing.planner import Planner
from trace_ui.explore.inference.drafts import Draft, draft
from trace_ui.explore.inference.sessions import sessions
from trace_ui.explore.inference.verify import Verified
from trace_ui.explore.policies.inputs import vocabulary
from trace_ui.scenario.model import Scenario

# A generated session is less likely to break something than one that was written for the kind.
_FUZZING_DELAY = 20
# For the page as a whole, for each component that is built like an earlier one, and for each step away from the start.
_PAGE_DELAY = 2


class Hunt:
    def __init__(self, subject: Subject, seed: int, alike: int) -> None:
        """`alike` earlier components are built like this one, and would mostly have the same bugs."""
        self.subject = subject
        self.draft: Draft = draft(subject.component, subject.page, subject.blocked)
        self.verified: Verified | None = None
        self.verifying = False
        self.started = 0
        """How many of its sessions have had their turn."""
        self.done = 0
        self._seed = seed
        self._weight = 1 + alike + _PAGE_DELAY * (subject.component is None)

    @property
    def scenario(self) -> Scenario:
        """The one to keep."""
        return (self.verified or self.draft).scenario

    @cached_property
    def scripts(self) -> deque[Scenario]:
        return deque(sessions(self.subject.component, self.subject.page))

    @cached_property
    def planner(self) -> Planner:
        # With no rule in place of the blocking, what follows a blocked request is known for that.
        base = draft(self.subject.component, self.subject.page, ()).scenario
        return Planner(base, seed=self._seed, hints=base.actions, words=vocabulary(base, base.actions))

    @property
    def wait(self) -> int:
        """The hunt with the least goes next."""
        return self._weight * (self.started + self.verifying + 1) + _FUZZING_DELAY * (not self.scripts)
