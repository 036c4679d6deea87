"""Windows that the page opens."""

import pytest

from tests.replay.pages import CLICK, clicked, hashes, match, notes, page, picture, server, times, wait

FORM = """<!doctype html><body style="background:rgb(0,0,255)"><input data-trace-id="name">
<button data-trace-id="save" onclick="opener.saved(document.querySelector('input').value); window.close()">Save</button>
<p data-trace-id="late" hidden>Late</p>
<div data-trace-id="bar" style="width:10px;height:10px;transition:width 200ms linear"></div>
<script>setTimeout(() => { document.querySelector("p").hidden = false; document.querySelector("div").style.width = "130px" }, 300)</script>"""
SAVING = [
    CLICK,
    {"kind": "type", "target": "name", "text": "Ada"},
    wait(700),
    {"kind": "click", "target": "save"},
    wait(100),
]


def site(on_click="open('form.html', 'add', 'width=400,height=300').focus()"):
    return {"index.html": page(on_click, script="window.saved = note"), "form.html": FORM}


@pytest.fixture(params=["browser", "portable_browser"])
def either(request):
    return request.getfixturevalue(request.param)


def test_a_window_is_acted_in_shown_and_closed(record, either):
    recording = record(site(), {"actions": SAVING}, frames=True, browser=either)
    assert not recording.undone and not recording.errors and not recording.unheld
    assert notes(recording) == ["Ada"]
    assert [picture(recording, frame).getpixel((500, 500)) for frame in (0, 20, -1)] == [
        (255, 255, 255),
        (0, 0, 255),
        (255, 255, 255),
    ]
    assert recording.samples[-1].targets["name"] == ()


def test_a_window_runs_on_the_same_clock_every_time(record, either):
    first, second = (record(site(), {"actions": SAVING}, frames=True, browser=either) for _ in range(2))
    assert hashes(first) == hashes(second)
    shown = [bool(sample.targets.get("late") and sample.targets["late"][0].visible) for sample in first.samples]
    assert shown.index(True) == 18
    assert [match(first, "bar", frame).rect.width for frame in (18, 24, 30)] == [10, 70, 130]


def test_the_opener_keeps_running_and_comes_to_the_front_when_it_is_acted_in(record):
    on_click = "if (!window.other) { window.other = open('form.html'); setTimeout(() => log('behind'), 100) }"
    requirements = [{"kind": "always", "expression": "typeof saved === 'function'"}]
    scenario = {"actions": [CLICK, wait(200), CLICK, wait(50)], "requirements": requirements}
    recording = record(site(on_click), scenario, frames=True)
    assert times(recording) == {"behind": 100}
    assert [picture(recording, frame).getpixel((500, 500)) for frame in (5, -1)] == [(0, 0, 255), (255, 255, 255)]
    assert {sample.values for sample in recording.samples} == {(True,)}


def test_a_blank_window_can_be_written_and_closed_by_its_opener(record):
    on_click = """const other = open(); other.document.body.innerHTML = '<p data-trace-id="said">Hi</p>';
    other.setTimeout(() => { log('timer'); other.close() }, 100)"""
    recording = record(page(on_click), clicked(200))
    assert times(recording) == {"timer": 100}
    assert [bool(recording.samples[frame].targets.get("said")) for frame in (0, 1, 5, 6)] == [False, True, True, False]


def test_a_link_to_a_new_tab_opens_it_with_the_requests_scripted(record):
    link = '<a data-trace-id="link" href="/tab" target="_blank">Tab</a>'
    tab = "<script>fetch('/api').then((r) => r.text()).then((text) => { throw Error(text) })</script>"
    scenario = {
        "actions": [{"kind": "click", "target": "link"}, wait(300)],
        "network": [{"url": "/api", "body": "scripted", "delayMs": 100}],
    }
    with server({"/": page(body=link), "/tab": tab}) as (url, seen):
        recording = record(url, scenario)
    assert [(error.frame, error.message) for error in recording.errors] == [(6, "Error: scripted")]
    assert "/api" not in [path for _, path, _ in seen]


@pytest.mark.parametrize(
    "on_click",
    [
        "open('adds.html')",
        "const other = open(); other.document.write(await (await fetch('adds.html')).text()); other.document.close()",
    ],
)
def test_what_a_new_window_adds_later_is_seen(record, on_click):
    adds = """<body><script>setTimeout(() => document.body.innerHTML = '<input data-trace-id="added">', 100)</script>"""
    scenario = {"actions": [CLICK, {"kind": "click", "target": "added"}]}
    recording = record({"index.html": page(on_click), "adds.html": adds}, scenario)
    assert not recording.undone
    assert match(recording, "added").has_focus
