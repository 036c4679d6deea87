"""Runs the units of work on Dask distributed. It retries those of a worker that dies."""

import pickle
import threading
import time
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from trace_ui.builds.start import Started
from trace_ui.commands.assess import Replayed
from trace_ui.driver.chromium.browser import Browser
from trace_ui.errors import BrowserGoneError, TraceError
from trace_ui.report.progress import Progress
from trace_ui.runner import cluster_worker, trials
from trace_ui.runner.cluster_cargo import pack
from trace_ui.scenario.load import Loaded
from trace_ui.version import VERSION

T = TypeVar("T")

_CONNECT_LIMIT_S = 10
# Long enough for a worker to be restarted.
_NO_WORKER_LIMIT_S = 30
_MAX_WAITING = 1024
_SCENARIOS_AHEAD_PER_WORKER = 2


class Cluster:
    def __init__(self, address: str) -> None:
        if not find_spec("distributed"):
            raise TraceError("--cluster needs Dask. Install it with: pip install 'trace-ui[cluster]'")
        if not address.strip():
            raise TraceError("--cluster needs the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786.")
        self.count = 0
        """The threads of the workers that were there at the start."""
        self._address = address
        self._job = f"trace-{uuid.uuid4().hex}"
        self._closed = threading.Event()
        self._threads = ThreadPoolExecutor(_MAX_WAITING, thread_name_prefix="trace-cluster")
        self._asking = threading.Lock()
        self._asked_s = self._manned_s = time.monotonic()
        self._worker_threads: dict[str, int] = {}
        self._worker_tasks: Counter[str] = Counter()

    def __enter__(self) -> Self:
        import distributed

        self._dask: Any = distributed
        try:
            self._client = self._dask.Client(self._address, timeout=_CONNECT_LIMIT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise TraceError(
                f"No Dask scheduler answered at {self._address} ({error}). Start one with `dask scheduler`."
            ) from error
        try:
            while not (threads := self._threads_of_workers()):
                time.sleep(0.2)
        except BaseException:
            self._client.close()
            raise
        self.count = min(threads, _MAX_WAITING // 3)
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        # Workers that don't hear this clean up by themselves, later.
        with suppress(Exception):
            if self._client.status == "running":
                self._client.run(
                    cluster_worker.release, self._job, on_error="ignore", callback_timeout=_CONNECT_LIMIT_S
                )
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_LIMIT_S)

    def ship(self, builds: Sequence[Started], scenarios: Sequence[Loaded]) -> None:
        """As a task rather than scattered data, so that the scheduler can hand it out again when a worker is lost."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._cargo = self._client.submit(bytes, pack(builds, scenarios), key=f"{self._job}-cargo")

    def submit(self, work: Callable[[trials.Stage, Browser], T]) -> Future[T]:
        return self._threads.submit(self._call, work)

    def replays(
        self,
        scenarios: Sequence[Loaded],
        builds: Sequence[Started],
        frames_folder: Path | None,
        har_path: Callable[[Loaded], Path] | None,
        progress: Progress,
    ) -> Iterator[list[Future[Replayed]]]:
        """For `trace run`: for each scenario in turn, its replay on each build."""

        def replay(loaded: Loaded, side: int, har: Path | None) -> Replayed:
            setting = trials.Setting(str(loaded.folder))
            with progress.replaying(loaded.scenario.name, len(loaded.scenario.actions)):
                filmed = self._call(
                    partial(trials.film, setting, loaded.scenario, side, bool(frames_folder), bool(har))
                )
            if har and filmed.har:
                har.parent.mkdir(parents=True, exist_ok=True)
                har.write_bytes(filmed.har)
            return Replayed(builds[side].build.label, filmed.developed(frames_folder), filmed.error)

        self.ship(builds, scenarios)
        ahead: deque[list[Future[Replayed]]] = deque()
        for loaded in scenarios:
            har = har_path(loaded) if har_path else None
            ahead.append([self._threads.submit(replay, loaded, side, har) for side in range(len(builds))])
            if len(ahead) > _SCENARIOS_AHEAD_PER_WORKER * self.count:
                yield ahead.popleft()
        while ahead:
            yield ahead.popleft()

    def _call(self, work: Callable[[trials.Stage, Browser], T]) -> T:
        try:
            with self._idlest_worker() as worker:
                task = self._client.submit(
                    cluster_worker.do,
                    *(self._job, VERSION, self._cargo, pickle.dumps(work)),
                    key=f"replay-{uuid.uuid4().hex}",
                    workers=[worker],
                    allow_other_workers=True,
                )
                outcome = pickle.loads(self._result(task))
        except self._dask.KilledWorker as error:
            raise BrowserGoneError("Every worker that took this replay died.") from error
        except ImportError as error:
            raise TraceError(
                f"A worker cannot load Trace ({error}). Install trace-ui[cluster] on every one."
            ) from error
        except (OSError, CancelledError, self._dask.client.ClosedClientError) as error:
            raise self._lost() from error
        if isinstance(outcome, TraceError):
            raise outcome
        return cast(T, outcome)

    @contextmanager
    def _idlest_worker(self) -> Iterator[str]:
        """Left to itself, Dask may give every task to the one worker that already has the cargo."""
        with self._asking:
            worker = min(self._worker_threads, key=lambda one: self._worker_tasks[one] / self._worker_threads[one])
            self._worker_tasks[worker] += 1
        try:
            yield worker
        finally:
            with self._asking:
                self._worker_tasks[worker] -= 1

    def _result(self, task: Any) -> bytes:
        done = threading.Event()
        task.add_done_callback(lambda _: done.set())
        while True:
            if self._closed.is_set():
                task.cancel()
                raise BrowserGoneError("The run was stopped.")
            self._watch()
            if done.wait(0.2):
                return cast(bytes, task.result())

    def _watch(self) -> None:
        """Dask itself would wait for ever for a worker."""
        with self._asking:
            if time.monotonic() - self._asked_s > 2:
                self._threads_of_workers()
                self._asked_s = time.monotonic()

    def _threads_of_workers(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        threads: dict[str, int] = self._client.nthreads()
        if threads:
            self._worker_threads, self._manned_s = threads, time.monotonic()
        elif time.monotonic() - self._manned_s > _NO_WORKER_LIMIT_S:
            raise TraceError(
                f"The cluster has had no worker for {_NO_WORKER_LIMIT_S} s. Start one with: dask worker {self._address}"
            )
        return sum(threads.values())

    def _lost(self) -> TraceError:
        return TraceError(f"The connection to the Dask scheduler at {self._address} was lost. Check it, and run again.")
