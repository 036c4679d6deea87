"""Carries messages to and from a browser's process."""

import subprocess
from abc import ABC, abstractmethod
from collections import deque

CHUNK_BYTES = 1 << 16
SEND_LIMIT_S = 30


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
    def _next_chunk(self, timeout_s: float) -> bytes | None:
        """More of the messages, each ended by a zero byte. Empty at their end, and None if nothing came."""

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
