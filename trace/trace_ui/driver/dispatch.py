"""What every engine's `Driver` does alike: raise events, wait, and fail."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from trace_ui.driver.connection import Connection, ProtocolError
from trace_ui.driver.events import Event
from trace_ui.driver.protocol import TIMEOUT_SETTING, E, Json
from trace_ui.errors import BrowserGoneError, ReplayError

CRASHED = "The page's process crashed or was killed, perhaps for lack of memory."


class Dispatcher:
    def __init__(self, connection: Connection, patience_s: float) -> None:
        self.connection, self.patience_s = connection, patience_s
        self._failure: ReplayError | None = None
        self._listeners: defaultdict[type, list[Callable[[Any], object]]] = defaultdict(list)

    def on(self, kind: type[E], handler: Callable[[E], object]) -> None:
        self._listeners[kind].append(handler)

    def until(self, condition: Callable[[], object], limit_s: float) -> bool:
        reached = self.connection.until(lambda: self._failure or condition(), limit_s)
        if self._failure:
            raise self._failure
        return reached

    def fail(self, error: ReplayError) -> None:
        self._failure = error

    def tell(self, event: Event) -> None:
        for listener in self._listeners[type(event)]:
            listener(event)

    def await_page(self, answered: Callable[[], object]) -> None:
        # The page itself may wait for real work for half the patience before it runs its next task.
        if not self.until(answered, self.patience_s * 1.5):
            raise BrowserGoneError(
                f"The page did not respond for {self.patience_s * 1.5:g} s. It is probably stuck in a loop; "
                f"if it is only slow, set {TIMEOUT_SETTING} to more seconds."
            )

    def result(self, call: int, unless: Callable[[], object]) -> Json:
        """Wait for a call's result. It is empty if `unless` comes true first."""
        self.await_page(lambda: self.connection.answered(call) or unless())
        try:
            return self.connection.take(call)
        except ProtocolError:
            # The answer to a call into something that is closing can come before the news that it closed.
            if self.until(unless, 0.3):
                return {}
            raise


def unknown_zone(zone: str) -> ReplayError:
    return ReplayError(f'context.timezone: "{zone}" is not a time zone. Use an IANA name such as "Europe/Paris".')
