"""Starts the browser's process and carries its messages over pipes.

No port is open, and the browser exits by itself when the pipes close: so also if Trace is killed.
"""

import contextlib
import os
import queue
import selectors
import subprocess
import sys
import threading
from typing import IO

from trace_ui.driver.transport import CHUNK_BYTES, SEND_LIMIT_S, Transport


class Pipes(Transport):
    def __init__(self, command: list[str], log: IO[bytes], *, threaded: bool) -> None:
        """Windows can't wait on a pipe with a time limit, so there a thread reads. That costs a little on each call."""
        super().__init__()
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        self._output, self._input = os.fdopen(our_output, "wb", buffering=0), os.fdopen(our_input, "rb", buffering=0)
        try:
            self.process = _start(command, their_input, their_output, log)
        finally:
            os.close(their_input)
            os.close(their_output)
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._selector = None if threaded else selectors.DefaultSelector()
        if self._selector:
            self._selector.register(self._input, selectors.EVENT_READ)
            os.set_blocking(our_output, False)
        else:
            threading.Thread(target=self._read_on, daemon=True).start()

    def send(self, message: bytes) -> None:
        rest = memoryview(message + b"\0")
        while rest := rest[self._output.write(rest) or 0 :]:
            # The pipe is full. A browser that is frozen would never empty it.
            if self._selector:
                with selectors.DefaultSelector() as room:
                    room.register(self._output, selectors.EVENT_WRITE)
                    if not room.select(SEND_LIMIT_S):
                        raise TimeoutError

    def release(self) -> None:
        for stream in (self._selector, self._output, self._input):
            with contextlib.suppress(OSError):
                if stream:
                    stream.close()

    def _next_chunk(self, timeout_s: float) -> bytes | None:
        if self._selector:
            return self._input.read(CHUNK_BYTES) if self._selector.select(timeout_s) else None
        try:
            return self._chunks.get(timeout=timeout_s)
        except queue.Empty:
            return None

    def _read_on(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            while chunk := self._input.read(CHUNK_BYTES):
                self._chunks.put(chunk)
        self._chunks.put(b"")


def _start(command: list[str], reads: int, writes: int, log: IO[bytes]) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(end) for end in (reads, writes)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    # Chromium wants the pipes as descriptors 3 and 4, which subprocess can't arrange safely among threads.
    shell = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
    return subprocess.Popen([*shell, *command], stdin=reads, stdout=writes, stderr=log, start_new_session=True)
