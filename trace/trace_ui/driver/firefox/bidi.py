"""WebDriver BiDi over its WebSocket, on the caller's thread."""

import json
import select
import socket
import subprocess
import time
from pathlib import Path

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.uri import parse_uri

from trace_ui.driver.transport import CHUNK_BYTES, SEND_LIMIT_S, Transport

_POLL_S = 0.01


class WebSocket(Transport):
    """It connects once Firefox has written its address into the profile."""

    def __init__(self, process: subprocess.Popen[bytes], profile: Path) -> None:
        super().__init__()
        self.process = process
        self._address_file = profile / "WebDriverBiDiServer.json"
        self._socket: socket.socket | None = None
        self._protocol: ClientProtocol | None = None
        self._unsent: list[bytes] = []

    def send(self, message: bytes) -> None:
        self._unsent.append(message)
        self._flush()

    def release(self) -> None:
        if self._socket:
            self._socket.close()

    def _next_chunk(self, timeout_s: float) -> bytes | None:
        if not (self._socket and self._protocol):
            self._connect()
            return None
        if not select.select([self._socket], [], [], timeout_s)[0]:
            return None
        if not (data := self._socket.recv(CHUNK_BYTES)):
            return b""
        if hasattr(socket, "TCP_QUICKACK"):
            # Firefox keeps a short message back until the one before is acknowledged.
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        self._protocol.receive_data(data)
        if self._protocol.handshake_exc:
            return b""
        frames = [one for one in self._protocol.events_received() if isinstance(one, Frame)]
        self._flush()
        texts = (bytes(one.data) + b"\0" * one.fin for one in frames if one.opcode in (Opcode.TEXT, Opcode.CONT))
        return b"".join(texts) or None

    def _connect(self) -> None:
        try:
            address = json.loads(self._address_file.read_bytes())
        except (OSError, ValueError):
            time.sleep(_POLL_S)
            return
        host, port = address["ws_host"], address["ws_port"]
        self._socket = socket.create_connection((host, port), SEND_LIMIT_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = ClientProtocol(parse_uri(f"ws://{host}:{port}/session"), max_size=None)
        self._protocol.send_request(self._protocol.connect())
        self._flush()

    def _flush(self) -> None:
        if not (self._socket and self._protocol):
            return
        while self._unsent and self._protocol.state is State.OPEN:
            self._protocol.send_text(self._unsent.pop(0))
        self._socket.sendall(b"".join(self._protocol.data_to_send()))
