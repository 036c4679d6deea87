"""Carries messages to and from a browser's process, each ended by a zero byte."""

import hmac
import secrets
import select
import socket
import subprocess
from abc import ABC, abstractmethod
from collections import deque

CHUNK_BYTES = 1 << 16
SEND_LIMIT_S = 30
_GREETING_LIMIT_S = 5


class Transport(ABC):
    """Raises OSError once the browser is gone."""

    process: subprocess.Popen[bytes]

    def __init__(self) -> None:
        self._partial: list[bytes] = []
        self._whole: deque[bytes] = deque()

    @abstractmethod
    def send(self, message: bytes) -> None: ...

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def _next_chunk(self, timeout_s: float) -> bytes | None: ...

    def receive(self, timeout_s: float) -> bytes | None:
        while not self._whole:
            if (chunk := self._next_chunk(timeout_s)) is None:
                return None
            if not chunk:
                raise BrokenPipeError
            *ends, rest = chunk.split(b"\0")
            for end in ends:
                self._whole.append(b"".join([*self._partial, end]))
                self._partial.clear()
            self._partial.append(rest)
        return self._whole.popleft()


class CallBack(Transport):
    """For a browser that takes no pipes. It connects to a port on loopback, which then closes, and says a key first."""

    def __init__(self) -> None:
        super().__init__()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._link: socket.socket | None = None
        self._unsent = b""
        self._key = secrets.token_hex()
        self.environment = {"TRACE_LINK_PORT": str(self._listener.getsockname()[1]), "TRACE_LINK_KEY": self._key}

    def send(self, message: bytes) -> None:
        if self._link:
            self._link.sendall(message + b"\0")
        else:
            self._unsent += message + b"\0"

    def release(self) -> None:
        self._listener.close()
        if self._link:
            self._link.close()

    def _next_chunk(self, timeout_s: float) -> bytes | None:
        if not select.select([self._link or self._listener], [], [], timeout_s)[0]:
            return None
        if self._link:
            return self._link.recv(CHUNK_BYTES)
        self._answer(self._listener.accept()[0])
        return None

    def _answer(self, caller: socket.socket) -> None:
        caller.settimeout(_GREETING_LIMIT_S)
        expected = self._key.encode() + b"\0"
        try:
            said = caller.recv(len(expected))
        except OSError:
            said = b""
        if not hmac.compare_digest(said, expected):
            caller.close()
            return
        self._listener.close()
        caller.settimeout(SEND_LIMIT_S)
        caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        caller.sendall(self._unsent)
        self._link = caller
