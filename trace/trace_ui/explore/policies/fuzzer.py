"""One generated session: look at the page, act, pause, and again."""

import zlib
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from trace_ui.explore.controls import Spot, spots_of
from trace_ui.explore.failures import Verdicts
from trace_ui.explore.policies.inputs import Chooser
from trace_ui.explore.policies.pauses import aimed_pause, uniform_pause
from trace_ui.explore.reducing.simpler import wait_of
from trace_ui.recording.model import ActionRecord, Recording, Sample
from trace_ui.scenario.actions import Action
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.targets import Locator

if TYPE_CHECKING:
    from trace_ui.replay.session import Control


class Page(Protocol):
    shield_was_hit: bool

    @property
    def recording(self) -> Recording: ...

    def controls(self) -> Sequence["Control"]: ...

    def name_control(self, name: str, locator: str | Locator) -> None: ...

    def perform(self, action: Action) -> ActionRecord: ...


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


class Explorer:
    """`path` can be read at any time, such as after the page has hung."""

    def __init__(self, plan: Plan) -> None:
        self.states: dict[int, int] = {}
        self._plan = plan
        self._actions: list[Action] = []
        self._discovered = dict(plan.start.discovered)

    @property
    def path(self) -> Path:
        used = {action.target for action in self._actions}
        return Path(tuple(self._actions), {name: how for name, how in self._discovered.items() if name in used})

    def run(self, page: Page) -> None:
        plan, recording = self._plan, page.recording
        random = Random(plan.seed)
        chooser = Chooser(plan.scenario, random, plan.hints, plan.words)
        choose = chooser.aimed if plan.aimed else chooser.uniform
        pause = aimed_pause(random.choice((0.05, 0.15, 0.4))) if plan.aimed else uniform_pause
        for action in plan.start.actions:
            if page.shield_was_hit or self._do(page, action).outcome == "missing":
                break
        for left in reversed(range(plan.inputs)):
            if page.shield_was_hit:
                return
            spots = spots_of(page.controls(), plan.scenario, recording.samples[-1])
            self.states.setdefault(_state(recording.samples[-1], spots, plan.scenario), len(self._actions))
            chosen = choose(spots, recording)
            for action in chosen:
                name = action.target
                self._discovered |= {s.names[0][0]: s.locator for s in spots if s.locator and s.names[0][0] == name}
                self._do(page, action)
            for frames in pause(random, recording) if left and chosen else ():
                if frames:
                    self._do(page, wait_of(frames))

    def _do(self, page: Page, action: Action) -> ActionRecord:
        """The page may answer the pointer's arrival by covering the target. Only such an action keeps its mayMiss."""
        target = action.target
        self._actions.append(action)
        if target in self._discovered:
            page.name_control(target, self._discovered[target])
        lenient = action.model_copy(update={"may_miss": True}) if target else action
        record = page.perform(lenient)
        if record.outcome in ("missing", "covered"):
            self._actions[-1] = lenient
        return record


def _state(sample: Sample, spots: list[Spot], scenario: Scenario) -> int:
    """Coarse, so that two moments of one animation are one state."""
    targets = [
        (name, min(len(visible), 2), visible[0].state, any(match.animating for match in visible))
        for name, matches in sorted(sample.targets.items())
        if (visible := [match for match in matches if match.visible])
    ]
    resized = (sample.width, sample.height) != (scenario.viewport.width, scenario.viewport.height)
    waits = sorted({wait.kind for wait in sample.pending})
    facts = targets, sorted(spot.names for spot in spots), sample.focus.element, waits, resized
    return zlib.crc32(ascii(facts).encode())
