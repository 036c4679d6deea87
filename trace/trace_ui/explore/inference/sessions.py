"""The sessions that break each kind of component, besides its own scenario."""

from collections.abc import Callable, Iterator, Sequence

from trace_ui.explore.inference import duties
from trace_ui.explore.inference.components import PRESS_MS, Component, Page, Popup, Tabs
from trace_ui.explore.inference.script import ESCAPE, HAND_MS, LINGER_MS, Entry, PopupScript, Script, hurry_ms, tens
from trace_ui.explore.naming import Named, Way
from trace_ui.recording.states import CLOSED, OPEN, holds_focus
from trace_ui.scenario.model import Scenario

Writer = Callable[[PopupScript], str | None]
"""Adds the actions and says what they do, or gives None if the session does not suit this component."""

_SLOW_ANSWER_MS = 900
_SCROLL_PX = 120
_MOVING_KEYS = ("ArrowDown", "PageDown", "PageUp", "End", "ArrowRight", "ArrowLeft", "Home", "ArrowUp")
# After a choice the app may do anything, and even open something else that goes by the same name.
_AFTER_A_CHOICE = ("page-recovers", "page-stays-put", "focus-trapped", "comes-to-rest", "no-errors")


def sessions(component: Component | None, page: Page) -> list[Scenario]:
    """The most promising first. The own scenario of any other kind leaves nothing to add."""
    if isinstance(component, Tabs):
        return list(_for_tabs(component, page))
    return list(_written(component, page)) if isinstance(component, Popup) else []


def _for_tabs(tabs: Tabs, page: Page) -> Iterator[Scenario]:
    if tabs.fetched:
        script = Script(tabs, page)
        yield script.scenario(race(script, tabs.trigger, tabs.home, tabs.fetched))
    if tabs.marker and tabs.marker.axis:
        script = Script(tabs, page)
        duties.of_marker(script, tabs, tabs.marker)
        script.do("click", LINGER_MS, **script.aim(tabs.trigger, "tab"))
        script.do("resize", LINGER_MS, width=script.viewport.width * 3 // 4, height=script.viewport.height)
        yield script.scenario("Narrow the window while another tab is selected.")


def race(script: Script, one: Named, other: Named, fetched: Sequence[str]) -> str:
    """`fetched` is what `one` asks for. The race comes first, as later the page may have kept that answer."""
    script.network += [{"url": url, "method": "GET", "delayMs": _SLOW_ANSWER_MS} for url in fetched]
    script.require("no-stale-content", target=script.names.name(Way({"css": "body"}), "page", state="text"))
    duties.of_page(script)
    calm_ms = _SLOW_ANSWER_MS + 1200
    for control, pause_ms in ((one, 2 * HAND_MS), (other, calm_ms), (one, calm_ms), (other, calm_ms)):
        script.do("click", pause_ms, **script.aim(control))
    return "Choose something else while the first answer is slow, then choose both again in peace."


def _written(popup: Popup, page: Page) -> Iterator[Scenario]:
    for write in _writers(popup):
        script = PopupScript(popup, page)
        duties.of_popup(script)
        script.start_closed()
        if description := write(script):
            yield script.scenario(description)


def _writers(popup: Popup) -> tuple[Writer, ...]:
    if popup.kind == "toast":
        return _show_again, _point_at_the_edge
    if popup.use == "type":
        return _reorder_answers, _come_back_to_the_field, _choose, _try_every_key, _scroll, _turn, _lose_an_answer
    if not popup.closers:
        return _come_back_to_the_field, _choose, _choose_and_watch, _scroll, _turn
    if popup.panel.around.in_field:
        return (
            _come_back_to_the_field,
            _choose,
            _interrupt,
            _scroll,
            _narrow,
            _turn,
            _open_the_neighbour,
            _click_outside,
            _try_every_key,
            _choose_and_watch,
        )
    if popup.use == "hover":
        return _slip_off, _sweep, _brush_the_neighbour, _cut_the_corner, _interrupt, _scroll, _focus_and_leave
    if popup.kind == "section":
        return _interrupt, _open_the_neighbour
    first = _choose, _interrupt, _use_keys, _narrow, _scroll, _turn, _press_again, _open_the_neighbour
    return *first, _click_outside, _move_about, _choose_by_key


def _open(script: PopupScript) -> None:
    if script.popup.use == "type":
        script.do(**script.use, text=script.popup.typed[0], mayMiss=True, then_ms=1200)
    else:
        script.open(max(script.rest_ms, 1000), may_miss=True)


def _interrupt(script: PopupScript) -> str:
    popup = script.popup
    script.open(hurry_ms(popup.opening))
    script.close(LINGER_MS)
    # That may have been dropped, and then this is what closes it.
    if "escape" in script.closers:
        script.close(way="escape")
    script.open(may_miss=True)
    # It has just gone, and its clean-up may not have run.
    script.close(max(tens(popup.closing.end_ms), tens(popup.closing.reachable_ms), HAND_MS))
    script.open(LINGER_MS, may_miss=True)
    script.close(HAND_MS)
    if not popup.blocks_trigger:
        script.open(HAND_MS)
        script.close(LINGER_MS)
    return "Close it while it opens, open it as soon as it has closed, and change your mind twice."


def _choose(script: PopupScript) -> str | None:
    if not (choices := script.around.choices):
        return None
    script.keep_only(*_AFTER_A_CHOICE)
    for nth in dict.fromkeys((choices[-1], choices[0], choices[len(choices) // 2])):
        _open(script)
        script.do("click", LINGER_MS, target=script.item(), nth=nth, mayMiss=True)
        # Once for what the choice may have opened, and once for the panel under that.
        for _ in range(2):
            script.do(**ESCAPE, then_ms=script.rest_ms + 300)
    _open(script)
    return "Choose an item, dismiss what that opens, and open it again."


def _choose_and_watch(script: PopupScript) -> str | None:
    if not (script.around.in_field and (choices := script.around.choices)):
        return None
    script.keep_only("no-errors")
    script.rules = []
    script.rule(script.panel, script.use, OPEN)
    script.rule(script.panel, {"kind": "drag", "target": script.item()}, CLOSED)
    script.require("stays-closed", target=script.panel)
    _open(script)
    script.do("drag", LINGER_MS, target=script.item(), nth=choices[0], ms=PRESS_MS, mayMiss=True)
    return "Choose an item with a press as long as a finger's. The list may close or stay, but not do both."


def _choose_by_key(script: PopupScript) -> str | None:
    if script.popup.kind != "menu" or not script.around.choices:
        return None
    script.keep_only(*_AFTER_A_CHOICE, "focus-valid")
    script.do("focus", HAND_MS, **script.trigger, mayMiss=True)
    for key, pause_ms in (("Enter", script.rest_ms), ("ArrowDown", 300), ("Enter", LINGER_MS)):
        script.do("press", pause_ms, key=key)
    return "Choose an item by keyboard."


def _click_outside(script: PopupScript) -> str:
    # Whether that closes it is its own affair, but it must know afterwards whether it is open.
    script.keep_only("latest-request-wins", "stays-closed", "state-announced", "page-recovers", "no-errors")
    for _ in range(2):
        script.open(may_miss=True)
        script.do(**script.outside(), then_ms=script.rest_ms + 600)
    return "Click on the page outside it, and open it again."


def _focus_and_leave(script: PopupScript) -> str | None:
    if script.popup.kind != "tooltip":
        return None
    script.rules = [{"key": script.panel, "on": {"kind": "click"}, "state": CLOSED}]
    script.keep_only("latest-request-wins", "no-errors")
    script.do("focus", LINGER_MS, **script.trigger, mayMiss=True)
    script.do(**script.outside(), then_ms=LINGER_MS)
    return "Give its control the focus, and take that away with a click elsewhere."


def _narrow(script: PopupScript) -> str:
    popup, viewport = script.popup, script.viewport
    script.open()
    width = viewport.width * 2 // 3
    if popup.anchor and max(popup.anchor.rect.right, popup.open.rect.width + 32, 320) < width:
        script.do("resize", 600, width=width, height=viewport.height)
    else:
        script.shrink()
    script.turn_back()
    script.close()
    return "Narrow the window while it is open."


def _turn(script: PopupScript) -> str:
    # A page need not be made for the other size, but it must survive a visit there.
    script.keep_only("page-recovers", "focus-valid", "state-announced", "comes-to-rest", "no-errors")
    _open(script)
    script.turn()
    script.do(**ESCAPE, then_ms=script.rest_ms + 300)
    script.turn_back()
    script.turn()
    _open(script)
    script.turn_back()
    script.do(**ESCAPE, then_ms=script.rest_ms)
    if script.popup.kind == "drawer":
        # On a wide screen it may be a part of the page.
        _open(script)
        script.do("resize", LINGER_MS, width=max(1500, script.viewport.width), height=script.viewport.height)
    return "Cross the breakpoints while it is open, and while it is closed."


def _scroll(script: PopupScript) -> str | None:
    around, anchor = script.around, script.popup.anchor
    if not (anchor and (around.scroller or around.page_scrolls)):
        return None
    pane = script.aim(around.scroller, "pane") if around.scroller else {}
    # So far that a popup which stays behind is plainly apart, but with the trigger still in view if there is room.
    dy = min(max(tens(anchor.rect.y / 2), 40), _SCROLL_PX)
    _open(script)
    script.do("scroll", 600, **pane, dy=dy)
    if "escape" in script.closers or script.popup.use == "hover":
        script.close()
        _open(script)
        script.close()
    return "Scroll while it is open, and open it again from there."


def _press_again(script: PopupScript) -> str | None:
    if script.popup.blocks_trigger:
        return None
    # Whether that closes it is its own affair, but it must not close on the way down and open on the way up.
    script.rule(script.panel, {**script.use, "kind": "drag"}, "toggle")
    script.keep_only("stays-closed", "page-recovers", "no-errors")
    script.open()
    script.do("drag", script.rest_ms, **script.trigger, ms=PRESS_MS, mayMiss=True)
    return "Press its trigger while it is open, for as long as a finger does."


def _open_the_neighbour(script: PopupScript) -> str | None:
    around, popup = script.around, script.popup
    other = around.sibling or next(iter(around.neighbours), None)
    if popup.blocks_trigger or not (other or around.field):
        return None
    script.keep_only(*_AFTER_A_CHOICE, "focus-stays", *["single-interactive"] * bool(popup.rival))
    if popup.panel.role == "menu" and around.only_menu and around.says_expanded and not script.follows_another:
        menus = script.names.name(Way({"css": "[role=menu]"}), "menus")
        script.require("single-interactive", target=menus, graceMs=script.rest_ms - 100)
    if around.field:
        script.open()
        script.do("click", LINGER_MS, **script.aim(around.field, "field"))
    if other:
        click = {"kind": "click", **script.aim(other)}
        if popup.rival:
            script.rule(script.panel, {"kind": "click", **script.names.aim(other.way, other.words)}, "$any")
        script.open(may_miss=True)
        script.do(**click, then_ms=script.rest_ms)
        if popup.kind == "section":
            script.do(**click, then_ms=script.rest_ms)
        script.do(**click, then_ms=hurry_ms(popup.opening))
        script.open(LINGER_MS, may_miss=True)
        script.do(**ESCAPE, then_ms=script.rest_ms)
    return "Turn to something else while it is open, and back before that has finished."


def _use_keys(script: PopupScript) -> str | None:
    panel = script.popup.panel
    if "button" in script.closers and panel.closer and panel.closer != panel.backdrop:
        script.open()
        script.do("focus", HAND_MS, **script.aim(panel.closer, "close"))
        script.do("press", script.rest_ms + 600, key="Enter")
    if "escape" not in script.closers:
        return "Press its close button by keyboard." if script.actions else None
    for keys in (["Enter"], ["Enter", "ArrowDown"]):
        script.do("focus", HAND_MS, **script.trigger, mayMiss=True)
        for key in keys:
            script.do("press", script.rest_ms, key=key)
        script.close(script.rest_ms + 600, "escape")
    script.open(may_miss=True)
    script.close(tens(script.popup.closing.end_ms) + HAND_MS, "escape")
    script.do("press", LINGER_MS, key="Tab")
    return "Open and close it by keyboard, and go on with Tab."


def _move_about(script: PopupScript) -> str | None:
    if not holds_focus(script.popup.open):
        return None
    script.keep_only("no-errors")
    # These keys come in runs, so focus that is lost for longer than the pause between two loses the next.
    script.require("focus-valid", graceMs=HAND_MS, keyboardOnly=True)
    script.open(script.rest_ms + 600)
    for key in _MOVING_KEYS:
        script.do("press", 600, key=key)
    return "Move about in it with the arrows and the page keys, as through a calendar's months."


def _try_every_key(script: PopupScript) -> str:
    script.keep_only("no-errors")
    script.do("click", script.rest_ms, **script.trigger, mayMiss=True)
    for key in (*_MOVING_KEYS, "Backspace", "Escape", "ArrowUp"):
        script.do("press", 2 * HAND_MS, key=key)
    return "Press each key that it may listen for, before anything has been typed."


def _slip_off(script: PopupScript) -> str:
    # The motion was timed from the end of a slower move.
    for pause_ms in dict.fromkeys((50, tens(script.popup.closing.middle_ms) + 80)):
        script.open()
        script.do("move", pause_ms, x=script.popup.away[0], y=script.popup.away[1])
        script.open(LINGER_MS, may_miss=True)
        script.close()
    return "Slip off its control, and come back before it has gone."


def _brush_the_neighbour(script: PopupScript) -> str | None:
    if not (other := script.around.sibling):
        return None
    script.keep_only("no-errors")
    script.require("operable", target=script.trigger["target"])
    script.do("hover", max(tens(script.popup.opening.start_ms / 2), 30) - 10, **script.aim(other))
    script.do("move", LINGER_MS, x=script.popup.away[0], y=script.popup.away[1])
    return "Brush past the next control, before its delay is over."


def _sweep(script: PopupScript) -> str | None:
    if not (other := script.around.sibling):
        return None
    away: Entry = {"kind": "move", "x": script.popup.away[0], "y": script.popup.away[1]}
    # The next control may share this popup, so only leaving both asks for it to close.
    script.rules = [rule for rule in script.rules if rule["on"]["kind"] != "leave"]
    script.rule(script.panel, away, CLOSED)
    script.rule(script.panel, {"kind": "hover", **script.names.aim(other.way, other.words)}, "$any")
    script.waive("geometry-anchored", "geometry-origin", "state-announced")
    for stay_ms in (script.rest_ms, max(tens(script.popup.opening.start_ms / 2), 30)):
        script.open()
        script.do("hover", stay_ms, **script.aim(other))
        script.do(**away, then_ms=LINGER_MS)
    return "Go on to the next control, and leave that after and before its delay."


def _cut_the_corner(script: PopupScript) -> str | None:
    popup, rect = script.popup, script.popup.open.rect
    if popup.kind != "menu" or not popup.anchor or popup.anchor.rect.x < rect.centre[0] < popup.anchor.rect.right:
        return None
    if not rect.y < popup.anchor.rect.centre[1] < rect.bottom:
        return None
    script.rules = [{"key": script.panel, "on": script.use, "state": OPEN}]
    script.keep_only("latest-request-wins", "no-errors")
    script.open()
    script.do("move", script.rest_ms, x=round(rect.centre[0]), y=round(rect.bottom - 12), ms=100)
    return "Head straight for the last item of a submenu, across the items below the one that opened it."


def _show_again(script: PopupScript) -> str:
    popup = script.popup
    script.waive("geometry-origin")
    for neighbour in script.around.neighbours:
        # One of these may dismiss it.
        for pause_ms in (HAND_MS, 500):
            script.open(600, may_miss=True)
            script.do("click", pause_ms, **script.aim(neighbour))
            script.open(LINGER_MS, may_miss=True)
            script.do("click", LINGER_MS, **script.aim(neighbour))
    if popup.lasts_ms:
        script.do("wait", ms=popup.lasts_ms)
        script.open(tens(popup.lasts_ms + HAND_MS), may_miss=True)
    script.open(LINGER_MS, may_miss=True)
    return "Bring it up again while it is leaving."


def _point_at_the_edge(script: PopupScript) -> str:
    rect = script.popup.open.rect
    script.keep_only("no-errors")
    script.require("no-flicker", target=script.panel)
    script.require("comes-to-rest", target=script.panel, withinMs=1500)
    # A stack spreads out under the pointer, as a single one does not.
    for _ in range(3):
        script.open(max(tens(script.popup.opening.end_ms), 400), may_miss=True)
    script.do("move", 2000, x=round(rect.centre[0]), y=int(rect.bottom) - 2)
    return "Rest the pointer on its edge, from where it may slip away and come back."


def _reorder_answers(script: PopupScript) -> str:
    script.network += [{"url": url, "method": "GET", "delayMs": _SLOW_ANSWER_MS} for url in script.popup.fetched]
    calm_ms = _SLOW_ANSWER_MS + 1200
    # Long enough for a debounce to let the first request go.
    script.do(**script.use, text=script.popup.typed[0], then_ms=HAND_MS if not script.popup.fetched else 400)
    script.do(**script.use, text=script.popup.typed[1], then_ms=calm_ms)
    script.do("press", calm_ms, key="Backspace")
    script.do(**script.use, text=script.popup.typed[1], then_ms=calm_ms)
    return "Type on while the first answer is slow, then ask for both again in peace."


def _come_back_to_the_field(script: PopupScript) -> str | None:
    if not (script.around.in_field and script.around.item):
        return None
    script.keep_only("geometry-anchored", "no-errors")
    # What shows only until the new answer is asked for is the old one.
    script.require("no-flicker", target=script.item(), maxMs=350)
    _open(script)
    script.do("press", 1000, key="Tab")
    script.do("click", LINGER_MS, **script.trigger, mayMiss=True)
    return "Leave the field with its suggestions open, and come back to it."


def _lose_an_answer(script: PopupScript) -> str | None:
    if not script.popup.fetched:
        return None
    script.network += [{"url": url, "method": "GET", "delayMs": 100, "fail": True} for url in script.popup.fetched]
    # How the page tells of the failure is its own affair, but it must stop saying that it is busy.
    busy = "[...document.querySelectorAll('[aria-busy=true]')].some(visible)"
    script.requirements = [{"kind": "eventually", "after": busy, "expression": f"!{busy}", "withinMs": 15_000}]
    _open(script)
    return "Type while the connection is down."
