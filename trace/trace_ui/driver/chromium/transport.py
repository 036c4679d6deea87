"""Starts the browser's process and carries DevTools messages to and from it."""

import contextlib
import os
import selectors
import subprocess
import time
from collections import deque
from pathlib import Path
from typing import IO, TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

_START_LIMIT_S = 60


class Transport(Protocol):
    """Raises OSError once the browser is gone."""

    process: subprocess.Popen[bytes]

    def send(self, message: bytes) -> None: ...

    def receive(self, timeout_s: float) -> bytes | None: ...

    def release(self) -> None: ...


class PipeTransport:
    """For Linux and macOS. It opens no port, and the browser exits by itself if Trace is killed."""

    def __init__(self, command: list[str], log: IO[bytes]) -> None:
        # Chromium wants the pipes as descriptors 3 and 4, which subprocess can't arrange safely among threads.
        self.process = subprocess.Popen(
            ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command, "--remote-debugging-pipe"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._output, selectors.EVENT_READ)
        self._partial: list[bytes] = []
        self._whole: deque[bytes] = deque()

    def send(self, message: bytes) -> None:
        self._input.write(message + b"\0")
        self._input.flush()

    def receive(self, timeout_s: float) -> bytes | None:
        while not self._whole:
            if not self._selector.select(timeout_s):
                return None
            chunk = os.read(self._output.fileno(), 1 << 16)
            if not chunk:
                raise BrokenPipeError
            *ends, rest = chunk.split(b"\0")
            for end in ends:
                self._whole.append(b"".join([*self._partial, end]))
                self._partial.clear()
            self._partial.append(rest)
        return self._whole.popleft()

    def release(self) -> None:
        for stream in (self._selector, self._input, self._output):
            with contextlib.suppress(OSError):
                stream.close()


class SocketTransport:
    """For every system: a WebSocket to a loopback port that the browser chooses."""

    def __init__(self, command: list[str], log: IO[bytes], profile: Path) -> None:
        self.process = subprocess.Popen(
            [*command, "--remote-debugging-port=0"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        self._address_file = profile / "DevToolsActivePort"
        self._socket: ClientConnection | None = None
        self._exit = contextlib.ExitStack()

    def send(self, message: bytes) -> None:
        from websockets import WebSocketException

        try:
            self._connected().send(message, text=True)
        except WebSocketException as error:
            raise BrokenPipeError from error

    def receive(self, timeout_s: float) -> bytes | None:
        from websockets import WebSocketException

        try:
            return self._connected().recv(timeout_s, decode=False)
        except TimeoutError:
            return None
        except WebSocketException as error:
            raise BrokenPipeError from error

    def release(self) -> None:
        self._exit.close()

    def _connected(self) -> "ClientConnection":
        from websockets.sync.client import connect

        deadline = time.monotonic() + _START_LIMIT_S
        while self._socket is None:
            address = self._address_file.read_text("ascii").split() if self._address_file.exists() else []
            if len(address) == 2:
                url = f"ws://127.0.0.1:{address[0]}{address[1]}"
                opening = connect(url, proxy=None, compression=None, max_size=None, ping_interval=None)
                self._socket = self._exit.enter_context(opening)
            elif self.process.poll() is not None or time.monotonic() > deadline:
                raise BrokenPipeError
            else:
                time.sleep(0.01)
        return self._socket
