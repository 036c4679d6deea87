"""At a hand's pace, what a person would not call a bug is no failure, and its near relation still is."""

import socket

import pytest

from tests.checks.session import ESCAPE, TAB, click, page, resize, rule
from trace_ui.explore.failures import verdicts_of
from trace_ui.explore.scope import Scope

WINS = {"kind": "latest-request-wins", "key": "panel"}
RETURNS = {"kind": "focus-returns", "target": "panel", "to": "trigger"}
RULES = [rule(click(), "open"), rule(ESCAPE, "closed"), rule({"kind": "resize"}, "$any")]


@pytest.fixture
def fails(record):
    def run(html, requirement, *steps, pause_ms=120, renamed=(), **more):
        actions = [{"kind": "wait", "ms": step} if isinstance(step, int) else step for step in steps]
        given = {"actions": actions, "requests": RULES, "requirements": [requirement], "fuzz": {"minPauseMs": pause_ms}}
        recording = record(html, given | more)
        assert recording.undone is None
        assert verdicts_of(recording, "").sightings
        return bool(verdicts_of(recording, "", scope=Scope(recording, renamed)).sightings)

    return run


@pytest.mark.parametrize(
    ("between", "pause_ms", "expected"),
    [([click("inner"), 200], 120, False), ([TAB, 200], 120, False), ([], 120, True), ([TAB, 200], 0, True)],
)
def test_an_escape_may_be_spent_on_what_the_user_did_inside(fails, between, pause_ms, expected):
    deaf = page("onkeydown = null; trigger.onblur = () => inner.focus()")
    assert fails(deaf, WINS, click(), 200, *between, ESCAPE, pause_ms=pause_ms) == expected


def test_an_escape_asks_nothing_of_what_is_not_there(fails):
    toggles = page("onkeydown = () => show(on = !on)")
    assert not fails(toggles, WINS, click(), 200, ESCAPE, 200, ESCAPE)


@pytest.mark.parametrize(("width", "expected"), [(400, False), (800, True)])
def test_nothing_is_owed_once_a_breakpoint_has_taken_the_trigger_away(fails, width, expected):
    html = page("onresize = () => (onkeydown = null)", "@media (width < 500px) { #trigger, #panel { display: none } }")
    assert fails(html, WINS, click(), 200, resize(width), 200, resize(960), 200, ESCAPE) == expected


@pytest.mark.parametrize(("ms", "expected"), [(30, False), (200, True)])
def test_no_hand_resizes_a_window_just_after_a_click(fails, ms, expected):
    html = page("onresize = () => (panel.style.left = '500px')")
    anchored = {"kind": "geometry-anchored", "target": "panel", "anchor": "trigger"}
    assert fails(html, anchored, click(), ms, resize(900)) == expected


@pytest.mark.parametrize(("openings", "expected"), [(0, False), (1, True)])
def test_a_popup_that_never_shows_is_taken_to_be_misnamed(fails, openings, expected):
    html = page(f"let left = {openings}; show = (on) => (panel.hidden = !(on && left-- > 0))")
    assert fails(html, WINS, click(), 200, ESCAPE, 200, click()) == expected


@pytest.mark.parametrize(("to", "expected"), [("field", False), ("other", True)])
def test_the_focus_may_go_on_to_a_field(fails, to, expected):
    html = page(f"show = (on) => {{ panel.hidden = !on; (on ? inner : {to}).focus() }}", html="<input id=field>")
    assert fails(html, RETURNS, click(), 200, ESCAPE) == expected


@pytest.mark.parametrize(("elsewhere", "expected"), [(True, False), (False, True)])
def test_an_error_counts_unless_a_script_from_elsewhere_was_out_of_reach(fails, elsewhere, expected):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"http://127.0.0.1:{deaf.getsockname()[1]}" * elsewhere
        html = page("Charts.draw()", html=f'<script src="{host}/charts.js"></script>')
        assert fails(html, {"kind": "no-errors"}, 100) == expected


@pytest.mark.parametrize(("renamed", "expected"), [(["on", "off"], False), ([], True)])
def test_two_targets_that_swap_their_names_are_both_lost(fails, renamed, expected):
    html = page("""other.textContent = 'Open now';
      trigger.onclick = () => ([trigger.textContent, other.textContent] = [other.textContent, trigger.textContent])""")
    targets = {"on": {"role": "button", "name": "Open"}, "off": {"role": "button", "name": "Open now"}}
    asked = {"targets": targets, "requests": [rule(click("on"), "open"), rule(click("off"), "closed")]}
    assert fails(html, WINS, click("on"), pause_ms=0, renamed=renamed, **asked) == expected
