"""What every page owes its user."""

import pytest

from tests.checks.session import ESCAPE, TAB, TALL, TOGGLES, click, hover, page, resize, rule, scroll

FOR_A_WHILE = "setTimeout(() => {{ {} }}, 300)"


def reasons(outcome):
    assert outcome.status != "not-exercised", outcome.note
    return [violation.reason for violation in outcome.violations]


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        ("document.body.style.overflow = on ? 'hidden' : ''", "scroll-locked"),
        ("document.body.style.pointerEvents = on ? 'none' : ''", "no-pointer-events"),
        ("document.body.inert = on", "inert"),
        ("veil.hidden = !on", "covered"),
    ],
)
@pytest.mark.parametrize("left", [False, True])
def test_the_page_recovers_once_a_popup_without_a_role_has_closed(judged, block, reason, left):
    script = f"show = (on) => {{ panel.hidden = !on; if (on || {int(not left)}) {block} }}"
    html = '<header style="position: fixed; z-index: 2">Shop</header><div id=veil hidden></div>'
    html = page(script, f"{TALL} #veil {{ position: fixed; inset: 0 }}", html)
    assert reasons(judged(html, {"kind": "page-recovers"}, click(), 900, ESCAPE)) == [reason] * left


@pytest.mark.parametrize(("expanded", "status"), [("true", "not-exercised"), ("false", "broken")])
def test_a_popup_that_has_the_focus_is_open_even_out_of_sight(judged, expanded, status):
    script = f"""trigger.setAttribute('aria-controls', 'panel');
      show = () => {{ panel.hidden = false; inner.focus(); document.body.style.overflow = 'hidden' }};
      onkeydown = () => {{ panel.style.top = '-900px'; trigger.ariaExpanded = {expanded} }}"""
    steps = click(), 300, {"kind": "press", "key": "a"}, 900
    assert judged(page(script, TALL), {"kind": "page-recovers"}, *steps).status == status


def test_a_page_is_rightly_blocked_while_a_popup_is_open(judged):
    html = page("show = () => { panel.hidden = false; document.body.style.overflow = 'hidden' }", TALL)
    assert judged(html, {"kind": "page-recovers"}, click()).status == "not-exercised"


@pytest.mark.parametrize(
    ("script", "css", "expected"),
    [
        ("scrollTo(0, 80)", "", ["scrolled"]),
        ("trigger.style.marginLeft = '15px'", "", ["shifted"]),
        ("trigger.style.marginLeft = '240px'", "", []),
        ("panel.scrollIntoView({block: 'nearest'})", "#panel { height: 520px }", []),
    ],
)
def test_the_page_moves_only_to_make_room_or_to_show_the_popup(judged, script, css, expected):
    html = page(f"show = () => {{ panel.hidden = false; {script} }}", TALL + css)
    assert reasons(judged(html, {"kind": "page-stays-put", "target": "panel"}, 200, click(), 300)) == expected


@pytest.mark.parametrize(
    ("step", "then", "expected"),
    [
        (click("field"), "plain.focus()", ["taken"]),
        (TAB, "plain.focus()", ["taken"]),
        (click("field"), "panel.hidden = false; inner.focus()", []),
    ],
)
def test_the_focus_stays_unless_a_popup_takes_it(judged, step, then, expected):
    html = page(
        f"field.onfocus = () => {FOR_A_WHILE.format(then)}",
        html="<input id=field data-trace-id=field tabindex=1><button id=plain>Plain</button>",
    )
    assert reasons(judged(html, {"kind": "focus-stays"}, step, 900)) == expected


def test_a_button_may_send_the_focus_elsewhere(judged):
    html = page(f"other.onclick = () => {FOR_A_WHILE.format('trigger.focus()')}")
    assert judged(html, {"kind": "focus-stays"}, click("other"), 900).status == "not-exercised"


@pytest.mark.parametrize(
    ("script", "steps", "expected"),
    [
        (f"onkeyup = () => {FOR_A_WHILE.format('show(true)')}", [ESCAPE], ["came-back"]),
        (
            "trigger.onpointerdown = () => show(on = false)",
            [{"kind": "drag", "target": "trigger", "ms": 80}],
            ["came-back"],
        ),
        ("show = (on) => setTimeout(() => (panel.hidden = !on), 200)", [ESCAPE, 100, click()], []),
        (
            "show = (on) => setTimeout(() => (panel.hidden = !on), on ? 40 : 0)",
            [{"kind": "dblclick", "target": "trigger"}],
            [],
        ),
    ],
)
def test_what_has_left_comes_back_only_when_asked(judged, script, steps, expected):
    spec = {"kind": "stays-closed", "target": "panel"}
    assert reasons(judged(page(script), spec, click(), 900, *steps, requests=TOGGLES)) == expected


@pytest.mark.parametrize(("says", "expected"), [("on", []), ("true", ["says-expanded"])])
def test_a_trigger_says_expanded_only_while_it_is(judged, says, expected):
    html = page(f"show = (on) => {{ panel.hidden = !on; trigger.ariaExpanded = {says} }}")
    assert reasons(judged(html, {"kind": "state-announced", "target": "panel"}, click(), 300, ESCAPE)) == expected


@pytest.mark.parametrize(("cancels", "expected"), [("clearTimeout(timer)", []), ("", ["stale"])])
def test_a_late_answer_does_not_replace_a_later_one(judged, cancels, expected):
    script = f"""const ask = (text, ms) => {{ {cancels}; timer = setTimeout(() => (answer.textContent = text), ms) }};
      trigger.onclick = () => ask("slow", 400); other.onclick = () => ask("quick", 50)"""
    steps = click(), 900, click("other"), 900, click(), 100, click("other")
    targets = {"answer": {"css": "#answer", "state": "text"}}
    spec = {"kind": "no-stale-content", "target": "answer"}
    assert reasons(judged(page(script, html="<p id=answer>None</p>"), spec, *steps, targets=targets)) == expected


def test_an_input_that_asks_for_nothing_has_no_answer_to_replace(judged):
    script = 'trigger.onclick = () => setTimeout(() => (answer.textContent = "slow"), 400)'
    script += '; onkeydown = () => (answer.textContent = "None")'
    steps = click("other"), 900, click(), 900, ESCAPE, 900, click(), 100, click("other")
    targets = {"answer": {"css": "#answer", "state": "text"}}
    spec = {"kind": "no-stale-content", "target": "answer"}
    assert judged(page(script, html="<p id=answer>None</p>"), spec, *steps, targets=targets).status == "not-exercised"


@pytest.mark.parametrize(("step", "expected"), [(click("inner"), []), (ESCAPE, ["hidden"])])
def test_focus_that_falls_after_a_click_may_be_left_unjudged(judged, step, expected):
    html = page("show = (on) => { panel.hidden = !on; inner.focus() }; inner.onclick = () => show(false)")
    assert reasons(judged(html, {"kind": "focus-valid", "keyboardOnly": True}, click(), 300, step)) == expected


@pytest.mark.parametrize(("steps", "expected"), [([click("text")], []), ([], ["hidden"])])
def test_focus_that_was_clicked_away_need_not_return(judged, steps, expected):
    script = "show = (on) => setTimeout(() => { panel.hidden = !on; inner.focus() }, on ? 300 : 0)"
    html = page(script, html="<p data-trace-id=text>Text</p>")
    spec = {"kind": "focus-valid", "keyboardOnly": True}
    assert reasons(judged(html, spec, click(), 100, *steps, 400, ESCAPE)) == expected


@pytest.mark.parametrize(
    ("reopen", "expected"), [("", []), ("panel.style.opacity = 1; panel.getAnimations()[0].cancel()", ["wrong-state"])]
)
def test_a_request_in_mid_transition_may_be_dropped_but_not_half_obeyed(judged, reopen, expected):
    script = f"""show = (on) => {{
      if (on && timer) {{ {reopen}; return }}
      panel.hidden = false;
      if (!on) panel.animate({{opacity: [1, 0.1]}}, 300), (timer = setTimeout(() => (panel.hidden = true), 300));
    }}"""
    spec = {"kind": "latest-request-wins", "key": "panel", "ignoresMidTransition": True}
    rules = [rule(click(), "open"), rule(ESCAPE, "closed")]
    assert reasons(judged(page(script), spec, click(), 300, ESCAPE, 200, click(), requests=rules)) == expected


@pytest.mark.parametrize(
    ("css", "closing", "expected"),
    [
        ("#panel { height: 520px }", "", []),
        ("body { height: 660px } #panel { width: 990px }", "", []),
        (TALL, "scrollBy(0, -15)", ["scrolled"]),
    ],
)
def test_the_room_that_a_popup_made_goes_with_it(judged, css, closing, expected):
    html = page(f"show = (on) => {{ panel.hidden = !on; if (!on) {{ {closing} }} }}", css)
    steps = 200, click(), 300, scroll(90), 600, ESCAPE, 300
    assert reasons(judged(html, {"kind": "page-stays-put", "target": "panel"}, *steps)) == expected


NARROW = "@media (width < 500px) { #trigger, #panel { display: none } }"


@pytest.mark.parametrize(
    ("spec", "steps"),
    [
        ({"kind": "state-announced", "target": "panel"}, [click()]),
        ({"kind": "focus-returns", "target": "panel", "to": "trigger"}, [click(), 200, ESCAPE]),
        ({"kind": "focus-valid", "keyboardOnly": True}, [TAB]),
    ],
)
def test_a_breakpoint_may_hide_a_trigger_whatever_its_state(judged, spec, steps):
    html = page("show = (on) => { panel.hidden = !on; trigger.ariaExpanded = on }", NARROW)
    assert reasons(judged(html, spec, *steps, 200, resize(400), 900)) == []


@pytest.mark.parametrize(("dy", "expected"), [(120, []), (40, ["scrolled"])])
def test_the_page_may_scroll_to_the_trigger_that_gets_the_focus_back(judged, dy, expected):
    script = "show = (on) => { panel.hidden = !on; if (!on) trigger.scrollIntoView() }"
    spec = {"kind": "page-stays-put", "target": "panel", "anchor": ["trigger", "other"]}
    html = page(script, f"{TALL} #other {{ top: 300px }}")
    assert reasons(judged(html, spec, 200, click(), 300, scroll(dy), 600, ESCAPE, 300)) == expected


@pytest.mark.parametrize(
    ("then", "status"), [("hint.hidden = false", "not-exercised"), ("field.focus()", "not-exercised"), ("", "broken")]
)
def test_what_is_new_or_in_use_above_a_cover_explains_it(judged, then, status):
    css = "#veil, header { position: fixed; inset: 0 } header { bottom: auto; z-index: 2 }"
    html = "<header>Shop <input id=field><span id=hint hidden>Type to search</span></header><div id=veil hidden></div>"
    script = f"show = () => {{ veil.hidden = false; {then} }}"
    assert judged(page(script, css, html), {"kind": "page-recovers"}, click(), 900).status == status


@pytest.mark.parametrize(("left", "expected"), [("-200px", []), ("-600px", ["off-screen"])])
def test_a_resize_may_park_a_drawer_but_not_lose_it(judged, left, expected):
    css = "#panel { position: fixed; left: -200px; display: block; transition: left 0.2s }"
    script = f"""show = () => (panel.style.left = 0);
      onresize = () => Object.assign(panel.style, {{ transition: 'none', left: '{left}' }})"""
    steps = click(), 600, resize(700), 600
    assert reasons(judged(page(script, css), {"kind": "geometry-fits", "target": "panel"}, *steps)) == expected


@pytest.mark.parametrize(("width", "expected"), [("100vw", []), ("110vw", ["overflow"])])
def test_a_layer_as_large_as_the_window_may_lie_under_the_scroll_bar(judged, width, expected):
    css = f"{TALL} #panel {{ position: fixed; inset: 0 0 auto auto; width: {width}; height: 100vh }}"
    assert reasons(judged(page(css=css), {"kind": "geometry-fits", "target": "panel"}, click(), 300)) == expected


def test_a_scroll_bar_that_comes_back_does_not_make_a_drawer_snap(judged):
    css = f"{TALL} html {{ overflow: hidden }} #panel {{ position: fixed; left: auto; right: 0 }}"
    script = """show = () => { panel.hidden = false; panel.animate({ translate: ['0px', '100px'] }, 500);
      setTimeout(() => (document.documentElement.style.overflow = 'auto'), 250) }"""
    assert reasons(judged(page(script, css), {"kind": "no-snap", "target": "panel"}, click(), 600)) == []


def test_what_slides_in_below_the_fold_has_not_stayed_closed(judged):
    html = "<div id=card><div id=list data-trace-id=list>Contacts</div></div>"
    css = """#card { position: absolute; top: 700px; width: 300px; height: 99px; overflow: hidden }
      #list { position: absolute; inset: 0; translate: 101% }"""
    html, spec = (
        page("show = () => (list.style.translate = 0)", css, html),
        {"kind": "latest-request-wins", "key": "list"},
    )
    assert reasons(judged(html, spec, 100, click(), 600, requests=[rule(click(), "open", "list")])) == []


def test_a_toast_is_no_younger_for_a_release(judged):
    html = page(
        "trigger.onclick = () => { panel.hidden = false; timer ??= setTimeout(() => (panel.hidden = true), 1000) }"
    )
    spec = {"kind": "latest-request-wins", "key": "panel", "mayCloseAfterMs": 900}
    steps = click(), 200, click("other"), 200, click()
    assert reasons(judged(html, spec, *steps, requests=[rule(click(), "open")])) == []


@pytest.mark.parametrize(("moved", "expected"), [("#trigger, #panel", []), ("#panel", ["off-screen"])])
def test_a_popup_may_go_where_a_resize_has_pushed_its_trigger(judged, moved, expected):
    html = page(css=f"@media (width < 500px) {{ {moved} {{ margin-top: -400px }} }}")
    steps = click(), 300, resize(400), 300
    assert reasons(judged(html, {"kind": "geometry-fits", "target": "panel"}, *steps)) == expected


def test_a_section_is_closed_although_its_border_stands(judged):
    css = "#panel { display: block; height: 0; overflow: hidden; border-bottom: 1px solid }"
    html = page("show = (on) => (panel.style.height = on ? '100px' : 0)", css)
    spec = {"kind": "latest-request-wins", "key": "panel"}
    assert reasons(judged(html, spec, click(), 300, click(), requests=TOGGLES)) == []


def test_a_tooltip_need_not_stay_when_the_pointer_heads_for_a_control_under_it(judged):
    script = "trigger.onmouseenter = () => show(true); trigger.onmouseleave = () => setTimeout(show, 100, false)"
    html = page(script, "#other { left: 120px; top: 160px }")
    steps = hover(), 300, hover("other", mayMiss=True), 600
    spec = {"kind": "latest-request-wins", "key": "panel"}
    assert reasons(judged(html, spec, *steps, requests=[rule(hover(), "open")])) == []


def test_a_resize_that_leaves_the_trigger_may_not_take_its_focus(judged):
    spec = {"kind": "focus-returns", "target": "panel", "to": "trigger"}
    steps = click(), 200, ESCAPE, 200, resize(400), 900
    assert reasons(judged(page("onresize = () => trigger.blur()"), spec, *steps)) == ["not-returned"]


def test_a_drawer_that_was_open_at_an_earlier_input_still_explains_its_backdrop(judged):
    # The first time, it covers nothing.
    script = "let times = 0; show = (on) => { panel.hidden = !on; veil.hidden = !on || !times++ }"
    html = page(script, "#veil { position: fixed; inset: 0 } #panel { z-index: 2 }", "<div id=veil hidden></div>")
    assert reasons(judged(html, {"kind": "page-recovers"}, click(), 300, ESCAPE, 300, click(), 900, ESCAPE)) == []
