"""A browser's process and its folder, neither of which outlives the command."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self

from trace_ui.driver.connection import Connection
from trace_ui.driver.protocol import Driver, Json
from trace_ui.driver.transport import Transport
from trace_ui.driver.watchdog import Watchdog
from trace_ui.errors import BrowserGoneError

_CALL_LIMIT_S = 60


class BrowserProcess:
    """What every engine's `Browser` builds on. Its `version` is a cached property, whose first reading connects."""

    def __init__(self, path: Path, setting: str) -> None:
        """`setting` is the variable by which a user chooses another program."""
        self.path, self._setting = path, setting
        self.folder = Path(tempfile.mkdtemp(prefix="trace-browser-"))
        self._watchdog = Watchdog(self.folder)
        self._closing = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._transport.process.pid

    def call(self, method: str, /, **params: object) -> Json:
        call = self.connection.send(method, params)
        if not self.connection.until(lambda: self.connection.answered(call), _CALL_LIMIT_S):
            self.close()
            raise BrowserGoneError(f"The browser ({self.path}) did not answer in {_CALL_LIMIT_S} s.")
        return self.connection.take(call)

    def log(self) -> str:
        """What the browser has printed."""
        return (self.folder / "log").read_text("utf-8", errors="replace").strip()

    def close(self) -> None:
        with self._closing:
            if self._closed:
                return
            self._closed = True
            self._stop()
            shutil.rmtree(self.folder, ignore_errors=True)
            self._watchdog.dismiss()

    def _adopt(self, transport: Transport) -> None:
        """Its process has just started, and leads a process group."""
        self._transport = transport
        self._watchdog.watch(self.pid)
        self.connection = Connection(transport, self._explain_exit)

    @staticmethod
    def _begun(driver: Driver, begin: Callable[[], object]) -> Driver:
        """A driver that fails to begin is closed, since no caller has it yet."""
        try:
            begin()
        except BaseException:
            driver.close()
            raise
        return driver

    def _stop(self) -> None:
        if sys.platform == "win32":
            import psutil

            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(self.pid).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        child.kill()
            self._transport.process.kill()
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._transport.process.wait()
        self._transport.release()

    def _explain_exit(self) -> str:
        if self._closed:
            return "The browser was closed."
        if "version" in self.__dict__:
            return "The browser stopped in the middle of the replay: it crashed or was killed. Run again."
        reason = (self.log().splitlines() or ["it gave no reason"])[-1][-300:]
        return f"The browser {self.path} stopped as it started ({reason}). Set {self._setting} to a working one."
