"""The client of this process's own remote inspector, which carries the Web Inspector's protocol to a page."""

import contextlib
import json
import os
import socket
import struct

from gi.repository import GLib


class Inspector:
    def __init__(self, port, tell):
        self._tell = tell
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._unread, self._unsent = bytearray(), b""
        self._known = set()
        self._page = self._target = self._on_attached = None
        GLib.io_add_watch(self._socket, GLib.PRIORITY_DEFAULT, GLib.IO_IN, self._read)
        self._write("SetupInspectorClient", "(ay)", (b"\0",))

    def attach(self, then):
        """To the next page that appears."""
        self._on_attached = then

    def detach(self):
        if self._page:
            self._write("FrontendDidClose", "(tt)", self._page)
        self._page = self._target = self._on_attached = None

    def send(self, call, worker):
        """A worker is known by its id, after those of the workers that it is in."""
        for one in reversed((worker or "").split()):
            call = _wrapped("Worker.sendMessageToWorker", call, workerId=one)
        if self._target:
            call = _wrapped("Target.sendMessageToTarget", call, targetId=self._target)
            self._write("SendMessageToBackend", "(tts)", (*self._page, json.dumps(call)))

    def _write(self, name, types, values):
        body = name.encode() + b"\0" + GLib.Variant(types, values).get_data_as_bytes().get_data()
        # WebKit reads the other end on this thread, so a long message must not wait for room.
        rest = struct.pack(">IB", len(body), 1) + body
        self._unsent += rest
        if len(self._unsent) == len(rest) and self._flush():
            GLib.io_add_watch(self._socket, GLib.PRIORITY_DEFAULT, GLib.IO_OUT, self._flush)

    def _flush(self, *_):
        with contextlib.suppress(BlockingIOError):
            self._unsent = self._unsent[self._socket.send(self._unsent, socket.MSG_DONTWAIT) :]
        return bool(self._unsent)

    def _read(self, *_):
        self._unread += self._socket.recv(1 << 20)
        while len(self._unread) >= 5 and len(self._unread) >= (end := 5 + int.from_bytes(self._unread[:4], "big")):
            name, _, body = bytes(self._unread[5:end]).partition(b"\0")
            del self._unread[:end]
            if name == b"SetTargetList":
                kind = GLib.VariantType("(ta(tsssb))")
                self._listed(*GLib.Variant.new_from_bytes(kind, GLib.Bytes(body), False).unpack())
            elif name == b"SendMessageToFrontend" and struct.unpack_from("=QQ", body) == self._page:
                self._heard(json.loads(body[16:-1]))
        return True

    def _listed(self, connection, targets):
        for page in [(connection, number) for number, kind, *_ in targets if kind == "WebPage"]:
            if page not in self._known and self._on_attached and not self._page:
                if not self._known:
                    self._seal()
                self._page = page
                self._write("Setup", "(tt)", page)
            self._known.add(page)

    def _seal(self):
        """Stop listening, so that nobody else can connect. And no short message is to wait for the next."""
        for name in os.listdir("/proc/self/fd"):  # noqa: PTH208
            with contextlib.suppress(OSError), socket.fromfd(int(name), socket.AF_INET, socket.SOCK_STREAM) as one:
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if one.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                    # WebKit goes on watching the descriptor, which from here on is one that nothing reaches.
                    os.dup2(os.eventfd(0), int(name), inheritable=False)
                    one.shutdown(socket.SHUT_RDWR)

    def _heard(self, message, worker=""):
        method, params = message.get("method"), message.get("params")
        if method == "Target.targetCreated" and self._on_attached:
            self._target, then, self._on_attached = params["targetInfo"]["targetId"], self._on_attached, None
            then()
        elif method in ("Target.dispatchMessageFromTarget", "Worker.dispatchMessageFromWorker"):
            self._heard(json.loads(params["message"]), f"{worker} {params.get('workerId', '')}".strip())
        elif message.get("id") != 0:
            self._tell({**message, "sessionId": worker})


def _wrapped(method, call, **address):
    return {"id": 0, "method": method, "params": {**address, "message": json.dumps(call)}}
