"""One visit to a page: look at it, and try as many of its controls as one load allows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from trace_ui.explore.failures import Blocked
from trace_ui.explore.inference.components import Component
from trace_ui.explore.inference.triggers import Trigger, distinct
from trace_ui.explore.policies.probe import CoveredError, Overview, overview, try_trigger
from trace_ui.explore.session import Playing, Session


@dataclass
class Tried:
    trigger: Trigger
    first_action: int
    components: list[Component] = field(default_factory=list)
    problem: str | None = None
    """Why it could not be tried."""


class Visit:
    """The crawl's policy. Its fields can be read however the session has ended."""

    def __init__(self, seen: Overview | None = None, triggers: Sequence[Trigger] = ()) -> None:
        self.seen = seen
        self.left = list(triggers)
        """What is still to be tried."""
        self.tried: list[Tried] = []

    def __call__(self, session: Session) -> Playing[None]:
        if self.seen is None:
            self.seen = yield from overview(session)
            self.left = distinct(self.seen.triggers)
            return
        tried = Tried(self.left.pop(0), len(session.recording.actions))
        self.tried.append(tried)
        try:
            tried.components = yield from try_trigger(tried.trigger, self.seen, session)
        except CoveredError as error:
            tried.problem = str(error)


@dataclass(frozen=True)
class Visited:
    visit: Visit
    blocked: tuple[Blocked, ...] = ()
    error: str | None = None
    """Why the session ended early."""
    blank: bool = False
