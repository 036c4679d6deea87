"""Other buttons, drops, swipes, the browser's own controls, and waits."""

import pytest
from pydantic import ValidationError

from tests.replay.pages import CLICK, hashes, notes, page, wait
from trace_ui.scenario.actions import Click, WaitFor
from trace_ui.scenario.requests import ActionPattern

BOX = "position:absolute;width:100px;height:100px;"
PAD = f'<div data-trace-id="pad" style="{BOX}"></div>'
BACK, FORWARD = {"kind": "back"}, {"kind": "forward"}


def test_buttons_and_modifiers_are_real(record):
    script = """for (const type of ["keydown", "keyup", "click", "auxclick", "contextmenu"])
      addEventListener(type, (event) => note(`${type} ${event.key ?? event.button} ${event.shiftKey}`))"""
    ways = [{"button": "right"}, {"button": "middle"}, {"modifiers": ["Shift"]}]
    recording = record(page(body=PAD, script=script), {"actions": [{**CLICK, "target": "pad", **way} for way in ways]})
    assert notes(recording) == [
        *("contextmenu 2 false", "auxclick 2 false", "auxclick 1 false"),
        *("keydown Shift true", "click 0 true", "keyup Shift false"),
    ]


def test_a_middle_click_opens_a_window_that_can_be_closed(record):
    site = {"index.html": page(body='<a data-trace-id="link" href="b.html">B</a>'), "b.html": '<p data-trace-id="b">B'}
    actions = [{**CLICK, "target": "link", "button": "middle"}, {"kind": "close"}, {"kind": "close"}]
    recording = record(site, {"actions": actions})
    assert [bool(sample.targets.get("b")) for sample in recording.samples[:3]] == [False, True, False]
    assert [action.outcome for action in recording.actions] == ["done", "done", "missing"]


def test_a_rule_matches_another_button_or_a_modifier_only_if_it_says_so():
    clicks = [Click(target="a"), Click(target="a", button="right"), Click(target="a", modifiers=("Shift", "Control"))]
    patterns = [{}, {"button": "right"}, {"modifiers": ("ControlOrMeta", "Shift")}]
    for pattern, own in zip(patterns, clicks, strict=True):
        assert [click for click in clicks if ActionPattern(target="a", **pattern).matches(click)] == [own]


ZONE = f'<div id="zone" data-trace-id="zone" hidden style="{BOX}top:2000px"></div>'
NATIVE = """const pad = document.querySelector("[data-trace-id=pad]"); pad.draggable = true;
pad.ondragstart = (event) => { event.dataTransfer.setData("text", "dropped"); setTimeout(() => (zone.hidden = false), 100) };
zone.ondragover = () => false; zone.ondrop = (event) => note(event.dataTransfer.getData("text"));"""
BY_POINTER = """let from, over; onpointerdown = (event) => { from = event.x; event.preventDefault() };
onpointermove = ({x, y}) => from && requestAnimationFrame(() => {
  over = document.elementFromPoint(x, y); if (Math.abs(x - from) > 8) zone.hidden = false });
onpointerup = () => over === zone && note("dropped");"""


@pytest.mark.parametrize("script", [NATIVE, BY_POINTER], ids=["native", "pointer"])
def test_a_drag_reaches_a_zone_that_only_it_brings_up(record, script):
    recording = record(
        page(body=PAD + ZONE, script=script), {"actions": [{"kind": "drag", "target": "pad", "to": "zone"}]}
    )
    assert (recording.undone, notes(recording)) == (None, ["dropped"])


def test_a_swipe_scrolls_the_same_every_time_and_starts_no_fling(record):
    body = """<div data-trace-id="list" style="height:500px;overflow:auto"><div data-trace-id="long" style="height:5000px">"""
    site = page(body=body, head='<meta name="viewport" content="width=device-width">')
    swipe = {"kind": "swipe", "target": "list", "dy": -200, "ms": 100}
    first, second = (record(site, {"context": {"mobile": True}, "actions": [swipe, wait(300)]}) for _ in range(2))
    tops = [sample.targets["long"][0].rect.y for sample in first.samples]
    assert tops == [sample.targets["long"][0].rect.y for sample in second.samples]
    assert set(tops[6:]) == {-185}


def test_history_steps_take_one_frame_within_and_across_documents(record):
    script = "note(location.pathname + location.hash); onpopstate = () => note('pop' + location.hash)"
    one = page("history.pushState(0, '', '#two')", script=script)
    actions = [CLICK, BACK, FORWARD, {"kind": "goto", "path": "/b.html"}, {"kind": "reload"}]
    actions += [{**FORWARD, "mayMiss": True}, BACK, BACK, BACK]
    first, second = (record({"index.html": one, "b.html": one}, {"actions": actions}, frames=True) for _ in range(2))
    assert notes(first) == ["/", "pop", "pop#two", "/b.html", "/b.html", "/#two", "pop"]
    assert [action.end_frame for action in first.actions] == list(range(1, 10))
    assert first.undone is first.actions[-1] and "no earlier page" in first.undone.problem
    assert hashes(first) == hashes(second)


WAITED = """<button id="late" data-trace-id="late" data-trace-state="loading" disabled>Late</button>
<p id="toast" data-trace-id="toast">Hi</p><div id="veil" data-trace-id="veil" style="position:fixed;inset:0;transition:opacity 100ms">"""
UNFOLDING = """const steps = [() => (late.dataset.traceState = "ready"), () => (late.disabled = false), () => toast.remove(),
  () => (veil.style.opacity = 0), () => (veil.hidden = true), () => (window.done = true)];
steps.forEach((step, index) => setTimeout(step, 200 * (index + 1)))"""


def wait_for(target, state=None, **more):
    return {"kind": "wait-for", "target": target, "state": state, **more}


def test_each_wait_ends_in_the_frame_that_meets_it(record):
    waits = [wait_for("late"), wait_for("late", "ready"), wait_for("late", "enabled"), wait_for("toast", "closed")]
    waits += [wait_for("veil", "closed"), wait_for("late", "clickable"), {"kind": "wait-for", "expression": "done"}]
    recording = record(page(UNFOLDING, WAITED), {"actions": [CLICK, *waits, wait_for("late", "saved", timeoutMs=500)]})
    assert [action.at_ms for action in recording.actions[1:-1]] == [16.67, 200, 400, 600, 900, 1000, 1200]
    assert recording.undone.problem == '"late" was not "saved" within 0.5 s: it was "ready", and visible.'


def test_a_wait_works_in_the_set_up_and_says_what_an_expression_threw(record):
    setup = [CLICK, {"kind": "wait-for", "expression": "() => window.done", "timeoutMs": 30_000}]
    actions = [{"kind": "wait-for", "expression": text, "timeoutMs": 50} for text in ("done", "nothing.here")]
    recording = record(page("setTimeout(() => (window.done = true), 20000)"), {"setup": setup, "actions": actions})
    assert recording.undone is recording.actions[1] and "nothing is not defined" in recording.undone.problem


@pytest.mark.parametrize("fields", [{}, {"target": "a", "expression": "b"}, {"expression": "b", "state": "open"}])
def test_a_wait_has_one_subject(fields):
    with pytest.raises(ValidationError):
        WaitFor(**fields)
