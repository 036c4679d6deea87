"""At a hand's pace, what a person would not call a bug is no failure, and its near relation still is."""

import socket

import pytest

from tests.checks.session import ESCAPE, TAB, TALL, click, hover, move, page, resize, rule
from trace_ui.explore.failures import verdicts_of
from trace_ui.explore.scope import Scope

WINS = {"kind": "latest-request-wins", "key": "panel"}
RETURNS = {"kind": "focus-returns", "target": "panel", "to": "trigger"}
LOCK = "{ overflow: hidden }"
RULES = [rule(click(), "open"), rule(ESCAPE, "closed"), rule({"kind": "resize"}, "$any")]


@pytest.fixture
def fails(record):
    def run(html, requirement, *steps, pause_ms=120, renamed=(), random=False, **more):
        actions = [{"kind": "wait", "ms": step} if isinstance(step, int) else step for step in steps]
        given = {"actions": actions, "requests": RULES, "requirements": [requirement], "fuzz": {"minPauseMs": pause_ms}}
        recording = record(html, given | more)
        assert recording.undone is None
        assert verdicts_of(recording, "").sightings
        return bool(verdicts_of(recording, "", scope=Scope(recording, renamed, random=random)).sightings)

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


@pytest.mark.parametrize(("to", "expected"), [("field", False), ("cell", False), ("other", True)])
def test_the_focus_may_go_on_to_a_field_or_to_the_cell_of_the_trigger(fails, to, expected):
    more = "<input id=field><div id=cell tabindex=-1 style='height: 200px; width: 300px'></div>"
    html = page(f"show = (on) => {{ panel.hidden = !on; (on ? inner : {to}).focus() }}", html=more)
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


@pytest.mark.parametrize(("swallowed", "expected"), [("event.preventDefault()", False), ("", True)])
def test_a_tooltip_may_stay_while_a_click_elsewhere_leaves_the_focus_alone(fails, swallowed, expected):
    html = page(f"trigger.onfocus = () => show(true); other.onmousedown = (event) => {{ {swallowed} }}")
    steps = {"kind": "focus", "target": "trigger"}, 200, click("other")
    assert fails(html, WINS, *steps, requests=[rule({"kind": "click"}, "closed")]) == expected


@pytest.mark.parametrize(("then", "expected"), [("field.blur()", False), ("plain.focus()", True)])
def test_a_clicked_field_may_be_let_go_but_not_robbed(fails, then, expected):
    more = "<input id=field data-trace-id=field><button id=plain>Plain</button>"
    html = page(f"field.onclick = () => setTimeout(() => {then}, 200)", html=more)
    assert fails(html, {"kind": "focus-stays"}, click("field"), 900) == expected


@pytest.mark.parametrize(("back", "keys", "expected"), [("", [TAB], False), ("setTimeout(show, 150, true)", [], True)])
def test_the_focus_may_call_a_tooltip_back_as_the_pointer_leaves(fails, back, keys, expected):
    html = page(f"""trigger.onmouseenter = () => show(true); trigger.onfocus = () => setTimeout(show, 120, true);
      trigger.onmouseleave = () => {{ setTimeout(show, 100, false); {back} }}""")
    steps = hover(), 600, move(500, 500), *keys, 600
    assert fails(html, {"kind": "no-flicker", "target": "panel"}, *steps, requests=[rule(hover(), "open")]) == expected


@pytest.mark.parametrize(("ms", "expected"), [(0, False), (300, True)])
def test_a_hurried_click_also_explains_the_frame_before_it(fails, ms, expected):
    script = """let x = 100, way = 0, turned = 0;
      const tick = () => {
        panel.style.left = `${(x += turned-- == 1 ? -20 : way)}px`; x < 800 && requestAnimationFrame(tick) };
      trigger.onclick = () => { way || requestAnimationFrame(tick); way = 8; panel.hidden = false };
      other.onclick = () => void (turned = 1)"""
    steps = click(), 200, click("other"), *[ms] * bool(ms), click()
    assert fails(page(script), {"kind": "no-snap", "target": "panel"}, *steps, requests=[]) == expected


def test_a_popup_that_makes_way_for_its_namesake_does_not_flicker(fails):
    html = page("other.onclick = () => { show(false); setTimeout(show, 25, true) }")
    assert not fails(html, {"kind": "no-flicker", "target": "panel"}, click(), 300, click("other"), 300)


@pytest.mark.parametrize(("late_ms", "expected"), [(0, False), (400, True)])
def test_a_popup_may_blink_as_the_window_is_resized_but_not_later(fails, late_ms, expected):
    html = page(f"onresize = () => {{ setTimeout(show, {late_ms}, false); setTimeout(show, {late_ms + 35}, true) }}")
    assert fails(html, {"kind": "no-flicker", "target": "panel"}, click(), 600, resize(800), 900) == expected


def test_a_shared_tooltip_may_answer_the_input_before_the_last(fails):
    html = page("""trigger.onmouseenter = () => show(true);
      other.onfocus = () => setTimeout(() => (panel.style.left = '600px'), 400)""")
    anchored = {"kind": "geometry-anchored", "target": "panel", "anchor": "trigger"}
    steps = hover(), 400, {"kind": "focus", "target": "other"}, 50, hover(), 600
    assert not fails(html, anchored, *steps, requests=[rule(hover(), "open")])


@pytest.mark.parametrize(
    ("random", "then", "expected"), [(True, [], False), (False, [], True), (True, [ESCAPE, 200, click(), 200], True)]
)
def test_in_a_random_session_another_control_may_do_anything_to_a_popup_until_it_is_opened_anew(
    fails, random, then, expected
):
    html = page("other.onclick = () => (panel.style.cssText = 'left: -300px; width: 1000px')")
    steps = click(), 200, click("other"), 200, *then
    assert fails(html, {"kind": "geometry-fits", "target": "panel"}, *steps, random=random) == expected


def test_a_key_that_was_not_heard_does_not_turn_every_later_toggle_round(fails):
    html = page("onkeydown = null; other.onclick = () => other.blur()")
    steps = click(), 200, click("other"), 200, ESCAPE, 400, click(), 400, click()
    assert not fails(html, WINS, *steps, requests=[rule(click(), "toggle"), rule(ESCAPE, "closed")])


@pytest.mark.parametrize(("step", "expected"), [(click("other"), False), (TAB, True)])
def test_focus_that_a_screen_reader_misses_counts_only_by_keyboard(fails, step, expected):
    html = page("other.ariaHidden = true")
    assert fails(html, {"kind": "focus-valid"}, click(), 200, step, 300) == expected


@pytest.mark.parametrize(("event", "expected"), [("onscroll", False), ("onkeydown", True)])
def test_the_focus_may_go_with_a_popup_that_has_scrolled_out_of_sight(fails, event, expected):
    hides = f"{event} = (event) => (event.preventDefault(), show(false))"
    html = page(f"trigger.onclick = () => (show(true), inner.focus()); {hides}", TALL)
    assert fails(html, {"kind": "focus-valid"}, click(), 200, {"kind": "press", "key": "PageDown"}, 300) == expected


@pytest.mark.parametrize(("leaving", "expected"), [("trigger.style.top = '300px'", False), ("show = () => {}", True)])
def test_a_trigger_that_a_field_pushes_away_mid_click_was_not_clicked(fails, leaving, expected):
    html = page(f"field.onblur = () => void ({leaving})", html="<input id=field data-trace-id=field>")
    assert fails(html, WINS, click(), 200, ESCAPE, 200, click("field"), 200, click()) == expected


@pytest.mark.parametrize(
    ("css", "expected"), [("#panel { height: 900px }", False), (f"{TALL} html:has(#panel:not([hidden])) {LOCK}", True)]
)
def test_a_scroll_bar_may_come_for_a_long_popup_but_not_go_for_a_lock(fails, css, expected):
    html = page(css=f"#trigger {{ left: auto; right: 100px }} {css}")
    stays = {"kind": "page-stays-put", "target": "panel", "anchor": "trigger"}
    assert fails(html, stays, 200, click(), 300) == expected


@pytest.mark.parametrize(("to", "expected"), [("other", False), ("inner", True)])
def test_the_focus_may_stay_all_along_in_another_part_of_the_control(fails, to, expected):
    html = page(f"show = (on) => {{ panel.hidden = false; panel.style.opacity = +on; on && {to}.focus() }}")
    assert fails(html, RETURNS, click(), 200, ESCAPE) == expected


def test_pointing_at_a_trigger_does_not_make_another_control_s_popup_its_own(fails):
    html = page("other.onclick = () => show(on = true); onkeydown = () => (show(on = false), other.blur())")
    assert not fails(html, RETURNS, click("other"), 200, {"kind": "focus", "target": "inner"}, 200, ESCAPE, hover())


def test_escape_need_not_be_heard_once_a_press_on_the_trigger_has_pulled_the_focus_out(fails):
    html = page("""show = (on) => { panel.hidden = !on; on && inner.focus() };
      panel.onkeydown = onkeydown; onkeydown = null""")
    assert not fails(html, WINS, click(), 200, {"kind": "drag", "target": "trigger", "dy": -80}, 200, ESCAPE)


def test_focus_behind_a_modal_counts_although_a_click_opened_that(fails):
    html = page("show = () => ((panel.hidden = false), (trigger.ariaHidden = true))")
    assert fails(html, {"kind": "focus-trapped", "target": "panel"}, click(), 900)


@pytest.mark.parametrize(("then", "expected"), [([], False), ([move(500, 500)], True)])
def test_a_control_may_be_shut_off_while_the_pointer_is_on_another(fails, then, expected):
    html = page("other.onmouseenter = () => (trigger.style.pointerEvents = 'none')")
    assert fails(html, {"kind": "operable", "target": "trigger"}, hover("other"), *then, 200) == expected


@pytest.mark.parametrize(("left", "expected"), [(600, False), (100, True)])
def test_a_tooltip_that_comes_where_the_pointer_has_passed_is_another_control_s(fails, left, expected):
    html = page(f"""trigger.onmouseenter = () => show(true); trigger.onmouseleave = () => show(false);
      other.onmouseenter = () => setTimeout(() => ((panel.style.left = "{left}px"), show(true)), 60)""")
    rules = [rule(hover(), "open"), rule({"kind": "leave", "target": "trigger"}, "closed")]
    assert fails(html, WINS, hover(), 300, move(950, 115, ms=270), 300, requests=rules) == expected


@pytest.mark.parametrize(
    ("top", "rules", "expected"), [(100, RULES, False), (400, RULES, True), (100, RULES[:1], True)]
)
def test_a_second_match_at_the_pointer_is_another_control_s_tooltip_unless_they_stack(fails, top, rules, expected):
    twin = f"<p id=tip data-trace-id=panel hidden style='position: absolute; left: 600px; top: {top}px'>Tip</p>"
    html = page("onkeydown = () => void (tip.hidden = false)", html=twin)
    steps = click(), 200, hover("other"), 200, {"kind": "press", "key": "ArrowDown"}, 200
    assert fails(html, {"kind": "single-interactive", "target": "panel"}, *steps, requests=rules) == expected


@pytest.mark.parametrize(("rules", "expected"), [([rule(click(), "open")], False), (RULES, True)])
def test_one_toast_may_go_to_make_way_for_the_next(fails, rules, expected):
    html = page("trigger.onclick = () => (show(false), setTimeout(show, 30, true))")
    assert (
        fails(html, {"kind": "no-flicker", "target": "panel"}, click(), 400, click(), 400, requests=rules) == expected
    )


def test_a_tooltip_that_another_control_opens_out_of_sight_is_not_ours(fails):
    html = page(
        """trigger.onmouseenter = () => show(true); trigger.onmouseleave = () => show(false);
      other.onmouseenter = () => (tip.hidden = false)""",
        html="""<div style="position: absolute; left: 600px; top: 130px;
      height: 9px; overflow: auto"><div style="height: 9px"></div><b id=tip data-trace-id=panel hidden>Tip</b></div>""",
    )
    rules = [rule(hover(), "open"), rule({"kind": "leave", "target": "trigger"}, "closed")]
    assert not fails(html, WINS, hover(), 300, move(650, 115, ms=100), 300, requests=rules)
