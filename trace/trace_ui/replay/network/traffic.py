"""Holds every request until its virtual time, then lands the answers one by one, however long the server takes."""

import math
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass

from trace_ui.driver.chromium.connection import Json, ProtocolError
from trace_ui.driver.chromium.tab import Tab
from trace_ui.replay.network.answers import header, origin_of, preflight_answer
from trace_ui.replay.network.routing import Gate, Route
from trace_ui.replay.secrets.finding import Secrets

_DATA_KINDS = {"Fetch", "XHR", "EventSource"}
_HELD_KINDS = _DATA_KINDS | {"Document", "Stylesheet", "Script", "Image", "Font", "TextTrack"}
# While a page loads, the browser starts requests in this order and only a few at a time, so they must land in it.
_PRIORITIES = ("VeryHigh", "High", "Medium", "Low", "VeryLow")
# Answers fetched ahead of their turn. Each may keep one of the six connections that a host gets.
_FETCH_AHEAD = 4
_START_LIMIT_S = 2
_MAX_ROUNDS = 100
# How long a body of unknown length may stay open before it counts as a stream.
_STREAM_LIMIT_S = 2
_EVENT_STREAM_LIMIT_S = 0.1


@dataclass(eq=False)
class Request:
    id: str
    session: str
    kind: str
    details: Json
    route: Route
    top_level: bool
    held: bool
    start_ms: float = math.nan
    due_ms: float = math.inf
    cause: int = -1
    landed_ms: float | None = None
    pause: Json | None = None
    """The Fetch.requestPaused event at which it waits."""
    started: bool = False
    stalled: bool = False
    response: Json | None = None
    finished: bool = False
    error: str | None = None

    @property
    def url(self) -> str:
        return str(self.details["url"])

    @property
    def place(self) -> str:
        return self.url.partition("?")[0]


class Network:
    def __init__(self, tab: Tab, gate: Gate, headers: dict[str, str], secrets: Secrets, *, hold: bool) -> None:
        self._tab = tab
        self._gate = gate
        self._headers = headers
        self._secrets = secrets
        self._hold = hold
        self._open: dict[str, Request] = {}
        self._early_pauses: dict[str, Json] = {}
        self._fresh: list[Request] = []
        self._streams: set[str] = set()
        self._blocking_xhr_next = False
        self._loading = True
        self._rounds = 0
        self.waiting: list[Request] = []
        """Held until their due time."""
        self.log: list[Request] = []
        self.unheld: list[str] = []
        self.stirred = False
        """Something reached the page outside a landing."""
        self.on_finish: list[Callable[[Request], None]] = []
        """Hear of each request that the clock waited for, while its body can still be read."""
        tab.on("Network.requestWillBeSent", self._requested)
        tab.on("Fetch.requestPaused", self._paused)
        tab.on("Network.responseReceived", self._responded)
        tab.on("Network.responseReceivedExtraInfo", self._note_headers)
        tab.on("Network.loadingFinished", self._ended)
        tab.on("Network.loadingFailed", self._ended)
        tab.on("Network.eventSourceMessageReceived", self._streamed)
        tab.on("Network.webSocketFrameReceived", self._streamed)
        tab.post("Network.enable", maxPostDataSize=1_000_000)
        tab.post("Fetch.enable")

    @property
    def next_due_ms(self) -> float:
        return min((request.due_ms for request in self.waiting), default=math.inf)

    def expect_blocking_xhr(self) -> None:
        """The page will not run again until it has the answer, so that can't be held."""
        self._blocking_xhr_next = True

    def forget_page(self) -> None:
        """The top document was replaced, and the browser reports no end for what it had asked for."""
        for request in list(self._open.values()):
            if not request.top_level:
                self._end(request, "net::ERR_ABORTED")

    def admit(self, now_ms: float, cause: int, frame_end_ms: Callable[[float], float], *, loading: bool) -> bool:
        """Give the requests made since the last call their due time. True if any was answered meanwhile."""
        fresh, self._fresh = self._fresh, []
        self._loading = loading
        # A page that asks for one asset after another for ever must not stop the clock with them.
        instant = loading and self._rounds < _MAX_ROUNDS
        for request in fresh:
            request.start_ms, request.cause = now_ms, cause
            if request.route.delay_ms:
                request.due_ms = now_ms + request.route.delay_ms
            else:
                request.due_ms = now_ms if instant and request.kind not in _DATA_KINDS else frame_end_ms(now_ms)
        self.waiting += [request for request in fresh if request.held and not request.finished]
        passed = [request for request in fresh if not request.held or request.finished]
        for request in passed:
            request.landed_ms = now_ms
            if request.kind in _HELD_KINDS or request.session != self._tab.session:
                self._finish(request)
        return bool(passed)

    def land(self, now_ms: float, next_frame_ms: float, settle: Callable[[], None]) -> None:
        """Let through what is due. `settle` lets the page take each answer in before the next comes."""
        self._rounds = 0
        while due := sorted((request for request in self.waiting if request.due_ms <= now_ms), key=_landing_order):
            self._rounds += 1
            for index, request in enumerate(due):
                if request.finished:
                    continue
                self._fetch_ahead(due[index : index + 1 + _FETCH_AHEAD])
                if self._land_one(request, now_ms):
                    settle()
                else:
                    request.due_ms = next_frame_ms

    def body(self, request: Request) -> bytes:
        try:
            content = self._tab.call("Network.getResponseBody", request.session, requestId=request.id)
        except ProtocolError:
            return b""
        return b64decode(content["body"]) if content["base64Encoded"] else str(content["body"]).encode()

    def _land_one(self, request: Request, now_ms: float) -> bool:
        """False if the browser has yet to start the request, because it lets others go first."""
        queued = self._loading and len(self.waiting) > 1
        limit_s = 0.02 if request.stalled else _START_LIMIT_S if queued else self._tab.patience_s
        if not self._tab.until(lambda: request.pause or request.started or request.finished, limit_s):
            request.stalled = True
            return False
        if request in self.waiting:
            self.waiting.remove(request)
        request.landed_ms, request.held = now_ms, False
        self._resume(request)
        self._finish(request)
        return True

    def _fetch_ahead(self, queue: list[Request]) -> None:
        """Overlap the server's work for assets. Data requests may change its state, so they reach it in order."""
        for index, request in enumerate(queue[1:], 1):
            repeated = any(other.url == request.url for other in queue[:index])
            if request.pause and not (
                request.started or repeated or request.route.answer or request.kind in _DATA_KINDS
            ):
                self._resume(request, hold_response=True)

    def _finish(self, request: Request) -> None:
        """Wait for the whole answer, unless it proves to be a stream."""
        if request.place in self._streams and request.kind in _DATA_KINDS:
            self._tab.until(lambda: request.finished, _EVENT_STREAM_LIMIT_S)
            return
        patience_s = self._tab.patience_s
        if not self._tab.until(lambda: request.response or request.finished, patience_s):
            self._give_up(request, f"a request to {request.place} that had no answer in {patience_s:g} s")
        elif not self._tab.until(lambda: request.finished, self._body_limit_s(request)):
            self._give_up(request, f"a stream from {request.place}")
        else:
            for listener in self.on_finish:
                listener(request)

    def _body_limit_s(self, request: Request) -> float:
        response = request.response or {}
        if response.get("mimeType") == "text/event-stream":
            return _EVENT_STREAM_LIMIT_S
        sized = header(response.get("headers", {}), "content-length") or response.get("mimeType") == "application/json"
        return self._tab.patience_s if sized or request.kind not in _DATA_KINDS else _STREAM_LIMIT_S

    def _give_up(self, request: Request, source: str) -> None:
        self._streams.add(request.place)
        self.unheld.append(source)

    def _requested(self, params: Json, session: str) -> None:
        details, kind = params["request"], params.get("type", "Other")
        self._note_headers(details, session)
        known = self._open.get(params["requestId"])
        # A worker's script is fetched by the browser process. The page waits for the worker's start instead.
        worker_script = kind == "Script" and session == self._tab.session and not params.get("loaderId")
        if known or kind == "Preflight":
            return
        url = details["url"]
        top_level = kind == "Document" and params.get("frameId") == self._tab.frame_id
        remote = url.startswith("http")
        route = Route()
        if remote:
            self._secrets.add_url(url)
            route = self._gate.route(details["method"], url, kind, details.get("postData"), top_level=top_level)
        blocking = kind == "XHR" and self._blocking_xhr_next
        self._blocking_xhr_next &= not blocking
        kinds = _HELD_KINDS if session == self._tab.session else _DATA_KINDS
        # The browser passes on no message to a page whose navigation is under way, so that can't wait either.
        held = self._hold and remote and kind in kinds and not (top_level or blocking or worker_script)
        request = Request(params["requestId"], session, kind, details, route, top_level, held)
        self._open[request.id] = request
        if not worker_script:
            self._fresh.append(request)
        if remote:
            self.log.append(request)
        if pause := self._early_pauses.pop(request.id, None):
            self._paused(pause, session)

    def _paused(self, params: Json, _session: str) -> None:
        details = params["request"]
        asked_method = header(details["headers"], "access-control-request-method")
        request = self._open.get(params.get("networkId", ""))
        if asked_method and details["method"] == "OPTIONS":
            if self._gate.answers_itself(asked_method, details["url"]):
                answer = preflight_answer(details["headers"]).fulfilment(details["headers"])
                self._tab.post("Fetch.fulfillRequest", requestId=params["requestId"], **answer)
            else:
                self._tab.post("Fetch.continueRequest", requestId=params["requestId"])
        elif request:
            request.pause = params
            if not request.held:
                self._resume(request)
        elif "networkId" in params:
            self._early_pauses[params["networkId"]] = params
        else:
            route = self._gate.route(details["method"], details["url"], "Other", None, top_level=False)
            self._forward(params, route, hold_response=False)

    def _resume(self, request: Request, *, hold_response: bool = False) -> None:
        pause, request.pause = request.pause, None
        if pause is None:
            return
        if "responseStatusCode" in pause or "responseErrorReason" in pause:
            self._tab.post("Fetch.continueRequest", requestId=pause["requestId"])
            return
        route = request.route
        if request.started:
            # A redirect is judged afresh, but takes no more time.
            details = pause["request"]
            route = self._gate.route(details["method"], details["url"], request.kind, None, top_level=request.top_level)
        request.started = True
        self._forward(pause, route, hold_response=hold_response)

    def _forward(self, pause: Json, route: Route, *, hold_response: bool) -> None:
        details, answer = pause["request"], route.answer
        if answer and answer.status:
            self._tab.post(
                "Fetch.fulfillRequest", requestId=pause["requestId"], **answer.fulfilment(details["headers"])
            )
        elif answer:
            # An aborted navigation leaves the page as it is, where a failed one would show an error page.
            aborted = answer.source == "blocked" and pause["resourceType"] == "Document"
            self._tab.post(
                "Fetch.failRequest", requestId=pause["requestId"], errorReason="Aborted" if aborted else "Failed"
            )
        else:
            extra: Json = {"interceptResponse": True} if hold_response else {}
            if self._headers and origin_of(details["url"]) == self._gate.origin:
                merged = {name.lower(): value for name, value in (details["headers"] | self._headers).items()}
                extra["headers"] = [{"name": name, "value": value} for name, value in merged.items()]
            self._tab.post("Fetch.continueRequest", requestId=pause["requestId"], **extra)

    def _responded(self, params: Json, _session: str) -> None:
        if request := self._open.get(params["requestId"]):
            request.response = params["response"]

    def _ended(self, params: Json, _session: str) -> None:
        self.stirred = True
        if request := self._open.get(params["requestId"]):
            self._end(request, params.get("errorText"))

    def _end(self, request: Request, error: str | None) -> None:
        request.finished, request.error = True, error
        del self._open[request.id]
        if request in self.waiting:
            self.waiting.remove(request)

    def _streamed(self, _params: Json, _session: str) -> None:
        self.stirred = True

    def _note_headers(self, params: Json, _session: str) -> None:
        for name, value in params.get("headers", {}).items():
            self._secrets.add_header(name, value)


def _landing_order(request: Request) -> tuple[float, int]:
    rank = 0 if request.kind in _DATA_KINDS else _PRIORITIES.index(request.details["initialPriority"])
    return request.due_ms, rank
