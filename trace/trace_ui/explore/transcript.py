"""From what a person did in a window to the actions of a scenario."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, Protocol
from urllib.parse import urlsplit

from msgspec import Struct, convert

from trace_ui.builds.urls import join
from trace_ui.explore.naming import Named, TargetNames
from trace_ui.recording.model import FRAME_MS
from trace_ui.scenario.base import MAX_DURATION_MS, PASSWORD_VARIABLE
from trace_ui.scenario.context import Viewport
from trace_ui.scenario.keys import parse_chord
from trace_ui.scenario.model import MAX_ACTIONS, Scenario

# A press that moves less than this is a click with an unsteady hand.
_DRAG_PX = 5
# Events of one kind that are closer than this are one action. A longer pause in typing can fire a debounced handler.
_JOIN_MS = {"text": 300, "wheel": 150, "resize": 300, "secret": math.inf, "fill": math.inf}
_MAX_TEXT = 10_000
# A navigation that begins this soon after the page has asked for one is the page's.
_LED_MS = 1000
_ARRIVALS = ("address", "traverse", "reload", "closed")
# In a replay these do nothing, and what they did in the window is recorded by itself.
_BROWSER_KEYS = ("F5", "Control+r", "Meta+r", "Control+l", "Meta+l", "Alt+ArrowLeft", "Alt+ArrowRight")
_CLOSING_KEYS = ("Control+w", "Meta+w", "Control+Shift+W", "Meta+q", "Alt+F4")


class Secrets(Protocol):
    def add(self, value: str) -> None: ...

    def add_address(self, url: str) -> None: ...

    def hide(self, text: str) -> str: ...


class _Target(Named, frozen=True, kw_only=True):
    id: str
    """Different for each element of each document."""
    frames: tuple[str, ...] | None
    """None inside an iframe of another origin."""


class _Event(Struct, frozen=True, rename="camel"):
    """What page/discover/watch.js tells."""

    kind: str = ""
    ms: float = 0
    target: _Target | None = None
    text: str = ""
    x: float = 0
    y: float = 0
    dx: float = 0
    dy: float = 0
    at: dict[str, int] | None = None
    central: bool = True
    on_button: bool = False
    answered: bool = False
    button: str = "left"
    modifiers: tuple[str, ...] = ()
    touch: bool = False
    files: tuple[str, ...] = ()
    in_place: bool = False

    @property
    def element(self) -> object:
        return self.target and (self.target.id, self.target.frames)


@dataclass
class _Step:
    ms: float
    action: dict[str, Any]


@dataclass(frozen=True)
class Transcript:
    scenario: Scenario
    variables: list[str]
    """The environment variables that stand for passwords."""
    left_out: list[str]
    """What the person did that a scenario cannot hold."""


def transcribe(told: Sequence[Any], blank: Scenario, size: tuple[int, int], secrets: Secrets, url: str) -> Transcript:
    """`size` is the page's at the start, and `url` the build's."""
    events = sorted((event for event in convert(told, list[_Event]) if event.kind), key=lambda event: event.ms)
    events = list(_persons_own(events))
    while events and (events[0].kind == "resize" or events[-1].text in _CLOSING_KEYS):
        if events[0].kind == "resize":
            size = round(events[0].x), round(events.pop(0).y)
        else:
            events.pop()
    writer = _Writer(secrets, events, size, url)
    actions = list(_paced(writer.steps))
    if len(actions) > MAX_ACTIONS:
        writer.left_out.append(f"everything after the first {MAX_ACTIONS} actions")
    written = {
        **blank.as_written(),
        "viewport": Viewport(width=size[0], height=size[1]),
        "targets": writer.names.declared,
        "actions": actions[:MAX_ACTIONS],
        "requirements": [{"kind": "focus-valid"}, {"kind": "no-errors"}],
    }
    variables = list(writer.variables.values())
    return Transcript(Scenario.model_validate(written), variables, list(dict.fromkeys(writer.left_out)))


def _persons_own(events: Sequence[_Event]) -> Iterator[_Event]:
    """Without the first load, the navigations that the page led to, and the keys that worked the browser."""
    led_ms, begun = -math.inf, False
    for event, following in pairwise([*events, _Event()]):
        if event.kind == "led":
            led_ms = event.ms
        elif event.kind in _ARRIVALS:
            if begun and (event.in_place or event.ms - led_ms > _LED_MS):
                yield event
            led_ms, begun = -math.inf, True
        elif not (event.kind == "key" and following.kind in _ARRIVALS and event.text in _BROWSER_KEYS + _CLOSING_KEYS):
            begun |= event.kind != "resize"
            yield event


def _runs(events: Sequence[_Event]) -> Iterator[list[_Event]]:
    """The events of each action."""
    run: list[_Event] = []
    for event in events:
        if run and not (
            (event.kind, event.element) == (run[-1].kind, run[-1].element)
            and event.ms - run[-1].ms < _JOIN_MS.get(event.kind, 0)
        ):
            yield run
            run = []
        run.append(event)
    if run:
        yield run


def _without_half_passwords(runs: list[list[_Event]]) -> list[list[_Event]]:
    """A password that is typed in two goes, with a look at it in between, is one password."""
    kept, later = [], dict[object, str]()
    for run in reversed(runs):
        if run[0].kind == "secret":
            field, value = run[0].element, run[-1].text
            next_value, later[field] = later.get(field), run[0].text
            if next_value is not None and len(value) > 1 and value in (next_value[:-1], next_value + value[-1]):
                continue
        elif run[0].text == "Enter":
            later.clear()
        kept.append(run)
    return kept[::-1]


def _paced(steps: Sequence[_Step]) -> Iterator[dict[str, Any]]:
    """With the waits that make each action begin when it did."""
    for step, following in pairwise([*steps, None]):
        assert step
        action = step.action
        gap_ms = following.ms - step.ms if following else math.inf
        if "delayMs" in action:
            # The last character's delay would run into the next action.
            action["delayMs"] = min(action["delayMs"], int(min(gap_ms, MAX_DURATION_MS) / len(action["text"])))
        # A replay spends whole frames on each character.
        typing_ms = round(action["delayMs"] / FRAME_MS) * FRAME_MS * len(action["text"]) if "delayMs" in action else 0
        yield action
        wait_ms = gap_ms - max(typing_ms, action.get("ms", 0), FRAME_MS)
        if following and wait_ms >= FRAME_MS:
            yield {"kind": "wait", "ms": round(min(wait_ms, MAX_DURATION_MS), -1)}


class _Writer:
    def __init__(self, secrets: Secrets, events: Sequence[_Event], size: tuple[int, int], url: str) -> None:
        self.names = TargetNames()
        self.steps: list[_Step] = []
        self.variables: dict[str, str] = {}
        self.left_out: list[str] = []
        self._secrets = secrets
        self._size = size
        self._url = url
        self._down: _Event | None = None
        self._clicked: _Event | None = None
        self._filled: set[str] = set()
        if any(event.target and event.target.frames is None for event in events):
            self.left_out.append("input inside an iframe of another origin")
        runs = list(_runs([event for event in events if not event.target or event.target.frames is not None]))
        runs = _without_half_passwords(runs)
        for run in runs:
            if run[0].kind == "secret":
                secrets.add(run[-1].text)
        for run in self._with_strays_hidden(runs):
            self._write(run)

    def _with_strays_hidden(self, runs: list[list[_Event]]) -> Iterator[list[_Event]]:
        """A password that also went into a plain field, as by a slip, is a password there too."""
        for (kind, _), group in groupby(runs, key=lambda run: (run[0].kind.replace("paste", "text"), run[0].element)):
            parts = list(group)
            whole = "".join(event.text for run in parts for event in run)
            if kind == "text" and self._secrets.hide(whole) != whole:
                yield [_Event("secret", parts[0][0].ms, parts[0][0].target, whole)]
            else:
                yield from parts

    def _write(self, run: list[_Event]) -> None:
        event, last = run[0], run[-1]
        match event.kind:
            case "down":
                self._down = event
            case "up" if self._down:
                self._release(self._down, event)
            case "dblclick":
                self._join_clicks(event)
            case "hover":
                self._add(event, "hover", **self._aim(event), **self._place(event), mayMiss=True)
            case "leave":
                self._add(event, "move", x=round(event.x), y=round(event.y), ms=50)
            case "key":
                self._press(event)
            case "text":
                self._type(run)
            case "secret":
                self._type_secret(event, last.text)
            case "select":
                self._add(event, "select", **self._aim(event), option=self._secrets.hide(event.text))
            case "fill":
                self._add(last, "fill", **self._aim(event), text=last.text)
            case "paste":
                for start in range(0, len(event.text), _MAX_TEXT):
                    self._add(event, "paste", **self._aim(event), text=event.text[start : start + _MAX_TEXT])
            case "focus":
                self._add(event, "focus", **self._aim(event))
            case "upload" if event.files:
                self._upload(event)
            case "wheel":
                sums = {"dy": round(sum(one.dy for one in run)), "dx": round(sum(one.dx for one in run))}
                self._add(event, "scroll", **self._aim(event), **{axis: px for axis, px in sums.items() if px})
            case "resize" if (size := (round(last.x), round(last.y))) != self._size and min(size) > 0:
                self._size = size
                self._add(last, "resize", width=size[0], height=size[1])
            case "reload":
                self._add(event, "reload")
            case "traverse" if event.dy:
                for _ in range(abs(round(event.dy))):
                    self._add(event, "back" if event.dy < 0 else "forward")
            case "traverse":
                self.left_out.append("going back or forward from another site")
            case "address":
                self._goto(event)
            case "closed":
                self._add(event, "close")

    def _release(self, down: _Event, up: _Event) -> None:
        dx, dy = round(up.x - down.x), round(up.y - down.y)
        self._down, self._clicked = None, down
        held = {"modifiers": down.modifiers} if down.modifiers else {}
        how = {**self._aim(down), **held, **({} if down.button == "left" else {"button": down.button})}
        ms = min(round(up.ms - down.ms, -1), MAX_DURATION_MS)
        if math.hypot(dx, dy) < _DRAG_PX:
            self._add(down, "tap" if down.touch else "click", **how, **self._place(down))
        elif zone := self._aim(up):
            to = {"to": zone["target"], **({"toNth": zone["nth"]} if "nth" in zone else {})}
            self._add(down, "drag", **how, at=down.at, **to, dx=round(up.dx), dy=round(up.dy), ms=ms)
        else:
            self._add(down, "swipe" if down.touch else "drag", **how, at=down.at, dx=dx, dy=dy, ms=ms)

    def _upload(self, event: _Event) -> None:
        """The click that opened the chooser becomes the upload. A page learns only the names of the files."""
        aim = {}
        clicks = [step for step in self.steps if step.action["kind"] not in ("hover", "move")][-1:]
        if clicks and clicks[0].action["kind"] == "click":
            self.steps.remove(clicks[0])
            aim = {field: value for field, value in clicks[0].action.items() if field in ("target", "nth")}
        if aim := aim or self._aim(event):
            self._add(event, "upload", **aim, files=event.files)
            self.left_out.append(f"the folder of {', '.join(event.files)}. Put a copy beside the scenario")
        else:
            self.left_out.append(f"the choice of {', '.join(event.files)}")

    def _goto(self, event: _Event) -> None:
        base, entered = urlsplit(join(self._url, "x")), urlsplit(event.text)
        folder = base.path.removesuffix("x")
        self._secrets.add_address(event.text)
        if entered.netloc != base.netloc.rpartition("@")[2] or not entered.path.startswith(folder):
            self.left_out.append("going to an address outside the build")
        elif self._secrets.hide(event.text) != event.text:
            self.left_out.append("going to an address that holds a secret")
        else:
            path = "/" + entered.path.removeprefix(folder)
            self._add(event, "goto", path=entered._replace(scheme="", netloc="", path=path).geturl())

    def _join_clicks(self, event: _Event) -> None:
        """Two quick clicks on a button stay two, with their pause: that is how a user interrupts a transition."""
        clicked = self._clicked
        if not clicked or [step.action["kind"] for step in self.steps[-2:]] != ["click", "click"]:
            return
        if event.answered or not clicked.on_button:
            self.steps.pop()
            # It selects the word under the pointer.
            self.steps[-1].action |= {"kind": "dblclick"} | ({} if clicked.on_button else {"at": clicked.at})

    def _press(self, event: _Event) -> None:
        try:
            parse_chord(event.text)
        except ValueError:
            self.left_out.append(f"the key {event.text}")
        else:
            self._add(event, "press", key=event.text)

    def _type(self, run: list[_Event]) -> None:
        text = "".join(event.text for event in run)
        delay_ms = round((run[-1].ms - run[0].ms) / max(len(text) - 1, 1))
        for start in range(0, len(text), _MAX_TEXT):
            pace = {"delayMs": delay_ms} if delay_ms else {}
            self._add(run[0], "type", **self._aim(run[0]), text=text[start : start + _MAX_TEXT], **pace)

    def _type_secret(self, event: _Event, value: str) -> None:
        """Only what the field held in the end is replayed, at once: keys and their pace would tell too much."""
        aim = self._aim(event)
        if aim["target"] in self._filled:
            self._add(event, "fill", **aim, text="")
        if value:
            number = len(self.variables) + 1
            name = self.variables.setdefault(value, PASSWORD_VARIABLE + (f"_{number}" if number > 1 else ""))
            self._add(event, "type", **aim, text={"env": name})
            self._filled.add(aim["target"])

    def _aim(self, event: _Event) -> dict[str, Any]:
        """By the best name that does not spell a secret, as one that a page makes from what was typed might."""
        if (target := event.target) is None:
            return {}
        hide = self._secrets.hide
        clean = (way for way in target.ways if all(hide(text) == text for text in way.locator.values()))
        way = next(clean, None)
        if way is None:
            # A password such as "password" is in the field's own id by chance.
            way = target.ways[-1]
        words = target.words if hide(target.words) == target.words else "target"
        frames = target.frames or ()
        return self.names.aim(way, words, **({"frame": frames[0] if len(frames) == 1 else frames} if frames else {}))

    @staticmethod
    def _place(event: _Event) -> dict[str, Any]:
        return {} if event.central else {"at": event.at}

    def _add(self, event: _Event, kind: str, /, **fields: Any) -> None:
        self.steps.append(_Step(event.ms, {"kind": kind, **fields}))
