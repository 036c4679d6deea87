"""One visit to a page: look at it, and try as many of its controls as one load allows."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from msgspec import Struct, convert
from msgspec.structs import replace

from trace_ui.explore.controls import describe
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Blocked, blocked_in
from trace_ui.explore.inference.components import Choices, Component, Popup, Tabs
from trace_ui.explore.inference.triggers import Identity, Sketch, Trigger, sketches_in, trigger_of, worth_trying
from trace_ui.explore.naming import Named
from trace_ui.explore.policies.hand import REACTION_MS, CoveredError, leaving, settle
from trace_ui.explore.policies.probe import Link, Probe, Revealed
from trace_ui.explore.session import Playing, Session
from trace_ui.recording.model import Exchange, Recording
from trace_ui.scenario.actions import Back, Press, Wait

# More would save loads, and fewer would share a page out among more browsers.
_TRIES_PER_VISIT = 12
_MAX_COVERED = 3
_GLANCE_MS = 400
_AMBIENT_MS = 3 * REACTION_MS


class Overview(Struct, frozen=True, rename="camel"):
    """A page as it loads, as page/discover/links.js describes it."""

    url: str = ""
    """Where it has ended up."""
    status: int = 200
    has_opener: bool = False
    asks_password: bool = False
    sign_in: bool = False
    """It has a sign-in form, and little else."""
    links: tuple[Link, ...] = ()
    structure: str = ""
    """The same for pages of one template."""
    sketches: tuple[Sketch, ...] = ()
    ambient: tuple[str, ...] = ()
    """Selectors for what appears with no input."""


@dataclass
class Tried:
    sketch: Sketch
    first_action: int
    trigger: Trigger | None = None
    components: list[Component] = field(default_factory=list)
    revealed: list[Revealed] = field(default_factory=list)
    leads_to: str | None = None
    """The address that it went to."""
    opens_window: bool = False
    problem: str | None = None
    """Why it could not be tried."""
    blocked: tuple[Blocked, ...] = ()
    """What it was kept from sending."""
    peer: Named | None = None
    """If it opened nothing: the next control in its row."""
    suspect: bool = False
    """It opened nothing, but the page threw an error, or the field lost the focus as it was typed in."""


class Visit:
    """The crawl's policy. Its fields can be read however the session has ended."""

    def __init__(
        self, *, known: Collection[Identity] = (), wanted: Sequence[Sketch] | None = None, ambient: Sequence[str] = ()
    ) -> None:
        """It tries those that are `wanted`. With none, it looks the page over and tries those that are not `known`."""
        self.seen: Overview | None = None
        self.left = list(wanted or ())
        """What is still to be tried."""
        self.tried: list[Tried] = []
        self.ambient = tuple(ambient)
        self.looks_over = wanted is None
        self.seconds = math.inf
        """After so long it starts no further try."""
        self._known = known

    def __call__(self, session: Session) -> Playing[None]:
        deadline = Deadline(self.seconds)
        if self.looks_over:
            yield from self._watch_the_start(session)
        sketches = yield from self._await_controls(session)
        if self.looks_over:
            self.seen = replace(self._whereabouts(session), sketches=tuple(sketches), ambient=self.ambient)
            self.left = [one for one in worth_trying(sketches) if one.identity not in self._known]
        address, fresh, covered = session.ask("markHome"), True, 0
        share = self.left[:_TRIES_PER_VISIT]
        # A page that has changed still shows which controls do nothing. The others need a new one.
        while covered < _MAX_COVERED and (sketch := next((one for one in share if fresh or not one.promise), None)):
            share.remove(sketch)
            # What came by itself while the page was watched may be in the way.
            first = not (self.tried or covered or (self.looks_over and self.ambient)) and fresh
            tried = Tried(sketch, len(session.recording.actions))
            self.tried.append(tried)
            self.left.remove(sketch)
            yield from self._try(session, tried, sketches)
            at_home, now = session.ask("isHome") or (False, None)
            if now != address:
                there = self._whereabouts(session)
                tried.leads_to, tried.opens_window = there.url, there.has_opener
            if (tried.problem and not first) or (not fresh and (tried.components or tried.revealed)):
                self.left.insert(0, self.tried.pop().sketch)
                covered += bool(tried.problem)
            if deadline.left_s <= 0:
                return
            if share and not (at_home and now == address):
                at_home, now = yield from self._go_home(session, went_away=now != address)
            if now != address:
                return
            fresh = at_home

    def _watch_the_start(self, session: Session) -> Playing[None]:
        session.ask("mark", None, 0)
        for wait in settle(session, _AMBIENT_MS, stride_ms=REACTION_MS / 2):
            yield wait
            self.ambient = tuple(dict.fromkeys((*self.ambient, *(session.ask("listFresh") or ()))))

    def _await_controls(self, session: Session) -> Playing[list[Sketch]]:
        """An app may show a splash screen first, or fetch its parts one by one."""
        for _ in range(_AMBIENT_MS // _GLANCE_MS):
            sketches = sketches_in(session, session.ask("listSketches"))
            if any(one.use for one in sketches) and all(one.among(sketches) for one in self.left[:_TRIES_PER_VISIT]):
                break
            yield Wait(ms=_GLANCE_MS)
        return sketches

    def _try(self, session: Session, tried: Tried, sketches: list[Sketch]) -> Playing[None]:
        def find(wanted: Sketch) -> Trigger | None:
            sketch = wanted.among(sketches)
            return trigger_of(session, sketch, sketches) if sketch else None

        if not (trigger := find(tried.sketch)):
            sketches[:] = sketches_in(session, session.ask("listSketches"))
            trigger = find(tried.sketch)
        if trigger is None:
            tried.problem = "It was gone when the page was loaded again."
            return
        tabs = (find(one) for one in sketches if one.selected and trigger.tabs)
        home = next((one for one in tabs if one and one.tabs == trigger.tabs), None)
        probe = Probe(session, trigger, self.ambient)
        tried.trigger, tried.revealed = trigger, probe.revealed
        try:
            tried.components = yield from probe.run(home)
        except CoveredError as error:
            tried.problem = str(error)
        if trigger.use == "click" and not tried.components and (sketch := tried.sketch.among(sketches)):
            tried.peer = describe(session, sketch.id, peer=True)

    @staticmethod
    def _whereabouts(session: Session) -> Overview:
        seen = convert(session.ask("whereabouts") or {}, Overview)
        return replace(seen, url=session.hide(seen.url), links=tuple(one.hidden(session) for one in seen.links))

    @staticmethod
    def _go_home(session: Session, *, went_away: bool) -> Playing[tuple[bool, str | None]]:
        """Whether the page is as it was, and its address. What the set-up had opened may have closed."""
        state: tuple[bool, str | None] = False, None
        setup = [one.model_copy(update={"may_miss": True}) for one in session.recording.scenario.setup if one.target]
        for action in (Back() if went_away else Press(key="Escape"), setup[-1] if setup else leaving(session)):
            yield action
            yield from settle(session)
            if (state := session.ask("isHome") or (False, None))[0]:
                break
        return state


@dataclass(frozen=True)
class Visited:
    visit: Visit
    blocked: tuple[Blocked, ...] = ()
    """What the page was kept from sending before any input."""
    error: str | None = None
    """Why the session ended early."""
    blank: bool = False
    suspicion: str | None = None
    """What looks wrong with the build, if the page has no control."""
    unreachable: tuple[str, ...] = ()
    """The scripts from other origins that did not come."""

    @classmethod
    def of(cls, visit: Visit, recording: Recording, url: str, error: str | None) -> Self:
        """The requests are only listed once a session has ended."""
        # A visit has no rules but those that leave a write unanswered.
        stopped = [replace(one, source="blocked") if one.source == "script" else one for one in recording.exchanges]
        blocked = blocked_in(replace(recording, exchanges=stopped), url)
        ends = [*(one.first_action for one in visit.tried[1:]), len(recording.actions)]
        for tried, end in zip(visit.tried, ends, strict=False):
            tried.blocked = tuple(one for one in blocked if tried.first_action <= one.action < end)
            if tried.trigger and not tried.problem:
                first, last = (_frame_of(recording, index) for index in (tried.first_action, end))
                _add_what_it_caused(tried, tried.trigger, range(first, last), recording)
        lacking = tuple(one.url.partition("?")[0] for one in recording.exchanges if one.unreachable)
        return cls(visit, tuple(one for one in blocked if one.action < 0), error, recording.blank, unreachable=lacking)


def _frame_of(recording: Recording, action: int) -> int:
    return recording.actions[action].frame if action < len(recording.actions) else len(recording.samples)


def _add_what_it_caused(tried: Tried, trigger: Trigger, frames: range, recording: Recording) -> None:
    asked = [one for one in recording.exchanges if one.frame in frames]
    for one in tried.components:
        if isinstance(one, Popup):
            one.fetched = _data_urls(exchange for exchange in asked if exchange.frame in one.opened_frames)
        elif isinstance(one, Tabs):
            one.fetched = _data_urls(asked)[:1]
    if tried.components or tried.leads_to or tried.blocked:
        return
    # What the page asks for anyway is no answer to this control.
    usual = _data_urls(one for one in recording.exchanges if one.frame not in frames)
    if tried.peer and (fetched := tuple(url for url in _data_urls(asked) if url not in usual)):
        tried.components.append(Choices(trigger=trigger, peer=tried.peer, fetched=fetched))
    dropped = trigger.use == "type" and any(one.focus.dropped for one in recording.samples[frames.start : frames.stop])
    tried.suspect = dropped or any(one.frame and one.frame in frames for one in recording.errors)


def _data_urls(exchanges: Iterable[Exchange]) -> tuple[str, ...]:
    """As network rules would name them."""
    asked = (one for one in exchanges if one.kind in ("Fetch", "XHR") and one.method == "GET")
    urls = (urlsplit(one.url) for one in asked if "[hidden" not in one.url)
    return tuple(dict.fromkeys(f"**{one.path}{'?' * bool(one.query)}{one.query}" for one in urls))
