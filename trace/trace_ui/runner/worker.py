"""A browser of each engine, doing one replay at a time. This imports little, so that one can start before the rest."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from trace_ui.driver import engines
from trace_ui.errors import BrowserGoneError
from trace_ui.scenario.browsers import Engine

if TYPE_CHECKING:
    from trace_ui.driver.protocol import Browser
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
    """In this process. The `first` engine starts at once, and any other when a replay needs it."""

    def __init__(self, first: Engine | None = None, *, headed: bool = False) -> None:
        self._headed, self._closed = headed, False
        self._browsers: dict[Engine, Browser] = {}
        self._lock = threading.Lock()
        if first:
            self.browser(first)

    def browser(self, engine: Engine) -> "Browser":
        with self._lock:
            if self._closed:
                raise BrowserGoneError("The browser was closed.")
            if engine not in self._browsers:
                self._browsers[engine] = engines.start(engine, headed=self._headed)
            return self._browsers[engine]

    def play(self, replay: "Replay", conclude: Conclude) -> Answer:
        from trace_ui.runner.replay import perform

        # A browser that cannot start is no scenario's fault, so it is found out before the replay.
        browser = self.browser(replay.scenario.context.browser)
        _ = browser.version
        outcome = perform(replay, browser)
        return Answer(conclude(outcome), outcome.crashed, browser.sandboxed)

    def close(self) -> None:
        with self._lock, ExitStack() as stack:
            self._closed = True
            for browser in self._browsers.values():
                stack.callback(browser.close)


def lost(replay: "Replay", conclude: Conclude, why: str) -> Answer:
    """In place of the answer of a worker that died."""
    from trace_ui.runner.replay import Outcome

    return Answer(conclude(Outcome(url=replay.build.url, error=why, crashed=True, policy=replay.policy)), True)
