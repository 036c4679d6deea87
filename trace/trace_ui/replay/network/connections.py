"""Sockets and streamed bodies: when the page gets each message, from a script or from a live server."""

import math
from bisect import insort
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from trace_ui.driver.events import Emitted, RealmEnded
from trace_ui.driver.protocol import Driver
from trace_ui.recording.model import Pending
from trace_ui.recording.rest import LOAD
from trace_ui.replay.clock.frames import frame_end_ms
from trace_ui.replay.clock.realms import Realms
from trace_ui.replay.network.live import LiveServers, Source
from trace_ui.replay.network.routing import Gate
from trace_ui.replay.network.scripts import Cue, Logged, Script, Signal

# The clock stands this long for the reply to a message, so that a prompt one lands in the next frame on any machine.
_REPLY_LIMIT_S = 1
# And then for as long as more keep coming, with no longer gap than this.
_GAP_S = 0.04
_MAX_GAPS = 5
# A page that draws what it hears does so within this time. A longer timer only watches the connection.
_DRAWN_WITHIN_MS = 250
# Keeps a recorded time, which has been rounded, from slipping past its frame.
_ROUNDING_MS = 0.1


class _About(Struct):
    url: str
    protocols: list[str] | None = None
    """None for a body."""
    script: str | None = None


class _News(Struct):
    """page/clock/network/connections.js sends these."""

    id: int
    at: float
    cause: int
    about: _About | None = None
    page: Signal | None = None
    server: Signal | None = None


class _Piece(Struct):
    """Of a body that a service worker writes. page/clock/sharing/own_bodies.js sends these."""

    name: str
    at: float
    signal: Signal


@dataclass(eq=False)
class Connection:
    realm: str
    id: int
    url: str
    is_socket: bool
    start_ms: float
    cause: int
    script: Script | None = None
    source: Source | None = None
    """Its server, if that is live."""
    due: list[tuple[float, Signal]] = field(default_factory=list)
    arrived: list[Signal] = field(default_factory=list)
    """From the server, and yet to be given a time."""
    listen_ms: float = math.inf
    """When the clock is to stand for the server's reply."""
    prompt: bool = True
    """It replied in time when the clock last stood for it."""
    asked: bool = False
    """The page has sent something since it last heard anything."""
    closing: bool = False
    """By the page."""
    log: list[Logged] = field(default_factory=list)

    @property
    def next_ms(self) -> float:
        return min(self.listen_ms, self.due[0][0] if self.due else math.inf)

    def add(self, due_ms: float, signal: Signal) -> None:
        insort(self.due, (due_ms, signal), key=lambda one: one[0])


class Connections:
    realms: Realms
    """The stepper sets it."""

    def __init__(self, driver: Driver, gate: Gate, live: LiveServers, unheld: list[str]) -> None:
        self._driver = driver
        self._gate = gate
        self._live = live
        self._unheld = unheld
        self._open: dict[tuple[str, int], Connection] = {}
        self._offered: dict[str, Script] = {}
        self.unanswered: list[tuple[str, float]] = []
        """Where and when an input made the page send what the HAR file has no reply to."""
        self._pieces: defaultdict[str, list[tuple[float, Signal]]] = defaultdict(list)
        """By name, the `due` of each connection that a service worker feeds."""
        self.logged: list[Connection] | None = None
        """If it is a list, the live ones go in it, with all that was said on them."""
        driver.on(Emitted, self._heard)
        driver.on(RealmEnded, self._realm_ended)

    @property
    def next_due_ms(self) -> float:
        return min((one.next_ms for one in self._open.values()), default=math.inf)

    @property
    def pending(self) -> list[Pending]:
        """With times on the page's clock."""
        return [Pending(one.cause, "request", one.next_ms) for one in self._open.values() if one.next_ms < math.inf]

    def under_way(self, now_ms: float, *, awaited: bool) -> bool:
        """Whether one is opening or is about to answer, or, for a page that is `awaited`, has anything more to say."""
        return self._live.owes(now_ms) or any(
            one.next_ms <= frame_end_ms(now_ms)
            or (one.asked and one.due)
            or (awaited and one.source and not one.source.idles(now_ms))
            or (awaited and one.due and one.script and one.script.in_order)
            for one in self._open.values()
        )

    def offer(self, script: Script) -> str:
        """The name by which a response is to ask for this script."""
        self._offered[name := str(len(self._offered))] = script
        return name

    def note_write(self, now_ms: float, cause: int, request: str) -> None:
        """A server may answer a request on a connection."""
        for one in self._open.values():
            self._record(one, now_ms, Signal("request", request), sent=True)
            if one.script and (cues := one.script.replies(Signal("request", request))):
                one.cause = cause
                self._cue(one, now_ms, cues)

    def collect(self, frame_ms: float) -> None:
        """What live servers have said by now is for this frame."""
        for one in self._open.values():
            if one.arrived and one.listen_ms == math.inf:
                one.due += [(frame_ms, signal) for signal in one.arrived]
                one.arrived.clear()

    def land(self, now_ms: float, settle: Callable[[], None]) -> None:
        while due := [one for one in self._open.values() if one.next_ms <= now_ms]:
            one = min(due, key=lambda one: one.next_ms)
            if one.due and one.due[0][0] <= now_ms:
                signals = [signal for due_ms, signal in one.due if due_ms <= now_ms]
                del one.due[: len(signals)]
                self._deliver(one, now_ms, signals, settle, on_time=False)
            else:
                signals = self._listen(one)
                self._deliver(one, now_ms, signals, settle, on_time=True)

    def _listen(self, one: Connection) -> list[Signal]:
        assert one.source
        one.listen_ms, driver = math.inf, self._driver
        due = one.asked and one.prompt and not self._live.goes_unanswered(one.source)
        limit_s = driver.patience_s if one.source.dialling else _REPLY_LIMIT_S if due else _GAP_S
        replied = driver.until(lambda: one.arrived, limit_s)
        one.prompt = replied or (one.prompt and not one.asked)
        signals: list[Signal] = []
        for _ in range(_MAX_GAPS):
            signals += one.arrived
            one.arrived.clear()
            if not signals or signals[-1].kind == "close":
                break
            if signals[-1].kind == "data" and self._live.is_last_word(one.source, signals[-1].content):
                break
            if not driver.until(lambda: one.arrived, _GAP_S):
                break
        return signals

    def _deliver(
        self, one: Connection, now_ms: float, signals: list[Signal], settle: Callable[[], None], *, on_time: bool
    ) -> None:
        kinds = [signal.kind for signal in signals]
        if "close" in kinds:
            signals = signals[: kinds.index("close") + 1]
            self._end(one)
        if not signals:
            return
        spoke = "data" in kinds or "close" in kinds
        one.asked &= not spoke
        for signal in signals:
            self._record(one, now_ms, signal, sent=False)
        before = self._signs(now_ms)
        arguments = msgspec.json.encode([now_ms, one.id, signals]).decode()
        self._driver.evaluate(one.realm, f"globalThis.__trace?.receive(...{arguments})")
        settle()
        if one.source and kinds != ["dial"]:
            one.source.dialling = False
            if spoke:
                changed = not self._signs(now_ms) <= before
                self._live.heard(one.source, now_ms, signals[-1].content, changed_page=changed, on_time=on_time)

    def _signs(self, now_ms: float) -> set[object]:
        """A new one of these shows that the page has changed, or is about to."""
        signs: set[object] = {self._live.requests}
        for realm in self.realms.all:
            status = realm.status
            signs.add((realm, "tree", status.tree_version))
            if status.wants_frame:
                signs.add((realm, "frame"))
            if status.next_due is not None and status.next_due <= now_ms + _DRAWN_WITHIN_MS:
                signs.add((realm, "task", status.next_due))
        return signs

    def _heard(self, event: Emitted) -> None:
        if "piece" in event.message:
            piece = msgspec.convert(event.message["piece"], _Piece)
            self._pieces[piece.name].append((piece.at, piece.signal))
        if "connection" not in event.message or event.realm is None:
            return
        news = msgspec.convert(event.message["connection"], _News)
        if news.about:
            self._begin(event.realm, news, news.about)
        elif one := self._open.get((event.realm, news.id)):
            if news.server and one.source:
                one.arrived.append(news.server)
            elif news.page:
                self._sent(one, news, news.page)

    def _begin(self, realm: str, news: _News, about: _About) -> None:
        one = Connection(realm, news.id, about.url, about.protocols is not None, news.at, news.cause)
        self._open[realm, news.id] = one
        opens_ms = news.at
        if about.script and about.script.startswith("worker"):
            one.due = self._pieces[about.script]
            return
        if about.protocols is None:
            one.script = self._offered.get(about.script or "")
        else:
            route = self._gate.route_socket(about.url, about.protocols)
            one.script = route.script
            opens_ms = news.at + route.delay_ms if route.delay_ms else frame_end_ms(news.at)
            one.add(opens_ms, route.first)
            if route.first.kind == "close":
                return
        if one.script:
            self._cue(one, news.at if one.script.in_order else opens_ms, one.script.opening(), earliest_ms=opens_ms)
            return
        one.listen_ms = opens_ms
        one.source = self._live.add(about.url, news.at)
        one.source.dialling = one.is_socket
        if news.cause > LOAD or self._live.setting_up:
            one.asked = not one.is_socket
            self._live.ask(one.source, news.at, by_input=True)
        if self.logged is not None:
            self.logged.append(one)

    def _sent(self, one: Connection, news: _News, signal: Signal) -> None:
        next_frame_ms = frame_end_ms(news.at)
        one.cause, one.asked = max(one.cause, news.cause), True
        if signal.kind == "close":
            # The page hears nothing more, but that it has closed.
            one.due, one.closing = [due for due in one.due if one.source and due[1].kind == "close"], True
            if one.source and one.is_socket and not (signal.failed or one.due):
                one.listen_ms, one.prompt = next_frame_ms, True
            else:
                self._hang_up(one)
                one.add(next_frame_ms, signal)
            return
        self._record(one, news.at, signal, sent=True)
        if one.source:
            one.listen_ms = min(one.listen_ms, next_frame_ms)
            self._live.ask(one.source, news.at, signal.content, by_input=news.cause > LOAD)
        elif one.script and (cues := one.script.replies(signal)) is not None:
            self._cue(one, news.at, cues)
        else:
            self._unheld.append(f"a message to {one.url.partition('?')[0]} that the HAR file has no reply to")
            if news.cause > LOAD:
                self.unanswered.append((one.url, news.at))

    def _cue(self, one: Connection, now_ms: float, cues: list[Cue], earliest_ms: float | None = None) -> None:
        assert one.script
        due_ms = frame_end_ms(now_ms) if earliest_ms is None else earliest_ms
        for delay_ms, signal in cues:
            if one.script.in_order:
                last_ms = one.due[-1][0] if one.due else 0
                due_ms = max(due_ms, last_ms, frame_end_ms(now_ms + delay_ms - _ROUNDING_MS) if delay_ms else 0)
            else:
                due_ms = max(due_ms, now_ms + delay_ms)
            one.add(due_ms, signal)

    def _record(self, one: Connection, now_ms: float, signal: Signal, *, sent: bool) -> None:
        if self.logged is not None and one.source and signal.kind != "dial" and not one.closing:
            one.log.append(Logged(now_ms - one.start_ms, sent, signal))

    def _hang_up(self, one: Connection) -> None:
        if one.source:
            self._live.remove(one.source)
        one.script, one.source, one.listen_ms = None, None, math.inf

    def _end(self, one: Connection) -> None:
        self._open.pop((one.realm, one.id), None)
        if one.source:
            self._live.remove(one.source)

    def _realm_ended(self, event: RealmEnded) -> None:
        for one in [one for one in self._open.values() if one.realm == event.realm]:
            self._end(one)
