"""What generated input is kept from, in a real browser."""

import pytest

from trace_ui.builds.resolve import resolve_build
from trace_ui.explore.controls import describe, list_controls
from trace_ui.runner.replay import Replay
from trace_ui.runner.runner import Runner
from trace_ui.scenario.actions import Wait
from trace_ui.scenario.model import Scenario

HARMFUL = """
<button>Sign out</button> <button>Löschen</button> <button>Удалить</button> <button>Clear history</button>
<button><svg class="lucide lucide-trash-2" width=9 height=9></svg></button> <button aria-label="Remove Ann">x</button>
<button><svg width=9 height=9><use href="#icon-delete"/></svg></button> <button id="deleteRow">…</button>
<a href="/rows/7/delete">7</a> <a href="/?do=logout">Bye</a> <a href="/rows/7" data-method="delete">Go</a>
<input type="button" value="Pay now"> <span style="cursor: pointer">Delete</span> <button>Cancel order</button>
<select><option>Choose<option>Delete all</select> <button onclick="destroyRow(1)">1</button>
<form action="/account/delete"><button>Go</button></form>
<div role="dialog">Delete this project? <button>Yes</button></div>
<dialog id="sure" open style="position: static"><button>Gladly</button></dialog>
"""
ORDINARY = """
<button>Close</button> <button class="btn-danger">Cancel</button> <button>Clear search</button>
<span><input><button class="icon-remove">Clear</button></span> <button>Reset filters</button> <button>Payments</button>
<button class="block clear-both aria-invalid:border-destructive">Edit</button> <a href="/archive/2020">Older</a>
<input aria-label="Reason to delete"> <button role="tab">Trash</button> <button>Deleted items</button>
<div role="dialog">Welcome back <button>OK</button></div> <button>Save</button> <button>Dismiss all</button>
<button data-toggle="modal" data-target="#sure">Delete</button>
"""


@pytest.fixture(scope="module")
def runner():
    with Runner(1) as started:
        yield started


@pytest.fixture
def play(runner, tmp_path):
    def run(page, actions=(), policy=None, **fields):
        (tmp_path / "index.html").write_text(f'<!doctype html><meta charset="utf-8">{page}', encoding="utf-8")
        unharmed = {"kind": "always", "expression": "!window.harmed"}
        scenario = Scenario.model_validate({"actions": actions, "requirements": [unharmed], **fields})
        with runner.batch([resolve_build(str(tmp_path))]) as batch:
            outcome = batch.play(
                Replay(scenario=scenario, build=batch.builds[0], guard=scenario.guard(), policy=policy)
            )
        assert outcome.error is None
        return outcome

    return run


def listing(session):
    yield Wait(ms=17)
    return [(one, describe(session, one.id)) for one in list_controls(session)]


def test_what_looks_harmful_and_what_does_not(play):
    page = f'<div id="harmful">{HARMFUL}</div><div id="ordinary">{ORDINARY}</div>'
    found = play(page, policy=listing, targets={"harmful": "#harmful", "ordinary": "#ordinary"}).found
    controls = [(one, named.words) for one, named in found if not one.targets]
    assert [words for one, words in controls if ("harmful" in one.within) != (one.refusal == "harmful")] == []
    assert [sum(side in one.within for one, _ in controls) for side in ("harmful", "ordinary")] == [19, 16]


HARM = "top.harmed = true"
DELETE = f'<button id="it" onclick="{HARM}">Delete</button>'
FOCUS, CLICK = {"kind": "focus", "target": "it"}, {"kind": "click", "target": "it"}
ENTER, SPACE = ({"kind": "press", "key": key} for key in ("Enter", "Space"))
ON_KEY = f'onkeydown="{HARM}"'
WAYS_IN = {
    "space": (DELETE, [FOCUS, SPACE]),
    "form": (f'<form onsubmit="{HARM}; return false"><input id="it"><button>Delete</button></form>', [FOCUS, ENTER]),
    "chat": (f'<input id="it" {ON_KEY}><button>Send</button>', [FOCUS, ENTER]),
    "current-item": (
        f'<input id="it" aria-activedescendant="o" {ON_KEY}><p role="option" id="o">Erase</p>',
        [FOCUS, ENTER],
    ),
    "cover": (
        f'<p id="it">Hi</p><button style="position: fixed; inset: 0; width: 100%" onclick="{HARM}">Delete',
        [CLICK],
    ),
    "bare-text": (f'<span id="it">Delete</span><script>it.onmousedown = () => ({HARM})</script>', [CLICK]),
    "closed-shadow": (
        f"<span id=it></span><script>it.attachShadow({{mode: 'closed'}}).innerHTML = `{DELETE}`</script>",
        [CLICK],
    ),
    "iframe": (f"<iframe srcdoc='{DELETE}'></iframe>", [{"kind": "press", "key": "Tab"}, ENTER]),
    "confirm": (f'<button id="it" onclick="if (confirm(`Säker?`)) {HARM}">Ta bort</button>', [CLICK]),
}


@pytest.mark.parametrize(("page", "actions"), WAYS_IN.values(), ids=WAYS_IN)
def test_no_way_in_gets_past_the_guard(play, page, actions):
    outcome = play(page, actions, targets={"it": "#it"})
    assert (outcome.guard_was_hit, outcome.recording.samples[-1].values) == (True, (True,))


@pytest.mark.parametrize(
    ("fields", "pressed"),
    [
        ({"fuzz": {"allow": ["delete"]}}, True),
        ({"fuzz": {"allow": ["it"]}}, True),
        ({"requests": [{"key": "it", "on": CLICK, "state": "open"}]}, True),
        ({"requests": [{"key": "it", "on": CLICK, "state": "closed"}]}, False),
        ({"requests": [{"key": "it", "on": CLICK | {"kind": "hover"}, "state": "open"}]}, False),
    ],
)
def test_what_a_scenario_allows(play, fields, pressed):
    page = f'<button id="it" onclick="if (confirm(`Sure?`)) {HARM}">Delete</button>'
    assert play(page, [CLICK], targets={"it": "#it"}, **fields).recording.samples[-1].values == (not pressed,)


def test_a_select_is_not_named_by_its_value(play):
    page = """<span role="combobox" tabindex="0" aria-label="Size">Size</span><button>Save</button>"""
    ways = [named.way.locator for _, named in play(page, policy=listing).found]
    assert ways == [{"role": "combobox"}, {"role": "button", "name": "Save"}]


@pytest.mark.parametrize(("overflow", "reached"), [("auto", True), ("hidden", False)])
def test_no_page_is_scrolled_that_a_user_could_not_scroll(play, overflow, reached):
    page = f'<body style="overflow: {overflow}"><button id="it" style="margin-top: 700px">More</button>'
    [click] = play(page, [CLICK | {"mayMiss": True}], targets={"it": "#it"}).recording.actions
    assert (click.outcome == "done") == reached
