"""Tells which requests a service worker answers. A browser says so only afterwards, so the worker's script does."""

import json
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from trace_ui.driver.dispatch import Dispatcher
from trace_ui.driver.events import Emitted, Event, RealmEnded, RequestEnded, RequestMade, RequestPaused
from trace_ui.driver.requests import Pause, Request

# A request that has reached neither a worker nor the network by then is one that the browser lets others pass.
_START_LIMIT_S = 2
# The page can run on while it waits for these.
_BACKGROUND_KINDS = ("Media", "Ping", "Other")


class _FetchEvent(NamedTuple):
    worker: str
    id: int


class FetchEvents:
    def __init__(self, driver: Dispatcher, run_in: Callable[[str, str], None]) -> None:
        """`run_in` evaluates an expression in a worker, and does not wait."""
        self.workers: set[str] = set()
        """The realms of the service workers."""
        self._driver, self._run_in = driver, run_in
        self._places: dict[Request, tuple[str, str]] = {}
        """The method and address of each open request that a worker may yet take."""
        self._undecided: set[Request] = set()
        self._untold: deque[Event] = deque()
        self._own: dict[Request, list[Event]] = {}
        """The workers' requests, untold until it is known which of them repeat one of the page's."""
        self._passed_on: set[Request] = set()
        self._unmatched: dict[_FetchEvent, tuple[str, str]] = {}
        self._answered: set[_FetchEvent] = set()
        self._taken: dict[Request, _FetchEvent] = {}
        self._urgent: set[Request] = set()
        self._news = False
        driver.on(Emitted, self._heard)
        driver.on(RealmEnded, self._realm_ended)

    @property
    def _blocked(self) -> bool:
        """A page waits for an answer, and can't be stepped until it has it."""
        return any(not request.response for request in self._urgent)

    def sent(self, request: Request, place: tuple[str, str], *, by_service_worker: bool, redirected: bool) -> None:
        """`place` is its method and address."""
        if not self.workers or not place[1].startswith("http"):
            return
        if by_service_worker:
            if (request.kind == "Fetch" or self._blocked) and not redirected:
                self._own[request] = []
            return
        self._places[request] = place
        self._undecided.add(request)
        self._news = True
        if request.top_level:
            self._urgent.add(request)
            # A navigation waits for a worker that is being activated.
            for worker in self.workers:
                self._let_go(_FetchEvent(worker, 0), urgent=True)

    def in_order(self, event: Event) -> list[Event]:
        """The events to raise now. A request is told of once it is known who has it, and no later one overtakes it."""
        request: Request | None = getattr(event, "request", None)
        if request is None or not (self.workers or self._untold or self._own):
            return [event]
        if request in self._own:
            self._own[request].append(event)
            return self._own_events() if self._blocked else []
        self._untold.append(event)
        if isinstance(event, RequestPaused | RequestEnded):
            self._undecided.discard(request)
            self._places.pop(request, None)
            if request in self._urgent and not request.response:
                self._undecided.clear()
        if isinstance(event, RequestEnded):
            self._urgent.discard(request)
            self.release(request)
            if fetch_event := self._taken.pop(request, None):
                self._answered.discard(fetch_event)
            self._passed_on.discard(request)
        due = []
        while self._untold and not (
            isinstance(self._untold[0], RequestMade) and self._untold[0].request in self._undecided
        ):
            due.append(self._untold.popleft())
        return due

    def wait(self) -> bool:
        if not self._driver.until(lambda: not (self._undecided or self._unmatched), _START_LIMIT_S):
            self._undecided.clear()
            for fetch_event in self._unmatched:
                self._let_go(fetch_event, urgent=False)
            self._unmatched.clear()
        untold, self._untold = self._untold, deque()
        for event in untold:
            self._driver.tell(event)
        for event in self._own_events():
            self._driver.tell(event)
        news, self._news = self._news, False
        return news

    def release(self, request: Request) -> bool:
        """False if it is not a worker's answer that waits."""
        if not request.pause or not request.pause.at_worker:
            return False
        request.pause = None
        blocks = request.maker != "document" or request.kind not in _BACKGROUND_KINDS
        if urgent := request.worker_busy and blocks and not request.finished:
            self._urgent.add(request)
            for event in self._own_events():
                self._driver.tell(event)
        self._let_go(self._taken[request], urgent=urgent, streams=request.kind == "Fetch")
        return True

    def match(self) -> None:
        """The worker's news and the page's come by different ways, in any order."""
        for fetch_event, place in list(self._unmatched.items()):
            if request := next((one for one in self._places if self._places[one] == place), None):
                del self._unmatched[fetch_event]
                self._taken[request] = fetch_event
                request.by_worker, request.worker_busy = True, fetch_event not in self._answered
                request.pause = Pause(*place, request.headers, at_worker=True)
                self._driver.tell(RequestPaused(request))

    def _own_events(self) -> list[Event]:
        own, self._own = self._own, {}
        for request in own:
            unanswered = (
                one for one in (*self._taken, *self._urgent) if one.worker_busy or one.pause or not one.by_worker
            )
            for asked in unanswered:
                if (asked.method, asked.url) == (request.method, request.url) and asked not in self._passed_on:
                    self._passed_on.add(asked)
                    request.passes_on, request.kind, request.maker = asked, asked.kind, asked.maker
                    request.top_level = asked.top_level
                    break
            request.urgent = self._blocked and request.passes_on in (None, *self._urgent)
        return [event for events in own.values() for event in events]

    def _let_go(self, fetch_event: _FetchEvent, *, urgent: bool, streams: bool = False) -> None:
        options = json.dumps({"detail": {"id": fetch_event.id, "urgent": urgent, "streams": streams}})
        self._run_in(fetch_event.worker, f'dispatchEvent(new CustomEvent("__traceRelease", {options}))')

    def _heard(self, event: Emitted) -> None:
        worker, message = event.realm or "", event.message
        if "took" in message:
            self._unmatched[_FetchEvent(worker, message["took"])] = message["method"], message["url"].partition("#")[0]
            self._news = True
            self.match()
        elif "answered" in message:
            self._answered.add(fetch_event := _FetchEvent(worker, message["answered"]))
            for request in self._taken:
                request.worker_busy &= self._taken[request] != fetch_event

    def _realm_ended(self, event: RealmEnded) -> None:
        for request in self._taken:
            request.worker_busy &= self._taken[request].worker != event.realm
