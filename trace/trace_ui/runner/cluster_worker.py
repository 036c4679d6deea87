"""What runs inside a Dask worker. Each job gets its own servers and browsers, which go when the job does."""

import pickle
import threading
import time
from contextlib import ExitStack
from functools import partial

from trace_ui.errors import TraceError
from trace_ui.runner.cluster_cargo import unpacked
from trace_ui.runner.processes import Processes
from trace_ui.version import VERSION

# A client that was killed says no goodbye.
_IDLE_LIMIT_S = 30
# Dask decides how many tasks run at once, and processes only start as they are needed.
_MAX_PROCESSES = 1024

_lock = threading.Lock()
_depots: dict[str, "_Depot"] = {}


class _Depot:
    def __init__(self, cargo: bytes) -> None:
        self.stack = ExitStack()
        self.stage, environment = self.stack.enter_context(unpacked(cargo))
        self.processes = self.stack.enter_context(Processes(_MAX_PROCESSES, environment=environment))
        self.busy = 0
        self.used_s = time.monotonic()


def do(job: str, version: str, cargo: bytes, work: bytes) -> bytes:
    """The pickled result or TraceError. Dask would log one that was raised, although it is only bad input."""
    if version != VERSION:
        return pickle.dumps(
            TraceError(f"A worker has Trace {VERSION}, and this is {version}. Install the same on all.")
        )
    with _lock:
        if job not in _depots:
            _depots[job] = _Depot(cargo)
            threading.Thread(target=_release_when_idle, args=[job, _depots[job]], daemon=True).start()
        depot = _depots[job]
        depot.busy += 1
    try:
        return pickle.dumps(depot.processes.submit(partial(pickle.loads(work), depot.stage)).result())
    except TraceError as error:
        return pickle.dumps(error)
    finally:
        with _lock:
            depot.busy, depot.used_s = depot.busy - 1, time.monotonic()


def release(job: str) -> None:
    with _lock:
        depot = _depots.pop(job, None)
    if depot:
        depot.stack.close()


def _release_when_idle(job: str, depot: _Depot) -> None:
    while True:
        time.sleep(1)
        with _lock:
            if _depots.get(job) is not depot:
                return
            if not depot.busy and time.monotonic() - depot.used_s > _IDLE_LIMIT_S:
                del _depots[job]
                break
    depot.stack.close()
