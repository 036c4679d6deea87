"""A scenario in the making, and the steps that sessions for a popup are made of."""

import math
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from trace_ui.explore.inference.components import Closer, Component, Motion, Page, Popup
from trace_ui.explore.naming import Named, TargetNames, Way, selector_among, slug
from trace_ui.scenario.model import Scenario

Entry = dict[str, Any]

# No hand gives two inputs in less time, so what needs that is no bug that a user meets.
HAND_MS = 120
# Long enough for the timers that an earlier opening or closing may have left behind.
LINGER_MS = 1500
SHRINK_PX = 60
# What breaks a component takes few, and a short session is quick to reduce.
_FUZZED_INPUTS = 16
_MAY_MISS: Entry = {"mayMiss": True}
ESCAPE = {"kind": "press", "key": "Escape"}


def tens(number: float) -> int:
    return math.ceil(number / 10) * 10


def rest_ms(*motions: Motion) -> int:
    return math.ceil((max(motion.end_ms for motion in motions) + 400) / 100) * 100


def hurry_ms(motion: Motion) -> int:
    return max(tens(motion.middle_ms), HAND_MS)


class Script:
    def __init__(self, component: Component | None, page: Page) -> None:
        self.viewport = page.blank.viewport
        self.names = TargetNames()
        self.rules: list[Entry] = []
        self.actions: list[Entry] = []
        self.requirements: list[Entry] = []
        self.network: list[Entry] = []
        self.notes: list[str] = []
        """What was allowed for, which the user should agree with."""
        self._component, self._blank = component, page.blank

    def scenario(self, description: str) -> Scenario:
        blank, component = self._blank.as_written(), self._component
        place = slug(urlsplit(self._blank.path).path.removesuffix(".html"))
        words = [place, slug(component.trigger.words), component.kind] if component else [place, "page"]
        parts = {
            "targets": blank.get("targets", {}) | self.names.declared,
            "requests": self.rules,
            "network": [*self.network, *blank.get("network", ())],
        }
        return Scenario.model_validate(
            {
                **blank,
                "name": "-".join(dict.fromkeys("-".join(filter(None, words)).split("-"))),
                "description": description,
                **{key: value for key, value in parts.items() if value},
                "fuzz": blank.get("fuzz", {}) | {"minPauseMs": HAND_MS, "maxInputs": _FUZZED_INPUTS},
                "actions": self.actions,
                "requirements": self.requirements,
            }
        )

    def do(self, kind: str, then_ms: float = 0, **fields: Any) -> None:
        self.actions.append({"kind": kind, **fields})
        if then_ms:
            self.actions.append({"kind": "wait", "ms": then_ms})

    def shrink(self) -> None:
        width, height = self.viewport.width, self.viewport.height
        self.do("resize", 400, width=max(width - SHRINK_PX, min(width, 320)), height=max(height - SHRINK_PX, 1))

    def turn(self) -> None:
        """From wide to tall or the other way, which crosses the breakpoints between a phone and a desktop."""
        width, height = (400, 700) if self.viewport.width > self.viewport.height else (1100, 700)
        self.do("resize", 600, width=width, height=height)

    def turn_back(self) -> None:
        self.do("resize", 600, width=self.viewport.width, height=self.viewport.height)

    def aim(self, named: Named, words: str = "") -> Entry:
        """At something that may rightly be out of reach."""
        return self.names.aim(named.way, words or named.words) | _MAY_MISS

    def rule(self, key: str, on: Entry, state: str) -> None:
        self.rules.append({"key": key, "on": on, "state": state})

    def require(self, kind: str, **fields: Any) -> None:
        self.requirements.append({"kind": kind, **fields})

    def keep_only(self, *kinds: str) -> None:
        self.requirements = [one for one in self.requirements if one["kind"] in kinds]

    def waive(self, *kinds: str) -> None:
        self.requirements = [one for one in self.requirements if one["kind"] not in kinds]


class PopupScript(Script):
    def __init__(self, popup: Popup, page: Page) -> None:
        super().__init__(popup, page)
        self.popup, self.around = popup, popup.panel.around
        self.trigger = self.names.aim(popup.trigger.way, "field" if popup.use == "type" else "trigger")
        self.panel = self.names.name(popup.way, popup.kind)
        self.use = {"kind": popup.use, **self.trigger}
        # A menu's button that says it is expanded promises Escape, and not to open again what it has just closed.
        is_menu_button = popup.use == "click" and popup.kind == popup.panel.role == "menu" and self.around.says_expanded
        owed: list[Closer] = ["escape"] if popup.blocks_trigger or popup.ignores_trigger else ["escape", "trigger"]
        ways = [*popup.closers, *owed] if is_menu_button and popup.closers else popup.closers
        self.closers = {closer: self._closing_action(closer) for closer in ways}
        self.follows_another = bool(page.blank.setup)
        self.is_submenu = self.follows_another and popup.kind == "menu"
        self.rest_ms = rest_ms(popup.opening, popup.closing)

    def do(self, kind: str, then_ms: float = 0, **fields: Any) -> None:
        super().do(kind, then_ms, **fields)
        if kind == "resize" and self.is_submenu:
            # The menu around it may now hang out of the window, and a submenu then stays beside that, not its item.
            self.waive("geometry-anchored")

    def open(self, then_ms: float | None = None, *, may_miss: bool = False) -> None:
        self.do(**self.use | (_MAY_MISS if may_miss else {}), then_ms=then_ms or self.rest_ms)

    def close(self, then_ms: float | None = None, way: Closer | None = None) -> None:
        """A button in the panel is only there if the panel is."""
        action = self.closers[way or self.popup.closers[0]]
        self.do(**action | (_MAY_MISS if "target" in action else {}), then_ms=then_ms or self.rest_ms)

    def start_closed(self) -> None:
        if self.popup.use == "click" and (self.around.page_scrolls or self.around.scroller):
            # So that any scroll after this is the page's own.
            self.do("hover", 300, **self.trigger)
        if self.popup.trigger.expanded and self.popup.use == "click":
            self.open()

    def outside(self) -> Entry:
        """A click where the page has no control."""
        (x, y), anchor = self.popup.away, self.popup.anchor
        scrolled_px = anchor.scroll_y if anchor and not self.around.scroller else 0
        page = self.names.name(Way({"css": "html"}), "page")
        return {"kind": "click", "target": page, "at": {"x": x, "y": round(y + scrolled_px)}, **_MAY_MISS}

    def item(self) -> str:
        """The name of what can be chosen in the panel."""
        self.names.declared.setdefault(self.panel, self.popup.way.written)
        frame = {key: value for key, value in self.popup.way.locator.items() if key == "frame"}
        return self.names.name(Way({"css": self.around.item, **frame}), "item", within=self.panel)

    def any_of(self, ways: Sequence[Sequence[Way]], words: str, css: str = "") -> str:
        """One name for several elements."""
        selectors = [selector_among(some).locator["css"] for some in ways]
        return self.names.name(Way({"css": ", ".join(dict.fromkeys(filter(None, [*selectors, css])))}), words)

    def _closing_action(self, closer: Closer) -> Entry:
        popup = self.popup
        if closer == "button" and popup.panel.closer:
            return {"kind": "click", **self.names.aim(popup.panel.closer.way, "close")}
        if closer == "leave":
            return {"kind": "move", "x": popup.away[0], "y": popup.away[1], "ms": 100}
        return self.use if closer == "trigger" else ESCAPE
