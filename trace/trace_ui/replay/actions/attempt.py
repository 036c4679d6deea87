"""One action under way: finding its target, and how it went."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from trace_ui.driver.input import Point
from trace_ui.driver.protocol import Driver, Json
from trace_ui.errors import did_you_mean
from trace_ui.page.commands import Command
from trace_ui.recording.model import Keystroke, Sample, frames_in
from trace_ui.replay.actions.devices import Devices
from trace_ui.replay.clock.realms import Realm, Realms
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.recorder import Recorder
from trace_ui.replay.targets import Targets
from trace_ui.scenario import actions as kinds
from trace_ui.scenario.actions import AWAIT_TARGET_MS

Outcome = Literal["done", "missing", "covered", "disabled"]


@dataclass(frozen=True)
class Aim:
    name: str
    realm: Realm
    host: Json | None
    element: int
    point: Point | None


@dataclass
class Attempt:
    driver: Driver
    stepper: Stepper
    recorder: Recorder
    targets: Targets
    devices: Devices
    index: int
    """The action that the page's timers and requests are put down to."""
    frame: int
    outcome: Outcome = "done"
    problem: str | None = None
    element: int | None = None
    point: Point | None = None
    scrolled: bool = False
    keystrokes: list[Keystroke] = field(default_factory=list)

    @property
    def realms(self) -> Realms:
        return self.stepper.realms

    @property
    def sample(self) -> Sample:
        return self.recorder.recording.samples[-1]

    def ask(self, aim: Aim, command: Command, *args: object) -> Any:
        return self.realms.ask(aim.realm, command, *args)

    def begin_input(self) -> None:
        self.devices.begin(self.index)

    def fail(self, outcome: Outcome, problem: str) -> None:
        self.outcome, self.problem = outcome, problem

    def patiently(self, limit_ms: float = AWAIT_TARGET_MS) -> Iterator[bool]:
        """Yields now and after each further frame: whether the sample is new."""
        samples = self.recorder.recording.samples
        yield True
        for _ in range(frames_in(limit_ms)):
            self.recorder.step()
            yield samples[-1] is not samples[-2]

    def aim(self, name: str, nth: int, at: kinds.Point | None = None, *, on_screen: bool) -> Aim | None:
        """Wait for the target, and make it the action's."""
        aim = self.find(name, nth, at, on_screen=on_screen)
        return aim and self.take(aim)

    def find(self, name: str, nth: int, at: kinds.Point | None = None, *, on_screen: bool) -> Aim | None:
        """Wait for the target to be rendered and, if input must reach it by position, for part of it to show."""
        aim = None
        for changed in self.patiently():
            if changed and (aim := self.look(name, nth, at)) and (aim.point or not on_screen):
                return aim
        self.missing(name, nth, "stayed out of view" if aim else "stayed hidden")
        return None

    def look(self, name: str, nth: int, at: kinds.Point | None = None) -> Aim | None:
        """The target if it is rendered now, scrolled into view."""
        home = self.targets.home(name)
        if not (home and (found := self.realms.ask(home[0], "aim", name, nth, home[1], at and at.as_written()))):
            return None
        self.scrolled |= found["scrolled"]
        point = found["point"] and (round(found["point"]["x"], 2), round(found["point"]["y"], 2))
        return Aim(name, *home, self.targets.element_id(home[0], found["id"]), point)

    def take(self, aim: Aim) -> Aim:
        assert aim.realm.window
        self.realms.bring_to_front(aim.realm.window)
        self.frame, self.element, self.point = self.recorder.frame, aim.element, aim.point
        return aim

    def missing(self, name: str, nth: int, how: str, waited_ms: float = AWAIT_TARGET_MS) -> None:
        targets = self.sample.targets
        count = len(targets.get(name, ()))
        within = f"for {waited_ms / 1000:g} s"
        if count == 0:
            hint = did_you_mean(name, (other for other, matches in targets.items() if matches))
            self.fail("missing", f'"{name}" matched nothing {within}.{hint}')
        elif count <= nth:
            self.fail("missing", f'"{name}" had no match number {nth} {within}: it has {count}, counted from 0.')
        else:
            self.fail("missing", f'"{name}" {how} {within}.')

    def note_landing(self, aim: Aim, landing: Json, problem: str) -> None:
        if not landing["landed"]:
            self.fail("covered", problem)
        elif landing["disabled"]:
            remedy = 'Put a "wait-for" with "state": "enabled" before it, or allow for it with "mayMiss".'
            self.fail("disabled", f'"{aim.name}" was disabled. {remedy}')
