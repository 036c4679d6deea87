"""What a command costs, with every process that it starts. Linux only."""

import ctypes
import os
import resource
import select
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_EVERY_S = 0.4


class FailedError(Exception):
    """The command did not do its job, so its time says nothing."""


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Of all its processes together, with shared pages counted once."""


def measure(command: Sequence[object], environment: Mapping[str, str], good_codes: Sequence[int] = (0, 1)) -> Usage:
    # A killed browser leaves orphans. Only by inheriting them does this process learn their CPU time.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    servers = set(psutil.Process().children(recursive=True))
    cpu_before_s, began_s, peak_mb = _children_cpu_s(), time.perf_counter(), 0.0
    with (
        TemporaryFile() as log,
        subprocess.Popen(list(map(str, command)), env={**os.environ, **environment}, stdout=log, stderr=log) as process,
    ):
        ended = os.pidfd_open(process.pid)
        while not _readable(ended):
            peak_mb = max(peak_mb, _memory_mb(psutil.Process(process.pid)))
        wall_s = time.perf_counter() - began_s
        os.close(ended)
        if process.wait() not in good_codes:
            log.seek(0)
            raise FailedError(log.read().decode(errors="replace").strip().rpartition("\n")[2])
    psutil.wait_procs([one for one in psutil.Process().children() if one not in servers], timeout=5)
    return Usage(wall_s, _children_cpu_s() - cpu_before_s, peak_mb)


def _readable(descriptor: int) -> bool:
    return bool(select.select([descriptor], [], [], _SAMPLE_EVERY_S)[0])


def _children_cpu_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _memory_mb(root: psutil.Process) -> float:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6
