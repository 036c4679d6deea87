"""A command's processes, and their end. Run as a program, it ends them once the Trace that started it is gone."""

import os
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

_MARK = "TRACE_COMMAND_ID"
_GRACE_S = 2


class Family:
    """A shell and all that stems from it. A process whose parent has gone is known by its session, which holds its
    process group, or else by a mark in its environment. Windows has no sessions, and macOS may hide an environment."""

    def __init__(self, mark: str, shell_pid: int | None) -> None:
        self._mark = mark
        self._session = shell_pid
        self._shell: psutil.Process | None = None
        with suppress(psutil.Error):
            self._shell = psutil.Process(shell_pid) if shell_pid else None

    def living(self) -> set[psutil.Process]:
        roots = {self._shell} if self._shell and self._shell.is_running() else set()
        if self._session and not roots and psutil.pid_exists(self._session):
            # The session has ended, and its number is a stranger's now.
            self._session = None
        began = psutil.Process().create_time()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.create_time() >= began and self._is_member(process):
                    roots.add(process)
        family = set(roots)
        for root in roots:
            with suppress(psutil.Error):
                family.update(root.children(recursive=True))
        return set(filter(_is_alive, family))

    def _is_member(self, process: psutil.Process) -> bool:
        if sys.platform != "win32" and os.getsid(process.pid) == self._session:
            return True
        return process.environ().get(_MARK) == self._mark

    def end(self) -> None:
        family: set[psutil.Process] = set()
        for signal in (psutil.Process.terminate, psutil.Process.kill):
            family |= self.living()
            for process in family:
                with suppress(psutil.Error):
                    signal(process)
            deadline = time.monotonic() + _GRACE_S
            while (family := set(filter(_is_alive, family))) and time.monotonic() < deadline:
                time.sleep(0.01)


@contextmanager
def run_shell(
    line: str, folder: Path, environment: dict[str, str], log: IO[bytes]
) -> Iterator[tuple[subprocess.Popen[bytes], Family]]:
    """Nothing that the line starts outlives the block, or Trace."""
    mark = uuid.uuid4().hex
    with (
        _watchdog(mark) as watchdog,
        subprocess.Popen(
            line,
            shell=True,
            cwd=folder,
            env={**environment, _MARK: mark},
            # Some development servers quit when their input ends, so it stays open.
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as shell,
    ):
        family = Family(mark, shell.pid)
        try:
            watchdog.write(b"%d\n" % shell.pid)
            yield shell, family
        finally:
            # On a thread of its own, since Ctrl-C only breaks into the main one.
            with ThreadPoolExecutor(1) as uninterrupted:
                uninterrupted.submit(family.end).result()


@contextmanager
def _watchdog(mark: str) -> Iterator[IO[bytes]]:
    """The system closes this pipe however Trace dies. The reader is out of reach of a signal to Trace's group."""
    with subprocess.Popen(
        [sys.executable, "-P", __file__, mark],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        assert process.stdin
        try:
            yield process.stdin
        finally:
            process.kill()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


if __name__ == "__main__":
    watched = Family(sys.argv[1], int(sys.stdin.readline() or 0) or None)
    sys.stdin.read()
    watched.end()
