"""From a component to its scenario: a session that interrupts it, and the requirements that such a component has."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from trace_ui.checks.geometry_origin import best_fit
from trace_ui.checks.shapes import gap_px
from trace_ui.explore.blocked_writes import refusing
from trace_ui.explore.failures import Blocked
from trace_ui.explore.inference.components import TYPED, Closer, Component, Motion, Popup, Tabs
from trace_ui.explore.naming import TargetNames, slug
from trace_ui.explore.policies.probe import Page
from trace_ui.recording.states import CLOSED, OPEN
from trace_ui.scenario.model import Scenario

Entry = dict[str, Any]

# A longer way from its place, at the first opening, is taken for a mistake.
_MAX_SLIDE_PX = 64
_BESIDE_PX = 24
_SHRINK_PX = 60
_MAX_TABS = 6


@dataclass(frozen=True)
class Draft:
    scenario: Scenario
    notes: tuple[str, ...] = ()
    """What was allowed for, which the user should agree with."""


def draft(component: Component | None, page: Page, blocked: Sequence[Blocked]) -> Draft:
    """With no component, a scenario for the page as a whole. `blocked` is what trying it was kept from sending."""
    writer = _Writer(page)
    if component is None:
        writer.whole_page()
    elif isinstance(component, Tabs):
        writer.tabs(component)
    else:
        writer.popup(component)
    return writer.finish(component, blocked)


def _tens(number: float) -> int:
    return math.ceil(number / 10) * 10


class _Writer:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._viewport = page.blank.viewport
        self._names = TargetNames()
        self._description = ""
        self._rules: list[Entry] = []
        self._actions: list[Entry] = []
        self._requirements: list[Entry] = []
        self._notes: list[str] = []

    def finish(self, component: Component | None, blocked: Sequence[Blocked]) -> Draft:
        network = refusing(self._page.blank, blocked).network
        if sent := ", ".join(f"{rule.method} {rule.url}" for rule in network):
            self._notes.append(f'It sends {sent}. A rule in "network" refuses that: edit it to answer.')
        self._require("focus-valid")
        self._require("no-errors", **({"ignore": ["Failed to fetch", "Network Error"]} if network else {}))
        place = slug(urlsplit(self._page.blank.path).path.removesuffix(".html"))
        words = [place, slug(component.trigger.words), component.kind] if component else [place, "page"]
        written = {
            "name": "-".join(dict.fromkeys("-".join(filter(None, words)).split("-"))),
            "description": self._description,
            **self._page.blank.as_written(),
            **{key: value for key, value in (("requests", self._rules), ("network", network)) if value},
            **({"targets": self._names.declared} if self._names.declared else {}),
            "actions": self._actions,
            "requirements": self._requirements,
        }
        return Draft(Scenario.model_validate(written), tuple(self._notes))

    def whole_page(self) -> None:
        self._description = "Tab into the page, scroll it and resize it."
        self._wait(500)
        self._do("checkpoint", name="Loaded")
        for _ in range(3):
            self._do("press", 150, key="Tab")
        self._do("scroll", 300, dy=400)
        self._shrink()
        self._do("checkpoint", name="Resized")

    def tabs(self, tabs: Tabs) -> None:
        self._description = "Switch tabs, then switch back and forth before the panel has caught up."
        selected = {"state": {"attribute": "aria-selected"}}
        there = self._names.aim(tabs.trigger.way, f"{tabs.trigger.words} tab", **selected)
        home = self._names.aim(tabs.home.way, f"{tabs.home.words} tab", **selected)
        rest_ms, hurry_ms = self._rest_ms(tabs.switching), self._hurry_ms(tabs.switching)
        self._do("click", rest_ms, **there)
        self._do("checkpoint", name="Switched")
        for aim, ms in ((home, rest_ms), (there, hurry_ms), (home, rest_ms), (there, hurry_ms), (home, hurry_ms)):
            self._do("click", ms, **aim)
        self._do("click", rest_ms, **there)
        self._do("checkpoint", name="Switched quickly")
        keys = [(there["target"], ("true", "false"))] if there["target"] != home["target"] else []
        if tabs.panel and tabs.states:
            keys.append((self._names.name(tabs.panel, "panel"), tabs.states))
            self._require("comes-to-rest", target=keys[-1][0])
        for key, states in keys:
            for aim, state in zip((there, home), states, strict=True):
                self._rule(key, {"kind": "click", **aim}, state)
            self._require("latest-request-wins", key=key)
        chosen = json.dumps(f'{tabs.trigger.tabs} [role="tab"][aria-selected="true"]')
        self._require("always", expression=f"document.querySelectorAll({chosen}).length <= 1", graceMs=100)
        self._require("operable", target=home["target"])

    def popup(self, popup: Popup) -> None:
        trigger = self._names.aim(popup.trigger.way, "field" if popup.use == "type" else "trigger")
        panel = self._names.name(popup.way, popup.kind)
        use = {"kind": popup.use, **trigger}
        closers = {closer: self._closing_action(popup, closer, use) for closer in popup.closers}
        if popup.use == "type":
            self._typing(popup, use)
        elif popup.kind == "toast" or not closers:
            self._opening_only(popup, use)
        else:
            self._opening_and_closing(popup, use, closers)
            self._requests(popup, panel, use, closers)
        if popup.kind != "section":
            self._geometry(popup, panel, trigger["target"])
        if popup.use == "click" and closers and popup.kind != "toast":
            self._focus(popup, panel, trigger["target"])
        if popup.kind != "toast":
            self._require("single-interactive", target=panel)
        self._require("no-flicker", target=panel)
        self._require("comes-to-rest", target=panel)
        if closers or popup.kind == "toast":
            self._require("operable", target=trigger["target"])

    def _closing_action(self, popup: Popup, closer: Closer, use: Entry) -> Entry:
        if closer == "button" and popup.panel.closer:
            return {"kind": "click", **self._names.aim(popup.panel.closer.way, "close")}
        if closer == "leave":
            return {"kind": "move", "x": popup.away[0], "y": popup.away[1], "ms": 100}
        return use if closer == "trigger" else {"kind": "press", "key": "Escape"}

    def _typing(self, popup: Popup, use: Entry) -> None:
        self._description = "Type, wait for the suggestions, then type and erase faster than they come."
        self._do(**use, text=TYPED, then_ms=1200)
        self._do("checkpoint", name="Open")
        self._do(**use, text="n", then_ms=50)
        self._do("press", 1200, key="Backspace")
        if popup.closers:
            self._do("press", self._rest_ms(popup.closing), key="Escape")

    def _opening_only(self, popup: Popup, use: Entry) -> None:
        self._description = f"Bring up the {popup.kind}, and resize the window under it."
        if popup.kind != "toast":
            self._notes.append("Neither Escape, its trigger nor a close button closed it, so it is only opened.")
        self._do(**use, then_ms=1000)
        self._do("checkpoint", name="Open")
        self._shrink()

    def _opening_and_closing(self, popup: Popup, use: Entry, closers: dict[Closer, Entry]) -> None:
        self._description = f"Open and close the {popup.kind}, resize, open it again, and interrupt it on its way."
        rest_ms = self._rest_ms(popup.opening, popup.closing)
        close, *others = closers.values()
        if popup.trigger.expanded and popup.use == "click":
            self._do(**use, then_ms=rest_ms)
        self._do(**use, then_ms=rest_ms)
        self._do("checkpoint", name="Open")
        if self._traps_focus(popup):
            for key in ["Tab"] * min(popup.panel.tab_stops + 1, _MAX_TABS) + ["Shift+Tab"]:
                self._do("press", 150, key=key)
        self._do(**(others[-1] if others else close), then_ms=rest_ms)
        self._shrink()
        self._do(**use, then_ms=rest_ms)
        closing = popup.closing
        # Bootstrap's overlays do not support being reopened before they have closed.
        if not (popup.blocks_trigger and popup.trigger.bootstrap):
            # A click that comes while the trigger is still covered could press anything in the panel.
            self._do(**close, then_ms=max(self._hurry_ms(closing), _tens(closing.reachable_ms)))
            self._do(**use, **self._if_reachable(popup.blocks_trigger), then_ms=rest_ms)
            self._do("checkpoint", name="Reopened")
        by_button = popup.closers[0] == "button"
        self._do(**close, **self._if_reachable(by_button), then_ms=rest_ms)
        if not by_button:
            self._do(**use, then_ms=self._hurry_ms(popup.opening))
            self._do(**close, then_ms=rest_ms)
        if popup.closers[0] == "escape" and popup.trigger.bootstrap:
            self._do(**close, then_ms=rest_ms)
        if popup.use == "hover":
            # The pointer only brushes past, and is gone before the delay is over.
            self._do(**use, then_ms=30)
            self._do("move", rest_ms, x=close["x"], y=close["y"], ms=30)
        if popup.twin:
            if popup.twin_stays_free:
                self._do(**use, then_ms=rest_ms)
            self._do(popup.use, rest_ms, target=use["target"], nth=popup.twin)
            self._do(**close, then_ms=rest_ms)
        self._do("checkpoint", name="End")

    def _requests(self, popup: Popup, panel: str, use: Entry, closers: dict[Closer, Entry]) -> None:
        opened = popup.open.state or OPEN
        self._rule(panel, use, "toggle" if "trigger" in closers else opened)
        if popup.twin:
            # From another row, a click may move the panel or only close it.
            self._rule(panel, use | {"nth": popup.twin}, "$any")
        for closer, action in closers.items():
            if closer != "trigger":
                self._rule(panel, {**use, "kind": "leave"} if closer == "leave" else action, CLOSED)
        # Designs differ on whether a popup closes when the page moves under it.
        for kind in {"section": (), "dialog": (), "drawer": ("resize",)}.get(popup.kind, ("resize", "scroll")):
            self._rule(panel, {"kind": kind}, "$any")
        options: Entry = {} if opened == OPEN else {"terminal": [opened, CLOSED]}
        if popup.trigger.bootstrap and popup.kind in ("dialog", "drawer", "section"):
            options["ignoresMidTransition"] = True
            self._notes.append("Bootstrap drops a request made in mid-transition by design, so that is allowed.")
        self._require("latest-request-wins", key=panel, **options)

    def _geometry(self, popup: Popup, panel: str, trigger: str) -> None:
        rect, anchor = popup.open.rect, popup.anchor
        if popup.kind not in ("toast", "suggestions"):
            self._require("geometry-origin", target=panel, anchor=trigger, **self._entrance(popup))
        if popup.kind in ("dialog", "drawer") and rect.height > self._viewport.height - _SHRINK_PX > rect.y > 0:
            self._notes.append("It is taller than the window and may be meant to scroll, so it is not required to fit.")
        else:
            self._require("geometry-fits", target=panel)
        # A popover may belong anywhere, but a menu or a tooltip belongs at its trigger.
        beside = anchor is not None and gap_px(anchor.rect, rect) <= _BESIDE_PX
        if popup.kind in ("menu", "tooltip") or (popup.kind in ("popover", "suggestions") and beside):
            self._require("geometry-anchored", target=panel, anchor=trigger)

    def _entrance(self, popup: Popup) -> Entry:
        """What the first opening shows to be the design. Later ones, after a resize or an interruption, must match."""
        rest, first, viewport = popup.open.rect, popup.opening.first, self._viewport
        if first is None:
            return {}
        dx, dy = (start - end for start, end in zip(first.rect.centre, rest.centre, strict=True))
        beyond = {"left": -first.rect.x, "top": -first.rect.y}
        beyond |= {"right": first.rect.right - viewport.width, "bottom": first.rect.bottom - viewport.height}
        side = ("left", "right")[dx > 0] if abs(dx) > abs(dy) else ("top", "bottom")[dy > 0]
        if min(abs(dx), abs(dy)) < 1 and max(abs(dx), abs(dy)) > _MAX_SLIDE_PX and beyond[side] > 0:
            return {"fromEdge": side}
        start = popup.anchor.rect if popup.anchor else rest
        slide_px = max(abs(dx), abs(dy), best_fit(first.rect, rest, rest).offset_px)
        if best_fit(first.rect, start, rest).offset_px > 3 and slide_px <= _MAX_SLIDE_PX:
            self._notes.append(f"It moves {slide_px:.0f} px into place, which is taken for its design (slidePx).")
            return {"slidePx": _tens(slide_px)}
        return {}

    def _focus(self, popup: Popup, panel: str, trigger: str) -> None:
        if self._traps_focus(popup):
            self._require("focus-trapped", target=panel)
        if popup.kind in ("dialog", "menu") or popup.open.has_focus or popup.open.inside_focus:
            self._require("focus-returns", target=panel, to=trigger)

    @staticmethod
    def _traps_focus(popup: Popup) -> bool:
        modal = popup.panel.modal or ("dialog" in popup.panel.role and popup.blocks_trigger)
        return modal and popup.kind in ("dialog", "drawer")

    @staticmethod
    def _if_reachable(may_be_covered: bool) -> Entry:
        return {"mayMiss": True} if may_be_covered else {}

    @staticmethod
    def _rest_ms(*motions: Motion) -> int:
        return math.ceil((max(motion.end_ms for motion in motions) + 400) / 100) * 100

    @staticmethod
    def _hurry_ms(motion: Motion) -> int:
        return max(_tens(motion.middle_ms), 50)

    def _shrink(self) -> None:
        width, height = self._viewport.width, self._viewport.height
        self._do("resize", 400, width=max(width - _SHRINK_PX, min(width, 320)), height=max(height - _SHRINK_PX, 1))

    def _do(self, kind: str, then_ms: int = 0, **fields: Any) -> None:
        self._actions.append({"kind": kind, **fields})
        self._wait(then_ms)

    def _wait(self, ms: int) -> None:
        if ms:
            self._actions.append({"kind": "wait", "ms": ms})

    def _rule(self, key: str, on: Entry, state: str) -> None:
        self._rules.append({"key": key, "on": on, "state": state})

    def _require(self, kind: str, **fields: Any) -> None:
        self._requirements.append({"kind": kind, **fields})
