import pytest

from tests.checks.session import ESCAPE, TALL, TOGGLES, click, hover, move, page, resize, rule, scroll
from trace_ui.checks.build_result import build_result
from trace_ui.checks.judge import judge
from trace_ui.report.html.cases import recorded_side

WINS = {"kind": "latest-request-wins", "key": "panel"}
STALE_TIMER = "show = (on) => on ? (panel.hidden = false) : setTimeout(() => (panel.hidden = true), 200)"
FINISHES_FADING = """
  let leaving = false;
  show = (now) => {
    if (leaving) return;
    if (now) return (panel.hidden = false);
    leaving = true;
    panel.animate({opacity: [1, 0]}, 300).onfinish = () => {
      panel.hidden = true;
      setTimeout(() => ((leaving = false), (panel.hidden = !on)), 50);
    };
  }"""
DEAF_WHILE_MOVING = "trigger.onclick = () => panel.getAnimations().length || fade(on = !on)"
SHEET = "#panel { display: block; position: fixed; top: auto; bottom: 0; translate: 0 100%; transition: 200ms }"


def test_a_stale_timer_is_reported_with_the_request_that_it_overrode(judged):
    outcome = judged(page(STALE_TIMER), WINS, click(), 300, click(), 100, click(), 600, requests=TOGGLES)
    (violation,) = outcome.violations
    assert violation.message.startswith('panel settled in "closed" at ')
    assert violation.message.endswith('("open" was requested at 433 ms)')
    assert violation.after == "click trigger at 433 ms"


def test_a_panel_may_finish_fading_out_before_it_reopens(judged):
    assert judged(page(FINISHES_FADING), WINS, click(), 300, click(), 100, click(), requests=TOGGLES).status == "held"


def test_one_frame_of_another_state_is_a_violation(judged):
    blink = (
        "show = () => { panel.hidden = false; for (const ms of [310, 325]) setTimeout(() => panel.hidden ^= 1, ms) }"
    )
    assert [v.reason for v in judged(page(blink), WINS, click(), requests=TOGGLES).violations] == ["fell-back"]


@pytest.mark.parametrize("pause_ms", [0, 20, 150, 400])
def test_a_toggle_just_after_an_escape_without_a_rule_is_no_false_alarm(judged, pause_ms):
    steps = click(), 400, ESCAPE, pause_ms, click(), 600
    assert judged(page("show = fade"), WINS, *steps, requests=TOGGLES).status == "held"


def test_a_toggle_after_a_release_inverts_what_is_on_show(judged):
    once = "let used; show = (on) => { panel.hidden = !on || used; used = true }"
    assert judged(page(once), WINS, click(), 300, ESCAPE, 300, click(), requests=TOGGLES).status == "broken"


def test_a_click_that_asks_something_of_another_key_releases_this_one(judged):
    requests = [*TOGGLES, rule(click("other"), "open", key="other")]
    closes = page("other.onclick = () => show(on = false)")
    assert judged(closes, WINS, click(), 300, click("other"), requests=requests).status == "held"


def test_a_covered_click_requests_nothing(judged):
    covers = page(css="#panel { top: 90px }")
    assert judged(covers, WINS, click(), 300, click(mayMiss=True), requests=TOGGLES).status == "held"


@pytest.mark.parametrize(
    "script, css",
    [
        ("", TALL),
        ("onscroll = () => (panel.style.top = `${140 - scrollY}px`)", TALL + "#panel { position: fixed }"),
    ],
    ids=["in the page", "following its anchor"],
)
def test_a_panel_that_was_scrolled_away_is_not_closed(judged, script, css):
    assert judged(page(script, css), WINS, click(), 300, scroll(900), 600, requests=TOGGLES).status == "held"


def test_a_panel_that_is_scrolled_away_must_still_close(judged):
    requests = [*TOGGLES, rule(ESCAPE, "closed")]
    steps = click(), 300, scroll(900), 600, ESCAPE
    assert judged(page("onkeydown = null", TALL), WINS, *steps, requests=requests).status == "broken"


def test_a_panel_below_the_fold_is_open(judged):
    steps = resize(960, 135), 200, click(), 300, click(), 300, click()
    assert judged(page(), WINS, *steps, requests=TOGGLES).status == "held"


@pytest.mark.parametrize("place, status", [("0 0", "held"), ("0 100%", "broken")])
def test_a_sheet_that_waits_off_screen_is_closed(judged, place, status):
    sheet = page(f"show = (on) => (panel.style.translate = on ? '{place}' : '')", SHEET)
    assert judged(sheet, WINS, click(), 400, click(), requests=TOGGLES).status == status


@pytest.mark.parametrize("by_design, status", [(True, "held"), (False, "broken")])
def test_ignoring_requests_in_mid_transition(judged, by_design, status):
    steps = click(), 50, click(), 500, click()
    outcome = judged(page(DEAF_WHILE_MOVING), {**WINS, "ignoresMidTransition": by_design}, *steps, requests=TOGGLES)
    assert outcome.status == status


@pytest.mark.parametrize("lifetime_ms, status", [(1000, "held"), (900, "broken")])
def test_a_toast_may_close_itself_but_not_early(judged, lifetime_ms, status):
    toast = page(f"show = () => {{ panel.hidden = false; setTimeout(() => (panel.hidden = true), {lifetime_ms}) }}")
    assert judged(toast, {**WINS, "mayCloseAfterMs": 1000}, click(), requests=TOGGLES).status == status


def test_a_long_wait_for_another_requirement_does_not_blame_a_toast(record):
    toast = page("show = () => { panel.hidden = false; setTimeout(() => (panel.hidden = true), 3000) }")
    requirements = [WINS, {"kind": "comes-to-rest"}]
    recording = record(toast, {"requests": TOGGLES, "actions": [click()], "requirements": requirements})
    assert not recording.samples[-1].targets["panel"][0].visible
    assert judge(recording.scenario.requirements[0], recording).status == "held"


@pytest.mark.parametrize("away, status", [(move(500, 400), "broken"), (hover("panel"), "held")])
def test_leaving_is_a_request_unless_the_pointer_goes_onto_the_key(judged, away, status):
    requests = [rule(hover(), "open"), rule({"kind": "leave", "target": "trigger"}, "closed")]
    sticky = page("trigger.onpointerenter = () => show(true)")
    assert judged(sticky, WINS, hover(), 300, away, requests=requests).status == status


@pytest.mark.parametrize(
    "away, back",
    [
        (move(500, 400), hover()),
        (move(500, 400), scroll(1) | {"target": "trigger"}),
        (hover("other"), move(150, 115)),
    ],
)
def test_any_way_back_may_reopen_what_the_pointer_has_closed(judged, away, back):
    tooltip = page("trigger.onpointerenter = () => show(true); trigger.onpointerleave = () => show(false)")
    requests = [rule(away, "closed"), rule(hover(ms=50), "open")]
    assert judged(tooltip, WINS, hover(), 200, away, 200, back, requests=requests).status == "held"


def test_a_resize_may_show_the_rest_of_an_exit_that_had_left_the_screen(judged):
    flies = page("""show = (on) => {
      panel.hidden = false;
      if (!on) panel.animate({translate: ["0", "700px"]}, 600).onfinish = () => (panel.hidden = true);
    }""")
    steps = click(), 200, click(), resize(400), 400, resize(960)
    assert judged(flies, WINS, *steps, requests=TOGGLES).status == "held"


def test_a_hover_that_does_not_move_the_pointer_requests_nothing(judged):
    tooltip = page("trigger.onpointerenter = () => show(on = true)")
    assert judged(tooltip, WINS, hover(), 300, click(), 300, hover(), requests=[rule(hover(), "open")]).status == "held"


@pytest.mark.parametrize("guard, status", [("text === field.value", "held"), ("true", "broken")])
def test_a_late_answer_must_not_fill_an_emptied_field(judged, guard, status):
    search = page(
        f"""field.oninput = () => {{
          const text = field.value;
          setTimeout(() => {guard} && (panel.dataset.traceState = text || "idle"), text ? 300 : 0);
        }}""",
        html="<input id=field data-trace-id=field>",
    )
    erase = {"kind": "press", "key": "Backspace"}
    requests = [rule({"kind": "type"}, "$value"), rule(erase, "$value")]
    steps = {"kind": "type", "target": "field", "text": "a"}, 50, erase
    assert judged(search, WINS, *steps, requests=requests).status == status


def test_a_panel_that_never_gets_into_the_page_is_broken(judged):
    assert judged(page("panel.remove(); show = () => {}"), WINS, click(), requests=TOGGLES).status == "broken"


def test_it_is_not_exercised_without_a_request(judged):
    assert judged(page(), WINS, hover(), requests=TOGGLES).status == "not-exercised"


def test_each_release_says_when_and_why(record):
    actions = [click(), {"kind": "wait", "ms": 300}, ESCAPE, click("other")]
    recording = record(page(), {"requests": TOGGLES, "actions": actions, "requirements": [WINS]})
    (result,) = build_result("build", recording).requirements
    message = "panel was released at 317 ms, as press Escape matches no rule"
    assert [release.message for release in result.releases] == [message]
    assert result.note == f"Its last state was not judged: {message}."
    marks = [(mark.frame, mark.words) for mark in recorded_side("build", recording, {}).requests]
    assert marks == [(0, "asks panel to be open"), (19, "releases panel, as press Escape matches no rule")]
