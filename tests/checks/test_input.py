import pytest

from tests.checks.session import ESCAPE, TALL, TOGGLES, click, hover, page, scroll

SINGLE = {"kind": "single-interactive", "target": "panel"}
OPERABLE = {"kind": "operable", "target": "other"}
MODAL = "#panel { position: fixed; inset: 0; width: auto; height: auto }"


@pytest.mark.parametrize(
    "disarm, grace_ms, status",
    [
        ("copy.inert = true", 0, "held"),
        ("copy.replaceChildren(); copy.style.pointerEvents = 'none'", 0, "held"),
        ("copy.style.pointerEvents = 'none'", 0, "broken"),
        ("", 200, "broken"),
        ("", 350, "held"),
    ],
)
def test_a_leaving_copy(judged, disarm, grace_ms, status):
    script = f"""show = () => {{
      panel.hidden = false;
      const copy = document.body.appendChild(panel.cloneNode(true));
      {disarm};
      copy.animate({{opacity: [1, 0.1]}}, 300).onfinish = () => copy.remove();
    }}"""
    assert judged(page(script), {**SINGLE, "graceMs": grace_ms}, click()).status == status


@pytest.mark.parametrize(
    "fault, reason",
    [
        ("panel.hidden = false; panel.style.opacity = 0", "covered"),
        ("panel.hidden = false", "covered"),
        ("document.body.style.pointerEvents = 'none'", "no-pointer-events"),
        ("document.body.inert = true", "inert"),
        ("other.disabled = true", "disabled"),
        ("other.remove()", "hidden"),
    ],
)
def test_each_way_to_be_out_of_reach(judged, fault, reason):
    outcome = judged(page(f"show = () => {{ {fault} }}", MODAL), OPERABLE, click())
    assert [v.reason for v in outcome.violations] == [reason]


@pytest.mark.parametrize("last, status", [(300, "not-exercised"), (ESCAPE, "held")])
def test_a_dialog_that_was_left_open_may_block_the_page(judged, last, status):
    modal = page("show = (on) => { panel.hidden = !on; inner.focus() }", MODAL)
    assert judged(modal, OPERABLE, click(), 300, last, requests=TOGGLES).status == status


@pytest.mark.parametrize("style, status", [("", "not-exercised"), ("opacity: 0", "broken")])
def test_so_may_a_dialog_that_is_no_target(judged, style, status):
    modal = page("show = () => unnamed.showModal()", html=f"<dialog id=unnamed style='{style}'><input></dialog>")
    assert judged(modal, OPERABLE, click()).status == status


def test_a_target_that_was_scrolled_away_is_not_judged(judged):
    assert judged(page(css=TALL), OPERABLE, scroll(900)).status == "not-exercised"


@pytest.mark.parametrize(
    "opens, status",
    [
        ("box.hidden = panel.hidden = false", "not-exercised"),
        ("setTimeout(() => (box.hidden = false), 200); panel.hidden = false", "not-exercised"),
        ("panel.hidden = false", "broken"),
    ],
)
def test_so_may_one_that_took_no_focus_but_not_a_banner_from_before(judged, opens, status):
    floating = "role=dialog style='position: fixed; z-index: 1; left: 400px; top: {}px'"
    html = f"<div {floating.format(500)}>Cookies?</div><div id=box hidden {floating.format(300)}>Sure?</div>"
    assert judged(page(f"show = () => {{ {opens} }}", MODAL, html), OPERABLE, click()).status == status


def test_so_may_a_key_that_was_asked_to_open(judged):
    assert judged(page(css=MODAL), OPERABLE, click(), requests=TOGGLES).status == "not-exercised"


@pytest.mark.parametrize(
    "leaves, status",
    [
        ("location = 'next.html'", "held"),
        ("history.pushState(null, '', 'next'); other.remove()", "held"),
        ("location.hash = '/next'; other.remove()", "held"),
        ("form.onsubmit = () => (other.remove(), false); form.requestSubmit()", "held"),
        ("form.onsubmit = () => !(other.disabled = true); form.requestSubmit()", "broken"),
        ("history.pushState(null, '', 'next'); panel.hidden = false", "broken"),
    ],
)
def test_another_page_need_not_have_the_target_but_must_not_be_blocked(judged, leaves, status):
    site = {"index.html": page(f"show = () => {{ {leaves} }}", MODAL, "<form id=form></form>"), "next.html": "Next"}
    assert judged(site, OPERABLE, click()).status == status


@pytest.mark.parametrize(
    "face, then, status",
    [("Courier", "", "held"), ("Courier", "panel.hidden = false", "broken"), ("", "", "broken")],
    ids=["in a control", "in a covered control", "alone"],
)
def test_a_transparent_field_is_reached_through_its_control(judged, face, then, status):
    control = f"<div>{face}<div style='display: inline-grid'><input id=field data-trace-id=field></div></div>"
    picked = page(f"show = () => {{ field.style.opacity = 0; {then} }}", MODAL + "#panel { z-index: 1 }", control)
    assert judged(picked, {**OPERABLE, "target": "field"}, click()).status == status


def test_input_to_a_disabled_control_is_not_done(record):
    html = """<button data-trace-id=button disabled>Save</button><input data-trace-id=field disabled>
      <fieldset disabled><button><b data-trace-id=inside>Send</b></button></fieldset>
      <input data-trace-id=aria aria-disabled=true>"""
    tries = [
        *({"kind": kind, "target": "button"} for kind in ("click", "dblclick", "tap", "drag", "focus")),
        *(click(name) for name in ("inside", "aria")),
        *({"kind": "type", "target": name, "text": "a"} for name in ("field", "aria")),
    ]
    allowed = [action | {"mayMiss": True} for action in tries]
    recording = record(html, {"actions": [*allowed, hover("button"), click("button"), click()]})
    assert [action.outcome for action in recording.actions] == [*["disabled"] * len(tries), "done", "disabled"]
    assert recording.undone is recording.actions[-1]
    assert recording.undone.problem.startswith('"button" was disabled')


def test_a_target_that_was_blocked_when_its_page_was_left_is_not_held(judged):
    linked = page("inner.onclick = () => { location.hash = '/next'; other.remove() }", MODAL)
    assert judged(linked, OPERABLE, click(), 200, click("inner")).status == "not-exercised"


@pytest.mark.parametrize(("height", "status"), [(1, "held"), (20, "broken")])
def test_a_hairline_is_no_second_live_copy(judged, height, status):
    line = f"<div data-trace-id=panel style='height: {height}px; background: gray'></div>"
    assert judged(page(html=line), SINGLE, click(), 100).status == status


@pytest.mark.parametrize(("thief", "status"), [("tab", "broken"), ("next", "held"), ("field", "held")])
def test_typing_may_lead_to_the_next_field_but_not_to_a_button(judged, thief, status):
    more = "<input id=field data-trace-id=field><input id=next><button id=tab>Tab</button>"
    html = page(f"field.oninput = () => {thief}.focus()", html=more)
    steps = click("field"), 400, {"kind": "type", "target": "field", "text": "a"}, 400
    assert judged(html, {"kind": "focus-stays"}, *steps).status == status


def test_a_scroll_counts_when_enter_opens_the_popup(judged):
    html = page("show = () => ((panel.hidden = false), scrollTo(0, 80))", "body { height: 3000px }")
    steps = {"kind": "focus", "target": "trigger"}, 200, {"kind": "press", "key": "Enter"}, 400
    assert judged(html, {"kind": "page-stays-put", "target": "panel", "anchor": "trigger"}, *steps).status == "broken"


def test_what_had_closed_down_to_its_border_does_not_come_back_by_itself(judged):
    script = """show = (on) => {
      panel.hidden = on; panel.style.height = on ? "" : "1px"; setTimeout(() => (panel.hidden = false), 30) }"""
    steps = click(), 400, click(), 400, click(), 400
    closes = [{"key": "panel", "on": click(), "state": "toggle"}]
    html = page(script, "#panel { overflow: hidden }")
    assert judged(html, {"kind": "stays-closed", "target": "panel"}, *steps, requests=closes).status == "held"


@pytest.mark.parametrize(("stays_ms", "status"), [(1200, "held"), (500, "broken")])
def test_a_toast_that_never_rests_has_had_its_time_too(judged, stays_ms, status):
    script = f"""trigger.onclick = () => {{
      show(true); clearTimeout(timer); timer = setTimeout(show, {stays_ms}, false);
      panel.animate({{ translate: ["0", "90px"] }}, 2000) }}"""
    wins = {"kind": "latest-request-wins", "key": "panel", "mayCloseAfterMs": 1000}
    opens = [{"key": "panel", "on": click(), "state": "open"}]
    assert judged(page(script), wins, click(), 200, click(), requests=opens).status == status


def test_a_click_may_wait_for_the_answer_that_enter_on_the_same_button_asked_for(judged):
    html = page("trigger.onclick = () => void (timer ??= fetch('slow').then(() => show(true)))")
    steps = {"kind": "focus", "target": "trigger"}, {"kind": "press", "key": "Enter"}, 200, click(), 200, click()
    given = {
        "requests": [{"key": "panel", "on": click(), "state": "open"}],
        "network": [{"url": "**/slow", "json": 1, "delayMs": 900}],
    }
    assert judged(html, {"kind": "latest-request-wins", "key": "panel"}, *steps, **given).status == "held"
