"""What the real server said during a replay, for a HAR file or for later replays."""

from trace_ui.driver.protocol import Driver
from trace_ui.driver.requests import Request
from trace_ui.replay.network.answers import READS
from trace_ui.replay.network.recorded import Entry, entries_of
from trace_ui.replay.network.routing import Gate
from trace_ui.replay.network.traffic import Traffic, Transfer
from trace_ui.replay.secrets.finding import Secrets

_CHANGED_BY_WRITES = ("Document", "Fetch", "XHR")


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
        requests = [request for request in self._bodies if self._gate.belongs_in_har(request.url, request.kind)]
        entries = self._entries(requests)
        for entry in entries:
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

    def _finished(self, transfer: Transfer) -> None:
        request = transfer.request
        wanted = request.kind in _CHANGED_BY_WRITES or self._gate.belongs_in_har(request.url, request.kind)
        if wanted and _reached_server(transfer):
            self._bodies[request] = self._driver.body(request)

    def _entries(self, requests: list[Request]) -> list[Entry]:
        return [entry for one in requests for entry in entries_of(one, self._bodies.get(one, b""), self._now_s)]


def _reached_server(transfer: Transfer) -> bool:
    return transfer.request.url.startswith("http") and not transfer.route.answer
