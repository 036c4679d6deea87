"""One generated session: look at the page, act, pause, and again."""

import math
import zlib
from functools import partial
from random import Random

from msgspec import Struct

from trace_ui.explore.controls import Control, describe, harmful, list_controls
from trace_ui.explore.failures import Verdicts
from trace_ui.explore.naming import slug
from trace_ui.explore.policies.inputs import Chooser
from trace_ui.explore.policies.length import Length
from trace_ui.explore.policies.pauses import pause_frames
from trace_ui.explore.policies.spots import Spot, spots_of
from trace_ui.explore.reducing.simpler import wait_of
from trace_ui.explore.session import Playing, Session
from trace_ui.recording.model import Sample
from trace_ui.scenario.abilities import OF_KIND
from trace_ui.scenario.actions import Action, Close, Press, Return
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.targets import Locator

# For each session. A table of a thousand rows has as many Delete buttons.
_MAX_SPARED = 20
_CLOSING_CHANCE = 0.15
# However short the time, so that the load is not for nothing.
_LEAST_S = 3
_KEYS = {"Space": " ", "Shift+Tab": "Tab"}


class Path(Struct, frozen=True):
    """Actions, with the locators of the discovered controls among their targets."""

    actions: tuple[Action, ...] = ()
    discovered: dict[str, str | Locator] = {}


class Plan(Struct, frozen=True, kw_only=True):
    """With the page, this decides the whole session."""

    number: int
    seed: str
    scenario: Scenario
    """With this session's network delays."""
    start: Path
    """What to do first, as far as it can be done."""
    inputs: int
    """How many to generate after that."""
    hints: tuple[Action, ...] = ()
    words: tuple[str, ...] = ()
    aimed: bool = True


class Explored(Struct, frozen=True, kw_only=True):
    path: Path
    verdicts: Verdicts
    states: dict[int, int] = {}
    """A digest of each state of the page that was seen, with how many actions first led to it."""
    fetched: tuple[str, ...] = ()
    """The URLs that the page asked for data, in order."""
    matched: frozenset[str] = frozenset()
    """The excluded targets that were ever in the page."""
    spared: tuple[str, ...] = ()
    """The controls that were left alone because they look harmful."""


class Explorer:
    """The fuzzer's policy. `path` can be read at any time, such as after the page has hung."""

    def __init__(self, plan: Plan, most_s: float = math.inf) -> None:
        """It generates nothing more once `Session.cost_s` has reached `most_s`."""
        self.plan = plan
        self._most_s = most_s
        self.states: dict[int, int] = {}
        self.spared: list[str] = []
        self._actions: list[Action] = []
        self._discovered = dict(plan.start.discovered)

    @property
    def path(self) -> Path:
        used = {action.target for action in self._actions}
        return Path(tuple(self._actions), {name: how for name, how in self._discovered.items() if name in used})

    def __call__(self, session: Session) -> Playing[None]:
        plan, recording = self.plan, session.recording
        random = Random(plan.seed)
        chooser = Chooser(plan.scenario, random, plan.hints, plan.words, partial(self._name, session))
        lacking = {kind for kind, ability in OF_KIND.items() if ability in session.lacks}
        choose = chooser.aimed if plan.aimed else chooser.uniform
        # A session that leaves the page says little about it, but a link or a form may be what closes a popup.
        stays = plan.number == 1 or Random(f"stays {plan.seed}").random() < 0.6
        home, unclosable = session.ask("surroundings") or {}, {recording.samples[0].page.route}
        length = Length(plan.inputs, session.requests, fixed="max_inputs" in plan.scenario.fuzz.model_fields_set)
        for action in plan.start.actions:
            yield from self._do(session, action)
            if recording.actions[-1].outcome == "missing" and action.kind != "close":
                break
        most_s = max(self._most_s, session.cost_s + _LEAST_S)
        while length.take_turn() and session.cost_s < most_s:
            controls = list_controls(session)
            here = session.ask("surroundings") or {}
            # A window or a page that is not the app's, or has nothing to do in it, would use up the session.
            astray = here.get("origin") != home.get("origin") or not controls
            route = recording.samples[-1].page.route
            if (astray and route not in unclosable) or (here.get("opened") and random.random() < _CLOSING_CHANCE):
                yield from self._do(session, Close(may_miss=True))
                if recording.actions[-1].outcome == "done":
                    continue
                unclosable.add(route)
            # A reload leaves the page as far as its requirements go.
            usable = {"back": here.get("back"), "forward": here.get("forward"), "reload": not stays}
            chooser.ruled_out = lacking | {
                kind for kind, possible in usable.items() if not (possible and length.may_load)
            }
            self.spared = list(dict.fromkeys(self.spared + harmful(session, controls)))[:_MAX_SPARED]
            first, now = recording.samples[0], recording.samples[-1]
            spots = spots_of(controls, plan.scenario, now, self._discovered)
            # Every other page is a new state, and would draw the search away from the one under test.
            if now.page == first.page or any(now.targets.values()) or not any(first.targets.values()):
                if (state := _state(now, spots, plan.scenario)) not in self.states:
                    length.note_new_state()
                self.states.setdefault(state, len(self._actions))
            exits = {one.control.id for one in spots if stays and one.control.navigates and not one.names}
            chosen = choose([one for one in spots if one.control.editable or one.control.id not in exits], recording)
            chosen = () if now.focus.id in exits and Press(key="Enter") in chosen else chosen
            requests = session.requests
            for action in chosen:
                # The guard would stop the key too, but that ends the session.
                if not (isinstance(action, Press) and session.ask("refusesKey", _KEYS.get(action.key, action.key))):
                    yield from self._do(session, action)
            pauses = length.goes_on and chosen and recording.actions
            if pauses and (frames := pause_frames(random, recording, aimed=plan.aimed)):
                yield from self._do(session, wait_of(frames))
            if any(action.kind in usable for action in chosen):
                length.note_load(session.requests - requests)

    def _name(self, session: Session, control: Control) -> tuple[str, int] | None:
        """Such as "save-draft-3fa2". The number keeps it apart from other controls and from the scenario's names."""
        if not (found := describe(session, control.id)):
            return None
        locator = found.way.locator
        name = f"{slug(found.words) or 'control'}-{zlib.crc32(ascii(locator).encode()) & 0xFFFF:04x}"
        self._discovered[name] = found.way.written
        return name, found.way.nth

    def _do(self, session: Session, action: Action) -> Playing[None]:
        """The page may answer the pointer's arrival by covering the target. Only such an action keeps its mayMiss."""
        self._actions.append(action)
        if how := self._discovered.get(action.target or ""):
            session.ask("nameTarget", action.target, {"css": how} if isinstance(how, str) else how.as_written())
        lenient = (
            action.model_copy(update={"may_miss": True}) if action.target or isinstance(action, Return) else action
        )
        yield lenient
        if session.recording.actions[-1].outcome != "done":
            self._actions[-1] = lenient


def _state(sample: Sample, spots: list[Spot], scenario: Scenario) -> int:
    """Coarse, so that two moments of one animation are one state."""
    targets = [
        (name, min(len(visible), 2), visible[0].state, any(match.animating for match in visible))
        for name, matches in sorted(sample.targets.items())
        if (visible := [match for match in matches if match.visible])
    ]
    resized = (sample.width, sample.height) != (scenario.viewport.width, scenario.viewport.height)
    waits = sorted({wait.kind for wait in sample.pending})
    facts = targets, sorted(ascii(spot.key) for spot in spots), sample.focus.element, waits, resized
    return zlib.crc32(ascii(facts).encode())
