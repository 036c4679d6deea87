"""One browser, doing one replay at a time. This imports little, so that the browser can start before the rest loads."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from trace_ui.driver import engines

if TYPE_CHECKING:
    from trace_ui.runner.replay import Outcome, Replay

Conclude = Callable[["Outcome"], Any]
"""Boils an outcome down beside its browser, so that the work is shared out and only the answer travels."""


class Answer(NamedTuple):
    value: Any
    crashed: bool
    sandboxed: bool = True


class Worker(Protocol):
    def play(self, replay: "Replay", conclude: Conclude) -> Answer:
        """Raises BrowserGoneError if no browser starts."""

    def close(self) -> None:
        """From any thread. A replay that is running ends as a crash."""


class LocalWorker:
    """In this process."""

    def __init__(self, *, headed: bool = False) -> None:
        self.browser = engines.start("chromium", headed=headed)

    def play(self, replay: "Replay", conclude: Conclude) -> Answer:
        from trace_ui.runner.replay import perform

        # A browser that cannot start is no scenario's fault, so it is found out before the replay.
        _ = self.browser.version
        outcome = perform(replay, self.browser)
        return Answer(conclude(outcome), outcome.crashed, self.browser.sandboxed)

    def close(self) -> None:
        self.browser.close()


def lost(replay: "Replay", conclude: Conclude, why: str) -> Answer:
    """In place of the answer of a worker that died."""
    from trace_ui.runner.replay import Outcome

    return Answer(conclude(Outcome(url=replay.build.url, error=why, crashed=True, policy=replay.policy)), True)
