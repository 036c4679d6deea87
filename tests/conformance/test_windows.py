"""Windows that the page opens."""

from tests.conformance.table import row
from tests.replay.pages import CLICK, page, picture, server, times, wait

FORM = """<!doctype html><body style="background:rgb(0,0,255)"><input data-trace-id="name">
<button data-trace-id="save" onclick="opener.saved(document.querySelector('input').value); window.close()">Save</button>
<p data-trace-id="late" hidden>Late</p>
<div data-trace-id="bar" style="width:10px;height:10px;transition:width 200ms linear"></div>
<script>setTimeout(() => { document.querySelector("p").hidden = false; document.querySelector("div").style.width = "130px" }, 300)</script>"""


def site(on_click="open('form.html', 'add', 'width=400,height=300').focus()"):
    return {"index.html": page(on_click, script="window.saved = note"), "form.html": FORM}


@row("popups")
def test_the_opener_keeps_running_and_comes_to_the_front_when_it_is_acted_in(record):
    on_click = "if (!window.other) { window.other = open('form.html'); setTimeout(() => log('behind'), 100) }"
    requirements = [{"kind": "always", "expression": "typeof saved === 'function'"}]
    scenario = {"actions": [CLICK, wait(200), CLICK, wait(50)], "requirements": requirements}
    recording = record(site(on_click), scenario, frames=True)
    assert times(recording) == {"behind": 100}
    assert [picture(recording, frame).getpixel((500, 500)) for frame in (5, -1)] == [(0, 0, 255), (255, 255, 255)]
    assert {sample.values for sample in recording.samples} == {(True,)}


@row("popups")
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
