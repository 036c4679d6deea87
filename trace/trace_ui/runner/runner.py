"""The owner of builds and browsers. This imports little, so that browsers can start before the rest loads."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from trace_ui.driver.engines import find
from trace_ui.errors import BrowserGoneError, TraceError
from trace_ui.runner.dates import Dates
from trace_ui.runner.worker import Answer, Conclude, LocalWorker, Worker
from trace_ui.runner.worker_process import WorkerProcess
from trace_ui.scenario.browsers import DEFAULT_ENGINE, Engine

if TYPE_CHECKING:
    from trace_ui.builds.resolve import Build
    from trace_ui.builds.start import Started
    from trace_ui.driver.protocol import Browser
    from trace_ui.runner.replay import Outcome, Replay
    from trace_ui.runner.running_builds import RunningBuilds

T = TypeVar("T")


class Runner:
    """Keeps builds and browsers running from one job to the next, until it is closed.

    `jobs` replays run at once, by default one for each core. With `cluster`, the address of a Dask scheduler, they run
    on its workers.
    """

    def __init__(self, jobs: int | None = None, *, cluster: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise TraceError(f"jobs is {jobs}. Give 1 or more.")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._jobs = jobs or cores
        self._cluster = cluster
        self._idle: list[Worker] = []
        self._builds: RunningBuilds | None = None
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End every browser, and stop every build."""
        with self._turn:
            _close_all(self._idle)
            if self._builds:
                self._builds.close()

    def warm_up(self, browsers: int, engine: Engine | None = DEFAULT_ENGINE, *, processes: bool = False) -> None:
        """Start browsers now, for a batch that is about to come. If its engine is not yet known, none starts."""
        # A missing browser is reported when one is needed, after any mistake in the input.
        with suppress(TraceError):
            while engine and self._cluster is None and len(self._idle) < min(browsers, self._jobs):
                self._idle.append(self._kind(processes)(engine))

    @contextmanager
    def batch(
        self,
        builds: Sequence["Build"],
        say: Callable[[str], None] = lambda _: None,
        *,
        processes: bool = False,
        engines: Iterable[Engine] = (),
    ) -> Iterator["Batch"]:
        """Start the builds for one job. When the block ends, so has every replay of it. Batches take turns.

        `processes` suits many replays that Python has much to do for. They take longer to start. If this machine
        lacks one of the `engines`, that is said before any work is done.
        """
        from trace_ui.runner.running_builds import RunningBuilds

        with self._turn, ExitStack() as stack:
            kind = self._kind(processes)
            hire: Callable[[Engine], Worker] = kind
            idle, count = self._idle, self._jobs
            if self._cluster is not None:
                from trace_ui.runner.cluster import Cluster

                say("Connecting to the cluster")
                cluster = stack.enter_context(Cluster(self._cluster))
                hire, idle, count = cluster.worker, [], cluster.count
            elif kind is WorkerProcess:
                _close_all(idle, lambda worker: not isinstance(worker, WorkerProcess))
            for engine in dict.fromkeys(engines) if self._cluster is None else ():
                find(engine)
            running = self._builds = self._builds or RunningBuilds()
            batch = Batch(running.start(builds, say), count, running, idle, hire)
            stack.callback(batch.close)
            yield batch

    @contextmanager
    def browser_with_window(self, engine: Engine) -> Iterator["Browser"]:
        """For a person to use, until the block ends."""
        with closing(LocalWorker(headed=True)) as worker:
            browser = worker.browser(engine)
            if browser.version and not browser.sandboxed:
                _warn_of_no_sandbox()
            yield browser

    def _kind(self, processes: bool) -> type[LocalWorker | WorkerProcess]:
        return WorkerProcess if processes and self._jobs > 1 else LocalWorker


class Batch:
    """The replays of one job."""

    def __init__(
        self,
        builds: list["Started"],
        count: int,
        running: "RunningBuilds",
        idle: list[Worker],
        hire: Callable[[Engine], Worker],
    ) -> None:
        self.builds = builds
        self.count = count
        """How many replays run at once."""
        self._running, self._idle, self._hire = running, idle, hire
        self._busy: list[Worker] = []
        self._threads = ThreadPoolExecutor(count, thread_name_prefix="trace-replay")
        self._lock = threading.Lock()
        self._closed = False
        self._dates = Dates() if any(one.served is None for one in builds) else None

    def browser_identity(self, engine: Engine) -> str | None:
        """Ask before the first replay. None if the browsers are out of this process's sight."""
        if not self._idle:
            self._idle.append(self._hire(engine))
        if not isinstance(worker := self._idle[-1], LocalWorker):
            return None
        with suppress(BrowserGoneError):
            browser = worker.browser(engine)
            return f"{browser.path} {browser.version} {browser.controls_frames}"
        return None

    def submit(self, work: Callable[..., T], /, *arguments: Any) -> Future[T]:
        """Call `work` when a browser is free. It makes its replays one after another, with `play` or `conclude`."""
        return self._threads.submit(work, *arguments)

    def play(self, replay: "Replay") -> "Outcome":
        return self.conclude(replay, _whole)

    def conclude(self, replay: "Replay", conclude: Callable[["Outcome"], T]) -> T:
        """What `conclude`, which must pickle, makes of the outcome. After a crash, a fresh browser tries once more."""
        compared = None if replay.policy else repr(replay.scenario)
        today = self._dates.of(compared, datetime.now(UTC)) if self._dates else None
        options = replace(replay.options, today=today, live_server=replay.build.served is None)
        replay = replace(replay, options=options)
        attempt, answer = partial(self._attempt, replay, conclude), None
        with suppress(BrowserGoneError):
            answer = attempt(fresh=False)
        # What killed one browser, such as a lack of memory, may have killed the idle ones too.
        value: T = (answer if answer and not answer.crashed else attempt(fresh=True)).value
        return value

    def close(self) -> None:
        """Drop the work that is waiting, and abort the work that is running."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
            busy = self._busy.copy()
        _close_all(busy)
        self._threads.shutdown()

    def _attempt(self, replay: "Replay", conclude: Conclude, *, fresh: bool) -> Answer:
        with self._running.turn(replay.build, stopped=lambda: self._closed):
            with self._lock:
                if self._closed:
                    raise CancelledError
                if fresh and self._idle and len(self._idle) + len(self._busy) >= self.count:
                    self._idle.pop(0).close()
                worker = self._idle.pop() if self._idle and not fresh else self._hire(replay.scenario.context.browser)
                self._busy.append(worker)
            answer = None
            try:
                answer = worker.play(replay, conclude)
            finally:
                with self._lock:
                    self._busy.remove(worker)
                    if reusable := answer and not (answer.crashed or self._closed):
                        self._idle.append(worker)
                if not reusable:
                    worker.close()
        if not answer.sandboxed:
            with self._lock:
                _warn_of_no_sandbox()
        return answer


@cache
def _warn_of_no_sandbox() -> None:
    """Once. Unless the caller has set up logging, it goes to stderr."""
    logging.getLogger("trace_ui").warning(
        "Note: the browser runs without its sandbox, which cannot start here. Open only pages that you trust."
    )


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


def _whole(outcome: "Outcome") -> "Outcome":
    return outcome


def _close_all(workers: list[Worker], chosen: Callable[[Worker], bool] = lambda _: True) -> None:
    """Take them out of the list. Each is closed, whatever becomes of the others."""
    with ExitStack() as stack:
        for worker in list(filter(chosen, workers)):
            workers.remove(worker)
            stack.callback(worker.close)
