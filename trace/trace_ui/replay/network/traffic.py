"""Keeps every request until its virtual time, then lands the answers one by one, however long the server takes."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from trace_ui.driver.events import RequestEnded, RequestMade, RequestPaused
from trace_ui.driver.protocol import Driver
from trace_ui.driver.requests import Answer, Request, header
from trace_ui.recording.model import FRAME_MS
from trace_ui.recording.rest import LOAD
from trace_ui.replay.network.answers import READS, origin_of, preflight_answer, readable_from_anywhere
from trace_ui.replay.network.connections import Connections
from trace_ui.replay.network.live import LiveServers, Source
from trace_ui.replay.network.routing import Gate, Route
from trace_ui.replay.network.scripts import LateAnswer

_DATA_KINDS = {"Fetch", "XHR", "EventSource"}
_TIMED_KINDS = _DATA_KINDS | {"Document", "Stylesheet", "Script", "Image", "Font", "TextTrack"}
# Answers fetched ahead of their turn. Each may keep one of the six connections that a host gets.
_FETCH_AHEAD = 4
_START_LIMIT_S = 2
_MAX_ROUNDS = 100
# How long a body of unknown length may stay open before it counts as a stream.
_STREAM_LIMIT_S = 2
_STREAM_TYPE = re.compile(r"event-stream|ndjson|jsonl|json-seq|stream\+json")
_SCRIPT_HEADER = "X-Trace-Script"
# For an address that has kept a request open before, or that has been asked again after each of so many answers.
_POLL_LIMIT_S = 0.25
_POLL_ROUNDS = 10
_GLANCE_S = 0.05


@dataclass(eq=False)
class Transfer:
    """A request on its way through virtual time."""

    request: Request
    route: Route
    kept: bool
    """It may not go on before `due_ms`."""
    start_ms: float = math.nan
    due_ms: float = math.inf
    cause: int = -1
    landed_ms: float | None = None
    started: bool = False
    stalled: bool = False
    left_open: bool = False
    """The clock went on without the end of its answer."""


class Traffic:
    def __init__(self, driver: Driver, gate: Gate, headers: dict[str, str], *, timed: bool, hasty: bool) -> None:
        self._driver = driver
        self._gate = gate
        self._headers = headers
        self._timed = timed
        self._open: dict[Request, Transfer] = {}
        self._fresh: list[Transfer] = []
        self._streams: set[str] = set()
        self._landing: Transfer | None = None
        self._blocking_xhr_next = False
        self._loading = True
        self._rounds = 0
        self._left_origin = False
        self.waiting: list[Transfer] = []
        """Kept until their due time."""
        self.log: list[Transfer] = []
        self.unheld: list[str] = []
        self.stirred = False
        """Something reached the page outside a landing."""
        self.on_finish: list[Callable[[Transfer], None]] = []
        """Hear of each request that the clock waited for, while its body can still be read."""
        self.live = LiveServers(driver, self.unheld, hasty=hasty)
        self.connections = Connections(driver, gate, self.live, self.unheld)
        self._left_open: dict[Transfer, Source] = {}
        self._asked_again: dict[str, tuple[float, int]] = {}
        """By address: when it last answered, and how often in a row it was asked again at once."""
        driver.on(RequestMade, self._made)
        driver.on(RequestPaused, self._paused)
        driver.on(RequestEnded, self._ended)

    @property
    def next_due_ms(self) -> float:
        return min([self.connections.next_due_ms, *(one.due_ms for one in self.waiting if not one.request.worker_busy)])

    @property
    def self_contained(self) -> bool:
        """Whether only the scenario and the build's own server have answered, and that with nothing left open."""
        return not (self._left_origin or self.live.any_yet)

    def is_unreachable(self, transfer: Transfer) -> bool:
        """Whether it is a script from another origin, whose server gave no answer."""
        request = transfer.request
        failed = request.finished and not (request.response or transfer.route.answer)
        return failed and request.kind == "Script" and origin_of(request.url) != self._gate.origin

    def pace(self, now_ms: float, frame_ms: float) -> None:
        """Before each frame: give live servers their time, and take in what they have said."""
        # The browser hands such an answer over by itself, so the page's clock must not lag behind.
        self.stirred |= self.live.pace(now_ms) and bool(self._left_open)
        self.connections.collect(frame_ms)
        for one in [one for one in self._left_open if one.request.finished]:
            self.live.remove(source := self._left_open.pop(one))
            if one.request.response:
                one.landed_ms = frame_ms
                self.live.heard(source, now_ms, changed_page=True, on_time=False)
                for listener in self.on_finish:
                    listener(one)

    def await_bodies(self) -> None:
        """The clock does not wait for a beacon, whose body, and so its route, may only be known later."""
        late = [one for one in self._open.values() if one.request.body_follows]
        self._driver.until(
            lambda: all(one.started or one.request.pause or one.request.finished for one in late),
            self._driver.patience_s,
        )

    def expect_blocking_xhr(self) -> None:
        """The page will not run again until it has the answer, so that can't be kept from it."""
        self._blocking_xhr_next = True

    def admit(self, now_ms: float, cause: int, frame_end_ms: Callable[[float], float], *, loading: bool) -> bool:
        """Give the requests made since the last call their due time. True if any was answered meanwhile."""
        fresh, self._fresh = self._fresh, []
        self._loading = loading
        # A page that asks for one asset after another for ever must not stop the clock with them.
        instant = loading and self._rounds < _MAX_ROUNDS
        for one in fresh:
            one.start_ms, one.cause = now_ms, cause
            if cause > LOAD and one.request.kind in _DATA_KINDS and one.request.method not in READS:
                write = f"{one.request.method} {urlsplit(one.request.url).path}"
                self.connections.note_write(now_ms, cause, write)
                if not one.route.answer:
                    self.live.note_write(now_ms, write)
            if one.route.delay_ms:
                one.due_ms = now_ms + one.route.delay_ms
            else:
                one.due_ms = now_ms if instant and one.request.kind not in _DATA_KINDS else frame_end_ms(now_ms)
        self.waiting += [one for one in fresh if one.kept and not one.request.finished]
        passed = [one for one in fresh if not one.kept or one.request.finished]
        for one in passed:
            one.landed_ms = now_ms
            if one.request.kind in _TIMED_KINDS or one.request.maker == "worker":
                self._finish(one)
        return bool(passed)

    def land(self, now_ms: float, next_frame_ms: float, settle: Callable[[], None]) -> None:
        """Let through what is due. `settle` lets the page take each answer in before the next comes."""
        self._rounds = 0
        while due := sorted(
            (one for one in self.waiting if one.due_ms <= now_ms and not one.request.worker_busy), key=_landing_order
        ):
            self._rounds += 1
            for index, one in enumerate(due):
                if one.request.finished:
                    continue
                self._fetch_ahead(due[index : index + 1 + _FETCH_AHEAD])
                if self._land_one(one, now_ms):
                    settle()
                else:
                    one.due_ms = next_frame_ms
        self.connections.land(now_ms, settle)

    def _land_one(self, transfer: Transfer, now_ms: float) -> bool:
        """False if the browser has yet to start the request, because it lets others go first."""
        request, queued = transfer.request, self._loading and len(self.waiting) > 1
        limit_s = 0.02 if transfer.stalled else _START_LIMIT_S if queued else self._driver.patience_s
        if not self._driver.until(lambda: request.pause or transfer.started or request.finished, limit_s):
            transfer.stalled = True
            return False
        if transfer in self.waiting:
            self.waiting.remove(transfer)
        transfer.landed_ms, transfer.kept = now_ms, False
        self._release(transfer)
        self._landing = transfer
        self._finish(transfer)
        self._landing = None
        return True

    def _fetch_ahead(self, queue: list[Transfer]) -> None:
        """Overlap the server's work for assets. Data requests may change its state, so they reach it in order."""
        for index, one in enumerate(queue[1:], 1):
            repeated = any(other.request.url == one.request.url for other in queue[:index])
            if not (one.started or repeated or one.route.answer or one.route.known or one.request.kind in _DATA_KINDS):
                self._release(one, pause_at_response=True)

    def _finish(self, transfer: Transfer) -> None:
        """Wait for the whole answer, unless it proves to be a stream."""
        request, driver = transfer.request, self._driver
        limit_s = self._answer_limit_s(transfer)
        if not driver.until(lambda: request.response or request.finished or transfer.kept, limit_s):
            if limit_s == driver.patience_s:
                self.unheld.append(f"a request to {request.place} that had no answer in {limit_s:g} s")
            self._leave_open(transfer, limit_s)
        elif transfer.kept and not request.finished:
            self.waiting.append(transfer)
        elif driver.until(lambda: request.finished, self._body_limit_s(transfer, limit_s)):
            for listener in self.on_finish:
                listener(transfer)
        elif request.kind == "Fetch" and self._body_limit_s(transfer, driver.patience_s) < driver.patience_s:
            # The page script makes a connection of it.
            transfer.left_open = True
        else:
            self._leave_open(transfer, limit_s)

    def _answer_limit_s(self, transfer: Transfer) -> float:
        """A long poll is known by being asked again as soon as it has answered."""
        request = transfer.request
        if request.kind not in _DATA_KINDS or transfer.route.answer:
            return self._driver.patience_s
        answered_ms, rounds = self._asked_again.get(request.place, (-math.inf, 0))
        rounds = rounds + 1 if 0 <= transfer.start_ms - answered_ms < FRAME_MS / 2 else 0
        self._asked_again[request.place] = transfer.landed_ms or 0, rounds
        if self.live.stays_open(request.url) or (rounds and self.live.stays_open(request.place)):
            return _GLANCE_S
        if request.place in self._streams or rounds >= _POLL_ROUNDS:
            return _POLL_LIMIT_S
        return _STREAM_LIMIT_S if rounds else self._driver.patience_s

    def _body_limit_s(self, transfer: Transfer, answer_limit_s: float) -> float:
        request, response = transfer.request, transfer.request.response
        # A service worker may be passing on a server's stream.
        if (transfer.route.answer and not request.by_worker) or request.kind not in _DATA_KINDS or not response:
            return self._driver.patience_s
        if _STREAM_TYPE.search(response.media_type):
            return 0 if request.kind == "Fetch" else _POLL_LIMIT_S
        if header(response.headers, "content-length"):
            return self._driver.patience_s
        # A long poll may send its headers at once.
        return answer_limit_s if response.media_type == "application/json" else _STREAM_LIMIT_S

    def _leave_open(self, transfer: Transfer, limit_s: float) -> None:
        request = transfer.request
        self._streams.add(request.place)
        # One that was not known for a long poll is only known again by its whole address.
        self.live.note_open(request.url if limit_s == self._driver.patience_s else request.place)
        transfer.left_open, now_ms = True, transfer.landed_ms or 0
        source = self._left_open[transfer] = self.live.add(request.url, now_ms)
        if transfer.cause > LOAD:
            self.live.ask(source, now_ms, by_input=True)
        if request.response:
            self.live.heard(source, now_ms, changed_page=True, on_time=False)

    def _made(self, event: RequestMade) -> None:
        request = event.request
        remote = request.url.startswith("http")
        self.live.requests += 1
        blocking = request.kind == "XHR" and self._blocking_xhr_next
        self._blocking_xhr_next &= not blocking
        kinds = {"document": _TIMED_KINDS, "worker": _DATA_KINDS, "browser": set()}[request.maker]
        # The browser passes on no message to a page whose navigation is under way, so that can't wait either.
        kept = (
            self._timed and remote and request.kind in kinds and not (request.top_level or request.urgent or blocking)
        )
        transfer = self._open[request] = Transfer(request, self._route(request) if remote else Route(), kept)
        # For a worker's script, the page waits for the worker's start instead.
        if request.maker != "browser":
            self._fresh.append(transfer)
        if remote:
            self.log.append(transfer)

    def _route(self, request: Request) -> Route:
        if request.by_worker:
            return Route(answer=Answer("worker"))
        if request.body_follows and not request.pause:
            return Route(self._gate.delay_ms(request.method, request.url))
        return self._gate.route(request.method, request.url, request.kind, request.body, top_level=request.top_level)

    def _paused(self, event: RequestPaused) -> None:
        request = event.request
        if (request.body_follows or request.by_worker) and (waiting := self._open.get(request)) and not waiting.started:
            waiting.route = self._route(request)
        if request.worker_busy and self._landing and self._landing.request is request:
            # It was redirected to a service worker, whose answer may take virtual time.
            self._landing.kept = True
        if request.kind == "Preflight":
            ours = self._gate.answers_itself(
                header(request.headers, "access-control-request-method") or "", request.url
            )
            # A browser's own EventSource would not have asked.
            ours |= header(request.headers, "access-control-request-headers") == "last-event-id"
            answer = readable_from_anywhere(preflight_answer(request.headers), request.headers) if ours else None
            self._driver.release(request, answer, {})
        elif not (transfer := self._open.get(request) or Transfer(request, self._route(request), kept=False)).kept:
            self._release(transfer)

    def _release(self, transfer: Transfer, *, pause_at_response: bool = False) -> None:
        request, route = transfer.request, transfer.route
        if (pause := request.pause) is None:
            return
        if pause.at_response:
            self._driver.release(request, None, {})
            return
        if transfer.started:
            # A redirect is judged afresh, but takes no more time.
            route = self._gate.route(pause.method, pause.url, request.kind, None, top_level=request.top_level)
        transfer.started = True
        self._left_origin |= not route.answer and origin_of(pause.url) != self._gate.origin
        answer = readable_from_anywhere(route.answer, pause.headers) if route.answer else route.known
        if isinstance(answer, LateAnswer) and answer.script and request.kind == "Fetch":
            named = (_SCRIPT_HEADER, self.connections.offer(answer.script))
            answer = replace(answer, headers=[*answer.headers, named, ("Access-Control-Expose-Headers", named[0])])
        self._driver.release(
            request,
            answer,
            self._headers if origin_of(pause.url) == self._gate.origin else {},
            pause_at_response=pause_at_response,
        )

    def _ended(self, event: RequestEnded) -> None:
        self.stirred = True
        if (transfer := self._open.pop(event.request, None)) and transfer in self.waiting:
            self.waiting.remove(transfer)


def _landing_order(transfer: Transfer) -> tuple[float, int]:
    return transfer.due_ms, 0 if transfer.request.kind in _DATA_KINDS else transfer.request.rank
