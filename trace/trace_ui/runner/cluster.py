"""Replays on Dask distributed, which hands those of a worker that dies to another."""

import pickle
import threading
import time
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self, cast

from trace_ui.errors import TraceError
from trace_ui.explore.saving import files_of
from trace_ui.recording import store
from trace_ui.runner import cluster_worker
from trace_ui.runner.cluster_files import Packed, pack_files, pack_folder
from trace_ui.runner.replay import Replay
from trace_ui.runner.worker import Answer, Conclude, lost
from trace_ui.runner.worker_process import sendable, variables_of
from trace_ui.scenario.browsers import Engine
from trace_ui.version import VERSION

_CONNECT_LIMIT_S = 10
# Long enough for a worker to be restarted.
_NO_WORKER_LIMIT_S = 30
_MAX_AT_ONCE = 512


class Cluster:
    """A connection for one batch."""

    def __init__(self, address: str) -> None:
        if not find_spec("distributed"):
            raise TraceError("--cluster needs Dask. Install it with: pip install 'trace-ui[cluster]'")
        if not address.strip():
            raise TraceError("--cluster needs the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786.")
        self.count = 0
        """The threads of the workers that were there at the start."""
        self._address = address
        self._batch = f"trace-{uuid.uuid4().hex}"
        self._shipping = threading.Lock()
        self._shipped: dict[object, Any] = {}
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
        self.count = min(threads, _MAX_AT_ONCE)
        return self

    def __exit__(self, *_: object) -> None:
        # Workers that don't hear this clean up by themselves, later.
        with suppress(Exception):
            if self._client.status == "running":
                self._client.run(
                    cluster_worker.release, self._batch, on_error="ignore", callback_timeout=_CONNECT_LIMIT_S
                )
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_LIMIT_S)

    def worker(self, _first: Engine) -> "_ClusterWorker":
        return _ClusterWorker(self)

    def play(self, replay: Replay, conclude: Conclude, stopped: threading.Event) -> Answer:
        options, served = replay.options, replay.build.served
        site = self._ship(pack_folder, served) if served else {}
        files = self._ship(pack_files, options.scenario_folder, (*files_of(replay.scenario), *options.uploads))
        work = pickle.dumps((sendable(replay), conclude, variables_of(replay)))
        try:
            with self._idlest_worker() as worker:
                task = self._client.submit(
                    cluster_worker.play,
                    *(self._batch, VERSION, work, site, files),
                    key=f"replay-{uuid.uuid4().hex}",
                    workers=[worker],
                    allow_other_workers=True,
                )
                returned = pickle.loads(self._result(task, stopped))
        except self._dask.KilledWorker:
            return lost(replay, conclude, "Every worker that took this replay died.")
        except ImportError as error:
            raise TraceError(
                f"A worker cannot load Trace ({error}). Install trace-ui[cluster] on every one."
            ) from error
        except (OSError, CancelledError, self._dask.client.ClosedClientError) as error:
            raise self._lost() from error
        if isinstance(returned, TraceError):
            raise returned
        answer, frames, har = returned
        if options.frames_folder:
            for name, content in frames.items():
                store.put(options.frames_folder, content, "".join(Path(name).suffixes))
        if options.record_har and har:
            options.record_har.parent.mkdir(parents=True, exist_ok=True)
            options.record_har.write_bytes(har)
        return cast(Answer, answer)

    def _ship(self, pack: Callable[..., Packed], *what: object) -> Any:
        """Once, as a task rather than scattered data, so that it can be handed out again when a worker is lost."""
        with self._shipping, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if what not in self._shipped:
                self._watch()
                key = f"{self._batch}-files-{len(self._shipped)}"
                self._shipped[what] = self._client.submit(pickle.loads, pickle.dumps(pack(*what)), key=key)
            return self._shipped[what]

    @contextmanager
    def _idlest_worker(self) -> Iterator[str]:
        """Left to itself, Dask may give every task to the one worker that already has the files."""
        with self._asking:
            worker = min(self._worker_threads, key=lambda one: self._worker_tasks[one] / self._worker_threads[one])
            self._worker_tasks[worker] += 1
        try:
            yield worker
        finally:
            with self._asking:
                self._worker_tasks[worker] -= 1

    def _result(self, task: Any, stopped: threading.Event) -> bytes:
        done = threading.Event()
        task.add_done_callback(lambda _: done.set())
        while True:
            if stopped.is_set():
                task.cancel()
                raise TraceError("The run was stopped.")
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


class _ClusterWorker:
    """One place on the cluster, on whichever machine is free."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._stopped = threading.Event()

    def play(self, replay: Replay, conclude: Conclude) -> Answer:
        return self._cluster.play(replay, conclude, self._stopped)

    def close(self) -> None:
        self._stopped.set()
