"""The map of an app, and which part of it to look at next."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from msgspec import Struct, structs

from trace_ui.builds.urls import join
from trace_ui.errors import TraceError
from trace_ui.explore.blocked_writes import leaving_unanswered
from trace_ui.explore.crawling.links import path_in_build, template_of
from trace_ui.explore.failures import Blocked, portable_url
from trace_ui.explore.inference.arrival import names_sign_in, went_astray
from trace_ui.explore.inference.components import Component, Page, Popup, same
from trace_ui.explore.inference.triggers import Identity, Sketch, Trigger, worth_trying
from trace_ui.explore.naming import slug
from trace_ui.explore.policies.crawl import Overview, Tried, Visit, Visited
from trace_ui.explore.policies.hand import REACTION_MS
from trace_ui.explore.policies.probe import Link, Revealed
from trace_ui.scenario.actions import Click, Hover, Wait
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.fuzzing import FuzzSettings
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import listed_briefly, quoted

PHONE = Viewport(width=390, height=800)
HARMFUL = "It may do harm, so it was not pressed."
ONLY_OFFLINE = "It may do harm, so it was pressed at most with the network cut off."
MUTE = "Nothing was seen to open, despite aria-haspopup."
OWN_WINDOW = "It opens a window that may not work without the page that opened it, so that was not explored."
SIGN_IN = "What lies behind a sign-in was not explored. Give --storage-state a current one."
UNREACHABLE = "This script could not be loaded, so errors were not counted on the pages that ask for it."
NOT_REACHED = "The budget ran out first."

# What each step adds to an errand's distance. The nearest errand is done first.
_TO_PLAIN_CONTROLS = 1
_TO_A_PHONE = 2
_INTO_A_POPUP = 2
_TO_ITS_PLAIN_CONTROLS = 6
_TO_HARMFUL_CONTROLS = 2
_BY_A_LINK = 3
_BY_A_QUERY = 8
_TO_KNOWN_CONTROLS = 10
_MAX_DEPTH = 3
# So many links that are built alike are rows of a list, and not a menu of different pages.
_LIST_LINKS = 20
_POPUP_CLASS = re.compile(r"\.[\w-]*(?:dialog|modal|drawer|menu|popup|popover|tooltip|dropdown)[\w-]*", re.IGNORECASE)


class Skip(Struct, frozen=True):
    name: str
    path: str
    why: str


@dataclass(frozen=True)
class Subject:
    """Something to test."""

    page: Page
    component: Component | None
    """None for the page as a whole."""
    blocked: tuple[Blocked, ...]
    """What trying it was kept from sending."""
    suspect: Trigger | None = None
    """With no component: a control that upset the page as it was tried."""

    @property
    def build(self) -> str:
        """The same for components that come from the same code."""
        if isinstance(one := self.component, Popup):
            # A bare element says nothing of its code.
            return f"{one.kind} {one.panel.shape} {'' if '.' in one.panel.shape else one.way.locator}"
        return f"{one.kind} {one.trigger.shape}" if one else f"control {self.suspect.shape}" if self.suspect else "page"

    @property
    def popup_classes(self) -> list[str]:
        """The one that names its popup, and the shortest that says what that is. Others may only give its side."""
        if not isinstance(self.component, Popup):
            return []
        css = self.component.way.locator.get("css", "")
        return [css] * css.startswith(".") + sorted(_POPUP_CLASS.findall(self.component.panel.shape), key=len)[:1]


@dataclass(frozen=True, eq=False)
class Errand:
    page: Page
    distance: int
    wanted: Sequence[Sketch] | None = None
    """The controls to try. With none, the page is yet to be looked over."""
    ambient: Sequence[str] = ()
    known: bool = False
    """They have been tried on another page."""
    link: Link | None = None
    alike: list["Errand"] = field(default_factory=list)
    """Those for the links that are built like its own."""


class Site:
    def __init__(self, first: Page, *, roams: bool = True, dares: bool = False) -> None:
        """Unless it `roams`, it keeps to what the first page shows as it loads.

        If it `dares`, it also tries what looks harmful, offline, and keeps what that opens without sending anything.
        """
        self.pages: list[Page] = []
        self.sent_by_the_load: tuple[Blocked, ...] = ()
        """What the first page was kept from sending."""
        self.behind_sign_in = False
        """The first page is a sign-in form, although its address says otherwise."""
        self._first, self._roams, self._dares = first, roams, dares and not first.blank.storage_state
        self._errands = [Errand(first, 0)]
        self._under_way: dict[Errand, Sequence[Blocked]] = {}
        self._known: set[Identity] = set()
        self._spared: set[Identity] = set()
        self._unreachable: set[str] = set()
        self._templates = {template_of(_address(first))}
        self._structures: dict[str, list[Errand]] = {}
        self._writes: dict[tuple[str, str], Blocked] = {}
        self._subjects: list[Subject] = []
        self._skips: list[Skip] = []

    @property
    def has_errands(self) -> bool:
        return bool(self._errands or self._under_way)

    @property
    def is_at_the_start(self) -> bool:
        """Controls of the first page are still to be tried."""
        return any(one.page is self._first for one in self._errands)

    def skipped(self) -> list[Skip]:
        skips = self._skips.copy()
        for errand in (one for one in (*self._under_way, *self._errands) if not one.known):
            whole = errand.link.words if errand.link and errand.link.words else errand.page.where or errand.page.path
            names = [whole] if errand.wanted is None else [one.words for one in errand.wanted]
            skips += [Skip(name, errand.page.path, NOT_REACHED) for name in names]
        return list(dict.fromkeys(skips))

    def next_errand(self) -> tuple[Errand, Scenario, Visit] | None:
        if (errand := min(self._errands, key=lambda one: one.distance, default=None)) is None:
            return None
        self._errands.remove(errand)
        # A page shows an error when its write is refused, but not while it waits for the answer.
        writes = self._under_way[errand] = list(self._writes.values())
        known = frozenset(self._known if errand.wanted is None else ())
        visit = Visit(known=known, wanted=errand.wanted, ambient=errand.ambient)
        return errand, leaving_unanswered(errand.page.blank, writes), visit

    def learn(self, errand: Errand, visited: Visited) -> list[Subject]:
        """What is new to test. Raises TraceError if the first page is of no use."""
        unanswered = {(one.method, one.url) for one in self._under_way.pop(errand)}
        visit, page, known = visited.visit, errand.page, len(self._subjects)
        if errand.wanted is None and not self._arrive(errand, visited):
            return []
        self._skip(sorted({*visited.unreachable} - self._unreachable), page, UNREACHABLE)
        self._unreachable.update(visited.unreachable)
        if visited.error and not visit.tried:
            self._skip((one.words for one in visit.left), page, _cause(visited.error))
            return self._subjects[known:]
        if visited.error:
            visit.tried[-1].problem = visited.error
        again = []
        for tried in visit.tried:
            writes = {(one.method, one.url): one for one in tried.blocked if not one.navigation}
            if page.blank.fuzz.allow and (tried.blocked or tried.problem):
                # Its scenario would send that for real on the next build that has a server. It is listed already.
                continue
            if not tried.problem and (tried.components or tried.revealed) and writes.keys() - unanswered:
                again.append(tried.sketch)
            else:
                self._learn_from(errand, tried, visited.blocked)
            self._writes |= writes
        self._add_tries(errand, [*again, *visit.left], visit.ambient, plain=_TO_PLAIN_CONTROLS)
        return self._subjects[known:]

    def _arrive(self, errand: Errand, visited: Visited) -> bool:
        """Whether it is a page to go on with."""
        page, seen = errand.page, visited.visit.seen
        problem = self._problem(errand, visited, seen) if seen else visited.error
        if page is self._first and not errand.distance and seen and visited.blank:
            # A development server may still have been preparing its modules.
            self._errands.append(Errand(page, 1))
            return False
        if page is self._first and (problem or visited.suspicion):
            raise TraceError(" ".join(filter(None, (problem, visited.suspicion))))
        if seen is None or problem:
            why = problem if seen and problem else _cause(problem)
            self._skip([errand.link.words if errand.link else page.where], page, why)
            return False
        controls = worth_trying(seen.sketches)
        old = [one for one in controls if one.identity in self._known]
        twins = self._structures.get(seen.structure, []) if errand.link else []
        if len(errand.alike) >= _LIST_LINKS and any(one.alike is errand.alike for one in twins):
            self._errands = [one for one in self._errands if one.alike is not errand.alike]
            return False
        if twins and len(old) == len(controls):
            twins.append(errand)
            return False
        # Another visit may have come upon them meanwhile.
        visited.visit.left = [one for one in visited.visit.left if one.identity not in self._known]
        self._known.update(one.identity for one in controls)
        self._spare(seen.sketches, errand)
        if not page.where:
            self._add_page(errand, seen, visited.blocked)
            self._add_tries(Errand(page, errand.distance + _TO_KNOWN_CONTROLS, known=True), old, seen.ambient)
        self._follow(errand, seen.links)
        return True

    def _problem(self, errand: Errand, visited: Visited, seen: Overview) -> str | None:
        page = errand.page
        leaving = next((one.url for one in visited.blocked if one.navigation and one.method == "GET"), None)
        landed = leaving or seen.url
        sent = listed_briefly(f"{one.method} {one.url}" for one in visited.blocked if one.method != "GET")
        hint = f" The page was kept from sending {sent}: --allow-writes lets it." * bool(sent)
        astray = went_astray(page.url, page.blank.path, landed, asks_password=seen.asks_password)
        # Where one of the app's own links leads is for the app to say.
        if astray and (page is self._first or leaving or seen.sign_in):
            place = portable_url(landed, page.url).partition("?")[0]
            return (
                f"{page.blank.path or 'The app'} sent the browser to {place}, so nothing was tested. If it needs a "
                f"sign-in, give --storage-state a current one. To test that other page, name it instead.{hint}"
            )
        if seen.status >= 400 and not seen.sketches:
            return f"The server answered {seen.status}, so nothing was tested."
        return f"The page stayed blank, so nothing was tested.{hint}" if visited.blank else None

    def _add_page(self, errand: Errand, seen: Overview, blocked: tuple[Blocked, ...]) -> None:
        page = errand.page
        self.pages.append(page)
        self._subjects.append(Subject(page, None, blocked))
        self._structures.setdefault(seen.structure, []).append(errand)
        self._templates.add(template_of(seen.url))
        if seen.sign_in and not names_sign_in(_address(page)):
            self._skip(["Sign-in form"], page, SIGN_IN)
            self.behind_sign_in |= page is self._first
        if page is self._first:
            self.sent_by_the_load = blocked
        if self._roams and page.blank.viewport.width > 1.25 * PHONE.width:
            context = page.blank.context.model_copy(update={"scroll_bars": False})
            phone = {"viewport": PHONE, "context": context}
            narrow = replace(page, blank=page.blank.model_copy(update=phone), where="at a phone's width")
            self._errands.append(Errand(narrow, 2 * errand.distance + _TO_A_PHONE))

    def _learn_from(self, errand: Errand, tried: Tried, load: tuple[Blocked, ...]) -> None:
        page, trigger = errand.page, tried.trigger
        if tried.problem or not trigger:
            self._skip([tried.sketch.words], page, _cause(tried.problem))
            return
        for component in tried.components:
            earlier = ((one.component, one.page == page) for one in self._subjects if one.component)
            if not any(same(component, other, on_one_page=here) for other, here in earlier):
                self._subjects.append(Subject(page, component, (*load, *tried.blocked)))
        if tried.suspect:
            self._subjects.append(Subject(page, None, load, trigger))
        if trigger.announces and not (tried.components or tried.blocked):
            self._skip([trigger.words], page, MUTE)
        if tried.opens_window:
            self._skip([trigger.words], page, OWN_WINDOW)
        elif tried.leads_to and not tried.components:
            self._follow(errand, [Link(tried.leads_to, trigger.words, trigger.shape)])
        for revealed in tried.revealed if self._roams and not tried.leads_to else ():
            self._follow(errand, revealed.links)
            inner = [one for one in worth_trying(revealed.sketches) if one.identity not in self._known]
            self._spare(revealed.sketches, Errand(_inside(page, trigger, revealed), errand.distance + _INTO_A_POPUP))
            if inner and len(page.blank.setup) < 2 * _MAX_DEPTH:
                self._known.update(one.identity for one in inner)
                deeper = Errand(_inside(page, trigger, revealed), errand.distance + _INTO_A_POPUP)
                self._add_tries(deeper, inner, errand.ambient, plain=_TO_ITS_PLAIN_CONTROLS)

    def _add_tries(self, errand: Errand, sketches: Sequence[Sketch], ambient: Sequence[str], plain: int = 0) -> None:
        """Those that promise nothing come later by `plain`, and may be tried beside the others."""
        for promising, further in ((True, 0), (False, plain)):
            if wanted := [one for one in sketches if bool(one.promise) == promising]:
                self._errands.append(Errand(errand.page, errand.distance + further, wanted, ambient, errand.known))

    def _follow(self, errand: Errand, links: Iterable[Link]) -> None:
        """Links that are built alike take turns with the others."""
        groups: dict[str, list[Errand]] = {}
        places = Counter(place for place, _ in self._templates)
        for link in links if self._roams else ():
            if (path := path_in_build(self._first.url, link.url)) is None:
                continue
            page = replace(self._first, blank=self._first.blank.model_copy(update={"path": path}))
            if (template := template_of(_address(page))) not in self._templates:
                self._templates.add(template)
                alike = groups.setdefault(link.shape, [])
                step = _BY_A_QUERY + places[template[0]] if places[template[0]] else _BY_A_LINK
                alike.append(Errand(page, errand.distance + step + len(alike) // 2, link=link, alike=alike))
                places[template[0]] += 1
        self._errands += (one for alike in groups.values() for one in alike)

    def _spare(self, sketches: Iterable[Sketch], errand: Errand) -> None:
        """Each is named once, however many rows and pages have it."""
        for sketch in sketches:
            if sketch.harmful and sketch.identity not in self._spared:
                self._spared.add(sketch.identity)
                blank = errand.page.blank
                dares = self._dares and sketch.words and len(blank.setup) < 2 * _MAX_DEPTH
                self._skip([sketch.words], errand.page, ONLY_OFFLINE if dares else HARMFUL)
                if dares:
                    fuzz = FuzzSettings(allow=(*blank.fuzz.allow, sketch.words))
                    page = replace(errand.page, blank=blank.model_copy(update={"fuzz": fuzz}))
                    wanted = [structs.replace(sketch, use="click")]
                    self._errands.append(Errand(page, errand.distance + _TO_HARMFUL_CONTROLS, wanted, known=True))

    def _skip(self, names: Iterable[str], page: Page, why: str) -> None:
        self._skips += (Skip(name or page.path, page.path, why) for name in names)


def _cause(problem: str | None) -> str:
    """Without the remedy that follows, which is for a scenario's author."""
    return re.sub(r"(?<=\.) [A-Z].*", "", problem or "")


def _address(page: Page) -> str:
    return join(page.url, page.blank.path)


def _inside(page: Page, trigger: Trigger, revealed: Revealed) -> Page:
    """The page once the trigger has been used."""
    blank, way = page.blank, trigger.way
    name = f"{slug(trigger.words) or 'control'}-opener{'-inner' * (len(blank.setup) // 2)}"
    use = (Hover if revealed.use == "hover" else Click)(target=name, **({"nth": way.nth} if way.nth else {}))
    changes = {"targets": blank.targets | {name: way.written}, "setup": (*blank.setup, use, Wait(ms=REACTION_MS))}
    where = ", ".join(filter(None, (page.where, f"in {quoted(trigger.title)}")))
    return replace(page, blank=blank.model_copy(update=changes), where=where)
