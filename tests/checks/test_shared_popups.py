"""One popup that serves several triggers, or that opens where the user is not looking."""

import pytest

from tests.checks.session import click, scroll

ROWS = """<style>button {display: block; margin: 60px} p {position: absolute; left: 60px; margin: 0}</style>
<button data-trace-id="trigger">A</button><button data-trace-id="trigger">B</button>
<p data-trace-id="panel" hidden>Panel</p><script>
const panel = document.querySelector("p");
const showAt = (row) => { panel.row = row; panel.hidden = false; panel.style.top = row.offsetTop + 26 + "px" };
for (const row of document.querySelectorAll("button")) { %s }</script>"""
MENU = ROWS % "row.onclick = () => (!panel.hidden && panel.row === row ? (panel.hidden = CLOSES) : showAt(row))"
TOOLTIP = ROWS % (
    "row.onpointerenter = () => (row.timer = setTimeout(showAt, 200, row));"
    "row.onpointerleave = () => { clearTimeout(row.timer); panel.hidden = true }"
)
HOVER = {"kind": "hover", "target": "trigger"}
HOVER_OPENS = [{"key": "panel", "on": HOVER, "state": "open"}]


@pytest.mark.parametrize("closes, nth, status", [("true", 1, "held"), ("true", 0, "held"), ("false", 0, "broken")])
def test_only_the_row_that_opened_it_must_toggle_it_shut(judged, closes, nth, status):
    toggles = [{"key": "panel", "on": click(), "state": "toggle"}]
    wins = {"kind": "latest-request-wins", "key": "panel"}
    page = MENU.replace("CLOSES", closes)
    assert judged(page, wins, click(), 300, click(nth=nth), 300, requests=toggles).status == status


def test_a_tooltip_that_comes_for_another_row_has_not_come_back(judged):
    stays = {"kind": "stays-closed", "target": "panel"}
    assert judged(TOOLTIP, stays, HOVER, 500, click(nth=1), 500, requests=HOVER_OPENS).status == "held"


def test_an_opening_that_the_pointer_is_leaving_is_not_judged_by_the_next(judged):
    origin = {"kind": "geometry-origin", "target": "panel", "anchor": "trigger"}
    outcome = judged(TOOLTIP, origin, HOVER, 167, HOVER | {"nth": 1, "ms": 600}, 500, requests=HOVER_OPENS)
    assert outcome.status == "held"


def test_what_a_key_opens_out_of_sight_stays_excused_while_the_page_ticks(judged):
    page = """<body style="height: 3000px"><input data-trace-id="trigger" onkeydown="panel.hidden = false">
    <p id="panel" data-trace-id="panel" hidden>Panel</p><p id="clock" data-trace-id="clock"></p>
    <script>setInterval(() => (clock.dataset.traceState = Date.now()), 600)</script>"""
    steps = click(), 100, scroll(600), {"kind": "press", "key": "F2"}, 2500
    assert not judged(page, {"kind": "geometry-fits", "target": "panel"}, *steps).violations


def test_a_tooltip_that_a_new_move_calls_back_after_escape_does_not_flicker(judged):
    page = ROWS % "row.onpointermove = () => showAt(row); onkeydown = () => (panel.hidden = true)"
    steps = HOVER, 100, {"kind": "press", "key": "Escape"}, 100, HOVER, 300
    assert judged(page, {"kind": "no-flicker", "target": "panel"}, *steps).status == "held"


def test_escape_while_a_dialog_is_still_being_fetched_may_be_dropped(judged):
    page, escape = (
        ROWS % "row.onclick = () => fetch('/form').then(() => showAt(row))",
        {"kind": "press", "key": "Escape"},
    )
    wins = {"kind": "latest-request-wins", "key": "panel", "ignoresMidTransition": True}
    rules = [{"key": "panel", "on": click(), "state": "open"}, {"key": "panel", "on": escape, "state": "closed"}]
    network = [{"url": "/form", "body": "", "delayMs": 700}]
    assert not judged(page, wins, click(), 100, escape, 1000, requests=rules, network=network).violations


def test_pointing_at_another_row_first_does_not_make_a_click_on_it_a_toggle(judged):
    toggles = [{"key": "panel", "on": click(), "state": "toggle"}]
    steps = click(), 300, HOVER | {"nth": 1}, 300, click(nth=1), 300
    wins = {"kind": "latest-request-wins", "key": "panel"}
    assert judged(MENU.replace("CLOSES", "true"), wins, *steps, requests=toggles).status == "held"


def test_a_second_click_may_wait_for_the_answer_to_the_first(judged):
    page = ROWS % "row.onclick = () => void (row.asked ??= fetch('/form').then(() => showAt(row)))"
    rules = [{"key": "panel", "on": click(), "state": "open"}]
    steps = click(), 200, {"kind": "press", "key": "a"}, 200, click(), 600, click(), 900
    network = [{"url": "/form", "body": "", "delayMs": 1500}]
    wins = {"kind": "latest-request-wins", "key": "panel"}
    assert judged(page, wins, *steps, requests=rules, network=network).status == "held"
