"""From a component to the scenario that is kept for it: ordinary use, with an interruption or two."""

from collections.abc import Sequence
from dataclasses import dataclass

from trace_ui.explore.blocked_writes import refusing
from trace_ui.explore.failures import Blocked
from trace_ui.explore.inference import duties
from trace_ui.explore.inference.components import TYPED, Carousel, Choices, Component, Page, Tabs
from trace_ui.explore.inference.script import HAND_MS, LINGER_MS, PopupScript, Script, hurry_ms, rest_ms, tens
from trace_ui.explore.inference.sessions import race
from trace_ui.explore.inference.triggers import Trigger
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import listed_briefly, quoted

_MAX_TABS = 6


@dataclass(frozen=True)
class Draft:
    scenario: Scenario
    notes: tuple[str, ...] = ()
    """What was allowed for, which the user should agree with."""


def draft(component: Component | None, page: Page, blocked: Sequence[Blocked], suspect: Trigger | None = None) -> Draft:
    """With no component, a scenario for the page, or for its `suspect`. `blocked` is what was kept from being sent."""
    script = Script(component, page)
    match component:
        case None:
            description = _control(script, suspect) if suspect else _whole_page(script)
        case Tabs():
            description = _tabs(script, component)
        case Carousel():
            description = _carousel(script, component)
        case Choices():
            description = race(script, component.trigger, component.peer, component.fetched)
        case _:
            script = PopupScript(component, page)
            duties.of_popup(script)
            description = _popup(script)
    if allowed := page.blank.fuzz.allow:
        description += f" It presses {listed_briefly(allowed)}, which looks harmful but sent nothing."
    rules = [rule for rule in refusing(page.blank, blocked).network if rule not in page.blank.network]
    if sent := ", ".join(f"{rule.method} {rule.url}" for rule in rules):
        script.notes.append(f'It sends {sent}. A rule in "network" refuses that: edit it to answer.')
        script.network += [rule.as_written() for rule in rules]
        script.waive("no-errors")
        script.require("no-errors", ignore=[duties.WORDLESS, "Failed to fetch", "Network Error"])
    return Draft(script.scenario(description), tuple(script.notes))


def _whole_page(script: Script) -> str:
    duties.of_page(script)
    script.do("wait", ms=500)
    script.do("checkpoint", name="Loaded")
    for _ in range(3):
        script.do("press", 150, key="Tab")
    script.do("scroll", 300, dy=400)
    script.shrink()
    script.do("checkpoint", name="Resized")
    script.turn()
    script.turn_back()
    return "Tab into the page, scroll it and resize it."


def _control(script: Script, control: Trigger) -> str:
    duties.of_page(script)
    aim = script.names.aim(control.way, control.words)
    script.do("hover" if control.use == "hover" else "click", LINGER_MS, **aim)
    if control.use == "type":
        script.do("type", LINGER_MS, **aim, text=TYPED)
        script.do("press", LINGER_MS, key="Backspace")
    return f"Use {quoted(control.title)}."


def _carousel(script: Script, carousel: Carousel) -> str:
    duties.of_carousel(script, carousel)
    on = script.aim(carousel.trigger, "trigger")
    for pause_ms in (HAND_MS, LINGER_MS):
        script.do("click", pause_ms, **on)
    script.do("checkpoint", name="Moved on")
    if sibling := carousel.slide.around.sibling:
        back = script.aim(sibling)
        for aim, pause_ms in ((back, LINGER_MS), (on, HAND_MS), (back, LINGER_MS)):
            script.do("click", pause_ms, **aim)
    return "Go on while it is still sliding, and turn back while it is."


def _tabs(script: Script, tabs: Tabs) -> str:
    there, home = duties.of_tabs(script, tabs)
    calm_ms, quick_ms = max(rest_ms(tabs.switching), 1000), hurry_ms(tabs.switching)
    script.do(**there, then_ms=calm_ms)
    script.do("checkpoint", name="Switched")
    for click, ms in ((home, calm_ms), (there, quick_ms), (home, calm_ms), (there, quick_ms), (home, quick_ms)):
        script.do(**click, then_ms=ms)
    script.do(**there, then_ms=calm_ms)
    script.do("checkpoint", name="Switched quickly")
    return "Switch tabs, then switch back and forth before the panel has caught up."


def _popup(script: PopupScript) -> str:
    popup = script.popup
    if popup.use == "type":
        return _typing(script)
    if popup.kind != "toast" and script.closers:
        return _opening_and_closing(script)
    if popup.kind != "toast":
        script.notes.append("Neither Escape, its trigger nor a close button closed it, so it is only opened.")
    script.open(1000)
    script.do("checkpoint", name="Open")
    if script.is_submenu:
        return "Bring up the menu."
    script.shrink()
    return f"Bring up the {popup.kind}, and resize the window under it."


def _typing(script: PopupScript) -> str:
    script.do(**script.use, text=script.popup.typed[0], then_ms=1200)
    script.do("checkpoint", name="Open")
    script.do(**script.use, text=script.popup.typed[1], then_ms=HAND_MS)
    script.do("press", 1200, key="Backspace")
    if script.closers:
        script.close()
    return "Type, wait for the suggestions, then type and erase faster than they come."


def _opening_and_closing(script: PopupScript) -> str:
    popup = script.popup
    script.start_closed()
    script.open()
    script.do("checkpoint", name="Open")
    if duties.traps_focus(popup):
        for key in ["Tab"] * min(popup.panel.tab_stops + 1, _MAX_TABS) + ["Shift+Tab"]:
            # After a key that let the focus out, the next may bring it back.
            script.do("press", 700, key=key)
    script.close()
    if not script.is_submenu:
        script.shrink()
    for way in list(script.closers)[1:] or script.closers:
        script.open()
        script.close(way=way)
    if popup.use == "hover":
        # The pointer only brushes past, and is gone before the delay is over.
        script.open(max(tens(popup.opening.start_ms / 2), 30))
        script.do("move", script.rest_ms, x=popup.away[0], y=popup.away[1], ms=30)
    if popup.twin:
        if popup.twin_stays_free:
            script.open()
        script.do(popup.use, script.rest_ms, target=script.trigger["target"], nth=popup.twin, mayMiss=True)
        script.close()
    script.do("checkpoint", name="Closed")
    script.open()
    # A click that comes while the trigger is still covered could press anything in the panel.
    script.close(max(hurry_ms(popup.closing), tens(popup.closing.reachable_ms)))
    script.open(LINGER_MS, may_miss=popup.blocks_trigger)
    script.do("checkpoint", name="Reopened")
    return f"Open and close the {popup.kind} in each way, resize, and open it again while it closes."
