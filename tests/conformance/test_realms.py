import pytest

from tests.conformance.table import row
from tests.replay.pages import CLICK, clicked, hashes, match, notes, page, server, times, wait

WORKER = "onmessage = ({data}) => setTimeout(() => postMessage([data, Math.random(), Date.now()]), 130)"


@row("workers")
@pytest.mark.parametrize(
    "make",
    [
        "new Worker('w.js')",
        "new Worker('module.js', {type: 'module'})",
        "new Worker('imports.js')",
        f"new Worker(URL.createObjectURL(new Blob([`{WORKER}`])))",
    ],
)
def test_a_worker_shares_the_clock_and_is_seeded(record, make):
    code = f"""setTimeout(() => {{ const w = {make}; w.postMessage('it');
    w.onmessage = ({{data}}) => {{ log(data[0]); note(data[1]); note(data[2] == Date.now()) }} }}, 20)"""
    site = {
        "index.html": page(code),
        "w.js": WORKER,
        "module.js": "import './w.js'",
        "imports.js": "importScripts('w.js')",
    }
    first, again = (record(site, clicked(300)) for _ in range(2))
    assert notes(first)[::2] == [["it", 150], True]
    assert notes(first) == notes(again)
    assert first.unheld == []


@row("workers")
def test_a_workers_slow_computing_and_requests_take_no_virtual_time(record):
    worker = """let sum = 0; for (let i = 0; i < 1e8; i++) sum += i; postMessage('computed');
    fetch('data').then((r) => r.text()).then(postMessage)"""
    site = {"index.html": page("new Worker('w.js').onmessage = ({data}) => log(data)"), "w.js": worker}
    network = [{"url": "**/data", "delayMs": 200, "body": "fetched"}]
    assert times(record(site, clicked(300, network=network))) == {"computed": 0, "fetched": 200}


@row("workers")
def test_a_port_handed_to_a_worker_stays_on_the_clock(record):
    worker = "onmessage = ({ports: [port]}) => port.onmessage = () => setTimeout(() => port.postMessage('it'), 75)"
    code = """const c = new MessageChannel(); new Worker('w.js').postMessage(0, [c.port2]);
    c.port1.onmessage = ({data}) => log(data); c.port1.postMessage(0)"""
    assert times(record({"index.html": page(code), "w.js": worker}, clicked(200))) == {"it": 75}


CHILD = """<!doctype html><body style="margin:0"><button id=inner style="position:absolute;left:0;top:0;width:40px;height:20px;
transition:left 400ms linear">In</button><script>
inner.onclick = () => { inner.style.left = '400px'; setTimeout(() => parent.postMessage('timer', '*'), 120) };
inner.ontransitionend = () => parent.postMessage('end', '*');
parent.postMessage('born', '*')</script>"""


@row("iframes")
@pytest.mark.parametrize("origin", ["same", "other", "srcdoc", "sandboxed"])
def test_an_iframe_added_late_is_on_the_clock_and_its_targets_are_reached(record, origin):
    with server({"/": CHILD}) as (other_url, _):
        source = {
            "same": "f.src = 'child.html'",
            "other": f"f.src = '{other_url.replace('127.0.0.1', 'localhost')}'",
            "srcdoc": "f.srcdoc = await (await fetch('child.html')).text()",
            "sandboxed": "f.sandbox = 'allow-scripts'; f.src = 'child.html'",
        }[origin]
        code = f"""const f = document.createElement('iframe'); onmessage = ({{data}}) => log(data); {source};
        f.style = 'position:absolute;left:100px;top:50px;width:500px;border:5px solid'; document.body.append(f)"""
        scenario = {
            "targets": {"inner": {"role": "button", "name": "In", "frame": "iframe"}},
            "actions": [CLICK, wait(83), {"kind": "click", "target": "inner"}, wait(500)],
        }
        recording = record({"index.html": page(code), "child.html": CHILD}, scenario, frames=True)
    assert times(recording) == {"born": 16.67, "timer": 220, "end": 516.67}
    assert [(rect.x, rect.y) for rect in (match(recording, "inner", frame).rect for frame in (7, 13))] == [
        (105, 55),
        (205, 55),
    ]
    assert recording.samples[-1].focus.element == "button#inner"
    assert [recording.samples[frame].fresh_animation for frame in (6, 13, -1)] == [False, True, False]
    assert recording.unheld == []


@row("iframes")
@pytest.mark.parametrize("leave", ["location.reload()", "location.href = 'next.html'", "form.submit()"])
def test_the_clock_goes_on_through_a_navigation(record, leave):
    arrived = """if (sessionStorage.left) { note([Date.now() - sessionStorage.left, performance.now()]);
      setTimeout(() => log('later'), 100) }"""
    html = page(
        f"setTimeout(() => {{ sessionStorage.left = Date.now(); {leave} }}, 60)",
        "<form id=form action=next.html></form>",
        arrived,
    )
    first, again = (record({"index.html": html, "next.html": html}, clicked(300), frames=True) for _ in range(2))
    assert notes(first) == [[0, 0], ["later", 100]]
    assert ["later" in match(first, "out", frame).state for frame in (9, 10)] == [False, True]
    assert hashes(first) == hashes(again)


@row("iframes")
def test_a_link_is_followed_and_the_next_page_takes_input(record):
    site = {"index.html": "<a data-trace-id=link href=next.html>Next</a>", "next.html": page("log('clicked')")}
    recording = record(site, {"actions": [{"kind": "click", "target": "link"}, CLICK]})
    assert times(recording) == {"clicked": 0}
    assert [action.frame for action in recording.actions] == [0, 1]


def test_uncaught_errors_are_recorded_at_their_frame(record):
    code = """setTimeout(() => { throw new TypeError('late') }, 100); Promise.reject(new Error('refused'));
    const handled = Promise.reject(new Error('caught later')); setTimeout(() => handled.catch(() => {}), 50)"""
    recording = record(page(code), clicked(200))
    assert [(error.frame, error.message) for error in recording.errors] == [
        (1, "Error: refused"),
        (6, "TypeError: late"),
    ]


@row("service")
def test_a_service_worker_answers_on_the_clock(record):
    worker = """onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => event.respondWith(new Promise((done) => setTimeout(done, 300, new Response('late'))))"""
    code = "log(await (await fetch('/answer')).text())"
    site = {"index.html": page(code, script="navigator.serviceWorker.register('sw.js')"), "sw.js": worker}
    assert times(record(site, clicked(400))) == {"late": 300}


@row("shared")
def test_a_shared_worker_is_on_the_clock(record):
    worker = "onconnect = ({ports: [port]}) => setTimeout(() => port.postMessage('it'), 130)"
    site = {"index.html": page("new SharedWorker('w.js').port.onmessage = ({data}) => log(data)"), "w.js": worker}
    assert times(record(site, clicked(200))) == {"it": 130}


@pytest.mark.parametrize("sandbox", ["", "allow-same-origin"])
@pytest.mark.parametrize("style", ["", "display: none"])
def test_an_iframe_that_may_run_no_script_does_not_stop_the_replay(record, sandbox, style):
    iframe = f"<iframe sandbox='{sandbox}' style='{style}' srcdoc='<p>Mail</p>'></iframe>"
    code = f'document.body.insertAdjacentHTML("beforeend", "{iframe}"); setTimeout(log, 200, "later")'
    assert times(record(page(code, body=iframe), clicked(300))) == {"later": 200}
