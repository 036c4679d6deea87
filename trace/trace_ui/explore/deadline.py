"""Waiting for replays within a time limit."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from trace_ui.errors import BrowserGoneError
from trace_ui.explore.failures import Trial, Verdicts

T = TypeVar("T")


class OutOfTimeError(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float | None = None, kept_back_s: Callable[[], float] = lambda: 0) -> None:
        """`kept_back_s` gives how much of that time later work needs, as far as that is known by now."""
        self._kept_back_s = kept_back_s
        self._end_s = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def left_s(self) -> float:
        return self._end_s - time.monotonic() - self._kept_back_s()

    def result(self, future: Future[T]) -> T:
        """Waits in short steps, since on Windows Ctrl-C does not break a wait."""
        while self.left_s > 0:
            if future.done():
                return future.result()
            wait([future], timeout=min(max(self.left_s, 0), 0.2))
        raise OutOfTimeError

    def trial(self, future: Future[Trial]) -> Trial:
        """A session that crashes every browser that it is given shows no failure."""
        try:
            return self.result(future)
        except BrowserGoneError as error:
            return Trial(Verdicts(error=str(error)))
