"""Each shortcut against a replay that takes none, on pages made to fool it."""

import pytest

from tests.replay.pages import clicked, hashes, notes, page, server
from trace_ui.driver.chromium.browser import Browser

LEAVES_TRACES = """
const database = await new Promise((resolve) => {
  const opening = indexedDB.open("kept", 1);
  opening.onupgradeneeded = () => note("new database");
  opening.onsuccess = () => resolve(opening.result);
});
const files = await navigator.storage.getDirectory();
note([localStorage.length, sessionStorage.seen ?? null, document.cookie, name, history.length, window.marked ?? null]);
note([await caches.keys(), await Array.fromAsync(files.keys()), (await navigator.locks.query()).held.length]);
note([await (await fetch("/cached")).text(), version, new Date(0).getHours(), (1000.5).toLocaleString()]);
localStorage.seen = sessionStorage.seen = name = window.marked = document.cookie = "seen=1";
history.pushState(null, "", "#on");
await caches.open("kept");
await files.getFileHandle("kept", {create: true});
navigator.locks.request("kept", () => new Promise(() => {}));
for (const end of ["pagehide", "unload", "visibilitychange", "beforeunload"]) {
  addEventListener(end, () => (navigator.sendBeacon("/farewell"), localStorage.late = 1));
}
"""
OTHER_ORIGIN = "<script>parent.postMessage(localStorage.length, '*'); localStorage.seen = 1</script>"
IFRAME = """onmessage = ({data}) => note(["iframe", data]);
document.body.append(Object.assign(document.createElement("iframe"), {src: `//localhost:${location.port}/other`}));"""


def for_ever(text, **headers):
    return lambda handler: handler.answer(text(), Cache_Control="max-age=99999", **headers)


def renderers(browser):
    return {one["id"] for one in browser.call("SystemInfo.getProcessInfo")["processInfo"] if one["type"] == "renderer"}


def test_a_replay_in_a_used_process_finds_nothing_of_the_one_before(record):
    build = ["1"]
    routes = {
        "/": page(LEAVES_TRACES, head="<script src=/version.js></script>", script=IFRAME),
        "/other": OTHER_ORIGIN,
        "/version.js": for_ever(lambda: f"const version = {build[0]}"),
        "/cached": for_ever(lambda: build[0], Set_Cookie="server=1"),
    }
    abroad = clicked(context={"timezone": "Asia/Tokyo", "locale": "de-DE"})
    with server(routes) as (url, seen), Browser() as used, Browser() as fresh:
        record(url, abroad, browser=used)
        processes, build[0] = renderers(used), "2"
        second, expected = (record(url, abroad, browser=one, frames=True) for one in (used, fresh))
        assert not used.controls_frames or renderers(used) == processes
        at_home = record(url, clicked(), browser=used)
    assert notes(second) == notes(expected)
    assert hashes(second) == hashes(expected)
    assert (notes(second)[-1], notes(at_home)[-1]) == (["2", 2, 9, "1.000,5"], ["2", 2, 0, "1,000.5"])
    assert "farewell" not in repr(seen)


@pytest.mark.parametrize(
    "code",
    [
        "note((await navigator.serviceWorker.getRegistrations()).length); await navigator.serviceWorker.register('/w.js')",
        "new SharedWorker('/w.js').port.onmessage = ({data}) => note(data)",
        """const status = (...user) => new Promise((resolve) => {
          const request = new XMLHttpRequest();
          request.open("GET", "/private", true, ...user);
          request.onloadend = () => resolve(request.status);
          request.send();
        });
        note([await status(), await status("ada", "pass")])""",
    ],
    ids=["service worker", "shared worker", "basic authentication"],
)
def test_what_cannot_be_cleared_goes_with_its_context(record, code):
    def private(handler):
        handler.answer("", 200 if handler.headers["Authorization"] else 401, WWW_Authenticate='Basic realm="private"')

    worker = "let count = 0; onconnect = ({ports}) => ports[0].postMessage(count++)"
    with server({"/": page(code), "/w.js": worker, "/private": private}) as (url, _):
        first, second = (notes(record(url, clicked())) for _ in range(2))
    assert first == second != []
