"""What the real server said during a replay, for a HAR file or for later replays."""

from trace_ui.driver.protocol import Driver
from trace_ui.driver.requests import Request
from trace_ui.replay.network.answers import READS
from trace_ui.replay.network.connections import Connection
from trace_ui.replay.network.recorded import Entry, entries_of
from trace_ui.replay.network.routing import Gate
from trace_ui.replay.network.traffic import Traffic, Transfer
from trace_ui.replay.secrets.finding import Secrets

_CHANGED_BY_WRITES = ("Document", "Fetch", "XHR")
# Longer than any session.
_NEVER_MS = 4_000_000


class ServerLog:
    def __init__(self, driver: Driver, traffic: Traffic, gate: Gate, now_s: float, secrets: Secrets) -> None:
        self._driver = driver
        self._traffic = traffic
        self._gate = gate
        self._now_s = now_s
        self._secrets = secrets
        self._bodies: dict[Request, bytes] = {}
        driver.keep_bodies()
        traffic.on_finish.append(self._finished)

    def for_har(self) -> list[Entry]:
        """The credentials in them become known, so that they can be taken out."""
        connections = [
            one for one in self._traffic.connections.logged or () if self._gate.belongs_in_har(one.url, "Fetch")
        ]
        entries = [self._socket_entry(one) for one in connections if one.is_socket]
        streams = [one for one in connections if not one.is_socket]
        for one in self._traffic.log:
            request = one.request
            # The clock waits for a worker's start, and not for its script.
            if request.maker == "browser" and request.kind == "Script":
                self._finished(one)
            if (request in self._bodies or one.left_open) and self._gate.belongs_in_har(request.url, request.kind):
                entries += self._entries([request])
                self._add_times(entries[-1], one, streams)
        for entry in entries:
            self._note_messages(entry)
            self._secrets.add_exchange(entry.url, entry.sent, entry.body.decode(errors="replace"))
            for name, value in entry.headers:
                if name.lower() == "location":
                    self._secrets.add_request(value)
                self._secrets.add_header(name, value)
        return entries

    def for_replays(self) -> tuple[Entry, ...]:
        """The writes, and the pages and data too: the server no longer has what it had before those writes."""
        writes = [one.request for one in self._traffic.log if _reached_server(one) and one.request.method not in READS]
        reads = {request for request, body in self._bodies.items() if body and request.kind in _CHANGED_BY_WRITES}
        wanted = {*writes, *reads} if writes else set()
        return tuple(self._entries([one.request for one in self._traffic.log if one.request in wanted]))

    def _socket_entry(self, socket: Connection) -> Entry:
        protocol = next((one.signal.text or "" for one in socket.log if one.signal.kind == "open"), None)
        return Entry(
            method="GET",
            url=socket.url,
            sent=None,
            sent_s=self._now_s + round(socket.start_ms) / 1000,
            status=0 if protocol is None else 101,
            headers=[("Sec-WebSocket-Protocol", protocol)] if protocol else [],
            log=socket.log,
        )

    def _add_times(self, entry: Entry, transfer: Transfer, streams: list[Connection]) -> None:
        request, landed_ms = transfer.request, transfer.landed_ms or 0
        if stream := next((one for one in streams if one.url == entry.url and one.start_ms == landed_ms), None):
            streams.remove(stream)
            entry.log, entry.body = stream.log, b""
        elif transfer.left_open:
            entry.wait_ms = landed_ms - transfer.start_ms if request in self._bodies else _NEVER_MS

    def _note_messages(self, entry: Entry) -> None:
        """The credentials in them become known."""
        messages = [(sent, signal.content.decode(errors="replace")) for _, sent, signal in entry.log or ()]
        if not entry.is_socket:
            messages = [(False, line) for line in "".join(text for sent, text in messages if not sent).splitlines()]
        for sent, text in messages:
            # Protocols put a number or a field's name ahead of their JSON.
            fields = text[min((at for at in map(text.find, "{[") if at >= 0), default=0) :]
            self._secrets.add_exchange(entry.url, fields if sent else None, "" if sent else fields)

    def _finished(self, transfer: Transfer) -> None:
        request = transfer.request
        wanted = request.kind in _CHANGED_BY_WRITES or self._gate.belongs_in_har(request.url, request.kind)
        if wanted and _reached_server(transfer):
            self._bodies[request] = self._driver.body(request)

    def _entries(self, requests: list[Request]) -> list[Entry]:
        return [entry for one in requests for entry in entries_of(one, self._bodies.get(one, b""), self._now_s)]


def _reached_server(transfer: Transfer) -> bool:
    return transfer.request.url.startswith("http") and not transfer.route.answer
