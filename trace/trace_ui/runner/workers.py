"""Threads that each own a browser. This module imports little, so that browsers can start before the rest loads."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Self, TypeVar

from trace_ui.driver.chromium.browser import Browser
from trace_ui.errors import BrowserGoneError, TraceError

T = TypeVar("T")


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Up to `count` threads (by default, one for each core). `warm` of their browsers start at once."""

    def __init__(self, count: int | None = None, *, warm: int = 1) -> None:
        self.count = count or core_count()
        self._warm = min(warm, self.count)
        self._threads = ThreadPoolExecutor(self.count, thread_name_prefix="trace-worker")
        self._own = threading.local()
        self._lock = threading.Lock()
        self._closed = False
        self._browsers: list[Browser] = []
        self._spare: list[Browser] = []

    def __enter__(self) -> Self:
        try:
            # A missing browser is reported when one is needed, after any mistake in the input.
            with suppress(TraceError):
                for _ in range(self._warm):
                    self._spare.append(self._launch())
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, work: Callable[[Browser], T]) -> Future[T]:
        """Call `work` with a thread's browser. After a BrowserGoneError, that thread gets a new one."""
        return self._threads.submit(self._call, work)

    def close(self) -> None:
        """Drop the work that is waiting, abort the work that is running, and end every browser."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        for browser in self._browsers:
            browser.close()
        self._threads.shutdown()

    def _launch(self) -> Browser:
        browser = Browser()
        self._browsers.append(browser)
        return browser

    def _call(self, work: Callable[[Browser], T]) -> T:
        with self._lock:
            if self._closed:
                raise BrowserGoneError("The run was stopped.")
            if getattr(self._own, "browser", None) is None:
                self._own.browser = self._spare.pop(0) if self._spare else self._launch()
        browser: Browser = self._own.browser
        try:
            return work(browser)
        except BrowserGoneError:
            self._own.browser = None
            browser.close()
            raise


def results_of(futures: Sequence[Future[T]]) -> list[T]:
    """Wait for all the results, or raise the first failure at once."""
    waiting = set(futures)
    while waiting:
        # In short steps, since on Windows Ctrl-C does not break a wait.
        done, waiting = wait(waiting, timeout=0.2, return_when=FIRST_EXCEPTION)
        for future in done:
            future.result()
    return [future.result() for future in futures]


def result_of(future: Future[T]) -> T:
    return results_of([future])[0]
