"""Worker processes that each own a browser. Judging every frame is Python's work, which threads would not share out.

They are plain subprocesses rather than multiprocessing's, which would import the caller's script again. Each ends,
with its browser, as soon as its input closes: so also when Trace is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, NoReturn, Self, TypeVar, cast

from trace_ui.driver.chromium.browser import Browser
from trace_ui.errors import BrowserGoneError, TraceError
from trace_ui.runner.workers import core_count

T = TypeVar("T")

_EXIT_LIMIT_S = 5


class Processes:
    """Up to `count` (by default, one for each core), started as they are needed. `warm` of them start at once."""

    def __init__(self, count: int | None = None, *, warm: int = 0, environment: Mapping[str, str] = {}) -> None:
        self.count = count or core_count()
        self._environment = {**os.environ, **environment}
        self._threads = ThreadPoolExecutor(self.count, thread_name_prefix="trace-process")
        self._lock = threading.Lock()
        self._closed = False
        self._all = [_Child(self._environment) for _ in range(min(warm, self.count))]
        self._idle = list(self._all)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, work: Callable[[Browser], T]) -> Future[T]:
        """Call `work`, which must pickle, with a browser. If that browser or its process dies, try once more."""
        return self._threads.submit(self._call_twice, work)

    def close(self) -> None:
        """Drop the work that is waiting, abort the work that is running, and end every process."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
            children, self._all = self._all, []
        for child in children:
            child.dismiss()
        for child in children:
            child.wait()
        self._threads.shutdown()

    def _call_twice(self, work: Callable[[Browser], T]) -> T:
        with suppress(BrowserGoneError):
            return self._call(work)
        return self._call(work, fresh=True)

    def _call(self, work: Callable[[Browser], T], *, fresh: bool = False) -> T:
        with self._lock:
            if self._closed:
                raise BrowserGoneError("The run was stopped.")
            # What killed one browser, such as a lack of memory, may have killed the idle ones too.
            if fresh or not self._idle:
                self._all.append(child := _Child(self._environment))
            else:
                child = self._idle.pop()
        outcome = child.call(work)
        if isinstance(outcome, BrowserGoneError):
            child.dismiss()
            child.wait()
        else:
            self._idle.append(child)
        if isinstance(outcome, Exception):
            raise outcome
        return cast(T, outcome)


class _Child:
    def __init__(self, environment: dict[str, str]) -> None:
        # In a group of its own, so that Ctrl-C reaches only Trace, which then decides what becomes of the work.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __spec__.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def call(self, work: Callable[[Browser], object]) -> object:
        """The result, or the exception."""
        message = pickle.dumps(work)
        try:
            pickle.dump(message, self._input)
            self._input.flush()
            answer = pickle.load(self._output)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return BrowserGoneError("A worker process and its browser stopped in the middle of a replay. Run again.")
        return pickle.loads(answer)

    def dismiss(self) -> None:
        with suppress(OSError):
            self._input.close()

    def wait(self) -> None:
        try:
            self._process.wait(_EXIT_LIMIT_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._output.close()


class _Worker:
    """The other end."""

    def __init__(self) -> None:
        self._browser: Browser | None = None
        self._launching = threading.Lock()
        self._inbox: SimpleQueue[bytes] = SimpleQueue()

    def serve(self) -> NoReturn:
        # Whatever prints must not get into the answers. On Windows, whatever touches a stream that is being read hangs.
        source, output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=self._end).start())
        threading.Thread(target=self._listen, args=[source], daemon=True).start()
        with suppress(TraceError):
            self._launched()
        # It loads while the browser starts.
        __import__("trace_ui.runner.trials")
        try:
            while True:
                pickle.dump(self._answer(self._inbox.get()), output)
                output.flush()
        finally:
            self._end()

    def _launched(self) -> Browser:
        with self._launching:
            self._browser = self._browser or Browser()
            return self._browser

    def _answer(self, message: bytes) -> bytes:
        try:
            return pickle.dumps(pickle.loads(message)(self._launched()))
        except (TraceError, OSError) as error:
            return pickle.dumps(error)
        except Exception:
            return pickle.dumps(RuntimeError(f"In a worker process:\n{traceback.format_exc()}"))

    def _listen(self, stream: IO[bytes]) -> None:
        try:
            while True:
                self._inbox.put(pickle.load(stream))
        finally:
            self._end()

    def _end(self) -> NoReturn:
        with self._launching:
            if self._browser:
                self._browser.close()
            os._exit(0)


if __name__ == "__main__":
    _Worker().serve()
