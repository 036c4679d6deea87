"""What to do next, among the things that a user could do on the page as it is."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from random import Random
from typing import Any, assert_never
from urllib.parse import parse_qsl

from pydantic import ValidationError

from trace_ui.explore.controls import Control
from trace_ui.explore.policies.spots import Spot
from trace_ui.recording.model import Recording, Sample
from trace_ui.scenario import actions as kinds
from trace_ui.scenario.actions import MODELS, Action
from trace_ui.scenario.base import MAX_SIDE_PX
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.requests import ActionPattern
from trace_ui.scenario.requirements import FocusTrapped, LatestRequestWins

_KEY_WEIGHTS = {"Escape": 6, "Tab": 4, "Shift+Tab": 2, "Enter": 3, "Space": 1, "ArrowDown": 1, "ArrowUp": 0.5}
_KEY_WEIGHTS |= {"ArrowRight": 0.3, "ArrowLeft": 0.3}
# The summed weight of about a dozen discovered controls.
_CROWD = 12
_PLAIN_WORDS = ("abc", "test", "12")
_CLEAR = (kinds.Press(key="Control+a"), kinds.Press(key="Backspace"))


class Chooser:
    """Each session has its own tastes: leaving some kinds and controls out lets the others run deep."""

    def __init__(
        self,
        scenario: Scenario,
        random: Random,
        hints: Sequence[Action],
        words: Sequence[str],
        name: Callable[[Control], tuple[str, int] | None],
    ) -> None:
        """`name` makes a target of a control that has none, if it can."""
        self.ruled_out: set[str] = set()
        """The kinds that can't be done as the page is now."""
        self._name = name
        self._scenario = scenario
        self._random = random
        self._words = words or _PLAIN_WORDS
        self._hints = [action for action in hints if action.effect != "watches"]
        lacking = "mouse" if scenario.context.mobile else "touch"
        usual = [kind for kind, model in MODELS.items() if model.fuzz_weight and model.device != lacking]
        # A double click has no pause between its presses.
        unhurried = [kind for kind in usual if MODELS[kind].presses < 2 or not scenario.fuzz.min_pause_ms]
        self._allowed = scenario.fuzz.kinds or unhurried
        self._kind_weights = {kind: MODELS[kind].fuzz_weight * random.choice((0.05, 1, 1, 3)) for kind in self._allowed}
        self._key_weights = _KEY_WEIGHTS | dict.fromkeys(scenario.fuzz.keys, 3)
        self._patterns = [
            rule.on
            for rule in scenario.requests
            # A rule that only releases its key after every action of a kind says nothing about what is worth doing.
            if rule.on.kind != "leave" and (rule.state != "$any" or rule.on.target or rule.on.key)
        ]
        if any(isinstance(spec, FocusTrapped) for spec in scenario.requirements):
            self._patterns += [ActionPattern(key="Tab"), ActionPattern(key="Shift+Tab")]
        self._rule_chance = random.choice((0.1, 0.35, 0.7))
        self._tastes: dict[object, float] = {}
        self._uses: Counter[object] = Counter()
        self._before: set[object] | None = None
        self._fresh: set[object] = set()
        self._recent: list[Action] = []

    @property
    def _kinds(self) -> list[str]:
        return [kind for kind in self._allowed if kind not in self.ruled_out]

    def aimed(self, spots: list[Spot], recording: Recording) -> Sequence[Action]:
        random, keys = self._random, {spot.key for spot in spots}
        if self._before is not None and keys != self._before:
            self._fresh = {*(keys - self._before)}
        self._before = {*keys}
        chosen: Sequence[Action] = ()
        if self._patterns and random.random() < self._rule_chance:
            chosen = self._requesting(spots, recording)
        elif random.random() < 0.2:
            # Doing again what was just done is what interrupts it.
            pool = self._hints if self._hints and random.random() < 0.5 else self._recent[-3:]
            again = [action for action in pool if action.kind in self._kinds and _possible(action, spots)]
            chosen = [random.choice(again)] if again else ()
        elif random.random() < 0.04 and "click" in self._kinds:
            chosen = self._click_on_cover(spots, recording.samples[-1])
        elif random.random() < 0.04 and "click" in self._kinds and not self._scenario.context.mobile:
            chosen = self._right_click(spots)
        if not chosen and (possible := [kind for kind in self._kinds if _applies(kind, spots)]):
            [kind] = random.choices(possible, [self._kind_weights[kind] for kind in possible])
            chosen = self._make(kind, self._favourite(_suited(kind, spots), kind), spots, recording)
        self._recent += [
            action for action in chosen[-1:] if not isinstance(action, kinds.Entry) and action not in _CLEAR
        ]
        return chosen

    def uniform(self, spots: list[Spot], recording: Recording) -> Sequence[Action]:
        """The yardstick for `aimed`: any kind that is possible, on any control."""
        if not (possible := [kind for kind in self._kinds if _applies(kind, spots)]):
            return ()
        kind = self._random.choice(possible)
        if kind == "press":
            return [kinds.Press(key=self._random.choice(list(self._key_weights)))]
        suited = _suited(kind, spots)
        return self._make(kind, self._random.choice(suited) if suited else None, spots, recording)

    def _requesting(self, spots: list[Spot], recording: Recording) -> Sequence[Action]:
        """An action that one of the scenario's rules matches."""
        for pattern in self._random.sample(self._patterns, len(self._patterns)):
            implied = {"press": pattern.key, "type": pattern.text, "select": pattern.option, "click": True}
            kind = pattern.kind or next(kind for kind, given in implied.items() if given)
            named = [spot for spot in _permitted(kind, spots) if any(_names(pattern, name) for name in spot.names)]
            named = _suited(kind, named) if kind in ("select", "paste") else named
            if kind in self._kinds and (named if pattern.target else _applies(kind, spots)):
                suited = named if pattern.target else _suited(kind, spots)
                made = self._make(kind, self._favourite(suited, kind), spots, recording)
                if made and made[-1].kind == kind:
                    fields = made[-1].as_written() | pattern.model_dump(exclude_none=True)
                    # No action matches a pattern with a field that its kind lacks, or a key that is none.
                    with suppress(ValidationError):
                        return [*made[:-1], type(made[-1]).model_validate(fields)]
        return ()

    def _favourite(self, spots: list[Spot], kind: str) -> Spot | None:
        if not spots:
            return None
        weights = [self._weight(spot, kind) for spot in spots]
        named = sum(weight for weight, spot in zip(weights, spots, strict=True) if spot.names)
        discovered = sum(weights) - named
        # A page of a hundred links must not drown the few targets that the requirements are about.
        if named and discovered > _CROWD:
            for place, spot in enumerate(spots):
                if not spot.names and spot.key not in self._fresh:
                    weights[place] *= min(1, 2 * named / discovered)
        [spot] = self._random.choices(spots, weights)
        self._uses[kind, spot.key] += 1
        return spot

    def _weight(self, spot: Spot, kind: str) -> float:
        weight = self._tastes.setdefault(spot.key, self._random.choice((0.1, 1, 1, 2)))
        weight *= (0.25 if spot.surface else 1) * (2 if spot.names else 1) * (3 if spot.key in self._fresh else 1)
        return weight / math.sqrt(1 + self._uses[kind, spot.key])

    def _make(self, kind: str, spot: Spot | None, spots: list[Spot], recording: Recording) -> Sequence[Action]:
        random = self._random
        aim = self._aim(kind, spot) if spot else {}
        if spot and not aim:
            return ()
        # The model's own `kind` is a literal, so the type check names a kind that has no case.
        match MODELS[kind].model_construct(**aim).kind:
            case "press":
                [key] = random.choices(list(self._key_weights), list(self._key_weights.values()))
                # The end of a dialog's tab order is several presses away.
                return [kinds.Press(key=key)] * (random.choice((1, 1, 2, 4)) if key.endswith("Tab") else 1)
            case "resize":
                return [self._resize(recording.samples[-1])]
            case "move":
                return self._move(spots, recording.samples[-1])
            case "scroll":
                over = aim if random.random() < 0.3 else {}
                return [kinds.Scroll(dy=random.choice((-600, -100, 100, 300, 600)), **over)]
            case "type":
                return self._type(aim, recording)
            case "paste":
                typing = self._type(aim, recording)
                return [kinds.Paste(**aim, text=one.text) if isinstance(one, kinds.Type) else one for one in typing]
            case "select":
                return [kinds.Select(**aim, option=random.choice(spot.control.options))] if spot else ()
            case "back" | "forward" | "reload":
                return [MODELS[kind].model_validate({})]
            case "hover":
                return [kinds.Hover(**aim, **self._travel())]
            case "drag":
                axis = random.choice(("dx", "dy"))
                return [kinds.Drag.model_validate({**aim, axis: random.choice((-200, -40, 40, 200)), "ms": 100})]
            case "click" | "dblclick" | "tap" if spot and spot.control.picker:
                # The browser's own pop-up would take the input from the page, so its value is changed with a key.
                return [kinds.Focus(**aim), kinds.Press(key=random.choice(("ArrowDown", "ArrowUp")))]
            case "click" | "dblclick" | "tap":
                return [MODELS[kind].model_validate(aim)]
            case "focus" | "fill" | "upload" | "swipe" | "goto" | "close" | "wait" | "wait-for" | "checkpoint":
                return ()
            case forgotten:
                assert_never(forgotten)

    def _aim(self, kind: str, spot: Spot) -> dict[str, Any]:
        """Of an element's names, the one that a rule knows it by."""
        ruled = (name for name in spot.names for on in self._patterns if on.kind in (kind, None) and _names(on, name))
        name, nth = next(chain(ruled, spot.names, spot.control.targets), None) or self._name(spot.control) or ("", 0)
        return {field: value for field, value in (("target", name), ("nth", nth)) if value}

    def _travel(self) -> dict[str, Any]:
        return {"ms": self._random.choice((100, 250))} if self._random.random() < 0.2 else {}

    def _right_click(self, spots: list[Spot]) -> Sequence[Action]:
        """Not on the scenario's targets, where the menu that it opens would be taken for their own popup."""
        known = set(self._scenario.target_names())
        others = [spot for spot in _permitted("click", spots) if known.isdisjoint(spot.control.within)]
        spot = self._favourite([spot for spot in others if not spot.control.picker], "right-click")
        return [kinds.Click(**aim, button="right")] if spot and (aim := self._aim("click", spot)) else ()

    def _click_on_cover(self, spots: list[Spot], sample: Sample) -> Sequence[Action]:
        """A click where a covered target is, which lands on a backdrop."""
        reachable = {name for spot in spots for name, _ in spot.names} | {*self._scenario.fuzz.exclude}
        covered = [
            name for name, found in sample.targets.items() if name not in reachable and found and found[0].visible
        ]
        return [kinds.Click(target=self._random.choice(covered))] if covered else ()

    def _resize(self, sample: Sample) -> kinds.Resize:
        def side(name: str, least_part: float) -> int:
            given: int = getattr(self._scenario.viewport, name)
            default = max(round(given * least_part), 1), min(given * 5 // 4, MAX_SIDE_PX)
            least, most = getattr(self._scenario.fuzz, name) or default
            if name == "height" and self._random.random() < 0.5:
                return int(min(max(sample.height, least), most))
            between = min(max(round(self._random.randint(least, most), -1), least), most)
            return int(self._random.choice((least, most, between, between)))

        return kinds.Resize(width=side("width", 2 / 3), height=side("height", 4 / 5))

    def _move(self, spots: list[Spot], sample: Sample) -> Sequence[Action]:
        random = self._random
        rects = [spot.control.rect for spot in spots]
        # A rule on every move means a move away from everything.
        if rects and random.random() < 0.3 and not any(pattern.kind == "move" for pattern in self._patterns):
            rect = random.choice(rects)
            x, y = rect.centre
            x, y = random.choice(((rect.x + 2, y), (rect.right - 2, y), (x, rect.y + 2), (x, rect.bottom - 2)))
            if 0 <= x < sample.view.width and 0 <= y < sample.view.height:
                return [kinds.Move(x=round(x), y=round(y))]
        rects += [match.rect for matches in sample.targets.values() for match in matches if match.visible]
        rects = [rect for rect in rects if rect.width * rect.height < sample.width * sample.height * 0.8]
        for _ in range(20):
            point = random.randrange(0, int(sample.view.width), 10), random.randrange(0, int(sample.view.height), 10)
            if not any(rect.contains(point, margin_px=20) for rect in rects):
                return [kinds.Move(x=point[0], y=point[1], **self._travel())]
        return ()

    def _type(self, aim: dict[str, Any], recording: Recording) -> Sequence[Action]:
        """More of a word that the field has begun. A field that holds a whole word is cut back or cleared first."""
        random, text = self._random, ""
        element = None
        for action, record in zip(recording.scenario.actions, recording.actions, strict=False):
            if isinstance(action, kinds.Entry) and (action.target, action.nth) == (aim["target"], aim.get("nth", 0)):
                element = record.element
            if record.keystrokes and element is not None:
                after = recording.samples[record.end_frame].focus.id
                text = record.keystrokes[-1].value if record.element == element or after == element else text
        longer = [word for word in self._words if word.startswith(text) and word != text]
        if not longer:
            if element is not None and recording.samples[-1].focus.id == element:
                return _CLEAR[random.randrange(2) :] if "press" in self._kinds else ()
            return [kinds.Focus(**aim), *_CLEAR] if "press" in self._kinds else ()
        rest = random.choice(longer)[len(text) :]
        typed = rest[: random.choice((1, 1, 2, 3, len(rest)))]
        delay_ms = random.choice((0, 33, 100)) if 1 < len(typed) < 10 else 0
        return [kinds.Type(**aim, text=typed, delay_ms=delay_ms) if delay_ms else kinds.Type(**aim, text=typed)]


def vocabulary(scenario: Scenario, hints: Sequence[Action]) -> tuple[str, ...]:
    """The texts to type: those given, else those that the scenario's actions, rules and network know of."""
    typed_keys = {rule.key for rule in scenario.requests if rule.state == "$value"}
    specs = [spec for spec in scenario.requirements if isinstance(spec, LatestRequestWins) and spec.key in typed_keys]
    queries = (parse_qsl(rule.url.partition("?")[2]) for rule in scenario.network)
    known = [
        *(value for query in queries for _, value in query if "*" not in value),
        *(state for spec in specs for state in spec.terminal),
        *(action.typed for action in hints if isinstance(action.typed, str)),
    ]
    return scenario.fuzz.texts or tuple(dict.fromkeys(word for word in known if word and "__hidden-" not in word))


def _names(pattern: ActionPattern, name: tuple[str, int]) -> bool:
    return pattern.target == name[0] and pattern.nth in (None, name[1])


def _suited(kind: str, spots: list[Spot]) -> list[Spot]:
    if issubclass(MODELS[kind], kinds.Unaimed | kinds.Return):
        return []
    if kind in ("type", "paste"):
        return [spot for spot in spots if spot.control.editable]
    if kind == "select":
        return [spot for spot in _permitted(kind, spots) if spot.control.options]
    return [spot for spot in _permitted(kind, spots) if kind != "drag" or not spot.control.picker]


def _permitted(kind: str, spots: list[Spot]) -> list[Spot]:
    return [spot for spot in spots if not spot.control.refusal or MODELS[kind].effect != "commands"]


def _applies(kind: str, spots: list[Spot]) -> bool:
    return not issubclass(MODELS[kind], kinds.Aimed) or bool(_suited(kind, spots))


def _possible(action: Action, spots: list[Spot]) -> bool:
    aim = action.target, action.nth
    return action.target is None or any(aim in spot.control.targets for spot in _permitted(action.kind, spots))
