"""What must hold for each kind of component. What it was seen to do may narrow that, but never excuses a bug."""

import json

from trace_ui.checks.geometry_origin import best_fit
from trace_ui.checks.shapes import BESIDE_PX, gap_px
from trace_ui.explore.inference.components import Carousel, Marker, Popup, Tabs
from trace_ui.explore.inference.script import Entry, PopupScript, Script, tens
from trace_ui.explore.naming import Way
from trace_ui.recording.states import CLOSED, OPEN, holds_focus

# A longer way from its place, at the first opening, is taken for a mistake.
_MAX_SLIDE_PX = 64
# Less than this is not noticed: as a cut it only takes padding, and in a motion it is less than a frame's way.
_UNNOTICED = {"tolerancePx": 8}
# An entrance may start at the pointer, or at a corner of its trigger.
_NEAR_ITS_WAY = {"tolerancePx": 16}
# Focus that is back within this time has mended itself before anyone pressed a key.
_FOCUS = {"graceMs": 600}
# A promise that is rejected with no reason is a way to say no, as to a form that is not filled in.
WORDLESS = "Uncaught (in promise)"
_POPUPS = "dialog, [popover], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox]"


def of_page(script: Script) -> None:
    script.require("page-recovers")
    script.require("focus-stays")
    script.require("focus-valid", **_FOCUS, keyboardOnly=True)
    script.require("no-errors", ignore=[WORDLESS], caught=True)


def of_tabs(script: Script, tabs: Tabs) -> tuple[Entry, Entry]:
    """Gives the clicks on the other tab and on the first."""
    selected = {"state": {"attribute": "aria-selected"}}
    there = {"kind": "click", **script.names.aim(tabs.trigger.way, f"{tabs.trigger.words} tab", **selected)}
    home = {"kind": "click", **script.names.aim(tabs.home.way, f"{tabs.home.words} tab", **selected)}
    keys = [(there["target"], ("true", "false"))] if there["target"] != home["target"] else []
    if tabs.panel and tabs.states:
        keys.append((script.names.name(tabs.panel, "panel"), tabs.states))
        script.require("comes-to-rest", target=keys[-1][0])
    for key, states in keys:
        for click, state in zip((there, home), states, strict=True):
            script.rule(key, click, state)
        script.require("latest-request-wins", key=key, ignoresMidTransition=tabs.states in (None, (OPEN, CLOSED)))
    if not tabs.states or CLOSED in tabs.states:
        script.require("no-stale-content", target=script.names.name(Way({"role": "tabpanel"}), "content", state="text"))
    script.require(
        "always", expression=f"document.querySelectorAll({json.dumps(_selected(tabs))}).length <= 1", graceMs=100
    )
    if tabs.marker and (slide := tabs.slide).step_px and slide.end_ms - slide.start_ms > 80:
        # Going to a further tab, it may go faster.
        script.require("no-jump", target=script.names.name(tabs.marker.way, "marker"), maxPx=tens(4 * slide.step_px))
    of_page(script)
    return there, home


def of_marker(script: Script, tabs: Tabs, marker: Marker) -> None:
    """It stays centred on the selected tab."""
    names = [script.names.name(marker.way, "marker"), script.names.name(Way({"css": _selected(tabs)}), "selected tab")]
    size = "width" if marker.axis == "x" else "height"
    centre = f"(one) => one.getBoundingClientRect().{marker.axis} + one.getBoundingClientRect().{size} / 2"
    centres = f"{json.dumps(names)}.filter((name) => visible(name)).map((name) => target(name)).map({centre})"
    near = f"(one, _, all) => Math.abs(one - all[0]) <= {_UNNOTICED['tolerancePx']}"
    script.require("always", expression=f"{centres}.every({near})", graceMs=1200)


def _selected(tabs: Tabs) -> str:
    return f'{tabs.trigger.tabs} [role="tab"][aria-selected="true"]'


def of_carousel(script: Script, carousel: Carousel) -> None:
    # The track itself may be moved at a stroke to close a loop, while its slides stay where they are.
    track = next(way.locator["css"] for way in carousel.track.ways if "css" in way.locator and way.alone)
    slides = script.names.name(Way({"css": f"{track} > *"}), "slide")
    script.require("no-snap", target=slides, **_UNNOTICED)
    if not carousel.slide.plays_alone:
        script.require("comes-to-rest", target=slides)
    of_page(script)


def of_popup(script: PopupScript) -> None:
    popup, panel, trigger = script.popup, script.panel, script.trigger["target"]
    toggles = popup.kind not in ("toast", "suggestions") and bool(script.closers)
    if toggles:
        _requests(script)
        script.require("stays-closed", target=panel)
    elif popup.kind == "toast":
        _toast(script)
    elif popup.kind == "suggestions":
        script.require("no-stale-content", target=script.names.name(popup.way, "answers", state="text"))
    if toggles and script.around.says_expanded:
        script.require("state-announced", target=panel, anchor=trigger)
    if popup.kind != "section":
        _geometry(script)
    if popup.use == "click" and popup.kind != "toast":
        _focus(script)
    if popup.rival:
        sections = script.any_of([(popup.way, *popup.panel.ways), popup.rival.ways], "sections")
        script.require("single-interactive", target=sections, graceMs=script.rest_ms)
    elif popup.kind not in ("toast", "section"):
        # One that is only fading out of the way of the next has done no harm yet.
        script.require("single-interactive", target=panel, graceMs=script.rest_ms * (popup.use == "hover"))
    if toggles:
        # Keyframes start afresh when they are interrupted, in most designs.
        script.require("no-snap", target=panel, **_UNNOTICED, ignoresMidTransition=True)
    if popup.kind != "toast":
        # One toast may leave to make way for the next.
        script.require("no-flicker", target=panel)
    script.require("comes-to-rest", target=panel)
    of_page(script)
    if script.follows_another and not script.closers:
        # It took the place of the popup with its trigger, which may go by the same name. The focus has no way back.
        script.waive("no-flicker", "single-interactive", "geometry-origin", "focus-valid")


def traps_focus(popup: Popup) -> bool:
    declared = popup.panel.modal or "dialog" in popup.panel.role
    return declared and popup.shuts_page_off and popup.kind in ("dialog", "drawer")


def _requests(script: PopupScript) -> None:
    popup, panel, use = script.popup, script.panel, script.use
    opened = popup.open.state or OPEN
    # What a field offers depends on its text, and may be nothing. It may also open only as the focus comes.
    asked = "$any" if script.around.in_field else opened
    script.rule(panel, use, "toggle" if "trigger" in script.closers and asked == opened else asked)
    if popup.twin:
        # From another row, a click may move the panel or only close it.
        script.rule(panel, use | {"nth": popup.twin}, "$any")
    for closer, action in script.closers.items():
        if closer != "trigger":
            script.rule(panel, {**use, "kind": "leave"} if closer == "leave" else action, CLOSED)
    # Designs differ on whether a popup closes when the page moves under it, or when the layout changes.
    for kind in ("resize",) if popup.kind in ("section", "dialog", "drawer") else ("resize", "scroll"):
        script.rule(panel, {"kind": kind}, "$any")
    options: Entry = {} if opened == OPEN else {"terminal": [opened, CLOSED]}
    # They also differ on a press in mid-transition: it may be dropped, but not be half obeyed.
    script.require("latest-request-wins", key=panel, **options, ignoresMidTransition=popup.use == "click")


def _toast(script: PopupScript) -> None:
    popup = script.popup
    if popup.open.state is None and popup.lasts_ms != 0:
        script.rule(script.panel, script.use, OPEN)
        script.rule(script.panel, {"kind": "resize"}, "$any")
        # With a moment less than it was seen to stay. One that stays for good is given as long as was waited.
        stays_ms = max((popup.lasts_ms or 10_000) - 200, 0)
        script.require("latest-request-wins", key=script.panel, mayCloseAfterMs=int(stays_ms))


def _geometry(script: PopupScript) -> None:
    popup, panel, trigger = script.popup, script.panel, script.trigger["target"]
    rect, anchor = popup.open.rect, popup.anchor
    if popup.kind != "suggestions":
        script.require("geometry-origin", target=panel, anchor=trigger, **_NEAR_ITS_WAY, **_entrance(script))
    # What hangs below the fold is no loss if the user can scroll to it.
    overflows = {} if script.around.pinned else {"mayOverflow": ["bottom"]}
    script.require("geometry-fits", target=panel, **_UNNOTICED, **overflows)
    # A popup may belong anywhere, but what says that it is a menu or a tooltip belongs at its trigger.
    beside = anchor is not None and gap_px(anchor.rect, rect) <= BESIDE_PX
    declared = popup.kind in ("menu", "tooltip") and popup.panel.role in ("menu", "listbox", "tooltip")
    elsewhere = popup.panel.dims or script.around.serves_field
    if (declared and not elsewhere) or (beside and popup.kind not in ("dialog", "drawer", "toast")):
        script.require("geometry-anchored", target=panel, anchor=trigger)
    if popup.use == "click" and popup.kind != "toast":
        script.require("page-stays-put", target=panel, anchor=trigger)


def _entrance(script: PopupScript) -> Entry:
    """What the first opening shows to be the design. Later ones, after a resize or an interruption, must match."""
    popup, viewport = script.popup, script.viewport
    rest, first = popup.open.rect, popup.opening.first
    # A toast may be shown again while it leaves, or join a stack.
    loose = {"slidePx": tens(max(_MAX_SLIDE_PX, min(2 * rest.height, 3 * _MAX_SLIDE_PX)))}
    if first is None:
        return {"fromEdge": True, **loose}
    dx, dy = (start - end for start, end in zip(first.rect.centre, rest.centre, strict=True))
    beyond = {"left": -first.rect.x, "top": -first.rect.y}
    beyond |= {"right": first.rect.right - viewport.width, "bottom": first.rect.bottom - viewport.height}
    side = ("left", "right")[dx > 0] if abs(dx) > abs(dy) else ("top", "bottom")[dy > 0]
    if popup.kind == "toast":
        return {"fromEdge": side, **loose} if beyond[side] > 0 else loose
    if min(abs(dx), abs(dy)) < 1 and max(abs(dx), abs(dy)) > _MAX_SLIDE_PX and beyond[side] > 0:
        return {"fromEdge": side}
    start = popup.anchor.rect if popup.anchor else rest
    slide_px = max(abs(dx), abs(dy), best_fit(first.rect, rest, rest).offset_px)
    # A slide takes several frames. What is in one place and then in another was put in the wrong one.
    slides = slide_px <= _MAX_SLIDE_PX and popup.opening.step_px < max(0.8 * slide_px, 8)
    if best_fit(first.rect, start, rest).offset_px > 3 and slides:
        script.notes.append(f"It moves {slide_px:.0f} px into place, which is taken for its design (slidePx).")
        return {"slidePx": tens(slide_px)}
    return {}


def _focus(script: PopupScript) -> None:
    popup, panel = script.popup, script.panel
    if traps_focus(popup):
        script.require("focus-trapped", target=panel, allow=script.any_of([], "popups", _POPUPS), **_FOCUS)
    if script.closers and (popup.kind in ("dialog", "menu") or holds_focus(popup.open)):
        script.require("focus-returns", target=panel, to=script.trigger["target"], **_FOCUS, keyboardOnly=True)
