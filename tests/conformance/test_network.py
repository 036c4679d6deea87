import json

import pytest

from tests.conformance.table import row
from tests.replay.pages import FRAME, clicked, hashes, notes, page, png, server, times

LOADS = """
fetch('a.json').then((r) => r.json()).then(() => log('fetch'));
const x = new XMLHttpRequest(); x.open('GET', 'b.json'); x.onload = () => log('xhr'); x.send();
document.head.append(Object.assign(document.createElement('script'), {src: 'plain.js'}));
import('./chunk.js').then(() => log('chunk'));
const image = new Image(); image.src = 'a.png'; image.decode().then(() => log('image')); document.body.append(image);
new FontFace('Late', 'url(a.font)').load().catch(() => log('font'));
"""
ASSETS = {
    "/a.json": "1",
    "/b.json": "2",
    "/plain.js": "log('script')",
    "/chunk.js": "import './part.js'",
    "/part.js": "",
    "/a.png": png("blue"),
    "/a.font": "not a font",
}


@row("network")
def test_answers_land_in_the_same_frame_and_order_however_slow_the_server(record):
    runs = []
    for delays in ({}, {"/a.json": 0.4, "/plain.js": 0.3, "/part.js": 0.2, "/a.png": 0.5, "/a.font": 0.1}):
        with server({"/": page(LOADS), **ASSETS}, delays) as (url, _):
            runs.append(record(url, clicked(100), frames=True))
    assert times(runs[0]) == dict.fromkeys(("fetch", "xhr", "script", "image", "font"), FRAME) | {"chunk": 33.33}
    assert notes(runs[0]) == notes(runs[1])
    assert hashes(runs[0]) == hashes(runs[1])


@row("network")
def test_scripted_answers_come_after_their_delay(record):
    code = """
    const ask = (url, options) => fetch(url, options).then(async (r) => log([r.status, r.headers.get('x-a'), await r.text()].join()),
      () => log('failed'));
    setTimeout(() => { ask('/slow?q=a'); ask('/teapot'); ask('/down'); ask('/real');
      ask('http://localhost:2/api', {method: 'PUT', headers: {'x-b': '1'}}) }, 5)"""
    network = [
        {"url": "**/slow?q=a", "delayMs": 400, "json": {"items": []}},
        {"url": "/teapot", "delayMs": 100, "status": 418, "headers": {"X-A": "yes"}, "body": "tea"},
        {"url": "**/down", "delayMs": 50, "fail": True},
        {"url": "**/real", "delayMs": 200},
        {"url": "**/api", "method": "PUT", "delayMs": 300, "json": None},
    ]
    with server({"/": page(code), "/real": "server"}) as (url, _):
        recording = record(url, clicked(0, network=network))
    expected = [
        ["failed", 55],
        ["418,yes,tea", 105],
        ["200,,server", 205],
        ["200,,null", 305],
        ['200,,{"items": []}', 405],
    ]
    assert notes(recording) == expected
    assert [(one.frame, one.answered_frame, one.source) for one in recording.exchanges][:2] == [
        (0, 25, "script"),
        (0, 7, "script"),
    ]


@row("network")
def test_an_aborted_request_and_an_xhr_timeout_follow_the_clock(record):
    code = """fetch('/never', {signal: AbortSignal.timeout(80)}).catch((error) => log(error.name));
    const x = new XMLHttpRequest(); x.open('GET', '/never'); x.timeout = 120; x.ontimeout = () => log('timeout'); x.send()"""
    recording = record(page(code), clicked(200, network=[{"url": "**/never", "delayMs": 9000, "body": ""}]))
    # WebKit's fetch does not pass on the signal's reason.
    assert times(recording) in ({name: 80, "timeout": 120} for name in ("TimeoutError", "AbortError"))
    assert len(recording.samples) < 30


@row("network")
def test_a_page_whose_stylesheet_is_delayed_still_loads(record):
    site = {"index.html": page(head="<link rel=stylesheet href=a.css>", script="log('parsed')"), "a.css": ""}
    assert times(record(site, {"network": [{"url": "**/a.css", "delayMs": 100}]}, frames=True)) == {"parsed": 100}


@row("network")
def test_many_assets_and_redirects_load(record):
    body = "".join(f"<img src='a.png?{n}'><script async src='s.js?{n}'></script>" for n in range(20))
    routes = {
        "/": page(body=body, script="onload = () => note(count)", head="<script>count = 0</script>"),
        "/a.png": png("red"),
    }
    routes |= {"/s.js": lambda handler: handler.answer("", 302, Location="/t.js"), "/t.js": "count++"}
    with server(routes) as (url, _):
        recording = record(url, {})
    assert (notes(recording), recording.unheld) == ([20], [])


@row("network")
def test_a_har_replays_successive_answers_in_order_without_the_server(record, tmp_path):
    counter = iter(range(1, 9))
    html = page("for (const n of [1, 2, 3]) note(await (await fetch('/count')).text())")
    scenario = clicked(100, har={"path": "api.har"})
    with server({"/": html, "/count": lambda _: str(next(counter))}) as (url, _):
        assert notes(record(url, scenario, record_har=tmp_path / "api.har")) == ["1", "2", "3"]
    longer = html.replace("[1, 2, 3]", "[1, 2, 3, 4]").replace(
        "text())", "text()); await fetch('/other').catch(() => note('failed'))"
    )
    replayed = record(longer, scenario, scenario_folder=tmp_path)
    assert notes(replayed) == ["1", "2", "3", "3", "failed"]
    assert {exchange.source for exchange in replayed.exchanges} == {"har"}
    assert len(json.loads((tmp_path / "api.har").read_bytes())["log"]["entries"]) == 3


@row("redirects")
def test_a_scripted_redirect_is_followed(record):
    network = [{"url": "/old", "status": 302, "headers": {"Location": "/new"}}, {"url": "/new", "body": "moved"}]
    assert notes(record(page("note(await (await fetch('/old')).text())"), clicked(100, network=network))) == ["moved"]


@row("blocking")
def test_a_blocking_request_does_not_get_past_the_block(record):
    code = "const x = new XMLHttpRequest(); x.open('POST', '/item', false); try { x.send() } catch { note('blocked') }"
    with server({"/": page(code), "/item": "gone"}) as (url, seen):
        try:
            assert notes(record(url, clicked(100), block_writes=True)) == ["blocked"]
        finally:
            assert {method for method, _, _ in seen} == {"GET"}


@row("safety")
def test_writes_and_outside_links_can_be_blocked(record):
    code = "await fetch('/item', {method: 'DELETE'}).catch(() => log('blocked')); location = 'http://localhost:2/'"
    with server({"/": page(code), "/item": "gone"}) as (url, seen):
        recording = record(url, clicked(100), block_writes=True, stay_on_origin=True)
    assert times(recording) == {"blocked": FRAME}
    assert [exchange.source for exchange in recording.exchanges] == ["blocked", "blocked"]
    assert "DELETE" not in [method for method, _, _ in seen]


@row("safety")
def test_no_way_of_writing_gets_past_the_block(record):
    code = """new Worker('w.js'); navigator.sendBeacon('/item', 'x'); fetch('/item', {method: 'POST', keepalive: true}).catch(() => {});
    const x = new XMLHttpRequest(); x.open('POST', '/item'); x.send(); form.submit()"""
    body = "<iframe name=sink></iframe><form id=form method=post action=/item target=sink></form>"
    routes = {"/": page(code, body), "/item": "gone", "/w.js": "fetch('/item', {method: 'DELETE'}).catch(() => {})"}
    with server(routes) as (url, seen):
        recording = record(url, clicked(200), block_writes=True)
    assert sorted(one.method for one in recording.exchanges if one.source == "blocked") == ["DELETE", *["POST"] * 4]
    assert {method for method, _, _ in seen} == {"GET"}


@row("safety")
def test_no_write_gets_out_as_a_page_leaves_or_the_replay_ends(record):
    script = """for (const type of ['beforeunload', 'pagehide', 'unload']) addEventListener(type, () => {
      navigator.sendBeacon('/item?' + type, 'x'); fetch('/item?kept', {method: 'POST', keepalive: true}).catch(() => {}) });
    fetch('/item?late', {method: 'POST'}).catch(() => {}); new Worker('outer.js'); note(location.search)"""
    nested = "fetch('/item?nested', {method: 'POST'}).catch(() => {})"
    site = page("link.click()", "<a id=link href=/?next ping=/item?ping>Next</a>", script)
    routes = {"/": site, "/item": "gone", "/outer.js": "new Worker('inner.js')", "/inner.js": nested}
    scenario = clicked(100, network=[{"url": "**/item?late", "delayMs": 60_000}])
    with server(routes) as (url, seen):
        assert notes(record(url, scenario, block_writes=True)) == ["", "?next"]
        # By the end of another replay, what the first one let go has arrived.
        record(page(), {})
    assert [path for method, path, _ in seen if method != "GET"] == []


LEAVING = """for (const type of ['beforeunload', 'pagehide']) addEventListener(type, () => {
  navigator.sendBeacon('/item?beacon-' + type, 'x'); fetch('/item?kept-' + type, {method: 'POST', keepalive: true}) });"""


@row("popups")
@pytest.mark.parametrize("closer", ["page", "scenario"])
def test_no_write_gets_out_as_a_window_closes(record, closer):
    closing = "setTimeout(() => { fetch('/item', {method: 'POST', keepalive: true}); close() }, 100)"
    routes = {"/": page("open('/new')"), "/item": "gone", "/new": page(script=LEAVING + closing * (closer == "page"))}
    scenario = clicked(400)
    scenario["actions"] += [{"kind": "close"}] * (closer == "scenario")
    with server(routes) as (url, seen):
        record(url, scenario, block_writes=True)
        record(page(), {})
    assert [(method, path) for method, path, _ in seen if path != "/"] == [("GET", "/new")]


def test_a_page_may_send_as_it_leaves(record):
    site = page("link.click()", "<a id=link href=/next>Next</a>", LEAVING)
    with server({"/": site, "/next": page(script="note('next')"), "/item": "gone"}) as (url, _):
        assert notes(record(url, clicked(200))) == ["next"]


@row("safety")
@pytest.mark.parametrize("leaves", [True, False])
def test_a_redirect_does_not_lead_off_the_origin(record, leaves):
    def redirect(handler):
        handler.answer("", 302, Location=other if leaves else "/next")

    routes = {"/": page("location = '/away'"), "/away": redirect, "/next": page(script="note('next')")}
    with server({"/": page(script="note('other')")}) as (other, seen_there), server(routes) as (url, _):
        recording = record(url, clicked(100), stay_on_origin=True)
    assert (notes(recording), seen_there) == ([] if leaves else ["next"], [])
