"""Ends a browser and deletes its folder once the process that started it is gone, even after `kill -9`.

One starts beside every browser, so run as a program it loads next to nothing until it is needed.
"""

import os
import sys


class Watchdog:
    def __init__(self, folder: os.PathLike[str]) -> None:
        import subprocess

        # The system closes this pipe however Trace dies. The reader is out of reach of a signal to Trace's group.
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, folder],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def watch(self, pid: int) -> None:
        """The browser, which leads its process group. It takes the place of any earlier one."""
        assert self._process.stdin
        self._process.stdin.write(b"%d\n" % pid)

    def dismiss(self) -> None:
        with self._process:
            self._process.kill()


def _clean_up(folder: str, pids: list[str]) -> None:
    import contextlib
    import shutil
    import signal
    import time

    # A browser that still answers ends by itself when its pipes close, which on Windows has to do.
    if pids and sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(int(pids[-1]), signal.SIGKILL)
    # Until it has ended, it may write to the folder or hold files in it.
    for _ in range(100):
        shutil.rmtree(folder, ignore_errors=True)
        time.sleep(0.1)
        if not os.path.exists(folder):  # noqa: PTH110
            return


if __name__ == "__main__":
    _clean_up(sys.argv[1], sys.stdin.read().split())
